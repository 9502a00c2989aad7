//! `gen`, and `stress` with a shape.

use crate::support::{Outcome, Project, SUM_C, c_program, lacks};

const ARRAY: &str = "n: 1..2e5; a[n]: 1..1e9";
const READS: &str = r#"int n; scanf("%d", &n); for (int i = 0; i < n; i++) scanf("%d", a + i);"#;
const SUMS: &str =
    r#"long sum = 0; for (int i = 0; i < n; i++) sum += a[i]; printf("%ld\n", sum);"#;

fn on_array(body: &str) -> String {
    c_program("int a[200000];", &format!("{READS} {body}"))
}

fn folder_with(name: &str, source: &str) -> Project {
    let folder = Project::empty();
    folder.write(name, source);
    folder
}

fn stress(folder: &Project, source: &str, shape: &str, flags: &[&str]) -> Outcome {
    folder.judge(&[&["stress", source, "--input", shape, "--seed", "1"], flags].concat())
}

#[test]
fn a_bug_is_found_with_no_project_and_saved_where_it_is_judged_next() {
    let folder = folder_with(
        "A.c",
        &on_array(&SUMS.replace("sum += a[i]", "sum = (int)(sum + a[i])")),
    );
    folder.write("brute.c", on_array(SUMS));
    let outcome = stress(
        &folder,
        "A.c",
        ARRAY,
        &["--reference", "brute.c", "--budget=600"],
    )
    .exits(1);
    let failure = outcome.json["failure"].clone();
    let input = failure["input"].as_str().unwrap().split_whitespace();
    let numbers = Vec::from_iter(input.map(|word| word.parse::<u64>().unwrap()));
    assert_eq!([numbers[0], numbers[1..].iter().sum()], [3, 1 << 31]);
    let case = failure["case"].as_str().unwrap();
    outcome.says(&format!("grader run A.c --case {case}"));
    folder
        .judge(&["A.c"])
        .exits(1)
        .gives("A.c", "WA", "2147483648");
}

#[test]
fn a_slow_reference_lowers_the_size() {
    let folder = folder_with("A.c", &on_array(SUMS));
    folder.write("brute.c", on_array(&format!("if (n > 5) for (;;); {SUMS}")));
    let flags = [
        "--reference",
        "brute.c",
        "--runs",
        "100",
        "--time",
        "0.2s",
        "--size",
        "1..8",
    ];
    let outcome = stress(&folder, "A.c", ARRAY, &flags).exits(0);
    outcome.says("their size was kept to 5");
}

#[test]
fn a_pass_gives_the_worst_figures_and_says_that_answers_were_not_checked() {
    let folder = folder_with("A.c", &on_array(SUMS));
    let outcome = stress(
        &folder,
        "A.c",
        "n: 1..2000; a[n]: 1..1e9",
        &["--time", "20", "--runs", "5"],
    )
    .exits(0);
    let json = &outcome.json;
    assert_eq!(json["worst"][0]["cpu_ms"]["limit"], 20_000.0);
    assert!(json["hard_inputs"].as_u64() > Some(5));
    assert_eq!(json["sanitized_inputs"], json["hard_inputs"]);
    outcome
        .says("A.c: slowest")
        .says("% of 256 MB")
        .says("Answers were not checked");
}

#[test]
fn hard_inputs_break_what_the_samples_do_not() {
    let quicksort = "int a[200000]; void sort(int l, int r) { if (l >= r) return; int p = a[(r)], m = l, t;
        for (int i = l; i <= r; i++) if (a[i] <= p) t = a[i], a[i] = a[m], a[m++] = t; sort(l, m - 2); sort(m, r); }";
    let deep = "int head[100001], next[200002], to[200002], edges; int depth(int v, int p) { volatile char room[400]; room[0] = 0;
        int d = 0; for (int e = head[v]; e; e = next[e]) if (to[e] != p) { int o = depth(to[e], v); if (o > d) d = o; } return d + 1 + room[0]; }
        void add(int u, int v) { to[++edges] = v; next[edges] = head[u]; head[u] = edges; }";
    let reads_tree = r#"int n, u, v; scanf("%d", &n); while (--n) scanf("%d%d", &u, &v), add(u, v), add(v, u); printf("%d\n", depth(1, 0));"#;
    let clears = format!(
        r#"int t; scanf("%d", &t); while (t--) {{ memset(seen, t, sizeof seen); {READS} printf("%d\n", seen[a[0] % 999]); }}"#
    );
    let many = "t: 1..1e5; t { n: 1..2e5; a[n]: 1..1e9 }; sum n <= 2e5";
    for (source, shape, verdict, words) in [
        (
            on_array(&format!(
                "for (int i = 0; i < n; i++) for (int j = 0; j < i; j++) a[i] ^= a[j] % (i + 1); {SUMS}"
            )),
            ARRAY,
            "TLE",
            "--style uniform",
        ),
        (
            c_program(quicksort, &format!("{READS} sort(0, n - 1); {SUMS}")),
            "n: 1..2e5; a[n]: 1..1e9 distinct",
            "TLE",
            "--style ascending",
        ),
        (
            c_program(deep, reads_tree),
            "n: 1..1e5; tree(n)",
            "MLE",
            "--style path",
        ),
        (
            c_program(
                "#include <string.h>\nint a[200000]; char seen[8000000];",
                &clears,
            ),
            many,
            "TLE",
            "--style many-tests",
        ),
        (
            on_array(SUMS).replace("200000", "1999"),
            "n: 1..2000; a[n]: 1..9",
            "RE",
            "global-buffer-overflow",
        ),
        (
            on_array(&SUMS.replace("long sum", "int sum").replace("%ld", "%d")),
            ARRAY,
            "RE",
            "signed integer overflow",
        ),
    ] {
        let outcome = stress(
            &folder_with("A.c", &source),
            "A.c",
            shape,
            &["--memory", if verdict == "MLE" { "16MB" } else { "256MB" }],
        )
        .exits(1);
        assert_eq!(outcome.json["failure"]["verdict"], verdict, "{words}");
        outcome.says(words).says("grader gen --input");
    }
}

#[test]
fn a_hash_table_is_given_keys_that_collide_and_gen_makes_them_again() {
    if lacks("g++") {
        return;
    }
    let source = "#include <cstdio>\n#include <unordered_map>\nint main() { int n, x; std::unordered_map<int, int> seen;
        for (scanf(\"%d\", &n); n--; seen[x]++) scanf(\"%d\", &x); printf(\"%zu\\n\", seen.size()); }";
    let folder = folder_with("A.cpp", source);
    let outcome = stress(&folder, "A.cpp", ARRAY, &["--memory", "256MB"])
        .exits(1)
        .says("--style colliding");
    let command = outcome
        .text
        .lines()
        .find(|line| line.contains("grader gen"));
    let words = shlex::split(command.unwrap()).unwrap();
    let again = folder
        .command(&Vec::from_iter(words[1..].iter().map(String::as_str)))
        .output()
        .unwrap();
    assert!(
        again.stdout
            == folder
                .read(outcome.json["failure"]["input_path"].as_str().unwrap())
                .as_bytes()
    );
}

#[test]
fn a_shape_is_held_to_the_cases_and_a_validator_filters_it() {
    let project = Project::sum();
    let is_even = c_program("", r#"int a; scanf("%d", &a); return a % 2;"#);
    project
        .write("solutions/sum/a.c", SUM_C)
        .write("even.c", is_even);
    let mistyped = project
        .run(&["gen", "sum", "--input", "a: 1..9; b: 1..9"])
        .exits(2);
    mistyped
        .says("case 1 does not fit")
        .says("line 1: expected the end of the line");

    project.write(
        "judge.toml",
        "[tasks.sum]\ninput = 'n: 1..9, b: 1..9'\nreference = 'a.c'",
    );
    project
        .run(&["gen", "--size", "7", "--style", "highest"])
        .exits(0)
        .says("7 9\n");
    project
        .run(&["gen", "--size", "12"])
        .exits(0)
        .says("past the shape's bound");
    project
        .run(&[
            "gen",
            "--size",
            "7",
            "--style",
            "lowest",
            "--validator",
            "even.c",
        ])
        .exits(2)
        .says("rejects all");
    project
        .run(&["gen", "--save"])
        .exits(0)
        .says("cases/sum/generated-");
    project.run(&[]).exits(0).says("Test generated-");
}

#[test]
fn a_case_that_is_saved_again_gets_the_mended_references_answer() {
    let folder = folder_with("A.c", &on_array(SUMS));
    let save = [
        "gen",
        "A.c",
        "--input",
        ARRAY,
        "--seed",
        "1",
        "--save",
        "--reference",
        "brute.c",
    ];
    for (brute, code) in [(r#"puts("wrong");"#, 1), (SUMS, 0)] {
        folder.write("brute.c", on_array(brute));
        folder.run(&save).exits(0);
        folder.run(&["A.c"]).exits(code);
    }
}

#[test]
fn a_generator_beside_a_shape_makes_the_inputs_and_the_shape_shrinks_them() {
    let folder = folder_with(
        "A.c",
        &on_array(&format!("if (a[n - 1] > 500) a[0]++; {SUMS}")),
    );
    let makes = r#"puts("4\n999 998 997 996");"#;
    folder
        .write("brute.c", on_array(SUMS))
        .write("gen.c", c_program("", makes));
    let flags = ["--gen", "gen.c", "--reference", "brute.c", "--budget=600"];
    assert_eq!(
        stress(&folder, "A.c", ARRAY, &flags).exits(1).json["failure"]["input"],
        "1\n501\n"
    );
    let forget_findings = || {
        let saved = folder.root.read_dir().unwrap().flatten();
        for file in saved.filter(|file| file.file_name().to_string_lossy().starts_with("A_stress"))
        {
            std::fs::remove_file(file.path()).unwrap();
        }
    };
    forget_findings();
    let flags = [&["stress", "A.c"], &flags[..]].concat();
    folder.run(&flags).exits(1).says("with a shape in --input");
    forget_findings();
    folder.write("gen.c", c_program("", r#"puts("4");"#));
    folder
        .run(&[&flags[..], &["--input", ARRAY]].concat())
        .exits(2)
        .says("does not fit the shape");
}

#[test]
fn a_large_number_is_not_always_round() {
    let halves = |by| {
        c_program(
            "",
            &format!(r#"long n; scanf("%ld", &n); printf("%ld\n", (long)(n / {by}));"#),
        )
    };
    let folder = folder_with("A.c", &halves("2.0"));
    folder.write("brute.c", halves("2"));
    stress(
        &folder,
        "A.c",
        "n: 1..1e18",
        &["--reference", "brute.c", "--budget", "1s"],
    )
    .exits(1);
}
