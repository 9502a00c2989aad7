//! What several people have handed in, as in `students/<name>/<task>.cpp`.

mod classes;
mod files;
mod names;
mod search;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::filter::Filter;
use super::selection::{Purpose, Selection};
use crate::base::text::slashed;
use crate::model::language::Languages;
use crate::model::plan::{Class, Diagnostics, Entrant, People, Plan};
use crate::problem::beside::Share;
use crate::problem::listing::{entries, name_of, stem_of};
use crate::problem::markers::RootKind;
use crate::problem::project::Project;
use classes::{Classes, is_library};
use files::{Files, Wanted, files_in};
use names::TaskNames;
use search::{Asked, PeopleSearch};

/// A project with more tasks than this is an archive, of which the class was set only a part. So a
/// task that nobody has handed in gets no column there.
const MOST_TASKS_SET: usize = 26;

#[derive(Default)]
pub struct Roster {
    people: People,
    asked: Asked,
    /// The people's sources that are to be judged, each with the task that it is for.
    pub handed_in: BTreeMap<PathBuf, Option<String>>,
    /// The paths in the class that the command is about, and that are not judged.
    pub passed_over: BTreeSet<PathBuf>,
    /// The folders in `--cases`, if each holds the cases of a task.
    case_folders: Vec<PathBuf>,
    /// The tasks that get a column even if nobody has handed them in.
    set_tasks: Vec<String>,
}

impl Roster {
    /// A filter that names people's folders comes to stand for the sources in them.
    pub fn find(
        project: &Project,
        selection: &Selection,
        filters: &mut [Filter],
        tasks: &[String],
        diagnostics: &mut Diagnostics,
    ) -> Result<Self> {
        let package = project.package().map(|package| package.root);
        let problem = selection.cases_from.clone().or(package);
        if tasks.is_empty() && problem.is_none() {
            return Ok(Self::default());
        }
        let mut roster = Self::default();
        let paths = filters.iter().filter_map(Filter::path).map(Path::to_owned);
        (roster.asked.folders, roster.asked.files) = paths.partition(|path| path.is_dir());
        let has_names = filters.iter().any(|filter| filter.path().is_none());
        let walks_folders = selection.looks_for_sources(project);
        if walks_folders && (has_names || filters.is_empty()) {
            roster.asked.folders.push(project.here());
        }
        // A folder in `--cases` may be a task's, and a folder of that name is then no person's.
        let case_names = problem
            .iter()
            .flat_map(|cases| entries(cases).unwrap_or_default());
        let case_names = case_names.filter_map(|(name, path)| path.is_dir().then_some(name));
        let possible_tasks = Vec::from_iter(tasks.iter().cloned().chain(case_names));
        let search = PeopleSearch {
            classes: Classes {
                project,
                tasks: &TaskNames::new(&possible_tasks),
                has_one_problem: problem.is_some(),
            },
            asked: &roster.asked,
            cancel: &selection.cancel,
        };
        let sources = search.sources()?;
        roster.people = search.people(&sources, diagnostics)?;
        if roster.people.0.is_empty() {
            return Ok(Self::default());
        }
        let languages = &project.config.languages;
        roster.assign_files(tasks, problem.as_deref(), languages, diagnostics)?;
        roster.pass_over_unowned(sources, walks_folders, languages, diagnostics);
        for filter in filters {
            if let Some(folder) = filter
                .file()
                .filter(|path| path.is_dir() && roster.covers(path))
            {
                *filter = Filter::Folder(folder.to_owned(), String::new());
            }
        }
        if has_names || roster.asked.folders.is_empty() || roster.set_tasks.len() > MOST_TASKS_SET {
            roster.set_tasks.clear();
        }
        Ok(roster)
    }

    /// Whether the roster accounts for all that is at a path, even if none of that is judged.
    pub fn covers(&self, path: &Path) -> bool {
        let is_related = |home: &PathBuf| home.starts_with(path) || path.starts_with(home);
        self.passed_over.contains(path) || self.people.0.keys().any(is_related) && path.is_dir()
    }

    /// The source's part of `--cases`, if that has a folder for each task.
    pub fn share_of(&self, source: &Path) -> Option<Share> {
        let task = self.handed_in.get(source)?.clone()?;
        let (owned, others): (Vec<_>, Vec<_>) =
            (self.case_folders.iter().cloned()).partition(|folder| name_of(folder) == task);
        (!owned.is_empty()).then(|| Share {
            owner: task,
            owned: HashSet::from_iter(owned),
            others: BTreeSet::from_iter(others),
        })
    }

    /// `problem` is what `--cases` names, or the package that the root is.
    fn assign_files(
        &mut self,
        project_tasks: &[String],
        problem: Option<&Path>,
        languages: &Languages,
        diagnostics: &mut Diagnostics,
    ) -> Result<()> {
        let files = Files::of(&self.people, &self.asked, languages);
        let is_plain = |cases: &&Path| !matches!(RootKind::of(cases), RootKind::Package(_));
        let listed = problem
            .filter(is_plain)
            .map(entries)
            .transpose()?
            .unwrap_or_default();
        let (names, folders): (Vec<_>, Vec<_>) =
            listed.into_iter().filter(|(_, path)| path.is_dir()).unzip();
        let has_task_folders = folders.len() > 1 && files.are_named_for(&TaskNames::new(&names));
        let tasks = if has_task_folders {
            &names
        } else {
            project_tasks
        };

        let problem = Vec::from_iter(problem.map(stem_of));
        let problems_name = TaskNames::new(&problem);
        let wanted = if problem.is_empty() || has_task_folders {
            self.set_tasks = tasks.to_vec();
            Wanted::OfTasks
        } else if files.are_named_for(&problems_name) {
            Wanted::OfProblem(&problems_name)
        } else {
            files.check_one_problem()?;
            Wanted::All
        };
        let assigned = files.assign(&TaskNames::new(tasks), wanted, diagnostics);
        (self.handed_in, self.passed_over) = (assigned.handed_in, assigned.passed_over);
        self.case_folders = if has_task_folders {
            folders
        } else {
            Vec::new()
        };
        Ok(())
    }

    /// Accounts for the files that lie beside the people's folders, which `students/*` names too. A
    /// planner that `walks_folders` will find the sources among those files by itself.
    fn pass_over_unowned(
        &mut self,
        mut files: Vec<PathBuf>,
        walks_folders: bool,
        languages: &Languages,
        diagnostics: &mut Diagnostics,
    ) {
        let classes = HashSet::<_>::from_iter(self.people.0.keys().map(|home| home.parent()));
        let is_in_class = |path: &Path| classes.contains(&path.parent());
        files.retain(|file| {
            let is_left = match languages.of_file(file) {
                Some(_) => !walks_folders && self.asked.has_in_folder(file),
                None => file.ancestors().any(is_in_class),
            };
            is_left && self.people.owner_of(file).is_none()
        });
        let is_unowned =
            |folder: &Path| is_in_class(folder) && (is_library(folder) || folder.is_symlink());
        let folders =
            (self.asked.folders.iter()).filter(|folder| folder.ancestors().any(is_unowned));
        self.passed_over
            .extend(files.iter().chain(folders).cloned());
        diagnostics.pass_over(files, |files| {
            format!("not judged, and in no person's folder: {files}")
        });
    }

    /// Tells the plan whose its solutions are, and whom it ranks.
    pub fn enter(self, plan: &mut Plan, purpose: Purpose, languages: &Languages) {
        if purpose.takes_many_tasks() {
            for solution in plan.tasks.iter_mut().flat_map(|task| &mut task.solutions) {
                let source = solution.source.path();
                if let Some(owner) = self.people.owner_of(source) {
                    let place = source.strip_prefix(owner.folder).unwrap_or(source);
                    solution.name = format!("{}/{}", owner.name, slashed(place));
                }
            }
            plan.class = self.class(plan, languages);
        }
        // One person's language must not keep the others from being judged.
        for solution in plan.tasks.iter_mut().flat_map(|task| &mut task.solutions) {
            solution.is_optional |=
                plan.class.is_some() && self.handed_in.contains_key(solution.source.path());
        }
        plan.people = self.people;
    }

    fn class(&self, plan: &Plan, languages: &Languages) -> Option<Class> {
        let solutions = plan.tasks.iter().flat_map(|task| &task.solutions);
        let owners = solutions.filter_map(|solution| self.people.owner_of(solution.source.path()));
        let judged = HashSet::<_>::from_iter(owners.map(|owner| owner.folder));
        let is_asked_for = |home: &Path| judged.contains(home) || self.asked.has_in_folder(home);
        let asked_for = self.people.0.keys().filter(|home| is_asked_for(home));
        if judged.is_empty() || asked_for.count() < 2 {
            return None;
        }
        let mut tasks = self.set_tasks.clone();
        tasks.extend(plan.tasks.iter().map(|task| task.name.clone()));
        tasks.extend(plan.diagnostics.errors().map(|error| error.task));
        alphanumeric_sort::sort_str_slice(&mut tasks);
        tasks.dedup();

        let names = TaskNames::new(&tasks);
        let entrant = |(home, name): (&PathBuf, &String)| {
            let mut sources = files_in(home);
            sources.retain(|file| {
                languages.of_file(file).is_some() && !self.passed_over.contains(file)
            });
            let handed_in = sources
                .iter()
                .filter_map(|source| names.of_file(source, home));
            let handed_in = Vec::from_iter(BTreeSet::from_iter(handed_in.map(str::to_owned)));
            // A glob such as `*/*.cpp` cannot name a person who has handed in nothing.
            (is_asked_for(home) || handed_in.is_empty()).then(|| Entrant {
                name: name.clone(),
                handed_in,
            })
        };
        let people = self.people.0.iter().filter_map(entrant).collect();
        Some(Class { tasks, people })
    }
}
