//! A platform that starts no process, so that the engine can be tested quickly and exactly.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

#[cfg(unix)]
pub use std::os::unix::fs::symlink;
#[cfg(windows)]
pub use std::os::windows::fs::symlink_file as symlink;

use super::{Abilities, Dialogue, Execution, Job, Live, Platform, Status, Worker};
use crate::base::streams::{Captured, Log};
use crate::base::terms::{MIB, Role};

/// Decides how a run goes, from the name of its program's source file and its input.
type Script = dyn Fn(&str, &str) -> Result<Execution> + Send + Sync;

#[derive(Clone)]
pub struct Fake {
    script: Arc<Script>,
    folder: PathBuf,
}

impl Fake {
    pub fn new(script: impl Fn(&str, &str) -> Result<Execution> + Send + Sync + 'static) -> Self {
        let (script, folder) = (Arc::new(script), PathBuf::new());
        Self { script, folder }
    }
}

/// A quick, small run that prints this and exits with 0.
pub fn printing(output: &str) -> Execution {
    let mut stdout = Captured::new(&std::env::temp_dir());
    stdout.push(output.as_bytes()).unwrap();
    let time = Duration::from_millis(1);
    Execution {
        cpu: time,
        wall: time,
        counted_wall: time,
        peak_memory: MIB,
        ..Execution::of_output(stdout)
    }
}

impl Platform for Fake {
    fn abilities(&self) -> Abilities {
        Abilities {
            confines: true,
            can_trace: true,
            limits_stack: true,
            memory: 4096 * MIB,
            largest_stack: 2048 * MIB,
            most_jobs: 8,
            ..Abilities::default()
        }
    }

    fn worker(&self, folder: &Path, _: usize) -> Result<Box<dyn Worker>> {
        Ok(Box::new(Self {
            folder: folder.to_owned(),
            ..self.clone()
        }))
    }
}

impl Worker for Fake {
    fn run(&mut self, job: &Job) -> Result<Execution> {
        let name = Path::new(&job.args[1]).file_name().unwrap_or_default();
        let input = job.input.map(|input| input.content.head(usize::MAX));
        let input = String::from_utf8(input.transpose()?.unwrap_or_default())?;
        // Nobody types at a fake run, and nobody reads its live output.
        let is_given = job.live.is_none_or(|live| live == Live::Output);
        let mut run = (self.script)(&name.to_string_lossy(), if is_given { &input } else { "" })?;
        if job.live.is_some() {
            run.stdout.clear();
        }
        Ok(run)
    }

    fn converse(
        &mut self,
        solution: &Job,
        interactor: &Job,
        accepts: &dyn Fn(Status) -> bool,
    ) -> Result<Dialogue> {
        let (solution, interactor) = (self.run(solution)?, self.run(interactor)?);
        Ok(Dialogue {
            interactor_ended_first: !accepts(interactor.status),
            solution,
            interactor,
            transcript: Some(Log::default()),
        })
    }

    fn folder(&self, _: Role) -> &Path {
        &self.folder
    }

    fn take_file(&mut self, _: Role, _: &str) -> Result<Option<Captured>> {
        Ok(None)
    }
}
