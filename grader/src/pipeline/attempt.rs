//! One solution on one case: runs it and judges it.

use std::fs::File;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use walkdir::WalkDir;

use super::{Contestant, Referee};
use crate::check::{self, Mismatch};
use crate::files::open_case;
use crate::judge::{self, Finding, Setting};
use crate::plan::{Case, Comparison, Io, KIB, Limits};
use crate::results::{CaseResult, Reason, Verdict};
use crate::run::{self, Execution, Job, Log, Status, Worker};
use crate::sys;

/// A run that has been judged.
pub struct Attempt {
    pub run: Execution,
    pub finding: Finding,
    pub used_stdout: bool,
    pub(super) mismatch: Option<Mismatch>,
    pub(super) transcript: Option<Log>,
    /// The files that the case put in its folder.
    pub(super) provided: Vec<PathBuf>,
}

/// How one run differs from the contestant's usual one.
#[derive(Clone, Copy, Default)]
pub struct Manner<'a> {
    /// Where to stop it, if not at its limits.
    pub stop_at: Option<Limits>,
    /// A command to run it under, and what the two may read.
    pub wrapper: Option<(
        &'a [std::ffi::OsString],
        Option<&'a std::sync::Arc<run::Access>>,
    )>,
    pub traced: bool,
}

impl Contestant<'_> {
    /// Runs it and judges its output.
    pub fn attempt(&self, worker: &mut Worker, case: &Case, manner: Manner) -> Result<Attempt> {
        let mut attempt = self.perform(worker, case, manner)?;
        if self.may_have_overflowed(&attempt.run) {
            // Only a second run, traced, can tell a full stack from a stray pointer.
            self.trace(worker, case, &mut attempt.run);
            if attempt.finding.reason != Some(Reason::Checker) {
                attempt.finding = self.fault(&attempt.run).unwrap_or(attempt.finding);
            }
        }
        if attempt.finding.verdict == Verdict::Accepted {
            self.verify(worker, case, &mut attempt)?;
        }
        if attempt.finding.verdict == Verdict::WrongAnswer
            && attempt.run.succeeded()
            && let Some(finding) = judge::dead_thread(&attempt.run, &self.setting())
        {
            (attempt.finding, attempt.mismatch) = (finding, None);
        }
        Ok(attempt)
    }

    /// Runs it. The finding is AC when only the output is left to judge.
    pub fn perform(&self, worker: &mut Worker, case: &Case, manner: Manner) -> Result<Attempt> {
        let input_name = (self.io != Io::Stdio).then(|| format!("{}.in", self.file));
        worker.solution.prepare(input_name.as_deref())?;
        let provided = self.provide_files(worker, case)?;
        let (wrapper, access) = manner.wrapper.unwrap_or((&[], self.access.as_ref()));
        let mut args = [wrapper, &self.args].concat();
        args.extend(
            case.options
                .iter()
                .flat_map(|options| &options.solution_args)
                .map(Into::into),
        );
        let job = Job {
            env: &self.program.env,
            access,
            traced: manner.traced,
            ..Job::new(args, manner.stop_at.unwrap_or(self.limits))
        };
        if let Some(interactor) = &self.referees.interactor {
            return self.converse(worker, case, &job, interactor, provided);
        }

        let input = open_case(&case.input, self.is_text()).and_then(sys::sealed_copy);
        let input = input.with_context(|| format!("cannot read {}", case.input.display()))?;
        let (stdin, named_input) = (
            (self.io != Io::Files).then_some(&input),
            input_name.and(Some(&input)),
        );
        let mut run = worker.solution.run(&Job {
            stdin,
            named_input,
            ..job
        })?;
        let output_name = format!("{}.out", self.file);
        let output = run
            .files
            .iter()
            .find(|name| **name == *output_name)
            .map(|name| worker.solution.folder().join(name));
        let output = output.filter(|path| {
            self.io != Io::Stdio && path.metadata().is_ok_and(|file| file.len() > 0)
        });
        match &output {
            Some(path) => run.stdout.adopt(path)?,
            None if self.io == Io::Files => run.stdout.clear(),
            None => {}
        }
        let finding = self.fault(&run).unwrap_or(Finding::ACCEPTED);
        let used_stdout = output.is_none() && run.stdout.len() > 0;
        Ok(Attempt {
            run,
            finding,
            used_stdout,
            mismatch: None,
            transcript: None,
            provided,
        })
    }

    fn converse(
        &self,
        worker: &mut Worker,
        case: &Case,
        job: &Job,
        interactor: &Referee,
        provided: Vec<PathBuf>,
    ) -> Result<Attempt> {
        let mut talker = interactor.job(&mut worker.helper, case, self.is_text(), None)?;
        // It must outlast a solution that says nothing.
        talker.limits.wall += job.limits.wall;
        let dialogue = run::converse(worker, job, &talker, |status| {
            judge::accepts(interactor.helper.protocol, status)
        })?;
        let mut run = dialogue.solution;
        let ruling = interactor.ruling("interactor", &worker.helper, &dialogue.interactor);
        let finding = judge::of_dialogue(ruling, self.fault(&run), dialogue.interactor_ended_first);
        Referee::take_result(&worker.helper, &mut run.stdout)?;
        Ok(Attempt {
            run,
            finding,
            used_stdout: false,
            mismatch: None,
            transcript: Some(dialogue.transcript),
            provided,
        })
    }

    fn verify(&self, worker: &mut Worker, case: &Case, attempt: &mut Attempt) -> Result<()> {
        for checker in &self.referees.checkers {
            let ruling = checker.check(
                &mut worker.helper,
                case,
                self.is_text(),
                &mut attempt.run.stdout,
            )?;
            // A rejection takes back what the interactor or an earlier checker gave.
            let earlier = (attempt.finding.award).filter(|_| ruling.verdict == Verdict::Accepted);
            attempt.finding = Finding {
                award: ruling.award.or(earlier),
                ..ruling
            };
            if attempt.finding.verdict != Verdict::Accepted {
                break;
            }
        }
        let is_decided = !self.referees.checkers.is_empty() || self.referees.interactor.is_some();
        if let Some(answer) = case.answer.as_ref().filter(|_| !is_decided) {
            let comparison = case
                .options
                .as_ref()
                .and_then(|options| options.comparison)
                .unwrap_or(self.task.comparison);
            let mismatch = check::compare(attempt.run.stdout.output(), answer, comparison);
            attempt.mismatch =
                mismatch.with_context(|| format!("cannot read {}", answer.display()))?;
        }
        if let Some(mismatch) = &attempt.mismatch {
            attempt.finding = Finding::new(
                Verdict::WrongAnswer,
                Reason::Mismatch,
                mismatch.message.clone(),
            );
        }
        Ok(())
    }

    fn provide_files(&self, worker: &mut Worker, case: &Case) -> Result<Vec<PathBuf>> {
        let mut provided = Vec::new();
        for folder in case.options.iter().flat_map(|options| &options.files) {
            for entry in WalkDir::new(folder).follow_links(true) {
                let entry = entry?;
                if entry.file_type().is_file() {
                    provided.push(entry.path().strip_prefix(folder)?.to_owned());
                    worker
                        .solution
                        .provide(&provided[provided.len() - 1], File::open(entry.path())?)?;
                }
            }
        }
        for (place, path) in self
            .program
            .data_files
            .iter()
            .filter(|(place, _)| !provided.contains(place))
            .collect::<Vec<_>>()
        {
            worker.solution.provide(place, File::open(path)?)?;
            provided.push(place.clone());
        }
        Ok(provided)
    }

    /// Rust's runtime may catch the fault, say so, and abort.
    pub(super) fn may_have_overflowed(&self, run: &Execution) -> bool {
        let faulted = run.status == Status::Signalled(libc::SIGSEGV)
            || run.stderr.contains("has overflowed its stack");
        faulted && self.program.language.is_native()
    }

    /// Adds what a traced run shows. Where tracing is forbidden, nothing is added.
    pub(super) fn trace(&self, worker: &mut Worker, case: &Case, run: &mut Execution) {
        let stop_at = Some(Limits {
            time: 2 * self.limits.time,
            memory: 2 * self.limits.memory,
            stack: self.limits.stack,
            ..self.limits
        });
        if let Ok(traced) = self.perform(
            worker,
            case,
            Manner {
                traced: true,
                stop_at,
                wrapper: None,
            },
        ) {
            run.trace = traced.run.trace;
            run.refusals.extend(
                traced
                    .run
                    .refusals
                    .into_iter()
                    .filter(|refusal| matches!(refusal, run::Refusal::File(_))),
            );
        }
    }

    fn fault(&self, run: &Execution) -> Option<Finding> {
        judge::fault(run, &self.setting())
    }

    fn setting(&self) -> Setting<'_> {
        Setting {
            limits: self.limits,
            program: &self.program,
            machine_memory: sys::total_memory(),
            machine_stack: sys::largest_stack(),
        }
    }

    pub fn is_text(&self) -> bool {
        self.task.comparison != Comparison::Exact
    }
}

impl Attempt {
    /// The result, with figures and without details.
    pub fn result(&self, case: &Case, number: usize) -> CaseResult {
        let milliseconds = |time: Duration| Some(time.as_nanos() as f64 / 1e6);
        CaseResult {
            reason: self.finding.reason,
            message: self.finding.message.clone(),
            award: self.finding.award,
            cpu_ms: milliseconds(self.run.cpu),
            wall_ms: milliseconds(self.run.wall),
            memory_kb: Some(self.run.peak_memory / KIB),
            ..CaseResult::not_run(&case.name, number, self.finding.verdict)
        }
    }
}
