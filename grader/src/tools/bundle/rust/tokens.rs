//! Prints Rust's tokens as they were written, and has just enough grammar to find items among them.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};

use crate::base::text::{self, typed};
use crate::build::scan::rust::parse;
pub use crate::build::scan::rust::{Token, starts_with, text_at, visit};
use crate::tools::bundle::bundled::{Form, LARGEST, too_large};

const KINDS: &str = "mod use fn impl struct enum union trait type static const macro_rules";

pub fn read(path: &Path) -> Result<Vec<Token>> {
    let mut source = text::read(path)?.replace("\r\n", "\n");
    // Only the very first line may name an interpreter.
    if source.starts_with("#!/") {
        source.insert_str(0, "// ");
    }
    ensure!(source.len() <= LARGEST, too_large());
    parse(&source).map_err(|error| anyhow!("{}:{error}", typed(path)))
}

/// Tokens for code that the bundler writes itself.
pub fn of(code: &str) -> Vec<Token> {
    let mut tokens = parse(code).expect("the bundler writes whole tokens");
    tokens.pop();
    tokens
}

impl Token {
    /// Puts a whole file's tokens in brackets.
    pub fn group(brackets: [&str; 2], mut inside: Vec<Token>) -> Self {
        if let Some(end) = inside.last_mut() {
            end.before = format!("{}\n", end.before.trim_end());
            end.text = brackets[1].to_owned();
        }
        inside[0].before.insert(0, '\n');
        Self {
            before: " ".to_owned(),
            text: brackets[0].to_owned(),
            inside,
        }
    }
}

pub fn print(tokens: &[Token], form: Form) -> String {
    let mut text = String::new();
    visit(tokens, &mut |rest| {
        let before = match (form, rest[0].before.as_str()) {
            (Form::Whole, before) | (_, before @ "") => before,
            (_, before) if before.contains('\n') => "\n",
            _ => " ",
        };
        text.extend([before, &rest[0].text]);
    });
    text
}

/// An item with its attributes. Code that is not an item is cut at the same signs, which does no
/// harm.
pub struct Item {
    pub tokens: Vec<Token>,
}

/// Splits what is in a file or in braces. The closing token is an item of its own.
pub fn items(tokens: Vec<Token>) -> Vec<Item> {
    let (mut items, mut item) = (Vec::new(), Item { tokens: Vec::new() });
    let mut rest = tokens.into_iter().peekable();
    let mut needs_semicolon = None;
    while let Some(token) = rest.next() {
        item.tokens.push(token);
        let is_over = match (text_at(&item.tokens, item.tokens.len() - 1), rest.peek()) {
            (";", _) => true,
            ("[", _) => item.tokens.len() == 3 && item.is_inner_attribute(),
            ("{", Some(next)) => {
                let is_open = || ["use", "const", "static", "type"].contains(&item.kind());
                !*needs_semicolon.get_or_insert_with(is_open) && ![">", ","].contains(&&*next.text)
            }
            _ => false,
        };
        if is_over || rest.len() <= 1 {
            items.push(std::mem::replace(&mut item, Item { tokens: Vec::new() }));
            needs_semicolon = None;
        }
    }
    items
}

pub fn joined(items: impl IntoIterator<Item = Item>) -> Vec<Token> {
    items.into_iter().flat_map(|item| item.tokens).collect()
}

impl Item {
    pub fn is_inner_attribute(&self) -> bool {
        starts_with(&self.tokens, &["#", "!", "["])
    }

    /// What is in the brackets of each of its outer attributes.
    pub fn attributes(&self) -> impl Iterator<Item = &[Token]> {
        let pairs = self.tokens.chunks(2);
        (pairs.take_while(|pair| starts_with(pair, &["#", "["]))).map(|pair| &*pair[1].inside)
    }

    pub fn attribute(&self, name: &str) -> Option<&[Token]> {
        self.attributes()
            .find(|attribute| attribute[0].text == name)
    }

    pub fn remove_attribute(&mut self, name: &str) {
        let place = self
            .attributes()
            .position(|attribute| attribute[0].text == name);
        if let Some(place) = place {
            let before = self.tokens.drain(2 * place..2 * place + 2).next();
            if let (Some(first), Some(next)) = (before, self.tokens.get_mut(2 * place)) {
                next.before = first.before;
            }
        }
    }

    pub fn is_public(&self) -> bool {
        text_at(&self.tokens, 2 * self.attributes().count()) == "pub"
    }

    /// The place of the word that says what the item is, which is `crate` for an `extern crate`.
    pub fn keyword(&self) -> usize {
        let text = |place| text_at(&self.tokens, place);
        let mut place = 2 * self.attributes().count();
        if self.is_public() {
            place += if text(place + 1) == "(" { 2 } else { 1 };
        }
        let qualifies =
            |word: &str| ["unsafe", "async", "extern"].contains(&word) || word.starts_with('"');
        while qualifies(text(place))
            || text(place) == "const" && (text(place + 1) == "fn" || qualifies(text(place + 1)))
        {
            place += 1;
        }
        place
    }

    /// The item's keyword, which is empty for code that is not an item.
    pub fn kind(&self) -> &str {
        let place = self.keyword();
        let (word, next) = (
            text_at(&self.tokens, place),
            text_at(&self.tokens, place + 1),
        );
        let is_item = match word {
            "crate" => text_at(&self.tokens, place.wrapping_sub(1)) == "extern",
            "use" => true,
            _ => KINDS.split(' ').any(|kind| kind == word) && !["{", ":", ".", "="].contains(&next),
        };
        if is_item { word } else { "" }
    }

    pub fn name(&self) -> &str {
        let sign = usize::from(self.kind() == "macro_rules");
        text_at(&self.tokens, self.keyword() + 1 + sign)
    }

    /// Its tokens from its keyword on.
    pub fn proper(&self) -> &[Token] {
        self.tokens.get(self.keyword()..).unwrap_or_default()
    }

    /// The tokens in a module's braces, if the item is such a module.
    pub fn module(&mut self) -> Option<&mut Vec<Token>> {
        let is_module = self.kind() == "mod";
        let last = self.tokens.last_mut()?;
        (is_module && last.text == "{").then_some(&mut last.inside)
    }

    /// The names that a `use` or an `extern crate` binds, with `*` for a glob.
    pub fn imported_names(&self) -> Vec<&str> {
        let mut names = Vec::new();
        visit(&self.proper()[1..], &mut |rest| {
            let is_name = rest[0].is_word() && rest[0].text != "self" || rest[0].text == "*";
            let is_last = [",", ";", "}"].contains(&text_at(rest, 1));
            let is_self = text_at(rest, 1) == "::"
                && rest.get(2).is_some_and(|list| {
                    list.inside
                        .windows(2)
                        .any(|pair| pair[0].text == "self" && pair[1].text != "as")
                });
            names.extend((is_name && (is_last || is_self)).then_some(&*rest[0].text));
        });
        names
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_are_found_and_print_as_they_were_written() {
        let source = "//! É.\n#![a]\n/** B. */ pub(crate) const unsafe fn b() -> C<{ 1 }> { r#\"}\"#; '}' }\n\
            use d::{self, e as f};\nconst G: H = H { i: 1 };\nextern crate j; macro_rules! k {} // l";
        let tokens = parse(source).unwrap();
        assert_eq!(print(&tokens, Form::Whole), source);
        let items = items(tokens);
        let kinds = Vec::from_iter(items.iter().map(Item::kind));
        assert_eq!(
            kinds,
            ["", "fn", "use", "const", "crate", "macro_rules", ""]
        );
        assert_eq!(items[2].imported_names(), ["d", "f"]);
    }
}
