//! Keeps what is made from published problems: their generated tests, and their zips unpacked.
//!
//! An entry counts only while its record matches its files, and the record is written last. So an
//! entry that is half made, or damaged, is never used.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::key::Key;
use super::owned::{RECORD, sealed};
use super::shared::{self, Bound, SharedFolder};
use super::snapshot::Snapshot;
use super::workspace::user_cache;
use crate::base::terms::MIB;
use crate::base::text::RealPath;
use crate::os::{self, Cancel, lock};

pub const PROBLEMS_KEPT: u64 = 8192 * MIB;
const KEPT: Bound = Bound {
    total: PROBLEMS_KEPT,
    least_each: MIB,
};
const POLL: Duration = Duration::from_millis(50);

#[derive(Default)]
pub struct ProblemCache {
    /// The entries that were found whole or were made. Nobody removes them while they are held.
    held: Mutex<HashMap<PathBuf, SharedFolder>>,
    has_grown: AtomicBool,
    /// This temporary folder stands in for a cache that cannot be written.
    throwaway: OnceLock<Option<TempDir>>,
}

impl ProblemCache {
    /// A cache that leaves the user's own alone.
    #[cfg(test)]
    pub fn temporary() -> Self {
        let cache = Self::default();
        _ = cache.throwaway.set(tempfile::tempdir().ok());
        cache
    }

    /// The folder for the files of `key`, whether or not they have been made.
    pub fn place(&self, key: Key) -> Result<PathBuf> {
        let writable = |cache: PathBuf| {
            let folder = cache.join("problems");
            fs::create_dir_all(&folder).ok()?;
            tempfile::tempfile_in(&folder).ok()?;
            folder.real_path().ok()
        };
        let throwaway = || {
            let folder = self.throwaway.get_or_init(|| tempfile::tempdir().ok());
            writable(folder.as_ref()?.path().to_owned())
        };
        let usual = user_cache().filter(|_| self.throwaway.get().is_none());
        let folder = (usual.and_then(writable).or_else(throwaway))
            .context("no folder for the package's files; make XDG_CACHE_HOME or TMPDIR writable")?;
        Ok(folder.join(sealed(key)).join("files"))
    }

    /// Has `fill` put the files in the empty folder `place`, unless they are all there. If another
    /// grader is making them already, this calls `on_wait` and waits for that grader.
    pub fn provide(
        &self,
        place: &Path,
        cancel: &Cancel,
        on_wait: &dyn Fn(),
        fill: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        if lock(&self.held).contains_key(place) {
            return Ok(());
        }
        let cannot = || format!("cannot write in {}", place.display());
        let entry = SharedFolder::enter(place.parent().unwrap_or(place)).with_context(cannot)?;
        let record = entry.path().join(RECORD);
        if !is_whole(place, &record) {
            let turn = File::create(entry.path().join("turn")).with_context(cannot)?;
            wait_for(&turn, cancel, on_wait)?;
            if !is_whole(place, &record) {
                _ = fs::remove_file(&record);
                _ = os::remove(place);
                fs::create_dir(place).with_context(cannot)?;
                self.has_grown.store(true, Relaxed);
                entry.shrink_to(KEPT);
                fill().inspect_err(|_| _ = os::remove(place))?;
                super::save(&record, &Snapshot::of_folder(place));
            }
        }
        lock(&self.held).insert(place.to_owned(), entry);
        Ok(())
    }
}

impl Drop for ProblemCache {
    /// A run may need more files at once than the bound allows, so the cache shrinks when the run ends.
    fn drop(&mut self) {
        let held = std::mem::take(&mut *lock(&self.held));
        let entry = held
            .into_values()
            .next()
            .map(|folder| folder.path().to_owned());
        if let Some(cache) = entry.as_deref().and_then(Path::parent)
            && *self.has_grown.get_mut()
        {
            shared::shrink(cache, None, KEPT);
        }
    }
}

fn is_whole(place: &Path, record: &Path) -> bool {
    let Some(mut files) = super::load::<Snapshot>(record) else {
        return false;
    };
    let is_current = files.is_current_in(place);
    if is_current && files.restamp_in(place) {
        super::save(record, &files);
    }
    is_current
}

/// A blocking lock would be deaf to Ctrl-C.
fn wait_for(turn: &File, cancel: &Cancel, on_wait: &dyn Fn()) -> Result<()> {
    let mut on_wait = Some(on_wait);
    loop {
        match turn.try_lock() {
            Err(TryLockError::WouldBlock) => on_wait.take().into_iter().for_each(|tell| tell()),
            outcome => return Ok(outcome?),
        }
        cancel.pause(POLL)?;
    }
}
