//! The inputs that a search tries beside those of a recipe.

use anyhow::Result;
use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::Shape;
use super::generate::{Aim, Obstacle, Request, Resort};
use super::style::CORNERS;

/// How many lengths and how many values each stage of the smallest inputs has.
const STAGES: [[i128; 2]; 14] = [
    [1, 3],
    [2, 2],
    [2, 3],
    [3, 2],
    [3, 3],
    [4, 2],
    [5, 2],
    [4, 3],
    [6, 2],
    [7, 2],
    [5, 3],
    [8, 2],
    [9, 2],
    [10, 2],
];
/// A stage ends early once it has written about this many bytes in a row without a new input.
const MOST_WASTED: usize = 1 << 20;
/// What a try costs beside its text, in the same measure.
const COST_OF_TRY: usize = 200;

impl Shape {
    /// Each single number and each length is drawn by itself from the corners of its range. No
    /// length passes `longest`, unless its lower bound does.
    pub fn corner(&self, seed: u64, longest: u64) -> Result<Vec<u8>> {
        let mut longest = i128::from(longest);
        // With only the ends to choose from, many numbers are far likelier to be right at once.
        let kinds = [2, 4, CORNERS, CORNERS][seed as usize % 4];
        loop {
            match Request::new(self, Aim::Corner { longest, kinds }, seed).generate() {
                Err(Obstacle::TooLarge) if longest > 1 => longest = longest.isqrt(),
                written => {
                    return written.map_err(|obstacle| self.explained(obstacle, longest as u64));
                }
            }
        }
    }

    /// A random input of one test, with lengths up to about `longest`. Its values stay near zero,
    /// for the sake of a brute force, unless it `is_wide`.
    pub fn small(&self, seed: u64, longest: u64, is_wide: bool) -> Result<Vec<u8>> {
        let aim = Aim::Small {
            longest: longest.into(),
            is_wide,
        };
        (Request::new(self, aim, seed).generate())
            .map_err(|obstacle| self.explained(obstacle, longest))
    }

    /// Every input of one test and the smallest sizes, over two or three values, each once.
    pub fn smallest(&self) -> impl Iterator<Item = Vec<u8>> + Send + '_ {
        let request =
            |[lengths, values]: [i128; 2]| Request::new(self, Aim::Counted { lengths, values }, 0);
        let mut stages = STAGES.into_iter().map(request);
        let (mut stage, mut seen, mut wasted) = (stages.next(), HashSet::default(), 0);
        std::iter::from_fn(move || {
            loop {
                let request = stage.as_mut()?;
                request.ceilings.clear();
                let text = request.try_once(None, Resort::None).ok();
                // A try that fails may have searched for long.
                wasted += text
                    .as_ref()
                    .map_or(10 * COST_OF_TRY, |text| text.len() + COST_OF_TRY);
                let new = text.filter(|text| seen.insert(xxh3_64(text)));
                if new.is_some() {
                    wasted = 0;
                }
                if !request.odometer.advance() || wasted > MOST_WASTED {
                    (stage, wasted) = (stages.next(), 0);
                }
                if new.is_some() {
                    return new;
                }
            }
        })
    }
}
