//! Makes a failing input smaller: first by the generator, then by editing.
//!
//! Candidates are tried in parallel but taken in order, so the number of jobs makes no difference.

mod editing;
mod generating;
mod shaped;

use std::collections::HashSet;
use std::sync::Mutex;
use std::time::Instant;

use anyhow::Result;

use super::events::Event;
use super::round::{Failure, Purpose};
use super::search::Search;
use super::series::stop_if;
use super::setup::StressSetup;
use crate::base::streams::Captured;
use crate::os::{Worker, lock};
use crate::shape::InputRecipe;
use crate::store::Key;
use crate::tools::inputs::digest;

struct Shrinker<'a> {
    setup: &'a StressSetup<'a>,

    deadline: Instant,
    /// The generator need not cope with a smaller SIZE than the user asked for.
    least_size: u64,
    next_seed: u64,

    best: Failure,
    /// Digests of inputs that are invalid, or do not fail in the same way.
    useless: Mutex<HashSet<Key>>,
}

pub fn shrink(setup: &StressSetup, failure: Failure, search: &Search) -> Result<Failure> {
    let mut shrinker = Shrinker {
        setup,
        deadline: Instant::now() + search.budget,
        least_size: search.sizes.as_ref().map_or(1, |sizes| *sizes.start()),
        next_seed: failure.origin.seed,

        best: failure,
        useless: Mutex::default(),
    };
    if setup.inputs.shape().is_none() {
        shrinker.by_generator()?;
    }
    match &setup.task.shape {
        Some(shape) => shrinker.by_shape(shape)?,
        None => shrinker.by_editing()?,
    }

    if !shrinker.has_time() {
        (setup.tell)(Event::ShrinkingRanOutOfTime);
    }
    Ok(shrinker.best)
}

impl Shrinker<'_> {
    /// The first candidate that fails becomes the best so far. Returns that candidate's index.
    fn take_first(
        &mut self,
        count: usize,
        candidate: impl Fn(&Self, &mut dyn Worker, usize) -> Result<Option<Failure>> + Sync,
    ) -> Result<Option<usize>> {
        if !self.has_time() {
            return Ok(None);
        }
        let bytes = self.best.input.len();
        (self.setup.tell)(Event::Shrinking { bytes });
        let mut found = None;
        self.setup.engine.pool.in_order(
            count,
            |worker, index| candidate(self, worker, index),
            |index, failure| {
                found = failure.map(|failure| (index, failure));
                stop_if(found.is_some() || !self.has_time())
            },
        )?;
        Ok(found.map(|(index, failure)| {
            self.best = failure;
            index
        }))
    }

    /// The failure on this input, if it is the same as the best so far.
    fn repeated_on(
        &self,
        worker: &mut dyn Worker,
        input: Captured,
        origin: InputRecipe,
    ) -> Result<Option<Failure>> {
        let purpose = Purpose::Shrinking(&self.best);
        Ok(self.setup.judge(worker, input, origin, purpose)?.failure)
    }

    fn unless_useless(
        &self,
        input: Captured,
        try_input: impl FnOnce(Captured) -> Result<Option<Failure>>,
    ) -> Result<Option<Failure>> {
        let key = digest(&input)?;
        if lock(&self.useless).contains(&key) {
            return Ok(None);
        }
        let failure = try_input(input)?;
        if failure.is_none() {
            lock(&self.useless).insert(key);
        }
        Ok(failure)
    }

    fn has_time(&self) -> bool {
        Instant::now() < self.deadline
    }
}
