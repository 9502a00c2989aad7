//! A launcher that starts one server, and then has the server make each run. `run::warm` has the
//! protocol.

use std::cell::{Cell, OnceCell};
use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, bail, ensure};

use super::LinuxLauncher;
use crate::base::streams::Content;
use crate::base::terms::KIB;
use crate::os::Job;
use crate::os::linux::files;
use crate::os::linux::probe::{LinuxProbe, children};
use crate::os::run::launcher::Findings;
use crate::os::run::{Ending, Event, Launch, Launcher, Probe, Usage};

/// A run shorter than this is never looked at.
const WATCH_AFTER: Duration = Duration::from_millis(3);

pub struct WarmLauncher {
    inner: LinuxLauncher,
    channel: UnixStream,
    /// The server's end of the channel, until the server has it.
    far_end: Option<UnixStream>,
    /// The file that the server has as its input, and the server's own view of it.
    input: File,
    input_as_read: File,
    /// Known once the server is ready.
    server: Option<i32>,
    /// A fork holds only the pages that it has touched, and an ordinary run would hold these too.
    server_memory: u64,
    forks: bool,
    began: Instant,
    is_killed: Cell<bool>,
}

impl WarmLauncher {
    pub fn new(inner: LinuxLauncher, forks: bool) -> io::Result<Self> {
        let (channel, far_end) = UnixStream::pair()?;
        let input = files::in_memory()?;
        input.set_modified(SystemTime::UNIX_EPOCH)?;
        Ok(Self {
            inner,
            channel,
            far_end: Some(far_end),
            input_as_read: files::read_only(&input)?,
            input,
            server: None,
            server_memory: 0,
            forks,
            began: Instant::now(),
            is_killed: Cell::new(false),
        })
    }

    fn launcher(&self) -> i32 {
        self.inner.pid.unwrap_or_default()
    }

    /// The figures of a killed server cover all its runs, so only its status is kept.
    fn await_death(&mut self) -> Result<Ending> {
        loop {
            if let Some(Event::Ended(ending)) = self.inner.next_event()? {
                return Ok(Ending {
                    wait_status: ending.wait_status,
                    wall: self.began.elapsed(),
                    ..Ending::default()
                });
            }
        }
    }

    /// A server writes each reply at once, and only when it has been asked.
    fn read_ending(&mut self) -> Result<Ending> {
        let mut reply = [0; 128];
        let length = self.channel.read(&mut reply)?;
        let line = str::from_utf8(&reply[..length])?.strip_suffix('\n');
        let numbers = line.and_then(|line| line.strip_prefix("ended "));
        let numbers = numbers.context("the server has gone")?.split_whitespace();
        let numbers: Vec<u64> = numbers.map(str::parse).collect::<Result<_, _>>()?;
        let [status, microseconds, kilobytes] = numbers[..] else {
            bail!("the server broke the protocol");
        };
        Ok(Ending {
            wait_status: status.try_into()?,
            cpu: Duration::from_micros(microseconds),
            wall: self.began.elapsed(),
            waited: Duration::ZERO,
            peak_memory: u64::from(u32::try_from(kilobytes)?) * KIB + self.server_memory,
        })
    }

    /// Fails if the run has done what an ordinary run could not, or has left a process behind.
    fn check_aftermath(&mut self) -> Result<()> {
        let is_intact = self.input.metadata()?.modified()? == SystemTime::UNIX_EPOCH;
        ensure!(is_intact, "the program wrote to its input");
        if self.server.is_none() || !self.inner.layers.seccomp {
            let [server] = children(self.launcher())[..] else {
                bail!("the server is not alone");
            };
            ensure!(children(server).is_empty(), "the server is not alone");
            self.server = Some(server);
            self.server_memory = LinuxProbe::new(server, self.launcher(), false)
                .usage()
                .resident;
        }
        Ok(())
    }
}

impl Launcher for WarmLauncher {
    /// The file cannot be sealed, so its time of change shows whether a program has written to it.
    fn hold_input(&self, content: Content, _: &Path) -> io::Result<File> {
        let mut input = &self.input;
        input.rewind()?;
        let length = io::copy(&mut content.open()?, &mut input)?;
        input.set_len(length)?;
        input.set_modified(SystemTime::UNIX_EPOCH)?;
        (&self.input_as_read).rewind()?;
        self.input_as_read.try_clone()
    }

    fn input_path(&self, folder: &Path, is_copy: bool) -> Option<PathBuf> {
        self.inner.input_path(folder, is_copy)
    }

    fn launch(&mut self, launch: &Launch) -> Result<()> {
        self.began = Instant::now();
        match self.far_end.take() {
            Some(far_end) => self.inner.launch(&Launch {
                channel: Some(far_end.as_fd()),
                ..*launch
            }),
            None => {
                self.inner.may_fork = self.server.filter(|_| self.forks);
                let flags = crate::os::linux::SEND_FLAGS;
                rustix::net::send(&self.channel, b"\n", flags).context("the server has gone")?;
                Ok(())
            }
        }
    }

    fn probe(&self) -> Option<Box<dyn Probe>> {
        Some(Box::new(WarmProbe {
            launcher: self.launcher(),
            server: self.server,
            began: self.began,
            watched: OnceCell::new(),
        }))
    }

    fn kill(&self) -> Result<()> {
        self.is_killed.set(true);
        self.inner.kill()
    }

    fn events(&self) -> BorrowedFd<'_> {
        self.channel.as_fd()
    }

    fn next_event(&mut self) -> Result<Option<Event>> {
        if self.is_killed.get() {
            return Ok(Some(Event::Ended(self.await_death()?)));
        }
        let ending = self.read_ending()?;
        self.check_aftermath()?;
        Ok(Some(Event::Ended(ending)))
    }

    /// The server keeps the pipes open.
    fn reaps_all(&self) -> bool {
        false
    }

    fn written(&mut self) -> Result<u64> {
        self.inner.written()
    }

    fn calls(&self) -> Option<BorrowedFd<'_>> {
        self.inner.calls()
    }

    fn answer_call(&mut self) {
        self.inner.answer_call();
    }

    fn take_findings(&mut self, job: &Job) -> Findings {
        Findings {
            was_signalled_by_others: false,
            ..self.inner.take_findings(job)
        }
    }
}

/// Looks at the server and its fork together, and leaves out the CPU time of earlier runs.
struct WarmProbe {
    launcher: i32,
    server: Option<i32>,
    began: Instant,
    watched: OnceCell<Watched>,
}

struct Watched {
    probe: LinuxProbe,
    earlier_cpu: Duration,
}

impl WarmProbe {
    /// Reading `/proc` would be a good part of a short run's cost.
    fn watched(&self) -> Option<&Watched> {
        let start = || {
            let parent = self.server.unwrap_or(self.launcher);
            let program = children(parent).pop().unwrap_or(parent);
            let probe = LinuxProbe::new(program, self.launcher, true);
            let earlier_cpu = self.server.map_or(Duration::ZERO, |_| probe.usage().cpu);
            Watched { probe, earlier_cpu }
        };
        (self.began.elapsed() >= WATCH_AFTER).then(|| self.watched.get_or_init(start))
    }
}

impl Probe for WarmProbe {
    fn usage(&self) -> Usage {
        self.watched().map_or_else(Usage::default, |watched| {
            let usage = watched.probe.usage();
            let cpu = usage.cpu.saturating_sub(watched.earlier_cpu);
            Usage { cpu, ..usage }
        })
    }

    fn newly_waited(&mut self) -> Duration {
        (self.watched.get_mut()).map_or(Duration::ZERO, |watched| watched.probe.newly_waited())
    }

    fn is_asleep(&self) -> bool {
        (self.watched()).is_some_and(|watched| watched.probe.is_asleep())
    }

    fn unlinked_file_size(&self, folder: &Path) -> u64 {
        (self.watched()).map_or(0, |watched| watched.probe.unlinked_file_size(folder))
    }

    fn written_to_disk(&self) -> u64 {
        (self.watched()).map_or(0, |watched| watched.probe.written_to_disk())
    }
}
