//! The portable back end: POSIX calls, and no sandbox.
//!
//! Memory is held to its limit by looking, since under RLIMIT_AS a hog would look like a crash.

mod sentinel;
mod server;
mod untraced;

use std::fs::{self, File};
use std::io;
use std::os::fd::BorrowedFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::launcher::LauncherProcess;
use super::launcher::wire::Reply;
use super::limits::Rlimits;
use super::{Backend, NAMED_INPUT_FD, Unavailable, kernel};
use crate::base::streams::Content;
use crate::os::run::{self, Event, Launch};
pub use server::serve_if_launcher;
pub use untraced::Untraced;

pub fn backend(Unavailable(why): Unavailable) -> Result<Backend> {
    let grader = std::env::current_exe();
    let grader = grader.with_context(|| format!("{why}, and grader cannot find itself"))?;
    Ok(Backend::without_sandbox(
        &why,
        Arc::new(move |_| Ok(Box::new(PortableLauncher::start(&grader)?))),
    ))
}

struct PortableLauncher {
    connection: LauncherProcess,
    /// The id of the program that is running, and of its process group.
    program: Option<i32>,
}

impl PortableLauncher {
    fn start(grader: &Path) -> Result<Self> {
        Ok(Self {
            connection: LauncherProcess::start(grader, server::ROLE, Stdio::null())?,
            program: None,
        })
    }

    fn pid(&self) -> i32 {
        self.connection.process.id() as i32
    }
}

impl run::Launcher for PortableLauncher {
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
            // On macOS, opening a descriptor's path does not rewind it, so this path serves only a
            // stream.
            false => format!("{}/{NAMED_INPUT_FD}", kernel::OPEN_DESCRIPTORS).into(),
        })
    }

    fn launch(&mut self, launch: &Launch) -> Result<()> {
        self.connection
            .launch(launch, Rlimits::new(&launch.job.limits), None)
    }

    fn kill(&self) -> Result<()> {
        self.connection.kill()
    }

    fn events(&self) -> BorrowedFd<'_> {
        self.connection.socket()
    }

    fn next_event(&mut self) -> Result<Option<Event>> {
        Ok(Some(match self.connection.receive()?.0 {
            Reply::Running { program, sentinel } => {
                self.program = Some(program);
                Event::Running(Box::new(kernel::probe(program, self.pid(), sentinel)))
            }
            Reply::Ended(ending) => {
                self.program = None;
                Event::Ended(ending)
            }
            Reply::Failed(errno) => return Err(io::Error::from_raw_os_error(errno).into()),
            _ => return Ok(None),
        }))
    }

    fn reaps_all(&self) -> bool {
        false
    }

    fn written(&mut self) -> Result<u64> {
        Ok(kernel::written(self.pid()))
    }
}

impl Drop for PortableLauncher {
    fn drop(&mut self) {
        let has_cleaned_up = self.connection.close();
        if let Some(program) = self.program.filter(|_| !has_cleaned_up) {
            server::signal(-program, libc::SIGKILL);
        }
    }
}
