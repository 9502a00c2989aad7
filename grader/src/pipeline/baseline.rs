//! Holds a run to an earlier one, and measures again before it blames the code.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::{Entry, Manner, Pipeline};
use crate::judge::baseline::Gate;
use crate::results::{self, Change, Report, SolutionResult, Verdict};
use crate::sys;

/// Noise only ever adds time, so the best of several runs is what the code costs. These pauses
/// before each further run spread them out, so that they outlast a slow spell of the machine.
const PAUSES_MS: [u64; 6] = [0, 0, 100, 200, 400, 800];

pub struct Baseline(Report);

impl Baseline {
    /// Refuses a part of a result, since all that it lacks would pass as new.
    pub fn load(path: &Path, needs_all_cases: bool) -> Result<Self> {
        let (report, file) = (results::load(path)?, path.display());
        ensure!(
            report.complete && !report.interrupted,
            "{file} is from a run that stopped early; a baseline must be a complete result"
        );
        ensure!(
            report.shard.is_none_or(|shard| shard.count == 1),
            "{file} is one shard; merge them all with `grader report --json`, and use that as the baseline"
        );
        ensure!(
            report.all_cases || !needs_all_cases,
            "{file} is from a run with --case; pass the same here, or make a baseline of all cases"
        );
        Ok(Self(report))
    }

    /// What a reader should know about the comparison as a whole.
    pub fn notices(&self, counts_instructions: bool) -> Vec<String> {
        let mut cases = self.0.solutions.iter().flat_map(|solution| &solution.cases);
        let has_counts = cases.any(|case| case.instructions.is_some());
        let counts = match (has_counts, counts_instructions) {
            (false, true) => Some("the baseline has no instruction counts to compare with"),
            (true, false) => {
                Some("the baseline has instruction counts; `--instructions` compares them")
            }
            _ => None,
        };
        let times = (!self.is_from_this_cpu())
            .then_some("the baseline is from another processor, so times are not compared");
        times.into_iter().chain(counts).map(str::to_owned).collect()
    }

    /// The baseline's solutions and cases that are not among `entries`.
    pub fn departures(&self, entries: &[Entry]) -> Vec<Change> {
        let present: HashMap<_, _> = entries
            .iter()
            .map(|entry| (entry.result.full_name(), &entry.result))
            .collect();
        let mut changes = Vec::new();
        for old in &self.0.solutions {
            let gone = |case: Option<&String>| Change {
                solution: old.full_name(),
                case: case.cloned(),
                regression: false,
                message: "no longer there".to_owned(),
            };
            let Some(new) = present.get(&old.full_name()) else {
                changes.push(gone(None));
                continue;
            };
            let kept: HashSet<_> = new.cases.iter().map(|case| &case.name).collect();
            let names = old.cases.iter().map(|case| &case.name);
            changes.extend(
                names
                    .filter(|name| !kept.contains(name))
                    .map(Some)
                    .map(gone),
            );
        }
        changes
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
        let old = baseline.0.solutions.iter();
        let old: HashMap<_, _> = old.map(|old| (old.full_name(), old)).collect();
        let review =
            |new: &SolutionResult| gate.differences(old.get(&new.full_name()).copied(), new);

        let mut best: Vec<_> = entries.iter().map(|entry| entry.result.clone()).collect();
        let mut found: Vec<_> = best.iter().map(review).collect();
        for pause in PAUSES_MS {
            if found.iter().all(|found| found.suspects.is_empty()) {
                break;
            }
            std::thread::sleep(Duration::from_millis(pause));
            for ((entry, best), found) in entries.iter().zip(&mut best).zip(&mut found) {
                if !found.suspects.is_empty() {
                    self.measure_again(entry, &found.suspects, best)?;
                    *found = review(best);
                }
            }
        }
        Ok(found.into_iter().flat_map(|found| found.changes).collect())
    }

    /// Runs the cases with these numbers alone, and keeps the lower figures.
    fn measure_again(
        &self,
        entry: &Entry,
        numbers: &[usize],
        best: &mut SolutionResult,
    ) -> Result<()> {
        let Some(contestant) = &entry.contestant else {
            return Ok(());
        };
        let cases = best.cases.iter_mut();
        for result in cases.filter(|case| numbers.binary_search(&case.number).is_ok()) {
            let case = &entry.task.cases[result.number - 1];
            let attempt = contestant.attempt(&mut self.worker(), case, Manner::default())?;
            let again = attempt.result(case, result.number);
            if again.verdict == Verdict::Accepted {
                result.cpu_ms = result.cpu_ms.zip(again.cpu_ms).map(|(a, b)| a.min(b));
                result.memory_kb = result.memory_kb.min(again.memory_kb);
            }
        }
        Ok(())
    }
}
