//! Linux's own launcher process, which can confine and trace the programs that it starts.
//!
//! Its resident size is the floor of every memory figure, so it does as little as it can.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::Instant;

use anyhow::Result;
use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::io::Errno;
use rustix::thread::CapabilitySet;

use super::spawn::Spawner;
use super::stacks::StackReader;
use super::trace::Tracer;
use super::{footprint, job_control};
use crate::os::Tracing;
use crate::os::linux::landlock;
use crate::os::linux::own_signals::OwnSignals;
use crate::os::linux::seccomp::{CallFilter, Cookie, Policy};
use crate::os::unix::launcher::wire::{self, LaunchOrder, Reply};
use crate::os::unix::launcher::{Server, Stopwatch};
use crate::os::unix::processes::{self, has_exited};

/// The argument that starts a launcher with this filter.
pub fn role(policy: Option<Policy>) -> &'static str {
    match policy {
        None => "--internal-launcher",
        Some(Policy::Solution) => "--internal-filtered-launcher",
        Some(Policy::Package) => "--internal-package-launcher",
    }
}

/// A run shorter than this is never announced, and so never watched.
const ANNOUNCE_AFTER: Timespec = Timespec {
    tv_sec: 0,
    tv_nsec: 4_000_000,
};

/// Returns only if this process was not started as a launcher.
pub fn serve_if_launcher() {
    let argument = std::env::args_os().nth(1).unwrap_or_default();
    let mut policies = [None, Some(Policy::Solution), Some(Policy::Package)].into_iter();
    let Some(policy) = policies.find(|&policy| argument == role(policy)) else {
        return;
    };
    let control = io::stdin();
    // An error from `serve` means that the grader has gone, and there is nobody to tell.
    match LinuxServer::new(control.as_fd(), policy) {
        Ok(mut server) => _ = server.announce().and_then(|()| server.serve()),
        Err(error) => match errno_of(&error) {
            Some(errno) => _ = wire::send_reply(control.as_fd(), &Reply::Failed(errno), None),
            None => eprintln!("error: the launcher cannot start: {error:#}"),
        },
    }
    // SAFETY: ends the process. There is nothing to flush, and exit handlers would touch more pages.
    unsafe { libc::_exit(0) }
}

/// Lets unit tests run real programs: their executable becomes a launcher before the harness starts.
#[cfg(test)]
#[used]
// SAFETY: the C library calls what is in this section before `main`, and the standard library's
// own entry, which saves the arguments, has an earlier priority.
#[unsafe(link_section = ".init_array")]
static SERVE_IN_TESTS: extern "C" fn() = {
    extern "C" fn serve() {
        serve_if_launcher();
    }
    serve
};

pub fn errno_of(error: &anyhow::Error) -> Option<i32> {
    let of_std = error.downcast_ref().and_then(io::Error::raw_os_error);
    of_std.or(error.downcast_ref().copied().map(Errno::raw_os_error))
}

struct LinuxServer<'a> {
    control: BorrowedFd<'a>,
    signals: OwnedFd,
    /// Handed to the grader before the first run.
    listener: Option<OwnedFd>,
    cookie: Cookie,
    spawner: Spawner,
    footprint: footprint::Footprint,
}

impl<'a> LinuxServer<'a> {
    fn new(control: BorrowedFd<'a>, policy: Option<Policy>) -> Result<Self> {
        // SAFETY: the process has only just started.
        unsafe { processes::shed_inheritance() }?;
        // If the machine runs out of memory all the same, the solution should be the one to go.
        _ = std::fs::write("/proc/self/oom_score_adj", "1000");
        let mut random = [0; 8];
        rustix::rand::getrandom(&mut random, rustix::rand::GetRandomFlags::empty())?;
        let cookie = Cookie(u64::from_ne_bytes(random));
        let filtered = policy.is_some();
        let filter = policy
            .map(|policy| drop_privileges().and_then(|()| CallFilter::compile(policy, cookie)))
            .transpose()?;
        let mut spawner = Spawner::new(cookie);
        let allows_any_thread = filtered && landlock::confines_signals();

        let footprint = footprint::prepare_for_fork();
        let signals = job_control::fork_launcher()?;
        rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;

        let listener = filter
            .as_ref()
            .map(CallFilter::install)
            .transpose()?
            .flatten();
        spawner.own_signals =
            (filtered && listener.is_none()).then_some(OwnSignals { allows_any_thread });
        Ok(Self {
            control,
            signals,
            listener,
            cookie,
            spawner,
            footprint,
        })
    }

    /// Tells the grader that the launcher is ready.
    fn announce(&mut self) -> io::Result<()> {
        let ready = Reply::Ready(rustix::process::getpid().as_raw_pid());
        let listener = self.listener.take();
        wire::send_reply(self.control, &ready, listener.as_ref().map(AsFd::as_fd))
    }
}

impl Server for LinuxServer<'_> {
    fn control(&self) -> BorrowedFd<'_> {
        self.control
    }

    fn sentinel(&self) -> Option<i32> {
        None
    }

    fn prepare_to_spawn(&self) {
        self.footprint.shrink();
    }

    fn spawn(&mut self, order: LaunchOrder) -> Result<i32, i32> {
        self.spawner.spawn(order)
    }

    fn await_exit(
        &mut self,
        pid: i32,
        tracing: Option<Tracing>,
        stopwatch: &mut Stopwatch,
    ) -> io::Result<()> {
        let mut tracer = (tracing == Some(Tracing::Calls)).then(|| Tracer::new(pid, self.cookie));
        let mut stacks = (tracing.filter(|_| tracer.is_none()))
            .map(|tracing| StackReader::new(pid, self.cookie, tracing == Tracing::Samples));
        let mut announced = false;
        let start = Instant::now();
        loop {
            let mut watched = [self.control, self.signals.as_fd()]
                .map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN));
            let sampling = stacks.as_ref().filter(|_| stopwatch.is_running());
            let until_sample = sampling.and_then(|reader| reader.patience()?.try_into().ok());
            let timeout = (!announced).then_some(ANNOUNCE_AFTER).or(until_sample);
            rustix::io::retry_on_intr(|| rustix::event::poll(&mut watched, timeout.as_ref()))?;
            if !watched[0].revents().is_empty() {
                return Ok(());
            }
            if !watched[1].revents().is_empty() {
                match job_control::next_signal(&self.signals)? {
                    libc::SIGTSTP => {
                        self.signal(-pid, libc::SIGSTOP);
                        stacks.iter().for_each(StackReader::suspend);
                        stopwatch.suspend();
                    }
                    libc::SIGCONT if !stopwatch.is_running() => {
                        self.signal(-pid, libc::SIGCONT);
                        stopwatch.resume();
                    }
                    _ => {}
                }
                if has_exited(pid) {
                    return Ok(());
                }
                let tracer = tracer.as_mut().filter(|_| stopwatch.is_running());
                if let Some(finding) = tracer.and_then(Tracer::step) {
                    self.reply(&finding)?;
                }
            }
            if let Some(stacks) = stacks.as_mut().filter(|_| stopwatch.is_running()) {
                for stack in stacks.step() {
                    self.reply(&stack)?;
                }
            }
            if !announced && start.elapsed().as_nanos() >= ANNOUNCE_AFTER.tv_nsec as u128 {
                self.reply(&Reply::Running {
                    program: pid,
                    sentinel: None,
                })?;
                announced = true;
            }
        }
    }

    fn signal(&self, target: i32, signal: i32) {
        // SAFETY: the call takes no pointers.
        unsafe { libc::syscall(libc::SYS_kill, target, signal, 0, 0, self.cookie.0) };
    }
}

/// Root keeps only its reach into other users' folders, where its project may be.
fn drop_privileges() -> Result<()> {
    rustix::thread::set_no_new_privs(true)?;
    let mut sets = rustix::thread::capabilities(None)?;
    sets.permitted &= CapabilitySet::DAC_OVERRIDE;
    (sets.effective, sets.inheritable) = (sets.permitted, CapabilitySet::empty());
    Ok(rustix::thread::set_capabilities(None, sets)?)
}
