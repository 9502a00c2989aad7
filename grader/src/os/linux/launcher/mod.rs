//! The grader's handle on a launcher process.

mod footprint;
mod job_control;
mod server;
mod spawn;
mod stacks;
mod trace;
mod unwind;
mod wire;

use std::ffi::OsString;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::net::{AddressFamily, Shutdown, SocketFlags, SocketType};
use serde::{Deserialize, Serialize};

use super::landlock::FileRules;
use super::probe::Probe;
use super::seccomp_notify;
use crate::os::{Refusal, Tracing};
pub use server::serve_if_launcher;
pub use wire::Reply;

pub struct Launch<'a> {
    /// The first is the executable's path.
    pub args: &'a [OsString],
    /// Each is `NAME=value`.
    pub env: &'a [OsString],
    pub directory: &'a Path,
    pub stdio: [BorrowedFd<'a>; 3],
    /// What opening [`super::files::NAMED_INPUT`] gives.
    pub named_input: Option<BorrowedFd<'a>>,
    pub file_rules: Option<&'a FileRules>,
    pub rlimits: Rlimits,
    pub wall_limit: Duration,
    /// The one core that it may use.
    pub core: Option<usize>,
    /// It leads a session, whose terminal is its standard input. A filtered launcher refuses that.
    pub takes_terminal: bool,
    pub tracing: Option<Tracing>,
}

/// `u64::MAX` asks for as much as the user is allowed.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Rlimits {
    pub cpu_seconds: u64,
    pub stack: u64,
    /// How far the program may raise its own stack limit.
    pub stack_ceiling: u64,
    pub file_size: u64,
    pub open_files: u64,
}

/// A program and all its descendants are gone.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Ending {
    /// As `wait4` gives it.
    pub wait_status: i32,
    pub cpu: Duration,
    /// Without the time for which it was suspended.
    pub wall: Duration,
    /// Its waits for a core, which are read only if `wall` is over the limit.
    pub waited: Duration,
    pub peak_memory: u64,
}

pub struct Launcher {
    process: Child,
    control: OwnedFd,
    /// The launcher proper, which is a fork of `process`. Known once it has said that it is ready.
    pid: Option<i32>,
    filtered: bool,
    listener: Option<OwnedFd>,
}

impl Launcher {
    /// Returns at once: the launcher readies itself while the caller prepares the first run.
    pub fn start(filtered: bool) -> Result<Self> {
        let (control, theirs) = rustix::net::socketpair(
            AddressFamily::UNIX,
            SocketType::SEQPACKET,
            SocketFlags::CLOEXEC,
            None,
        )?;
        let process = Command::new("/proc/self/exe")
            .arg0("grader-launcher")
            .arg(if filtered {
                server::FILTERED
            } else {
                server::UNFILTERED
            })
            .env_clear()
            .stdin(theirs)
            .stdout(Stdio::null())
            .spawn()
            .context("cannot start a launcher from /proc/self/exe")?;
        Ok(Self {
            process,
            control,
            pid: None,
            filtered,
            listener: None,
        })
    }

    /// Waits until it is ready.
    pub fn pid(&mut self) -> Result<i32> {
        if self.pid.is_none() {
            match self.receive()? {
                (Reply::Ready(pid), listener) => (self.pid, self.listener) = (Some(pid), listener),
                (Reply::Failed(errno), _) => {
                    return Err(io::Error::from_raw_os_error(errno))
                        .context("cannot start a launcher");
                }
                _ => {}
            }
        }
        self.pid.context("the launcher did not start")
    }

    pub fn launch(&mut self, launch: &Launch) -> Result<()> {
        self.pid()?;
        wire::send_launch(self.control.as_fd(), launch).context("cannot reach the launcher")
    }

    /// Asks for the run to end. [`Reply::Ended`] follows, as it does after any run.
    pub fn kill(&self) -> Result<()> {
        wire::send_kill(self.control.as_fd()).context("cannot reach the launcher")
    }

    /// Readable when [`Self::next_reply`] would not block.
    pub fn replies(&self) -> BorrowedFd<'_> {
        self.control.as_fd()
    }

    pub fn next_reply(&self) -> Result<Reply> {
        match self.receive()?.0 {
            Reply::Failed(errno) => Err(io::Error::from_raw_os_error(errno).into()),
            reply => Ok(reply),
        }
    }

    pub fn probe(&self, program: i32) -> Probe {
        Probe::new(program, self.pid.unwrap_or_default(), !self.filtered)
    }

    /// Readable when the program waits for [`Self::answer_call`].
    pub fn calls(&self) -> Option<BorrowedFd<'_>> {
        self.listener.as_ref().map(AsFd::as_fd)
    }

    pub fn answer_call(&self) -> Option<Refusal> {
        seccomp_notify::answer(self.calls()?)
    }

    fn receive(&self) -> Result<(Reply, Option<OwnedFd>)> {
        wire::receive_reply(self.control.as_fd()).context("the launcher has died")
    }
}

impl Drop for Launcher {
    fn drop(&mut self) {
        // At end of file the launcher kills what it runs, then exits.
        _ = rustix::net::shutdown(&self.control, Shutdown::Both);
        self.listener = None;
        _ = self.process.wait();
    }
}
