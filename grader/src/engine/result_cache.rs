//! One solution's results, each of which stands while its keys hold. `--cached` keeps them on
//! disk, and `--watch` in memory.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::keys::CaseKey;
use crate::model::plan::Task;
use crate::model::results::{CaseResult, Note};
use crate::store::Key;

/// The keys of a solution and of its task's cases. They are taken before the solution runs, since a
/// file may change meanwhile.
#[derive(Default)]
pub struct RunKeys {
    pub solution: Option<Key>,
    pub cases: Arc<[Option<CaseKey>]>,
}

/// By the case's name, so that a changed case replaces its old result.
#[derive(Default, Serialize, Deserialize)]
pub struct ResultCache(HashMap<String, CachedRun>);

#[derive(Clone, Serialize, Deserialize)]
pub struct CachedRun {
    keys: [Key; 2],
    pub result: CaseResult,
    pub notes: Vec<Note>,
}

impl RunKeys {
    /// The keys of the run on the task's case at `index`.
    pub fn of_run(&self, index: usize) -> Option<[Key; 2]> {
        Some([self.solution?, self.cases[index]?.whole])
    }
}

impl ResultCache {
    /// The run on the task's case at `index`, if it still stands. Its number may be out of date.
    pub fn get(&self, keys: &RunKeys, task: &Task, index: usize) -> Option<&CachedRun> {
        let run = self.0.get(&task.cases[index].name)?;
        (keys.of_run(index)? == run.keys).then_some(run)
    }

    pub fn insert(&mut self, keys: &RunKeys, result: CaseResult, notes: Vec<Note>) {
        if let Some(keys) = keys.of_run(result.number - 1) {
            let name = result.name.clone();
            self.0.insert(
                name,
                CachedRun {
                    keys,
                    result,
                    notes,
                },
            );
        }
    }

    pub fn remove(&mut self, case: &str) {
        self.0.remove(case);
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }
}
