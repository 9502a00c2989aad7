//! How cases add up to a score. Saved with results, so that merged shards can be scored.

use serde::{Deserialize, Serialize};

use super::subtask::{Subtask, SubtaskRule};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scoring {
    /// Cases outside these groups score nothing.
    Subtasks(Vec<Subtask>),
    /// Every folder of a legacy Kattis package's `data/`. Unless `scored`, they give only a verdict.
    KattisLegacy {
        scored: bool,
        groups: Vec<LegacyGroup>,
    },
    /// A 2025-09 Kattis package. Without `groups`, `secret` holds the cases itself.
    Kattis {
        secret: ScoredGroup,
        groups: Vec<ScoredGroup>,
    },
}

/// The settings of `testdata.yaml`, with what it inherits filled in.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LegacyGroup {
    /// The path below `data/`, which is itself the group with the empty name.
    pub name: String,
    pub continue_on_reject: bool,
    pub accept_score: f64,
    pub reject_score: f64,
    /// The ends of `range` that are finite.
    pub min_score: Option<f64>,
    pub max_score: Option<f64>,
    pub verdict_mode: VerdictMode,
    pub score_mode: ScoreMode,
    pub ignore_sample: bool,
    pub accept_if_any_accepted: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum VerdictMode {
    #[default]
    WorstError,
    FirstError,
    AlwaysAccept,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ScoreMode {
    #[default]
    Sum,
    Avg,
    Min,
    Max,
}

/// The settings of `test_group.yaml`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScoredGroup {
    /// The path below `data/`.
    pub name: String,
    /// Absent when it is unbounded.
    pub max_score: Option<f64>,
    /// `All` is the format's `pass-fail`.
    pub aggregation: SubtaskRule,
    pub require_pass: Vec<String>,
    /// How many cases the group has in the package, however many of them are run.
    pub cases: usize,
}

impl Scoring {
    /// Whether the case has no say in the solution's verdict.
    pub fn ignores(&self, case: &str) -> bool {
        matches!(self, Self::KattisLegacy { groups, .. } if groups.iter().any(|group| group.ignore_sample))
            && super::covers("sample", below_data(case))
    }
}

/// A Kattis case's name as its groups know it. Under `--cases`, it starts with `data/`.
pub fn below_data(case: &str) -> &str {
    case.strip_prefix("data/").unwrap_or(case)
}
