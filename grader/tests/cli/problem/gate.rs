//! Expectations, filters and exit statuses.

use std::process::Command;

use crate::support::{Outcome, Project, SUM_C, c_program, grader};

/// `three.c` passes case 1 and fails case 2.
fn project() -> Project {
    let project = Project::sum();
    project
        .case("sum/2", "2 2\n", "4\n")
        .write("solutions/sum/good.c", SUM_C)
        .write("solutions/sum/three.c", c_program("", "puts(\"3\");"));
    project
}

fn judged(outcome: &Outcome) -> Vec<&str> {
    let solutions = outcome.json["solutions"].as_array().unwrap();
    solutions
        .iter()
        .map(|solution| solution["name"].as_str().unwrap())
        .collect()
}

#[test]
fn the_exit_status_follows_the_expectations() {
    let project = project();
    project
        .run(&[])
        .exits(1)
        .says("grader run sum/three.c --case 2");
    for (expected, code) in [
        (r#""three.c" = "WA""#, 0),
        (r#""three.c" = "TLE""#, 1),
        ("\"three.c\" = \"WA\"\n\"good.c\" = \"WA\"", 1),
        (
            "\"three.c\" = [\"AC\", \"WA\"]\n\"good.c\" = [\"AC\", \"TLE\"]",
            0,
        ),
    ] {
        project.write("judge.toml", format!("[tasks.sum.expect]\n{expected}"));
        project.run(&[]).exits(code);
    }
}

#[test]
fn other_limits_or_cases_waive_a_required_failure_but_permit_no_new_one() {
    let project = project();
    project
        .write("judge.toml", "[tasks.sum.expect]\n\"good.c\" = \"MLE\"")
        .write("more/1.in", "5 5\n")
        .write("more/1.out", "10\n");
    project.run(&["sum/good.c"]).exits(1);
    for flag in ["--memory=64", "--time=2", "--case=2", "--cases=more"] {
        project.run(&["sum/good.c", flag]).exits(0);
        project.run(&["sum/three.c", flag]).exits(1);
    }
}

#[test]
fn filters_select_by_name_glob_or_path() {
    let project = project();
    project
        .case("other/1", "1 1\n", "2\n")
        .write("solutions/other/o.c", SUM_C);
    for (filter, names) in [
        ("sum", &["good.c", "three.c"][..]),
        ("sum/good.c", &["good.c"]),
        ("*/t*", &["three.c"]),
        ("solutions/other/", &["o.c"]),
        ("solutions/sum/three.c", &["three.c"]),
        (".", &["o.c", "good.c", "three.c"]),
    ] {
        assert_eq!(judged(&project.judge(&[filter])), names, "{filter}");
    }
    assert_eq!(
        judged(&project.judge(&["-C", "solutions/sum", "good.c"])),
        ["good.c"]
    );
    project
        .run(&["good.c"])
        .exits(2)
        .says("did you mean `sum/good.c`?");
    project.run(&["sum", "nothing"]).exits(2).says("`nothing`");
    project
        .run(&["--case", "7"])
        .exits(2)
        .says("no case matches `7`");
}

#[test]
fn fail_fast_leaves_the_rest_unjudged() {
    let project = project();
    project.case("sum/3", "0 3\n", "3\n");
    let outcome = project.judge(&["--fail-fast", "-j1"]).exits(1);
    assert_eq!(outcome.json["complete"], false);
    assert_eq!(outcome.solution("three.c")["cases"][2]["verdict"], "SKIP");
    assert!(outcome.solution("three.c")["cases"][2]["cpu_ms"].is_null());
}

#[test]
fn broken_cases_are_never_a_pass() {
    let project = Project::sum();
    project.run(&[]).exits(2).says("no solution");
    project.write("solutions/sum/a.c", SUM_C);
    for litter in [".DS_Store", "__MACOSX/._1.in", "1.in~"] {
        project.write(format!("cases/sum/{litter}"), "?");
    }
    project.write("cases/sum/10.IN", "5 5\n");
    project.run(&[]).exits(2).says("10.IN");
    std::os::unix::fs::symlink("../../ten", project.root.join("cases/sum/10.out")).unwrap();
    project
        .write("ten", "10\n")
        .run(&[])
        .exits(0)
        .says("Test 10: TEST OK");

    project.write("solutions/bare/a.c", SUM_C);
    project.run(&[]).exits(2).says("bare has no cases");
    std::os::unix::fs::symlink(".", project.root.join("cases/sum/loop")).unwrap();
    project.run(&["sum"]).exits(2).says("loop");
}

#[test]
fn the_printed_command_reruns_a_solution_with_an_awkward_name() {
    let project = Project::empty();
    project.case("-t/-a b", "1 2\n", "4\n");
    for name in ["-dash.c", "it's a \"b\" $x.c", "back\\slash [1].c"] {
        project.write(format!("solutions/-t/{name}"), SUM_C);
    }
    let outcome = project.run(&[]).exits(1);
    let commands: Vec<_> = outcome
        .stdout
        .lines()
        .filter_map(|line| line.strip_prefix("   grader "))
        .collect();
    assert_eq!(commands.len(), 3);
    for command in commands {
        let mut shell = Command::new("sh");
        shell
            .args(["-c", &format!("\"$0\" {command}")])
            .arg(grader());
        shell
            .current_dir(&project.root)
            .env_remove("GITHUB_ACTIONS");
        Outcome::of(&mut shell)
            .exits(1)
            .says(": WA [")
            .says("\nPassed 0 of 1 test.");
    }
}
