//! Derives a Kattis package's time limit from its own submissions.

use std::mem::{replace, take};
use std::time::Duration;

use anyhow::{Context, Result};

use super::Engine;
use super::assignment::{Assignment, Request};
use super::events::{Event, Silence};
use crate::base::terms::Verdict;
use crate::base::text::units::show_time;
use crate::build::BuildKind;
use crate::model::plan::Task;

/// A submission is stopped at this limit while it is timed, and then has no say in the derived
/// limit.
const PROVISIONAL_LIMIT: Duration = Duration::from_secs(60);

impl Engine<'_> {
    /// Gives a time limit to each task whose package states none.
    pub fn with_time_limits(mut self) -> Result<Self> {
        // Limits are widened for a build with checks, so its slowness must not be measured too.
        let build = replace(&mut self.options.build, BuildKind::Plain);
        for task in take(&mut self.plan.calibrations) {
            self.derive_time_limit(task)?;
        }
        self.options.build = build;
        Ok(self)
    }

    fn derive_time_limit(&mut self, mut task: Task) -> Result<()> {
        let prefix = match self.plan.tasks.len() {
            1 => String::new(),
            _ => format!("{}: ", task.name),
        };
        let rule = (task.derived_time).context("the package gives no time limit")?;
        task.limits.time = Some(PROVISIONAL_LIMIT);
        let mut assignments = Vec::from_iter(Assignment::of_task(&task));
        for Assignment {
            solution, cases, ..
        } in &mut assignments
        {
            cases.retain(|&case| {
                (solution.expectation).bounds_time_limit_on(&task.cases[case].name)
            });
        }
        assignments.retain(|assignment| !assignment.cases.is_empty());
        self.reporter.report(Event::DerivingTimeLimit);
        let request = Request {
            assignments,
            ..Request::default()
        };
        let results = self.judge_solutions(&request, None, &Silence)?;
        self.pool.cancel.check()?;
        let cases = results.iter().flat_map(|solution| &solution.cases);
        let in_time = cases.filter(|case| case.verdict != Verdict::TimeLimit);
        let slowest = in_time.filter_map(|case| case.cpu_ms).reduce(f64::max);
        let slowest = slowest.map(|ms| Duration::from_secs_f64(ms / 1000.0));
        let slowest = slowest.with_context(|| format!("{prefix}the package gives no time limit, and no submission that would set one ran; pass --time"))?;
        let steps = (slowest.as_secs_f64() * rule.multiplier / rule.step_seconds)
            .ceil()
            .max(1.0);
        let limit = Duration::try_from_secs_f64(steps * rule.step_seconds)?;
        self.plan.diagnostics.note(format!(
            "{prefix}the time limit is {}: {} times the slowest run that bounds it ({}), rounded up",
            show_time(limit),
            rule.multiplier,
            show_time(slowest)
        ));
        self.plan
            .tasks
            .iter_mut()
            .filter(|planned| planned.name == task.name)
            .for_each(|task| (task.limits.time, task.is_timed_here) = (Some(limit), true));
        Ok(())
    }
}
