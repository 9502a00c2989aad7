//! Time is the solution's own computing, whatever else the machine does.

use crate::support::{Project, c_program};

const SPIN: &str = "void *spin(void *unused) { for (volatile int i = 0;; i++); }";

/// Burns CPU time by the clock, so that it takes the same on any machine.
const BURN: &str = "void burn(double seconds) { while (clock() < seconds * CLOCKS_PER_SEC) for (volatile int i = 0; i < 10000; i++); }";

fn burning(seconds: f64) -> String {
    c_program(BURN, &format!("burn({seconds}); puts(\"3\");"))
}

#[test]
fn spinning_is_stopped_whatever_it_ignores() {
    let project = Project::sum();
    project
        .write("solutions/sum/spin.c", c_program(SPIN, "spin(0);"))
        .write(
            "solutions/sum/threads.c",
            c_program(
                SPIN,
                "pthread_t t; pthread_create(&t, 0, spin, 0); spin(0);",
            ),
        )
        .write(
            "solutions/sum/orphaned.c",
            c_program(
                SPIN,
                "pthread_t t; pthread_create(&t, 0, spin, 0); pthread_exit(0);",
            ),
        )
        .write(
            "solutions/sum/deaf.c",
            c_program(
                SPIN,
                "signal(SIGTERM, SIG_IGN); signal(SIGXCPU, SIG_IGN); spin(0);",
            ),
        );
    let mut outcome = project.judge(&["--time", "200ms"]).exits(1);
    for name in ["spin.c", "threads.c", "orphaned.c", "deaf.c"] {
        outcome = outcome.gives(name, "TLE", "CPU time limit of 0.2 s, and stopped");
        assert_eq!(outcome.case(name)["reason"], "cpu");
        // The kernel's backstop would come at 2 s.
        assert!(
            (200.0..1200.0).contains(&outcome.case(name)["cpu_ms"].as_f64().unwrap()),
            "{}",
            outcome.text
        );
    }
}

#[test]
fn sleeping_is_a_tle_that_says_so() {
    let project = Project::sum();
    let deadlock = "pthread_mutex_t m = PTHREAD_MUTEX_INITIALIZER; pthread_mutex_lock(&m); pthread_mutex_lock(&m);";
    project
        .write("judge.toml", "[limits]\nwall = '300ms'\n")
        .write("solutions/sum/sleep.c", c_program("", "sleep(100);"))
        .write("solutions/sum/deadlock.c", c_program("", deadlock))
        .write("solutions/sum/stopped.c", c_program("", "raise(SIGSTOP);"));
    let mut outcome = project.judge(&[]).exits(1);
    for name in ["sleep.c", "deadlock.c", "stopped.c"] {
        outcome = outcome.gives(name, "TLE", "idle, not computing");
        assert_eq!(outcome.case(name)["reason"], "wall");
    }
}

#[test]
fn waiting_for_a_core_is_not_counted() {
    let project = Project::sum();
    // Eight runs share one core, so each takes eight times its CPU time, far past the wall limit.
    project
        .write("judge.toml", "[limits]\ntime = '1s'\nwall = '1s'\n")
        .write("solutions/sum/burn.c", burning(0.25));
    for case in 2..=8 {
        project.case(&format!("sum/{case}"), "", "3\n");
    }
    let mut one_core = rustix::thread::CpuSet::new();
    one_core.set(rustix::thread::sched_getcpu());
    rustix::thread::sched_setaffinity(None, &one_core).unwrap();
    let outcome = project.judge(&["-j8"]).exits(0);
    let cases = outcome.solution("burn.c")["cases"].as_array().unwrap();
    assert!(
        cases
            .iter()
            .any(|case| case["wall_ms"].as_f64().unwrap() > 1000.0),
        "{}",
        outcome.json
    );
}

#[test]
fn a_narrow_tle_beside_other_jobs_is_run_again_alone() {
    let project = Project::sum();
    project
        .case("sum/2", "", "3\n")
        .write("solutions/sum/narrow.c", burning(1.01));
    let outcome = project
        .judge(&["-j2"])
        .gives("narrow.c", "TLE", "took 1.0")
        .says("rerun alone");
    assert_eq!(outcome.case("narrow.c")["rerun_alone"], true);
    project
        .judge(&["-j1", "--case", "1"])
        .gives("narrow.c", "TLE", "")
        .omits("rerun alone");
}

#[test]
fn limits_scale_and_a_tle_can_run_on() {
    let project = Project::sum();
    project
        .write("judge.toml", "[limits]\ntime = '100ms'\n")
        .write("solutions/sum/slow.c", burning(0.5));
    let outcome = project
        .judge(&["--overtime", "20"])
        .exits(1)
        .gives("slow.c", "TLE", "took 0.5");
    assert!(outcome.case("slow.c")["cpu_ms"].as_f64().unwrap() >= 500.0);
    let outcome = project.judge(&["--time-scale", "20"]).exits(0);
    assert_eq!(outcome.solution("slow.c")["limits"]["time_ms"], 2000.0);
}

#[test]
fn without_the_sandbox_children_count_too() {
    let project = Project::sum();
    let hog = "char *p = malloc(10 << 20); for (int i = 0; i < 10 << 20; i += 4096) ((volatile char *) p)[i] = 1; sleep(100);";
    project
        .write(
            "solutions/sum/waited.c",
            c_program(
                BURN,
                "if (!fork()) { burn(30); return 0; } wait(0); puts(\"3\");",
            ),
        )
        .write(
            "solutions/sum/orphan.c",
            c_program(
                BURN,
                "if (!fork()) { if (!fork()) { setsid(); burn(30); } return 0; } sleep(100);",
            ),
        )
        .write(
            "solutions/sum/hogs.c",
            c_program(
                "",
                &format!("for (int n = 0; n < 4; n++) if (!fork()) {{ {hog} return 0; }} wait(0);"),
            ),
        )
        .write("judge.toml", "[limits]\ntime = '300ms'\nwall = '60s'\n");
    project
        .judge(&["--sandbox", "off"])
        .gives("waited.c", "TLE", "CPU")
        .gives("orphan.c", "TLE", "CPU")
        .gives("hogs.c", "MLE", "memory");
}
