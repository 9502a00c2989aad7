//! Decides whether an output matches its answer, and explains where it does not.
//!
//! `modes` alone decides, in one pass over two streams, and stops at the first difference that it
//! cannot forgive. The explanation is built from an excerpt of each side around that place.

mod diff;
mod difference;
mod excerpt;
mod hints;
mod message;
mod modes;
mod number;
#[cfg(test)]
mod properties;
mod scan;
mod stream;
#[cfg(test)]
mod tests;
mod tokens;
mod tolerance;

use std::io;

use crate::base::streams::Content;
use crate::model::plan::Comparison;
use crate::model::results::DiffLine;
use excerpt::Excerpt;
use stream::Stream;

#[derive(Clone, Debug, PartialEq)]
pub struct Mismatch {
    /// Where the output first differs in a way that is not forgiven, from 1.
    pub line: u64,
    /// In characters. A number outside the tolerance differs at its start.
    pub column: u64,
    pub message: String,
    /// A cause that explains every difference in the output.
    pub hint: Option<hints::Cause>,
    pub diff: Vec<DiffLine>,
}

/// Gives `None` when the output matches. Memory use does not depend on either side's size.
pub fn compare(
    output: Content,
    answer: Content,
    comparison: Comparison,
) -> io::Result<Option<Mismatch>> {
    let wanted = answer.text_if(comparison != Comparison::Exact);
    let mut actual = Stream::new(output.open()?);
    let mut expected = Stream::new(wanted.open()?);
    let Some(difference) = modes::first_difference(&mut actual, &mut expected, comparison)? else {
        return Ok(None);
    };

    let got = Excerpt::take(&mut actual, output, difference.output)?;
    let wanted = Excerpt::take(&mut expected, wanted, difference.answer)?;
    let rest_is_close = hints::rest_is_close(&mut actual, &mut expected, comparison)?;
    let (got_end, wanted_end) = (actual.finish()?, expected.finish()?);
    Ok(Some(Mismatch {
        line: got.line,
        column: got.column,
        message: message::describe(&got, &wanted, difference.miss),
        hint: hints::find(output, answer, comparison, &got, rest_is_close)?,
        diff: diff::rows((&got, got_end), (&wanted, wanted_end), comparison),
    }))
}
