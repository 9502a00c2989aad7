//! What a FILTER or `--case` on the command line selects.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::beside::sources_below;
use super::{Kind, Project};
use crate::base::terms::covers;
use crate::base::text::{self, RealPath, slashed};
use crate::model::plan::{Plan, Solution};

pub enum Filter {
    /// A task, a solution, or a glob over them.
    Name(String),
    /// A source file or a folder of answers, canonical.
    File(PathBuf),
    /// A folder of loose sources, whose name may be a task's too.
    Folder(PathBuf, String),
}

impl Filter {
    pub fn parse(text: &str, project: &Project, has_cases: bool) -> Result<Self> {
        let text = &slashed(text);
        let (path, root) = (Path::new(text), &project.root);
        // A compiled `./clocks` beside `cases/clocks/` must not hide the task.
        if path.is_file() && path.extension().is_some() {
            return Ok(Self::File(absolute(path)?));
        }
        // Tab completion gives `solutions/clocks/`.
        let folder = path.is_dir().then(|| absolute(path).ok()).flatten();
        let inside = folder.as_ref().and_then(|folder| {
            let mut parents = ["solutions", "cases", "submissions"].into_iter();
            match parents.find_map(|parent| folder.strip_prefix(root.join(parent)).ok()?.to_str()) {
                // Without a slash, `cases` may be a task's name.
                Some("") => text.ends_with(['/', '.']).then_some("*"),
                None if matches!(project.kind, Kind::Package(_)) && *folder == root.join("sol") => {
                    Some("*")
                }
                None => (folder == root).then_some("*"),
                name => name,
            }
        });
        let name = slashed(inside.unwrap_or(text.trim_end_matches('/')));
        let is_task =
            project.cases_folder(&name).is_dir() || project.solutions_folder(&name).is_dir();
        let is_answers = |folder: &&PathBuf| match project.has_loose_sources() {
            _ if inside.is_some() || is_task && path.is_relative() && !path.starts_with("..") => {
                false
            }
            true if !has_cases || project.config.is_contest => {
                project.kind != Kind::None
                    && sources_below(folder, &project.config.languages).is_empty()
            }
            _ => true,
        };
        if let Some(folder) = folder.as_ref().filter(is_answers) {
            return Ok(Self::File(folder.clone()));
        }
        let is_loose = inside.is_none() && project.has_loose_sources();
        Ok(match folder.filter(|_| is_loose) {
            Some(folder) => Self::Folder(folder, name),
            None => Self::Name(name),
        })
    }

    pub fn file(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            Self::Name(_) | Self::Folder(..) => None,
        }
    }

    /// Known without reading the task's folder.
    pub fn may_select(&self, task: &str) -> bool {
        matches!(self, Self::Name(pattern) | Self::Folder(_, pattern) if covers(pattern.split('/').next().unwrap_or(pattern), task))
    }

    pub fn selects(&self, task: &str, solution: &Solution) -> bool {
        let is_covered = |pattern| covers(pattern, &format!("{task}/{}", solution.name));
        match self {
            Self::Name(pattern) => is_covered(pattern),
            Self::Folder(folder, pattern) => {
                solution.source.path().starts_with(folder) || is_covered(pattern)
            }
            Self::File(path) => {
                absolute(solution.source.path()).is_ok_and(|source| path.starts_with(source))
            }
        }
    }
}

/// Keeps the cases that a pattern covers, and the tasks that still have any.
pub fn narrow_cases(plan: &mut Plan, patterns: &[String]) -> Result<()> {
    if patterns.is_empty() {
        return Ok(());
    }
    let cases = || plan.tasks.iter().flat_map(|task| &task.cases);
    let names = || cases().map(|case| case.name.as_str());
    // A Kattis package's cases may be given by their path.
    let patterns = patterns
        .iter()
        .map(|pattern| match pattern.strip_prefix("data/") {
            Some(below) if !names().any(|name| covers(pattern, name)) => below,
            _ => pattern,
        });
    let patterns = Vec::from_iter(patterns);
    for pattern in &patterns {
        ensure!(
            names().any(|name| covers(pattern, name)),
            "no case matches `{pattern}`{}",
            text::suggest(pattern, names().collect::<BTreeSet<_>>())
        );
    }
    for task in &mut plan.tasks {
        task.cases
            .retain(|case| patterns.iter().any(|pattern| covers(pattern, &case.name)));
    }
    plan.tasks.retain(|task| !task.cases.is_empty());
    (plan.calibrations).retain(|own| plan.tasks.iter().any(|task| task.name == own.name));
    Ok(())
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
