//! The `groups` of a task's table.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::Deserialize;
use toml::Spanned;

use super::Document;
use super::values::Group;
use crate::base::terms::{CaseNames, Scoring, Subtask};
use crate::base::text::{printable_line, suggest};
use crate::model::plan::Case;

#[derive(Default, Deserialize)]
pub(super) struct Groups(BTreeMap<Spanned<String>, Group>);

impl Groups {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn scoring(&self, document: &Document) -> Result<Option<Scoring>> {
        let (keys, subtasks): (Vec<_>, Vec<_>) = self.in_file_order().unzip();
        let names = || subtasks.iter().map(|subtask| subtask.name.as_str());
        for (key, subtask) in keys.iter().zip(&subtasks) {
            let mut needed = subtask.depends_on.iter();
            if let Some(unknown) = needed.find(|name| !self.0.contains_key(name.as_str())) {
                let (shown, advice) = (printable_line(unknown), suggest(unknown, names()));
                let defect = format!("there is no group `{shown}`{advice}");
                return Err(document.error(key.span(), &defect));
            }
        }
        if let Err(place) = Subtask::in_order(&subtasks) {
            let defect = "this group depends on itself, directly or through others";
            return Err(document.error(keys[place].span(), defect));
        }
        Ok((!subtasks.is_empty()).then_some(Scoring::Subtasks(subtasks)))
    }

    /// A pattern that finds nothing is a slip, which would change the score.
    pub fn check(&self, cases: &[Case], document: &Document) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        let names = CaseNames::new(cases.iter().map(|case| case.name.as_str()));
        for (key, subtask) in self.in_file_order() {
            let mut patterns = subtask.patterns().iter();
            if let Some(idle) = patterns.find(|pattern| names.find(pattern).is_empty()) {
                let advice = suggest(idle, BTreeSet::from_iter(names.names()));
                let shown = printable_line(idle);
                let defect = format!("no case or folder of cases matches `{shown}`{advice}");
                return Err(document.error(key.span(), &defect));
            }
        }
        Ok(())
    }

    fn in_file_order(&self) -> impl Iterator<Item = (&Spanned<String>, Subtask)> {
        let mut groups = Vec::from_iter(&self.0);
        groups.sort_by_key(|(key, _)| key.span().start);
        groups.into_iter().map(|(key, Group(subtask))| {
            let name = key.get_ref().clone();
            (
                key,
                Subtask {
                    name,
                    ..subtask.clone()
                },
            )
        })
    }
}
