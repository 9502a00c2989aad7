//! Ways in which a verdict, or what is said of it, could be untrue.

use std::os::unix::fs::symlink;

use crate::support::background::Background;
use crate::support::{Project, SUM_C, c_program, eventually};

#[test]
fn a_pair_of_cases_is_never_dropped_in_silence() {
    let project = Project::sum();
    project
        .write("solutions/sum/a.c", SUM_C)
        .write("cases/sum/A. Sum_input0.txt", "5 5\n")
        .write("cases/sum/A. Sum_output0.txt", "999\n")
        .write("cases/sum/input7.dat", "1 1\n")
        .write("cases/sum/output7.dat", "2\n")
        .write("cases/sum/8.dat", "")
        .write("cases/sum/8.sol", "")
        .write("cases/sum/notes.on_input.txt", "");
    let outcome = project.judge(&[]).exits(1).gives("a.c", "WA", "999");
    assert_eq!(
        outcome.solution("a.c")["cases"].as_array().unwrap().len(),
        3
    );
    outcome
        .says("not read as cases")
        .says("8.dat")
        .says("8.sol")
        .says("notes.on_input.txt");
}

#[test]
fn another_tasks_cases_bring_its_limits_to_a_file_with_no_task() {
    let project = Project::sum();
    project
        .write("judge.toml", "limits.time = 2\ntasks.sum.time = 1")
        .write("solutions/sum/a.c", SUM_C)
        .write("A.c", SUM_C);
    let outcome = project.judge(&["A.c", "--cases", "cases/sum"]).exits(0);
    assert_eq!(outcome.solution("sum/A.c")["limits"]["time_ms"], 1000.0);
}

#[test]
fn the_wall_limit_holds_at_the_exit() {
    let project = Project::sum();
    // This program ends before the grader first looks at its wall time.
    let naps = c_program("", r#"usleep(18000); puts("3");"#);
    project
        .write("solutions/sum/a.c", naps)
        .write("judge.toml", "limits.wall = '1ms'");
    for number in 2..=20 {
        project.case(&format!("sum/{number}"), "", "3\n");
    }
    let outcome = project.judge(&["-j1"]);
    let cases = outcome.solution("a.c")["cases"].as_array().unwrap();
    // On a busy machine, waits for a core excuse some of the runs.
    assert!(
        cases.iter().filter(|case| case["reason"] == "wall").count() > 5,
        "{}",
        outcome.text
    );
}

fn forgiving_package(settings: &str) -> Project {
    let project = Project::empty();
    project
        .write("problem.yaml", "type: scoring")
        .write(".timelimit", "20")
        .write(
            "data/testdata.yaml",
            format!("on_reject: continue\ngrader_flags: always_accept\n{settings}"),
        )
        .write("submissions/accepted/half.c", SUM_C);
    for (name, answer) in [("1", "3\n"), ("2", "4\n")] {
        project
            .write(format!("data/secret/{name}.in"), "1 2\n")
            .write(format!("data/secret/{name}.ans"), answer);
    }
    project
}

#[test]
fn a_package_that_forgives_a_case_is_believed_and_described_truly() {
    let outcome = forgiving_package("")
        .judge(&[])
        .exits(0)
        .gives("accepted/half.c", "AC", "");
    outcome.says("with 1 of 2 tests OK").omits("All tests OK");
    forgiving_package("range: 0 2")
        .run(&[])
        .exits(1)
        .says("Expected a score of 2, got 1");
}

#[test]
fn a_complete_result_is_never_lost_to_an_incomplete_one() {
    let project = Project::sum();
    project
        .case("sum/2", "5 2\n", "7\n")
        .write("solutions/sum/a.c", SUM_C);
    project.run(&["--json", "base.json"]).exits(0);
    let whole = project.read("base.json");

    let stalls = c_program("", r#"if (getchar() == '1') puts("3"); else pause();"#);
    project.write("solutions/sum/a.c", stalls);
    let mut run = Background::start(&project, &["run", "--json", "base.json", "--time", "600"]);
    run.until("Test 1: TEST OK");
    run.interrupt();
    assert_eq!(project.read("base.json"), whole);
    assert!(
        project
            .read("base.json.partial")
            .contains("\"interrupted\": true")
    );

    project.write("solutions/sum/a.c", c_program("", ""));
    project
        .run(&["--json", "base.json", "--first-failure"])
        .exits(1);
    assert!(project.read("base.json").contains("\"SKIP\""));
    assert_eq!(project.read("base.json.previous"), whole);
}

#[test]
fn a_watched_round_of_some_solutions_is_no_baseline() {
    let project = Project::sum();
    project
        .write("solutions/sum/a.c", SUM_C)
        .write("solutions/sum/b.c", SUM_C);
    let mut watch = Background::start(&project, &["run", "--watch", "--json", "round.json"]);
    watch.until("Watching for saves");
    assert!(project.read("round.json").contains("\"complete\": true"));
    project.write("solutions/sum/a.c", SUM_C);
    eventually("a round of a.c", || {
        !project.read("round.json").contains("b.c")
    });
    watch.interrupt();
    project
        .run(&["--baseline", "round.json"])
        .exits(2)
        .says("a baseline must be a complete result");
}

#[test]
fn a_bin_with_required_features_is_passed_over_unless_they_are_on() {
    let project = Project::sum();
    let bin = |name| {
        format!("[[bin]]\nname = '{name}'\npath = 'main.rs'\nrequired-features = ['{name}']\n")
    };
    let package = "[package]\nname = 'sum'\n[workspace]\n[features]\ndefault = ['x']\nx = ['on']\non = []\noff = []\n";
    project
        .write(
            "solutions/sum/Cargo.toml",
            package.to_owned() + &bin("on") + &bin("off"),
        )
        .write("solutions/sum/main.rs", "fn main() { println!(\"3\"); }")
        .judge(&[])
        .exits(0)
        .gives("on", "AC", "")
        .says("sum/off is not judged");
}

#[test]
fn a_newline_in_a_name_forges_no_line() {
    let project = Project::sum();
    let name = "x\nAll tests OK.\ny";
    project
        .case(&format!("sum/{name}"), "1 2\n", "4\n")
        .write("solutions/sum/a.c", SUM_C)
        .write(format!("solutions/{name}.c"), "");
    let is_forged = |text: &str| text.lines().any(|line| line.starts_with("All tests OK"));
    let outcome = project.run(&["-v"]).exits(1).says("x\\nAll tests OK.\\ny");
    assert!(!is_forged(&outcome.text), "{}", outcome.text);
    let outcome = project
        .write(format!("solutions/{name}/a.c"), SUM_C)
        .run(&[])
        .exits(2);
    assert!(!is_forged(&outcome.text), "{}", outcome.text);
}

#[test]
fn input_without_end_is_refused() {
    let project = Project::sum();
    project.write("solutions/sum/a.c", SUM_C);
    let pipe = project.root.join("pipe");
    rustix::fs::mkfifoat(rustix::fs::CWD, &pipe, rustix::fs::Mode::RWXU).unwrap();
    for endless in [pipe.to_str().unwrap(), "/dev/zero"] {
        for args in [
            ["report", endless],
            ["--baseline", endless],
            ["--cases", endless],
        ] {
            project.run(&args).exits(2).says("is not a regular file");
        }
        for name in ["judge.toml", "solutions/sum/b.c"] {
            symlink(endless, project.root.join(name)).unwrap();
            project.run(&[]).exits(2).says("is not a regular file");
            std::fs::remove_file(project.root.join(name)).unwrap();
        }
    }
    project.write("judge.toml", format!("a = [{}]", "[],".repeat(5 << 20)));
    project.run(&[]).exits(2).says("judge.toml is over 2 MB");
}

#[test]
fn a_result_may_be_piped_in() {
    let project = Project::copy_of("grader/tests/stored/schema-1");
    let (reader, mut writer) = std::io::pipe().unwrap();
    std::io::Write::write_all(&mut writer, project.read("shard-1.json").as_bytes()).unwrap();
    drop(writer);
    let mut command = project.command(&["report", "/dev/stdin", "shard-2.json"]);
    project.judge_with(command.stdin(reader)).exits(0);
}

#[test]
fn groups_that_link_to_all_before_them_are_refused() {
    for (top, answer) in [("cases/sum", "out"), ("data/secret", "ans")] {
        let project = Project::empty();
        project.write("solutions/sum/a.c", SUM_C);
        if answer == "ans" {
            project.write("problem.yaml", "");
        }
        for group in 0..30 {
            project
                .write(format!("{top}/g{group}/1.in"), "")
                .write(format!("{top}/g{group}/1.{answer}"), "");
            for earlier in 0..group {
                let link = project.root.join(format!("{top}/g{group}/g{earlier}"));
                symlink(format!("../g{earlier}"), link).unwrap();
            }
        }
        project.run(&[]).exits(2).says("limit of 1000 paths");
    }
}

#[test]
fn first_failure_never_changes_the_gate() {
    let gate = |project: &Project, code| {
        project.run(&[]).exits(code);
        project.judge(&["--first-failure"]).exits(code)
    };
    gate(&forgiving_package("range: 0 2"), 1);

    let ignoring = forgiving_package("");
    let crashes_on_zero = SUM_C.replace("a + b", "a ? a + b : (abort(), 0)");
    ignoring
        .write(
            "data/testdata.yaml",
            "on_reject: continue\ngrader_flags: ignore_sample",
        )
        .write("data/sample/1.in", "0 0\n")
        .write("data/sample/1.ans", "1\n")
        .write("data/secret/3.in", "1 1\n")
        .write("data/secret/3.ans", "2\n");
    gate(&ignoring, 1);
    std::fs::remove_dir_all(ignoring.root.join("submissions/accepted")).unwrap();
    ignoring.write(
        "submissions/wrong_answer/a.c",
        format!("#include <stdlib.h>\n{crashes_on_zero}"),
    );
    let outcome = gate(&ignoring, 0);
    assert_eq!(
        outcome.solution("wrong_answer/a.c")["cases"][3]["verdict"],
        "SKIP"
    );

    let scored = Project::empty();
    scored
        .write(
            "judge.toml",
            "[tasks.sum.groups]\na = 40\nb = 60\n[tasks.sum.expect]\n'a.c' = { score = 100 }",
        )
        .case("sum/a/1", "1 2\n", "4\n")
        .case("sum/b/1", "1 2\n", "3\n")
        .write("solutions/sum/a.c", SUM_C);
    gate(&scored, 1);
}
