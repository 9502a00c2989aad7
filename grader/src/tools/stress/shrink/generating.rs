//! Shrinks by trying smaller sizes and other seeds, which keeps inputs valid.

use anyhow::{Context, Result};

use super::Shrinker;
use crate::os::Worker;
use crate::shape::InputRecipe;
use crate::tools::inputs::digest;
use crate::tools::stress::{Event, Failure, Origin, Technique};

/// Seeds to try at each size: before editing, in each bisection without it, and at the last size.
const SEEDS_BEFORE_EDITING: usize = 3;
const SEEDS_TO_BISECT: [usize; 2] = [16, 500];
const LAST_SEEDS: usize = 100;

impl Shrinker<'_> {
    pub(super) fn by_generator(&mut self) -> Result<()> {
        let heeds_size = self.generator_heeds_size()?;
        if heeds_size {
            self.descend()?;
        }
        // Edits get further for each run than a long search does.
        if self.setup.task.shape.is_some() || self.editable()?.is_some() {
            return Ok(());
        }
        for seeds in SEEDS_TO_BISECT.into_iter().filter(|_| heeds_size) {
            let before = self.best.input.len();
            self.bisect(seeds)?;
            if self.best.input.len() == before {
                break;
            }
        }
        while self.try_seeds(LAST_SEEDS, self.best.origin.recipe.size)? {}
        Ok(())
    }

    /// Halves the size for as long as failures are easy to come by.
    fn descend(&mut self) -> Result<()> {
        while self.best.origin.recipe.size > 1
            && self.try_seeds(SEEDS_BEFORE_EDITING, self.best.origin.recipe.size / 2)?
        {}
        Ok(())
    }

    fn generator_heeds_size(&self) -> Result<bool> {
        let origin = self.best.origin.recipe;
        let repeats_at = |size| {
            let generate = |worker: &mut dyn Worker| {
                self.setup
                    .inputs
                    .generate(worker, InputRecipe { size, ..origin })
            };
            let input = self.setup.engine.pool.alone(generate);
            anyhow::Ok(digest(&input?)? == digest(&self.best.input)?)
        };
        if !repeats_at(origin.size)? {
            (self.setup.tell)(Event::SeedDoesNotRepeat);
        }
        Ok(origin.size > 1 && !repeats_at(1).unwrap_or(false))
    }

    /// Looks for the least size at which some seed fails.
    fn bisect(&mut self, seeds: usize) -> Result<()> {
        let (mut low, mut high) = (1, self.best.origin.recipe.size);
        // The least size goes first, since it often fails, and costs least.
        let mut size = low;
        while low < high {
            if self.try_seeds(seeds, size)? {
                high = size;
            } else {
                low = size + 1;
            }
            size = low.midpoint(high);
        }
        Ok(())
    }

    /// Whether one of the next seeds gives a shorter failure.
    fn try_seeds(&mut self, seeds: usize, size: u64) -> Result<bool> {
        let first_seed = self.next_seed;
        self.next_seed = first_seed.wrapping_add(seeds as u64);
        let found = self.take_first(seeds, |this, worker, index| {
            let seed = first_seed.wrapping_add(index as u64);
            match this.try_origin(
                worker,
                InputRecipe {
                    seed,
                    size,
                    ..this.best.origin.recipe
                },
            ) {
                Err(_) if size < this.least_size => {
                    this.setup.engine.pool.cancel.check().map(|()| None)
                }
                outcome => outcome,
            }
        })?;
        Ok(found.is_some())
    }

    fn try_origin(&self, worker: &mut dyn Worker, origin: InputRecipe) -> Result<Option<Failure>> {
        let input = self.setup.inputs.generate(worker, origin)?;
        if (input.len(), origin.size) >= (self.best.input.len(), self.best.origin.recipe.size) {
            return Ok(None);
        }
        self.unless_useless(input, |input| {
            let judged = (self.setup.inputs.vouch_for(worker, &input)).and_then(|()| {
                self.repeated_on(worker, input, &Origin::of_recipe(Technique::Random, origin))
            });
            judged.with_context(|| format!("on {origin}"))
        })
    }
}
