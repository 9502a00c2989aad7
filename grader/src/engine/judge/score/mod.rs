//! Adds cases up to a score, by whichever scheme the task has.

mod common;
mod kattis;
mod legacy;
mod subtasks;

use crate::base::terms::Scoring;
use crate::model::results::CaseResult;
pub use common::{TOLERANCE, Tally, verdict_of};

/// Makes a JE of each case with an award that the scheme forbids. Scores only a `whole` set.
pub fn tally(scoring: &Scoring, cases: &mut [CaseResult], whole: bool) -> Tally {
    if let Scoring::Kattis { secret, groups } = scoring {
        kattis::check_awards(secret, groups, cases);
    }
    if !whole {
        return Tally::default();
    }
    let mut tally = match scoring {
        Scoring::Subtasks(subtasks) => subtasks::tally(subtasks, cases),
        Scoring::KattisLegacy { scored, groups } => legacy::tally(groups, *scored, cases),
        Scoring::Kattis { secret, groups } => kattis::tally(secret, groups, cases),
    };
    let group_scores = tally.groups.iter_mut().map(|group| &mut group.score);
    let totals = tally.score.iter_mut().chain(&mut tally.max_score);
    group_scores.chain(totals).for_each(drop_rounding_error);
    tally
}

/// Rounds so that seven sevenths of 100 read as 100. Adding zero turns -0, the empty sum, into 0.
fn drop_rounding_error(score: &mut f64) {
    if score.abs() < 1e6 {
        *score = (*score * 1e9).round() / 1e9 + 0.0;
    }
}

#[cfg(test)]
mod tests;
