/* Preloaded into a compiled solution. It stops the program once its libraries are loaded, before any of the
   solution's code has run, and lets a fork go on from there for each input. `os/run/warm.rs` has the protocol. */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHANNEL = 21 };
/* The loader reaches less far down the stack than the first size, and the server less far than the second. */
enum { USED_BY_LOADER = 32 << 10, USED_BY_SERVER = 4 << 10 };

/* An ordinary run finds the loader's leavings on its stack, and a fork would find others. So the stack is filled with
   large numbers, on which a program that reads an uninitialised variable tends to fail, and is then run cold. */
__attribute__((noinline)) static void soil_stack(size_t bytes) {
    volatile unsigned long words[bytes / sizeof(long)];
    for (size_t index = 0; index < sizeof words / sizeof *words; index++) words[index] = ~0UL / 0xff * 0x5a;
}

static long microseconds(struct timeval time) { return time.tv_sec * 1000000L + time.tv_usec; }

static void reply(int status, const struct rusage *usage) {
    char line[80];
    long cpu = microseconds(usage->ru_utime) + microseconds(usage->ru_stime);
    int length = snprintf(line, sizeof line, "ended %d %ld %ld\n", status, cpu, usage->ru_maxrss);
    if (write(CHANNEL, line, length) != length) _exit(1);
}

/* Returns only in a fork. */
__attribute__((noinline)) static void serve(void) {
    struct rusage usage = {0};
    int status = 0;
    char request;
    for (;;) {
        reply(status, &usage);
        if (read(CHANNEL, &request, 1) != 1) _exit(0);
        pid_t child = fork();
        if (child == 0) break;
        if (child < 0 || wait4(child, &status, 0, &usage) < 0) _exit(1);
    }
    close(CHANNEL);
}

__attribute__((constructor)) static void start(void) {
    soil_stack(USED_BY_LOADER);
    serve();
    soil_stack(USED_BY_SERVER);
}
