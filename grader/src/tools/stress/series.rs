//! Tries a series of inputs in parallel, and takes their trials in order.

use std::ops::ControlFlow;

use anyhow::{Context, Result};

use super::trial::{Purpose, Trial};
use super::{Event, StressSetup, stop_if};
use crate::base::terms::Verdict;
use crate::os::Worker;
use crate::store::Key;

pub enum Tried {
    /// With the input's digest.
    Judged(Key, Box<Trial>),
    /// It is the same as an earlier one.
    Repeated,
    /// There was no input or no answer. That is an error only if it is so for all.
    PassedOver(anyhow::Error),
}

impl StressSetup<'_> {
    /// Goes on until `take` breaks, so the number of jobs makes no difference to what is found.
    ///
    /// Jobs slow each other, so a TLE stands only if it comes again with the machine to itself. The
    /// engine affords that only to a narrow one, but here the first that stands is also the last.
    pub(super) fn try_series(
        &self,
        count: usize,
        purpose: Purpose,
        try_one: impl Fn(&mut dyn Worker, usize) -> Result<Tried> + Sync,
        mut take: impl FnMut(Key, Trial) -> ControlFlow<()> + Send,
    ) -> Result<()> {
        let (pool, has_company) = (&self.engine.pool, self.engine.options.jobs > 1 && count > 1);
        let is_slow = |own: &mut super::Failure| has_company && own.verdict() == Verdict::TimeLimit;
        let (mut next, mut is_over, mut has_judged, mut excuse) = (0, false, false, None);
        while next < count && !is_over {
            let (start, mut in_doubt) = (next, None);
            let work = |worker: &mut dyn Worker, index| try_one(worker, start + index);
            pool.in_order(count - start, work, |_, tried| {
                (self.tell)(Event::InputTried);
                next += 1;
                has_judged |= matches!(tried, Tried::Judged(..));
                match tried {
                    Tried::Judged(key, mut trial) => match trial.failure.take_if(is_slow) {
                        Some(failure) => in_doubt = Some((key, failure)),
                        None => is_over = take(key, *trial).is_break(),
                    },
                    Tried::Repeated => {}
                    Tried::PassedOver(why) => excuse = Some(why),
                }
                stop_if(is_over || in_doubt.is_some())
            })?;
            if let Some((key, failure)) = in_doubt {
                let origin = failure.origin;
                let again = pool.alone(|worker| self.judge(worker, failure.input, origin, purpose));
                is_over = take(key, again.with_context(|| format!("on {origin}"))?).is_break();
            }
        }
        excuse.filter(|_| !has_judged).map_or(Ok(()), Err)
    }
}
