//! The streams of inputs that a search draws from. An input depends only on the seed, its place in
//! its stream, and what the search had learnt when its batch began.

use std::ops::RangeInclusive;

use anyhow::Result;

use super::Settings;
use super::origin::{Origin, Technique};
use super::outcome::Stage;
use super::search::Search;
use super::setup::StressSetup;
use crate::base::streams::Captured;
use crate::os::Worker;
use crate::shape::{InputRecipe, Lengths, Style};

/// Sizes climb from the least to the greatest over this many seeds, then start again.
const CLIMB: u64 = 50;
const GENERATOR_SIZES: RangeInclusive<u64> = 1..=100;
/// Sets the seeds of each stream far from those of the others.
const SEED_STEP: u64 = 1_000_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Stream {
    /// Climbs to this far above the shape's least size.
    Random { height: u64 },
    /// Climbs through the sizes that the user asked for, or a generator's.
    Sized,
}

/// An input that has not been validated.
pub struct Draft {
    pub input: Captured,
    pub origin: Origin,
}

impl Stream {
    /// The streams of a search, each with its share of the time.
    pub fn all(setup: &StressSetup, settings: &Settings) -> Vec<(Self, u64)> {
        let Some(shape) = setup.inputs.shape().filter(|_| settings.sizes.is_none()) else {
            return vec![(Self::Sized, 1)];
        };
        // A size that makes nothing longer is only a value, and its whole range matters.
        let height = if shape.grows() { 2000 } else { u64::MAX };
        vec![
            (Self::Random { height: 7 }, 4),
            (Self::Random { height: 30 }, 2),
            (Self::Random { height }, 2),
        ]
    }

    pub fn stage(self) -> Stage {
        Stage::Small
    }

    /// `place` is the stream's own among the streams, and `step` is the input's in the stream.
    pub fn draft(
        self,
        search: &Search,
        worker: &mut dyn Worker,
        place: usize,
        step: u64,
    ) -> Result<Draft> {
        let seed = search
            .settings
            .first_seed
            .wrapping_add(step + SEED_STEP * place as u64);
        let sizes = sizes(search);
        let top = match self {
            Self::Random { height } => sizes.start().saturating_add(height).min(*sizes.end()),
            Self::Sized => *sizes.end(),
        };
        let top = top.min(search.reach.ceiling.unwrap_or(u64::MAX));
        let recipe = InputRecipe {
            seed,
            size: climbed(*sizes.start(), top, step, seed),
            has_size: search.setup.inputs.has_size(),
            style: search.reach.needs_small_values.then_some(Style::Few),
            lengths: Lengths::Random,
        };
        Ok(Draft {
            input: search.setup.inputs.generate(worker, recipe)?,
            origin: Origin::of_recipe(Technique::Random, recipe),
        })
    }
}

/// All the sizes that the search may try.
pub fn sizes(search: &Search) -> RangeInclusive<u64> {
    let inputs = &search.setup.inputs;
    match inputs.has_size() {
        true => (search.settings.sizes.clone().or(inputs.sizes())).unwrap_or(GENERATOR_SIZES),
        false => 1..=1,
    }
}

/// Sizes grow geometrically, since most bugs show at small sizes, which are also the quickest.
fn climbed(least: u64, top: u64, step: u64, seed: u64) -> u64 {
    if step.is_multiple_of(CLIMB) || top <= least {
        return least;
    }
    let (start, progress) = (
        least.max(1) as f64,
        (step % CLIMB) as f64 / (CLIMB - 1) as f64,
    );
    let size = (start * (top as f64 / start).powf(progress)).round() as u64;
    // A large size that comes from a float would always be round, and hide a loss of precision.
    (size - seed % (1 + (size >> 32))).clamp(least, top)
}
