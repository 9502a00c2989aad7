//! What has been judged already, so that a save costs only the runs that it changes.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use crate::base::terms::Verdict;
use crate::engine::{Assignment, Engine, ResultCache, RunKeys};
use crate::model::results::{CaseResult, Report, SolutionResult};
use crate::store::Key;

#[derive(Default)]
pub struct Memory {
    /// By each solution's full name.
    solutions: HashMap<String, History>,
}

#[derive(Default)]
struct History {
    results: ResultCache,
    /// The keys of the round under way.
    keys: RunKeys,
    /// The cases that failed when the solution last compiled, so that a typo does not lose them.
    failing: HashSet<String>,
    missed_expectation: bool,
    did_not_compile: bool,
}

impl Memory {
    /// Leaves each assignment only the cases whose result may differ, and drops those with none.
    /// What failed last goes first.
    pub fn narrow(
        &mut self,
        engine: &Engine,
        assignments: &mut Vec<Assignment>,
        saved: &BTreeSet<PathBuf>,
    ) -> Result<()> {
        let mut tasks = Vec::new();
        for of_task in assignments.chunk_by_mut(Assignment::shares_task_with) {
            let cases = engine.case_keys(of_task[0].task)?;
            for assignment in &mut *of_task {
                let history = self.solutions.entry(assignment.full_name()).or_default();
                // Saving a solution asks for a verdict, even if not a byte has changed.
                if saved.contains(assignment.solution.source.path()) {
                    history.results = ResultCache::default();
                }
                let Assignment { task, solution, .. } = *assignment;
                // A solution is reported only if it runs, so what sums its runs up must count too.
                let summed = |key| Key::of((key, &solution.expectation, &task.scoring));
                history.keys = RunKeys {
                    solution: engine.built_key(task, solution).map(summed),
                    cases: Arc::clone(&cases),
                };
                history.narrow(assignment);
            }
            let is_failing = |assignment: &Assignment| {
                !assignment.cases.is_empty() && self.is_failing(&assignment.full_name())
            };
            tasks.push((
                &of_task[0].task.name,
                (!of_task.iter().any(is_failing), tasks.len()),
            ));
        }
        assignments.retain(|assignment| !assignment.cases.is_empty());
        let ranks: HashMap<_, _> = tasks.into_iter().collect();
        assignments.sort_by_cached_key(|assignment| {
            (
                ranks[&assignment.task.name],
                !self.is_failing(&assignment.full_name()),
            )
        });
        Ok(())
    }

    /// Takes in a round that ran to its end.
    pub fn remember(&mut self, report: &Report) {
        for solution in &report.solutions {
            let history = self.solutions.entry(solution.full_name()).or_default();
            history.remember(solution);
        }
    }

    pub fn is_failing(&self, solution: &str) -> bool {
        (self.solutions.get(solution)).is_some_and(|history| history.missed_expectation)
    }

    pub fn did_not_compile(&self, assignment: &Assignment) -> bool {
        (self.solutions.get(&assignment.full_name())).is_some_and(|history| history.did_not_compile)
    }
}

impl History {
    fn narrow(&mut self, assignment: &mut Assignment) {
        let task = assignment.task;
        let standing = |index: usize| {
            let run = self.results.get(&self.keys, task, index)?;
            Some(CaseResult {
                number: index + 1,
                ..run.result.clone()
            })
        };

        let (mut stale, mut fresh): (Vec<usize>, Vec<usize>) =
            (assignment.cases.iter()).partition(|&&index| standing(index).is_none());
        // With a case removed no result changes, but the verdict may. Running one case gets the
        // solution reported again.
        if stale.is_empty() && self.results.count() > fresh.len() {
            stale.extend(fresh.pop());
        }
        stale.sort_by_key(|&index| !self.failing.contains(&task.cases[index].name));
        assignment.known = fresh.into_iter().filter_map(standing).collect();
        assignment.cases = stale;
    }

    fn remember(&mut self, solution: &SolutionResult) {
        let (cases, did_run) = (solution.cases.iter(), solution.why_not_run.is_none());
        // A run that stops early skips cases that are still to be judged.
        let judged = (cases.clone()).filter(|case| !did_run || case.verdict != Verdict::Skipped);
        self.results = ResultCache::default();
        judged.for_each(|case| self.results.insert(&self.keys, case.clone(), Vec::new()));
        if did_run {
            let failed = cases.filter(|case| case.verdict.is_failure());
            self.failing = failed.map(|case| case.name.clone()).collect();
        }
        self.missed_expectation = !solution.as_expected;
        self.did_not_compile = solution.verdict == Verdict::CompileError;
    }
}
