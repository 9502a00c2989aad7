//! Looks for an input on which a solution fails, and makes it small.

mod edits;
mod shrink;
mod trial;

use std::ops::{ControlFlow, RangeInclusive};

use anyhow::Result;

use crate::report::terminal::Console;
pub use trial::{Failure, Rig};

/// Sizes climb from the least to the greatest over this many seeds, then start again.
const CLIMB: u64 = 50;

pub struct Search {
    pub first_seed: u64,
    pub runs: usize,
    pub sizes: RangeInclusive<u64>,
}

impl Search {
    /// The failure with the lowest seed, so that the number of jobs makes no difference, and the
    /// number of inputs tried.
    pub fn run(&self, rig: &Rig, console: &Console) -> Result<(Option<Failure>, usize)> {
        let (mut found, mut tried) = (None, 0);
        console.begin_judging(self.runs);
        let trial = |worker: &mut _, run: usize| {
            let origin = (
                self.first_seed.wrapping_add(run as u64),
                self.size(run as u64),
            );
            let input = rig.generate(worker, origin)?;
            rig.judge(worker, input, origin, None)
        };
        rig.pipeline.in_order(self.runs, trial, |_, failure| {
            console.advance();
            (found, tried) = (failure, tried + 1);
            if found.is_some() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })?;
        console.end_activity();
        Ok((found, tried))
    }

    /// Geometric, since most bugs show at small sizes, which are also the quickest.
    fn size(&self, run: u64) -> u64 {
        let (least, greatest) = (*self.sizes.start() as f64, *self.sizes.end() as f64);
        (least * (greatest / least).powf((run % CLIMB) as f64 / (CLIMB - 1) as f64)).round() as u64
    }
}
