//! Takes one group of sources to a task: reads its problem, resolves its rules, and builds it.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::account::Account;
use super::found;
use super::grouping::{Group, ProblemOrigin};
use super::selection::{Purpose, Selection};
use super::task_cases::{CaseSearch, Narrowing, TaskCases};
use super::variants::{Chooser, Chosen};
use crate::base::terms::Scoring;
use crate::base::text::{printable_line, typed};
use crate::model::plan::{Authority, CaseHome, Diagnostics, Plan, RuleKey, Solution, Source, Task};
use crate::problem::beside::{self, Finder};
use crate::problem::config::{JUDGE_TOML, Layer, Settings};
use crate::problem::facts::Problem;
use crate::problem::formats::{Package, Reading};
use crate::problem::markers::{Format, RootKind};
use crate::problem::project::Project;
use crate::problem::rules::{Circumstances, Rules};
use crate::problem::solutions::{answers, header};
use crate::problem::task::{self, Parts};
use crate::store::Key;

/// A filter may leave out a package's name, or give the folder of its solutions in its place.
const ALIASES_OF_PACKAGE: [&str; 4] = ["", "solutions", "submissions", "sol"];

pub struct Planner<'a> {
    pub project: &'a Project,
    pub selection: &'a Selection,
    pub chooser: Chooser<'a>,
    pub narrowing: Narrowing<'a>,
    pub finder: Finder<'a>,
    pub account: Account,
    /// Words on the tests that were found beside the sources, for each such task.
    pub found: Vec<String>,
    pub plan: Plan,
}

impl Planner<'_> {
    /// `table` is the name of the group's table in judge.toml, which need not exist.
    pub fn add(&mut self, group: &mut Group, table: &str) -> Result<()> {
        let (project, selection) = (self.project, self.selection);
        let (own_package, layer) = match &group.origin {
            ProblemOrigin::Package(package) => (Some(package.clone()), None),
            _ => (None, project.config.table(table, &project.root)?),
        };
        let own_rules = resolve(
            project,
            selection,
            &Problem::default(),
            layer.clone(),
            false,
        )
        .settings;
        let mut problem = own_package
            .as_ref()
            .map(|package| self.read_package(package, false))
            .transpose()?;
        let solutions = match &problem {
            Some(problem) => {
                group.name.full.clone_from(&problem.name);
                group.name.short.clone_from(&problem.name);
                group.name.aliases = ALIASES_OF_PACKAGE.map(str::to_owned).into();
                self.chooser
                    .with_files(problem.solutions.clone(), &group.files)?
            }
            None => self
                .chooser
                .gather(group, table, &own_rules, &mut self.plan.diagnostics)?,
        };
        let group = &*group;
        let keeps_peers =
            selection.purpose == Purpose::Search && matches!(group.origin, ProblemOrigin::Folder);
        let diagnostics = &mut self.plan.diagnostics;
        let Chosen {
            mut solutions,
            reference,
        } = self
            .chooser
            .choose(&group.name, solutions, &own_rules, keeps_peers, diagnostics)?;
        if solutions.is_empty() {
            return Ok(());
        }
        // Nobody asked for the languages of sources that were only come across.
        self.plan.skips_missing_toolchains |= own_package.is_some() || !group.unasked.is_empty();

        let package = match own_package {
            Some(package) => Some(package),
            None => self.package_of(table)?,
        };
        let problem = match problem.take() {
            Some(problem) => problem,
            None => self.read_problem(group, package.as_ref())?,
        };
        let mut selected = solutions.iter().filter(|solution| !solution.is_bystander);
        let has_header =
            selected.any(|solution| header::task_name(solution.source.path()).is_some());
        let rules = resolve(project, selection, &problem, layer, has_header);
        if selection.purpose != Purpose::Run {
            rules.check(&group.name.full, &problem)?;
        }
        self.equip(&mut solutions, group, &problem, package.as_ref(), &rules)?;

        let search = CaseSearch {
            project,
            selection,
            group,
            problem: &problem,
            package: package.as_ref(),
            rules: &rules,
            solutions: &solutions,
        };
        let found = search.run(&mut self.plan.diagnostics)?;
        let scoring = self.scoring(table, &rules, &found)?;
        let takes_answers = (rules.settings.output_only == Some(true)
            || selection.cases_from.is_some())
            && rules.settings.interactor.is_none()
            && problem.most_passes.is_none();
        let (languages, diagnostics) = (&project.config.languages, &mut self.plan.diagnostics);
        let name = &group.name.full;
        answers::assign(
            name,
            &mut solutions,
            takes_answers.then_some(&found.cases),
            languages,
            diagnostics,
        )?;

        self.account.settle(
            problem
                .places
                .iter()
                .chain(&found.places)
                .chain(&rules.settings.data)
                .cloned(),
        );
        self.plan
            .case_folders
            .extend(problem.places.iter().chain(&found.places).cloned());
        self.plan.packages.extend(problem.package.clone());
        self.plan.package_files.extend_from_slice(&problem.files);
        let Some(cases) = self.narrowing.apply(found.cases) else {
            return Ok(());
        };
        let parts = Parts {
            name: name.clone(),
            short_name: Some(group.name.short.clone()),
            solutions,
            reference,
            cases,
            case_places: match &group.origin {
                ProblemOrigin::Beside(tests) => found::folders(tests),
                _ => {
                    let places = package
                        .iter()
                        .map(Package::path)
                        .chain(found.places.first().map(|place| &**place));
                    Vec::from_iter(places.map(typed)).join(" and ")
                }
            },
            recipe: found.recipe,
            scoring,
            is_unjudged: selection.purpose == Purpose::Run,
            new_cases: self.case_home(group),
            new_case_options: found.new_case_options,
        };
        let task = task::build(parts, &problem, &rules)?;
        self.calibrate(&task, group, &problem, &rules)?;
        self.tell_of(&task, group, &problem, &rules);
        self.plan.tasks.push(task);
        Ok(())
    }

    /// The package that gives a task its rules: that of `--cases`, or else that of its table.
    fn package_of(&self, table: &str) -> Result<Option<Package>> {
        let Selection {
            problems,
            cancel,
            cases_from,
            ..
        } = self.selection;
        let given = cases_from
            .as_deref()
            .map(|path| Package::at(path, problems, cancel));
        if let Some(package) = given.transpose()?.flatten() {
            return Ok(Some(package));
        }
        let Some(path) = self.project.config.package_of(table, &self.project.root)? else {
            return Ok(None);
        };
        let manifests = Format::ALL.map(Format::manifest).join(", ");
        Package::at(&path, problems, cancel)?.map(Some).with_context(|| {
            let path = typed(&path);
            format!("{JUDGE_TOML}: {path}, the `package` of {table}, has none of {manifests} at its top")
        })
    }

    fn read_problem(&mut self, group: &Group, package: Option<&Package>) -> Result<Problem> {
        let Selection {
            scratch,
            cancel,
            cases_from,
            ..
        } = self.selection;
        match (&group.origin, package) {
            (_, Some(package)) => {
                self.read_package(package, cases_from.as_deref() == Some(package.path()))
            }
            (ProblemOrigin::Beside(tests), _) => beside::read(
                &group.name.full,
                &tests.stores,
                scratch,
                cancel,
                &mut self.plan.diagnostics,
            ),
            _ => Ok(Problem::default()),
        }
    }

    fn read_package(&mut self, package: &Package, keeps_folder_in_names: bool) -> Result<Problem> {
        let reading = Reading {
            languages: &self.project.config.languages,
            cache: &self.selection.problems,
            cancel: &self.selection.cancel,
            keeps_folder_in_names,
        };
        let mut said = Diagnostics::default();
        let problem = package.read(reading, &mut said)?;
        self.plan
            .diagnostics
            .append(match package.root == self.project.root {
                true => said,
                false => said.reworded(|note| format!("{}: {note}", problem.name)),
            });
        Ok(problem)
    }

    /// Has each solution built as its problem and its rules say.
    fn equip(
        &self,
        solutions: &mut [Solution],
        group: &Group,
        problem: &Problem,
        package: Option<&Package>,
        rules: &Rules,
    ) -> Result<()> {
        let languages = &self.project.config.languages;
        let is_at_home = matches!(group.origin, ProblemOrigin::Package(_));
        let mut guests = Vec::new();
        for solution in solutions.iter_mut() {
            let mut listed = problem.solutions.iter();
            if is_at_home && solution.filter.is_none() {
                let manifest = package.map_or("", |package| package.format.manifest());
                ensure!(
                    solution.skip.is_some() || solution.source.path().exists(),
                    "{manifest} lists the solution {}, which the package lacks",
                    printable_line(&solution.name)
                );
            } else if let Some(same) = listed.find(|listed| listed.source == solution.source) {
                // One of the package's own is built as the package says, and must still be AC.
                (solution.flags, solution.link) = (same.flags.clone(), same.link.clone());
            } else if matches!(&solution.source, Source::File(path) if path.is_file()) {
                guests.push(solution);
            }
        }
        if let Some(adopt) = problem.adopt.as_ref().filter(|_| !guests.is_empty()) {
            adopt(guests, languages)?;
        }
        // A failure that the task's own cases bring out may not be in others.
        let given = self.selection.cases_from.as_deref();
        let has_other_cases =
            given.is_some_and(|path| !is_at_home || package.map(Package::path) != Some(path));
        for solution in solutions {
            task::equip(
                solution,
                &group.name.short,
                problem,
                &rules.settings,
                languages,
            );
            solution.waives_failures = has_other_cases
                || rules
                    .are_changed_by_flags(languages.of_source(&solution.source).map(|row| &**row));
        }
        Ok(())
    }

    fn scoring(
        &mut self,
        table: &str,
        rules: &Rules,
        found: &TaskCases,
    ) -> Result<Option<Scoring>> {
        let scoring = rules.settings.scoring.clone();
        if rules.applied.authority(RuleKey::Groups) != Authority::TaskTable {
            return Ok(scoring.filter(|_| !found.replace_packages));
        }
        if !self.selection.purpose.needs_cases() {
            return Ok(None);
        }
        match self.project.config.check_groups(table, &found.cases) {
            Err(_) if self.selection.cases_from.is_some() => {
                let note = "these cases lack some of the task's groups, so there is no score";
                self.plan.diagnostics.note(note);
                Ok(None)
            }
            checked => checked.map(|()| scoring),
        }
    }

    /// Nothing is ever written in a package.
    fn case_home(&self, group: &Group) -> CaseHome {
        let usual = match &group.origin {
            ProblemOrigin::Beside(tests) => tests.new_cases.clone(),
            ProblemOrigin::Package(package) => CaseHome::folder(package.root.clone()),
            _ => CaseHome::folder(self.project.cases_folder(&group.name.full)),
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

    /// Has the package's own solutions give the task a time limit, if nothing states one.
    fn calibrate(
        &mut self,
        task: &Task,
        group: &Group,
        problem: &Problem,
        rules: &Rules,
    ) -> Result<()> {
        if task.limits.time.is_some()
            || task.derived_time.is_none()
            || self.selection.purpose == Purpose::Run
        {
            return Ok(());
        }
        // The compiler's flags for a person's own sources are not meant for a package's.
        let settings = match group.origin {
            ProblemOrigin::Package(_) => &rules.settings,
            _ => &Settings::default(),
        };
        let mut solutions = problem.solutions.clone();
        solutions.retain(|solution| solution.sets_time_limit && solution.skip.is_none());
        for solution in &mut solutions {
            task::equip(
                solution,
                &problem.name,
                problem,
                settings,
                &self.project.config.languages,
            );
        }
        let parts = Parts {
            name: task.name.clone(),
            solutions,
            cases: problem.cases.clone(),
            ..Parts::default()
        };
        self.plan
            .calibrations
            .push(task::build(parts, problem, rules)?);
        Ok(())
    }

    /// Says where the task's tests were found, and what the rules have set aside.
    fn tell_of(&mut self, task: &Task, group: &Group, problem: &Problem, rules: &Rules) {
        let (selection, diagnostics) = (self.selection, &mut self.plan.diagnostics);
        let had_checker =
            (problem.stated.iter()).any(|layer| !layer.settings.usable_checkers().is_empty());
        if had_checker && !rules.settings.has_helper() {
            diagnostics.note(format!(
                "{}: outputs are compared as you say, and not by the package's checker",
                task.name
            ));
        }
        if let ProblemOrigin::Beside(tests) = &group.origin {
            let folders = problem.places.iter().filter(|place| place.is_dir());
            let folders = Vec::from_iter(folders);
            let parents = task.cases.iter().filter_map(|case| case.input.parent());
            let parents =
                parents.filter(|parent| folders.iter().any(|folder| parent.starts_with(folder)));
            let searched = &mut self.plan.searched_folders;
            let mut parents = Vec::from_iter(parents);
            parents.dedup();
            searched.extend(parents.into_iter().map(Path::to_owned));
            searched.extend(folders.into_iter().chain(&tests.searched).cloned());
        }
        if !selection.purpose.needs_cases() {
            return;
        }
        match &group.origin {
            ProblemOrigin::Beside(tests) => {
                self.found.push(found::beside(task, tests));
                self.account.add_beside(task, tests, diagnostics);
            }
            ProblemOrigin::Share(share) => self.found.extend(found::shared(task, share)),
            ProblemOrigin::Folder
                if selection.cases_from.is_none() && rules.settings.output_only.is_none() =>
            {
                self.account
                    .add_project_task(task, &mut self.finder, diagnostics);
            }
            _ => {}
        }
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
