//! A task whose problem has been read and whose rules are known, and what follows from those.

use std::path::Path;

use anyhow::{Result, ensure};

use super::found;
use super::grouping::{Group, ProblemOrigin};
use super::selection::{Purpose, Selection};
use crate::base::text::{printable_line, typed};
use crate::model::plan::{CaseHome, Solution, Source, Task};
use crate::problem::config::Layer;
use crate::problem::facts::Problem;
use crate::problem::formats::Package;
use crate::problem::markers::RootKind;
use crate::problem::project::Project;
use crate::problem::rules::{Circumstances, Rules};
use crate::problem::task::{self, Parts};
use crate::store::Key;

pub struct Draft<'a> {
    pub project: &'a Project,
    pub selection: &'a Selection,
    pub group: &'a Group,
    /// The name of the task's table in judge.toml, which need not exist.
    pub table: &'a str,
    pub problem: Problem,
    /// The package that the problem was read from.
    pub package: Option<Package>,
    pub rules: Rules,
}

impl Draft<'_> {
    /// Has each solution built as the problem and the rules say.
    pub fn equip(&self, solutions: &mut [Solution]) -> Result<()> {
        self.equip_as_package(solutions)?;
        // A failure that the task's own cases bring out may not be in others.
        let has_other_cases = self.selection.cases_from.is_some()
            && !(self.is_package_itself() && self.is_package_given());
        let (languages, name) = (&self.project.config.languages, &self.group.name.short);
        for solution in solutions {
            task::equip(
                solution,
                name,
                &self.problem,
                &self.rules.settings,
                languages,
            );
            let language = languages.of_source(&solution.source).map(|row| &**row);
            solution.waives_failures = has_other_cases || self.rules.are_changed_by_flags(language);
        }
        Ok(())
    }

    /// Has a person's files built as the package builds its own solutions.
    fn equip_as_package(&self, solutions: &mut [Solution]) -> Result<()> {
        let Some(package) = &self.package else {
            return Ok(());
        };
        let mut guests = Vec::new();
        for solution in solutions {
            let mut listed = self.problem.solutions.iter();
            if self.is_package_itself() && solution.filter.is_none() {
                ensure!(
                    solution.skip.is_some() || solution.source.path().exists(),
                    "{} lists the solution {}, which the package lacks",
                    package.format.manifest(),
                    printable_line(&solution.name)
                );
            } else if let Some(same) = listed.find(|listed| listed.source == solution.source) {
                // A package's solution that is named as a file keeps its build, and must be AC.
                (solution.flags, solution.link) = (same.flags.clone(), same.link.clone());
            } else if matches!(&solution.source, Source::File(path) if path.is_file()) {
                guests.push(solution);
            }
        }
        match &self.problem.adopt {
            Some(adopt) if !guests.is_empty() => adopt(guests, &self.project.config.languages),
            _ => Ok(()),
        }
    }

    /// Whether the package's own solutions are judged.
    fn is_package_itself(&self) -> bool {
        matches!(self.group.origin, ProblemOrigin::Package)
    }

    /// Whether `--cases` names the package.
    pub fn is_package_given(&self) -> bool {
        (self.package.as_ref()).is_some_and(|package| self.selection.gives(package))
    }

    /// Whether a folder of outputs may stand in for a program.
    pub fn takes_answers(&self) -> bool {
        let settings = &self.rules.settings;
        (settings.output_only == Some(true) || self.selection.cases_from.is_some())
            && settings.interactor.is_none()
            && self.problem.most_passes.is_none()
    }

    /// Says in words where the cases lie. `folder` holds those that are not the problem's own.
    pub fn case_places(&self, folder: Option<&Path>) -> String {
        if let ProblemOrigin::Beside(tests) = &self.group.origin {
            return found::folders(tests);
        }
        let places = self.package.iter().map(Package::path).chain(folder);
        Vec::from_iter(places.map(typed)).join(" and ")
    }

    /// Where new cases are saved, which is never inside a package.
    pub fn case_home(&self) -> CaseHome {
        let usual = match (&self.group.origin, &self.package) {
            (ProblemOrigin::Beside(tests), _) => tests.new_cases.clone(),
            (ProblemOrigin::Package, Some(package)) => CaseHome::folder(package.root.clone()),
            _ => CaseHome::folder(self.project.cases_folder(&self.group.name.full)),
        };
        let is_package = |folder: &Path| matches!(RootKind::of(folder), RootKind::Package(_));
        if !self.selection.purpose.makes_inputs() || !usual.folder.ancestors().any(is_package) {
            return usual;
        }
        let folder = format!("cases/{}", Key::of_path(&usual.folder));
        CaseHome {
            is_apart: true,
            ..CaseHome::folder(self.selection.cache.join(folder))
        }
    }

    /// The runs of the package's own solutions that give the task a time limit, if nothing states one.
    pub fn calibration(&self) -> Result<Option<Task>> {
        let (problem, rules) = (&self.problem, &self.rules);
        if rules.settings.limits.time.is_some()
            || problem.derived_time.is_none()
            || self.selection.purpose == Purpose::Run
        {
            return Ok(None);
        }
        // The compiler's flags for a person's own sources are not meant for a package's.
        let settings = match self.is_package_itself() {
            true => &rules.settings,
            false => &Rules::of_problem_alone(problem).settings,
        };
        let languages = &self.project.config.languages;
        let mut solutions = problem.solutions.clone();
        solutions.retain(|solution| solution.sets_time_limit && solution.skip.is_none());
        for solution in &mut solutions {
            task::equip(solution, &problem.name, problem, settings, languages);
        }
        let parts = Parts {
            name: self.group.name.full.clone(),
            solutions,
            cases: problem.cases.clone(),
            ..Parts::default()
        };
        task::build(parts, problem, rules).map(Some)
    }

    /// Whether the user's way of comparing has replaced a checker that came with the problem.
    pub fn sets_checker_aside(&self) -> bool {
        let has_checker = |layer: &Layer| !layer.settings.usable_checkers().is_empty();
        self.problem.stated.iter().any(has_checker) && !self.rules.settings.has_helper()
    }
}

pub fn resolve(
    project: &Project,
    selection: &Selection,
    problem: &Problem,
    table: Option<Layer>,
    has_usaco_header: bool,
) -> Rules {
    let around = Circumstances {
        flags: &selection.settings,
        preset: selection.preset,
        table,
        defaults: &project.config.defaults,
        chosen_standards: &project.config.chosen_standards,
        is_in_project: project.kind == RootKind::Folders,
        has_usaco_header,
    };
    Rules::resolve(problem, around)
}
