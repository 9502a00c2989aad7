//! Tries many small inputs, whose answers can be checked.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::time::Duration;

use anyhow::Result;

use super::events::Event;
use super::pace::SURELY_SMALL;
use super::round::{Failure, NoAnswer, Purpose};
use super::series::{Tried, stop_if};
use super::setup::StressSetup;
use crate::os::Worker;
use crate::shape::{InputRecipe, Lengths};
use crate::tools::inputs::{AllRejected, digest};

/// Sizes climb from the least to the greatest over this many seeds, then start again.
const CLIMB: u64 = 50;
const GENERATOR_SIZES: RangeInclusive<u64> = 1..=100;
/// How far above a shape's least size each climb goes. Most stay tiny, where most bugs show.
const SHAPE_CLIMBS: [u64; 8] = [7, 30, 7, 150, 7, 15, 7, 2000];

pub struct Search {
    pub first_seed: u64,
    pub runs: usize,
    /// The sizes that the user asked for.
    pub sizes: Option<RangeInclusive<u64>>,
    /// How long to go on shrinking.
    pub budget: Duration,
}

#[derive(Default)]
pub struct Searched {
    pub failure: Option<Failure>,
    /// How many inputs were judged.
    pub inputs: usize,
    /// How many of the inputs had an answer to be held to.
    pub checked: usize,
}

impl Search {
    /// Finds the failure with the lowest seed, so that the number of jobs makes no difference.
    pub(super) fn run(&self, setup: &StressSetup) -> Result<Searched> {
        let (mut searched, mut inputs) = (Searched::default(), HashSet::new());
        let try_one = |worker: &mut dyn Worker, run| self.try_one(setup, worker, run as u64);
        setup.try_series(self.runs, Purpose::Small, try_one, |input, round| {
            inputs.extend(Some(input).filter(|_| inputs.len() < 2));
            searched.inputs += 1;
            searched.checked += usize::from(round.is_checked);
            searched.failure = round.failure;
            stop_if(searched.failure.is_some())
        })?;
        if searched.inputs > 1 && inputs.len() == 1 && setup.inputs.shape().is_none() {
            (setup.tell)(Event::EveryInputWasTheSame);
        }
        Ok(searched)
    }

    pub(super) fn tell_of_limits(&self, setup: &StressSetup) {
        if setup.pace.style().is_some() {
            (setup.tell)(Event::ValuesLowered);
        }
        if let Some(size) = self.ceiling(setup).filter(|_| setup.inputs.has_size()) {
            let (size, fault) = (size.max(self.least_size(setup)), setup.pace.fault());
            (setup.tell)(Event::SizeLowered {
                size,
                fault: fault.as_deref(),
            });
        }
    }

    fn try_one(&self, setup: &StressSetup, worker: &mut dyn Worker, run: u64) -> Result<Tried> {
        let origin = self.origin(setup, run);
        let input = match setup.inputs.make(worker, origin) {
            Err(why) if why.is::<AllRejected>() => return Ok(Tried::PassedOver(why)),
            input => input?,
        };
        let key = digest(&input)?;
        let why = match setup.judge(worker, input, origin, Purpose::Small) {
            Ok(round) => return Ok(Tried::Judged(key, Box::new(round))),
            Err(why) => why.context(format!("on {origin}")),
        };
        let is_least = origin.size <= self.least_size(setup);
        let may_be_values = setup.inputs.shape().is_some() && origin.style.is_none();
        match why
            .downcast_ref::<NoAnswer>()
            .map(|no_answer| &no_answer.crash)
        {
            Some(None) if is_least && may_be_values => setup.pace.keep_values_small(),
            Some(crash) if !is_least && (crash.is_none() || origin.size > SURELY_SMALL) => {
                setup.pace.note_beyond(origin, crash.clone())
            }
            _ => return Err(why),
        }
        Ok(Tried::PassedOver(why))
    }

    /// Sizes grow geometrically, since most bugs show at small sizes, which are also the quickest.
    fn origin(&self, setup: &StressSetup, run: u64) -> InputRecipe {
        let least = self.least_size(setup);
        let greatest = match (&self.sizes, setup.inputs.sizes()) {
            _ if !setup.inputs.has_size() => least,
            (Some(sizes), _) => *sizes.end(),
            (None, None) => *GENERATOR_SIZES.end(),
            // A size that makes nothing longer is only a value, and its whole range matters.
            (None, Some(sizes))
                if setup.inputs.shape().is_some_and(|shape| !shape.grows())
                    && run / CLIMB % 2 == 1 =>
            {
                *sizes.end()
            }
            (None, Some(sizes)) => least
                .saturating_add(SHAPE_CLIMBS[(run / CLIMB) as usize % SHAPE_CLIMBS.len()])
                .min(*sizes.end()),
        };
        let greatest = greatest
            .min(self.ceiling(setup).unwrap_or(u64::MAX))
            .max(least);
        let (start, progress) = (
            least.max(1) as f64,
            (run % CLIMB) as f64 / (CLIMB - 1) as f64,
        );
        let size = (start * (greatest as f64 / start).powf(progress)).round() as u64;
        // A large size that comes from a float would always be round, and hide a loss of precision.
        let size = size - self.first_seed.wrapping_add(run) % (1 + (size >> 32));
        InputRecipe {
            seed: self.first_seed.wrapping_add(run),
            size: if progress == 0.0 {
                least
            } else {
                size.clamp(least, greatest)
            },
            has_size: setup.inputs.has_size(),
            style: setup.pace.style(),
            lengths: Lengths::Random,
        }
    }

    pub(super) fn least_size(&self, setup: &StressSetup) -> u64 {
        *(self.sizes.clone().or(setup.inputs.sizes()))
            .unwrap_or(GENERATOR_SIZES)
            .start()
    }

    /// A size that the user asked for is lowered only if there is no answer at it.
    fn ceiling(&self, setup: &StressSetup) -> Option<u64> {
        setup
            .pace
            .ceiling(self.sizes.is_none() && setup.inputs.shape().is_some())
    }
}
