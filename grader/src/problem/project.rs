//! Finds the root, and the tasks under it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::beside::looks_like_test;
use super::config::Config;
use super::formats::Package;
use super::listing::entries;
use super::markers::{RootKind, persons_folder};
use crate::base::text::RealPath;
use crate::model::plan::Diagnostics;

pub struct Project {
    /// The current folder when there is no project.
    pub root: PathBuf,
    pub kind: RootKind,
    pub config: Config,
    /// The package's zip, of which `root` is an unpacked copy.
    pub zip: Option<PathBuf>,
}

impl Project {
    /// Looks upwards from the current folder, then from the folder that holds all the `files` that
    /// are not in the current one.
    pub fn find(files: &[String], user_folder: Option<PathBuf>) -> Result<Self> {
        let (root, kind) = Self::locate(files)?;
        Ok(Self {
            config: Config::load(&root, user_folder)?,
            root,
            kind,
            zip: None,
        })
    }

    pub fn of_package(package: Package, user_folder: Option<PathBuf>) -> Result<Self> {
        Ok(Self {
            config: Config::load(&package.root, user_folder)?,
            root: package.root,
            kind: RootKind::Package(package.format),
            zip: package.zip,
        })
    }

    /// As [`Self::find`], without reading judge.toml.
    pub fn locate(files: &[String]) -> Result<(PathBuf, RootKind)> {
        let here = std::env::current_dir().context("cannot find the current folder")?;
        let files = files.iter().flat_map(RealPath::real_path);
        let files = Vec::from_iter(files.filter(|path| path.is_file()));
        let found = root_above(&here).or_else(|| {
            // A judge.toml that one person has handed in must not set the others' rules, or name
            // commands to run.
            let elsewhere =
                Vec::from_iter(files.iter().filter(|file| file.parent() != Some(&here)));
            let shared = elsewhere.first()?.ancestors();
            let mut shared =
                shared.filter(|top| elsewhere.iter().all(|file| file.starts_with(top)));
            // A lone file far away is more likely in a project of the user's, below `/home/students`.
            let class = persons_folder(elsewhere[0], &here).and_then(Path::parent);
            let class = class.filter(|class| elsewhere.len() > 1 || class.starts_with(&here));
            root_above(shared.find(|top| class.is_none_or(|class| class.starts_with(top)))?)
        });
        Ok(found.unwrap_or((here, RootKind::None)))
    }

    /// The root, for commands that add to a project.
    pub fn require_folders(&self) -> Result<&Path> {
        match self.kind {
            RootKind::Folders => Ok(&self.root),
            RootKind::Package(format) => bail!(
                "{} is {format}, which the grader only reads",
                self.zip.as_ref().unwrap_or(&self.root).display()
            ),
            RootKind::None => {
                bail!("no judge.toml or cases/ here or above; `grader init` starts a project")
            }
        }
    }

    /// The package that the root is, if it is one.
    pub(super) fn package(&self) -> Option<Package> {
        let RootKind::Package(format) = self.kind else {
            return None;
        };
        let (root, zip) = (self.root.clone(), self.zip.clone());
        Some(Package { format, root, zip })
    }

    /// Whether sources outside `solutions/` are judged without being named.
    pub(super) fn has_loose_sources(&self) -> bool {
        match self.kind {
            RootKind::Folders => self.config.is_contest || !self.root.join("solutions").is_dir(),
            RootKind::Package(_) => false,
            RootKind::None => true,
        }
    }

    /// The current folder, or the root if the current folder is outside it.
    pub(super) fn here(&self) -> PathBuf {
        let here = std::env::current_dir().ok();
        (here.filter(|here| here.starts_with(&self.root))).unwrap_or_else(|| self.root.clone())
    }

    pub fn cases_folder(&self, task: &str) -> PathBuf {
        self.root.join("cases").join(task)
    }

    pub(super) fn solutions_folder(&self, task: &str) -> PathBuf {
        self.root.join("solutions").join(task)
    }

    /// Every folder in `cases/` or `solutions/`, and every task with a package, in natural order.
    pub(super) fn task_names(&self, diagnostics: &mut Diagnostics) -> Result<Vec<String>> {
        if self.kind != RootKind::Folders {
            return Ok(Vec::new());
        }
        let mut names = Vec::from_iter(self.config.tasks_with_packages().map(str::to_owned));
        for parent in ["cases", "solutions"] {
            let mut strays = Vec::new();
            for (name, path) in entries(&self.root.join(parent))? {
                let is_source =
                    parent == "solutions" && self.config.languages.of_file(&path).is_some();
                if path.is_dir() {
                    names.push(name);
                } else if is_source || looks_like_test(&path) {
                    strays.push(path);
                }
            }
            strays.sort();
            diagnostics.pass_over(strays, |files| {
                format!("{files} is not judged; move it into {parent}/<task>/")
            });
        }
        alphanumeric_sort::sort_str_slice(&mut names);
        names.dedup();
        Ok(names)
    }
}

fn root_above(start: &Path) -> Option<(PathBuf, RootKind)> {
    let mut folders = (start.ancestors()).map(|folder| (folder.to_owned(), RootKind::of(folder)));
    folders.find(|(_, kind)| *kind != RootKind::None)
}
