//! Makes a failing input smaller: first by the generator, then by editing.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::time::Instant;

use anyhow::Result;

use super::edits::{Edit, Input};
use super::{Failure, Rig};
use crate::build::Key;
use crate::report::terminal::Console;
use crate::run::{Captured, Worker};

/// Seeds to try at each size. Editing does better than the generator, where a validator allows it.
const SEEDS_ALONE: usize = 400;
const SEEDS_BEFORE_EDITING: usize = 24;
/// A larger input is first left to the generator, and is not edited.
const LARGEST_EDITED: u64 = 16 << 20;

struct Shrinker<'a> {
    rig: &'a Rig<'a>,
    console: &'a Console,
    deadline: Instant,
    best: Failure,
}

impl Rig<'_> {
    /// Also returns whether it got to the end before the deadline.
    pub fn shrink(
        &self,
        failure: Failure,
        deadline: Instant,
        console: &Console,
    ) -> Result<(Failure, bool)> {
        let mut shrinker = Shrinker {
            rig: self,
            console,
            deadline,
            best: failure,
        };
        shrinker.by_generator()?;
        if self.validator.is_some() && shrinker.best.input.len() <= LARGEST_EDITED {
            shrinker.by_editing()?;
        }
        console.end_activity();
        Ok((shrinker.best, Instant::now() < deadline))
    }
}

impl Shrinker<'_> {
    /// Bisects for the least size at which some seed fails.
    fn by_generator(&mut self) -> Result<()> {
        let seeds = if self.rig.validator.is_some() {
            SEEDS_BEFORE_EDITING
        } else {
            SEEDS_ALONE
        };
        let (mut low, mut high) = (1, self.best.origin.1);
        let mut next_seed = self.best.origin.0;
        // The least size is tried first, since it often fails, and costs least.
        let mut size = low;
        while low < high {
            let rig = self.rig;
            let found = self.first_of(seeds, |worker, index, best| {
                let origin = (next_seed.wrapping_add(index as u64), size);
                let input = rig.generate(worker, origin)?;
                if input.len() > best.input.len() {
                    Ok(None)
                } else {
                    rig.judge(worker, input, origin, Some(best))
                }
            })?;
            (low, high) = if found.is_some() {
                (low, size)
            } else {
                (size + 1, high)
            };
            (size, next_seed) = (low.midpoint(high), next_seed.wrapping_add(seeds as u64));
        }
        Ok(())
    }

    fn by_editing(&mut self) -> Result<()> {
        let Ok(text) = String::from_utf8(self.best.input.head(usize::MAX)?) else {
            return Ok(());
        };
        let mut input = Input::parse(&text);
        let rejected = Mutex::default();
        loop {
            let before = input.clone();
            let mut parts = 2;
            while let Some(edits) = input
                .drops(parts)
                .filter(|_| Instant::now() < self.deadline)
            {
                parts = if self.apply_first(&mut input, &edits, &rejected)? {
                    (parts / 2).max(2)
                } else {
                    parts * 2
                };
            }
            for place in input.places() {
                while Instant::now() < self.deadline {
                    let edits = input.lowerings(place);
                    if !self.apply_first(&mut input, &edits, &rejected)? {
                        break;
                    }
                }
            }
            if input == before {
                return Ok(());
            }
        }
    }

    /// Applies the first edit that leaves the input valid and failing in the same way.
    fn apply_first(
        &mut self,
        input: &mut Input,
        edits: &[Edit],
        rejected: &Mutex<HashSet<String>>,
    ) -> Result<bool> {
        let rig = self.rig;
        let found = self.first_of(edits.len(), |worker, index, best| {
            let text = input.with(&edits[index]).text();
            let key = Key::default().add(&text).finish();
            if rejected
                .lock()
                .is_ok_and(|rejected| rejected.contains(&key))
            {
                return Ok(None);
            }
            let mut edited = Captured::new(
                worker
                    .helper
                    .folder()
                    .parent()
                    .unwrap_or(worker.helper.folder()),
            );
            edited.push(text.as_bytes())?;
            // A reference that cannot take an edited input rules it out, as the validator would.
            let failure = match rig.invalid(worker, &edited)? {
                None => rig
                    .judge(worker, edited, best.origin, Some(best))
                    .or_else(|_| rig.pipeline.cancel.check().map(|()| None))?,
                Some(_) => None,
            };
            if failure.is_none() {
                rejected
                    .lock()
                    .map(|mut rejected| rejected.insert(key))
                    .ok();
            }
            Ok(failure.map(|failure| Failure {
                is_edited: true,
                ..failure
            }))
        })?;
        if let Some(index) = found {
            *input = input.with(&edits[index]);
        }
        Ok(found.is_some())
    }

    /// Tries candidates in parallel, and keeps the first in order that fails.
    fn first_of(
        &mut self,
        count: usize,
        candidate: impl Fn(&mut Worker, usize, &Failure) -> Result<Option<Failure>> + Sync,
    ) -> Result<Option<usize>> {
        if Instant::now() >= self.deadline {
            return Ok(None);
        }
        self.console
            .activity(&format!("Shrinking: {} bytes", self.best.input.len()));
        let (mut found, deadline) = (None, self.deadline);
        self.rig.pipeline.in_order(
            count,
            |worker, index| candidate(worker, index, &self.best),
            |index, failure| {
                found = failure.map(|failure| (index, failure));
                if found.is_some() || Instant::now() >= deadline {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            },
        )?;
        Ok(found.map(|(index, failure)| {
            self.best = failure;
            index
        }))
    }
}
