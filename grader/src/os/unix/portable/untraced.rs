//! Tells a full stack from a stray pointer without tracing, by running again on another stack.

use std::path::Path;

use anyhow::Result;

use crate::base::streams::Captured;
use crate::base::terms::{MIB, Role};
use crate::os::run::Runners;
use crate::os::unix::machine::largest_stack;
use crate::os::{Dialogue, Execution, Job, Status, Stop, Tracing, Worker};

/// Room for a frame that holds a huge array, which faults before it has touched any memory.
const MORE_STACK: u64 = 1024 * MIB;
/// A stray pointer may fault only now and then, so where memory shows nothing, one try is too few.
const TRIES: usize = 3;

/// Of all that [`Job::tracing`] asks for, this worker fills in only the stack's depth at a fault.
pub struct Untraced(pub Runners);

impl Worker for Untraced {
    fn run(&mut self, job: &Job) -> Result<Execution> {
        let mut run = self.0.run(job)?;
        run.trace.stack_at_fault = full_stack(job, &run, |job| self.0.run(job))?;
        Ok(run)
    }

    fn converse(
        &mut self,
        solution: &Job,
        interactor: &Job,
        accepts: &dyn Fn(Status) -> bool,
    ) -> Result<Dialogue> {
        let mut dialogue = self.0.converse(solution, interactor, accepts)?;
        let rerun = |job: &Job| Ok(self.0.converse(job, interactor, accepts)?.solution);
        dialogue.solution.trace.stack_at_fault = full_stack(solution, &dialogue.solution, rerun)?;
        Ok(dialogue)
    }

    fn folder(&self, role: Role) -> &Path {
        self.0.folder(role)
    }

    fn take_file(&mut self, role: Role, name: &str) -> Result<Option<Captured>> {
        self.0.take_file(role, name)
    }
}

/// The size of a traced job's stack, if further runs show that its fault came from filling it. A
/// stray pointer faults on any stack, with the same memory in use.
fn full_stack(
    job: &Job,
    run: &Execution,
    mut rerun: impl FnMut(&Job) -> Result<Execution>,
) -> Result<Option<u64>> {
    if job.tracing != Some(Tracing::Calls) || !run.has_faulted() {
        return Ok(None);
    }
    let usual = job.limits.stack.min(largest_stack());
    let mut on_stack = |stack| {
        let mut job = job.clone();
        job.limits.stack = stack;
        rerun(&job)
    };
    let larger = (2 * usual + MORE_STACK).min(largest_stack());
    if larger < 2 * usual {
        let again = on_stack(usual / 2)?;
        let held_less = again.peak_memory + usual / 4 < run.peak_memory;
        return Ok((again.has_faulted() && held_less).then_some(usual));
    }
    for _ in 0..TRIES {
        let again = on_stack(larger)?;
        if again.peak_memory > run.peak_memory + usual / 2 {
            break;
        }
        let ran_on = again.succeeded() || matches!(again.stopped, Some(Stop::Cpu | Stop::Wall));
        if !ran_on || !on_stack(usual)?.has_faulted() {
            return Ok(None);
        }
    }
    Ok(Some(usual))
}
