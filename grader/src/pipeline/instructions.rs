//! Counts a run's instructions with Valgrind, in a second run that decides no verdict.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{Contestant, Manner, Pipeline};
use crate::plan::{Case, Limits, MIB};
use crate::run::Worker;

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
            .canonicalize()?
            .ancestors()
            .nth(2)
            .map(PathBuf::from)
            .unwrap_or_default();
        // Debian's is a shell script.
        let readable = ["bin", "lib", "libexec"]
            .map(|folder| prefix.join(folder))
            .into_iter()
            .chain(["/bin", "/proc"].map(PathBuf::from));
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

    /// Why this solution gets no count, if it does not.
    pub fn obstacle(contestant: &Contestant) -> Option<String> {
        contestant.program.language.is_jvm().then(|| {
            "no instruction count: the JVM compiles as it runs, so none would repeat".to_owned()
        })
    }

    pub fn count(
        &self,
        pipeline: &Pipeline,
        worker: &mut Worker,
        contestant: &Contestant,
        case: &Case,
    ) -> Result<Option<u64>> {
        if Self::obstacle(contestant).is_some() {
            return Ok(None);
        }
        let own = contestant.limits;
        let patience = own.time.max(std::time::Duration::from_secs(1)) * SLOWDOWN;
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
        let run = contestant.perform(worker, case, manner)?.run;

        let counts = std::fs::read(worker.solution.folder().join(COUNTS_FILE)).unwrap_or_default();
        let total = String::from_utf8_lossy(&counts)
            .lines()
            .rev()
            .find_map(|line| line.strip_prefix("summary: ")?.trim().parse().ok());
        let total = total.filter(|_| run.succeeded());
        total.map(Some).with_context(|| {
            format!(
                "Valgrind could not count this run: {}",
                run.stderr.last_lines(8)
            )
        })
    }
}
