//! Tells when the input or the reference is at fault, and not the solution.

use std::time::Duration;

use anyhow::{Result, bail};

use super::failure::Failure;
use super::origin::{Origin, Stage};
use super::setup::StressSetup;
use crate::base::streams::Captured;
use crate::base::terms::{KIB, Limits, Verdict};
use crate::engine::judge::{Finding, HelperFault};
use crate::engine::{Attempt, RunOverrides};
use crate::os::Worker;
use crate::tools::inputs::{Answer, Lapse, NoAnswer};
use crate::tools::trial::Trial;

/// Why an input is not held against the solution.
#[derive(Clone)]
pub struct Doubt {
    pub words: String,
    /// The reference crashed without rejecting the input, and a wrong reference can hide a wrong solution.
    pub is_fault_of_reference: bool,
}

impl Doubt {
    pub fn of_reference(why: &NoAnswer, origin: &Origin, bytes: u64) -> Self {
        Self {
            words: why.words.clone(),
            is_fault_of_reference: why.kind != Lapse::Assertion && is_surely_small(origin, bytes),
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
                None => {
                    return Ok(Some(Doubt::of_reference(
                        &assertion,
                        &failure.origin,
                        failure.input.len(),
                    )));
                }
                Some(Lapse::Assertion) => {}
                Some(_) => break,
            }
        }
        Ok(None)
    }
}
