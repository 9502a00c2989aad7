//! Tells that a file has changed, without reading it.

use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

/// Changes whenever the file does.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    pub(super) device: u64,
    pub(super) number: u64,
    pub(super) length: u64,
    /// The time of the last change, from the start of 1970.
    pub(super) changed: Duration,
}

impl Stamp {
    /// Unlike a modification time, this time cannot be set back.
    pub fn changed_at(self) -> SystemTime {
        SystemTime::UNIX_EPOCH + self.changed
    }
}

pub fn stamp(path: &Path) -> Option<Stamp> {
    super::system::identify(path)
}

/// A file system's clock is coarse, so a file that has just changed could change again unseen.
pub fn settled_stamp(path: &Path) -> Option<Stamp> {
    let is_settled = |age| age > Duration::from_secs(2);
    stamp(path).filter(|stamp| stamp.changed_at().elapsed().is_ok_and(is_settled))
}
