//! Puts a failing input where the user can get at it.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{Failure, Rig, digest};
use crate::files::write_atomically;
use crate::run::Captured;

pub enum Kept {
    /// A new case of the task, by name.
    Case(String),
    /// With no answer to trust, just the input. The path is from the root.
    Input(String),
}

impl Rig<'_> {
    pub fn keep(&self, failure: &Failure) -> Result<Kept> {
        let Some(answer) = failure.answer.as_ref().filter(|_| self.reference.is_some()) else {
            return self.keep_input(&failure.input).map(Kept::Input);
        };
        // The name comes from the input, so finding it again adds nothing.
        let name = format!("stress-{}", &digest(&failure.input)?[..8]);
        let folder = self.pipeline.project.cases_folder(&self.task.name);
        // The answer goes first, since a watching grader would stop at an input that has none.
        for (extension, content) in [("out", &answer.output), ("in", &failure.input)] {
            let path = folder.join(format!("{name}.{extension}"));
            if !path.exists() {
                write(path, content)?;
            }
        }
        Ok(Kept::Case(name))
    }

    /// Returns its path from the root.
    pub(super) fn keep_input(&self, input: &Captured) -> Result<String> {
        let folder = self.pipeline.workspace.folder().join("outputs");
        let path = folder.join(&self.task.name).join("stress.in");
        let shown = self.pipeline.shown(&path);
        write(path, input).map(|()| shown)
    }
}

fn write(path: PathBuf, content: &Captured) -> Result<()> {
    write_atomically(&path, &content.head(usize::MAX)?)
        .with_context(|| format!("cannot write {}", path.display()))
}
