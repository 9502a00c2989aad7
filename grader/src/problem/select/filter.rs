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
        let (path, root) = (Path::new(text), &project.root);
        // A compiled `./clocks` beside `cases/clocks/` must not hide the task.
        if path.is_file() && path.extension().is_some() {
            return Ok(Self::File(absolute(path)?));
        }
        // Tab completion gives `solutions/clocks/`.
        let folder = path.is_dir().then(|| absolute(path).ok()).flatten();
        let parents: &[&str] = match project.kind {
            RootKind::Folders => &["solutions", "cases"],
            RootKind::Package(_) => &["solutions", "submissions", "sol"],
            RootKind::None => &[],
        };
        let inside = folder.as_ref().and_then(|folder| {
            let mut parents = parents.iter();
            match parents.find_map(|parent| folder.strip_prefix(root.join(parent)).ok()?.to_str()) {
                // Without a slash, `cases` may be a task's name.
                Some("") => {
                    (project.kind != RootKind::Folders || text.ends_with(['/', '.'])).then_some("*")
                }
                None => (folder == root && !project.has_loose_sources()).then_some("*"),
                name => name,
            }
        });
        let pattern = slashed(inside.unwrap_or(text.trim_end_matches('/')));
        let by_name = |pattern| Self::Name {
            pattern,
            means_alias: false,
        };
        let Some(folder) = folder.clone().filter(|_| inside.is_none()) else {
            return Ok(by_name(pattern));
        };
        let is_task = project.kind == RootKind::Folders
            && (project.cases_folder(&pattern).is_dir()
                || project.solutions_folder(&pattern).is_dir());
        let is_answers = match project.has_loose_sources() {
            _ if folder == *root || is_task && path.is_relative() && !path.starts_with("..") => {
                false
            }
            true if selection.cases_from.is_none() || project.config.is_contest => {
                let languages = &project.config.languages;
                project.kind != RootKind::None
                    && beside::contents(&folder, Reach::AllBelow, languages, &selection.cancel)?
                        .sources
                        .is_empty()
            }
            _ => true,
        };
        Ok(match project.has_loose_sources() {
            _ if is_answers => Self::File(folder),
            true if folder == *root => Self::Folder(folder, "*".to_owned()),
            true => Self::Folder(folder, pattern),
            false => by_name(pattern),
        })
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

/// Whether a canonical path is the solution's source, or lies in its folder.
pub fn is_source_at(solution: &Solution, path: &Path) -> bool {
    absolute(solution.source.path()).is_ok_and(|source| path.starts_with(source))
}

/// A linked file keeps its own name. Any other takes the letter case that it has on the disk.
fn absolute(path: &Path) -> Result<PathBuf> {
    let resolved = match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) if path.is_symlink() => Path::new(".")
            .join(folder)
            .real_path()
            .map(|folder| folder.join(name)),
        _ => path.real_path(),
    };
    resolved.with_context(|| format!("cannot find {}", path.display()))
}
