//! What the grader adds to a dialogue of very many exchanges.

use anyhow::Result;

use crate::fixture::{Fixture, figures};
use crate::race::{Runner, median, race};

const ROUNDS: usize = 11;

const INTERACTOR: &str = r#"#include <stdio.h>
int main(void) {
    for (int i = 0, reply; i < 100000; i++) {
        printf("%d\n", i), fflush(stdout);
        if (scanf("%d", &reply) != 1 || reply != i + 1) return 43;
    }
    return 42;
}
"#;

const SOLUTION: &str = r#"#include <stdio.h>
int main(void) { for (int n; scanf("%d", &n) == 1;) printf("%d\n", n + 1), fflush(stdout); }
"#;

/// `./direct JOBS` joins the two by pipes on one core, in each job, and prints the solution's CPU time.
const DIRECT: &str = r#"#define _GNU_SOURCE
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
static int start(const char *program, int in, int out) {
    int pid = fork();
    if (!pid) dup2(in, 0), dup2(out, 1), execl(program, program, NULL), _exit(1);
    return close(in), close(out), pid;
}
int main(int argc, char **argv) {
    int job = 0, core = -1, queries[2], replies[2], status;
    while (job + 1 < atoi(argv[1]) && fork() == 0) job++;
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    for (int skipped = job % CPU_COUNT(&cores); skipped >= 0;) skipped -= CPU_ISSET(++core, &cores) != 0;
    CPU_ZERO(&cores);
    CPU_SET(core, &cores);
    if (sched_setaffinity(0, sizeof cores, &cores) || pipe2(queries, O_CLOEXEC) || pipe2(replies, O_CLOEXEC)) return 1;
    int interactor = start("./talk", replies[0], queries[1]), solution = start("./answer", queries[0], replies[1]);
    struct rusage used;
    if (wait4(solution, &status, 0, &used) < 0 || status || waitpid(interactor, &status, 0) < 0 || WEXITSTATUS(status) != 42) return 1;
    printf("%f\n", (used.ru_utime.tv_sec + used.ru_stime.tv_sec) * 1e3 + (used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e3);
    return wait(&status) > 0 && status;
}
"#;

pub fn many_exchanges() -> Result<()> {
    let fixture = Fixture::new()?;
    for (name, source) in [
        ("talk", INTERACTOR),
        ("answer", SOLUTION),
        ("direct", DIRECT),
    ] {
        fixture.compile(name, source)?;
    }
    fixture.write("solutions/talk/answer.c", SOLUTION)?;
    fixture.write(
        "judge.toml",
        "[tasks.talk]\ntime = 10\ninteractor = { program = 'talk.c', protocol = 'kattis' }",
    )?;
    for jobs in ["1", "2"] {
        fixture.write(format!("cases/talk/{jobs}.in"), "")?;
        let direct = || fixture.command(fixture.path("direct"), &[jobs]);
        let runners = vec![
            Runner::new("direct pipes, a core for each dialogue", direct()),
            Runner::new("grader", fixture.grader(&["-j", jobs])),
        ];
        race(
            &format!("100,000 exchanges, {jobs} at a time"),
            ROUNDS,
            runners,
        )?;
        let mut ratios = Vec::new();
        for _ in 0..ROUNDS {
            let printed = String::from_utf8(direct().output()?.stdout)?;
            let self_measured: f64 = printed.lines().flat_map(str::parse::<f64>).sum();
            let charged: f64 = figures(&fixture.judge(&["-j", jobs])?, "cpu_ms")
                .iter()
                .sum();
            ratios.push(charged / self_measured);
        }
        println!("  the solution's CPU time: {:.2}x", median(ratios));
    }
    Ok(())
}
