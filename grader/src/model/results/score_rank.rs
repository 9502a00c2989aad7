//! What `compare` finds of an optimisation task.

use serde::{Deserialize, Serialize};

use crate::base::terms::Objective;

/// One variant in `grader compare` of an optimisation task. The list is sorted, best first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScoreRank {
    pub name: String,
    /// The sum over the cases that passed.
    pub total: Objective,
    pub failures: usize,
    /// The mean, from 0 to 1, of the score relative to the best on each case. A failure is 0.
    pub relative: f64,
    /// The cases on which the variant does better than the leader, and worse.
    pub wins: usize,
    pub losses: usize,
    /// The 99% interval of `relative` less the leader's. The leader has none, and too few cases
    /// give none.
    pub interval: Option<(f64, f64)>,
    /// The data tell this variant apart from the leader.
    pub distinct: bool,
}
