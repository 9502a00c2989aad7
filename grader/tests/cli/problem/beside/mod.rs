//! A source's own tests, as they lie around it in a contestant's folder.

pub mod tools;

use serde_json::{Value, json};

use crate::problem::layouts::zip;
use crate::support::background::Background;
use crate::support::{Outcome, Project, SUM_C, c_program, cannot_confine_or_trace, lacks};
use tools::prob;

fn product() -> String {
    SUM_C.replace("a + b", "a * b")
}

/// `A.c` adds and `B.c` multiplies, so each fails the other's tests.
fn contest() -> Project {
    let folder = Project::empty();
    folder.write("A.c", SUM_C).write("B.c", product());
    folder
}

fn lettered() -> Project {
    let folder = contest();
    folder
        .write("A_input0.txt", "2 3\n")
        .write("A_output0.txt", "5\n");
    folder
        .write("B_input0.txt", "2 3\n")
        .write("B_output0.txt", "6\n");
    folder
}

/// Each solution, with the names of its cases.
fn judged(outcome: &Outcome) -> String {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let solutions = outcome.json["solutions"]
        .as_array()
        .unwrap()
        .iter()
        .map(|solution| {
            let cases = solution["cases"]
                .as_array()
                .unwrap()
                .iter()
                .map(|case| text(&case["name"]));
            format!(
                "{}/{}: {}",
                text(&solution["task"]),
                text(&solution["name"]),
                Vec::from_iter(cases).join(" ")
            )
        });
    Vec::from_iter(solutions).join("; ")
}

#[test]
fn each_source_gets_the_tests_that_bear_its_name() {
    for (input, answer, case) in [
        ("@_input0.txt", "@_output0.txt", "@_0"),
        ("@_1.in", "@_1.ans", "@_1"),
        ("@.in", "@.out", "@"),
        ("@1.in", "@1.out", "@1"),
        ("@.1.in", "@.1.out", "@.1"),
        ("@/1.in", "@/1.out", "1"),
        ("tests/@/1.in", "tests/@/1.out", "1"),
        ("testcases/@_input0.txt", "testcases/@_output0.txt", "@_0"),
    ] {
        let folder = contest();
        for (name, result) in [("A", "5\n"), ("B", "6\n")] {
            folder.write(input.replace('@', name), "2 3\n");
            folder.write(answer.replace('@', name), result);
        }
        let [a, b] = ["A", "B"].map(|name| format!("@/@.c: {case}").replace('@', name));
        assert_eq!(
            judged(
                &folder
                    .judge(&["A.c"])
                    .exits(0)
                    .says("Found 1 test for A in ")
            ),
            a
        );
        for args in [&["A.c", "B.c"][..], &[]] {
            assert_eq!(judged(&folder.judge(args).exits(0)), format!("{a}; {b}"));
        }
        assert_eq!(judged(&folder.judge(&["B"]).exits(0)), b);
    }
}

#[test]
fn a_zip_is_opened_only_for_its_own_source() {
    let folder = contest();
    folder
        .write("A.zip", zip(&[("t/1.in", "2 3\n"), ("t/1.out", "5\n")]))
        .write("B.zip", "cut short");
    assert_eq!(
        judged(&folder.judge(&["A.c"]).exits(0).omits("B.zip")),
        "A/A.c: 1"
    );
    folder
        .run(&[])
        .exits(2)
        .says("B is not judged: cannot unpack");
    folder.run(&["B.c"]).exits(2).says("cannot unpack");
}

#[test]
fn a_folder_for_each_problem_is_named_by_the_folder() {
    let folder = Project::empty();
    folder
        .write("r1/a/main.c", SUM_C)
        .write("r1/a/gen.c", "not a solution")
        .write("r1/a/test/sample-1.in", "2 3\n")
        .write("r1/a/test/sample-1.out", "5\n")
        .write("r1/b/b.c", product())
        .write("r1/b/in1.txt", "2 3\n")
        .write("r1/b/ans1.txt", "6\n")
        .write("r1/b/out1.txt", "an old output\n")
        .write("r1/c/main.c", SUM_C)
        .write("r2/a/main.c", product())
        .write("r2/a/tests/sample-1.in", "2 3\n")
        .write("r2/a/tests/sample-1.out", "6\n");
    let all = folder.judge(&[]).exits(0).says("none for r1/c/main.c");
    assert_eq!(
        judged(&all),
        "r1-a/main.c: sample-1; r1-b/b.c: 1; r2-a/main.c: sample-1"
    );
    assert_eq!(
        judged(&folder.judge(&["-C", "r1/a", "main.c"]).exits(0)),
        "a/main.c: sample-1"
    );
    assert_eq!(judged(&folder.judge(&["r1/b/"]).exits(0)), "r1-b/b.c: 1");
}

#[test]
fn tests_that_may_be_another_problems_are_never_taken() {
    let folder = contest();
    folder
        .write("test/1.in", "2 2\n")
        .write("test/1.out", "4\n");
    folder
        .run(&["A.c"])
        .exits(2)
        .says("if they are its own, pass --cases test");

    let folder = lettered();
    folder
        .write("A1.c", product())
        .write("A1.in", "2 3\n")
        .write("A1.out", "6\n");
    folder
        .write("A_hard.in", "2 3\n")
        .write("A_hard.out", "6\n");
    let outcome = folder
        .judge(&["A.c"])
        .exits(0)
        .says("A is not judged on A_hard.in");
    assert_eq!(judged(&outcome), "A/A.c: A_0");
    folder
        .write("C.c", SUM_C)
        .run(&["A.c", "C.c"])
        .exits(2)
        .says("found no tests for C.c")
        .says("looked in ./ for C.in");

    let folder = Project::empty();
    folder
        .write("A.c", SUM_C)
        .write("tests/B/1.in", "2 2\n")
        .write("tests/B/1.out", "4\n");
    folder
        .write("input.txt", "2 3\n")
        .write("output.txt", "5\n");
    folder.run(&["A.c"]).exits(2).says("found no tests");
}

#[test]
fn half_a_test_is_mentioned_and_stops_nothing() {
    let folder = lettered();
    folder
        .write("A_input1.txt", "1 1\n")
        .write("A_output2.txt", "1\n")
        .write("A.out", "\x7fELF");
    let outcome = folder
        .judge(&["A.c"])
        .exits(0)
        .says("on A_1: there is no answer");
    assert_eq!(
        judged(&outcome.says("on A_output2.txt: there is no input")),
        "A/A.c: A_0"
    );
    folder.write("C.c", SUM_C).write("C.in", "1 1\n");
    folder
        .run(&["C.c"])
        .exits(2)
        .says("no test of C in C.in has an answer");
    folder.run(&[]).exits(0).says("C is not judged");
}

#[test]
fn an_answer_that_the_source_writes_itself_is_doubted() {
    let folder = Project::empty();
    let code = SUM_C.replace("long a", "freopen(\"gates.out\", \"w\", stdout); long a");
    folder
        .write("gates.c", code)
        .write("gates.in", "2 3\n")
        .write("gates.out", "5\n");
    folder
        .run(&["gates.c"])
        .exits(0)
        .says("save the answer as gates.ans");
    folder
        .write("gates.ans", "6\n")
        .run(&["gates.c"])
        .exits(1)
        .omits("save the answer");
}

#[test]
fn an_output_of_a_run_by_hand_is_no_answer() {
    let later = std::time::SystemTime::now() + std::time::Duration::from_secs(600);
    for (opening, name, is_answer) in [
        ("freopen(\"gates.out\", \"w\", stdout);", "gates", false),
        ("char *name[] = { \"gates\", \".out\" };", "gates", false),
        ("if (0) freopen(\"./1.out\", \"w\", stdout);", "1", false),
        ("char *unused = \".out\";", "gates", true),
        (
            "\n// freopen(\"gates.out\", \"w\", stdout);\n",
            "gates",
            true,
        ),
    ] {
        let (folder, output) = (Project::empty(), format!("{name}.out"));
        folder
            .write(
                "gates.c",
                SUM_C.replace("long a", &format!("{opening} long a")),
            )
            .write(format!("{name}.in"), "2 3\n")
            .write(&output, "5\n");
        let file = std::fs::File::open(folder.root.join(&output)).unwrap();
        file.set_modified(later).unwrap();
        let outcome = folder
            .run(&["gates.c"])
            .exits(if is_answer { 0 } else { 2 });
        outcome.says(&format!("save the answer as {name}.ans"));
        folder.write(format!("{name}.ans"), "5\n");
        folder.run(&["gates.c"]).exits(0).omits("save the answer");
    }
}

#[test]
fn a_folder_given_to_cases_is_shared_out_too() {
    let folder = lettered();
    folder
        .write("other.in", "7\n")
        .write("out", "scratch\n")
        .write("2.in.gz", "");
    folder.write("edge.in", "0 0\n").write("edge.out", "0\n");
    let outcome = folder
        .judge(&["A.c", "--cases", "."])
        .exits(0)
        .says("passed over")
        .says("2.in.gz");
    assert_eq!(judged(&outcome), "A/A.c: A_0 edge");
    let both = folder.judge(&["A.c", "B.c", "--cases", "."]).exits(0);
    assert_eq!(judged(&both), "A/A.c: A_0 edge; B/B.c: B_0 edge");
    folder
        .write("x.c", SUM_C)
        .run(&["x.c", "--cases", "."])
        .exits(2);
    folder
        .run(&["x.c", "--cases", ".", "--case", "edge"])
        .exits(0);
    folder
        .run(&["x.c", "--cases", ".", "--case", "oth*"])
        .exits(2)
        .says("no answer for");
}

#[test]
fn cases_takes_a_single_input() {
    let folder = lettered();
    folder
        .write("t/in/7.txt", "2 3\n")
        .write("t/out/7.txt", "6\n")
        .write("lone.txt", "1 1\n");
    assert_eq!(
        judged(&folder.judge(&["A.c", "--cases", "A_input0.txt"]).exits(0)),
        "A/A.c: A_0"
    );
    folder
        .run(&["A.c", "--cases", "t/in/7.txt"])
        .exits(1)
        .says("--cases t/in/7.txt");
    folder
        .run(&["A.c", "--cases", "lone.txt"])
        .exits(2)
        .says("an input with an answer beside it");
    folder
        .run(&["A.c", "--cases", "A_output0.txt"])
        .exits(2)
        .says("is an answer");
}

#[test]
fn files_of_one_name_are_two_variants() {
    let project = Project::sum();
    project
        .write("ada/sum.c", SUM_C)
        .write("bo/sum.c", product());
    let outcome = project
        .judge(&["ada/sum.c", "bo/sum.c"])
        .exits(1)
        .says("grader run bo/sum.c");
    outcome
        .gives("ada/sum.c", "AC", "")
        .gives("bo/sum.c", "WA", "");
}

#[test]
fn variants_are_compared_on_their_problems_tests() {
    let folder = lettered();
    folder
        .write("A_fast.c", SUM_C)
        .write("brute.c", SUM_C)
        .write("mine.c", SUM_C);
    for (args, variants) in [
        (&["A"][..], ["A.c", "A_fast.c"]),
        (&["A.c", "mine.c"], ["A.c", "mine.c"]),
    ] {
        let outcome = folder
            .judge(&[&["compare", "--budget", "10ms"], args].concat())
            .exits(0);
        assert_eq!(
            judged(&outcome),
            variants
                .map(|variant| format!("A/{variant}: A_0"))
                .join("; ")
        );
    }
    assert_eq!(
        judged(&folder.judge(&["brute.c", "A.c"]).exits(0)),
        "A/A.c: A_0; A/brute.c: A_0"
    );
}

#[test]
fn a_judge_toml_beside_the_sources_applies_to_them() {
    let folder = lettered();
    folder.write("judge.toml", "[tasks.A]\ntime = 3\n[tasks.B]\ntime = 4");
    assert_eq!(
        folder.judge(&["A.c"]).exits(0).solution("A.c")["limits"]["time_ms"],
        3000.0
    );
    assert_eq!(
        folder.judge(&[]).exits(0).solution("B.c")["limits"]["time_ms"],
        4000.0
    );
    folder
        .write("judge.toml", "[tasks.Z]")
        .run(&["A.c"])
        .exits(2)
        .says("there is no task `Z`");
}

#[test]
fn watching_notices_tests_that_come_and_change() {
    let folder = lettered();
    folder
        .write("C.c", SUM_C)
        .write(".cph/.C.c_0f.prob", prob(json!({})));
    let save = |path: &str, content: &str| {
        folder.write(".draft", content);
        std::fs::rename(folder.root.join(".draft"), folder.root.join(path)).unwrap();
    };
    let mut watch = Background::start(&folder, &["run", "--watch"]);
    watch.until("Watching for saves");
    for (path, content, words, others) in [
        ("A_output0.txt", "7\n".to_owned(), "expected \"7\"", "B/B.c"),
        (
            ".cph/.C.c_0f.prob",
            prob(json!({ "tests": [{ "input": "2 3", "output": "8" }] })),
            "expected \"8\"",
            "B/B.c",
        ),
        ("B.zip", String::new(), "B is not judged", "expected"),
    ] {
        save(path, &content);
        let round = watch.until("Watching for saves");
        assert!(round.contains(words) && !round.contains(others), "{round}");
    }
    watch.interrupt();
}

#[test]
fn tools_and_a_folder_called_src_do_not_confuse_a_problem() {
    let folder = Project::empty();
    folder
        .write("tests/1.in", "2 3\n")
        .write("tests/1.out", "0\n");
    folder
        .write("src/p/1.in", "2 3\n")
        .write("src/p/1.out", "5\n");
    for name in ["sum", "brute_sum", "test_sum", "sum_gen"] {
        folder.write(format!("src/p/{name}.c"), SUM_C);
    }
    assert_eq!(
        judged(&folder.judge(&[]).exits(0)),
        "src-p-sum/brute_sum.c: 1; src-p-sum/sum.c: 1"
    );
}

#[test]
fn a_source_cannot_read_the_answers_that_lie_beside_it() {
    if cannot_confine_or_trace() {
        return;
    }
    let folder = Project::empty();
    folder.write("r/A.in", "").write("r/A.out", "5\n");
    let answer = folder.root.join("r/A.out");
    let including = c_program(
        "int answer =\n#include \"A.out\"\n;",
        "printf(\"%d\\n\", answer);",
    );
    let opening = format!("FILE *f = fopen({answer:?}, \"r\"); putchar(f ? getc(f) : '0');");
    folder
        .write("r/A.c", including)
        .write("r/A_alt.c", c_program("", &opening));
    let outcome = folder.judge(&["-I", "r"]);
    outcome.gives("A.c", "CE", "").gives("A_alt.c", "WA", "");
    if !lacks("python3") {
        folder.write("r/A.py", format!("print(open({answer:?}).read())"));
        folder.judge(&["r/A.py"]).gives("A.py", "RE", "");
    }
}
