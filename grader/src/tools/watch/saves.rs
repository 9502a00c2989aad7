//! Notices saves. It watches folders, not files, so an editor may save by renaming.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result};
use notify::event::{AccessKind, AccessMode, EventKind, ModifyKind, RenameMode};
use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use super::filter::{Followed, JUDGED_FOLDERS, WatchFilter, is_noise};
use crate::base::text::RealPath;
use crate::os::{BUILD_PATHS, Cancel, is_system_path, lock};

/// One save is several events. This much quiet ends it.
const QUIET: Duration = Duration::from_millis(25);
const INTERRUPT_CHECK: Duration = Duration::from_millis(250);

pub struct Saves {
    watcher: RecommendedWatcher,
    paths: Receiver<PathBuf>,
    cancel: Cancel,
    /// A project's root, whose folders are watched as they appear.
    root: Option<PathBuf>,
    watched: BTreeSet<PathBuf>,
    followed: Arc<Mutex<Followed>>,
}

impl Saves {
    pub fn watch(filter: WatchFilter, has_project: bool, cancel: &Cancel) -> Result<Self> {
        let (root, named) = (filter.root.clone(), filter.named.clone());
        let followed = Arc::clone(&filter.followed);
        let ((sender, paths), outdates) = (mpsc::channel(), cancel.clone());
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let changes = event.into_iter().filter(|event| is_change(event.kind));
            for path in changes.flat_map(|event| event.paths) {
                if filter.matters(&path) {
                    outdates.set_outdated(true);
                    _ = sender.send(path);
                }
            }
        })?;
        let mut saves = Self {
            watcher,
            paths,
            cancel: cancel.clone(),
            root: has_project.then(|| root.to_owned()),
            watched: BTreeSet::new(),
            followed,
        };
        saves.watch_folders()?;
        if has_project {
            saves.watch_also(&root, RecursiveMode::NonRecursive)?;
        }
        for path in &named {
            match path.parent().filter(|_| path.is_file()) {
                Some(folder) => saves.watch_also(folder, RecursiveMode::NonRecursive)?,
                None => saves.watch_also(path, RecursiveMode::Recursive)?,
            }
        }
        Ok(saves)
    }

    /// Notices saves to these files too, wherever they lie, unless they are the system's.
    pub fn follow(&mut self, files: Vec<PathBuf>) {
        let is_systems = |file: &PathBuf| {
            is_system_path(file) || BUILD_PATHS.iter().any(|folder| file.starts_with(folder))
        };
        let files = files.into_iter().filter(|file| !is_systems(file));
        for file in files.filter_map(|file| file.real_path().ok()) {
            let is_new = lock(&self.followed).files.insert(file.clone());
            if let Some(folder) = file.parent().filter(|_| is_new) {
                _ = self.watch_also(folder, RecursiveMode::NonRecursive);
            }
        }
    }

    /// Notices sources and tests that come, change or go directly in these folders.
    pub fn follow_folders(&mut self, folders: Vec<PathBuf>) {
        for folder in folders {
            lock(&self.followed).folders.insert(folder.clone());
            // A folder that is watched already is watched again, since it may have been replaced.
            _ = self.watch_also(&folder, RecursiveMode::NonRecursive);
        }
    }

    /// Waits for the next save. `None` is an interrupt.
    pub fn next(&mut self) -> Option<BTreeSet<PathBuf>> {
        let mut saved = BTreeSet::new();
        while !self.cancel.is_interrupted() {
            // The flag is cleared before each wait, so that only a save after the last wait
            // outdates the coming run.
            self.cancel.set_outdated(false);
            let patience = if saved.is_empty() {
                INTERRUPT_CHECK
            } else {
                QUIET
            };
            match self.paths.recv_timeout(patience) {
                Ok(path) => _ = saved.insert(path),
                Err(_) if saved.is_empty() => {}
                Err(_) => {
                    // A folder that was replaced needs watching anew.
                    self.watched.retain(|folder| !saved.contains(folder));
                    _ = self.watch_folders();
                    return Some(saved);
                }
            }
        }
        None
    }

    /// Watches the root's folders one by one, to leave out `.git`, `.grader` and `target`.
    fn watch_folders(&mut self) -> Result<()> {
        let entries = self.root.iter().flat_map(|root| root.read_dir()).flatten();
        for entry in entries.flatten() {
            let (name, folder) = (entry.file_name(), entry.path());
            if !is_noise(&name) && folder.is_dir() && self.watched.insert(folder.clone()) {
                let watching = self.watcher.watch(&folder, RecursiveMode::Recursive);
                if JUDGED_FOLDERS.iter().any(|judged| name == *judged) {
                    watching.with_context(|| format!("cannot watch {}", folder.display()))?;
                }
            }
        }
        Ok(())
    }

    fn watch_also(&mut self, folder: &Path, mode: RecursiveMode) -> Result<()> {
        if self.watched.iter().any(|above| folder.starts_with(above)) {
            return Ok(());
        }
        if mode == RecursiveMode::Recursive {
            self.watched.insert(folder.to_owned());
        }
        (self.watcher.watch(folder, mode))
            .with_context(|| format!("cannot watch {}", folder.display()))
    }
}

fn is_change(kind: EventKind) -> bool {
    match kind {
        EventKind::Access(access) => access == AccessKind::Close(AccessMode::Write),
        // Each side of a rename has had an event of its own.
        EventKind::Modify(ModifyKind::Metadata(_) | ModifyKind::Name(RenameMode::Both)) => false,
        _ => true,
    }
}
