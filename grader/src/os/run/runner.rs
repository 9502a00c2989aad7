//! Starts one program at a time, with a launcher and a scratch folder of its own.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{PipeReader, PipeWriter};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::scratch::{Link, Scratch};
use super::{Launch, Launcher, StartLauncher};
use crate::base::terms::Role;
use crate::os::system::{self, Handle, handle};
use crate::os::{Cancel, Input, Job};

pub struct Runner {
    /// Started on first use, and again after any error.
    pub launcher: Option<Box<dyn Launcher>>,
    pub scratch: Scratch,
    pub cancel: Cancel,
    /// Reused for every read from a pipe.
    pub buffer: Vec<u8>,
    /// How much the folder may hold, with the files that the job was given.
    pub file_budget: u64,
    role: Role,
    start: StartLauncher,
}

#[derive(Default)]
pub struct Streams<'a> {
    /// Replaces the job's input.
    pub stdin: Option<Handle<'a>>,
    /// The pipe for standard error, if it is not to be a new one.
    pub stderr: Option<(PipeReader, PipeWriter)>,
    /// Standard error goes where standard output does.
    pub joins_stderr: bool,
    /// A pseudo-terminal among the streams, which the program may open again as `/dev/stdin`.
    pub terminal: Option<&'a Path>,
    /// The pseudo-terminal becomes the program's controlling terminal.
    pub takes_terminal: bool,
    pub core: Option<usize>,
}

impl Runner {
    pub fn new(folder: PathBuf, role: Role, start: &StartLauncher, cancel: &Cancel) -> Self {
        Self {
            launcher: None,
            scratch: Scratch::new(folder),
            cancel: cancel.clone(),
            buffer: vec![0; 256 << 10],
            file_budget: 0,
            role,
            start: start.clone(),
        }
    }

    /// Lets the launcher ready itself while the caller does something else.
    pub fn warm_up(&mut self) -> Result<()> {
        self.launcher = Some(self.take_launcher()?);
        Ok(())
    }

    /// The bytes that the runner's finished runs have passed to `write`.
    pub fn written(&mut self) -> Result<u64> {
        let mut launcher = self.take_launcher()?;
        let written = launcher.written()?;
        self.launcher = Some(launcher);
        Ok(written)
    }

    /// The caller puts the launcher back once the run has ended. Dropping it kills the run.
    pub fn launch(
        &mut self,
        job: &Job,
        streams: Streams,
        [stdout, stderr]: [Handle; 2],
    ) -> Result<Box<dyn Launcher>> {
        self.cancel.check()?;
        let mut launcher = self.take_launcher()?;
        let copy = |input: Input| launcher.hold_input(input.content, self.scratch.path());
        let copy = job.input.map(copy).transpose()?;
        let input = streams.stdin.or(copy.as_ref().map(handle));
        // A task may be called `con`, and then no program on Windows can open `con.in`.
        let input_name = (job.input.and_then(|input| input.file_name))
            .filter(|name| crate::os::name_defect(name).is_none());
        let link = input_name.and_then(|name| {
            let target = launcher.input_path(self.scratch.path(), streams.stdin.is_none())?;
            let name = name.into();
            Some(Link { name, target })
        });
        (self.scratch.reset(link)).context("cannot prepare a scratch folder")?;
        self.file_budget = job.limits.output;
        for file in &job.files {
            self.file_budget += self.scratch.provide(file)?;
        }
        let nothing;
        let stdin = match input {
            Some(input) if job.input.is_none_or(|input| input.is_on_stdin) => input,
            _ => {
                nothing = File::open(system::NO_INPUT)
                    .with_context(|| format!("cannot open {}", system::NO_INPUT))?;
                handle(&nothing)
            }
        };
        launcher.launch(&Launch {
            job,
            env: &self.environment(job),
            folder: self.scratch.path(),
            stdio: [stdin, stdout, stderr],
            named_input: input_name.and(input),
            channel: None,
            terminal: streams.terminal,
            takes_terminal: streams.takes_terminal,
            core: streams.core,
        })?;
        Ok(launcher)
    }

    pub fn new_launcher(&self) -> Result<Box<dyn Launcher>> {
        (self.start)(self.role)
    }

    fn take_launcher(&mut self) -> Result<Box<dyn Launcher>> {
        (self.launcher.take()).map_or_else(|| self.new_launcher(), Ok)
    }

    /// A confined program sees nothing of the user's environment.
    fn environment(&self, job: &Job) -> Vec<OsString> {
        let basic: Vec<(OsString, OsString)> = match job.access {
            Some(_) => (crate::os::basic_environment(self.scratch.path()).into_iter())
                .map(|(name, value)| (name.into(), value))
                .collect(),
            None => std::env::vars_os().collect(),
        };
        let is_set = |name: &OsStr| job.env.iter().any(|(given, _)| name == *given);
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
