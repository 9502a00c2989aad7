//! A program gets no terminal of its own here, so a live run always has pipes.

use std::io::{self, PipeReader, PipeWriter};
use std::os::windows::io::OwnedHandle;
use std::path::Path;

/// No value of this type can exist.
pub enum Terminal {}

impl Terminal {
    pub fn open(_takes_keys: bool) -> io::Result<Option<Self>> {
        Ok(None)
    }

    pub fn path(&self) -> &Path {
        match *self {}
    }

    pub fn input(&self) -> io::Result<OwnedHandle> {
        match *self {}
    }

    pub fn output(&self) -> io::Result<(PipeReader, PipeWriter)> {
        match *self {}
    }

    pub fn typist(&self) -> io::Result<fn()> {
        match *self {}
    }

    pub fn let_go(&mut self) {}

    pub fn follow_size(&self) {}
}
