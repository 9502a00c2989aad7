//! What a lone source's answers are held to, and how a wrong one is shown.

use super::statements::{SHAPE, folder, page, stress, total};
use crate::support::{Project, c_program, lacks};

#[test]
fn a_brute_force_beside_the_source_is_the_reference_if_it_passes_the_samples() {
    let folder = folder("");
    folder
        .write("A.shape", SHAPE)
        .write("brute.c", total("long long"));
    folder.write("A.c", total("long long"));
    stress(&folder, &["A.c"])
        .exits(0)
        .says("no answer is taken from brute.c, which has no sample");
    folder
        .write("A1.in", "2\n3 4\n")
        .write("A1.out", "7\n")
        .write("A.c", total("unsigned"));
    folder.write("A_naive.c", c_program("", r#"puts("0");"#));
    stress(&folder, &["A.c"])
        .exits(1)
        .says("no answer is taken from A_naive.c, which is itself wrong")
        .says("brute.c passes the cases of A")
        .says("Saved as A_stress_");
}

#[test]
fn a_brute_force_that_names_the_problem_needs_no_sample() {
    let folder = folder("");
    folder
        .write("A.shape", SHAPE)
        .write("A.c", total("unsigned"))
        .write("A_bf.c", total("long long"));
    stress(&folder, &["A.c"])
        .exits(1)
        .says("A_bf.c is the reference")
        .says("Saved as A_stress_");
    let saved = folder.run(&["gen", "A.c", "--save"]).exits(0);
    saved.says("with the answer of A_bf.c");
}

#[test]
fn where_any_answer_may_be_right_none_is_judged_and_a_crash_is_still_found() {
    let folder = folder(&page(
        "",
        "If there are multiple solutions, print any of them.",
    ));
    folder.write("A.c", c_program("", r#"puts("other");"#));
    stress(
        &folder,
        &["A.c", "--statement", "page.md", "--reference", "fixed.c"],
    )
    .exits(0)
    .says("Answers were not checked, since several may be right");
    folder
        .judge(&["A.c"])
        .exits(2)
        .gives("A.c", "SKIP", "several answers")
        .says("| other");
    folder.run(&["A.c", "--compare", "tokens"]).exits(1);
    folder
        .run(&["bundle", "A.c"])
        .exits(0)
        .says("It was run by itself");
    folder.write(
        "A.c",
        c_program("", r#"int n; scanf("%d", &n); puts("7"); return n > 50;"#),
    );
    stress(&folder, &["A.c"]).exits(1).says("gets RE");
}

#[test]
fn a_flag_or_a_key_says_that_any_answer_may_be_right() {
    let project = Project::sum();
    project.write("solutions/sum/a.c", c_program("", r#"puts("other");"#));
    project
        .judge(&["--any-answer"])
        .exits(2)
        .gives("a.c", "SKIP", "several answers");
    project.write("judge.toml", "[tasks.sum]\nany_answer = true\n");
    project
        .judge(&[])
        .exits(2)
        .gives("a.c", "SKIP", "several answers")
        .says("| other");
}

#[test]
fn a_wrong_answer_names_its_test_and_shows_it_alone() {
    let folder = Project::empty();
    folder
        .write("A.shape", "t: 1..9; t { n: 1..9 }")
        .write("A1.in", "3\n2\n3\n1\n");
    let program = |each: &str| {
        c_program(
            "",
            &format!(r#"int t, n; scanf("%d", &t); while (t-- && scanf("%d", &n)) {each}"#),
        )
    };
    for (each, answer) in [
        (r#"printf("%d\n", n % 3);"#, "2\n3\n1\n"),
        (
            r#"for (int i = 1; i <= n; i++) printf("%d\n", i % 3);"#,
            "1\n2\n1\n2\n3\n1\n",
        ),
    ] {
        folder.write("A.c", program(each)).write("A1.out", answer);
        folder.judge(&["A.c"]).exits(1).gives(
            "A.c",
            "WA",
            "test 2 of 3, which alone is:\n| 1\n| 3",
        );
    }
}

#[test]
fn a_python_checkers_assert_is_a_wrong_answer_and_any_other_crash_shows_its_input() {
    if lacks("python3") {
        return;
    }
    let folder = Project::empty();
    folder.write("A.c", c_program("", r#"puts("1");"#));
    let args = ["A.c", "--checker", "check.py", "--input", "n: 41..41"];
    folder.write("check.py", "n = 1\nprint(1 // (n - 1))\n");
    stress(&folder, &args)
        .exits(2)
        .says("JE")
        .says("ZeroDivisionError")
        .says("The input:\n  41");
    folder.write("check.py", "n = 1\nassert n == 2, 'too few'\n");
    folder.write("A1.in", "41\n").write("A1.out", "2\n");
    folder.judge(&args[..3]).exits(1).gives(
        "A.c",
        "WA",
        "line 2 of the checker, `assert n == 2, 'too few'`, failed: too few",
    );
}
