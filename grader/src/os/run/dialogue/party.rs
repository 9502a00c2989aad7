//! One side of a dialogue.

use std::io::{self, PipeReader, PipeWriter};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::transcript::Transcript;
use crate::base::terms::Role;
use crate::os::run::Probe;
use crate::os::run::process::{Channel, Process};
use crate::os::run::runner::{Runner, Streams};
use crate::os::system::{self, Watched, handle};
use crate::os::{Execution, Job};

/// A program gets this long to read, where the system cannot tell what is left in a pipe.
const TIME_TO_READ: Duration = Duration::from_millis(200);

pub type PipeEnds = (PipeReader, PipeWriter);

#[derive(Clone, Copy, PartialEq)]
pub enum Wiring {
    Relayed,
    Direct,
}

/// A program, and what is on its way to it.
pub struct Party<'a> {
    role: Role,
    wiring: Wiring,
    pub process: Process<'a>,
    /// The program sees end of file only once this end is dropped.
    pub stdin: Option<PipeWriter>,
    /// Held so that a write to a program that has ended does not fail.
    stdin_reader: PipeReader,
    pending: Vec<u8>,
    last_delivery: Instant,
    /// How much of this side's busy time the other side has been excused.
    credited: Duration,
    /// With direct pipes: what the runner had written before, and whether the program has closed
    /// its output.
    written_before: u64,
    has_closed_output: bool,
}

impl<'a> Party<'a> {
    pub fn start(
        runner: &'a mut Runner,
        job: &'a Job,
        wiring: Wiring,
        [(reader, writer), stdout]: [PipeEnds; 2],
        core: Option<usize>,
    ) -> Result<Self> {
        let written_before = match wiring {
            Wiring::Direct => runner.written()?,
            Wiring::Relayed => system::never_block(&writer).map(|()| 0)?,
        };
        let streams = Streams {
            stdin: Some(handle(&reader)),
            core,
            ..Streams::default()
        };
        let mut process = Process::start(runner, job, streams, stdout)?;
        // The output can then end as soon as the program closes it.
        process.stdout.writer = None;
        Ok(Self {
            role: job.role,
            process,
            stdin: Some(writer),
            stdin_reader: reader,
            pending: Vec::new(),
            last_delivery: Instant::now(),
            credited: Duration::ZERO,
            wiring,
            written_before,
            has_closed_output: false,
        })
    }

    pub fn watched(
        &self,
        listener: &Party,
    ) -> impl Iterator<Item = Watched<'_, (Role, Channel)>> + use<'_, 'a> {
        let is_heard = match self.wiring {
            // A speaker is not read while the listener has a backlog, just as a pipe between them
            // would fill.
            Wiring::Relayed => listener.pending.is_empty() || self.process.status().is_some(),
            // The grader takes the place of a listener that has ended.
            Wiring::Direct => listener.process.status().is_some(),
        };
        let stdin = (self.stdin.as_ref()).filter(|_| !self.pending.is_empty());
        let stdin = stdin.map(|stdin| Watched::writing(Channel::Stdin, handle(stdin)));
        (self.process.watched(is_heard).chain(stdin)).map(|one| one.map(|tag| (self.role, tag)))
    }

    pub fn attend(
        &mut self,
        ready: &[(Role, Channel)],
        listener: &mut Party,
        transcript: &mut Transcript,
    ) -> Result<()> {
        let for_this_side = ready.iter().filter(|(role, _)| *role == self.role);
        let ready: Vec<_> = for_this_side.map(|&(_, channel)| channel).collect();
        if ready.contains(&Channel::Stdout) {
            let said = self.process.read_stdout()?;
            transcript.push(self.role, said);
            listener.pending.extend_from_slice(said);
            listener.deliver()?;
        }
        self.process.attend(&ready)?;
        if ready.contains(&Channel::Stdin) || self.process.status().is_some() {
            self.deliver()?;
        }
        Ok(())
    }

    fn deliver(&mut self) -> io::Result<()> {
        if !self.pending.is_empty() {
            self.last_delivery = Instant::now();
        }
        match (self.stdin.as_ref()).filter(|_| self.process.status().is_none()) {
            None => self.pending.clear(),
            Some(stdin) => _ = (self.pending).drain(..system::write_some(stdin, &self.pending)?),
        }
        Ok(())
    }

    /// Whether nothing more can come, and this side has not yet been given end of file.
    pub fn has_heard_all_of(&self, speaker: &Party) -> bool {
        self.stdin.is_some() && speaker.is_silent() && self.pending.is_empty()
    }

    pub fn is_over(&self) -> bool {
        self.process.status().is_some() && self.is_silent()
    }

    fn is_silent(&self) -> bool {
        match self.wiring {
            Wiring::Relayed => self.process.stdout.is_drained,
            Wiring::Direct => self.process.status().is_some() || self.has_closed_output,
        }
    }

    /// Learns from the kernel what a relay would have seen for itself.
    pub fn observe(&mut self) -> Result<()> {
        let is_running = self.wiring == Wiring::Direct && self.process.status().is_none();
        let Some(monitor) = self.process.monitor.as_ref().filter(|_| is_running) else {
            return Ok(());
        };
        let pipe = &self.process.stdout.reader;
        self.has_closed_output |= monitor.probe.is_asleep() && !monitor.probe.holds(pipe);
        self.process.count_output(monitor.probe.written())
    }

    pub fn finish(mut self) -> Result<Execution> {
        if self.wiring == Wiring::Direct {
            let written = self.process.written_by_runner()?;
            self.process
                .count_output(written.saturating_sub(self.written_before))?;
        }
        self.process.count_to_exit();
        self.process.finish()
    }

    /// Whether the program has read all that it was sent, and is blocked on something other than a
    /// timer.
    pub fn wants_more(&self) -> bool {
        let has_read_all = match system::unread(&self.stdin_reader) {
            Some(length) => length == 0,
            None => self.last_delivery.elapsed() > TIME_TO_READ,
        };
        has_read_all && self.is_asleep() && !self.is_napping()
    }

    pub fn is_asleep(&self) -> bool {
        self.probe().is_some_and(Probe::is_asleep)
    }

    pub fn is_napping(&self) -> bool {
        self.probe().is_some_and(Probe::is_napping)
    }

    /// There is no probe for a program that has only just started, or has ended.
    fn probe(&self) -> Option<&dyn Probe> {
        let monitor = self.process.monitor.as_ref()?;
        self.process.status().is_none().then_some(&*monitor.probe)
    }

    pub fn newly_busy(&mut self) -> Duration {
        let busy = (self.process.monitor.as_ref()).map_or(Duration::ZERO, |monitor| monitor.busy);
        busy - std::mem::replace(&mut self.credited, busy)
    }

    pub fn excuse(&mut self, time: Duration) {
        if let Some(monitor) = &mut self.process.monitor {
            monitor.excuse(time);
        }
    }
}
