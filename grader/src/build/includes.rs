//! Follows a source's `#include` lines or Rust modules to the files that they name. It takes every
//! branch of a condition, and misses what only a macro names.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::admission::Admission;
use super::flags;
use crate::config::Language;
pub use crate::config::is_header;

/// Bounds a search through a crowded home folder, or a vast library.
const MOST_FILES: usize = 5000;

/// The files that a source leads to, and that its build may read.
pub struct Includes<'a> {
    admission: Admission<'a>,
    searched: Vec<PathBuf>,
    /// By their real paths.
    seen: HashSet<PathBuf>,
    pub files: Vec<PathBuf>,
    /// One of them is a precompiled header.
    pub has_precompiled: bool,
}

impl<'a> Includes<'a> {
    pub fn of(source: &Path, flags: &[String], admission: Admission<'a>) -> Self {
        let mut includes = Self {
            admission,
            searched: flags::searched_folders(flags),
            seen: HashSet::from_iter(source.canonicalize()),
            files: vec![source.to_owned()],
            has_precompiled: false,
        };
        for header in flags::forced_headers(flags) {
            includes.add_header(header, source.parent());
        }
        for file in flags::linked_files(flags) {
            includes.add(file);
        }
        includes.follow_from(0);
        includes
    }

    /// Adds a file that the compiler asked for, and says whether that is any news.
    pub fn extend(&mut self, file: PathBuf) -> bool {
        let known = self.files.len();
        self.add(file);
        self.follow_from(known);
        self.files.len() > known
    }

    fn follow_from(&mut self, mut next: usize) {
        while let Some(file) = self.files.get(next).filter(|_| next < MOST_FILES).cloned() {
            next += 1;
            let Some(text) = super::admission::text_of(&file) else {
                continue;
            };
            if self.admission.language.claims(Path::new("any.rs")) {
                modules(&file, &text)
                    .into_iter()
                    .for_each(|own| self.add(own));
                continue;
            }
            for header in headers(&text) {
                self.add_header(header.name, file.parent().filter(|_| header.is_quoted));
            }
        }
    }

    fn add_header(&mut self, name: &str, beside: Option<&Path>) {
        let folders = beside
            .into_iter()
            .chain(self.searched.iter().map(|own| &**own));
        let paths = folders.map(|folder| folder.join(name));
        let absolute = Some(PathBuf::from(name)).filter(|path| path.is_absolute());
        for path in Vec::from_iter(paths.chain(absolute)) {
            // It may be a folder, with a header for each set of flags.
            let forms = WalkDir::new(flags::precompiled(&path)).max_depth(1);
            for form in forms.sort_by_file_name().into_iter().flatten() {
                if self.admission.admits_precompiled(form.path()) {
                    self.has_precompiled = true;
                    self.insert(form.into_path());
                }
            }
            self.add(path);
        }
    }

    fn add(&mut self, file: PathBuf) {
        let is_new = file
            .canonicalize()
            .is_ok_and(|real| !self.seen.contains(&real));
        if is_new && self.admission.admits(&file) {
            self.insert(file);
        }
    }

    fn insert(&mut self, file: PathBuf) {
        if file.canonicalize().is_ok_and(|real| self.seen.insert(real)) {
            self.files.push(file);
        }
    }
}

pub struct Header<'a> {
    pub name: &'a str,
    /// It is looked for beside the file that names it, too.
    pub is_quoted: bool,
}

/// The headers that C or C++ includes, or asks for with `__has_include`.
pub fn headers(text: &str) -> impl Iterator<Item = Header<'_>> {
    let directives = text
        .lines()
        .filter(|line| line.trim_start().starts_with('#'));
    let operands = directives.flat_map(|line| line.split("include").skip(1));
    // A name such as "include/a.h" has just been cut in two, so each is read from the whole text.
    operands.filter_map(move |operand| {
        let start = operand.as_ptr().addr() - text.as_ptr().addr();
        let rest = text[start..].trim_start_matches("_next");
        let rest = rest.trim_start_matches([' ', '\t', '(']);
        let name = rest
            .strip_prefix(['"', '<'])?
            .split(['"', '>', '\n'])
            .next()?;
        let is_quoted = rest.starts_with('"');
        Some(Header { name, is_quoted })
    })
}

/// Where the files that Rust's `mod`, `#[path]` and `include!` name could be.
fn modules(file: &Path, text: &str) -> Vec<PathBuf> {
    let mut names = Vec::new();
    for rest in text.split("mod ").skip(1) {
        let name = rest.split_once(';').unwrap_or_default().0.trim();
        if !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_') {
            names.extend([format!("{name}.rs"), format!("{name}/mod.rs")]);
        }
    }
    for opening in ["#[path", "include!", "include_str!", "include_bytes!"] {
        let literals = text.split(opening).skip(1);
        names.extend(literals.filter_map(|rest| Some(rest.split('"').nth(1)?.to_owned())));
    }
    let places = |name: &String| {
        [
            file.with_file_name(name),
            file.with_extension("").join(name),
        ]
    };
    names.iter().flat_map(places).collect()
}

/// The headers, and the files in the language, that lie in the folder or a little below it.
pub fn sources_around(folder: &Path, language: &Language) -> impl Iterator<Item = PathBuf> {
    let is_worth_entering = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !name.starts_with('.') && name != "target" && name != "cases"
    };
    let walk = WalkDir::new(folder).max_depth(4).sort_by_file_name();
    let entries = walk.into_iter().filter_entry(is_worth_entering).flatten();
    let files = (entries.take(MOST_FILES)).filter(|entry| entry.path().is_file());
    (files.map(|entry| entry.into_path())).filter(|path| is_header(path) || language.claims(path))
}

#[cfg(test)]
mod tests {
    #[test]
    fn headers_are_found_in_every_spelling() {
        let text = "#include<a>\n  # include \"include/b.h\" // c\n#include_next <d>\n\
            #if __has_include(<e>) && __has_include ( \"f\" )\n#include G\nint include(\"h\");";
        let names = Vec::from_iter(super::headers(text).map(|header| header.name));
        assert_eq!(names, ["a", "include/b.h", "d", "e", "f"]);
    }
}
