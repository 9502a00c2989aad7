//! What compilers and programs said: warnings, `--show`, and the file of standard error.

use crate::support::{Project, SUM_C, c_program};

const WARNED: &str = "#warning look here\n";

fn noisy(answer: &str) -> String {
    c_program(
        "",
        &format!(r#"fputs("thinking\n", stderr); puts("{answer}");"#),
    )
}

#[test]
fn warnings_come_with_a_failure_and_with_verbose_even_from_the_cache() {
    let project = Project::sum();
    project.write("solutions/sum/a.c", WARNED.to_owned() + SUM_C);
    let line = "\nsolutions/sum/a.c:1:2: warning: #warning look here";
    project
        .run(&["--cached"])
        .exits(0)
        .says("Compiling")
        .omits("look here");
    project.run(&["-v"]).exits(0).omits("Compiling").says(line);
    project
        .run(&["-v", "--cached"])
        .exits(0)
        .says("(cached)")
        .says(line);
    project.case("sum/2", "1 1\n", "3\n");
    let outcome = project.judge(&[]).exits(1).omits("Compiling").says(line);
    assert!(
        outcome.solution("a.c")["warnings"]
            .as_str()
            .unwrap()
            .contains("look here")
    );
}

#[test]
fn a_pass_shows_its_standard_error_with_verbose_and_its_output_too_with_show() {
    let project = Project::sum();
    project.write("solutions/sum/a.c", noisy("3"));
    project.run(&[]).exits(0).omits("thinking");
    project
        .run(&["-v"])
        .exits(0)
        .says("| thinking")
        .omits("Output:");
    let outcome = project
        .judge(&["--show"])
        .exits(0)
        .says("| thinking")
        .says("Output:\n      | 3\n");
    assert_eq!(outcome.case("a.c")["details"]["output"], "3\n");
    assert!(outcome.case("a.c")["message"].is_null());
}

#[test]
fn show_gives_the_dialogue_of_a_pass() {
    let project = Project::copy_of("docs/examples/interactive");
    let run = |flags: &[&str]| {
        project
            .run(&[&["guess/bisect.c", "--time", "20"], flags].concat())
            .exits(0)
    };
    run(&[]).omits("Dialogue");
    run(&["--show"])
        .says("Dialogue")
        .says("      | > ")
        .says("      | < ");
}

#[test]
fn a_failures_standard_error_is_kept_whole_within_a_bound_until_it_passes() {
    let project = Project::sum();
    let kept = |lines: u32| {
        let body = format!(
            r#"setvbuf(stderr, 0, _IOFBF, 4096); for (int i = 0; i < {lines}; i++) fprintf(stderr, "%d\n", i);"#
        );
        project.write("solutions/sum/a.c", c_program("", &body));
        let outcome = project.judge(&["--time", "20"]).exits(1);
        let path = outcome.case("a.c")["details"]["stderr_path"]
            .as_str()
            .unwrap()
            .to_owned();
        outcome.says(&format!("standard error is kept in {path}"));
        project.read(path)
    };
    assert!(
        kept(100_000)
            .lines()
            .eq((0..100_000).map(|number| number.to_string()))
    );
    let flood = kept(3_000_000);
    assert!(flood.len() < 5 << 20 && flood.starts_with("0\n1\n") && flood.ends_with("\n2999999\n"));
    project
        .write("solutions/sum/a.c", noisy("3"))
        .run(&[])
        .exits(0);
    assert!(!project.root.join(".grader/outputs/sum/a.c/1.err").exists());
}

#[test]
fn a_note_on_a_language_is_said_once() {
    let project = Project::sum();
    project.write("judge.toml", "[languages.c]\ntime_factor = 3\n");
    project
        .write("solutions/sum/a.c", SUM_C)
        .write("solutions/sum/b.c", SUM_C);
    let outcome = project.run(&["--html", "-"]).exits(0);
    assert_eq!(outcome.stdout.matches("gets 3× the time").count(), 1);
    assert_eq!(outcome.text.matches("gets 3× the time").count(), 2);
}

#[test]
fn the_page_draws_no_plot_of_a_single_point() {
    let project = Project::sum();
    let plots = || {
        project
            .run(&["--html", "-"])
            .stdout
            .matches("role=\"img\"")
            .count()
    };
    project.write("solutions/sum/a.c", SUM_C);
    assert_eq!(plots(), 0);
    project.case("sum/2", "1 1\n", "2\n");
    assert_eq!(plots(), 2);
}
