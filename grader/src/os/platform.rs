//! What the engine asks of a machine, real or fake.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::job::{Dialogue, Execution, Job, Status};
use super::warm::WarmServer;
use crate::base::streams::Captured;
use crate::base::terms::Role;

pub trait Platform {
    fn abilities(&self) -> Abilities;

    /// A worker that keeps its files in `folder`. Each worker has its own `number`, from 0.
    fn worker(&self, folder: &Path, number: usize) -> Result<Box<dyn Worker>>;
}

/// What one thread runs programs with. A failing program is an `Execution`; an error is a fault of
/// the grader's or the machine's.
pub trait Worker: Send {
    fn run(&mut self, job: &Job) -> Result<Execution>;

    /// Runs a solution's job in a server for its program, under the same sandbox and limits. `None`
    /// means that the job needs an ordinary run. All of a server's jobs take their input in one way.
    fn run_warm(&mut self, _: &Arc<WarmServer>, _: &Job) -> Option<Execution> {
        None
    }

    /// Runs two programs, each reading what the other writes. `accepts` tells from the interactor's
    /// status whether the solution may run on after it.
    fn converse(
        &mut self,
        solution: &Job,
        interactor: &Job,
        accepts: &dyn Fn(Status) -> bool,
    ) -> Result<Dialogue>;

    /// Where the jobs of a role work. Each job finds the folder holding only its own [`Job::files`].
    fn folder(&self, role: Role) -> &Path;

    /// Takes a regular file that the last job of a role left in its folder.
    fn take_file(&mut self, role: Role, name: &str) -> Result<Option<Captured>>;
}

/// What this machine can enforce and provide.
#[derive(Clone, Debug, Default)]
pub struct Abilities {
    /// The names of the sandbox's layers that are in force.
    pub layers: Vec<String>,
    /// For each layer that is wanted and absent, what is left open and how to get it.
    pub lacks: Vec<String>,
    /// Whether any layer can refuse a program something.
    pub confines: bool,
    /// Whether [`Job::tracing`] can read a program's stacks and calls.
    pub can_trace: bool,
    /// Whether [`Worker::run_warm`] can ever succeed.
    pub has_warm_runs: bool,
    /// Whether a compiled program's stack is held to its own limit, and not only to that on memory.
    pub limits_stack: bool,
    /// The most memory that the machine grants in one piece.
    pub memory: u64,
    pub largest_stack: u64,
    /// How many jobs the user's limits on open files and processes leave room for.
    pub most_jobs: usize,
}
