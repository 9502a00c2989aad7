//! Writes whole files, and the records by which the grader remembers its work.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use serde::{Serialize, de::DeserializeOwned};
use xxhash_rust::xxh3::xxh3_64;

use crate::base::text::RealPath;

/// How the name of a file starts until the file is whole.
pub const DRAFT_PREFIX: &str = ".tmp";

/// A reader sees the old content or the new, never a part. A link stays a link, and a mode stays.
pub fn write_atomically(path: &Path, content: &[u8]) -> io::Result<()> {
    // A device or a pipe must be written to and not replaced.
    if path.metadata().is_ok_and(|existing| !existing.is_file()) {
        return fs::write(path, content);
    }
    replace(
        &path.real_path().or_else(|_| std::path::absolute(path))?,
        content,
    )
}

/// Gives the name to a new file. If the name was a link, the link's target is left alone.
fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new()
        .prefix(DRAFT_PREFIX)
        .make_in(folder, |name| File::create_new(name))?;
    file.write_all(content)?;
    if let Ok(existing) = path.metadata() {
        file.as_file().set_permissions(existing.permissions())?;
    }
    // On Windows, `persist` fails where somebody has the old file open, and `rename` does not.
    let mut draft = file.into_temp_path();
    fs::rename(&draft, path)?;
    draft.disable_cleanup(true);
    Ok(())
}

/// A record is a checksum and then JSON. If it cannot be saved, the work is only done again.
pub fn save(path: &Path, record: &impl Serialize) {
    if let Ok(json) = serde_json::to_vec(record) {
        _ = replace(path, &[&xxh3_64(&json).to_le_bytes()[..], &json].concat());
    }
}

/// A record that is missing or damaged is `None`.
pub fn load<T: DeserializeOwned>(path: &Path) -> Option<T> {
    let record = path.is_file().then(|| fs::read(path).ok())??;
    let (checksum, json) = record.split_first_chunk()?;
    (*checksum == xxh3_64(json).to_le_bytes())
        .then(|| serde_json::from_str(str::from_utf8(json).ok()?).ok())?
}
