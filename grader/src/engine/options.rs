//! What a command asks of the engine, beside its plan.

use std::sync::OnceLock;

use crate::build::BuildKind;
use crate::os::SandboxMode;

/// The flags that change how solutions are run.
#[derive(Clone, Debug)]
pub struct Options {
    pub jobs: usize,
    pub sandbox: SandboxMode,
    pub time_scale: f64,
    pub overtime: f64,
    pub build: BuildKind,
    pub instructions: bool,
    pub shown: Shown,
    /// Results are kept, and reused while their keys hold.
    pub cached: bool,
    /// No failure is required, because limits were overridden.
    pub waives_failures: bool,
    /// Every case of the tasks is in the plan.
    pub has_all_cases: bool,
    /// The flags that a rerun must repeat.
    pub flags: Vec<String>,
}

/// The system is asked only once, since its answer comes from several files.
pub fn cores() -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, usize::from))
}

/// What the user wants to see of the runs. Each level includes the levels before it.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Shown {
    Failures,
    StandardError,
    Everything,
}
