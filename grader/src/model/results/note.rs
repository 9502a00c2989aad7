//! Remarks on a solution that do not change its verdict. A saved result holds their words.

use derive_more::{Display, From};
use serde::{Deserialize, Serialize};

use crate::base::terms::Verdict;
use crate::base::text::units::show_size;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Display, From, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Note {
    #[display(
        "it used standard output, but USACO's training grader wants the files {_0}.in and {_0}.out"
    )]
    WantsFiles(String),
    #[display("its static data is {}, mostly untouched; some judges count all of it, and would reject it", show_size(*_0))]
    UntouchedStaticData(u64),
    #[display("its stack limit of {} was not enforced, since this system sets a stack's size when linking", show_size(*_0))]
    StackNotLimited(u64),
    #[display("no instruction count: the JVM compiles as it runs, so none would repeat")]
    NoCountOnJvm,
    #[display("no instruction count for several passes, or for a folder of answers")]
    NoCountWithoutOneRun,
    #[display("no instruction count for test {case}: under Valgrind, {cause}")]
    FailedUnderValgrind { case: String, cause: String },
    #[display("{NOT_RANKED}: {verdict} on test {case} when timed{}", if *memory_lifted { " with the memory limit lifted" } else { "" })]
    FailedWhenTimed {
        verdict: Verdict,
        case: String,
        memory_lifted: bool,
    },
    #[display("{NOT_RANKED}: it is a folder of answers")]
    NothingToTime,
    #[display("its shards had different limits; those of the first are shown")]
    ShardsHadOtherLimits,
    #[from]
    Saved(String),
}

/// How a build begins to say that it did without a standard or the sanitizers.
pub const COMPILER_LACKS: &str = "this compiler lacks ";
const NOT_RANKED: &str = "not ranked";

impl Note {
    /// Whether `other` would add nothing to this note. One failure under Valgrind speaks for all.
    pub fn makes_needless(&self, other: &Self) -> bool {
        matches!(
            (self, other),
            (
                Self::FailedUnderValgrind { .. },
                Self::FailedUnderValgrind { .. }
            )
        ) || self.to_string() == other.to_string()
    }

    /// Whether the note is true of every solution in a language.
    pub fn is_on_language(&self) -> bool {
        let words = self.to_string();
        words == Self::NoCountOnJvm.to_string() || words.starts_with(COMPILER_LACKS)
    }

    /// Whether the note says why `compare` left the solution out.
    pub fn is_on_ranking(&self) -> bool {
        match self {
            Self::Saved(words) => words.starts_with(NOT_RANKED),
            note => matches!(note, Self::FailedWhenTimed { .. } | Self::NothingToTime),
        }
    }
}

impl From<Note> for String {
    fn from(note: Note) -> Self {
        note.to_string()
    }
}
