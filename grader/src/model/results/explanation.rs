//! What `--explain` adds to a case.

use serde::{Deserialize, Serialize};

/// A place in a solution's own source.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Location {
    /// Relative to the root when it is inside.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// From 1. Where only the line is known, it is where the line's code starts.
    #[serde(default)]
    pub column: u32,
    /// Absent outside any function.
    pub function: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Explanation {
    /// The line that matters most comes first.
    Lines(Vec<ExplainedLine>),
    /// What was looked for in vain, or why no search could be made.
    Nothing(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExplainedLine {
    pub location: Location,
    /// What happens there.
    pub cause: String,
    /// The line of source, or the part of a long one that is around the column.
    pub code: String,
}

impl Explanation {
    pub fn lines(&self) -> &[ExplainedLine] {
        match self {
            Self::Lines(lines) => lines,
            Self::Nothing(_) => &[],
        }
    }
}
