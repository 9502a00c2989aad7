//! What has been judged already, so that a save costs only the runs that it changes.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use super::affects::{run_fingerprint, solution_fingerprint};
use crate::pipeline::Entry;
use crate::results::{CaseResult, Verdict};

#[derive(Default)]
pub struct Memory {
    /// By each solution's full name.
    solutions: HashMap<String, Record>,
}

#[derive(Default)]
struct Record {
    /// The last result of each case, by name, with a fingerprint of all that went into it.
    results: HashMap<String, (String, CaseResult)>,
    /// The fingerprints of the round under way. They are taken before it runs, since a file may
    /// change meanwhile.
    pending: HashMap<String, String>,
    /// The cases that failed when it last compiled, so that a typo does not lose them.
    failing: HashSet<String>,
    missed_expectation: bool,
}

impl Memory {
    /// Leaves each entry only the cases whose result may differ, and drops the entries with none.
    /// What failed last goes first.
    pub fn narrow(&mut self, entries: &mut Vec<Entry>, saved: &BTreeSet<PathBuf>) {
        entries.retain_mut(|entry| {
            let record = self.solutions.entry(entry.result.full_name()).or_default();
            // Saving a solution asks for a verdict, even if not a byte has changed.
            if saved.contains(entry.solution.source.path()) {
                record.results.clear();
            }
            record.narrow(entry)
        });

        // A task's solutions must stay together, and tasks are in the plan in order.
        let is_failing = |entry: &Entry| self.is_failing(&entry.result.full_name());
        let failing = entries.iter().filter(|entry| is_failing(entry));
        let failing_tasks: HashSet<_> = failing.map(|entry| &entry.task.name).collect();
        entries.sort_by_cached_key(|entry| {
            let task = (
                !failing_tasks.contains(&entry.task.name),
                std::ptr::from_ref(entry.task),
            );
            (task, !is_failing(entry))
        });
    }

    /// Takes in a round that ran to its end.
    pub fn remember(&mut self, entries: &[Entry]) {
        for entry in entries {
            let record = self.solutions.entry(entry.result.full_name()).or_default();
            record.remember(entry);
        }
    }

    pub fn is_failing(&self, solution: &str) -> bool {
        (self.solutions.get(solution)).is_some_and(|record| record.missed_expectation)
    }
}

impl Record {
    /// Fills in the results that still stand. Returns whether anything is left to judge.
    fn narrow(&mut self, entry: &mut Entry) -> bool {
        let (solution, cases) = (solution_fingerprint(entry), &entry.task.cases);
        self.pending = (cases.iter())
            .map(|case| (case.name.clone(), run_fingerprint(&solution, case)))
            .collect();
        let standing = |index: usize| {
            let (fingerprint, result) = self.results.get(&cases[index].name)?;
            (*fingerprint == self.pending[&result.name]).then(|| CaseResult {
                number: index + 1,
                ..result.clone()
            })
        };

        let (mut stale, mut fresh): (Vec<usize>, Vec<usize>) =
            (entry.cases.iter()).partition(|&&index| standing(index).is_none());
        // With a case removed no result changes, but the verdict may. One run brings it up.
        if stale.is_empty() && self.results.len() > fresh.len() {
            stale.extend(fresh.pop());
        }
        stale.sort_by_key(|&index| !self.failing.contains(&cases[index].name));
        entry.result.cases = fresh.into_iter().filter_map(standing).collect();
        entry.cases = stale;
        !entry.cases.is_empty()
    }

    fn remember(&mut self, entry: &Entry) {
        let (cases, did_run) = (&entry.result.cases, entry.contestant.is_some());
        // `--fail-fast` skips cases that are still to be judged.
        let judged = (cases.iter()).filter(|case| !did_run || case.verdict != Verdict::Skipped);
        self.results = judged
            .filter_map(|case| {
                let (name, fingerprint) = self.pending.remove_entry(&case.name)?;
                Some((name, (fingerprint, case.clone())))
            })
            .collect();
        if did_run {
            let failed = cases.iter().filter(|case| case.verdict.is_failure());
            self.failing = failed.map(|case| case.name.clone()).collect();
        }
        self.missed_expectation = !entry.result.as_expected;
    }
}
