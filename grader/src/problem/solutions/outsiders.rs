//! Makes solutions of source files that are not in a task's folder under `solutions/`.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::cargo::Workspaces;
use crate::base::text::typed;
use crate::base::text::{self, RealPath, slashed};
use crate::model::language::Languages;
use crate::model::plan::{Solution, Source};

/// Adds each of `files` under its own name, with as many of its folders as tell it from the rest.
pub fn add(solutions: &mut Vec<Solution>, files: &[PathBuf], languages: &Languages) -> Result<()> {
    let mut sharers = HashMap::<_, usize>::new();
    for ending in files.iter().flat_map(|file| endings(file)) {
        *sharers.entry(ending).or_default() += 1;
    }
    let taken = HashSet::<_>::from_iter(solutions.iter().map(|known| PathBuf::from(&known.name)));
    for file in files {
        ensure!(
            file.is_dir() || languages.of_file(file).is_some(),
            "{} is in no known language; add one under [languages] in judge.toml",
            file.display()
        );
        let free = endings(file).find(|name| sharers[name] == 1 && !taken.contains(name));
        let name = free.or_else(|| endings(file).last()).unwrap_or_default();
        let source = match file.is_dir() {
            true => Source::answers(file.clone()),
            false => Source::File(file.clone()),
        };
        solutions.push(Solution {
            filter: Some(typed(file)),
            ..Solution::new(slashed(name), source)
        });
    }
    Ok(())
}

/// `c.py`, `b/c.py` and `a/b/c.py` of `/a/b/c.py`.
fn endings(file: &Path) -> impl Iterator<Item = PathBuf> {
    let skips = (1..file.iter().count()).rev();
    skips.map(|skipped| PathBuf::from_iter(file.iter().skip(skipped)))
}

/// Leaves a Rust file to the Cargo package whose bin it is, if there is one.
pub fn leave_to_cargo(source: &mut Source, workspaces: &mut Workspaces) -> Result<()> {
    let file = match &*source {
        Source::File(file) if file.extension().is_some_and(|extension| extension == "rs") => file,
        _ => return Ok(()),
    };
    let has_manifest = |folder: &&Path| folder.join("Cargo.toml").is_file();
    let is_package = |folder: &&Path| {
        text::read_lossy(&folder.join("Cargo.toml"))
            .is_ok_and(|manifest| manifest.contains("package"))
    };
    let Some(package) = file
        .ancestors()
        .skip(1)
        .find(has_manifest)
        .filter(is_package)
    else {
        return Ok(());
    };
    let bins = match workspaces.bins(package) {
        // A stray file does not need the package around it to be sound.
        Err(_) if !file.starts_with(package.join("src")) => return Ok(()),
        bins => bins?,
    };
    let real = file.real_path()?;
    if let Some(bin) = (bins.iter()).find(|bin| bin.main.real_path().is_ok_and(|main| main == real))
    {
        if let Some(feature) = &bin.lacks_feature {
            bail!(
                "{} requires the feature `{feature}`, which is off by default",
                typed(file)
            );
        }
        *source = Source::CargoBin(bin.clone());
    }
    Ok(())
}
