//! Makes a failing input smaller: first by the generator, then by editing.
//!
//! Candidates are tried in parallel but taken in order, so the number of jobs makes no difference.

mod editing;
mod generating;
mod shaped;

use std::collections::HashSet;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::events::Event;
use super::failure::Failure;
use super::origin::Origin;
use super::round::Demand;
use super::search::Search;
use super::setup::StressSetup;
use crate::base::streams::Captured;
use crate::engine::Start;
use crate::os::{Worker, lock};
use crate::store::Key;
use crate::tools::inputs::{digest, stop_if};

struct Shrinker<'a> {
    setup: &'a StressSetup<'a>,
    deadline: Instant,
    /// The generator need not cope with a smaller SIZE than the user asked for.
    least_size: u64,
    next_seed: u64,
    /// How long to wait for an answer, if the failure had one.
    patience: Option<Duration>,
    start: Start,
    best: Failure,
    /// The latest failure that ordinary runs gave, while `best` is one that they did not.
    confirmed: Option<Failure>,
    /// Digests of inputs that are invalid, or do not fail in the same way.
    useless: Mutex<HashSet<Key>>,
}

/// Candidates run warm. If an ordinary run does not confirm what comes of that, all is done again
/// with ordinary runs.
pub fn shrink(search: &Search, failure: Failure) -> Result<Failure> {
    let (setup, settings) = (search.setup, search.settings);
    let answer_time = failure.answer.as_ref().map(|answer| answer.attempt.run.cpu);
    let shrinker = |best: Failure, start| Shrinker {
        setup,
        deadline: Instant::now() + settings.budget,
        least_size: settings.sizes.as_ref().map_or(1, |sizes| *sizes.start()),
        next_seed: best.origin.recipe.seed,
        patience: answer_time.map(|time| {
            2 * time
                + search
                    .reach
                    .patience()
                    .unwrap_or(setup.variants[0].limits.time)
        }),
        start,
        best,
        confirmed: None,
        useless: Mutex::default(),
    };
    let mut warm = shrinker(failure, Start::Warm);
    warm.run()?;
    let shrunk = match warm.confirm()? {
        true => warm,
        false => {
            let mut cold = shrinker(warm.best, Start::Cold);
            cold.run()?;
            cold
        }
    };
    if !shrunk.has_time() {
        (setup.tell)(Event::ShrinkingRanOutOfTime);
    } else if setup.task.shape.is_none() && !setup.inputs.has_validator() {
        (setup.tell)(Event::ShapeWouldHelp);
    }
    Ok(shrunk.best)
}

impl Shrinker<'_> {
    fn run(&mut self) -> Result<()> {
        if self.setup.inputs.shape().is_none() {
            self.by_generator()?;
        }
        match &self.setup.task.shape {
            Some(shape) => self.by_shape(shape),
            None => self.by_editing(),
        }
    }

    /// Whether ordinary runs give the best failure too. If not, the last that they gave is the best again.
    fn confirm(&mut self) -> Result<bool> {
        let Some(confirmed) = self.confirmed.take() else {
            return Ok(true);
        };
        self.start = Start::Cold;
        let Failure {
            input,
            origin,
            is_edited,
            ..
        } = std::mem::replace(&mut self.best, confirmed);
        let again =
            (self.setup.engine.pool).alone(|worker| self.repeated_on(worker, input, &origin))?;
        Ok(again
            .map(|again| self.best = Failure { is_edited, ..again })
            .is_some())
    }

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
            let earlier = std::mem::replace(&mut self.best, failure);
            if self.best.is_confirmed() {
                self.confirmed = None;
            } else if earlier.is_confirmed() {
                self.confirmed = Some(earlier);
            }
            index
        }))
    }

    /// The failure on this input, if it is the same as the best so far.
    fn repeated_on(
        &self,
        worker: &mut dyn Worker,
        input: Captured,
        origin: &Origin,
    ) -> Result<Option<Failure>> {
        let demand = Demand {
            like: Some(&self.best),
            ..Demand::new(self.best.stage, self.patience, self.start)
        };
        Ok(self.setup.judge(worker, input, origin, demand)?.failure)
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
