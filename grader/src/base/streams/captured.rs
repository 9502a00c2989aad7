//! Holds what a program prints, in bounded memory.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

use super::content::Content;

const MOST_IN_MEMORY: usize = 1 << 20;

/// All of an output: in memory while it is small, then in a file.
pub struct Captured {
    bytes: Vec<u8>,
    file: Option<NamedTempFile>,
    length: u64,
    spill_folder: PathBuf,
}

impl Captured {
    pub fn new(spill_folder: &Path) -> Self {
        Self {
            bytes: Vec::new(),
            file: None,

            length: 0,
            spill_folder: spill_folder.to_owned(),
        }
    }

    /// Takes over a file that a program wrote, which is moved, not copied.
    pub fn adopt(path: &Path, spill_folder: &Path) -> io::Result<Self> {
        let place: TempPath = NamedTempFile::new_in(spill_folder)?.into_temp_path();
        // Renaming onto an existing file would make ext4 flush the data first.
        fs::remove_file(&place)?;
        fs::rename(path, &place)?;
        let file = File::open(&place)?;
        Ok(Self {
            length: file.metadata()?.len(),
            file: Some(NamedTempFile::from_parts(file, place)),
            ..Self::new(spill_folder)
        })
    }

    pub fn push(&mut self, chunk: &[u8]) -> io::Result<()> {
        self.length += chunk.len() as u64;
        if self.file.is_none() && self.bytes.len() + chunk.len() <= MOST_IN_MEMORY {
            self.bytes.extend_from_slice(chunk);
            return Ok(());
        }
        self.file()?.write_all(chunk)
    }

    /// An empty capture that spills into the same folder.
    pub fn sibling(&self) -> Self {
        Self::new(&self.spill_folder)
    }

    pub fn clear(&mut self) {
        *self = self.sibling();
    }

    pub fn len(&self) -> u64 {
        self.length
    }

    pub fn content(&self) -> Content<'_> {
        match &self.file {
            Some(file) => Content::file(file.path()),
            None => Content::bytes(&self.bytes),
        }
    }

    /// The path of a file with this content. The file lasts as long as the capture does.
    pub fn path(&mut self) -> io::Result<&Path> {
        Ok(self.file()?.path())
    }

    pub fn keep(&mut self, destination: &Path) -> io::Result<()> {
        fs::create_dir_all(destination.parent().unwrap_or(destination))?;
        _ = fs::remove_file(destination);
        fs::hard_link(self.path()?, destination)
            .or_else(|_| fs::copy(self.path()?, destination).map(drop))
    }

    fn file(&mut self) -> io::Result<&mut NamedTempFile> {
        let file = match self.file.take() {
            Some(file) => file,
            None => {
                let mut file = NamedTempFile::new_in(&self.spill_folder)?;
                file.write_all(&std::mem::take(&mut self.bytes))?;
                file
            }
        };
        Ok(self.file.insert(file))
    }
}
