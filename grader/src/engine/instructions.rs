//! Counts a run's instructions with Valgrind, in a second run that decides no verdict.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};

use super::attempt::RunOverrides;
use super::case_runner::CaseRunner;
use crate::base::streams::Captured;
use crate::base::terms::{Limits, MIB, Role};
use crate::base::text::RealPath;
use crate::model::plan::{Case, Source};
use crate::model::results::Note;
use crate::os::{self, Sandbox, Worker};

const COUNTS_FILE: &str = "cachegrind.counts";
const SLOWDOWN: u32 = 100;

pub struct Counter {
    command: Vec<OsString>,
    readable: Vec<PathBuf>,
}

impl Counter {
    pub fn find() -> Result<Self> {
        let valgrind = which::which("valgrind").ok().context(
            "--instructions needs `valgrind` on PATH; on Debian or Ubuntu, `apt install valgrind`",
        )?;
        let prefix = valgrind
            .real_path()?
            .ancestors()
            .nth(2)
            .map(PathBuf::from)
            .unwrap_or_default();
        // Debian's `valgrind` is a shell script, which needs the system's programs and libraries.
        let readable = ["bin", "lib", "libexec"]
            .map(|folder| prefix.join(folder))
            .into_iter()
            .chain(["/bin", os::OWN_MEMORY_MAP].map(PathBuf::from));
        let flags = [
            "--tool=cachegrind",
            "--cache-sim=no",
            "--vgdb=no",
            "--quiet",
            &format!("--cachegrind-out-file={COUNTS_FILE}"),
        ];
        Ok(Self {
            command: [valgrind.into()]
                .into_iter()
                .chain(flags.map(OsString::from))
                .collect(),
            readable: readable.collect(),
        })
    }

    /// The count, or why there is none. A program that fails only under Valgrind, as one with
    /// AVX-512 does, keeps its verdict.
    pub fn count(
        &self,
        sandbox: &Sandbox,
        worker: &mut dyn Worker,
        runner: &CaseRunner,
        case: &Case,
    ) -> Result<Result<u64, Note>> {
        if runner.program.language.is_jvm() {
            return Ok(Err(Note::NoCountOnJvm));
        }
        if runner.task.most_passes().is_some()
            || matches!(runner.solution.source, Source::Answers(_))
        {
            return Ok(Err(Note::NoCountWithoutOneRun));
        }
        let usual = runner.limits;
        let patience = usual.time.max(Duration::from_secs(1)) * SLOWDOWN;
        let stack = format!("--main-stacksize={}", usual.stack.max(MIB));
        let access = sandbox.access(
            [&runner.program.readable[..], &self.readable].concat(),
            None,
        );
        let overrides = RunOverrides {
            stop_at: Some(Limits {
                time: patience,
                wall: usual.wall + patience,
                memory: 2 * usual.memory + 1024 * MIB,
                stack: usual.stack,
                output: usual.output + 64 * MIB,
            }),
            wrapper: &[&self.command[..], &[stack.into()]].concat(),
            access: access.as_ref(),
            ..RunOverrides::default()
        };
        let attempt = runner.perform(worker, case.into(), overrides)?;
        let total = worker
            .take_file(Role::Solution, COUNTS_FILE)?
            .and_then(read_total);
        let run = &attempt.run;
        let cause = || match total.is_none() && run.stopped.is_none() {
            true => format!("no counts were left\n{}", run.stderr.last_lines(8)),
            false => attempt.finding.to_string(),
        };
        Ok(
            (total.filter(|_| run.succeeded())).ok_or_else(|| Note::FailedUnderValgrind {
                case: case.name.clone(),
                cause: cause().trim_end().to_owned(),
            }),
        )
    }
}

fn read_total(counts: Captured) -> Option<u64> {
    let counts = counts.content().head(usize::MAX).ok()?;
    let counts = String::from_utf8_lossy(&counts);
    let mut lines = counts.lines().rev();
    lines.find_map(|line| line.strip_prefix("summary: ")?.trim().parse().ok())
}
