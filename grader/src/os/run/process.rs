//! One program from launch to end: drains it, answers it, and stops it at a limit.

use std::io::{self, PipeReader, PipeWriter};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::line_ends::{LineEnds, Piece};
use super::monitor::{Monitor, SLOW_BEAT};
use super::runner::{Runner, Streams};
use super::{Ending, Event, Launcher};
use crate::base::streams::{Captured, Log};
use crate::base::terms::{MIB, Role};
use crate::os::system::{self, Watched, handle, wait};
use crate::os::{Execution, Job, Overflow, Status, Stop};

/// Debugging output gets at least this much, however small the output limit is.
const STDERR_ALLOWANCE: u64 = 64 * MIB;
/// So much of a solution's standard error is kept whole, and then its end.
const STDERR_KEPT: usize = 4 << 20;
/// A checker's points may stand anywhere in what it says.
const LONGEST_HELPER_MESSAGE: usize = 80 << 20;
const MOST_IN_A_PIPE: u64 = 4 * MIB;

pub struct Process<'a> {
    runner: &'a mut Runner,
    job: &'a Job<'a>,
    launcher: Box<dyn Launcher>,
    pub monitor: Option<Monitor>,
    ending: Option<Ending>,
    pub stopped: Option<Stop>,
    pub stdout: OutputPipe,
    pub stderr: OutputPipe,
    log: Log,
    stack_at_stop: u64,
}

pub struct OutputPipe {
    pub reader: PipeReader,
    /// Holding the writing end until the run is over spares a wake-up at the program's exit.
    pub writer: Option<PipeWriter>,
    line_ends: LineEnds,
    length: u64,
    pub is_drained: bool,
    /// The length at which the pipe is cut off, once no end of file is awaited.
    most_to_come: Option<u64>,
    is_cut_off: bool,
}

/// What can need the grader's attention while a program runs.
#[derive(Clone, Copy, PartialEq)]
pub enum Channel {
    Launcher,
    SystemCalls,
    Stdin,
    Stdout,
    Stderr,
}

pub fn run(runner: &mut Runner, job: &Job) -> Result<Execution> {
    run_with(runner, job, system::output_pipe()?, None)
}

pub fn run_with(
    runner: &mut Runner,
    job: &Job,
    stdout: (PipeReader, PipeWriter),
    stderr: Option<(PipeReader, PipeWriter)>,
) -> Result<Execution> {
    let streams = Streams {
        stderr,
        ..Streams::default()
    };
    let mut output = Captured::new(runner.scratch.spill_folder());
    let mut process = Process::start(runner, job, streams, stdout)?;
    while process.status().is_none() || !process.stdout.is_drained {
        let ready = match process.status() {
            None => wait(process.watched(true), process.patience())?,
            Some(_) => vec![Channel::Stdout],
        };
        if ready.contains(&Channel::Stdout) {
            (output.push(process.read_stdout()?)).context("cannot save the output")?;
        }
        process.attend(&ready)?;
    }
    process.count_to_exit();
    Ok(Execution {
        stdout: output,
        ..process.finish()?
    })
}

impl<'a> Process<'a> {
    pub fn start(
        runner: &'a mut Runner,
        job: &'a Job,
        mut streams: Streams,
        stdout: (PipeReader, PipeWriter),
    ) -> Result<Self> {
        let stderr = streams.stderr.take().map_or_else(system::output_pipe, Ok)?;
        let errors = if streams.joins_stderr {
            &stdout.1
        } else {
            &stderr.1
        };
        let launcher = runner.launch(job, streams, [handle(&stdout.1), handle(errors)])?;
        let pipe = |(reader, writer)| OutputPipe {
            reader,
            writer: Some(writer),
            line_ends: LineEnds::default(),
            length: 0,
            is_drained: false,
            most_to_come: None,
            is_cut_off: false,
        };
        let watch = |probe| Monitor::new(probe, job.limits, runner.file_budget);
        Ok(Self {
            monitor: launcher.probe().map(watch),
            runner,
            job,
            launcher,
            ending: None,
            stopped: None,
            stdout: pipe(stdout),
            stderr: pipe(stderr),
            log: Log::keeping(if job.role == Role::Helper {
                LONGEST_HELPER_MESSAGE
            } else {
                STDERR_KEPT
            }),
            stack_at_stop: 0,
        })
    }

    /// `None` while the program runs.
    pub fn status(&self) -> Option<Status> {
        Some(system::status(self.ending?.wait_status))
    }

    /// What to wait on before [`Self::attend`].
    pub fn watched(&self, reads_stdout: bool) -> impl Iterator<Item = Watched<'_, Channel>> {
        let while_running = [
            (Channel::Launcher, Some(self.launcher.events())),
            (Channel::SystemCalls, self.launcher.calls()),
            (Channel::Stderr, Some(handle(&self.stderr.reader))),
        ];
        let stdout = (reads_stdout && !self.stdout.is_drained).then(|| handle(&self.stdout.reader));
        (while_running.into_iter().filter(|_| self.ending.is_none()))
            .chain([(Channel::Stdout, stdout)])
            .filter_map(|(channel, descriptor)| Some(Watched::reading(channel, descriptor?)))
    }

    /// How long the caller may wait before it attends again.
    pub fn patience(&self) -> Duration {
        let watching = (self.monitor.as_ref()).filter(|_| self.is_running());
        watching.map_or(SLOW_BEAT, Monitor::until_next_look)
    }

    pub fn read_stdout(&mut self) -> Result<&[u8]> {
        let length = self.stdout.read(&mut self.runner.buffer)?;
        if self.stdout.length > self.job.limits.output {
            self.stop(Stop::Output(Overflow::Stdout))?;
        }
        Ok(&self.runner.buffer[..length])
    }

    /// Counts standard output that the grader does not see, from all that the program has written.
    pub fn count_output(&mut self, written: u64) -> Result<()> {
        self.stdout.length = written.saturating_sub(self.stderr.length + self.unread_stderr());
        if self.stdout.length > self.job.limits.output {
            self.stop(Stop::Output(Overflow::Stdout))?;
        }
        Ok(())
    }

    /// All that the runner's finished runs have written, including this run once it has ended.
    pub fn written_by_runner(&mut self) -> Result<u64> {
        self.launcher.written()
    }

    fn unread_stderr(&self) -> u64 {
        system::unread(&self.stderr.reader).unwrap_or(0)
    }

    /// Deals with all that is ready but standard input and output, which are the caller's.
    pub fn attend(&mut self, ready: &[Channel]) -> Result<()> {
        self.runner.cancel.check()?;
        if ready.contains(&Channel::Stderr) {
            self.read_stderr()?;
        }
        if ready.contains(&Channel::Launcher) {
            self.take_event()?;
        } else if ready.contains(&Channel::SystemCalls) {
            self.launcher.answer_call();
        }
        if self.is_running()
            && let Some(monitor) = &mut self.monitor
            && let Some(stop) = monitor.look(&self.runner.scratch)
        {
            if stop == Stop::Memory {
                self.stack_at_stop = monitor.probe.stack_size();
            }
            self.stop(stop)?;
        }
        Ok(())
    }

    pub fn stop(&mut self, why: Stop) -> Result<()> {
        if self.is_running() {
            self.stopped = Some(why);
            self.launcher.kill()?;
        }
        Ok(())
    }

    /// Adds the wall time between the last look and the exit.
    pub fn count_to_exit(&mut self) {
        if let Some((monitor, ending)) = self.monitor.as_mut().zip(self.ending) {
            monitor.count_to_exit(&ending);
        }
    }

    /// The facts of a run that has ended, without its standard output.
    pub fn finish(mut self) -> Result<Execution> {
        let ending = self.ending.context("the program has not ended")?;
        while !self.stderr.is_drained {
            self.read_stderr()?;
        }
        let survey = self
            .runner
            .scratch
            .final_survey()
            .context("cannot list a scratch folder")?;
        let overflow = (self.stdout.length > self.job.limits.output)
            .then_some(Overflow::Stdout)
            .or((survey.bytes > self.runner.file_budget).then_some(Overflow::Files))
            .or(self.stderr_is_flooded().then_some(Overflow::Stderr));
        let findings = self.launcher.take_findings(self.job);
        // Tracing has made the launcher larger, which would show in later memory figures.
        self.runner.launcher = Some(self.launcher).filter(|_| self.job.tracing.is_none());
        let monitor = self.monitor.as_ref();
        let mut run = Execution {
            status: system::status(ending.wait_status),
            stopped: self.stopped,
            cpu: ending.cpu,
            wall: ending.wall,
            counted_wall: monitor.map_or(Duration::ZERO, |monitor| monitor.counted_wall),
            peak_memory: (ending.peak_memory).max(monitor.map_or(0, |monitor| monitor.joint_peak)),
            stack_at_stop: self.stack_at_stop,
            refusals: findings.refusals,
            is_of_package: self.job.access.is_some_and(|access| access.is_for_package),
            stdout: Captured::new(self.runner.scratch.spill_folder()),
            stderr: self.log,
            files: survey.files,
            overflow,
            trace: findings.trace,
        };
        let folder = self.runner.scratch.path();
        if let Some(cause) =
            system::shortage_of_run(self.job, &run, folder, findings.was_signalled_by_others)
        {
            let program = Path::new(&self.job.args[0]).file_name().unwrap_or_default();
            bail!(
                "this machine kept {} from running: {cause}",
                program.display()
            );
        }
        if self.job.role == Role::Helper {
            run.stopped = run.stopped.or(run.limit_passed(&self.job.limits));
        }
        Ok(run)
    }

    pub fn is_running(&self) -> bool {
        self.ending.is_none() && self.stopped.is_none()
    }

    fn take_event(&mut self) -> Result<()> {
        let event = self.launcher.next_event();
        match event.with_context(|| format!("cannot run {}", self.job.args[0].display()))? {
            Some(Event::Running(probe)) => {
                let budget = self.runner.file_budget;
                self.monitor = Some(Monitor::new(probe, self.job.limits, budget));
            }
            Some(Event::Ended(mut ending)) => {
                if self.launcher.reaps_all() {
                    (self.stdout.writer, self.stderr.writer) = (None, None);
                } else {
                    // The final figure lacks the time of any process that was not reaped.
                    let seen = self.monitor.as_ref().map(|monitor| monitor.cpu);
                    ending.cpu = ending.cpu.max(seen.unwrap_or_default());
                    for pipe in [&mut self.stdout, &mut self.stderr] {
                        pipe.expect_no_more()?;
                    }
                }
                self.ending = Some(ending);
            }
            None => {}
        }
        Ok(())
    }

    pub fn read_stderr(&mut self) -> Result<&[u8]> {
        let length = self.stderr.read(&mut self.runner.buffer)?;
        self.log.push(&self.runner.buffer[..length]);
        if self.stderr_is_flooded() {
            self.stop(Stop::Output(Overflow::Stderr))?;
        }
        Ok(&self.runner.buffer[..length])
    }

    fn stderr_is_flooded(&self) -> bool {
        self.stderr.length > self.job.limits.output.max(STDERR_ALLOWANCE)
    }
}

impl OutputPipe {
    /// A process that has got away may hold the other end for good, so only what is there is read.
    fn expect_no_more(&mut self) -> io::Result<()> {
        self.most_to_come = Some(self.length + MOST_IN_A_PIPE);
        self.check_for_end()
    }

    fn check_for_end(&mut self) -> io::Result<()> {
        if let Some(most) = self.most_to_come {
            self.is_cut_off |= self.length > most || !system::is_readable(&self.reader)?;
            self.is_drained |= self.is_cut_off && !self.line_ends.holds_return;
        }
        Ok(())
    }

    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        const DEFAULT_CAPACITY: u64 = 64 << 10;
        if self.is_drained {
            return Ok(0);
        }
        let read = |room: &mut [u8]| match self.is_cut_off {
            true => Ok(0),
            false => system::read_stream(&self.reader, room),
        };
        let piece = match system::WRITES_CRLF {
            true => self.line_ends.read(buffer, read)?,
            false => Piece::whole(read(buffer)?),
        };
        let length = piece.length;
        if (self.length..self.length + length as u64).contains(&(DEFAULT_CAPACITY - 1)) {
            system::grow_pipe(&self.reader);
        }
        self.length += length as u64;
        self.is_drained = piece.is_last;
        self.check_for_end()?;
        Ok(length)
    }
}
