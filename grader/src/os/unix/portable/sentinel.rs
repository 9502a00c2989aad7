//! Makes Ctrl-Z stop the solutions too.
//!
//! A launcher leaves the grader's process group, so that no signal to the group keeps it from
//! cleaning up. A child of its own stays behind and does nothing. That child stops and goes on
//! whenever the group does, and the kernel tells its parent.

use std::io::{self, PipeWriter, Read};

use rustix::process::{Pid, Signal, WaitOptions, waitpid};

use crate::os::unix::signals::{STOPS, mask};

pub struct Sentinel {
    pub pid: i32,
    /// `None` once the sentinel has been reaped.
    unreaped: Option<Pid>,
    is_stopped: bool,
    /// The sentinel ends when this pipe closes, which happens however the launcher ends.
    _lifeline: PipeWriter,
}

impl Sentinel {
    /// The process must have only one thread.
    pub fn start() -> io::Result<Self> {
        let (mut reader, writer) = io::pipe()?;
        // SAFETY: the process has one thread.
        let pid = unsafe { libc::fork() };
        if pid < 0 {
            return Err(io::Error::last_os_error());
        } else if pid == 0 {
            drop(writer);
            // SAFETY: nothing here uses the grader's socket.
            unsafe { libc::close(0) };
            mask(libc::SIG_UNBLOCK, &STOPS);
            _ = reader.read_exact(&mut [0]);
            // SAFETY: there is nothing to flush.
            unsafe { libc::_exit(0) }
        }
        Ok(Self {
            pid,
            unreaped: Pid::from_raw(pid),
            is_stopped: false,
            _lifeline: writer,
        })
    }

    pub fn is_stopped(&mut self) -> bool {
        let options = WaitOptions::NOHANG | WaitOptions::UNTRACED | WaitOptions::CONTINUED;
        while self.unreaped.is_some()
            && let Ok(Some((_, status))) = waitpid(self.unreaped, options)
        {
            // The C library's own tests are used, since macOS marks a resumption as a kind of stop.
            self.is_stopped = libc::WIFSTOPPED(status.as_raw());
            if !self.is_stopped && !libc::WIFCONTINUED(status.as_raw()) {
                self.unreaped = None;
            }
        }
        self.is_stopped
    }
}

impl Drop for Sentinel {
    fn drop(&mut self) {
        if let Some(pid) = self.unreaped {
            _ = rustix::process::kill_process(pid, Signal::KILL);
            _ = waitpid(Some(pid), WaitOptions::empty());
        }
    }
}
