//! The files of a package that go into its programs, found without building them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::text;

/// The source, and all that it includes from its own folder or from one that `-I` names.
pub fn with_includes(source: &Path, flags: &[String]) -> Vec<PathBuf> {
    let searched = Vec::from_iter((flags.iter()).filter_map(|flag| flag.strip_prefix("-I")));
    let (mut files, mut seen, mut next) = (vec![source.to_owned()], HashSet::new(), 0);
    while let Some(file) = files.get(next).cloned() {
        let code = text::read_lossy(&file).unwrap_or_default();
        for name in code.lines().filter_map(included) {
            let folders = (file.parent().into_iter()).chain(searched.iter().map(Path::new));
            let mut found = folders.flat_map(|folder| folder.join(name).canonicalize());
            let found = found.find(|path| path.is_file());
            files.extend(found.filter(|path| seen.insert(path.clone())));
        }
        next += 1;
    }
    files
}

fn included(line: &str) -> Option<&str> {
    let directive = line.trim_start().strip_prefix('#')?.trim_start();
    let rest = directive.strip_prefix("include")?.trim_start();
    rest.strip_prefix(['"', '<'])?.split(['"', '>']).next()
}
