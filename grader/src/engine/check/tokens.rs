//! What the two modes that compare tokens both forgive.

use super::scan::is_space;
use crate::model::plan::TokenRules;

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
