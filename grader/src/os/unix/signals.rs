//! Signals. All functions but [`set_on_interrupt`] are for a launcher, which has one thread.

use std::ffi::c_int;
use std::io;
use std::ptr::null_mut;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use libc::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGTTIN, SIGTTOU};
use signal_hook::flag;

pub const STOPS: [c_int; 3] = [SIGTSTP, SIGTTIN, SIGTTOU];
/// A launcher must live to clean up, and the grader waits for that, so these signals must not end a
/// launcher.
pub const ENDINGS: [c_int; 4] = [SIGINT, SIGTERM, SIGHUP, SIGQUIT];

pub fn set_on_interrupt(interrupted: &Arc<AtomicBool>) -> io::Result<()> {
    let is_repeat = Arc::new(AtomicBool::new(false));
    flag::register_conditional_shutdown(SIGINT, 130, Arc::clone(&is_repeat))?;
    flag::register(SIGINT, is_repeat)?;
    for signal in [SIGINT, SIGTERM] {
        flag::register(signal, Arc::clone(interrupted))?;
    }
    Ok(())
}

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
