//! All the filters of a command, and which of them have selected something.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::filter::{Filter, absolute};
use super::grouping::Group;
use super::naming::TaskName;
use super::people::Roster;
use crate::model::plan::Solution;

const GLOB_SIGNS: [char; 6] = ['*', '?', '[', '{', '!', '\\'];

/// A shell makes thousands of filters from `*.cpp` or `*/`, so each task is tried only against those
/// that concern it. The maps hold indexes into `all`.
#[derive(Default)]
pub struct Filters {
    all: Vec<Filter>,
    is_used: Vec<bool>,
    by_path: BTreeMap<PathBuf, Vec<usize>>,
    /// A folder's name may be a task's too.
    by_task: HashMap<String, Vec<usize>>,
    for_any_task: Vec<usize>,
    /// The sources that are named, and those that people have handed in.
    files: Vec<PathBuf>,
    handed_in: BTreeSet<PathBuf>,
}

impl Filters {
    pub fn new(all: Vec<Filter>, roster: &Roster) -> Self {
        let mut filters = Self::default();
        for (index, filter) in all.iter().enumerate() {
            if let Some(path) = filter.path() {
                filters
                    .by_path
                    .entry(path.to_owned())
                    .or_default()
                    .push(index);
            }
            match filter.task_pattern() {
                Some(task) if filter.folder().is_some() && !task.contains(GLOB_SIGNS) => {
                    filters
                        .by_task
                        .entry(task.to_owned())
                        .or_default()
                        .push(index);
                }
                Some(_) => filters.for_any_task.push(index),
                None => {}
            }
        }
        let named = all.iter().filter_map(Filter::file);
        let named =
            named.filter(|file| !roster.covers(file) && !roster.handed_in.contains_key(*file));
        let handed_in = BTreeSet::from_iter(roster.handed_in.keys().cloned());
        let is_covered = |filter: &Filter| filter.path().is_some_and(|path| roster.covers(path));
        Self {
            is_used: all.iter().map(is_covered).collect(),
            files: named.map(Path::to_owned).chain(handed_in.clone()).collect(),
            handed_in,
            all,
            ..filters
        }
    }

    pub fn all(&self) -> &[Filter] {
        &self.all
    }

    pub fn files(&self) -> Vec<PathBuf> {
        self.files.clone()
    }

    /// Whether the source is one of several people's.
    pub fn is_handed_in(&self, source: &Path) -> bool {
        self.handed_in.contains(source)
    }

    /// Lets each name stand for the end of a task's name, unless it already selects a task.
    pub fn allow_aliases_unless(&mut self, selects_a_task: impl Fn(&Filter) -> bool) {
        for filter in &mut self.all {
            let is_short = matches!(filter, Filter::Name { .. }) && !selects_a_task(filter);
            if let Filter::Name { means_alias, .. } = filter {
                *means_alias = is_short;
            }
        }
    }

    /// Whether any solution of the group may be selected. This reads nothing.
    pub fn may_select(&self, group: &Group) -> bool {
        self.all.is_empty() || !group.files.is_empty() || !self.leading_to(group).is_empty()
    }

    /// Whether a filter is the task's very name, and not a glob or a folder that merely covers it.
    pub fn names(&self, task: &TaskName) -> bool {
        self.for_task(task)
            .any(|index| self.all[index].is_name_of(task))
    }

    /// Whether the solution is selected. The filters that select it count as used.
    pub fn select(&mut self, task: &TaskName, solution: &Solution) -> bool {
        let source = solution.source.path();
        let mut selecting =
            BTreeSet::from_iter(self.for_task(task).chain(self.at_or_above(source)));
        if let Ok(real) = absolute(source) {
            // A filter may name one file of a solution that is a folder.
            let inside = self.by_path.range(real.clone()..);
            let inside = inside.take_while(|(path, _)| path.starts_with(&real));
            selecting.extend(inside.flat_map(|(_, indexes)| indexes));
        }
        selecting.retain(|&index| self.all[index].selects(task, solution));
        selecting
            .iter()
            .for_each(|&index| self.is_used[index] = true);
        !selecting.is_empty()
    }

    /// The filters that lead to a task that cannot be read are not at fault.
    pub fn excuse(&mut self, group: &Group) {
        for index in self.leading_to(group) {
            self.is_used[index] = true;
        }
    }

    /// The index of the first filter that has selected nothing.
    pub fn first_unused(&self) -> Option<usize> {
        self.is_used.iter().position(|is_used| !is_used)
    }

    fn leading_to(&self, group: &Group) -> Vec<usize> {
        let by_name =
            (self.for_task(&group.name)).filter(|&index| self.all[index].may_select(&group.name));
        let by_path = group.sources().flat_map(|source| self.at_or_above(source));
        by_name.chain(by_path).collect()
    }

    fn for_task(&self, task: &TaskName) -> impl Iterator<Item = usize> {
        let folders = self.by_task.get(&task.full).into_iter().flatten();
        folders.chain(&self.for_any_task).copied()
    }

    fn at_or_above(&self, source: &Path) -> impl Iterator<Item = usize> {
        let indexes = source.ancestors().filter_map(|path| self.by_path.get(path));
        indexes.flatten().copied()
    }
}
