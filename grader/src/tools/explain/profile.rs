//! From samples of a stack to the few lines that the time goes to.

use super::cause::Cause;
use super::question::{Found, Nothing, Question};
use super::sources::{SourceFrame, Sources};
use crate::os::{Frame, Moment, Stack};

const MOST_LINES: usize = 3;
/// A line after the first is shown only if it has this share of the samples, in per cent.
const LEAST_SHARE: usize = 10;

struct Tally<'a> {
    place: SourceFrame<'a>,
    samples: usize,
    /// The frames of the first sample on this line.
    frames: &'a [Frame],
    /// The last wait that was seen on this line.
    moment: Moment,
}

/// A library's time is charged to the line that called it.
pub fn busiest_lines(stacks: &[Stack], sources: &Sources, question: Question) -> Found {
    let counts = |stack: &&Stack| match stack.moment {
        Moment::Running => true,
        Moment::Waiting(_) => question == Question::Idleness,
        Moment::Ending(_) => false,
    };
    let (mut tallies, mut total) = (Vec::<Tally>::new(), 0);
    for Stack { moment, frames } in stacks.iter().filter(counts) {
        let innermost = frames.iter().find(|frame| sources.holds(frame));
        let place = innermost.and_then(|frame| sources.place(frame));
        // Code that the optimiser has left with no line is taken to be spread like the rest.
        total += usize::from(innermost.is_some() == place.is_some());
        let Some(place) = place else { continue };
        match tallies.iter_mut().find(|tally| tally.place.is_on(&place)) {
            Some(tally) => {
                tally.samples += 1;
                if *moment != Moment::Running {
                    tally.moment = *moment;
                }
            }
            None => tallies.push(Tally {
                place,
                samples: 1,
                frames,
                moment: *moment,
            }),
        }
    }
    tallies.sort_by_key(|tally| std::cmp::Reverse(tally.samples));
    let share = |tally: &Tally| (100 * tally.samples + total / 2) / total;
    let shown = (tallies.iter().take(MOST_LINES).enumerate())
        .filter(|&(rank, tally)| rank == 0 || share(tally) >= LEAST_SHARE);
    let mut lines = Vec::from_iter(shown.map(|(_, tally)| {
        tally.place.explained(&match tally.moment {
            Moment::Waiting(wait) => Cause::Waiting(wait, share(tally)),
            _ => Cause::Time(share(tally)),
        })
    }));
    if let Some(caller) = tallies
        .first()
        .and_then(|tally| sources.caller(tally.frames))
    {
        lines.truncate(MOST_LINES - 1);
        lines.insert(1, caller);
    }
    (!lines.is_empty())
        .then_some(lines)
        .ok_or(Nothing::NoSamples)
}
