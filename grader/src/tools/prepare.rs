//! Does what a plan needs before it can be judged: derives time limits, and makes packages' tests.

use anyhow::Result;

use super::test_maker;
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
}

pub fn prepare<'a>(engine: Engine<'a>, demand: Demand, cache: &ProblemCache) -> Result<Engine<'a>> {
    let engine = engine.with_time_limits()?;
    for notice in engine.plan.diagnostics.notes() {
        let event = match engine.machine.lacks.iter().any(|lack| lack == notice) {
            true => Event::Lack(notice),
            false => Event::Notice(notice),
        };
        engine.reporter.report(event);
    }
    if engine.plan.tasks.iter().any(|task| task.recipe.is_some()) {
        make_tests(&engine, demand, cache)?;
    }
    Ok(engine)
}

fn make_tests(engine: &Engine, demand: Demand, cache: &ProblemCache) -> Result<()> {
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
    for assignments in to_run.chunk_by(|a, b| a.shares_task_with(b)) {
        test_maker::provide(engine, assignments[0].task, cache)?;
    }
    Ok(())
}
