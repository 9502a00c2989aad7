//! `--validate`

use crate::problem::formats::kattis::package;
use crate::support::{Project, SUM_C, c_program};

/// Accepts a first number up to its argument, or else up to 5.
fn validator(accepts: u8) -> String {
    let main = r#"int n; scanf("%d", &n);
        if (n > (argc > 1 ? atoi(argv[1]) : 5)) return fprintf(stderr, "%d is too large", n), 43;"#;
    c_program("", &format!("{main} return {accepts};"))
}

#[test]
fn a_packages_validators_get_their_groups_arguments() {
    let project = package("limits: {time_limit: 10}");
    project
        .write("input_validators/v/v.c", validator(42))
        .write("input_validators/format.ctd", "")
        .write("data/secret/big/1.in", "9 0\n")
        .write("data/secret/big/1.ans", "9\n");
    project.run(&[]).exits(0).omits("ctd");
    (project.run(&["--validate"]).exits(2))
        .says("format.ctd is not run: Checktestdata")
        .says("project/secret/big/1: input_validators/v exited with code 43")
        .says("9 is too large")
        .omits("TEST OK");
    for (flags, code) in [
        ("9", 0),
        ("{v: [9]}", 0),
        ("{name: v, flags: 9}", 0),
        ("{w: [9]}", 2),
    ] {
        let yaml = format!("input_validator_flags: {flags}");
        project.write("data/secret/big/testdata.yaml", yaml);
        project.run(&["--validate"]).exits(code);
    }
    project.write(
        "data/secret/big/testdata.yaml",
        "input_validator_flags: [[9]]",
    );
    project.run(&[]).exits(0);
    project
        .run(&["--validate"])
        .exits(2)
        .says("expected a string");
}

#[test]
fn invalid_inputs_must_be_rejected_and_only_42_accepts() {
    let project = package("problem_format_version: 2025-09\nlimits: {time_limit: 10}");
    project
        .run(&["--validate"])
        .exits(2)
        .says("nothing to check");
    project
        .write("input_validators/v.c", validator(42))
        .write("data/invalid_input/big.in", "6 0\n");
    project
        .run(&["--validate"])
        .exits(0)
        .says("1 input passed validation");
    project.write("data/invalid_input/small.in", "2 0\n");
    (project.run(&["--validate"]).exits(2)).says("invalid_input/small: it is meant to be invalid");
    project.write("input_validators/v.c", validator(0));
    project
        .run(&["--validate"])
        .exits(2)
        .says("accepts with 42");
}

#[test]
fn a_task_is_held_to_its_validator_and_its_shape() {
    let project = Project::sum();
    project
        .write("solutions/sum/sum.c", SUM_C)
        .write("v.c", validator(0))
        .case("sum/2", "7 2\r\n", "9\n");
    for (key, words) in [
        ("validator = 'v.c'", "sum/2: v.c exited with code 43"),
        (
            "input = 'a: 1..5, b: 1..5'",
            "sum/2: it does not fit the shape",
        ),
    ] {
        project.write("judge.toml", format!("[tasks.sum]\n{key}"));
        project
            .run(&["--validate"])
            .exits(2)
            .says(words)
            .omits("sum/1");
        project.run(&["--validate", "--case", "1"]).exits(0);
    }
}
