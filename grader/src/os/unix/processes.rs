//! What a launcher does with its own process and with its children.

use std::ffi::c_int;
use std::io;
use std::time::Duration;

use rustix::process::{Resource, Rlimit};

use super::kernel;
use crate::os::run::Ending;

/// The processes at and below `roots`.
pub fn with_descendants(mut roots: Vec<i32>) -> Vec<i32> {
    let mut next = 0;
    while let Some(&pid) = roots.get(next) {
        roots.extend(kernel::children(pid));
        next += 1;
    }
    roots
}

/// Looks without reaping.
pub fn has_exited(pid: i32) -> bool {
    use rustix::process::{Pid, WaitId, WaitIdOptions as Options};
    let options = Options::EXITED | Options::NOHANG | Options::NOWAIT;
    let status = Pid::from_raw(pid)
        .and_then(|pid| rustix::process::waitid(WaitId::Pid(pid), options).ok()?);
    // A tracer is told of stops even when it asks only for exits.
    status.is_some_and(|status| !status.trapped() && !status.stopped())
}

/// Calls `wait4`, and adds what it reaps to the ending of the program whose id is `program`.
pub fn reap(target: i32, options: c_int, program: i32, ending: &mut Ending) -> i32 {
    let mut status = 0;
    // SAFETY: the structure is plain integers.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: both pointers are to locals of the right type.
    let reaped = unsafe { libc::wait4(target, &mut status, options, &mut usage) };
    if reaped > 0 {
        for time in [usage.ru_utime, usage.ru_stime] {
            ending.cpu += Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
        }
        let peak = usage.ru_maxrss as u64 * kernel::MAXRSS_UNIT;
        ending.peak_memory = ending.peak_memory.max(peak);
    }
    if reaped == program {
        ending.wait_status = status;
    }
    reaped
}

/// Programs then start with no stray descriptor, whatever the grader was given, and dump no core.
///
/// # Safety
/// As for [`close_inherited`].
pub unsafe fn shed_inheritance() -> io::Result<()> {
    // On Linux a limit of 1, unlike 0, also stops dumps that are piped to a crash reporter.
    let (current, maximum) = (Some(1), Some(1));
    _ = rustix::process::setrlimit(Resource::Core, Rlimit { current, maximum });
    // SAFETY: the caller vouches that no descriptor past the third has an owner.
    unsafe { close_inherited() }
}

/// # Safety
/// Nothing in the process may own a descriptor past the third.
pub unsafe fn close_inherited() -> io::Result<()> {
    let entries = std::fs::read_dir(kernel::OPEN_DESCRIPTORS)?.flatten();
    let open = Vec::from_iter(entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()));
    for descriptor in open.into_iter().filter(|&descriptor: &i32| descriptor > 2) {
        // SAFETY: the caller vouches that the descriptor has no owner.
        unsafe { libc::close(descriptor) };
    }
    Ok(())
}
