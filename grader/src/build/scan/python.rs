//! Reads what a Python file imports, without running it.

use std::path::{Path, PathBuf};

use crate::base::text::RealPath;

/// How far above a file a change to `sys.path` may start.
const MOST_LEVELS_UP: usize = 5;

/// A module's name, split at its dots.
#[derive(Debug, PartialEq)]
pub struct Import {
    /// The number of leading dots, which make it relative.
    pub level: usize,
    pub parts: Vec<String>,
    /// It is in a `try` statement, so the code may do without it.
    pub is_tried: bool,
}

/// A line that adds to `sys.path`.
pub struct PathChange {
    /// Its string literals, joined into a path.
    pub path: String,
    /// It goes before the installed modules.
    pub is_first: bool,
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
    let code = code.replace("\\\r\n", " ").replace("\\\n", " ");
    let mut lines = code.lines().map(without_comment);
    let (mut imports, mut try_indent) = (Vec::new(), None);
    while let Some(line) = lines.next() {
        let indent = line.len() - line.trim_start().len();
        match line.trim_start().split([':', ' ', '(']).next() {
            Some("" | "except") => {}
            _ if try_indent.is_some_and(|own| own < indent) => {}
            word => try_indent = (word == Some("try")).then_some(indent),
        }
        if !line.contains("import") {
            continue;
        }
        let (mut line, mut names) = (line.to_owned(), Vec::new());
        while line.trim_start().starts_with("from ") && line.contains('(') && !line.contains(')') {
            line += lines.next().unwrap_or(")");
        }
        for call in ["import_module(", "__import__("] {
            let calls = line.split(call).skip(1);
            names.extend(calls.filter_map(|rest| literals(rest).next().map(String::from)));
        }
        for statement in line.split([';', ':']).map(str::trim) {
            let from = statement.strip_prefix("from ");
            if let Some((package, list)) = from.and_then(|rest| rest.split_once(" import")) {
                let package = package.trim();
                let dot = if package.ends_with('.') { "" } else { "." };
                names.extend(listed(list).map(|name| format!("{package}{dot}{name}")));
            } else if let Some(list) = statement.strip_prefix("import ") {
                names.extend(listed(list).map(String::from));
            }
        }
        names.retain(|name| !name.contains('/'));
        imports.extend((names.iter()).map(|name| Import::new(name, try_indent.is_some())));
    }
    imports
}

pub fn path_changes(code: &str) -> impl Iterator<Item = PathChange> {
    let lines = code.lines().map(without_comment);
    let changes = lines.filter_map(|line| line.split_once("sys.path"));
    changes.map(|(_, rest)| PathChange {
        path: Vec::from_iter(literals(rest)).join("/"),
        is_first: rest.starts_with(".insert"),
    })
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
            let mut modules = Vec::from_iter(entries.map(|own| own.path()));
            modules.retain(|own| own.extension().is_some_and(|own| own == "py"));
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
    code.lines().filter_map(|line| {
        let declared = line.strip_prefix("def ").or(line.strip_prefix("class "));
        let name = match declared {
            Some(rest) => rest.split(['(', ':']).next()?.trim(),
            None => line.split_once('=')?.0.trim_end(),
        };
        (!name.is_empty() && name.chars().all(is_in_a_name)).then_some(name)
    })
}

pub fn is_in_a_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn without_comment(line: &str) -> &str {
    line.split('#').next().unwrap_or_default()
}

fn literals(code: &str) -> impl Iterator<Item = &str> {
    code.split(['"', '\'']).skip(1).step_by(2)
}

/// The names in `a as b, c`.
fn listed(list: &str) -> impl Iterator<Item = &str> {
    (list.split([',', '(', ')'])).filter_map(|item| item.split_whitespace().next())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn imports_are_found_in_every_spelling() {
        let code = "import a.b as c, \\\n d; from e import*\n# import no\ntry: import f\n\
            from ..g import (h as i,  # j\n k)\nfrom . import l\nm = __import__('m')";
        let names = ["a.b", "d", "e.*", "f", "..g.h", "..g.k", ".l", "m"];
        assert_eq!(imports(code), names.map(|own| Import::new(own, own == "f")));
    }
}
