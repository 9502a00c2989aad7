//! The raw scores of an optimisation task, in each protocol.

use serde_json::{Value, json};

use crate::support::{Outcome, Project, c_program};

/// As a contest's `vis` does, this scores an output by the number in it.
const SCORER: &str = r#"
    if (argc != 3) return fprintf(stderr, "Usage: %s <input> <output>\n", argv[0]), 0;
    unsigned long score;
    if (fscanf(fopen(argv[2], "r"), "%lu", &score) != 1) return puts("no number\nScore = 0"), 0;
    printf("Score = %lu\n", score);
    fputs("<html>", fopen("vis.html", "w"));"#;

/// A contest's `tester`. It sends 1 as often as the case says, and scores the sum of the replies.
const TESTER: &str = r#"
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
fn main() {
    let mut args = Vec::from_iter(std::env::args().skip(1));
    let input = match tools::TAKES_A_FILE {
        true if args.len() < 2 => return eprintln!("Usage: tester <input> <command> [<args>...]"),
        true => std::fs::read_to_string(args.remove(0)).unwrap(),
        false => std::io::read_to_string(std::io::stdin()).unwrap(),
    };
    let mut child = Command::new(&args[0]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut to, mut from) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
    let _ = write!(to, "{input}");
    let mut score = 0;
    for _ in 0..input.trim().parse::<u32>().unwrap() {
        let _ = writeln!(to, "1");
        let mut line = String::new();
        from.read_line(&mut line).unwrap();
        print!("{line}");
        assert!(!line.starts_with('-'), "a negative reply");
        let Ok(reply) = line.trim().parse::<u64>() else {
            let _ = child.kill();
            return eprintln!("bad reply\nScore = 0");
        };
        score += reply;
    }
    child.wait().unwrap();
    eprintln!("Score = {score}");
}"#;

const ECHO: &str = r#"char word[99]; scanf("%s", word); puts(word);"#;

/// `echo.c`, and these inputs in `in/`.
fn echoing(inputs: &[&str]) -> Project {
    let project = Project::empty();
    project.write("echo.c", c_program("", ECHO));
    for (number, input) in inputs.iter().enumerate() {
        project.write(format!("in/{number:04}.txt"), input);
    }
    project
}

fn judge(project: &Project, words: &str) -> Outcome {
    project.judge(&Vec::from_iter(words.split(' ')))
}

/// One field of each of the solution's cases.
fn column(outcome: &Outcome, solution: &str, field: &str) -> Value {
    let cases = outcome.solution(solution)["cases"].as_array().unwrap();
    cases.iter().map(|case| case[field].clone()).collect()
}

#[test]
fn a_contests_scorer_gives_each_case_its_score_and_every_output_is_kept() {
    let project = echoing(&["18446744073709551615", "junk", "7"]);
    project.write("vis.c", c_program("", SCORER));
    for protocol in ["", " --protocol ahc"] {
        let words = format!("echo.c --cases in --checker vis.c --score min{protocol}");
        let outcome = (judge(&project, &words).exits(1))
            .gives("echo.c", "WA", "no number")
            .says("Score: 18,446,744,073,709,551,622 on the 2 tests that passed")
            .says("The outputs are kept in");
        assert_eq!(
            column(&outcome, "echo.c", "objective"),
            json!([u64::MAX, 0, 7])
        );
        assert_eq!(outcome.solution("echo.c")["goal"], "min");
        assert_eq!(outcome.solution("echo.c")["limits"]["time_ms"], 2000.0);
        let details = column(&outcome, "echo.c", "details");
        let kept = |case: usize| project.read(details[case]["output_path"].as_str().unwrap());
        assert_eq!([kept(1), kept(2)], ["junk\n", "7\n"]);
    }
    assert!(!project.root.join("vis.html").exists());

    let unscored = judge(&project, "echo.c --cases in --checker vis.c --protocol ahc");
    let unscored = unscored
        .gives("echo.c", "WA", "no number")
        .says("pass --score max");
    assert_eq!(
        column(&unscored, "echo.c", "objective"),
        json!([null, null, null])
    );
}

#[test]
fn a_contests_scorer_never_passes_an_invalid_output_as_a_testlib_checker() {
    let project = echoing(&["junk"]);
    project.write("strict.c", c_program("", SCORER)).write(
        "lax.c",
        c_program("", &SCORER.replace("argc != 3", "argc < 3")),
    );
    for (checker, words) in [
        ("strict.c", "refused its arguments"),
        ("lax.c", "--protocol ahc"),
    ] {
        let outcome = judge(&project, &format!("echo.c --cases in --checker {checker}"));
        outcome.exits(2).gives("echo.c", "JE", words);
    }
}

#[test]
fn other_checkers_give_their_points_as_they_are() {
    let project = echoing(&["9007199254740993", "0", "2.5", "wrong", "unscored"]);
    let testlib = r#"char word[99]; fscanf(fopen(argv[2], "r"), "%s", word);
        if (*word == 'w' || *word == 'u') return *word == 'w';
        return fprintf(stderr, "points %s\n", word), 7;"#;
    let kattis = r#"char word[99]; scanf("%s", word); chdir(argv[3]);
        if (*word < 'a') fputs(word, fopen("score.txt", "w"));
        return *word == 'w' ? 43 : 42;"#;
    for (protocol, checker) in [("testlib", testlib), ("kattis", kattis)] {
        project.write("check.c", c_program("", checker));
        let words =
            format!("echo.c --cases in --checker check.c --score min --protocol {protocol}");
        let outcome = judge(&project, &words).exits(2).says("gave no score");
        let verdicts = json!(["AC", "AC", "AC", "WA", "JE"]);
        assert_eq!(column(&outcome, "echo.c", "verdict"), verdicts);
        let scores = json!([9007199254740993_u64, 0, 2.5, 0, 0]);
        assert_eq!(column(&outcome, "echo.c", "objective"), scores);
    }
}

#[test]
fn a_score_needs_something_to_give_it() {
    let project = echoing(&["1"]);
    (judge(&project, "echo.c --cases in --score max").exits(2)).says("no checker or interactor");
    (judge(&project, "echo.c --score max --protocol ahc").exits(2)).says("no tools/src/bin/vis.rs");
}

#[test]
fn a_contests_tester_is_found_and_built_and_the_solution_is_still_judged() {
    let project = Project::empty();
    let manifest = "[package]\nname = 'tools'\nversion = '1.0.0'\nedition = '2021'\n[workspace]";
    project
        .write("tools/Cargo.toml", manifest)
        .write("tools/src/bin/tester.rs", TESTER);
    let replying = |reply: &str, last: &str| {
        let read =
            r#"int rounds, one; scanf("%d", &rounds); while (rounds-- && scanf("%d", &one) == 1)"#;
        c_program("", &format!("{read} {reply}, fflush(stdout); {last}"))
    };
    project
        .write(
            "good.c",
            replying(r#"puts("2")"#, r#"fputs("Score = 999\n", stderr);"#),
        )
        .write("wrong.c", replying(r#"puts("Score = 999")"#, "for (;;) {}"))
        .write("negative.c", replying(r#"puts("-1")"#, ""))
        .write("crash.c", replying("abort()", ""))
        .write(
            "hog.c",
            replying(
                r#"puts("2")"#,
                "for (;;) *(volatile char *) malloc(4000) = 1;",
            ),
        );
    let words = "good.c wrong.c negative.c crash.c hog.c --score max --protocol ahc --memory 32MB --time 20";
    judge(&project, words).exits(2).says("gen seeds.txt");

    // The second dialogue is long enough to start again over direct pipes.
    project
        .write("tools/in/0000.txt", "3\n")
        .write("tools/in/0001.txt", "5000\n");
    for takes_a_file in [false, true] {
        let library = format!("pub const TAKES_A_FILE: bool = {takes_a_file};");
        project.write("tools/src/lib.rs", library);
        let outcome = (judge(&project, words).exits(1))
            .gives("wrong.c", "WA", "bad reply")
            .gives("negative.c", "WA", "a negative reply")
            .gives("crash.c", "RE", "")
            .gives("hog.c", "MLE", "");
        assert_eq!(column(&outcome, "good.c", "objective"), json!([6, 10_000]));
        assert_eq!(column(&outcome, "hog.c", "objective"), json!([0, 0]));
        let kept = &outcome.case("good.c")["details"]["output_path"];
        assert_eq!(project.read(kept.as_str().unwrap()), "2\n2\n2\n");
    }
}
