//! Tries a series of inputs in parallel, and takes their rounds in order.

use std::ops::ControlFlow;

use anyhow::{Context, Result};

use super::events::Event;
use super::round::{Failure, Purpose, Round};
use super::setup::StressSetup;
use crate::base::terms::Verdict;
use crate::os::Worker;
use crate::store::Key;

pub enum Tried {
    /// With the input's digest.
    Judged(Key, Box<Round>),
    /// The input is the same as an earlier one.
    Repeated,
    /// There was no input or no answer. That is an error only if it happens every time.
    PassedOver(anyhow::Error),
}

impl StressSetup<'_> {
    /// Goes on until `take` breaks, so the number of jobs makes no difference to what is found.
    ///
    /// Judging confirms only a narrow TLE. Here the first TLE that stands is also the last, so
    /// every one is confirmed.
    pub(super) fn try_series(
        &self,
        count: usize,
        purpose: Purpose,
        try_one: impl Fn(&mut dyn Worker, usize) -> Result<Tried> + Sync,
        mut take: impl FnMut(Key, Round) -> ControlFlow<()> + Send,
    ) -> Result<()> {
        let (mut has_judged, mut excuse) = (false, None);
        let is_slow = |failure: &Failure| failure.verdict() == Verdict::TimeLimit;
        let is_in_doubt = |tried: &Tried| matches!(tried, Tried::Judged(_, round) if round.failure.iter().any(is_slow));
        let again = |worker: &mut dyn Worker, _, mut tried| {
            if let Tried::Judged(_, round) = &mut tried
                && let Some(Failure { input, origin, .. }) = round.failure.take()
            {
                let judged = self.judge(worker, input, origin, purpose);
                **round = judged.with_context(|| format!("on {origin}"))?;
            }
            Ok(tried)
        };
        (self.engine.pool).in_order_confirmed(count, try_one, is_in_doubt, again, |_, tried| {
            (self.tell)(Event::InputTried);
            match tried {
                Tried::Judged(key, round) => {
                    has_judged = true;
                    return take(key, *round);
                }
                Tried::Repeated => {}
                Tried::PassedOver(why) => excuse = Some(why),
            }
            ControlFlow::Continue(())
        })?;
        excuse.filter(|_| !has_judged).map_or(Ok(()), Err)
    }
}

pub fn stop_if(is_done: bool) -> ControlFlow<()> {
    if is_done {
        ControlFlow::Break(())
    } else {
        ControlFlow::Continue(())
    }
}
