//! Ranks the variants of an optimisation task by their scores.

use std::cmp::Ordering;

use super::statistics::{interval_of_difference, mean};
use crate::base::terms::{Goal, Objective};
use crate::model::results::{BestScores, CaseResult, ScoreRank, SolutionResult};

struct ScoredVariant<'a> {
    result: &'a SolutionResult,
    /// The score on each case, relative to the best.
    relatives: Vec<f64>,
}

/// `results` are of one task, on the same cases. A variant that did not run on them all, or could
/// not be judged on one, is left out.
pub fn rank_by_score(goal: Goal, results: &[SolutionResult]) -> Vec<ScoreRank> {
    let is_whole = |result: &&SolutionResult| {
        !result.has_judge_error() && result.cases.iter().all(|case| case.objective.is_some())
    };
    let ranked = results.iter().filter(is_whole);
    let best = BestScores::among(ranked.clone());
    let mut variants = Vec::from_iter(ranked.map(|result| ScoredVariant {
        result,
        relatives: Vec::from_iter(result.cases.iter().map(|case| best.relative(case))),
    }));
    // Relative scores tie where a pass scores as little as a failure, or where huge scores differ
    // only in their last digits.
    variants.sort_by(|a, b| {
        (mean(&b.relatives).total_cmp(&mean(&a.relatives)))
            .then(b.result.passes().cmp(&a.result.passes()))
            .then(goal.order(b.total(), a.total()))
    });
    let rank = |(place, variant): (usize, &ScoredVariant)| {
        let leader = &variants[0];
        let pairs = variant.result.cases.iter().zip(&leader.result.cases);
        let outcomes = pairs.map(|(case, leaders)| order(goal, case, leaders));
        let interval = interval_of_difference(&variant.relatives, &leader.relatives);
        let interval = interval.filter(|_| place > 0);
        ScoreRank {
            name: variant.result.name.clone(),
            total: variant.total(),
            failures: variant.result.cases.len() - variant.result.passes(),
            relative: mean(&variant.relatives),
            wins: outcomes.clone().filter(|order| order.is_gt()).count(),
            losses: outcomes.filter(|order| order.is_lt()).count(),
            interval,
            distinct: interval.is_some_and(|(_, high)| high < 0.0),
        }
    };
    variants.iter().enumerate().map(rank).collect()
}

impl ScoredVariant<'_> {
    fn total(&self) -> Objective {
        self.result.total_earned().unwrap_or(Objective::ZERO)
    }
}

/// Any pass beats a failure.
fn order(goal: Goal, first: &CaseResult, second: &CaseResult) -> Ordering {
    match (first.earned(), second.earned()) {
        (Some(first), Some(second)) => goal.order(first, second),
        (first, second) => first.is_some().cmp(&second.is_some()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::results::sample::scored;

    #[test]
    fn a_failure_is_never_the_least_score() {
        let results = [
            scored("t/fails", Goal::Min, [None, Some(10), Some(10)]),
            scored("t/passes", Goal::Min, [Some(50), Some(20), Some(10)]),
        ];
        let ranks = rank_by_score(Goal::Min, &results);
        let figures = |rank: &ScoreRank| (rank.relative, rank.failures, rank.wins, rank.losses);
        assert_eq!(ranks[0].name, "passes");
        assert_eq!(figures(&ranks[0]), (2.5 / 3.0, 0, 0, 0));
        assert_eq!(figures(&ranks[1]), (2.0 / 3.0, 1, 1, 1));
        assert_eq!(ranks[1].total, Objective::Whole(20));
        assert!(!ranks[1].distinct && ranks[1].interval == Some((-1.0, 1.0)));
    }

    #[test]
    fn luck_is_seldom_taken_for_a_difference_and_a_small_gain_is_found() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut distinct = |gain: f64| {
            let mut variant = |name, factor: f64| {
                // The cases differ a thousandfold, and a run's luck is worth up to a tenth.
                let score = |case: i32| 1.15_f64.powi(case) * 1e6 * (1.0 + 0.1 * rng.f64());
                let scores = (0..50)
                    .map(score)
                    .map(|score| Some((score * factor) as i128));
                scored(name, Goal::Max, scores)
            };
            let results = [variant("t/a", 1.0), variant("t/b", gain)];
            usize::from(rank_by_score(Goal::Max, &results)[1].distinct)
        };
        let by_luck: usize = (0..1000).map(|_| distinct(1.0)).sum();
        let found: usize = (0..1000).map(|_| distinct(1.03)).sum();
        assert!((2..=20).contains(&by_luck), "{by_luck}");
        assert!(found >= 950, "{found}");
    }
}
