//! Why a reference gives no answer that can be trusted.

use anyhow::Result;

use super::{Inputs, said};
use crate::base::terms::Verdict;
use crate::build::BuildKind;
use crate::engine::{Attempt, CaseData, CaseRunner, RunOverrides};
use crate::model::plan::Solution;
use crate::shape::{InputRecipe, Lengths, Style};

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
}

impl Inputs<'_> {
    /// What the sanitizers find in the reference on this input, if they find anything.
    pub fn finding_in_reference(&self, input: CaseData) -> Result<Option<NoAnswer>> {
        let has_sanitizers =
            |solution| self.task.is_reference(solution) && self.has_sanitizers(solution);
        if !self.task.solutions.iter().any(has_sanitizers) {
            return Ok(None);
        }
        let Ok(Some(reference)) = self.reference_in(BuildKind::Sanitized) else {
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
            size: self.sizes().map_or(1, |sizes| *sizes.start()),
            has_size: self.has_size(),
            style: Some(Style::Few),
            lengths: Lengths::Least,
        };
        let Ok(least) = (self.engine.pool).alone(|worker| self.make(worker, recipe)) else {
            return Ok(false);
        };
        let finding = self.finding_in_reference((&least).into())?;
        Ok(finding.is_some_and(|finding| finding.kind == Lapse::Overrun))
    }

    pub fn has_sanitizers(&self, solution: &Solution) -> bool {
        let language = self.engine.builder.language(&solution.source);
        language.is_some_and(|language| !language.sanitize_flags.is_empty())
    }
}
