//! Counts a run's instructions with Valgrind, in a second run that decides no verdict.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::{Contestant, Manner, Pipeline, lock};
use crate::plan::{Case, Limits, MIB};
use crate::run::Worker;

const COUNTS_FILE: &str = "cachegrind.counts";
const SLOWDOWN: u32 = 100;

pub struct Counter {
    command: Vec<OsString>,
    readable: Vec<PathBuf>,
    /// By task and variant, the first run that passed natively and failed under Valgrind.
    failures: Mutex<HashMap<(String, String), String>>,
}

impl Counter {
    pub fn find() -> Result<Self> {
        let valgrind = which::which("valgrind").ok().context(
            "--instructions needs `valgrind` on PATH; on Debian or Ubuntu, `apt install valgrind`",
        )?;
        let prefix = valgrind
            .canonicalize()?
            .ancestors()
            .nth(2)
            .map(PathBuf::from)
            .unwrap_or_default();
        // Debian's is a shell script.
        let readable = ["bin", "lib", "libexec"]
            .map(|folder| prefix.join(folder))
            .into_iter()
            .chain(["/bin", crate::sys::PROCESSES].map(PathBuf::from));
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
            failures: Mutex::default(),
        })
    }

    /// Why this solution lacks a count, if it does.
    pub fn obstacle(&self, contestant: &Contestant) -> Option<String> {
        if contestant.program.language.is_jvm() {
            let why = "no instruction count: the JVM compiles as it runs, so none would repeat";
            return Some(why.to_owned());
        }
        lock(&self.failures).get(&key(contestant)).cloned()
    }

    /// A program that fails only under Valgrind, as one with AVX-512 does, keeps its verdict.
    pub fn count(
        &self,
        pipeline: &Pipeline,
        worker: &mut Worker,
        contestant: &Contestant,
        case: &Case,
    ) -> Result<Option<u64>> {
        if contestant.program.language.is_jvm() {
            return Ok(None);
        }
        let own = contestant.limits;
        let patience = own.time.max(Duration::from_secs(1)) * SLOWDOWN;
        let memory = 2 * own.memory + 1024 * MIB;
        let limits = Limits {
            time: patience,
            wall: own.wall + patience,
            memory,
            stack: own.stack,
            output: own.output + 64 * MIB,
        };
        let command = [
            &self.command[..],
            &[format!("--main-stacksize={}", own.stack.max(MIB)).into()],
        ]
        .concat();
        let access = pipeline.sandbox.access(
            contestant
                .program
                .readable
                .iter()
                .chain(&self.readable)
                .cloned(),
        );
        let manner = Manner {
            stop_at: Some(limits),
            wrapper: Some((&command, access.as_ref())),
            traced: false,
        };
        let attempt = contestant.perform(worker, case, manner)?;
        let total = read_total(&worker.solution.folder().join(COUNTS_FILE));
        let run = &attempt.run;
        ensure!(
            total.is_some() || run.stopped.is_some(),
            "Valgrind could not count this run: {}",
            run.stderr.last_lines(8)
        );
        if run.succeeded() {
            return Ok(total);
        }
        lock(&self.failures)
            .entry(key(contestant))
            .or_insert_with(|| {
                let cause = attempt.finding.message.as_deref().unwrap_or("it failed");
                format!(
                    "no instruction count for test {}: under Valgrind, {cause}",
                    case.name
                )
            });
        Ok(None)
    }
}

fn key(contestant: &Contestant) -> (String, String) {
    (
        contestant.task.name.clone(),
        contestant.solution.name.clone(),
    )
}

fn read_total(path: &Path) -> Option<u64> {
    // The solution could have left a pipe or a link in its place.
    path.symlink_metadata().ok().filter(|file| file.is_file())?;
    let counts = std::fs::read(path).ok()?;
    let counts = String::from_utf8_lossy(&counts);
    let mut lines = counts.lines().rev();
    lines.find_map(|line| line.strip_prefix("summary: ")?.trim().parse().ok())
}
