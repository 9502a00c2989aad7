//! Lets a program's output onto a terminal as it comes, as text and colours only. A terminal answers
//! some other sequences as if a person had typed, and the shell would read those answers.

use crate::base::text::printable;

const ESCAPE: u8 = 0x1b;
const LONGEST_COLOUR: usize = 64;

#[derive(Default)]
pub struct Screen {
    /// The start of a character or a colour, whose end is yet to come.
    held: Vec<u8>,
    has_colour: bool,
    is_in_line: bool,
}

impl Screen {
    pub fn pass(&mut self, chunk: &[u8]) -> String {
        let bytes = [&std::mem::take(&mut self.held), chunk].concat();
        let (mut rest, mut shown) = (&bytes[..], String::new());
        while !rest.is_empty() {
            let plain =
                memchr::memchr2(ESCAPE, b'\r', rest).unwrap_or_else(|| whole_characters(rest));
            let length = match rest {
                _ if plain > 0 => Some(plain),
                [ESCAPE, ..] => colour_length(rest),
                [b'\r', ..] => Some(1),
                _ => None,
            };
            let Some((piece, after)) = length.map(|length| rest.split_at(length)) else {
                break;
            };
            let is_colour = piece.len() > 1 && piece[0] == ESCAPE;
            match is_colour || piece == b"\r" {
                true => shown += &String::from_utf8_lossy(piece),
                false => shown += &printable(piece),
            }
            self.has_colour |= is_colour;
            self.is_in_line = if is_colour {
                self.is_in_line
            } else {
                !piece.ends_with(b"\n")
            };
            rest = after;
        }
        self.held = rest.to_vec();
        shown
    }

    /// The text that leaves the terminal at the start of a line, in its own colours.
    pub fn finish(self) -> String {
        let reset = if self.has_colour { "\x1b[0m" } else { "" };
        let end = if self.is_in_line || !self.held.is_empty() {
            "\n"
        } else {
            ""
        };
        printable(self.held) + reset + end
    }
}

fn whole_characters(bytes: &[u8]) -> usize {
    let last = bytes
        .utf8_chunks()
        .last()
        .map_or(&[][..], |chunk| chunk.invalid());
    let is_unfinished = str::from_utf8(last).is_err_and(|error| error.error_len().is_none());
    bytes.len() - if is_unfinished { last.len() } else { 0 }
}

/// The length is 1 where the escape starts no colour, and `None` where it is too early to tell.
fn colour_length(bytes: &[u8]) -> Option<usize> {
    if *bytes.get(1)? != b'[' {
        return Some(1);
    }
    let numbers = bytes[2..].iter().take(LONGEST_COLOUR);
    let end = 2 + numbers
        .take_while(|byte| matches!(byte, b'0'..=b';'))
        .count();
    Some(if *bytes.get(end)? == b'm' { end + 1 } else { 1 })
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_text_and_colours_pass_however_they_are_cut() {
        let output = "é\x1b[1;31m🚀\r\x1b[6n\x1b]52;c;?\x07\u{9b}\x05\n\x1b[".as_bytes();
        for step in [1, 2, 3, 100] {
            let mut screen = super::Screen::default();
            let shown = String::from_iter(output.chunks(step).map(|chunk| screen.pass(chunk)));
            assert_eq!(
                shown + &screen.finish(),
                "é\x1b[1;31m🚀\r\\x1b[6n\\x1b]52;c;?\\x07\\u{9b}\\x05\n\\x1b[\x1b[0m\n"
            );
        }
    }
}
