//! A launcher's work: it starts one program at a time, and leaves nothing of it behind.

use std::io;
use std::os::fd::BorrowedFd;
use std::time::{Duration, Instant};

use super::wire::{self, LaunchOrder, Reply};
use crate::os::Tracing;
use crate::os::run::Ending;
use crate::os::unix::kernel;
use crate::os::unix::processes::{reap, with_descendants};

pub trait Server {
    /// The socket to the grader.
    fn control(&self) -> BorrowedFd<'_>;

    /// The launcher's one child that is no part of a program, if it has such a child.
    fn sentinel(&self) -> Option<i32>;

    /// A negative `target` is a process group.
    fn signal(&self, target: i32, signal: i32);

    /// Work that must not count toward the program's time.
    fn prepare_to_spawn(&self) {}

    /// Starts a program in a process group of its own. Returns its id, or the errno of the failure.
    fn spawn(&mut self, order: LaunchOrder) -> Result<i32, i32>;

    /// Returns when the program has exited, or when the grader no longer wants it.
    fn await_exit(
        &mut self,
        program: i32,
        tracing: Option<Tracing>,
        stopwatch: &mut Stopwatch,
    ) -> io::Result<()>;

    /// Returns only with an error, which means that the grader has gone.
    fn serve(&mut self) -> io::Result<()> {
        let mut buffer = Vec::new();
        loop {
            if let Some(order) = wire::receive_order(self.control(), &mut buffer)? {
                let reply = self.run(order)?;
                self.reply(&reply)?;
            }
        }
    }

    fn reply(&self, reply: &Reply) -> io::Result<()> {
        wire::send_reply(self.control(), reply, None)
    }

    fn run(&mut self, order: LaunchOrder) -> io::Result<Reply> {
        let (tracing, wall_limit) = (order.terms.tracing, order.terms.wall_limit);
        self.prepare_to_spawn();
        let mut stopwatch = Stopwatch::start();
        let program = match self.spawn(order) {
            Ok(program) => program,
            Err(errno) => return Ok(Reply::Failed(errno)),
        };
        let outcome = self.await_exit(program, tracing, &mut stopwatch);
        let mut ending = Ending {
            wall: stopwatch.elapsed(),
            ..Ending::default()
        };
        if ending.wall > wall_limit {
            ending.waited = kernel::waited(program);
        }
        self.sweep(program, &mut ending);
        outcome.map(|()| Reply::Ended(ending))
    }

    /// Kills the program, its group and its descendants, and adds up what the reaped ones used.
    ///
    /// A launcher with no sentinel is Linux's own, which is sure to inherit every orphan. It needs
    /// no list of descendants, and one call tells it that a program has left nothing behind.
    fn sweep(&self, program: i32, ending: &mut Ending) {
        let sentinel = self.sentinel();
        let mut children = vec![program];
        loop {
            // Descendants are listed before any is killed, since a death may cut the link to one.
            let doomed = match sentinel {
                Some(_) => with_descendants(children.clone()),
                None => children.clone(),
            };
            // No child is reaped yet, so no id or group has passed to another process.
            for process in doomed {
                self.signal(-process, libc::SIGKILL);
                self.signal(process, libc::SIGKILL);
            }
            for child in children {
                reap(child, 0, program, ending);
            }
            if sentinel.is_none() && reap(-1, libc::WNOHANG, program, ending) < 0 {
                return;
            }
            children = kernel::children(std::process::id() as i32);
            children.retain(|&child| Some(child) != sentinel);
            match (children.is_empty(), sentinel) {
                (false, _) => {}
                (true, Some(_)) => return,
                // The kernel's list of children can miss one while others exit.
                (true, None) => std::thread::sleep(Duration::from_micros(200)),
            }
        }
    }
}

/// Measures a run's wall time, without the time for which Ctrl-Z had it suspended.
pub struct Stopwatch {
    counted: Duration,
    running_since: Option<Instant>,
}

impl Stopwatch {
    fn start() -> Self {
        Self {
            counted: Duration::ZERO,
            running_since: Some(Instant::now()),
        }
    }

    pub fn is_running(&self) -> bool {
        self.running_since.is_some()
    }

    pub fn suspend(&mut self) {
        (self.counted, self.running_since) = (self.elapsed(), None);
    }

    pub fn resume(&mut self) {
        self.running_since.get_or_insert_with(Instant::now);
    }

    fn elapsed(&self) -> Duration {
        self.counted
            + self
                .running_since
                .map_or(Duration::ZERO, |since| since.elapsed())
    }
}
