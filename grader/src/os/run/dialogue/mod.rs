//! Runs a solution against an interactor.
//!
//! The grader holds both ends of both pipes, which settles who failed first: a side sees end of
//! file only after the other has been reaped, or has closed its output and lives on. Neither ever
//! gets SIGPIPE.
//!
//! At first the grader relays every byte, for the transcript. That doubles the switches between
//! programs, so a dialogue that turns out to have very many exchanges starts again over direct pipes.

mod party;
mod transcript;

use std::io;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::Runners;
use super::monitor::SLOW_BEAT;
use crate::os::system::{self, CoreClaim, wait};
use crate::os::{Dialogue, Job, Status, Stop};
use party::{Party, PipeEnds, Wiring};
use transcript::Transcript;

/// Relaying this many exchanges takes some 40 ms.
const MOST_EXCHANGES_RELAYED: usize = 4000;
/// Programs that have worked this long by then gain less by starting again than it costs.
const MOST_WORK_REPEATED: Duration = Duration::from_millis(500);

struct Conversation<'a> {
    solution: &'a Job<'a>,
    interactor: &'a Job<'a>,
    accepts: &'a dyn Fn(Status) -> bool,
    core: Option<usize>,
}

enum State {
    Talking,
    /// The interactor has ended, and not with an acceptance.
    Rejected,
    /// The solution has all that the interactor will ever say.
    InteractorIsDone,
    /// The interactor has all that the solution will ever say, and may be told so.
    SolutionIsDone,
}

pub fn converse(
    runners: &mut Runners,
    solution: &Job,
    interactor: &Job,
    accepts: &dyn Fn(Status) -> bool,
) -> Result<Dialogue> {
    // A launcher that starts later would inherit this thread's one core, and keep it.
    runners.helper.warm_up()?;
    runners.solution.warm_up()?;
    let claim = CoreClaim::new();
    let core = claim.as_ref().map(|claim| claim.core);
    let conversation = Conversation {
        solution,
        interactor,
        accepts,
        core,
    };
    let mut wiring = Wiring::Relayed;
    loop {
        match hold(runners, &conversation, wiring)? {
            Some(dialogue) => return Ok(dialogue),
            None => wiring = Wiring::Direct,
        }
    }
}

/// `None` asks to start again over direct pipes.
fn hold(
    runners: &mut Runners,
    conversation: &Conversation,
    wiring: Wiring,
) -> Result<Option<Dialogue>> {
    let Conversation { accepts, core, .. } = *conversation;
    let [queries, replies] = [joint(wiring)?, joint(wiring)?];
    let (helper_pipes, own_pipes) = (
        [queries.listeners, replies.speakers],
        [replies.listeners, queries.speakers],
    );
    let mut interactor = Party::start(
        &mut runners.helper,
        conversation.interactor,
        wiring,
        helper_pipes,
        core,
    )?;
    let mut solution = Party::start(
        &mut runners.solution,
        conversation.solution,
        wiring,
        own_pipes,
        core,
    )?;
    // Without the kernel's count of bytes written, only a relay can hold the programs to the output
    // limit.
    let mut may_restart = wiring == Wiring::Relayed
        && !conversation.solution.needs_transcript
        && system::counts_writes();
    let mut is_restarting = false;
    let mut transcript = Transcript::default();
    let mut interactor_ended_first = false;
    let (mut last_settled, mut relayed) = (Instant::now(), system::thread_busy_time());

    while !(solution.is_over() && interactor.is_over()) {
        let patience = (solution.process.patience()).min(interactor.process.patience());
        let watched = (solution.watched(&interactor)).chain(interactor.watched(&solution));
        let ready = wait(watched, patience)?;
        solution.attend(&ready, &mut interactor, &mut transcript)?;
        interactor.attend(&ready, &mut solution, &mut transcript)?;

        if transcript.exchanges >= MOST_EXCHANGES_RELAYED && std::mem::take(&mut may_restart) {
            let mut both = [&mut solution.process, &mut interactor.process];
            let work: Duration = both
                .iter()
                .flat_map(|process| &process.monitor)
                .map(|monitor| monitor.cpu)
                .sum();
            is_restarting =
                work < MOST_WORK_REPEATED && both.iter().all(|process| process.is_running());
            for process in both.iter_mut().filter(|_| is_restarting) {
                process.stop(Stop::Dismissed)?;
            }
        }
        match state(&solution, &interactor, accepts) {
            State::Talking => {}
            State::Rejected => {
                interactor_ended_first |= solution.process.stopped.is_none();
                solution.process.stop(Stop::Dismissed)?;
            }
            State::InteractorIsDone => solution.stdin = None,
            State::SolutionIsDone => interactor.stdin = None,
        }

        // Time that one side spends waiting for the other, or for the grader, is not its own.
        if last_settled.elapsed() >= SLOW_BEAT {
            let relaying = system::thread_busy_time().saturating_sub(relayed);
            let napping = interactor.is_napping().then(|| last_settled.elapsed());
            solution.excuse(interactor.newly_busy() + relaying + napping.unwrap_or_default());
            interactor.excuse(solution.newly_busy() + relaying);
            (last_settled, relayed) = (Instant::now(), relayed + relaying);
            solution.observe()?;
            interactor.observe()?;
        }
    }
    let dialogue = Dialogue {
        solution: solution.finish()?,
        interactor: interactor.finish()?,
        interactor_ended_first,
        transcript: (wiring == Wiring::Relayed).then_some(transcript.log),
    };
    Ok((!is_restarting).then_some(dialogue))
}

/// The pipes of one direction. With direct wiring, both are the same pipe.
struct Joint {
    speakers: PipeEnds,
    listeners: PipeEnds,
}

fn joint(wiring: Wiring) -> io::Result<Joint> {
    let speakers = system::output_pipe()?;
    let listeners = match wiring {
        Wiring::Relayed => system::input_pipe()?,
        Wiring::Direct => {
            // The pipe must hold as much as a relay does, or the wiring would decide what deadlocks.
            system::grow_pipe(&speakers.0);
            (speakers.0.try_clone()?, speakers.1.try_clone()?)
        }
    };
    Ok(Joint {
        speakers,
        listeners,
    })
}

fn state(solution: &Party, interactor: &Party, accepts: &dyn Fn(Status) -> bool) -> State {
    // After a crash the interactor first gets to finish with what it has, so that a bad query is
    // found whichever of the two exits faster.
    let may_tell_interactor = || {
        solution.process.status() == Some(Status::Exited(0))
            || (solution.is_over() || solution.is_asleep()) && interactor.wants_more()
    };
    match interactor.process.status() {
        // Once the interactor has seen end of file, the solution's ending outranks the interactor's
        // verdict.
        Some(status) if !accepts(status) && interactor.stdin.is_some() => State::Rejected,
        Some(_) if solution.has_heard_all_of(interactor) => State::InteractorIsDone,
        None if interactor.has_heard_all_of(solution) && may_tell_interactor() => {
            State::SolutionIsDone
        }
        // The interactor closed its output on purpose, since a program that is exiting is not asleep.
        None if solution.has_heard_all_of(interactor) && interactor.is_asleep() => {
            State::InteractorIsDone
        }
        _ => State::Talking,
    }
}
