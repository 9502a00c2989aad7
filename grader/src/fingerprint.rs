//! Ways to tell whether something has changed.

use std::hash::Hash;
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

/// XXH3-128 over several parts, each followed by its length. Results store these, so it must not change.
#[derive(Default)]
pub struct Digest(xxhash_rust::xxh3::Xxh3Default);

impl Digest {
    pub fn add(&mut self, mut part: impl Read) -> io::Result<()> {
        let length = io::copy(&mut part, &mut self.0)?;
        self.0.update(&length.to_le_bytes());
        Ok(())
    }

    pub fn finish(&self) -> String {
        format!("{:032x}", self.0.digest128())
    }
}

/// A hash of anything hashable. It may differ between versions of the grader, so it is not saved
/// in results.
#[derive(Default)]
pub struct Key(xxhash_rust::xxh3::Xxh3Default);

impl Key {
    pub fn add(&mut self, value: impl Hash) -> &mut Self {
        value.hash(&mut self.0);
        self
    }

    pub fn finish(&self) -> String {
        format!("{:032x}", self.0.digest128())
    }
}

/// Changes whenever the file does.
pub fn stamp(path: &Path) -> Option<(u64, u64, i64, i64)> {
    path.metadata()
        .ok()
        .map(|file| (file.ino(), file.len(), file.ctime(), file.ctime_nsec()))
}

/// When the file last changed in any way. Unlike its modification time, this cannot be set back.
pub fn changed_at(path: &Path) -> Option<SystemTime> {
    let (.., seconds, nanos) = stamp(path)?;
    Some(SystemTime::UNIX_EPOCH + Duration::new(seconds.try_into().ok()?, nanos as u32))
}
