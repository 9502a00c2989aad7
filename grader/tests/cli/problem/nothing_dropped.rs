//! No test, solution or rule is left out in silence, whatever lies beside it.

use std::fs::File;

use crate::support::{Project, SUM_C, c_program};

const PRINTS_ONE: &str = "int puts(const char *); int main(void) { puts(\"1\"); }";

fn with_sources(names: &[&str]) -> Project {
    let folder = Project::empty();
    for name in names {
        folder.write(name, PRINTS_ONE);
    }
    folder
}

fn add_test(folder: &Project, name: &str, answer: &str) {
    folder.write(format!("{name}.in"), "0\n");
    folder.write(format!("{name}.out"), answer);
}

#[test]
fn a_downloads_numbered_tests_are_not_those_of_numbered_sources() {
    let folder = with_sources(&["1.c", "2.c"]);
    add_test(&folder, "download/1", "1\n");
    add_test(&folder, "download/2", "2\n");
    folder
        .run(&["1.c", "--cases", "download"])
        .exits(1)
        .says("Test 2: WA");
}

#[test]
fn an_old_output_beside_an_answer_does_not_cost_the_case() {
    let folder = with_sources(&["main.c"]);
    add_test(&folder, "test/1", "1\n");
    add_test(&folder, "test/2", "1\n");
    folder.write("test/2.ans", "2\n");
    folder.run(&["main.c"]).exits(1).says("Test 2: WA");
}

#[test]
fn a_test_called_t1_is_no_other_problems() {
    let folder = with_sources(&["A.c"]);
    for name in ["A1", "B1", "t1"] {
        add_test(&folder, name, "1\n");
    }
    folder.run(&["A.c"]).exits(0).says("t1.in").omits("B1.in");
}

#[test]
fn a_program_below_a_tasks_folder_is_mentioned_and_a_library_is_not() {
    let project = Project::sum();
    project
        .write("solutions/sum/a.c", SUM_C)
        .write("solutions/sum/ada/wrong.c", PRINTS_ONE)
        .write(
            "solutions/sum/lib/twice.c",
            "int twice(int n) { return 2 * n; }",
        );
    project
        .run(&[])
        .exits(0)
        .says("ada/wrong.c")
        .omits("twice.c");
}

#[test]
fn a_tables_reference_is_found_beside_the_source_or_missed_aloud() {
    let folder = with_sources(&["A.c"]);
    let table = |name| format!("[tasks.A]\ninput = 'a, b: 1..9'\nreference = '{name}'\n");
    folder.write("A.in", "1 1\n").write("A.out", "2\n");
    folder
        .write("A.c", SUM_C.replace("a + b", "2 * a"))
        .write("right.c", SUM_C);
    folder.write("judge.toml", table("nope.c"));
    folder
        .run(&["stress", "A.c"])
        .exits(2)
        .says("cannot find the reference nope.c");
    folder.write("judge.toml", table("right.c"));
    folder.run(&["stress", "A.c"]).exits(1).says("gets WA");
}

#[test]
fn a_missing_tool_skips_only_a_solution_that_nobody_named() {
    let folder = with_sources(&["A.c", "B.pas"]);
    folder.write_users(
        "judge.toml",
        "[languages.pascal]\ntool = 'no-such-compiler'\n",
    );
    add_test(&folder, "A1", "1\n");
    add_test(&folder, "B1", "1\n");
    folder.run(&[]).exits(0).says("SKIP");
    folder.run(&["A", "B"]).exits(2).says("no-such-compiler");
}

#[test]
fn a_persons_file_that_a_package_cannot_build_is_an_error() {
    let folder = Project::empty();
    folder.copy("docs/examples/kattis-legacy", "package");
    folder.write("mine.py", "#!/usr/bin/python2\nprint 1\n");
    folder
        .run(&["mine.py", "--cases", "package"])
        .exits(2)
        .says("mine.py: ");
}

#[test]
fn a_tolerance_leaves_a_packages_rule_on_spaces() {
    let folder = with_sources(&["mine.c"]);
    folder
        .write(
            "package/problem.yaml",
            "name: P\nvalidator_flags: space_change_sensitive\n",
        )
        .write("package/data/secret/1.in", "0\n")
        .write("package/data/secret/1.ans", " 1\n");
    let judge = |rule| folder.run(&["mine.c", "--cases", "package", "--time=2s", rule]);
    judge("--tolerance=1e-9").exits(1);
    judge("--compare=tokens").exits(0);
}

#[test]
fn a_sources_name_outranks_the_name_of_the_root() {
    let folder = with_sources(&["gates/lamps.c"]);
    add_test(&folder, "gates/cases/gates/1", "2\n");
    add_test(&folder, "gates/cases/lamps/1", "1\n");
    folder.run(&["-C", "gates", "lamps.c"]).exits(0);
}

#[test]
fn a_given_folder_brings_its_shape_file() {
    let folder = with_sources(&["main.c"]);
    add_test(&folder, "test/1", "1\n");
    folder.write("test/input.shape", "#: time = 5 s\n");
    folder
        .run(&["main.c", "--cases", "test", "--list"])
        .exits(0)
        .says("5 s");
}

#[test]
fn another_programs_lock_on_the_project_stops_nothing() {
    let project = Project::sum();
    project.write("solutions/sum/a.c", SUM_C);
    let root = File::open(&project.root).unwrap();
    root.lock().unwrap();
    project.run(&[]).exits(0);
}

#[test]
fn a_baseline_from_another_kind_of_build_is_refused() {
    let project = Project::sum();
    project.write("solutions/sum/a.c", SUM_C);
    project
        .run(&["--sanitize", "--json", "checked.json"])
        .exits(0);
    project.run(&["--json", "plain.json"]).exits(0);
    project
        .run(&["--baseline", "checked.json"])
        .exits(2)
        .says("--sanitize");
    project
        .run(&["--debug", "--baseline", "plain.json"])
        .exits(2);
    project
        .run(&["--sanitize", "--baseline", "checked.json"])
        .exits(0);
}

#[test]
fn a_statement_that_gives_nothing_leaves_no_shape_file() {
    let folder = with_sources(&["A.c"]);
    folder.write(
        "page.txt",
        "Do it.\n\nInput\n\nSomething odd.\n\nOutput\n\nThe answer.\n",
    );
    folder
        .run(&["stress", "A.c", "--statement", "page.txt"])
        .exits(2)
        .omits("Kept");
    assert!(!folder.root.join("A.shape").exists());
}

#[test]
fn a_packages_constants_stay_out_of_a_persons_file() {
    let folder = Project::empty();
    let manifest = "problem_format_version: 2025-09\nname: P\nconstants: {n: 5}\n";
    let source = c_program("", r#"int n = 1, a[1][1] = {{n}}; printf("%d\n", **a);"#);
    folder
        .write("package/problem.yaml", manifest)
        .write("package/data/secret/1.in", "0\n")
        .write("package/data/secret/1.ans", "1\n")
        .write("mine.c", source);
    folder
        .run(&["mine.c", "--cases", "package", "--time=2s"])
        .exits(0);
}
