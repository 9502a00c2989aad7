//! Tells when the input or the reference is at fault, and not the solution.

use std::time::Duration;

use anyhow::{Result, bail};

use super::failure::Failure;
use super::origin::{Origin, Stage};
use super::setup::StressSetup;
use crate::base::streams::Captured;
use crate::base::terms::{KIB, Limits, Verdict};
use crate::build::BuildKind;
use crate::engine::judge::{Finding, HelperFault};
use crate::engine::{Attempt, CaseData, CaseRunner, RunOverrides};
use crate::os::Worker;
use crate::shape::{InputRecipe, Lengths, Style};
use crate::tools::inputs::{Answer, said};
use crate::tools::trial::Trial;

/// What the runtimes print for an assertion that fails. An abort alone may be a damaged heap.
const ASSERTION_SIGNS: [&str; 5] = [
    "AssertionError",
    "assertion failed",
    "assertion `",
    "Assertion failed",
    "Assertion `",
];

/// How the checks for undefined behaviour begin a report, and what a report of an overrun says. The
/// other sanitizers look only for overruns.
const UNDEFINED_SIGNS: [&str; 2] = ["runtime error: ", "panicked at"];
const OVERRUN_SIGNS: [&str; 2] = ["out of bounds", "insufficient space"];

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
    /// It gave an answer, but the sanitizers stop it on the same input, outside one of its arrays.
    Overrun,
    /// The sanitizers stop it for something else, which may be as harmless as a hash that overflows.
    Undefined,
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
        let has_asserted = run.stderr.line_with(&ASSERTION_SIGNS).is_some();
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
        // A checker that breaks down has said nothing of the input, and may do so on any.
        if let Finding::HelperFailed(
            _,
            HelperFault::Crash(_) | HelperFault::OverLimit(_) | HelperFault::UncaughtError,
            _,
        ) = finding
        {
            bail!("JE on the output of the reference, {name}: {finding}");
        }
        Ok(
            matches!(verdict, Verdict::WrongAnswer | Verdict::JudgeError).then(|| Doubt {
                words: format!("the checker gives the reference, {name}, {verdict}: {finding}"),
                is_fault_of_reference: false,
            }),
        )
    }

    /// What the sanitizers find in the reference on this input, if they find anything.
    pub fn finding_in_reference(&self, input: CaseData) -> Result<Option<NoAnswer>> {
        let has_sanitizers = |reference: &CaseRunner| self.has_sanitizers(reference.solution);
        if !self.reference.iter().any(has_sanitizers) {
            return Ok(None);
        }
        let Ok(Some(reference)) = self.inputs.reference_in(BuildKind::Sanitized) else {
            return Ok(None);
        };
        let usual = RunOverrides::default();
        let attempt = (self.engine.pool).alone(|worker| reference.perform(worker, input, usual))?;
        if attempt.finding.verdict() != Verdict::RuntimeError {
            return Ok(None);
        }
        let report = attempt.run.stderr.line_with(&UNDEFINED_SIGNS);
        let is_overrun = |report: &String| OVERRUN_SIGNS.iter().any(|sign| report.contains(sign));
        Ok(Some(NoAnswer {
            kind: match report.iter().all(is_overrun) {
                true => Lapse::Overrun,
                false => Lapse::Undefined,
            },
            ..NoAnswer::new(&reference, &attempt)
        }))
    }

    /// Whether the reference overruns even on an input that any brute force is meant for, in which
    /// case an overrun on another input says nothing of that input's size.
    pub fn reference_always_overruns(&self) -> Result<bool> {
        let recipe = InputRecipe {
            seed: 1,
            size: self.inputs.sizes().map_or(1, |sizes| *sizes.start()),
            has_size: self.inputs.has_size(),
            style: Some(Style::Few),
            lengths: Lengths::Least,
        };
        let Ok(least) = (self.engine.pool).alone(|worker| self.inputs.make(worker, recipe)) else {
            return Ok(false);
        };
        let finding = self.finding_in_reference((&least).into())?;
        Ok(finding.is_some_and(|finding| finding.kind == Lapse::Overrun))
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
