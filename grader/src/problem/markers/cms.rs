//! The Italian format of CMS and task-maker.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::base::text::{shell_word, typed};
use crate::problem::listing::{entries, stem_of};
use crate::problem::yaml::Node;
use crate::problem::yaml::has_key;

pub const MANIFESTS: [&str; 2] = ["task.yaml", "task.yaml.orig"];
const GRADERS: [&str; 2] = ["grader", "stub"];

pub fn manifest(root: &Path) -> PathBuf {
    let [usual, other] = MANIFESTS.map(|name| root.join(name));
    if usual.is_file() { usual } else { other }
}

pub fn is_at(root: &Path) -> bool {
    let manifest = manifest(root);
    let keys = [
        "time_limit",
        "memory_limit",
        "memlimit",
        "infile",
        "n_input",
    ];
    let has_folder = || {
        ["input", "gen", "sol"]
            .iter()
            .any(|folder| root.join(folder).is_dir())
    };
    manifest.is_file() && (has_folder() || has_key(&manifest, &keys))
}

pub fn ignored(root: &Path, task: &Node) -> Result<Vec<String>> {
    let mut ignored = Vec::new();
    let time = task.get("time_limit").or(task.get("timeout")).number()?;
    ignored.extend(time.map(|seconds| format!("the time limit (--time {seconds}s)")));
    let memory = task.get("memory_limit").or(task.get("memlimit")).number()?;
    ignored.extend(memory.map(|megabytes| format!("the memory limit (--memory {megabytes}MB)")));
    // A key that is left out means a file, and one that is empty means the stream.
    let keys = task.entries()?;
    for (key, half) in [("infile", "input"), ("outfile", "output")] {
        let name = match keys.iter().find(|(known, _)| known == key) {
            Some((_, value)) => value.text()?.filter(|name| !name.is_empty()),
            None => Some(format!("{half}.txt")),
        };
        let name = name.as_deref().map(shell_word);
        ignored.extend(name.map(|name| format!("the {half} file (--{half}-file {name})")));
    }

    let has_only_samples = !root.join("input").is_dir() && has_secret_grader(root);
    let graders = programs(
        root,
        &[if has_only_samples { "att" } else { "sol" }],
        &GRADERS,
    )?;
    if !graders.is_empty() {
        ignored.push(format!("the grader (--link {})", graders.join(" --link ")));
    }
    let checkers = programs(root, &["check", "cor"], &["checker", "correttore"])?;
    let checker = checkers.last();
    ignored.extend(checker.map(|path| format!("the checker (--checker {path} --protocol cms)")));
    ignored.extend(
        checker
            .is_none()
            .then(|| "its comparison (--compare tokens)".to_owned()),
    );
    let manager = programs(root, &["check", "cor"], &["manager", "controller"])?.pop();
    ignored.extend(manager.map(|path| format!("the manager {path}, which no flag can supply")));
    if task
        .get("output_only")
        .text()?
        .is_some_and(|value| value.eq_ignore_ascii_case("true"))
    {
        ignored
            .push("that it is output-only (give a folder of answers as the solution)".to_owned());
    }
    if root.join("gen").is_dir() && !root.join("input").is_dir() {
        ignored.push("the tests of gen/, which task-maker or cmsMake must make".to_owned());
    }
    ignored.push("the points (`groups` in judge.toml)".to_owned());
    Ok(ignored)
}

/// Whether the judge's grader is another than the contestants'. The samples are then in the form that
/// the contestants' grader reads, and the tests may well be in another.
pub fn has_secret_grader(root: &Path) -> bool {
    let mut attachments = entries(&root.join("att")).into_iter().flatten();
    attachments.any(|(name, public)| {
        let secret = root.join("sol").join(name);
        GRADERS.contains(&&*stem_of(&public))
            && secret.is_file()
            && std::fs::read(secret).ok() != std::fs::read(public).ok()
    })
}

fn programs(root: &Path, folders: &[&str], stems: &[&str]) -> Result<Vec<String>> {
    let mut found = Vec::new();
    for folder in folders {
        let paths = entries(&root.join(folder))?
            .into_iter()
            .map(|(_, path)| path);
        let is_it = |path: &PathBuf| {
            stems
                .iter()
                .any(|stem| path.file_stem() == Some(stem.as_ref()))
        };
        found.extend(paths.filter(is_it).map(|path| shell_word(&typed(&path))));
    }
    found.sort();
    Ok(found)
}
