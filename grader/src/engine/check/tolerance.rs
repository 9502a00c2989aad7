//! Tokens compared as numbers wherever the answer has one.

use std::io;

use super::difference::{Difference, MaybeDifference, Miss, unless_both_end};
use super::number::{self, Number};
use super::scan::{common_prefix, is_space, skim, word_length};
use super::stream::Stream;
use super::tokens::{forgive_in_tokens, same_letter};
use crate::model::plan::TokenRules;

/// What testlib's `doubleCompare` adds to a tolerance.
const TESTLIB_SLACK: f64 = 1e-15;

pub fn first_difference(
    output: &mut Stream,
    answer: &mut Stream,
    rules: TokenRules,
) -> MaybeDifference {
    loop {
        skip_alike_tokens(output, answer, rules)?;
        if !rules.exact_whitespace {
            output.skip(is_space)?;
            answer.skip(is_space)?;
        }
        let (got, wanted) = (output.ahead(1)?, answer.ahead(1)?);
        let (i, j) = (word_length(got), word_length(wanted));
        if i == 0 || j == 0 {
            return unless_both_end(output, answer);
        }
        let in_view = i < got.len() && j < wanted.len();
        if in_view && agree(&got[..i], &wanted[..j], rules) {
            output.advance(i);
            answer.advance(j);
        } else if let Some(difference) = compare_piecewise(output, answer, rules)? {
            return Ok(Some(difference));
        }
    }
}

/// Never stops inside a token, since a number is read from its start.
fn skip_alike_tokens(
    output: &mut Stream,
    answer: &mut Stream,
    rules: TokenRules,
) -> io::Result<()> {
    loop {
        let (got, wanted) = (output.ahead(1)?, answer.ahead(1)?);
        let equal = common_prefix(got, wanted);
        let (left, right) = (&got[equal..], &wanted[equal..]);
        let (i, j) = skim(left, right, |i, j| {
            forgive_in_tokens(left, i, right, j, rules)
        });
        let passed = &got[..equal + i];
        if word_length(passed) == passed.len() {
            return Ok(());
        }
        let unfinished = passed.iter().rev().take_while(|&&b| !is_space(b)).count();
        output.advance(equal + i - unfinished);
        answer.advance(equal + j - unfinished);
        if unfinished > 0 {
            return Ok(());
        }
    }
}

fn agree(got: &[u8], wanted: &[u8], rules: TokenRules) -> bool {
    match number::parse(wanted) {
        Some(wanted) => miss(number::parse(got), wanted, rules).is_none(),
        None => same_text(got, wanted, rules) == got.len().max(wanted.len()),
    }
}

fn miss(got: Option<f64>, wanted: f64, rules: TokenRules) -> Option<Miss> {
    let allowed_with = |slack: f64| {
        let widened = |tolerance: Option<f64>| {
            (tolerance.filter(|&tolerance| tolerance > 0.0)).map_or(0.0, |stated| stated + slack)
        };
        widened(rules.absolute_tolerance).max(widened(rules.relative_tolerance) * wanted.abs())
    };
    let slack = if rules.forgives_rounding {
        TESTLIB_SLACK
    } else {
        0.0
    };
    let (error, allowed) = (got.map(|got| (got - wanted).abs()), allowed_with(0.0));
    let close = error.is_some_and(|error| error <= allowed_with(slack));
    (!close).then_some(Miss { error, allowed })
}

/// How many bytes at the start count as the same.
fn same_text(got: &[u8], wanted: &[u8], rules: TokenRules) -> usize {
    let equal = common_prefix(got, wanted);
    let pairs = got[equal..].iter().zip(&wanted[equal..]);
    let alike = pairs.take_while(|&(&a, &b)| same_letter(a, b, rules));
    equal + alike.count()
}

/// Passes one token of any length on each side, reading it both as text and as a number.
fn compare_piecewise(
    output: &mut Stream,
    answer: &mut Stream,
    rules: TokenRules,
) -> MaybeDifference {
    let start = Difference::at(output, answer);
    let (mut got_number, mut wanted_number) = (Number::default(), Number::default());
    loop {
        let (got, wanted) = (output.ahead(1)?, answer.ahead(1)?);
        let length = same_text(&got[..word_length(got)], wanted, rules);
        if length == 0 {
            break;
        }
        got_number.push(&got[..length]);
        wanted_number.push(&wanted[..length]);
        output.advance(length);
        answer.advance(length);
    }
    let parting = Difference::at(output, answer);
    finish_token(output, &mut got_number)?;
    finish_token(answer, &mut wanted_number)?;
    Ok(match wanted_number.value() {
        Some(wanted) => {
            let miss = miss(got_number.value(), wanted, rules);
            miss.is_some().then_some(Difference { miss, ..start })
        }
        None => (parting != Difference::at(output, answer)).then_some(parting),
    })
}

fn finish_token(stream: &mut Stream, number: &mut Number) -> io::Result<()> {
    loop {
        let text = stream.ahead(1)?;
        let length = word_length(text);
        if length == 0 {
            return Ok(());
        }
        number.push(&text[..length]);
        stream.advance(length);
    }
}
