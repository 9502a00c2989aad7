//! The one interface to the operating system: run a job, run two in conversation, and say what
//! this machine can enforce. All `unsafe` code, and all that is one system's own, is below here.
//!
//! `run` is what every system shares. It rests on the few calls that `system` supplies.

mod cancel;
#[cfg(test)]
pub mod fake;
mod job;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
mod native;
mod platform;
mod run;
mod sandbox;
mod screen;
mod stack;
mod stamp;
#[cfg(unix)]
mod unix;
mod warm;
#[cfg(windows)]
mod windows;

#[cfg(not(any(target_os = "linux", target_os = "macos", windows)))]
compile_error!("grader needs Linux, macOS or Windows; elsewhere, use a container or a VM");

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use cancel::Cancel;
pub use job::{
    Crash, Dialogue, Execution, Input, Job, Live, Overflow, Provided, Refusal, Status, Stop, Trace,
};
pub use native::Native;
pub use platform::{Abilities, Platform, Worker};
pub use sandbox::{Access, Sandbox, SandboxMode};
pub use stack::{End, Frame, Moment, Stack, Tracing, Wait};
pub use stamp::{Stamp, settled_stamp, stamp};
pub use system::describe_error;
pub use system::facilities::*;
#[cfg(unix)]
use unix as system;
pub use warm::{WarmCommand, WarmServer};
#[cfg(windows)]
use windows as system;

/// Ignores poisoning, since the panic in the other thread is about to end the grader anyway.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
