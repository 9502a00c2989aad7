//! Does what a plan needs before it can be judged: derives time limits, and makes packages' tests.

use anyhow::Result;

use super::test_maker;
use crate::base::text::a_few;
use crate::engine::{Assignment, Engine, Event, Request};
use crate::store::ProblemCache;

/// Which runs a command will do, so that only their tests are made. The default is every run.
#[derive(Clone, Copy, Default)]
pub struct Demand {
    /// The index of a shard, from 1, and the count of shards.
    pub shard: Option<(usize, usize)>,
    /// Nothing reads a case whose result `--cached` reuses.
    pub spares_reused: bool,
    pub first_failure: bool,
    /// If some of a package's tests cannot be made, those are JE and the others are still judged.
    pub outlasts_unmade_tests: bool,
}

pub fn prepare<'a>(engine: Engine<'a>, demand: Demand, cache: &ProblemCache) -> Result<Engine<'a>> {
    let mut engine = engine.with_time_limits()?;
    for notice in engine.plan.diagnostics.notes() {
        let event = match engine.machine.lacks.iter().any(|lack| lack == notice) {
            true => Event::Lack(notice),
            false => Event::Notice(notice),
        };
        engine.reporter.report(event);
    }
    if engine.plan.tasks.iter().any(|task| task.recipe.is_some()) {
        for notice in make_tests(&engine, demand, cache)? {
            engine.reporter.report(Event::Notice(&notice));
            engine.plan.diagnostics.note(notice);
        }
    }
    Ok(engine)
}

/// Returns a notice for each task that is left without some of its tests.
fn make_tests(engine: &Engine, demand: Demand, cache: &ProblemCache) -> Result<Vec<String>> {
    let (index, count) = demand.shard.unwrap_or((1, 1));
    let request = Request {
        assignments: Assignment::of_shard(&engine.plan, index, count),
        first_failure: demand.first_failure,
        ..Request::default()
    };
    let to_run = match demand.spares_reused {
        true => engine.not_wholly_reused(&request)?,
        false => request.assignments.iter().collect(),
    };
    let mut notices = Vec::new();
    for assignments in to_run.chunk_by(|a, b| a.shares_task_with(b)) {
        let task = assignments[0].task;
        let Err(error) = test_maker::provide(engine, task, cache) else {
            continue;
        };
        engine.pool.cancel.check()?;
        let unmade = Vec::from_iter(test_maker::unmade(task).map(|case| case.name.clone()));
        if !demand.outlasts_unmade_tests || unmade.len() == task.cases.len() {
            return Err(error);
        }
        let unmade = a_few(unmade.into_iter());
        notices.push(format!(
            "{} cannot be judged on {unmade}: {error:#}",
            task.name
        ));
    }
    Ok(notices)
}
