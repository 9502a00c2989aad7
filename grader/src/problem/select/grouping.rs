//! Decides which problem each source outside `solutions/` is for.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};

use super::namesakes::Namesakes;
use super::naming::TaskName;
use super::selection::Selection;
use super::task_index::TaskIndex;
use crate::base::text::{self, typed};
use crate::problem::beside::{Finder, OwnTests, ProblemKey, Share, SourceKind};
use crate::problem::listing::stem_of;
use crate::problem::project::Project;
use crate::problem::solutions::header;

/// The sources of one task.
pub struct Group {
    pub name: TaskName,
    /// The sources that the command line names.
    pub files: Vec<PathBuf>,
    /// The sources that were only come across.
    pub unasked: Vec<PathBuf>,
    pub origin: ProblemOrigin,
}

/// Where a group's problem comes from.
pub enum ProblemOrigin {
    /// The task's folder or its table's package, or all that `--cases` gives.
    Folder,
    /// A folder given to `--cases`, which other problems may share.
    Share(Share),
    Beside(OwnTests),
    /// A package whose own solutions are judged too.
    Package,
}

pub struct Grouping<'a> {
    project: &'a Project,
    selection: &'a Selection,
    tasks: &'a TaskIndex<'a>,
    pub finder: Finder<'a>,
    pub groups: Vec<Group>,
    of_task: HashMap<String, usize>,
    of_problem: HashMap<ProblemKey, usize>,
    taken_names: HashSet<String>,
    namesakes: Namesakes<'a>,
    /// Every source that has been given a group, or found to have none.
    seen: HashSet<PathBuf>,
    /// Sources that were come across, look like solutions, and have no tests.
    pub without_tests: Vec<PathBuf>,
}

impl Group {
    pub fn new(name: TaskName, origin: ProblemOrigin) -> Self {
        Self {
            name,
            files: Vec::new(),
            unasked: Vec::new(),
            origin,
        }
    }

    pub fn sources(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().chain(&self.unasked).map(PathBuf::as_path)
    }
}

impl<'a> Grouping<'a> {
    /// The project's own tasks come first, each with a group.
    pub fn new(project: &'a Project, selection: &'a Selection, tasks: &'a TaskIndex<'a>) -> Self {
        let mut grouping = Self {
            project,
            selection,
            tasks,
            finder: Finder::new(&project.config.languages),
            groups: Vec::new(),
            of_task: HashMap::new(),
            of_problem: HashMap::new(),
            taken_names: HashSet::new(),
            namesakes: Namesakes::new(project),
            seen: tasks.roster.passed_over.iter().cloned().collect(),
            without_tests: Vec::new(),
        };
        (tasks.names.iter()).for_each(|task| _ = grouping.group_named(task));
        grouping
    }

    pub fn add_files(&mut self, files: &[PathBuf]) -> Result<()> {
        let takes_variants = self.selection.purpose.takes_variants();
        let (mut used, mut left) = (Vec::new(), Vec::new());
        for file in files {
            self.selection.cancel.check()?;
            self.seen.insert(file.clone());
            let group = match (&self.selection.cases_from, used.first()) {
                (Some(from), _) => Some(self.group_on(file, from, &used)),
                (None, Some(&first)) if takes_variants => {
                    self.group_in_project(file).or(Some(first))
                }
                (None, _) => self.group_of(file, true),
            };
            let group = group.or_else(|| {
                let stands_alone = used.is_empty() && !self.selection.purpose.needs_cases();
                let tests = stands_alone.then(|| self.finder.find(file, true))?;
                Some(self.add_problem(tests))
            });
            let Some(group) = group else {
                left.push(file);
                continue;
            };
            let files = &mut self.groups[group].files;
            used.extend(files.is_empty().then_some(group));
            files.push(file.clone());
        }
        for file in left {
            // `brute.cpp` beside `A.cpp` on a command line is for A, where `B.cpp` is not.
            let is_plain = SourceKind::of(&stem_of(file)) == SourceKind::Plain;
            let is_variant = |&group: &usize| {
                matches!(&self.groups[group].origin, ProblemOrigin::Beside(tests)
                    if takes_variants || is_plain && file.parent() == Some(&tests.home))
            };
            match &used[..] {
                [only] if is_variant(only) => self.groups[*only].files.push(file.clone()),
                _ => return Err(self.no_tests_for(file)),
            }
        }
        Ok(())
    }

    pub fn add_unasked(&mut self, sources: Vec<PathBuf>) -> Result<()> {
        for source in sources {
            self.selection.cancel.check()?;
            let is_tool = SourceKind::of(&stem_of(&source)) == SourceKind::Tool;
            if !self.seen.insert(source.clone())
                || is_tool && self.finder.find(&source, false).stores.is_empty()
            {
                continue;
            }
            match self.group_of(&source, false) {
                Some(group) => self.groups[group].unasked.push(source),
                None => self.without_tests.push(source),
            }
        }
        Ok(())
    }

    fn group_of(&mut self, file: &Path, is_asked_for: bool) -> Option<usize> {
        // A contest's `A` is not the `A` of another contest in a folder below it.
        let is_own_first = self.project.config.is_contest
            && file.parent() != Some(&self.project.root)
            && !self.tasks.roster.handed_in.contains_key(file);
        let in_project = (!is_own_first)
            .then(|| self.group_in_project(file))
            .flatten();
        if in_project.is_some() || self.selection.cases_from.is_some() {
            return in_project;
        }
        let key = self.finder.key(file, is_asked_for);
        if let Some(&known) = self.of_problem.get(&key.without_unnamed()) {
            return Some(known);
        }
        let mut tests = self.finder.tests(key, file);
        if self.selection.filters.len() == 1 && is_asked_for {
            (self.finder).add_named(file, &self.selection.case_patterns, &mut tests);
        }
        match tests.stores.is_empty() {
            true => self.group_in_project(file).filter(|_| is_asked_for),
            false => Some(self.add_problem(tests)),
        }
    }

    fn group_in_project(&self, file: &Path) -> Option<usize> {
        self.tasks.task_of(file).map(|task| self.of_task[task])
    }

    /// Several files on one set of cases are variants of one task, unless each has its own there.
    fn group_on(&mut self, file: &Path, cases: &Path, used: &[usize]) -> usize {
        if let Some(share) = self.tasks.roster.share_of(file) {
            let task = share.owner.clone();
            let group = self.group_named(&task);
            self.groups[group].origin = ProblemOrigin::Share(share);
            return group;
        }
        if let Some(task) = self
            .tasks
            .task_of(file)
            .or_else(|| self.tasks.task_holding(cases))
        {
            return self.of_task[task];
        }
        let name = header::task_name(file).unwrap_or_else(|| stem_of(file));
        let Some(share) = self.finder.share_of(file, cases) else {
            return used
                .first()
                .copied()
                .unwrap_or_else(|| self.group_named(&name));
        };
        let is_same = |group: &usize| match &self.groups[*group].origin {
            ProblemOrigin::Share(old) if !self.selection.purpose.takes_variants() => {
                !share.owned.iter().any(|path| old.others.contains(path))
            }
            _ => true,
        };
        used.iter().copied().find(is_same).unwrap_or_else(|| {
            let name = if self.taken_names.contains(&name) {
                &share.owner
            } else {
                &name
            };
            self.push(TaskName::plain(name), 0, ProblemOrigin::Share(share))
        })
    }

    fn group_named(&mut self, task: &str) -> usize {
        let known = self.of_task.get(task).copied();
        let group =
            known.unwrap_or_else(|| self.push(TaskName::plain(task), 0, ProblemOrigin::Folder));
        self.of_task.insert(task.to_owned(), group);
        group
    }

    fn add_problem(&mut self, tests: OwnTests) -> usize {
        self.of_problem
            .insert(tests.key.without_unnamed(), self.groups.len());
        let name = TaskName::of_problem(&tests, &self.project.root);
        let earlier = self
            .namesakes
            .count_before(&tests, &name.full, &mut self.finder)
            + usize::from(self.of_task.contains_key(&name.full));
        self.push(name, earlier, ProblemOrigin::Beside(tests))
    }

    /// Numbers the name if other problems have it. `earlier` counts those that have a better right to it.
    fn push(&mut self, mut name: TaskName, earlier: usize, origin: ProblemOrigin) -> usize {
        let wanted = name.full.clone();
        for number in earlier + 1.. {
            if number > 1 {
                name.full = format!("{wanted}-{number}");
            }
            if self.taken_names.insert(name.full.clone()) {
                break;
            }
        }
        self.groups.push(Group::new(name, origin));
        self.groups.len() - 1
    }

    fn no_tests_for(&mut self, file: &Path) -> anyhow::Error {
        let (shown, stem, tests) = (typed(file), stem_of(file), self.finder.find(file, true));
        if !self.tasks.names.is_empty() {
            return anyhow!(
                "cannot tell which task {shown} is for: put it in solutions/<task>/, name it after the task, or pass \
                 --cases DIR_OR_ZIP{}",
                text::suggest(&stem, self.tasks.names.iter().map(String::as_str))
            );
        }
        if let Some(path) = self.finder.first_unnamed(file) {
            let folder = path.is_dir().then_some(&*path).or(path.parent());
            return anyhow!(
                "cannot tell whether the tests at {} are for {shown} or for another source beside it; if they are its own, pass --cases {}",
                typed(&path),
                typed(folder.unwrap_or(&path))
            );
        }
        let folders = tests
            .searched
            .iter()
            .map(|folder| format!("{}/", typed(folder)));
        let mut advice = format!(
            "found no tests for {shown}; add {stem}.in and {stem}.out beside it, or pass --cases DIR_OR_ZIP\n\
             looked in {} for {stem}.in, {stem}1.in, {stem}_input0.txt, {stem}/, {stem}.zip, in1.txt, test/, tests/, testcases/{stem}.yml and .cph/",
            Vec::from_iter(folders).join(", ")
        );
        let doubtful = BTreeSet::from_iter(
            tests
                .doubtful
                .into_iter()
                .chain(self.finder.unassigned(&[tests.key])),
        );
        if !doubtful.is_empty() {
            let paths = text::a_few(doubtful.iter().map(|path| typed(path)));
            advice += &format!("\npassed over {paths}, which may be another problem's");
        }
        anyhow!(advice)
    }
}
