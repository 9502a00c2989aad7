//! The portable launcher's process: starts one program at a time, and kills all that it can find of it.

use std::ffi::OsStr;
use std::io::{self, Read};
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::{Duration, Instant};

use super::sentinel::Sentinel;
use super::wire::{self, Order, Reply, Request};
use crate::os::run::Ending;
use crate::os::unix::limits::Rlimits;
use crate::os::unix::processes::{self, has_exited, reap, with_descendants};
use crate::os::unix::signals::{self, ENDINGS, STOPS, mask};
use crate::os::unix::{NAMED_INPUT_FD, Watched, kernel, wait};

pub const ROLE: &str = "--internal-portable-launcher";

/// Not every system sends SIGCHLD when a child goes on, so a stopped sentinel is looked at this often.
const BEAT_WHILE_STOPPED: Duration = Duration::from_millis(10);
const BEAT: Duration = Duration::from_secs(1);

struct Server {
    control: UnixStream,
    /// Readable once a child has ended or stopped.
    news: UnixStream,
    sentinel: Sentinel,
}

/// Returns only if this process was not started as a portable launcher.
pub fn serve_if_launcher() {
    if std::env::args_os().nth(1).is_none_or(|role| role != ROLE) {
        return;
    }
    // SAFETY: the process has only just started.
    _ = unsafe { processes::shed_inheritance() };
    // SAFETY: the grader has put its socket there, and nothing else in this process uses it.
    let control = unsafe { UnixStream::from_raw_fd(0) };
    // An error from `serve` means that the grader has gone, and there is nobody to tell.
    match Server::new(&control) {
        Ok(mut server) => _ = server.serve(),
        // The grader expects an answer only once it has asked for something.
        Err(error) => {
            _ = wire::receive::<Request>(&control);
            _ = wire::send(&control, &failure(&error), &[]);
        }
    }
    std::process::exit(0)
}

fn failure(error: &io::Error) -> Reply {
    Reply::Failed(error.raw_os_error().unwrap_or(libc::EINVAL))
}

impl Server {
    fn new(control: &UnixStream) -> io::Result<Self> {
        // A stop that took effect after it had left the group would never be undone.
        // Linux hands the sentinel a stop that comes during its fork, but drops a SIGCONT that
        // follows unless that is blocked too.
        let held = [&STOPS[..], &ENDINGS, &[libc::SIGCONT]].concat();
        mask(libc::SIG_SETMASK, &held);
        let (news, handlers_end) = UnixStream::pair()?;
        signal_hook::low_level::pipe::register(libc::SIGCHLD, handlers_end)?;
        let sentinel = Sentinel::start()?;
        rustix::process::setsid()?;
        kernel::prepare_launcher();
        Ok(Self {
            control: control.try_clone()?,
            news,
            sentinel,
        })
    }

    fn serve(&mut self) -> io::Result<()> {
        loop {
            if let (Request::Launch(order), descriptors) = wire::receive(&self.control)? {
                let reply = self.run(&order, descriptors)?;
                wire::send(&self.control, &reply, &[])?;
            }
        }
    }

    fn run(&mut self, order: &Order, descriptors: Vec<OwnedFd>) -> io::Result<Reply> {
        let start = Instant::now();
        let program = match spawn(order, descriptors) {
            Ok(program) => program,
            Err(error) => return Ok(failure(&error)),
        };
        let outcome = self.await_exit(program);
        let mut ending = Ending {
            wall: start.elapsed() - *outcome.as_ref().unwrap_or(&Duration::ZERO),
            ..Ending::default()
        };
        if ending.wall > order.wall_limit {
            ending.waited = kernel::waited(program);
        }
        self.sweep(program, &mut ending);
        outcome.map(|_| Reply::Ended(ending))
    }

    /// Returns when the program has exited, or when the grader no longer wants it, with the time
    /// for which it was suspended.
    fn await_exit(&mut self, program: i32) -> io::Result<Duration> {
        #[derive(PartialEq)]
        enum Source {
            Grader,
            Child,
        }
        let sentinel = self.sentinel.pid;
        wire::send(&self.control, &Reply::Running { program, sentinel }, &[])?;
        let (mut suspended, mut suspended_since) = (Duration::ZERO, None::<Instant>);
        while !has_exited(program) {
            match (self.sentinel.is_stopped(), suspended_since) {
                (true, None) => {
                    signal(-program, libc::SIGSTOP);
                    suspended_since = Some(Instant::now());
                }
                (false, Some(since)) => {
                    signal(-program, libc::SIGCONT);
                    suspended += since.elapsed();
                    suspended_since = None;
                }
                _ => {}
            }
            let watched = [(Source::Grader, &self.control), (Source::Child, &self.news)]
                .map(|(source, socket)| Watched::reading(source, socket.as_fd()));
            let beat = suspended_since.map_or(BEAT, |_| BEAT_WHILE_STOPPED);
            let ready = wait(watched.into_iter(), beat)?;
            if ready.contains(&Source::Grader) {
                break;
            } else if ready.contains(&Source::Child) {
                _ = self.news.read(&mut [0; 64]);
            }
        }
        Ok(suspended + suspended_since.map_or(Duration::ZERO, |since| since.elapsed()))
    }

    /// Kills the program, its group and its descendants, and adds up what those that it reaps used.
    fn sweep(&self, program: i32, ending: &mut Ending) {
        let mut children = self.children();
        if !children.contains(&program) {
            children.push(program);
        }
        while !children.is_empty() {
            // All are listed first, since a death may cut the only link to a descendant. None of the
            // children is reaped yet, so their ids and their groups' still mean only them.
            for process in with_descendants(children.clone()) {
                signal(-process, libc::SIGKILL);
                signal(process, libc::SIGKILL);
            }
            for child in children {
                reap(child, 0, program, ending);
            }
            // Where the kernel lets it, the launcher has inherited their orphans.
            children = self.children();
        }
    }

    fn children(&self) -> Vec<i32> {
        let mut children = kernel::children(std::process::id() as i32);
        children.retain(|&child| child != self.sentinel.pid);
        children
    }
}

/// Starts a program in a process group of its own, and returns its id.
fn spawn(order: &Order, descriptors: Vec<OwnedFd>) -> io::Result<i32> {
    let mut descriptors = descriptors.into_iter();
    let mut next = || descriptors.next().ok_or(io::ErrorKind::InvalidInput);
    let mut command = Command::new(&order.args[0]);
    command.args(&order.args[1..]).current_dir(&order.directory);
    command.stdin(next()?).stdout(next()?).stderr(next()?);
    command.env_clear().envs(order.env.iter().filter_map(|own| {
        let (name, value) = own
            .as_bytes()
            .split_at(memchr::memchr(b'=', own.as_bytes())?);
        Some((OsStr::from_bytes(name), OsStr::from_bytes(&value[1..])))
    }));
    let (named_input, ceilings) = (next().ok(), Rlimits::ceilings());
    let (rlimits, core, takes_terminal) = (order.rlimits, order.core, order.takes_terminal);
    let prepare = move || {
        if let Some(input) = &named_input {
            // SAFETY: the launcher holds too few descriptors for that one to have an owner.
            unsafe { libc::dup2(input.as_raw_fd(), NAMED_INPUT_FD) };
        }
        rlimits.apply(&ceilings)?;
        core.into_iter().for_each(kernel::keep_to_core);
        kernel::end_with_parent();
        if takes_terminal {
            rustix::process::setsid()?;
            rustix::process::ioctl_tiocsctty(io::stdin())?;
        } else {
            rustix::process::setpgid(None, None)?;
        }
        signals::reset_all();
        mask(libc::SIG_SETMASK, &[]);
        Ok(())
    };
    // SAFETY: the launcher has one thread, so its fork may do anything.
    let child = unsafe { command.pre_exec(prepare) }.spawn()?;
    Ok(child.id() as i32)
}

/// A negative `target` is a process group.
pub fn signal(target: i32, signal: i32) {
    // SAFETY: the call takes no pointers.
    unsafe { libc::kill(target, signal) };
}
