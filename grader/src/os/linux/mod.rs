//! The Linux back end, and the calls that the portable one needs of Linux.
//!
//! The launcher only starts, kills and reaps a program. The worker drains the program's output, and
//! watches it through a [`probe::LinuxProbe`].
#![allow(unsafe_code)]

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
compile_error!("on Linux, grader needs x86-64 or AArch64");

mod cores;
mod debug_info;
mod files;
mod landlock;
mod launcher;
mod machine;
mod own_signals;
mod probe;
mod seccomp;
mod seccomp_notify;
mod seccomp_package;

use std::path::Path;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use rustix::net::{RecvFlags, SendFlags};
use rustix::process::Signal;

use super::unix::{Backend, Unavailable};
use super::{SandboxMode, lock, run};
use crate::base::terms::Role;
pub use cores::{CoreClaim, keep_to_core};
pub use files::{grow_pipe, static_data_size};
pub use landlock::indivisible_mount;
pub use launcher::serve_if_launcher;
use launcher::{Layers, LinuxLauncher};
pub use machine::{cpu_model, total_memory};
pub use probe::{children, counts_writes, probe, thread_busy_time, waited, written};
use seccomp::Policy;
pub use seccomp::has_listener as hears_refused_calls;

pub const HAS_APPLE_TOOLS: bool = false;
pub const MAXRSS_UNIT: u64 = 1024;
pub const OPEN_DESCRIPTORS: &str = "/proc/self/fd";
/// A launcher whose grader has gone must live to clean up, so it must not get SIGPIPE.
pub const SEND_FLAGS: SendFlags = SendFlags::NOSIGNAL;
pub const RECEIVE_FLAGS: RecvFlags = RecvFlags::CMSG_CLOEXEC;

const NO_LANDLOCK: &str = "Landlock is missing, so solutions can read and write any file that you \
    can; it needs Linux 5.13 or later with `landlock` in the `lsm=` boot option, and a project on a \
    local disk, not in a folder shared with a virtual machine";
const NO_SECCOMP: &str = "seccomp is missing, so solutions can start processes and use the network; \
    it needs a kernel with CONFIG_SECCOMP_FILTER, and a container that allows seccomp(2)";

/// `folder` is where programs will be built and run.
pub fn backend(mode: SandboxMode, folder: &Path) -> Result<Result<Backend, Unavailable>> {
    let is_on = mode != SandboxMode::Off;
    let layers = Layers {
        landlock: is_on && landlock::works_in(folder)?,
        seccomp: is_on && seccomp::is_available(),
    };
    let trial = (!is_whole_kernel()).then(|| {
        let mut launcher = LinuxLauncher::start(layers, Some(Policy::Solution))?;
        launcher.pid().map(|_| launcher)
    });
    let tried = match trial.transpose() {
        Ok(launcher) => Mutex::new(launcher),
        // A passing shortage is no reason to go without the sandbox.
        Err(error) if is_shortage(&error) => return Err(error),
        Err(error) => {
            let why = format!("Linux's own back end does not work here ({error:#})");
            return Ok(Err(Unavailable(why)));
        }
    };
    let start = move |role| -> Result<Box<dyn run::Launcher>> {
        let is_solution = role == Role::Solution;
        let tried = lock(&tried).take_if(|_| is_solution);
        let start = || LinuxLauncher::start(layers, is_solution.then_some(Policy::Solution));
        Ok(Box::new(tried.map_or_else(start, Ok)?))
    };
    let mut backend = Backend {
        layers: Vec::new(),
        lacks: Vec::new(),
        can_trace: true,
        start: Arc::new(start),
    };
    for (name, is_there, lack) in [
        ("landlock", layers.landlock, NO_LANDLOCK),
        ("seccomp", layers.seccomp, NO_SECCOMP),
    ] {
        match is_there {
            true => backend.layers.push(name.to_owned()),
            false => backend.lacks.push(lack.to_owned()),
        }
    }
    Ok(Ok(backend))
}

/// On such a kernel a launcher is sure to start, so nothing waits to see that it does. A kernel
/// that is emulated, as by gVisor, has no Landlock, and a container's filter may refuse any call.
fn is_whole_kernel() -> bool {
    // SAFETY: the call takes no pointers.
    let is_unfiltered = unsafe { libc::prctl(libc::PR_GET_SECCOMP) } == 0;
    is_unfiltered && landlock::is_in_kernel()
}

fn is_shortage(error: &anyhow::Error) -> bool {
    use libc::{EAGAIN, EMFILE, ENFILE, ENOMEM};
    let errno = launcher::errno_of(error);
    matches!(errno, Some(EAGAIN | EMFILE | ENFILE | ENOMEM))
}

/// Readies the portable launcher to inherit orphans, and to fork children that start small.
pub fn prepare_launcher() {
    _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
    launcher::prepare_for_fork();
}

/// For a program that is about to start, in case its launcher is killed.
pub fn end_with_parent() {
    _ = rustix::process::set_parent_process_death_signal(Some(Signal::KILL));
}
