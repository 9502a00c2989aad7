//! Saves an input as one of the task's cases, or among the grader's own files.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::{Answer, Inputs, digest};
use crate::base::streams::Captured;
use crate::base::text::typed;
use crate::store::{OutputFolder, write_atomically};

/// A case that was added to the task.
pub struct SavedCase {
    pub name: String,
    pub input: PathBuf,
}

impl Inputs<'_> {
    /// The name is `kind` and a hash of the input, so saving an input again adds no case. It does
    /// replace the answer, since the reference may have been mended. A case that a person has edited
    /// is left alone, and the input takes the next name.
    pub fn save(&self, kind: &str, input: &Captured, answer: &Answer) -> Result<SavedCase> {
        let (home, workspace) = (&self.task.new_cases, self.engine.builder.workspace);
        let hash = u32::from_str_radix(&digest(input)?.to_string()[..8], 16)?;
        let name = |step: u32| match &home.owner {
            None => format!("{kind}-{:08x}", hash.wrapping_add(step)),
            // Beside a source, a test's name may hold only its owner, known words and one number.
            Some(owner) => format!("{owner}_{kind}_{}", (hash >> 8) + step),
        };
        let input = input.content().head(usize::MAX)?;
        let answer = answer.output().content().head(usize::MAX)?;
        for name in (0..1000).map(name) {
            let [input_path, answer_path, other_answer] =
                ["in", "out", "ans"].map(|ending| home.folder.join(format!("{name}.{ending}")));
            let may_answer =
                is_free_for(&answer_path, &answer) || workspace.has_written(&answer_path);
            if !is_free_for(&input_path, &input) || !may_answer || other_answer.exists() {
                continue;
            }
            // The answer goes first, since a watching grader would stop at an input that has none.
            write(&answer_path, &answer)?;
            workspace.note_written(&answer_path);
            if !input_path.exists() {
                write(&input_path, &input)?;
            }
            return Ok(SavedCase {
                name,
                input: input_path,
            });
        }
        bail!(
            "cannot save a case in {}, where all its names are taken",
            typed(&home.folder)
        )
    }

    /// Keeps an input that cannot be a case, until the task's next such input. Returns its path.
    pub fn keep(&self, input: &Captured) -> Result<PathBuf> {
        let workspace = self.engine.builder.workspace;
        let solution = self.task.solutions.first();
        let owner = solution.map_or(workspace.folder(), |solution| solution.source.path());
        let path = OutputFolder::new(workspace, &self.task.name)
            .place(workspace, owner, "stress.in")
            .context("cannot keep the input")?;
        write(&path, &input.content().head(usize::MAX)?).map(|()| path)
    }
}

/// Whether nothing has this name, or else a file with this very content.
fn is_free_for(path: &Path, content: &[u8]) -> bool {
    path.symlink_metadata().is_err()
        || path.is_file() && fs::read(path).is_ok_and(|old| old == content)
}

fn write(path: &Path, content: &[u8]) -> Result<()> {
    write_atomically(path, content).with_context(|| format!("cannot write {}", typed(path)))
}
