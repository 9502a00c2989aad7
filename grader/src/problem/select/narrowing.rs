//! Keeps the cases that `--case` selects.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use crate::base::terms::{Scoring, Subtask, covers};
use crate::base::text::suggest;
use crate::model::plan::Case;

/// What `--case` keeps, over all the tasks.
pub struct Narrowing<'a> {
    patterns: &'a [String],
    /// The names of all the cases and groups, whether they are kept or not.
    names: BTreeSet<String>,
}

impl<'a> Narrowing<'a> {
    pub fn new(patterns: &'a [String]) -> Self {
        let names = BTreeSet::new();
        Self { patterns, names }
    }

    /// `None` if there are patterns, and no case is left.
    pub fn apply(&mut self, mut cases: Vec<Case>, scoring: Option<&Scoring>) -> Option<Vec<Case>> {
        if self.patterns.is_empty() {
            return Some(cases);
        }
        let groups = match scoring {
            Some(Scoring::Subtasks(groups)) => &groups[..],
            _ => &[],
        };
        self.names
            .extend(cases.iter().map(|case| case.name.clone()));
        self.names
            .extend(groups.iter().map(|group| group.name.clone()));
        let mut patterns = Vec::from_iter(self.patterns);
        // A report reruns one case by its name, so a case wins over a group of that name.
        for pattern in self.patterns {
            if !cases.iter().any(|case| selects(pattern, &case.name)) {
                let named = groups.iter().filter(|group| selects(pattern, &group.name));
                patterns.extend(named.flat_map(Subtask::patterns));
            }
        }
        cases.retain(|case| patterns.iter().any(|pattern| selects(pattern, &case.name)));
        (!cases.is_empty()).then_some(cases)
    }

    pub fn check_patterns(&self) -> Result<()> {
        let names = || self.names.iter().map(String::as_str);
        match self
            .patterns
            .iter()
            .find(|pattern| !names().any(|name| selects(pattern, name)))
        {
            Some(idle) => bail!("no case matches `{idle}`{}", suggest(idle, names())),
            None => Ok(()),
        }
    }
}

/// A Kattis package's cases may be given by their path.
fn selects(pattern: &str, case: &str) -> bool {
    covers(pattern, case)
        || pattern
            .strip_prefix("data/")
            .is_some_and(|below| covers(below, case))
}
