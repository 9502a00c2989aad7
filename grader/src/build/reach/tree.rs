//! The files at and below a path, and a key for them however many they are.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use walkdir::{DirEntry, WalkDir};

use crate::base::terms::MIB;
use crate::base::text::slashed;
use crate::os::{self, lock};
use crate::store::Key;

/// Past these bounds, files are known by their stamps and not by their content. That notices every
/// change too, but does not carry over to another machine.
const MOST_FILES_READ: usize = 2000;
const MOST_BYTES_READ: u64 = 32 * MIB;
/// A folder with more files than this is never taken to be the same as before.
const MOST_FILES: usize = 200_000;
const NEVER_READ: [&str; 3] = [".git", ".grader", "__pycache__"];
const OTHER_PROGRAMS: [&str; 3] = ["solutions", "submissions", "target"];
const NOT_CODE: [&str; 9] = [
    "in", "out", "ans", "txt", "json", "xml", "html", "md", "log",
];

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Place {
    pub path: PathBuf,
    pub extent: Extent,
}

/// Which of the files below a folder count.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Extent {
    Whole,
    /// All of an installed package, which each machine installs anew.
    Package,
    /// All that lies around a program, except hidden files and the solutions.
    Neighbours,
    /// What a compiler could use, in a folder that also holds cases and reports.
    Code,
}

pub struct Tree {
    top: PathBuf,
    files: Vec<PathBuf>,
    /// Stands in for `files` when they are too many to read.
    stamps: Option<Key>,
}

/// Lists each place once.
#[derive(Default)]
pub struct Trees(Mutex<HashMap<Place, Arc<Tree>>>);

impl Trees {
    /// What is named inside `root` is always read, so that its key holds in a fresh clone.
    pub(super) fn of(&self, place: &Place, root: &Path) -> Arc<Tree> {
        let mut known = lock(&self.0);
        let tree = known.entry(place.clone());
        Arc::clone(tree.or_insert_with(|| Arc::new(Tree::list(place, root))))
    }
}

impl Tree {
    fn list(Place { path, extent }: &Place, root: &Path) -> Self {
        let walk = WalkDir::new(path).follow_links(true).sort_by_file_name();
        let entries = (walk.into_iter())
            .filter_entry(|entry| entry.depth() == 0 || extent.has(entry))
            .flatten();
        let files = entries.filter(|entry| entry.file_type().is_file());
        let files = Vec::from_iter(files.map(DirEntry::into_path).take(MOST_FILES + 1));
        let bytes = || (files.iter().flat_map(|file| file.metadata())).map(|file| file.len());
        let is_small = files.len() <= MOST_FILES_READ && bytes().sum::<u64>() <= MOST_BYTES_READ;
        let must_travel = match extent {
            Extent::Whole => path.starts_with(root),
            Extent::Package => true,
            Extent::Neighbours | Extent::Code => false,
        };
        let stamps = if files.len() > MOST_FILES {
            Some(Key::of(fastrand::u128(..)))
        } else if is_small || must_travel {
            None
        } else {
            let stamp = |file: &PathBuf| (Key::of_path(file), os::stamp(file));
            Some(Key::of(Vec::from_iter(files.iter().map(stamp))))
        };
        Self {
            top: path.clone(),
            files: stamps.map_or(files, |_| Vec::new()),
            stamps,
        }
    }

    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    pub fn key(&self) -> Key {
        let files = self.files.iter().map(|file| {
            let place = slashed(file.strip_prefix(&self.top).unwrap_or(file));
            (place, Key::of_files(&[file], false).ok())
        });
        Key::of((Vec::from_iter(files), self.stamps))
    }
}

impl Extent {
    fn has(self, entry: &DirEntry) -> bool {
        let name = &*entry.file_name().to_string_lossy();
        let extension = entry.path().extension().unwrap_or_default();
        let is_left_out = match self {
            Self::Whole | Self::Package => false,
            Self::Neighbours => name.starts_with('.') || OTHER_PROGRAMS.contains(&name),
            Self::Code => {
                name.starts_with('.')
                    || ["cases", "target"].contains(&name)
                    || NOT_CODE.iter().any(|known| extension == *known)
            }
        };
        !is_left_out && !NEVER_READ.contains(&name)
    }
}
