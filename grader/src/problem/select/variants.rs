//! Gathers a task's solutions, and keeps those that the filters select.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

use super::filter::is_source_at;
use super::filters::Filters;
use super::grouping::{Group, ProblemOrigin};
use super::naming::TaskName;
use super::selection::{Purpose, Selection};
use crate::base::text::{self, a_few};
use crate::model::plan::{Diagnostics, Solution};
use crate::problem::config::{JUDGE_TOML, Links, Reference, Settings};
use crate::problem::markers::RootKind;
use crate::problem::project::Project;
use crate::problem::rules::Rules;
use crate::problem::solutions::cargo::Workspaces;
use crate::problem::solutions::{self, outsiders};

pub struct Chooser<'a> {
    project: &'a Project,
    selection: &'a Selection,
    pub filters: Filters,
    /// What a filter that matches nothing may have meant.
    known_names: BTreeSet<String>,
    pub has_seen_solutions: bool,
    workspaces: Workspaces<'a>,
}

pub struct Chosen {
    pub solutions: Vec<Solution>,
    /// The name of the solution whose answers are trusted.
    pub reference: Option<String>,
}

impl<'a> Chooser<'a> {
    pub fn new(project: &'a Project, selection: &'a Selection, filters: Filters) -> Self {
        Self {
            project,
            selection,
            filters,
            known_names: BTreeSet::new(),
            has_seen_solutions: false,
            workspaces: Workspaces::new(&selection.cache),
        }
    }

    /// Whether any solution of the group may be selected. This reads nothing.
    pub fn may_want(&mut self, group: &Group) -> bool {
        self.known_names.insert(group.name.full.clone());
        self.filters.may_select(group)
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
        let tools = (settings.usable_helpers().map(|helper| &helper.source))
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
            || config.has_package(name);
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

    /// Keeps the solutions that a filter selects, if there are any, and those that give answers.
    pub fn choose(
        &mut self,
        group: &Group,
        mut solutions: Vec<Solution>,
        settings: &Settings,
        diagnostics: &mut Diagnostics,
    ) -> Result<Option<Chosen>> {
        let (task, purpose) = (&group.name, self.selection.purpose);
        self.has_seen_solutions |= !solutions.is_empty();
        if !self.filters.all().is_empty() {
            for solution in &mut solutions {
                self.known_names
                    .insert(format!("{}/{}", task.full, solution.name));
                solution.is_bystander = !self.filters.select(task, solution);
            }
        }
        // A grader that lies among the solutions is not a solution.
        solutions.retain(|solution| !settings.link.contains(solution.source.path()));
        if solutions.iter().all(|solution| solution.is_bystander) {
            return Ok(None);
        }
        let reference = self.reference(&mut solutions, settings)?;
        // Any variant of a project's task may give answers to a search.
        if purpose != Purpose::Search || !matches!(group.origin, ProblemOrigin::Folder) {
            let is_wanted =
                purpose == Purpose::Search || self.selection.settings.reference.is_some();
            let named = reference.as_ref().filter(|_| is_wanted);
            solutions.retain(|solution| !solution.is_bystander || Some(&solution.name) == named);
        }
        for solution in &mut solutions {
            solution.is_optional = match group.origin {
                ProblemOrigin::Package => solution.filter.is_none(),
                _ => {
                    !group.unasked.is_empty() && group.files.is_empty() && !self.filters.names(task)
                }
            };
            // Cargo builds outside the sandbox, where one person could read another's files.
            let is_handed_in = self.filters.is_handed_in(solution.source.path());
            if solution.filter.is_some() && purpose != Purpose::List && !is_handed_in {
                outsiders::leave_to_cargo(&mut solution.source, &mut self.workspaces)?;
            }
        }
        diagnostics.extend(self.note_on_unlinked(task, &solutions, &settings.link));
        Ok(Some(Chosen {
            solutions,
            reference,
        }))
    }

    /// A checker or an interactor that is a bin of a Cargo package needs that package's library.
    pub fn leave_helpers_to_cargo(&mut self, rules: &mut Rules) -> Result<()> {
        if self.selection.purpose == Purpose::List {
            return Ok(());
        }
        (rules.users_helpers()).try_for_each(|helper| {
            outsiders::leave_to_cargo(&mut helper.source, &mut self.workspaces)
        })
    }

    fn note_on_unlinked(
        &self,
        task: &TaskName,
        solutions: &[Solution],
        link: &Links,
    ) -> Option<String> {
        let is_unlinked = |solution: &&Solution| {
            let language = self.project.config.languages.of_source(&solution.source);
            !link.is_empty() && language.is_none_or(|language| link.of(language).is_empty())
        };
        let unlinked = Vec::from_iter(solutions.iter().filter(is_unlinked));
        let names = a_few(
            unlinked
                .iter()
                .map(|solution| format!("{}/{}", task.full, solution.name)),
        );
        (!unlinked.is_empty())
            .then(|| format!("no linked file is in the language of {names}, which must do without"))
    }

    /// Makes the reference one of the solutions, unless it is already, and returns its name.
    fn reference(
        &self,
        solutions: &mut Vec<Solution>,
        settings: &Settings,
    ) -> Result<Option<String>> {
        let file = match &settings.reference {
            None => return Ok(None),
            Some(Reference::File(file)) => file.clone(),
            Some(Reference::Variant(name)) => {
                if solutions.iter().any(|solution| solution.name == *name) {
                    return Ok(Some(name.clone()));
                }
                let is_flag = self.selection.settings.reference.is_some();
                ensure!(!is_flag, "--reference: cannot find {name}");
                if self.selection.purpose != Purpose::Search {
                    return Ok(Some(name.clone()));
                }
                // A run of one loose file has not looked for its variants.
                let beside = |solution: &Solution| solution.source.path().with_file_name(name);
                (solutions.iter().map(beside).find(|file| file.is_file()))
                    .with_context(|| format!("{JUDGE_TOML}: cannot find the reference {name}"))?
            }
        };
        let known = (solutions.iter()).position(|solution| is_source_at(solution, &file));
        let place = known.unwrap_or(solutions.len());
        if known.is_none() {
            outsiders::add(solutions, &[file], &self.project.config.languages)?;
            solutions[place].is_bystander = true;
        }
        Ok(Some(solutions[place].name.clone()))
    }

    /// A filter that matches nothing must not pass for a run in which all went well.
    pub fn check_filters(&self) -> Result<()> {
        let Some(unused) = self.filters.first_unused() else {
            return Ok(());
        };
        let (filter, has_project) = (
            &self.selection.filters[unused],
            self.project.kind != RootKind::None,
        );
        ensure!(
            has_project || self.filters.all()[unused].folder().is_none(),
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
