//! How cases add up to a score. Saved with results, so that merged shards can be scored.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scoring {
    /// Groups from judge.toml. Cases outside them score nothing.
    Subtasks(Vec<Subtask>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Subtask {
    /// A folder below the task's.
    pub name: String,
    pub points: f64,
    pub rule: SubtaskRule,
}

/// Each case earns a share from 0 to 1: all of it for AC, or what its checker awards.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SubtaskRule {
    /// All the points if every case earns its full share, otherwise none.
    #[default]
    All,
    /// The points times the mean share.
    Sum,
    /// The points times the smallest share.
    Min,
}
