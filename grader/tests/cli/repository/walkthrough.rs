//! Follows the manual's walk-throughs, so that they cannot go stale.

use std::fs;

use crate::support::background::Background;
use crate::support::{Project, repository};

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
