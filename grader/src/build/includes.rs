//! Follows a source's `#include` lines or Rust modules to the files that they name.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::admission::Admission;
use super::flags;
use super::scan::{c, rust};
use crate::base::text::RealPath;
use crate::model::language::{Family, Language, is_header};

/// Bounds a search through a crowded home folder, or a vast library.
const MOST_FILES: usize = 5000;

/// The files that a source leads to, and that its build may read.
pub struct Includes<'a> {
    admission: Admission<'a>,
    searched: Vec<PathBuf>,
    /// The real paths of `files`.
    seen: HashSet<PathBuf>,
    pub files: Vec<PathBuf>,
    /// One of the files is a precompiled header.
    pub has_precompiled: bool,
}

impl<'a> Includes<'a> {
    pub fn of(source: &Path, flags: &[String], admission: Admission<'a>) -> Self {
        let mut includes = Self {
            admission,
            searched: flags::searched_folders(flags),
            seen: HashSet::from_iter(source.real_path()),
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

    /// Adds a file that the compiler asked for, and returns whether the list has grown.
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
            if self.admission.language.family() == Some(Family::Rust) {
                rust::modules(&file, &text)
                    .into_iter()
                    .for_each(|module| self.add(module));
                continue;
            }
            for header in c::headers(&text) {
                self.add_header(&header.name, file.parent().filter(|_| header.is_quoted));
            }
        }
    }

    fn add_header(&mut self, name: &str, beside: Option<&Path>) {
        let folders = beside
            .into_iter()
            .chain(self.searched.iter().map(|folder| &**folder));
        let paths = folders.map(|folder| folder.join(name));
        let absolute = Some(PathBuf::from(name)).filter(|path| path.is_absolute());
        for path in Vec::from_iter(paths.chain(absolute)) {
            // A `.gch` may be a folder, with a header for each set of flags.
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
            .real_path()
            .is_ok_and(|real| !self.seen.contains(&real));
        if is_new && self.admission.admits(&file) {
            self.insert(file);
        }
    }

    fn insert(&mut self, file: PathBuf) {
        if file.real_path().is_ok_and(|real| self.seen.insert(real)) {
            self.files.push(file);
        }
    }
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
    (files.map(|entry| entry.into_path()))
        .filter(|path| is_header(path) || language.takes_for_code(path))
}
