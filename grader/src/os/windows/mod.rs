//! The back end for Windows: job objects, and no sandbox.
//!
//! A worker starts its programs itself. No launcher process is needed, since a new process inherits
//! no memory figure, and since Windows ends a job's processes when the grader's handle to it closes.
#![allow(unsafe_code)]

mod calls;
mod exit;
pub mod facilities;
mod files;
mod folder_lock;
mod interrupt;
mod job_object;
mod launcher;
mod machine;
mod names;
mod pipes;
mod probe;
mod short_paths;
mod stack_depth;
mod stack_size;
mod terminal;
mod tools;

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::native::Backend;
use super::run::Runners;
use super::{Abilities, SandboxMode, Worker};
pub use exit::{shortage_of_run, status};
pub use files::{LINKS_LAST, identify, is_link, link, make_readable};
pub use interrupt::set_on_interrupt;
use launcher::WindowsLauncher;
pub use machine::{thread_busy_time, total_memory};
pub use pipes::*;
pub use stack_size::largest_stack;
pub use terminal::Terminal;

pub const LIMITING_LAYER: &str = "job objects";
pub const LIMITS_STACK: bool = false;
pub const WRITES_CRLF: bool = true;

pub fn backend(_: SandboxMode, _: &Path) -> Result<Backend> {
    Ok(Backend::without_sandbox(
        "grader has none for Windows",
        Arc::new(|_| Ok(Box::new(WindowsLauncher::new()?))),
    ))
}

pub fn worker(runners: Runners, _: &Abilities) -> Box<dyn Worker> {
    Box::new(runners)
}

/// A user has no limit on processes or open files.
pub fn most_jobs() -> usize {
    usize::MAX
}

pub fn describe_error(error: &anyhow::Error) -> String {
    format!("{error:#}")
}

/// A console has no key that suspends a program.
pub fn resumptions() -> usize {
    0
}

/// What a dialogue wrote to its pipes alone is not counted, so it is always relayed.
pub fn counts_writes() -> bool {
    false
}

/// A dialogue is not kept to one core here.
pub struct CoreClaim {
    pub core: usize,
}

impl CoreClaim {
    pub fn new() -> Option<Self> {
        None
    }
}
