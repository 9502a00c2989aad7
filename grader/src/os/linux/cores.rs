//! Gives each dialogue a core. Waking a program on another core costs ten times as much as switching
//! to it on the same one, and that cost would land in the solution's CPU time.

use std::collections::BTreeMap;
use std::sync::Mutex;

use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

use crate::os::lock;

/// How many dialogues are on each core.
static CLAIMS: Mutex<BTreeMap<usize, usize>> = Mutex::new(BTreeMap::new());

/// The calling thread stays on the core for as long as this lasts.
pub struct CoreClaim {
    pub core: usize,
    allowed: CpuSet,
}

impl CoreClaim {
    /// Among the least used cores, this prefers the core that the scheduler has found for this
    /// thread.
    pub fn new() -> Option<Self> {
        let (allowed, current) = (sched_getaffinity(None).ok()?, sched_getcpu());
        let mut claims = lock(&CLAIMS);
        let cores = (0..CpuSet::MAX_CPU).filter(|&core| allowed.is_set(core));
        let core =
            cores.min_by_key(|core| (claims.get(core).copied().unwrap_or(0), *core != current))?;
        sched_setaffinity(None, &only(core)).ok()?;
        *claims.entry(core).or_default() += 1;
        Some(Self { core, allowed })
    }
}

impl Drop for CoreClaim {
    fn drop(&mut self) {
        lock(&CLAIMS)
            .entry(self.core)
            .and_modify(|count| *count -= 1);
        _ = sched_setaffinity(None, &self.allowed);
    }
}

/// The core may have gone offline, and the run is then only slower.
pub fn keep_to_core(core: usize) {
    _ = sched_setaffinity(None, &only(core));
}

fn only(core: usize) -> CpuSet {
    let mut set = CpuSet::new();
    set.set(core);
    set
}
