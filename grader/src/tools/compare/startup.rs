//! Tells when the cases are too small for a ranking to mean much.

use std::time::Duration;

use anyhow::Result;

use super::exact_cpu_ms;
use crate::base::streams::Content;
use crate::base::terms::Limits;
use crate::engine::{CaseData, Engine, RunOverrides};
use crate::model::plan::Task;
use crate::model::results::Timing;
use crate::os::CPU_TIME_STEP;

/// Starting any process takes about this long.
const LEAST_STARTUP_MS: f64 = 1.0;

/// True when start-up is most of the fastest variant's time, and the runner-up's time does not
/// follow the cases either, as when it fills a table of a fixed size.
pub fn is_mostly_startup(engine: &Engine, task: &Task, timings: &[Timing]) -> Result<bool> {
    let [fastest, second, ..] = timings else {
        return Ok(false);
    };
    Ok(
        mean_ms(second) < 2.0 * least_ms(second).max(LEAST_STARTUP_MS)
            && (mean_ms(fastest) < 2.0 * LEAST_STARTUP_MS
                || mean_ms(fastest) < 2.0 * idle_ms(engine, task, fastest)?),
    )
}

fn mean_ms(timing: &Timing) -> f64 {
    timing.median_ms / timing.case_ms.len() as f64
}

fn least_ms(timing: &Timing) -> f64 {
    timing.case_ms.iter().copied().fold(f64::MAX, f64::min)
}

/// A variant's time on an empty input, where it most likely fails at its first read. Zero if the
/// run does not end.
fn idle_ms(engine: &Engine, task: &Task, timing: &Timing) -> Result<f64> {
    let solution = task
        .solutions
        .iter()
        .find(|solution| solution.name == timing.name);
    let Some(solution) = solution.filter(|_| task.interactor().is_none()) else {
        return Ok(0.0);
    };
    let Ok(runner) = engine.runner(task, solution)? else {
        return Ok(0.0);
    };
    let case = CaseData::of_input(Content::bytes(&[]));
    let overrides = RunOverrides {
        stop_at: Some(Limits {
            time: Duration::from_secs_f64((2.0 * least_ms(timing) + 20.0) / 1000.0),
            ..runner.limits
        }),
        ..RunOverrides::default()
    };
    let attempt = (engine.pool).alone(|worker| runner.perform(worker, case, overrides))?;
    Ok(match attempt.run.stopped {
        Some(_) => 0.0,
        None => exact_cpu_ms(&attempt.run, CPU_TIME_STEP).min(least_ms(timing)),
    })
}
