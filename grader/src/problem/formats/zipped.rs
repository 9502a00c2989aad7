//! Unpacks a zipped package once, so that its programs keep their paths and so their builds.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::os::Cancel;
use crate::problem::cases;
use crate::problem::markers::Format;
use crate::store::{Key, ProblemCache};

/// The folder with the manifest, if `path` is a zip of one package.
pub fn unpacked(path: &Path, cache: &ProblemCache, cancel: &Cancel) -> Result<Option<PathBuf>> {
    if !path.is_file() || !cases::is_zip(path) {
        return Ok(None);
    }
    let files = files(path)?;
    let Some(root) = root_among(&files) else {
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

pub fn files(zip: &Path) -> Result<Vec<PathBuf>> {
    let mut files = cases::files_of_zip(zip)?;
    files.retain(|file| !(file.iter()).any(|part| cases::is_litter(&part.to_string_lossy())));
    Ok(files)
}

/// The folder of the highest manifest, unless another manifest or a case lies outside it.
fn root_among(files: &[PathBuf]) -> Option<&Path> {
    let is_manifest = |file: &&PathBuf| {
        Format::ALL
            .iter()
            .any(|format| file.ends_with(format.manifest()))
    };
    let manifests = files.iter().filter(is_manifest);
    let root = manifests
        .min_by_key(|manifest| manifest.iter().count())?
        .parent()?;
    let mut outside = files.iter().filter(|file| !file.starts_with(root));
    (!outside.any(|file| is_manifest(&file) || cases::meaning(file).may_be_a_case()))
        .then_some(root)
}
