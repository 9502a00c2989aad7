//! Gathers a task's solutions, and keeps those that the filters select.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

use super::filter::{Filter, is_source_at};
use super::grouping::{Group, ProblemOrigin};
use super::naming::TaskName;
use super::selection::{Purpose, Selection};
use crate::base::text::{self, a_few};
use crate::model::plan::{Diagnostics, Solution};
use crate::problem::config::{Reference, Settings};
use crate::problem::markers::RootKind;
use crate::problem::project::Project;
use crate::problem::solutions::cargo::Workspaces;
use crate::problem::solutions::{self, outsiders};

pub struct Chooser<'a> {
    project: &'a Project,
    selection: &'a Selection,
    pub filters: Vec<Filter>,
    is_used: Vec<bool>,
    /// What a filter that matches nothing may have meant.
    known_names: BTreeSet<String>,
    pub has_seen_solutions: bool,
    workspaces: Workspaces<'a>,
}

#[derive(Default)]
pub struct Chosen {
    /// Empty if no filter selects any.
    pub solutions: Vec<Solution>,
    /// The name of the solution whose answers are trusted.
    pub reference: Option<String>,
}

impl<'a> Chooser<'a> {
    pub fn new(project: &'a Project, selection: &'a Selection, filters: Vec<Filter>) -> Self {
        Self {
            project,
            selection,
            is_used: vec![false; filters.len()],
            filters,
            known_names: BTreeSet::new(),
            has_seen_solutions: false,
            workspaces: Workspaces::new(&selection.cache),
        }
    }

    /// Whether any solution of the group may be selected. This reads nothing.
    pub fn may_want(&mut self, group: &Group) -> bool {
        if let ProblemOrigin::Package(_) = group.origin {
            return true;
        }
        self.known_names.insert(group.name.full.clone());
        let mut folders = self.filters.iter().filter_map(Filter::folder);
        self.filters.is_empty()
            || !group.files.is_empty()
            || self
                .filters
                .iter()
                .any(|filter| filter.may_select(&group.name))
            || folders.any(|folder| group.sources().any(|source| source.starts_with(folder)))
    }

    /// The filters that lead to a task that cannot be read are not at fault.
    pub fn excuse_filters_of(&mut self, group: &Group) {
        for (filter, is_used) in self.filters.iter().zip(&mut self.is_used) {
            let path = filter.file().or(filter.folder());
            *is_used |= filter.may_select(&group.name)
                || path.is_some_and(|path| group.sources().any(|source| source.starts_with(path)));
        }
    }

    /// The solutions that the user has for the task, in its folder or lying loose. `settings` are
    /// those of the flags and of the table.
    pub fn gather(
        &mut self,
        group: &Group,
        table: &str,
        settings: &Settings,
        diagnostics: &mut Diagnostics,
    ) -> Result<Vec<Solution>> {
        let (project, name) = (self.project, &group.name.full);
        let (config, mut solutions) = (&project.config, Vec::new());
        if project.kind == RootKind::Folders && matches!(group.origin, ProblemOrigin::Folder) {
            let (folder, workspaces) = (project.solutions_folder(name), &mut self.workspaces);
            solutions = solutions::find(&folder, name, &config.languages, workspaces, diagnostics)?;
            if settings.output_only == Some(true) {
                solutions.extend(solutions::answer_folders(&folder)?);
            }
        }
        let helpers = settings
            .usable_checkers()
            .iter()
            .chain(settings.usable_interactor());
        let tools = (helpers.map(|helper| &helper.source))
            .chain(&settings.generator)
            .chain(&settings.validator);
        let mut loose = group.unasked.clone();
        loose.retain(|source| tools.clone().all(|tool| tool.path() != source));
        loose.extend_from_slice(&group.files);
        let mut solutions = self.with_files(solutions, &loose)?;
        // A table may speak of any loose variant, and a run of some files does not look for the rest.
        let has_all = group.files.is_empty() || !project.has_loose_sources();
        config.set_expectations(table, &mut solutions, has_all)?;

        let has_cases = self.selection.cases_from.is_some()
            || project.cases_folder(name).is_dir()
            || config.tasks_with_packages().any(|task| task == name);
        if solutions.is_empty() && has_cases {
            let advice = format!("task {name} has no solution; `grader new {name}` starts one");
            ensure!(!self.selection.filters.contains(name), advice);
            diagnostics.note(advice);
        }
        Ok(solutions)
    }

    /// The solutions, and after them the files that are not among them yet.
    pub fn with_files(
        &self,
        mut solutions: Vec<Solution>,
        files: &[PathBuf],
    ) -> Result<Vec<Solution>> {
        let is_new = |file: &&PathBuf| !solutions.iter().any(|known| is_source_at(known, file));
        let new = distinct(files.iter().filter(is_new).cloned().collect());
        outsiders::add(&mut solutions, &new, &self.project.config.languages)?;
        Ok(solutions)
    }

    /// With `keeps_peers`, the solutions that no filter selects stay as bystanders.
    pub fn choose(
        &mut self,
        task: &TaskName,
        mut solutions: Vec<Solution>,
        settings: &Settings,
        keeps_peers: bool,
        diagnostics: &mut Diagnostics,
    ) -> Result<Chosen> {
        self.has_seen_solutions |= !solutions.is_empty();
        for solution in solutions.iter_mut().filter(|_| !self.filters.is_empty()) {
            self.known_names
                .insert(format!("{}/{}", task.full, solution.name));
            solution.is_bystander = true;
            for (filter, is_used) in self.filters.iter().zip(&mut self.is_used) {
                if filter.selects(task, solution) {
                    (*is_used, solution.is_bystander) = (true, false);
                }
            }
        }
        // A grader that lies among the solutions is not a solution.
        solutions.retain(|solution| !settings.link.contains(solution.source.path()));
        if solutions.iter().all(|solution| solution.is_bystander) {
            return Ok(Chosen::default());
        }
        let reference = self.reference(&mut solutions, settings)?;
        let is_named = self.selection.settings.reference.is_some();
        solutions.retain(|solution| {
            !solution.is_bystander
                || keeps_peers
                || is_named && Some(&solution.name) == reference.as_ref()
        });
        if self.selection.purpose != Purpose::List {
            let mut loose = solutions
                .iter_mut()
                .filter(|solution| solution.filter.is_some());
            loose.try_for_each(|solution| {
                outsiders::leave_to_cargo(solution, &mut self.workspaces)
            })?;
        }

        let languages = &self.project.config.languages;
        let unlinked = solutions.iter().filter(|solution| {
            let language = languages.of_source(&solution.source);
            !settings.link.is_empty()
                && language.is_none_or(|language| settings.link.of(language).is_empty())
        });
        let unlinked =
            Vec::from_iter(unlinked.map(|solution| format!("{}/{}", task.full, solution.name)));
        if !unlinked.is_empty() {
            let names = a_few(unlinked.into_iter());
            diagnostics.note(format!(
                "no linked file is in the language of {names}, which must do without"
            ));
        }
        Ok(Chosen {
            solutions,
            reference,
        })
    }

    /// Makes the reference one of the solutions, unless it is already, and returns its name.
    pub fn reference(
        &self,
        solutions: &mut Vec<Solution>,
        settings: &Settings,
    ) -> Result<Option<String>> {
        Ok(Some(match &settings.reference {
            None => return Ok(None),
            Some(Reference::Variant(name)) => {
                let is_there = solutions.iter().any(|solution| solution.name == *name);
                ensure!(
                    is_there || self.selection.settings.reference.is_none(),
                    "--reference: cannot find {name}"
                );
                name.clone()
            }
            Some(Reference::File(file)) => {
                let known = solutions
                    .iter()
                    .position(|solution| is_source_at(solution, file));
                let place = known.unwrap_or(solutions.len());
                if known.is_none() {
                    outsiders::add(
                        solutions,
                        std::slice::from_ref(file),
                        &self.project.config.languages,
                    )?;
                    solutions[place].is_bystander = true;
                }
                solutions[place].name.clone()
            }
        }))
    }

    /// A filter that matches nothing must not pass for a run in which all went well.
    pub fn check_filters(&self) -> Result<()> {
        let Some(unused) = self.is_used.iter().position(|is_used| !is_used) else {
            return Ok(());
        };
        let (filter, has_project) = (
            &self.selection.filters[unused],
            self.project.kind != RootKind::None,
        );
        ensure!(
            has_project || self.filters[unused].folder().is_none(),
            "no source in or below {filter} has tests"
        );
        ensure!(
            has_project || !self.known_names.is_empty(),
            "there is no file {filter}, and no project here or above"
        );
        // A variant's name without its task, whose folder was therefore not read.
        let is_variant_of =
            |task: &&String| self.project.solutions_folder(task).join(filter).is_file();
        let advice = self.known_names.iter().find(is_variant_of).map_or_else(
            || text::suggest(filter, self.known_names.iter().map(String::as_str)),
            |task| format!("; did you mean `{task}/{filter}`?"),
        );
        bail!("nothing matches `{filter}`{advice}")
    }
}

/// In the order in which each first comes.
fn distinct(mut files: Vec<PathBuf>) -> Vec<PathBuf> {
    let mut seen = BTreeSet::new();
    files.retain(|file| seen.insert(file.clone()));
    files
}
