//! An input, an answer or an output, which can be read any number of times.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

#[derive(Clone, Copy, Debug)]
pub struct Content<'a> {
    origin: Storage<'a>,
    is_text: bool,
}

#[derive(Clone, Copy, Debug)]
enum Storage<'a> {
    Bytes(&'a [u8]),
    File(&'a Path),
}

impl<'a> Content<'a> {
    pub fn bytes(bytes: &'a [u8]) -> Self {
        let origin = Storage::Bytes(bytes);
        Self {
            origin,
            is_text: false,
        }
    }

    pub fn file(path: &'a Path) -> Self {
        let origin = Storage::File(path);
        Self {
            origin,
            is_text: false,
        }
    }

    /// Text is read as plain UTF-8 with LF, however it was saved. Anything else is untouched.
    pub fn text_if(self, is_text: bool) -> Self {
        Self { is_text, ..self }
    }

    /// The error names the file.
    pub fn open(self) -> io::Result<Box<dyn Read + 'a>> {
        let raw: Box<dyn Read> = match self.origin {
            Storage::Bytes(bytes) => Box::new(bytes),
            Storage::File(path) => Box::new(open_regular(path).map_err(|error| {
                io::Error::new(
                    error.kind(),
                    format!("cannot read {}: {error}", path.display()),
                )
            })?),
        };
        match self.is_text {
            true => Ok(Box::new(super::plain::text(BufReader::new(raw))?)),
            false => Ok(raw),
        }
    }

    pub fn contains(self, needle: &[u8]) -> io::Result<bool> {
        let (mut reader, mut window) = (self.open()?, Vec::new());
        while (&mut reader).take(1 << 16).read_to_end(&mut window)? > 0 {
            if memchr::memmem::find(&window, needle).is_some() {
                return Ok(true);
            }
            window.drain(..window.len().saturating_sub(needle.len()));
        }
        Ok(false)
    }

    /// At most `most` bytes from the start.
    pub fn head(self, most: usize) -> io::Result<Vec<u8>> {
        let mut head = Vec::new();
        self.open()?.take(most as u64).read_to_end(&mut head)?;
        Ok(head)
    }
}

/// To open a pipe may block for good, and a device may never end.
fn open_regular(path: &Path) -> io::Result<File> {
    match path.metadata()?.is_file() {
        true => File::open(path),
        false => Err(io::Error::other("it is not a regular file")),
    }
}
