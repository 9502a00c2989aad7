//! Edits a TOML file and keeps the rest of it as the user saved it.

use std::path::Path;

use anyhow::{Result, anyhow};
use toml_edit::{DocumentMut, Item, Table};

use crate::base::text;

const BOM: &str = "\u{feff}";

pub struct TomlFile {
    pub document: DocumentMut,
    has_bom: bool,
    has_crlf: bool,
}

impl TomlFile {
    /// Reads `path`, or starts from `initial` if there is no such file.
    pub fn open(path: &Path, initial: &str) -> Result<Self> {
        let (text, has_bom) = match path.exists() {
            true => (
                text::read(path)?,
                std::fs::read(path)?.starts_with(BOM.as_bytes()),
            ),
            false => (initial.to_owned(), false),
        };
        let document = text.parse().map_err(|error: toml_edit::TomlError| {
            let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start)];
            let line = 1 + memchr::memchr_iter(b'\n', before).count();
            let cause = text::printable_line(error.message());
            anyhow!("{}:{line}: {cause}", path.display())
        })?;
        Ok(Self {
            document,
            has_bom,
            has_crlf: text.contains("\r\n"),
        })
    }

    pub fn get(&self, keys: &[&str]) -> Option<&Item> {
        (keys.iter()).try_fold(self.document.as_item(), |item, key| item.get(key))
    }

    /// Sets `table` to come last once it is inserted, below any comments that end the file.
    pub fn place_last(&mut self, table: &mut Table) {
        let is_empty = self.document.to_string().is_empty();
        let comments = self.document.trailing().as_str().unwrap_or_default();
        let gap = match comments.trim_end() {
            "" if is_empty => String::new(),
            "" => "\n".to_owned(),
            comments => format!("{comments}\n\n"),
        };
        table.decor_mut().set_prefix(gap);
        table.set_position(Some(isize::MAX));
        self.document.set_trailing("");
    }

    pub fn to_text(&self) -> String {
        let bom = if self.has_bom { BOM } else { "" };
        let text = format!("{bom}{}", self.document);
        match self.has_crlf {
            true => text.replace("\r\n", "\n").replace('\n', "\r\n"),
            false => text,
        }
    }
}
