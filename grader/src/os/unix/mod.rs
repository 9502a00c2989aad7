//! What Linux and macOS share, and the choice of a back end. `kernel` has the calls that differ.
#![allow(unsafe_code)]

pub mod facilities;
mod files;
pub mod launcher;
pub mod limits;
mod machine;
mod pipes;
mod portable;
pub mod processes;
mod shortage;
pub mod signals;
mod terminal;

use std::path::Path;

use anyhow::Result;

#[cfg(target_os = "linux")]
use super::linux as kernel;
#[cfg(target_os = "macos")]
use super::macos as kernel;
pub use super::native::Backend;
use super::run::Runners;
use super::{Abilities, SandboxMode, Worker};
pub use files::{LINKS_LAST, identify, is_link, link, make_readable};
pub use kernel::{CoreClaim, counts_writes, grow_pipe, thread_busy_time, total_memory};
pub use machine::{largest_stack, resumptions, status};
pub use pipes::*;
pub use shortage::{describe_error, most_jobs, of_run as shortage_of_run};
pub use signals::set_on_interrupt;
pub use terminal::Terminal;

pub const LIMITING_LAYER: &str = "rlimits";
/// With Apple's tools, a stack's size is set when linking.
pub const LIMITS_STACK: bool = !kernel::HAS_APPLE_TOOLS;
pub const WRITES_CRLF: bool = false;
/// Where a program has its named input open.
pub const NAMED_INPUT_FD: i32 = 20;
/// Chooses the portable back end.
const SWITCH: &str = "GRADER_PORTABLE";

/// Why the kernel's own back end is not the one in use.
pub struct Unavailable(pub String);

pub fn backend(mode: SandboxMode, folder: &Path) -> Result<Backend> {
    let native = match std::env::var_os(SWITCH).is_some_and(|value| value == "1") {
        true => Err(Unavailable(format!("{SWITCH} is set"))),
        false => kernel::backend(mode, folder)?,
    };
    native.or_else(portable::backend)
}

pub fn worker(runners: Runners, abilities: &Abilities) -> Box<dyn Worker> {
    match abilities.can_trace {
        true => Box::new(runners),
        false => Box::new(portable::Untraced(runners)),
    }
}
