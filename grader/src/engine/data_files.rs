//! The files that a run finds in its folder.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use walkdir::WalkDir;

use crate::build::{DataFile, Program};
use crate::model::plan::{CaseOptions, Source, Task};
use crate::os::Provided;

/// Where files share a place, the first one stays.
pub fn merged<const N: usize>(lists: [Vec<DataFile>; N]) -> Vec<DataFile> {
    let mut taken = HashSet::new();
    let files = lists.into_iter().flatten();
    files
        .filter(|file| taken.insert(file.place.clone()))
        .collect()
}

/// The files that the program was made of.
pub fn files_of_source(source: &Source, program: &Program) -> Vec<DataFile> {
    let file = |(place, path)| DataFile { place, path };
    let sources = match source {
        Source::Bundle(bundle) => bundle.files.clone(),
        Source::File(path) => vec![(path.file_name().unwrap_or_default().into(), path.clone())],
        Source::CargoBin(_) | Source::Answers(_) => Vec::new(),
    };
    merged([
        program.data_files.clone(),
        sources.into_iter().map(file).collect(),
    ])
}

pub fn files_of_case(options: Option<&CaseOptions>) -> Result<Vec<DataFile>> {
    let folder = options.and_then(|options| options.files.as_deref());
    folder.map_or(Ok(Vec::new()), |folder| files_below(folder, folder))
}

pub fn files_of_task(task: &Task) -> Result<Vec<DataFile>> {
    let below = |path: &PathBuf| files_below(path, path.parent().unwrap_or(path));
    Ok(task
        .data
        .iter()
        .map(below)
        .collect::<Result<Vec<_>>>()?
        .concat())
}

/// The size of all that is in a run's folder, less that of the files that it was given.
pub fn bytes_written(folder: &Path, given: &[Provided]) -> Result<u64> {
    let entries = WalkDir::new(folder).into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    let now: u64 = files
        .map(|entry| entry.metadata().map_or(0, |metadata| metadata.len()))
        .sum();
    let mut before = 0;
    for content in given.iter().filter_map(|file| file.content) {
        before += std::io::copy(&mut content.open()?, &mut std::io::sink())?;
    }
    Ok(now.saturating_sub(before))
}

/// Each file's place is its path relative to `base`.
fn files_below(top: &Path, base: &Path) -> Result<Vec<DataFile>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(top).follow_links(true).sort_by_file_name() {
        let path = entry?.into_path();
        let place = path.strip_prefix(base)?.to_owned();
        files.extend(path.is_file().then_some(DataFile { place, path }));
    }
    Ok(files)
}
