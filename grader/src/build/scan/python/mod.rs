//! Reads what a Python file imports, without running it.

pub mod tokens;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::base::text::RealPath;
use tokens::Token::{self, *};
use tokens::lines;

/// How far above a file a change to `sys.path` may start.
const MOST_LEVELS_UP: usize = 5;
/// A variable that is made from itself, line after line, must not grow without bound.
const MOST_PARTS: usize = 16;

/// A module's name, split at its dots.
#[derive(Debug, PartialEq)]
pub struct Import {
    /// The number of leading dots, which make it relative.
    pub level: usize,
    pub parts: Vec<String>,
    /// The import is in a `try` statement, so the code may do without it.
    pub is_tried: bool,
}

/// A line that adds to `sys.path`.
pub struct PathChange {
    /// Its string literals, joined into a path.
    pub path: String,
    /// How many levels above `__file__` the path starts, if it is made from that.
    pub levels_up: Option<usize>,
    /// The path is searched before the installed modules.
    pub is_first: bool,
}

/// What an expression shows of a path.
#[derive(Clone, Default)]
struct Spelling<'a> {
    parts: Vec<&'a str>,
    starts_at_file: bool,
    levels_up: usize,
}

impl<'a> Spelling<'a> {
    fn of(expression: &[Token<'a>], variables: &HashMap<&str, Self>) -> Self {
        let mut spelling = Self::default();
        for at in 0..expression.len() {
            let is_attribute = matches!(expression[..at], [.., Sign('.', _)]);
            match expression[at..] {
                // What an f-string works out is not known, so the path starts after that.
                [Text(text), ..] => spelling.parts.extend(text.rsplit('}').next()),
                [Word("pardir"), ..] => spelling.parts.push(".."),
                [Word("__file__"), ..] => spelling.starts_at_file = true,
                [Word("dirname" | "parent"), ..] => spelling.levels_up += 1,
                [Word("parents"), Sign('[', _), Number(index), ..] => {
                    spelling.levels_up += 1 + usize::from(index.parse::<u8>().unwrap_or(0));
                }
                [Word(name), ..] if !is_attribute && variables.contains_key(name) => {
                    let known = &variables[name];
                    spelling.parts.extend(known.parts.iter().take(MOST_PARTS));
                    spelling.starts_at_file |= known.starts_at_file;
                    spelling.levels_up += known.levels_up.min(MOST_PARTS);
                }
                _ => {}
            }
        }
        spelling
    }
}

impl PathChange {
    /// The folder, if the code spells out the whole way to it from its own `file`.
    pub fn folder_from(&self, file: &Path) -> Option<PathBuf> {
        let base = file.ancestors().nth(self.levels_up?)?;
        let folder = base.join(self.path.trim_start_matches('/')).real_path();
        folder.ok().filter(|folder| folder.is_dir())
    }
}

impl Import {
    fn new(name: &str, is_tried: bool) -> Self {
        let parts = name.split('.').filter(|part| !part.is_empty());
        Self {
            level: name.len() - name.trim_start_matches('.').len(),
            parts: parts.map(String::from).collect(),
            is_tried,
        }
    }
}

/// A name after `from x import` is given as a module in `x`, since it may be one.
pub fn imports(code: &str) -> Vec<Import> {
    let (mut imports, mut try_indent) = (Vec::new(), None);
    for line in lines(code) {
        match line.tokens[0] {
            Word("except") => {}
            _ if try_indent.is_some_and(|indent| indent < line.indent) => {}
            first => try_indent = (first == Word("try")).then_some(line.indent),
        }
        let statements = line
            .tokens
            .split(|token| matches!(token, End | Sign(':', 0)));
        let names = statements
            .flat_map(imported_names)
            .filter(|name| !name.contains('/'));
        imports.extend(names.map(|name| Import::new(&name, try_indent.is_some())));
    }
    imports
}

fn imported_names(statement: &[Token]) -> Vec<String> {
    let keyword = statement.iter().position(|token| *token == Word("import"));
    match (statement.first(), keyword) {
        (_, Some(0)) => listed(&statement[1..]).collect(),
        (Some(Word("from")), Some(keyword)) => {
            let package = dotted(&statement[1..keyword]);
            let dot = if package.ends_with('.') { "" } else { "." };
            let names = listed(&statement[keyword + 1..]);
            names.map(|name| format!("{package}{dot}{name}")).collect()
        }
        _ => {
            let calls =
                statement.split(|token| matches!(token, Word("import_module" | "__import__")));
            let names = calls.skip(1).filter_map(|call| literals(call).next());
            names.map(String::from).collect()
        }
    }
}

pub fn path_changes(code: &str) -> Vec<PathChange> {
    let is_path = |three: &[Token]| matches!(three, [Word(sys), Sign('.', _), Word("path")] if sys.ends_with("sys"));
    let lines = lines(code);
    let statements = lines
        .iter()
        .flat_map(|line| (line.tokens).split(|token| matches!(token, End | Sign(':', 0))));
    let (mut variables, mut changes) = (HashMap::new(), Vec::new());
    for statement in statements {
        if let [Word(name), Sign('=', _), value @ ..] = statement {
            variables.insert(*name, Spelling::of(value, &variables));
        } else if let Some(at) = statement.windows(3).position(is_path)
            && let rest @ [Sign('.' | '=' | '+' | '[', _), ..] = &statement[at + 3..]
        {
            let spelling = Spelling::of(rest, &variables);
            changes.push(PathChange {
                path: spelling.parts.join("/"),
                levels_up: spelling.starts_at_file.then_some(spelling.levels_up),
                is_first: rest.get(1) == Some(&Word("insert")),
            });
        }
    }
    changes
}

/// Only running the code would tell where a relative `path` starts, so this gives all the folders
/// that fit: from those above the file, and from `here`.
pub fn folders_meant(file: &Path, path: &str, here: Option<PathBuf>) -> Vec<PathBuf> {
    let above = file.ancestors().skip(1).take(MOST_LEVELS_UP);
    let bases = above.map(Path::to_owned).chain(here);
    let folders = bases.flat_map(|base| base.join(path.trim_start_matches('/')).real_path());
    folders.collect()
}

pub fn module_in(folder: &Path, name: &str) -> Option<PathBuf> {
    let files = [format!("{name}/__init__.py"), format!("{name}.py")];
    (files.into_iter().map(|file| folder.join(file))).find(|file| file.is_file())
}

/// The files that importing a dotted name runs.
pub fn files_along(folder: &Path, parts: &[String]) -> Vec<PathBuf> {
    let (mut folder, mut files) = (folder.to_owned(), Vec::new());
    for (index, part) in parts.iter().enumerate() {
        if part == "*" && index > 0 {
            // `__all__` may name any module of the package.
            let entries = folder.read_dir().into_iter().flatten().flatten();
            let mut modules = Vec::from_iter(entries.map(|entry| entry.path()));
            modules.retain(|module| {
                module
                    .extension()
                    .is_some_and(|extension| extension == "py")
            });
            modules.sort();
            files.append(&mut modules);
            break;
        }
        let module = module_in(&folder, part);
        let is_last = (module.as_ref()).is_some_and(|file| file.parent() == Some(&folder));
        files.extend(module);
        if is_last {
            break;
        }
        folder.push(part);
    }
    files
}

/// The functions, classes and variables at the top level.
pub fn definitions(code: &str) -> impl Iterator<Item = &str> {
    let top_level = lines(code).into_iter().filter(|line| line.indent == 0);
    top_level.filter_map(|line| match line.tokens[..] {
        [Word("def" | "class"), Word(name), ..] | [Word(name), Sign('=', _), ..] => Some(name),
        _ => None,
    })
}

fn literals<'a>(tokens: &[Token<'a>]) -> impl Iterator<Item = &'a str> {
    tokens.iter().filter_map(|token| match *token {
        Text(text) => Some(text),
        _ => None,
    })
}

/// The names in `a.b as c, d`.
fn listed(list: &[Token]) -> impl Iterator<Item = String> {
    let items = list.split(|token| matches!(token, Sign(',' | '(' | ')', _)));
    items.map(dotted).filter(|name| !name.is_empty())
}

/// The name that the tokens spell, up to any `as`.
fn dotted(tokens: &[Token]) -> String {
    let parts = tokens.iter().map_while(|token| match *token {
        Word(word) if word != "as" => Some(word),
        Sign('.', _) => Some("."),
        Sign('*', _) => Some("*"),
        _ => None,
    });
    parts.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn imports_are_found_in_every_spelling() {
        let code = "import a.b as c, \\\n d; from e import*\n# import no\ntry: import f\n\
            from ..g import (h as i,  # j\n k)\nfrom . import l\nm = __import__('m')";
        let names = ["a.b", "d", "e.*", "f", "..g.h", "..g.k", ".l", "m"];
        assert_eq!(
            imports(code),
            names.map(|name| Import::new(name, name == "f"))
        );
    }

    #[test]
    fn strings_neither_make_nor_hide_an_import() {
        let code = "'''\nimport no\n'''\nx = '#'; import a\ny = f\"{x[\"(\"]}\"\nimport b";
        assert_eq!(
            imports(code),
            ["a", "b"].map(|name| Import::new(name, false))
        );
    }

    #[test]
    fn a_change_to_the_path_is_followed_through_variables() {
        for (folder, path, levels_up) in [
            (
                "join(dirname(abspath(__file__)), os.pardir, 'lib')",
                "../lib",
                Some(1),
            ),
            ("HERE.parent / 'lib'", "lib", Some(2)),
            ("Path(__file__).parents[2]", "", Some(3)),
            ("f'{HERE}/../lib'", "/../lib", None),
            ("'../lib'", "../lib", None),
        ] {
            let changes = path_changes(&format!(
                "HERE = Path(__file__).parent\nLIB = {folder}\n\
                 if LIB not in sys.path: sys.path.insert(0, str(LIB))"
            ));
            let found = changes
                .iter()
                .map(|change| (&*change.path, change.levels_up));
            assert_eq!(Vec::from_iter(found), [(path, levels_up)], "{folder}");
        }
    }

    #[test]
    fn a_change_to_the_path_may_span_lines() {
        let changes = path_changes("sys.path.insert(0, join(\n  '..',  # 'no'\n  'c#'))");
        assert_eq!((&*changes[0].path, changes[0].is_first), ("../c#", true));
    }
}
