/* Preloaded into a compiled solution. It stops the program once its libraries are loaded, before any of the
   solution's code has run, and lets a fork go on from there for each input. `os/run/warm.rs` has the protocol. */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHANNEL = 21 };

static long microseconds(struct timeval time) { return time.tv_sec * 1000000L + time.tv_usec; }

static void reply(int status, const struct rusage *usage) {
    char line[80];
    long cpu = microseconds(usage->ru_utime) + microseconds(usage->ru_stime);
    int length = snprintf(line, sizeof line, "ended %d %ld %ld\n", status, cpu, usage->ru_maxrss);
    if (write(CHANNEL, line, length) != length) _exit(1);
}

__attribute__((constructor)) static void serve(void) {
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
