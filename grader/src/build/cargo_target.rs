//! Cargo's target folder, kept honest.
//!
//! Cargo goes by modification times. It misses a source that `mv`, `cp -p` or `unzip` replaced with
//! an older file, a folder that was restored after its sources changed, and a damaged bin. So the
//! content of all that it has built from, and of what it made, is recorded beside its own records.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::Builder;
use super::cache::{has_changed_since, parse_dependencies};
use super::cargo_inputs::cargo_home;
use super::kind::BuildKind;
use crate::os::{self, Cancel, FolderLock};
use crate::store::{self, Key, Snapshot, Workspace};

const RECORD: &str = "record";
const BUILT: &str = "target";

pub struct TargetFolder<'a> {
    workspace: &'a Workspace,
    cargo_workspace: &'a Path,
    folder: PathBuf,
    began: SystemTime,
    products: Vec<PathBuf>,
    /// Held until the bins are linked elsewhere, or another grader's build could replace them.
    _lock: FolderLock,
}

#[derive(Serialize, Deserialize)]
struct TargetRecord {
    sources: Snapshot,
    products: Snapshot,
}

impl<'a> TargetFolder<'a> {
    /// Waits for other graders, and empties the folder if Cargo would trust what it should not.
    pub fn open(
        builder: &'a Builder,
        cargo_workspace: &'a Path,
        kind: BuildKind,
        cancel: &Cancel,
    ) -> Result<Self> {
        let workspace = builder.workspace;
        let name = Key::of((Key::of_path(workspace.portable(cargo_workspace)), kind));
        let folder = workspace.folder().join(format!("cargo/{name}"));
        if !folder.join(RECORD).exists() {
            workspace.keep_for(cargo_workspace, &folder)?;
        }
        let lock = FolderLock::open(&folder)?;
        while matches!(lock.try_lock(), Err(fs::TryLockError::WouldBlock)) {
            cancel.pause(Duration::from_millis(20))?;
        }

        let last_built = modified(&folder.join(RECORD));
        let would_be_noticed = |source: PathBuf| !source.exists() || modified(&source) > last_built;
        let record = store::load(&folder.join(RECORD)).filter(|record: &TargetRecord| {
            record.sources.changes(workspace).all(would_be_noticed)
                && record.products.is_current(workspace)
        });
        if record.is_none() && folder.join(BUILT).exists() {
            os::remove(&folder.join(BUILT))?;
        }
        // A grader that is killed from here on leaves no record, and the next one starts afresh.
        _ = fs::remove_file(folder.join(RECORD));
        Ok(Self {
            workspace,
            cargo_workspace,
            folder,
            began: SystemTime::now(),
            products: record.map_or_else(Vec::new, |record| record.products.paths(workspace)),
            _lock: lock,
        })
    }

    pub fn path(&self) -> PathBuf {
        self.folder.join(BUILT)
    }

    pub fn add_product(&mut self, bin: &Path) {
        if !self.products.iter().any(|product| product == bin) {
            self.products.push(bin.to_owned());
        }
    }

    /// rustc leaves a list for each crate, however Cargo is set to lay the folder out. Crates from
    /// a registry never change.
    fn sources(&self) -> Vec<PathBuf> {
        let is_worth_entering = |entry: &walkdir::DirEntry| entry.file_name() != ".fingerprint";
        let entries = WalkDir::new(self.path())
            .into_iter()
            .filter_entry(is_worth_entering);
        let lists = (entries.flatten())
            .filter(|entry| entry.path().extension().is_some_and(|end| end == "d"));
        let listed =
            lists.flat_map(|list| parse_dependencies(&fs::read(list.path()).unwrap_or_default()));
        let foreign = [
            cargo_home().join("registry"),
            cargo_home().join("git"),
            self.path(),
        ];
        let sources = listed.map(|path| self.cargo_workspace.join(path));
        let sources = sources.filter(|path| !foreign.iter().any(|folder| path.starts_with(folder)));
        let manifests = |source: &PathBuf| {
            Vec::from_iter(
                source
                    .ancestors()
                    .skip(1)
                    .map(|folder| folder.join("Cargo.toml")),
            )
        };
        let mut sources = BTreeSet::from_iter(sources);
        let manifests = BTreeSet::from_iter(sources.iter().flat_map(manifests));
        sources.extend(manifests.into_iter().filter(|manifest| manifest.is_file()));
        sources.into_iter().collect()
    }
}

impl Drop for TargetFolder<'_> {
    /// A build that failed or was cancelled has changed the folder too.
    fn drop(&mut self) {
        let sources = self.sources();
        let was_backdated = |source: &PathBuf| {
            has_changed_since(self.began, source) && modified(source) < Some(self.began)
        };
        if !sources.iter().any(was_backdated) {
            let record = TargetRecord {
                sources: Snapshot::take(self.workspace, &sources),
                products: Snapshot::take(self.workspace, &self.products),
            };
            store::save(&self.folder.join(RECORD), &record);
        }
    }
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|file| file.modified()).ok()
}
