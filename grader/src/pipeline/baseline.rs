//! Holds a run to an earlier one, and measures again before it blames the code.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;

use super::{Entry, Manner, Pipeline};
use crate::judge::baseline::Gate;
use crate::results::{self, Change, Report, Verdict};
use crate::sys;

/// Noise only ever adds time, so the best of several runs is what the code costs.
const SECOND_CHANCES: usize = 6;

pub struct Baseline(Report);

impl Baseline {
    pub fn load(path: &Path) -> Result<Self> {
        results::load(path).map(Self)
    }

    /// What a reader should know about the comparison as a whole.
    pub fn notices(&self, counts_instructions: bool) -> Vec<String> {
        let has_counts = self
            .0
            .solutions
            .iter()
            .flat_map(|solution| &solution.cases)
            .any(|case| case.instructions.is_some());
        let notices = [
            (
                !self.is_from_this_cpu(),
                "the baseline is from another processor, so times are not compared",
            ),
            (
                counts_instructions && !has_counts,
                "the baseline has no instruction counts to compare with",
            ),
            (
                !counts_instructions && has_counts,
                "the baseline has instruction counts; `--instructions` compares them",
            ),
        ];
        notices
            .into_iter()
            .filter(|notice| notice.0)
            .map(|notice| notice.1.to_owned())
            .collect()
    }

    /// The baseline's solutions that are not among `entries`.
    pub fn departures(&self, entries: &[Entry]) -> Vec<Change> {
        let present: std::collections::HashSet<_> = entries
            .iter()
            .map(|entry| entry.result.full_name())
            .collect();
        let gone = self
            .0
            .solutions
            .iter()
            .map(|solution| solution.full_name())
            .filter(|name| !present.contains(name));
        gone.map(|solution| Change {
            solution,
            case: None,
            regression: false,
            message: "no longer there".to_owned(),
        })
        .collect()
    }

    fn is_from_this_cpu(&self) -> bool {
        self.0.machine.cpu == sys::cpu_model()
    }
}

impl Pipeline<'_> {
    pub fn changes(&self, baseline: &Baseline, entries: &[Entry]) -> Result<Vec<Change>> {
        let gate = Gate {
            thresholds: self.project.config.thresholds,
            compares_time: baseline.is_from_this_cpu(),
        };
        let old: HashMap<_, _> = baseline
            .0
            .solutions
            .iter()
            .map(|solution| (solution.full_name(), solution))
            .collect();
        let mut changes = Vec::new();
        for entry in entries {
            let old = old.get(&entry.result.full_name()).copied();
            let mut best = entry.result.clone();
            let mut differences = gate.differences(old, &best);
            for contestant in entry.contestant.iter().cycle().take(SECOND_CHANCES) {
                let suspects = best
                    .cases
                    .iter_mut()
                    .filter(|case| differences.suspects.binary_search(&case.number).is_ok());
                for result in suspects {
                    let case = &entry.task.cases[result.number - 1];
                    let again = contestant
                        .attempt(&mut self.worker(), case, Manner::default())?
                        .result(case, result.number);
                    if again.verdict == Verdict::Accepted {
                        result.cpu_ms = result.cpu_ms.zip(again.cpu_ms).map(|(a, b)| a.min(b));
                        result.memory_kb = result.memory_kb.min(again.memory_kb);
                    }
                }
                if !differences.suspects.is_empty() {
                    differences = gate.differences(old, &best);
                }
            }
            changes.extend(differences.changes);
        }
        Ok(changes)
    }
}
