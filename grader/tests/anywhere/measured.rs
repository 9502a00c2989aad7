//! The figures of a program that has ended. Wine gives none, so `.ci/wine` leaves these out.

use crate::sum_with;

#[test]
fn work_costs_cpu_time_and_sleep_does_not() {
    let works = r#"while (clock() < CLOCKS_PER_SEC / 2) {} puts("3");"#;
    let project = sum_with(
        "limits.time = 5",
        &[
            ("works.c", works),
            ("naps.c", r#"usleep(500000); puts("3");"#),
        ],
    );
    let outcome = project.judge(&["-j1"]).exits(0);
    let cpu = |name| outcome.case(name)["cpu_ms"].as_f64().unwrap();
    assert!(cpu("works.c") > 50.0 && cpu("naps.c") < 250.0);
}

#[test]
fn a_peak_counts_however_briefly_it_is_held() {
    let brief = r#"volatile char *all = malloc(40 << 20);
        for (int at = 0; at < 40 << 20; at += 1024) all[at] = 1;
        free((char *)all); puts("3");"#;
    let project = sum_with(
        "limits.memory = '256MB'",
        &[("a.c", brief), ("b.c", r#"puts("3");"#)],
    );
    let outcome = project.judge(&["-j1"]).exits(0);
    let megabytes = |name| outcome.case(name)["memory_kb"].as_u64().unwrap() >> 10;
    assert!((40..60).contains(&megabytes("a.c")) && megabytes("b.c") < 16);
}
