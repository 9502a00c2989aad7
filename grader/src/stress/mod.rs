//! Looks for an input on which a solution fails, and makes it small.

mod edits;
mod helpers;
mod keep;
mod rig;
mod shrink;
mod trial;

use std::collections::HashSet;
use std::fmt;
use std::ops::{ControlFlow, RangeInclusive};

use anyhow::Result;

use crate::fingerprint::Digest;
use crate::report::terminal::Console;
use crate::run::Captured;
pub use keep::Kept;
pub use rig::Rig;
pub use shrink::shrink;
pub use trial::Failure;

/// Sizes climb from the least to the greatest over this many seeds, then start again.
const CLIMB: u64 = 50;

/// The generator's arguments.
#[derive(Clone, Copy)]
pub struct Origin {
    pub seed: u64,
    pub size: u64,
}

impl fmt::Display for Origin {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "seed {}, size {}", self.seed, self.size)
    }
}

pub struct Search {
    pub first_seed: u64,
    pub runs: usize,
    pub sizes: RangeInclusive<u64>,
}

impl Search {
    /// The failure with the lowest seed, so that the number of jobs makes no difference, and the
    /// number of inputs tried.
    pub fn run(&self, rig: &Rig, console: &Console) -> Result<(Option<Failure>, usize)> {
        let (mut found, mut tried, mut inputs) = (None, 0, HashSet::new());
        console.begin_judging(self.runs);
        let trial = |worker: &mut _, run: usize| {
            let origin = self.origin(run as u64);
            let input = rig.generate(worker, origin)?;
            Ok((
                digest(&input)?,
                rig.try_generated(worker, input, origin, None)?,
            ))
        };
        rig.pipeline
            .in_order(self.runs, trial, |_, (input, failure)| {
                console.advance();
                if inputs.len() < 2 {
                    inputs.insert(input);
                }
                (found, tried) = (failure, tried + 1);
                stop_if(found.is_some())
            })?;
        console.end_activity();
        if tried > 1 && inputs.len() == 1 {
            console.notice("every input was the same; the generator is run as `gen SEED SIZE`, and should use SEED");
        }
        Ok((found, tried))
    }

    /// Sizes grow geometrically, since most bugs show at small ones, which are also the quickest.
    fn origin(&self, run: u64) -> Origin {
        let (least, greatest) = (*self.sizes.start() as f64, *self.sizes.end() as f64);
        let progress = (run % CLIMB) as f64 / (CLIMB - 1) as f64;
        Origin {
            seed: self.first_seed.wrapping_add(run),
            size: (least * (greatest / least).powf(progress)).round() as u64,
        }
    }
}

fn digest(content: &Captured) -> Result<String> {
    let mut digest = Digest::default();
    digest.add(content.reader())?;
    Ok(digest.finish())
}

fn stop_if(is_done: bool) -> ControlFlow<()> {
    if is_done {
        ControlFlow::Break(())
    } else {
        ControlFlow::Continue(())
    }
}
