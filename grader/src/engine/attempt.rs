//! What goes into one run, and what comes of it.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::feedback::FeedbackFolder;
use crate::base::streams::{Captured, Content, Log};
use crate::base::terms::{KIB, Limits};
use crate::engine::check::Mismatch;
use crate::engine::judge::Finding;
use crate::model::plan::{Case, CaseOptions};
use crate::model::results::CaseResult;
use crate::os::{Access, Execution, Live, Tracing};

/// A case as a run needs it, whether or not it is on disk.
#[derive(Clone, Copy)]
pub struct CaseData<'a> {
    /// Absent for an input that is none of the task's cases.
    pub name: Option<&'a str>,
    pub input: Content<'a>,
    pub answer: Option<Content<'a>>,
    pub options: Option<&'a CaseOptions>,
    /// From the second pass on, what the previous pass has left.
    pub pass: Option<&'a Pass>,
}

/// A pass after the first.
pub struct Pass {
    pub(super) number: usize,
    pub(super) input: Captured,
    /// The validator's feedback folder, which lasts from pass to pass.
    pub(super) feedback: FeedbackFolder,
}

/// How a program is started.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Start {
    #[default]
    Cold,
    /// In a runtime that is already up, if [`super::Engine::warm_up`] has provided one.
    Warm,
}

/// How a run differs from an ordinary one.
#[derive(Clone, Copy, Default)]
pub struct RunOverrides<'a> {
    /// Where to stop the program, if not at its limits.
    pub stop_at: Option<Limits>,
    /// A command to run the program under.
    pub wrapper: &'a [OsString],
    pub access: Option<&'a Arc<Access>>,
    /// Variables to add to the program's environment. Each replaces any of the same name.
    pub env: &'a [(&'static str, OsString)],
    pub tracing: Option<Tracing>,
    pub needs_transcript: bool,
    /// There is no answer, so the output is not judged.
    pub is_unchecked: bool,
    pub live: Option<Live>,
    pub start: Start,
}

/// A run that has been judged.
pub struct Attempt {
    pub run: Execution,
    pub finding: Finding,
    pub(super) used_stdout: bool,
    pub(super) mismatch: Option<Mismatch>,
    pub transcript: Option<Log>,
    /// The files that the program found in its folder.
    pub(super) provided: Vec<PathBuf>,
    /// What each Kattis helper wrote.
    pub(super) feedback: Vec<FeedbackFolder>,
    /// Which of the messages that are expected of the solution were in that feedback.
    pub(super) messages_found: Option<Vec<String>>,
    /// The pass in which the run ended, unless that was the first.
    pub(super) pass: Option<Pass>,
    /// False for a ready-made answer, which has no figures.
    pub(super) was_run: bool,
    /// A warm run's figures are not for reports, and its failure counts only once a cold run has
    /// failed too.
    pub was_warm: bool,
}

impl<'a> CaseData<'a> {
    pub fn of_input(input: Content<'a>) -> Self {
        Self {
            input,
            answer: None,
            options: None,
            name: None,
            pass: None,
        }
    }
}

impl<'a> From<&'a Captured> for CaseData<'a> {
    fn from(input: &'a Captured) -> Self {
        Self::of_input(input.content())
    }
}

impl<'a> From<&'a Case> for CaseData<'a> {
    fn from(case: &'a Case) -> Self {
        Self {
            name: Some(&case.name),
            pass: None,
            input: Content::file(&case.input),
            answer: case.answer.as_deref().map(Content::file),
            options: case.options.as_deref(),
        }
    }
}

impl Attempt {
    pub(super) fn new(run: Execution, finding: Finding) -> Self {
        Self {
            run,
            finding,
            used_stdout: false,
            mismatch: None,
            transcript: None,
            provided: Vec::new(),
            feedback: Vec::new(),
            messages_found: None,
            pass: None,
            was_run: true,
            was_warm: false,
        }
    }

    pub fn cpu_ms(&self) -> f64 {
        milliseconds(self.run.cpu)
    }

    /// The result, with figures and without details.
    pub fn result(&self, name: &str, number: usize) -> CaseResult {
        let words = match &self.pass {
            Some(pass) if self.finding.reason().is_some() => {
                format!("in pass {}, {}", pass.number, self.finding)
            }
            _ => self.finding.to_string(),
        };
        CaseResult {
            reason: self.finding.reason(),
            message: Some(words).filter(|words| !words.is_empty()),
            award: self.finding.award(),
            messages_found: self.messages_found.clone(),
            cpu_ms: self.was_run.then(|| self.cpu_ms()),
            wall_ms: self.was_run.then(|| milliseconds(self.run.wall)),
            memory_kb: self.was_run.then_some(self.run.peak_memory / KIB),
            ..CaseResult::not_run(name, number, self.finding.verdict())
        }
    }
}

pub fn milliseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}
