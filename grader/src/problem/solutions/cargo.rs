//! Asks Cargo which bins a package has.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use walkdir::WalkDir;

use crate::build;
use crate::model::plan::CargoBin;
use crate::problem::markers::Format;
use crate::store::{self, Key};

/// Asks about each workspace once, and not at all while a package's layout stays the same, since
/// that takes several times as long as judging a small case.
pub struct Workspaces<'a> {
    asked: Vec<Metadata>,
    /// By the folder that was asked about.
    known: HashMap<PathBuf, Vec<CargoBin>>,
    cache: &'a Path,
}

#[derive(Deserialize)]
struct Metadata {
    workspace_root: PathBuf,
    packages: Vec<CargoPackage>,
}

#[derive(Deserialize)]
struct CargoPackage {
    name: String,
    manifest_path: PathBuf,
    targets: Vec<Target>,
    features: HashMap<String, Vec<String>>,
    dependencies: Vec<Dependency>,
}

#[derive(Deserialize)]
pub struct Target {
    pub name: String,
    pub kind: Vec<String>,
    pub src_path: PathBuf,
    pub edition: String,
    #[serde(default, rename = "required-features")]
    required_features: Vec<String>,
}

#[derive(Deserialize)]
struct Dependency {
    name: String,
    features: Vec<String>,
}

impl CargoPackage {
    /// The features that a plain `cargo build` turns on, a dependency's as `name/feature`.
    fn default_features(&self) -> Vec<String> {
        let mut features = vec!["default".to_owned()];
        for Dependency {
            name,
            features: wanted,
        } in &self.dependencies
        {
            features.extend(wanted.iter().map(|feature| format!("{name}/{feature}")));
        }
        let mut next = 0;
        while let Some(feature) = features.get(next) {
            for implied in self.features.get(feature).into_iter().flatten() {
                if !features.contains(implied) {
                    features.push(implied.clone());
                }
            }
            next += 1;
        }
        features
    }
}

impl<'a> Workspaces<'a> {
    pub fn new(cache: &'a Path) -> Self {
        Self {
            asked: Vec::new(),
            known: HashMap::new(),
            cache,
        }
    }

    /// The bins of the packages in and below `folder`.
    pub fn bins(&mut self, folder: &Path) -> Result<&[CargoBin]> {
        if !self.known.contains_key(folder) {
            let bins = self.recall_or_ask(folder)?;
            self.known.insert(folder.to_owned(), bins);
        }
        Ok(&self.known[folder])
    }

    fn recall_or_ask(&mut self, folder: &Path) -> Result<Vec<CargoBin>> {
        ensure!(
            Format::package_around(folder).is_none(),
            "{} lies in a problem's package, and Cargo would run its code outside the sandbox; \
             if it is yours, move it out",
            folder.join("Cargo.toml").display()
        );
        let record = self
            .cache
            .join(format!("packages/{}", Key::of_path(folder)));
        let layout = layout(folder);
        if let Some((_, bins)) = store::load(&record).filter(|(old, _): &(Key, _)| *old == layout) {
            return Ok(bins);
        }
        let bins = self.ask(folder)?;
        store::save(&record, &(layout, &bins));
        Ok(bins)
    }

    fn ask(&mut self, folder: &Path) -> Result<Vec<CargoBin>> {
        let manifest = folder.join("Cargo.toml");
        let holds_it = |metadata: &Metadata| {
            metadata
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
        let packages = workspace.packages.iter();
        for package in packages.filter(|package| package.manifest_path.starts_with(folder)) {
            let targets = package
                .targets
                .iter()
                .filter(|target| target.kind == ["bin"]);
            let enabled = package.default_features();
            bins.extend(targets.clone().map(|target| {
                CargoBin {
                    siblings: targets.clone().map(|target| target.name.clone()).collect(),
                    workspace: workspace.workspace_root.clone(),
                    manifest: package.manifest_path.clone(),
                    package: package.name.clone(),
                    bin: target.name.clone(),
                    main: target.src_path.clone(),
                    is_alone: false,
                    lacks_feature: (target.required_features.iter())
                        .find(|feature| !enabled.contains(feature))
                        .cloned(),
                }
            }));
        }
        Ok(bins)
    }
}

/// All that Cargo finds bins by: the names of the files, and the manifests in and above the folder.
fn layout(folder: &Path) -> Key {
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name();
    let is_searched = |name: &OsStr| name != "target" && !name.as_encoded_bytes().starts_with(b".");
    let entries = (walk.into_iter())
        .filter_entry(|entry| entry.depth() != 1 || is_searched(entry.file_name()));
    let above = (folder.ancestors().skip(1)).map(|above| above.join("Cargo.toml"));
    let files = (entries
        .flatten()
        .map(|entry| entry.into_path())
        .chain(above))
    .map(|path| {
        let manifest = path
            .ends_with("Cargo.toml")
            .then(|| Key::of_files(&[&path], false).ok());
        (path.into_os_string(), manifest)
    });
    Key::of(Vec::from_iter(files))
}

fn metadata(manifest: &Path) -> Result<Metadata> {
    let folder = manifest.parent().unwrap_or(manifest);
    let said = ask_cargo(folder, "metadata --no-deps --format-version=1", manifest)?;
    serde_json::from_str(&said).context("cannot read what `cargo metadata` printed")
}

/// The toolchain and the settings are those of `folder`.
pub fn ask_cargo(folder: &Path, command: &str, manifest: &Path) -> Result<String> {
    let shown = manifest.display();
    let mut cargo = Command::new("cargo");
    cargo
        .args(command.split(' '))
        .args(["--color=never", "--manifest-path"])
        .arg(manifest)
        .current_dir(folder);
    let output = match build::ask(&mut cargo) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            bail!("{shown} needs `cargo`; install Rust, or put it on PATH")
        }
        output => output.with_context(|| format!("cannot ask Cargo about {shown}"))?,
    };
    let complaint = String::from_utf8_lossy(output.stderr.trim_ascii());
    let is_read = output.status.success();
    ensure!(is_read, "Cargo cannot read {shown}:\n{complaint}");
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
