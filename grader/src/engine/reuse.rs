//! `--cached`: keeps each run's result under its key, and gives it back while that key holds.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::summary::{FAILURES_WITH_DETAILS, Judged};
use super::{Assignment, CaseKey, Engine, Request};
use crate::base::terms::Verdict;
use crate::model::results::{CaseResult, EffectiveLimits, Note};
use crate::os::lock;
use crate::store::{self, Key};

/// A figure within this factor of its limit, on either side, may fall on the other side next time.
const NEAR: f64 = 1.25;

#[derive(Clone, Serialize, Deserialize)]
struct Saved {
    key: Key,
    result: CaseResult,
    notes: Vec<Note>,
}

/// The kept results of one solution.
pub struct Reuse {
    key: Option<Key>,
    case_keys: Arc<[Option<CaseKey>]>,
    /// By the case's name, so that a changed case replaces its old result.
    saved: HashMap<String, Saved>,
    /// For each of the assigned cases, whether its saved result stands.
    stands: Vec<bool>,
    /// Nothing is left to run.
    pub is_whole: bool,
    fresh: Mutex<Vec<Saved>>,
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
        let (mut case_keys, mut work) = (HashMap::new(), Vec::new());
        for assignment in &request.assignments {
            let task = assignment.task;
            if !case_keys.contains_key(&task.name) {
                case_keys.insert(&task.name, Arc::from(self.case_keys(task)?));
            }
            work.push((assignment, Arc::clone(&case_keys[&task.name])));
        }
        let mut found = self.pool.map(&work, |_, (own, case_keys)| {
            Ok(self.look_up(
                request,
                own,
                self.known_key(own.task, own.solution),
                case_keys,
            ))
        })?;
        let unfinished = request
            .assignments
            .iter()
            .zip(&found)
            .filter(|(_, own)| !own.is_whole);
        self.build(unfinished.map(|(assignment, _)| assignment))?;
        // A build gives a key to a solution that had none, and it may be an earlier one's.
        for ((own, case_keys), reuse) in
            work.iter().zip(&mut found).filter(|(_, own)| !own.is_whole)
        {
            *reuse = self.look_up(
                request,
                own,
                self.built_key(own.task, own.solution),
                case_keys,
            );
        }
        Ok(found)
    }

    /// Saves the new results, but for those whose files changed while they ran.
    pub(super) fn save_results(&self, assignments: &[Assignment], found: Vec<Reuse>) -> Result<()> {
        let mut case_keys = HashMap::new();
        for (assignment, mut reuse) in assignments.iter().zip(found) {
            let Assignment { task, solution, .. } = *assignment;
            let fresh = std::mem::take(&mut *lock(&reuse.fresh));
            let Some(key) = (reuse.key)
                .filter(|&key| !fresh.is_empty() && self.known_key(task, solution) == Some(key))
            else {
                continue;
            };
            if !case_keys.contains_key(&task.name) {
                case_keys.insert(&task.name, self.case_keys(task)?);
            }
            let limits = self.effective_limits(task, solution);
            for own in fresh {
                let now = case_keys[&task.name][own.result.number - 1];
                reuse.saved.remove(&own.result.name);
                if now.is_some_and(|now| now.whole == own.key)
                    && self.would_repeat(&own.result, &limits)
                {
                    reuse.saved.insert(own.result.name.clone(), own);
                }
            }
            let folder = self.results_folder(assignment);
            if (self
                .builder
                .workspace
                .keep_for(solution.source.path(), &folder))
            .is_ok()
            {
                store::save(&folder.join(key.to_string()), &(key, reuse.saved));
            }
        }
        Ok(())
    }

    fn look_up(
        &self,
        request: &Request,
        assignment: &Assignment,
        key: Option<Key>,
        case_keys: &Arc<[Option<CaseKey>]>,
    ) -> Reuse {
        let record =
            key.and_then(|key| store::load(&self.results_folder(assignment).join(key.to_string())));
        let record = record.filter(|(own, _): &(Key, _)| Some(*own) == key);
        let mut saved: HashMap<String, Saved> = record.unwrap_or_default().1;
        for details in saved
            .values_mut()
            .filter_map(|own| own.result.details.as_mut())
        {
            // The output may since have been replaced by that of another version.
            (details.output_path, details.stderr_path) = (None, None);
        }
        let (mut stands, mut failures) = (Vec::new(), 0);
        let (mut is_whole, mut has_ended) = (true, false);
        for &index in &assignment.cases {
            let own = saved.get(&assignment.task.cases[index].name);
            let result = own
                .filter(|own| case_keys[index].is_some_and(|case| case.whole == own.key))
                .map(|own| &own.result);
            // A failure may have become one of the first, which get details.
            let lacks_details = |own: &CaseResult| {
                own.verdict.is_failure()
                    && own.details.is_none()
                    && failures < FAILURES_WITH_DETAILS
            };
            let result = result.filter(|own| !lacks_details(own));
            is_whole &= result.is_some() || has_ended;
            has_ended |= request.first_failure && result.is_some_and(|own| assignment.ends_at(own));
            failures += usize::from(result.is_some_and(|own| own.verdict.is_failure()));
            stands.push(result.is_some());
        }
        Reuse {
            key,
            case_keys: Arc::clone(case_keys),
            saved,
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
    /// `place` is among the assigned cases, and `number` among the task's.
    pub fn find(&self, place: usize, name: &str, number: usize) -> Option<Judged> {
        let own = self.saved.get(name).filter(|_| self.stands[place])?;
        let result = CaseResult {
            number,
            cached: true,
            ..own.result.clone()
        };
        Some(Judged {
            notes: own.notes.clone(),
            ..result.into()
        })
    }

    pub fn offer(&self, result: &CaseResult, notes: &[Note]) {
        let is_new = !result.cached && result.verdict != Verdict::Skipped;
        if let Some(case) = self.case_keys[result.number - 1].filter(|_| is_new) {
            let mut result = result.clone();
            // Only `-v` gives a pass details, and the next run may be without it.
            result.details.take_if(|_| !result.verdict.is_failure());
            lock(&self.fresh).push(Saved {
                key: case.whole,
                result,
                notes: notes.to_vec(),
            });
        }
    }
}
