//! A launcher's handling of signals. It has one thread.

use std::ffi::c_int;
use std::ptr::null_mut;

use libc::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGTTIN, SIGTTOU};

pub const STOPS: [c_int; 3] = [SIGTSTP, SIGTTIN, SIGTTOU];
/// A launcher must live to clean up, and the grader waits for that, so these must not end it.
pub const ENDINGS: [c_int; 4] = [SIGINT, SIGTERM, SIGHUP, SIGQUIT];

/// Programs then start with no ignored signal, whatever the grader was given.
pub fn reset_all() {
    // SAFETY: the default action runs none of this process's code.
    (1..32).for_each(|signal| _ = unsafe { libc::signal(signal, libc::SIG_DFL) });
}

pub fn set_of(signals: &[c_int]) -> libc::sigset_t {
    // SAFETY: the set is plain integers, and is initialised before use.
    unsafe {
        let mut set = std::mem::zeroed();
        libc::sigemptyset(&mut set);
        (signals.iter()).for_each(|&signal| _ = libc::sigaddset(&mut set, signal));
        set
    }
}

pub fn mask(how: c_int, signals: &[c_int]) {
    // SAFETY: the set is valid, and the old one is not asked for.
    unsafe { libc::sigprocmask(how, &set_of(signals), null_mut()) };
}
