//! Edits a TOML file and keeps the rest of it as the user saved it.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use toml_edit::{DocumentMut, Item};

use crate::text;

pub const JUDGE_TOML: &str = "judge.toml";

pub struct Settings {
    pub document: DocumentMut,
    path: PathBuf,
}

impl Settings {
    /// Reads `path`, or starts from `initial` if there is no such file.
    pub fn open(path: &Path, initial: &str) -> Result<Self> {
        let text = match path.exists() {
            true => text::read(path)?,
            false => initial.to_owned(),
        };
        let document = text.parse().map_err(|error: toml_edit::TomlError| {
            let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start)];
            let line = 1 + memchr::memchr_iter(b'\n', before).count();
            let cause = text::printable_line(error.message());
            anyhow!("{}:{line}: {cause}", path.display())
        })?;
        Ok(Self {
            document,
            path: path.to_owned(),
        })
    }

    /// A value in judge.toml's table for `task`.
    pub fn task_setting(&self, task: &str, key: &str) -> Option<&Item> {
        self.document.get("tasks")?.get(task)?.get(key)
    }
}
