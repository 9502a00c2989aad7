//! Runs programs under limits and reports facts about them. Verdicts are `judge`'s business.

mod access;
mod cancel;
mod capture;
mod dialogue;
mod monitor;
mod output;
mod process;
mod scratch;
mod slot;
mod workspace;

use std::ffi::OsString;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use crate::plan::Limits;
pub use crate::sys::{Refusal, Status};
pub use access::{Access, Sandbox, SandboxMode};
pub use cancel::Cancel;
pub use capture::{Captured, Log};
pub use dialogue::converse;
pub use output::Output;
pub use slot::{Slot, Worker};
pub use workspace::Workspace;

#[derive(Clone)]
pub struct Job<'a> {
    /// The first is the executable's path.
    pub args: Vec<OsString>,
    /// `NAME=value` pairs that it gets beyond the basic ones.
    pub env: &'a [OsString],
    /// Where to stop it.
    pub limits: Limits,
    /// Without this it reads and writes what the user can, and sees the user's environment.
    pub access: Option<&'a Arc<Access>>,
    /// Defaults to the slot's scratch folder.
    pub directory: Option<&'a Path>,
    pub stdin: Option<&'a File>,
    /// What it finds under the input name given to [`Slot::prepare`].
    pub named_input: Option<&'a File>,
    /// Fills in [`Execution::trace`], at the cost of true figures.
    pub traced: bool,
}

impl Job<'_> {
    pub fn new(args: Vec<OsString>, limits: Limits) -> Self {
        Self {
            args,
            env: &[],
            limits,
            access: None,
            directory: None,
            stdin: None,
            named_input: None,
            traced: false,
        }
    }
}

pub struct Execution {
    pub status: Status,
    /// Why the grader killed it. It may also be over a limit without having been killed.
    pub stopped: Option<Stop>,
    pub cpu: Duration,
    pub wall: Duration,
    /// Wall time at the last look, less its waits for a core and for an interactor.
    pub counted_wall: Duration,
    pub peak_memory: u64,
    /// The stack's size when it was stopped for memory.
    pub stack_at_stop: u64,
    pub refusals: Vec<Refusal>,
    pub stdout: Captured,
    pub stderr: Log,
    /// The names of the files that it left at the top of its folder.
    pub files: Vec<OsString>,
    /// A stream or folder that ended up past the output limit.
    pub overflow: Option<Overflow>,
    pub trace: Trace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Cpu,
    Wall,
    Memory,
    Output(Overflow),
    /// The other side of a dialogue had already decided.
    Dismissed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overflow {
    Stdout,
    Stderr,
    Files,
}

#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// Relative paths that it tried to open and that do not exist.
    pub missing: Vec<String>,
    pub stack_at_fault: Option<u64>,
}

impl Execution {
    pub fn succeeded(&self) -> bool {
        self.status == Status::Exited(0) && self.stopped.is_none()
    }
}
