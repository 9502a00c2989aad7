//! Keeps a workspace from growing without bound.

use std::path::Path;
use std::time::Duration;

use super::outputs;
use super::owned::{OWNER, OwnedFolder};
use super::workspace::Workspace;

/// A project holds one build for each of its sources, but the user's cache serves every folder. It
/// keeps this many, and all that were used lately, so that an archive of any size fits.
const SOURCES_IN_USER_CACHE: usize = 300;
const CARGO_FOLDERS_IN_USER_CACHE: usize = 8;
const LATELY: Duration = Duration::from_secs(14 * 24 * 3600);
/// More than one is kept, so that going back to an earlier version of a solution costs nothing.
const RESULTS_FOR_A_SOLUTION: usize = 4;

pub fn tidy(workspace: &Workspace) {
    let prune = |area: &str, most_in_user_cache: usize, spared: Duration| {
        let folders = OwnedFolder::all_in(&workspace.folder().join(area));
        let (mut kept, mut unwanted): (Vec<_>, Vec<_>) =
            (folders.into_iter()).partition(|folder| workspace.has_owner(folder));
        if workspace.project.is_none() {
            let recent = kept.partition_point(|folder| folder.was_used_within(spared));
            unwanted.extend(kept.drain(most_in_user_cache.clamp(recent, kept.len())..));
        }
        unwanted.into_iter().for_each(OwnedFolder::remove);
        kept
    };
    prune("cargo", CARGO_FOLDERS_IN_USER_CACHE, Duration::ZERO);
    prune("written", SOURCES_IN_USER_CACHE, LATELY);
    for builds in prune("build", SOURCES_IN_USER_CACHE, LATELY) {
        builds.keep_newest(1, Path::is_dir);
    }
    for results in prune("results", SOURCES_IN_USER_CACHE, LATELY) {
        results.keep_newest(RESULTS_FOR_A_SOLUTION, |entry| !entry.ends_with(OWNER));
    }
    outputs::tidy(workspace);
}
