//! Runs something again, when a busy machine may be to blame for its time.
//!
//! Noise only ever adds time. So a TLE beside other jobs stands only if it comes again alone, and
//! the least of several measurements is what the code costs.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{PoisonError, RwLock};

use anyhow::Result;

use super::attempt::{CaseData, RunOverrides};
use super::case_runner::CaseRunner;
use super::pool::Pool;
use crate::base::terms::Verdict;
use crate::model::results::CaseResult;
use crate::os::Worker;

impl Pool {
    /// As [`Self::in_order`], but a result that had other jobs beside it and `is_in_doubt` is
    /// replaced by that of `again`, which has the machine to itself. That happens when the
    /// result is due, so no time goes into one that comes after a break.
    pub fn in_order_confirmed<T: Send>(
        &self,
        count: usize,
        work: impl Fn(&mut dyn Worker, usize) -> Result<T> + Sync,
        is_in_doubt: impl Fn(&T) -> bool + Sync,
        again: impl Fn(&mut dyn Worker, usize, T) -> Result<T> + Sync,
        mut accept: impl FnMut(usize, T) -> ControlFlow<()> + Send,
    ) -> Result<()> {
        let (machine, started, ended) = (RwLock::new(()), AtomicUsize::new(0), AtomicUsize::new(0));
        self.in_order_with_worker(
            count,
            |worker, index| {
                let _shared = machine.read();
                let ended_before = ended.load(Relaxed);
                started.fetch_add(1, Relaxed);
                let result = work(worker, index);
                let had_company = started.load(Relaxed) > ended_before + 1;
                ended.fetch_add(1, Relaxed);
                Ok((result?, had_company))
            },
            |worker, index, (mut result, had_company)| {
                if had_company && is_in_doubt(&result) {
                    let _alone = machine.write().unwrap_or_else(PoisonError::into_inner);
                    result = again(worker, index, result)?;
                }
                Ok(accept(index, result))
            },
        )
    }
}

impl CaseRunner<'_> {
    /// Runs a case that has passed once more. If it passes again, `best` keeps the lower figures.
    pub fn measure_again(
        &self,
        worker: &mut dyn Worker,
        case: CaseData,
        best: &mut CaseResult,
    ) -> Result<()> {
        let attempt = match case.name {
            Some(_) => self.attempt(worker, case, RunOverrides::default())?,
            // A made input comes without its answer.
            None => self.perform(worker, case, RunOverrides::default())?,
        };
        let again = attempt.result(&best.name, best.number);
        if again.verdict == Verdict::Accepted {
            if again.cpu_ms < best.cpu_ms {
                (best.cpu_ms, best.wall_ms) = (again.cpu_ms, again.wall_ms);
            }
            best.memory_kb = best.memory_kb.min(again.memory_kb);
        }
        Ok(())
    }
}
