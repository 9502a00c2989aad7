//! Holds the variants to the task's cases before they climb, and to the hard inputs at the bound.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::{Context, Result};

use super::climb::{Climb, SEED};
use super::dispute::Dispute;
use super::measure::{Measured, measure, point_of};
use super::variant::Variant;
use super::vote::is_reference;
use crate::base::terms::Verdict;
use crate::engine::{Engine, Shown};
use crate::model::results::case_of_size;
use crate::os::Worker;
use crate::tools::inputs::{AllRejected, FailedCase, Inputs, Unmakeable, digest, hard_recipes};

/// A variant that is wrong on a case does not climb, and so gives no answer. One that is only too
/// slow or too large for a case does, since the climb is to show where that starts.
pub fn hold_to_cases(engine: &Engine, inputs: &Inputs, variants: &mut [Variant]) -> Result<()> {
    let reference = inputs.reference()?;
    for variant in variants {
        let runner = variant.runner;
        if is_reference(runner) {
            continue;
        }
        let mut failed = inputs.failed_case(runner, reference.as_ref(), |_| true)?;
        if let Some(FailedCase { case, attempt }) =
            failed.take_if(|failed| !is_wrong(failed.attempt.finding.verdict()))
        {
            variant.case_past_limits = Some(attempt.result(&case.name, 0));
            failed = inputs.failed_case(runner, reference.as_ref(), is_wrong)?;
        }
        if let Some(FailedCase { case, attempt }) = failed {
            let mut result = attempt.result(&case.name, 0);
            let evidence = (engine.pool).alone(|worker| {
                runner.evidence(worker, case.into(), true, Shown::Failures, attempt)
            });
            result.add_clauses(evidence.hints);
            result.details = Some(Box::new(evidence.details));
            variant.failed_case = Some(result);
        }
    }
    Ok(())
}

fn is_wrong(verdict: Verdict) -> bool {
    matches!(verdict, Verdict::WrongAnswer | Verdict::RuntimeError)
}

impl Climb<'_> {
    /// A random input is seldom the worst, so it is not enough for a pass at the bound.
    pub(super) fn try_hard_inputs(&mut self, worker: &mut dyn Worker) -> Result<()> {
        let Some((shape, sizes)) = self.inputs.shape().zip(self.inputs.sizes()) else {
            return Ok(());
        };
        let (bound, mut seen) = (*sizes.end(), HashSet::new());
        let is_due = |variant: &Variant| {
            let largest = variant.growth.passes().last().map(|point| point.size);
            largest >= Some(bound) && variant.hard_failure.is_none()
        };
        for variant in self.variants.iter_mut().filter(|variant| is_due(variant)) {
            if let Some(mut case) = variant.case_past_limits.take() {
                let input = format!("the input of case {}", case.name);
                case.add_clauses([format!("this is {input}")]);
                case.name = case_of_size(bound);
                variant.growth.hard_input = Some(input);
                variant.hard_failure = Some(Measured {
                    point: point_of(&case, bound),
                    case,
                    has_printed: false,
                    defies_reference: false,
                });
            }
        }
        for recipe in hard_recipes(shape, SEED) {
            if !self.variants.iter().any(is_due) {
                break;
            }
            (self.on_size)(bound);
            let made = match self.inputs.make_hard(worker, recipe) {
                Err(why) if why.is::<AllRejected>() || why.is::<Unmakeable>() => continue,
                made => made?,
            };
            if !seen.insert(digest(&made.input)?) {
                continue;
            }
            let due = Vec::from_iter(self.variants.iter_mut().filter(|variant| is_due(variant)));
            let runners = Vec::from_iter(due.iter().map(|variant| variant.runner));
            let runs = measure(worker, &runners, bound, &made.input, Duration::ZERO);
            let runs = runs.with_context(|| format!("on {}", made.recipe))?;
            Dispute::note(&mut self.dispute, bound, &runs, made.input);
            for (variant, mut run) in due.into_iter().zip(runs) {
                if run.point.verdict.is_failure() || run.point.disputed {
                    run.case
                        .add_clauses([format!("the input is a hard one, with {}", made.recipe)]);
                    variant.growth.hard_input = Some(made.recipe.to_string());
                    variant.hard_failure = Some(run);
                }
            }
        }
        Ok(())
    }
}
