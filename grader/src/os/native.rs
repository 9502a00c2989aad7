//! The platform that this machine really is.

use std::path::Path;

use anyhow::{Result, bail};

use super::run::{Runners, StartLauncher};
use super::{Abilities, Cancel, Platform, SandboxMode, Worker, system};

/// A way to start programs, and what it can enforce. The fields are as in [`Abilities`].
pub struct Backend {
    pub layers: Vec<String>,
    pub lacks: Vec<String>,
    pub can_trace: bool,
    pub start: StartLauncher,
}

impl Backend {
    pub fn without_sandbox(why: &str, start: StartLauncher) -> Self {
        Self {
            layers: Vec::new(),
            lacks: vec![format!(
                "there is no sandbox, since {why}; solutions can read and write any file that you \
                 can, start processes and use the network"
            )],
            can_trace: false,
            start,
        }
    }
}

pub struct Native {
    abilities: Abilities,
    start: StartLauncher,
    cancel: Cancel,
}

impl Native {
    /// `folder` is where programs will be built and run.
    pub fn new(mode: SandboxMode, folder: &Path, cancel: &Cancel) -> Result<Self> {
        let Backend {
            mut layers,
            mut lacks,
            can_trace,
            start,
        } = system::backend(mode, folder)?;
        let confines = !layers.is_empty();
        match mode {
            SandboxMode::Off => lacks.clear(),
            SandboxMode::Require if !lacks.is_empty() => {
                bail!("--sandbox require: {}", lacks.join("; and "))
            }
            _ => layers.push(system::LIMITING_LAYER.to_owned()),
        }
        let abilities = Abilities {
            layers,
            lacks,
            confines,
            can_trace,
            // Only Linux's own back end does either.
            has_warm_runs: can_trace,
            limits_stack: system::LIMITS_STACK,
            memory: system::total_memory(),
            largest_stack: system::largest_stack(),
            most_jobs: system::most_jobs(),
        };
        Ok(Self {
            abilities,
            start,
            cancel: cancel.clone(),
        })
    }
}

impl Platform for Native {
    fn abilities(&self) -> Abilities {
        self.abilities.clone()
    }

    fn worker(&self, folder: &Path, number: usize) -> Result<Box<dyn Worker>> {
        let runners = Runners::new(folder, number, &self.start, &self.cancel)?;
        Ok(system::worker(runners, &self.abilities))
    }
}
