//! `--baseline FILE --only-new`

use crate::support::{Outcome, Project, SUM_C, c_program};

const ONLY_NEW: [&str; 3] = ["run", "--baseline=base.json", "--only-new"];

/// Right on `1 2` only.
fn three() -> String {
    c_program("", r#"puts("3");"#)
}

/// An archive with a right solution, a wrong one and one that does not build, and its baseline.
fn archive() -> Project {
    let project = Project::sum();
    project
        .case("sum/2", "2 2\n", "4\n")
        .write("solutions/sum/right.c", SUM_C)
        .write("solutions/sum/wrong.c", three())
        .write("solutions/sum/broken.c", "int main(");
    project.run(&["--json=base.json"]).exits(1);
    project
}

/// Runs with every report, and holds each of them to the exit status.
#[track_caller]
fn agreed(project: &Project, args: &[&str], code: i32) -> Outcome {
    let reports = [
        "--junit=j.xml",
        "--markdown=m.md",
        "--html=h.html",
        "--json=new.json",
    ];
    let mut command = project.command(&[args, &reports].concat());
    let outcome = Outcome::of(command.env("GITHUB_ACTIONS", "true")).exits(code);
    let (junit, fails) = (project.read("j.xml"), code != 0);
    assert_eq!(
        junit.contains("<failure") || junit.contains("<error"),
        fails,
        "{junit}"
    );
    assert_eq!(project.read("m.md").starts_with("## ✗"), fails);
    assert_eq!(project.read("h.html").contains("seal bad"), fails);
    assert_eq!(outcome.text.contains("::error "), fails, "{}", outcome.text);
    project.run(&["report", "new.json"]).exits(code);
    outcome
}

#[test]
fn failures_in_the_baseline_are_listed_and_pass() {
    let project = archive();
    agreed(&project, &ONLY_NEW[..2], 1);
    agreed(&project, &ONLY_NEW, 0)
        .says("Already failing in the baseline\n   sum/broken.c: expected AC, got CE\n   sum/wrong.c: expected AC, got WA on test 2\n")
        .says("1 solution met expectations; 2 failed as in the baseline.");
    assert!(
        project
            .read("m.md")
            .contains("| `sum/wrong.c` | expected AC, got WA on test 2 |")
    );
    assert!(
        project
            .read("h.html")
            .contains("Already failing in the baseline")
    );
    assert!(
        project
            .read("j.xml")
            .contains("<skipped message=\"as in the baseline, WA on case 2")
    );

    // Neither a renamed case, nor a case that passes, nor a mended solution is a new failure.
    std::fs::remove_dir_all(project.root.join("cases")).unwrap();
    project
        .case("sum/two", "2 2\n", "4\n")
        .case("sum/zero", "0 3\n", "3\n");
    agreed(&project, &ONLY_NEW, 0).says("2 failed as in the baseline");
    project.write("solutions/sum/broken.c", SUM_C);
    agreed(&project, &ONLY_NEW, 0).says("1 failed as in the baseline");
}

#[test]
fn a_new_or_changed_case_that_a_failing_solution_fails_is_new() {
    let project = archive();
    project.case("sum/3", "2 2\n", "4\n");
    agreed(&project, &ONLY_NEW, 1)
        .says(
            "sum/wrong.c: WA on test 3 is not in the baseline\n   grader run sum/wrong.c --case 3",
        )
        .says("1 of 3 solutions did not meet expectations; 1 failed as in the baseline");
    assert_eq!(project.read("j.xml").matches("<failure").count(), 1);
    project
        .case("sum/3", "0 3\n", "3\n")
        .case("sum/2", "2 3\n", "5\n");
    agreed(&project, &ONLY_NEW, 1).says("WA on test 2 is not in the baseline");
}

#[test]
fn any_other_failure_is_new() {
    let project = archive();
    let crashes_on_two = c_program("", r#"if (getchar() == '2') return 1; puts("3");"#);
    for (name, source, words) in [
        ("right.c", three(), "sum/right.c: expected AC, got WA"),
        (
            "wrong.c",
            crashes_on_two,
            "RE on test 2 is not in the baseline",
        ),
        (
            "wrong.c",
            "int main(".to_owned(),
            "regression: sum/wrong.c: WA became CE",
        ),
        ("broken.c", three(), "WA on test 2 is not in the baseline"),
    ] {
        let path = format!("solutions/sum/{name}");
        let before = project.read(&path);
        agreed(project.write(&path, source), &ONLY_NEW, 1).says(words);
        project.write(&path, before);
    }
    project.write("solutions/sum/added.c", three());
    agreed(&project, &ONLY_NEW, 1).says("sum/added.c: expected AC, got WA");
}

#[test]
fn an_expected_failure_that_no_longer_happens_is_new_beside_a_known_one() {
    let project = Project::sum();
    let wrong_on_two = |on_three: &str| {
        let main = format!(r#"int a; scanf("%d", &a); if (a == 3) {on_three} puts("3");"#);
        project.write("solutions/sum/a.c", c_program("", &main));
    };
    project
        .case("sum/2", "2 2\n", "4\n")
        .case("sum/3", "3 0\n", "3\n")
        .write("judge.toml", "[tasks.sum.expect]\n'a.c' = 'RE'");
    wrong_on_two("abort();");
    project.run(&["--json=base.json"]).exits(1);
    agreed(&project, &ONLY_NEW, 0);
    wrong_on_two(";");
    agreed(&project, &ONLY_NEW, 1);
}

#[test]
fn a_fault_of_the_judge_is_never_excused() {
    let project = Project::sum();
    project
        .write("solutions/sum/right.c", SUM_C)
        .write("check.c", c_program("", "return 3;"));
    project
        .run(&["--checker=check.c", "--json=base.json"])
        .exits(2);
    agreed(
        &project,
        &[&ONLY_NEW[..], &["--checker=check.c"]].concat(),
        2,
    )
    .omits("Already failing");
}

#[test]
fn merged_shards_come_to_the_same_outcome() {
    let project = archive();
    let merged = |code| {
        for index in 1..=4 {
            let shard = [format!("--shard={index}/4"), format!("--json={index}.json")];
            project.run(&[&ONLY_NEW[..], &[&shard[0], &shard[1]]].concat());
        }
        agreed(
            &project,
            &["report", "1.json", "2.json", "3.json", "4.json"],
            code,
        )
    };
    merged(0).says("2 failed as in the baseline");
    // Only the merge can tell that an expected failure never came.
    project.write("judge.toml", "[tasks.sum.expect]\n\"right.c\" = [\"WA\"]\n");
    merged(1).says("but every case passed");
    project.run(&["--json=base.json"]).exits(1);
    merged(0).says("3 failed as in the baseline");
}

#[test]
fn it_needs_a_baseline_and_every_case() {
    let project = Project::sum();
    project.run(&["--only-new"]).exits(2).says("--baseline");
    for flag in ["--fail-fast", "--first-failure"] {
        let args = [&ONLY_NEW[..], &[flag]].concat();
        project.run(&args).exits(2).says("cannot be used with");
    }
}
