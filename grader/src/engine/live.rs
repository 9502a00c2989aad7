//! Runs a solution for a person to watch, or under a debugger. Its output is not judged.

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};

use super::attempt::{CaseData, RunOverrides};
use super::case_runner::CaseRunner;
use crate::base::streams::{Captured, Content};
use crate::base::terms::{Limits, MIB, Role, Verdict};
use crate::build::DataFile;
use crate::engine::judge::hints;
use crate::model::plan::Io;
use crate::model::results::CaseResult;
use crate::os::{Job, Live, Provided, Worker};

const DEBUGGER_TIME: Duration = Duration::from_secs(24 * 3600);
const DEBUGGER_MEMORY: u64 = 2048 * MIB;
const DEBUGGER_OUTPUT: u64 = 1024 * MIB;

pub struct LiveRun {
    /// The verdict is AC for any clean run.
    pub result: CaseResult,
    /// What the program wrote to the task's output file.
    pub file: Captured,
}

impl CaseRunner<'_> {
    /// Without a case, the program reads the grader's standard input.
    pub fn live(&self, worker: &mut dyn Worker, case: Option<CaseData>) -> Result<LiveRun> {
        let overrides = |live| RunOverrides {
            live: Some(live),
            is_unchecked: true,
            ..RunOverrides::default()
        };
        let data = case.unwrap_or(CaseData::of_input(Content::bytes(b"")));
        // Input that was read live is gone, so only a case can be run again to detect a full stack.
        let mut attempt = match (case, self.task.keeps_bytes) {
            (Some(case), _) => self.attempt(worker, case, overrides(Live::Output))?,
            (None, true) => self.perform(worker, data, overrides(Live::Bytes))?,
            (None, false) => self.perform(worker, data, overrides(Live::Text))?,
        };
        let mut result = attempt.result("", 1);
        let hints = match result.verdict {
            Verdict::Accepted if attempt.run.stdout.len() > 0 => Vec::new(),
            Verdict::Accepted => Vec::from_iter(hints::wrong_files(
                &attempt.run,
                self.io,
                &self.files,
                &attempt.provided,
            )),
            _ => self.hints(worker, data, false, &mut attempt),
        };
        result.add_clauses(hints);
        let file = attempt.run.stdout;
        Ok(LiveRun { result, file })
    }

    /// Gives the terminal to gdb, and says whether gdb ended well. A debugger cannot work in the
    /// sandbox, so it is trusted as a helper is.
    pub fn debug(
        &self,
        worker: &mut dyn Worker,
        gdb: &Path,
        case: Option<CaseData>,
    ) -> Result<bool> {
        let data = self.as_seen(case.unwrap_or(CaseData::of_input(Content::bytes(b""))));
        let data_files = self.data_files(data)?;
        let mut files = Vec::from_iter(data_files.iter().map(DataFile::provided));
        files.extend(case.map(|_| Provided {
            place: self.files.input.clone().into(),
            content: Some(data.input),
        }));
        let given = self.args[1..]
            .iter()
            .map(|word| word.to_string_lossy().into_owned());
        let given = Vec::from_iter(
            given.chain(
                data.options
                    .iter()
                    .flat_map(|options| options.solution_args.clone()),
            ),
        );
        let mut line = shlex::try_join(given.iter().map(String::as_str))?;
        if case.is_some() && self.io != Io::Files {
            line += &format!(" < {}", shlex::try_quote(&self.files.input)?);
        }
        let program = self.args.first().context("the program has no command")?;
        let words = ["-q", "-ex", &format!("set args {line}")].map(OsString::from);
        let args = [&[gdb.into()], &words[..], std::slice::from_ref(program)].concat();
        // A sanitizer must abort to stop in the debugger. If it exited, the program would be gone.
        let stopping = [
            ("ASAN_OPTIONS", "detect_leaks=0:abort_on_error=1"),
            ("UBSAN_OPTIONS", "abort_on_error=1"),
        ];
        let mut env = self.program.env.clone();
        env.retain(|(name, _)| stopping.iter().all(|(replaced, _)| replaced != name));
        env.extend(stopping.map(|(name, value)| (name, value.into())));
        let limits = Limits {
            time: DEBUGGER_TIME,
            wall: DEBUGGER_TIME,
            memory: self.limits.memory + DEBUGGER_MEMORY,
            output: DEBUGGER_OUTPUT,
            ..self.limits
        };
        let job = Job {
            env: &env,
            files,
            live: Some(Live::Terminal),
            ..Job::new(Role::Helper, args, limits)
        };
        Ok(worker.run(&job)?.succeeded())
    }
}
