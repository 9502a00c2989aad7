//! `compare`, `--instructions` and `--baseline`.

use crate::support::{Outcome, Project, SUM_C, c_program, lacks};

/// Does `work`, then adds two numbers.
fn sum_after(work: &str) -> String {
    let sum = r#"long a, b; scanf("%ld %ld", &a, &b); printf("%ld\n", a + b);"#;
    c_program("volatile char table[40 << 20];", &format!("{work} {sum}"))
}

const SPIN: &str = "while (clock() < CLOCKS_PER_SEC / 10) {}";
const FILL: &str = "for (int i = 0; i < 40 << 20; i += 4096) table[i] = 1;";

#[test]
fn a_wrong_answer_while_timing_fails_the_comparison() {
    let project = Project::sum();
    let mark = project.root.join("has-run");
    let wrong_the_second_time = format!("if (mkdir({mark:?}, 0777)) puts(\"0\");");
    project
        .write("solutions/sum/steady.c", SUM_C)
        .write("solutions/sum/flaky.c", sum_after(&wrong_the_second_time));
    let outcome = project.judge(&["compare", "sum", "--budget=100ms", "--sandbox=off"]);
    let outcome = outcome.exits(1).says("when timed");
    assert_eq!(outcome.solution("flaky.c")["verdict"], "WA");
}

#[test]
fn compare_ranks_the_correct_and_lifts_the_memory_limit() {
    let project = Project::sum();
    project
        .write("solutions/sum/fast.c", SUM_C)
        .write("solutions/sum/slow.c", sum_after(SPIN))
        .write("solutions/sum/hog.c", sum_after(FILL))
        .write("solutions/sum/wrong.c", sum_after("puts(\"0\");"))
        .write(
            "judge.toml",
            "[tasks.sum.expect]\n'hog.c' = 'MLE'\n'wrong.c' = 'WA'",
        );
    let outcome = project
        .judge(&["compare", "sum", "--budget=100ms", "--markdown=report.md"])
        .exits(0)
        .says("hog.c: over the memory limit, and timed with that limit lifted")
        .says("wrong.c: WA, so not ranked")
        .says("█")
        .gives("hog.c", "MLE", "");
    let timings = outcome.json["comparison"].as_array().unwrap();
    let timing = |name| {
        timings
            .iter()
            .find(|timing| timing["name"] == name)
            .unwrap()
    };
    assert_eq!(timings.len(), 3);
    assert!(timings[0]["name"] == "fast.c" && timings[0]["ratio"] == 1.0);
    let slow = |field: &str| timing("slow.c")[field].as_f64().unwrap();
    assert!(
        slow("ratio") > 2.0 && (slow("ratio_low")..slow("ratio_high")).contains(&slow("ratio"))
    );
    assert_eq!(timing("slow.c")["distinct"], slow("ratio_low") > 1.0);
    assert!(timing("hog.c")["memory_kb"].as_u64() > Some(40 << 10));
    assert!(project.read("report.md").contains("WA, so not ranked"));

    project
        .run(&["compare", "sum", "wrong.c"])
        .says("No variant is correct");
    project
        .run(&["compare", "sum", "fats.c"])
        .exits(2)
        .says("`sum/fast.c`?");
}

#[test]
fn a_baseline_fails_on_costs_past_their_thresholds_and_only_notes_what_is_new() {
    let project = Project::sum();
    project
        .case("sum/2", "2 2", "4")
        .case("sum/3", "3 2", "5")
        .write("solutions/sum/a.c", SUM_C)
        .write("solutions/sum/gone.c", SUM_C);
    project
        .run(&["run", "--memory=64MB", "--json=old.json"])
        .exits(0);
    let again = || project.run(&["run", "--memory=64MB", "--baseline=old.json"]);
    for gone in ["solutions/sum/gone.c", "cases/sum/3.in", "cases/sum/3.out"] {
        std::fs::remove_file(project.root.join(gone)).unwrap();
    }
    project
        .case("sum/2", "2 3", "5")
        .case("sum/4", "4 2", "6")
        .write("solutions/sum/new.c", SUM_C);
    again()
        .exits(0)
        .says("sum/a.c, test 2: the case has changed")
        .says("sum/a.c, test 3: no longer there")
        .says("sum/a.c, test 4: new case")
        .says("sum/gone.c: no longer there")
        .says("sum/new.c: new solution");

    project.write("solutions/sum/a.c", sum_after(&format!("{FILL} {SPIN}")));
    again()
        .exits(1)
        .says("regression: sum/a.c, test 1: time went from")
        .says("regression: sum/a.c, test 1: memory went from");
    project.write(
        "judge.toml",
        "[baseline]\ntime = '1000000%'\nmemory = '100000%'",
    );
    again().exits(0);

    project
        .run(&["run", "--shard=1/2", "--memory=64MB", "--json=old.json"])
        .exits(0);
    again().exits(2).says("old.json is one shard");
    project
        .run(&["run", "--case=1", "--memory=64MB", "--json=old.json"])
        .exits(0);
    again().exits(2).says("old.json is from a run with --case");
}

#[test]
fn instructions_are_counted_in_the_sandbox_and_gate_a_baseline() {
    if lacks("valgrind") {
        return;
    }
    let looping = |times| sum_after(&format!("for (int i = 0; i < {times}; i++) table[0]++;"));
    let files = r#"freopen("sum.in", "r", stdin); freopen("sum.out", "w", stdout);"#;
    let project = Project::sum();
    project
        .write("solutions/sum/loop.c", looping(1_000_000))
        .write("solutions/sum/files.c", sum_after(files))
        .write(
            "solutions/sum/shy.c",
            sum_after(r#"if (getenv("LD_PRELOAD")) abort();"#),
        );
    let old = project.judge(&["run", "--instructions"]).exits(0);
    let old = old
        .says("no instruction count for test 1")
        .gives("shy.c", "AC", "");
    assert!(old.case("files.c")["instructions"].as_u64() > Some(10_000));
    assert!(old.case("loop.c")["instructions"].as_u64() > Some(3_000_000));
    assert!(old.case("loop.c")["memory_kb"].as_u64() < Some(8000));

    project
        .write("old.json", old.json.to_string())
        .write("solutions/sum/loop.c", looping(1_050_000));
    project
        .run(&[
            "run",
            "sum/loop.c",
            "sum/files.c",
            "--instructions",
            "--baseline=old.json",
        ])
        .exits(1)
        .says("regression: sum/loop.c, test 1: instructions went from")
        .omits("files.c, test 1: instructions");
}

#[test]
fn the_same_build_has_not_become_slower_and_another_may_have() {
    let project = Project::sum();
    let work = format!("\n#ifdef SLOW\n{FILL}\n#endif\n{SPIN}");
    project
        .write("judge.toml", "[limits]\ntime = 20\nmemory = '64MB'\n")
        .write("solutions/sum/a.c", sum_after(&work));
    let mut old = project.judge(&["run"]).exits(0).json;
    // The baseline is from a moment when the machine was much faster.
    old["solutions"][0]["cases"][0]["cpu_ms"] = 1.into();
    project.write("old.json", old.to_string());
    let args = ["run", "--baseline=old.json"];
    project.run(&args).exits(0).says("Nothing changed");
    let settings = project.read("judge.toml") + "[languages.c]\nflags = '-DSLOW'";
    project.write("judge.toml", settings);
    project.run(&args).exits(1).says("memory went from");
}

#[test]
fn a_pass_stands_when_valgrind_leaves_no_counts() {
    if lacks("valgrind") {
        return;
    }
    let project = Project::sum();
    let in_the_way = r#"mkdir("cachegrind.counts", 0700);"#;
    project.write("solutions/sum/a.c", sum_after(in_the_way));
    let outcome = project.judge(&["run", "--instructions"]).exits(0);
    outcome.says("no counts were left").gives("a.c", "AC", "");
}

#[test]
fn python_is_counted_too() {
    if lacks("valgrind") || lacks("python3") {
        return;
    }
    let project = Project::sum();
    project.write(
        "solutions/sum/a.py",
        "print(sum(map(int, input().split())))",
    );
    let outcome = project.judge(&["run", "--instructions"]).exits(0);
    assert!(outcome.case("a.py")["instructions"].as_u64() > Some(1_000_000));
}

#[test]
fn a_missing_valgrind_is_named() {
    let project = Project::sum();
    project.write("solutions/sum/a.txt", "3\n").write(
        "judge.toml",
        "[languages.text]\nextensions = ['txt']\nrun = ['/bin/cat', '{entry}']",
    );
    Outcome::of(
        project
            .command(&["run", "--instructions"])
            .env("PATH", &project.root),
    )
    .exits(2)
    .says("--instructions needs `valgrind`");
}
