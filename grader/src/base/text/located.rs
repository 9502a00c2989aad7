//! Lines that start with `file:line:column:`, the form that editors follow.

use std::fmt;

/// Unless one of these words follows, `f(1,2)` is a line of source and not a location.
const SEVERITIES: [&str; 4] = ["error", "fatal", "warning", "note"];

pub struct LocatedLine<'a> {
    pub file: &'a str,
    pub line: u64,
    pub column: Option<u64>,
    pub words: &'a str,
}

impl<'a> LocatedLine<'a> {
    /// Also reads `file:line:`, and the `file(line,column)` of Mono and Free Pascal.
    pub fn parse(text: &'a str) -> Option<Self> {
        // rustc starts a line of source with its number and a bar.
        if text.starts_with(char::is_whitespace)
            || number(text).is_some_and(|(_, rest)| rest.starts_with(" |"))
        {
            return None;
        }
        text.match_indices([':', '(']).find_map(|(end, sign)| {
            let (file, rest) = (&text[..end], &text[end + 1..]);
            let (line, rest) = number(rest).filter(|_| end > 0 && !file.contains(": "))?;
            let (between, closing) = if sign == "(" { (',', ')') } else { (':', ':') };
            let (column, rest) = match rest.strip_prefix(between).and_then(number) {
                Some((column, rest)) => (Some(column), rest),
                None => (None, rest),
            };
            let words = rest
                .strip_prefix(closing)
                .or(rest.is_empty().then_some(""))?;
            let words = words.trim_start_matches([':', ' ']);
            let is_message = SEVERITIES
                .iter()
                .any(|severity| words.to_lowercase().starts_with(severity));
            (sign == ":" || column.is_some() && is_message).then_some(Self {
                file,
                line,
                column,
                words,
            })
        })
    }
}

impl fmt::Display for LocatedLine<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (file, line, column) = (self.file, self.line, self.column.unwrap_or(1));
        write!(out, "{file}:{line}:{column}: {}", self.words)
    }
}

fn number(text: &str) -> Option<(u64, &str)> {
    let rest = text.trim_start_matches(|character: char| character.is_ascii_digit());
    Some((text[..text.len() - rest.len()].parse().ok()?, rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_compilers_form_becomes_the_plain_one() {
        let plain = |text| LocatedLine::parse(text).map(|line| line.to_string());
        for (text, right) in [
            ("A (1).cpp:3:5: error: x", "A (1).cpp:3:5: error: x"),
            (r"C:\a.cpp:3:5: x", r"C:\a.cpp:3:5: x"),
            ("A.java:3: error: x", "A.java:3:1: error: x"),
            ("a.cs(3,5): error CS1: x", "a.cs:3:5: error CS1: x"),
            ("a.pas(3,5) Error: x", "a.pas:3:5: Error: x"),
        ] {
            assert_eq!(plain(text).unwrap(), right);
        }
        for text in [
            "  3 | a.c:1:2: x",
            "a.c: In function f(1,2):",
            "at 12:30 x",
            "8 | a[1:2:3]",
            "x = min(0,0);",
        ] {
            assert_eq!(plain(text), None, "{text}");
        }
    }
}
