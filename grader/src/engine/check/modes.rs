//! What each mode forgives.
//!
//! Every mode skips what is equal and then rules on the difference that it stopped at. The closure
//! given to [`skip_alike`] is only a short cut for the common differences that lie wholly inside
//! both windows: without it the verdicts would be the same.

use std::io;

use super::scan::{common_prefix, is_blank, is_space, skim};
use super::stream::Stream;
use super::tolerance::{self, Miss};
use crate::model::plan::{Comparison, TokenRules};

/// The offset on each side of the first difference that is not forgiven.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Difference {
    pub output: u64,
    pub answer: u64,
    pub miss: Option<Miss>,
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

pub fn unless_both_end(output: &mut Stream, answer: &mut Stream) -> MaybeDifference {
    let both_end = output.peek()?.is_none() && answer.peek()?.is_none();
    Ok((!both_end).then(|| Difference::at(output, answer)))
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

pub fn same_letter(got: u8, wanted: u8, rules: TokenRules) -> bool {
    rules.ignore_case && got.eq_ignore_ascii_case(&wanted)
}

/// Steps over a change of letter case, or of the whitespace between two tokens.
#[inline(always)]
pub fn forgive_in_tokens(
    got: &[u8],
    i: usize,
    wanted: &[u8],
    j: usize,
    rules: TokenRules,
) -> Option<(usize, usize)> {
    let after_space = || i > 0 && is_space(got[i - 1]);
    match (is_space(got[i]), is_space(wanted[j])) {
        (false, false) => same_letter(got[i], wanted[j], rules).then_some((i + 1, j + 1)),
        _ if rules.exact_whitespace => None,
        (true, false) | (false, true) if !after_space() => None,
        _ => Some((next_word(got, i)?, next_word(wanted, j)?)),
    }
}

#[inline]
fn next_word(text: &[u8], mut at: usize) -> Option<usize> {
    while is_space(*text.get(at)?) {
        at += 1;
    }
    Some(at)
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
