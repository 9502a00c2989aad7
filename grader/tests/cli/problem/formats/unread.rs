//! Problems whose cases are judged without their rules, and the advice that supplies those.

use std::fs;

use crate::problem::formats::polygon::{MANUAL, manifest, standard, wrong_for};
use crate::problem::layouts::zip;
use crate::support::{Project, SUM_C};

#[test]
fn a_package_that_is_read_as_plain_cases_says_what_is_ignored() {
    const IGNORED: &str = "is a Polygon package, and here its limits";
    let project = standard(&manifest(MANUAL, ""));
    project
        .write("p/tests/01.a", "3\n")
        .write("judge.toml", "")
        .write("solutions/sum/a.c", SUM_C);
    project
        .run(&["sum", "--cases", "p/tests"])
        .exits(0)
        .says(IGNORED);
    project
        .run(&["import", "p", "--task", "other"])
        .exits(0)
        .says(IGNORED);
    fs::rename(project.root.join("p"), project.root.join("cases/sum")).unwrap();
    project.run(&["sum"]).exits(0).says(IGNORED).says("16 MB");
    project.write("judge.toml", "tasks.sum.package = 'cases/sum'");
    project.run(&["sum"]).exits(0).omits(IGNORED).says("256 MB");
}

#[test]
fn a_cms_task_is_named_with_the_flags_that_supply_its_rules() {
    let project = Project::empty();
    project
        .write(
            "t/task.yaml",
            "name: sum\ntime_limit: 1.5\nmemory_limit: 64\noutfile: ''\n",
        )
        .write("t/input/input0.txt", "1 2\n")
        .write("t/output/output0.txt", "3\n")
        .write("t/att/sum.input0.txt", "5 2\n")
        .write("t/att/sum.output0.txt", "7\n")
        .write("t/output/output1.txt", "")
        .write("t/gen/hard.in", "")
        .write("t/testo/input.txt", "")
        .write("t/check/checker.cpp", "")
        .write("t/sol/a.c", wrong_for(5));
    let judge = || project.judge(&["t/sol/a.c", "--cases", "t"]);
    let outcome = judge().exits(1).omits("--output-file");
    assert_eq!(outcome.case("a.c")["name"], "att/sum.0");
    let notices = outcome.json["notices"].to_string();
    for words in [
        "--time 1.5s",
        "--memory 64MB",
        "--input-file input.txt",
        "t/check/checker.cpp",
    ] {
        assert!(notices.contains(words), "{notices}");
    }
    project.run(&["-C", "t"]).exits(2).says("task-maker");

    let aliases = (1..40).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1));
    for (text, words) in [
        ("name: [".to_owned(), "task.yaml:2"),
        ("- ".repeat(500_000), "past the limit"),
        (
            format!("a0: &a0 x\n{}", String::from_iter(aliases)),
            "past the limit",
        ),
    ] {
        project.write("t/task.yaml", text);
        let notices = judge().exits(1).json["notices"].to_string();
        assert!(notices.contains(words), "{notices}");
    }
    fs::remove_dir_all(project.root.join("t/output")).unwrap();
    judge().exits(2).says("run task-maker");
    for folder in ["t/input", "t/att"] {
        fs::remove_dir_all(project.root.join(folder)).unwrap();
    }
    judge()
        .exits(2)
        .says("no cases in t; t/task.yaml describes");
}

#[test]
fn a_cms_tasks_attachments_are_neither_solutions_nor_further_tests() {
    let project = Project::empty();
    project
        .write("t/task.yaml", "name: sum\ntime_limit: 1\n")
        .write("t/statement/sum.input0.txt", "1 2\n")
        .write("t/statement/sum.output0.txt", "3\n")
        .write("t/att/sum.c", "int main(void) {}")
        .write("t/att/grader.c", "// Reads text.")
        .write("t/sol/grader.c", "// Reads a binary file.")
        .write("a.c", SUM_C);
    for name in ["sum.input0.txt", "sum.output0.txt"] {
        let link = project.root.join("t/att").join(name);
        std::os::unix::fs::symlink(format!("../statement/{name}"), link).unwrap();
    }
    project.run(&["-C", "t"]).exits(2).omits("sum.c");
    let assert_judged = |case: &str, grader: &str| {
        let outcome = project.judge(&["a.c", "--cases", "t"]).exits(0);
        let cases = outcome.solution("a.c")["cases"].as_array().unwrap();
        assert!(
            cases.iter().map(|case| &case["name"]).eq([case]),
            "{cases:?}"
        );
        let notices = outcome.json["notices"].to_string();
        assert!(notices.contains(&format!("(--link {grader})")), "{notices}");
    };
    assert_judged("att/sum.0", "t/att/grader.c");
    project
        .write("t/input/input0.txt", "2 2\n")
        .write("t/output/output0.txt", "4\n");
    assert_judged("0", "t/sol/grader.c");
}

#[test]
fn a_dmoj_problems_cases_are_those_that_it_lists() {
    let project = Project::empty();
    let init = "archive: data.zip\nchecker: floats\nout: same.txt\ntest_cases:\n\
                - {in: one.txt}\n- batched:\n  - {in: s.2.in, out: s.2.out}\n";
    let files = [
        ("one.txt", "1 2"),
        ("same.txt", "3"),
        ("s.2.in", "5 1"),
        ("s.2.out", "6"),
    ];
    project
        .write("d/init.yml", init)
        .write("d/data.zip", zip(&files))
        .write("a.c", wrong_for(5));
    let outcome = project
        .judge(&["a.c", "--cases", "d"])
        .exits(1)
        .says("DMOJ");
    assert!(
        outcome.json["notices"]
            .to_string()
            .contains("--tolerance 1e-6")
    );
    assert_eq!(outcome.solution("a.c")["cases"][0]["verdict"], "AC");
    assert_eq!(outcome.case("a.c")["name"], "s.2");
    project.write("d/init.yml", init.replace("s.2.out", "s.3.out"));
    project
        .run(&["a.c", "--cases", "d"])
        .exits(2)
        .says("there is no file s.3.out");
}

#[test]
fn every_key_of_a_dmoj_problem_that_is_not_read_is_named() {
    let project = Project::empty();
    let init = "output_limit_length: 1\npretest_test_cases: [{in: c}]\ntest_cases:\n\
                - {points: 1, batched: [{in: a, out: b, checker: identical}], novel: 1}\n";
    (project.write("d/init.yml", init).write("a.c", SUM_C))
        .write("d/a", "1 2")
        .write("d/b", "3");
    let notices = project.judge(&["a.c", "--cases", "d"]).exits(0).json["notices"].to_string();
    let keys = "; `output_limit_length`, `pretest_test_cases`; `checker`, `novel` in `test_cases`";
    assert!(notices.contains(keys), "{notices}");
}

#[test]
fn advice_can_be_pasted() {
    let project = standard(&manifest(MANUAL, ""));
    fs::rename(project.root.join("p"), project.root.join("my p")).unwrap();
    project.write("a.c", SUM_C);
    project
        .run(&["a.c", "--cases", "my p/tests"])
        .exits(2)
        .says("--cases 'my p'");

    let files = [
        ("my t/task.yaml", "time_limit: 1"),
        ("my t/input/input0.txt", "1 2"),
        ("my t/output/output0.txt", "3"),
        ("my t/sol/grader.c", ""),
    ];
    for (path, text) in files {
        project.write(path, text);
    }
    project.write("t.zip", zip(&files));
    for cases in ["my t", "t.zip"] {
        let notices = project.judge(&["a.c", "--cases", cases]).json["notices"].to_string();
        assert!(
            notices.contains("(--link 'my t/sol/grader.c')"),
            "{notices}"
        );
        assert_eq!(notices.contains("in t.zip, so unpack it"), cases == "t.zip");
    }
}
