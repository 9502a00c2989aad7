/* Preloaded into a compiled solution. It stops the program once its libraries are loaded, before any of the
   solution's code has run, and lets a fork go on from there for each input. `os/run/warm.rs` has the protocol. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHANNEL = 21, EDGE_BITS = 14, EDGES = 1 << EDGE_BITS };

/* Where the executable is loaded, if coverage is wanted. Edges are then the same in every server. */
static uintptr_t base;
static unsigned long counts[EDGES];
static uint16_t taken[EDGES];
static unsigned taken_count, previous;

/* An instrumented program calls this in each basic block. As in AFL, an edge is a hash of two blocks. */
void __sanitizer_cov_trace_pc(void) {
    uint32_t block = (uint32_t)((uintptr_t)__builtin_return_address(0) - base) * 0x9e3779b1u >> (32 - EDGE_BITS);
    unsigned edge = block ^ previous;
    previous = block >> 1;
    if (counts[edge]++ == 0) taken[taken_count++ % EDGES] = edge;
}

__attribute__((destructor)) static void report_coverage(void) {
    FILE *channel = base ? fdopen(CHANNEL, "w") : NULL;
    if (!channel) return;
    fputs("covered ", channel);
    for (unsigned index = 0; index < taken_count && index < EDGES; index++)
        fprintf(channel, "%u %lu ", taken[index], counts[taken[index]]);
    fputs("\n", channel);
    fclose(channel);
}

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
    if (getenv("GRADER_COVERAGE")) base = getauxval(AT_PHDR);
    for (;;) {
        reply(status, &usage);
        if (read(CHANNEL, &request, 1) != 1) _exit(0);
        pid_t child = fork();
        if (child == 0) break;
        if (child < 0 || wait4(child, &status, 0, &usage) < 0) _exit(1);
    }
    if (!base) close(CHANNEL);
}
