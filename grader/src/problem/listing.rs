//! Lists a folder as a person sees it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// A folder's entries, less hidden files and editors' leavings. An absent folder has none.
pub fn entries(folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let listing = folder
        .read_dir()
        .and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
    let listing = listing.with_context(|| format!("cannot list {}", folder.display()))?;
    let named =
        (listing.into_iter()).map(|entry| (entry.file_name().display().to_string(), entry.path()));
    let is_litter = |name: &str| name.starts_with(['.', '#']) || name == "__MACOSX";
    Ok(named.filter(|(name, _)| !is_litter(name)).collect())
}

pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().display().to_string()
}

pub fn stem_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().display().to_string()
}
