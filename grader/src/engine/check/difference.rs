//! Where an output parts from the answer, as every mode reports it.

use std::io;

use super::stream::Stream;

/// The offset on each side of the first difference that is not forgiven.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Difference {
    pub output: u64,
    pub answer: u64,
    pub miss: Option<Miss>,
}

/// A number in the answer that the output did not come close to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Miss {
    /// Absent when the output has no number there.
    pub error: Option<f64>,
    pub allowed: f64,
}

impl Difference {
    pub fn at(output: &Stream, answer: &Stream) -> Self {
        Self {
            output: output.offset(),
            answer: answer.offset(),
            miss: None,
        }
    }
}

pub type MaybeDifference = io::Result<Option<Difference>>;

pub fn unless_both_end(output: &mut Stream, answer: &mut Stream) -> MaybeDifference {
    let both_end = output.peek()?.is_none() && answer.peek()?.is_none();
    Ok((!both_end).then(|| Difference::at(output, answer)))
}
