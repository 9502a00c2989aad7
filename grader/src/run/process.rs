//! One program from launch to end: drains it, answers it, and stops it at a limit.

use std::io::{self, PipeReader, PipeWriter, Read};
use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::event::{PollFd, PollFlags, Timespec};

use super::monitor::{Monitor, SLOW_BEAT};
use super::{Captured, Execution, Job, Log, Overflow, Refusal, Slot, Stop, Trace};
use crate::plan::MIB;
use crate::sys::{self, Ending, Event, Launcher};

/// Debugging output gets at least this much, however small the output limit is.
const STDERR_ALLOWANCE: u64 = 64 * MIB;
const MOST_FINDINGS: usize = 8;

pub type Watched<'a> = Option<(BorrowedFd<'a>, PollFlags)>;

pub struct Process<'a> {
    slot: &'a mut Slot,
    job: &'a Job<'a>,
    launcher: Launcher,
    pub monitor: Option<Monitor>,
    pub ending: Option<Ending>,
    pub stopped: Option<Stop>,
    stdout_pipe: Pipe,
    stderr_pipe: Pipe,
    stderr: Log,
    stack_at_stop: u64,
    refusals: Vec<Refusal>,
    trace: Trace,
}

/// The write end stays open here until the run is over, which spares a wake-up at its exit.
struct Pipe {
    reader: PipeReader,
    writer: Option<PipeWriter>,
    length: u64,
    is_drained: bool,
}

impl<'a> Process<'a> {
    pub fn start(slot: &'a mut Slot, job: &'a Job, stdin: Option<BorrowedFd>) -> Result<Self> {
        let (stdout, stderr) = (io::pipe()?, io::pipe()?);
        let launcher = slot.launch(job, stdin, [stdout.1.as_fd(), stderr.1.as_fd()])?;
        let pipe = |(reader, writer)| Pipe {
            reader,
            writer: Some(writer),
            length: 0,
            is_drained: false,
        };
        Ok(Self {
            slot,
            job,
            launcher,
            monitor: None,
            ending: None,
            stopped: None,
            stdout_pipe: pipe(stdout),
            stderr_pipe: pipe(stderr),
            stderr: Log::default(),
            stack_at_stop: 0,
            refusals: Vec::new(),
            trace: Trace::default(),
        })
    }

    /// Captures standard output until the end.
    pub fn finish(mut self) -> Result<Execution> {
        let mut stdout = self.new_capture();
        while self.ending.is_none() {
            let [events, calls, stderr] = self.watched();
            let [events, calls, stderr, output] =
                wait([events, calls, stderr, self.stdout()], self.patience())?;
            if output {
                stdout
                    .push(self.read_stdout()?)
                    .context("cannot save the output")?;
            }
            self.attend([events, calls, stderr])?;
        }
        while self.stdout().is_some() {
            stdout
                .push(self.read_stdout()?)
                .context("cannot save the output")?;
        }
        self.into_execution(stdout)
    }

    pub fn new_capture(&self) -> Captured {
        Captured::new(self.slot.folder().parent().unwrap_or(Path::new("/")))
    }

    /// What to wait on for [`Self::attend`].
    pub fn watched(&self) -> [Watched<'_>; 3] {
        [
            Some(self.launcher.events()),
            self.launcher.calls(),
            Some(self.stderr_pipe.reader.as_fd()),
        ]
        .map(|fd| {
            fd.filter(|_| self.ending.is_none())
                .map(|fd| (fd, PollFlags::IN))
        })
    }

    /// `None` once it has ended and all is read.
    pub fn stdout(&self) -> Watched<'_> {
        (!self.stdout_pipe.is_drained).then(|| (self.stdout_pipe.reader.as_fd(), PollFlags::IN))
    }

    /// Lets [`Self::stdout`] end as soon as the program closes it.
    pub fn release_stdout(&mut self) {
        self.stdout_pipe.writer = None;
    }

    /// How long the caller may wait before it attends again.
    pub fn patience(&self) -> Duration {
        let watching = self
            .monitor
            .as_ref()
            .filter(|_| self.ending.is_none() && self.stopped.is_none());
        watching.map_or(SLOW_BEAT, Monitor::until_next_look)
    }

    pub fn read_stdout(&mut self) -> Result<&[u8]> {
        let length = self.stdout_pipe.read(&mut self.slot.buffer)?;
        if self.stdout_pipe.length > self.job.limits.output {
            self.stop(Stop::Output(Overflow::Stdout))?;
        }
        Ok(&self.slot.buffer[..length])
    }

    pub fn attend(&mut self, [events, calls, stderr]: [bool; 3]) -> Result<()> {
        self.slot.cancel.check()?;
        if stderr {
            self.read_stderr()?;
        }
        if events {
            self.take_event()?;
        } else if calls && let Some(refusal) = self.launcher.answer_call() {
            remember(&mut self.refusals, refusal);
        }
        if self.ending.is_none()
            && self.stopped.is_none()
            && let Some(monitor) = &mut self.monitor
            && let Some(stop) = monitor.look(&self.slot.scratch)
        {
            if stop == Stop::Memory {
                self.stack_at_stop = monitor.probe.stack_size();
            }
            self.stop(stop)?;
        }
        Ok(())
    }

    pub fn stop(&mut self, why: Stop) -> Result<()> {
        if self.ending.is_none() && self.stopped.is_none() {
            self.stopped = Some(why);
            self.launcher.kill()?;
        }
        Ok(())
    }

    pub fn into_execution(mut self, stdout: Captured) -> Result<Execution> {
        let ending = self.ending.context("the program has not ended")?;
        while !self.stderr_pipe.is_drained {
            self.read_stderr()?;
        }
        let survey = self.slot.scratch.final_survey();
        let overflows = [
            (
                Overflow::Stdout,
                self.stdout_pipe.length > self.job.limits.output,
            ),
            (
                Overflow::Files,
                self.slot
                    .file_budget(self.job)
                    .is_some_and(|budget| survey.bytes > budget),
            ),
            (Overflow::Stderr, self.stderr_is_flooded()),
        ];
        // Tracing has made the launcher larger, which would show in later memory figures.
        if !self.job.traced {
            self.slot.give_back(self.launcher);
        }
        Ok(Execution {
            status: ending.status,
            stopped: self.stopped,
            cpu: ending.cpu,
            wall: ending.wall,
            counted_wall: self
                .monitor
                .as_ref()
                .map_or(Duration::ZERO, |monitor| monitor.counted_wall),
            peak_memory: ending
                .peak_memory
                .max(self.monitor.map_or(0, |monitor| monitor.joint_peak)),
            stack_at_stop: self.stack_at_stop,
            refusals: self.refusals,
            stdout,
            stderr: self.stderr,
            files: survey.files,
            overflow: overflows
                .into_iter()
                .find(|overflow| overflow.1)
                .map(|overflow| overflow.0),
            trace: self.trace,
        })
    }

    fn take_event(&mut self) -> Result<()> {
        let event = self.launcher.next_event();
        match event.with_context(|| format!("cannot run {}", self.job.args[0].display()))? {
            Event::Running(probe) => {
                self.monitor = Some(Monitor::new(
                    probe,
                    self.job.limits,
                    self.slot.file_budget(self.job),
                ));
            }
            Event::Ended(ending) => {
                self.ending = Some(ending);
                (self.stdout_pipe.writer, self.stderr_pipe.writer) = (None, None);
            }
            Event::Denied(path) => remember(&mut self.refusals, Refusal::File(path)),
            Event::Missing(path) if !path.starts_with('/') => {
                remember(&mut self.trace.missing, path)
            }
            Event::Missing(_) => {}
            Event::Faulted(depth) => self.trace.stack_at_fault = Some(depth),
        }
        Ok(())
    }

    fn read_stderr(&mut self) -> Result<()> {
        let length = self.stderr_pipe.read(&mut self.slot.buffer)?;
        self.stderr.push(&self.slot.buffer[..length]);
        if self.stderr_is_flooded() {
            self.stop(Stop::Output(Overflow::Stderr))?;
        }
        Ok(())
    }

    fn stderr_is_flooded(&self) -> bool {
        self.stderr_pipe.length > self.job.limits.output.max(STDERR_ALLOWANCE)
    }
}

impl Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        const DEFAULT_CAPACITY: u64 = 64 << 10;
        let length = self.reader.read(buffer)?;
        if (self.length..self.length + length as u64).contains(&(DEFAULT_CAPACITY - 1)) {
            sys::grow_pipe(&self.reader);
        }
        self.length += length as u64;
        self.is_drained = length == 0;
        Ok(length)
    }
}

fn remember<T: PartialEq>(findings: &mut Vec<T>, finding: T) {
    if !findings.contains(&finding) {
        if findings.len() == MOST_FINDINGS {
            findings.remove(0);
        }
        findings.push(finding);
    }
}

/// Waits for any of the descriptors, and says which are ready.
pub fn wait<const N: usize>(watched: [Watched; N], timeout: Duration) -> Result<[bool; N]> {
    let mut polled: Vec<_> = watched
        .iter()
        .flatten()
        .map(|&(fd, flags)| PollFd::from_borrowed_fd(fd, flags))
        .collect();
    match rustix::event::poll(&mut polled, Some(&Timespec::try_from(timeout)?)) {
        Ok(_) | Err(rustix::io::Errno::INTR) => {}
        Err(error) => return Err(error.into()),
    }
    let mut ready = polled.iter().map(|fd| !fd.revents().is_empty());
    Ok(watched.map(|watched| watched.is_some() && ready.next() == Some(true)))
}
