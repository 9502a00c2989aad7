//! Takes each group of sources to a task: reads its problem, resolves its rules, and builds it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::account::Account;
use super::draft::{Draft, resolve};
use super::filters::Filters;
use super::grouping::{Group, ProblemOrigin};
use super::naming::TaskName;
use super::narrowing::Narrowing;
use super::selection::{Purpose, Selection};
use super::variants::{Chooser, Chosen};
use super::{complaints, found};
use crate::base::text::typed;
use crate::model::plan::{Authority, Diagnostics, Plan, RuleKey, Solution, Task};
use crate::problem::beside::{self, Contents, Finder, OwnTests};
use crate::problem::config::{JUDGE_TOML, Layer, Settings};
use crate::problem::facts::{Lack, Problem};
use crate::problem::formats::{Package, Reading};
use crate::problem::markers::Format;
use crate::problem::project::Project;
use crate::problem::solutions::{answers, header};
use crate::problem::task::{self, Parts};

pub struct Planner<'a> {
    project: &'a Project,
    selection: &'a Selection,
    chooser: Chooser<'a>,
    narrowing: Narrowing<'a>,
    finder: Finder<'a>,
    account: Account,
    /// Words on the tests that were found beside the sources, for each such task.
    found: Vec<String>,
    /// Why the first of the broken tasks could not be planned.
    first_error: Option<anyhow::Error>,
    plan: Plan,
}

impl<'a> Planner<'a> {
    pub fn new(
        project: &'a Project,
        selection: &'a Selection,
        filters: Filters,
        finder: Finder<'a>,
        diagnostics: Diagnostics,
    ) -> Self {
        Self {
            project,
            selection,
            chooser: Chooser::new(project, selection, filters),
            narrowing: Narrowing::new(&selection.case_patterns),
            finder,
            account: Account::default(),
            found: Vec::new(),
            first_error: None,
            plan: Plan {
                diagnostics,
                packages: Vec::from_iter(
                    (project.config.package.iter()).map(|package| package.folder.clone()),
                ),
                ..Plan::default()
            },
        }
    }

    /// Adds the task of a package's own solutions, and of any files that the command line names.
    pub fn add_package(&mut self, package: Package) -> Result<()> {
        let (project, selection) = (self.project, self.selection);
        if project.config.has_task_rules {
            self.plan.diagnostics.note(format!(
                "{} brings its own rules, so judge.toml's [limits] and [tasks] do not apply",
                package.format
            ));
        }
        let problem = self.read_package(&package, false)?;
        let group = Group::new(TaskName::of_package(&problem.name), ProblemOrigin::Package);
        let files = self.chooser.filters.files();
        let solutions = self.chooser.with_files(problem.solutions.clone(), &files)?;
        let Some(chosen) = self.choose(&group, solutions, &self.users_settings(None))? else {
            return Ok(());
        };
        let draft = Draft {
            project,
            selection,
            group: &group,
            table: "",
            rules: resolve(
                project,
                selection,
                &problem,
                None,
                has_usaco_header(&chosen),
            ),
            problem,
            package: Some(package),
        };
        self.add_task(draft, None, chosen)
    }

    /// Adds the group's task if a filter selects it. A task that cannot be planned is only recorded
    /// as broken, where the command can go on with the others.
    pub fn add_group(&mut self, group: &Group, table: &str) -> Result<()> {
        if !self.chooser.may_want(group) {
            return Ok(());
        }
        if let ProblemOrigin::Beside(tests) = &group.origin {
            (self.account).settle(tests.stores.iter().map(|store| store.path().to_owned()));
        }
        let Err(error) = self.try_group(group, table) else {
            return Ok(());
        };
        self.selection.cancel.check()?;
        self.chooser.filters.excuse(group);
        let (name, diagnostics) = (&group.name.full, &mut self.plan.diagnostics);
        let is_asked_for = !group.files.is_empty() || self.chooser.filters.names(&group.name);
        match error.downcast_ref::<Lack>().filter(|_| !is_asked_for) {
            Some(Lack::Tests(lack)) => diagnostics.note(format!("{name} is not judged: {lack}")),
            Some(Lack::Helper(lack)) => diagnostics.note(lack),
            None if self.selection.purpose.takes_many_tasks() => {
                diagnostics.fail(name, &error);
                self.first_error.get_or_insert(error);
            }
            None => return Err(complaints::with_notes_on_tests(error, diagnostics)),
        }
        Ok(())
    }

    /// Accounts for what no task has taken, and refuses a plan that is not what was asked for.
    pub fn finish(self, walked: Contents, without_tests: &[PathBuf]) -> Result<Plan> {
        let mut plan = self.plan;
        (self.account).close(&self.finder, walked, &mut plan.diagnostics);
        let broken_tasks = plan.diagnostics.errors().count();
        if let (Some(error), 1, []) = (self.first_error, broken_tasks, &plan.tasks[..]) {
            return Err(complaints::with_notes_on_tests(error, &plan.diagnostics));
        }
        self.chooser.check_filters()?;
        let has_seen_solutions = self.chooser.has_seen_solutions;
        if has_seen_solutions && broken_tasks == 0 {
            self.narrowing.check_patterns()?;
        }
        complaints::check_tasks(&plan, self.project, has_seen_solutions || broken_tasks > 0)?;
        ensure!(
            self.selection.cases_from.is_none() || plan.tasks.len() <= self.found.len().max(1),
            "--cases is for one task; name the task or a source file"
        );
        complaints::mention_idle_flags(&mut plan, self.project, self.selection);
        plan.found = found::summary(&self.found, &plan.tasks, without_tests);
        Ok(plan)
    }

    /// Chooses the solutions first, so that a problem is read only if some solution is wanted.
    fn try_group(&mut self, group: &Group, table: &str) -> Result<()> {
        let (project, selection) = (self.project, self.selection);
        let layer = project.config.table(table, &project.root)?;
        let settings = self.users_settings(layer.clone());
        let solutions =
            (self.chooser).gather(group, table, &settings, &mut self.plan.diagnostics)?;
        let Some(chosen) = self.choose(group, solutions, &settings)? else {
            return Ok(());
        };
        let package = self.package_of(table)?;
        let problem = self.read_problem(group, package.as_ref())?;
        let draft = Draft {
            project,
            selection,
            group,
            table,
            rules: resolve(
                project,
                selection,
                &problem,
                layer.clone(),
                has_usaco_header(&chosen),
            ),
            problem,
            package,
        };
        self.add_task(draft, layer, chosen)
    }

    /// The settings that are known before the problem has been read.
    fn users_settings(&self, table: Option<Layer>) -> Settings {
        resolve(
            self.project,
            self.selection,
            &Problem::default(),
            table,
            false,
        )
        .settings
    }

    fn choose(
        &mut self,
        group: &Group,
        solutions: Vec<Solution>,
        settings: &Settings,
    ) -> Result<Option<Chosen>> {
        (self.chooser).choose(group, solutions, settings, &mut self.plan.diagnostics)
    }

    fn add_task(&mut self, mut draft: Draft, table: Option<Layer>, chosen: Chosen) -> Result<()> {
        if draft.add_statements(&mut self.plan.diagnostics)? {
            let has_header = has_usaco_header(&chosen);
            draft.rules = resolve(
                self.project,
                self.selection,
                &draft.problem,
                table,
                has_header,
            );
        }
        self.chooser.leave_helpers_to_cargo(&mut draft.rules)?;
        let draft = &draft;
        let Draft {
            group,
            problem,
            rules,
            ..
        } = draft;
        let (name, mut solutions) = (&group.name.full, chosen.solutions);
        let is_unjudged = self.selection.purpose == Purpose::Run;
        if !is_unjudged {
            rules.check(name, problem)?;
        }
        // Where several answers are right, one program's answer says nothing of another's.
        let mut reference = chosen.reference;
        if rules.settings.takes_any_answer() && self.selection.purpose.makes_inputs() {
            reference = None;
            solutions.retain(|solution| !solution.is_bystander);
        }
        let brute_forces = draft.add_brute_forces(&mut solutions)?;
        draft.equip(&mut solutions)?;

        let (languages, diagnostics) = (&self.project.config.languages, &mut self.plan.diagnostics);
        let found = draft.find_cases(&solutions, diagnostics)?;
        let scoring = draft.scoring(&found, diagnostics)?;
        let answered = draft.takes_answers().then_some(&*found.cases);
        answers::assign(name, &mut solutions, answered, languages, diagnostics)?;

        let places = || problem.places.iter().chain(&found.places).cloned();
        self.account
            .settle(places().chain(rules.settings.data.clone()));
        self.plan.case_folders.extend(places());
        self.plan.packages.extend(problem.package.clone());
        self.plan.package_files.extend_from_slice(&problem.files);
        let Some(cases) = self.narrowing.apply(found.cases, scoring.as_ref()) else {
            return Ok(());
        };
        let parts = Parts {
            name: name.clone(),
            short_name: Some(group.name.short.clone()),
            solutions,
            reference,
            brute_forces,
            cases,
            case_places: draft.case_places(found.places.first().map(PathBuf::as_path)),
            recipe: found.recipe,
            scoring,
            is_unjudged,
            new_cases: draft.case_home(),
            new_case_options: found.new_case_options,
        };
        let task = task::build(parts, problem, rules)?;
        self.plan.calibrations.extend(draft.calibration()?);
        self.tell_of(&task, draft);
        self.plan.tasks.push(task);
        Ok(())
    }

    /// The package that gives a task its rules: that of `--cases`, or else that of its table.
    fn package_of(&self, table: &str) -> Result<Option<Package>> {
        if let Some(package) = self.selection.given_package()? {
            return Ok(Some(package));
        }
        let Some(path) = self.project.config.package_of(table, &self.project.root)? else {
            return Ok(None);
        };
        let manifests = Format::ALL.map(Format::manifest).join(", ");
        self.selection.package_at(&path)?.map(Some).with_context(|| {
            let path = typed(&path);
            format!("{JUDGE_TOML}: {path}, the `package` of {table}, has none of {manifests} at its top")
        })
    }

    fn read_problem(&mut self, group: &Group, package: Option<&Package>) -> Result<Problem> {
        let selection = self.selection;
        match (&group.origin, package) {
            (_, Some(package)) => self.read_package(package, selection.gives(package)),
            (ProblemOrigin::Beside(tests), None) => beside::read(
                &group.name.full,
                &tests.stores,
                &selection.scratch,
                &selection.cancel,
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
        if package.root != self.project.root {
            said = said.reworded(|note| format!("{}: {note}", problem.name));
        }
        self.plan.diagnostics.append(said);
        Ok(problem)
    }

    /// Says where the task's tests were found, and what the rules have set aside.
    fn tell_of(&mut self, task: &Task, draft: &Draft) {
        let (selection, diagnostics) = (self.selection, &mut self.plan.diagnostics);
        if draft.sets_checker_aside() {
            diagnostics.note(format!(
                "{}: outputs are compared as you say, and not by the package's checker",
                task.name
            ));
        }
        if let Some(rule) = task
            .applied
            .get(RuleKey::AnyAnswer)
            .filter(|rule| task.takes_any_answer() && rule.authority != Authority::Flag)
        {
            diagnostics.note(format!(
                "{}: several answers may be right, by {}, so no output is judged; --checker FILE judges them, and --compare tokens holds them to one answer",
                task.name, rule.place
            ));
        }
        if let ProblemOrigin::Beside(tests) = &draft.group.origin {
            (self.plan.searched_folders).extend(searched_folders(task, &draft.problem, tests));
        }
        let has_cases_folder =
            selection.cases_from.is_none() && draft.rules.settings.output_only.is_none();
        match &draft.group.origin {
            _ if !selection.purpose.needs_cases() => {}
            ProblemOrigin::Beside(tests) => {
                self.found.push(found::beside(task, tests));
                self.account.add_beside(task, tests, diagnostics);
            }
            ProblemOrigin::Share(share) => self.found.extend(found::shared(task, share)),
            ProblemOrigin::Folder if has_cases_folder => {
                (self.account).add_project_task(task, &mut self.finder, diagnostics);
            }
            ProblemOrigin::Folder | ProblemOrigin::Package => {}
        }
    }
}

fn has_usaco_header(chosen: &Chosen) -> bool {
    let mut selected = (chosen.solutions.iter()).filter(|solution| !solution.is_bystander);
    selected.any(|solution| header::task_name(solution.source.path()).is_some())
}

/// The folders in which a new test of the task may appear.
fn searched_folders(task: &Task, problem: &Problem, tests: &OwnTests) -> Vec<PathBuf> {
    let whole_folders = Vec::from_iter(problem.places.iter().filter(|place| place.is_dir()));
    let is_inside = |parent: &&Path| {
        whole_folders
            .iter()
            .any(|folder| parent.starts_with(folder))
    };
    let parents = task.cases.iter().filter_map(|case| case.input.parent());
    let mut folders = Vec::from_iter(parents.filter(is_inside).map(Path::to_owned));
    folders.dedup();
    folders.extend(whole_folders.into_iter().chain(&tests.searched).cloned());
    folders
}
