//! Keeps a workspace from growing without bound.

use std::cmp::Reverse;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::Workspace;
use crate::base::terms::MIB;
use crate::os::remove;

/// The record, in a kept folder, of the file that it is kept for.
pub const OWNER: &str = ".owner";
pub const OUTPUTS_KEPT: u64 = 256 * MIB;
/// A project holds one build for each of its sources, but the user's cache serves every folder.
const SOURCES_IN_USER_CACHE: usize = 300;
const CARGO_WORKSPACES_IN_USER_CACHE: usize = 8;
/// A few, so that going back to an earlier version of a solution costs nothing.
const RESULTS_FOR_A_SOLUTION: usize = 4;

pub fn tidy(workspace: &Workspace) {
    let has_owner = |folder: &Path| {
        let owner: Option<OsString> = super::load(&folder.join(OWNER));
        owner.is_some_and(|owner| workspace.resolve(owner.as_ref()).exists())
    };
    let owned = |area: &str, most_in_user_cache: usize| {
        let folders = newest_first(children(&workspace.folder().join(area)));
        let (mut kept, orphans): (Vec<_>, Vec<_>) =
            folders.into_iter().partition(|own| has_owner(own));
        discard(orphans);
        if workspace.project.is_none() {
            discard(kept.drain(most_in_user_cache.min(kept.len())..));
        }
        kept
    };
    owned("cargo", CARGO_WORKSPACES_IN_USER_CACHE);
    for folder in owned("build", SOURCES_IN_USER_CACHE) {
        let builds = children(&folder).filter(|own| own.is_dir());
        discard(newest_first(builds).into_iter().skip(1));
    }
    for folder in owned("results", SOURCES_IN_USER_CACHE) {
        let records = children(&folder).filter(|own| !own.ends_with(OWNER));
        discard(
            newest_first(records)
                .into_iter()
                .skip(RESULTS_FOR_A_SOLUTION),
        );
    }

    let walk = WalkDir::new(workspace.folder().join("outputs")).into_iter();
    let files = walk.flatten().filter(|entry| entry.file_type().is_file());
    let (owners, outputs): (Vec<_>, Vec<_>) =
        (files.map(|entry| entry.into_path())).partition(|file| file.ends_with(OWNER));
    discard((owners.iter().filter_map(|record| record.parent())).filter(|own| !has_owner(own)));
    let mut total = 0;
    discard(newest_first(outputs).into_iter().filter(|output| {
        total += output.metadata().map_or(0, |file| file.len());
        total > OUTPUTS_KEPT
    }));
}

pub fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    (folder.read_dir().into_iter().flatten().flatten()).map(|entry| entry.path())
}

pub fn newest_first(paths: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
    let mut paths = Vec::from_iter(paths);
    paths.sort_by_cached_key(|path| Reverse(path.metadata().and_then(|own| own.modified()).ok()));
    paths
}

fn discard(paths: impl IntoIterator<Item = impl AsRef<Path>>) {
    for path in paths.into_iter().filter(|path| path.as_ref().exists()) {
        _ = remove(path.as_ref());
    }
}
