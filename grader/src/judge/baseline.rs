//! What has changed since an earlier result, and which changes fail the gate.

use std::collections::HashMap;

use crate::config::Thresholds;
use crate::results::{CaseResult, Change, SolutionResult, Verdict};

/// Growth below these is noise, whatever share of a small figure it is.
const TIME_NOISE_MS: f64 = 5.0;
const LAUNCH_NOISE_MS: f64 = 0.5;
const MEMORY_NOISE_KB: f64 = 1024.0;

pub struct Gate {
    pub thresholds: Thresholds,
    /// Times from another processor say nothing about the code.
    pub compares_time: bool,
}

#[derive(Default)]
pub struct Differences {
    pub changes: Vec<Change>,
    /// The numbers of the cases whose time or memory regressed. Measuring again may clear them.
    pub suspects: Vec<usize>,
}

impl Gate {
    pub fn differences(&self, old: Option<&SolutionResult>, new: &SolutionResult) -> Differences {
        let mut found = Differences::default();
        let mut note = |case: Option<&CaseResult>, regression, message| {
            found.changes.push(Change {
                solution: new.full_name(),
                case: case.map(|case| case.name.clone()),
                regression,
                message,
            });
        };
        let Some(old) = old else {
            note(None, false, "new solution".to_owned());
            return found;
        };
        if new.verdict == Verdict::CompileError && old.verdict != Verdict::CompileError {
            note(None, true, format!("{} became CE", old.verdict));
            return found;
        }
        let old_cases: HashMap<_, _> = old.cases.iter().map(|case| (&case.name, case)).collect();
        let (mut passes, mut unchanged) = (Vec::new(), 0);
        for case in new
            .cases
            .iter()
            .filter(|case| case.verdict != Verdict::Skipped)
        {
            match old_cases
                .get(&case.name)
                .filter(|before| before.verdict != Verdict::Skipped)
            {
                None => note(Some(case), false, "new case".to_owned()),
                Some(before) if before.hash != case.hash => {
                    note(Some(case), false, "the case has changed".to_owned())
                }
                Some(before) => {
                    unchanged += 1;
                    if before.verdict != case.verdict {
                        note(
                            Some(case),
                            self.got_worse(before, case, new),
                            format!("{} became {}", before.verdict, case.verdict),
                        );
                    } else if case.verdict == Verdict::Accepted {
                        passes.push((*before, case));
                    }
                }
            }
        }
        if let (Some(before), Some(now)) = (old.score, new.score)
            && (before - now).abs() > 1e-9
        {
            let same_cases = unchanged == new.cases.len() && unchanged == old.cases.len();
            note(
                None,
                now < before && same_cases && old.scoring == new.scoring,
                format!("score went from {before} to {now}"),
            );
        }

        let mut suspects = Vec::new();
        for &(before, now) in &passes {
            let counts = before
                .instructions
                .zip(now.instructions)
                .map(|(before, now)| (before as f64, now as f64));
            let times = before.cpu_ms.zip(now.cpu_ms).filter(|_| self.compares_time);
            let memory = before
                .memory_kb
                .zip(now.memory_kb)
                .map(|(before, now)| (before as f64, now as f64));
            let costs = [
                (
                    drift(
                        "instructions",
                        "",
                        counts,
                        self.thresholds.instructions,
                        0.0,
                    ),
                    false,
                ),
                (
                    drift("time", " ms", times, self.thresholds.time, TIME_NOISE_MS),
                    true,
                ),
                (
                    drift(
                        "memory",
                        " KB",
                        memory,
                        self.thresholds.memory,
                        MEMORY_NOISE_KB,
                    ),
                    true,
                ),
            ];
            for ((grew, message), is_noisy) in costs
                .into_iter()
                .filter_map(|(drift, is_noisy)| Some((drift?, is_noisy)))
            {
                note(Some(now), grew, message);
                suspects.extend((grew && is_noisy).then_some(now.number));
            }
        }
        // Many short cases can each grow by less than the noise.
        let totals = passes
            .iter()
            .filter_map(|(before, now)| before.cpu_ms.zip(now.cpu_ms))
            .reduce(|a, b| (a.0 + b.0, a.1 + b.1));
        let noise = TIME_NOISE_MS + LAUNCH_NOISE_MS * passes.len() as f64;
        let totals = totals.filter(|_| self.compares_time && suspects.is_empty());
        if let Some((true, message)) =
            drift("total time", " ms", totals, self.thresholds.time, noise)
        {
            note(None, true, message);
            suspects.extend(passes.iter().map(|(_, now)| now.number));
        }
        suspects.dedup();
        Differences { suspects, ..found }
    }

    /// A pass within noise of the time limit may become a permitted TLE with no change in the code.
    fn got_worse(&self, before: &CaseResult, now: &CaseResult, solution: &SolutionResult) -> bool {
        let was_narrow = before
            .cpu_ms
            .is_some_and(|ms| ms * (1.0 + self.thresholds.time) >= solution.limits.time_ms);
        before.verdict == Verdict::Accepted
            && !(now.verdict == Verdict::TimeLimit && was_narrow && solution.as_expected)
    }
}

/// Whether a cost grew, and by how much, if it moved past both its threshold and its noise.
fn drift(
    cost: &str,
    unit: &str,
    figures: Option<(f64, f64)>,
    threshold: f64,
    noise: f64,
) -> Option<(bool, String)> {
    let (before, now) = figures?;
    let (low, high) = (before.min(now), before.max(now));
    (high > low * (1.0 + threshold) && high > low + noise).then(|| {
        let (percent, places) = ((now / before - 1.0) * 100.0, usize::from(unit == " ms"));
        (
            now > before,
            format!("{cost} went from {before:.places$} to {now:.places$}{unit} ({percent:+.1}%)"),
        )
    })
}
