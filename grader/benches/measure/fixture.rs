//! Projects and programs to measure on.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use serde_json::Value;

pub const GRADER: &str = env!("CARGO_BIN_EXE_grader");

pub const SUM: &str = r#"#include <stdio.h>
int main(void) { long a, b; if (scanf("%ld %ld", &a, &b) != 2) return 1; printf("%ld\n", a + b); }
"#;

pub struct Fixture(tempfile::TempDir);

impl Fixture {
    pub fn new() -> Result<Self> {
        Ok(Self(tempfile::tempdir()?))
    }

    /// The task `sum`, with this many cases and a solution in C.
    pub fn sums(count: usize) -> Result<Self> {
        let fixture = Self::new()?;
        fixture.write("solutions/sum/sum.c", SUM)?;
        for case in 1..=count {
            fixture.write(format!("cases/sum/{case}.in"), format!("{case} 2\n"))?;
            fixture.write(format!("cases/sum/{case}.out"), format!("{}\n", case + 2))?;
        }
        Ok(fixture)
    }

    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> Result<()> {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap_or(&path))?;
        Ok(fs::write(path, content)?)
    }

    /// Builds `./<name>` as the grader would.
    pub fn compile(&self, name: &str, source: &str) -> Result<()> {
        let file = format!("{name}.c");
        self.write(&file, source)?;
        succeed(&mut self.command("gcc", &["-O2", "-o", name, &file, "-lm"]))
    }

    pub fn command(&self, program: impl AsRef<Path>, args: &[&str]) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .args(args)
            .current_dir(self.0.path())
            .stdin(Stdio::null());
        // Cargo sets this for a benchmark, and it would slow the start of every program but ours.
        command.env_remove("LD_LIBRARY_PATH");
        command
    }

    pub fn grader(&self, args: &[&str]) -> Command {
        self.command(GRADER, args)
    }

    pub fn judge(&self, args: &[&str]) -> Result<Value> {
        Ok(serde_json::from_slice(
            &self.grader(args).args(["--json", "-"]).output()?.stdout,
        )?)
    }

    /// The largest resident size among a command's processes, by GNU time.
    pub fn peak_kb(&self, program: &str, args: &[&str]) -> Result<f64> {
        let output = self
            .command("/usr/bin/time", &["-f", "%M", program])
            .args(args)
            .output()?;
        Ok(String::from_utf8(output.stderr)?
            .lines()
            .last()
            .unwrap_or_default()
            .parse()?)
    }
}

pub fn succeed(command: &mut Command) -> Result<()> {
    let output = command.output()?;
    ensure!(
        output.status.success(),
        "{command:?} failed:\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(())
}

/// One figure from each case of a result's first solution.
pub fn figures(result: &Value, field: &str) -> Vec<f64> {
    let cases = result["solutions"][0]["cases"]
        .as_array()
        .into_iter()
        .flatten();
    cases.filter_map(|case| case[field].as_f64()).collect()
}
