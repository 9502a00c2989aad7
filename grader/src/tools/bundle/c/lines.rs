//! Splits C or C++ into the preprocessor's lines. It works on bytes, since sources in old code
//! pages must come out as they went in.

/// A line with its continuations, and with all of any comment or raw string that starts in it.
#[derive(Default)]
pub struct Line {
    /// As it was written, with its newline.
    pub text: Vec<u8>,
    /// Without its comments, its continuations and the blanks around it.
    pub code: Vec<u8>,
}

pub struct Directive {
    pub name: String,
    pub operand: String,
}

impl Line {
    pub fn directive(&self) -> Option<Directive> {
        let rest = String::from_utf8_lossy(self.code.strip_prefix(b"#")?);
        let (name, operand) = first_word(rest.trim_start());
        Some(Directive {
            name: name.to_owned(),
            operand: operand.to_owned(),
        })
    }
}

/// The name that the text starts with, and what follows it.
pub fn first_word(text: &str) -> (&str, &str) {
    let end = text.bytes().position(|byte| !is_in_word(byte));
    let (word, rest) = text.split_at(end.unwrap_or(text.len()));
    (word, rest.trim())
}

pub fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

pub fn split(mut source: &[u8]) -> Vec<Line> {
    let mut lines = Vec::new();
    while !source.is_empty() {
        let (mut code, mut at) = (Vec::new(), 0);
        while source.get(at).is_some_and(|&byte| byte != b'\n') {
            let rest = &source[at..];
            let (length, stand_in): (_, Option<&[u8]>) = match rest {
                _ if continuation(rest) > 0 => (continuation(rest), Some(b"")),
                [b'/', b'/', ..] => (through(rest, None), Some(b"")),
                [b'/', b'*', inside @ ..] => (2 + past(inside, b"*/"), Some(b" ")),
                [b' ' | b'\t', ..] if code.is_empty() => (1, Some(b"")),
                [quote @ (b'"' | b'\''), ..] => (through(rest, Some(*quote)), None),
                [b'<', ..] if is_include(&code) => (through(rest, Some(b'>')), None),
                [b'0'..=b'9', ..] => (number(rest), None),
                _ => (word(rest).max(1), None),
            };
            code.extend(stand_in.unwrap_or(&rest[..length]));
            at += length;
        }
        let mut text = [&source[..at], b"\n"].concat();
        // A backslash at the very end must not join the line to the next file's first.
        if at == source.len() && text.trim_ascii_end().ends_with(b"\\") {
            text.push(b'\n');
        }
        let code = code.trim_ascii().to_vec();
        lines.push(Line { text, code });
        source = source.get(at + 1..).unwrap_or_default();
    }
    lines
}

/// The length of a backslash that ends a line, or 0. Compilers allow blanks after it.
fn continuation(text: &[u8]) -> usize {
    let [b'\\', rest @ ..] = text else { return 0 };
    let blanks = rest.iter().take_while(|byte| b" \t".contains(byte)).count();
    match rest.get(blanks) {
        Some(b'\n') => blanks + 2,
        _ => 0,
    }
}

/// The length of a literal up to `closing`, or to the end of its line.
fn through(text: &[u8], closing: Option<u8>) -> usize {
    let mut at = 1;
    while let Some(&byte) = text.get(at).filter(|&&byte| byte != b'\n') {
        at += match continuation(&text[at..]) {
            0 if Some(byte) == closing => return at + 1,
            0 if byte == b'\\' && closing.is_some() => 2,
            length => length.max(1),
        };
    }
    at.min(text.len())
}

fn past(text: &[u8], end: &[u8]) -> usize {
    memchr::memmem::find(text, end).map_or(text.len(), |at| at + end.len())
}

/// An apostrophe in a number only separates its digits.
fn number(text: &[u8]) -> usize {
    let goes_on = |at: usize| text.get(at).copied().is_some_and(is_in_word);
    let ends = |&at: &usize| !(goes_on(at) || text[at] == b'\'' && goes_on(at + 1));
    (0..text.len()).find(ends).unwrap_or(text.len())
}

/// The length of a name, with the raw string that it may start.
fn word(text: &[u8]) -> usize {
    const LONGEST_DELIMITER: usize = 16;
    let length = text.iter().take_while(|&&byte| is_in_word(byte)).count();
    if let (b"R" | b"LR" | b"uR" | b"UR" | b"u8R", [b'"', rest @ ..]) = text.split_at(length)
        && let Some(open) = (rest.iter().take(LONGEST_DELIMITER + 1)).position(|&own| own == b'(')
    {
        return length + 1 + past(rest, &[b")", &rest[..open], b"\""].concat());
    }
    length
}

fn is_include(code: &[u8]) -> bool {
    (code.trim_ascii().strip_prefix(b"#")).is_some_and(|rest| rest.trim_ascii() == b"include")
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_true_directives_are_found() {
        let source = br##"/* #include "no"
#include "no" */
// continued \
#include "no"
auto raw = R"x(
#include "no" )" )x"; int n = 1'000; char c = '"'; /*
#include "no" */
const char *s = "/* \" \
#include \"no\"";
#error don't
/* a */ # /* b */ include \
  "one" // c
#include<two//three>"##;
        let lines = super::split(source);
        let directives = lines.iter().filter_map(super::Line::directive);
        let operands = Vec::from_iter(directives.map(|own| own.operand));
        assert_eq!(operands, ["don't", "\"one\"", "<two//three>"]);
        let whole = Vec::from_iter(lines.into_iter().flat_map(|line| line.text));
        assert_eq!(whole, [&source[..], b"\n"].concat());
    }
}
