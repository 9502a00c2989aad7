//! A place to run one program at a time: a launcher and a scratch folder.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::os::fd::{AsFd, BorrowedFd};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};

use super::process::Process;
use super::scratch::Scratch;
use super::{Access, Cancel, Execution, Job, Sandbox};
use crate::sys::{FileRules, Launch, Launcher, Layers, Rlimits};

/// Enough for any runtime, and few enough that pipes cannot hold much memory.
const OPEN_FILES_WHEN_FILTERED: u64 = 128;

/// What one thread of the grader runs programs with.
pub struct Worker {
    pub solution: Slot,
    /// For compilers, checkers, interactors and generators, which may start processes.
    pub helper: Slot,
}

impl Worker {
    pub fn new(folder: &Path, sandbox: &Sandbox, cancel: &Cancel, number: usize) -> Result<Self> {
        let slot = |role: &str, layers| {
            Slot::new(folder.join(format!("{role}{number:03}")), layers, cancel)
        };
        Ok(Self {
            solution: slot("run", sandbox.layers)?,
            helper: slot(
                "help",
                Layers {
                    seccomp: false,
                    ..sandbox.layers
                },
            )?,
        })
    }
}

pub struct Slot {
    /// Started on first use, and again after any error.
    launcher: Option<Launcher>,
    pub(super) scratch: Scratch,
    pub(super) cancel: Cancel,
    /// Reused for every read from a pipe.
    pub(super) buffer: Vec<u8>,
    /// The size of the files that the grader put in the folder.
    provided: u64,
    layers: Layers,
    rules: Option<(Arc<Access>, FileRules)>,
    null: File,
}

impl Slot {
    fn new(folder: PathBuf, layers: Layers, cancel: &Cancel) -> Result<Self> {
        Ok(Self {
            launcher: None,
            scratch: Scratch::new(folder),
            cancel: cancel.clone(),
            buffer: vec![0; 256 << 10],
            provided: 0,
            layers,
            rules: None,
            null: File::open("/dev/null").context("cannot open /dev/null")?,
        })
    }

    /// Lets the launcher ready itself while the caller does something else.
    pub fn warm_up(&mut self) -> Result<()> {
        self.launcher = Some(self.take_launcher()?);
        Ok(())
    }

    /// Empties the folder for a run, and returns it. Call it before each run.
    pub fn prepare(&mut self, input_name: Option<&str>) -> Result<&Path> {
        self.provided = 0;
        self.scratch
            .reset(input_name)
            .context("cannot prepare a scratch folder")?;
        Ok(self.folder())
    }

    /// Puts a file in the folder, and returns its path. It does not count as the program's output.
    pub fn provide(
        &mut self,
        name: impl AsRef<Path>,
        mut content: impl std::io::Read,
    ) -> Result<PathBuf> {
        let place = self.folder().join(name);
        std::fs::create_dir_all(place.parent().unwrap_or(&place))?;
        self.provided += std::io::copy(&mut content, &mut File::create_new(&place)?)?;
        Ok(place)
    }

    /// Waits a moment, unless the work is cancelled.
    pub fn pause(&self) -> Result<()> {
        std::thread::sleep(super::monitor::SLOW_BEAT);
        self.cancel.check()
    }

    pub fn folder(&self) -> &Path {
        self.scratch.path()
    }

    pub fn run(&mut self, job: &Job) -> Result<Execution> {
        Process::start(self, job, None)?.finish()
    }

    pub(super) fn file_budget(&self, job: &Job) -> Option<u64> {
        job.directory
            .is_none()
            .then_some(job.limits.output.saturating_add(self.provided))
    }

    /// The caller gives the launcher back once the run has ended. Dropping it kills the run.
    pub(super) fn launch(
        &mut self,
        job: &Job,
        stdin: Option<BorrowedFd>,
        output: [BorrowedFd; 2],
    ) -> Result<Launcher> {
        self.cancel.check()?;
        let mut launcher = self.take_launcher()?;
        let access = job.access.filter(|_| self.layers.landlock);
        if let Some(access) = access
            && !self
                .rules
                .as_ref()
                .is_some_and(|(cached, _)| Arc::ptr_eq(cached, access))
        {
            let rules = FileRules::new(
                &access.readable,
                &[self.folder().to_owned(), "/dev/null".into()],
            )?;
            self.rules = Some((Arc::clone(access), rules));
        }
        let limits = job.limits;
        launcher.launch(&Launch {
            args: &job.args,
            env: &self.environment(job),
            directory: job.directory.unwrap_or(self.folder()),
            stdio: [
                stdin.unwrap_or(job.stdin.unwrap_or(&self.null).as_fd()),
                output[0],
                output[1],
            ],
            named_input: job.named_input.map(AsFd::as_fd),
            file_rules: access.and(self.rules.as_ref()).map(|(_, rules)| rules),
            rlimits: Rlimits {
                // A backstop for a grader that is suspended.
                cpu_seconds: limits.time.as_secs() + 2,
                stack: limits.stack.min(crate::sys::largest_stack()),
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
            },
            traced: job.traced,
        })?;
        Ok(launcher)
    }

    pub(super) fn give_back(&mut self, launcher: Launcher) {
        self.launcher = Some(launcher);
    }

    fn take_launcher(&mut self) -> Result<Launcher> {
        self.launcher
            .take()
            .map_or_else(|| Launcher::start(self.layers.seccomp), Ok)
    }

    fn environment(&self, job: &Job) -> Vec<OsString> {
        let pair = |name: &OsStr, value: &OsStr| [name, value].join(OsStr::new("="));
        let mut env = job.env.to_vec();
        let name_of = |pair: &OsString| {
            pair.as_encoded_bytes()
                .split(|&byte| byte == b'=')
                .next()
                .map(<[u8]>::to_vec)
        };
        let basic: Vec<_> = if job.access.is_some() {
            let folder = self.folder().as_os_str();
            vec![
                pair("HOME".as_ref(), folder),
                pair("TMPDIR".as_ref(), folder),
                "LANG=C.UTF-8".into(),
            ]
        } else {
            std::env::vars_os()
                .map(|(name, value)| pair(&name, &value))
                .collect()
        };
        let overridden: Vec<_> = job.env.iter().map(name_of).collect();
        env.extend(
            basic
                .into_iter()
                .filter(|pair| !overridden.contains(&name_of(pair))),
        );
        env
    }
}
