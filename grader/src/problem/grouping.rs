//! Decides which problem each source outside `solutions/` is for.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};

use super::beside::{Finder, Found, Share, Sort, stem_of};
use super::project::Project;
use super::select::Selection;
use super::{header, typed};
use crate::base::text::{self, RealPath};

/// The sources of one task.
#[derive(Default)]
pub struct Group {
    pub task: String,
    /// Those on the command line.
    pub files: Vec<PathBuf>,
    /// Those that were only come across.
    pub unasked: Vec<PathBuf>,
    pub origin: Origin,
}

/// Where a group's cases come from.
#[derive(Default)]
pub enum Origin {
    /// The task's folder, or all that `--cases` gives.
    #[default]
    Folder,
    /// A folder given to `--cases`, which other problems may share.
    Share(Share),
    Beside(Found),
}

pub struct Grouping<'a> {
    project: &'a Project,
    selection: &'a Selection,
    /// The project's.
    tasks: &'a [String],
    finder: Finder<'a>,
    groups: Vec<Group>,
    /// Sources that were come across, look like solutions, and have no tests.
    pub without_tests: Vec<PathBuf>,
    pub notices: Vec<String>,
}

impl<'a> Grouping<'a> {
    pub fn new(project: &'a Project, selection: &'a Selection, tasks: &'a [String]) -> Self {
        Self {
            project,
            selection,
            tasks,
            finder: Finder::new(&project.config.languages),
            groups: Vec::new(),
            without_tests: Vec::new(),
            notices: Vec::new(),
        }
    }

    pub fn add_files(&mut self, files: &[PathBuf]) -> Result<()> {
        let mut left = Vec::new();
        for file in files {
            let group = match &self.selection.cases_from {
                Some(from) => Some(self.group_on(file, from)),
                None if self.selection.are_variants && !self.groups.is_empty() => {
                    Some(self.group_in_project(file).unwrap_or(0))
                }
                None => self.group_of(file, true),
            };
            match group {
                Some(group) => self.groups[group].files.push(file.clone()),
                None => left.push(file),
            }
        }
        for file in left {
            // `brute.cpp` beside `A.cpp` on a command line is for A, where `B.cpp` is not.
            let is_variant = self.selection.are_variants || Sort::of(&stem_of(file)) == Sort::Plain;
            match &mut self.groups[..] {
                [
                    Group {
                        files,
                        origin: Origin::Beside(found),
                        ..
                    },
                ] if is_variant
                    && (self.selection.are_variants || file.parent() == Some(&found.home)) =>
                {
                    files.push(file.clone())
                }
                _ => return Err(self.no_tests_for(file)),
            }
        }
        Ok(())
    }

    pub fn add_unasked(&mut self, sources: Vec<PathBuf>) {
        for source in sources {
            let is_tool = Sort::of(&stem_of(&source)) == Sort::Tool;
            let group = match is_tool && self.finder.find(&source, false).stores.is_empty() {
                true => continue,
                false => self.group_of(&source, false),
            };
            match group {
                Some(group) => self.groups[group].unasked.push(source),
                None => self.without_tests.push(source),
            }
        }
    }

    /// Problems of one name are told apart by their folders, and then by their sources.
    pub fn finish(&mut self) -> Vec<Group> {
        let mut groups = std::mem::take(&mut self.groups);
        for depth in 1.. {
            let mut counts: HashMap<String, usize> = HashMap::new();
            let beside = groups
                .iter()
                .filter(|own| matches!(own.origin, Origin::Beside(_)));
            for name in beside.map(|own| &own.task).chain(self.tasks) {
                *counts.entry(name.clone()).or_default() += 1;
            }
            let clashes =
                |own: &&mut Group| matches!(own.origin, Origin::Beside(_)) && counts[&own.task] > 1;
            let clashing = Vec::from_iter(groups.iter_mut().filter(clashes));
            if clashing.is_empty() {
                break;
            }
            let homes = Vec::from_iter(
                clashing
                    .iter()
                    .map(|own| (own.task.clone(), own.home().to_owned())),
            );
            for (number, group) in (1..).zip(clashing) {
                let is_twin =
                    |(task, home): &&(String, PathBuf)| *task == group.task && home == group.home();
                let has_twin = homes.iter().filter(is_twin).count() > 1;
                group.task = group
                    .longer_name(depth, has_twin)
                    .unwrap_or_else(|| format!("{}-{number}", group.task));
            }
        }
        groups
    }

    fn group_of(&mut self, file: &Path, is_asked_for: bool) -> Option<usize> {
        // A contest's `A` is not the `A` of another contest in a folder below it.
        let is_own_first =
            self.project.config.is_contest && file.parent() != Some(&self.project.root);
        if self.selection.cases_from.is_some() {
            return self.group_in_project(file).filter(|_| !is_own_first);
        }
        if !is_own_first && let Some(group) = self.group_in_project(file) {
            self.mention_tests_beside(file, group);
            return Some(group);
        }
        let mut found = self.finder.find(file, is_asked_for);
        if self.selection.filters.len() == 1 && is_asked_for {
            (self.finder).add_named(file, &self.selection.case_patterns, &mut found);
        }
        if found.stores.is_empty() {
            let known = self.group_in_project(file).filter(|_| is_asked_for);
            let stands_alone =
                is_asked_for && self.selection.without_cases && self.groups.is_empty();
            return known.or_else(|| {
                stands_alone.then(|| self.push(found.name.clone(), Origin::Beside(found)))
            });
        }
        let is_same =
            |own: &Group| matches!(&own.origin, Origin::Beside(old) if old.stores == found.stores);
        let known = self.groups.iter().rposition(is_same);
        Some(known.unwrap_or_else(|| self.push(found.name.clone(), Origin::Beside(found))))
    }

    /// In an ordinary project, such files are what runs by hand have left.
    fn mention_tests_beside(&mut self, file: &Path, group: usize) {
        let Group {
            task,
            files,
            unasked,
            ..
        } = &self.groups[group];
        if !self.project.config.is_contest || !files.is_empty() || !unasked.is_empty() {
            return;
        }
        let stores = self.finder.find(file, false).stores;
        if !stores.is_empty() {
            let paths = text::a_few(stores.iter().map(|store| typed(store.path())));
            (self.notices).push(format!(
                "{task} is not judged on {paths}: its cases are those in cases/{task}/"
            ));
        }
    }

    fn group_in_project(&mut self, file: &Path) -> Option<usize> {
        let task = self.project.task_of(file, self.tasks)?;
        Some(self.group_named(task))
    }

    /// Several files on one set of cases are variants of one task, unless each has its own there.
    fn group_on(&mut self, file: &Path, cases: &Path) -> usize {
        let holds_cases = |task: &&String| {
            (self.project.cases_folder(task).real_path()).is_ok_and(|own| cases.starts_with(own))
        };
        let task = self.project.task_of(file, self.tasks);
        if let Some(task) = task.or_else(|| self.tasks.iter().find(holds_cases).cloned()) {
            return self.group_named(task);
        }
        let name = header::task_name(file).unwrap_or_else(|| stem_of(file));
        let Some(share) = self.finder.share_of(file, cases) else {
            return if self.groups.is_empty() {
                self.group_named(name)
            } else {
                0
            };
        };
        let is_same = |own: &Group| match &own.origin {
            Origin::Share(old) => {
                !old.others.contains(&share.own[0]) || self.selection.are_variants
            }
            _ => true,
        };
        let known = self.groups.iter().position(is_same);
        let is_taken = self.groups.iter().any(|own| own.task == name);
        let name = if is_taken { share.owner.clone() } else { name };
        known.unwrap_or_else(|| self.push(name, Origin::Share(share)))
    }

    fn group_named(&mut self, task: String) -> usize {
        let is_it = |own: &Group| own.task == task && matches!(own.origin, Origin::Folder);
        let known = self.groups.iter().position(is_it);
        known.unwrap_or_else(|| self.push(task, Origin::Folder))
    }

    fn push(&mut self, task: String, origin: Origin) -> usize {
        self.groups.push(Group {
            task,
            origin,
            ..Group::default()
        });
        self.groups.len() - 1
    }

    fn no_tests_for(&mut self, file: &Path) -> anyhow::Error {
        let (shown, stem, found) = (typed(file), stem_of(file), self.finder.find(file, true));
        if !self.tasks.is_empty() {
            return anyhow!(
                "cannot tell which task {shown} is for: put it in solutions/<task>/, name it after the task, or pass \
                 --cases DIR_OR_ZIP{}",
                text::suggest(&stem, self.tasks.iter().map(String::as_str))
            );
        }
        if let Some(path) = found.contested {
            let folder = path.is_dir().then_some(&*path).or(path.parent());
            return anyhow!(
                "cannot tell whether the tests at {} are for {shown} or for another source beside it; if they are its own, pass --cases {}",
                typed(&path),
                typed(folder.unwrap_or(&path))
            );
        }
        let folders = found
            .searched
            .iter()
            .map(|folder| format!("{}/", typed(folder)));
        let mut advice = format!(
            "found no tests for {shown}; add {stem}.in and {stem}.out beside it, or pass --cases DIR_OR_ZIP\n\
             looked in {} for {stem}.in, {stem}1.in, {stem}_input0.txt, {stem}/, {stem}.zip, in1.txt, test/, tests/, testcases/{stem}.yml and .cph/",
            Vec::from_iter(folders).join(", ")
        );
        if !found.doubtful.is_empty() {
            let paths = text::a_few(found.doubtful.iter().map(|path| typed(path)));
            advice += &format!("\npassed over {paths}, which may be another problem's");
        }
        anyhow!(advice)
    }
}

impl Group {
    fn home(&self) -> &Path {
        match &self.origin {
            Origin::Beside(found) => &found.home,
            _ => Path::new(""),
        }
    }

    /// Its name with `depth` of the folders above it, or else with its first source's extension.
    fn longer_name(&self, depth: usize, shares_folder: bool) -> Option<String> {
        let (Origin::Beside(found), Some(source)) =
            (&self.origin, self.files.iter().chain(&self.unasked).next())
        else {
            return None;
        };
        if shares_folder {
            let file = source.file_name()?.display().to_string();
            return (depth == 1).then_some(file);
        }
        let is_folders_name = found.home.ends_with(&found.name);
        let above = found
            .home
            .ancestors()
            .nth(depth - 1 + usize::from(is_folders_name))?;
        Some(format!("{}-{}", above.file_name()?.display(), self.task))
    }
}
