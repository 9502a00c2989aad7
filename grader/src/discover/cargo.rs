//! Asks Cargo which bins a package has.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::plan::CargoBin;

/// Remembers each workspace, so that Cargo is asked about it once.
#[derive(Default)]
pub struct Workspaces(Vec<Metadata>);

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

impl Workspaces {
    /// The bins of the packages in and below `folder`.
    pub fn bins(&mut self, folder: &Path) -> Result<Vec<CargoBin>> {
        let manifest = folder.join("Cargo.toml");
        let holds_it = |workspace: &Metadata| {
            workspace
                .packages
                .iter()
                .any(|package| package.manifest_path == manifest)
        };
        let index = match self.0.iter().position(holds_it) {
            Some(index) => index,
            None => {
                self.0.push(metadata(&manifest)?);
                self.0.len() - 1
            }
        };
        let workspace = &self.0[index];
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
