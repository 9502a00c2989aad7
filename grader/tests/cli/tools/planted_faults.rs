//! `--explain` on programs with a known faulty line, in every language that it knows.

use crate::support::{Project, cannot_confine_or_trace, lacks};

const FAULTS: &str = include_str!("planted_faults.txt");

/// Explains the programs whose names have this ending, and holds each to its heading.
fn explain_all(ending: &str, settings: &str) {
    // Python and Java report their own stacks, and the other languages must be traced.
    if ![".py", ".java"].contains(&ending) && cannot_confine_or_trace() {
        return;
    }
    let project = Project::empty();
    project.case("t/1", "7\n", "0\n");
    let limits = "[limits]\ntime = '500ms'\nmemory = '64MB'\n";
    project.write("judge.toml", [limits, settings].concat());
    let programs = FAULTS.split("\n=== ").skip(1);
    let programs = programs.map(|program| program.split_once('\n').unwrap());
    let programs = programs.map(|(heading, code)| (Vec::from_iter(heading.splitn(3, ' ')), code));
    let programs = Vec::from_iter(programs.filter(|(heading, _)| heading[0].ends_with(ending)));
    assert!(!programs.is_empty());
    for (heading, code) in &programs {
        project.write(format!("solutions/t/{}", heading[0]), code);
    }
    let outcome = project.judge(&["--explain"]).exits(1);
    for (heading, code) in programs {
        let (name, words) = (heading[0], heading.get(2).unwrap_or(&""));
        let line = 1 + code
            .lines()
            .position(|line| line.ends_with("HERE"))
            .unwrap();
        let (case, file) = (outcome.case(name), format!("solutions/t/{name}"));
        assert_eq!(case["verdict"], heading[1], "{case}");
        assert_eq!(case["location"]["file"], file, "{case}");
        assert_eq!(case["location"]["line"], line, "{case}");
        let start = format!("\n{file}:{line}:{}: {words}", case["location"]["column"]);
        assert!(outcome.stdout.contains(&start), "no `{start}` for {case}");
    }
}

#[test]
fn in_c() {
    explain_all(".c", "");
}

#[test]
fn in_cpp() {
    explain_all(".cpp", "");
}

/// This compiler's sanitizers are a separate package, and these programs need none.
#[test]
fn with_clang() {
    if !lacks("clang++") {
        let settings = "[languages.c]\ntool = 'clang'\n[languages.cpp]\ntool = 'clang++'\n";
        for name in ["null.c", "recurse.c", "strlen.c", "throw.cpp"] {
            explain_all(name, settings);
        }
    }
}

#[test]
fn in_rust() {
    explain_all(".rs", "");
}

#[test]
fn in_python() {
    if !lacks("python3") {
        explain_all(".py", "");
    }
}

#[test]
fn in_java() {
    if !lacks("javac") {
        explain_all(".java", "[languages.java]\ntime_factor = 20\n");
    }
}
