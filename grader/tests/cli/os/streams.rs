//! What a solution reads and prints, and how it ends.

use crate::support::{Project, c_program};

const BLOCK: &str = "char block[1 << 16];";

#[test]
fn unread_input_and_noisy_debugging_do_not_matter() {
    let project = Project::empty();
    project
        .case("sum/1", "7\n".repeat(5 << 20), "3\n")
        .write("judge.toml", "[limits]\noutput = '1MB'\n");
    project.write(
        "solutions/sum/noisy.c",
        c_program(
            BLOCK,
            "for (int i = 0; i < 160; i++) write(2, block, sizeof block); puts(\"3\");",
        ),
    );
    project.run(&[]).exits(0);
}

#[test]
fn floods_are_ole() {
    let project = Project::sum();
    let flood = |setup: &str| {
        c_program(
            BLOCK,
            &format!("{setup} for (;;) write(out, block, sizeof block);"),
        )
    };
    project
        .write("judge.toml", "[limits]\noutput = '4MB'\ntime = 20\n")
        .write("solutions/sum/stdout.c", flood("int out = 1;"))
        .write("solutions/sum/stderr.c", flood("int out = 2;"))
        .write(
            "solutions/sum/file.c",
            flood("int out = creat(\"sum.out\", 0644);"),
        )
        .write(
            "solutions/sum/deaf.c",
            flood("signal(SIGXFSZ, SIG_IGN); int out = creat(\"sum.out\", 0644);"),
        )
        .write(
            "solutions/sum/just-over.c",
            c_program(
                BLOCK,
                "for (int i = 0; i < 64; i++) write(1, block, sizeof block); puts(\"\");",
            ),
        );
    let outcome = project
        .judge(&[])
        .exits(1)
        .gives("stdout.c", "OLE", "4 MB")
        .gives("stderr.c", "OLE", "standard error");
    let outcome = outcome
        .gives("file.c", "OLE", "4 MB")
        .gives("deaf.c", "OLE", "4 MB")
        .gives("just-over.c", "OLE", "4 MB");
    assert!(outcome.text.len() < 20_000);
}

#[test]
fn a_flood_leaves_the_grader_small() {
    if crate::support::lacks("/usr/bin/time") {
        return;
    }
    let project = Project::sum();
    project.write("judge.toml", "[limits]\ntime = 20\n");
    project.write(
        "solutions/sum/flood.c",
        c_program(BLOCK, "for (;;) write(1, block, sizeof block);"),
    );
    project.run(&[]).exits(1);
    let mut timed = std::process::Command::new("/usr/bin/time");
    timed
        .args(["-f", "peak %M"])
        .arg(crate::support::grader())
        .current_dir(&project.root);
    let outcome = crate::support::Outcome::of(&mut timed).says("OLE");
    let peak: u64 = outcome
        .text
        .rsplit("peak ")
        .next()
        .unwrap()
        .trim()
        .parse()
        .unwrap();
    assert!(peak < 48 << 10, "{peak} KB for 64 MB of output");
}

#[test]
fn a_right_answer_does_not_excuse_a_bad_end() {
    let project = Project::sum();
    let then = |end: &str| {
        c_program(
            "",
            &format!("puts(\"3\"); fflush(stdout); fputs(\"last words\\n\", stderr); {end}"),
        )
    };
    project
        .write("solutions/sum/exit.c", then("return 3;"))
        .write("solutions/sum/abort.c", then("abort();"));
    let outcome = project
        .judge(&[])
        .gives("exit.c", "RE", "exit code 3")
        .gives("abort.c", "RE", "SIGABRT (aborted)")
        .says("| last words");
    assert_eq!(
        [
            &outcome.case("exit.c")["reason"],
            &outcome.case("abort.c")["reason"]
        ],
        ["exit", "signal"]
    );
}

#[test]
fn reopening_standard_output_loses_nothing() {
    let project = Project::empty();
    project.case("sum/1", "", "1\n2\n");
    project.write(
        "solutions/sum/reopen.c",
        c_program(
            "",
            "puts(\"1\"); fflush(stdout); fputs(\"2\\n\", fopen(\"/dev/stdout\", \"w\"));",
        ),
    );
    project.run(&[]).exits(0);
}

/// C++'s `fstream` opens a file for reading and writing, unless it is told otherwise.
#[test]
fn the_input_file_can_be_opened_for_writing_too() {
    let project = Project::sum();
    // Root can open any file, so the mode is checked as well.
    let main = r#"struct stat about; int a, b; FILE *in = fopen("sum.in", "r+");
        if (!in || fstat(fileno(in), &about) || !(about.st_mode & S_IWUSR)) return 1;
        fscanf(in, "%d %d", &a, &b); printf("%d\n", a + b);"#;
    project.write("solutions/sum/a.c", c_program("", main));
    project.run(&[]).exits(0);
}

#[test]
fn a_misnamed_output_file_is_named_beside_debugging() {
    let project = Project::sum();
    project.write(
        "solutions/sum/a.c",
        c_program(
            "",
            "puts(\"debug\"); fputs(\"3\", fopen(\"output.txt\", \"w\"));",
        ),
    );
    project.judge(&[]).gives("a.c", "WA", "it wrote output.txt");
}
