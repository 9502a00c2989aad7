//! Starts one program at a time, with a launcher and a scratch folder of its own.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::os::fd::{AsFd, BorrowedFd};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};

use super::landlock::FileRules;
use super::launcher::{Launch, Launcher, Rlimits};
use super::scratch::Scratch;
use super::{Layers, files, machine, probe};
use crate::os::{Access, Cancel, Job};

/// Enough for any runtime, and few enough that pipes cannot hold much memory.
const OPEN_FILES_WHEN_FILTERED: u64 = 128;

pub struct Runner {
    /// Started on first use, and again after any error.
    pub launcher: Option<Launcher>,
    pub scratch: Scratch,
    pub cancel: Cancel,
    /// Reused for every read from a pipe.
    pub buffer: Vec<u8>,
    /// How much the folder may hold, with the files that the job was given.
    pub file_budget: u64,
    layers: Layers,
    rules: Option<(Arc<Access>, FileRules)>,
}

#[derive(Default)]
pub struct Streams<'a> {
    /// Replaces the job's input.
    pub stdin: Option<BorrowedFd<'a>>,
    /// Standard error goes where standard output does.
    pub joins_stderr: bool,
    /// A pseudo-terminal among them, which it may open again as `/dev/stdin`.
    pub terminal: Option<&'a Path>,
    /// That becomes its controlling terminal.
    pub takes_terminal: bool,
    pub core: Option<usize>,
}

impl Runner {
    pub fn new(folder: PathBuf, layers: Layers, cancel: &Cancel) -> Self {
        Self {
            launcher: None,
            scratch: Scratch::new(folder),
            cancel: cancel.clone(),
            buffer: vec![0; 256 << 10],
            file_budget: 0,
            layers,
            rules: None,
        }
    }

    /// Lets the launcher ready itself while the caller does something else.
    pub fn warm_up(&mut self) -> Result<()> {
        self.launcher = Some(self.take_launcher()?);
        Ok(())
    }

    /// All that its finished runs have passed to `write`.
    pub fn written(&mut self) -> Result<u64> {
        let mut launcher = self.take_launcher()?;
        let written = probe::written(launcher.pid()?);
        self.launcher = Some(launcher);
        Ok(written)
    }

    /// The caller puts the launcher back once the run has ended. Dropping it kills the run.
    pub fn launch(
        &mut self,
        job: &Job,
        streams: Streams,
        [stdout, stderr]: [BorrowedFd; 2],
    ) -> Result<Launcher> {
        self.cancel.check()?;
        let mut launcher = self.take_launcher()?;
        let input_name = job.input.and_then(|input| input.file_name);
        (self.scratch.reset(input_name)).context("cannot prepare a scratch folder")?;
        self.file_budget = job.limits.output;
        for file in &job.files {
            self.file_budget += self.scratch.provide(file)?;
        }
        let copy = |input: crate::os::Input| files::sealed_copy(input.content.open()?);
        let copy = job.input.map(copy).transpose()?;
        let input = streams.stdin.or(copy.as_ref().map(AsFd::as_fd));
        let nothing;
        let stdin = match input {
            Some(input) if job.input.is_none_or(|input| input.is_on_stdin) => input,
            _ => {
                nothing = File::open("/dev/null").context("cannot open /dev/null")?;
                nothing.as_fd()
            }
        };
        let access = job.access.filter(|_| self.layers.landlock);
        access.map_or(Ok(()), |access| {
            self.prepare_rules(access, streams.terminal)
        })?;
        launcher.launch(&Launch {
            args: &job.args,
            env: &self.environment(job),
            directory: job.directory.unwrap_or(self.scratch.path()),
            stdio: [stdin, stdout, stderr],
            named_input: input_name.and(input),
            file_rules: access.and(self.rules.as_ref()).map(|(_, rules)| rules),
            rlimits: self.rlimits(job),
            wall_limit: job.limits.wall,
            core: streams.core,
            takes_terminal: streams.takes_terminal,
            tracing: job.tracing,
        })?;
        Ok(launcher)
    }

    fn take_launcher(&mut self) -> Result<Launcher> {
        (self.launcher.take()).map_or_else(|| Launcher::start(self.layers.seccomp), Ok)
    }

    fn prepare_rules(&mut self, access: &Arc<Access>, terminal: Option<&Path>) -> Result<()> {
        let are_ready = (self.rules.as_ref()).is_some_and(|(last, _)| Arc::ptr_eq(last, access));
        if !are_ready || terminal.is_some() {
            let (mut readable, mut writable) = (access.readable.clone(), vec!["/dev/null".into()]);
            match access.is_read_only {
                true => readable.push(self.scratch.path().to_owned()),
                false => writable.push(self.scratch.path().to_owned()),
            }
            writable.extend(access.writable.clone());
            writable.extend(terminal.map(Path::to_owned));
            self.rules = Some((
                Arc::clone(access),
                FileRules::new(&readable, &writable, access.writable.is_some())?,
            ));
        }
        Ok(())
    }

    fn rlimits(&self, Job { limits, .. }: &Job) -> Rlimits {
        Rlimits {
            // A backstop for a grader that SIGSTOP has frozen.
            cpu_seconds: limits.time.as_secs() + 2,
            stack: limits.stack.min(machine::largest_stack()),
            // Contest code often raises its own limit, and its stack counts as memory anyway.
            stack_ceiling: if limits.stack < limits.memory {
                limits.stack
            } else {
                u64::MAX
            },
            // One byte more, so that a file's size shows that it went past the limit.
            file_size: limits.output.saturating_add(1),
            open_files: if self.layers.seccomp {
                OPEN_FILES_WHEN_FILTERED
            } else {
                4096
            },
        }
    }

    /// A confined program sees nothing of the user's environment.
    fn environment(&self, job: &Job) -> Vec<OsString> {
        let folder = self.scratch.path().as_os_str();
        let basic: Vec<(OsString, OsString)> = match job.access {
            Some(_) => [
                ("HOME", folder),
                ("TMPDIR", folder),
                ("LANG", "C.UTF-8".as_ref()),
            ]
            .map(|(name, value)| (name.into(), value.into()))
            .into(),
            None => std::env::vars_os().collect(),
        };
        let is_set = |name: &OsStr| job.env.iter().any(|(own, _)| name == *own);
        let basic =
            (basic.iter().map(|(name, value)| (&**name, value))).filter(|(name, _)| !is_set(name));
        (job.env
            .iter()
            .map(|(name, value)| (name.as_ref(), value))
            .chain(basic))
        .map(|(name, value)| [name, value].join(OsStr::new("=")))
        .collect()
    }
}
