//! `--list`, archives of many problems, and tasks that cannot be read.

use crate::problem::formats::polygon::{GENERATED, manifest, standard, tagged, wrong_for};
use crate::support::{Project, SUM_C, c_program};

fn archive(problems: usize) -> Project {
    let folder = Project::empty();
    for number in 1..=problems {
        folder
            .write(format!("2026/round/p{number}/main.c"), SUM_C)
            .write(format!("2026/round/p{number}/test/1.in"), "2 3\n")
            .write(format!("2026/round/p{number}/test/1.out"), "5\n");
    }
    folder
}

#[test]
fn a_list_says_where_each_rule_came_from_and_builds_nothing() {
    let project = Project::sum();
    let settings = "limits.memory = 64\n[tasks.sum]\ntolerance = 1e-6\nexpect.'b.c' = 'CE'";
    project
        .write("judge.toml", settings)
        .write("solutions/sum/a.c", SUM_C)
        .write("solutions/sum/b.c", "no program");
    let outcome = project
        .run(&["run", "--list", "--time", "3", "-DLOCAL"])
        .exits(0);
    insta::assert_snapshot!(outcome.text);
    assert!(!project.root.join(".grader").exists());
    archive(6)
        .run(&["--list"])
        .exits(0)
        .says("1 in 2026/round/p6/test/")
        .says("1 s, 256 MB (the default)")
        .omits("Compiling");
}

#[test]
fn an_archive_gets_a_row_for_each_problem() {
    let folder = archive(6);
    folder.write("2026/round/p4/main.c", wrong_for(2));
    let outcome = folder
        .run(&["--markdown", "r.md", "--html", "r.html"])
        .exits(1);
    let rows = outcome
        .stdout
        .lines()
        .filter(|line| line.starts_with("2026-round-p") && !line.contains(".c"));
    let verdicts = Vec::from_iter(rows.map(|row| row.split_whitespace().nth(1).unwrap()));
    assert_eq!(
        verdicts,
        ["AC", "AC", "AC", "WA", "AC", "AC"],
        "{}",
        outcome.text
    );
    outcome
        .says("expected \"5\"")
        .omits("Variant")
        .omits("TEST OK")
        .omits("Compiling");
    for report in ["r.md", "r.html"].map(|path| folder.read(path)) {
        assert!(
            report.contains("Problems") && !report.contains("Variant"),
            "{report}"
        );
    }
    folder.run(&["-v"]).exits(1).says("Variant");
}

#[test]
fn broken_tests_are_an_error_in_every_report_and_the_rest_are_judged() {
    let folder = archive(2);
    folder.write("2026/round/p1/.cph/.main.c_0.prob", "{");
    let mut command =
        folder.command(&["--junit", "r.xml", "--markdown", "r.md", "--html", "r.html"]);
    let outcome = folder
        .judge_with(command.env("GITHUB_ACTIONS", "true"))
        .exits(2);
    assert_eq!(outcome.json["errors"][0]["task"], "2026-round-p1");
    assert_eq!(outcome.json["complete"], false);
    folder.write("r.json", outcome.json.to_string());
    outcome
        .gives("2026-round-p2/main.c", "AC", "")
        .says("::error title=2026-round-p1");
    assert!(folder.read("r.xml").contains("errors=\"1\""));
    for report in ["r.xml", "r.md", "r.html"] {
        assert!(
            folder
                .read(report)
                .contains("not a problem as CPH saves it"),
            "{report}"
        );
    }
    folder
        .run(&["report", "r.json"])
        .exits(2)
        .says("as CPH saves it");
    folder.run(&["--list"]).exits(2).says("as CPH saves it");
}

#[test]
fn a_preset_that_changes_nothing_waives_no_label_of_a_package() {
    let project = standard(&manifest(GENERATED, &tagged("wrong-answer", "wa.c")));
    project.write("p/solutions/wa.c", SUM_C);
    project
        .run(&["-C", "p", "--preset", "codeforces"])
        .exits(1)
        .says("only its compiler flags");
    project.run(&["-C", "p", "--time", "9"]).exits(0);
}

#[test]
fn a_case_that_stress_finds_is_kept_out_of_a_package() {
    let project = standard(&manifest(GENERATED, ""));
    project.write("p/my.c", wrong_for(3));
    let files = || walkdir::WalkDir::new(&project.root).into_iter().count();
    let before = files();
    let args = "-C p stress my.c --input a,b:3..4 --reference solutions/main.c --seed 1";
    let outcome = project.run(&Vec::from_iter(args.split(' '))).exits(1);
    let printed = outcome
        .stdout
        .lines()
        .find_map(|line| line.strip_prefix("   grader "));
    let rerun = project
        .judge(&Vec::from_iter(printed.unwrap().split(' ')))
        .exits(1);
    assert_eq!(rerun.solution("my.c")["limits"]["time_ms"], 2500.0);
    rerun.gives("my.c", "WA", "");
    assert_eq!(files(), before);
}

#[test]
fn atcoder_tools_gives_its_tolerance() {
    let folder = Project::empty();
    let judge = r#"{"judge_type": "decimal", "diff": 1e-3, "error_type": "absolute"}"#;
    folder
        .write("B/main.c", c_program("", "puts(\"1000.0005\");"))
        .write("B/in_1.txt", "\n")
        .write("B/out_1.txt", "1000\n")
        .write(
            "B/metadata.json",
            format!(r#"{{"sample_in_pattern": "in_*.txt", "judge": {judge}}}"#),
        );
    folder.run(&["B/main.c"]).exits(0).says("tolerance 1e-3");
    folder
        .write("B/out_1.txt", "1000.5\n")
        .run(&["B/main.c"])
        .exits(1);
}

#[test]
fn a_baseline_knows_a_source_whose_task_had_a_shorter_name() {
    let folder = archive(1);
    let saved = folder.judge(&[]).exits(0).json.to_string();
    folder
        .write("old.json", saved.replace("2026-round-p1", "p1"))
        .write("2026/round/p1/main.c", wrong_for(2));
    let outcome = folder
        .judge(&["--baseline", "old.json"])
        .exits(1)
        .omits("no longer there");
    assert_eq!(outcome.json["baseline"][0]["regression"], true);
}

#[test]
fn a_command_wins_over_a_task_of_its_name() {
    let project = Project::empty();
    project
        .case("gen/1", "1 2\n", "3\n")
        .write("solutions/gen/a.c", SUM_C);
    project.run(&["gen"]).exits(2).omits("TEST OK");
    project.run(&["run", "gen"]).exits(0);
}
