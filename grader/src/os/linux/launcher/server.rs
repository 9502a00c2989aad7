//! The launcher process: starts one program at a time, and leaves nothing of it behind.
//!
//! Its resident size is the floor of every memory figure, so it does as little as it can.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::{Duration, Instant};

use anyhow::Result;
use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::io::Errno;
use rustix::thread::CapabilitySet;

use super::spawn::Spawner;
use super::stacks::StackReader;
use super::trace::Tracer;
use super::wire::{self, Order, Reply};
use super::{footprint, job_control};
use crate::os::Tracing;
use crate::os::linux::own_signals::OwnSignals;
use crate::os::linux::seccomp::{Cookie, Filter};
use crate::os::linux::{landlock, probe};
use crate::os::run::Ending;
use crate::os::unix::processes::{self, has_exited, reap};

pub const FILTERED: &str = "--internal-filtered-launcher";
pub const UNFILTERED: &str = "--internal-launcher";

/// A run shorter than this is never announced, and so never watched.
const ANNOUNCE_AFTER: Timespec = Timespec {
    tv_sec: 0,
    tv_nsec: 4_000_000,
};

/// Returns only if this process was not started as a launcher.
pub fn serve_if_launcher() {
    let filtered = match std::env::args_os().nth(1) {
        Some(role) if role == FILTERED => true,
        Some(role) if role == UNFILTERED => false,
        _ => return,
    };
    let control = io::stdin();
    // An error from `serve` means that the grader has gone, and there is nobody to tell.
    match Server::new(control.as_fd(), filtered) {
        Ok(mut server) => _ = server.serve(),
        Err(error) => match errno_of(&error) {
            Some(errno) => _ = wire::send_reply(control.as_fd(), &Reply::Failed(errno), None),
            None => eprintln!("error: the launcher cannot start: {error:#}"),
        },
    }
    // SAFETY: ends the process. There is nothing to flush, and exit handlers would touch more pages.
    unsafe { libc::_exit(0) }
}

pub fn errno_of(error: &anyhow::Error) -> Option<i32> {
    let of_std = error.downcast_ref().and_then(io::Error::raw_os_error);
    of_std.or(error.downcast_ref().copied().map(Errno::raw_os_error))
}

struct Server<'a> {
    control: BorrowedFd<'a>,
    signals: OwnedFd,
    /// Handed to the grader before the first run.
    listener: Option<OwnedFd>,
    cookie: Cookie,
    spawner: Spawner,
    footprint: footprint::Footprint,
}

impl<'a> Server<'a> {
    fn new(control: BorrowedFd<'a>, filtered: bool) -> Result<Self> {
        // SAFETY: the process has only just started.
        unsafe { processes::shed_inheritance() }?;
        // If the machine runs out of memory all the same, the solution should be the one to go.
        _ = std::fs::write("/proc/self/oom_score_adj", "1000");
        let mut random = [0; 8];
        rustix::rand::getrandom(&mut random, rustix::rand::GetRandomFlags::empty())?;
        let cookie = Cookie(u64::from_ne_bytes(random));
        let filter = filtered
            .then(|| drop_privileges().and_then(|()| Filter::compile(cookie)))
            .transpose()?;
        let mut spawner = Spawner::new(cookie);
        let allows_any_thread = filtered && landlock::confines_signals();

        let footprint = footprint::prepare_for_fork();
        let signals = job_control::fork_launcher()?;
        rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;

        let listener = filter.as_ref().map(Filter::install).transpose()?.flatten();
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

    fn serve(&mut self) -> io::Result<()> {
        let ready = Reply::Ready(rustix::process::getpid().as_raw_pid());
        wire::send_reply(
            self.control,
            &ready,
            self.listener.take().as_ref().map(AsFd::as_fd),
        )?;
        let mut buffer = vec![0; wire::LONGEST_REQUEST];
        loop {
            if let Some(order) = wire::receive_order(self.control, &mut buffer)? {
                let reply = self.run(order)?;
                wire::send_reply(self.control, &reply, None)?;
            }
        }
    }

    fn run(&mut self, order: Order) -> io::Result<Reply> {
        let (tracing, wall_limit) = (order.terms.tracing, order.terms.wall_limit);
        self.footprint.shrink();
        let start = Instant::now();
        let pid = match self.spawner.spawn(order) {
            Ok(pid) => pid,
            Err(errno) => return Ok(Reply::Failed(errno)),
        };
        let outcome = self.await_exit(pid, tracing);
        let wall = start.elapsed() - *outcome.as_ref().unwrap_or(&Duration::ZERO);
        let mut ending = Ending {
            wait_status: 0,
            cpu: Duration::ZERO,
            wall,
            waited: if wall > wall_limit {
                probe::waited(pid)
            } else {
                Duration::ZERO
            },
            peak_memory: 0,
        };
        self.sweep(pid, &mut ending);
        outcome.map(|_| Reply::Ended(ending))
    }

    /// Returns when the program has exited, or when the grader no longer wants it, with the time
    /// for which it was suspended.
    fn await_exit(&self, pid: i32, tracing: Option<Tracing>) -> io::Result<Duration> {
        let mut tracer = (tracing == Some(Tracing::Calls)).then(|| Tracer::new(pid, self.cookie));
        let mut stacks = (tracing.filter(|_| tracer.is_none()))
            .map(|own| StackReader::new(pid, self.cookie, own == Tracing::Samples));
        let (mut suspended, mut suspended_since) = (Duration::ZERO, None);
        let mut announced = false;
        let start = Instant::now();
        loop {
            let mut watched = [self.control, self.signals.as_fd()]
                .map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN));
            let sampling = stacks.as_ref().filter(|_| suspended_since.is_none());
            let until_sample = sampling.and_then(|own| own.patience()?.try_into().ok());
            let timeout = (!announced).then_some(ANNOUNCE_AFTER).or(until_sample);
            rustix::io::retry_on_intr(|| rustix::event::poll(&mut watched, timeout.as_ref()))?;
            if !watched[0].revents().is_empty() {
                return Ok(suspended);
            }
            if !watched[1].revents().is_empty() {
                match job_control::next_signal(&self.signals)? {
                    libc::SIGTSTP => {
                        self.signal(-pid, libc::SIGSTOP);
                        stacks.iter().for_each(StackReader::suspend);
                        suspended_since.get_or_insert_with(Instant::now);
                    }
                    libc::SIGCONT if suspended_since.is_some() => {
                        self.signal(-pid, libc::SIGCONT);
                        suspended +=
                            (suspended_since.take()).map_or(Duration::ZERO, |own| own.elapsed());
                    }
                    _ => {}
                }
                if has_exited(pid) {
                    return Ok(suspended);
                }
                let tracer = tracer.as_mut().filter(|_| suspended_since.is_none());
                if let Some(finding) = tracer.and_then(Tracer::step) {
                    wire::send_reply(self.control, &finding, None)?;
                }
            }
            if let Some(stacks) = stacks.as_mut().filter(|_| suspended_since.is_none()) {
                for stack in stacks.step() {
                    wire::send_reply(self.control, &stack, None)?;
                }
            }
            if !announced && start.elapsed().as_nanos() >= ANNOUNCE_AFTER.tv_nsec as u128 {
                wire::send_reply(self.control, &Reply::Running(pid), None)?;
                announced = true;
            }
        }
    }

    /// Kills and reaps the program and all its descendants, adding up what they used.
    fn sweep(&self, pid: i32, ending: &mut Ending) {
        // The program is not yet reaped, so its id and its group's still mean only it.
        self.signal(-pid, libc::SIGKILL);
        self.signal(pid, libc::SIGKILL);
        let mut next = (pid, 0);
        loop {
            let reaped = reap(next.0, next.1, pid, ending);
            next = (-1, libc::WNOHANG);
            match reaped {
                ..0 => return,
                // Some have left the group. As their subreaper, the launcher has inherited them.
                0 => {
                    for child in probe::children(rustix::process::getpid().as_raw_pid()) {
                        self.signal(-child, libc::SIGKILL);
                        self.signal(child, libc::SIGKILL);
                    }
                    std::thread::sleep(Duration::from_micros(200));
                }
                _ => {}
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
