//! All that goes into a Cargo bin, so that it has a key as any other program does.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::Builder;
use super::cache::{BuildCache, BuildRecord, has_changed_since};
use super::kind::BuildKind;
use crate::base::terms::Role;
use crate::base::text;
use crate::model::plan::CargoBin;
use crate::store::{Key, Snapshot};

/// Cargo and rustup look for these in the workspace and in every folder above it.
const SETTINGS: [&str; 4] = [
    ".cargo/config.toml",
    ".cargo/config",
    "rust-toolchain",
    "rust-toolchain.toml",
];
const VARIABLES: [&str; 6] = [
    "RUSTFLAGS",
    "RUSTC",
    "CARGO_BUILD_",
    "CARGO_ENCODED_",
    "CARGO_PROFILE_",
    "CARGO_TARGET_",
];

impl Builder<'_> {
    /// Remembers what a bin has just been built from, and returns its key if all of its inputs are
    /// known.
    pub(super) fn record_bin(
        &self,
        bin: &CargoBin,
        kind: BuildKind,
        sources: &[PathBuf],
        warnings: &str,
        began: SystemTime,
    ) -> Option<Key> {
        let folders = sources.iter().flat_map(|source| source.ancestors());
        let packages = BTreeSet::from_iter(folders).into_iter();
        let packages = packages.filter(|folder| folder.join("Cargo.toml").is_file());
        let mut files = Vec::new();
        for package in packages {
            // Cargo would use a new `build.rs` or `src/lib.rs` with no change to the manifest.
            files.extend(["Cargo.toml", "build.rs", "src/lib.rs"].map(|file| package.join(file)));
            if has_build_script(package) {
                return None;
            }
        }
        if sources.iter().any(|source| reads_environment(source)) {
            return None;
        }
        let has_changed = |file: &PathBuf| has_changed_since(began, file);
        if !sources.contains(&bin.main) || sources.iter().chain(&files).any(has_changed) {
            return None;
        }
        // The lock file is added after that check, since the build itself may have written it.
        files.push(bin.workspace.join("Cargo.lock"));
        let toolchain = self.toolchains.find(self.languages.named("rust")?).ok()?;
        let record = BuildRecord {
            recipe: self.bin_recipe(bin, kind),
            dependencies: Snapshot::take(self.workspace, sources),
            tools: Snapshot::take(self.workspace, &[&files[..], &toolchain.programs].concat()),
            warnings: warnings.to_owned(),
            ..BuildRecord::default()
        };
        let cache = BuildCache::new(self, &bin.main, Role::Solution, kind, &[]);
        if (cache.current(record.recipe)).is_none_or(|old| old.key() != record.key()) {
            cache.create().ok()?;
            cache.save(&record);
        }
        Some(record.key())
    }

    pub(super) fn bin_recipe(&self, bin: &CargoBin, kind: BuildKind) -> Key {
        let settings =
            (bin.workspace.ancestors()).flat_map(|folder| SETTINGS.map(|file| folder.join(file)));
        let settings =
            settings.chain(["config.toml", "config"].map(|file| cargo_home().join(file)));
        // Cargo's home is often among the folders above, in one clone and not in another.
        let mut seen = BTreeSet::new();
        let settings = settings.filter(|file| file.is_file() && seen.insert(file.clone()));
        let settings = settings.map(|file| Key::of_files(&[&file], false).ok());
        let variables = std::env::vars_os().filter(|(name, _)| {
            let name = name.to_string_lossy();
            name != "CARGO_TARGET_DIR" && VARIABLES.iter().any(|start| name.starts_with(start))
        });
        let rust = self.languages.named("rust");
        let compiler =
            rust.and_then(|rust| Some(Key::of_path(&self.toolchains.find(rust).ok()?.tool)));
        let (settings, variables) = (Vec::from_iter(settings), BTreeSet::from_iter(variables));
        Key::of((&bin.package, &bin.bin, kind, compiler, settings, variables))
    }
}

/// A build script may read anything, so nothing says that its bin is the same as before.
fn has_build_script(package: &Path) -> bool {
    let manifest = text::read_lossy(&package.join("Cargo.toml")).ok();
    let manifest = manifest.and_then(|text| text.parse::<toml::Table>().ok());
    let script = manifest
        .as_ref()
        .and_then(|manifest| manifest.get("package")?.get("build"));
    script.map_or(package.join("build.rs").is_file(), |script| {
        script.as_bool() != Some(false)
    })
}

/// Cargo's own variables follow from the manifest.
fn reads_environment(source: &Path) -> bool {
    let code = source
        .extension()
        .filter(|extension| *extension == "rs")
        .and_then(|_| text::read_lossy(source).ok());
    code.is_some_and(|code| {
        code.split("env!")
            .skip(1)
            .any(|rest| !rest.starts_with("(\"CARGO_"))
    })
}

pub fn cargo_home() -> PathBuf {
    let usual = || {
        std::env::home_dir()
            .unwrap_or_default()
            .join(Path::new(".cargo"))
    };
    std::env::var_os("CARGO_HOME").map_or_else(usual, PathBuf::from)
}
