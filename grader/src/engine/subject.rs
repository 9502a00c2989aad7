//! A solution while it is being judged, as its runs on all the workers share it.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;

use super::Engine;
use super::assignment::Assignment;
use super::case_runner::{CaseRunner, NotRun};
use super::judged::FAILURES_WITH_DETAILS;
use super::reuse::Reuse;
use crate::base::terms::{Reason, Verdict};
use crate::model::plan::Case;
use crate::model::results::CaseResult;
use crate::os::lock;

/// A solution that is being judged.
pub struct Subject<'a> {
    pub assignment: &'a Assignment<'a>,
    pub reuse: Option<&'a Reuse>,
    /// Absent when every result is reused, so that nothing was built.
    pub runner: Option<Result<CaseRunner<'a>, NotRun>>,
    /// The places of the solution's earliest runs that are known to have failed.
    pub failures: Mutex<BTreeSet<usize>>,
    /// The place of the earliest run that is known to end the solution under `--first-failure`.
    pub end: AtomicUsize,
}

#[derive(Clone, Copy)]
pub struct RunIndex {
    pub subject: usize,
    /// The run's place among the subject's assigned cases.
    pub place: usize,
}

impl Subject<'_> {
    /// The case, and its number.
    pub fn case(&self, place: usize) -> (&Case, usize) {
        let index = self.assignment.cases[place];
        (&self.assignment.task.cases[index], index + 1)
    }

    pub fn not_run(&self, place: usize, verdict: Verdict) -> CaseResult {
        let (case, number) = self.case(place);
        CaseResult {
            reason: (verdict == Verdict::CompileError).then_some(Reason::Compile),
            ..CaseResult::not_run(&case.name, number, verdict)
        }
    }

    pub fn not_run_because(&self) -> Option<&NotRun> {
        self.runner.as_ref()?.as_ref().err()
    }

    /// The warnings of the solution's latest build, even if nothing had to be built or run.
    pub fn warnings(&self, engine: &Engine) -> Option<String> {
        let target = engine.target(self.assignment.solution);
        let warnings = match &self.runner {
            Some(runner) => runner.as_ref().ok()?.program.warnings.clone(),
            None => engine.builder.known(&target)?.warnings,
        };
        Some(warnings).filter(|words| !words.is_empty())
    }

    /// The count may still rise, through runs that other jobs have not finished.
    pub fn failures_before(&self, place: usize) -> usize {
        lock(&self.failures).range(..place).count()
    }

    pub fn add_failure(&self, place: usize) {
        let mut failures = lock(&self.failures);
        failures.insert(place);
        if failures.len() > FAILURES_WITH_DETAILS {
            failures.pop_last();
        }
    }
}
