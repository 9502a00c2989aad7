//! A failure as the search holds it, and as the reports show it.

use anyhow::Result;
use serde::Serialize;

use super::origin::{Origin, Stage};
use crate::base::streams::{Captured, Content};
use crate::base::terms::Verdict;
use crate::base::text;
use crate::engine::Attempt;
use crate::tools::inputs::Answer;

const SHOWN_BYTES: usize = 2000;
const SHOWN_LINES: usize = 40;

/// A variant has failed in a way that is not expected of it.
pub struct Failure {
    pub origin: Origin,
    pub stage: Stage,
    /// The input was edited after it was made.
    pub is_edited: bool,
    pub input: Captured,
    pub answer: Option<Answer>,
    /// An index into the variants under test.
    pub variant: usize,
    pub attempt: Attempt,
}

#[derive(Serialize)]
pub struct FailingInput {
    pub task: String,
    pub variant: String,
    pub verdict: Verdict,
    pub message: String,
    /// The variant that gave the answer. With no reference, there is no telling which variant is
    /// wrong.
    pub disagrees_with: Option<String>,
    /// The failure holds only if the input meets these, which the shape does not state.
    pub doubts: Vec<String>,
    /// What the sanitizers find in the reference on this input, so its answer may be the wrong one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference_finding: Option<String>,
    pub stage: Stage,
    #[serde(skip)]
    pub inputs_tried: usize,
    /// What selects the variant on a command line.
    #[serde(skip)]
    pub filter: String,
    pub origin: Origin,
    pub is_edited: bool,
    pub input: String,
    pub input_bytes: u64,
    /// The answer, if there is one, and then what the variant printed.
    pub outputs: Vec<Excerpt>,
    pub stderr: String,
    pub transcript: Option<String>,
    /// Where the whole input is kept, and the name of the case that it has become.
    pub input_path: String,
    pub case: Option<String>,
}

#[derive(Serialize)]
pub struct Excerpt {
    pub author: String,
    pub text: String,
    /// The text is a case's own answer, and the author is its file.
    #[serde(skip)]
    pub is_expected: bool,
}

impl Failure {
    pub fn verdict(&self) -> Verdict {
        self.attempt.finding.verdict()
    }

    /// Whether an ordinary run of the variant was held to the answer of an ordinary run.
    pub fn is_confirmed(&self) -> bool {
        !self.attempt.was_warm && self.answer.iter().all(|answer| !answer.attempt.was_warm)
    }

    pub fn is_repeated_by(&self, attempt: &Attempt, answer: Option<&Answer>) -> bool {
        let (first, again) = (&self.attempt.finding, &attempt.finding);
        let authors =
            [self.answer.as_ref(), answer].map(|answer| answer.map(|answer| &answer.author));
        (first.verdict(), first.reason()) == (again.verdict(), again.reason())
            && match first.verdict() {
                Verdict::WrongAnswer => authors[0] == authors[1],
                Verdict::RuntimeError => self.attempt.run.status == attempt.run.status,
                Verdict::TimeLimit => attempt.run.stopped.is_some(),
                _ => true,
            }
    }
}

pub fn start_of(text: Content) -> Result<String> {
    // A few bytes more, for `clipped` to find the end of a character.
    let head = text.head(SHOWN_BYTES + 4)?;
    let lines = head.split_inclusive(|&byte| byte == b'\n');
    let length: usize = lines.take(SHOWN_LINES).map(<[u8]>::len).sum();
    Ok(text::clipped(&head, length.min(SHOWN_BYTES)))
}
