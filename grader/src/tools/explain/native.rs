//! C, C++ and Rust. The stack comes from tracing the program, and the cause from its last words.

use std::time::Duration;

use anyhow::Result;

use super::cause::Cause;
use super::messages::{self, Message};
use super::profile;
use super::question::{Found, Nothing, Question, stderr_of};
use super::rerun::{Inquiry, Instruments, Rerun};
use crate::base::terms::Reason;
use crate::build::BuildKind;
use crate::engine::Engine;
use crate::model::language::Family;
use crate::model::results::ExplainedLine;
use crate::os::{End, Frame, Moment, Stack, Stop, Tracing};

/// A longer run would take too long with every check.
const LONGEST_FULLY_CHECKED: Duration = Duration::from_millis(200);
/// A run that used no more memory than this cannot have needed all the stack that a build with
/// checks is given.
const LARGEST_SHALLOW_KB: u64 = 12 << 10;
const MOST_FINDINGS: usize = 3;
/// How Rust ends when a person's own flags let a panic unwind.
const PANICKED: End = End::Exit(101);
/// A finding aborts, which leaves the stack to be read. Signals are left to kill the program.
const SANITIZER_OPTIONS: &str = "abort_on_error=1:symbolize=0:handle_segv=0:handle_sigbus=0:\
                                 handle_sigfpe=0:color=never";

pub fn explain(engine: &Engine, inquiry: &Inquiry) -> Result<Found> {
    Ok(match inquiry.question {
        Question::Time | Question::Idleness => use_of_time(engine, inquiry)?,
        Question::Memory => rerun(engine, inquiry, same_program(inquiry))?
            .and_then(|run| use_of_memory(&run, inquiry.judged.reason == Some(Reason::Stack))),
        Question::Crash => crash(engine, inquiry)?,
        Question::UndefinedBehaviour => undefined_behaviour(engine, inquiry)?,
    })
}

/// The build that behaves as the judged one did, and has debug information.
fn same_program(inquiry: &Inquiry) -> BuildKind {
    match inquiry.judged_build {
        BuildKind::Plain => BuildKind::Mapped,
        BuildKind::Sanitized => BuildKind::Checked,
        other => other,
    }
}

/// Tries the builds with checks, the most telling first, until one runs to its end or its crash.
fn rerun_checked(engine: &Engine, inquiry: &Inquiry) -> Result<Result<Rerun, Nothing>> {
    let is_c = inquiry.family == Family::C;
    let mut build = match inquiry.judged_build {
        // Only the debugging build has LOCAL in place of ONLINE_JUDGE.
        BuildKind::Debug => BuildKind::Debug,
        _ if is_c && inquiry.judged_cpu() < LONGEST_FULLY_CHECKED => BuildKind::FullyChecked,
        _ => BuildKind::Checked,
    };
    let may_have_been_deep = inquiry.judged.memory_kb > Some(LARGEST_SHALLOW_KB);
    loop {
        let outcome = rerun(engine, inquiry, build)?.and_then(|rerun| {
            let was_stopped = rerun.run.stopped.is_some_and(|why| why != Stop::Dismissed);
            // Checks make frames larger, so they can fill a stack that was deep enough.
            match Ending::of(&rerun).map(|ending| ending.cause) {
                Some(Cause::End(End::FullStack)) if may_have_been_deep => {
                    Err(Nothing::ChecksOverLimit)
                }
                None if was_stopped => Err(Nothing::ChecksOverLimit),
                _ => Ok(rerun),
            }
        });
        build = match (&outcome, build) {
            (Err(Nothing::NotBuilt(words)), BuildKind::FullyChecked | BuildKind::Checked)
                if is_c && words.contains("asan") =>
            {
                BuildKind::Trapping
            }
            (Err(_), BuildKind::FullyChecked) => BuildKind::Checked,
            _ => return Ok(outcome),
        };
    }
}

fn rerun(engine: &Engine, inquiry: &Inquiry, build: BuildKind) -> Result<Result<Rerun, Nothing>> {
    // An overflow on the way to a crash may be harmless, as in a hash, and must not hide the crash.
    let halts = inquiry.question != Question::Crash || inquiry.judged_build.has_checks();
    rerun_halting(engine, inquiry, build, halts)
}

fn rerun_halting(
    engine: &Engine,
    inquiry: &Inquiry,
    build: BuildKind,
    halts: bool,
) -> Result<Result<Rerun, Nothing>> {
    let address = format!("{SANITIZER_OPTIONS}:detect_leaks=0:detect_stack_use_after_return=0");
    let undefined = format!("{SANITIZER_OPTIONS}:halt_on_error={}", u8::from(halts));
    inquiry.rerun(engine, build, |_| Instruments {
        tracing: Some(match inquiry.question {
            Question::Crash | Question::UndefinedBehaviour => Tracing::Ending,
            _ => Tracing::Samples,
        }),
        env: vec![
            ("ASAN_OPTIONS", address.into()),
            ("UBSAN_OPTIONS", undefined.into()),
        ],
        ..Instruments::default()
    })
}

fn crash(engine: &Engine, inquiry: &Inquiry) -> Result<Found> {
    let said = messages::last(stderr_of(inquiry.judged));
    let was_deliberate = said.is_some_and(|message| message.cause.is_deliberate());
    let exited = inquiry.judged.reason == Some(Reason::Exit);
    // A panic tells all that checks could, and an overflow check could end the run before the
    // panic.
    let panicked = inquiry.family == Family::Rust && exited;
    let mut earlier = None;
    if !panicked && let Ok(rerun) = rerun_checked(engine, inquiry)? {
        let ending = Ending::of(&rerun);
        earlier = messages::all_undefined(&rerun.stderr)
            .filter(|message| ending.as_ref().is_none_or(|end| end.cause != message.cause))
            .find_map(|message| line_before(&rerun, message.frame.as_slice(), message.cause));
        if let Some(Ending { frames, cause }) = ending {
            let is_apart =
                cause.is_undefined() && (was_deliberate || divides_by_zero(engine, inquiry)?);
            if cause == Cause::Trapped || is_apart {
                earlier = line_before(&rerun, &frames, cause).or(earlier);
            } else if let Some(lines) = rerun.sources.blame(&frames, &cause) {
                return Ok(Ok(lines.into_iter().chain(earlier).collect()));
            } else if exited && let Cause::End(End::Exit(code)) = cause {
                return Ok(Err(Nothing::Exited(code)));
            }
        }
    }
    let found = rerun(engine, inquiry, same_program(inquiry))?.and_then(|rerun| {
        let Ending { frames, cause } = Ending::of(&rerun).ok_or(Nothing::DidNotRepeat)?;
        rerun.sources.blame(&frames, &cause).ok_or(match cause {
            Cause::End(End::Exit(code)) => Nothing::Exited(code),
            _ => Nothing::NoOwnLine,
        })
    });
    Ok(match (found, earlier) {
        (Err(_), Some(earlier)) => Ok(vec![earlier]),
        (found, earlier) => found.map(|lines| lines.into_iter().chain(earlier).collect()),
    })
}

/// Whether the judged build dies of a division by zero. If so, a bad index that the checks meet
/// first is not what ends it.
fn divides_by_zero(engine: &Engine, inquiry: &Inquiry) -> Result<bool> {
    let judged = rerun(engine, inquiry, inquiry.judged_build)?.ok();
    let ending = judged.as_ref().and_then(Ending::of);
    Ok(ending.is_some_and(|ending| ending.cause == Cause::End(End::Division)))
}

fn undefined_behaviour(engine: &Engine, inquiry: &Inquiry) -> Result<Found> {
    let found = rerun_checked(engine, inquiry)?.and_then(|rerun| {
        let Ending { frames, cause } = Ending::of(&rerun).ok_or(match rerun.build {
            BuildKind::Trapping => Nothing::CleanWithoutSanitizers,
            _ => Nothing::Clean,
        })?;
        let lines = rerun.sources.blame(&frames, &cause);
        Ok((lines.ok_or(Nothing::NoOwnLine)?, rerun.build))
    });
    let Ok((mut lines, BuildKind::FullyChecked)) = found else {
        return Ok(found.map(|(lines, _)| lines));
    };
    // The first finding may be meant, as a hash's overflow is, and only this build can go on past a
    // finding.
    if let Ok(rerun) = rerun_halting(engine, inquiry, BuildKind::FullyChecked, false)? {
        for Message { cause, frame } in messages::all_undefined(&rerun.stderr) {
            let place = rerun.sources.places(frame.as_slice()).next();
            let line = place.map(|place| place.explained(&cause));
            let is_new = |new: &ExplainedLine| {
                lines.iter().all(|old| {
                    (&old.location.file, old.location.line)
                        != (&new.location.file, new.location.line)
                })
            };
            lines.extend(line.filter(is_new));
        }
    }
    lines.truncate(MOST_FINDINGS);
    Ok(Ok(lines))
}

fn use_of_time(engine: &Engine, inquiry: &Inquiry) -> Result<Found> {
    let endless_recursion = |rerun: &Rerun| {
        let ending =
            Ending::of(rerun).filter(|ending| ending.cause == Cause::End(End::FullStack))?;
        rerun.sources.recursion(&ending.frames)
    };
    let sampled = match rerun(engine, inquiry, same_program(inquiry))? {
        Ok(sampled) => sampled,
        Err(nothing) => return Ok(Err(nothing)),
    };
    let (stacks, sources) = (&sampled.run.trace.stacks, &sampled.sources);
    let mut recursion = endless_recursion(&sampled);
    // Only an unoptimised build keeps rustc from making a loop of a function that calls itself.
    let is_flattened = |stack: &Stack| sources.hides_recursion(&stack.frames);
    let may_hide = inquiry.family == Family::Rust && sampled.build.is_optimised();
    if recursion.is_none() && may_hide && stacks.iter().rev().take(20).any(is_flattened) {
        let unoptimised = rerun(engine, inquiry, BuildKind::FullyChecked)?;
        recursion = unoptimised.ok().and_then(|rerun| endless_recursion(&rerun));
    }
    Ok(recursion.map_or_else(
        || profile::busiest_lines(stacks, sources, inquiry.question),
        Ok,
    ))
}

fn use_of_memory(rerun: &Rerun, was_the_stack: bool) -> Found {
    // With more memory the program may get past its deepest call, so the last sample need not show
    // that call.
    let samples = rerun.run.trace.stacks.iter().rev();
    let mut samples = samples.take(if was_the_stack { usize::MAX } else { 1 });
    match Ending::of(rerun) {
        Some(Ending { frames, cause }) => rerun.sources.blame(&frames, &cause),
        None => samples.find_map(|stack| rerun.sources.recursion(&stack.frames)),
    }
    .ok_or(Nothing::NoRecursion)
}

fn line_before(rerun: &Rerun, frames: &[Frame], cause: Cause) -> Option<ExplainedLine> {
    let place = rerun.sources.places(frames).next()?;
    Some(place.explained(&Cause::Earlier(cause.into())))
}

/// How a run failed.
struct Ending {
    frames: Vec<Frame>,
    cause: Cause,
}

impl Ending {
    fn of(rerun: &Rerun) -> Option<Self> {
        let mut stacks = rerun.run.trace.stacks.iter();
        let (end, mut frames) = stacks.find_map(|stack| match stack.moment {
            Moment::Ending(end) => Some((end, stack.frames.clone())),
            _ => None,
        })?;
        let said = matches!(end, End::Abort | PANICKED).then(|| messages::last(&rerun.stderr));
        let Some(Message { cause, frame }) = said.flatten() else {
            let cause = match (end, rerun.build) {
                (End::Trap, BuildKind::Trapping) => Cause::Trapped,
                _ => Cause::End(end),
            };
            return Some(Self { frames, cause });
        };
        // An optimiser merges calls that abort, while each message keeps its own line.
        if let Some(claim) = frame {
            let is_in_its_file =
                |traced: &&mut Frame| rerun.sources.are_in_one_file(traced, &claim);
            match frames.iter_mut().find(is_in_its_file) {
                Some(traced) => (traced.line, traced.column) = (claim.line, claim.column),
                None => frames.push(claim),
            }
        }
        Some(Self { frames, cause })
    }
}
