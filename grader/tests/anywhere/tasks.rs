//! Tasks with programs of their own, and cases in folders and zips.

use std::io::{Cursor, Write};

use crate::support::{ANSWERS, ASKS, Project, SUM_C};
use crate::{in_c, sum_with};

pub fn zip_of(files: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        (zip.start_file(name, zip::write::SimpleFileOptions::default())).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn the_manuals_checker_and_subtasks_meet_their_expectations() {
    for example in ["checker", "subtasks"] {
        let project = Project::copy_of(&format!("docs/examples/{example}"));
        project.run(&["--memory=64"]).exits(0);
    }
}

#[test]
fn an_interactor_has_the_first_word_on_a_dialogue() {
    let project = sum_with(
        "limits = { time = 3, wall = 10, memory = '64MB' }\n\
         [tasks.sum]\ninteractor = { program = 'asks.c', protocol = 'kattis' }",
        &[
            ("right.c", ANSWERS),
            ("wrong.c", &ANSWERS.replace("n + 1", "n")),
            ("silent.c", r#"for (int n; scanf("%d", &n) == 1;) {}"#),
            ("crashes.c", "return 5;"),
        ],
    );
    project.write("asks.c", in_c("", ASKS));
    project.case("sum/1", "20\n", "");
    (project.judge(&[]).gives("right.c", "AC", ""))
        .gives("wrong.c", "WA", "bad reply")
        .gives("silent.c", "TLE", "flush")
        .gives("crashes.c", "RE", "exit code 5")
        .says("< 1\n");
}

#[test]
fn a_message_that_is_larger_than_any_pipe_arrives_whole() {
    let sends = r#"
        int reply;
        for (int line = 0; line < 1000000; line++) puts("1234");
        fflush(stdout);
        return scanf("%d", &reply) == 1 && reply == 1234000000 ? 42 : 43;"#;
    let adds = r#"
        int sum = 0, n;
        usleep(300000);
        for (int line = 0; line < 1000000 && scanf("%d", &n) == 1; line++) sum += n;
        printf("%d\n", sum);"#;
    let project = sum_with(
        "limits = { time = 20, memory = '64MB' }\n\
         [tasks.sum]\ninteractor = { program = 'sends.c', protocol = 'kattis' }",
        &[("adds.c", adds)],
    );
    project.write("sends.c", in_c("", sends));
    project.judge(&[]).gives("adds.c", "AC", "");
}

#[test]
fn cases_in_a_zips_folders_have_the_same_names_everywhere() {
    let folder = Project::empty();
    let files = [
        (r"large\1.in", "1 2\n"),
        ("large/1.out", "3\n"),
        ("small/1.in", "1 1\n"),
        ("small/1.out", "2\n"),
    ];
    folder
        .write("a.c", SUM_C)
        .write("tests.zip", zip_of(&files));
    let outcome = folder.judge(&["a.c", "--cases", "tests.zip"]).exits(0);
    assert_eq!(outcome.case("a.c")["name"], "large/1");
}
