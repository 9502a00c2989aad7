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
