//! How outputs are compared, and what a wrong answer shows.

use crate::support::{Project, c_program};

const CAT_C: &str =
    "#include <stdio.h>\nint main(void) { for (int c; (c = getchar()) != EOF;) putchar(c); }\n";

/// The solution copies its input, so each case's input is the output to be judged.
fn copying(cases: &[(&str, &[u8], &str)]) -> Project {
    let project = Project::empty();
    project.write("solutions/t/cat.c", CAT_C);
    for (name, output, answer) in cases {
        project.case(&format!("t/{name}"), output, answer);
    }
    project
}

#[test]
fn each_mode_forgives_more_than_the_one_before() {
    let outputs = [
        r"1 2\n",
        r"1 2\r\n",
        "1 2",
        r"1 2 \n\n",
        r" 1\n2\n",
        r"1 3\n",
    ];
    let project = Project::empty();
    let table = format!(
        "const char *outputs[] = {{\"{}\"}};",
        outputs.join("\", \"")
    );
    project.write(
        "solutions/t/a.c",
        c_program(&table, "fputs(outputs[getchar() - '0'], stdout);"),
    );
    for index in 0..outputs.len() {
        project.case(&format!("t/{index}"), index.to_string(), "1 2\n");
    }
    for (mode, passes) in [("exact", 1), ("usaco", 3), ("lines", 4), ("tokens", 5)] {
        project.write("judge.toml", format!("[tasks.t]\ncompare = \"{mode}\""));
        let outcome = project.judge(&[]).exits(1);
        for index in 0..outputs.len() {
            let verdict = &outcome.solution("a.c")["cases"][index]["verdict"];
            assert_eq!(
                verdict,
                if index < passes { "AC" } else { "WA" },
                "{mode}, {index}"
            );
        }
    }
}

#[test]
fn a_wrong_answer_shows_its_place_the_input_a_diff_and_the_kept_output() {
    let project = copying(&[("1", b"same\n10 21\n", "same\n10 20\n")]);
    let outcome = project
        .judge(&[])
        .exits(1)
        .gives("cat.c", "WA", "line 2, column");
    outcome
        .says("| 10 21")
        .says("- 2 │ 10")
        .says("+ 2 │ 10")
        .says(".grader/outputs/t/cat.c/1.out");
    assert_eq!(
        project.read(".grader/outputs/t/cat.c/1.out"),
        "same\n10 21\n"
    );
}

#[test]
fn near_misses_get_a_hint_and_odd_bytes_are_spelled_out() {
    let project = copying(&[
        ("blanks", b"1  2\n", "1 2\n"),
        ("letters", b"Yes\n", "YES\n"),
        ("slash", b"1/n", "1\n"),
        ("bytes", b"a\x1b[2J\0\xff\n", "a\n"),
    ]);
    for (case, words) in [
        ("blanks", "whitespace"),
        ("letters", "letter case"),
        ("slash", "\"/n\""),
        ("bytes", r"\x1b[2J\x00\xff"),
    ] {
        project
            .judge(&["--case", case])
            .gives("cat.c", "WA", words)
            .omits("\x1b")
            .omits("\0");
    }
}

#[test]
fn a_tolerance_admits_only_near_numbers() {
    let project = copying(&[
        ("near", b"1.0000001\n", "1\n"),
        ("far", b"1.01\n", "1\n"),
        ("nan", b"nan\n", "1\n"),
        ("inf", b"inf\n", "1e308\n"),
    ]);
    project.write("judge.toml", "[tasks.t]\ntolerance = 1e-6");
    for (case, verdict) in [("near", "AC"), ("far", "WA"), ("nan", "WA"), ("inf", "WA")] {
        project.judge(&["--case", case]).gives("cat.c", verdict, "");
    }
}

#[test]
fn a_huge_wrong_output_makes_a_short_report() {
    let project = Project::empty();
    let flood = r#"static char block[1 << 20]; memset(block, 'x', sizeof block);
        if (getchar() == '1') for (int i = 0; i < 1000000; i++) puts("2");
        else for (int i = 0; i < 50; i++) fwrite(block, 1, sizeof block, stdout);"#;
    project
        .write("solutions/t/a.c", c_program("", flood))
        .case("t/lines", "1", "1\n".repeat(1_000_000))
        .case("t/line", "2", "x".repeat(100_000) + "y\n");
    let outcome = project.run(&["-v", "--time", "10s"]).exits(1);
    assert!(outcome.text.len() < 4000, "{}", outcome.text.len());
    outcome
        .says("line 1, column 1:")
        .says("line 1, column 100001")
        .says("more");
}

#[test]
fn case_files_saved_on_windows_judge_as_clean_ones_and_stay_as_they_are() {
    let utf16 = |text: &str| {
        text.encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>()
    };
    let project = Project::empty();
    let insists = r#"char text[9] = ""; fread(text, 1, 8, stdin); puts(strcmp(text, "a\nb\n") ? "no" : "ok");"#;
    project
        .write("solutions/t/a.c", c_program("", insists))
        .case("t/crlf", "a\r\nb\r\n", "ok\r\n")
        .case("t/bom", "\u{feff}a\nb\n", "\u{feff}ok\n")
        .case(
            "t/utf16",
            utf16("\u{feff}a\r\nb\r\n"),
            utf16("\u{feff}ok\r\n"),
        );
    assert_eq!(project.run(&[]).exits(0).text.matches("TEST OK").count(), 3);
    assert_eq!(project.read("cases/t/crlf.in"), "a\r\nb\r\n");
    project.write("judge.toml", "[tasks.t]\ncompare = \"exact\"");
    project.run(&[]).exits(1).says("Passed 0 of 3 tests");
}
