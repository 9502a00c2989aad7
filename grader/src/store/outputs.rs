//! The workspace's `outputs/`. People open these files, so the folders are named after tasks and
//! cases. Such a name may hold `..`, or be taken already by a link or by a person's own folder.

use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::key::Key;
use super::owned::{OWNER, OwnedFolder, newest_first, sealed};
use super::records::DRAFT_PREFIX;
use super::workspace::Workspace;
use crate::base::terms::MIB;

pub const OUTPUTS_KEPT: u64 = 256 * MIB;
const AREA: &str = "outputs";
/// Any other file was put among the outputs by a person.
const EXTENSIONS: [&str; 3] = ["in", "out", "err"];

/// Where the files of one solution or task are kept. It is made only when it gets a file.
#[derive(Default)]
pub struct OutputFolder {
    path: PathBuf,
    exists: bool,
    has_owner: bool,
}

impl OutputFolder {
    /// The folder is called `name`, unless that would put a person's files at risk.
    pub fn new(workspace: &Workspace, name: &str) -> Self {
        let area = workspace.folder().join(AREA);
        let is_usable = |folder: &PathBuf| {
            let is_draft =
                |file: &DirEntry| file.file_name().to_string_lossy().starts_with(DRAFT_PREFIX);
            // Another grader may be making this folder, and writes the owner before any output. So the
            // files are listed before the owner is looked for.
            files_of(folder).all(|file| is_draft(&file)) || OwnedFolder::at(folder).is_some()
        };
        let path = (beneath(&area, name).filter(is_usable))
            .unwrap_or_else(|| area.join(sealed(Key::of(name))));
        Self {
            exists: path.is_dir(),
            has_owner: false,
            path,
        }
    }

    /// Where the file `name` may be written. It is kept for as long as `owner` exists.
    pub fn place(
        &mut self,
        workspace: &Workspace,
        owner: &Path,
        name: &str,
    ) -> io::Result<PathBuf> {
        if !self.has_owner {
            workspace.keep_for(owner, &self.path)?;
            self.has_owner = true;
        }
        Ok(self.file(name))
    }

    /// Removes the file that an earlier run kept under this name.
    pub fn remove_older(&self, name: &str) {
        if self.exists {
            _ = fs::remove_file(self.file(name));
        }
    }

    fn file(&self, name: &str) -> PathBuf {
        let extension = name.rsplit('.').next().unwrap_or_default();
        (beneath(&self.path, name))
            .unwrap_or_else(|| self.path.join(format!("{}.{extension}", Key::of(name))))
    }
}

/// Removes the outputs of sources that are gone, and then the oldest, until the rest fit.
pub(super) fn tidy(workspace: &Workspace) {
    let entries = WalkDir::new(workspace.folder().join(AREA)).min_depth(1);
    let folders = (entries.contents_first(true).into_iter().flatten())
        .filter(|entry| entry.file_type().is_dir())
        .filter_map(|entry| OwnedFolder::at(entry.path()));
    let is_output = |file: &DirEntry| {
        let extension = file.path().extension().unwrap_or_default();
        file.file_type().is_file() && EXTENSIONS.iter().any(|known| extension == *known)
    };
    let mut kept = Vec::new();
    for folder in Vec::from_iter(folders) {
        let outputs = files_of(folder.path())
            .filter(is_output)
            .map(DirEntry::into_path);
        if workspace.has_owner(&folder) {
            kept.extend(outputs);
            continue;
        }
        for file in outputs.chain([folder.path().join(OWNER)]) {
            _ = fs::remove_file(&file);
            let parents = file.ancestors().skip(1);
            // `remove_dir` removes only a folder that is empty.
            for parent in parents.take_while(|parent| parent.starts_with(folder.path())) {
                _ = fs::remove_dir(parent);
            }
        }
    }
    let mut total = 0;
    for output in newest_first(kept) {
        total += output.metadata().map_or(0, |file| file.len());
        if total > OUTPUTS_KEPT {
            _ = fs::remove_file(output);
        }
    }
}

/// All but the folders in `folder`, without what is in the grader's other folders below it.
fn files_of(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    let is_apart = |entry: &DirEntry| entry.depth() > 0 && OwnedFolder::at(entry.path()).is_some();
    let entries = WalkDir::new(folder).into_iter();
    (entries
        .filter_entry(move |entry| !is_apart(entry))
        .flatten())
    .filter(|entry| !entry.file_type().is_dir())
}

/// Joins the two, unless `name` leads out of `folder`, through a link, or through a file.
fn beneath(folder: &Path, name: &str) -> Option<PathBuf> {
    let mut path = folder.to_owned();
    for part in Path::new(name).components() {
        if !matches!(part, Component::Normal(_)) || path.is_file() {
            return None;
        }
        path.push(part);
        if path.is_symlink() {
            return None;
        }
    }
    (path != folder).then_some(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_leads_out_of_the_outputs() {
        let root = tempfile::tempdir().unwrap();
        let workspace = Workspace::open(Some(root.path())).unwrap();
        let names = ["a", "..", "../../cases/t", "a/../../b", "/b", ".", ""];
        for (task, case) in names.iter().flat_map(|task| names.map(|case| (task, case))) {
            let mut folder = OutputFolder::new(&workspace, task);
            let place = (folder.place(&workspace, root.path(), &format!("{case}/1.out"))).unwrap();
            let inside = place.strip_prefix(workspace.folder().join(AREA)).unwrap();
            let is_plain = |part| matches!(part, Component::Normal(_));
            assert!(
                inside.components().count() > 1 && inside.components().all(is_plain),
                "{place:?}"
            );
        }
    }
}
