//! Kattis's multi-pass problems.

use crate::problem::formats::kattis::package;
use crate::support::{Project, c_program};

/// Each pass must add 1 to its input. It counts the passes in a folder of its own, and ends at the
/// answer. A reply of 0 is rejected after the next input is written.
const VALIDATOR: &str = r#"int given, last, said = -1, passes = 0;
    fscanf(fopen(argv[1], "r"), "%d", &given); fscanf(fopen(argv[2], "r"), "%d", &last);
    if (argc > 4) printf("%d\n", given), fflush(stdout);
    scanf("%d", &said); chdir(argv[3]); mkdir("own", 0700);
    FILE *state = fopen("own/state", "a+"); while (fgetc(state) != EOF) passes++;
    fputc('x', state); fprintf(fopen("judgemessage.txt", "a"), "%d gave %d;", given, said);
    if (passes != given - 1) return 1;
    if (said && said != given + 1) return 43;
    if (said < last) fprintf(fopen("nextpass.in", "w"), "%d\r\n", said);
    return said ? 42 : 43;"#;

fn three_passes(kind: &str, most: u32) -> Project {
    let project = package(&format!(
        "problem_format_version: 2025-09\ntype: [{kind}]\nallow_file_writing: true\n\
         limits: {{time_limit: 1, validation_passes: {most}}}"
    ));
    let talks = ["[]", "[talk]"][usize::from(kind.contains("interactive"))];
    project
        .write("data/secret/1.in", "1\n")
        .write("data/secret/1.ans", "4\n")
        .write(
            "data/secret/test_group.yaml",
            format!("output_validator_args: {talks}"),
        )
        .write("output_validator/v.c", c_program("", VALIDATOR));
    submit(&project, "sum.c", "");
    project
}

fn submit(project: &Project, name: &str, first: &str) {
    let main = format!(r#"int n; scanf("%d", &n); {first} printf("%d\n", n + 1);"#);
    project.write(format!("submissions/accepted/{name}"), c_program("", &main));
}

#[test]
fn every_pass_is_judged_under_limits_of_its_own() {
    for kind in ["multi-pass", "multi-pass, interactive"] {
        let project = three_passes(kind, 3);
        submit(
            &project,
            "steady.c",
            "while (n < 3 && clock() < CLOCKS_PER_SEC * 0.6);",
        );
        submit(&project, "wrong.c", "n += n == 3;");
        submit(&project, "crash.c", "if (n == 2) return 7;");
        submit(&project, "zero.c", "n = -1;");
        let outcome = project.judge(&[]);
        let slowest = outcome.case("accepted/steady.c")["cpu_ms"].as_f64();
        assert!(slowest >= Some(590.0), "{slowest:?}");
        outcome
            .gives("accepted/steady.c", "AC", "1 gave 2;2 gave 3;3 gave 4;")
            .gives("accepted/wrong.c", "WA", "in pass 3, ")
            .gives("accepted/crash.c", "RE", "in pass 2, exit code 7")
            .gives("accepted/zero.c", "JE", "yet wrote nextpass.in");
    }
}

#[test]
fn a_pass_gets_the_validators_bytes_and_nothing_else() {
    let project = three_passes("multi-pass", 3);
    let check = r#"if (!access("note", F_OK) || (n > 1) != (getchar() == '\r')) return 1;
        fputs("x", fopen("note", "w"));"#;
    submit(&project, "sum.c", check);
    project.run(&[]).exits(0);
    project.write("mine/1.out", "4\n");
    (project.run(&["mine", "--cases", "."]).exits(2)).says("not an output-only task");
}

#[test]
fn a_pass_too_many_is_the_validators_fault() {
    (three_passes("multi-pass", 2).judge(&[]).exits(2)).gives(
        "accepted/sum.c",
        "JE",
        "more than the 2 passes",
    );
}
