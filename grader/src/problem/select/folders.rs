//! Plans the tasks of a project's folders, and those of sources that lie outside them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::Planner;
use crate::base::terms::covers;
use crate::base::text::{self, typed};
use crate::model::plan::{CaseHome, Task};
use crate::problem::beside::{self, Share, Tests};
use crate::problem::cases::{self, Answers, Scope};
use crate::problem::config::Settings;
use crate::problem::filter::Filter;
use crate::problem::formats::unread::cases_of_dmoj;
use crate::problem::grouping::{Group, Grouping, Origin};
use crate::problem::{Kind, answers, outsiders, own_tests, rules, solutions};

impl Planner<'_> {
    pub(super) fn add_folders(&mut self) -> Result<()> {
        let project = self.project;
        let mut strays = Vec::new();
        let names = project.task_names(&mut strays)?;
        if self.filters.is_empty() {
            self.plan.notices = strays;
        }
        self.known_names.clone_from(&names);
        let mut grouping = Grouping::new(project, self.selection, &names);
        grouping.add_files(&self.files())?;
        grouping.add_unasked(self.unasked_sources());
        let mut groups = grouping.finish();
        self.plan.notices.append(&mut grouping.notices);
        self.check_task_names(&names, &groups)?;

        let mut in_order = Vec::from_iter(names.iter().map(|name| {
            let own = groups.iter().position(|own| own.task == *name);
            own.map_or_else(
                || Group {
                    task: name.clone(),
                    ..Group::default()
                },
                |own| groups.remove(own),
            )
        }));
        in_order.append(&mut groups);
        for group in in_order {
            let has_sources = !group.files.is_empty() || !group.unasked.is_empty();
            let is_named = self
                .filters
                .iter()
                .any(|filter| filter.may_select(&group.task));
            if !(self.filters.is_empty() || has_sources || is_named) {
                continue;
            }
            let is_asked_for =
                !group.files.is_empty() || self.selection.filters.contains(&group.task);
            match self.add_group(&group, is_asked_for) {
                Err(error) if !is_asked_for && matches!(group.origin, Origin::Beside(_)) => {
                    (self.plan.notices).push(format!("{} is not judged: {error:#}", group.task));
                }
                added => added?,
            }
        }
        let without_tests = Some(grouping.without_tests).filter(|_| self.filters.is_empty());
        self.plan.found =
            own_tests::summary(&self.found, &self.plan, &without_tests.unwrap_or_default());
        Ok(())
    }

    /// The sources that the filters may select without naming their files.
    fn unasked_sources(&self) -> Vec<PathBuf> {
        let (project, selection) = (self.project, self.selection);
        if !project.has_loose_sources()
            || selection.cases_from.is_some() && !project.config.is_contest
        {
            return Vec::new();
        }
        let here = std::env::current_dir().ok();
        let here = here.filter(|here| here.starts_with(&project.root));
        let is_wide =
            self.filters.is_empty() || self.filters.iter().any(|own| own.file().is_none());
        let mut folders = Vec::from_iter(is_wide.then(|| here.unwrap_or(project.root.clone())));
        for filter in &self.filters {
            if let Filter::Folder(folder, _) = filter {
                folders.push(folder.clone());
            }
        }
        let mut seen = HashSet::<PathBuf>::from_iter(self.files());
        let below = |folder: &PathBuf| beside::sources_below(folder, &project.config.languages);
        (folders.iter().flat_map(below))
            .filter(|source| seen.insert(source.clone()))
            .collect()
    }

    /// A table in judge.toml may be for a problem whose sources are not in this run.
    fn check_task_names(&self, tasks: &[String], groups: &[Group]) -> Result<()> {
        let project = self.project;
        let mut names = [
            tasks,
            &Vec::from_iter(groups.iter().map(|own| own.task.clone())),
        ]
        .concat();
        if project.config.check_task_names(&names).is_err() {
            let mut finder = beside::Finder::new(&project.config.languages);
            let sources = beside::sources_below(&project.root, &project.config.languages);
            let found = sources.iter().map(|source| finder.find(source, true));
            names.extend(
                found
                    .filter(|own| !own.stores.is_empty())
                    .map(|own| own.name),
            );
        }
        project.config.check_task_names(&names)
    }

    fn add_group(&mut self, group: &Group, is_asked_for: bool) -> Result<()> {
        let (project, selection, config) = (self.project, self.selection, &self.project.config);
        let name = &group.task;
        let mut task = config.task(name, &project.root)?;
        let own = (selection.settings.clone()).or(config.settings_of(name, &project.root)?);
        self.find_solutions(&mut task, group, &own)?;
        if let Origin::Beside(found) = &group.origin {
            self.plan
                .searched_folders
                .extend_from_slice(&found.searched);
        } else {
            let folder = selection.cases_from.clone();
            (self.plan.case_folders).push(folder.unwrap_or_else(|| project.cases_folder(name)));
        }
        if task.solutions.is_empty() {
            return Ok(());
        }

        task.new_cases = match &group.origin {
            Origin::Beside(found) => own_tests::home(found),
            _ => CaseHome {
                folder: project.cases_folder(name),
                owner: None,
            },
        };
        if let Some(place) = self.package_of(name)? {
            return self.add_on_package(task, &place, own);
        }

        let mut tests = match &group.origin {
            Origin::Beside(found) => beside::read(
                &found.stores,
                &selection.scratch,
                &selection.cancel,
                &mut self.plan.notices,
            )?,
            _ => Tests::default(),
        };
        let settings = rules::rank(own, &mut tests, project, selection)?;
        if let Some(lack) = rules::lack(name, &settings, &tests, project)
            && !selection.is_unjudged
        {
            ensure!(!is_asked_for, lack);
            self.plan.notices.push(lack);
            return Ok(());
        }
        let mut task = settings.apply_to(task);
        task.takes_answers |= selection.cases_from.is_some();
        task.remedies = rules::remedies(project, selection);
        if let Origin::Beside(found) = &group.origin
            && found.name != *name
        {
            // Its longer name only tells it from a namesake, and is not that of its files.
            task.file.get_or_insert_with(|| found.name.clone());
        }
        rules::equip_solutions(&mut task, &settings, &config.languages)?;
        let answers = Answers::given(settings.has_helper() || selection.is_unjudged);
        match &group.origin {
            Origin::Beside(_) if selection.without_cases => task.cases = tests.cases,
            _ if selection.without_cases && selection.cases_from.is_none() => {
                let found = cases::find(&task.new_cases.folder, Answers::Optional, &mut Vec::new());
                task.cases = found.unwrap_or_default();
            }
            Origin::Folder => self.find_cases(&mut task, answers, None)?,
            Origin::Share(share) => self.find_cases(&mut task, answers, Some(share))?,
            Origin::Beside(found) => {
                let (named, plan) = (&selection.case_patterns, &mut self.plan);
                let words = own_tests::give(&mut task, found, tests, &settings, named, plan)?;
                self.found.push(words);
            }
        }
        self.plan.tasks.push(task);
        Ok(())
    }

    fn find_solutions(
        &mut self,
        task: &mut Task,
        group: &Group,
        settings: &Settings,
    ) -> Result<()> {
        let (project, name, config) = (self.project, &group.task, &self.project.config);
        if project.kind == Kind::Folders {
            let (folder, notices) = (project.solutions_folder(name), &mut self.plan.notices);
            task.solutions = solutions::find(
                &folder,
                name,
                &config.languages,
                &mut self.workspaces,
                notices,
            )?;
            if settings.is_output_only {
                task.solutions.extend(solutions::answer_folders(&folder)?);
            }
        }
        let helpers = [&settings.checker, &settings.interactor]
            .into_iter()
            .flatten();
        let tools = (helpers.map(|own| &own.source))
            .chain(&task.generator)
            .chain(&task.validator);
        let mut unasked = group.unasked.clone();
        unasked.retain(|source| tools.clone().all(|tool| tool.path() != source));
        outsiders::add(&mut task.solutions, &unasked, &config.languages)?;
        // Nobody asked for a language that is not installed.
        self.plan.skips_missing_toolchains |= !group.unasked.is_empty();
        config.set_expectations(task)?;
        let has_cases = self.selection.cases_from.is_some()
            || project.cases_folder(name).is_dir()
            || config.tasks_with_packages().any(|own| own == name);
        if task.solutions.is_empty() && group.files.is_empty() && has_cases {
            let advice = format!("task {name} has no solution; `grader new {name}` starts one");
            ensure!(!self.selection.filters.contains(name), advice);
            self.plan.notices.push(advice);
        }
        self.choose_solutions(task, &group.files)?;
        let notice = rules::set_links_aside(task, &settings.link, &config.languages);
        self.plan.notices.extend(notice);
        Ok(())
    }

    /// Takes them from the task's folder, or from `--cases`.
    pub(super) fn find_cases(
        &mut self,
        task: &mut Task,
        answers: Answers,
        share: Option<&Share>,
    ) -> Result<()> {
        let (selection, name) = (self.selection, &task.name);
        let from =
            (selection.cases_from.clone()).unwrap_or_else(|| self.project.cases_folder(name));
        let (scratch, notices) = (&selection.scratch, &mut self.plan.notices);
        if let Some(listed) = cases_of_dmoj(&from, answers, scratch, &selection.cancel, notices)? {
            task.cases = listed;
        } else if selection.cases_from.is_some() && !from.is_dir() {
            let case = cases::single(&from, answers, &selection.case_patterns, notices)?;
            self.plan.case_folders.extend(case.answer.clone());
            task.cases = vec![case];
        } else {
            let (shown, patterns) = (from.display(), &selection.case_patterns);
            ensure!(
                from.is_dir(),
                "task {name} has no cases: {shown} is not a folder"
            );
            let is_asked_for = |case: &str, path: &Path| match (&patterns[..], share) {
                ([], Some(share)) => share.own.iter().any(|own| path.starts_with(own)),
                ([], None) => true,
                _ => patterns.iter().any(|pattern| covers(pattern, case)),
            };
            let others = share.map_or(&[][..], |share| &share.others);
            let left_out = others.iter().cloned().chain(answers::folders(task));
            let scope = Scope {
                left_out: &Vec::from_iter(left_out),
                is_asked_for: &is_asked_for,
                named: patterns,
            };
            task.cases = cases::find_in(&from, answers, &scope, &mut self.plan.notices)?;
            cases::ensure_some(&task.cases, &from)?;
            if !others.is_empty() {
                let tests = text::count(task.cases.len(), "test");
                let left = text::a_few(others.iter().map(|path| typed(path)));
                (self.found).push(format!(
                    "{tests} for {name}, leaving {left} to other sources"
                ));
            }
        }
        self.check_groups(task)
    }

    pub(super) fn check_groups(&mut self, task: &mut Task) -> Result<()> {
        match self.project.config.check_groups(task) {
            Err(_) if self.selection.cases_from.is_some() => {
                task.scoring = None;
                let notice = "these cases lack some of the task's groups, so there is no score";
                self.plan.notices.push(notice.to_owned());
                Ok(())
            }
            checked => checked,
        }
    }
}
