//! The scores of an optimisation task's variants, side by side.

use std::collections::BTreeMap;

use super::schema::{CaseResult, SolutionResult};
use crate::base::terms::{Objective, Verdict};

/// The best score that any variant has on each case, by the case's number.
pub struct BestScores(BTreeMap<usize, Objective>);

impl BestScores {
    pub fn among<'a>(variants: impl IntoIterator<Item = &'a SolutionResult>) -> Self {
        let mut best_scores = BTreeMap::new();
        for variant in variants {
            for case in &variant.cases {
                if let Some((goal, score)) = variant.goal.zip(case.earned()) {
                    let best = best_scores.entry(case.number).or_insert(score);
                    *best = goal.better(*best, score);
                }
            }
        }
        Self(best_scores)
    }

    pub fn relative(&self, case: &CaseResult) -> f64 {
        let scores = case.earned().zip(self.0.get(&case.number));
        scores.map_or(0.0, |(score, &best)| score.relative_to(best))
    }
}

impl CaseResult {
    /// The score of a pass. A failure's 0 would be the best of all scores where less is better.
    pub fn earned(&self) -> Option<Objective> {
        self.objective.filter(|_| self.verdict == Verdict::Accepted)
    }
}

impl SolutionResult {
    /// The sum of the scores that were earned, if there are any.
    pub fn total_earned(&self) -> Option<Objective> {
        let mut scores = self.cases.iter().filter_map(CaseResult::earned).peekable();
        scores.peek().is_some().then(|| scores.sum())
    }
}
