//! Says whether a search that found nothing has tried enough for a pass to mean something.

use anyhow::{Result, bail, ensure};

use super::search::Search;
use super::tally::{FEWEST_INPUTS, Tally};
use crate::base::terms::KIB;
use crate::base::text::{count, thousands};

/// An input that is this many times shorter than a rejected hard input does not stand for it.
const FAR_SHORTER: u64 = 20;

impl Search<'_> {
    /// A search that found nothing is an error, unless it could have found something.
    pub fn ensure_pass_means_something(&self) -> Result<()> {
        let Tally {
            counts,
            first_doubt,
            obstacle,
            ..
        } = &self.tally;
        let obstacle_words = obstacle
            .as_ref()
            .map_or("--for left no time for any", |(_, words)| words);
        if let Some(fault) = &self.tally.fault_of_reference {
            bail!("{fault}\nMend the reference, or have it `assert` that the input is legal");
        } else if let Some(doubt) = first_doubt.as_ref().filter(|_| counts.checked() == 0) {
            bail!("no answer could be checked: {doubt}");
        }
        ensure!(counts.inputs() > 0, "no input was tried: {obstacle_words}");
        if let Some(reference) = self
            .setup
            .reference
            .as_ref()
            .filter(|_| counts.checked() == 0)
        {
            bail!(
                "no answer could be checked, since the reference, {}, gave none in time",
                reference.solution.name
            );
        }
        self.ensure_outputs_were_seen()?;
        if self.setup.inputs.shape().is_none() {
            let (inputs, wanted) = (counts.inputs(), self.settings.runs.unwrap_or(usize::MAX));
            ensure!(
                !self.tally.is_exhausted() || inputs >= wanted.min(FEWEST_INPUTS),
                "the generator gave only {}; it is run as `gen SEED SIZE`, and should use SEED. If the task has no more inputs, pass --runs {inputs}",
                count(inputs, "distinct input")
            );
        } else if self.settings.sizes.is_none() {
            let bound = self.setup.inputs.sizes().map(|sizes| *sizes.end());
            let is_far_shorter = obstacle
                .as_ref()
                .is_some_and(|(bytes, _)| *bytes > KIB.max(FAR_SHORTER * counts.largest_bytes));
            ensure!(
                counts.largest_size >= bound.map(|bound| bound - bound / 2) && !is_far_shorter,
                "no input near the shape's bounds was tried, and the largest had {} bytes: {obstacle_words}\n\
                 Put the rule in the shape with `where`, or pass --size to try only smaller inputs",
                thousands(counts.largest_bytes)
            );
        }
        Ok(())
    }

    /// A program that looks for its input in the wrong file agrees with any other that does.
    fn ensure_outputs_were_seen(&self) -> Result<()> {
        let setup = self.setup;
        for (variant, record) in setup.variants.iter().zip(&self.tally.variants) {
            let is_silent = record.outputs.contains(&None) && setup.task.interactor().is_none();
            let is_unmoved =
                record.outputs.len() == 1 && (is_silent || self.tally.counts.inputs() > 1);
            let Some(example) = record.example.as_ref().filter(|_| is_unmoved) else {
                continue;
            };
            let hint = setup.engine.pool.alone(|worker| {
                let input = setup.inputs.generate(worker, example.recipe)?;
                variant.wrong_files(worker, (&input).into())
            })?;
            let name = &record.name;
            match hint {
                Some(hint) if is_silent => bail!("{name} printed nothing for any input; {hint}"),
                None if is_silent => bail!("{name} printed nothing for any input"),
                Some(hint) if self.tally.counts.cases == 0 => {
                    bail!("{name} printed the same for every input; {hint}")
                }
                _ => {}
            }
        }
        Ok(())
    }
}
