//! Finds the groups of sources that a command may mean, looking no further than it must.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use anyhow::Result;

use super::filter::Filter;
use super::grouping::{Group, Grouping};
use super::naming::{Addressee, bind_tables};
use super::selection::{Purpose, Selection};
use super::task_index::TaskIndex;
use crate::problem::beside::{self, Contents, Reach};
use crate::problem::markers::RootKind;
use crate::problem::project::Project;

pub struct SourceSearch<'a> {
    pub project: &'a Project,
    pub selection: &'a Selection,
    pub tasks: &'a TaskIndex<'a>,
}

impl<'a> SourceSearch<'a> {
    /// Returns the groups, and what else lies in the folders that were asked for as a whole.
    pub fn groups(&self, filters: &mut [Filter]) -> Result<(Grouping<'a>, Contents)> {
        let (project, selection) = (self.project, self.selection);
        let mut grouping = Grouping::new(project, selection, self.tasks);
        let files = filters.iter().filter_map(Filter::file).map(Path::to_owned);
        grouping.add_files(&Vec::from_iter(files))?;
        let mut asked_for = Contents::default();
        if !project.has_loose_sources()
            || selection.cases_from.is_some() && !project.config.is_contest
        {
            return Ok((grouping, asked_for));
        }

        let here = std::env::current_dir()
            .ok()
            .filter(|here| here.starts_with(&project.root));
        let here = here.as_deref().unwrap_or(&project.root);
        let whole = filters
            .iter()
            .filter_map(Filter::folder)
            .chain(filters.is_empty().then_some(here));
        for folder in whole {
            let mut found = self.contents(folder, Reach::AllBelow)?;
            grouping.add_unasked(found.sources)?;
            asked_for.tests.append(&mut found.tests);
            asked_for.roots.append(&mut found.roots);
        }
        // Any variant of a project's task may give answers to a search.
        let wants_peers = selection.purpose == Purpose::Search && project.kind == RootKind::Folders;
        if wants_peers || filters.iter().any(|filter| filter.file().is_none()) {
            grouping.add_unasked(self.contents(here, Reach::OneFolder)?.sources)?;
        }
        // `grader A` beside `A.cpp` must not wait for a walk through all the folders below.
        let is_found = |filter: &Filter| {
            let is_it = |group: &Group| {
                filter.task_pattern() == Some(&group.name.full) && project.kind == RootKind::None
            };
            !matches!(filter, Filter::Name { .. }) || grouping.groups.iter().any(is_it)
        };
        if wants_peers || !filters.iter().all(is_found) {
            grouping.add_unasked(self.contents(here, Reach::AllBelow)?.sources)?;
        }
        for filter in filters {
            let is_full_name = grouping
                .groups
                .iter()
                .any(|group| filter.may_select(&group.name));
            if let Filter::Name { means_alias, .. } = filter {
                *means_alias = !is_full_name;
            }
        }
        Ok((grouping, asked_for))
    }

    /// The tables of judge.toml that name a task by less than its full name, by that full name.
    /// A table may be for a problem whose sources are not in this run, so this may look at them all.
    pub fn tables_by_alias(&self, groups: &[Group]) -> Result<HashMap<String, &'a str>> {
        let config = &self.project.config;
        let in_run = HashSet::<_>::from_iter(groups.iter().map(|group| &*group.name.full));
        let unmatched =
            Vec::from_iter(config.table_names().filter(|table| !in_run.contains(table)));
        if unmatched.is_empty() {
            return Ok(HashMap::new());
        }
        let everything = Selection {
            cancel: self.selection.cancel.clone(),
            ..Selection::default()
        };
        let mut all = Grouping::new(self.project, &everything, self.tasks);
        all.add_unasked(self.contents(&self.project.root, Reach::AllBelow)?.sources)?;
        let addressees = Vec::from_iter(groups.iter().chain(&all.groups).map(|group| {
            Addressee {
                name: &group.name,
                sources: group
                    .sources()
                    .filter(|_| !group.name.aliases.is_empty())
                    .collect(),
            }
        }));
        let is_bound = |table: &&str| !bind_tables(&[table], &addressees).is_empty();
        let bound = bind_tables(&unmatched, &addressees);
        let mut known = BTreeSet::from_iter(addressees.iter().map(|task| &*task.name.full));
        known.extend(bound.values());
        let outdone = Vec::from_iter(
            unmatched
                .iter()
                .copied()
                .filter(|table| !known.contains(table)),
        );
        known.extend(outdone.into_iter().take_while(is_bound));
        config.check_table_names(&known)?;
        Ok(bound)
    }

    fn contents(&self, folder: &Path, reach: Reach) -> Result<Contents> {
        beside::contents(
            folder,
            reach,
            &self.project.config.languages,
            &self.selection.cancel,
        )
    }
}
