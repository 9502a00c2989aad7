//! The sandbox's policy: what a confined program may read.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::{OWN_MEMORY_MAP, RUNTIME_PATHS, indivisible_mount};
use crate::base::text::RealPath;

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
    mode: SandboxMode,
    /// These paths are never readable as a whole, even inside a folder that is.
    secrets: Vec<PathBuf>,
}

/// The files and folders that a confined program may read, beyond its own scratch folder.
#[cfg_attr(
    not(target_os = "linux"),
    allow(dead_code, reason = "only Linux has a sandbox")
)]
#[derive(Clone)]
pub struct Access {
    pub(super) readable: Vec<PathBuf>,
    /// A build's folder, in which the compiler may also write.
    pub(super) writable: Option<PathBuf>,
    /// The program may read its scratch folder, but not write in it.
    pub(super) is_read_only: bool,
    /// The program may read [`OWN_MEMORY_MAP`], which is another folder for each run.
    pub(super) reads_own_map: bool,
    /// The program came with a package. It may start processes, and run the files that it writes.
    pub(super) is_for_package: bool,
}

impl Sandbox {
    pub fn new(mode: SandboxMode, secrets: impl IntoIterator<Item = PathBuf>) -> Self {
        let home = std::env::home_dir().filter(|home| home.parent().is_some());
        let secrets = secrets
            .into_iter()
            .chain(home)
            .filter_map(|path| path.real_path().ok())
            .collect();
        Self { mode, secrets }
    }

    /// Access to the system's libraries and to `paths`, or `None` when the sandbox is off.
    pub fn access(
        &self,
        paths: impl IntoIterator<Item = PathBuf>,
        writable: Option<PathBuf>,
    ) -> Option<Arc<Access>> {
        self.plain_access(paths, writable).map(Arc::new)
    }

    /// As [`Self::access`], for a program that may write no file at all.
    pub fn read_only_access(&self, paths: Vec<PathBuf>) -> Option<Arc<Access>> {
        Some(Arc::new(Access {
            is_read_only: true,
            ..self.plain_access(paths, None)?
        }))
    }

    /// As [`Self::access`], for a package's checker, generator or the like, or for its build. No
    /// part of the `package` is a secret from those.
    pub fn package_access(
        &self,
        package: &Path,
        paths: Vec<PathBuf>,
        writable: Option<PathBuf>,
    ) -> Option<Arc<Access>> {
        let mut access = self.plain_access(paths, writable)?;
        (access.readable).push(indivisible_mount(package).unwrap_or_else(|| package.to_owned()));
        access.is_for_package = true;
        Some(Arc::new(access))
    }

    fn plain_access(
        &self,
        paths: impl IntoIterator<Item = PathBuf>,
        writable: Option<PathBuf>,
    ) -> Option<Access> {
        (self.mode != SandboxMode::Off).then(|| {
            let (mut readable, mut reads_own_map) = (Vec::new(), false);
            for path in RUNTIME_PATHS.iter().map(PathBuf::from).chain(paths) {
                match path.starts_with(OWN_MEMORY_MAP) {
                    true => reads_own_map = true,
                    false => self.allow(&path, &mut readable),
                }
            }
            Access {
                readable,
                writable,
                is_read_only: false,
                reads_own_map,
                is_for_package: false,
            }
        })
    }

    /// What to tell the user, if the sandbox must open a whole file system to allow one of the
    /// files. With `--sandbox require`, that is an error.
    pub fn lack_at<'p>(&self, files: impl IntoIterator<Item = &'p Path>) -> Result<Option<String>> {
        let Some(mount) = files.into_iter().find_map(indivisible_mount) else {
            return Ok(None);
        };
        let lack = format!(
            "the sandbox cannot tell one file from another in {}, so a compiler or a program that \
             needs a file there can read them all; a local disk has no such gap",
            mount.display()
        );
        ensure!(
            self.mode != SandboxMode::Require,
            "--sandbox require: {lack}"
        );
        Ok(Some(lack))
    }

    /// Whether a secret lies at or below a real path.
    pub fn hides_part_of(&self, path: &Path) -> bool {
        self.secrets.iter().any(|secret| secret.starts_with(path))
    }

    /// Landlock can only allow, so a folder with a secret in it is allowed entry by entry.
    fn allow(&self, path: &Path, readable: &mut Vec<PathBuf>) {
        let Ok(path) = path.real_path() else {
            return;
        };
        if !self.hides_part_of(&path) {
            readable.push(indivisible_mount(&path).unwrap_or(path));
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
        let usr = usr.path().real_path().unwrap();
        for folder in ["include", "src/app/cases", "src/linux"] {
            std::fs::create_dir_all(usr.join(folder)).unwrap();
        }
        let sandbox = Sandbox::new(SandboxMode::Auto, [usr.join("src/app")]);
        let mut readable = Vec::new();
        sandbox.allow(&usr, &mut readable);
        readable.sort();
        assert_eq!(readable, [usr.join("include"), usr.join("src/linux")]);
    }
}
