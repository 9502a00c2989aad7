//! Lists the variants in a task's folder under `solutions/`.

pub mod answers;
pub mod cargo;
pub mod header;
pub mod outsiders;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use walkdir::{DirEntry, WalkDir};

use super::listing::entries;
use crate::base::text::{RealPath, read_lossy};
use crate::model::language::Languages;
use crate::model::plan::Diagnostics;
use crate::model::plan::{CargoBin, Solution, Source};
use cargo::Workspaces;

/// Sources that someone would expect to be judged, in languages that are not built in.
const OTHER_LANGUAGES: [&str; 9] = ["d", "hs", "jl", "ml", "nim", "rb", "scala", "ts", "zig"];

pub fn find(
    folder: &Path,
    task: &str,
    languages: &Languages,
    workspaces: &mut Workspaces,
    diagnostics: &mut Diagnostics,
) -> Result<Vec<Solution>> {
    let is_package = folder.join("Cargo.toml").is_file();
    let bins = match is_package {
        true => workspaces.bins(folder)?.to_vec(),
        false => Vec::new(),
    };
    let mut solutions = Vec::new();
    let entries = entries(folder)?.into_iter();
    for (name, path) in entries.filter(|(_, path)| !path.is_dir()) {
        let extension = path.extension().unwrap_or_default();
        if is_package && extension == "rs" {
            if is_stray_program(&path, &bins) {
                diagnostics.note(format!(
                    "{task}/{name} is not judged, as it is no bin of the package; move it into src/bin/"
                ));
            }
        } else if languages.of_file(&path).is_some() {
            solutions.push(Solution::new(name, Source::File(path)));
        } else if OTHER_LANGUAGES.iter().any(|other| extension == *other) {
            diagnostics.note(format!(
                "{task}/{name} is not judged; add its language under [languages] in judge.toml"
            ));
        } else if extension == "txt" && languages.of_file(&path.with_extension("")).is_some() {
            diagnostics.note(format!(
                "{task}/{name} is not judged; take `.txt` off its name"
            ));
        }
    }
    if !is_package {
        diagnostics.pass_over(programs_below(folder, languages), |files| {
            format!("only the sources at the top of solutions/{task}/ are judged, and not {files}")
        });
    }
    for bin in bins {
        let name = bin.bin.strip_prefix(&format!("{task}-"));
        let name = name.unwrap_or(&bin.bin).to_owned();
        match &bin.lacks_feature {
            Some(feature) => diagnostics.note(format!("{task}/{name} is not judged, as it requires the feature `{feature}`, which is off by default")),
            None => solutions.push(Solution::new(name, Source::CargoBin(bin))),
        }
    }
    solutions.sort_by(|a, b| alphanumeric_sort::compare_str(&a.name, &b.name));
    if let Some([a, b]) = solutions
        .windows(2)
        .find(|pair| pair[0].name == pair[1].name)
    {
        let (a_path, b_path) = (a.source.path().display(), b.source.path().display());
        bail!(
            "{a_path} and {b_path} are both `{task}/{}`; rename one",
            a.name
        );
    }
    Ok(solutions)
}

/// In an output-only task, each folder beside the sources is a solution.
pub fn answer_folders(folder: &Path) -> Result<Vec<Solution>> {
    let is_cargos =
        |name: &str| ["src", "target"].contains(&name) && folder.join("Cargo.toml").is_file();
    let mut found = entries(folder)?;
    found.retain(|(name, path)| path.is_dir() && !is_cargos(name));
    found.sort_by(|a, b| alphanumeric_sort::compare_str(&a.0, &b.0));
    let solution = |(name, path)| Solution::new(name, Source::answers(path));
    Ok(found.into_iter().map(solution).collect())
}

/// A subfolder may hold a library, and a library has no `main` and reads no input.
fn programs_below(folder: &Path, languages: &Languages) -> Vec<PathBuf> {
    let is_program = |code: String| {
        ["main(", "main (", "input()"]
            .iter()
            .any(|sign| code.contains(sign))
    };
    let below = WalkDir::new(folder)
        .max_depth(3)
        .sort_by_file_name()
        .into_iter();
    let files = (below
        .filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")))
    .flatten()
    .filter(|entry| entry.depth() > 1 && entry.file_type().is_file());
    (files.map(DirEntry::into_path))
        .filter(|file| languages.of_file(file).is_some() && read_lossy(file).is_ok_and(is_program))
        .collect()
}

fn is_stray_program(file: &Path, bins: &[CargoBin]) -> bool {
    let is_bin = |bin: &CargoBin| bin.main.real_path().ok() == file.real_path().ok();
    !file.ends_with("build.rs")
        && !bins.iter().any(is_bin)
        && read_lossy(file).is_ok_and(|code| code.contains("fn main("))
}
