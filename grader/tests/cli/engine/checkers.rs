//! Tolerances, and checker programs in both protocols.

use crate::support::{Project, SUM_C, c_program, lacks};

/// The task `sum`, whose `checker` table also holds `settings`.
fn checked_by(file: &str, settings: &str, checker: &str) -> Project {
    let project = Project::sum();
    let toml = format!("[tasks.sum]\nchecker = {{ program = \"{file}\", {settings} }}\n");
    project
        .write("judge.toml", toml)
        .write(file, checker)
        .write("solutions/sum/sum.c", SUM_C);
    project
}

/// A checker that acts out each case's input as a shell script, so that one build serves them all.
fn scripted(settings: &str, scripts: &[(&str, &str)]) -> Project {
    let checker = c_program("", r#"argv[0] = "sh"; execv("/bin/sh", argv); abort();"#);
    let project = checked_by("check.c", settings, &checker);
    std::fs::remove_dir_all(project.root.join("cases/sum")).unwrap();
    for (name, script) in scripts {
        project.case(&format!("sum/{name}"), script, "answer\n");
    }
    project.write("solutions/sum/sum.c", c_program("", r#"puts("output");"#));
    project
}

/// Each row is a checker's script, the verdict, and words of the message.
#[track_caller]
fn assert_rulings(settings: &str, exit: i32, rows: &[(&str, &str, &str)]) {
    let names: Vec<_> = (0..rows.len()).map(|number| number.to_string()).collect();
    let scripts: Vec<_> = (names.iter().zip(rows))
        .map(|(name, row)| (name.as_str(), row.0))
        .collect();
    let outcome = scripted(settings, &scripts).judge(&[]).exits(exit);
    for (number, (script, verdict, words)) in rows.iter().enumerate() {
        let case = &outcome.solution("sum.c")["cases"][number];
        let message = case["message"].as_str().unwrap_or_default();
        assert_eq!(case["verdict"], *verdict, "{script}: {message}");
        assert!(message.contains(words), "{script}: {message}");
    }
}

#[test]
fn the_tolerance_example_holds() {
    Project::copy_of("docs/examples/tolerance")
        .judge(&[])
        .exits(0)
        .gives("precise.c", "AC", "")
        .gives("rounded.c", "WA", "at most 1e-6");
}

#[test]
fn an_error_of_exactly_the_tolerance_passes_except_at_kattis() {
    let prints = |numbers: &str| c_program("", &format!("puts(\"{numbers}\");"));
    let (at_edge, answer) = (prints("0.500001 1000.001"), "0.500000 1000");
    let project = Project::empty();
    project
        .case("near/1", "", answer)
        .write("solutions/near/edge.c", &at_edge)
        .write("solutions/near/past.c", prints("0.50000100001 1000"));
    let outcome = project.judge(&["--tolerance=1e-6"]);
    outcome.gives("edge.c", "AC", "").gives("past.c", "WA", "");

    let package = Project::empty();
    package
        .write("problem.yaml", "validator_flags: float_tolerance 1e-6")
        .write("data/secret/1.in", "")
        .write("data/secret/1.ans", answer)
        .write("edge.c", at_edge);
    let outcome = package.judge(&["edge.c", "--time=9"]);
    outcome.gives("edge.c", "WA", "at most 1e-6");
}

#[test]
fn the_checker_example_holds() {
    let project = Project::copy_of("docs/examples/checker");
    project
        .judge(&[])
        .exits(0)
        .gives("smallest.c", "AC", "")
        .gives("two.c", "WA", "2 is not a proper divisor of 35")
        .says("2 is not a proper divisor of 35");
    project.run(&[]).exits(0).omits("Compiling");
    project.write("cases/divisor/check.c", "int main(void) { return 0; }");
    project.judge(&[]).exits(1).gives("two.c", "AC", "");
}

#[test]
fn a_testlib_checker_rules_by_its_exit_code() {
    let rows = [
        (r#"grep -q output "$1" && grep -q answer "$2""#, "AC", ""),
        ("echo 'wrong answer 1st differs' >&2; exit 1", "WA", "1st"),
        ("exit 2", "WA", "the checker rejected it"),
        ("exit 8", "WA", ""),
        ("printf 'a\\033[2Jb' >&2; exit 1", "WA", "[2Jb"),
        ("echo 'points 100 best' >&2; exit 7", "AC", "best"),
        ("echo 'points 40' >&2; exit 7", "WA", "points 40"),
        ("printf '3 points read\\npoints 100' >&2; exit 7", "AC", ""),
        ("echo 'partially correct (0)' >&2; exit 0", "WA", ""),
        ("echo 'partially correct (3)' >&2; exit 3", "WA", ""),
    ];
    assert_rulings("protocol = 'testlib', max_points = 100", 1, &rows);
}

#[test]
fn a_kattis_checker_rules_by_its_exit_code() {
    let rows = [
        (
            r#"grep -q output && grep -q answer "$1" && exit 42"#,
            "AC",
            "",
        ),
        (r#"echo odd > "$2"judgemessage.txt; exit 43"#, "WA", "odd"),
        ("exit 43", "WA", "the checker rejected it"),
    ];
    assert_rulings("protocol = 'kattis'", 1, &rows);
}

#[test]
fn a_checkers_fault_is_never_the_solutions() {
    let testlib = [
        ("kill -SEGV $$", "JE", "SIGSEGV"),
        ("while :; do :; done", "JE", "time limit"),
        ("exec sleep 600", "JE", "time limit"),
        ("exit 42", "JE", "code 42"),
        ("echo 'FAIL bad answer' >&2; exit 3", "JE", "bad answer"),
        ("echo 'points 5' >&2; exit 7", "JE", "`max_points`"),
        ("exit 7", "JE", "no `points N`"),
    ];
    assert_rulings("protocol = 'testlib', time = 0.3", 2, &testlib);
    let kattis = [
        ("exit 0", "JE", "42 or 43"),
        (r#"echo x > "$2"score.txt; exit 42"#, "JE", "not a number"),
        (r#": > "$2"nextpass.in; exit 42"#, "JE", "multi-pass"),
    ];
    assert_rulings("protocol = 'kattis'", 2, &kattis);
}

#[test]
fn a_checker_that_does_not_compile_stops_the_run() {
    checked_by("check.c", "protocol = 'testlib'", "int main(void) { oops }")
        .run(&[])
        .exits(2)
        .says("check.c does not compile");
}

#[test]
fn a_checker_cannot_change_the_case() {
    let script = r#"echo spoilt > "$2""#;
    let project = scripted("protocol = 'testlib'", &[("1", script)]);
    project.run(&[]).exits(0);
    assert_eq!(project.read("cases/sum/1.out"), "answer\n");
}

#[test]
fn an_uncaught_exception_is_not_testlibs_wrong_answer() {
    if lacks("python3") {
        return;
    }
    checked_by("check.py", "protocol = 'testlib'", "raise SystemExit(1)")
        .judge(&[])
        .exits(1)
        .gives("sum.c", "WA", "");
    checked_by("check.py", "protocol = 'testlib'", "print(1 / 0)")
        .judge(&[])
        .exits(2)
        .gives("sum.c", "JE", "ZeroDivisionError");
}

#[test]
fn a_solutions_own_words_cannot_raise_its_verdict() {
    let rows = [
        (
            r#"{ echo 'wrong answer, got:'; cat "$1"; } >&2; exit 1"#,
            "WA",
        ),
        (r#"cat "$1" >&2; exit 1"#, "WA"),
        (r#"{ echo 'points 0 for'; cat "$1"; } >&2; exit 7"#, "WA"),
        (
            r#"{ seq 9000; echo 'points 0'; seq 9000; cat "$1"; } >&2; exit 7"#,
            "WA",
        ),
        (r#"cat "$1" >&2; exit 3"#, "JE"),
    ];
    let names = ["0", "1", "2", "3", "4"];
    let scripts = Vec::from_iter(names.into_iter().zip(rows.map(|row| row.0)));
    let project = scripted("protocol = 'testlib'", &scripts);
    let forges = c_program("", r#"puts("partially correct (1)\npoints 1");"#);
    let outcome = project.write("solutions/sum/sum.c", forges).judge(&[]);
    for (number, (script, verdict)) in rows.into_iter().enumerate() {
        let case = &outcome.solution("sum.c")["cases"][number];
        assert_eq!(case["verdict"], verdict, "{script}");
        assert_eq!(
            case["award"]["share"].as_f64().unwrap_or(0.0),
            0.0,
            "{script}"
        );
    }
}

#[test]
fn points_are_read_however_much_else_is_said() {
    let rows = [
        ("{ printf 'points 1.0 '; seq 9000; } >&2; exit 7", "AC", ""),
        (
            "{ seq 9000; echo 'points 1'; seq 9000; } >&2; exit 7",
            "AC",
            "",
        ),
        ("printf 'n = 5points 1 fine' >&2; exit 7", "AC", ""),
        ("echo 'points points_info=1 fine' >&2; exit 7", "AC", ""),
        ("echo 'partially correct (1) ' >&2; exit 1", "AC", ""),
    ];
    assert_rulings("protocol = 'testlib'", 0, &rows);
}

#[test]
fn a_checker_that_ends_over_a_limit_has_failed() {
    let rows = [("exit 0", "JE", "memory limit")];
    assert_rulings("protocol = 'testlib', memory = '64KB'", 2, &rows);
}

#[test]
fn a_crash_is_seen_at_any_exit_code_and_never_passes() {
    if lacks("python3") {
        return;
    }
    let in_thread = |work: &str, code: i32| {
        format!(
            "import sys, threading\ndef check():\n    {work}\n\
             thread = threading.Thread(target=check)\nthread.start()\nthread.join()\nsys.exit({code})"
        )
    };
    let caught = "import traceback\ntry: 1 / 0\nexcept Exception: traceback.print_exc(); exit(43)";
    let quotes = "import sys\nsys.exit(open(sys.argv[2]).read())".to_owned();
    let forges = c_program("", r#"puts("Traceback (most recent call last)");"#);
    for (protocol, checker, of_honest, of_forger) in [
        ("testlib", in_thread("1 / 0", 0), "JE", "JE"),
        ("testlib", in_thread("1 / 0", 2), "JE", "WA"),
        ("testlib", in_thread("assert False", 0), "WA", "WA"),
        ("testlib", quotes, "WA", "WA"),
        ("cms", in_thread("print(1); 1 / 0", 0), "JE", "JE"),
        ("kattis", in_thread("1 / 0", 42), "JE", "JE"),
        ("kattis", caught.to_owned(), "WA", "WA"),
    ] {
        checked_by("check.py", &format!("protocol = '{protocol}'"), &checker)
            .write("solutions/sum/forger.c", &forges)
            .judge(&[])
            .gives("sum.c", of_honest, "")
            .gives("forger.c", of_forger, "");
    }
}

#[test]
fn a_panic_off_the_main_thread_is_the_checkers_fault() {
    let go = "package main\nfunc main() { go func() { panic(1) }(); select {} }";
    let rust = "fn main() { _ = std::thread::spawn(|| panic!()).join(); }";
    for (tool, file, checker) in [("go", "check.go", go), ("rustc", "check.rs", rust)] {
        if !lacks(tool) {
            let project = checked_by(file, "protocol = 'testlib'", checker);
            project.judge(&[]).gives("sum.c", "JE", "checker crashed");
        }
    }
}

#[test]
fn a_checker_that_rejects_but_exits_with_0_gives_no_pass() {
    let project = Project::sum();
    project.write("solutions/sum/sum.c", SUM_C);
    for (code, verdict, words) in [
        (r#"puts("0\nthe sum differs");"#, "JE", "--protocol cms"),
        (
            r#"puts("-1"); fputs("okay, no", stderr);"#,
            "JE",
            "--protocol cms",
        ),
        (
            r#"puts("0"); fputs("'ok' expected", stderr);"#,
            "JE",
            "--protocol cms",
        ),
        (r#"puts("WA");"#, "JE", "make it exit with 1"),
        (
            r#"fputs("Wrong Answer: 3", stderr);"#,
            "JE",
            "make it exit with 1",
        ),
        (r#"puts("wrong: 0");"#, "AC", ""),
        (r#"puts("0"); fputs("ok fine", stderr);"#, "AC", ""),
    ] {
        project.write("check.c", c_program("", code));
        (project.judge(&["--checker", "check.c"])).gives("sum.c", verdict, words);
    }
}
