//! The one answer to "has it changed?": a hash of content.

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::sync::{LazyLock, Mutex};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use crate::base::streams::Content;
use crate::os;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, derive_more::Display,
)]
#[display("{_0:032x}")]
pub struct Key(u128);

impl Key {
    /// Facts with no JSON form, such as a path that is not UTF-8, get a key that matches no other.
    pub fn of(facts: impl Serialize) -> Self {
        let mut hasher = Xxh3Default::new();
        match serde_json::to_writer(&mut hasher, &facts) {
            Ok(()) => Self(hasher.digest128()),
            Err(_) => Self(fastrand::u128(..)),
        }
    }

    pub fn of_path(path: &Path) -> Self {
        Self::of(path.as_os_str())
    }

    /// XXH3-128 over the parts, each followed by its length. Saved results hold these keys, so the
    /// method must not change.
    pub fn of_contents<'a>(parts: impl IntoIterator<Item = Content<'a>>) -> io::Result<Self> {
        let mut hasher = Xxh3Default::new();
        for part in parts {
            let length = io::copy(&mut part.open()?, &mut hasher)?;
            hasher.update(&length.to_le_bytes());
        }
        Ok(Self(hasher.digest128()))
    }

    /// As [`Self::of_contents`], without reading again what this process has read already.
    pub fn of_files(paths: &[&Path], is_text: bool) -> io::Result<Self> {
        static KNOWN: LazyLock<Mutex<HashMap<Key, Key>>> = LazyLock::new(Mutex::default);
        let stamps: Option<Vec<_>> = paths.iter().map(|path| os::settled_stamp(path)).collect();
        let stamps = stamps.map(|stamps| Self::of((stamps, is_text)));
        if let Some(key) = stamps.and_then(|stamps| os::lock(&KNOWN).get(&stamps).copied()) {
            return Ok(key);
        }
        let key = Self::of_contents(
            paths
                .iter()
                .map(|path| Content::file(path).text_if(is_text)),
        )?;
        os::lock(&KNOWN).extend(stamps.map(|stamps| (stamps, key)));
        Ok(key)
    }
}
