//! Runs a solution against an interactor, relaying between them.
//!
//! Relaying gives a transcript, and settles who failed first: a side sees end of file only after
//! the other has been reaped, or has closed its output and lives on. Neither ever gets SIGPIPE.

use std::io::{self, PipeReader, PipeWriter, Write};
use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use anyhow::Result;
use rustix::event::PollFlags;

use super::monitor::SLOW_BEAT;
use super::process::{Process, Watched, wait};
use super::{Execution, Job, Log, Status, Stop, Worker};
use crate::sys::ThreadClock;

pub struct Dialogue {
    pub solution: Execution,
    pub interactor: Execution,
    /// The interactor ended the dialogue, with no acceptance, before the solution was stopped and
    /// before it could know that the solution had ended.
    pub interactor_ended_first: bool,
    /// Lines from the solution start with `> `, and lines to it with `< `.
    pub transcript: Log,
}

/// A program, and what is on its way to it.
struct Party<'a> {
    process: Process<'a>,
    stdin: Option<PipeWriter>,
    /// Held so that a write to a program that has ended does not fail.
    stdin_reader: PipeReader,
    pending: Vec<u8>,
    /// How much of its busy time the other side has been excused.
    credited: Duration,
}

/// `accepts` tells from the interactor's status whether the solution may run on after it.
pub fn converse(
    worker: &mut Worker,
    solution: &Job,
    interactor: &Job,
    accepts: impl Fn(Status) -> bool,
) -> Result<Dialogue> {
    let mut interactor = Party::start(&mut worker.helper, interactor)?;
    let mut solution = Party::start(&mut worker.solution, solution)?;
    let mut transcript = Transcript::default();
    let mut interactor_ended_first = false;
    let (mut last_settled, mut relay_clock) = (Instant::now(), ThreadClock::own());

    while !(solution.is_over() && interactor.is_over()) {
        let [a, b, c, d, e] = solution.watched(&interactor);
        let [f, g, h, i, j] = interactor.watched(&solution);
        let patience = solution
            .process
            .patience()
            .min(interactor.process.patience());
        let [a, b, c, d, e, f, g, h, i, j] = wait([a, b, c, d, e, f, g, h, i, j], patience)?;
        solution.attend([a, b, c, d, e], &mut interactor, |said| {
            transcript.push("> ", said)
        })?;
        interactor.attend([f, g, h, i, j], &mut solution, |said| {
            transcript.push("< ", said)
        })?;

        if let Some(ending) = interactor.process.ending {
            if !accepts(ending.status) {
                interactor_ended_first |=
                    interactor.stdin.is_some() && solution.process.stopped.is_none();
                solution.process.stop(Stop::Dismissed)?;
            } else if solution.has_heard_all_of(&interactor) {
                solution.stdin = None;
            }
        } else if interactor.stdin.is_some()
            && interactor.has_heard_all_of(&solution)
            && (solution.succeeded()
                || (solution.is_over() || solution.is_asleep()) && interactor.wants_more())
        {
            // After a crash the interactor first gets to finish with what it has, so that a bad
            // query is found whichever of the two exits faster.
            interactor.stdin = None;
        } else if solution.stdin.is_some()
            && solution.has_heard_all_of(&interactor)
            && interactor.is_asleep()
        {
            // It closed its output on purpose: a program that is exiting is not asleep.
            solution.stdin = None;
        }

        if last_settled.elapsed() >= SLOW_BEAT {
            let clock = ThreadClock::own();
            let relaying =
                (clock.ran + clock.waited).saturating_sub(relay_clock.ran + relay_clock.waited);
            let napping = if interactor.is_napping() {
                last_settled.elapsed()
            } else {
                Duration::ZERO
            };
            solution.excuse(interactor.newly_busy() + relaying + napping);
            interactor.excuse(solution.newly_busy() + relaying);
            (last_settled, relay_clock) = (Instant::now(), clock);
        }
    }
    Ok(Dialogue {
        solution: solution.into_execution()?,
        interactor: interactor.into_execution()?,
        interactor_ended_first,
        transcript: transcript.log,
    })
}

impl<'a> Party<'a> {
    fn start(slot: &'a mut super::Slot, job: &'a Job) -> Result<Self> {
        let (reader, writer) = io::pipe()?;
        rustix::io::ioctl_fionbio(&writer, true)?;
        let mut process = Process::start(slot, job, Some(reader.as_fd()))?;
        process.release_stdout();
        Ok(Self {
            process,
            stdin: Some(writer),
            stdin_reader: reader,
            pending: Vec::new(),
            credited: Duration::ZERO,
        })
    }

    /// It is not read while the listener has a backlog, just as a pipe between them would fill.
    fn watched(&self, listener: &Party) -> [Watched<'_>; 5] {
        let [events, calls, stderr] = self.process.watched();
        let stdout = self
            .process
            .stdout()
            .filter(|_| listener.pending.is_empty() || self.process.ending.is_some());
        let stdin = self.stdin.as_ref().filter(|_| !self.pending.is_empty());
        [
            events,
            calls,
            stderr,
            stdout,
            stdin.map(|stdin| (stdin.as_fd(), PollFlags::OUT)),
        ]
    }

    fn attend(
        &mut self,
        ready: [bool; 5],
        listener: &mut Party,
        mut record: impl FnMut(&[u8]),
    ) -> Result<()> {
        let [events, calls, stderr, stdout, stdin] = ready;
        if stdout {
            let said = self.process.read_stdout()?;
            record(said);
            listener.pending.extend_from_slice(said);
            listener.deliver()?;
        }
        self.process.attend([events, calls, stderr])?;
        if stdin || self.process.ending.is_some() {
            self.deliver()?;
        }
        Ok(())
    }

    fn deliver(&mut self) -> io::Result<()> {
        match self
            .stdin
            .as_mut()
            .filter(|_| self.process.ending.is_none())
        {
            None => self.pending.clear(),
            Some(stdin) => match stdin.write(&self.pending) {
                Ok(written) => _ = self.pending.drain(..written),
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                Err(error) => return Err(error),
            },
        }
        Ok(())
    }

    fn has_heard_all_of(&self, speaker: &Party) -> bool {
        speaker.process.stdout().is_none() && self.pending.is_empty()
    }

    fn is_over(&self) -> bool {
        self.process.ending.is_some() && self.process.stdout().is_none()
    }

    fn succeeded(&self) -> bool {
        self.process
            .ending
            .is_some_and(|ending| ending.status == Status::Exited(0))
    }

    /// It has read all that it was sent, and is blocked on something other than a timer.
    fn wants_more(&self) -> bool {
        rustix::io::ioctl_fionread(&self.stdin_reader) == Ok(0)
            && self.is_asleep()
            && !self.is_napping()
    }

    fn is_asleep(&self) -> bool {
        let monitor = self.process.monitor.as_ref();
        monitor.is_some_and(|monitor| monitor.probe.is_asleep())
    }

    fn is_napping(&self) -> bool {
        self.process.ending.is_none()
            && self
                .process
                .monitor
                .as_ref()
                .is_some_and(|monitor| monitor.probe.is_napping())
    }

    fn newly_busy(&mut self) -> Duration {
        let busy = self
            .process
            .monitor
            .as_ref()
            .map_or(Duration::ZERO, |monitor| monitor.busy);
        busy - std::mem::replace(&mut self.credited, busy)
    }

    fn excuse(&mut self, time: Duration) {
        if let Some(monitor) = &mut self.process.monitor {
            monitor.excuse(time);
        }
    }

    fn into_execution(self) -> Result<Execution> {
        let nothing = self.process.new_capture();
        self.process.into_execution(nothing)
    }
}

#[derive(Default)]
struct Transcript {
    log: Log,
    /// Whose line is unfinished.
    speaker: Option<&'static str>,
}

impl Transcript {
    fn push(&mut self, speaker: &'static str, said: &[u8]) {
        for line in said.split_inclusive(|&byte| byte == b'\n') {
            if self.speaker != Some(speaker) {
                self.log
                    .push(if self.speaker.is_some() { b"\n" } else { b"" });
                self.log.push(speaker.as_bytes());
            }
            self.log.push(line);
            self.speaker = (!line.ends_with(b"\n")).then_some(speaker);
        }
    }
}
