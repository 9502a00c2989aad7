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
    // The baseline was as lucky as can be.
    let mut old: serde_json::Value = serde_json::from_str(&project.read("old.json")).unwrap();
    for case in old["solutions"][0]["cases"].as_array_mut().unwrap() {
        case["objective"] = json!(1000);
    }
    project.write("old.json", old.to_string());
    held("1000 + luck").exits(0).says("with the same build");
}
