//! Kattis packages, judged in place.

use crate::support::{Project, SUM_C, c_program, lacks};

/// A package that adds two numbers, with one accepted submission.
pub fn package(problem: &str) -> Project {
    let project = Project::empty();
    project
        .write("problem.yaml", problem)
        .write("data/secret/1.in", "1 2\n")
        .write("data/secret/1.ans", "3\n")
        .write("submissions/accepted/sum.c", SUM_C);
    project
}

#[test]
fn the_legacy_example_holds() {
    Project::copy_of("docs/examples/kattis-legacy")
        .judge(&[])
        .exits(0)
        .gives("project/accepted/mean.c", "AC", "")
        .gives("wrong_answer/truncates.c", "WA", "")
        .gives("run_time_error/asserts.c", "RE", "");
}

#[test]
fn the_scoring_example_holds() {
    let outcome = Project::copy_of("docs/examples/kattis-scoring").judge(&[]);
    for (name, score) in [
        ("accepted/largest.c", 100.0),
        ("partially_accepted/smallest.c", 65.0),
        ("wrong_answer/half.c", 40.0),
    ] {
        assert_eq!(outcome.solution(name)["score"], score, "{name}");
    }
    outcome.exits(0).says("not a proper divisor");
}

#[test]
fn a_submission_in_the_wrong_folder_fails_the_run() {
    package("")
        .write("submissions/wrong_answer/sum.c", SUM_C)
        .run(&[])
        .exits(1)
        .says("but every case passed");
}

#[test]
fn running_out_of_memory_is_a_run_time_error() {
    let hog = c_program("", "for (;;) *(volatile char *)malloc(1000) = 1;");
    package("limits: {memory: 16}")
        .write("submissions/run_time_error/hog.c", hog)
        .judge(&[])
        .exits(0)
        .gives("run_time_error/hog.c", "MLE", "");
}

#[test]
fn the_time_limit_is_derived_unless_it_is_given() {
    let slow = c_program("", r#"while (clock() < CLOCKS_PER_SEC / 5); puts("3");"#);
    let project = package("limits: {time_multiplier: 50, time_resolution: 9}");
    project.write("submissions/accepted/slow.c", slow);
    // Submissions outside the filter still set the limit.
    let only_the_fast = ["submissions/accepted/sum.c"];
    project.run(&only_the_fast).exits(0).says("limit is 18 s");
    project
        .judge(&["--time", "0.1"])
        .omits("rounded up")
        .gives("accepted/slow.c", "TLE", "");
}

#[test]
fn a_submission_may_bound_the_time_limit_on_some_cases_only() {
    let slow = r#"int a = getchar();
        while (clock() < CLOCKS_PER_SEC / (a == '0' ? 5 : 2)); puts("3");"#;
    let limits = "{time_multipliers: {ac_to_time_limit: 50}, time_resolution: 9}";
    package(&format!(
        "problem_format_version: 2025-09\nlimits: {limits}"
    ))
    .write("data/sample/1.in", "0 3\n")
    .write("data/sample/1.ans", "3\n")
    .write("submissions/slow/slow.c", c_program("", slow))
    .write(
        "submissions/submissions.yaml",
        "slow: {sample: {use_for_time_limit: lower}}",
    )
    .run(&["submissions/accepted/sum.c"])
    .exits(0)
    .says("limit is 18 s");
}

#[test]
fn a_language_that_cannot_be_run_is_skipped() {
    let outcome = package("")
        .write("submissions/accepted/sum.hs", "main = print 3")
        .write("submissions/accepted/old.py", "if 1:\n    print 3\n")
        .judge(&[])
        .exits(0)
        .says("haskell")
        .says("python2");
    for name in ["accepted/sum.hs", "accepted/old.py"] {
        assert_eq!(outcome.solution(name)["verdict"], "SKIP");
    }
}

#[test]
fn an_interactor_may_say_more_than_a_validator_may_print() {
    let talkative = r#"for (int i = 0; i < 2000; i++) printf("%999d\n", i); return 42;"#;
    package("validation: custom interactive\nlimits: {validation_output: 1}")
        .write("output_validators/talk/talk.c", c_program("", talkative))
        .run(&[])
        .exits(0);
}

#[test]
fn a_validator_may_bring_its_own_scripts() {
    let build = "#!/bin/sh\nprintf '#!/bin/sh\\necho mine >&2; exit 43' > run\n";
    package("validation: custom")
        .write("output_validators/own/build", build)
        .judge(&[])
        .gives("accepted/sum.c", "WA", "mine");
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    package("type: scoring")
        .write("data/testdata.yaml", "grading: custom")
        .run(&[])
        .exits(2)
        .says("custom graders are not supported");
}

#[test]
fn a_docstring_is_not_python_2() {
    if lacks("python3") {
        return;
    }
    let source = "\"\"\"Read two numbers and\nprint their sum.\"\"\"\nprint(3)\n";
    package("limits: {time_limit: 10}")
        .write("submissions/accepted/new.py", source)
        .judge(&[])
        .exits(0)
        .gives("accepted/new.py", "AC", "");
}

#[test]
fn limits_in_judge_toml_are_not_dropped_in_silence() {
    let project = package("limits: {time_limit: 1}");
    project.run(&[]).exits(0).omits("do not apply");
    project.write("judge.toml", "[limits]\ntime = 5");
    project.run(&[]).exits(0).says("do not apply");
}

#[test]
fn a_persons_file_is_scored_under_the_folders_names_even_with_no_validator() {
    let project = Project::empty();
    project
        .write(
            "k/problem.yaml",
            "type: scoring\nvalidation: custom\nlimits: {time_limit: 5}",
        )
        .write(
            "k/data/secret/a/testdata.yaml",
            "accept_score: 7\noutput_validator_flags: own",
        )
        .write("k/data/secret/a/1.in", "1 2\n")
        .write("k/data/secret/a/1.ans", "3\n")
        .write("my.c", SUM_C);
    let args = ["my.c", "--cases", "k", "--compare", "tokens"];
    project
        .run(&args[..3])
        .exits(2)
        .says("needs an output validator");
    let outcome = project.judge(&args).exits(0);
    assert_eq!(
        outcome.solution("my.c")["cases"][0]["name"],
        "data/secret/a/1"
    );
    assert_eq!(outcome.solution("my.c")["score"], 7.0);
    project.write("k/data/secret/a/testdata.yaml", "accept_score: 1e308");
    project.run(&args).exits(2).says("past the limit of 1e12");
}
