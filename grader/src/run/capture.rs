//! Holds what a program prints, in bounded memory.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

use super::Output;

const MOST_IN_MEMORY: usize = 1 << 20;

/// All of an output: in memory while it is small, then in a file.
pub struct Captured {
    bytes: Vec<u8>,
    file: Option<NamedTempFile>,
    /// Backs [`Self::own_path`].
    in_memory: Option<File>,
    length: u64,
    spill_folder: PathBuf,
}

impl Captured {
    pub fn new(spill_folder: &Path) -> Self {
        Self {
            bytes: Vec::new(),
            file: None,
            in_memory: None,
            length: 0,
            spill_folder: spill_folder.to_owned(),
        }
    }

    /// Replaces the content with a file that the program wrote, which is moved, not copied.
    pub fn adopt(&mut self, path: &Path) -> io::Result<()> {
        let place: TempPath = NamedTempFile::new_in(&self.spill_folder)?.into_temp_path();
        // Renaming onto an existing file would make ext4 flush the data first.
        fs::remove_file(&place)?;
        fs::rename(path, &place)?;
        fs::set_permissions(&place, fs::Permissions::from_mode(0o644))?;
        let file = File::open(&place)?;
        self.length = file.metadata()?.len();
        self.file = Some(NamedTempFile::from_parts(file, place));
        Ok(())
    }

    pub fn push(&mut self, chunk: &[u8]) -> io::Result<()> {
        self.length += chunk.len() as u64;
        if self.file.is_none() && self.bytes.len() + chunk.len() <= MOST_IN_MEMORY {
            self.bytes.extend_from_slice(chunk);
            return Ok(());
        }
        self.file()?.write_all(chunk)
    }

    pub fn clear(&mut self) {
        *self = Self::new(&self.spill_folder);
    }

    pub fn len(&self) -> u64 {
        self.length
    }

    pub fn output(&self) -> Output<'_> {
        self.file
            .as_ref()
            .map_or(Output::Bytes(&self.bytes), |file| {
                Output::File(file.as_file())
            })
    }

    pub fn reader(&self) -> impl Read {
        self.output().reader()
    }

    /// At most `most` bytes from the start.
    pub fn head(&self, most: usize) -> io::Result<Vec<u8>> {
        let mut head = Vec::new();
        self.reader().take(most as u64).read_to_end(&mut head)?;
        Ok(head)
    }

    /// The path of a file with this content, which lasts as long as this does.
    pub fn path(&mut self) -> io::Result<&Path> {
        Ok(self.file()?.path())
    }

    /// As [`Self::path`], for the grader alone to open. That spares a small output the disk.
    pub fn own_path(&mut self) -> io::Result<PathBuf> {
        if self.file.is_some() {
            return self.path().map(Path::to_owned);
        }
        let (file, path) = crate::sys::file_in_memory(&self.bytes[..])?;
        self.in_memory = Some(file);
        Ok(path)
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

/// The start and the end of a stream.
#[derive(Default)]
pub struct Log {
    head: Vec<u8>,
    tail: Vec<u8>,
    length: u64,
}

impl Log {
    const KEPT: usize = 8 << 10;

    pub fn push(&mut self, chunk: &[u8]) {
        self.length += chunk.len() as u64;
        self.head
            .extend_from_slice(&chunk[..chunk.len().min(Self::KEPT - self.head.len())]);
        self.tail
            .extend_from_slice(&chunk[chunk.len().saturating_sub(Self::KEPT)..]);
        if self.tail.len() > 2 * Self::KEPT {
            self.tail.drain(..self.tail.len() - Self::KEPT);
        }
    }

    pub fn len(&self) -> u64 {
        self.length
    }

    pub fn contains(&self, needle: &str) -> bool {
        [&self.head, &self.tail]
            .iter()
            .any(|part| memchr::memmem::find(part, needle.as_bytes()).is_some())
    }

    /// The first kept line that holds one of the needles.
    pub fn line_with(&self, needles: &[&str]) -> Option<String> {
        let holds = |line: &&[u8]| {
            needles
                .iter()
                .any(|needle| memchr::memmem::find(line, needle.as_bytes()).is_some())
        };
        let mut lines = [&self.head, &self.tail]
            .into_iter()
            .flat_map(|part| part.split(|&byte| byte == b'\n'));
        lines.find(holds).map(|line| Self::show(&[line]))
    }

    pub fn first_lines(&self, most: usize) -> String {
        let lines: Vec<_> = self
            .head
            .trim_ascii()
            .split(|&byte| byte == b'\n')
            .collect();
        let shown = Self::show(&lines[..most.min(lines.len())]);
        if lines.len() > most || self.length > self.head.len() as u64 {
            shown + "\n[...]"
        } else {
            shown
        }
    }

    pub fn last_lines(&self, most: usize) -> String {
        let lines: Vec<_> = self
            .tail
            .trim_ascii()
            .split(|&byte| byte == b'\n')
            .collect();
        let shown = Self::show(&lines[lines.len().saturating_sub(most)..]);
        let is_cut = lines.len() > most || self.length > self.tail.len() as u64;
        if is_cut {
            format!("[...]\n{shown}")
        } else {
            shown
        }
    }

    fn show(lines: &[&[u8]]) -> String {
        let lines: Vec<_> = lines
            .iter()
            .map(|line| crate::text::clipped(line.trim_ascii_end(), 400))
            .collect();
        lines.join("\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_keeps_both_ends_of_a_flood() {
        let mut log = Log::default();
        (0..100_000).for_each(|number| log.push(format!("{number}\n").as_bytes()));
        assert_eq!(log.first_lines(2), "0\n1\n[...]");
        assert_eq!(log.last_lines(2), "[...]\n99998\n99999");
        assert!(log.head.len() + log.tail.len() <= 3 * Log::KEPT);
    }
}
