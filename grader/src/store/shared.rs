//! What is made once for all of a user's projects. No solution's build can write here.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::WalkDir;

use super::key::Key;
use super::owned::{OwnedFolder, sealed};
use crate::base::terms::MIB;
use crate::os::FolderLock;

const KEPT: Bound = Bound {
    total: 1024 * MIB,
    least_each: 16 * MIB,
};

/// How large a cache may grow, in bytes.
#[derive(Clone, Copy)]
pub(super) struct Bound {
    pub total: u64,
    /// Each folder counts as at least this size, which also bounds the number of folders.
    pub least_each: u64,
}

/// A folder in the user's cache, which is not removed while any grader holds it.
pub struct SharedFolder {
    path: PathBuf,
    _lock: FolderLock,
}

impl SharedFolder {
    /// Where the folder for `key` belongs, if the user has a cache.
    pub fn place(key: Key) -> Option<PathBuf> {
        Some(
            super::workspace::user_cache()?
                .join("shared")
                .join(sealed(key)),
        )
    }

    /// Holds a folder along with others who use it. It never waits.
    pub fn join(path: &Path) -> Option<Self> {
        let lock = FolderLock::open(path).ok()?;
        lock.try_lock_shared().ok()?;
        _ = lock.set_modified(SystemTime::now());
        let path = path.to_owned();
        Some(Self { path, _lock: lock })
    }

    /// As [`Self::join`], for a folder that may have to be made.
    pub(super) fn enter(path: &Path) -> io::Result<Self> {
        let _turn = turn_in(path.parent().unwrap_or(path))?;
        fs::create_dir_all(path)?;
        Self::join(path).ok_or_else(|| io::Error::other("it cannot be locked"))
    }

    /// Holds a folder alone, unless it is in use.
    pub fn claim(path: &Path) -> Option<Self> {
        fs::create_dir_all(path).ok()?;
        let lock = FolderLock::open(path).ok()?;
        lock.try_lock().ok()?;
        let path = path.to_owned();
        Some(Self { path, _lock: lock })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Removes the other folders that were used longest ago, as far as the bound requires.
    pub fn make_room(&self) {
        self.shrink_to(KEPT);
    }

    pub(super) fn shrink_to(&self, bound: Bound) {
        if let Some(parent) = self.path.parent() {
            shrink(parent, Some(&self.path), bound);
        }
    }
}

/// Removes the folders in `parent` that were used longest ago, until the rest fit.
pub(super) fn shrink(parent: &Path, kept: Option<&Path>, bound: Bound) {
    let size = |folder: &Path| {
        let entries = WalkDir::new(folder).into_iter().flatten();
        let sizes = entries.filter_map(|entry| Some(entry.metadata().ok()?.len()));
        sizes.sum::<u64>().max(bound.least_each)
    };
    let mut total = kept.map_or(0, size);
    let folders = OwnedFolder::all_in(parent).into_iter();
    for folder in folders.filter(|folder| Some(folder.path()) != kept) {
        total += size(folder.path());
        if total > bound.total
            && let Ok(_turn) = turn_in(parent)
            && let Some(_unused) = SharedFolder::claim(folder.path())
        {
            folder.remove();
        }
    }
}

/// Held so that no folder is removed between being opened and being locked.
fn turn_in(parent: &Path) -> io::Result<FolderLock> {
    let turn = FolderLock::open(parent)?;
    turn.lock().map(|()| turn)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn the_least_recently_used_go_first_unless_they_are_held() {
        let cache = tempfile::tempdir().unwrap();
        let folders = ["held", "old", "recent", "new"].map(|name| cache.path().join(sealed(name)));
        let foreign = cache.path().join("foreign");
        fs::create_dir(&foreign).unwrap();
        FolderLock::open(&foreign)
            .unwrap()
            .set_modified(SystemTime::UNIX_EPOCH)
            .unwrap();
        folders
            .iter()
            .for_each(|folder| fs::create_dir(folder).unwrap());
        let [_held, new] = [0, 3].map(|index| SharedFolder::join(&folders[index]).unwrap());
        for (folder, days) in folders.iter().zip(1..) {
            let time = SystemTime::UNIX_EPOCH + Duration::from_secs(days * 86_400);
            FolderLock::open(folder)
                .unwrap()
                .set_modified(time)
                .unwrap();
        }
        new.shrink_to(Bound {
            total: 2 * KEPT.least_each,
            ..KEPT
        });
        assert_eq!(
            folders.map(|folder| folder.exists()),
            [true, false, true, true]
        );
        assert!(foreign.exists());
    }
}
