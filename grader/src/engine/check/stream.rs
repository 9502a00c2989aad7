//! One side of a comparison, seen through a window that slides forward.

use std::io::{self, Read};

use super::scan::{is_continuation, span};
use crate::base::streams::Content;

/// How far back a stream can always go, and how far it can look ahead.
pub const HISTORY: usize = 4 << 10;
/// The buffer starts small, since most cases are small, and stops growing while it still fits in
/// cache.
const FIRST_BUFFER: usize = 512;
const LAST_BUFFER: usize = 128 << 10;

/// What lies before a point in the text.
#[derive(Clone, Copy, Default)]
pub struct TextPosition {
    pub bytes: u64,
    pub newlines: u64,
    /// The characters since the last newline.
    pub characters: u64,
}

impl TextPosition {
    pub fn after(mut self, mut text: &[u8]) -> Self {
        self.bytes += text.len() as u64;
        if let Some(last) = memchr::memrchr(b'\n', text) {
            self.newlines += memchr::memchr_iter(b'\n', text).count() as u64;
            self.characters = 0;
            text = &text[last + 1..];
        }
        self.characters += if text.is_ascii() {
            text.len()
        } else {
            text.iter().filter(|&&byte| !is_continuation(byte)).count()
        } as u64;
        self
    }

    /// Counts an unfinished last line too.
    pub fn lines(self) -> u64 {
        self.newlines + u64::from(self.characters > 0)
    }
}

pub struct Stream<'a> {
    reader: Box<dyn Read + 'a>,
    ended: bool,
    buffer: Vec<u8>,
    /// Where the buffer starts in the text.
    start: TextPosition,
    /// `buffer[next..filled]` is still to be compared.
    next: usize,
    filled: usize,
}

impl<'a> Stream<'a> {
    pub fn new(reader: Box<dyn Read + 'a>) -> Self {
        Self {
            reader,
            ended: false,
            buffer: vec![0; FIRST_BUFFER],
            start: TextPosition::default(),
            next: 0,
            filled: 0,
        }
    }

    /// What comes next: at least `count` bytes, unless the text ends sooner.
    #[inline]
    pub fn ahead(&mut self, count: usize) -> io::Result<&[u8]> {
        while self.filled - self.next < count && !self.ended {
            self.refill()?;
        }
        Ok(&self.buffer[self.next..self.filled])
    }

    pub fn peek(&mut self) -> io::Result<Option<u8>> {
        Ok(self.ahead(1)?.first().copied())
    }

    /// The byte just passed.
    pub fn previous(&self) -> Option<u8> {
        self.buffer[..self.next].last().copied()
    }

    /// Passes bytes that [`Self::ahead`] has shown.
    pub fn advance(&mut self, count: usize) {
        self.next += count;
    }

    /// Passes every byte up to the first that fails the test, and returns that byte.
    pub fn skip(&mut self, test: impl Fn(u8) -> bool + Copy) -> io::Result<Option<u8>> {
        loop {
            match span(self.ahead(1)?, test) {
                0 => return self.peek(),
                count => self.advance(count),
            }
        }
    }

    pub fn offset(&self) -> u64 {
        self.start.bytes + self.next as u64
    }

    pub fn place(&self) -> TextPosition {
        self.start.after(&self.buffer[..self.next])
    }

    /// Goes to `offset` or the end. Going back further than [`HISTORY`] reads `source` again.
    pub fn seek(&mut self, source: Content<'a>, offset: u64) -> io::Result<()> {
        if offset < self.start.bytes {
            *self = Self::new(source.open()?);
        }
        self.go_to(offset)
    }

    /// Reads to the end.
    pub fn finish(mut self) -> io::Result<TextPosition> {
        self.go_to(u64::MAX)?;
        Ok(self.place())
    }

    fn go_to(&mut self, offset: u64) -> io::Result<()> {
        loop {
            self.next = (offset - self.start.bytes).min(self.filled as u64) as usize;
            if self.offset() == offset || self.peek()?.is_none() {
                return Ok(());
            }
        }
    }

    #[cold]
    fn refill(&mut self) -> io::Result<()> {
        if self.filled > self.buffer.len() / 2 && self.buffer.len() < LAST_BUFFER {
            self.buffer.resize(self.buffer.len() * 4, 0);
        } else if self.filled > LAST_BUFFER / 2 {
            let forgotten = self.next.saturating_sub(HISTORY);
            self.start = self.start.after(&self.buffer[..forgotten]);
            self.buffer.copy_within(forgotten..self.filled, 0);
            self.next -= forgotten;
            self.filled -= forgotten;
        }
        let count = self.reader.read(&mut self.buffer[self.filled..])?;
        self.filled += count;
        self.ended = count == 0;
        Ok(())
    }
}
