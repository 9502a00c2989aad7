//! What some files held at one moment, in a form that still serves after the project has moved.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

use super::key::Key;
use super::workspace::Workspace;
use crate::os;

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Snapshot(Vec<FileState>);

#[derive(PartialEq, Serialize, Deserialize)]
struct FileState {
    path: PathBuf,
    /// While the stamp is the same, the file need not be read. That matters, since a build has
    /// hundreds of headers.
    stamp: Option<os::Stamp>,
    /// Absent when there is no such file.
    content: Option<Key>,
}

impl Snapshot {
    pub fn take(workspace: &Workspace, paths: &[PathBuf]) -> Self {
        let entry = |path: &PathBuf| FileState::new(path, workspace.portable(path));
        Self(paths.iter().map(entry).collect())
    }

    /// Brings the snapshot up to date and adds `more` to it. An untouched file is not read again.
    pub fn renew(&mut self, workspace: &Workspace, more: impl IntoIterator<Item = PathBuf>) {
        let mut added = BTreeSet::from_iter(more);
        for entry in &mut self.0 {
            let path = workspace.resolve(&entry.path);
            added.remove(&path);
            if !entry.is_untouched_at(&path) {
                *entry = FileState::new(&path, &entry.path);
            }
        }
        (self.0).append(&mut Self::take(workspace, &Vec::from_iter(added)).0);
    }

    /// Takes a snapshot of every file below a folder, with paths that start at the folder.
    pub(super) fn of_folder(folder: &Path) -> Self {
        let files = WalkDir::new(folder).into_iter().flatten();
        let entry = |file: DirEntry| {
            let place = file.path().strip_prefix(folder).ok()?;
            (file.file_type().is_file()).then(|| FileState::new(file.path(), place))
        };
        Self(files.filter_map(entry).collect())
    }

    pub(super) fn is_current_in(&self, folder: &Path) -> bool {
        (self.0.iter()).all(|entry| entry.holds_at(&folder.join(&entry.path)))
    }

    /// Renews the stamps of unchanged files, so that the next check need not read them. Returns
    /// whether any stamp changed.
    pub(super) fn restamp_in(&mut self, folder: &Path) -> bool {
        let mut has_changed = false;
        for entry in &mut self.0 {
            let stamp = os::settled_stamp(&folder.join(&entry.path));
            has_changed |= std::mem::replace(&mut entry.stamp, stamp) != stamp;
        }
        has_changed
    }

    /// The order of the files does not count, since a precompiled header changes the order in which
    /// a compiler lists them.
    pub fn key(&self) -> Key {
        let files = self.0.iter().map(|entry| (entry.path.as_os_str(), entry));
        let sorted = BTreeMap::from_iter(files).into_values();
        Key::of(Vec::from_iter(
            sorted.map(|entry| (&entry.path, entry.content)),
        ))
    }

    pub fn paths(&self, workspace: &Workspace) -> Vec<PathBuf> {
        self.0
            .iter()
            .map(|entry| workspace.resolve(&entry.path))
            .collect()
    }

    /// The files that hold something else now.
    pub fn changes(&self, workspace: &Workspace) -> impl Iterator<Item = PathBuf> {
        self.0.iter().filter_map(|entry| {
            let path = workspace.resolve(&entry.path);
            (!entry.holds_at(&path)).then_some(path)
        })
    }

    pub fn is_current(&self, workspace: &Workspace) -> bool {
        self.changes(workspace).next().is_none()
    }
}

impl FileState {
    fn new(path: &Path, saved_as: &Path) -> Self {
        Self {
            path: saved_as.to_owned(),
            stamp: os::settled_stamp(path),
            content: content(path),
        }
    }

    fn is_untouched_at(&self, path: &Path) -> bool {
        self.stamp.is_some() && self.stamp == os::stamp(path)
    }

    fn holds_at(&self, path: &Path) -> bool {
        self.is_untouched_at(path) || content(path) == self.content
    }
}

fn content(path: &Path) -> Option<Key> {
    path.is_file().then(|| Key::of_files(&[path], false).ok())?
}
