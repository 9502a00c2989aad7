//! Cargo's target folder, shared and kept honest.
//!
//! The workspaces of an archive share one folder, so that their crates are built once.
//!
//! Cargo goes by modification times. It misses a source that `mv`, `cp -p` or `unzip` replaced with
//! an older file, a folder that was restored after its sources changed, and a damaged bin. So the
//! content of all that it has built from, and of what it made, is recorded beside its own records.

use std::collections::{BTreeSet, HashMap};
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
use crate::base::text;
use crate::os::{self, Cancel, FolderLock, Stamp};
use crate::store::{self, Key, Snapshot, Workspace};

const RECORD: &str = "record";
const BUILT: &str = "target";
/// A folder with one of these in it is the top of an archive.
const ARCHIVE_MARKS: [&str; 3] = [".git", "compete.toml", ".cargo/config.toml"];

pub struct TargetFolder<'a> {
    workspace: &'a Workspace,
    cargo_workspace: &'a Path,
    folder: PathBuf,
    began: SystemTime,
    record: TargetRecord,
    /// rustc's lists of sources, as they were before this build.
    lists: HashMap<PathBuf, Option<Stamp>>,
    products: Vec<PathBuf>,
    /// Held until the bins are linked elsewhere, or another grader's build could replace them.
    _lock: FolderLock,
}

#[derive(Default, Serialize, Deserialize)]
struct TargetRecord {
    sources: Snapshot,
    products: Snapshot,
    packages: BTreeSet<BuiltPackage>,
}

/// Cargo knows a package by its name and its place in its workspace. So it would take one
/// workspace's build for that of another with the same package.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct BuiltPackage {
    workspace: PathBuf,
    /// The manifest's path from the workspace.
    manifest: PathBuf,
    name: String,
}

impl<'a> TargetFolder<'a> {
    /// Waits for other graders, and empties the folder if Cargo would trust what it should not. A
    /// workspace that could be taken for another gets a folder to itself.
    pub fn open(
        builder: &'a Builder,
        cargo_workspace: &'a Path,
        kind: BuildKind,
        cancel: &Cancel,
    ) -> Result<Self> {
        let workspace = builder.workspace;
        let path_key = |path: &Path| Key::of_path(workspace.portable(path));
        let named = |key: Key| workspace.folder().join(format!("cargo/{key}"));
        let unshared = named(Key::of((path_key(cargo_workspace), kind)));
        if !unshared.exists() {
            let archive = archive_of(cargo_workspace, workspace);
            let folder = named(Key::of(("shared", path_key(&archive), kind)));
            let mut shared = Self::lock(workspace, cargo_workspace, folder, &archive, cancel)?;
            match shared.namesake() {
                None => return Ok(shared),
                Some(other) if !other.exists() => return shared.empty().map(|()| shared),
                Some(_) => {}
            }
        }
        Self::lock(
            workspace,
            cargo_workspace,
            unshared,
            cargo_workspace,
            cancel,
        )
    }

    /// The folder is kept for as long as `owner` exists.
    fn lock(
        workspace: &'a Workspace,
        cargo_workspace: &'a Path,
        folder: PathBuf,
        owner: &Path,
        cancel: &Cancel,
    ) -> Result<Self> {
        if !folder.join(RECORD).exists() {
            workspace.keep_for(owner, &folder)?;
        }
        let lock = FolderLock::open(&folder)?;
        while matches!(lock.try_lock(), Err(fs::TryLockError::WouldBlock)) {
            cancel.pause(Duration::from_millis(20))?;
        }

        let last_built = modified(&folder.join(RECORD));
        let would_be_noticed = |source: PathBuf| !source.exists() || modified(&source) > last_built;
        let is_gone = |package: &&BuiltPackage| !workspace.resolve(&package.workspace).exists();
        let record = store::load(&folder.join(RECORD)).filter(|record: &TargetRecord| {
            record.sources.changes(workspace).all(would_be_noticed)
                && record.products.is_current(workspace)
                && 2 * record.packages.iter().filter(is_gone).count() <= record.packages.len()
        });
        // A grader that is killed from here on leaves no record, and the next one starts afresh.
        _ = fs::remove_file(folder.join(RECORD));
        if record.is_none() && folder.join(BUILT).exists() {
            os::remove(&folder.join(BUILT))?;
        }
        Ok(Self {
            workspace,
            cargo_workspace,
            began: SystemTime::now(),
            record: record.unwrap_or_default(),
            lists: lists_in(&folder.join(BUILT)),
            products: Vec::new(),
            folder,
            _lock: lock,
        })
    }

    fn empty(&mut self) -> Result<()> {
        os::remove(&self.path())?;
        self.record = TargetRecord::default();
        Ok(())
    }

    /// Another workspace that has built here, and one of whose packages this workspace has too.
    fn namesake(&self) -> Option<PathBuf> {
        let (this, mut names) = (
            self.workspace.portable(self.cargo_workspace),
            HashMap::new(),
        );
        let namesake = self.record.packages.iter().find(|package| {
            let read = || package_name(&self.cargo_workspace.join(&package.manifest));
            let name = names.entry(&package.manifest).or_insert_with(read);
            package.workspace != this && name.as_ref() == Some(&package.name)
        });
        namesake.map(|package| self.workspace.resolve(&package.workspace))
    }

    pub fn path(&self) -> PathBuf {
        self.folder.join(BUILT)
    }

    pub fn add_product(&mut self, bin: &Path) {
        self.products.push(bin.to_owned());
    }

    /// The sources and manifests of what was compiled just now. Crates from a registry never change.
    fn new_sources(&self) -> BTreeSet<PathBuf> {
        let mut lists = lists_in(&self.path());
        lists.retain(|list, stamp| self.lists.get(list) != Some(stamp));
        let listed =
            (lists.keys()).flat_map(|list| parse_dependencies(&fs::read(list).unwrap_or_default()));
        let foreign = [
            cargo_home().join("registry"),
            cargo_home().join("git"),
            self.path(),
        ];
        let sources = listed.map(|path| self.cargo_workspace.join(path));
        let sources = sources.filter(|path| !foreign.iter().any(|folder| path.starts_with(folder)));
        let mut sources = BTreeSet::from_iter(sources);
        let folders = BTreeSet::from_iter(sources.iter().flat_map(|source| source.ancestors()));
        let manifests = Vec::from_iter(folders.iter().map(|folder| folder.join("Cargo.toml")));
        sources.extend(manifests.into_iter().filter(|manifest| manifest.is_file()));
        sources
    }

    fn package_at(&self, manifest: &Path) -> Option<BuiltPackage> {
        let place = manifest.strip_prefix(self.cargo_workspace).ok()?;
        Some(BuiltPackage {
            workspace: self.workspace.portable(self.cargo_workspace).to_owned(),
            manifest: place.to_owned(),
            name: (place.ends_with("Cargo.toml")).then(|| package_name(manifest))??,
        })
    }
}

impl Drop for TargetFolder<'_> {
    /// A build that failed or was cancelled has changed the folder too.
    fn drop(&mut self) {
        let (workspace, sources) = (self.workspace, self.new_sources());
        let was_backdated = |source: &PathBuf| {
            has_changed_since(self.began, source) && modified(source) < Some(self.began)
        };
        let earlier = self.record.sources.paths(workspace);
        if sources.iter().chain(&earlier).any(was_backdated) {
            return;
        }
        let packages = Vec::from_iter(sources.iter().filter_map(|file| self.package_at(file)));
        self.record.packages.extend(packages);
        self.record.sources.renew(workspace, sources);
        (self.record.products).renew(workspace, self.products.drain(..));
        store::save(&self.folder.join(RECORD), &self.record);
    }
}

/// The folder whose workspaces share their crates with this one.
fn archive_of(cargo_workspace: &Path, workspace: &Workspace) -> PathBuf {
    if workspace.portable(cargo_workspace).is_relative() {
        return workspace.resolve(Path::new(""));
    }
    let mut above = cargo_workspace.ancestors().skip(1);
    let top = above.find(|folder| ARCHIVE_MARKS.iter().any(|mark| folder.join(mark).exists()));
    (top.or(cargo_workspace.parent()).unwrap_or(cargo_workspace)).to_owned()
}

/// rustc leaves a list for each crate, however Cargo is set to lay the folder out.
fn lists_in(target: &Path) -> HashMap<PathBuf, Option<Stamp>> {
    let entries = WalkDir::new(target).into_iter();
    let entries = entries.filter_entry(|entry| entry.file_name() != ".fingerprint");
    let paths = entries.flatten().map(walkdir::DirEntry::into_path);
    let lists = paths.filter(|path| path.extension().is_some_and(|end| end == "d"));
    lists.map(|list| (list.clone(), os::stamp(&list))).collect()
}

fn package_name(manifest: &Path) -> Option<String> {
    let manifest: toml::Table = text::read_lossy(manifest).ok()?.parse().ok()?;
    Some(manifest.get("package")?.get("name")?.as_str()?.to_owned())
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|file| file.modified()).ok()
}
