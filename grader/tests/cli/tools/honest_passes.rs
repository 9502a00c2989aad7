//! A pass from `stress` or `compare --grow` means something, and a failure is the solution's own.

use crate::problem::formats::kattis::package;
use crate::support::{Outcome, Project, SUM_C, c_program};

const PAIR: &str = "a, b: 1..9";

/// Reads `a` and `b`, does `work`, and prints `value`.
fn pair(work: &str, value: &str) -> String {
    let body =
        format!(r#"long a = 0, b = 0; scanf("%ld %ld", &a, &b); {work} printf("%ld\n", {value});"#);
    c_program("", &body)
}

fn folder(solution: &str, reference: &str) -> Project {
    let folder = Project::empty();
    folder.write("A.c", solution).write("brute.c", reference);
    folder
}

fn with_sample(folder: Project) -> Project {
    folder.write("A1.in", "1 2\n").write("A1.out", "3\n");
    folder
}

/// The flags are split at spaces.
fn grader(folder: &Project, command: &str, shape: &str, flags: &str) -> Outcome {
    let mut args = Vec::from_iter(command.split(' ').chain(flags.split_whitespace()));
    args.extend(["--input", shape, "--time", "20"]);
    folder.judge(&args)
}

fn stress(folder: &Project, shape: &str, flags: &str) -> Outcome {
    grader(folder, "stress A.c --seed 1", shape, flags)
}

#[test]
fn the_tasks_cases_run_first() {
    let folder = with_sample(folder(&pair("", "a - b"), SUM_C));
    let outcome = stress(&folder, PAIR, "").exits(1);
    assert_eq!(outcome.json["failure"]["stage"], "case");
    let case = outcome.json["failure"]["case"].as_str().unwrap().to_owned();
    (outcome.says("Expected output:\n| 3\n")).says(&format!("grader run A.c --case {case}"));
    grader(&folder, "compare A.c brute.c --grow", PAIR, "")
        .exits(1)
        .says(&format!("WA on case {case}"))
        .says("brute.c passes; A.c was not run there");
}

#[test]
fn a_packages_tests_run_first() {
    let project = package("limits: {time_limit: 10}");
    project.write("my.c", pair("", "0L"));
    let outcome = grader(&project, "stress my.c", PAIR, "").exits(1);
    assert_eq!(outcome.json["failure"]["stage"], "case");
}

#[test]
fn no_command_trusts_a_reference_that_fails_a_case() {
    for (reference, words) in [
        (
            pair("", "a - b"),
            "the reference, brute.c, is itself wrong on case",
        ),
        (
            pair("abort();", "a + b"),
            "the reference, brute.c, got RE on case",
        ),
    ] {
        let folder = with_sample(folder(SUM_C, &reference));
        for command in ["stress A.c", "compare A.c --grow", "gen A.c --save"] {
            let mut args = Vec::from_iter(command.split(' '));
            args.extend(["--reference", "brute.c", "--input", PAIR]);
            folder.run(&args).exits(2).says(words).omits("Saved");
        }
    }
}

#[test]
fn a_saved_case_does_not_outlive_the_mending_of_its_reference() {
    let folder = with_sample(folder(SUM_C, &pair("", "a + b + (a == 7)")));
    stress(&folder, PAIR, "--reference brute.c")
        .exits(1)
        .says("Saved as");
    folder.write("brute.c", SUM_C);
    stress(&folder, PAIR, "--reference brute.c --runs 5").exits(0);
}

#[test]
fn a_variant_that_fails_a_case_is_no_opponent() {
    let project = Project::sum();
    project
        .write("solutions/sum/a.c", SUM_C)
        .write("solutions/sum/stub.c", pair("", "0L"));
    grader(&project, "stress sum/a.c --runs 5", PAIR, "")
        .exits(0)
        .says("no answer is taken from stub.c")
        .says("Answers were not checked");
}

#[test]
fn programs_that_print_nothing_do_not_agree() {
    let in_files = |value| pair(r#"freopen("gates.out", "w", stdout);"#, value);
    let folder = folder(&in_files("a - b"), &in_files("a + b"));
    for outcome in [
        stress(&folder, PAIR, "--runs 5"),
        stress(&folder, PAIR, "--runs 5 --reference brute.c"),
        grader(&folder, "compare A.c brute.c --grow", PAIR, ""),
    ] {
        outcome
            .exits(2)
            .says("A.c printed nothing for any input")
            .says("gates.out");
    }
}

#[test]
fn a_pass_counts_each_input_once_and_ends_when_there_are_no_more() {
    let folder = folder(SUM_C, SUM_C);
    let outcome = stress(&folder, "a, b: 1..3", "--reference brute.c --for 1000").exits(0);
    outcome
        .says("No failure in 9 inputs")
        .says("9 had their answers checked");
}

#[test]
fn a_generator_that_repeats_itself_gives_no_pass() {
    let folder = folder(SUM_C, SUM_C);
    folder.write(
        "gen.c",
        c_program("", r#"printf("1 %d\n", atoi(argv[1]) % 3);"#),
    );
    let stress = |runs| folder.run(&["stress", "A.c", "--gen=gen.c", "--reference=brute.c", runs]);
    stress("--runs=1000")
        .exits(2)
        .says("gave only 3 distinct inputs");
    stress("--runs=3").exits(0).says("No failure in 3 inputs");

    let slow = r#"usleep(100000); puts("1 2");"#;
    folder.write("gen.c", c_program("", slow));
    stress("--for=4s")
        .exits(2)
        .says("gave only 1 distinct input");
}

#[test]
fn rejected_inputs_are_counted_and_a_pass_needs_one_near_the_bounds() {
    let folder = folder(SUM_C, SUM_C);
    let (shape, flags) = (
        "a: 2..1e6, b: 1..9",
        "--reference brute.c --validator valid.c --runs 20",
    );
    folder.write("valid.c", pair("if (a % 2 == 0) return 1;", "a"));
    let outcome = stress(&folder, shape, flags)
        .exits(0)
        .says("The validator rejected");
    assert_eq!(
        [&outcome.json["small_inputs"], &outcome.json["largest_size"]],
        [20, 999_999]
    );
    folder.write("valid.c", pair("if (a > 1000) return 1;", "a"));
    stress(&folder, shape, flags)
        .exits(2)
        .says("no input near the shape's bounds");
}

#[test]
fn a_rule_that_the_largest_size_cannot_meet_is_met_just_below() {
    let folder = folder(&pair("", "a"), SUM_C);
    let shape = r#"n: 1..99; s[n]: "ab"; where count(s, "a") == count(s, "b")"#;
    let outcome = stress(&folder, shape, "--runs 1").exits(0);
    assert_eq!(outcome.json["largest_size"], 98);
}

#[test]
fn an_input_on_which_the_reference_asserts_is_doubtful() {
    // The solution may do anything on an illegal input, whether that is small or at the bound.
    let folder = folder(
        &pair("if (b == 1) abort();", "a + b"),
        &pair("assert(b != 1);", "a + b"),
    );
    let (shape, flags) = ("a: 1..1e6, b: 1..9", "--reference brute.c --runs 60");
    let outcome = stress(&folder, shape, flags)
        .exits(0)
        .says("doubtful input");
    assert_eq!(outcome.json["small_inputs"], 60);

    // A brute force that only insists on small inputs excuses nothing at the bound.
    folder
        .write("A.c", pair("if (a == 1000000) abort();", "a + b"))
        .write("brute.c", pair("assert(a <= 100);", "a + b"));
    stress(&folder, "a: 1..1e6, b: 1..9; c[a]: 1..1", flags)
        .exits(1)
        .says("A.c gets RE");
}

#[test]
fn an_answer_that_the_checker_rejects_is_doubtful() {
    let folder = folder(SUM_C, SUM_C);
    let flags = "--reference brute.c --checker check.c --protocol kattis --runs 20";
    let rejects_if = |condition| {
        let reads = r#"int a; fscanf(fopen(argv[1], "r"), "%d", &a);"#;
        c_program("", &format!("{reads} return {condition} ? 43 : 42;"))
    };
    folder.write("check.c", rejects_if("a == 2"));
    stress(&folder, PAIR, flags)
        .exits(0)
        .says("the checker gives the reference, brute.c, WA");
    folder.write("check.c", rejects_if("1"));
    stress(&folder, "a, b: 1..2", flags)
        .exits(2)
        .says("no answer could be checked");
}

#[test]
fn a_brute_force_may_use_the_standard_streams_where_the_task_wants_files() {
    let in_files = r#"freopen("A.in", "r", stdin); freopen("A.out", "w", stdout); long a"#;
    let project = Project::sum();
    project
        .write("judge.toml", "[tasks.sum]\nio = 'files'\nfile = 'A'")
        .write(
            "solutions/sum/a.c",
            pair("", "a + b").replace("long a", in_files),
        )
        .write("brute.c", SUM_C);
    grader(&project, "stress sum --runs 5", PAIR, "--reference brute.c").exits(0);
    grader(
        &project,
        "compare sum --size 3",
        PAIR,
        "--reference brute.c",
    )
    .exits(0);
}

#[test]
fn a_slow_reference_is_not_asked_about_a_hard_input_until_all_have_run() {
    let overflows = pair("volatile int sum = a * 2000; sum += sum;", "a + b");
    let folder = folder(&overflows, &pair("if (a > 100000) for (;;);", "a + b"));
    let outcome = stress(
        &folder,
        "a: 1..1e6, b: 1..9; c[a]: 1..1",
        "--reference brute.c --runs 5",
    )
    .exits(1);
    assert_eq!(outcome.json["failure"]["stage"], "sanitized");
    outcome.omits("Checking the answers");
}

#[test]
fn growth_says_that_a_variant_passes_only_after_the_hard_inputs() {
    let summing = |work: &str| {
        let body = r#"int n, x, ones = 0; scanf("%d", &n); for (int i = 0; i < n; i++) scanf("%d", &x), ones += x == 1;"#;
        c_program("", &format!(r#"{body} {work} printf("%d\n", ones);"#))
    };
    let folder = folder(&summing("if (ones == 30) abort();"), &summing(""));
    let outcome = grader(
        &folder,
        "compare A.c brute.c --size 20,30",
        "n: 1..30; a[n]: 1..1e9",
        "",
    )
    .exits(1)
    .says("brute.c passes; A.c does not pass");
    assert_eq!(
        outcome.json["growth"][0]["hard_input"],
        "seed 1, size 30, style lowest"
    );
}

#[test]
fn a_narrow_shape_need_not_fit_the_cases() {
    let folder = with_sample(folder(SUM_C, SUM_C));
    stress(&folder, "a, b: 5..9", "--runs 5")
        .exits(2)
        .says("--narrow");
    for shape in ["a, b: 5..9", "7, b: 1..9"] {
        let outcome = stress(&folder, shape, "--runs 5 --narrow").exits(0);
        assert_eq!(
            outcome
                .text
                .matches("the narrow shape leaves out case")
                .count(),
            1
        );
    }
}

#[test]
fn an_output_is_shown_once_and_a_command_is_spelled_plainly() {
    let folder = folder(SUM_C, SUM_C);
    folder.write("check.c", c_program("", "return 1;"));
    let outcome = stress(&folder, PAIR, "--checker check.c").exits(1);
    assert_eq!(outcome.stdout.matches("Output of A.c").count(), 1);
    folder.write("A.c", pair("if (a == 1 << 20) abort();", "a + b"));
    stress(&folder, "a: 1..2^20, b: 1..9", "")
        .exits(1)
        .says("--input 'a: 1..2^20, b: 1..9'");
}

#[test]
fn a_case_is_not_excused_by_its_name() {
    let folder = folder(SUM_C, SUM_C);
    folder
        .write("A_stress_1.in", "1 2\n")
        .write("A_stress_1.out", "4\n");
    stress(&folder, PAIR, "--reference brute.c --runs 5")
        .exits(2)
        .says("is itself wrong");
}

#[test]
fn a_checker_that_crashes_on_the_reference_gives_no_pass() {
    let folder = folder(SUM_C, SUM_C);
    let crashes =
        r#"int a; fscanf(fopen(argv[1], "r"), "%d", &a); if (a % 2 == 0) raise(SIGSEGV);"#;
    folder.write("check.c", c_program("", crashes));
    stress(
        &folder,
        PAIR,
        "--reference brute.c --checker check.c --runs 40",
    )
    .exits(2)
    .says("SIGSEGV");
}

#[test]
fn a_reference_that_crashes_on_a_tiny_input_gives_no_pass() {
    for crash in ["abort();", "raise(SIGSEGV);"] {
        let folder = folder(SUM_C, &pair(&format!("if (a == 2) {crash}"), "a + b"));
        stress(
            &folder,
            "n: 1..50, b: 1..1",
            "--reference brute.c --runs 50",
        )
        .exits(2)
        .says("got RE");
    }
}

#[test]
fn a_size_past_the_bound_is_not_said_to_have_run() {
    let outcome = stress(
        &folder(SUM_C, SUM_C),
        "n: 1..50; a[n]: 1..9",
        "--size 1000 --runs 3",
    );
    assert_eq!(outcome.exits(0).json["largest_size"], 50);
}

#[test]
fn a_packages_validator_keeps_illegal_inputs_out() {
    let project = package("limits: {time_limit: 10}");
    let odd_only = r#"int a; scanf("%d", &a); return a % 2 ? 42 : 43;"#;
    project
        .write("input_validators/odd.c", c_program("", odd_only))
        .write("my.c", pair("if (a % 2 == 0 && a > 100) abort();", "a + b"));
    grader(&project, "stress my.c", "a, b: 1..999", "--runs 30")
        .exits(0)
        .says("rejected");
}

#[test]
fn a_variant_that_breaks_a_limit_on_a_case_does_not_pass_at_the_bound() {
    let fills = "if (a == 77777) for (;;) puts(\"more\");";
    let folder = folder(&pair(fills, "a + b + (a == 88888)"), SUM_C);
    folder
        .write("A1.in", "77777 1\n")
        .write("A1.out", "77778\n");
    let compare = || {
        grader(
            &folder,
            "compare A.c brute.c --grow",
            "n: 1..9, a: 1..99999",
            "--narrow",
        )
    };
    compare()
        .exits(0)
        .says("not the hard one with the input of case A1");
    folder
        .write("A2.in", "88888 11\n")
        .write("A2.out", "88899\n");
    compare().exits(1).says("WA on case A2");
}

#[test]
fn a_shape_is_read_as_it_is_meant_or_refused() {
    let made = |shape| Project::empty().run(&["gen", "--input", shape, "--seed=1"]);
    made("n: 10..10, m: 2n^2..2n²").exits(0).says("10 200\n");
    made("a[3]: (15 1 2) distinct sorted")
        .exits(0)
        .says("1 2 15\n");
    made("x: 10^{-6}..1").exits(2).says("negative power");
    made("n: 4..4; n { a[n]: permutation } symmetric")
        .exits(2)
        .says("rows of such a matrix");
}
