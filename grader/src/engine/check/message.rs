//! A difference in one line of words.

use super::difference::Miss;
use super::excerpt::{Excerpt, show};
use super::scan::{is_space, word_length};

const WORD_COLUMNS: usize = 32;

pub fn describe(got: &Excerpt, wanted: &Excerpt, miss: Option<Miss>) -> String {
    // When a token merely goes on for longer on one side, both are worth quoting.
    let in_token = splits_token(got) || splits_token(wanted);
    let (actual, expected) = (name(got, in_token), name(wanted, in_token));
    let what = match (got.after(), wanted.after()) {
        _ if got.text.is_empty() => return format!("the output is empty, expected {expected}"),
        ([], _) if !splits_token(wanted) => format!("the output ends early, expected {expected}"),
        (_, []) if !splits_token(got) => format!("extra text after the answer, got {actual}"),
        _ => format!("expected {expected}, got {actual}"),
    };
    let why = match miss.map(|miss| (miss.error, miss.allowed)) {
        None => String::new(),
        Some((None, _)) => ", which is not a finite number".to_owned(),
        Some((Some(error), allowed)) => excess(error, allowed),
    };
    format!("line {}, column {}: {what}{why}", got.line, got.column)
}

fn splits_token(side: &Excerpt) -> bool {
    let in_token = |byte: Option<&u8>| byte.is_some_and(|&byte| !is_space(byte));
    in_token(side.before().last()) && in_token(side.after().first())
}

/// What one side has at the difference.
fn name(side: &Excerpt, in_token: bool) -> String {
    let passed = side.before().iter().rev();
    let lead = passed.take_while(|&&b| in_token && !is_space(b)).count();
    let token = &side.text[side.focus - lead..side.focus + word_length(side.after())];
    if !token.is_empty() {
        return format!("\"{}\"", show(token, lead, WORD_COLUMNS, false).0);
    }
    let starts_line = side.before().last().is_none_or(|&byte| byte == b'\n');
    match side.after() {
        [b'\n', ..] if starts_line => "an empty line",
        [b'\n', ..] => "a newline",
        [b' ', ..] => "a space",
        [b'\t', ..] => "a tab",
        [b'\r', ..] => "a carriage return",
        [b'\x0b', ..] => "a vertical tab",
        [_, ..] => "a form feed",
        [] => "nothing",
    }
    .to_owned()
}

/// Gives three digits of each figure, or as many more as it takes to tell the two figures apart.
fn excess(error: f64, allowed: f64) -> String {
    let round = |value: f64, places: usize| -> f64 {
        format!("{value:.places$e}").parse().unwrap_or(value)
    };
    let places = (2..16).find(|&places| round(error, places) != round(allowed, places));
    let places = places.unwrap_or(16);
    let [error, allowed] = [error, allowed].map(|value| match round(value, places) {
        // Written out, a large figure would end in zeros that pass for significant digits.
        large if large >= 10f64.powi(places as i32 + 1) => format!("{large:e}"),
        rounded => format!("{rounded:?}"),
    });
    format!(" (off by {error}, at most {allowed} allowed)")
}
