//! Looks for an input on which a solution fails, and makes it small.
//!
//! | File | Job |
//! |---|---|
//! | `streams`, `schedule` | Which input is tried next |
//! | `round` | One input, from its answer to a verdict for each variant |
//! | `search`, `hard` | Runs the inputs in parallel, and takes their rounds in order |
//! | `reach`, `doubt` | What the reference can answer, and when a failure is not the solution's |
//! | `tally` | What was tried, and whether that is enough for a pass |
//! | `shrink`, `outcome` | What becomes of a failure |

mod doubt;
mod edits;
mod events;
mod hard;
mod origin;
mod outcome;
mod reach;
mod round;
mod schedule;
mod search;
mod setup;
mod shrink;
mod streams;
mod tally;

use std::ops::RangeInclusive;
use std::time::Duration;

use anyhow::Result;

use crate::base::terms::Verdict;
use crate::engine::Engine;
use crate::model::plan::Task;
use crate::tools::inputs::hard_recipes;
pub use events::{Event, HardPass, Listener};
pub use origin::{Origin, Technique};
pub use outcome::{Answers, Excerpt, FailingInput, Outcome, Stage};
use round::Failure;
use schedule::{Quota, Schedule};
use search::Search;
use setup::StressSetup;
pub use tally::{Counts, Peak, Worst};

/// Most wrong answers show this early, so these small inputs come before the hard ones.
const OPENING: Quota = Quota {
    inputs: Some(400),
    time: Some(Duration::from_secs(3)),
};

pub struct Settings {
    pub first_seed: u64,
    /// How many small inputs to try.
    pub runs: Option<usize>,
    /// How long to search, beyond the builds, the task's cases and the hard inputs.
    pub time: Option<Duration>,
    /// The sizes that the user asked for.
    pub sizes: Option<RangeInclusive<u64>>,
    /// How long to go on shrinking.
    pub budget: Duration,
    /// The shape allows less than the task's cases need, on purpose.
    pub is_narrow: bool,
}

pub fn stress(
    engine: &Engine,
    task: &Task,
    settings: &Settings,
    tell: Listener,
) -> Result<Outcome> {
    let setup = StressSetup::new(engine, task, settings.is_narrow, tell)?;
    let mut search = Search::new(&setup, settings);
    let failure = match setup.failed_case()? {
        Some(failure) => Some(failure),
        None => find_failure(&mut search)?,
    };
    let mut outcome = Outcome::new(&search);
    match failure {
        Some(failure) => outcome.failure = Some(conclude(&search, failure, &outcome)?),
        None => {
            search.ensure_pass_means_something()?;
            outcome.worst = search.tally.worst();
        }
    }
    Ok(outcome)
}

/// The cheapest likely finds come first. The hard inputs wait for no answer until they have all
/// been held to the limits and the sanitizers, so that a slow reference delays neither.
fn find_failure(search: &mut Search) -> Result<Option<Failure>> {
    let (setup, settings) = (search.setup, search.settings);
    let shape = setup.inputs.shape().filter(|_| settings.sizes.is_none());
    let hard = shape.map(|shape| hard_recipes(shape, settings.first_seed));
    let mut schedule = Schedule::new(setup, settings)?;
    if hard.is_none() && !setup.checks_answers() {
        (setup.tell)(Event::NothingToCompare);
    }
    (setup.tell)(Event::Began(settings));
    if let Some(hard) = hard {
        let mut failure = match setup.checks_answers() {
            true => search.explore(&mut schedule, OPENING)?,
            false => None,
        };
        if failure.is_none() {
            failure = search.try_hard_inputs(&hard)?;
        }
        if failure.is_some() {
            return Ok(failure);
        }
    }
    let failure = search.explore(&mut schedule, Quota::default())?;
    search.tell_of_reach();
    Ok(failure)
}

fn conclude(search: &Search, mut failure: Failure, so_far: &Outcome) -> Result<FailingInput> {
    let (setup, stage) = (search.setup, failure.stage);
    // Any other failure at the bounds comes of the size.
    let is_shrunk =
        stage == Stage::Small || stage == Stage::Hard && failure.verdict() == Verdict::WrongAnswer;
    if is_shrunk {
        (setup.tell)(Event::Found(&setup.describe(&failure, so_far)?));
        failure = shrink::shrink(search, failure)?;
    }
    let hints = setup.hints(&mut failure);
    let mut found = setup.describe(&failure, so_far)?;
    (found.message).extend(hints.iter().map(|hint| format!("; {hint}")));
    (setup.tell)(Event::Shrunk(&found));
    setup.keep(&failure, is_shrunk, &mut found)?;
    Ok(found)
}
