//! Looks for an input on which a solution fails, and makes it small.
//!
//! | File | Job |
//! |---|---|
//! | `streams`, `schedule`, with `corpus`, `constants` and `bisect` | Which input is tried next |
//! | `round` | One input, from its answer to a verdict for each variant |
//! | `search`, `hard`, with `series` | Runs the inputs in parallel, and takes their rounds in order |
//! | `reach`, `doubt` | What the reference can answer, and when a failure is not the solution's |
//! | `tally`, `pass` | What was tried, and whether that is enough for a pass |
//! | `failure`, `shrink`, `outcome` | What becomes of a failure |

mod bisect;
mod constants;
mod corpus;
mod doubt;
mod edits;
mod events;
mod failure;
mod hard;
mod origin;
mod outcome;
mod pass;
mod reach;
mod round;
mod schedule;
mod search;
mod series;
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
use crate::shape::TooLarge;
use crate::tools::inputs::hard_recipes;
pub use events::{Event, HardPass, Listener};
use failure::Failure;
pub use failure::{Excerpt, FailingInput};
pub use origin::{Origin, Stage, Technique};
pub use outcome::{Answers, Outcome};
use schedule::Schedule;
use search::{Quota, Search};
use setup::StressSetup;
use streams::Stream;
pub use tally::{Counts, Peak, Worst};

/// Most wrong answers show this early, so these small inputs come before the hard ones.
const OPENING: Quota = Quota {
    inputs: Some(400),
    time: Some(Duration::from_secs(3)),
};

/// Shares of the search's time. Small inputs find little where their answers are not checked.
const SMALL_SHARE: f64 = 0.65;
const SMALL_SHARE_UNCHECKED: f64 = 0.2;
/// If a hard input came near the time limit, this much goes to large inputs straight away.
const EARLY_LARGE_SHARE: f64 = 0.25;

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
    let mut search = Search::new(&setup, settings)?;
    let failure = match setup.failed_case()? {
        Some(failure) => Some(failure),
        None => find_failure(&mut search)?,
    };
    search.tell_of_reach();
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

/// The cheapest likely finds come first. The hard inputs are held to the limits, then to the
/// sanitizers and only then to the answers, so that a TLE waits for neither of those.
fn find_failure(search: &mut Search) -> Result<Option<Failure>> {
    let (setup, settings) = (search.setup, search.settings);
    let Some(shape) = setup.inputs.shape().filter(|_| settings.sizes.is_none()) else {
        if !setup.checks_answers() {
            (setup.tell)(Event::NothingToCompare);
        }
        (setup.tell)(Event::Began(settings));
        return search.explore(
            &mut Schedule::new(vec![(Stream::Sized, 1)]),
            Quota::default(),
        );
    };
    let hard = hard_recipes(shape, settings.first_seed);
    // A shape that is too large is refused before any time goes into it.
    if let Some(why) = shape
        .generate(hard[0])
        .err()
        .filter(|why| why.is::<TooLarge>())
    {
        return Err(why);
    }
    (setup.tell)(Event::Began(settings));
    let (mut small, mut large) = (
        Schedule::new(Stream::small(shape)),
        Schedule::new(Stream::large(shape)),
    );
    // A search with no time limit must not depend on the clock, or its seed would not repeat it.
    let opening_quota = Quota {
        time: settings.time.and(OPENING.time),
        ..OPENING
    };
    if setup.checks_answers()
        && let Some(failure) = search.explore(&mut small, opening_quota)?
    {
        return Ok(Some(failure));
    }
    let opening = search.spent;
    let mut passed = Vec::new();
    if let Some(failure) = search.hold_to_limits(&hard, &mut passed)? {
        return Ok(Some(failure));
    }
    // With --runs, no time is for large inputs.
    let time = settings.time.filter(|_| settings.runs.is_none());
    if let Some(time) = time.filter(|_| search.tally.is_near_time_limit())
        && let Some(failure) =
            search.explore(&mut large, Quota::of(time.mul_f64(EARLY_LARGE_SHARE)))?
    {
        return Ok(Some(failure));
    } else if let Some(failure) = search.hold_to_sanitizers(&passed)? {
        return Ok(Some(failure));
    } else if let Some(failure) = search.hold_to_answers(passed)? {
        return Ok(Some(failure));
    }
    if let Some(time) = time {
        let share = if setup.checks_answers() {
            SMALL_SHARE
        } else {
            SMALL_SHARE_UNCHECKED
        };
        let quota = Quota::of(time.mul_f64(share).saturating_sub(opening));
        if let Some(failure) = search.explore(&mut small, quota)? {
            return Ok(Some(failure));
        } else if let Some(failure) = search.explore(&mut large, Quota::default())? {
            return Ok(Some(failure));
        }
    }
    // The large inputs may have run out before the time did.
    search.explore(&mut small, Quota::default())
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
    if search.is_reference_suspect
        && let Some(finding) = setup.inputs.finding_in_reference((&failure.input).into())?
    {
        found.reference_finding = Some(finding.words);
    }
    (setup.tell)(Event::Shrunk(&found));
    setup.keep(&failure, is_shrunk, &mut found)?;
    Ok(found)
}
