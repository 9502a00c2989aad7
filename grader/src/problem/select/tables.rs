//! Matches the tables of judge.toml with the tasks that they name by less than a full name.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::Result;

use super::grouping::Group;
use super::naming::TaskName;
use super::search::SourceSearch;
use crate::problem::listing::{name_of, stem_of};

/// The name of each such table, by the full name of its task. A table that names no task is an error.
pub fn by_alias<'a>(
    search: &SourceSearch<'a>,
    in_run: &[Group],
) -> Result<HashMap<String, &'a str>> {
    let config = &search.project.config;
    let full_names = HashSet::<_>::from_iter(in_run.iter().map(|group| &*group.name.full));
    let mut tables = Vec::from_iter(
        config
            .table_names()
            .filter(|table| !full_names.contains(table)),
    );
    if tables.is_empty() {
        return Ok(HashMap::new());
    }
    // A table may be for a problem that is not in this run.
    let everywhere = search.all_groups()?;
    let groups = || in_run.iter().chain(&everywhere);
    let tasks = tasks_by_alias(groups());
    let mut known = BTreeSet::from_iter(groups().map(|group| &*group.name.full));
    known.extend(tables.iter().filter(|table| tasks.contains_key(**table)));
    config.check_table_names(&known)?;

    // The longest come last, so that a task takes the table that names it most closely.
    tables.sort_by_key(|table| table.len());
    let mut bound = HashMap::new();
    for table in tables {
        let meant = || tasks.get(table).into_iter().flatten();
        let distance = |name: &TaskName| (name.full != table, name.depth);
        let least = meant().map(|name| distance(name)).min();
        let nearest = meant().filter(|name| Some(distance(name)) == least);
        bound.extend(nearest.map(|name| (name.full.clone(), table)));
    }
    bound.retain(|task, _| !config.has_table(task));
    Ok(bound)
}

/// A loose problem goes by the endings of its name, and by the names of its sources.
fn tasks_by_alias<'a>(
    groups: impl Iterator<Item = &'a Group>,
) -> HashMap<String, Vec<&'a TaskName>> {
    let mut tasks = HashMap::<_, Vec<_>>::new();
    for group in groups.filter(|group| !group.name.aliases.is_empty()) {
        let of_sources = group
            .sources()
            .flat_map(|source| [name_of(source), stem_of(source)]);
        for alias in BTreeSet::from_iter(group.name.aliases.iter().cloned().chain(of_sources)) {
            tasks.entry(alias).or_default().push(&group.name);
        }
    }
    tasks
}
