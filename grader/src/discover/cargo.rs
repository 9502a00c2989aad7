//! Asks Cargo which bins a package has.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use walkdir::WalkDir;

use crate::files::write_atomically;
use crate::fingerprint::{Key, stamp};
use crate::plan::CargoBin;

/// Asks about each workspace once, and not at all while a package's layout stays the same, since
/// that takes several times as long as judging a small case.
pub struct Workspaces<'a> {
    asked: Vec<Metadata>,
    cache: &'a Path,
}

#[derive(Deserialize)]
struct Metadata {
    workspace_root: PathBuf,
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    manifest_path: PathBuf,
    targets: Vec<Target>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    kind: Vec<String>,
    src_path: PathBuf,
}

impl<'a> Workspaces<'a> {
    pub fn new(cache: &'a Path) -> Self {
        Self {
            asked: Vec::new(),
            cache,
        }
    }

    /// The bins of the packages in and below `folder`.
    pub fn bins(&mut self, folder: &Path) -> Result<Vec<CargoBin>> {
        let record = self
            .cache
            .join("packages")
            .join(Key::default().add(folder).finish());
        let layout = layout(folder);
        let remembered = std::fs::read(&record)
            .ok()
            .and_then(|json| serde_json::from_slice::<(String, _)>(&json).ok());
        if let Some((_, bins)) = remembered.filter(|(earlier, _)| *earlier == layout) {
            return Ok(bins);
        }
        let bins = self.ask(folder)?;
        // Without the record, the next run only asks again.
        if let Ok(json) = serde_json::to_vec(&(layout, &bins)) {
            _ = write_atomically(&record, &json);
        }
        Ok(bins)
    }

    fn ask(&mut self, folder: &Path) -> Result<Vec<CargoBin>> {
        let manifest = folder.join("Cargo.toml");
        let holds_it = |workspace: &Metadata| {
            workspace
                .packages
                .iter()
                .any(|package| package.manifest_path == manifest)
        };
        let index = match self.asked.iter().position(holds_it) {
            Some(index) => index,
            None => {
                self.asked.push(metadata(&manifest)?);
                self.asked.len() - 1
            }
        };
        let workspace = &self.asked[index];
        let mut bins = Vec::new();
        for package in workspace
            .packages
            .iter()
            .filter(|package| package.manifest_path.starts_with(folder))
        {
            let targets = package
                .targets
                .iter()
                .filter(|target| target.kind == ["bin"]);
            bins.extend(targets.clone().map(|target| CargoBin {
                siblings: targets.clone().map(|target| target.name.clone()).collect(),
                workspace: workspace.workspace_root.clone(),
                manifest: package.manifest_path.clone(),
                package: package.name.clone(),
                bin: target.name.clone(),
                main: target.src_path.clone(),
            }));
        }
        Ok(bins)
    }
}

/// All that Cargo finds bins by: the names of the files, and the manifests in and above the folder.
fn layout(folder: &Path) -> String {
    let mut key = Key::default();
    let entries = WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter();
    for entry in entries
        .filter_entry(|entry| entry.depth() != 1 || entry.file_name() != "target")
        .flatten()
    {
        key.add((
            entry.path(),
            (entry.file_name() == "Cargo.toml").then(|| stamp(entry.path())),
        ));
    }
    for above in folder.ancestors().skip(1) {
        key.add(stamp(&above.join("Cargo.toml")));
    }
    key.finish()
}

fn metadata(manifest: &Path) -> Result<Metadata> {
    let output = Command::new("cargo")
        .args([
            "metadata",
            "--no-deps",
            "--format-version=1",
            "--color=never",
            "--manifest-path",
        ])
        .arg(manifest)
        .current_dir(manifest.parent().unwrap_or(manifest))
        .stdin(Stdio::null())
        .output()
        .with_context(|| {
            format!(
                "{} needs `cargo`; install Rust, or put it on PATH",
                manifest.display()
            )
        })?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "Cargo cannot read {}:\n{}",
        manifest.display(),
        complaint.trim()
    );
    serde_json::from_slice(&output.stdout).context("cannot read what `cargo metadata` printed")
}
