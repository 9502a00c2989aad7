//! The words and numbers that the programs spell out. A mistyped one shows only on an input that has it.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::setup::StressSetup;
use crate::shape::Shape;

const LONGEST_CONSTANT: usize = 40;
/// A constant is tried in this many places, since most places are for something else.
const PLACES: usize = 8;

/// A number comes with its neighbours, since a comparison with it may be off by one.
pub fn constants_of(setup: &StressSetup) -> Vec<String> {
    let mut constants = BTreeSet::new();
    for runner in setup.variants.iter().chain(&setup.reference) {
        // A crate's source is a folder, and gives none.
        let code = std::fs::read(runner.solution.source.path()).unwrap_or_default();
        let code = String::from_utf8_lossy(&code);
        let is_word = |text: &&str| {
            (1..=LONGEST_CONSTANT).contains(&text.len()) && !text.contains(char::is_whitespace)
        };
        let quoted = code
            .lines()
            .flat_map(|line| line.split(['"', '\'']).skip(1).step_by(2));
        constants.extend(quoted.filter(is_word).map(str::to_owned));
        let words = code.split(|letter: char| !letter.is_alphanumeric());
        let numbers =
            words.filter_map(|word| word.trim_end_matches(['L', 'l']).parse::<u64>().ok());
        let neighbours = numbers
            .map(i128::from)
            .flat_map(|number| number - 1..=number + 1);
        constants.extend(neighbours.map(|number| number.to_string()));
    }
    Vec::from_iter(constants)
}

/// The input with the constant in the place of one of its words, if the shape allows that.
pub fn with_constant(
    shape: &Shape,
    input: &[u8],
    constant: &str,
    random: &mut Rng,
) -> Option<Vec<u8>> {
    let words = Vec::from_iter(input.split_inclusive(u8::is_ascii_whitespace));
    (0..PLACES).find_map(|_| {
        let place = random.u64(..words.len().max(1) as u64) as usize;
        let (before, [word, after @ ..]) = words.split_at(place) else {
            return None;
        };
        let space = &word[word.trim_ascii_end().len()..];
        let changed = [before, &[constant.as_bytes(), space], after]
            .concat()
            .concat();
        Some(shape.read(changed).ok()?.text)
    })
}
