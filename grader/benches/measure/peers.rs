//! Other judges, from PyPI, kept in a virtual environment under `target/`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use anyhow::{Context, Result};
use serde_json::json;

use crate::fixture::{Fixture, succeed};

/// `oj` imports `distutils`, which newer Pythons have only through setuptools.
const PACKAGES: [&str; 3] = [
    "online-judge-tools==11.5.1",
    "competitive-verifier==4.2.2",
    "setuptools",
];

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
