//! What to run, and the facts that come back. Verdicts are `judge`'s business.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::sandbox::Access;
use super::stack::{Stack, Tracing};
use crate::base::streams::{Captured, Content, Log};
use crate::base::terms::{Limits, Role};

#[derive(Clone)]
pub struct Job<'a> {
    pub role: Role,
    /// The first argument is the executable's path.
    pub args: Vec<OsString>,
    /// The variables that the program gets beyond the basic ones, by name.
    pub env: &'a [(&'static str, OsString)],
    /// The limits at which the program is stopped.
    pub limits: Limits,
    /// If absent, the program reads and writes what the user can, and sees the user's environment.
    pub access: Option<&'a Arc<Access>>,
    /// Where the program starts, if not in its worker's folder.
    pub directory: Option<&'a Path>,
    pub input: Option<Input<'a>>,
    /// Files put in the program's folder, which do not count as its output.
    pub files: Vec<Provided<'a>>,
    /// Fills in [`Execution::trace`], at the cost of true figures.
    pub tracing: Option<Tracing>,
    /// Fills in [`Dialogue::transcript`] however long the dialogue, at the cost of true figures.
    pub needs_transcript: bool,
    /// The program uses the grader's standard streams, so [`Execution::stdout`] stays empty.
    pub live: Option<Live>,
}

/// What a live job reads. With every kind but `Output`, the grader's own input takes the place of
/// [`Input::content`], and the wall limit waits for that input to end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Live {
    /// Only the program's output is live.
    Output,
    Bytes,
    /// The grader's input, as [`Content::text_if`] would give it.
    Text,
    /// The program gets every key, Ctrl-C too, and may draw what it likes. It must be trusted.
    Terminal,
}

/// A program gets a copy of its input, and so cannot change the original.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub content: Content<'a>,
    pub is_on_stdin: bool,
    /// The name under which the input is also in the program's folder.
    pub file_name: Option<&'a str>,
}

#[derive(Clone)]
pub struct Provided<'a> {
    pub place: PathBuf,
    /// If absent, an empty folder is made at `place`.
    pub content: Option<Content<'a>>,
}

impl<'a> Job<'a> {
    pub fn new(role: Role, args: Vec<OsString>, limits: Limits) -> Self {
        Self {
            role,
            args,
            env: &[],
            limits,
            access: None,
            directory: None,
            input: None,
            files: Vec::new(),
            tracing: None,
            needs_transcript: false,
            live: None,
        }
    }

    pub fn reading(self, stdin: Option<Content<'a>>) -> Self {
        let input = stdin.map(|content| Input {
            content,
            is_on_stdin: true,
            file_name: None,
        });
        Self { input, ..self }
    }
}

pub struct Execution {
    pub status: Status,
    /// Why the grader killed the program. A solution may also be over a limit without having been
    /// killed. A helper that ended over a limit counts as stopped by it.
    pub stopped: Option<Stop>,
    pub cpu: Duration,
    pub wall: Duration,
    /// Wall time, less its waits for a core and for an interactor.
    pub counted_wall: Duration,
    pub peak_memory: u64,
    /// The stack's size when the program was stopped for memory.
    pub stack_at_stop: u64,
    pub refusals: Vec<Refusal>,
    /// The program was confined as one that came with a package.
    pub is_of_package: bool,
    pub stdout: Captured,
    pub stderr: Log,
    /// The names of the files that the program left at the top of its folder.
    pub files: Vec<OsString>,
    /// A stream or folder that ended up past the output limit.
    pub overflow: Option<Overflow>,
    pub trace: Trace,
}

pub struct Dialogue {
    pub solution: Execution,
    pub interactor: Execution,
    /// The interactor ended the dialogue, with no acceptance, before the solution was stopped and
    /// before it could know that the solution had ended.
    pub interactor_ended_first: bool,
    /// Lines from the solution start with `> `, and lines to it with `< `. A dialogue of very many
    /// exchanges has none.
    pub transcript: Option<Log>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Exited(i32),
    Crashed(Crash),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Crash {
    /// The program touched memory that is not its own, which is also how a full stack shows.
    BadAddress,
    /// Only Windows tells this from a bad address.
    FullStack,
    Abort,
    /// Holds the system's own number for the crash.
    Other(i32),
}

/// Something that the sandbox kept a program from doing.
#[derive(Clone, Debug, PartialEq, Eq, derive_more::Display)]
#[cfg_attr(
    not(target_os = "linux"),
    allow(dead_code, reason = "only Linux has a sandbox")
)]
pub enum Refusal {
    #[display("starting a process (fork, system, popen)")]
    Process,
    #[display("network access (a socket)")]
    Network,
    #[display("a local socket")]
    LocalSocket,
    #[display("signalling or tracing another process")]
    OtherProcess,
    #[display("shared memory")]
    SharedMemory,
    #[display("truncating, linking or changing the mode of a file")]
    FileChange,
    /// The size is more than the machine has.
    #[display("an allocation of {} MB", _0 >> 20)]
    Allocation(u64),
    #[display("access to {_0}")]
    File(String),
    #[display("the system call {_0}")]
    Call(String),
}

impl Refusal {
    /// Language runtimes try these as they start, and carry on without them.
    pub fn is_routine(&self) -> bool {
        match self {
            Self::Call(name) => {
                ["io_uring_setup", "pkey_alloc", "mlock", "mbind"].contains(&&**name)
            }
            other => *other == Self::LocalSocket,
        }
    }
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
    /// Both streams and the files together, for a task that counts their sum.
    Together,
}

#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// Relative paths that the program tried to open and that do not exist.
    pub missing: Vec<String>,
    pub stack_at_fault: Option<u64>,
    /// The stacks, in the order in which they were read.
    pub stacks: Vec<Stack>,
}

impl Execution {
    /// A run that printed this and ended well, at no cost.
    pub fn of_output(stdout: Captured) -> Self {
        Self {
            status: Status::Exited(0),
            stopped: None,
            cpu: Duration::ZERO,
            wall: Duration::ZERO,
            counted_wall: Duration::ZERO,
            peak_memory: 0,
            stack_at_stop: 0,
            refusals: Vec::new(),
            is_of_package: false,
            stdout,
            stderr: Log::default(),
            files: Vec::new(),
            overflow: None,
            trace: Trace::default(),
        }
    }

    pub fn limit_passed(&self, limits: &Limits) -> Option<Stop> {
        ((self.peak_memory > limits.memory).then_some(Stop::Memory))
            .or(self.overflow.map(Stop::Output))
            .or((self.cpu > limits.time).then_some(Stop::Cpu))
            .or((self.counted_wall > limits.wall).then_some(Stop::Wall))
    }

    /// Rust's runtime may catch a fault at the stack's end, say so, and abort.
    pub fn has_faulted(&self) -> bool {
        self.status == Status::Crashed(Crash::BadAddress)
            || self.stderr.contains("has overflowed its stack")
    }

    pub fn succeeded(&self) -> bool {
        self.status == Status::Exited(0) && self.stopped.is_none()
    }
}
