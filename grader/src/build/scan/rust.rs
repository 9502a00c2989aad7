//! Reads Rust as a tree of tokens, which keeps all that was written between them.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use proc_macro2::{Delimiter, TokenStream, TokenTree};

const DEEPEST: usize = 200;

#[derive(Clone, Default)]
pub struct Token {
    /// The blanks and comments before the token, documentation included.
    pub before: String,
    /// The token as written, which for a group is its opening bracket. `::` is one token.
    pub text: String,
    /// A group's tokens. The last is its closing bracket, which for a whole file is empty.
    pub inside: Vec<Token>,
}

/// Where the files that `mod`, `#[path]` and `include!` name could be.
pub fn modules(file: &Path, source: &str) -> Vec<PathBuf> {
    // An included table of numbers can be vast, and names no file.
    if !source.contains("mod") && !source.contains("include") {
        return Vec::new();
    }
    let mut names = Vec::new();
    visit(
        &parse(source).unwrap_or_default(),
        &mut |rest| match [0, 1, 2].map(|place| text_at(rest, place)) {
            ["mod", name, ";"] => {
                let name = name.trim_start_matches("r#");
                names.extend([format!("{name}.rs"), format!("{name}/mod.rs")]);
            }
            ["#", "[", _] => visit(&rest[1].inside, &mut |attribute| {
                if starts_with(attribute, &["path", "="]) {
                    names.extend(attribute.get(2).and_then(Token::string));
                }
            }),
            [
                "include" | "include_str" | "include_bytes",
                "!",
                "(" | "[" | "{",
            ] => {
                visit(&rest[2].inside, &mut |argument| {
                    names.extend(argument[0].string())
                });
            }
            _ => {}
        },
    );
    let places = |name: &String| {
        [
            file.with_file_name(name),
            file.with_extension("").join(name),
        ]
    };
    names.iter().flat_map(places).collect()
}

/// An error starts with its line and column, where those are known.
pub fn parse(source: &str) -> Result<Vec<Token>> {
    let stream = source.parse().map_err(|error: proc_macro2::LexError| {
        let place = error.span().start();
        let (line, column) = (place.line, place.column + 1);
        anyhow!("{line}:{column}: a bracket, a quote or a comment is not closed")
    })?;
    let mut reader = TokenReader { source, at: 0 };
    let mut tokens = reader.list(stream, 0)?;
    // The lexer keeps a copy of every source that it has read until it is told to forget them.
    proc_macro2::extra::invalidate_current_thread_spans();
    tokens.push(reader.take(source.len()..source.len()));
    Ok(tokens)
}

struct TokenReader<'a> {
    source: &'a str,
    at: usize,
}

impl TokenReader<'_> {
    fn list(&mut self, stream: TokenStream, depth: usize) -> Result<Vec<Token>> {
        ensure!(depth < DEEPEST, " its brackets are over {DEEPEST} deep");
        let mut tokens: Vec<Token> = Vec::new();
        for tree in stream {
            let range = tree.span().byte_range();
            let written = &self.source[range.clone()];
            // A comment that documents comes as an attribute's tokens, each with the whole span.
            if written.starts_with("//") || written.starts_with("/*") {
                continue;
            }
            let token = match tree {
                TokenTree::Group(group) if group.delimiter() != Delimiter::None => {
                    let mut token = self.take(range.start..range.start + 1);
                    token.inside = self.list(group.stream(), depth + 1)?;
                    token.inside.push(self.take(range.end - 1..range.end));
                    token
                }
                _ => self.take(range),
            };
            match tokens.last_mut() {
                Some(last) if last.text == ":" && token.text == ":" && token.before.is_empty() => {
                    last.text.push(':');
                }
                _ => tokens.push(token),
            }
        }
        Ok(tokens)
    }

    fn take(&mut self, range: std::ops::Range<usize>) -> Token {
        let before = &self.source[std::mem::replace(&mut self.at, range.end)..range.start];
        Token {
            before: before.to_owned(),
            text: self.source[range].to_owned(),
            inside: Vec::new(),
        }
    }
}

impl Token {
    pub fn is_word(&self) -> bool {
        self.text
            .starts_with(|c: char| c.is_alphabetic() || c == '_')
            && !self.text.contains(['"', '\''])
    }

    /// The value of a string literal that holds a path or a name.
    pub fn string(&self) -> Option<String> {
        let quoted = self.text.trim_start_matches('r').trim_matches('#');
        let inside = quoted.strip_prefix('"')?.strip_suffix('"')?;
        Some(match self.text.starts_with('r') {
            true => inside.to_owned(),
            false => inside.replace("\\\\", "\\"),
        })
    }
}

/// The text at a place, which is empty outside the list.
pub fn text_at(tokens: &[Token], place: usize) -> &str {
    tokens.get(place).map_or("", |token| &token.text)
}

pub fn starts_with(tokens: &[Token], texts: &[&str]) -> bool {
    (texts.iter().enumerate()).all(|(place, text)| text_at(tokens, place) == *text)
}

/// Calls `visit` with each token at any depth, as the start of the rest of its list.
pub fn visit<'a>(tokens: &'a [Token], visit: &mut impl FnMut(&'a [Token])) {
    for (place, token) in tokens.iter().enumerate() {
        visit(&tokens[place..]);
        self::visit(&token.inside, visit);
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    #[test]
    fn modules_are_found_in_code_and_not_in_comments_or_strings() {
        let source = r##"pub mod /* a */ r#b; // mod c;
            #[cfg_attr(unix, path = r"d.rs")] mod e {} fn f() { let path = "mod g;"; include_str!("h"); }"##;
        let found = super::modules(Path::new("main.rs"), source);
        let beside = Vec::from_iter(found.iter().step_by(2));
        assert_eq!(beside, ["b.rs", "b/mod.rs", "d.rs", "h"].map(Path::new));
    }
}
