//! Writes in a project, and keeps a record of it for the user.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::toml_file::TomlFile;
use crate::base::text::{printable_line, slashed};
use crate::store::write_atomically;

/// What happened to a path, which is relative to the root. A folder's path ends in a slash.
#[derive(Clone, Debug, PartialEq, Eq, derive_more::Display)]
pub enum Step {
    #[display("created {}", shown(_0))]
    Created(PathBuf),
    #[display("updated {}", shown(_0))]
    Updated(PathBuf),
    #[display("kept {}", shown(_0))]
    Kept(PathBuf),
}

fn shown(path: &Path) -> String {
    printable_line(slashed(path))
}

/// The methods take paths relative to the root.
pub struct ProjectWriter<'a> {
    pub root: &'a Path,
    pub steps: Vec<Step>,
}

impl<'a> ProjectWriter<'a> {
    pub fn new(root: &'a Path) -> Self {
        let steps = Vec::new();
        Self { root, steps }
    }

    /// Whether the name is taken, if only by a broken link.
    pub fn has(&self, path: &str) -> bool {
        self.root.join(path).symlink_metadata().is_ok()
    }

    pub fn keep(&mut self, path: &str) {
        self.steps.push(Step::Kept(path.into()));
    }

    pub fn create_folder(&mut self, path: &str) -> Result<()> {
        let step = if self.has(path) {
            Step::Kept
        } else {
            Step::Created
        };
        create_folders(&self.root.join(path))?;
        self.steps.push(step(path.into()));
        Ok(())
    }

    /// Writes a file, unless there is one.
    pub fn create(&mut self, path: &str, contents: &str) -> Result<()> {
        let full = self.root.join(path);
        create_folders(full.parent().unwrap_or(self.root))?;
        let written = File::create_new(&full).and_then(|mut file| {
            // Half a file would be kept by the next attempt.
            (file.write_all(contents.as_bytes())).inspect_err(|_| _ = fs::remove_file(&full))
        });
        match written {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => self.keep(path),
            written => {
                written.with_context(|| format!("cannot write {}", full.display()))?;
                self.steps.push(Step::Created(path.into()));
            }
        }
        Ok(())
    }

    /// Writes edited settings back to `path`.
    pub fn save(&mut self, path: &str, settings: &TomlFile) -> Result<()> {
        if !self.has(path) {
            return self.create(path, &settings.to_text());
        }
        let full = self.root.join(path);
        write_atomically(&full, settings.to_text().as_bytes())
            .with_context(|| format!("cannot write {}", full.display()))?;
        self.steps.push(Step::Updated(path.into()));
        Ok(())
    }
}

fn create_folders(path: &Path) -> Result<()> {
    fs::create_dir_all(path).with_context(|| format!("cannot create {}", path.display()))
}
