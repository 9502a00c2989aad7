//! What a FILTER on the command line selects.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::naming::TaskName;
use super::selection::Selection;
use crate::base::terms::covers;
use crate::base::text::{RealPath, slashed};
use crate::model::plan::Solution;
use crate::problem::beside::{self, Reach};
use crate::problem::markers::RootKind;
use crate::problem::project::Project;

pub enum Filter {
    /// A task, a solution, or a glob over them.
    Name {
        pattern: String,
        /// The pattern matches no task's full name, so it may stand for a shorter one.
        means_alias: bool,
    },
    /// A source file or a folder of answers, canonical.
    File(PathBuf),
    /// A folder of loose sources, whose name may be a task's too.
    Folder(PathBuf, String),
}

impl Filter {
    pub fn parse(text: &str, project: &Project, selection: &Selection) -> Result<Self> {
        let text = &slashed(text);
        let path = Path::new(text);
        // A compiled `./clocks` beside `cases/clocks/` must not hide the task.
        if path.is_file() && path.extension().is_some() {
            return Ok(Self::File(absolute(path)?));
        }
        let by_name = |pattern: &str| Self::Name {
            pattern: slashed(pattern),
            means_alias: false,
        };
        let pattern = text.trim_end_matches('/');
        let Some(folder) = path.is_dir().then(|| absolute(path).ok()).flatten() else {
            return Ok(by_name(pattern));
        };
        if let Some(pattern) = pattern_for_folder(&folder, text, project) {
            return Ok(by_name(pattern));
        }
        Ok(if holds_answers(&folder, pattern, project, selection)? {
            Self::File(folder)
        } else if !project.has_loose_sources() {
            by_name(pattern)
        } else if folder == project.root {
            Self::Folder(folder, "*".to_owned())
        } else {
            Self::Folder(folder, pattern.to_owned())
        })
    }

    pub fn path(&self) -> Option<&Path> {
        self.file().or(self.folder())
    }

    pub fn file(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            Self::Name { .. } | Self::Folder(..) => None,
        }
    }

    pub fn folder(&self) -> Option<&Path> {
        match self {
            Self::Folder(folder, _) => Some(folder),
            Self::Name { .. } | Self::File(_) => None,
        }
    }

    /// The part of a name or a glob that is for the task.
    pub fn task_pattern(&self) -> Option<&str> {
        match self {
            Self::Name { pattern, .. } | Self::Folder(_, pattern) => pattern.split('/').next(),
            Self::File(_) => None,
        }
    }

    /// Known without reading the task's folder.
    pub fn may_select(&self, task: &TaskName) -> bool {
        (self.task_pattern())
            .is_some_and(|pattern| self.names_of(task).any(|name| covers(pattern, name)))
    }

    pub fn is_name_of(&self, task: &TaskName) -> bool {
        match self {
            Self::Name { pattern, .. } | Self::Folder(_, pattern) => {
                self.names_of(task).any(|name| name == pattern)
            }
            Self::File(_) => false,
        }
    }

    pub fn selects(&self, task: &TaskName, solution: &Solution) -> bool {
        let is_covered = |pattern| {
            (self.names_of(task)).any(|name| match name {
                "" => covers(pattern, &solution.name),
                name => covers(pattern, &format!("{name}/{}", solution.name)),
            })
        };
        match self {
            Self::Name { pattern, .. } => is_covered(pattern),
            Self::Folder(folder, pattern) => {
                solution.source.path().starts_with(folder) || is_covered(pattern)
            }
            Self::File(path) => is_source_at(solution, path),
        }
    }

    fn names_of<'a>(&self, task: &'a TaskName) -> impl Iterator<Item = &'a str> {
        let means_alias = matches!(
            self,
            Self::Name {
                means_alias: true,
                ..
            }
        );
        let aliases = task.aliases.iter().filter(move |_| means_alias);
        [&task.full].into_iter().chain(aliases).map(String::as_str)
    }
}

/// Tab completion gives paths such as `solutions/clocks/`, which stand for names.
fn pattern_for_folder<'a>(folder: &'a Path, typed: &str, project: &Project) -> Option<&'a str> {
    let parents: &[&str] = match project.kind {
        RootKind::Folders => &["solutions", "cases"],
        RootKind::Package(_) => &["solutions", "submissions", "sol"],
        RootKind::None => &[],
    };
    let below = |parent| {
        folder
            .strip_prefix(project.root.join(parent))
            .ok()?
            .to_str()
    };
    match parents.iter().find_map(below) {
        // Without a slash, `cases` may be a task's name.
        Some("") => {
            (project.kind != RootKind::Folders || typed.ends_with(['/', '.'])).then_some("*")
        }
        None => (folder == project.root && !project.has_loose_sources()).then_some("*"),
        name => name,
    }
}

/// Whether a folder is meant as the outputs of a solution, and not as a task or as loose sources.
fn holds_answers(
    folder: &Path,
    typed: &str,
    project: &Project,
    selection: &Selection,
) -> Result<bool> {
    let is_task = project.kind == RootKind::Folders
        && Path::new(typed).is_relative()
        && typed != "."
        && !Path::new(typed).starts_with("..")
        && (project.cases_folder(typed).is_dir() || project.solutions_folder(typed).is_dir());
    if is_task || folder == project.root {
        return Ok(false);
    }
    if !selection.looks_for_sources(project) {
        return Ok(true);
    }
    let (languages, cancel) = (&project.config.languages, &selection.cancel);
    Ok(project.kind != RootKind::None
        && beside::contents(folder, Reach::AllBelow, languages, cancel)?
            .sources
            .is_empty())
}

/// Whether a canonical path is the solution's source, or lies in its folder.
pub fn is_source_at(solution: &Solution, path: &Path) -> bool {
    absolute(solution.source.path()).is_ok_and(|source| path.starts_with(source))
}

/// A linked file keeps its own name. Any other takes the letter case that it has on the disk.
pub fn absolute(path: &Path) -> Result<PathBuf> {
    let resolved = match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) if path.is_symlink() => Path::new(".")
            .join(folder)
            .real_path()
            .map(|folder| folder.join(name)),
        _ => path.real_path(),
    };
    resolved.with_context(|| format!("cannot find {}", path.display()))
}
