//! `--cached`

use std::fs;
use std::process::Command;

use crate::support::{Outcome, Project, SUM_C, c_program, lacks};

fn project() -> Project {
    let project = Project::sum();
    let biased =
        "#include \"../../lib/bias.h\"\n".to_owned() + &SUM_C.replace("a + b", "a + b + BIAS");
    project
        .case("sum/2", "5 2\n", "7\n")
        .write("judge.toml", "[limits]\ntime = 20\n")
        .write("lib/bias.h", "#define BIAS 0\n")
        .write("solutions/sum/biased.c", biased)
        .write("solutions/sum/plain.c", SUM_C);
    project.run(&["--cached"]).exits(0).omits("(cached)");
    project
}

/// The runs that were really done, as `variant:case`.
fn fresh(outcome: &Outcome) -> String {
    let mut runs = Vec::new();
    for solution in outcome.json["solutions"].as_array().unwrap() {
        let cases = solution["cases"].as_array().unwrap().iter();
        let fresh = cases.filter(|case| case["cached"] != true);
        runs.extend(fresh.map(|case| format!("{}:{}", solution["name"], case["name"])));
    }
    runs.join(" ").replace('"', "")
}

/// At another path, with new times and inodes, and without the files' modes.
fn clone_of(project: &Project) -> Project {
    let clone = Project::empty();
    let mut copy = Command::new("cp");
    copy.args(["-r", "--no-preserve=mode", "."])
        .arg(&clone.root);
    Outcome::of(copy.current_dir(&project.root)).exits(0);
    clone
}

const ALL: &str = "biased.c:1 biased.c:2 plain.c:1 plain.c:2";

#[test]
fn a_fresh_clone_builds_and_runs_only_what_has_changed() {
    let project = project();
    let before = project.judge(&[]);
    assert_eq!(fresh(&before), ALL);
    let clone = clone_of(&project);
    drop(project);
    // Nothing is built, so it does not matter that the programs are gone.
    for program in crate::build::stale::files_named(&clone, "program.bin") {
        fs::remove_file(program).unwrap();
    }
    let outcome = clone.judge(&["--cached"]).exits(0).omits("Compiling");
    let outcome = outcome.says(" KB] (cached)").says("4 of 4 results");
    assert_eq!(fresh(&outcome), "");
    let hashes = |outcome: &Outcome| {
        [
            outcome.json["plan_hash"].clone(),
            outcome.solution("biased.c")["source_hash"].clone(),
        ]
    };
    assert_eq!(hashes(&outcome), hashes(&before));

    clone.write("lib/bias.h", "#define BIAS 1\n");
    let outcome = clone
        .judge(&["--cached"])
        .exits(1)
        .omits("Compiling solutions/sum/plain.c");
    assert_eq!(fresh(&outcome), "biased.c:1 biased.c:2");
    let outcome = clone
        .judge(&["--cached"])
        .exits(1)
        .says("Difference at line 1");
    assert_eq!(fresh(&outcome), "");
}

#[test]
fn a_restored_build_runs_on_a_new_case() {
    let clone = clone_of(&project());
    let outcome = clone.case("sum/0", "0 0\n", "0\n").judge(&["--cached"]);
    assert_eq!(
        fresh(&outcome.exits(0).omits("Compiling")),
        "biased.c:0 plain.c:0"
    );
}

#[test]
fn whatever_bears_on_a_run_is_in_its_key() {
    let project = project();
    let rerun = |args: &[&str]| fresh(&project.judge(&[&["--cached"], args].concat()));
    project.write("cases/sum/2.out", "8\n");
    assert_eq!(rerun(&[]), "biased.c:2 plain.c:2");
    for args in [
        &["--memory", "32"][..],
        &["--sandbox", "off"],
        &["--file", "x"],
        &["--time-scale", "2"],
    ] {
        assert_eq!(rerun(args), ALL, "{args:?}");
    }
    project
        .write("check.c", "int main(void) { return 0; }")
        .write("data/words", "");
    let mut settings = project.read("judge.toml");
    for line in [
        "[languages.c]\nflags = '-O1'",
        "memory_allowance = 1",
        "read = ['data']",
        "[tasks.sum]\ncompare = 'exact'",
        "checker = { program = 'check.c', protocol = 'testlib' }",
    ] {
        settings += &format!("{line}\n");
        project.write("judge.toml", &settings);
        assert_eq!([rerun(&[]), rerun(&[])], [ALL, ""], "{line}");
    }
    for (file, content) in [
        ("data/words", "more"),
        ("check.c", "int main(void) { return 1; }"),
    ] {
        project.write(file, content);
        assert_eq!(rerun(&[]), ALL, "{file}");
    }
    project.write(
        "judge.toml",
        settings + "expect = { 'plain.c' = 'WA', 'biased.c' = 'WA' }",
    );
    assert_eq!(fresh(&project.judge(&["--cached"]).exits(0)), "");
}

#[test]
fn the_compiler_is_in_the_key_by_its_content() {
    let project = Project::sum();
    let wrapper = project.root.with_file_name("cc");
    project
        .write("judge.toml", format!("languages.c.tool = {wrapper:?}"))
        .write(
            "solutions/sum/a.c",
            c_program("", r#"printf("%d\n", SUM);"#),
        );
    for (sum, verdict, is_reused) in [(3, "AC", false), (3, "AC", true), (4, "WA", false)] {
        let script =
            format!("printf '#!/bin/sh\nexec gcc -DSUM={sum} \"$@\"\n' > \"$0\"; chmod +x \"$0\"");
        Outcome::of(Command::new("sh").args(["-c", &script]).arg(&wrapper)).exits(0);
        let outcome = project.judge(&["--cached"]).gives("a.c", verdict, "");
        assert_eq!(fresh(&outcome).is_empty(), is_reused);
    }
}

#[test]
fn a_checkers_module_is_in_the_key() {
    if lacks("python3") {
        return;
    }
    let project = Project::sum();
    project
        .write(
            "judge.toml",
            "tasks.sum.checker = { program = 'check.py', protocol = 'testlib' }",
        )
        .write("check.py", "from rules.own import STATUS; exit(STATUS)")
        .write("rules/own.py", "STATUS = 0")
        .write("solutions/sum/a.c", SUM_C);
    project.run(&["--cached"]).exits(0);
    project.write("solutions/sum/b.py", "print(3)");
    assert_eq!(fresh(&project.judge(&["--cached"]).exits(0)), "b.py:1");
    project
        .write("rules/own.py", "STATUS = 1")
        .run(&["--cached"])
        .exits(1);
}

#[test]
fn a_cargo_bin_is_reused_in_a_clone_and_not_once_its_manifest_changes() {
    let project = Project::sum();
    let manifest = "[package]\nname = 'sum'\n[workspace]\n";
    let main = r#"fn main() { println!("{}", 3 + cfg!(debug_assertions) as u8); }"#;
    project
        .write("solutions/sum/Cargo.toml", manifest)
        .write("solutions/sum/src/main.rs", main);
    project.run(&["--cached"]).exits(0);
    let clone = clone_of(&project);
    fs::remove_dir_all(clone.root.join(".grader/cargo")).unwrap();
    assert_eq!(fresh(&clone.judge(&["--cached"]).exits(0)), "");
    assert!(!clone.root.join(".grader/cargo").exists());
    clone.write(
        "solutions/sum/Cargo.toml",
        manifest.to_owned() + "[profile.release]\ndebug-assertions = true",
    );
    clone.judge(&["--cached"]).gives("sum", "WA", "");
}

#[test]
fn a_damaged_cache_is_a_miss() {
    let project = project();
    project.write("cases/sum/2.out", "8\n");
    type Damage = fn(Vec<u8>) -> Vec<u8>;
    let forges: Damage = |mut bytes| {
        while let Some(at) = bytes.windows(4).position(|window| window == b"\"WA\"") {
            bytes[at + 1..at + 3].copy_from_slice(b"AC");
        }
        bytes
    };
    for damage in [
        forges,
        |bytes| bytes[..bytes.len() / 2].to_vec(),
        |_| Vec::new(),
    ] {
        project.run(&["--cached"]).exits(1);
        let entries = walkdir::WalkDir::new(project.root.join(".grader/results")).into_iter();
        for file in entries
            .flatten()
            .filter(|entry| entry.file_type().is_file())
        {
            fs::write(file.path(), damage(fs::read(file.path()).unwrap())).unwrap();
        }
        assert_eq!(fresh(&project.judge(&["--cached"]).exits(1)), ALL);
    }
}

#[test]
fn it_goes_with_first_failure_and_shards_and_not_with_compare() {
    let project = project();
    project.run(&["compare", "sum", "--cached"]).exits(2);
    assert_eq!(
        fresh(&project.judge(&["--cached", "--shard=2/2"]).exits(0)),
        ""
    );
    project
        .write("cases/sum/1.out", "0\n")
        .write("cases/sum/2.out", "0\n");
    let args = ["--cached", "--first-failure"];
    project.run(&args).exits(1);
    let outcome = project.judge(&args).exits(1);
    assert_eq!(outcome.solution("plain.c")["cases"][1]["verdict"], "SKIP");
    assert_eq!(outcome.case("plain.c")["cached"], true);
    assert_eq!(fresh(&project.judge(&["--cached"])), "biased.c:2 plain.c:2");
}

#[test]
fn a_bin_that_may_read_anything_as_it_builds_is_never_reused() {
    let manifest = "[package]\nname = 'own'\nedition = '2021'\nversion = '0.1.0'\n";
    for (more, sum) in [
        ("build = 'make.rs'\n", "3"),
        ("", r#"option_env!("SUM").unwrap_or("3")"#),
    ] {
        let project = Project::sum();
        project
            .write(
                "solutions/sum/Cargo.toml",
                format!("{manifest}{more}[workspace]"),
            )
            .write("solutions/sum/make.rs", "fn main() {}")
            .write(
                "solutions/sum/src/main.rs",
                format!(r#"fn main() {{ println!("{{}}", {sum}); }}"#),
            );
        project.run(&["--cached", "sum/own"]).exits(0);
        project
            .run(&["--cached", "sum/own"])
            .exits(0)
            .omits("(cached)");
    }
}
