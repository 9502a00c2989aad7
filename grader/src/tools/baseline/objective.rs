//! Holds the scores of an optimisation task to earlier ones.
//!
//! A randomised solver does worse than its last run half of the time. So a loss fails the gate only
//! if the solver repeats its scores exactly, or if the loss is beyond chance in two runs.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::Result;

use crate::base::terms::{Goal, Objective};
use crate::base::text::count;
use crate::engine::{CaseRunner, Engine, RunOverrides};
use crate::model::results::{Change, SolutionResult};
use crate::tools::compare::Difference;

/// A solver that gives the same scores in this many more runs is taken to be deterministic.
const REPEATS: usize = 8;
/// Many solvers take their seed from a clock that counts seconds.
const SEED_LASTS: Duration = Duration::from_secs(1);

/// An unchanged case that passed before, and passes now.
#[derive(Clone, Copy)]
struct ScoredCase {
    number: usize,
    before: Objective,
    now: Objective,
}

/// `runner` is absent where the build has not changed, and so cannot be to blame.
pub fn change(
    engine: &Engine,
    runner: Option<&CaseRunner>,
    old: &SolutionResult,
    new: &SolutionResult,
) -> Result<Option<Change>> {
    let change = |regression, message| Change {
        solution: new.full_name(),
        case: None,
        regression,
        message,
    };
    let Some(goal) = new.goal else {
        return Ok(None);
    };
    if old.goal != new.goal {
        let message = format!("the baseline was not made with --score {goal}, so no score is held");
        return Ok(Some(change(false, message)));
    }
    let cases = scored_cases(old, new);
    if cases.iter().all(|case| case.before == case.now) {
        return Ok(None);
    }
    let shift = difference(goal, &cases);
    let (is_regression, finding) = match runner {
        None => (false, ", with the same build"),
        Some(runner) if shift.mean < 0.0 => match is_real_loss(engine, runner, goal, &cases)? {
            true => (true, ""),
            false => (false, ", which may be chance"),
        },
        Some(_) => (false, ""),
    };
    let before: Objective = cases.iter().map(|case| case.before).sum();
    let now: Objective = cases.iter().map(|case| case.now).sum();
    let message = format!(
        "score went from {before} to {now} on {} (relative score {:+.2}%){finding}",
        count(cases.len(), "case"),
        shift.mean * 100.0
    );
    Ok(Some(change(is_regression, message)))
}

fn scored_cases(old: &SolutionResult, new: &SolutionResult) -> Vec<ScoredCase> {
    let earlier = old.cases.iter();
    let earlier = HashMap::<_, _>::from_iter(earlier.map(|case| ((&case.name, &case.hash), case)));
    let scored = new.cases.iter().filter_map(|case| {
        Some(ScoredCase {
            number: case.number,
            before: earlier.get(&(&case.name, &case.hash))?.earned()?,
            now: case.earned()?,
        })
    });
    scored.collect()
}

/// The new scores less the old, each relative to the better of the two.
fn difference(goal: Goal, cases: &[ScoredCase]) -> Difference {
    let relatives = |&ScoredCase { before, now, .. }: &ScoredCase| {
        let best = std::cmp::max_by(before, now, |&a, &b| goal.order(a, b));
        (now.relative_to(best), before.relative_to(best))
    };
    let (now, before): (Vec<_>, Vec<_>) = cases.iter().map(relatives).unzip();
    Difference::of(&now, &before)
}

fn is_real_loss(
    engine: &Engine,
    runner: &CaseRunner,
    goal: Goal,
    cases: &[ScoredCase],
) -> Result<bool> {
    let is_beyond_chance = |cases: &[ScoredCase]| {
        (difference(goal, cases).interval).is_some_and(|(_, high)| high < 0.0)
    };
    engine.pool.cancel.pause(SEED_LASTS)?;
    let losses = (cases.iter()).filter(|case| goal.order(case.now, case.before).is_lt());
    let sample = Vec::from_iter(losses.cycle().take(REPEATS).copied());
    let repeated = score_again(engine, runner, &sample)?;
    let scores = |cases: &[ScoredCase]| Vec::from_iter(cases.iter().map(|case| case.now));
    Ok(scores(&repeated) == scores(&sample)
        || is_beyond_chance(cases) && is_beyond_chance(&score_again(engine, runner, cases)?))
}

/// Runs in parallel, as the judging did, since a solver that watches the clock does better alone.
/// A case that fails this time is left out.
fn score_again(
    engine: &Engine,
    runner: &CaseRunner,
    cases: &[ScoredCase],
) -> Result<Vec<ScoredCase>> {
    let again = engine.pool.map(cases, |worker, &case| {
        let data = (&runner.task.cases[case.number - 1]).into();
        let attempt = runner.attempt(worker, data, RunOverrides::default())?;
        Ok((attempt.finding.objective()).map(|now| ScoredCase { now, ..case }))
    })?;
    Ok(again.into_iter().flatten().collect())
}
