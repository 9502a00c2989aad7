//! Temporary folders that do not outlast a killed grader for long.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::owned::{OwnedFolder, has_sealed_name, sealed};
use crate::os::{FolderLock, remove};

/// The folder is locked while in use, so that other graders can tell it from an abandoned one.
pub struct LockedFolder {
    path: PathBuf,
    _lock: FolderLock,
}

/// While a sweep is held, no grader makes a new folder in the swept parent.
pub struct Sweep {
    pub in_use: usize,
    _lock: FolderLock,
}

impl LockedFolder {
    /// Also removes the abandoned folders in `parent` that have this prefix.
    pub fn new(parent: &Path, prefix: &str) -> io::Result<Self> {
        // Held so that no other grader takes the new folder for abandoned before it is locked.
        let _sweep = sweep(parent, prefix)?;
        loop {
            let path = parent.join(sealed(format!("{prefix}{:04x}", fastrand::u16(..))));
            match fs::create_dir(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                made => return made.and_then(|()| Self::lock(path)),
            }
        }
    }

    /// The caller must have just made the folder, since dropping this removes it.
    pub(super) fn lock(path: PathBuf) -> io::Result<Self> {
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
    let lock = FolderLock::open(parent)?;
    lock.lock()?;
    sweep_under(lock, parent, prefix)
}

/// For a person's folder, which some other program may keep locked for good.
pub fn sweep_unless_locked(parent: &Path, prefix: &str) -> io::Result<Sweep> {
    let lock = FolderLock::open(parent)?;
    lock.try_lock()?;
    sweep_under(lock, parent, prefix)
}

fn sweep_under(lock: FolderLock, parent: &Path, prefix: &str) -> io::Result<Sweep> {
    let mut in_use = 0;
    for entry in fs::read_dir(parent)?.flatten() {
        let has_prefix = (entry.file_name().as_encoded_bytes()).starts_with(prefix.as_bytes());
        let path = Some(entry.path()).filter(|path| has_prefix && has_sealed_name(path));
        let Some(folder) = path.and_then(|path| OwnedFolder::at(&path)) else {
            continue;
        };
        match FolderLock::open(folder.path()).is_ok_and(|lock| lock.try_lock().is_ok()) {
            true => folder.remove(),
            false => in_use += 1,
        }
    }
    Ok(Sweep {
        in_use,
        _lock: lock,
    })
}
