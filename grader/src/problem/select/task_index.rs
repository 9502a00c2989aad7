//! Tells which of a project's tasks a source outside `solutions/` is for.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::people::Roster;
use crate::base::text::RealPath;
use crate::problem::beside::without_variant;
use crate::problem::listing::{name_of, stem_of};
use crate::problem::project::Project;
use crate::problem::solutions::header;

pub struct TaskIndex<'a> {
    project: &'a Project,
    pub roster: &'a Roster,
    /// In natural order.
    pub names: &'a [String],
    by_lower_name: HashMap<String, &'a str>,
    /// A folder that is a link is here under its real path too.
    by_solutions_folder: HashMap<PathBuf, &'a str>,
}

impl<'a> TaskIndex<'a> {
    pub fn new(project: &'a Project, names: &'a [String], roster: &'a Roster) -> Self {
        let (mut by_lower_name, mut by_solutions_folder) = (HashMap::new(), HashMap::new());
        for name in names.iter().rev() {
            let folder = project.solutions_folder(name);
            let real = folder.is_symlink().then(|| folder.real_path().ok());
            by_lower_name.insert(name.to_ascii_lowercase(), &**name);
            by_solutions_folder.extend(
                real.flatten()
                    .into_iter()
                    .chain([folder])
                    .map(|path| (path, &**name)),
            );
        }
        Self {
            project,
            roster,
            names,
            by_lower_name,
            by_solutions_folder,
        }
    }

    /// By the source's folder, its USACO header or its name.
    pub fn task_of(&self, file: &Path) -> Option<&'a str> {
        if let Some(task) = self.roster.handed_in.get(file) {
            return task.as_deref();
        }
        let home = (file.ancestors()).find_map(|folder| self.by_solutions_folder.get(folder));
        if home.is_some() || self.names.is_empty() {
            return home.copied();
        }
        let (stem, folder) = (stem_of(file), file.parent()?);
        // A contest's folder may itself be called `b`, and a template may carry an old header.
        let clues = match self.project.config.is_contest && folder == self.project.root {
            true => vec![stem.clone(), without_variant(&stem).to_owned()],
            false => {
                let prefix = stem
                    .rsplit_once(['-', '_', '.'])
                    .map(|(start, _)| start.to_owned());
                let clues = [
                    Some(name_of(folder)).filter(|_| folder != self.project.root),
                    header::task_name(file),
                    Some(stem),
                    prefix,
                    // The root holds every task's sources, so its name is the weakest clue.
                    Some(name_of(folder)),
                ];
                clues.into_iter().flatten().collect()
            }
        };
        (clues.iter()).find_map(|clue| self.by_lower_name.get(&clue.to_ascii_lowercase()).copied())
    }

    /// The task in whose folder some cases lie.
    pub fn task_holding(&self, cases: &Path) -> Option<&'a str> {
        let holds_them = |task: &&String| {
            (self.project.cases_folder(task).real_path())
                .is_ok_and(|folder| cases.starts_with(folder))
        };
        self.names.iter().find(holds_them).map(String::as_str)
    }
}
