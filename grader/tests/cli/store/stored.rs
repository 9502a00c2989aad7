//! Results that earlier releases saved must open in every later one.

use serde_json::Value;

use crate::support::{Project, repository};

fn project() -> Project {
    let project = Project::copy_of("grader/tests/stored/project");
    project.copy("grader/tests/stored/schema-1", "");
    project
}

/// Every field of `old` is in `new` with the same value. `new` may have more.
fn keeps(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Object(old), _) => old.iter().all(|(key, old)| keeps(old, &new[key])),
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| keeps(old, new))
        }
        _ => old == new,
    }
}

#[test]
fn report_reads_schema_1_and_loses_nothing() {
    let project = project();
    for (file, code, words) in [
        ("comparison.json", 0, "narrow.c: WA, so not ranked"),
        ("baseline.json", 1, "sum/copy.c, test small/1: AC became RE"),
    ] {
        let args = ["report", file, "--html=h", "--junit=j", "--markdown=m"];
        let outcome = project
            .judge(&args)
            .exits(code)
            .says(words)
            .says("30 / 100");
        assert!(keeps(
            &serde_json::from_str(&project.read(file)).unwrap(),
            &outcome.json
        ));
    }
}

#[test]
fn schema_1_is_a_baseline_for_the_same_cases() {
    let project = project();
    let args = ["run", "--baseline", "comparison.json"];
    project.run(&args).exits(0).says("Nothing changed");
    project.write(
        "solutions/sum/long.c",
        project.read("solutions/sum/narrow.c"),
    );
    project
        .run(&args)
        .exits(1)
        .says("regression: sum/long.c: score went from 100 to 30");
}

#[test]
fn the_manual_names_every_field() {
    fn check(value: &Value, manual: &str) {
        for (key, inner) in value.as_object().into_iter().flatten() {
            assert!(
                manual.contains(&format!("`{key}`")),
                "{key} is not documented"
            );
            check(inner, manual);
        }
        value
            .as_array()
            .into_iter()
            .flatten()
            .for_each(|inner| check(inner, manual));
    }
    let manual = std::fs::read_to_string(repository().join("docs/reports.md")).unwrap();
    let project = project();
    for file in ["comparison.json", "baseline.json"] {
        check(&project.judge(&["report", file]).json, &manual);
    }
    project.write("sum.c", project.read("solutions/sum/long.c"));
    let fresh = project.judge(&["run", "sum.c", "--shard=1/2"]).exits(0);
    assert_eq!(fresh.solution("sum.c")["filter"], "sum.c");
    check(&fresh.json, &manual);
}

#[test]
fn shards_of_schema_1_merge_with_each_other_and_with_new_ones() {
    let project = project();
    let old = project.judge(&["report", "shard-1.json", "shard-2.json"]);
    assert_eq!(old.exits(0).solution("narrow.c")["score"], 30.0);

    let shard = ["run", "--shard=2/2", "--json=new.json"];
    project.run(&shard).exits(0);
    let mixed = project.judge(&["report", "shard-1.json", "new.json"]);
    let mixed = mixed.exits(0).says("different releases");
    assert_eq!(mixed.solution("narrow.c")["score"], 30.0);

    project
        .case("sum/small/1", "7 7\n", "14\n")
        .run(&shard)
        .exits(0);
    project
        .run(&["report", "shard-1.json", "new.json"])
        .exits(2)
        .says("mismatched shards");
}

/// With results of the second release, which added fields and hashed plans in another way.
fn later_project() -> Project {
    let project = Project::copy_of("grader/tests/stored/project");
    project.copy("grader/tests/stored/schema-1-later", "");
    project
}

fn saved(project: &Project, file: &str) -> Value {
    serde_json::from_str(&project.read(file)).unwrap()
}

#[test]
fn later_results_open_whole() {
    let project = later_project();
    for (file, code, words) in [
        ("run.json", 0, "30 / 100"),
        ("growth.json", 0, "long.c passes; narrow.c does not pass"),
        ("explanation.json", 1, "crash.c:5:25: in main: a null"),
    ] {
        let args = ["report", file, "--html=h", "--junit=j", "--markdown=m"];
        let outcome = project.judge(&args).exits(code).says(words);
        assert!(keeps(&saved(&project, file), &outcome.json), "{file}");
    }
}

#[test]
fn a_later_result_is_a_baseline_for_the_same_cases() {
    let project = later_project();
    let args = ["run", "--baseline", "run.json"];
    let outcome = project.judge(&args).exits(0).says("Nothing changed");
    let hash = |result: &Value| result["solutions"][0]["cases"][0]["hash"].clone();
    assert_eq!(hash(&outcome.json), hash(&saved(&project, "run.json")));
    let narrow = project.read("solutions/sum/narrow.c");
    project.write("solutions/sum/long.c", narrow);
    let outcome = project.run(&args).exits(1);
    outcome.says("regression: sum/long.c: score went from 100 to 30");
}

#[test]
fn each_releases_failures_are_known_to_only_new() {
    for (project, baseline, name) in [
        (project(), "baseline.json", "copy.c"),
        (later_project(), "explanation.json", "crash.c"),
    ] {
        project.write(
            format!("solutions/sum/{name}"),
            "int main(void) { return 3; }",
        );
        let args = ["run", "--only-new", "--baseline", baseline];
        project
            .run(&args)
            .exits(0)
            .says("1 failed as in the baseline");
        project.case("sum/large/2", "3000000000 5\n", "3000000005\n");
        project
            .run(&args)
            .exits(1)
            .says("RE on test large/2 is not in the baseline");
    }
}

#[test]
fn later_shards_merge_with_those_of_any_release() {
    let project = later_project();
    let merged = |other: &str| {
        let outcome = project.judge(&["report", "shard-1.json", other]).exits(0);
        assert_eq!(outcome.solution("narrow.c")["score"], 30.0);
        outcome
    };
    let outcome = merged("shard-2.json").omits("different releases");
    let first = &saved(&project, "shard-1.json")["solutions"][0];
    assert!(keeps(first, &outcome.json["solutions"][0]));

    project.copy("grader/tests/stored/schema-1", "older");
    merged("older/shard-2.json").says("different releases");
    let shard = ["run", "--shard=2/2", "--json=new.json"];
    project.run(&shard).exits(0);
    merged("new.json").says("different releases");
}

/// The grader never reads this file, but users' scripts do.
#[test]
fn stress_still_saves_every_field_that_it_did() {
    fn has_fields(old: &Value, new: &Value) -> bool {
        match old {
            Value::Object(fields) => (fields.iter())
                .all(|(key, old)| new.get(key).is_some_and(|new| has_fields(old, new))),
            Value::Array(items) => items.iter().all(|old| has_fields(old, &new[0])),
            _ => true,
        }
    }
    let project = later_project();
    let narrow = project.read("solutions/sum/narrow.c");
    project.write("solutions/sum/wrong.c", narrow);
    let inputs = ["--reference=long.c", "--input=a, b: 1..4e9", "--seed=1"];
    let args = [&["stress", "sum/wrong.c", "--json=new.json"], &inputs[..]];
    project.run(&args.concat()).exits(1);
    let [old, new] = ["stress.json", "new.json"].map(|file| saved(&project, file));
    assert!(has_fields(&old, &new), "{new:#}");
}
