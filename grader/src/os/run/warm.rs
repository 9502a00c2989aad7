//! Runs a job in a server that has the program's runtime up already.
//!
//! A server is started as its program would be, in the same sandbox and folder, and with a socket
//! as descriptor 21. Its standard streams last from run to run. For each byte that it reads from the
//! socket it runs the program once, and then writes `ended STATUS MICROSECONDS KILOBYTES` and a
//! line feed: the wait status, the CPU time and the peak memory. It writes the same when it is first
//! ready. A server that is in any doubt exits, and a run that breaks a limit is killed with its server.

use std::io::{self, PipeReader, PipeWriter};
use std::mem;
use std::sync::{Arc, Weak};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::runner::Runner;
use super::{Launcher, process};
use crate::os::{Execution, Job, WarmServer, system};

const MOST_SERVERS: usize = 8;
/// A server that keeps dying is started this often, and then once for so many requests. That bounds
/// the time that it can waste.
const FREE_STARTS: usize = 3;
const REQUESTS_FOR_A_START: usize = 20;

/// One worker's servers.
#[derive(Default)]
pub struct WarmServers(Vec<Slot>);

struct Slot {
    server: Weak<WarmServer>,
    running: Option<Running>,
    requests: usize,
    starts: usize,
}

struct Running {
    launcher: Option<Box<dyn Launcher>>,
    stdout: (PipeReader, PipeWriter),
    stderr: (PipeReader, PipeWriter),
    /// What the server took to start, which an ordinary run would take too.
    start_cpu: Duration,
}

impl WarmServers {
    /// See [`crate::os::Worker::run_warm`].
    pub fn run(
        &mut self,
        runner: &mut Runner,
        server: &Arc<WarmServer>,
        job: &Job,
    ) -> Option<Execution> {
        let slot = self.slot(server)?;
        slot.requests += 1;
        let mut running = match slot.running.take() {
            Some(running) => running,
            None if slot.starts < FREE_STARTS + slot.requests / REQUESTS_FOR_A_START => {
                slot.starts += 1;
                Running::start(runner, server, job).ok()?
            }
            None => return None,
        };
        // An error that is not the server's own will come again in the ordinary run.
        let run = running.run(runner, job).ok()?;
        // Warm figures are rough, so a pass that is anywhere near a limit is in doubt.
        let is_near_limit = running.start_cpu + 2 * run.cpu > server.limits.time
            || run.peak_memory > server.limits.memory;
        slot.running = run.stopped.is_none().then_some(running);
        let is_in_doubt = is_near_limit && run.succeeded();
        (!is_in_doubt).then_some(run)
    }

    fn slot(&mut self, server: &Arc<WarmServer>) -> Option<&mut Slot> {
        self.0.retain(|slot| slot.server.strong_count() > 0);
        let server = Arc::downgrade(server);
        let is_its_slot = |slot: &Slot| slot.server.ptr_eq(&server);
        if !self.0.iter().any(is_its_slot) && self.0.len() < MOST_SERVERS {
            self.0.push(Slot {
                server: server.clone(),
                running: None,
                requests: 0,
                starts: 0,
            });
        }
        self.0.iter_mut().find(|slot| is_its_slot(slot))
    }
}

impl Running {
    /// The start is watched as a run is, and ends when the server says that it is ready.
    fn start(runner: &mut Runner, server: &WarmServer, job: &Job) -> Result<Self> {
        let launcher = runner.new_launcher()?.for_server(server.command.forks);
        let mut running = Self {
            launcher: Some(launcher.context("this back end has no warm runs")?),
            stdout: system::output_pipe()?,
            stderr: system::output_pipe()?,
            start_cpu: Duration::ZERO,
        };
        let start = Job {
            args: server.command.args.clone(),
            env: &server.command.env,
            limits: server.limits,
            access: server.access.as_ref(),
            ..job.clone()
        };
        let start = running.run(runner, &start)?;
        ensure!(
            start.succeeded() && start.stdout.len() == 0,
            "the server did not start quietly"
        );
        running.start_cpu = start.cpu;
        Ok(running)
    }

    /// The server's launcher takes the place of the runner's own for one run.
    fn run(&mut self, runner: &mut Runner, job: &Job) -> Result<Execution> {
        let copy = |(reader, writer): &(PipeReader, PipeWriter)| {
            io::Result::Ok((reader.try_clone()?, writer.try_clone()?))
        };
        let (stdout, stderr) = (copy(&self.stdout)?, copy(&self.stderr)?);
        mem::swap(&mut runner.launcher, &mut self.launcher);
        let run = process::run_with(runner, job, stdout, Some(stderr));
        mem::swap(&mut runner.launcher, &mut self.launcher);
        run
    }
}
