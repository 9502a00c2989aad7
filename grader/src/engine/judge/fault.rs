//! Whether a run broke a limit or crashed, and which.

use std::time::Duration;

use super::finding::{Failure, Finding, MemorySign};
use crate::base::terms::{KIB, Limits};
use crate::model::language::Language;
use crate::os::{Abilities, Execution, Refusal, Status, Stop};

/// Arguments, the environment and random padding lie on the stack above where depth is measured from.
const STACK_SLACK: u64 = 64 * KIB;

/// What a run was up against.
pub struct Conditions<'a> {
    pub limits: Limits,
    pub language: &'a Language,
    /// The size of the program's global variables.
    pub static_data: u64,
    pub machine: &'a Abilities,
}

/// `None` means that the run is to be judged on its output.
pub fn fault(run: &Execution, conditions: &Conditions) -> Option<Finding> {
    let limits = &conditions.limits;
    let (used, limit) = (run.cpu, limits.time);
    let cpu = || match run.stopped {
        Some(_) => Finding::StoppedForCpu(limit),
        None => Finding::OverCpu { used, limit },
    };
    let wall = || Finding::OverWall {
        limit: limits.wall,
        was_idle: run.cpu < run.counted_wall / 2,
    };
    let output = |overflow| Finding::OverOutput {
        limit: limits.output,
        overflow,
    };
    let exhaustion =
        || (run.status != Status::Exited(0)).then(|| lack_of_memory(run, conditions))?;
    match run.stopped {
        // Only `--overtime` let the program get this far.
        None | Some(Stop::Memory | Stop::Output(_))
            if run.cpu > limits.time.mul_f64(1.2) + Duration::from_millis(100) =>
        {
            Some(cpu())
        }
        Some(Stop::Cpu) => Some(cpu()),
        Some(Stop::Wall) if run.cpu > limits.time => Some(cpu()),
        Some(Stop::Wall) => Some(wall()),
        // The program may have overflowed its stack just before the kill arrived.
        Some(Stop::Memory) => exhaustion().or_else(|| Some(memory(run, limits))),
        Some(Stop::Output(overflow)) => Some(output(overflow)),
        Some(Stop::Dismissed) => None,
        None => exhaustion()
            .or_else(|| (run.peak_memory > limits.memory).then(|| memory(run, limits)))
            .or_else(|| run.overflow.map(output))
            .or_else(|| (run.cpu > limits.time).then(cpu))
            .or_else(|| (run.counted_wall > limits.wall).then(wall))
            .or_else(|| crash(run, conditions)),
    }
}

/// Python and Java exit with 0 when a thread dies, and deep recursion is often run in a thread.
/// This is for a run whose output is wrong.
pub fn dead_thread(run: &Execution, conditions: &Conditions) -> Option<Finding> {
    said(run, &conditions.language.crash)?;
    lack_of_memory(run, conditions)
}

fn memory(run: &Execution, limits: &Limits) -> Finding {
    let sign = match run.stopped {
        _ if run.stack_at_stop > run.peak_memory / 2 => MemorySign::StackGrew,
        Some(_) => MemorySign::Stopped,
        None => MemorySign::Used(run.peak_memory),
    };
    let limit = limits.memory;
    Finding::OverMemory { limit, sign }
}

/// Evidence that memory ran out.
fn lack_of_memory(run: &Execution, conditions: &Conditions) -> Option<Finding> {
    let (limits, machine) = (conditions.limits, conditions.machine);
    let (allowed, wanted) = (machine.largest_stack, limits.stack);
    if allowed < wanted && faulted_below(run, allowed) {
        return Some(Finding::StackCutOff { allowed, wanted });
    }
    let refused = run.refusals.iter().find_map(|refusal| match refusal {
        Refusal::Allocation(bytes) => Some(*bytes),
        _ => None,
    });
    let sign = if overflowed_stack(run, conditions) && limits.stack >= limits.memory {
        MemorySign::StackOverflowed
    } else if let Some(bytes) = refused {
        MemorySign::AskedFor(bytes)
    } else if conditions.static_data > machine.memory {
        MemorySign::StaticData(conditions.static_data)
    } else {
        MemorySign::RuntimeSaid(said(run, &conditions.language.out_of_memory)?.clone())
    };
    let limit = limits.memory;
    Some(Finding::OverMemory { limit, sign })
}

fn said<'a>(run: &Execution, signs: &'a [String]) -> Option<&'a String> {
    signs.iter().find(|sign| run.stderr.contains(sign))
}

fn faulted_below(run: &Execution, depth: u64) -> bool {
    (run.trace.stack_at_fault).is_some_and(|reached| reached + STACK_SLACK >= depth)
}

fn overflowed_stack(run: &Execution, conditions: &Conditions) -> bool {
    faulted_below(run, conditions.limits.stack)
        || said(run, &conditions.language.stack_overflow).is_some()
}

fn crash(run: &Execution, conditions: &Conditions) -> Option<Finding> {
    let how = match run.status {
        Status::Exited(0) => return None,
        _ if overflowed_stack(run, conditions) => Failure::OverStackLimit(conditions.limits.stack),
        Status::Exited(code) => Failure::ExitCode(code),
        Status::Crashed(crash) => Failure::Crash(crash),
    };
    let said = (run.stderr).line_with(&["runtime error: ", "SUMMARY: ", "Assertion '"]);
    let said = said.unwrap_or_default();
    Some(Finding::Crashed { how, said })
}
