//! Looks for an input on which a solution fails, and makes it small.

mod bounds;
mod edits;
mod events;
mod outcome;
mod pace;
mod round;
mod sanitizers;
mod search;
mod series;
mod setup;
mod shrink;

use anyhow::{Result, ensure};

use crate::base::terms::Verdict;
use crate::engine::Engine;
use crate::model::plan::Task;
pub use bounds::{Peak, Worst};
pub use events::{Event, Listener};
pub use outcome::{Answers, Excerpt, FailingInput, Outcome, Stage};
use round::Failure;
pub use search::Search;
use setup::StressSetup;

/// Tries small inputs, if their answers can be checked, and then a shape's hard inputs.
pub fn stress(
    engine: &Engine,
    task: &Task,
    chosen: &[String],
    search: &Search,
    tell: Listener,
) -> Result<Outcome> {
    let setup = StressSetup::new(engine, task, chosen, engine.options.build, tell)?;
    let mut outcome = Outcome::new(&setup);
    let shape = setup.inputs.shape().filter(|_| search.sizes.is_none());
    let hard = shape.map(|shape| bounds::hard_inputs(shape, search.first_seed));
    if setup.checks_answers() || hard.is_none() {
        if let Some((shape, hard)) = shape.zip(hard.as_ref()) {
            // A shape that is too large is refused before any time goes into it.
            shape.generate(hard[0])?;
        } else if !setup.checks_answers() {
            tell(Event::NothingToCompare);
        }
        tell(Event::Began(search));
        let mut searched = search.run(&setup)?;
        while setup.is_past_reference(searched.failure.as_ref(), search)? {
            searched = search.run(&setup)?;
        }
        search.tell_of_limits(&setup);
        (outcome.small_inputs, outcome.small_inputs_checked) = (searched.inputs, searched.checked);
        if let Some(failure) = searched.failure {
            setup.conclude(&mut outcome, failure, Stage::Small, search)?;
            return Ok(outcome);
        }
    }
    let Some(hard) = hard else {
        return Ok(outcome);
    };
    let mut found = setup.at_bounds(&hard)?;
    if setup.is_past_reference(found.failure.as_ref(), search)? {
        found = setup.at_bounds(&hard)?;
    }
    (outcome.hard_inputs, outcome.hard_inputs_checked) = (found.inputs, found.checked);
    match found.failure {
        Some(failure) => setup.conclude(&mut outcome, failure, Stage::Hard, search)?,
        None => {
            outcome.worst = found.worst;
            setup.under_sanitizers(search, &mut outcome)?;
        }
    }
    Ok(outcome)
}

impl StressSetup<'_> {
    /// Whether the failure rests on an answer that cannot be trusted. If so, no more answers are
    /// asked for at its size.
    fn is_past_reference(&self, failure: Option<&Failure>, search: &Search) -> Result<bool> {
        let Some(failure) = failure else {
            return Ok(false);
        };
        let Some(fault) = self.fault_of_reference(failure)? else {
            return Ok(false);
        };
        let origin = failure.origin;
        ensure!(
            origin.size > search.least_size(self),
            "on {origin}, the reference is itself at fault: {fault}"
        );
        self.pace.note_beyond(origin, Some(fault));
        Ok(true)
    }

    fn conclude(
        &self,
        outcome: &mut Outcome,
        mut failure: Failure,
        stage: Stage,
        search: &Search,
    ) -> Result<()> {
        let is_wrong = failure.verdict() == Verdict::WrongAnswer;
        // Any other failure at the bounds comes of the size, and `gen` makes its input again.
        if is_wrong || stage == Stage::Small {
            self.vouch_for_reference()?;
            (self.tell)(Event::Found(&self.describe(&failure, stage, outcome)?));
            failure = shrink::shrink(self, failure, search)?;
        }
        let hints = self.hints(&mut failure);
        let mut found = self.describe(&failure, stage, outcome)?;
        found
            .message
            .extend(hints.iter().map(|hint| format!("; {hint}")));
        (self.tell)(Event::Shrunk(&found));
        self.keep(&failure, is_wrong || stage == Stage::Small, &mut found)?;
        outcome.failure = Some(found);
        Ok(())
    }
}
