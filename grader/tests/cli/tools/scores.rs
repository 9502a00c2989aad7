//! `compare` and `--baseline` on an optimisation task.

use serde_json::json;

use crate::support::{Project, c_program};

/// The task `cost` has the cases 1 to 60, and its score is the number that is printed.
fn costs() -> Project {
    let project = Project::empty();
    let scorer = r#"long cost = 0; fscanf(fopen(argv[2], "r"), "%ld", &cost); printf("Score = %ld\n", cost);"#;
    let table = "[tasks.cost]\nscore = 'min'\nchecker = { program = 'vis.c', protocol = 'ahc' }";
    project
        .write("vis.c", c_program("", scorer))
        .write("judge.toml", table);
    for case in 1..=60 {
        project.write(format!("cases/cost/in/{case}.txt"), format!("{case}\n"));
    }
    project
}

/// A solver that prints `cost`, which may use the case's number `n` and a random `luck` below 100.
fn solver(cost: &str) -> String {
    let luck = "struct timespec now; clock_gettime(CLOCK_REALTIME, &now); srand(now.tv_nsec); long luck = rand() % 100;";
    c_program(
        "",
        &format!(r#"long n; scanf("%ld", &n); {luck} printf("%ld\n", (long) ({cost}));"#),
    )
}

#[test]
fn compare_ranks_by_score_in_every_report() {
    let project = costs();
    project
        .write("solutions/cost/best.c", solver("100 * n"))
        .write("solutions/cost/broken.c", "int main(")
        .write("solutions/cost/double.c", solver("200 * n"))
        .write(
            "solutions/cost/fails.c",
            solver("n == 60 ? 0 : n == 1 ? 80 : 100 * n"),
        );
    let outcome = (project.judge(&["compare", "cost", "--html=a.html", "--markdown=a.md"]))
        .exits(1)
        .says("double.c: worse than best.c, by more than chance.")
        .says("fails.c: the data cannot tell it apart from best.c.")
        .says("broken.c: CE, so not ranked.")
        .says("The outputs are kept in .grader/outputs/cost/double.c")
        .omits("Median");
    let ranks = outcome.json["score_comparison"].as_array().unwrap();
    let fields = ["name", "total", "failures", "wins", "losses", "distinct"];
    let ranks = Vec::from_iter(ranks.iter().map(|rank| fields.map(|field| &rank[field])));
    assert_eq!(
        json!(ranks),
        json!([
            ["best.c", 183_000, 0, 0, 0, false],
            ["fails.c", 176_980, 1, 1, 1, false],
            ["double.c", 366_000, 0, 0, 60, true],
        ])
    );
    let comparison = &outcome.stdout[outcome.stdout.find("Comparison by score").unwrap()..];
    insta::assert_snapshot!(comparison.split("\nThe outputs").next().unwrap());
    assert_eq!(
        project.read(".grader/outputs/cost/double.c/60.out"),
        "12000\n"
    );

    assert!(
        project
            .read("a.md")
            .contains("| `double.c` | 366,000 | 0 | 49.83% | 0 | 60 |")
    );
    let page = project.read("a.html");
    for tip in ["double.c, case 59: 11,800", "fails.c, case 60: WA"] {
        assert_eq!(
            page.matches(&format!("<title>{tip}</title>")).count(),
            2,
            "{tip}"
        );
    }
    project.write("saved.json", outcome.json.to_string());
    project
        .run(&["report", "saved.json"])
        .exits(1)
        .says(comparison);
}

#[test]
fn a_baseline_fails_on_a_real_loss_and_never_on_an_unchanged_solver() {
    let project = costs();
    let held = |cost: &str| {
        project.write("solutions/cost/a.c", solver(cost));
        project.run(&["--baseline", "old.json"])
    };
    let save = |cost: &str| {
        project.write("solutions/cost/a.c", solver(cost));
        project.run(&["--json", "old.json"]).exits(0);
    };
    save("100 * n");
    held("100 * n - 1")
        .exits(0)
        .says("score went from 183,000 to 182,940 on 60 cases");
    held("100 * n + (n == 7)")
        .exits(1)
        .says("regression: cost/a.c: score went from 183,000 to 183,001");
    // One case is worse by an amount that does not repeat.
    held("100 * n + (n == 7) * (1 + luck)")
        .exits(0)
        .says("which may be chance");

    save("1000 + luck");
    held("1200 + luck")
        .exits(1)
        .says("regression: cost/a.c: score went from");
    held("n <= 6 ? 1000000 + luck : 1000 + luck").exits(1);
    // The baseline was as lucky as can be.
    let mut old: serde_json::Value = serde_json::from_str(&project.read("old.json")).unwrap();
    for case in old["solutions"][0]["cases"].as_array_mut().unwrap() {
        case["objective"] = json!(1000);
    }
    project.write("old.json", old.to_string());
    held("1000 + luck").exits(0).says("with the same build");
}

#[test]
fn a_baseline_is_never_lost_to_a_worse_run_or_held_to_other_rules() {
    let project = costs();
    project.write("solutions/cost/a.c", solver("100 * n"));
    project.run(&["--score=min", "--json=best.json"]).exits(0);
    let (best, held) = (project.read("best.json"), "--baseline=best.json");
    project.write("solutions/cost/a.c", solver("200 * n"));
    let outcome = project.run(&[held, "--json=./best.json"]).exits(1);
    outcome.says("stays the baseline");
    assert_eq!(project.read("best.json"), best);
    project.run(&["report", "best.json.failed"]).exits(1);

    let outcome = project.run(&[held, "--score=max"]).exits(2);
    outcome.says("from a run with --score min");
    let outcome = project.run(&[held, "--shard=1/2"]).exits(2);
    outcome.says("cannot be sharded");

    project.write(
        "vis.c",
        project.read("vis.c").replace(", cost)", ", cost + 1)"),
    );
    let outcome = project.run(&[held, "--json=best.json"]).exits(0);
    outcome.says("by a changed scorer");
    assert_ne!(project.read("best.json"), best);
}

#[test]
fn a_scorers_own_fault_is_not_the_solutions_and_a_quoted_score_is_no_score() {
    let project = costs();
    let judged = |output: &str, scorer: &str| {
        project
            .write(
                "solutions/cost/a.c",
                c_program("", &format!("puts({output:?});")),
            )
            .write(
                "vis.py",
                format!("import sys\nout = open(sys.argv[2]).read()\n{scorer}"),
            );
        project.run(&["--checker=vis.py", "--protocol=ahc", "--case=1"])
    };
    judged("7", "import absent").exits(2).says("JE");
    judged("7", "assert out == '8'").exits(1).says("WA");
    judged("Score = 9", "print('Invalid:', out, sep='\\n')").exits(2);
    judged("# Score = 9", "print('Score = 9')").exits(0);
}
