//! Case files as a solution and a checker see them, however an editor saved them.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

/// Streams a file as UTF-8 with LF: drops a byte order mark, decodes UTF-16 if the mark announces
/// it, and turns CRLF into LF. Every other byte, valid or not, passes untouched.
pub fn text<'a>(mut file: impl BufRead + 'a) -> io::Result<impl Read + 'a> {
    // The decoder costs a zeroed buffer, so only a file that may start with a mark gets one.
    let text: Box<dyn BufRead> = if let [0xef | 0xfe | 0xff, ..] = file.fill_buf()? {
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.utf8_passthru(true).strip_bom(true);
        Box::new(BufReader::new(decoder.build(file)))
    } else {
        Box::new(file)
    };
    Ok(Newlines {
        text,
        spelling: *b"\r\n",
    })
}

/// Reads `text` with LF in place of each `spelling`.
pub struct Newlines<R> {
    pub text: R,
    pub spelling: [u8; 2],
}

impl<R: BufRead> Read for Newlines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let [first, second] = self.spelling;
        let filled = self.text.read(buffer)?;
        let (mut kept, mut next) = (0, 0);
        while let Some(distance) = memchr::memchr(first, &buffer[next..filled]) {
            buffer.copy_within(next..=next + distance, kept);
            kept += distance + 1;
            next += distance + 1;
            if next < filled && buffer[next] == second {
                buffer[kept - 1] = b'\n';
                next += 1;
            } else if next == filled && self.text.fill_buf()?.first() == Some(&second) {
                buffer[kept - 1] = b'\n';
                self.text.consume(1);
            }
        }
        if kept < next {
            buffer.copy_within(next..filled, kept);
        }
        Ok(kept + filled - next)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(saved: &[u8], step: usize) -> Vec<u8> {
        let mut reader = text(BufReader::new(saved)).unwrap();
        let (mut text, mut buffer) = (Vec::new(), vec![0; step]);
        while let count @ 1.. = reader.read(&mut buffer).unwrap() {
            text.extend(&buffer[..count]);
        }
        text
    }

    #[track_caller]
    fn assert_reads(saved: &[u8], plain: &[u8]) {
        for step in [1, 2, 3, 5, 1 << 16] {
            assert_eq!(read(saved, step), plain, "{step} bytes at a time");
        }
    }

    #[test]
    fn only_a_return_before_a_newline_is_dropped() {
        assert_reads(b"\r\na\r\n\r\nb\rc\r\r\nd\r", b"\na\n\nb\rc\r\nd\r");
        assert_reads(&b"1\r\n".repeat(30_000), &b"1\n".repeat(30_000));
    }

    #[test]
    fn other_bytes_are_untouched() {
        let texts: [&[u8]; 5] = [b"", b"\xff", b"\xef\xbb", b"\xfe\0\xc3", b"a\xef\xbb\xbf"];
        for text in texts {
            assert_reads(text, text);
        }
    }

    #[test]
    fn a_utf8_mark_is_dropped() {
        assert_reads(b"\xef\xbb\xbf1\xff\r\n", b"1\xff\n");
        assert_reads(b"\xef\xbb\xbf", b"");
    }

    #[test]
    fn utf16_is_decoded() {
        for text in [String::new(), "é 🚀\r\n".repeat(3000)] {
            for order in [u16::to_le_bytes, u16::to_be_bytes] {
                let units = [0xfeff].into_iter().chain(text.encode_utf16());
                let saved: Vec<u8> = units.flat_map(order).collect();
                assert_reads(&saved, text.replace('\r', "").as_bytes());
            }
        }
    }
}
