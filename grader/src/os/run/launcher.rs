//! What a back end supplies: it starts a tree of processes, samples it, kills it and reaps it.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, PipeReader};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::base::streams::Content;
use crate::base::terms::Role;
use crate::os::system::Handle;
use crate::os::{Job, Refusal, Trace};

/// Makes a launcher for the jobs of a role.
pub type StartLauncher = Arc<dyn Fn(Role) -> Result<Box<dyn Launcher>> + Send + Sync>;

/// Runs one program at a time. Dropping it kills the run.
pub trait Launcher: Send {
    /// A copy of an input, open for reading, for a job that works in `folder`.
    fn hold_input(&self, content: Content, folder: &Path) -> io::Result<File>;

    /// The path by which a job opens [`Launch::named_input`], which is the held copy or a stream.
    /// Not every system has a path for a stream.
    fn input_path(&self, folder: &Path, is_copy: bool) -> Option<PathBuf>;

    fn launch(&mut self, launch: &Launch) -> Result<()>;

    /// A probe for the run that was just launched, from a launcher that sends no [`Event::Running`].
    fn probe(&self) -> Option<Box<dyn Probe>> {
        None
    }

    /// Turns a new launcher into one whose first launch starts a server, and whose later launches
    /// are that server's runs.
    fn for_server(self: Box<Self>, _forks: bool) -> Option<Box<dyn Launcher>> {
        None
    }

    /// Asks for the run to end. [`Event::Ended`] follows, as it does after any run.
    fn kill(&self) -> Result<()>;

    /// Readable when [`Self::next_event`] would not block.
    fn events(&self) -> Handle<'_>;

    /// `None` is news that only the launcher itself needs.
    fn next_event(&mut self) -> Result<Option<Event>>;

    /// Whether every descendant of a program is sure to be reaped by [`Event::Ended`].
    fn reaps_all(&self) -> bool;

    /// The bytes that the launcher's finished runs have written, where `system::counts_writes`.
    fn written(&mut self) -> Result<u64>;

    /// Readable when the program waits for [`Self::answer_call`].
    fn calls(&self) -> Option<Handle<'_>> {
        None
    }

    fn answer_call(&mut self) {}

    /// What a sandbox or a tracer has learnt of the run that has just ended.
    fn take_findings(&mut self, _: &Job) -> Findings {
        Findings::default()
    }
}

/// A place on disk for [`Launcher::hold_input`], where the copy never counts as the program's output.
pub fn held_input(folder: &Path) -> PathBuf {
    folder.with_extension("input")
}

#[cfg_attr(
    windows,
    allow(
        dead_code,
        reason = "it has only the three standard streams, and no terminal"
    )
)]
pub struct Launch<'a> {
    pub job: &'a Job<'a>,
    /// Each is `NAME=value`.
    pub env: &'a [OsString],
    /// The program's scratch folder, in which it starts unless the job names another.
    pub folder: &'a Path,
    pub stdio: [Handle<'a>; 3],
    pub named_input: Option<Handle<'a>>,
    /// The socket on which a server takes its requests.
    pub channel: Option<Handle<'a>>,
    /// A pseudo-terminal among the streams, which the program may open again as `/dev/stdin`.
    #[cfg_attr(
        not(target_os = "linux"),
        allow(dead_code, reason = "only Linux has a sandbox")
    )]
    pub terminal: Option<&'a Path>,
    /// The program leads a session, whose terminal is its standard input.
    pub takes_terminal: bool,
    /// The one core that the program may use.
    pub core: Option<usize>,
}

pub enum Event {
    /// A short run may end without this event, and is then never watched.
    Running(Box<dyn Probe>),
    Ended(Ending),
}

/// A program and its descendants are gone.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Ending {
    /// In the system's own form, which `system::status` reads.
    pub wait_status: i32,
    pub cpu: Duration,
    /// Leaves out the time for which the program was suspended.
    pub wall: Duration,
    /// The program's waits for a core, which are read only if `wall` is over the limit.
    pub waited: Duration,
    pub peak_memory: u64,
}

#[derive(Default)]
pub struct Findings {
    pub refusals: Vec<Refusal>,
    pub trace: Trace,
    /// The program is known not to have signalled itself.
    pub was_signalled_by_others: bool,
}

/// What a program and its descendants use at one moment.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub cpu: Duration,
    pub resident: u64,
    pub processes: usize,
}

/// Looks at a running program. A program that has just ended uses nothing, and a system that cannot
/// answer one of the later questions keeps the default.
pub trait Probe {
    fn usage(&self) -> Usage;

    /// How long the program has waited for a core since the last call.
    fn newly_waited(&mut self) -> Duration;

    /// Whether the program is alive, and every thread is blocked.
    fn is_asleep(&self) -> bool;

    /// Whether every thread waits for a timer or for another thread, and none for input.
    fn is_napping(&self) -> bool {
        false
    }

    /// How long the launcher has waited for a core, in all.
    fn launcher_waited(&self) -> Duration {
        Duration::ZERO
    }

    /// This call may leave the program suspended, so make it only just before a kill.
    fn stack_size(&self) -> u64 {
        0
    }

    /// The bytes that the program's live processes have written to any stream, where
    /// `system::counts_writes`.
    fn written(&self) -> u64 {
        0
    }

    /// Whether the program has an end of this pipe open, as far as that can be seen.
    fn holds(&self, _: &PipeReader) -> bool {
        true
    }

    /// The bytes on a folder's disk in files that the program has deleted but keeps open.
    fn unlinked_file_size(&self, _: &Path) -> u64 {
        0
    }

    /// The bytes that the program has written to disks, including through mappings and to files
    /// since deleted.
    fn written_to_disk(&self) -> u64 {
        0
    }
}
