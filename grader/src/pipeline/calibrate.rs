//! Derives a Kattis package's time limit from its own submissions.

use std::time::Duration;

use anyhow::{Context, Result};

use super::{Manner, Pipeline, Share};
use crate::plan::{LimitSettings, Plan};
use crate::report::terminal::Console;
use crate::results::Verdict;
use crate::units::show_time;

/// Submissions that bound the limit are stopped here, and then bound nothing.
const PROVISIONAL_LIMIT: Duration = Duration::from_secs(60);

impl Pipeline<'_> {
    pub fn derive_time_limit(&self, plan: &mut Plan, console: &Console) -> Result<()> {
        let Some(mut task) = plan.calibration.take() else {
            return Ok(());
        };
        let rule = task
            .derived_time
            .context("the package gives no time limit")?;
        task.limits = LimitSettings {
            time: Some(PROVISIONAL_LIMIT),
            ..task.limits
        };
        let entries = self.prepare(plan, Share::of_task(&task).collect(), console)?;
        let contestants = entries.iter().filter_map(|entry| entry.contestant.as_ref());
        let runs: Vec<_> = contestants
            .flat_map(|contestant| task.cases.iter().map(move |case| (contestant, case)))
            .filter(|(contestant, case)| {
                let expectation = &contestant.solution.expectation;
                expectation.bounds_time_limit_on(&case.name)
            })
            .collect();
        console.activity("Timing the submissions that set the time limit");
        let times = self.map(&runs, |worker, (contestant, case)| {
            let attempt = contestant.perform(worker, case, Manner::default())?;
            Ok((attempt.finding.verdict != Verdict::TimeLimit).then_some(attempt.run.cpu))
        })?;
        let slowest = times.into_iter().flatten().max();
        let slowest = slowest.context("the package gives no time limit, and no submission that would set one ran; pass --time")?;
        let steps = (slowest.as_secs_f64() * rule.multiplier / rule.step_seconds)
            .ceil()
            .max(1.0);
        let limit = Duration::try_from_secs_f64(steps * rule.step_seconds)?;
        plan.notices.push(format!(
            "the time limit is {}: {} times the slowest run that bounds it ({}), rounded up",
            show_time(limit),
            rule.multiplier,
            show_time(slowest)
        ));
        plan.tasks
            .iter_mut()
            .for_each(|task| task.limits.time = Some(limit));
        Ok(())
    }
}
