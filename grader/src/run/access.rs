//! The sandbox's policy: which layers apply, and what a confined program may read.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};

use crate::sys::Layers;

/// What the dynamic loader and the C library need.
const RUNTIME: &[&str] = &[
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/usr/local/lib64",
    "/usr/share/locale",
    "/usr/share/zoneinfo",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/sys/devices/system/cpu",
    "/nix/store",
    "/dev/urandom",
    "/dev/random",
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum SandboxMode {
    /// Use every layer that the kernel has, and say what is missing
    #[default]
    Auto,
    /// Exit 2 unless every layer is there
    Require,
    /// Confine nothing; limits still hold
    Off,
}

#[derive(Clone)]
pub struct Sandbox {
    pub mode: SandboxMode,
    pub layers: Layers,
    /// Never readable as a whole, even inside a folder that is.
    secrets: Vec<PathBuf>,
}

/// The files and folders that a confined program may read, beyond its own scratch folder.
pub struct Access {
    pub(super) readable: Vec<PathBuf>,
}

impl Sandbox {
    pub fn new(
        mode: SandboxMode,
        workspace: &Path,
        secrets: impl IntoIterator<Item = PathBuf>,
    ) -> Result<Self> {
        let layers = if mode == SandboxMode::Off {
            Layers::default()
        } else {
            Layers::available(workspace)
        };
        if mode == SandboxMode::Require && !layers.lacks().is_empty() {
            bail!("--sandbox require: {}", layers.lacks().join("; and "));
        }
        let home = std::env::home_dir().filter(|home| home.parent().is_some());
        let secrets = secrets
            .into_iter()
            .chain(home)
            .filter_map(|path| path.canonicalize().ok())
            .collect();
        Ok(Self {
            mode,
            layers,
            secrets,
        })
    }

    /// The layers in force.
    pub fn names(&self) -> Vec<String> {
        if self.mode == SandboxMode::Off {
            Vec::new()
        } else {
            self.layers.names()
        }
    }

    /// What is missing, to say once.
    pub fn notices(&self) -> Vec<String> {
        let lacks = if self.mode == SandboxMode::Off {
            Vec::new()
        } else {
            self.layers.lacks()
        };
        lacks.into_iter().map(str::to_owned).collect()
    }

    /// Access to the system's libraries and to `paths`, or `None` when the sandbox is off.
    pub fn access(&self, paths: impl IntoIterator<Item = PathBuf>) -> Option<Arc<Access>> {
        (self.mode != SandboxMode::Off).then(|| {
            let mut readable = Vec::new();
            for path in RUNTIME.iter().map(PathBuf::from).chain(paths) {
                self.allow(&path, &mut readable);
            }
            Arc::new(Access { readable })
        })
    }

    /// Landlock can only allow, so a folder with a secret in it is allowed entry by entry.
    fn allow(&self, path: &Path, readable: &mut Vec<PathBuf>) {
        let Ok(path) = path.canonicalize() else {
            return;
        };
        if !self.secrets.iter().any(|secret| secret.starts_with(&path)) {
            readable.push(path);
        } else if !self.secrets.contains(&path) {
            let entries = path.read_dir().into_iter().flatten().flatten();
            for entry in
                entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_symlink()))
            {
                self.allow(&entry.path(), readable);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_project_inside_a_readable_folder_stays_hidden() {
        let usr = tempfile::tempdir().unwrap();
        let usr = usr.path().canonicalize().unwrap();
        for folder in ["include", "src/app/cases", "src/linux"] {
            std::fs::create_dir_all(usr.join(folder)).unwrap();
        }
        let sandbox = Sandbox::new(SandboxMode::Auto, &usr, [usr.join("src/app")]).unwrap();
        let mut readable = Vec::new();
        sandbox.allow(&usr, &mut readable);
        readable.sort();
        assert_eq!(readable, [usr.join("include"), usr.join("src/linux")]);
    }
}
