//! The grader deletes only what it can show that it made, and this is how it shows that.
//!
//! `.grader` and the cache may be links, or folders that a person uses too, so a folder's place
//! proves nothing. The proof is a checksum, either in the folder's name or in a record inside it.

use std::cmp::Reverse;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::de::IgnoredAny;
use xxhash_rust::xxh3::xxh3_64;

use super::records::load;
use crate::os;

/// The record, in a kept folder, of the file that the folder is kept for.
pub const OWNER: &str = ".owner";
/// The record, in a kept folder, of what the folder holds.
pub const RECORD: &str = "record";

/// A folder that the grader made. It is never a link.
pub struct OwnedFolder(PathBuf);

impl OwnedFolder {
    pub fn at(path: &Path) -> Option<Self> {
        let is_folder = path.symlink_metadata().is_ok_and(|entry| entry.is_dir());
        let holds = |record: &str| load::<IgnoredAny>(&path.join(record)).is_some();
        (is_folder && (has_sealed_name(path) || holds(OWNER) || holds(RECORD)))
            .then(|| Self(path.to_owned()))
    }

    /// The grader's folders in `parent`, the newest first.
    pub fn all_in(parent: &Path) -> Vec<Self> {
        let paths = newest_first(children(parent));
        paths.iter().filter_map(|path| Self::at(path)).collect()
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The file that the folder is kept for.
    pub fn owner(&self) -> Option<PathBuf> {
        load::<OsString>(&self.0.join(OWNER)).map(PathBuf::from)
    }

    pub fn was_used_within(&self, span: Duration) -> bool {
        let used = self.0.metadata().and_then(|folder| folder.modified());
        used.is_ok_and(|time| time.elapsed().unwrap_or_default() < span)
    }

    /// A link inside is removed, and never followed.
    pub fn remove(self) {
        _ = os::remove(&self.0);
    }

    /// Of the entries that are `of_a_kind`, removes all but the newest few.
    pub fn keep_newest(&self, count: usize, of_a_kind: impl Fn(&Path) -> bool) {
        let entries = newest_first(children(&self.0).filter(|entry| of_a_kind(entry)));
        for entry in entries.iter().skip(count) {
            _ = os::remove(entry);
        }
    }
}

/// Adds a checksum to a name, so that a folder is known for the grader's from the moment it exists.
pub fn sealed(stem: impl std::fmt::Display) -> String {
    let checksum = xxh3_64(format!("grader {stem}").as_bytes()) as u32;
    format!("{stem}-{checksum:08x}")
}

pub fn has_sealed_name(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    (name.rsplit_once('-')).is_some_and(|(stem, _)| sealed(stem) == name)
}

pub fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    (folder.read_dir().into_iter().flatten().flatten()).map(|entry| entry.path())
}

pub fn newest_first(paths: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
    let modified = |path: &PathBuf| path.metadata().and_then(|file| file.modified()).ok();
    let mut paths = Vec::from_iter(paths);
    paths.sort_by_cached_key(|path| Reverse(modified(path)));
    paths
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn only_a_checksum_shows_that_a_folder_is_the_graders() {
        let parent = tempfile::tempdir().unwrap();
        let is_owned = |name: &str, fill: &dyn Fn(&Path)| {
            let folder = parent.path().join(name);
            fs::create_dir(&folder).unwrap();
            fill(&folder);
            OwnedFolder::at(&folder).is_some()
        };
        assert!(is_owned(&sealed("a"), &|_| ()));
        assert!(is_owned("b", &|folder| crate::store::save(
            &folder.join(OWNER),
            &1
        )));
        assert!(!is_owned("notes-20240101", &|_| ()));
        assert!(!is_owned(&format!("copy of {}", sealed("a")), &|_| ()));
        assert!(!is_owned("c", &|folder| fs::write(
            folder.join(OWNER),
            "\"my own name\""
        )
        .unwrap()));
    }
}
