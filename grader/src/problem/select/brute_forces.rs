//! Finds the sources that look like brute forces for a task that has no reference.

use std::collections::BTreeSet;

use anyhow::Result;

use super::draft::Draft;
use super::selection::Purpose;
use crate::model::plan::{BruteForce, Solution};
use crate::problem::beside::{is_brute_force_for, is_brute_force_word, without_variant};
use crate::problem::listing::{entries, stem_of};
use crate::problem::solutions::outsiders;

impl Draft<'_> {
    /// Adds those beside a loose source as bystanders. One that bears the problem's name comes first.
    pub fn add_brute_forces(&self, solutions: &mut Vec<Solution>) -> Result<Vec<BruteForce>> {
        let (settings, languages) = (&self.rules.settings, &self.project.config.languages);
        if self.selection.purpose != Purpose::Search
            || !self.project.has_loose_sources()
            || settings.reference.is_some()
            || settings.interactor.is_some()
            || settings.takes_any_answer()
        {
            return Ok(Vec::new());
        }
        let mut found = BTreeSet::new();
        for source in self.group.sources().filter(|source| {
            solutions
                .iter()
                .any(|solution| !solution.is_bystander && solution.source.path() == *source)
        }) {
            let stem = stem_of(source);
            let problem = without_variant(&stem);
            // A brute force under test has no better one to be held to.
            if is_brute_force_for(&stem, problem) {
                continue;
            }
            let beside = source.parent().and_then(|folder| entries(folder).ok());
            for (_, path) in beside.unwrap_or_default() {
                if is_brute_force_for(&stem_of(&path), problem)
                    && path.is_file()
                    && languages.of_file(&path).is_some()
                {
                    found.insert((is_brute_force_word(&stem_of(&path)), path));
                }
            }
        }
        let mut brute_forces = Vec::new();
        for (is_bare, path) in found {
            let known = solutions
                .iter()
                .position(|solution| solution.source.path() == path);
            let place = known.unwrap_or(solutions.len());
            if known.is_none() {
                outsiders::add(solutions, &[path], languages)?;
                solutions[place].is_bystander = true;
            }
            let solution = &solutions[place];
            brute_forces.extend(solution.is_bystander.then(|| BruteForce {
                name: solution.name.clone(),
                names_the_problem: !is_bare,
            }));
        }
        Ok(brute_forces)
    }
}
