//! Brings an input's numbers nearer to zero.

use std::collections::BTreeMap;

use super::input::{Input, TokenPosition};

/// A bug that needs a multiple of something survives only division by a factor.
const LARGEST_FACTOR: i128 = 1000;

impl Input {
    /// The numbers to lower together: first those below the heading that are equal, since the
    /// failure may depend on that, and then each alone.
    pub fn number_groups(&self) -> Vec<Vec<TokenPosition>> {
        let (mut equal, mut alone) = (BTreeMap::<i128, Vec<TokenPosition>>::new(), Vec::new());
        for line in 0..self.lines.len() {
            for (token, word) in self.tokens(line).enumerate() {
                let Some(number) = word.parse().ok().filter(|&number| number != 0) else {
                    continue;
                };
                alone.push(vec![TokenPosition { line, token }]);
                if line > 0 {
                    equal
                        .entry(number)
                        .or_default()
                        .push(TokenPosition { line, token });
                }
            }
        }
        let equal = equal.into_values().filter(|places| places.len() > 1);
        equal.chain(alone).collect()
    }

    pub fn with_number(&self, places: &[TokenPosition], value: i128) -> Self {
        let mut input = self.clone();
        for places in places.chunk_by(|a, b| a.line == b.line) {
            input.edit_line(places[0].line, |tokens| {
                (places.iter()).for_each(|place| tokens[place.token] = value.to_string());
            });
        }
        input
    }
}

/// Values to try in place of `number`, nearest to zero first: the smallest ones, its factors, and
/// then ever shorter steps down from it.
pub fn lower_values(number: i128) -> Vec<i128> {
    let size = number.saturating_abs();
    let factors = (2..=LARGEST_FACTOR)
        .filter(|factor| size % factor == 0)
        .flat_map(|factor| [factor, size / factor]);
    let steps = (1..i128::BITS).map(|shift| size - (size >> shift));
    let mut values = Vec::from_iter(
        [0, 1, 2, 3, size / 10]
            .into_iter()
            .chain(factors)
            .chain(steps),
    );
    values.retain(|&value| value < size);
    values.sort_unstable();
    values.dedup();
    values.iter().map(|value| value * number.signum()).collect()
}
