//! The grader's handle on a launcher process.

use std::net::Shutdown;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};

use super::wire::{self, Reply};
use crate::os::run::Launch;
use crate::os::unix::limits::Rlimits;

const UNREACHABLE: &str = "cannot reach the launcher";

pub struct LauncherProcess {
    pub process: Child,
    socket: UnixStream,
}

impl LauncherProcess {
    /// Starts the grader's executable with `role` as its argument, and a socket as its input.
    pub fn start(grader: &Path, role: &str, stderr: Stdio) -> Result<Self> {
        let (socket, launchers_end) = UnixStream::pair()?;
        let process = Command::new(grader)
            .arg0("grader-launcher")
            .arg(role)
            .env_clear()
            .stdin(OwnedFd::from(launchers_end))
            .stdout(Stdio::null())
            .stderr(stderr)
            .spawn()
            .with_context(|| format!("cannot start a launcher from {}", grader.display()))?;
        Ok(Self { process, socket })
    }

    pub fn socket(&self) -> BorrowedFd<'_> {
        self.socket.as_fd()
    }

    pub fn launch(
        &self,
        launch: &Launch,
        rlimits: Rlimits,
        file_rules: Option<BorrowedFd>,
    ) -> Result<()> {
        wire::send_launch(self.socket(), launch, rlimits, file_rules).context(UNREACHABLE)
    }

    pub fn kill(&self) -> Result<()> {
        wire::send_kill(self.socket()).context(UNREACHABLE)
    }

    /// The next reply, and any descriptor that came with it.
    pub fn receive(&self) -> Result<(Reply, Option<OwnedFd>)> {
        wire::receive_reply(self.socket()).context("the launcher has died")
    }

    /// At end of file the launcher kills what it runs, then exits. Returns whether it did so.
    pub fn close(&mut self) -> bool {
        _ = self.socket.shutdown(Shutdown::Both);
        self.process.wait().is_ok_and(|status| status.success())
    }
}
