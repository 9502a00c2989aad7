//! Notices a new file that a compiler would find before the one that it used last time, or that
//! `__has_include` asks for. A list of dependencies shows neither kind of file.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::admission::text_of;
use super::recipe::Recipe;
use super::scan::c;
use super::{Builder, flags, reach};
use crate::model::language::Family;
use crate::os::{self, lock};
use crate::store::Key;

/// The names in each folder, read once, since a folder may hold thousands of solutions.
#[derive(Default)]
pub struct Listings(Mutex<HashMap<PathBuf, Arc<HashSet<OsString>>>>);

impl Listings {
    pub fn of(&self, folder: &Path) -> Arc<HashSet<OsString>> {
        let mut known = lock(&self.0);
        Arc::clone(known.entry(folder.to_owned()).or_insert_with(|| {
            let entries = folder.read_dir().into_iter().flatten().flatten();
            Arc::new(entries.map(|entry| entry.file_name()).collect())
        }))
    }
}

impl Builder<'_> {
    /// Covers the files in the folders that are searched, whose place there ends a dependency's
    /// path or is asked for in the source, and the variables that the source asks for.
    pub(super) fn namesakes(&self, recipe: &Recipe, dependencies: &[PathBuf]) -> Key {
        let mut folders = flags::searched_folders(&recipe.flags);
        folders.extend(recipe.source.path().parent().map(Path::to_owned));
        // A header of the user's own looks beside itself first, and may ask for others too.
        let is_own = |header: &&PathBuf| !os::is_system_path(header);
        let headers = Vec::from_iter(dependencies.iter().filter(is_own));
        let homes = BTreeSet::from_iter(
            headers
                .iter()
                .filter_map(|header| header.parent())
                .map(|folder| self.workspace.portable(folder)),
        );
        folders.extend(homes.into_iter().map(|home| self.workspace.resolve(home)));
        let headers = Vec::from_iter(headers.into_iter().filter_map(|header| text_of(header)));
        let texts = (recipe.files.iter()).filter_map(|file| str::from_utf8(&file.content).ok());
        let texts = texts.chain(headers.iter().map(String::as_str));
        // Rust's `env!` puts a variable into the program.
        let is_rust = recipe.language.family() == Some(Family::Rust);
        let embedding = texts
            .clone()
            .filter(|text| is_rust && text.contains("env!"));
        let variables = Vec::from_iter(embedding.map(reach::variables_read_by));
        let asking = texts.filter(|text| text.contains(c::HAS_INCLUDE));
        let asked = Vec::from_iter(asking.flat_map(c::headers).map(|header| header.name));
        let paths = Vec::from_iter(
            dependencies
                .iter()
                .map(|path| self.workspace.portable(path))
                .chain(asked.iter().map(Path::new)),
        );

        // GCC takes a header's precompiled form before the header.
        let precompiled = Vec::from_iter(paths.iter().map(|path| flags::precompiled(path)));
        let paths = Vec::from_iter(
            paths
                .into_iter()
                .chain(precompiled.iter().map(|path| &**path)),
        );

        let mut found = BTreeSet::new();
        for (index, folder) in folders.iter().enumerate().filter(|_| !paths.is_empty()) {
            let names = self.listings.of(folder);
            for path in &paths {
                let parts: Vec<&OsStr> = path.iter().collect();
                let endings = (0..parts.len()).filter(|&start| names.contains(parts[start]));
                let endings = endings.map(|start| PathBuf::from_iter(&parts[start..]));
                found.extend(
                    (endings.filter(|ending| folder.join(ending).exists()))
                        .map(|ending| (index, ending)),
                );
            }
        }
        Key::of((found, variables))
    }
}
