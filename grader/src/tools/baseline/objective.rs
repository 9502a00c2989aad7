//! Holds the scores of an optimisation task to earlier ones.
//!
//! A randomised solver does worse than its last run half of the time. So a loss fails the gate only
//! if the solver repeats its scores exactly, or if the old scores stand out from two new runs by more
//! than chance.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::Result;

use crate::base::terms::{Goal, Objective};
use crate::base::text::count;
use crate::engine::{CaseRunner, Engine, RunOverrides};
use crate::model::results::{Change, SolutionResult};
use crate::tools::compare::mean;

/// A solver that gives the same scores in this many more runs is taken to be deterministic.
const REPEATS: usize = 8;
/// Many solvers take their seed from a clock that counts seconds.
const SEED_LASTS: Duration = Duration::from_secs(1);
/// The [`lead`] of the old scores that earns a second run. Luck gives it one time in twenty.
const SUSPECT_LEAD: f64 = 1.65;
/// The lead over both runs that is a real loss. It takes at least four cases.
const REAL_LEAD: f64 = 2.58;

/// An unchanged case that passed before, and passes now.
#[derive(Clone, Copy)]
struct ScoredCase {
    number: usize,
    before: Objective,
    now: Objective,
    again: Option<Objective>,
}

impl ScoredCase {
    /// The old score and then the new ones, each relative to the best of them.
    fn relatives(&self, goal: Goal) -> Vec<f64> {
        let scores = [self.before, self.now].into_iter().chain(self.again);
        let best = (scores.clone()).fold(self.now, |best, score| goal.better(best, score));
        scores.map(|score| score.relative_to(best)).collect()
    }

    /// The new score less the old, relative to the better.
    fn gain(&self, goal: Goal) -> f64 {
        let relatives = self.relatives(goal);
        relatives[1] - relatives[0]
    }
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
    let goal = match (old.goal, new.goal) {
        (Some(before), Some(now)) if before == now => now,
        _ => {
            let message = "`score` has changed, so the scores are not compared";
            return Ok(Some(change(false, message.to_owned())));
        }
    };
    let cases = scored_cases(old, new);
    if cases.iter().all(|case| case.before == case.now) {
        return Ok(None);
    }
    let gain = mean(&Vec::from_iter(cases.iter().map(|case| case.gain(goal))));
    let (is_regression, finding) = match runner {
        _ if old.scorer_hash != new.scorer_hash => (false, ", by a changed scorer"),
        None => (false, ", with the same build"),
        Some(runner) if gain < 0.0 => match is_real_loss(engine, runner, goal, &cases)? {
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
        gain * 100.0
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
            again: None,
        })
    });
    scored.collect()
}

/// By how many standard deviations the old scores lead. If nothing had changed, any of a case's scores
/// would as likely be the old one. So cases may differ in any way, and no one lucky case decides.
fn lead(goal: Goal, cases: &[ScoredCase]) -> f64 {
    let (mut lead, mut variance) = (0.0, 0.0);
    for relatives in cases.iter().map(|case| case.relatives(goal)) {
        let middle = mean(&relatives);
        let squares = relatives.iter().map(|score| (score - middle).powi(2));
        lead += relatives[0] - middle;
        variance += mean(&Vec::from_iter(squares));
    }
    lead / variance.sqrt()
}

fn is_real_loss(
    engine: &Engine,
    runner: &CaseRunner,
    goal: Goal,
    cases: &[ScoredCase],
) -> Result<bool> {
    engine.pool.cancel.pause(SEED_LASTS)?;
    let losses = (cases.iter()).filter(|case| goal.order(case.now, case.before).is_lt());
    let sample = Vec::from_iter(losses.cycle().take(REPEATS).copied());
    let repeated = score_again(engine, runner, &sample)?;
    Ok(repeated.iter().all(|case| case.again == Some(case.now))
        || lead(goal, cases) > SUSPECT_LEAD
            && lead(goal, &score_again(engine, runner, cases)?) > REAL_LEAD)
}

/// Runs in parallel, as the judging did, since a solver that watches the clock does better alone.
fn score_again(
    engine: &Engine,
    runner: &CaseRunner,
    cases: &[ScoredCase],
) -> Result<Vec<ScoredCase>> {
    engine.pool.map(cases, |worker, &case| {
        let data = (&runner.task.cases[case.number - 1]).into();
        let attempt = runner.attempt(worker, data, RunOverrides::default())?;
        let again = attempt.finding.objective();
        Ok(ScoredCase { again, ..case })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// In how many of 1,000 trials on 50 cases a loss is found. `score` is told the case's number, and
    /// whether the run is the old one.
    fn losses_found(mut score: impl FnMut(usize, bool) -> f64) -> usize {
        let mut is_found = || {
            let case = |number| ScoredCase {
                number,
                before: Objective::Fractional(score(number, true)),
                now: Objective::Fractional(score(number, false)),
                again: Some(Objective::Fractional(score(number, false))),
            };
            let twice = Vec::from_iter((1..=50).map(case));
            let once = twice.iter().map(|&case| ScoredCase {
                again: None,
                ..case
            });
            lead(Goal::Max, &Vec::from_iter(once)) > SUSPECT_LEAD
                && lead(Goal::Max, &twice) > REAL_LEAD
        };
        (0..1000).filter(|_| is_found()).count()
    }

    #[test]
    fn luck_is_seldom_a_loss_and_the_collapse_of_a_few_cases_is_one() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut usual = || 100.0 + random.f64();
        assert!(losses_found(|_, _| usual()) <= 15);
        let jackpot = |score: f64| if score > 100.98 { 2.0 * score } else { score };
        assert!(losses_found(|_, _| jackpot(usual())) <= 15);
        let collapse = |case, is_old: bool| if case <= 5 && !is_old { 1.0 } else { usual() };
        assert_eq!(losses_found(collapse), 1000);
    }
}
