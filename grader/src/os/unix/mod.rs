//! What Linux and macOS share, and the choice of a back end. `kernel` has the calls that differ.
#![allow(unsafe_code)]

pub mod facilities;
mod files;
pub mod limits;
mod machine;
mod pipes;
mod portable;
pub mod processes;
mod shortage;
pub mod signals;
pub mod terminal;

use std::path::Path;

use anyhow::{Result, bail};

#[cfg(target_os = "linux")]
use super::linux as kernel;
#[cfg(target_os = "macos")]
use super::macos as kernel;
use super::run::{Runners, StartLauncher};
use super::{Abilities, Cancel, Platform, SandboxMode, Worker};
pub use files::{identity, link, make_readable};
pub use kernel::{CoreClaim, counts_writes, grow_pipe, thread_busy_time};
pub use machine::{resumptions, status};
pub use pipes::*;
pub use shortage::{describe_error, of_run as shortage_of_run};

/// Where a program has its named input open.
pub const NAMED_INPUT_FD: i32 = 20;
/// Chooses the portable back end.
const SWITCH: &str = "GRADER_PORTABLE";

/// A way to start programs, and what it can enforce. The fields are as in [`Abilities`].
pub struct Backend {
    pub layers: Vec<String>,
    pub lacks: Vec<String>,
    pub can_trace: bool,
    pub start: StartLauncher,
}

/// Why the kernel's own back end is not the one in use.
pub struct Unavailable(pub String);

pub struct Native {
    abilities: Abilities,
    start: StartLauncher,
    cancel: Cancel,
}

impl Native {
    /// `folder` is where programs will be built and run.
    pub fn new(mode: SandboxMode, folder: &Path, cancel: &Cancel) -> Result<Self> {
        let own = match std::env::var_os(SWITCH).is_some_and(|value| value == "1") {
            true => Err(Unavailable(format!("{SWITCH} is set"))),
            false => kernel::backend(mode, folder)?,
        };
        let Backend {
            mut layers,
            mut lacks,
            can_trace,
            start,
        } = own.or_else(portable::backend)?;
        let confines = !layers.is_empty();
        match mode {
            SandboxMode::Off => lacks.clear(),
            SandboxMode::Require if !lacks.is_empty() => {
                bail!("--sandbox require: {}", lacks.join("; and "))
            }
            _ => layers.push("rlimits".to_owned()),
        }
        let abilities = Abilities {
            layers,
            lacks,
            confines,
            can_trace,
            memory: kernel::total_memory(),
            largest_stack: machine::largest_stack(),
            most_jobs: shortage::most_jobs(),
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
        Ok(match self.abilities.can_trace {
            true => Box::new(runners),
            false => Box::new(portable::Untraced(runners)),
        })
    }
}

/// Returns only if this process was not started as a launcher.
pub fn serve_if_launcher() {
    kernel::serve_if_launcher();
    portable::serve_if_launcher();
}
