//! The styles of input, and how each draws its values.

use foldhash::{HashSet, HashSetExt};

use serde::Serialize;

use super::expr::Span;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Style {
    Uniform,
    Few,
    Lowest,
    Highest,
    Ends,
    Ascending,
    Descending,
    Colliding,
    Widest,
    Full,
    OneLetter,
    TwoLetters,
    Periodic,
    Palindrome,
    ThueMorse,
    Path,
    Star,
    Binary,
    Caterpillar,
    Dense,
    ManyTests,
    Powers,
    Squares,
    Runs,
    Repeating,
    Relaxing,
}

use Style::*;

pub const OF_VALUES: [Style; 8] = [
    Uniform, Few, Lowest, Highest, Ends, Ascending, Descending, Colliding,
];
pub const OF_WORDS: [Style; 6] = [
    Uniform, OneLetter, TwoLetters, Periodic, Palindrome, ThueMorse,
];
pub const OF_GRAPHS: [Style; 6] = [Uniform, Path, Star, Binary, Caterpillar, Dense];

/// These styles are used when they are asked for, and in the search's varied inputs.
pub const OF_VARIED_VALUES: [Style; 4] = [Powers, Squares, Runs, Repeating];
pub const OF_VARIED_WORDS: [Style; 2] = [Runs, Repeating];
pub const OF_CORNERS: [Style; 4] = [Lowest, Highest, Highest, Ends];
pub const CORNERS: usize = 7;

/// The numbers of buckets that GCC's hash tables have as they grow.
const BUCKETS: [i128; 17] = [
    13, 29, 59, 127, 257, 541, 1109, 2357, 5087, 10273, 20753, 42043, 85229, 172_933, 351_061,
    712_697, 1_447_153,
];

impl Style {
    pub fn is_of_graphs(self) -> bool {
        self != Uniform && OF_GRAPHS.contains(&self)
    }
}

impl std::fmt::Display for Style {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let value = clap::ValueEnum::to_possible_value(self).ok_or(std::fmt::Error)?;
        out.write_str(value.get_name())
    }
}

/// Only the generator's 64-bit words are used, so that no machine draws differently.
pub struct Random(fastrand::Rng);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    /// A seed lands at the same share of any span, so that inputs of different sizes are alike.
    pub fn within(&mut self, span: Span) -> i128 {
        let (word, count) = (u128::from(self.0.u64(..)), span.count() as u128);
        span.low + (word * (count >> 64) + ((word * (count as u64 as u128)) >> 64)) as i128
    }

    pub fn below(&mut self, count: usize) -> usize {
        ((u128::from(self.0.u64(..)) * count as u128) >> 64) as usize
    }

    pub fn coin(&mut self) -> bool {
        self.below(2) == 0
    }

    pub fn one_in(&mut self, times: usize) -> bool {
        self.below(times) == 0
    }

    /// There must be something to pick.
    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    /// An end of the span, a value beside an end, a small value, or the square root of the highest.
    /// Only the first `kinds` of those are drawn.
    pub fn corner(&mut self, span: Span, kinds: usize) -> i128 {
        let small = self.within(span.around(0, 10));
        let Span { low, high } = span;
        let corners: [_; CORNERS] = [
            low,
            high,
            low + 1,
            high - 1,
            high,
            small,
            high.max(0).isqrt(),
        ];
        span.nearest(self.pick(&corners[..kinds]))
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for index in 1..items.len() {
            items.swap(index, self.below(index + 1));
        }
    }
}

/// How the values of one list, or of one column of a block, are drawn.
#[derive(Clone, Copy)]
pub struct Drawing {
    pub style: Style,
    /// How many values count as a few, or how long a period is.
    pub few: i128,
}

impl Drawing {
    /// `index` is from 0, among `count`.
    pub fn value(self, span: Span, index: usize, count: usize, random: &mut Random) -> i128 {
        let mut around = |middle: i128, reach: i128| {
            random.within(Span {
                low: span.nearest(middle - reach),
                high: span.nearest(middle + reach),
            })
        };
        let along = || (span.count() - 1) * index as i128 / (count as i128 - 1).max(1);
        match self.style {
            Few => around(span.nearest(0), self.few),
            TwoLetters => around(span.low, 1),
            Lowest | OneLetter => span.low,
            Highest | Widest => span.high,
            Full => span.low + span.count() / 2,
            Ends => {
                let step = around(span.low, self.few / 2) - span.low;
                if random.coin() {
                    span.low + step
                } else {
                    span.high - step
                }
            }
            Powers | Squares => {
                let largest = span.high.abs().max(span.low.abs()).max(1);
                let power = 1 << random.below(largest.ilog2() as usize + 1);
                let high = if random.coin() { largest } else { power };
                let round = match self.style {
                    Powers => power,
                    _ => random
                        .within(Span {
                            low: high / 2,
                            high,
                        })
                        .isqrt()
                        .pow(2),
                };
                let sign = if span.low < 0 && (span.high <= 0 || random.coin()) {
                    -1
                } else {
                    1
                };
                span.nearest(sign * round + random.pick(&[-1, 0, 1]))
            }
            Ascending => span.low + along(),
            Descending => span.high - along(),
            Colliding => colliding(span, index, count).unwrap_or_else(|| random.within(span)),
            ThueMorse => span.nearest(span.low + i128::from(index.count_ones() % 2)),
            _ => random.within(span),
        }
    }

    /// Whether a value may be a copy of an earlier one.
    pub fn looks_back(self) -> bool {
        matches!(self.style, Periodic | Palindrome | Runs | Repeating)
    }

    /// The values of a list that all have one span.
    pub fn list(self, span: Span, count: usize, random: &mut Random) -> Vec<i128> {
        let mut values = Vec::with_capacity(count);
        let run_length = (count.isqrt() * self.few as usize).max(2);
        for index in 0..count {
            values.push(match self.style {
                Periodic if index > self.few as usize => values[index - self.few as usize - 1],
                Palindrome if index >= count.div_ceil(2) => values[count - 1 - index],
                Runs if index > 0 && !random.one_in(run_length) => values[index - 1],
                Repeating if index > 0 && !random.one_in(4) => random.pick(&values),
                _ => self.value(span, index, count, random),
            });
        }
        values
    }

    /// As [`Self::list`], for letters of one byte, of which a word may have millions.
    pub fn write_word(self, letters: &[u8], count: usize, random: &mut Random, text: &mut Vec<u8>) {
        let (start, period, last) = (text.len(), self.few as usize + 1, letters.len() - 1);
        text.reserve(count);
        for index in 0..count {
            text.push(match self.style {
                Periodic if index >= period => text[start + index - period],
                Palindrome if index >= count.div_ceil(2) => text[start + count - 1 - index],
                OneLetter => letters[0],
                Highest => letters[last],
                TwoLetters => letters[random.below(2).min(last)],
                ThueMorse => letters[(index.count_ones() as usize % 2).min(last)],
                _ => letters[random.below(letters.len())],
            });
        }
    }

    /// Draws `count` different values. The span must hold at least that many.
    pub fn distinct(self, span: Span, count: usize, random: &mut Random) -> Vec<i128> {
        let room = count as i128;
        let from =
            |low: i128, step: i128| Vec::from_iter((0..room).map(|index| low + index * step));
        let mut values = match self.style {
            Ascending | Descending => return self.list(span, count, random),
            Few | Lowest => from(span.nearest(-room / 2).min(span.high + 1 - room), 1),
            Highest => from(span.high + 1 - room, 1),
            Colliding
                if colliding(span, 0, count).is_some()
                    && span.count() / buckets(span, count) > room =>
            {
                from(
                    span.high - (room - 1) * buckets(span, count),
                    buckets(span, count),
                )
            }
            _ if span.count() <= 2 * room => from(span.low, 1)
                .into_iter()
                .chain(span.low + room..=span.high)
                .collect(),
            _ => {
                let mut seen = HashSet::with_capacity(count);
                let drawn = std::iter::repeat_with(|| random.within(span));
                return drawn
                    .filter(|&value| seen.insert(value))
                    .take(count)
                    .collect();
            }
        };
        random.shuffle(&mut values);
        values.truncate(count);
        values
    }
}

/// The largest table that the multiples of its own size can fill, with half of the list to spare.
fn buckets(span: Span, count: usize) -> i128 {
    let is_reached = |pair: &&[i128]| pair[0] < (count as i128 / 2).min(span.count() / pair[1]);
    BUCKETS
        .windows(2)
        .rfind(is_reached)
        .map_or(BUCKETS[0], |pair| pair[1])
}

fn colliding(span: Span, index: usize, count: usize) -> Option<i128> {
    let buckets = buckets(span, count);
    let step = (index as i128).checked_rem((span.count() / buckets).min(buckets))?;
    Some(span.low + step * buckets)
}
