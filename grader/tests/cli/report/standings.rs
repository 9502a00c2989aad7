//! The table that ranks several people.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use crate::support::{Outcome, Project, SUM_C, c_program};

const MOODLE: &str = "_assignsubmission_file";

fn prints(text: &str) -> String {
    c_program("", &format!("puts(\"{text}\");"))
}

/// The lines that follow the title, each with single spaces.
#[track_caller]
fn standings(outcome: &Outcome) -> Vec<String> {
    let (_, table) = (outcome.stdout.split_once("\nStandings\n")).expect(&outcome.text);
    let squeezed = |line: &str| Vec::from_iter(line.split_whitespace()).join(" ");
    table.lines().map(squeezed).collect()
}

/// `sum` has subtasks and a model solution, and nobody has tried `tree`.
fn class() -> Project {
    let project = Project::empty();
    project
        .write("judge.toml", "[tasks.sum.groups]\nsmall = 30\nlarge = 70\n")
        .case("sum/small/1", "1 2\n", "3\n")
        .case("sum/large/1", "10 20\n", "30\n")
        .case("max/1", "1 2\n", "2\n")
        .case("tree/1", "1\n", "1\n")
        .write("solutions/sum/model.c", SUM_C)
        .write("students/Zoë Ng/SUM.c", prints("3"))
        .write("students/Zoë Ng/Sum (1).c", SUM_C)
        .write("students/Zoë Ng/Problem Max/main.c", prints("2"))
        .write("students/Max/sum.c", prints("3"))
        .write("students/Max/homework.c", prints("2"))
        .write("students/bob/sum.c", prints("3"))
        .write("students/bob/max.c", "int main(")
        .write("students/007/max.c.txt", prints("2"));
    std::fs::create_dir(project.root.join("students/=cmd")).unwrap();
    project
}

const TABLE: [&str; 6] = [
    "Person Rank max sum tree Total",
    "Zoë Ng 1 100 100 (best of 2) missing 200",
    "bob 2 CE 0 WA 30 (30+0) missing 30",
    "Max 2 missing WA 30 (30+0) missing 30",
    "007 4 missing missing missing 0",
    "=cmd 4 missing missing missing 0",
];
const CSV: &str = "\u{feff}\"Person\",\"Rank\",\"max\",\"sum\",\"tree\",\"Total\"
\"Zoë Ng\",1,100,100,\"missing\",200
\"bob\",2,0,30,\"missing\",30
\"Max\",2,\"missing\",30,\"missing\",30
\"'007\",4,\"missing\",\"missing\",\"missing\",0
\"'=cmd\",4,\"missing\",\"missing\",\"missing\",0
";

#[test]
fn every_report_ends_with_the_standings() {
    let project = class();
    let reports = ["--csv=a.csv", "--markdown=a.md", "--html=a.html"];
    let outcome = project.run(&[&["students", "--json=a.json"], &reports[..]].concat());
    let outcome = (outcome.exits(1))
        .says("matches no task: students/Max/homework.c")
        .says("no known language: students/007/max.c.txt")
        .says("sum/Max/sum.c: expected AC")
        .omits("model.c");
    assert_eq!(standings(&outcome), TABLE);
    assert_eq!(project.read("a.csv"), CSV);
    let markdown = project.read("a.md");
    let (_, table) = markdown.split_once("### Standings").unwrap();
    assert!(
        table.contains("| Zoë Ng | 1 | 100 | 100 (best of 2) | missing | 200 |")
            && !table.contains("###")
    );
    let html = project.read("a.html");
    let (_, table) = html.split_once("<h2>Standings").unwrap();
    assert!(table.contains("WA 30 (30+0)") && !table.contains("<h2>"));

    assert_eq!(standings(&project.run(&["report", "a.json"])), TABLE);
    for index in 1..=3 {
        let shard = [format!("--shard={index}/3"), format!("--json={index}.json")];
        project
            .run(&["students", &shard[0], &shard[1]])
            .omits("Standings");
    }
    let merged = project.run(&["report", "3.json", "1.json", "2.json", "--csv=b.csv"]);
    assert_eq!(standings(&merged.exits(1)), TABLE);
    assert_eq!(project.read("b.csv"), CSV);
}

#[test]
fn the_paths_may_be_given_in_any_way() {
    let project = class();
    let folders = ["Zoë Ng", "Max", "bob", "007", "=cmd"].map(|name| format!("students/{name}"));
    let folders = folders.each_ref().map(String::as_str);
    assert_eq!(standings(&project.run(&folders)), TABLE);

    // What a glob leaves out is not missing.
    let files = [
        "students/Max/homework.c",
        "students/Max/sum.c",
        "students/bob/max.c",
    ];
    let outcome = project.run(&files).exits(1).says("matches no task");
    assert_eq!(standings(&outcome)[1], "Max 1 missing WA 30 (30+0) 30");
    assert_eq!(standings(&outcome)[4], "bob 2 CE 0 not judged 0");
    project.run(&["students/bob"]).exits(1).omits("Standings");
    project.run(&[]).exits(0).omits("Standings");

    std::fs::remove_dir_all(project.root.join("solutions")).unwrap();
    assert_eq!(standings(&project.run(&[])), TABLE);
    assert_eq!(standings(&project.run(&["max"]))[1], "Zoë Ng 1 100 100");
    std::fs::rename(
        project.root.join("students"),
        project.root.join("Hand-ins 7B"),
    )
    .unwrap();
    assert_eq!(standings(&project.run(&["Hand-ins 7B"])), TABLE);
}

#[test]
fn a_platforms_export_needs_no_project() {
    let folder = Project::empty();
    folder
        .write("tests/1.in", "1 2\n")
        .write("tests/1.out", "3\n")
        .write(format!("export/José Peña_12{MOODLE}/sum.c"), SUM_C)
        .write("export/José Peña_12_assignsubmission_onlinetext/a.html", "")
        .write(format!("export/Li Wei_13{MOODLE}/my answer.c"), prints("4"))
        .write(format!("export/Li Wei_14{MOODLE}/sum.zip"), "");
    let outcome = folder.run(&["export", "--cases=tests"]).exits(1);
    assert_eq!(
        standings(&outcome.says("sum.zip")),
        [
            "Person Rank sum Total".to_owned(),
            "José Peña 1 100 100".to_owned(),
            format!("Li Wei_13{MOODLE} 2 WA 0 0"),
            format!("Li Wei_14{MOODLE} 2 missing 0"),
        ]
    );
}

#[test]
fn cases_may_hold_a_folder_for_each_task_and_a_persons_settings_count_for_nothing() {
    let folder = Project::empty();
    for (task, answer) in [("sum", "3\n"), ("max", "2\n")] {
        for name in [format!("tests/{task}/1"), format!("flat/{task}1")] {
            folder
                .write(format!("{name}.in"), "1 2\n")
                .write(format!("{name}.out"), answer);
        }
        folder
            .write(format!("students/ada/{task}.c"), prints(answer.trim()))
            .write(format!("students/bob/{task}.c"), prints("2"));
    }
    folder.write("students/ada/judge.toml", "not TOML");
    let outcome = folder.run(&["students", "--cases=tests"]).exits(1);
    assert_eq!(
        standings(&outcome)[1..],
        ["ada 1 100 100 200", "bob 2 100 WA 0 100"]
    );
    let outcome = folder.run(&["students", "--cases=tests/sum"]).exits(1);
    assert_eq!(standings(&outcome)[1..], ["ada 1 100 100", "bob 2 WA 0 0"]);
    let named = [
        "students/ada/max.c",
        "students/bob/max.c",
        "--cases=tests/max",
    ];
    folder.run(&named).exits(0).says("Standings");
    folder
        .run(&["students", "--cases=flat"])
        .exits(2)
        .says("seem to be for max, sum");
    std::fs::rename(folder.root.join("students"), folder.root.join("7b")).unwrap();
    let named = ["7b/ada/max.c", "7b/bob/max.c", "--cases=tests/max"];
    folder.run(&named).exits(0).says("Standings");
}

#[test]
fn a_class_is_ranked_however_its_files_are_laid_out() {
    for sources in [
        [
            "students/C01/sum/main.c",
            "students/C02/sum/main.c",
            "students/C02/tree/main.c",
        ],
        [
            "students/C01/sum/main.c",
            "students/C02/sum/main.c",
            "students/C02/target/main.c",
        ],
        [
            "7b/C01/boj_sum1.c",
            "7b/C02/C02sum.c",
            "7b/C02/target/target.c",
        ],
        [
            "students/10A/C01/sum.c",
            "students/10A/C02/sum.c",
            "students/10A/C02/target.c",
        ],
    ] {
        let folder = Project::empty();
        let second = if sources[2].contains("tree") {
            "tree"
        } else {
            "target"
        };
        for task in ["sum", second] {
            folder
                .write(format!("data/{task}/1.in"), "1 2\n")
                .write(format!("data/{task}/1.out"), "3\n");
        }
        sources
            .iter()
            .for_each(|source| _ = folder.write(source, SUM_C));
        let (class, _) = sources[0].split_once('/').unwrap();
        let outcome = folder.run(&[class, "--cases=data"]).exits(0);
        let table = ["C02 1 100 100 200", "C01 2 100 missing 100"];
        assert_eq!(standings(&outcome)[1..], table, "{}", outcome.text);
    }
}

#[test]
fn what_is_not_judged_is_mentioned_once() {
    let project = Project::sum();
    for person in ["ada", "bob", "Lib"] {
        project
            .write(format!("students/{person}/sum.c"), SUM_C)
            .write(format!("students/{person}/walk.c"), SUM_C);
    }
    (project.run(&["students"]).exits(0))
        .says("matches no task: students/ada/walk.c, students/bob/walk.c")
        .says("rename the folder to judge it: students/Lib");
}

#[test]
fn people_whose_names_are_shown_alike_have_marks_of_their_own() {
    let project = Project::sum();
    for (name, source) in [(b"Nguy\xe1n", SUM_C), (b"Nguy\xe2n", &prints("4"))] {
        let home = Path::new("students").join(OsStr::from_bytes(name));
        project.write(home.join("sum.c"), source);
    }
    assert_eq!(
        standings(&project.run(&["students"]))[1..],
        ["Nguy\u{fffd}n (1) 1 100 100", "Nguy\u{fffd}n (2) 2 WA 0 0"]
    );
}

#[test]
fn one_persons_folders_get_no_standings() {
    let archive = Project::empty();
    for contest in ["spring", "autumn"] {
        archive
            .write(format!("{contest}/a.c"), SUM_C)
            .write(format!("{contest}/a.in"), "1 2\n")
            .write(format!("{contest}/a.out"), "3\n");
    }
    archive.run(&[]).exits(0).omits("Standings");
    archive
        .run(&["--csv=a.csv"])
        .exits(2)
        .says("several people's");
    assert!(!archive.root.join("a.csv").exists());
    archive.case("a/1", "1 2\n", "3\n");
    archive.run(&[]).exits(0).omits("Standings");

    for sources in [
        ["spring/sum.c", "autumn/add.c"],
        ["week1/sum.c", "week2/sum.c"],
        ["old/sum.c", "new/sum.c"],
        ["c/sum.c", "cpp/sum.c"],
        ["sum/main.c", "add/main.c"],
    ] {
        let project = Project::sum();
        project.case("add/1", "1 2\n", "3\n");
        sources
            .iter()
            .for_each(|source| _ = project.write(source, SUM_C));
        project
            .run(&[])
            .exits(0)
            .says("2 solutions")
            .omits("Standings");
    }
}

#[test]
fn an_optimisation_task_gives_a_share_of_the_best_scores() {
    let project = Project::empty();
    let scorer =
        r#"int cost; fscanf(fopen(argv[2], "r"), "%d", &cost); printf("Score = %d\n", cost);"#;
    project
        .write("vis.c", c_program("", scorer))
        .write("cases/cost/1.in", "1\n")
        .write("cases/cost/2.in", "2\n")
        .write("students/ada/cost.c", prints("40"))
        .write(
            "students/bob/cost.c",
            c_program("", r#"puts(getchar() == '1' ? "10" : "0");"#),
        );
    let outcome = project.run(&[
        "students",
        "--score=min",
        "--checker=vis.c",
        "--protocol=ahc",
    ]);
    assert_eq!(
        standings(&outcome)[1..],
        ["ada 1 62.5 62.5", "bob 2 WA 50 50"]
    );
}

#[test]
fn a_language_that_is_not_installed_leaves_one_mark_open() {
    let project = Project::sum();
    project
        .write(
            "judge.toml",
            "[languages.go]\ntool = \"no-such-compiler\"\n",
        )
        .write("students/ada/sum.go", "package main")
        .write("students/bob/sum.c", SUM_C);
    let outcome = project.run(&["students"]).says("the ranks may change");
    assert_eq!(
        standings(&outcome)[1..3],
        ["bob 1 100 100", "ada 2 not judged 0"]
    );
}

#[test]
fn a_spreadsheet_never_costs_a_persons_file() {
    let project = Project::sum();
    let marks = "Person,Rank,Essay\nada,1,A\n";
    project
        .write("students/ada/sum.c", SUM_C)
        .write("students/bob/sum.c", SUM_C)
        .write("marks.csv", marks);
    let slip = ["students", "--csv", "students/ada/sum.c"];
    project
        .run(&slip)
        .exits(2)
        .says("will not write a report over");
    let args = ["students", "--csv=marks.csv"];
    project
        .run(&args)
        .exits(0)
        .says("is kept as marks.csv.previous");
    project.run(&args).exits(0).omits("is kept as");
    assert_eq!(project.read("marks.csv.previous"), marks);
    assert!(
        project
            .read("marks.csv")
            .ends_with("\"ada\",1,100,100\n\"bob\",1,100,100\n")
    );
}
