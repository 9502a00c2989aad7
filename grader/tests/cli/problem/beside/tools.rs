//! The tests and the rules that CPH and cargo-compete keep for a source.

use serde_json::{Value, json};

use super::{contest, judged};
use crate::support::{Project, c_program, lacks};

pub fn prob(changes: Value) -> String {
    let mut problem = json!({
        "name": "A. Sum", "url": "https://codeforces.com/contest/1/problem/A", "interactive": false,
        "timeLimit": 2500, "memoryLimit": 64,
        "tests": [{ "id": 1, "input": "2 3", "output": "5" }, { "id": 2, "input": "", "output": "" }],
    });
    for (key, value) in changes.as_object().unwrap() {
        problem[key] = value.clone();
    }
    problem.to_string()
}

#[test]
fn cph_gives_limits_and_says_what_cannot_be_judged() {
    let folder = contest();
    folder
        .write(".cph/.A.c_0f.prob", prob(json!({})))
        .write(".cph/.B.c_1e.prob", "{");
    let outcome = folder
        .judge(&["A.c"])
        .exits(0)
        .says("Found 1 test for A in .cph/ (2.5 s, 64 MB)");
    let limits = &outcome.solution("A.c")["limits"];
    assert_eq!(
        [&limits["time_ms"], &limits["memory_kb"]],
        [2500.0, 65536.0]
    );
    assert_eq!(
        folder.judge(&["A.c", "--time", "3"]).solution("A.c")["limits"]["time_ms"],
        3000.0
    );
    folder
        .run(&["B.c"])
        .exits(2)
        .says("not a problem as CPH saves it");

    folder.write(".cph/.B.c_1e.prob", prob(json!({ "interactive": true })));
    folder
        .run(&["B.c"])
        .exits(2)
        .says("B is interactive")
        .says("--interactor FILE");
    assert_eq!(
        judged(&folder.judge(&[]).exits(0).says("B is interactive")),
        "A/A.c: 1"
    );
    folder.write(
        ".cph/.B.c_1e.prob",
        prob(json!({ "customCheckerPath": "check.py" })),
    );
    folder.run(&["B.c"]).exits(2).says("pass --checker");
    folder.run(&["B.c", "--compare", "tokens"]).exits(1);

    // The same name in another folder was another problem.
    folder.write(
        ".cph/.A.c_0f.prob",
        prob(json!({ "srcPath": "c:\\cf\\project\\A.c" })),
    );
    folder.write(
        ".cph/.A.c_ff.prob",
        prob(json!({ "srcPath": "/cf/other/A.c", "interactive": true })),
    );
    folder.run(&["A.c"]).exits(0);
}

#[test]
fn python_gets_extra_time_only_where_its_judge_gives_it() {
    if lacks("python3") {
        return;
    }
    let folder = Project::empty();
    folder.write("A.py", "print(5)");
    for (url, time) in [
        ("https://codeforces.com/1", 4000.0),
        ("http://www.usaco.org/1", 4000.0),
        ("https://www.codechef.com/1", 8000.0),
    ] {
        folder.write(
            ".cph/.A.py_0f.prob",
            prob(json!({ "url": url, "timeLimit": 4000 })),
        );
        assert_eq!(
            folder.judge(&[]).exits(0).solution("A.py")["limits"]["time_ms"],
            time,
            "{url}"
        );
    }
}

#[test]
fn a_cargo_compete_bin_is_built_by_its_package_and_judged_by_its_suite() {
    if lacks("cargo") {
        return;
    }
    let folder = Project::empty();
    let manifest = "[package]\nname = 'round'\nedition = '2021'\n[workspace]\n[dependencies]\nhelper.path = 'helper'\n\
        [package.metadata.cargo-compete.bin]\nround-a = { alias = 'a', problem = 'https://atcoder.jp/a' }";
    let suite = "type: Batch\ntimelimit: 2s 500ms\nmatch:\n  Float:\n    absolute_error: 1e-2\n\
        cases:\n  - name: sample1\n    in: |\n      1\n    out: |\n      0.333\n\
        extend:\n  - type: Text\n    path: ./a\n    in: /in/*.txt\n    out: /out/*.txt\n";
    folder
        .write("Cargo.toml", manifest)
        .write("helper/Cargo.toml", "[package]\nname = 'helper'\nedition = '2021'")
        .write("helper/src/lib.rs", "pub fn read() -> f64 { std::io::stdin().lines().next().unwrap().unwrap().parse().unwrap() }")
        .write("src/bin/a.rs", "fn main() { println!(\"{}\", helper::read() / 3.0); }")
        .write("src/bin/b.rs", "fn main() { does not compile }")
        .write("testcases/a.yml", suite)
        .write("testcases/a/in/big.txt", "300\n")
        .write("testcases/a/out/big.txt", "100.001\n")
        .write("testcases/b.yml", "type: Interactive\ntimelimit: 2s\n");
    let outcome = folder.judge(&["src/bin/a.rs"]).exits(0);
    let outcome = outcome.says("testcases/a.yml (2.5 s, atcoder's usual 1024 MB, tolerance 1e-2)");
    assert_eq!(judged(&outcome), "a/a.rs: sample1 big");
    folder.run(&[]).exits(0).says("b is interactive");
    folder.run(&["src/bin/a.rs", "--compare", "lines"]).exits(1);
    // The error is absolute only.
    folder
        .write("testcases/a/out/big.txt", "100.5\n")
        .run(&["src/bin/a.rs"])
        .exits(1);
    folder
        .write("testcases/a.yml", "type: Batch\nmatch: Words")
        .run(&["src/bin/a.rs"])
        .exits(2)
        .says("a.yml: match: `Words`");
}

#[test]
fn a_suites_values_stay_as_they_are_written() {
    let folder = Project::empty();
    folder.write(
        "a.c",
        c_program("", "for (int c; (c = getchar()) != EOF;) putchar(c);"),
    );
    let suite = "type: Batch\ncases:\n- { in: 007, out: '007' }\n- { in: 'True', out: True }\n- { in: 1, out: ~ }";
    let outcome = folder.write("testcases/a.yml", suite).judge(&[]).exits(0);
    assert_eq!(
        judged(&outcome.says("on 3: there is no answer")),
        "a/a.c: 1 2"
    );
    folder.write("testcases/a.yml", "a: &a [1]\nb: [*a, *a]");
    folder.run(&["a.c"]).exits(2).says("aliases");
}

#[test]
fn a_suite_that_matches_lines_refuses_a_trailing_space() {
    let folder = Project::empty();
    let suite = "type: Batch\nmatch: Lines\ncases:\n- { in: '1', out: '5' }";
    folder.write("testcases/a.yml", suite);
    for (printed, verdict) in [("5", "AC"), ("5 ", "WA")] {
        folder.write("a.c", c_program("", &format!("puts(\"{printed}\");")));
        folder.judge(&[]).gives("a.c", verdict, "");
    }
}
