//! Finds the root, and the tasks under it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::beside::without_variant;
use super::formats::{Format, Place};
use super::{header, solutions};
use crate::base::text::RealPath;
use crate::problem::config::{self, Config};

pub struct Project {
    /// The current folder when there is no project.
    pub root: PathBuf,
    pub kind: Kind,
    pub config: Config,
    /// The package's zip, of which `root` is an unpacked copy.
    pub zip: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Folders,
    Package(Format),
    None,
}

impl Kind {
    /// What this very folder is the root of.
    pub fn of(folder: &Path) -> Self {
        let has_cases = folder.join("cases").is_dir();
        match Format::of(folder) {
            Some(format) if format == Format::Kattis || !has_cases => Self::Package(format),
            _ if has_cases || folder.join(config::JUDGE_TOML).exists() => Self::Folders,
            _ => Self::None,
        }
    }
}

impl Project {
    /// Looks upwards from the current folder, then from the folders of any `files`.
    pub fn find(files: &[String], user_folder: Option<PathBuf>) -> Result<Self> {
        let (root, kind) = Self::locate(files)?;
        Ok(Self {
            config: Config::load(&root, user_folder)?,
            root,
            kind,
            zip: None,
        })
    }

    pub fn of_package(place: Place, user_folder: Option<PathBuf>) -> Result<Self> {
        Ok(Self {
            config: Config::load(&place.root, user_folder)?,
            root: place.root,
            kind: Kind::Package(place.format),
            zip: place.zip,
        })
    }

    /// Whether the grader's own files may be kept in the root. A Kattis folder has always had them.
    pub fn has_room_for_workspace(&self) -> bool {
        self.zip.is_none() && matches!(self.kind, Kind::Folders | Kind::Package(Format::Kattis))
    }

    /// As [`Self::find`], without reading judge.toml.
    pub fn locate(files: &[String]) -> Result<(PathBuf, Kind)> {
        let here = std::env::current_dir().context("cannot find the current folder")?;
        let files = files.iter().flat_map(RealPath::real_path);
        let files = files.filter(|path| path.is_file());
        let found = [here.clone()].into_iter().chain(files).find_map(|start| {
            let mut roots = start
                .ancestors()
                .map(|folder| (folder.to_owned(), Kind::of(folder)));
            roots.find(|(_, kind)| *kind != Kind::None)
        });
        Ok(found.unwrap_or((here, Kind::None)))
    }

    /// The root, for commands that add to a project.
    pub fn require_folders(&self) -> Result<&Path> {
        match self.kind {
            Kind::Folders => Ok(&self.root),
            Kind::Package(format) => bail!(
                "{} is {format}, which the grader only reads",
                self.zip.as_ref().unwrap_or(&self.root).display()
            ),
            Kind::None => {
                bail!("no judge.toml or cases/ here or above; `grader init` starts a project")
            }
        }
    }

    /// Whether sources outside `solutions/` are judged without being named.
    pub fn has_loose_sources(&self) -> bool {
        match self.kind {
            Kind::Folders => self.config.is_contest || !self.root.join("solutions").is_dir(),
            Kind::Package(_) => false,
            Kind::None => true,
        }
    }

    /// Whether the project at or above a folder has this task. It reads no judge.toml.
    pub fn has_task_near(start: &Path, name: &str) -> bool {
        let start = start.real_path().unwrap_or_default();
        let has_folder = |root: &Path| {
            ["cases", "solutions"]
                .iter()
                .any(|own| root.join(own).join(name).is_dir())
        };
        let answer = start.ancestors().find_map(|root| match Kind::of(root) {
            Kind::Folders => Some(has_folder(root)),
            Kind::Package(_) => Some(root.ends_with(name)),
            Kind::None => None,
        });
        answer.unwrap_or(false)
    }

    pub fn has_task(&self, name: &str) -> bool {
        self.kind == Kind::Folders
            && (self.cases_folder(name).is_dir()
                || self.solutions_folder(name).is_dir()
                || self.config.tasks_with_packages().any(|own| own == name))
    }

    pub fn cases_folder(&self, task: &str) -> PathBuf {
        self.root.join("cases").join(task)
    }

    pub fn solutions_folder(&self, task: &str) -> PathBuf {
        self.root.join("solutions").join(task)
    }

    /// Every folder in `cases/` or `solutions/`, and every task with a package, in natural order.
    pub(super) fn task_names(&self, notices: &mut Vec<String>) -> Result<Vec<String>> {
        let mut names = Vec::from_iter(self.config.tasks_with_packages().map(str::to_owned));
        for parent in ["cases", "solutions"]
            .into_iter()
            .filter(|_| self.kind == Kind::Folders)
        {
            for (name, path) in solutions::entries(&self.root.join(parent))? {
                if path.is_dir() {
                    names.push(name);
                } else if self.config.languages.of_file(&path).is_some() && parent == "solutions"
                    || name.ends_with(".in")
                {
                    notices.push(format!(
                        "{parent}/{name} is not judged; move it into {parent}/<task>/"
                    ));
                }
            }
        }
        alphanumeric_sort::sort_str_slice(&mut names);
        names.dedup();
        Ok(names)
    }

    /// The task that a source file is for: by its folder, its USACO header or its name.
    pub(super) fn task_of(&self, file: &Path, tasks: &[String]) -> Option<String> {
        let home = tasks.iter().find(|task| {
            let folder = self.solutions_folder(task);
            let real = folder.is_symlink().then(|| folder.real_path().ok());
            file.starts_with(real.flatten().as_ref().unwrap_or(&folder))
                || file.starts_with(&folder)
        });
        let text = |part: Option<&std::ffi::OsStr>| Some(part?.to_str()?.to_owned());
        let stem = text(file.file_stem());
        let prefix = stem
            .as_ref()
            .and_then(|stem| Some(stem.rsplit_once(['-', '_', '.'])?.0.to_owned()));
        let (folder, header) = (text(file.parent()?.file_name()), header::task_name(file));
        // A contest's folder may itself be called `b`, and a template may carry an old header.
        let clues = match self.config.is_contest && file.parent() == Some(&self.root) {
            true => [
                stem.clone(),
                stem.map(|stem| without_variant(&stem).to_owned()),
                None,
                None,
            ],
            false => [folder, header, stem, prefix],
        };
        let named = |clue: &String| tasks.iter().find(|task| task.eq_ignore_ascii_case(clue));
        (home.or_else(|| clues.iter().flatten().find_map(named))).cloned()
    }
}
