//! What people read: the report, its colours and width, and the help.

use crate::support::{Outcome, Project, SUM_C, c_program, grader, lacks};

const COMMANDS: &str =
    "run compare report stress exec bundle init new import listen doctor completions";

fn project() -> Project {
    let project = Project::sum();
    project.write("solutions/sum/good.c", SUM_C);
    project
}

#[test]
fn the_report_lists_cases_and_closes_with_a_table() {
    let project = project();
    project.write("solutions/sum/wrong.c", c_program("", "puts(\"4\");"));
    let outcome = project
        .run(&[])
        .exits(1)
        .says("\n   Test 1: TEST OK [0.")
        .says(" KB]\nAll tests OK.\n");
    let row = |name: &str| {
        outcome
            .stdout
            .lines()
            .find(|line| line.starts_with(name))
            .unwrap()
    };
    assert!(
        row("good.c").contains("AC")
            && row("good.c").contains("1/1")
            && row("good.c").ends_with("1.00×")
    );
    assert!(
        row("wrong.c").contains("WA")
            && row("wrong.c").contains("0/1")
            && !row("wrong.c").contains('×')
    );
    project.run(&["-q"]).says("wrong.c").omits("good.c");
}

#[test]
fn a_long_run_folds_its_passes() {
    let project = project();
    for number in 2..=40 {
        project.case(&format!("sum/{number}"), "1 2\n", "3\n");
    }
    project
        .run(&[])
        .exits(0)
        .says("40 tests OK")
        .omits("TEST OK");
    project.run(&["-v"]).says("Test 40: TEST OK");
}

#[test]
fn piped_output_is_plain_unless_colour_is_asked_for() {
    let project = project();
    project.run(&[]).exits(0).omits("\x1b");
    project.run(&["--color", "always"]).says("\x1b[32m");
    let outcome = project.run(&["--json", "-"]).says("All tests OK.");
    assert!(serde_json::from_str::<serde_json::Value>(&outcome.stdout).is_ok());
}

#[test]
fn a_terminal_gets_colour_unless_no_color_is_set_and_lines_that_fit() {
    if lacks("script") {
        return;
    }
    let project = project();
    let misnamed = r#"fopen("another-task.in", "r"); fputs("3", fopen("another-task.out", "w"));"#;
    project.write(
        "solutions/sum/a-variant-with-a-rather-long-name.c",
        c_program("", misnamed),
    );
    let in_terminal = |no_color: &str| {
        let mut command = std::process::Command::new("script");
        command.args([
            "-qec",
            "stty cols 80 rows 24; \"$GRADER\" 2>/dev/null",
            "/dev/null",
        ]);
        command
            .current_dir(&project.root)
            .env_remove("GITHUB_ACTIONS")
            .env_remove("CLICOLOR_FORCE");
        command
            .env("GRADER", grader())
            .env("TERM", "xterm")
            .env("NO_COLOR", no_color)
            .env("SHELL", "/bin/sh");
        Outcome::of(&mut command).exits(1)
    };
    in_terminal("").says("\x1b[32m");
    let plain = in_terminal("1").omits("\x1b").says("another-task.out");
    assert!(
        plain.stdout.lines().all(|line| line.chars().count() <= 80),
        "{}",
        plain.stdout
    );
}

#[test]
fn every_command_has_help_with_examples_and_completions() {
    let folder = Project::empty();
    folder
        .run(&["--version"])
        .exits(0)
        .says(concat!("grader ", env!("CARGO_PKG_VERSION")));
    for command in COMMANDS.split(' ') {
        let help = folder.run(&[command, "--help"]).exits(0).says("Examples:");
        assert!(
            help.stdout.lines().all(|line| line.chars().count() <= 80),
            "{}",
            help.stdout
        );
    }
    for shell in ["bash", "zsh", "fish"] {
        folder
            .run(&["completions", shell])
            .exits(0)
            .says("fail-fast")
            .says("stress");
    }
}
