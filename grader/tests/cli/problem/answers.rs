//! Output-only tasks, whose solutions are folders of answers.

use crate::problem::formats::kattis::package;
use crate::support::{Project, SUM_C, c_program};

fn two_cases() -> Project {
    let project = Project::sum();
    project.case("sum/2", "2 2\n", "4\n");
    project
}

#[test]
fn each_folder_of_an_output_only_task_is_scored() {
    let project = two_cases();
    project
        .write("solutions/sum/sum.c", SUM_C)
        .write("solutions/sum/best/output_01.txt", "\u{feff}3\r\n")
        .write("solutions/sum/best/2.out", "4\n")
        .write("solutions/sum/half/2.out", "4\n")
        .write("solutions/sum/half/3.out", "");
    project.run(&[]).exits(0).omits("best");

    let toml = "[tasks.sum]\noutput_only = true\ngroups = { 1 = 30, 2 = 70 }\n\
        expect.half = { score = 70 }";
    project.write("judge.toml", toml);
    let outcome = project.judge(&["--cached"]).exits(0);
    assert!(outcome.case("best")["cpu_ms"].is_null());
    outcome
        .gives("sum.c", "AC", "")
        .gives("best", "AC", "")
        .gives("half", "WA", "no answer to it")
        .says("no case of sum is named like solutions/sum/half/3.out");

    project.write("sum-again/1.out", "3\n");
    (project.judge(&["-C", "solutions", "../sum-again", "--case", "1"])).gives(
        "sum-again",
        "AC",
        "",
    );
    project.write("solutions/sum/best/2.out", "5\n");
    (project.judge(&["--cached"]).exits(1)).gives("best", "WA", "5");
    project
        .run(&["compare", "sum", "--case", "1"])
        .exits(0)
        .says("not ranked: it is a folder of answers");
}

#[test]
fn a_folder_is_judged_with_no_project_and_never_against_itself() {
    let project = Project::empty();
    let checker = r#"int n; return fscanf(fopen(argv[2], "r"), "%d", &n) < 1 || n % 2;"#;
    project
        .write("tests/a.in", "")
        .write("tests/a.out", "2")
        .write("check.c", c_program("", checker))
        .write("mine/a.out", "8");
    let judge = |folder| project.run(&[folder, "--cases", "tests", "--checker", "check.c"]);
    judge("mine").exits(0);
    project.write("tests/tries/first/a.out", "4");
    judge("tests/tries/first").exits(0);
    std::fs::remove_dir_all(project.root.join("tests/tries")).unwrap();
    judge("tests")
        .exits(2)
        .says("keep your own in another folder");
    project.write("mine/a.out", "7");
    judge("mine/").exits(1);
    project.write("mine/a.ans", "8");
    judge("mine").exits(2).says("both answer case a");
    project.write("none/b.out", "8");
    judge("none").exits(2).says("has no answer to a case");
}

#[test]
fn a_submit_answer_package_takes_programs_and_folders() {
    let project = package("problem_format_version: 2025-09\ntype: submit-answer");
    project
        .write("submissions/accepted/files/secret/1.ans", "3\n")
        .write("submissions/wrong_answer/files/1.ans", "4\n")
        .write("mine/1.out", "3\n");
    (project.judge(&[]).exits(0))
        .gives("accepted/sum.c", "AC", "")
        .gives("accepted/files", "AC", "")
        .gives("wrong_answer/files", "WA", "");
    std::fs::remove_file(project.root.join("submissions/accepted/sum.c")).unwrap();
    project.judge(&["mine"]).exits(0).gives("mine", "AC", "");
    project.write("problem.yaml", "limits: {time_limit: 1}");
    project
        .run(&["mine"])
        .exits(2)
        .says("is not an output-only task");
}
