//! The portable launcher's process, which needs only POSIX calls.

use std::ffi::OsStr;
use std::io::{self, Read};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;

use super::sentinel::Sentinel;
use crate::os::Tracing;
use crate::os::unix::launcher::wire::{self, LaunchOrder, Reply};
use crate::os::unix::launcher::{Server, Stopwatch};
use crate::os::unix::limits::Rlimits;
use crate::os::unix::processes::{self, has_exited};
use crate::os::unix::signals::{self, ENDINGS, STOPS, mask};
use crate::os::unix::{NAMED_INPUT_FD, Watched, kernel, wait};

pub const ROLE: &str = "--internal-portable-launcher";

/// Not every system sends SIGCHLD when a child goes on, so a stopped sentinel is looked at this often.
const BEAT_WHILE_STOPPED: Duration = Duration::from_millis(10);
const BEAT: Duration = Duration::from_secs(1);

struct PortableServer<'a> {
    control: BorrowedFd<'a>,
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
    let stdin = io::stdin();
    let control = stdin.as_fd();
    // An error from `serve` means that the grader has gone, and there is nobody to tell.
    match PortableServer::new(control) {
        Ok(mut server) => _ = server.serve(),
        // The grader expects an answer only once it has asked for something.
        Err(error) => {
            _ = wire::receive_order(control, &mut Vec::new());
            _ = wire::send_reply(control, &Reply::Failed(errno_of(error)), None);
        }
    }
    std::process::exit(0)
}

fn errno_of(error: io::Error) -> i32 {
    error.raw_os_error().unwrap_or(libc::EINVAL)
}

impl<'a> PortableServer<'a> {
    fn new(control: BorrowedFd<'a>) -> io::Result<Self> {
        // A stop that took effect after the launcher had left the group would never be undone.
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
            control,
            news,
            sentinel,
        })
    }
}

impl Server for PortableServer<'_> {
    fn control(&self) -> BorrowedFd<'_> {
        self.control
    }

    fn sentinel(&self) -> Option<i32> {
        Some(self.sentinel.pid)
    }

    fn signal(&self, target: i32, number: i32) {
        signal(target, number);
    }

    fn spawn(&mut self, order: LaunchOrder) -> Result<i32, i32> {
        spawn(order).map_err(errno_of)
    }

    fn await_exit(
        &mut self,
        program: i32,
        _: Option<Tracing>,
        stopwatch: &mut Stopwatch,
    ) -> io::Result<()> {
        #[derive(PartialEq)]
        enum Wakeup {
            Grader,
            Child,
        }
        let sentinel = self.sentinel();
        self.reply(&Reply::Running { program, sentinel })?;
        while !has_exited(program) {
            match (self.sentinel.is_stopped(), stopwatch.is_running()) {
                (true, true) => {
                    signal(-program, libc::SIGSTOP);
                    stopwatch.suspend();
                }
                (false, false) => {
                    signal(-program, libc::SIGCONT);
                    stopwatch.resume();
                }
                _ => {}
            }
            let watched = [
                Watched::reading(Wakeup::Grader, self.control),
                Watched::reading(Wakeup::Child, self.news.as_fd()),
            ];
            let beat = match stopwatch.is_running() {
                true => BEAT,
                false => BEAT_WHILE_STOPPED,
            };
            let ready = wait(watched.into_iter(), beat)?;
            if ready.contains(&Wakeup::Grader) {
                break;
            } else if ready.contains(&Wakeup::Child) {
                _ = self.news.read(&mut [0; 64]);
            }
        }
        Ok(())
    }
}

fn spawn(order: LaunchOrder) -> io::Result<i32> {
    let (terms, named_input) = (order.terms, order.named_input);
    let words = Vec::from_iter(
        order
            .strings
            .split(|&byte| byte == 0)
            .map(OsStr::from_bytes),
    );
    let (Some(([directory, program, args @ ..], env)), [Some(stdin), Some(stdout), Some(stderr)]) =
        (words.split_at_checked(1 + terms.arg_count), order.stdio)
    else {
        return Err(io::ErrorKind::InvalidInput.into());
    };
    let mut command = Command::new(program);
    command.args(args).current_dir(directory);
    command.stdin(stdin).stdout(stdout).stderr(stderr);
    command.env_clear().envs(env.iter().filter_map(|variable| {
        let bytes = variable.as_bytes();
        let (name, value) = bytes.split_at(memchr::memchr(b'=', bytes)?);
        Some((OsStr::from_bytes(name), OsStr::from_bytes(&value[1..])))
    }));
    let ceilings = Rlimits::ceilings();
    let prepare = move || {
        if let Some(input) = &named_input {
            // SAFETY: the launcher holds too few descriptors for that number to have an owner.
            unsafe { libc::dup2(input.as_raw_fd(), NAMED_INPUT_FD) };
        }
        terms.rlimits.apply(&ceilings)?;
        terms.core.into_iter().for_each(kernel::keep_to_core);
        kernel::end_with_parent();
        if terms.takes_terminal {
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
