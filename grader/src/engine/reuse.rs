//! `--cached`: keeps each run's result under its key, and gives it back while that key holds.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use anyhow::Result;

use super::Engine;
use super::assignment::{Assignment, Request};
use super::judged::{FAILURES_WITH_DETAILS, Judged};
use super::result_cache::{ResultCache, RunKeys};
use crate::base::terms::Verdict;
use crate::model::results::{CaseResult, EffectiveLimits, Note};
use crate::os::lock;
use crate::store::{self, Key};

/// A figure within this factor of its limit, on either side, may fall on the other side next time.
const NEAR: f64 = 1.25;

/// The kept results of one solution.
pub struct Reuse {
    keys: RunKeys,
    cache: ResultCache,
    /// For each of the assigned cases, whether its saved result stands.
    stands: Vec<bool>,
    /// Nothing is left to run.
    pub is_whole: bool,
    fresh: Mutex<Vec<(CaseResult, Vec<Note>)>>,
}

impl Engine<'_> {
    /// The assignments that have cases to run, as against reuse.
    pub fn not_wholly_reused<'r>(&self, request: &'r Request) -> Result<Vec<&'r Assignment<'r>>> {
        let mut assignments = Vec::from_iter(&request.assignments);
        if self.options.cached {
            let mut found = self.reuse_or_build(request)?.into_iter();
            assignments.retain(|_| found.next().is_some_and(|reuse| !reuse.is_whole));
        }
        Ok(assignments)
    }

    /// Finds what can be reused, and builds only what the other runs need.
    pub(super) fn reuse_or_build(&self, request: &Request) -> Result<Vec<Reuse>> {
        let mut work = Vec::new();
        for of_task in request.assignments.chunk_by(Assignment::shares_task_with) {
            let cases = self.case_keys(of_task[0].task)?;
            work.extend(
                of_task
                    .iter()
                    .map(|assignment| (assignment, Arc::clone(&cases))),
            );
        }
        let mut found = self.pool.map(&work, |_, (assignment, cases)| {
            let keys = RunKeys {
                solution: self.known_key(assignment.task, assignment.solution),
                cases: Arc::clone(cases),
            };
            Ok(self.look_up(request, assignment, keys))
        })?;
        let mut unfinished = Vec::from_iter(request.assignments.iter().zip(&mut found));
        unfinished.retain(|(_, reuse)| !reuse.is_whole);
        self.build(unfinished.iter().map(|&(assignment, _)| assignment))?;
        // A build gives a key to a solution that had none, and an earlier version may have had it too.
        for (assignment, reuse) in unfinished {
            let keys = RunKeys {
                solution: self.built_key(assignment.task, assignment.solution),
                cases: Arc::clone(&reuse.keys.cases),
            };
            *reuse = self.look_up(request, assignment, keys);
        }
        Ok(found)
    }

    /// Saves the new results, except those whose files changed while they ran.
    pub(super) fn save_results(&self, assignments: &[Assignment], found: Vec<Reuse>) -> Result<()> {
        let mut case_keys = HashMap::new();
        for (assignment, mut reuse) in assignments.iter().zip(found) {
            let Assignment { task, solution, .. } = *assignment;
            let fresh = std::mem::take(&mut *lock(&reuse.fresh));
            let Some(key) = (reuse.keys.solution)
                .filter(|&key| !fresh.is_empty() && self.known_key(task, solution) == Some(key))
            else {
                continue;
            };
            if !case_keys.contains_key(&task.name) {
                case_keys.insert(&task.name, self.case_keys(task)?);
            }
            let limits = self.effective_limits(task, solution);
            for (result, notes) in fresh {
                let index = result.number - 1;
                let is_unchanged = case_keys[&task.name][index] == reuse.keys.cases[index];
                match is_unchanged && self.would_repeat(&result, &limits) {
                    true => reuse.cache.insert(&reuse.keys, result, notes),
                    false => reuse.cache.remove(&result.name),
                }
            }
            let (workspace, folder) = (self.builder.workspace, self.results_folder(assignment));
            if workspace.keep_for(solution.source.path(), &folder).is_ok() {
                store::save(&folder.join(key.to_string()), &reuse.cache);
            }
        }
        Ok(())
    }

    fn look_up(&self, request: &Request, assignment: &Assignment, keys: RunKeys) -> Reuse {
        let folder = self.results_folder(assignment);
        self.builder.workspace.note_used(&folder);
        let load = |key: Key| store::load(&folder.join(key.to_string()));
        let cache: ResultCache = keys.solution.and_then(load).unwrap_or_default();
        let (mut stands, mut failures) = (Vec::new(), 0);
        let (mut is_whole, mut has_ended) = (true, false);
        for &index in &assignment.cases {
            // A failure may have become one of the first, which get details.
            let lacks_details = |result: &CaseResult| {
                result.verdict.is_failure()
                    && result.details.is_none()
                    && failures < FAILURES_WITH_DETAILS
            };
            let result = (cache.get(&keys, assignment.task, index))
                .map(|run| &run.result)
                .filter(|result| !lacks_details(result));
            is_whole &= result.is_some() || has_ended;
            has_ended |=
                request.first_failure && result.is_some_and(|case| assignment.ends_at(case));
            failures += usize::from(result.is_some_and(|case| case.verdict.is_failure()));
            stands.push(result.is_some());
        }
        Reuse {
            keys,
            cache,
            stands,
            is_whole,
            fresh: Mutex::default(),
        }
    }

    fn would_repeat(&self, result: &CaseResult, limits: &EffectiveLimits) -> bool {
        let shares = [
            result.cpu_ms.map(|ms| ms / limits.time_ms),
            result.wall_ms.map(|ms| ms / limits.wall_ms),
            (result.memory_kb).map(|kb| kb as f64 / limits.memory_kb as f64),
        ];
        let is_near = |share: f64| (1.0 / NEAR..NEAR).contains(&share);
        // A run that was stopped shows only how soon the grader looked, and not how long it needed.
        let was_stopped = result.verdict == Verdict::TimeLimit && self.options.overtime < NEAR;
        let lacks_count = self.options.instructions
            && result.verdict == Verdict::Accepted
            && result.instructions.is_none();
        Verdict::OF_A_RUN.contains(&result.verdict)
            && !shares.into_iter().flatten().any(is_near)
            && !(was_stopped || lacks_count || result.rerun_alone)
    }

    fn results_folder(&self, assignment: &Assignment) -> PathBuf {
        let workspace = self.builder.workspace;
        let source = Key::of_path(workspace.portable(assignment.solution.source.path()));
        let name = Key::of((assignment.full_name(), source));
        workspace.folder().join(format!("results/{name}"))
    }
}

impl Reuse {
    /// `place` is among the assigned cases.
    pub fn find(&self, assignment: &Assignment, place: usize) -> Option<Judged> {
        let index = assignment.cases[place];
        let run = self.cache.get(&self.keys, assignment.task, index);
        let run = run.filter(|_| self.stands[place])?;
        let result = CaseResult {
            number: index + 1,
            cached: true,
            ..run.result.clone()
        };
        Some(Judged {
            notes: run.notes.clone(),
            ..result.into()
        })
    }

    pub fn offer(&self, result: &CaseResult, notes: &[Note]) {
        if result.cached || result.verdict == Verdict::Skipped {
            return;
        }
        let mut result = result.clone();
        // Only `-v` gives a pass details, and the next run may be without it.
        result.details.take_if(|_| !result.verdict.is_failure());
        if let Some(details) = &mut result.details {
            // By the next run, these files may hold the output of another version.
            (details.output_path, details.stderr_path) = (None, None);
        }
        lock(&self.fresh).push((result, notes.to_vec()));
    }
}
