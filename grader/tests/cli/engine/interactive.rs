//! Solutions that talk to an interactor.

use crate::support::{ANSWERS, ASKS, Outcome, Project, c_program, lacks};

/// The task `talk`, with one case and a Kattis interactor. `settings` follow the interactor's.
fn task(interactor: &str, settings: &str, input: &str) -> Project {
    let project = Project::empty();
    let toml = format!(
        "[tasks.talk]\ninteractor.program = '{interactor}'\ninteractor.protocol = 'kattis'\n{settings}"
    );
    project
        .write("judge.toml", toml)
        .write("cases/talk/1.in", input);
    project
}

/// The programs are bodies of `main`.
fn in_c(interactor: &str, settings: &str, input: &str, solutions: &[(&str, &str)]) -> Project {
    let project = task("talk.c", settings, input);
    project.write("talk.c", c_program("", interactor));
    for (name, main) in solutions {
        project.write(format!("solutions/talk/{name}"), c_program("", main));
    }
    project
}

#[track_caller]
fn assert_always(outcome: &Outcome, solution: &str, verdict: &str) {
    for case in outcome.solution(solution)["cases"].as_array().unwrap() {
        assert_eq!(case["verdict"], verdict, "{solution}: {case}");
    }
}

#[test]
fn the_example_holds_and_a_failure_shows_the_dialogue() {
    let project = Project::copy_of("docs/examples/interactive");
    project
        .judge(&[])
        .exits(0)
        .gives("bisect.c", "AC", "")
        .gives("count.c", "WA", "out of guesses");
    let unexpected = project.read("solutions/guess/count.c");
    project.write("solutions/guess/bisect.c", unexpected);
    project.run(&[]).exits(1).says("> 7").says("< higher");
}

#[test]
fn points_by_any_exit_code_go_only_to_a_solution_that_ends_well() {
    let solutions = [
        (
            "ends.c",
            r#"puts("1"); fflush(0); while (getchar() != EOF);"#,
        ),
        ("spins.c", r#"puts("1"); fflush(0); for (;;);"#),
        ("crashes.c", r#"puts("1"); fflush(0); abort();"#),
    ];
    let interactor = r#"int points; fscanf(fopen(argv[1], "r"), "%d", &points); getchar();
        fprintf(stderr, "partially correct (%d) ", points); return points;"#;
    let project = in_c(interactor, "interactor.max_points = 100", "", &solutions);
    let settings = project.read("judge.toml").replace("kattis", "testlib");
    project.write("judge.toml", settings);
    for (points, verdict) in [("100", "AC"), ("1", "WA")] {
        (project.write("cases/talk/1.in", points))
            .judge(&["--time=0.3"])
            .gives("ends.c", verdict, "partially correct")
            .gives("spins.c", "TLE", "")
            .gives("crashes.c", "RE", "");
    }
}

#[test]
fn verdicts_do_not_race() {
    let rows = [
        ("right.c", ANSWERS, "AC"),
        ("wrong.c", r#"puts("0");"#, "WA"),
        ("silent.c", "", "WA"),
        ("crash.c", "abort();", "RE"),
        ("wrong-crash.c", r#"puts("0"); fflush(0); abort();"#, "WA"),
        ("right-crash.c", r#"puts("2"); fflush(0); abort();"#, "RE"),
        ("wrong-spin.c", r#"puts("0"); fflush(0); for (;;);"#, "WA"),
        (
            "wrong-read-crash.c",
            r#"puts("0"); fflush(0); while (getchar() != EOF); abort();"#,
            "WA",
        ),
    ];
    let solutions = rows.map(|(name, main, _)| (name, main));
    let project = in_c(ASKS, "time = 20", "1", &solutions);
    for number in 2..=30 {
        project.write(format!("cases/talk/{number}.in"), "1");
    }
    let outcome = project.judge(&["-j4"]).exits(1);
    for (name, _, verdict) in rows {
        assert_always(&outcome, name, verdict);
    }
}

#[test]
fn a_bad_query_is_found_however_slow_the_interactor() {
    let slow = r#"getchar(); usleep(200000); return 43;"#;
    in_c(
        slow,
        "",
        "",
        &[("a.c", r#"puts("0"); fflush(0); abort();"#)],
    )
    .judge(&[])
    .gives("a.c", "WA", "");
}

#[test]
fn an_interactor_may_close_its_output_and_listen_on() {
    let hangs_up = r#"puts("12"); fclose(stdout); return getchar() == '3' ? 42 : 43;"#;
    let counts = r#"int n = 0; while (getchar() != EOF) n++; printf("%d\n", n);"#;
    in_c(hangs_up, "", "", &[("a.c", counts)]).run(&[]).exits(0);
}

#[test]
fn a_deadlock_ends_and_is_the_solutions() {
    let endless =
        r#"for (int n; scanf("%d", &n) == 1;) printf("%99d\n", n), fflush(0); return 43;"#;
    let solutions = [
        ("unflushed.c", r#"puts("1"); getchar();"#),
        ("deaf.c", r#"for (;;) puts("1");"#),
    ];
    in_c(endless, "wall = 0.3", "", &solutions)
        .judge(&[])
        .exits(1)
        .gives("unflushed.c", "TLE", "does it flush")
        .gives("deaf.c", "TLE", "read each reply");
}

#[test]
fn floods_end_and_leave_a_short_transcript() {
    let listens = "while (getchar() != EOF); return 42;";
    let flood = r#"for (;;) printf("%999d\n", 1);"#;
    let outcome = in_c(listens, "output = '2MB'", "", &[("a.c", flood)])
        .judge(&[])
        .gives("a.c", "OLE", "");
    let transcript = &outcome.case("a.c")["details"]["transcript"];
    assert!((1..20_000).contains(&transcript.as_str().unwrap().len()));

    in_c(flood, "", "", &[("a.c", "")])
        .judge(&[])
        .exits(2)
        .gives("a.c", "JE", "the interactor ran past");
}

#[test]
fn a_hundred_thousand_exchanges_finish() {
    in_c(ASKS, "time = 20", "100000", &[("a.c", ANSWERS)])
        .run(&[])
        .exits(0);
}

#[test]
fn the_interactors_time_and_memory_are_its_own() {
    let costly = format!(
        "volatile char *table = malloc(40 << 20);
        for (int at = 0; at < 40 << 20; at += 4096) table[at] = 1;
        while (clock() < CLOCKS_PER_SEC * 0.8);
        usleep(800000); {ASKS}"
    );
    in_c(&costly, "time = 0.2\nwall = 0.5", "1", &[("a.c", ANSWERS)])
        .run(&[])
        .exits(0);
}

#[test]
fn a_java_interactors_sleep_is_its_own() {
    if lacks("javac") {
        return;
    }
    let sleeps = "public class Talk { public static void main(String[] args) throws Exception {
        Thread.sleep(1500); System.exit(42); } }";
    task("Talk.java", "wall = 0.7", "")
        .write("Talk.java", sleeps)
        .write("solutions/talk/a.c", c_program("", ANSWERS))
        .run(&[])
        .exits(0);
}

#[test]
fn an_interactors_fault_is_never_the_solutions() {
    let faulty = r#"switch (fgetc(fopen(argv[1], "r"))) {
        case 'c': abort();
        case 's': for (;;);
        case 'n': sleep(600);
        case 'h': pause();
    }"#;
    let settings = "interactor.time = 0.2\nwall = 0.2";
    let project = in_c(faulty, settings, "exit 0", &[("a.c", ANSWERS)]);
    for fault in ["crash", "spin", "nap", "hang"] {
        project.write(format!("cases/talk/{fault}.in"), fault);
    }
    assert_always(&project.judge(&["-j4"]).exits(2), "a.c", "JE");
}

#[test]
fn an_interactor_that_crashes_on_end_of_file_names_the_solutions_fault_too() {
    in_c("getchar(); abort();", "", "", &[("a.c", "return 1;")])
        .judge(&[])
        .exits(2)
        .gives("a.c", "JE", "the solution got RE");
}

#[test]
fn a_testlib_interactor_hands_its_result_to_the_checker() {
    let records = r#"int n; puts("1"), fflush(0);
        if (scanf("%d", &n) != 1) return 1;
        fprintf(fopen(argv[2], "w"), "%d", n);"#;
    let solutions = [("right.c", ANSWERS), ("wrong.c", r#"puts("3");"#)];
    let project = in_c(records, "", "", &solutions);
    let toml = project.read("judge.toml").replace("kattis", "testlib");
    let checker = c_program("", r#"return fgetc(fopen(argv[2], "r")) != '2';"#);
    project
        .write("check.c", checker)
        .write(
            "judge.toml",
            toml + "checker = { program = 'check.c', protocol = 'testlib' }",
        )
        .judge(&[])
        .gives("right.c", "AC", "")
        .gives("wrong.c", "WA", "the checker rejected it");
}

#[test]
fn with_no_checker_a_testlib_interactors_result_is_held_to_the_answer() {
    let records = r#"int n; puts("1"), fflush(0);
        if (scanf("%d", &n) != 1) return 1;
        fprintf(fopen(argv[2], "w"), "%d", n);"#;
    let solutions = [("right.c", ANSWERS), ("wrong.c", r#"puts("3");"#)];
    let project = in_c(records, "", "", &solutions);
    let toml = project.read("judge.toml").replace("kattis", "testlib");
    project.write("judge.toml", toml);
    (project.judge(&[])).gives("wrong.c", "JE", "neither a checker nor an answer");
    project.run(&["--any-answer"]).exits(0);
    (project.run(&["--any-answer", "--interactor", "talk.c"])).exits(0);
    project
        .write("cases/talk/1.out", "2\n")
        .judge(&[])
        .gives("right.c", "AC", "")
        .gives("wrong.c", "WA", "in the interactor's result");
}

#[test]
fn partial_points_are_lost_by_a_crash_after_the_dialogue() {
    let crash = "while (getchar() != EOF); abort();";
    let half = r#"fputs("points 0.5", stderr); return 7;"#;
    let project = in_c(half, "", "", &[("calm.c", ""), ("crash.c", crash)]);
    let toml = project.read("judge.toml").replace("kattis", "testlib");
    let outcome = project.write("judge.toml", toml).judge(&[]);
    assert_eq!(outcome.case("calm.c")["award"]["share"], 0.5);
    assert!(outcome.case("crash.c")["award"].is_null());
    outcome.gives("crash.c", "RE", "");
}

#[test]
fn python_and_java_talk_on_either_side() {
    if lacks("python3") || lacks("javac") {
        return;
    }
    let java = |main: &str| {
        format!(
            "public class Talk {{ public static void main(String[] args) {{
                java.util.Scanner in = new java.util.Scanner(System.in); {main} }} }}"
        )
    };
    let project = task("talk.py", "", "");
    project
        .write("talk.py", "print(1)\nexit(42 if input() == '2' else 43)")
        .write(
            "Talk.java",
            java("System.out.println(1); System.exit(in.nextInt() == 2 ? 42 : 43);"),
        )
        .write("solutions/talk/right.py", "print(int(input()) + 1)")
        .write("solutions/talk/wrong.py", "print(input())\ninput()")
        .write(
            "solutions/talk/Talk.java",
            java("System.out.println(in.nextInt() + 1);"),
        );
    let toml = project.read("judge.toml");
    for interactor in ["talk.py", "Talk.java"] {
        project
            .write("judge.toml", toml.replace("talk.py", interactor))
            .judge(&[])
            .gives("right.py", "AC", "")
            .gives("Talk.java", "AC", "")
            .gives("wrong.py", "WA", "");
    }
}

#[test]
fn a_solution_may_close_its_output_and_wait_for_a_last_word() {
    let project = Project::sum();
    let interactor = "while (getchar() != EOF); puts(\"bye\"); return 42;";
    project
        .write(
            "judge.toml",
            "[tasks.sum]\ninteractor = { program = 'talk.c', protocol = 'kattis' }\n",
        )
        .write("talk.c", c_program("", interactor))
        .write(
            "solutions/sum/a.c",
            c_program("", "puts(\"3\"); fclose(stdout); return getchar() != 'b';"),
        );
    project.run(&[]).exits(0);
}

#[test]
fn a_checkers_rejection_takes_back_the_interactors_points() {
    let project = Project::empty();
    let toml = "[tasks.talk]
        interactor = { program = 'talk.c', protocol = 'testlib' }
        checker = { program = 'check.c', protocol = 'testlib' }
        groups.all = 100";
    project
        .write("judge.toml", toml)
        .write("cases/talk/all/1.in", "")
        .write(
            "talk.c",
            c_program("", r#"fputs("points 1", stderr); return 7;"#),
        )
        .write("check.c", c_program("", "return 1;"))
        .write("solutions/talk/a.c", c_program("", ""));
    let outcome = project.judge(&[]).exits(1).gives("a.c", "WA", "");
    assert_eq!(outcome.solution("a.c")["score"], 0.0);
}

/// Answers rightly until the dialogue is long past being relayed, and then does `ending`.
fn late(ending: &str) -> String {
    format!(
        r#"for (int n, i = 0; i < 9000 && scanf("%d", &n) == 1; i++) puts("2"), fflush(0); {ending}"#
    )
}

#[test]
fn a_long_dialogue_has_the_same_verdicts_and_still_shows() {
    let rows = [
        ("right.c", ANSWERS.to_owned(), "AC"),
        ("silent.c", late(""), "WA"),
        ("crash.c", late("abort();"), "RE"),
        (
            "wrong-crash.c",
            late(r#"puts("77"); fflush(0); abort();"#),
            "WA",
        ),
        (
            "wrong-spin.c",
            late(r#"puts("77"); fflush(0); for (;;);"#),
            "WA",
        ),
        (
            "closes.c",
            late("fclose(stdout); while (getchar() != EOF);"),
            "WA",
        ),
        (
            "unflushed.c",
            late(r#"puts("2"); while (getchar() != EOF);"#),
            "TLE",
        ),
        ("floods.c", late(r#"for (;;) printf("%999s", "");"#), "OLE"),
        (
            "just-over.c",
            format!(r#"{ANSWERS} printf("%1100000s", "");"#),
            "OLE",
        ),
    ];
    let solutions = Vec::from_iter(rows.iter().map(|(name, main, _)| (*name, main.as_str())));
    let project = in_c(
        ASKS,
        "time = 20\nwall = 2\noutput = '1MB'",
        "10000",
        &solutions,
    );
    let outcome = project.judge(&["-j2"]).exits(1);
    for (name, _, verdict) in &rows {
        assert_always(&outcome, name, verdict);
    }
    let transcript = outcome.case("wrong-crash.c")["details"]["transcript"].as_str();
    assert!(
        transcript.unwrap().lines().any(|line| line == "> 77"),
        "{transcript:?}"
    );
}

#[test]
fn a_long_dialogue_that_does_not_repeat_is_not_shown_as_if_it_did() {
    let quotes = ASKS.replace(
        r#"fputs("bad reply", stderr)"#,
        r#"fprintf(stderr, "%d", reply)"#,
    );
    let varies = late(r#"printf("%d\n", getpid());"#);
    let outcome = in_c(&quotes, "time = 20", "10000", &[("a.c", &varies)]).judge(&[]);
    assert!(outcome.case("a.c")["details"]["transcript"].is_null());
    outcome.gives("a.c", "WA", "a second run went otherwise");
}

#[test]
fn both_sides_of_a_dialogue_share_one_core() {
    let cores = "cpu_set_t set; sched_getaffinity(0, sizeof set, &set); int core = CPU_COUNT(&set) == 1 ? sched_getcpu() : -1;";
    let tells = format!(r#"{cores} printf("%d\n", core);"#);
    let compares = format!(
        r#"{cores} int other; return scanf("%d", &other) == 1 && other == core && core >= 0 ? 42 : 43;"#
    );
    in_c(&compares, "", "", &[("a.c", &tells)])
        .run(&[])
        .exits(0);
}

#[test]
fn a_long_dialogue_is_not_judged_by_its_wiring() {
    let discards = format!(
        r#"freopen("/dev/null", "w", stderr); fprintf(stderr, "%2000000s", ""); {ANSWERS}"#
    );
    in_c(
        ASKS,
        "time = 20\noutput = '1MB'",
        "10000",
        &[("a.c", &discards)],
    )
    .run(&[])
    .exits(0);

    let echoes = r#"for (int n, i = 0; i < 46000 && scanf("%d", &n) == 1; i++) printf("%d\n", n), fflush(0); return 42;"#;
    let in_bulk = r#"int n; for (int i = 0; i < 6000; i++) puts("1"), fflush(0), scanf("%d", &n);
for (int i = 0; i < 40000; i++) puts("123456"); fflush(0); while (scanf("%d", &n) == 1);"#;
    in_c(echoes, "time = 20", "", &[("a.c", in_bulk)])
        .run(&[])
        .exits(0);

    let awards = ASKS.replace(
        "return 42;",
        r#"fputs("points 1 with penalty points 0", stderr); return 7;"#,
    );
    let project = in_c(&awards, "time = 20", "10000", &[("a.c", ANSWERS)]);
    project.write(
        "judge.toml",
        project.read("judge.toml").replace("kattis", "testlib"),
    );
    project.run(&[]).exits(0);
}
