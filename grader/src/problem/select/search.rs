//! Finds the groups of sources that a command may mean, looking no further than it must.

use std::path::Path;

use anyhow::Result;

use super::filter::Filter;
use super::filters::Filters;
use super::grouping::{Group, Grouping};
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
    pub fn groups(&self, filters: &mut Filters) -> Result<(Grouping<'a>, Contents)> {
        let (project, selection) = (self.project, self.selection);
        let mut grouping = Grouping::new(project, selection, self.tasks);
        grouping.add_files(&filters.files())?;
        if !selection.looks_for_sources(project) {
            return Ok((grouping, Contents::default()));
        }
        let walked = self.add_whole_folders(filters.all(), &mut grouping)?;
        self.add_what_names_may_mean(filters.all(), &mut grouping)?;
        let groups = &grouping.groups;
        filters.allow_aliases_unless(|filter| {
            groups.iter().any(|group| filter.may_select(&group.name))
        });
        Ok((grouping, walked))
    }

    /// The groups of all the sources below the root, whatever the command line says.
    pub fn all_groups(&self) -> Result<Vec<Group>> {
        let everything = Selection {
            cancel: self.selection.cancel.clone(),
            ..Selection::default()
        };
        let mut grouping = Grouping::new(self.project, &everything, self.tasks);
        grouping.add_unasked(self.contents(&self.project.root, Reach::AllBelow)?.sources)?;
        Ok(grouping.groups)
    }

    /// Walks the folders that the filters name, or the current folder if there is no filter.
    fn add_whole_folders(&self, filters: &[Filter], grouping: &mut Grouping) -> Result<Contents> {
        let (here, mut walked) = (self.project.here(), Contents::default());
        let folders = filters.iter().filter_map(Filter::folder);
        for folder in folders.chain(filters.is_empty().then_some(&*here)) {
            let found = self.contents(folder, Reach::AllBelow)?;
            grouping.add_unasked(found.sources)?;
            walked.tests.extend(found.tests);
            walked.roots.extend(found.roots);
        }
        Ok(walked)
    }

    /// Adds the sources in the current folder, and then those below it if a name may mean one of them.
    fn add_what_names_may_mean(&self, filters: &[Filter], grouping: &mut Grouping) -> Result<()> {
        let (here, root_kind) = (self.project.here(), self.project.kind);
        // Any variant of a project's task may give answers to a search.
        let wants_peers =
            self.selection.purpose == Purpose::Search && root_kind == RootKind::Folders;
        if wants_peers || filters.iter().any(|filter| filter.file().is_none()) {
            grouping.add_unasked(self.contents(&here, Reach::OneFolder)?.sources)?;
        }
        // `grader A` beside `A.cpp` must not wait for a walk through all the folders below.
        let is_found = |filter: &Filter| {
            let is_named = |group: &Group| filter.task_pattern() == Some(&group.name.full);
            root_kind == RootKind::None && grouping.groups.iter().any(is_named)
        };
        let mut names = filters
            .iter()
            .filter(|filter| matches!(filter, Filter::Name { .. }));
        if wants_peers || !names.all(is_found) {
            grouping.add_unasked(self.contents(&here, Reach::AllBelow)?.sources)?;
        }
        Ok(())
    }

    fn contents(&self, folder: &Path, reach: Reach) -> Result<Contents> {
        let languages = &self.project.config.languages;
        beside::contents(folder, reach, languages, &self.selection.cancel)
    }
}
