//! Makes a failing input smaller: first by the generator, then by editing.
//!
//! Candidates are tried in parallel but taken in order, so the number of jobs makes no difference.

mod editing;
mod generating;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::{Failure, Rig, Search, digest, stop_if};
use crate::pipeline::lock;
use crate::report::terminal::Console;
use crate::run::{Captured, Worker};

struct Shrinker<'a> {
    rig: &'a Rig<'a>,
    console: &'a Console,
    deadline: Instant,
    /// The generator need not cope with a smaller SIZE than the user asked for.
    least_size: u64,
    next_seed: u64,
    spill_folder: PathBuf,
    best: Failure,
    /// Digests of inputs that are invalid, or do not fail in the same way.
    useless: Mutex<HashSet<String>>,
}

pub fn shrink(
    rig: &Rig,
    failure: Failure,
    search: &Search,
    budget: Duration,
    console: &Console,
) -> Result<Failure> {
    let mut shrinker = Shrinker {
        rig,
        console,
        deadline: Instant::now() + budget,
        least_size: *search.sizes.start(),
        next_seed: failure.origin.seed,
        spill_folder: rig.pipeline.workspace.new_folder()?,
        best: failure,
        useless: Mutex::default(),
    };
    shrinker.by_generator()?;
    shrinker.by_editing()?;
    console.end_activity();
    if !shrinker.has_time() {
        console.notice("shrinking ran out of time; --budget gives it more");
    }
    Ok(shrinker.best)
}

impl Shrinker<'_> {
    /// Makes the first candidate that fails the best so far, and returns its index.
    fn take_first(
        &mut self,
        count: usize,
        candidate: impl Fn(&Self, &mut Worker, usize) -> Result<Option<Failure>> + Sync,
    ) -> Result<Option<usize>> {
        if !self.has_time() {
            return Ok(None);
        }
        self.console.shrinking(&self.best);
        let mut found = None;
        self.rig.pipeline.in_order(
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

    fn unless_useless(
        &self,
        input: Captured,
        trial: impl FnOnce(Captured) -> Result<Option<Failure>>,
    ) -> Result<Option<Failure>> {
        let key = digest(&input)?;
        if lock(&self.useless).contains(&key) {
            return Ok(None);
        }
        let failure = trial(input)?;
        if failure.is_none() {
            lock(&self.useless).insert(key);
        }
        Ok(failure)
    }

    fn has_time(&self) -> bool {
        Instant::now() < self.deadline
    }
}
