//! Makes Ctrl-Z stop the solutions too.
//!
//! A launcher has a session of its own, out of reach of Ctrl-C, so that it lives to clean up. Its
//! parent stays in the grader's process group. When the terminal stops that group, the parent tells
//! the launcher first, and then stops like the rest. When it goes on, it tells the launcher again.

use std::ffi::c_int;
use std::io;
use std::os::fd::{FromRawFd, OwnedFd};
use std::ptr::null_mut;

use libc::{SIGCHLD, SIGCONT, SIGTSTP};
use rustix::event::{PollFd, PollFlags};

use crate::os::unix::processes::has_exited;
use crate::os::unix::signals::{self, ENDINGS, STOPS, mask, set_of};

/// Returns in a child that has a session of its own, with the descriptor on which SIGCHLD, SIGTSTP
/// and SIGCONT arrive. The process must have only one thread.
pub fn fork_launcher() -> io::Result<OwnedFd> {
    mask(
        libc::SIG_SETMASK,
        &[&STOPS[..], &ENDINGS, &[SIGCHLD, SIGCONT]].concat(),
    );
    // SAFETY: the process has one thread, and relies on no signal handler.
    let child = unsafe {
        libc::signal(SIGCHLD, libc::SIG_DFL);
        libc::fork()
    };
    if child < 0 {
        return Err(io::Error::last_os_error());
    } else if child > 0 {
        // SAFETY: nothing in the parent uses the grader's socket, and it has nothing to flush.
        unsafe {
            libc::close(0);
            _ = pass_on_stops(child);
            libc::waitpid(child, null_mut(), 0);
            libc::_exit(0)
        }
    }
    rustix::process::setsid()?;
    signals::reset_all();
    descriptor(&[SIGCHLD, SIGTSTP, SIGCONT])
}

pub fn next_signal(signals: &OwnedFd) -> io::Result<c_int> {
    let mut info = [0; size_of::<libc::signalfd_siginfo>()];
    match rustix::io::read(signals, &mut info) {
        // A stop and a resumption each withdraw the other, so what was pending may have gone.
        Ok(_) | Err(rustix::io::Errno::AGAIN) => {
            Ok(c_int::from_ne_bytes([info[0], info[1], info[2], info[3]]))
        }
        Err(error) => Err(error.into()),
    }
}

/// Returns once the launcher has ended.
fn pass_on_stops(launcher: i32) -> io::Result<()> {
    // SAFETY: the call takes no pointers, and the launcher is not yet reaped.
    let tell = |signal| _ = unsafe { libc::kill(launcher, signal) };
    let (stops, others) = (descriptor(&STOPS)?, descriptor(&[SIGCHLD, SIGCONT])?);
    while !has_exited(launcher) {
        let mut watched = [&stops, &others].map(|signals| PollFd::new(signals, PollFlags::IN));
        rustix::io::retry_on_intr(|| rustix::event::poll(&mut watched, None))?;
        if !watched[0].revents().is_empty() {
            tell(SIGTSTP);
            // The signal is left pending, and acts as it did on the grader. If SIGCONT has come
            // meanwhile, the kernel has withdrawn it.
            mask(libc::SIG_UNBLOCK, &STOPS);
            mask(libc::SIG_BLOCK, &STOPS);
            tell(SIGCONT);
        } else if next_signal(&others)? == SIGCONT {
            tell(SIGCONT);
        }
    }
    Ok(())
}

fn descriptor(signals: &[c_int]) -> io::Result<OwnedFd> {
    // SAFETY: the set is valid, and the new descriptor has no other owner.
    unsafe {
        match libc::signalfd(-1, &set_of(signals), libc::SFD_CLOEXEC | libc::SFD_NONBLOCK) {
            -1 => Err(io::Error::last_os_error()),
            descriptor => Ok(OwnedFd::from_raw_fd(descriptor)),
        }
    }
}
