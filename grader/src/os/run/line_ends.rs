//! Undoes the C library's text mode on Windows, which writes each `\n` as `\r\n`. The output is then
//! what the same program writes on a judge that runs Linux.

use std::io;

use crate::base::streams::Captured;

#[derive(Default)]
pub struct LineEnds {
    /// The last piece ended in `\r`, and what follows that is not known yet.
    pub holds_return: bool,
}

/// What one read gave. A piece can be empty without being the last.
pub struct Piece {
    pub length: usize,
    pub is_last: bool,
}

impl Piece {
    pub fn whole(length: usize) -> Self {
        let is_last = length == 0;
        Self { length, is_last }
    }
}

impl LineEnds {
    /// Calls `read` once, and leaves what is to be kept at the start of `buffer`.
    pub fn read(
        &mut self,
        buffer: &mut [u8],
        read: impl FnOnce(&mut [u8]) -> io::Result<usize>,
    ) -> io::Result<Piece> {
        let held = usize::from(self.holds_return);
        buffer[..held].fill(b'\r');
        let added = read(&mut buffer[held..])?;
        self.holds_return = added > 0 && buffer[held + added - 1] == b'\r';
        let end = held + added - usize::from(self.holds_return);
        let (mut length, mut next) = (0, 0);
        while next < end {
            let line = memchr::memchr(b'\r', &buffer[next..end]).map_or(end, |at| next + at + 1);
            let is_crlf = line < end && buffer[line] == b'\n';
            let kept = next..line - usize::from(is_crlf);
            buffer.copy_within(kept.clone(), length);
            (length, next) = (length + kept.len(), line);
        }
        let is_last = added == 0;
        Ok(Piece { length, is_last })
    }
}

pub fn of_file(file: &Captured) -> io::Result<Captured> {
    let (mut reader, mut kept) = (file.content().open()?, file.sibling());
    let (mut ends, mut buffer) = (LineEnds::default(), vec![0; 64 << 10]);
    loop {
        let piece = ends.read(&mut buffer, |room| reader.read(room))?;
        kept.push(&buffer[..piece.length])?;
        if piece.is_last {
            return Ok(kept);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    #[test]
    fn only_a_return_before_a_new_line_goes_however_the_output_is_cut() {
        for size in 2..20 {
            let (mut ends, mut kept) = (super::LineEnds::default(), Vec::new());
            let (mut output, mut buffer) = (&b"\r\na\rb\r\r\n\n\r\n\r"[..], vec![0; size]);
            loop {
                let piece = ends.read(&mut buffer, |room| output.read(room)).unwrap();
                kept.extend_from_slice(&buffer[..piece.length]);
                if piece.is_last {
                    break;
                }
            }
            assert_eq!(kept, b"\na\rb\r\n\n\n\r", "in pieces of {size}");
        }
    }
}
