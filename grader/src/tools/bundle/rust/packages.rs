//! Asks Cargo which crates a bin can use, and describes a package that has only the judge's.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use serde::Deserialize;

use crate::base::text::typed;
use crate::model::plan::CargoBin;
use crate::problem::solutions::cargo::{Target, ask_cargo};

/// A package as the bin's build has it.
pub struct Package {
    pub name: String,
    pub version: String,
    /// The name of the package's library, which is empty if there is no library.
    pub library: String,
    pub features: Vec<String>,
    pub is_proc_macro: bool,
    /// Present for a path crate.
    pub folder: Option<PathBuf>,
    /// Indices into [`Packages::all`].
    dependencies: Vec<usize>,
}

pub struct Packages<'a> {
    bin: &'a CargoBin,
    /// The bin's own package is the first.
    pub all: Vec<Package>,
    manifests: Vec<Manifest>,
}

/// What a path crate's manifest adds to its [`Package`].
pub struct CrateDetails {
    pub root: PathBuf,
    pub edition: String,
    /// The packages that the crate's code can name, by those names.
    pub externs: HashMap<String, usize>,
}

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Manifest>,
}

#[derive(Deserialize)]
struct Manifest {
    manifest_path: PathBuf,
    targets: Vec<Target>,
    dependencies: Vec<Dependency>,
}

#[derive(Deserialize)]
struct Dependency {
    name: String,
    rename: Option<String>,
    kind: Option<String>,
    source: Option<String>,
    registry: Option<String>,
    path: Option<PathBuf>,
}

impl<'a> Packages<'a> {
    /// `cargo metadata` would mix in the features and the packages of tests and of other members.
    pub fn of(bin: &'a CargoBin) -> Result<Self> {
        let words = "tree --edges=normal --prefix=depth --format=|{lib}|{f}|{p}";
        let tree = ask_cargo(
            &bin.workspace,
            &format!("{words} --package={}", bin.package),
            &bin.manifest,
        )?;
        let (mut all, mut places, mut above) =
            (Vec::<Package>::new(), HashMap::new(), Vec::<usize>::new());
        for line in tree.lines() {
            let (depth, rest) = line
                .trim_end_matches(" (*)")
                .split_once('|')
                .unwrap_or_default();
            let package =
                Package::parse(rest).with_context(|| format!("`cargo tree` printed `{line}`"))?;
            let place = *places.entry(rest).or_insert(all.len());
            all.extend((place == all.len()).then_some(package));
            above.truncate(depth.parse()?);
            if let Some(&parent) = above.last() {
                all[parent].dependencies.push(place);
            }
            above.push(place);
        }
        let manifests = Vec::new();
        Ok(Self {
            bin,
            all,
            manifests,
        })
    }

    /// The details of the package's library, or else of the bin.
    pub fn details(&mut self, place: usize, is_library: bool) -> Result<CrateDetails> {
        let package = &self.all[place];
        let path = package
            .folder
            .clone()
            .unwrap_or_default()
            .join("Cargo.toml");
        if !self
            .manifests
            .iter()
            .any(|manifest| manifest.manifest_path == path)
        {
            let said = ask_cargo(
                &self.bin.workspace,
                "metadata --no-deps --format-version=1",
                &path,
            )?;
            self.manifests
                .extend(serde_json::from_str::<Metadata>(&said)?.packages);
        }
        let unknown = || format!("Cargo does not describe {}", typed(&path));
        let manifest = self
            .manifests
            .iter()
            .find(|manifest| manifest.manifest_path == path);
        let manifest = manifest.with_context(unknown)?;
        let target = manifest.targets.iter().find(|target| match is_library {
            true => target.kind.iter().any(|kind| kind.ends_with("lib")),
            false => target.kind == ["bin"] && target.name == self.bin.bin,
        });
        let target = target.with_context(unknown)?;
        let mut externs = HashMap::new();
        for dependency in manifest
            .dependencies
            .iter()
            .filter(|dependency| dependency.kind.is_none())
        {
            let namesakes = (package.dependencies.iter())
                .filter(|&&index| self.all[index].name == dependency.name);
            if let Some(&index) =
                namesakes.min_by_key(|&&index| self.all[index].folder != dependency.path)
            {
                let name = dependency
                    .rename
                    .as_ref()
                    .unwrap_or(&self.all[index].library);
                externs.insert(name.replace('-', "_"), index);
            }
        }
        if !is_library && !package.library.is_empty() {
            externs.insert(package.library.clone(), place);
        }
        Ok(CrateDetails {
            root: target.src_path.clone(),
            edition: target.edition.clone(),
            externs,
        })
    }

    /// The `[dependencies]` table that asks for these packages, under their own names.
    pub fn table(&self, places: impl Iterator<Item = usize>) -> Result<toml::Table> {
        let (mut table, mut names) = (toml::Table::new(), BTreeMap::new());
        for package in places.map(|place| &self.all[place]) {
            let Package {
                name,
                version,
                features,
                ..
            } = package;
            if let Some(other) = names.insert(name, version) {
                bail!("it uses {name} {other} and {version}, and a judge has only one of them");
            }
            let mut row = toml::Table::new();
            row.insert("version".into(), format!("={version}").into());
            row.insert("default-features".into(), false.into());
            row.insert("features".into(), features.clone().into());
            let declared = self
                .manifests
                .iter()
                .flat_map(|manifest| &manifest.dependencies);
            for dependency in declared
                .filter(|dependency| dependency.name == *name && dependency.kind.is_none())
                .take(1)
            {
                row.extend(
                    dependency
                        .origin()
                        .map(|(key, value)| (key.to_owned(), value.into())),
                );
            }
            table.insert(name.clone(), row.into());
        }
        Ok(table)
    }
}

impl Dependency {
    /// The keys that say where the dependency comes from, unless it is from the usual registry.
    fn origin(&self) -> impl Iterator<Item = (&str, &str)> {
        let git = self
            .source
            .as_deref()
            .and_then(|source| source.strip_prefix("git+"));
        let (address, choice) = git
            .map(|address| address.split_once('?').unwrap_or((address, "")))
            .unzip();
        let keys = [
            address.map(|address| ("git", address)),
            choice.and_then(|choice| choice.split_once('=')),
            self.registry
                .as_deref()
                .map(|registry| ("registry-index", registry)),
        ];
        keys.into_iter().flatten()
    }
}

impl Package {
    /// Reads `library|features|name v1.0.0 (proc-macro) (origin)`, whose last two may be missing.
    fn parse(line: &str) -> Option<Self> {
        let mut fields = line.splitn(3, '|');
        let (library, features) = (fields.next()?, fields.next()?.split_terminator(','));
        let mut words = fields.next()?.splitn(3, ' ');
        let (name, version) = (words.next()?, words.next()?.strip_prefix('v')?);
        let rest = words.next().unwrap_or_default();
        let past_mark = rest.strip_prefix("(proc-macro)");
        let origin = past_mark.unwrap_or(rest).trim_start().strip_prefix('(');
        let origin = origin.and_then(|origin| origin.strip_suffix(')'));
        Some(Self {
            name: name.to_owned(),
            version: version.to_owned(),
            library: library.to_owned(),
            features: features.map(str::to_owned).collect(),
            is_proc_macro: past_mark.is_some(),
            folder: origin
                .map(PathBuf::from)
                .filter(|origin| origin.is_absolute()),
            dependencies: Vec::new(),
        })
    }
}
