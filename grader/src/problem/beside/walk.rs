//! Lists the sources that a command with no file on it may mean.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::survey::TEST_FOLDERS;
use crate::model::language::Languages;
use crate::problem::cases::is_litter;
use crate::problem::project::Kind;

/// That reaches `a/main.cpp` and `src/bin/a.rs`, and not all that a home folder holds.
const DEPTH: usize = 3;
const NOT_SOURCES: [&str; 5] = ["cases", "node_modules", "solutions", "target", "templates"];

/// In natural order. Projects below `folder` are left to themselves.
pub fn sources_below(folder: &Path, languages: &Languages) -> Vec<PathBuf> {
    let is_wanted = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let holds_none = || {
            NOT_SOURCES.contains(&&*name)
                || TEST_FOLDERS.contains(&&*name)
                || Kind::of(entry.path()) != Kind::None
        };
        entry.depth() == 0 || !(is_litter(&name) || entry.file_type().is_dir() && holds_none())
    };
    let walk = (WalkDir::new(folder).max_depth(DEPTH))
        .sort_by(|a, b| alphanumeric_sort::compare_os_str(a.file_name(), b.file_name()));
    let paths = walk
        .into_iter()
        .filter_entry(is_wanted)
        .flatten()
        .map(DirEntry::into_path);
    (paths.filter(|path| languages.of_file(path).is_some() && path.is_file())).collect()
}
