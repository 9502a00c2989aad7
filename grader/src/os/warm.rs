//! A server that runs one program on input after input, in a runtime that is already up.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use super::Access;
use crate::base::terms::Limits;

/// How to start a server. `run::warm` says what the server must do.
pub struct WarmCommand {
    pub args: Vec<OsString>,
    pub env: Vec<(&'static str, OsString)>,
    /// What the server reads that its program does not.
    pub readable: Vec<PathBuf>,
    /// Each run is a fork of the server, so the sandbox lets the server fork once for each.
    pub forks: bool,
}

/// Each worker starts a process of its own for this, and ends it some time after this is dropped.
pub struct WarmServer {
    pub(super) command: WarmCommand,
    pub(super) limits: Limits,
    pub(super) access: Option<Arc<Access>>,
}

impl WarmServer {
    /// `limits` and `access` are those of the program's ordinary runs.
    pub fn new(command: WarmCommand, limits: Limits, access: Option<&Access>) -> Arc<Self> {
        let widened = |access: &Access| Access {
            readable: [&access.readable[..], &command.readable].concat(),
            ..access.clone()
        };
        Arc::new(Self {
            access: access.map(widened).map(Arc::new),
            command,
            limits,
        })
    }
}

/// What a run did, by its program's own instrumentation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Coverage {
    /// Each stands for an edge that was taken, and for roughly how often. They are sorted and distinct.
    pub features: Vec<u32>,
    /// How many edges were taken in all.
    pub cost: u64,
}

impl Coverage {
    /// `numbers` has each edge and then its count. As in AFL, counts above 3 are told apart only
    /// by their power of two.
    #[cfg_attr(
        not(target_os = "linux"),
        allow(dead_code, reason = "only Linux has warm runs")
    )]
    pub(super) fn of_counts(numbers: &[u64]) -> Self {
        let (mut features, mut cost) = (Vec::new(), 0u64);
        for &[edge, count] in numbers.as_chunks().0 {
            let bucket = if count < 4 {
                count as u32
            } else {
                (count.ilog2() + 2).min(15)
            };
            features.push((edge as u32) << 4 | bucket);
            cost = cost.saturating_add(count);
        }
        features.sort_unstable();
        features.dedup();
        Self { features, cost }
    }
}
