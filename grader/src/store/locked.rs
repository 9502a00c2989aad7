//! Temporary folders that do not outlast a killed grader for long.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crate::os::{FolderLock, remove};

/// It is locked while in use, so that others can tell it from one that was abandoned.
pub struct LockedFolder {
    path: PathBuf,
    _lock: FolderLock,
}

/// Keeps new folders from being made in one parent.
pub struct Sweep {
    pub in_use: usize,
    _lock: FolderLock,
}

impl LockedFolder {
    /// Also removes the abandoned folders in `parent` that have this prefix.
    pub fn new(parent: &Path, prefix: &str) -> io::Result<Self> {
        // Held so that no other grader takes the new folder for abandoned before it is locked.
        let _sweep = sweep(parent, prefix)?;
        Self::lock(
            tempfile::Builder::new()
                .prefix(prefix)
                .tempdir_in(parent)?
                .keep(),
        )
    }

    pub fn lock(path: PathBuf) -> io::Result<Self> {
        let lock = FolderLock::open(&path)?;
        lock.lock()?;
        Ok(Self { path, _lock: lock })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for LockedFolder {
    fn drop(&mut self) {
        _ = remove(&self.path);
    }
}

/// Removes the folders that [`LockedFolder::new`] made with this prefix, and that nobody holds.
pub fn sweep(parent: &Path, prefix: &str) -> io::Result<Sweep> {
    const RANDOM_LETTERS: usize = 6;
    let (lock, mut in_use) = (FolderLock::open(parent)?, 0);
    lock.lock()?;
    for entry in fs::read_dir(parent)?.flatten() {
        let name = entry.file_name();
        let random = name.as_encoded_bytes().strip_prefix(prefix.as_bytes());
        if random.is_none_or(|random| random.len() != RANDOM_LETTERS)
            || !entry.file_type()?.is_dir()
        {
            continue;
        }
        match FolderLock::open(entry.path()).is_ok_and(|folder| folder.try_lock().is_ok()) {
            true => _ = remove(&entry.path()),
            false => in_use += 1,
        }
    }
    Ok(Sweep {
        in_use,
        _lock: lock,
    })
}
