//! The grader's handle on a launcher process.

mod footprint;
mod job_control;
mod server;
mod spawn;
mod stacks;
mod trace;
mod unwind;
mod warm;

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::landlock::FileRules;
use super::seccomp::Policy;
use super::seccomp_notify::Answered;
use super::seccomp_package::PackageRun;
use super::{debug_info, files, probe, seccomp_notify};
use crate::base::streams::Content;
use crate::os::run::launcher::Findings;
use crate::os::run::{self, Event, Launch};
use crate::os::unix::launcher::LauncherProcess;
use crate::os::unix::launcher::wire::Reply;
use crate::os::unix::limits::Rlimits;
use crate::os::{Access, Job, Moment, Refusal};
pub use footprint::prepare_for_fork;
pub use server::{errno_of, serve_if_launcher};

/// Enough for any runtime, and few enough that pipes cannot hold much memory.
const OPEN_FILES_WHEN_FILTERED: u64 = 128;
const MOST_FINDINGS: usize = 8;

/// The layers of the sandbox that are in force.
#[derive(Clone, Copy)]
pub struct Layers {
    pub landlock: bool,
    pub seccomp: bool,
}

pub struct LinuxLauncher {
    connection: LauncherProcess,
    /// The launcher proper, which is a fork of the connection's process. It is known once it has said that it is ready.
    pid: Option<i32>,
    layers: Layers,
    /// Absent if the launcher filters no calls.
    policy: Option<Policy>,
    /// A filter cannot be lifted, so a package's programs and trusted ones each have a launcher.
    /// This is whichever of the two the last job did not use.
    spare: Option<Box<Self>>,
    package_run: Option<PackageRun>,
    listener: Option<OwnedFd>,
    rules: Option<(Arc<Access>, FileRules)>,
    findings: Findings,
    /// A warm server that may fork, once.
    may_fork: Option<i32>,
    /// Addresses in the executable, which are looked up once the run is over.
    stacks: Vec<(Moment, Vec<u32>)>,
}

impl LinuxLauncher {
    /// Returns at once: the launcher readies itself while the caller prepares the first run.
    pub(super) fn start(layers: Layers, policy: Option<Policy>) -> Result<Self> {
        let policy = policy.filter(|_| layers.seccomp);
        let role = server::role(policy);
        Ok(Self {
            connection: LauncherProcess::start("/proc/self/exe".as_ref(), role, Stdio::inherit())?,
            pid: None,
            layers,
            policy,
            spare: None,
            package_run: None,
            listener: None,
            rules: None,
            findings: Findings::default(),
            may_fork: None,
            stacks: Vec::new(),
        })
    }

    /// Waits until the launcher is ready.
    pub fn pid(&mut self) -> Result<i32> {
        if self.pid.is_none() {
            match self.connection.receive()? {
                (Reply::Ready(pid), listener) => (self.pid, self.listener) = (Some(pid), listener),
                (Reply::Failed(errno), _) => {
                    return Err(io::Error::from_raw_os_error(errno))
                        .context("cannot start a launcher");
                }
                _ => {}
            }
        }
        self.pid.context("the launcher did not start")
    }

    /// Changes places with the spare launcher, if the job needs that one's filter.
    fn suit(&mut self, job: &Job) -> Result<()> {
        let is_for_package = job.access.is_some_and(|access| access.is_for_package);
        if self.layers.seccomp && is_for_package != (self.policy == Some(Policy::Package)) {
            let other = match self.spare.take() {
                Some(spare) => *spare,
                None => Self::start(self.layers, Some(Policy::Package))?,
            };
            self.spare = Some(Box::new(std::mem::replace(self, other)));
        }
        Ok(())
    }

    fn prepare_rules(&mut self, access: &Arc<Access>, launch: &Launch) -> Result<()> {
        let are_ready = (self.rules.as_ref()).is_some_and(|(last, _)| Arc::ptr_eq(last, access));
        if !are_ready || launch.terminal.is_some() || access.reads_own_map {
            let (mut readable, mut writable) = (access.readable.clone(), vec!["/dev/null".into()]);
            match access.is_read_only {
                true => readable.push(launch.folder.to_owned()),
                false => writable.push(launch.folder.to_owned()),
            }
            writable.extend(access.writable.clone());
            writable.extend(launch.terminal.map(Path::to_owned));
            if access.is_for_package {
                // The output to be checked lies beside the scratch folder.
                readable.extend(launch.folder.parent().map(Path::to_owned));
                readable.extend(access.writable.clone());
            }
            // GCC opens a folder that has a header's name, such as `string/`, before it passes
            // over that folder.
            let lists_all = access.writable.is_some() && !access.is_for_package;
            self.rules = Some((
                Arc::clone(access),
                FileRules::new(&readable, &writable, lists_all)?,
            ));
        }
        Ok(())
    }
}

impl run::Launcher for LinuxLauncher {
    fn hold_input(&self, content: Content, _: &Path) -> io::Result<File> {
        files::sealed_copy(content.open()?)
    }

    fn input_path(&self, _: &Path, _: bool) -> Option<PathBuf> {
        Some(files::NAMED_INPUT.into())
    }

    fn launch(&mut self, launch: &Launch) -> Result<()> {
        self.suit(launch.job)?;
        let access = launch.job.access.filter(|_| self.layers.landlock);
        access.map_or(Ok(()), |access| self.prepare_rules(access, launch))?;
        let mut rlimits = Rlimits::new(&launch.job.limits);
        if self.policy == Some(Policy::Solution) {
            rlimits.open_files = OPEN_FILES_WHEN_FILTERED;
        }
        let launcher = self.pid()?;
        let of_package = launch.job.access.filter(|access| access.is_for_package);
        self.package_run = of_package.map(|access| PackageRun {
            launcher,
            folders: Vec::from_iter(
                access
                    .writable
                    .iter()
                    .cloned()
                    .chain([launch.folder.into()]),
            ),
        });
        self.findings.was_signalled_by_others = self.listener.is_some();
        let rules = access.and(self.rules.as_ref());
        let rules = rules.map(|(_, rules)| rules.as_fd());
        self.connection.launch(launch, rlimits, rules)
    }

    fn for_server(self: Box<Self>, forks: bool) -> Option<Box<dyn run::Launcher>> {
        Some(Box::new(warm::WarmLauncher::new(*self, forks).ok()?))
    }

    fn kill(&self) -> Result<()> {
        self.connection.kill()
    }

    fn events(&self) -> BorrowedFd<'_> {
        self.connection.socket()
    }

    fn next_event(&mut self) -> Result<Option<Event>> {
        let (reply, findings) = (self.connection.receive()?.0, &mut self.findings);
        match reply {
            Reply::Failed(errno) => return Err(io::Error::from_raw_os_error(errno).into()),
            Reply::Running { program, .. } => {
                let launcher = self.pid.unwrap_or_default();
                let probe = probe::LinuxProbe::new(
                    program,
                    launcher,
                    self.policy != Some(Policy::Solution),
                );
                return Ok(Some(Event::Running(Box::new(probe))));
            }
            Reply::Ended(ending) => {
                self.rules.take_if(|(_, rules)| rules.hold_files_open());
                return Ok(Some(Event::Ended(ending)));
            }
            Reply::Denied(path) => remember(&mut findings.refusals, Refusal::File(path)),
            Reply::Missing(path) if !path.starts_with('/') => {
                remember(&mut findings.trace.missing, path)
            }
            Reply::NotMapped(bytes) if bytes > super::machine::total_memory() => {
                remember(&mut findings.refusals, Refusal::Allocation(bytes))
            }
            Reply::Stack(moment, addresses) => self.stacks.push((moment, addresses)),
            Reply::Faulted(depth) => findings.trace.stack_at_fault = Some(depth),
            Reply::Missing(_) | Reply::NotMapped(_) | Reply::Ready(_) => {}
        }
        Ok(None)
    }

    fn reaps_all(&self) -> bool {
        true
    }

    fn written(&mut self) -> Result<u64> {
        let by_spare = self.spare.as_mut().map_or(Ok(0), |spare| spare.written())?;
        Ok(probe::written(self.pid()?) + by_spare)
    }

    fn calls(&self) -> Option<BorrowedFd<'_>> {
        self.listener.as_ref().map(AsFd::as_fd)
    }

    fn answer_call(&mut self) {
        let package = self.package_run.as_ref();
        let answer = |listener: &OwnedFd| {
            seccomp_notify::answer(listener.as_fd(), &mut self.may_fork, package)
        };
        match self.listener.as_ref().and_then(answer) {
            Some(Answered::Refused(refusal)) => remember(&mut self.findings.refusals, refusal),
            Some(Answered::SentKill) => self.findings.was_signalled_by_others = false,
            None => {}
        }
    }

    fn take_findings(&mut self, job: &Job) -> Findings {
        let stacks = std::mem::take(&mut self.stacks);
        self.findings.trace.stacks = debug_info::resolve(job.args[0].as_ref(), stacks);
        std::mem::take(&mut self.findings)
    }
}

fn remember<T: PartialEq>(findings: &mut Vec<T>, finding: T) {
    if !findings.contains(&finding) {
        if findings.len() == MOST_FINDINGS {
            findings.remove(0);
        }
        findings.push(finding);
    }
}

impl Drop for LinuxLauncher {
    fn drop(&mut self) {
        self.listener = None;
        self.connection.close();
    }
}
