//! Unpacks a zipped package once, so that its programs keep their paths and so their builds.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Format;
use crate::discover::cases;
use crate::os::Cancel;
use crate::store::{Key, ProblemCache};

/// The folder with the manifest, if `path` is a zip that has one at its top or in its only folder.
pub fn unpacked(path: &Path, cache: &ProblemCache, cancel: &Cancel) -> Result<Option<PathBuf>> {
    if !path.is_file() || !cases::is_zip(path) {
        return Ok(None);
    }
    let mut files = cases::files_of_zip(path)?;
    files.retain(|file| !(file.iter()).any(|part| cases::is_litter(&part.to_string_lossy())));
    let is_root = |folder: &Path| {
        let manifests = Format::ALL.map(|format| folder.join(format.manifest()));
        files.iter().any(|file| manifests.contains(file))
            && files.iter().all(|file| file.starts_with(folder))
    };
    let wrapper = files.iter().find_map(|file| file.iter().next());
    let mut candidates = ["".as_ref()].into_iter().chain(wrapper).map(Path::new);
    let Some(root) = candidates.find(|folder| is_root(folder)) else {
        return Ok(None);
    };
    // A package may take its name from its folder.
    let name = (path.file_stem()).filter(|stem| *stem != "." && *stem != "..");
    let name = name.unwrap_or("package".as_ref());
    let place = cache.place(Key::of((Key::of_files(&[path], false)?, name)))?;
    let folder = place.join(name);
    cache.provide(&place, cancel, &|| (), || {
        cases::extract(path, &folder, cancel)
    })?;
    Ok(Some(folder.join(root).components().collect()))
}
