//! Where the grader keeps its own files: builds, results, kept outputs, and temporaries.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::SystemTime;

use anyhow::{Context, Result};

use super::locked::{LockedFolder, sweep, sweep_unless_locked};
use super::owned::{OWNER, OwnedFolder, children};
use super::records::save;
use super::tidy;
use crate::base::text::RealPath;
use crate::os::FolderLock;

/// `import` gathers its files in a folder with this prefix, close to where they are to go.
pub const IMPORT_PREFIX: &str = ".import";

/// The folders that the grader makes in a workspace.
const AREAS: [&str; 14] = [
    "build",
    "cargo",
    "cases",
    "doctor",
    "outputs",
    "packages",
    "precompiling",
    "problems",
    "results",
    "shared",
    "tmp",
    "tools",
    "warm",
    "written",
];

pub struct Workspace {
    folder: PathBuf,
    temporary: LockedFolder,
    /// The project that `folder` is in, and moves with.
    pub(super) project: Option<PathBuf>,
    has_grown: AtomicBool,
}

impl Workspace {
    /// Uses `.grader/` in a project. Without one, or if it is read-only, uses the user's cache.
    pub fn open(project: Option<&Path>) -> Result<Self> {
        let in_project = project.and_then(|root| {
            for near in [root, &root.join("cases")] {
                _ = sweep_unless_locked(near, IMPORT_PREFIX);
            }
            let mut workspace = Self::open_at(&root.join(".grader")).ok()?;
            workspace.project = Some(root.to_owned());
            Some(workspace)
        });
        match in_project.or_else(|| Self::open_at(&user_cache()?).ok()) {
            Some(workspace) => Ok(workspace),
            None => {
                Self::throwaway().context("no folder to work in; make .grader/ or TMPDIR writable")
            }
        }
    }

    fn open_at(folder: &Path) -> io::Result<Self> {
        fs::create_dir_all(folder.join("tmp"))?;
        let folder = folder.real_path()?;
        let ignore = folder.join(".gitignore");
        let is_an_area = |entry: PathBuf| AREAS.iter().any(|area| entry.ends_with(area));
        // In a folder that a person uses too, a `.gitignore` would hide that person's files from git.
        if !ignore.exists() && children(&folder).all(is_an_area) {
            _ = fs::File::create_new(ignore).and_then(|mut file| file.write_all(b"*\n"));
        }
        let temporary = LockedFolder::new(&folder.join("tmp"), "")?;
        Ok(Self::new(folder, temporary))
    }

    fn throwaway() -> io::Result<Self> {
        let folder = tempfile::tempdir()?.keep().real_path()?;
        Ok(Self::new(folder.clone(), LockedFolder::lock(folder)?))
    }

    fn new(folder: PathBuf, temporary: LockedFolder) -> Self {
        Self {
            folder,
            temporary,
            project: None,
            has_grown: AtomicBool::new(false),
        }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The path as records hold it. In a project it starts at the root, since the project may be moved.
    pub fn portable<'a>(&self, path: &'a Path) -> &'a Path {
        let inside = (self.project.as_ref()).and_then(|root| path.strip_prefix(root).ok());
        inside.unwrap_or(path)
    }

    /// Undoes [`Self::portable`].
    pub fn resolve(&self, path: &Path) -> PathBuf {
        self.project.as_deref().unwrap_or(Path::new("")).join(path)
    }

    /// Makes a folder in the workspace, which is kept for as long as `owner` exists. The folder
    /// becomes the grader's to delete, so its name must hold a [`Key`](super::Key).
    pub fn keep_for(&self, owner: &Path, folder: &Path) -> io::Result<()> {
        self.has_grown.store(true, Relaxed);
        fs::create_dir_all(folder)?;
        save(&folder.join(OWNER), &self.portable(owner).as_os_str());
        Ok(())
    }

    /// The user's cache drops the folders that were used longest ago.
    pub fn note_used(&self, folder: &Path) {
        if self.project.is_none()
            && let Ok(folder) = FolderLock::open(folder)
        {
            _ = folder.set_modified(SystemTime::now());
        }
    }

    pub(super) fn has_owner(&self, folder: &OwnedFolder) -> bool {
        (folder.owner()).is_some_and(|owner| self.resolve(&owner).exists())
    }

    /// A new empty folder that is removed when the grader exits.
    pub fn new_folder(&self) -> Result<PathBuf> {
        let folder = tempfile::Builder::new()
            .prefix("")
            .tempdir_in(self.temporary.path());
        Ok(folder?.keep())
    }
}

impl Drop for Workspace {
    /// Another grader may be using what tidying would remove, so a grader tidies only when it is alone.
    fn drop(&mut self) {
        if *self.has_grown.get_mut()
            && let Ok(sweep) = sweep(&self.folder.join("tmp"), "")
            && sweep.in_use == 1
        {
            tidy::tidy(self);
        }
    }
}

pub(super) fn user_cache() -> Option<PathBuf> {
    let named = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    let named = named.filter(|path| path.is_absolute());
    Some(
        named
            .or_else(|| Some(std::env::home_dir()?.join(".cache")))?
            .join("grader"),
    )
}
