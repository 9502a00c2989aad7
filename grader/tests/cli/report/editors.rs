//! Locations, as editors follow them.

use crate::support::{
    Outcome, Project, c_program, cannot_confine_or_trace, grader, lacks, repository,
};

#[test]
fn every_compilers_error_starts_with_a_place_from_where_the_user_stands() {
    let sources = [
        ("gcc", "a.c", "\nint x = y;\n", "a.c:2:9: error"),
        (
            "rustc",
            "a.rs",
            "fn main() {\n    y;\n}\n",
            "a.rs:2:5: error",
        ),
        (
            "python3",
            "a.py",
            "if 1:\n    x = = 1\n",
            "a.py:2:9: SyntaxError",
        ),
        (
            "javac",
            "a.java",
            "public class Main {\n  int x = y;\n}\n",
            "a.java:2:11: error",
        ),
        (
            "go",
            "a.go",
            "package main\nfunc main() { y() }\n",
            "a.go:2:15: undefined",
        ),
        ("node", "a.js", "\nlet x = ;\n", "a.js:2:9: SyntaxError"),
        (
            "mcs",
            "a.cs",
            "class A {\n  int x = y;\n}\n",
            "a.cs:2:11: error",
        ),
        (
            "fpc",
            "a.pas",
            "begin\n  y := 1\nend.\n",
            "a.pas:2:3: Error",
        ),
    ];
    let project = Project::sum();
    let sources = Vec::from_iter(sources.into_iter().filter(|source| !lacks(source.0)));
    for (_, name, source, _) in &sources {
        project.write(format!("solutions/sum/{name}"), source);
    }
    let below = project.root.join("solutions/sum");
    let mut outcome = Outcome::of(project.command(&[]).current_dir(below)).exits(1);
    for (.., place) in sources {
        outcome = outcome.says(&format!("\n{place}"));
    }
}

/// Where Vim's cursor is after `:make`.
fn after_make(project: &Project, settings: &str) -> String {
    let report = "call writefile([expand('%') . ':' . line('.')], 'cursor')";
    project.write("script", format!("{settings}\nmake\n{report}\nqall!\n"));
    let folder = grader().parent().unwrap().to_owned();
    let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
    let (like, mut vim) = (project.command(&[]), std::process::Command::new("vim"));
    vim.envs(
        like.get_envs()
            .filter_map(|(name, value)| Some((name, value?))),
    );
    vim.args(["-Nes", "-u", "NONE", "-i", "NONE", "A b.c", "-S", "script"]);
    vim.env("PATH", path)
        .env("SHELL", "/bin/sh")
        .current_dir(&project.root)
        .output()
        .unwrap();
    project.read("cursor")
}

#[test]
fn vim_jumps_to_an_error_and_to_a_crash() {
    if cannot_confine_or_trace() || lacks("vim") {
        return;
    }
    let manual = std::fs::read_to_string(repository().join("docs/debugging.md")).unwrap();
    let settings = manual
        .split("```")
        .find_map(|line| line.strip_prefix("vim"))
        .unwrap();
    let project = Project::empty();
    project.write("A b.in", "1\n").write("A b.out", "1\n");
    project.write("A b.c", "\n\nint x = y;\n");
    assert_eq!(
        after_make(&project, r#"set makeprg=grader\ %:S"#),
        "A b.c:3\n"
    );
    assert_eq!(after_make(&project, settings), "A b.c:3\n");

    let source = c_program(
        "",
        "fputs(\"A b.c:1:1: noise\\n\", stderr);\nreturn *(volatile int *)0;",
    );
    let line = source
        .lines()
        .position(|line| line.starts_with("return"))
        .unwrap()
        + 1;
    project.write("A b.c", source);
    assert_eq!(after_make(&project, settings), format!("A b.c:{line}\n"));
}
