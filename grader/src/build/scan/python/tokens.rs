//! Splits Python of either version into logical lines of tokens.

#[derive(Clone, Copy, PartialEq)]
pub enum Token<'a> {
    Word(&'a str),
    Number(&'a str),
    /// What stands between a string's quotes. A prefix such as `r` is a word of its own.
    Text(&'a str),
    /// With how many brackets are open around it.
    Sign(char, usize),
    /// The end of a statement. Within a line, that is a `;`.
    End,
}
use Token::*;

/// A line with its continuations. It holds at least one token.
pub struct Line<'a> {
    pub indent: usize,
    pub tokens: Vec<Token<'a>>,
}

pub fn is_in_a_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

pub fn lines(code: &str) -> Vec<Line<'_>> {
    let (mut rest, mut lines) = (code.trim_start_matches('\u{feff}'), Vec::new());
    while !rest.is_empty() {
        let indent = rest.len() - rest.trim_start_matches([' ', '\t']).len();
        let tokens = take_line(&mut rest);
        lines.extend((!tokens.is_empty()).then_some(Line { indent, tokens }));
    }
    lines
}

fn take_line<'a>(rest: &mut &'a str) -> Vec<Token<'a>> {
    let (mut tokens, mut depth) = (Vec::new(), 0_usize);
    while let Some(first) = rest.chars().next() {
        let code = *rest;
        let until = |is_end: &dyn Fn(char) -> bool| code.find(is_end).unwrap_or(code.len());
        let mut length = first.len_utf8();
        match first {
            '#' => length = until(&|c| c == '\n'),
            '\\' if code[1..].starts_with(['\r', '\n']) => {
                length = code.find('\n').map_or(1, |at| at + 1)
            }
            // Quotes that nest in an f-string can upset the count of brackets, which must not hide an import.
            '\n' if depth == 0 || starts_an_import(&code[1..]) => {
                *rest = &code[1..];
                break;
            }
            ';' if depth == 0 => tokens.push(End),
            '"' | '\'' => {
                let text;
                (text, length) = literal(code);
                tokens.push(Text(text));
            }
            '0'..='9' => {
                length = number_length(code);
                // The digits of `.05` are no octal number.
                let is_fraction = matches!(tokens.last(), Some(Sign('.', _)));
                tokens.push(Number(if is_fraction { "" } else { &code[..length] }));
            }
            _ if is_in_a_name(first) => {
                length = until(&|c| !is_in_a_name(c));
                tokens.push(Word(&code[..length]));
            }
            _ if first.is_whitespace() => {}
            _ => {
                depth = depth.saturating_sub(usize::from(")]}".contains(first)));
                tokens.push(Sign(first, depth));
                depth += usize::from("([{".contains(first));
            }
        }
        *rest = &code[length..];
    }
    tokens
}

fn starts_an_import(code: &str) -> bool {
    let code = code.trim_start_matches([' ', '\t']);
    code.starts_with("import ") || code.starts_with("from ")
}

fn number_length(code: &str) -> usize {
    let goes_on = |pair: &[u8]| match pair {
        [b'e' | b'E', b'+' | b'-'] => true,
        [_, next] => next.is_ascii_alphanumeric() || b"._".contains(next),
        _ => false,
    };
    1 + code
        .as_bytes()
        .windows(2)
        .take_while(|pair| goes_on(pair))
        .count()
}

/// What the string at the start of `code` holds, and its length with its quotes.
fn literal(code: &str) -> (&str, usize) {
    let is_long = code.starts_with("\"\"\"") || code.starts_with("'''");
    let (quote, rest) = code.split_at(if is_long { 3 } else { 1 });
    let mut chars = rest.char_indices();
    while let Some((at, c)) = chars.next() {
        if c == '\\' {
            chars.nth(usize::from(rest[at + 1..].starts_with("\r\n")));
        } else if rest[at..].starts_with(quote) {
            return (&rest[..at], at + 2 * quote.len());
        } else if c == '\n' && !is_long {
            return (&rest[..at], at + 1);
        }
    }
    (rest, code.len())
}
