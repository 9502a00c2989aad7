//! Whether a run broke a limit or crashed, and which.

use std::time::Duration;

use super::Finding;
use crate::build::Program;
use crate::plan::{KIB, Limits};
use crate::results::{Reason, Verdict};
use crate::run::{Execution, Overflow, Refusal, Status, Stop};
use crate::sys::describe_signal;
use crate::units::{show_size, show_time};

/// Arguments, the environment and random padding lie on the stack above where depth is measured from.
const STACK_SLACK: u64 = 64 * KIB;

pub struct Setting<'a> {
    pub limits: Limits,
    pub program: &'a Program,
    /// The most that this machine grants in one piece.
    pub machine_memory: u64,
    /// The largest stack that this machine and this user allow.
    pub machine_stack: u64,
}

/// `None` means that the run is to be judged on its output.
pub fn fault(run: &Execution, setting: &Setting) -> Option<Finding> {
    let limits = &setting.limits;
    match run.stopped {
        // Only `--overtime` let it get this far.
        None | Some(Stop::Memory | Stop::Output(_))
            if run.cpu > limits.time.mul_f64(1.2) + Duration::from_millis(100) =>
        {
            Some(cpu(run, limits))
        }
        Some(Stop::Cpu) => Some(cpu(run, limits)),
        Some(Stop::Wall) if run.cpu > limits.time => Some(cpu(run, limits)),
        Some(Stop::Wall) => Some(wall(run, limits)),
        // It may have overflowed its stack just before the kill arrived.
        Some(Stop::Memory) => exhaustion(run, setting).or_else(|| Some(memory(run, limits))),
        Some(Stop::Output(overflow)) => Some(output(overflow, limits)),
        Some(Stop::Dismissed) => None,
        None => exhaustion(run, setting)
            .or_else(|| (run.peak_memory > limits.memory).then(|| memory(run, limits)))
            .or_else(|| run.overflow.map(|overflow| output(overflow, limits)))
            .or_else(|| (run.cpu > limits.time).then(|| cpu(run, limits)))
            .or_else(|| (run.counted_wall > limits.wall).then(|| wall(run, limits)))
            .or_else(|| crash(run, setting)),
    }
}

fn cpu(run: &Execution, limits: &Limits) -> Finding {
    let limit = show_time(limits.time);
    let message = match run.stopped {
        Some(_) => format!("over the CPU time limit of {limit}, and stopped"),
        None => format!(
            "took {}, over the CPU time limit of {limit}",
            show_time(run.cpu)
        ),
    };
    Finding::new(Verdict::TimeLimit, Reason::Cpu, message)
}

fn wall(run: &Execution, limits: &Limits) -> Finding {
    let idle = if run.cpu < run.counted_wall / 2 {
        "; it was idle, not computing: asleep, deadlocked or waiting for input"
    } else {
        ""
    };
    Finding::new(
        Verdict::TimeLimit,
        Reason::Wall,
        format!(
            "over the wall time limit of {}{idle}",
            show_time(limits.wall)
        ),
    )
}

fn memory(run: &Execution, limits: &Limits) -> Finding {
    let limit = show_size(limits.memory);
    if run.stack_at_stop > run.peak_memory / 2 {
        return Finding::new(
            Verdict::MemoryLimit,
            Reason::Stack,
            format!("the stack grew past the memory limit of {limit}"),
        );
    }
    let message = match run.stopped {
        Some(_) => format!("over the memory limit of {limit}, and stopped"),
        None => format!(
            "used {}, over the memory limit of {limit}",
            show_size(run.peak_memory)
        ),
    };
    Finding::new(Verdict::MemoryLimit, Reason::Memory, message)
}

fn output(overflow: Overflow, limits: &Limits) -> Finding {
    let limit = show_size(limits.output);
    let message = match overflow {
        Overflow::Stdout => format!("printed more than the output limit of {limit}"),
        Overflow::Stderr => "flooded standard error, past the output limit".to_owned(),
        Overflow::Files => {
            format!("its files passed the output limit of {limit}, or number in the thousands")
        }
    };
    Finding::new(Verdict::OutputLimit, Reason::Output, message)
}

/// Python and Java exit with 0 when a thread dies, and deep recursion is often run in one. Ask
/// this of a run whose output is wrong.
pub fn dead_thread(run: &Execution, setting: &Setting) -> Option<Finding> {
    let signs = &setting.program.language.crash;
    signs
        .iter()
        .any(|sign| run.stderr.contains(sign))
        .then(|| lack_of_memory(run, setting))?
}

/// A crash with evidence that memory ran out.
fn exhaustion(run: &Execution, setting: &Setting) -> Option<Finding> {
    (run.status != Status::Exited(0)).then(|| lack_of_memory(run, setting))?
}

fn lack_of_memory(run: &Execution, setting: &Setting) -> Option<Finding> {
    let Setting {
        limits,
        program,
        machine_memory,
        machine_stack,
    } = setting;
    if *machine_stack < limits.stack && faulted_below(run, *machine_stack) {
        let (allowed, wanted) = (show_size(*machine_stack), show_size(limits.stack));
        let message = format!(
            "its stack was cut off at {allowed}, short of the limit of {wanted}, by `ulimit -Hs` or by this machine's size"
        );
        return Some(Finding::new(Verdict::JudgeError, Reason::Grader, message));
    }
    let limit = show_size(limits.memory);
    if overflowed_stack(run, setting) && limits.stack >= limits.memory {
        let message = format!("stack overflow: the stack reached the memory limit of {limit}");
        return Some(Finding::new(Verdict::MemoryLimit, Reason::Stack, message));
    }
    let refused = run.refusals.iter().find_map(|refusal| {
        if let Refusal::Allocation(bytes) = refusal {
            Some(*bytes)
        } else {
            None
        }
    });
    let cause = if let Some(bytes) = refused {
        format!(
            "asked for {} at once, more than the machine has",
            show_size(bytes)
        )
    } else if program.static_data > *machine_memory {
        format!(
            "{} of static data is too large to load",
            show_size(program.static_data)
        )
    } else {
        let said = program
            .language
            .out_of_memory
            .iter()
            .find(|message| run.stderr.contains(message))?;
        format!(
            "ran out of memory ({})",
            said.trim_end_matches(" of ").trim()
        )
    };
    Some(Finding::new(
        Verdict::MemoryLimit,
        Reason::Memory,
        format!("{cause}; the memory limit is {limit}"),
    ))
}

fn faulted_below(run: &Execution, depth: u64) -> bool {
    run.trace
        .stack_at_fault
        .is_some_and(|reached| reached + STACK_SLACK >= depth)
}

fn overflowed_stack(run: &Execution, setting: &Setting) -> bool {
    faulted_below(run, setting.limits.stack)
        || setting
            .program
            .language
            .stack_overflow
            .iter()
            .any(|message| run.stderr.contains(message))
}

fn crash(run: &Execution, setting: &Setting) -> Option<Finding> {
    let (reason, mut message) = match run.status {
        Status::Exited(0) => return None,
        _ if overflowed_stack(run, setting) => (
            Reason::Stack,
            format!(
                "stack overflow: over the stack limit of {}",
                show_size(setting.limits.stack)
            ),
        ),
        Status::Exited(code) => (Reason::Exit, format!("exit code {code}")),
        Status::Signalled(signal) => (
            Reason::Signal,
            format!("killed by {}", describe_signal(signal)),
        ),
    };
    if let Some(finding) = run
        .stderr
        .line_with(&["runtime error: ", "SUMMARY: ", "Assertion '"])
    {
        message += &format!(": {finding}");
    }
    Some(Finding::new(Verdict::RuntimeError, reason, message))
}
