//! What `stress` and `compare --grow` must not miss, and whom they must not blame.

use crate::support::{Outcome, Project, c_program};

const ARRAY: &str = "n: 1..2e5; a[n]: 1..1e9";

fn summing(room: usize, before: &str) -> String {
    let reads = r#"int n = 0; scanf("%d", &n); for (int i = 0; i < n; i++) scanf("%d", a + i);"#;
    let sums = r#"long sum = 0; for (int i = 0; i < n; i++) sum += a[i]; printf("%ld\n", sum);"#;
    c_program(
        &format!("int a[{room}];"),
        &format!("{before} {reads} {sums}"),
    )
}

fn stress(folder: &Project, shape: &str, flags: &[&str]) -> Outcome {
    let start = [
        "stress", "A.c", "--input", shape, "--seed", "1", "--memory", "256MB",
    ];
    folder.judge(&[&start, flags].concat())
}

#[test]
fn a_small_size_is_tried_with_the_other_lengths_at_their_most() {
    let folder = Project::empty();
    let body = r#"int n, q; scanf("%d %d", &n, &q); if (q > 100 * n) abort(); puts("0");"#;
    folder.write("A.c", c_program("", body));
    let outcome = stress(
        &folder,
        "n: 1..2000, q: 1..2000; a[n]: 1..9; q { x: 1..n }",
        &["--time", "20"],
    )
    .exits(1);
    assert_eq!(outcome.json["failure"]["origin"]["lengths"], "most");
    let command = outcome.stdout.lines().last().unwrap();
    let words = shlex::split(command).unwrap();
    let again = folder.run(&Vec::from_iter(words[1..].iter().map(String::as_str)));
    assert!(again.exits(0).stdout.starts_with("1 2000\n"));
}

#[test]
fn a_shape_with_no_size_is_given_none() {
    let (folder, shape) = (Project::empty(), r#"s[6]: "ab""#);
    let reads = r#"char s[9]; scanf("%s", s);"#;
    folder.write("A.c", c_program("", &format!("{reads} puts(s);")));
    stress(&folder, shape, &["--time", "20", "--runs", "5"])
        .exits(0)
        .says("on seed ")
        .omits("size");

    let crashes = format!(r#"{reads} if (!strcmp(s, "bbbbbb")) abort(); puts(s);"#);
    folder.write("B.c", c_program("", &crashes));
    let outcome = folder.run(&["stress", "B.c", "--input", shape, "--time", "20"]);
    let outcome = outcome.exits(1).omits("size");
    let words = shlex::split(outcome.stdout.lines().last().unwrap()).unwrap();
    let again = folder.run(&Vec::from_iter(words[1..].iter().map(String::as_str)));
    assert_eq!(again.exits(0).stdout, "bbbbbb\n");

    // No input is larger than another, so none is beyond a reference.
    folder.write(
        "B.c",
        c_program("", &crashes.replace("abort()", "raise(SIGSEGV)")),
    );
    stress(&folder, shape, &["--time", "20", "--reference", "B.c"])
        .exits(2)
        .says("the reference, B.c, got RE");
}

#[test]
fn a_solution_that_reads_the_wrong_file_does_not_pass() {
    let folder = Project::empty();
    folder.write(
        "A.c",
        summing(200_000, r#"freopen("input.txt", "r", stdin);"#),
    );
    stress(&folder, ARRAY, &["--time", "20", "--runs", "5"])
        .exits(2)
        .says("printed the same for every input")
        .says("--input-file input.txt");
    folder.write("brute.c", summing(200_000, ""));
    stress(&folder, ARRAY, &["--time", "20", "--reference", "brute.c"])
        .exits(1)
        .says("it looked for input.txt");
}

#[test]
fn a_reference_past_its_arrays_convicts_nobody() {
    let folder = Project::empty();
    folder.write("A.c", summing(200_000, ""));
    let flags = ["--time", "20", "--reference", "brute.c", "--runs", "200"];
    let overruns = summing(200_000, "int small[20];").replace(
        "long sum = 0;",
        "long sum = n > 20; small[n > 20 ? 20 : 0] = 1;",
    );
    let crashes = summing(200_000, "").replace("long sum", "if (n > 20) abort(); long sum");
    for brute in [overruns, crashes] {
        folder.write("brute.c", brute);
        stress(&folder, "n: 1..2000; a[n]: 1..1e9", &flags)
            .exits(0)
            .says("the reference fails on larger inputs");
    }
    folder.write(
        "brute.c",
        summing(200_000, "").replace("long sum", "if (n == 3) raise(SIGSEGV); long sum"),
    );
    stress(&folder, "n: 1..2000; a[n]: 1..1e9", &flags)
        .exits(2)
        .says("the reference, brute.c, got RE");
}

#[test]
fn a_harmless_sanitizer_finding_in_the_reference_hides_no_wrong_answer() {
    let folder = Project::empty();
    let with = |code: &str| summing(2000, "").replace("long sum = 0;", code);
    let hashes = "volatile int hash = 1; for (int i = 0; i < 40; i++) hash *= 31; long sum = 0;";
    let peeks = "volatile int last = 2000, past = a[last]; long sum = 0;";
    let peeks_at_bound = "volatile int past = a[n]; long sum = 0;";
    for (brute, wrong, build) in [
        (hashes, "n > 20", None),
        (hashes, "n > 20", Some("--sanitize")),
        (peeks, "n > 20", None),
        (
            peeks_at_bound,
            "n == 2000 && a[0] == 1 && a[1999] == 1",
            None,
        ),
    ] {
        folder
            .write("A.c", with(&format!("long sum = {wrong};")))
            .write("brute.c", with(brute));
        let mut flags = vec![
            "--time",
            "20",
            "--reference",
            "brute.c",
            "--runs",
            "200",
            "--budget",
            "1ms",
        ];
        flags.extend(build);
        let outcome = stress(&folder, "n: 1..2000; a[n]: 1..1e9", &flags).exits(1);
        let outcome = outcome.says("the answer may be what is wrong");
        let failure = &outcome.json["failure"];
        assert_eq!(failure["verdict"], "WA");
        std::fs::remove_file(folder.root.join(failure["input_path"].as_str().unwrap())).unwrap();
    }
}

#[test]
fn a_slow_solution_runs_under_the_sanitizers_on_only_a_few_inputs() {
    let folder = Project::empty();
    folder.write("A.c", summing(9, "while (clock() < CLOCKS_PER_SEC / 20);"));
    let outcome = stress(
        &folder,
        "n: 9..9; a[n]: 1..1e9",
        &["--time", "20", "--for", "0.1"],
    )
    .exits(0);
    assert_eq!(outcome.json["sanitized_inputs"], 2);
}

#[test]
fn a_reference_that_is_slow_in_the_values_gets_small_ones() {
    let folder = Project::empty();
    let program = |more: &str| {
        c_program(
            "",
            &format!(r#"long n, k; scanf("%ld %ld", &n, &k); {more} printf("%ld\n", k);"#),
        )
    };
    folder.write("A.c", program("k += k == 3;"));
    folder.write("brute.c", program("if (k > 1000) for (;;);"));
    let flags = [
        "--time",
        "0.2s",
        "--reference",
        "brute.c",
        "--for",
        "600",
        "--budget=600",
    ];
    let outcome = stress(&folder, "n: 1..9, k: 1..1e18; a[n]: 1..9", &flags).exits(1);
    assert_eq!(outcome.json["failure"]["input"], "1 3\n1\n");
}

#[test]
fn a_checker_with_no_reference_is_not_said_to_have_checked() {
    let folder = Project::empty();
    folder
        .write("A.c", summing(9, ""))
        .write("check.c", c_program("", ""));
    let flags = ["--time", "20", "--checker", "check.c", "--runs", "5"];
    stress(&folder, "n: 1..9; a[n]: 1..9", &flags)
        .exits(0)
        .says("The checker had no answer but the solution's own");
}

#[test]
fn a_tle_that_does_not_come_again_alone_is_no_finding() {
    let folder = Project::empty();
    let mark = folder.root.join("mark");
    let slow_once = format!("if (open({mark:?}, O_CREAT | O_EXCL, 0600) >= 0) for (;;);");
    folder
        .write("A.c", summing(9, &slow_once))
        .write("brute.c", summing(9, ""));
    let flags = ["--time", "1", "--sandbox", "off", "-j2", "--runs", "4"];
    for stage in [&["--reference", "brute.c"][..], &[]] {
        stress(&folder, "n: 1..9; a[n]: 1..9", &[&flags, stage].concat()).exits(0);
        std::fs::remove_file(&mark).unwrap();
    }
}

#[test]
fn a_variant_whose_answer_is_beaten_at_the_bounds_is_the_wrong_one() {
    let project = Project::empty();
    let printing = |value: &str| {
        c_program(
            "",
            &format!(r#"int n; scanf("%d", &n); printf("%d\n", {value});"#),
        )
    };
    let wants_the_most = r#"int got, best;
        fscanf(fopen(argv[2], "r"), "%d", &got); fscanf(fopen(argv[3], "r"), "%d", &best);
        return got > best ? 3 : got < best;"#;
    project
        .write("judge.toml", "")
        .write("check.c", c_program("", wants_the_most))
        .write("solutions/t/a.c", printing("n < 5000 ? n : 0"))
        .write("solutions/t/b.c", printing("n"));
    let flags = "stress t --input n:1..5000 --checker check.c --time 20 --runs 5 --budget 600";
    let outcome = project.judge(&Vec::from_iter(flags.split(' '))).exits(1);
    let failure = &outcome.json["failure"];
    assert_eq!(
        [&failure["variant"], &failure["verdict"], &failure["input"]],
        ["a.c", "WA", "5000\n"]
    );
}

#[test]
fn growth_takes_no_side_in_a_tie_and_needs_inputs_that_grow() {
    let folder = Project::empty();
    folder
        .write("A.c", summing(9, ""))
        .write("B.c", summing(9, "").replace("sum = 0", "sum = 1"));
    let compare =
        |flags: &[&str]| folder.run(&[&["compare", "--time", "20", "A.c"], flags].concat());
    compare(&["B.c", "--input", "n: 1..9; a[n]: 1..9", "--size", "1,2"])
        .exits(1)
        .says("At size 1, A.c and B.c disagree")
        .says("A.c              none  disputed at 1")
        .says("B.c              none  disputed at 1")
        .says("A.c, which may be the wrong one")
        .omits("only A.c gave an answer");
    folder.write(
        "gen.c",
        c_program("", r#"printf("1\n%d\n", 900000000 + atoi(argv[2]));"#),
    );
    compare(&["--gen", "gen.c", "--grow"])
        .exits(2)
        .says("must use SIZE");
}
