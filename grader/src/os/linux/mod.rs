//! The Linux back end.
//!
//! Each worker starts programs through a [`launcher::Launcher`], a small process of its own. A
//! program's peak memory includes that of the process it was started from, so the large, threaded
//! grader never starts one itself. The launcher only starts, kills and reaps. The worker drains the
//! program's output and watches it through a [`probe::Probe`].
#![allow(unsafe_code)]

#[cfg(not(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
)))]
compile_error!(
    "grader needs Linux on x86-64 or AArch64; elsewhere, use WSL 2, a container or a VM"
);

mod cores;
mod debug_info;
mod dialogue;
pub mod facilities;
mod files;
mod landlock;
mod launcher;
mod live;
mod machine;
mod monitor;
mod own_signals;
mod probe;
mod process;
mod runner;
mod scratch;
mod seccomp;
mod seccomp_notify;
mod shortage;

use std::path::Path;

use anyhow::{Result, bail};

use super::{Abilities, Cancel, Dialogue, Execution, Job, Platform, SandboxMode, Status, Worker};
use crate::streams::Captured;
use crate::terms::Role;
pub use launcher::serve_if_launcher;
use runner::Runner;
pub use shortage::describe_error;

const NO_LANDLOCK: &str = "Landlock is missing, so solutions can read and write any file that you \
    can; it needs Linux 5.13 or later with `landlock` in the `lsm=` boot option, and a project on a \
    local disk, not in a folder shared with a virtual machine";
const NO_SECCOMP: &str = "seccomp is missing, so solutions can start processes and use the network; \
    it needs a kernel with CONFIG_SECCOMP_FILTER, and a container that allows seccomp(2)";

pub struct Linux {
    layers: Layers,
    abilities: Abilities,
    cancel: Cancel,
}

#[derive(Clone, Copy)]
struct Layers {
    landlock: bool,
    seccomp: bool,
}

/// A solution and a helper each have a runner, since only the solution's is filtered.
struct Runners {
    solution: Runner,
    helper: Runner,
}

impl Linux {
    /// `folder` is where programs will be built and run.
    pub fn new(mode: SandboxMode, folder: &Path, cancel: &Cancel) -> Result<Self> {
        let is_on = mode != SandboxMode::Off;
        let layers = Layers {
            landlock: is_on && landlock::works_in(folder)?,
            seccomp: is_on && seccomp::is_available(),
        };
        let mut abilities = Abilities {
            memory: machine::total_memory(),
            largest_stack: machine::largest_stack(),
            most_jobs: shortage::most_jobs(),
            ..Abilities::default()
        };
        for (name, is_there, lack) in [
            ("landlock", layers.landlock, NO_LANDLOCK),
            ("seccomp", layers.seccomp, NO_SECCOMP),
            ("rlimits", is_on, ""),
        ] {
            abilities.layers.extend(is_there.then(|| name.to_owned()));
            abilities
                .lacks
                .extend((is_on && !is_there).then(|| lack.to_owned()));
        }
        if mode == SandboxMode::Require && !abilities.lacks.is_empty() {
            bail!("--sandbox require: {}", abilities.lacks.join("; and "));
        }
        Ok(Self {
            layers,
            abilities,
            cancel: cancel.clone(),
        })
    }
}

impl Platform for Linux {
    fn abilities(&self) -> Abilities {
        self.abilities.clone()
    }

    fn worker(&self, folder: &Path, number: usize) -> Result<Box<dyn Worker>> {
        let runner = |role: &str, seccomp| {
            let layers = Layers {
                seccomp,
                ..self.layers
            };
            Runner::new(
                folder.join(format!("{role}{number:03}")),
                layers,
                &self.cancel,
            )
        };
        let mut solution = runner("run", self.layers.seccomp);
        if number == 0 {
            solution.warm_up()?;
        }
        let helper = runner("help", false);
        Ok(Box::new(Runners { solution, helper }))
    }
}

impl Runners {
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
