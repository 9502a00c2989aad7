//! Runs small inputs in a runtime that is already up.

#[cfg(test)]
mod tests;

use std::sync::Arc;

use anyhow::Result;

use super::Engine;
use super::attempt::{RunOverrides, Start};
use super::case_runner::CaseRunner;
use crate::build::{Built, Program, ServerKind, Target};
use crate::os::{Job, WarmServer};

impl Engine<'_> {
    /// Lets the runner's runs start in this way, where its language, its task and the machine allow.
    /// This may build, so a job of the pool must not call it.
    pub fn warm_up(&self, runner: &mut CaseRunner, start: Start) -> Result<()> {
        let is_one_run = runner.task.interactor().is_none() && runner.task.most_passes().is_none();
        let is_wanted = start != Start::Cold && is_one_run && self.machine.has_warm_runs;
        let Some(kind) = ServerKind::of(&runner.program.language).filter(|_| is_wanted) else {
            return Ok(());
        };
        let server = (kind.target(&self.builder)).and_then(|target| self.try_to_build(target));
        let command = kind.command(&runner.program, &runner.args, server.as_deref());
        runner.warm_server = command
            .map(|command| WarmServer::new(command, runner.limits, runner.access.as_deref()));
        self.pool.cancel.check()
    }

    /// Runs can do without anything that is built here, so a failure is nobody's concern.
    fn try_to_build(&self, target: Target) -> Option<Arc<Program>> {
        self.build_quietly(vec![target.clone()]).ok()?;
        match self.programs.get(&target)? {
            Built::Ready(program) => Some(program),
            Built::Failed(_) | Built::NoToolchain(_) => None,
        }
    }
}

impl CaseRunner<'_> {
    /// A server was started with the runner's own command, so it serves only a job that has it too.
    pub(super) fn server_for(
        &self,
        job: &Job,
        overrides: RunOverrides,
    ) -> Option<&Arc<WarmServer>> {
        let is_ordinary = job.args == self.args
            && overrides.env.is_empty()
            && overrides.access.is_none()
            && job.tracing.is_none()
            && job.live.is_none();
        (self.warm_server.as_ref()).filter(|_| is_ordinary && overrides.start != Start::Cold)
    }
}
