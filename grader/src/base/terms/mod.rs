//! The words that every stage shares. Those that derive `Deserialize` are part of the saved result,
//! whose form a snapshot test holds still.

mod expectation;
mod limits;
mod objective;
mod pattern;
mod scoring;
mod subtask;
mod verdict;

pub use expectation::{Expectation, Overall, Rule};
pub use limits::{KIB, LimitSettings, Limits, MIB};
pub use objective::{Goal, Objective};
pub use pattern::covers;
pub use scoring::{LegacyGroup, ScoreMode, ScoredGroup, Scoring, VerdictMode, below_data};
pub use subtask::{CaseNames, Subtask, SubtaskRule};
pub use verdict::{Reason, Verdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
pub enum Role {
    Solution,
    /// A checker, interactor, generator, validator or compiler. It may start processes.
    Helper,
}

/// The language of a solution that is a folder of answers.
pub const ANSWERS: &str = "answers";

/// The first line of what `grader bundle` writes.
pub const BUNDLE_MARK: &str = "// Bundled by grader.\n";
