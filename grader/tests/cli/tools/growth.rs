//! `compare --grow` and `--size`.

use serde_json::{Value, json};

use crate::support::{Outcome, Project, c_program};

/// Reads `n`, does `work`, and prints `n`.
fn echo_after(work: &str) -> String {
    let main =
        format!(r#"long n; if (scanf("%ld", &n) != 1) return 1; {work} printf("%ld\n", n);"#);
    c_program("volatile char table[40 << 20];", &main)
}

/// The task `echo`, with no cases, a shape, and these variants.
fn task(variants: &[(&str, &str)]) -> Project {
    let project = Project::empty();
    project.write("judge.toml", "[tasks.echo]\ninput = 'n: 1..20'\n");
    for (name, work) in variants {
        project.write(format!("solutions/echo/{name}"), echo_after(work));
    }
    project
}

fn growth<'a>(outcome: &'a Outcome, name: &str) -> &'a Value {
    let all = outcome.json["growth"].as_array().unwrap();
    all.iter().find(|growth| growth["name"] == name).unwrap()
}

fn sizes(growth: &Value) -> Vec<u64> {
    let points = growth["points"].as_array().unwrap().iter();
    points
        .map(|point| point["size"].as_u64().unwrap())
        .collect()
}

#[test]
fn each_variant_climbs_until_it_breaks_a_limit() {
    let hog = "if (n > 14) for (int i = 0; i < 40 << 20; i += 4096) table[i] = 1;";
    let project = task(&[
        ("fine.c", ""),
        ("slow.c", "if (n > 8) for (;;);"),
        ("hog.c", hog),
    ]);
    let outcome = project
        .judge(&[
            "compare",
            "echo",
            "--grow",
            "--budget=600s",
            "--html=g.html",
            "--markdown=g.md",
        ])
        .exits(0)
        .says("CPU time by size")
        .says("TLE at 9")
        .says("MLE at 15")
        .says("From size 15, only fine.c gave an answer, so it was not checked.");
    for (name, largest) in [("fine.c", 20), ("slow.c", 8), ("hog.c", 14)] {
        assert_eq!(growth(&outcome, name)["largest_passing"], largest);
    }
    assert_eq!(sizes(growth(&outcome, "slow.c")).last(), Some(&9));
    let closing = "At the bound, size 20: fine.c passes; hog.c and slow.c do not pass.";
    assert_eq!(outcome.stdout.lines().last(), Some(closing));
    assert!(project.read("g.md").contains(closing));
    let page = project.read("g.html");
    assert!(page.contains(closing) && page.contains("limit 16 MB") && page.contains("<polyline"));

    project.write("saved.json", outcome.json.to_string());
    project
        .run(&["report", "saved.json"])
        .exits(0)
        .says(closing);
}

#[test]
fn a_disagreement_fails_and_the_majority_gives_the_answer() {
    let project = task(&[("a.c", "n += n > 5;"), ("b.c", ""), ("c.c", "")]);
    let args = ["compare", "echo", "--size", "4,8,12"];
    let outcome = project
        .judge(&args)
        .exits(1)
        .says("echo/a.c: WA at size 8")
        .says("grader compare echo/a.c echo/b.c echo/c.c --size 8")
        .gives("a.c", "WA", "the answer is that of b.c")
        .gives("b.c", "AC", "");
    assert_eq!(growth(&outcome, "a.c")["largest_passing"], 4);
    assert_eq!(sizes(growth(&outcome, "b.c")), [4, 8, 12]);

    project.write(
        "judge.toml",
        "[tasks.echo]\ninput = 'n: 1..20'\nreference = 'a.c'",
    );
    let outcome = project.judge(&args).exits(1);
    outcome
        .gives("a.c", "AC", "")
        .gives("b.c", "WA", "")
        .gives("c.c", "WA", "");
}

#[test]
fn a_checker_decides_whether_answers_agree() {
    let project = task(&[("a.c", ""), ("b.c", "n = -n;")]);
    let checker = r#"long n, got; fscanf(fopen(argv[1], "r"), "%ld", &n);
        fscanf(fopen(argv[2], "r"), "%ld", &got); return labs(got) != n;"#;
    project.write("check.c", c_program("", checker)).write(
        "judge.toml",
        "[tasks.echo]\ninput = 'n: 1..20'\nchecker = { program = 'check.c', protocol = 'testlib' }",
    );
    let args = ["compare", "echo", "--size", "3..4"];
    project
        .run(&args)
        .exits(0)
        .says("a.c and b.c pass. The bound is 20.");
    project.write("solutions/echo/a.c", echo_after("n++;"));
    let outcome = project.judge(&args).exits(1);
    outcome.gives("a.c", "WA", "").gives("b.c", "AC", "");
}

#[test]
fn a_crash_fails_only_within_the_bound() {
    let project = task(&[
        ("a.c", "if (n > 20) abort();"),
        ("b.c", "if (n > 19) abort();"),
    ]);
    project
        .run(&["compare", "echo", "a.c", "--size", "20,21"])
        .exits(0)
        .says("RE at 21")
        .says("sizes past 20 are beyond the bound");
    let outcome = project.run(&["compare", "echo", "--size", "20"]);
    outcome.exits(1).says("echo/b.c: RE at size 20");
}

#[test]
fn a_brute_force_that_is_too_small_for_the_bound_convicts_nobody() {
    let project = task(&[("a.c", ""), ("wrong.c", "n += n > 4;")]);
    let overrun = "volatile char *volatile seen = malloc(9); seen[n] = 1; n += n > 8;";
    project
        .write("overruns.c", echo_after(overrun))
        .write("asserts.c", echo_after("if (n > 8) abort();"));
    let compare = |variants: &[&str], reference: &str| {
        let flags = ["--size=1,5,10,12", "--reference", reference];
        project.run(&[&["compare", "echo"], variants, &flags].concat())
    };
    compare(&["a.c"], "asserts.c").exits(0).says("RE at 10");
    let notice = "the reference, overruns.c, overruns an array at size 10";
    compare(&["a.c"], "overruns.c").exits(0).says(notice);
    let outcome = compare(&["a.c", "wrong.c"], "overruns.c").exits(1);
    (outcome.says("wrong.c: WA at size 5")).says("1 of 3 solutions did not");
}

#[test]
fn a_spent_budget_is_said_and_is_no_verdict() {
    let project = task(&[("a.c", "usleep(50000);")]);
    let outcome = project
        .judge(&["compare", "echo", "--grow", "--budget=10ms"])
        .exits(0)
        .says("--budget left no time to run a.c")
        .says("At size 1, the largest that was run: a.c passes. The bound is 20.");
    assert_eq!(growth(&outcome, "a.c")["fit"], json!(null));
}

#[test]
fn loose_files_need_no_project_and_a_clamped_size_is_left_out() {
    let project = Project::empty();
    let generator = r#"long n = atol(argv[2]); printf("%ld\n", n < 5 ? n : 5);"#;
    project
        .write("a.c", echo_after(""))
        .write("b.c", echo_after(""))
        .write("gen.c", c_program("", generator));
    project
        .run(&[
            "compare",
            "a.c",
            "b.c",
            "--input",
            "n: 1..1e6",
            "--grow",
            "--budget=600s",
        ])
        .exits(0)
        .says("At the bound, size 1,000,000: a.c and b.c pass.");
    let outcome = project
        .judge(&["compare", "a.c", "b.c", "--gen", "gen.c", "--size", "4..7"])
        .exits(0)
        .says("left out, starting with 6");
    assert_eq!(sizes(growth(&outcome, "a.c")), [4, 5]);
}

#[test]
fn sizes_that_a_validator_rejects_are_stepped_over() {
    let project = task(&[("a.c", "")]);
    let validator = r#"int n; scanf("%d", &n); return n == 1 || n == 7;"#;
    project.write("valid.c", c_program("", validator));
    let args = ["compare", "echo", "--validator=valid.c", "--budget=600s"];
    let outcome = project.judge(&[&args[..], &["--grow"]].concat()).exits(0);
    assert_eq!(growth(&outcome, "a.c")["largest_passing"], 20);
    assert!(!sizes(growth(&outcome, "a.c")).contains(&7));
    let outcome = project.run(&[&args[..], &["--size=6,7"]].concat());
    outcome.exits(2).says("the validator rejects");
}

#[test]
fn an_interactor_judges_each_variant_alone() {
    let project = task(&[("a.c", ""), ("b.c", "n += n > 3;")]);
    let interactor = r#"long n, got; fscanf(fopen(argv[1], "r"), "%ld", &n);
        printf("%ld\n", n); fflush(stdout); return scanf("%ld", &got) != 1 || got != n;"#;
    project.write("talk.c", c_program("", interactor)).write(
        "judge.toml",
        "[tasks.echo]\ninput = 'n: 1..20'\ninteractor = { program = 'talk.c', protocol = 'testlib' }",
    );
    let outcome = project.judge(&["compare", "echo", "--size=3..5"]).exits(1);
    let outcome = outcome.omits("not checked").gives("a.c", "AC", "");
    assert_eq!(growth(&outcome, "b.c")["largest_passing"], 3);
}

#[test]
fn says_what_is_missing_or_at_odds() {
    let project = task(&[("a.c", "")]);
    for (flags, words) in [
        (
            &["--grow", "--input", "3 { d[3]: (3 6) }"][..],
            "has no size",
        ),
        (&["--size", "2", "--input", "n: 5..9"], "least size is 5"),
        (&["--size", "9..8"], "such as 8,12,16"),
        (&["--grow", "--case", "1"], "cannot be used with"),
        (&["--input", "n: 1..9"], "--grow or --size"),
    ] {
        let args = [&["compare", "echo"], flags].concat();
        project.run(&args).exits(2).says(words);
    }
    project.write("solutions/echo/broken.c", "not C");
    let outcome = project.run(&["compare", "echo", "--size", "2"]);
    outcome.exits(1).says("broken.c did not run: CE");
}

#[test]
fn plain_compare_warns_only_when_start_up_decides() {
    // Spinning before the first read is start-up, and makes that far longer than any jitter.
    let spin = "while (clock() < CLOCKS_PER_SEC / 10) {}";
    let late = echo_after("").replace("long n;", &format!("{spin} long n;"));
    let project = task(&[("a.c", spin), ("b.c", spin)]);
    project.case("echo/1", "3\n", "3\n");
    let args = ["compare", "echo", "--budget=1ms"];
    project.run(&args).exits(0).omits("start-up");
    project
        .write("solutions/echo/a.c", &late)
        .write("solutions/echo/b.c", &late);
    let outcome = project.run(&args).exits(0);
    outcome
        .says("mostly start-up time")
        .says("`grader compare echo --grow`");
}
