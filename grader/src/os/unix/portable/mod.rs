//! The portable back end: POSIX calls, and no sandbox.
//!
//! As on Linux, each worker has a launcher, a small process of its own. A program's peak memory may
//! start at the size of the process that forked it, and somebody must outlive a killed grader.
//! Memory is held to its limit by looking, since under RLIMIT_AS a hog would look like a crash.

mod sentinel;
mod server;
mod untraced;
mod wire;

use std::fs::{self, File};
use std::io;
use std::net::Shutdown;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

use anyhow::{Context, Result};

use super::limits::Rlimits;
use super::{Backend, NAMED_INPUT_FD, Unavailable, kernel};
use crate::base::streams::Content;
use crate::os::run::{self, Event, Launch};
pub use server::serve_if_launcher;
pub use untraced::Untraced;
use wire::{Order, Reply, Request};

pub fn backend(Unavailable(why): Unavailable) -> Result<Backend> {
    let grader = std::env::current_exe();
    let grader = grader.with_context(|| format!("{why}, and grader cannot find itself"))?;
    Ok(Backend::without_sandbox(
        &why,
        Arc::new(move |_| Ok(Box::new(Launcher::start(&grader)?))),
    ))
}

struct Launcher {
    process: Child,
    control: UnixStream,
    /// The id of the program that is running, and of its process group.
    program: Option<i32>,
}

impl Launcher {
    fn start(grader: &Path) -> Result<Self> {
        let (control, theirs) = UnixStream::pair()?;
        let process = Command::new(grader)
            .arg0("grader-launcher")
            .arg(server::ROLE)
            .env_clear()
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .with_context(|| format!("cannot start a launcher from {}", grader.display()))?;
        Ok(Self {
            process,
            control,
            program: None,
        })
    }

    fn pid(&self) -> i32 {
        self.process.id() as i32
    }

    fn send(&self, request: &Request, descriptors: &[BorrowedFd]) -> Result<()> {
        wire::send(&self.control, request, descriptors).context("cannot reach the launcher")
    }
}

impl run::Launcher for Launcher {
    fn hold_input(&self, content: Content, folder: &Path) -> io::Result<File> {
        let path = run::held_input(folder);
        // The copy is made anew, since the last program could have done anything to it.
        _ = fs::remove_file(&path);
        // It is writable because C++'s `fstream` opens a file for writing even if it only reads.
        let mut options = File::options();
        let mut copy = (options.write(true).create_new(true).mode(0o600)).open(&path)?;
        io::copy(&mut content.open()?, &mut copy)?;
        File::open(path)
    }

    fn input_path(&self, folder: &Path, is_copy: bool) -> Option<PathBuf> {
        Some(match is_copy {
            true => run::held_input(folder),
            // On macOS, opening this does not start from the top, so it serves only a stream.
            false => format!("{}/{NAMED_INPUT_FD}", kernel::OPEN_DESCRIPTORS).into(),
        })
    }

    fn launch(&mut self, launch: &Launch) -> Result<()> {
        let job = launch.job;
        let order = Order {
            args: job.args.clone(),
            env: launch.env.to_vec(),
            directory: job.directory.unwrap_or(launch.folder).into(),
            rlimits: Rlimits::new(&job.limits),
            wall_limit: job.limits.wall,
            core: launch.core,
            takes_terminal: launch.takes_terminal,
        };
        let descriptors = Vec::from_iter(launch.stdio.into_iter().chain(launch.named_input));
        self.send(&Request::Launch(order), &descriptors)
    }

    fn kill(&self) -> Result<()> {
        self.send(&Request::Kill, &[])
    }

    fn events(&self) -> BorrowedFd<'_> {
        self.control.as_fd()
    }

    fn next_event(&mut self) -> Result<Option<Event>> {
        let (reply, _) = wire::receive(&self.control).context("the launcher has died")?;
        Ok(Some(match reply {
            Reply::Running { program, sentinel } => {
                self.program = Some(program);
                Event::Running(Box::new(kernel::probe(program, self.pid(), sentinel)))
            }
            Reply::Ended(ending) => {
                self.program = None;
                Event::Ended(ending)
            }
            Reply::Failed(errno) => return Err(io::Error::from_raw_os_error(errno).into()),
        }))
    }

    fn reaps_all(&self) -> bool {
        false
    }

    fn written(&mut self) -> Result<u64> {
        Ok(kernel::written(self.pid()))
    }
}

impl Drop for Launcher {
    fn drop(&mut self) {
        // At end of file the launcher kills what it runs, then exits.
        _ = self.control.shutdown(Shutdown::Both);
        let has_cleaned_up = self.process.wait().is_ok_and(|status| status.success());
        if let Some(program) = self.program.filter(|_| !has_cleaned_up) {
            server::signal(-program, libc::SIGKILL);
        }
    }
}
