//! Follows the manual's walk-throughs, so that they cannot go stale.

use std::fs;

use crate::support::background::Background;
use crate::support::{Project, lacks, repository};

#[test]
fn the_contest_page_works_as_written() {
    follow_page("docs/contest.md");
}

#[test]
fn the_projects_page_works_as_written() {
    follow_page("docs/projects.md");
}

/// A `console` block is commands and what they print. A block with a path after its language is
/// that file; the page adds to judge.toml, and replaces the rest.
fn follow_page(path: &str) {
    let page = fs::read_to_string(repository().join(path)).unwrap();
    let (project, mut commands) = (Project::empty(), 0);
    for block in page.split("```").skip(1).step_by(2) {
        let (info, body) = block.split_once('\n').unwrap();
        match info.split_once(' ') {
            Some(("toml", path)) => _ = project.write(path, project.read(path) + body),
            Some((_, path)) => _ = project.write(path, body),
            None => {
                for session in body.split("$ grader ").skip(1) {
                    follow(&project, session);
                    commands += 1;
                }
            }
        }
    }
    assert!(commands >= 4, "the page's commands were not found");
}

/// Runs the first line, which must exit with 0 unless a comment on it says otherwise. The
/// others must appear in order, with `...` standing for anything.
fn follow(project: &Project, session: &str) {
    let (command, shown) = session.split_once('\n').unwrap();
    let (command, status) = command
        .split_once("  # exits with ")
        .unwrap_or((command, "0"));
    let words = shlex::split(command).unwrap();
    let args = Vec::from_iter(words.iter().map(String::as_str));
    let printed = if args.contains(&"--watch") {
        Background::start(project, &args).until("Ctrl-C stops.")
    } else {
        project.run(&args).exits(status.parse().unwrap()).text
    };
    let mut rest = &*printed;
    for words in shown.lines().flat_map(|line| line.split("...")) {
        let Some((_, after)) = rest.split_once(words) else {
            panic!("`grader {command}` did not print `{words}`:\n{printed}");
        };
        rest = after;
    }
}

#[test]
fn the_cheat_sheets_recipes_tell_right_from_wrong() {
    if lacks("python3") {
        return;
    }
    let page = fs::read_to_string(repository().join("docs/README.md")).unwrap();
    let project = Project::empty();
    for block in page.split("```python ").skip(1) {
        let (path, rest) = block.split_once('\n').unwrap();
        project.write(path, rest.split("```").next().unwrap());
    }
    let search = "low, high = 1, 1001
while high - low > 1:
    middle = (low + high) // 2
    print('?', middle, flush=True)
    low, high = (low, middle) if input() == '<' else (middle, high)
print('!', low)
";
    let checked = ["--checker", "check.py", "--input", "n: (6 12 18)"];
    let interactive = ["--interactor", "judge.py", "--input", "x: 1..1000"];
    for (name, source, flags, status) in [
        ("A.py", "print(int(input()) // 2)", checked, 0),
        ("B.py", "print(int(input()))", checked, 1),
        ("C.py", search, interactive, 0),
        (
            "D.py",
            &search.replace("'!', low", "'!', high"),
            interactive,
            1,
        ),
    ] {
        project.write(name, source);
        let command = [&["stress", name, "--runs", "3"][..], &flags].concat();
        project.run(&command).exits(status);
    }
}
