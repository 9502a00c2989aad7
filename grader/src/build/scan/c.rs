//! Splits C or C++ into the preprocessor's lines. It works on bytes, since sources in old code
//! pages must come out as they went in.

pub const HAS_INCLUDE: &str = "__has_include";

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

pub struct Header {
    pub name: String,
    /// A name in quotes is also looked for beside the file that includes it.
    pub is_quoted: bool,
}

impl Header {
    fn at_start_of(operand: &str) -> Option<Self> {
        Some(Self {
            name: header_name(operand)?.to_owned(),
            is_quoted: operand.starts_with('"'),
        })
    }
}

/// The name in `"name"` or `<name>`.
pub fn header_name(operand: &str) -> Option<&str> {
    let closing = if operand.starts_with('<') { '>' } else { '"' };
    Some(operand.strip_prefix(['<', '"'])?.split_once(closing)?.0)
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

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

pub fn lines(mut source: &[u8]) -> impl Iterator<Item = Line> {
    std::iter::from_fn(move || {
        let line = (!source.is_empty()).then(|| first_line(source))?;
        source = source.get(line.text.len()..).unwrap_or_default();
        Some(line)
    })
}

/// The code alone, with a newline between its lines and no blanks around it.
pub fn without_comments(source: &str) -> String {
    let code = Vec::from_iter(lines(source.as_bytes()).map(|line| line.code));
    String::from_utf8_lossy(code.join(&b'\n').trim_ascii()).into_owned()
}

/// The headers that the source includes, or asks for with `__has_include`.
pub fn headers(source: &str) -> impl Iterator<Item = Header> {
    let directives = lines(source.as_bytes()).filter_map(|line| line.directive());
    directives.flat_map(|Directive { name, operand }| {
        let is_include = name == "include" || name == "include_next";
        let included = Header::at_start_of(&operand).filter(|_| is_include);
        let probes = operand.split(HAS_INCLUDE).skip(1).filter_map(|rest| {
            let rest = rest.trim_start_matches("_next");
            Header::at_start_of(rest.trim_start_matches([' ', '\t', '(']))
        });
        Vec::from_iter(included.into_iter().chain(probes))
    })
}

fn first_line(source: &[u8]) -> Line {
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
    Line { text, code }
}

/// The length of a backslash that ends a line, or 0. Compilers allow blanks after it.
fn continuation(text: &[u8]) -> usize {
    let [b'\\', rest @ ..] = text else { return 0 };
    let blanks = rest
        .iter()
        .take_while(|byte| b" \t\r".contains(byte))
        .count();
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
        && let Some(open) = (rest.iter().take(LONGEST_DELIMITER + 1)).position(|&byte| byte == b'(')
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
    fn headers_are_found_in_every_spelling() {
        let text = "#include<a>\n  # include \"include/b.h\" // c\n#include_next <d>\n\
            #if __has_include(<e>) && __has_include ( \"f\" )\n#include G\nint include(\"h\");\n\
            /* i */ #include \\\r\n <j>\r\n/*\n#include <k>\n*/";
        let names = Vec::from_iter(super::headers(text).map(|header| header.name));
        assert_eq!(names, ["a", "include/b.h", "d", "e", "f", "j"]);
    }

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
        let lines = Vec::from_iter(super::lines(source));
        let directives = lines.iter().filter_map(super::Line::directive);
        let operands = Vec::from_iter(directives.map(|directive| directive.operand));
        assert_eq!(operands, ["don't", "\"one\"", "<two//three>"]);
        let whole = Vec::from_iter(lines.into_iter().flat_map(|line| line.text));
        assert_eq!(whole, [&source[..], b"\n"].concat());
    }
}
