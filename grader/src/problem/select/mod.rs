//! Turns a project and the command line's choices into a plan.

mod folders;
mod package;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};

use super::beside::Tests;
use super::cargo::Workspaces;
use super::filter::{Filter, narrow_cases};
use super::formats::unread::Home;
use super::project::{Kind, Project};
use super::{answers, outsiders, rules};
use crate::base::text;
use crate::model::plan::{Plan, Task};
use crate::os::Cancel;
use crate::problem::config::{Preset, Settings};
use crate::store::ProblemCache;

#[derive(Clone, Default)]
pub struct Selection {
    pub filters: Vec<String>,
    /// A folder of cases, or one input, that replaces the task's own.
    pub cases_from: Option<PathBuf>,
    pub case_patterns: Vec<String>,
    /// What the flags say.
    pub settings: Settings,
    pub preset: Option<Preset>,
    /// The source files are all for one problem, whatever their names.
    pub are_variants: bool,
    /// The command makes its own inputs, so a task need have no cases.
    pub without_cases: bool,
    /// No output will be judged, so a task need have no answers and no interactor either.
    pub is_unjudged: bool,
    /// A folder in which to remember what is slow to find.
    pub cache: PathBuf,
    /// A folder for cases that must be unpacked, which outlasts the plan.
    pub scratch: PathBuf,
    pub problems: Arc<ProblemCache>,
    pub cancel: Cancel,
}

impl Selection {
    fn makes_inputs(&self) -> bool {
        self.without_cases && !self.is_unjudged
    }

    pub fn leave_unjudged(&mut self) {
        (self.without_cases, self.is_unjudged) = (true, true);
    }
}

pub fn plan(project: &Project, selection: &Selection) -> Result<Plan> {
    let outcome = plan_tasks(project, selection);
    // In a task whose format has no reader, that is the likely cause of what goes wrong.
    let is_loose = project.kind == Kind::None && selection.cases_from.is_none();
    let Some(home) = is_loose
        .then(|| Home::unread_above(&project.root))
        .flatten()
    else {
        return outcome;
    };
    let notice = home.notice();
    let mut plan = outcome.map_err(|error| anyhow!("{error:#}\n{notice}"))?;
    if !plan.notices.contains(&notice) {
        plan.notices.push(notice);
    }
    Ok(plan)
}

fn plan_tasks(project: &Project, selection: &Selection) -> Result<Plan> {
    let parse = |text: &String| Filter::parse(text, project, selection.cases_from.is_some());
    let mut planner = Planner {
        project,
        selection,
        filters: selection.filters.iter().map(parse).collect::<Result<_>>()?,
        is_used: vec![false; selection.filters.len()],
        known_names: Vec::new(),
        found: Vec::new(),
        workspaces: Workspaces::new(&selection.cache),
        plan: Plan::default(),
    };
    match planner.package_at_hand()? {
        Some(place) => planner.add_package(&place)?,
        None => planner.add_folders()?,
    }
    planner.check_filters()?;
    planner.mention_idle_flags();
    answers::assign(&mut planner.plan, &project.config.languages)?;
    narrow_cases(&mut planner.plan, &selection.case_patterns)?;
    Ok(planner.plan)
}

/// Makes a source file one of the task's solutions, unless it is already, and returns its name.
pub fn add_solution(
    task: &mut Task,
    file: &Path,
    project: &Project,
    selection: &Selection,
) -> Result<String> {
    let filter = Filter::File(file.to_owned());
    if let Some(known) = task
        .solutions
        .iter()
        .find(|own| filter.selects(&task.name, own))
    {
        return Ok(known.name.clone());
    }
    let (languages, known) = (&project.config.languages, task.solutions.len());
    outsiders::add(&mut task.solutions, &[file.to_owned()], languages)?;
    let mut added = Task {
        solutions: task.solutions.split_off(known),
        ..task.clone()
    };
    outsiders::leave_to_cargo(
        &mut added.solutions[0],
        &mut Workspaces::new(&selection.cache),
    )?;
    let settings = rules::rank(
        (selection.settings.clone()).or(project.config.settings_of(&task.name, &project.root)?),
        &mut Tests::default(),
        project,
        selection,
    )?;
    rules::equip_solutions(&mut added, &settings, languages)?;
    task.solutions.append(&mut added.solutions);
    Ok(task.solutions[known].name.clone())
}

struct Planner<'a> {
    project: &'a Project,
    selection: &'a Selection,
    filters: Vec<Filter>,
    is_used: Vec<bool>,
    /// What a filter that matches nothing may have meant.
    known_names: Vec<String>,
    /// Words on the tests that were found beside the sources, for each such task.
    found: Vec<String>,
    workspaces: Workspaces<'a>,
    plan: Plan,
}

impl Planner<'_> {
    fn files(&self) -> Vec<PathBuf> {
        let files = self.filters.iter().filter_map(Filter::file);
        files.map(Path::to_owned).collect()
    }

    /// Keeps the solutions that a filter selects, and adds the `files` that are none of them.
    fn choose_solutions(&mut self, task: &mut Task, files: &[PathBuf]) -> Result<()> {
        let (name, solutions, filters) = (&task.name, &mut task.solutions, &self.filters);
        (self.known_names).extend(solutions.iter().map(|own| format!("{name}/{}", own.name)));
        if !filters.is_empty() {
            solutions.retain(|own| filters.iter().any(|filter| filter.selects(name, own)));
        }
        let mut new: Vec<PathBuf> = Vec::new();
        for file in files {
            let filter = Filter::File(file.clone());
            if !new.contains(file) && !solutions.iter().any(|own| filter.selects(name, own)) {
                new.push(file.clone());
            }
        }
        outsiders::add(solutions, &new, &self.project.config.languages)?;
        for (filter, is_used) in filters.iter().zip(&mut self.is_used) {
            *is_used |= solutions.iter().any(|own| filter.selects(name, own));
        }
        let mut outsiders = solutions.iter_mut().filter(|own| own.filter.is_some());
        outsiders.try_for_each(|own| outsiders::leave_to_cargo(own, &mut self.workspaces))
    }

    /// A flag that changes nothing must not seem to have been heeded.
    fn mention_idle_flags(&mut self) {
        let (flags, tasks) = (&self.selection.settings, &self.plan.tasks);
        let mut languages = (tasks.iter().flat_map(|task| &task.solutions))
            .filter_map(|own| self.project.config.languages.of_source(&own.source));
        if !flags.flags.0.is_empty() && languages.all(|own| flags.flags.of(own).is_empty()) {
            let notice = "-I, -D, --std and --flags are for C and C++, and fit no solution here";
            self.plan.notices.push(notice.to_owned());
        }
        let checked = tasks.iter().filter(|task| task.helpers().next().is_some());
        let checked = Vec::from_iter(checked.map(|task| task.name.clone()));
        if flags.comparing.is_set() && !checked.is_empty() {
            let tasks = text::a_few(checked.into_iter());
            (self.plan.notices).push(format!("the flags for comparing do not apply to {tasks}, where a checker or an interactor decides"));
        }
    }

    fn check_filters(&self) -> Result<()> {
        let has_project = self.project.kind != Kind::None;
        if let Some(unused) = self.is_used.iter().position(|is_used| !is_used) {
            let filter = &self.selection.filters[unused];
            ensure!(
                has_project || !matches!(self.filters[unused], Filter::Folder(..)),
                "no source in {filter}, or up to two folders below it, has tests"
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
            bail!("nothing matches `{filter}`{advice}");
        }
        let notices = String::from_iter(self.plan.notices.iter().map(|line| format!("\n{line}")));
        ensure!(
            has_project || !self.plan.tasks.is_empty() || !self.known_names.is_empty(),
            "no judge.toml or cases/ here or above, and no source with tests here or up to two folders below; \
             start a project with `grader init`, or judge one file with `grader FILE --cases DIR_OR_ZIP`"
        );
        let has_sources = self.known_names.iter().any(|name| name.contains('/'));
        ensure!(
            !has_sources || !self.plan.tasks.is_empty(),
            "nothing can be judged{notices}"
        );
        ensure!(
            !self.plan.tasks.is_empty(),
            "there is no solution to judge; `grader new TASK` starts one{notices}"
        );
        ensure!(
            self.selection.cases_from.is_none() || self.plan.tasks.len() <= self.found.len().max(1),
            "--cases is for one task; name the task or a source file"
        );
        Ok(())
    }
}
