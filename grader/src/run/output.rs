//! What a program printed, for any number of readers.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;

#[derive(Clone, Copy, Debug)]
pub enum Output<'a> {
    Bytes(&'a [u8]),
    /// Read from its start. Its cursor is neither used nor moved.
    File(&'a File),
}

impl<'a> Output<'a> {
    pub fn reader(self) -> Box<dyn Read + 'a> {
        match self {
            Self::Bytes(bytes) => Box::new(bytes),
            Self::File(file) => Box::new(ReadAt { file, offset: 0 }),
        }
    }
}

struct ReadAt<'a> {
    file: &'a File,
    offset: u64,
}

impl Read for ReadAt<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read_at(buffer, self.offset)?;
        self.offset += count as u64;
        Ok(count)
    }
}
