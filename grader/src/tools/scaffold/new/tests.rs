use std::process::Command;

use super::*;
use crate::problem::cases::tests::tree;
use crate::tools::scaffold::tests::{lines, read, snapshot, write};

const RUST: Option<(&str, &str)> = Some(("rust", "rs"));
const CPP: Option<(&str, &str)> = Some(("cpp", "cpp"));

fn new(root: &Path, name: &str, language: Option<(&str, &str)>) -> String {
    let (task, variant) = name
        .split_once('/')
        .map_or((name, None), |(t, v)| (t, Some(v)));
    let config = crate::problem::config::Config::load(root, None).unwrap();
    let template = Template::for_task(root, &config, task, language);
    match template.and_then(|template| new_solution(root, task, variant, &template)) {
        Ok(steps) => lines(&steps),
        Err(error) => format!("{error:#}"),
    }
}

#[test]
fn only_a_brand_new_task_gets_the_sample() {
    let dir = tree(&["cases/old/7.in"]);
    assert_eq!(
        new(dir.path(), "t", CPP),
        "created solutions/t/main.cpp, created cases/t/1.in, created cases/t/1.out"
    );
    assert_eq!(new(dir.path(), "t/b.cpp", CPP), "created solutions/t/b.cpp");
    assert_eq!(
        new(dir.path(), "old", CPP),
        "created solutions/old/main.cpp"
    );
}

#[test]
fn nothing_is_overwritten() {
    let dir = tree(&[]);
    for (language, path) in [(CPP, "main.cpp"), (RUST, "src/bin/t-main.rs")] {
        let path = format!("solutions/t/{path}");
        new(dir.path(), "t", language);
        write(dir.path(), &path, "mine");
        let before = snapshot(dir.path());
        assert_eq!(new(dir.path(), "t", language), format!("kept {path}"));
        assert_eq!(snapshot(dir.path()), before);
    }
}

#[test]
fn the_language_follows_the_task_and_then_the_project() {
    let dir = tree(&["solutions/a/x.py", "solutions/b/x.cc", "solutions/b/y.cpp"]);
    assert!(new(dir.path(), "c", None).starts_with("created solutions/c/main.cpp"));
    assert_eq!(new(dir.path(), "a/v", None), "created solutions/a/v.py");
    assert!(new(tree(&[]).path(), "a", None).contains("main.rs"));
}

#[test]
fn a_users_template_wins() {
    let dir = tree(&["templates/.#mine.cpp"]);
    write(
        dir.path(),
        "templates/mine.cpp",
        "\u{feff}{{task}} {{variant}}",
    );
    new(dir.path(), "t/a", CPP);
    assert_eq!(read(dir.path(), "solutions/t/a.cpp"), "t a");

    write(dir.path(), "templates/other.cpp", "");
    assert!(new(dir.path(), "t/b", CPP).starts_with("more than one template"));
    write(dir.path(), "templates/cpp.cpp", "named");
    new(dir.path(), "t/b", CPP);
    assert_eq!(read(dir.path(), "solutions/t/b.cpp"), "named");
    assert!(new(dir.path(), "t", Some(("zig", "zig"))).ends_with("templates/zig.zig"));
}

#[test]
fn rust_is_loose_where_a_package_would_not_do() {
    let dir = tree(&["solutions/t/old.rs"]);
    assert_eq!(new(dir.path(), "t/v", RUST), "created solutions/t/v.rs");
    assert!(new(dir.path(), "1.2", RUST).starts_with("created solutions/1.2/main.rs,"));
}

#[test]
fn rejections_leave_nothing_behind() {
    let dir = tree(&[]);
    write(
        dir.path(),
        "solutions/Cargo.toml",
        "[workspace]\nmembers = [a]",
    );
    let before = snapshot(dir.path());
    for (name, message) in [
        ("t/../v", "cannot name a variant"),
        ("t/", "cannot name a variant"),
        ("t[1]", "cannot name a task"),
        ("t/v.py", "not a name for a rust file"),
        ("t", "solutions/Cargo.toml:2: "),
    ] {
        assert!(new(dir.path(), name, RUST).contains(message), "{name}");
    }
    assert_eq!(snapshot(dir.path()), before);
}

#[test]
fn the_workspace_keeps_its_form() {
    for (before, after) in [
        (
            "members = [\"a\"] # mine\n",
            "members = [\"a\", \"t\"] # mine\n",
        ),
        (
            "members = [\n    \"a\", # mine\n]\n",
            "members = [\n    \"a\", # mine\n    \"t\",\n]\n",
        ),
        (
            "members = [\n    \"a\" # mine\n]\n",
            "members = [\n    \"a\", # mine\n    \"t\",\n]\n",
        ),
        ("members = [\"*\"]\n", "members = [\"*\"]\n"),
        ("", "members = [\"t\"]\n"),
    ] {
        for (bom, newline) in [("", "\n"), ("\u{feff}", "\r\n")] {
            let saved = |text| format!("{bom}# top\n[workspace]\n{text}").replace('\n', newline);
            let dir = tree(&[]);
            write(dir.path(), "solutions/Cargo.toml", &saved(before));
            new(dir.path(), "t", RUST);
            assert_eq!(read(dir.path(), "solutions/Cargo.toml"), saved(after));
        }
    }
}

#[test]
fn cargo_builds_what_is_made_and_it_solves_the_sample() {
    let dir = tree(&[]);
    let manifest = "package = { name = 'old', edition = '2021', autobins = false }";
    write(dir.path(), "solutions/old/Cargo.toml", manifest);
    for name in ["1a", "test", "A", "A/brute.rs", "old"] {
        new(dir.path(), name, RUST);
    }
    let build = Command::new(env!("CARGO"))
        .args(["build", "--quiet", "--offline", "--target-dir", "../target"])
        .current_dir(dir.path().join("solutions"))
        .output()
        .unwrap();
    assert_eq!(String::from_utf8_lossy(&build.stderr), "");

    let bins = dir.path().join("target/debug");
    for bin in ["1a-main", "test-main", "A-main", "A-brute", "old-main"] {
        let input = std::fs::File::open(dir.path().join("cases/A/1.in")).unwrap();
        let run = Command::new(bins.join(bin)).stdin(input).output().unwrap();
        assert_eq!(run.stdout, read(dir.path(), "cases/A/1.out").as_bytes());
    }
}

#[test]
fn a_new_workspace_takes_in_the_packages_below_it() {
    let dir = tree(&["solutions/loose/a.cpp"]);
    write(dir.path(), "solutions/old/Cargo.toml", "[package]");
    write(
        dir.path(),
        "solutions/own/Cargo.toml",
        "[package]\n[workspace]",
    );
    new(dir.path(), "t", RUST);
    assert_eq!(
        new(dir.path(), "own/v", RUST),
        "created solutions/own/src/bin/own-v.rs"
    );
    assert!(read(dir.path(), "solutions/Cargo.toml").contains(r#"members = ["old", "t"]"#));
}

#[test]
fn a_declared_bin_is_kept() {
    let dir = tree(&["solutions/t/mine.rs"]);
    write(
        dir.path(),
        "solutions/t/Cargo.toml",
        "[[bin]]\nname = 't-v'\npath = 'mine.rs'",
    );
    assert_eq!(new(dir.path(), "t/v", RUST), "kept solutions/t/mine.rs");
}
