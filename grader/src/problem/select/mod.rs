//! Turns a project and the command line's choices into a plan.

mod account;
mod filter;
mod found;
mod grouping;
mod naming;
mod planner;
mod search;
mod selection;
mod task_cases;
mod task_index;
#[cfg(test)]
pub mod tests;
mod variants;

use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};

use super::facts::{Lack, Problem};
use super::formats::Package;
use super::markers::{MarkedFolder, RootKind};
use super::project::Project;
use super::task::{self, Parts};
use crate::base::text::a_few;
use crate::model::plan::{Authority, Diagnostics, Plan, RuleKey, Task};
use account::Account;
use filter::Filter;
use grouping::{Group, Grouping, ProblemOrigin};
use naming::TaskName;
use planner::Planner;
use search::SourceSearch;
pub use selection::{Purpose, Selection};
use task_cases::Narrowing;
use task_index::TaskIndex;
use variants::Chooser;

pub fn plan(project: &Project, selection: &Selection) -> Result<Plan> {
    // In a task whose format has no reader, that is the likely cause of what goes wrong.
    let is_loose = project.kind == RootKind::None && selection.cases_from.is_none();
    let home = is_loose
        .then(|| MarkedFolder::unread_above(&project.root))
        .flatten();
    match (
        plan_tasks(project, selection),
        home.map(|home| home.notice()),
    ) {
        (Err(error), Some(notice)) => Err(anyhow!("{error:#}\n{notice}")),
        (outcome, notice) => outcome.map(|mut plan| {
            plan.diagnostics.extend(notice);
            plan
        }),
    }
}

/// A task with no problem and no solution, for making an input by the flags alone.
pub fn bare_task(project: &Project, selection: &Selection) -> Result<Task> {
    let problem = Problem::default();
    let rules = planner::resolve(project, selection, &problem, None, false);
    task::build(Parts::default(), &problem, &rules)
}

fn plan_tasks(project: &Project, selection: &Selection) -> Result<Plan> {
    let parse = |text: &String| Filter::parse(text, project, selection);
    let mut filters: Vec<_> = selection.filters.iter().map(parse).collect::<Result<_>>()?;
    let (mut plan, mut of_project) = (Plan::default(), Diagnostics::default());
    let names = project.task_names(&mut of_project)?;
    if filters.is_empty() {
        plan.diagnostics = of_project;
    }
    let tasks = TaskIndex::new(project, &names);
    let search = SourceSearch {
        project,
        selection,
        tasks: &tasks,
    };
    let (mut grouping, walked, tables) = match package_at_hand(project, selection, &filters)? {
        Some(package) => {
            let mut grouping = Grouping::new(project, selection, &tasks);
            grouping.groups.push(group_of_package(
                package,
                project,
                &mut filters,
                &mut plan.diagnostics,
            ));
            (grouping, Default::default(), Default::default())
        }
        None => {
            let (grouping, walked) = search.groups(&mut filters)?;
            let tables = search.tables_by_alias(&grouping.groups)?;
            (grouping, walked, tables)
        }
    };
    if !filters.is_empty() && !filters.iter().all(|filter| filter.folder().is_some()) {
        grouping.without_tests.clear();
    }
    let mut planner = Planner {
        project,
        selection,
        chooser: Chooser::new(project, selection, filters),
        narrowing: Narrowing::new(&selection.case_patterns),
        finder: grouping.finder,
        account: Account::default(),
        found: Vec::new(),
        plan,
    };

    let mut first_error = None;
    for mut group in grouping.groups {
        selection.cancel.check()?;
        if !planner.chooser.may_want(&group) {
            continue;
        }
        let name = group.name.full.clone();
        let has_table = project.config.table_names().any(|table| table == name);
        let table = tables
            .get(&name)
            .filter(|_| !has_table)
            .copied()
            .unwrap_or(&name);
        if let ProblemOrigin::Beside(tests) = &group.origin {
            (planner.account).settle(tests.stores.iter().map(|store| store.path().to_owned()));
        }
        let Err(error) = planner.add(&mut group, table) else {
            continue;
        };
        selection.cancel.check()?;
        planner.chooser.excuse_filters_of(&group);
        let (name, diagnostics) = (&group.name.full, &mut planner.plan.diagnostics);
        let is_asked_for = !group.files.is_empty() || selection.filters.contains(name);
        match error.downcast_ref::<Lack>().filter(|_| !is_asked_for) {
            Some(Lack::Tests(lack)) => diagnostics.note(format!("{name} is not judged: {lack}")),
            Some(Lack::Helper(lack)) => diagnostics.note(lack),
            None if selection.purpose.takes_many_tasks() => {
                diagnostics.fail(name, &error);
                first_error.get_or_insert(error);
            }
            None => return Err(with_notes_on_tests(error, diagnostics)),
        }
    }

    let Planner {
        mut plan,
        chooser,
        narrowing,
        finder,
        account,
        found,
        ..
    } = planner;
    account.close(&finder, walked, &mut plan.diagnostics);
    if let Some(error) =
        first_error.filter(|_| plan.tasks.is_empty() && plan.diagnostics.errors().count() == 1)
    {
        return Err(with_notes_on_tests(error, &plan.diagnostics));
    }
    chooser.check_filters()?;
    let has_errors = plan.diagnostics.errors().next().is_some();
    if chooser.has_seen_solutions && !has_errors {
        narrowing.check_patterns()?;
    }
    check_tasks(&plan, project, chooser.has_seen_solutions || has_errors)?;
    ensure!(
        selection.cases_from.is_none() || plan.tasks.len() <= found.len().max(1),
        "--cases is for one task; name the task or a source file"
    );
    mention_idle_flags(&mut plan, project, selection);
    plan.found = found::summary(&found, &plan.tasks, &grouping.without_tests);
    Ok(plan)
}

/// The package whose own solutions may be judged, if the run is for those.
fn package_at_hand(
    project: &Project,
    selection: &Selection,
    filters: &[Filter],
) -> Result<Option<Package>> {
    let Some(from) = selection
        .cases_from
        .as_ref()
        .filter(|_| project.kind != RootKind::Folders)
    else {
        return Ok(project.package());
    };
    let has_files = filters.iter().any(|filter| filter.file().is_some());
    Ok(
        match Package::at(from, &selection.problems, &selection.cancel)? {
            Some(given) => (!has_files).then_some(given),
            // A part of a package is read as plain cases, wherever the command is given.
            None => project
                .package()
                .filter(|_| !from.starts_with(&project.root)),
        },
    )
}

fn group_of_package(
    package: Package,
    project: &Project,
    filters: &mut [Filter],
    diagnostics: &mut Diagnostics,
) -> Group {
    if project.config.has_task_rules {
        diagnostics.note(format!(
            "{} brings its own rules, so judge.toml's [limits] and [tasks] do not apply",
            package.format
        ));
    }
    for filter in filters.iter_mut() {
        if let Filter::Name { means_alias, .. } = filter {
            *means_alias = true;
        }
    }
    Group {
        files: filters
            .iter()
            .filter_map(Filter::file)
            .map(Path::to_owned)
            .collect(),
        // The package's name is known only once the package has been read.
        ..Group::new(TaskName::default(), ProblemOrigin::Package(package))
    }
}

/// What was passed over may be just the tests that are said to be missing.
fn with_notes_on_tests(error: anyhow::Error, diagnostics: &Diagnostics) -> anyhow::Error {
    match error.downcast_ref() {
        Some(Lack::Tests(lack)) => Lack::Tests(format!("{lack}{}", lines(diagnostics))).into(),
        _ => error,
    }
}

fn lines(diagnostics: &Diagnostics) -> String {
    let errors = diagnostics
        .errors()
        .filter(|_| diagnostics.errors().count() > 1);
    let errors = errors.map(|error| format!("{}: {}", error.task, error.message));
    let all = errors.chain(diagnostics.notes().map(str::to_owned));
    all.map(|line| format!("\n{line}")).collect()
}

fn check_tasks(plan: &Plan, project: &Project, has_sources: bool) -> Result<()> {
    if !plan.tasks.is_empty() {
        return Ok(());
    }
    let said = lines(&plan.diagnostics);
    match project.kind {
        _ if has_sources => bail!("nothing can be judged{said}"),
        RootKind::None => bail!(
            "no judge.toml or cases/ here or above, and no source with tests here or below; \
             start a project with `grader init`, or judge one file with `grader FILE --cases DIR_OR_ZIP`{said}"
        ),
        _ => bail!("there is no solution to judge; `grader new TASK` starts one{said}"),
    }
}

/// A flag that changes nothing must not seem to have been heeded.
fn mention_idle_flags(plan: &mut Plan, project: &Project, selection: &Selection) {
    let (flags, tasks) = (&selection.settings, &plan.tasks);
    let solutions = tasks.iter().flat_map(|task| &task.solutions);
    let mut languages =
        solutions.filter_map(|solution| project.config.languages.of_source(&solution.source));
    if !flags.flags.0.is_empty() && languages.all(|language| flags.flags.of(language).is_empty()) {
        (plan.diagnostics)
            .note("-I, -D, --std and --flags are for C and C++, and fit no solution here");
    }
    let names = |is_so: &dyn Fn(&Task) -> bool| {
        let names = Vec::from_iter(
            tasks
                .iter()
                .filter(|task| is_so(task))
                .map(|task| task.name.clone()),
        );
        (!names.is_empty()).then(|| a_few(names.into_iter()))
    };
    let checked = names(&|task| flags.comparing.is_set() && task.helpers().next().is_some());
    plan.diagnostics.extend(checked.map(|tasks| {
        format!("the flags for comparing do not apply to {tasks}, where a checker or an interactor decides")
    }));
    let is_published = |task: &Task| task.applied.authority(RuleKey::Output) == Authority::Package;
    let published = names(&|task| selection.preset.is_some() && is_published(task));
    plan.diagnostics.extend(published.map(|tasks| {
        format!(
            "--preset gives {tasks} only its compiler flags, since a package brings its own rules"
        )
    }));
}
