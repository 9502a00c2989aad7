//! The repository's own tasks.

use crate::support::Project;

fn shipped() -> Project {
    let project = Project::empty();
    project
        .copy("cases", "cases")
        .copy("solutions", "solutions")
        .copy("judge.toml", "judge.toml");
    project
}

#[test]
fn every_variant_meets_its_expectation() {
    let project = shipped();
    let outcome = project
        .judge(&[])
        .exits(0)
        .says("   Test 1: TEST OK [0.")
        .says("All tests OK.")
        .says("Relative");
    assert_eq!(outcome.json["solutions"].as_array().unwrap().len(), 14);
    let outcome = outcome.gives("clocks/bfs-bitmask", "MLE", "memory limit of 16 MB");
    assert_eq!(
        outcome.solution("clocks/linear")["cases"]
            .as_array()
            .unwrap()
            .len(),
        10
    );

    let lifted = project
        .judge(&["clocks/bfs-bitmask", "--memory", "128MB"])
        .exits(0)
        .gives("bfs-bitmask", "AC", "");
    assert!(lifted.case("bfs-bitmask")["memory_kb"].as_u64().unwrap() > 54 << 10);

    project
        .run(&[
            "stress", "clocks", "--size", "1", "--runs", "30", "--seed", "1",
        ])
        .exits(0)
        .says("No failure in 30 inputs");
    project
        .run(&["stress", "checker/symmetry", "--runs", "10", "--seed", "1"])
        .exits(0)
        .says("No failure in 8 inputs");
    // With more runs, a small input is 13 too, and only noise decides which of the two is slower.
    project
        .run(&["stress", "checker/symmetry", "--runs", "1", "--seed", "1"])
        .exits(0)
        .says("on seed 1, size 13");
    project
        .run(&["compare", "tour", "--size", "2..9", "--budget=600s"])
        .exits(0)
        .says("bitmask, enumerate and hash pass");
}
