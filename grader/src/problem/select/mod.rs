//! Turns a project and the command line's choices into a plan.

mod account;
mod brute_forces;
mod complaints;
mod draft;
mod filter;
mod filters;
mod found;
mod grouping;
mod namesakes;
mod naming;
mod narrowing;
mod own_outputs;
mod people;
mod planner;
mod search;
mod selection;
mod statements;
mod tables;
mod task_cases;
mod task_index;
#[cfg(test)]
pub mod tests;
mod variants;

use anyhow::{Result, anyhow};

use super::beside::{Contents, Finder};
use super::facts::Problem;
use super::formats::Package;
use super::markers::{MarkedFolder, RootKind};
use super::project::Project;
use super::task::{self, Parts};
use crate::model::plan::{Diagnostics, Plan, Task};
use filter::Filter;
use filters::Filters;
use people::Roster;
use planner::Planner;
use search::SourceSearch;
pub use selection::{Purpose, Selection, StatementText};
pub use statements::small_inputs;
use task_index::TaskIndex;

pub fn plan(project: &Project, selection: &Selection) -> Result<Plan> {
    // In a task whose format has no reader, that is the likely cause of what goes wrong.
    let is_loose = project.kind == RootKind::None && selection.cases_from.is_none();
    let unread = is_loose.then(|| MarkedFolder::unread_above(&project.root));
    let Some(notice) = unread.flatten().map(|marked| marked.notice()) else {
        return plan_tasks(project, selection);
    };
    let mut plan =
        plan_tasks(project, selection).map_err(|error| anyhow!("{error:#}\n{notice}"))?;
    plan.diagnostics.note(notice);
    Ok(plan)
}

/// A task with no problem and no solution, for making an input by the flags alone.
pub fn bare_task(project: &Project, selection: &Selection) -> Result<Task> {
    let mut problem = Problem::default();
    if let Some(given) = &selection.statement {
        statements::add_statement(&mut problem, given, &[])?;
    }
    let rules = draft::resolve(project, selection, &problem, None, false);
    task::build(Parts::default(), &problem, &rules)
}

fn plan_tasks(project: &Project, selection: &Selection) -> Result<Plan> {
    let parse = |text: &String| Filter::parse(text, project, selection);
    let mut filters = (selection.filters.iter().map(parse)).collect::<Result<Vec<_>>>()?;
    let mut diagnostics = Diagnostics::default();
    let names = project.task_names(&mut diagnostics)?;
    // A stray file in `cases/` or `solutions/` concerns only a run of the whole project.
    if !filters.is_empty() {
        diagnostics = Diagnostics::default();
    }
    let roster = Roster::find(project, selection, &mut filters, &names, &mut diagnostics)?;
    let mut filters = Filters::new(filters, &roster);
    let languages = &project.config.languages;
    let mut plan = match package_at_hand(project, selection, &filters)? {
        Some(package) => {
            filters.allow_aliases_unless(|_| false);
            let finder = Finder::new(languages);
            let mut planner = Planner::new(project, selection, filters, finder, diagnostics);
            planner.add_package(package)?;
            planner.finish(Contents::default(), &[])?
        }
        None => {
            let search = SourceSearch {
                project,
                selection,
                tasks: &TaskIndex::new(project, &names, &roster),
            };
            plan_groups(&search, filters, diagnostics)?
        }
    };
    roster.enter(&mut plan, selection.purpose, languages);
    Ok(plan)
}

/// Plans the tasks of a project, and those of loose sources.
fn plan_groups(
    search: &SourceSearch,
    mut filters: Filters,
    diagnostics: Diagnostics,
) -> Result<Plan> {
    let (project, selection) = (search.project, search.selection);
    let (mut grouping, mut walked) = search.groups(&mut filters)?;
    walked
        .roots
        .retain(|root| !search.tasks.roster.covers(root));
    let tables = tables::by_alias(search, &grouping.groups)?;
    if !filters.all().iter().all(|filter| filter.folder().is_some()) {
        grouping.without_tests.clear();
    }
    let mut planner = Planner::new(project, selection, filters, grouping.finder, diagnostics);
    for group in &grouping.groups {
        selection.cancel.check()?;
        let name = group.name.full.as_str();
        planner.add_group(group, tables.get(name).unwrap_or(&name))?;
    }
    planner.finish(walked, &grouping.without_tests)
}

/// The package whose own solutions may be judged, if the run is for those.
fn package_at_hand(
    project: &Project,
    selection: &Selection,
    filters: &Filters,
) -> Result<Option<Package>> {
    let from = match &selection.cases_from {
        Some(from) if project.kind != RootKind::Folders => from,
        _ => return Ok(project.package()),
    };
    Ok(match selection.given_package()? {
        Some(given) => filters.files().is_empty().then_some(given),
        // A part of a package is read as plain cases, wherever the command is given.
        None => project
            .package()
            .filter(|_| !from.starts_with(&project.root)),
    })
}
