//! Notices saves. It watches folders, not files, so an editor may save by renaming.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use anyhow::{Context, Result};
use notify::event::{AccessKind, AccessMode, EventKind, ModifyKind};
use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use crate::cli::args::Run;
use crate::discover::Kind;
use crate::run::Cancel;

/// One save is several events. This much quiet ends it.
const QUIET: Duration = Duration::from_millis(25);
const INTERRUPT_CHECK: Duration = Duration::from_millis(250);
/// All in these is a case or a solution. Elsewhere only sources and settings count.
const JUDGED_FOLDERS: [&str; 4] = ["cases", "solutions", "data", "submissions"];
const SOURCES: [&str; 11] = [
    "toml", "yaml", "c", "cc", "cpp", "cxx", "rs", "py", "java", "go", "kt",
];

pub struct Saves {
    watcher: RecommendedWatcher,
    paths: Receiver<PathBuf>,
    cancel: Cancel,
    /// A project's root, whose folders are watched as they appear.
    root: Option<PathBuf>,
    watched: BTreeSet<PathBuf>,
}

impl Saves {
    pub fn watch(root: &Path, kind: Kind, args: &Run, cancel: &Cancel) -> Result<Self> {
        let named = args
            .filters
            .iter()
            .map(Path::new)
            .chain(args.cases.from.as_deref());
        let named: Vec<_> = named.filter_map(|path| path.canonicalize().ok()).collect();
        let outputs = [
            &args.outputs.json,
            &args.outputs.junit,
            &args.outputs.markdown,
            &args.outputs.html,
        ];
        let outputs: Vec<_> = outputs
            .into_iter()
            .flatten()
            .filter_map(|path| std::path::absolute(path).ok())
            .collect();
        let judged: Vec<_> = JUDGED_FOLDERS
            .iter()
            .map(|name| root.join(name))
            .chain(named.iter().cloned())
            .collect();

        let (sender, paths) = mpsc::channel();
        let (outdates, base) = (cancel.clone(), root.to_owned());
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let paths = event
                .ok()
                .filter(|event| is_change(event.kind))
                .map_or_else(Vec::new, |event| event.paths);
            for path in paths
                .into_iter()
                .filter(|path| !outputs.contains(path) && matters(path, &base, &judged))
            {
                outdates.set_outdated(true);
                _ = sender.send(path);
            }
        })?;
        let root = (kind != Kind::None).then(|| root.to_owned());
        let mut saves = Self {
            watcher,
            paths,
            cancel: cancel.clone(),
            root: root.clone(),
            watched: BTreeSet::new(),
        };
        saves.watch_folders()?;
        let folders = named
            .iter()
            .map(|path| match path.parent().filter(|_| path.is_file()) {
                Some(parent) => (parent, RecursiveMode::NonRecursive),
                None => (path.as_path(), RecursiveMode::Recursive),
            });
        for (folder, mode) in folders.chain(
            root.as_deref()
                .map(|root| (root, RecursiveMode::NonRecursive)),
        ) {
            if !saves
                .watched
                .iter()
                .any(|watched| folder.starts_with(watched))
            {
                saves
                    .watcher
                    .watch(folder, mode)
                    .with_context(|| format!("cannot watch {}", folder.display()))?;
            }
        }
        Ok(saves)
    }

    /// Waits for the next save. `None` is an interrupt.
    pub fn next(&mut self) -> Option<BTreeSet<PathBuf>> {
        let mut saved = BTreeSet::new();
        while !self.cancel.is_interrupted() {
            // Cleared before each wait, so that a save after the last one outdates the coming run.
            self.cancel.set_outdated(false);
            match self.paths.recv_timeout(if saved.is_empty() {
                INTERRUPT_CHECK
            } else {
                QUIET
            }) {
                Ok(path) => _ = saved.insert(path),
                Err(_) if saved.is_empty() => {}
                Err(_) => {
                    self.watched.retain(|folder| !saved.contains(folder));
                    _ = self.watch_folders();
                    return Some(saved);
                }
            }
        }
        None
    }

    fn watch_folders(&mut self) -> Result<()> {
        let entries = self
            .root
            .iter()
            .flat_map(|root| root.read_dir())
            .flatten()
            .flatten();
        for folder in entries
            .filter(|entry| !is_noise(&entry.file_name().to_string_lossy()))
            .map(|entry| entry.path())
        {
            if folder.is_dir() && self.watched.insert(folder.clone()) {
                let watching = self.watcher.watch(&folder, RecursiveMode::Recursive);
                if JUDGED_FOLDERS.iter().any(|name| folder.ends_with(name)) {
                    watching.with_context(|| format!("cannot watch {}", folder.display()))?;
                }
            }
        }
        Ok(())
    }
}

fn is_change(kind: EventKind) -> bool {
    match kind {
        EventKind::Access(access) => access == AccessKind::Close(AccessMode::Write),
        EventKind::Modify(ModifyKind::Metadata(_)) => false,
        _ => true,
    }
}

fn matters(path: &Path, root: &Path, judged: &[PathBuf]) -> bool {
    let own_part = path
        .strip_prefix(root)
        .ok()
        .or_else(|| path.file_name().map(Path::new))
        .unwrap_or(path);
    let extension = path
        .extension()
        .and_then(|extension| extension.to_str())
        .unwrap_or_default();
    let is_source = SOURCES.contains(&extension) || crate::build::HEADERS.contains(&extension);
    !own_part
        .iter()
        .any(|part| is_noise(&part.to_string_lossy()))
        && (is_source || judged.iter().any(|folder| path.starts_with(folder)))
}

/// What editors and builds leave about. Vim tests a folder by writing `4913`.
fn is_noise(name: &str) -> bool {
    name.starts_with(['.', '#'])
        || ["~", ".swp", ".tmp", ".bak", "___"]
            .iter()
            .any(|ending| name.ends_with(ending))
        || [
            "target",
            "Cargo.lock",
            "__pycache__",
            "node_modules",
            "4913",
        ]
        .contains(&name)
}
