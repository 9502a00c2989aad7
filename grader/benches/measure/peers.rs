//! Other judges, from PyPI and crates.io, kept under `target/`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::fixture::{Fixture, succeed};

/// `oj` imports `distutils`, which newer Pythons have only through setuptools.
const PACKAGES: [&str; 3] = [
    "online-judge-tools==11.5.1",
    "competitive-verifier==4.2.2",
    "setuptools",
];
const PAHCER: &str = "pahcer@0.3.1";

fn installed(program: &str) -> Result<PathBuf> {
    let environment = Path::new(env!("CARGO_TARGET_TMPDIR")).join("peers");
    let path = environment.join("bin").join(program);
    if !path.exists() {
        succeed(
            Command::new("python3")
                .args(["-m", "venv"])
                .arg(&environment),
        )
        .context("the peers need python3 with venv")?;
        succeed(
            Command::new(environment.join("bin/pip"))
                .arg("install")
                .args(PACKAGES),
        )?;
    }
    Ok(path)
}

/// `oj test`. A fresh entry in its cache keeps it from looking for updates.
pub fn oj(fixture: &Fixture, program: &str, cases: &str, args: &[&str]) -> Result<Command> {
    let checked =
        json!({ "time": SystemTime::UNIX_EPOCH.elapsed()?.as_secs(), "version": "0.0.0" });
    let cache = json!({ "online-judge-tools": checked, "online-judge-api-client": checked });
    fixture.write("cache/online-judge-tools/pypi.json", cache.to_string())?;
    let mut command = fixture.command(installed("oj")?, &["test", "-c", program, "-d", cases]);
    command
        .args(args)
        .env("XDG_CACHE_HOME", fixture.path("cache"));
    Ok(command)
}

/// `competitive-verifier verify`, on local cases. It has no parallel jobs.
pub fn verifier(fixture: &Fixture, program: &str, cases: &str) -> Result<Command> {
    let source = format!("{}.c", program.trim_start_matches("./"));
    let plan = json!({ "files": { &source: { "verification": [{ "type": "local", "command": program, "input": cases }] } } });
    let file = format!("{source}.json");
    fixture.write(&file, plan.to_string())?;
    // The verifier dates a file by its last commit.
    succeed(&mut fixture.command("git", &["init", "-q"]))?;
    Ok(fixture.command(
        installed("competitive-verifier")?,
        &["verify", "--check-error", "--verify-json", &file],
    ))
}

/// `pahcer run`, of `./a` on the cases in `tools/in/`. `scorer` is the command that starts `vis`.
pub fn pahcer(fixture: &Fixture, cases: usize, jobs: usize, scorer: &[&str]) -> Result<Command> {
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("pahcer");
    let program = root.join("bin/pahcer");
    if !program.exists() {
        let install = ["install", "--locked", PAHCER, "--root"];
        succeed(Command::new(env!("CARGO")).args(install).arg(&root))?;
    }
    let mut words = scorer[1..].to_vec();
    words.extend(["in/{SEED04}.txt", "out/{SEED04}.txt"]);
    let (file, scorer) = (format!("pahcer-{}.toml", words.len()), scorer[0]);
    let settings = format!(
        r#"general.version = "0.3.1"
[problem]
problem_name = "tour"
objective = "Min"
score_regex = '(?m)^\s*Score\s*=\s*(?P<score>\d+)\s*$'
[test]
start_seed = 0
end_seed = {cases}
threads = {jobs}
out_dir = "pahcer"
compile_steps = []
test_steps = [
    {{ program = "./a", args = [], stdin = "tools/in/{{SEED04}}.txt", stdout = "tools/out/{{SEED04}}.txt", measure_time = true }},
    {{ program = {scorer:?}, args = {words:?}, current_dir = "tools", measure_time = false }},
]
"#
    );
    fixture.write(&file, settings)?;
    let args = ["run", "--setting-file", &file];
    // Its exit status does not tell whether any case was scored.
    let said = fixture.command(&program, &args).output()?.stdout;
    let has_scored_all =
        String::from_utf8_lossy(&said).contains(&format!("{cases} / {cases}\nMax"));
    ensure!(has_scored_all, "pahcer did not score every case");
    Ok(fixture.command(program, &args))
}
