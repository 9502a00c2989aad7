//! What running a program takes on any system: its folder and streams, the watch on its limits, and
//! dialogues. A back end supplies a [`Launcher`] and a [`Probe`].

mod dialogue;
pub mod launcher;
mod line_ends;
mod live;
mod monitor;
mod process;
mod runner;
mod scratch;
mod warm;

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::{Cancel, Dialogue, Execution, Job, Status, WarmServer, Worker};
use crate::base::streams::Captured;
use crate::base::terms::Role;
pub use launcher::{Ending, Event, Launch, Launcher, Probe, StartLauncher, Usage, held_input};
use runner::Runner;
use warm::WarmServers;

/// A solution and a helper each have a runner, since a dialogue runs both at once.
pub struct Runners {
    solution: Runner,
    helper: Runner,
    servers: WarmServers,
}

impl Runners {
    /// The arguments are as for [`super::Platform::worker`].
    pub fn new(
        folder: &Path,
        number: usize,
        start: &StartLauncher,
        cancel: &Cancel,
    ) -> Result<Self> {
        let runner = |name: &str, role| {
            Runner::new(
                folder.join(format!("{name}{number:03}")),
                role,
                start,
                cancel,
            )
        };
        let mut solution = runner("run", Role::Solution);
        if number == 0 {
            solution.warm_up()?;
        }
        let helper = runner("help", Role::Helper);
        Ok(Self {
            solution,
            helper,
            servers: WarmServers::default(),
        })
    }

    fn of(&mut self, role: Role) -> &mut Runner {
        match role {
            Role::Solution => &mut self.solution,
            Role::Helper => &mut self.helper,
        }
    }
}

impl Worker for Runners {
    fn run(&mut self, job: &Job) -> Result<Execution> {
        match job.live {
            Some(live) => live::run(self.of(job.role), job, live),
            None => process::run(self.of(job.role), job),
        }
    }

    fn run_warm(&mut self, server: &Arc<WarmServer>, job: &Job) -> Option<Execution> {
        self.servers.run(&mut self.solution, server, job)
    }

    fn converse(
        &mut self,
        solution: &Job,
        interactor: &Job,
        accepts: &dyn Fn(Status) -> bool,
    ) -> Result<Dialogue> {
        dialogue::converse(self, solution, interactor, accepts)
    }

    fn folder(&self, role: Role) -> &Path {
        match role {
            Role::Solution => self.solution.scratch.path(),
            Role::Helper => self.helper.scratch.path(),
        }
    }

    fn take_file(&mut self, role: Role, name: &str) -> Result<Option<Captured>> {
        Ok(self.of(role).scratch.take_file(name)?)
    }
}
