//! The streams of inputs that a search draws from. An input depends only on the seed, its place in
//! its stream, and what the search had learnt when its batch began.

use std::ops::{Range, RangeInclusive};
use std::sync::Mutex;

use anyhow::Result;
use fastrand::Rng;

use super::Settings;
use super::bisect::bisect;
use super::constants::with_constant;
use super::corpus::{Corpus, LONGEST_PARENT, Parent};
use super::origin::{Origin, SURELY_SMALL, Stage, Technique};
use super::reach::Reach;
use super::series::Draft;
use super::setup::StressSetup;
use crate::os::{Worker, lock};
use crate::shape::{FittedInput, InputRecipe, LARGEST_INPUT, Lengths, Shape, Style};

/// Sizes climb from the least to the greatest over this many seeds, then start again.
const CLIMB: u64 = 50;
const GENERATOR_SIZES: RangeInclusive<u64> = 1..=100;
/// Sets the seeds of each stream far from those of the others.
const SEED_STEP: u64 = 1_000_000;

/// The most that any length may be in a small input. Most are tiny, where most bugs show.
const LONGEST: [u64; 10] = [2, 3, 4, 5, 6, 8, 10, 16, 40, 150];
const GROWN: [u64; 4] = [20, 100, 400, 2000];
/// Where an input may hold many tests, it is given up to this many.
const PACKED: u64 = 24;

#[derive(Clone, Copy, PartialEq)]
pub enum Stream {
    /// Climbs to this far above the shape's least size.
    Random {
        height: u64,
    },
    /// Climbs through the sizes that the user asked for, or a generator's.
    Sized,
    /// The values stay near zero, for the sake of a brute force, unless the stream `is_wide`.
    Ties {
        is_wide: bool,
    },
    Smallest,
    Corners,
    Mutations,
    Bisections,
    LargeCorners,
    /// Copies of an input, up to the bounds if the stream `is_large`.
    Grown {
        is_large: bool,
    },
    Slower,
    LargerAnswers,
    Constants,
}

/// One input of a stream.
#[derive(Clone, Copy)]
pub struct Slot {
    pub place: usize,
    pub step: u64,
}

/// What the streams draw on.
pub struct Drafter<'s, 'a> {
    pub setup: &'s StressSetup<'a>,
    pub settings: &'s Settings,
    pub reach: &'s Reach,
    pub corpus: &'s Corpus,
    pub smallest: &'s Smallest<'a>,
}

/// The smallest inputs, which are listed only as far as they are asked for.
pub struct Smallest<'a>(Mutex<Listing<'a>>);

struct Listing<'a> {
    listed: Vec<Vec<u8>>,
    rest: Box<dyn Iterator<Item = Vec<u8>> + Send + 'a>,
}

impl<'a> Smallest<'a> {
    pub fn of(shape: Option<&'a Shape>) -> Self {
        let rest = Box::new(shape.into_iter().flat_map(Shape::smallest));
        Self(Mutex::new(Listing {
            listed: Vec::new(),
            rest,
        }))
    }

    /// Those of these places that there are.
    fn range(&self, places: Range<usize>) -> Vec<Vec<u8>> {
        let Listing { listed, rest } = &mut *lock(&self.0);
        listed.extend(rest.take(places.end.saturating_sub(listed.len())));
        listed
            .iter()
            .take(places.end)
            .skip(places.start)
            .cloned()
            .collect()
    }
}

impl Stream {
    /// The streams of small inputs, each with its share of the time.
    pub fn small(shape: &Shape) -> Vec<(Self, u64)> {
        // A size that makes nothing longer is only a value, and its whole range matters.
        let height = if shape.grows() { 2000 } else { u64::MAX };
        vec![
            (Self::Random { height: 7 }, 2),
            (Self::Smallest, 2),
            (Self::Ties { is_wide: false }, 2),
            (Self::Random { height: 30 }, 1),
            (Self::Ties { is_wide: true }, 2),
            (Self::Corners, 2),
            (Self::Mutations, 4),
            (Self::Random { height }, 2),
            (Self::Bisections, 2),
            (Self::LargerAnswers, 2),
            (Self::Constants, 1),
            (Self::Grown { is_large: false }, 2),
        ]
    }

    pub fn large(shape: &Shape) -> Vec<(Self, u64)> {
        // A climb needs many steps, and those are cheap only where the inputs are short.
        let climbing = if shape.grows() { 1 } else { 4 };
        vec![
            (Self::Grown { is_large: true }, 2),
            (Self::Slower, climbing),
            (Self::LargeCorners, 1),
        ]
    }

    pub fn stage(self) -> Stage {
        match self {
            Self::LargeCorners | Self::Grown { is_large: true } | Self::Slower => Stage::Hard,
            _ => Stage::Small,
        }
    }

    /// The least that an input costs, counted in runs of a tiny one.
    pub fn least_cost(self) -> u64 {
        match self {
            Self::Bisections => 10,
            _ => 1,
        }
    }
}

impl Drafter<'_, '_> {
    /// `None` if this slot of the stream is empty.
    pub fn draft(
        &self,
        worker: &mut dyn Worker,
        stream: Stream,
        slot: Slot,
    ) -> Result<Option<Draft>> {
        let seed_at =
            |step| (self.settings.first_seed).wrapping_add(step + SEED_STEP * slot.place as u64);
        let (inputs, seed) = (&self.setup.inputs, seed_at(slot.step));
        let shape = match (stream, inputs.shape()) {
            (Stream::Random { height }, _) => {
                return self.climbing(worker, height, slot.step, seed);
            }
            (Stream::Sized, _) | (_, None) => {
                return self.climbing(worker, u64::MAX, slot.step, seed);
            }
            (_, Some(shape)) => shape,
        };
        // Two bisections in a row make the same search, and each takes one side of the change.
        let mut random = Rng::with_seed(if stream == Stream::Bisections {
            seed_at(slot.step / 2)
        } else {
            seed
        });
        let longest = self.longest(stream, &mut random);
        let parent = self.parent(stream, slot.step, &mut random);
        let fitted = parent.and_then(|parent| shape.read(parent.text.clone()).ok());
        let tests = shape.most_tests().map_or(1, |most| most.min(PACKED)) as usize;
        let (technique, text) = match (stream, fitted) {
            (Stream::Ties { is_wide }, _) => {
                let seeds = (0..if random.bool() { tests } else { 1 }).map(|_| random.u64(..));
                let tests = seeds.flat_map(|seed| shape.small(seed, longest, is_wide));
                (Technique::Ties, packed(shape, &Vec::from_iter(tests)))
            }
            (Stream::Smallest, _) => {
                let first = slot.step as usize * tests;
                (
                    Technique::Smallest,
                    packed(shape, &self.smallest.range(first..first + tests)),
                )
            }
            (Stream::Corners | Stream::LargeCorners, _) => {
                (Technique::Corner, shape.corner(seed, longest).ok())
            }
            (Stream::Mutations, Some(parent)) => {
                (Technique::Mutation, parent.mutated(seed, longest))
            }
            (Stream::Grown { .. }, Some(parent)) if shape.grows() => {
                let mutated =
                    |text: &Vec<u8>| shape.read(text.clone()).ok()?.mutated(seed, longest);
                // A flaw somewhere in a long regular input is what a careless check passes over.
                let grown = parent.grown(longest);
                let flawed = grown
                    .as_ref()
                    .filter(|_| slot.step > 0 && random.u8(..3) > 0)
                    .and_then(mutated);
                (Technique::Grown, flawed.or(grown))
            }
            (Stream::Slower, Some(parent)) => (Technique::Cost, changed(&parent, seed, longest)),
            (Stream::LargerAnswers, Some(parent)) => {
                (Technique::Magnitude, changed(&parent, seed, longest))
            }
            (Stream::Constants, Some(parent)) => {
                let constants = &self.corpus.constants;
                let constant = constants.get(slot.step as usize % constants.len().max(1));
                let placed =
                    |constant: &String| with_constant(shape, &parent.text, constant, &mut random);
                (Technique::Constant, constant.and_then(placed))
            }
            (Stream::Bisections, Some(parent)) => {
                let sides = bisect(self.setup, self.reach, worker, &parent, &mut random)?;
                (
                    Technique::Bisection,
                    sides.into_iter().flatten().nth(slot.step as usize % 2),
                )
            }
            _ => return Ok(None),
        };
        let origin = Origin {
            case: parent.and_then(|parent| parent.case.clone()),
            is_tiny: shape.sizes().is_none()
                || !shape.grows() && text.as_deref().is_some_and(has_only_small_numbers)
                || shape.grows() && longest <= SURELY_SMALL && !technique.is_derived(),
            ..Origin::of_seed(technique, seed, longest)
        };
        let input = text.map(|text| inputs.captured(&text)).transpose()?;
        Ok(input.map(|input| Draft { input, origin }))
    }

    /// The input that the next one is made from.
    fn parent(&self, stream: Stream, step: u64, random: &mut Rng) -> Option<&Parent> {
        let corpus = self.corpus;
        match stream {
            Stream::Grown { .. } if step.is_multiple_of(2) => {
                corpus.case(step / 2).or_else(|| corpus.pick(random))
            }
            Stream::Grown { .. } | Stream::Mutations | Stream::Bisections | Stream::Constants => {
                corpus.pick(random)
            }
            Stream::Slower => corpus.slowest.parent.as_ref(),
            Stream::LargerAnswers if !self.reach.needs_small_values => {
                corpus.with_largest_answer.parent.as_ref()
            }
            _ => None,
        }
    }

    /// The most that any length may be in the next input.
    fn longest(&self, stream: Stream, random: &mut Rng) -> u64 {
        let mut pick = |values: &[u64]| values[random.u64(..values.len() as u64) as usize];
        let ceiling = self.reach.ceiling.unwrap_or(u64::MAX);
        match stream {
            Stream::Smallest => 1,
            Stream::LargeCorners | Stream::Slower => LARGEST_INPUT as u64,
            Stream::Grown { is_large: true } => (self.sizes().end() / pick(&[1, 8, 8])).max(1),
            Stream::Grown { .. } => pick(&GROWN).min(ceiling),
            Stream::Mutations | Stream::LargerAnswers => (2 * pick(&LONGEST)).max(12).min(ceiling),
            _ => pick(&LONGEST).min(ceiling),
        }
    }

    fn climbing(
        &self,
        worker: &mut dyn Worker,
        height: u64,
        step: u64,
        seed: u64,
    ) -> Result<Option<Draft>> {
        let (least, most) = self.sizes().into_inner();
        let top = least
            .saturating_add(height)
            .min(most)
            .min(self.reach.ceiling.unwrap_or(u64::MAX));
        let recipe = InputRecipe {
            seed,
            size: climbed(least, top, step, seed),
            has_size: self.setup.inputs.has_size(),
            style: self.reach.needs_small_values.then_some(Style::Few),
            lengths: Lengths::Random,
        };
        let input = self.setup.inputs.generate(worker, recipe)?;
        let origin = Origin::of_recipe(Technique::Random, recipe);
        Ok(Some(Draft { input, origin }))
    }

    /// All the sizes that the search may try.
    pub fn sizes(&self) -> RangeInclusive<u64> {
        let inputs = &self.setup.inputs;
        match (self.settings.sizes.clone(), inputs.sizes()) {
            _ if !inputs.has_size() => 1..=1,
            // A search makes only legal inputs.
            (Some(asked), Some(legal)) => {
                *asked.start().min(legal.end())..=*asked.end().min(legal.end())
            }
            (asked, legal) => asked.or(legal).unwrap_or(GENERATOR_SIZES),
        }
    }
}

fn has_only_small_numbers(text: &[u8]) -> bool {
    let is_small = |word: &str| word.parse().is_ok_and(|number: u64| number <= SURELY_SMALL);
    str::from_utf8(text).is_ok_and(|text| text.split_whitespace().all(is_small))
}

/// A step in a climb. A change to a few values makes no difference to a long input.
fn changed(parent: &FittedInput, seed: u64, longest: u64) -> Option<Vec<u8>> {
    match parent.text.len() as u64 <= LONGEST_PARENT && seed.is_multiple_of(2) {
        true => parent.mutated(seed, longest),
        false => parent.redrawn(seed, longest),
    }
}

/// One input that holds these tests, or as many of them as it may.
fn packed(shape: &Shape, tests: &[Vec<u8>]) -> Option<Vec<u8>> {
    match tests {
        [] => None,
        [only] => Some(only.clone()),
        _ => Some(shape.packed(tests)?.text),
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
