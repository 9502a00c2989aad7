//! A package's folders as the format sees them: links followed, auxiliary files left out.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::problem::cases::links::LinkCounter;

pub struct PackageEntry {
    pub name: String,
    pub path: PathBuf,
    pub kind: EntryKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum EntryKind {
    File,
    Folder,
    BrokenLink,
}

pub fn name_of(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    name.to_string_lossy().into_owned()
}

/// Sorted by name. A folder that does not exist is empty.
pub fn list(dir: &Path) -> Result<Vec<PackageEntry>> {
    let cannot_read = |path: &Path| format!("cannot read {}", path.display());
    let mut entries = Vec::new();
    if !dir.is_dir() {
        return Ok(entries);
    }
    for entry in dir.read_dir().with_context(|| cannot_read(dir))? {
        let path = entry.with_context(|| cannot_read(dir))?.path();
        let name = name_of(&path);
        if name.starts_with(['.', '-']) || name.ends_with('~') || name == "__pycache__" {
            continue;
        }
        // A loop of links ends here too, with the system's own error.
        let kind = match path.metadata() {
            Ok(metadata) if metadata.is_dir() => EntryKind::Folder,
            Ok(_) => EntryKind::File,
            Err(error) if error.kind() == ErrorKind::NotFound => EntryKind::BrokenLink,
            Err(error) => return Err(error).with_context(|| cannot_read(&path)),
        };
        entries.push(PackageEntry { name, path, kind });
    }
    entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
    Ok(entries)
}

/// Every file below `dir`: its path from there, and its whole path.
pub fn below(dir: &Path) -> Result<Vec<(PathBuf, PathBuf)>> {
    let (mut files, mut links) = (Vec::new(), LinkCounter::default());
    let mut folders = vec![(PathBuf::new(), dir.to_owned())];
    while let Some((place, folder)) = folders.pop() {
        links.enter(&folder)?;
        for PackageEntry { name, path, kind } in list(&folder)? {
            match kind {
                EntryKind::File => files.push((place.join(name), path)),
                EntryKind::Folder => folders.push((place.join(name), path)),
                EntryKind::BrokenLink => {}
            }
        }
    }
    Ok(files)
}
