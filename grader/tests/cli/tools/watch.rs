//! `grader --watch`

use std::fs;

use crate::support::background::Background;
use crate::support::{Project, SUM_C, c_program, lacks};

const WAITING: &str = "Watching for saves";

/// Saves as many editors do, by renaming a new file into place. A rename is also a single event,
/// however slow the machine.
fn save(project: &Project, path: &str, content: &str) {
    project.write(".draft", content);
    fs::rename(project.root.join(".draft"), project.root.join(path)).unwrap();
}

fn start(project: &Project, args: &[&str]) -> Background {
    let mut watch = Background::start(project, &[&["run", "--watch"], args].concat());
    watch.until(WAITING);
    watch
}

/// The next round, which must have and lack these words.
#[track_caller]
fn round(watch: &mut Background, has: &[&str], lacks: &[&str]) -> String {
    let text = watch.until(WAITING);
    assert!(has.iter().all(|words| text.contains(words)), "{text}");
    assert!(!lacks.iter().any(|words| text.contains(words)), "{text}");
    text
}

fn wrong_for_five() -> String {
    SUM_C.replace("a + b", "a + b + (a == 5)")
}

#[test]
fn a_save_costs_only_the_runs_that_it_affects() {
    let project = Project::sum();
    project
        .case("sum/2", "2 2\n", "4\n")
        .case("other/1", "1 1\n", "2\n")
        .write("solutions/sum/a.c", SUM_C)
        .write("solutions/sum/b.c", SUM_C)
        .write("solutions/other/c.c", SUM_C);
    let mut watch = start(&project, &[]);

    save(&project, "solutions/sum/a.c", SUM_C);
    round(&mut watch, &["a.c", "Test 1", "Test 2"], &["b.c", "c.c"]);
    save(&project, "cases/sum/2.out", "5\n");
    round(&mut watch, &["a.c", "b.c", "WA"], &["Test 1", "c.c"]);
    save(&project, "judge.toml", "[tasks.other]\ntime = 3\n");
    let recalled = "Still failing: sum/a.c, sum/b.c";
    round(&mut watch, &["other/c.c", recalled], &["WA"]);
    save(&project, "judge.toml", "[tasks.other]\ntime = 3 # slow\n");
    round(&mut watch, &["changes nothing"], &["Test"]);

    fs::create_dir(project.root.join(".gone")).unwrap();
    fs::rename(
        project.root.join("cases/sum"),
        project.root.join(".gone/sum"),
    )
    .unwrap();
    round(&mut watch, &["error:"], &["Test"]);
    for file in ["2.in", "2.out"] {
        fs::remove_file(project.root.join(".gone/sum").join(file)).unwrap();
    }
    fs::rename(
        project.root.join(".gone/sum"),
        project.root.join("cases/sum"),
    )
    .unwrap();
    round(
        &mut watch,
        &["a.c", "All tests OK"],
        &["WA", "c.c", "Still"],
    );
    watch.interrupt();
}

#[test]
fn a_checker_or_a_header_affects_those_that_use_it() {
    let project = Project::sum();
    let checker = "[tasks.sum]\nchecker = { program = 'tools/check.c', protocol = 'testlib' }";
    project
        .case("other/1", "1 1\n", "2\n")
        .write("judge.toml", checker)
        .write("tools/check.c", "int main(void) { return 0; }")
        .write("solutions/sum/a.c", SUM_C)
        .write("solutions/sum/bias.h", "#define BIAS 0\n")
        .write(
            "solutions/other/c.c",
            "#include \"../sum/bias.h\"\n".to_owned() + &SUM_C.replace("a + b", "a + b + BIAS"),
        );
    let mut watch = start(&project, &[]);
    save(&project, "solutions/sum/bias.h", "#define BIAS 1\n");
    round(&mut watch, &["other/c.c", "WA"], &["a.c"]);
    save(&project, "tools/check.c", "int main(void) { return 1; }");
    round(
        &mut watch,
        &["sum/a.c", "WA", "Still failing: other/c.c"],
        &[],
    );
}

#[test]
fn a_rule_in_the_shape_file_starts_a_round() {
    let folder = Project::empty();
    folder
        .write("A.c", SUM_C)
        .write("A.in", "1 2\n")
        .write("A.out", "3.01\n");
    let mut watch = start(&folder, &["A.c"]);
    save(&folder, "A.shape", "#: absolute_error = 0.1\n");
    round(&mut watch, &["All tests OK"], &["WA"]);
}

#[test]
fn it_survives_errors_and_the_last_failure_goes_first() {
    let project = Project::sum();
    project
        .case("sum/2", "5 2\n", "7\n")
        .write("solutions/sum/a.c", SUM_C)
        .write("solutions/sum/b.c", wrong_for_five());
    let mut watch = start(&project, &[]);

    save(&project, "solutions/sum/b.c", "int main( {");
    round(&mut watch, &["CE"], &["a.c"]);
    save(&project, "judge.toml", "[limits]\ntmie = 2\n");
    round(&mut watch, &["error:", "tmie"], &["Test"]);
    save(&project, "solutions/sum/b.c", SUM_C);
    round(&mut watch, &["error:", "tmie"], &["Test"]);
    save(&project, "judge.toml", "[limits]\ntime = 2\n");
    let text = round(&mut watch, &["sum/a.c", "sum/b.c", "Test 2"], &["WA", "CE"]);
    let place = |words| text.find(words).expect(words);
    assert!(place("sum/b.c (c,") < place("sum/a.c (c,"), "{text}");
    assert!(place("Test 2") < place("Test 1"), "{text}");
}

#[test]
fn a_newer_save_cancels_the_run() {
    let project = Project::sum();
    // This program passes the first case and never ends the second, under a limit that no test
    // would outlast.
    let stalls = c_program("", r#"if (getchar() == '1') puts("3"); else pause();"#);
    project
        .case("sum/2", "5 2\n", "7\n")
        .write("solutions/sum/a.c", stalls);
    let mut watch = Background::start(&project, &["run", "--watch", "--time", "600"]);
    watch.until("Test 1: TEST OK");
    save(&project, "solutions/sum/a.c", SUM_C);
    round(&mut watch, &["All tests OK"], &["TLE", "error", "SKIP"]);
}

#[test]
fn its_own_output_and_editors_litter_start_nothing() {
    let project = Project::sum();
    project.write("solutions/sum/a.c", SUM_C);
    let report = "solutions/../cases/result.json";
    let log = project.root.join("log.out");
    let mut watch = Background::logging_to(&log, &project, &["--watch", "--json", report]);
    watch.until(WAITING);
    for litter in [".a.c.swp", "a.c~", "#a.c#", "4913"] {
        project.write(format!("solutions/sum/{litter}"), "x");
    }
    // Events come in order, so any of the saves above would show before this save, or with it.
    save(&project, "solutions/sum/a.c", &wrong_for_five());
    let text = round(&mut watch, &["Changed: solutions/sum/a.c\n", "Test 1"], &[]);
    assert_eq!(text.matches("Changed").count(), 1, "{text}");
    assert!(project.read(report).contains("\"AC\""));
}

#[test]
fn it_watches_one_file_with_no_project() {
    let project = Project::empty();
    project
        .write("tests/1.in", "5 2\n")
        .write("tests/1.out", "7\n")
        .write("sol.c", wrong_for_five());
    let mut watch = start(&project, &["sol.c", "--cases", "tests"]);
    save(&project, "sol.c", SUM_C);
    round(&mut watch, &["All tests OK"], &[]);
    save(&project, "tests/1.out", "8\n");
    round(&mut watch, &["WA"], &[]);
    // Written in place this time, which may take more than one round.
    project.write("sol.c", wrong_for_five());
    watch.until("All tests OK");
}

#[test]
fn a_script_is_judged_again_only_when_it_changes() {
    if lacks("python3") {
        return;
    }
    let project = Project::sum();
    project
        .write("solutions/sum/a.py", "print(3)")
        .write("solutions/sum/b.py", "print(1 + 2)");
    let mut watch = start(&project, &[]);
    save(&project, "solutions/sum/a.py", "print(4)");
    round(&mut watch, &["a.py", "WA"], &["b.py"]);
}

#[test]
fn a_checkers_module_counts_as_the_checker() {
    if lacks("python3") {
        return;
    }
    let project = Project::sum();
    let checker = "[tasks.sum]\nchecker = { program = 'tools/check.py', protocol = 'testlib' }";
    project
        .write("judge.toml", checker)
        .write("tools/check.py", "import rules; exit(rules.STATUS)")
        .write("tools/rules.py", "STATUS = 0")
        .write("solutions/sum/a.c", SUM_C);
    let mut watch = start(&project, &[]);
    save(&project, "tools/rules.py", "STATUS = 1 # strict");
    round(&mut watch, &["a.c", "WA"], &[]);
}

#[test]
fn it_follows_cases_borrowed_from_another_task() {
    let project = Project::sum();
    project
        .case("other/1", "1 1\n", "2\n")
        .write("solutions/sum/a.c", SUM_C);
    let mut watch = start(&project, &["sum", "--cases", "cases/other"]);
    save(&project, "cases/other/1.out", "5\n");
    round(&mut watch, &["a.c", "WA"], &[]);
}

#[test]
fn a_time_limit_is_derived_again_only_when_it_may_change() {
    let project = Project::empty();
    let (right, wrong) = ("submissions/accepted/a.c", "submissions/wrong_answer/b.c");
    project
        .write("problem.yaml", "")
        .write("data/secret/1.in", "5 2\n")
        .write("data/secret/1.ans", "7\n")
        .write(right, SUM_C)
        .write(wrong, wrong_for_five());
    let mut watch = start(&project, &[]);
    save(&project, wrong, SUM_C);
    round(&mut watch, &["b.c"], &["the time limit is", "a.c"]);
    save(&project, right, SUM_C);
    round(&mut watch, &["the time limit is", "a.c"], &[]);
}

#[test]
fn a_linked_grader_is_followed_even_while_it_does_not_compile() {
    let project = Project::sum();
    let grader = |extra: &str| {
        SUM_C
            .replace("a + b", &format!("add(a, b){extra}"))
            .replace("int main", "int add(int, int);\nint main")
    };
    project
        .write(
            "solutions/sum/add.c",
            "int add(int a, int b) { return a + b; }",
        )
        .write("../grader.c", grader(" +"));
    let mut watch = start(&project, &["--link", "../grader.c"]);
    save(&project, "../grader.c", &grader(" + 1"));
    round(&mut watch, &["WA"], &[]);
    save(&project, "../grader.c", &grader(""));
    round(&mut watch, &["All tests OK"], &[]);
}
