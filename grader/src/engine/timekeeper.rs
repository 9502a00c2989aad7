//! Keeps the jobs that run beside a solution from costing it its verdict.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{PoisonError, RwLock};
use std::time::Duration;

use anyhow::Result;

use super::{Attempt, CaseData, CaseRunner, RunOverrides};
use crate::base::terms::Limits;
use crate::engine::judge::Finding;
use crate::os::Worker;

/// A TLE this close to the limit may be the fault of the jobs beside it.
const NARROW: f64 = 0.1;

#[derive(Default)]
pub struct Timekeeper {
    pub overtime: f64,
    pub runs_in_parallel: bool,
    /// Shared by ordinary runs, and held alone by a run that must have the machine to itself.
    pub exclusive_run: RwLock<()>,
    pub started: AtomicUsize,
    pub ended: AtomicUsize,
}

pub struct Timed {
    pub attempt: Attempt,
    pub was_rerun_alone: bool,
}

impl Timekeeper {
    pub fn attempt(
        &self,
        worker: &mut dyn Worker,
        runner: &CaseRunner,
        case: CaseData,
    ) -> Result<Timed> {
        let limits = runner.limits;
        let time = (limits.time.mul_f64(self.overtime)).max(limits.time + self.grace(limits.time));
        let wall = limits.wall + (time - limits.time);
        let overrides = RunOverrides {
            stop_at: Some(Limits {
                time,
                wall,
                ..limits
            }),
            ..RunOverrides::default()
        };
        let (attempt, had_company) = self.beside_others(|| {
            let ended_before = self.ended.load(Relaxed);
            self.started.fetch_add(1, Relaxed);
            let attempt = runner.attempt(worker, case, overrides);
            let had_company = self.started.load(Relaxed) > ended_before + 1;
            self.ended.fetch_add(1, Relaxed);
            (attempt, had_company)
        });

        let mut attempt = attempt?;
        let was_rerun_alone = had_company
            && matches!(attempt.finding, Finding::OverCpu { used, limit } if used <= limit.mul_f64(1.0 + NARROW));
        if was_rerun_alone {
            let _alone = self
                .exclusive_run
                .write()
                .unwrap_or_else(PoisonError::into_inner);
            attempt = runner.attempt(worker, case, overrides)?;
        }
        Ok(Timed {
            attempt,
            was_rerun_alone,
        })
    }

    /// Waits for any run that has the machine to itself.
    pub fn beside_others<T>(&self, work: impl FnOnce() -> T) -> T {
        let _shared = self.exclusive_run.read();
        work()
    }

    /// How far past the limit a run may go, to show whether its TLE is narrow. It leaves time for
    /// the kill, so that an endless loop under a limit of 1 s is gone within 100 ms.
    fn grace(&self, limit: Duration) -> Duration {
        let narrow = limit.mul_f64(if self.runs_in_parallel { NARROW } else { 0.0 });
        (narrow.min(Duration::from_millis(85)))
            .max(narrow.saturating_sub(Duration::from_millis(15)))
    }
}
