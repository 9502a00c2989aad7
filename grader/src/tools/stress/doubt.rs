//! Tells when the input or the reference is at fault, and not the solution.

use std::time::Duration;

use anyhow::Result;

use super::failure::Failure;
use super::origin::{Origin, Stage};
use super::setup::StressSetup;
use crate::base::streams::Captured;
use crate::base::terms::{KIB, Limits, Verdict};
use crate::build::BuildKind;
use crate::engine::{Attempt, CaseRunner, RunOverrides};
use crate::os::{Crash, Status, Worker};
use crate::tools::inputs::{Answer, said};
use crate::tools::trial::Trial;

/// What Python, Java and Rust print for an assertion that fails. C and C++ abort.
const ASSERTION_SIGNS: [&str; 3] = ["AssertionError", "assertion failed", "assertion `"];

/// The reference gave no answer that can be trusted.
pub struct NoAnswer {
    pub kind: Lapse,
    /// What befell the run, in a few words.
    pub finding: String,
    pub words: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Lapse {
    /// It ran out of time, memory or stack.
    RanOut,
    Assertion,
    Crash,
    /// It gave an answer, but the sanitizers stop it on the same input.
    Overrun,
}

/// Why an input is not held against the solution.
#[derive(Clone)]
pub struct Doubt {
    pub words: String,
    /// The reference crashed without rejecting the input, and a wrong reference can hide a wrong solution.
    pub is_fault_of_reference: bool,
}

impl NoAnswer {
    pub fn new(reference: &CaseRunner, Attempt { run, finding, .. }: &Attempt) -> Self {
        let (name, verdict) = (&reference.solution.name, finding.verdict());
        let is_too_deep = run.stderr.contains("RecursionError");
        let has_run_out =
            is_too_deep || matches!(verdict, Verdict::TimeLimit | Verdict::MemoryLimit);
        let has_asserted = run.status == Status::Crashed(Crash::Abort)
            || run.stderr.line_with(&ASSERTION_SIGNS).is_some();
        let (kind, said) = match has_run_out {
            true => (Lapse::RanOut, String::new()),
            false if has_asserted => (Lapse::Assertion, said(run)),
            false => (Lapse::Crash, said(run)),
        };
        Self {
            kind,
            finding: finding.to_string(),
            words: format!("the reference, {name}, got {verdict}: {finding}{said}"),
        }
    }

    /// Whether the cause may be this one input, and not how large the input is.
    pub fn is_crash(&self) -> bool {
        matches!(self.kind, Lapse::Assertion | Lapse::Crash)
    }

    pub fn doubt(&self, origin: &Origin, bytes: u64) -> Doubt {
        Doubt {
            words: self.words.clone(),
            is_fault_of_reference: self.kind != Lapse::Assertion && is_surely_small(origin, bytes),
        }
    }
}

/// Whether any brute force is meant for an input as small as this.
pub fn is_surely_small(origin: &Origin, bytes: u64) -> bool {
    origin.is_tiny && bytes <= KIB
}

impl StressSetup<'_> {
    /// A checker that rejects the reference's own output has not shown the variant to be wrong.
    pub fn checker_doubts_answer(
        &self,
        worker: &mut dyn Worker,
        trial: &Trial,
        failed: &Attempt,
    ) -> Result<Option<Doubt>> {
        let is_checkers = matches!(
            failed.finding.verdict(),
            Verdict::WrongAnswer | Verdict::JudgeError
        ) && trial.answer.is_some()
            && !self.task.checkers().is_empty();
        let Some(reference) = self.reference.as_ref().filter(|_| is_checkers) else {
            return Ok(None);
        };
        let finding = trial
            .attempt(worker, reference, RunOverrides::default())?
            .finding;
        let (name, verdict) = (&reference.solution.name, finding.verdict());
        Ok(
            matches!(verdict, Verdict::WrongAnswer | Verdict::JudgeError).then(|| Doubt {
                words: format!("the checker gives the reference, {name}, {verdict}: {finding}"),
                is_fault_of_reference: false,
            }),
        )
    }

    /// A brute force that is past the size of its arrays often gives a wrong answer, and no crash.
    /// Returns what the sanitizers say of that.
    pub fn overrun_of_reference(&self, failure: &Failure) -> Result<Option<NoAnswer>> {
        let is_open = failure.verdict() == Verdict::WrongAnswer
            && !is_surely_small(&failure.origin, failure.input.len())
            && (self.reference.as_ref())
                .is_some_and(|reference| self.sanitizers_tell_more_of(reference.solution));
        if !is_open {
            return Ok(None);
        }
        let Ok(Some(reference)) = self.inputs.reference_in(BuildKind::Sanitized) else {
            return Ok(None);
        };
        let (case, usual) = ((&failure.input).into(), RunOverrides::default());
        let attempt = (self.engine.pool).alone(|worker| reference.perform(worker, case, usual))?;
        Ok(
            (attempt.finding.verdict() == Verdict::RuntimeError).then(|| NoAnswer {
                kind: Lapse::Overrun,
                ..NoAnswer::new(&reference, &attempt)
            }),
        )
    }

    /// For a failure on a large input that the reference was not asked about. A brute force may assert
    /// that its input is small, so an assertion counts only if it answers one of `others`, which are as large.
    pub fn assertion_of_reference(
        &self,
        worker: &mut dyn Worker,
        failure: &Failure,
        others: &[Origin],
        patience: Duration,
    ) -> Result<Option<Doubt>> {
        let is_unasked = failure.answer.is_none() && failure.stage != Stage::Small;
        let Some(reference) = self.reference.as_ref().filter(|_| is_unasked) else {
            return Ok(None);
        };
        let overrides = RunOverrides {
            stop_at: Some(Limits {
                time: patience,
                ..reference.limits
            }),
            ..RunOverrides::default()
        };
        let mut lapse = |input: &Captured| {
            let answer = Answer::of(reference, worker, input, overrides)?;
            anyhow::Ok(
                answer
                    .err()
                    .map(|attempt| NoAnswer::new(reference, &attempt)),
            )
        };
        let Some(assertion) = lapse(&failure.input)?.filter(|why| why.kind == Lapse::Assertion)
        else {
            return Ok(None);
        };
        let shape = self.inputs.shape();
        let texts = others
            .iter()
            .filter_map(|origin| shape?.generate(origin.recipe).ok());
        for text in texts.filter(|text| 4 * text.len() as u64 >= failure.input.len()) {
            match lapse(&self.inputs.captured(&text)?)?.map(|why| why.kind) {
                None => return Ok(Some(assertion.doubt(&failure.origin, failure.input.len()))),
                Some(Lapse::Assertion) => {}
                Some(_) => break,
            }
        }
        Ok(None)
    }
}
