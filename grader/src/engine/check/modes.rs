//! What each mode forgives.
//!
//! Every mode skips what is equal and then rules on the difference that it stopped at. The closure
//! given to [`skip_alike`] is only a short cut for the common differences that lie wholly inside
//! both windows: without it the verdicts would be the same.

use std::io;

use super::difference::{Difference, MaybeDifference, unless_both_end};
use super::scan::{common_prefix, is_blank, is_space, skim};
use super::stream::Stream;
use super::tokens::{forgive_in_tokens, same_letter};
use super::tolerance;
use crate::model::plan::{Comparison, TokenRules};

/// Compares from where the streams stand.
pub fn first_difference(
    output: &mut Stream,
    answer: &mut Stream,
    comparison: Comparison,
) -> MaybeDifference {
    match comparison {
        Comparison::Exact => {
            skip_alike(output, answer, |_, _, _, _| None)?;
            unless_both_end(output, answer)
        }
        Comparison::Usaco => usaco(output, answer),
        Comparison::Lines => lines(output, answer),
        Comparison::Tokens(
            rules @ TokenRules {
                absolute_tolerance: None,
                relative_tolerance: None,
                ..
            },
        ) => tokens(output, answer, rules),
        Comparison::Tokens(rules) => tolerance::first_difference(output, answer, rules),
    }
}

fn usaco(output: &mut Stream, answer: &mut Stream) -> MaybeDifference {
    loop {
        skip_alike(output, answer, |got, i, wanted, j| {
            (got[i..].starts_with(b"\r\n") && wanted[j] == b'\n').then_some((i + 2, j + 1))
        })?;
        let line_is_open = output.previous() != Some(b'\n');
        match (output.ahead(3)?, answer.ahead(2)?) {
            ([b'\r', b'\n', ..], [b'\n', ..]) => output.advance(1),
            (b"", b"\n") | (b"\n" | b"\r\n", b"") if line_is_open => return Ok(None),
            _ => return unless_both_end(output, answer),
        }
    }
}

fn lines(output: &mut Stream, answer: &mut Stream) -> MaybeDifference {
    loop {
        skip_alike(output, answer, |got, i, wanted, j| {
            Some((next_line(got, i)?, next_line(wanted, j)?))
        })?;
        let difference = Difference::at(output, answer);
        match (output.skip(is_blank)?, answer.skip(is_blank)?) {
            (Some(b'\n'), Some(b'\n')) => {}
            (Some(_), Some(_)) => return Ok(Some(difference)),
            _ => {
                output.skip(is_space)?;
                answer.skip(is_space)?;
                return unless_both_end(output, answer);
            }
        }
    }
}

/// Where the next line starts, if only blanks are left of this one.
#[inline]
fn next_line(text: &[u8], mut at: usize) -> Option<usize> {
    loop {
        match *text.get(at)? {
            b'\n' => return Some(at + 1),
            byte if is_space(byte) => at += 1,
            _ => return None,
        }
    }
}

fn tokens(output: &mut Stream, answer: &mut Stream, rules: TokenRules) -> MaybeDifference {
    loop {
        skip_alike(output, answer, |got, i, wanted, j| {
            forgive_in_tokens(got, i, wanted, j, rules)
        })?;
        let (got, wanted) = (output.peek()?, answer.peek()?);
        if got
            .zip(wanted)
            .is_some_and(|(a, b)| same_letter(a, b, rules))
        {
            output.advance(1);
            answer.advance(1);
            continue;
        }
        let between_tokens = output.previous().is_none_or(is_space)
            || (got.is_none_or(is_space) && wanted.is_none_or(is_space));
        let at_space = got.is_some_and(is_space) || wanted.is_some_and(is_space);
        if rules.exact_whitespace || !between_tokens || !at_space {
            return unless_both_end(output, answer);
        }
        output.skip(is_space)?;
        answer.skip(is_space)?;
    }
}

/// Stops where a side ends, or at two unequal bytes that `forgive` did not take.
///
/// `forgive` gets each side's window and the offset in it, and gives the offsets to go on from.
fn skip_alike(
    output: &mut Stream,
    answer: &mut Stream,
    forgive: impl Fn(&[u8], usize, &[u8], usize) -> Option<(usize, usize)>,
) -> io::Result<()> {
    loop {
        let (got, wanted) = (output.ahead(1)?, answer.ahead(1)?);
        let equal = common_prefix(got, wanted);
        let (got, wanted) = (&got[equal..], &wanted[equal..]);
        let (i, j) = skim(got, wanted, |i, j| forgive(got, i, wanted, j));
        if equal + i + j == 0 {
            return Ok(());
        }
        output.advance(equal + i);
        answer.advance(equal + j);
    }
}
