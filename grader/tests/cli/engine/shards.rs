//! `--shard`, and `grader report` over the shards.

use serde_json::Value;

use crate::support::{Outcome, Project, SUM_C, lacks, repository};

/// Six runs, with scores and a required failure.
fn project() -> Project {
    Project::copy_of("grader/tests/stored/project")
}

fn shard(project: &Project, index: usize, count: usize) -> Outcome {
    let (shard, json) = (format!("{index}/{count}"), format!("{index}-{count}.json"));
    project
        .run(&["run", "--shard", &shard, "--json", &json])
        .exits(0)
}

fn merged(project: &Project, count: usize) -> Outcome {
    let mut report = project.command(&["report"]);
    for index in (1..=count).rev() {
        shard(project, index, count);
        report.arg(format!("{index}-{count}.json"));
    }
    project.judge_with(&mut report)
}

fn without_figures(mut result: Value) -> Value {
    for solution in result["solutions"].as_array_mut().unwrap() {
        for case in solution["cases"].as_array_mut().unwrap() {
            for figure in ["cpu_ms", "wall_ms", "memory_kb"] {
                assert!(case[figure].take().is_number());
            }
        }
    }
    result
}

#[test]
fn shards_build_what_they_need_and_merge_into_the_single_run() {
    let project = project();
    shard(&project, 1, 3)
        .says("Compiling solutions/sum/copy.c")
        .omits("narrow.c")
        .omits("long.c");
    let single = without_figures(project.judge(&["run"]).exits(0).json);
    for count in [1, 4, 9] {
        assert_eq!(
            without_figures(merged(&project, count).exits(0).json),
            single
        );
    }
}

#[test]
fn only_the_merge_misses_a_required_failure() {
    let project = project();
    project.write("solutions/sum/narrow.c", SUM_C);
    merged(&project, 6)
        .exits(1)
        .says("expected WA, but every case passed");
}

#[test]
fn a_bad_merge_cannot_be_judged() {
    let project = project();
    merged(&project, 2).exits(0);
    project.run(&["run", "--json=whole.json"]).exits(0);
    project.write("cut.json", &project.read("2-2.json")[..500]);
    project.run(&["run", "--shard=2/2", "--time=2", "--json=limits.json"]);
    shard(&project, 2, 3);
    project.case("sum/small/1", "2 2", "4");
    shard(&project, 2, 2);
    for (others, words) in [
        (&[][..], "missing shard 2/2"),
        (&["1-2.json"], "given twice"),
        (&["cut.json"], "cut.json is empty or truncated"),
        (&["whole.json"], "whole.json is not a shard"),
        (&["2-3.json"], "mismatched shards"),
        (&["limits.json"], "mismatched shards"),
        (&["2-2.json"], "mismatched shards"),
    ] {
        let outcome = project.judge(&[&["report", "1-2.json"], others].concat());
        assert!(outcome.exits(2).says(words).json.is_null());
    }
}

#[test]
fn shards_must_share_their_headers_and_validator_flags() {
    let project = Project::sum();
    project
        .case("sum/2", "2 2", "4")
        .write("solutions/sum/a.c", format!("#include \"a.h\"\n{SUM_C}"))
        .write("solutions/sum/a.h", "");
    merged(&project, 2).exits(0);
    shard(project.write("solutions/sum/a.h", "int more;"), 2, 2);
    let report = ["report", "1-2.json", "2-2.json"];
    project
        .run(&report)
        .exits(2)
        .says("different sources of sum/a.c");

    let settings = "tasks.sum.checker = { program = 'check.c', protocol = 'testlib' }";
    project
        .write("judge.toml", settings)
        .write("check.c", "#include \"check.h\"\nint main(void) {}")
        .write("check.h", "");
    merged(&project, 2).exits(0);
    shard(project.write("check.h", "int more;"), 2, 2);
    project.run(&report).exits(2).says("mismatched shards");

    let package = crate::problem::formats::kattis::package("limits: {time_limit: 1}");
    merged(&package, 2).exits(0);
    let flags = "output_validator_flags: case_sensitive";
    shard(package.write("data/secret/testdata.yaml", flags), 2, 2);
    package.run(&report).exits(2).says("mismatched shards");
}

#[test]
fn the_workflow_to_copy_passes_actionlint() {
    if !lacks("actionlint") {
        let workflow = repository().join("docs/ci/github.yml");
        Outcome::of(std::process::Command::new("actionlint").arg(workflow)).exits(0);
    }
}
