//! Rewrites a crate's paths for its place in the bundle, where each library is a module.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::tokens::{self, Item, Token, starts_with, text_at};
use crate::tools::bundle::bundled::Form;

pub const ROOT: &str = "crate";
/// After one of these keywords, `::` starts a path. After any other word, `::` continues a path.
const KEYWORDS: &str =
    "use as in for impl dyn mut const return if else match while let where break pub";

/// Another crate that the rewritten crate can name.
#[derive(Clone)]
pub struct Extern {
    pub package: usize,
    /// The other crate's path in the bundle.
    pub path: String,
    pub is_inlined: bool,
}

pub struct Rewriter {
    /// What `crate` becomes.
    pub own_path: String,
    pub externs: HashMap<String, Extern>,
    /// The paths of the exported macros that the crate calls by their bare names.
    pub macros: HashMap<String, String>,
    /// The bundle's edition has made `gen` a keyword, and the crate's has not.
    pub escapes_gen: bool,
    /// In the 2015 edition, the names in the crate's root, from which `use` and `::` start.
    pub root_names: Vec<String>,
    /// The packages that the crate turned out to name.
    pub used: BTreeSet<usize>,
}

#[derive(Clone, Copy, Default)]
struct Scope<'a> {
    /// The names of crates that mean something else here.
    hidden: &'a [String],
    is_in_macro: bool,
    /// Whether this is inside an exported macro, where a plain `crate` means the caller's crate.
    is_exported: bool,
    is_in_use: bool,
    /// The paths in this list go on from a start before its braces.
    is_continued: bool,
}

/// Gives each exported macro a name of its own, since all of them land in the bundle's root.
/// Returns the new names by the old names, and adds the lines that give the library its old names again.
pub fn rename_macros(library: &mut Vec<Token>, prefix: &str) -> BTreeMap<String, String> {
    let (mut names, mut lines) = (BTreeMap::new(), String::new());
    rename_within(library, "", &mut |name, conditions| {
        let new = format!("{prefix}_{}", name.trim_start_matches("r#"));
        lines += &format!("\n{conditions}pub use {ROOT}::{new} as {name};");
        names.insert(name.to_owned(), new.clone());
        new
    });
    // As one token, the lines are past the reach of the rewriting.
    let lines = Token {
        text: lines,
        ..Token::default()
    };
    library.insert(library.len() - 1, lines);
    names
}

fn rename_within(
    block: &mut Vec<Token>,
    conditions: &str,
    rename: &mut dyn FnMut(&str, &str) -> String,
) {
    let mut items = tokens::items(std::mem::take(block));
    for item in &mut items {
        let gates = item
            .attributes()
            .filter(|attribute| attribute[0].text == "cfg");
        let gates = gates.map(|gate| format!("#[{} ", tokens::print(gate, Form::Short)));
        let conditions = conditions.to_owned() + &String::from_iter(gates);
        if item.kind() == "macro_rules" && item.attribute("macro_export").is_some() {
            // `local_inner_macros` would look for the old names in the root.
            item.remove_attribute("macro_export");
            let (name, before) = (
                item.keyword() + 2,
                std::mem::take(&mut item.tokens[0].before),
            );
            item.tokens[name].text = rename(item.name(), &conditions);
            item.tokens.splice(..0, tokens::of("#[macro_export]"));
            (item.tokens[0].before, item.tokens[2].before) = (before, " ".to_owned());
        } else if let Some(inside) = item.module() {
            rename_within(inside, &conditions, rename);
        }
    }
    *block = tokens::joined(items);
}

impl Rewriter {
    pub fn rewrite(&mut self, root: &mut Vec<Token>) {
        self.block(root, Scope::default());
    }

    fn block(&mut self, block: &mut Vec<Token>, scope: Scope) {
        let mut items = tokens::items(std::mem::take(block));
        let mut hidden = scope.hidden.to_vec();
        hidden.extend(items.iter().flat_map(|item| self.crates_hidden_by(item)));
        for item in &mut items {
            let mut scope = Scope {
                hidden: &hidden,
                ..scope
            };
            match item.kind() {
                "crate" => {
                    self.extern_crate(item);
                    continue;
                }
                "mod" => scope.hidden = &[],
                "use" => scope.is_in_use = true,
                "macro_rules" => {
                    scope.is_in_macro = true;
                    scope.is_exported |= item.attribute("macro_export").is_some();
                }
                _ => {}
            }
            self.list(&mut item.tokens, scope);
        }
        *block = tokens::joined(items);
    }

    fn crates_hidden_by(&self, item: &Item) -> Vec<String> {
        let mut names = match item.kind() {
            "mod" | "struct" | "enum" | "trait" | "type" => vec![item.name()],
            "use" => item.imported_names(),
            _ => Vec::new(),
        };
        // `use name::name` brings in a function or a macro, which hides no crate.
        let starts_from = |name: &str| {
            item.kind() == "use"
                && item
                    .proper()
                    .iter()
                    .skip(1)
                    .find(|token| token.is_word())
                    .is_some_and(|token| token.text == name)
        };
        names.retain(|name| self.externs.contains_key(*name) && !starts_from(name));
        names.into_iter().map(str::to_owned).collect()
    }

    /// Every use of such a crate's name or macros is rewritten, so only a re-export has to stay.
    fn extern_crate(&mut self, item: &mut Item) {
        let (name, place) = (item.name().to_owned(), item.keyword());
        let path = match self.externs.get(&name) {
            _ if name == "self" && self.own_path != ROOT => self.own_path.clone(),
            Some(other) if other.is_inlined => other.path.clone(),
            Some(other) => {
                self.used.insert(other.package);
                item.tokens[place + 1].text.clone_from(&other.path);
                return;
            }
            None => return,
        };
        self.used
            .extend(self.externs.get(&name).map(|other| other.package));
        let bound = item.imported_names().concat();
        let before = std::mem::take(&mut item.tokens[0].before);
        let public = if item.is_public() { "pub " } else { "" };
        let text = format!("#[allow(unused_imports)] {public}use {path} as {bound};");
        item.tokens = vec![Token {
            before,
            text,
            ..Token::default()
        }];
    }

    fn list(&mut self, list: &mut [Token], scope: Scope) {
        let mut earlier = [String::new(), String::new()];
        for place in 0..list.len() {
            let [second_last, last] = &earlier;
            let (written, next) = (list[place].text.clone(), text_at(list, place + 1));
            let goes_on = last == "::" && continues_a_path(second_last, list, place);
            let is_start = !goes_on && !scope.is_continued && !["$", ".", "'"].contains(&&**last);
            let is_whole_use =
                scope.is_in_use && last != "as" && ["as", ";", ",", "}"].contains(&next);
            let is_path = next == "::" && text_at(list, place + 2) != "<" || is_whole_use;
            let is_call = next == "!" && ["(", "[", "{"].contains(&text_at(list, place + 2));
            let is_hidden = last != "::" && scope.hidden.contains(&written);
            let renamed = |path: &str| match is_whole_use
                && next != "as"
                && !path.ends_with(&format!("::{written}"))
            {
                true => format!("{path} as {written}"),
                false => path.to_owned(),
            };
            let other = self
                .externs
                .get(&written)
                .filter(|_| is_start && is_path && !is_hidden);
            if written == ROOT && (last == "$" || is_path && !scope.is_exported) {
                list[place].text.clone_from(&self.own_path);
            } else if let Some(other) = other {
                self.used.insert(other.package);
                if other.path != written {
                    list[place].text = renamed(&other.path);
                }
                if other.is_inlined && last == "::" {
                    list[place - 1].text.clear();
                }
            } else if is_start
                && (last == "::" || scope.is_in_use && last != "as")
                && self.root_names.contains(&written)
            {
                list[place].text = format!("{}::{written}", self.own_path);
                if last == "::" {
                    list[place - 1].text.clear();
                }
            } else if let Some(path) = self
                .macros
                .get(&written)
                .filter(|_| is_start && (is_call || is_whole_use))
            {
                list[place].text = renamed(path);
            } else if written == "gen" && self.escapes_gen && last != "$" {
                list[place].text.insert_str(0, "r#");
            } else if last == "pub" && starts_with(&list[place].inside, &[ROOT, ")"]) {
                if self.own_path != ROOT && !scope.is_in_macro {
                    list[place].inside[0].text = format!("in {}", self.own_path);
                }
            } else if written == "{" && !scope.is_in_use {
                self.block(&mut list[place].inside, scope);
            } else {
                let is_continued = scope.is_in_use && (scope.is_continued || goes_on);
                self.list(
                    &mut list[place].inside,
                    Scope {
                        is_continued,
                        ..scope
                    },
                );
            }
            earlier = [std::mem::take(&mut earlier[1]), written];
        }
    }
}

/// Whether the `::` before `place` has the start of its path, `written`, before it.
fn continues_a_path(written: &str, list: &[Token], place: usize) -> bool {
    let is_word = written.starts_with(|c: char| c.is_alphabetic() || c == '_');
    // `>` may end `<T as Trait>`, or be a comparison or part of `->` or `=>`.
    let is_operator = place > 2
        && (["-", "="].contains(&text_at(list, place - 3))
            || list[place - 2].before == " " && list[place - 1].before == " ");
    is_word && !KEYWORDS.split(' ').any(|keyword| keyword == written)
        || written == ">" && !is_operator
}
