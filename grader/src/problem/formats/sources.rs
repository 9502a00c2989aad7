//! The files of a package that go into its programs, found without building them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::base::text::{self, RealPath};
use crate::build::scan::{c, python, rust};
use crate::model::language::{Family, Languages};
use crate::problem::listing::entries;

/// The source, and all that it includes or imports from around it or from a folder that `-I` names.
pub fn with_dependencies(source: &Path, flags: &[String], languages: &Languages) -> Vec<PathBuf> {
    let language = languages.of_file(source);
    let mut searched = Vec::from_iter(source.parent().map(Path::to_owned));
    searched.extend((flags.iter()).filter_map(|flag| flag.strip_prefix("-I").map(PathBuf::from)));
    let mut seen = HashSet::<_>::from_iter(source.real_path());
    let (mut files, mut next) = (vec![source.to_owned()], 0);
    while let Some(file) = files.get(next).cloned() {
        let code = text::read_lossy(&file).unwrap_or_default();
        let named = match language.map(|language| (language, language.family())) {
            // A header has no language of its own.
            None | Some((_, Some(Family::C))) => headers(&file, &code, &searched),
            Some((_, Some(Family::Rust))) => rust::modules(&file, &code),
            Some((_, Some(Family::Python))) => modules(&file, &code, &mut searched),
            // What another language's script loads is not known, so any neighbour may count.
            Some((language, None)) if !language.is_native() && next == 0 => {
                let neighbours = entries(&searched[0]).unwrap_or_default().into_iter();
                let neighbours = neighbours.map(|(_, path)| path);
                let mut kin = Vec::from_iter(neighbours.filter(|path| language.claims(path)));
                kin.sort();
                kin
            }
            Some(_) => Vec::new(),
        };
        let found = named.into_iter().flat_map(|path| path.real_path());
        files.extend(found.filter(|path| path.is_file() && seen.insert(path.clone())));
        next += 1;
    }
    files
}

fn headers(file: &Path, code: &str, searched: &[PathBuf]) -> Vec<PathBuf> {
    let find = |header: c::Header| {
        let folders = (file.parent().into_iter()).chain(searched.iter().map(|folder| &**folder));
        let mut paths = folders.map(|folder| folder.join(&header.name));
        paths.find(|path| path.is_file())
    };
    c::headers(code).filter_map(find).collect()
}

fn modules(file: &Path, code: &str, searched: &mut Vec<PathBuf>) -> Vec<PathBuf> {
    for change in python::path_changes(code) {
        searched.extend(python::folders_meant(file, &change.path, None));
    }
    let mut files = Vec::new();
    for python::Import { level, parts, .. } in python::imports(code) {
        let folders = match level {
            0 => Vec::from_iter(searched.iter().map(|folder| &**folder)),
            _ => Vec::from_iter(file.ancestors().nth(level)),
        };
        files.extend((folders.iter()).flat_map(|folder| python::files_along(folder, &parts)));
    }
    files
}
