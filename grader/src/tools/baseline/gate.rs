//! What has changed since an earlier result, and which changes fail the gate.

use std::collections::HashMap;

use crate::base::terms::Verdict;
use crate::model::results::{Award, CaseResult, Change, SolutionResult};
use crate::problem::config::Thresholds;

/// Growth below these amounts is noise, however large a share of a small figure it is.
const TIME_NOISE_MS: f64 = 5.0;
const LAUNCH_NOISE_MS: f64 = 0.5;
const MEMORY_NOISE_KB: f64 = 1024.0;
const SCORE_NOISE: f64 = 1e-9;
/// A change is given as a share only of a figure that is this many times its own error.
const ERRORS_FOR_A_SHARE: f64 = 10.0;
/// The least threshold for the time of a source that has not changed, and whose build may have.
const TIME_OF_SAME_SOURCE: f64 = 0.4;

pub struct Gate {
    pub thresholds: Thresholds,
    /// Times from another processor say nothing about the code.
    pub compares_time: bool,
    /// Each release hashes its builds in its own way.
    pub compares_builds: bool,
    /// By how much a time may be off, where the system counts CPU time in steps.
    pub clock_step_ms: f64,
}

/// How much is known to be as it was in the baseline.
#[derive(Clone, Copy, PartialEq)]
enum Sameness {
    /// The program and its limits, so any change in its costs is the machine's doing.
    Build,
    /// The source. The baseline does not tell whether the compiler and the flags are the same too.
    Source,
    /// The source, but not the way in which it is built or run.
    Rebuilt,
    Edited,
}

#[derive(Default)]
pub struct Differences {
    pub changes: Vec<Change>,
    /// The numbers of the cases whose time or memory regressed. Measuring again may clear them.
    pub suspects: Vec<usize>,
}

/// An unchanged case, before and now.
type Pair<'a> = (&'a CaseResult, &'a CaseResult);

struct Cost {
    name: &'static str,
    unit: &'static str,
    places: usize,
    threshold: f64,
    noise: f64,
    /// By how much one figure may be off.
    error: f64,
    of: fn(&CaseResult) -> Option<f64>,
}

/// One solution's comparison with its earlier self.
struct Review<'a> {
    gate: &'a Gate,
    new: &'a SolutionResult,
    found: Differences,
}

impl Gate {
    fn sameness(&self, old: &SolutionResult, new: &SolutionResult) -> Sameness {
        let builds = (old.build_hash.as_ref()).zip(new.build_hash.as_ref());
        match builds.filter(|_| self.compares_builds) {
            _ if old.source_hash != new.source_hash => Sameness::Edited,
            _ if old.limits != new.limits || old.language != new.language => Sameness::Rebuilt,
            Some((old, new)) if old == new => Sameness::Build,
            Some(_) => Sameness::Rebuilt,
            None => Sameness::Source,
        }
    }

    pub fn is_same_build(&self, old: &SolutionResult, new: &SolutionResult) -> bool {
        self.sameness(old, new) == Sameness::Build
    }

    pub fn differences(&self, old: Option<&SolutionResult>, new: &SolutionResult) -> Differences {
        let mut review = Review {
            gate: self,
            new,
            found: Differences::default(),
        };
        match old {
            None => review.note(None, false, "new solution"),
            // A solution that is not built or not run is one change, and not one for each case.
            Some(old)
                if old.verdict != new.verdict
                    && (old.why_not_run.is_some() || new.why_not_run.is_some()) =>
            {
                let message = format!("{} became {}", old.verdict, new.verdict);
                review.note(None, new.verdict == Verdict::CompileError, message);
            }
            Some(old) => {
                let (pairs, sameness) = (review.unchanged_cases(old), self.sameness(old, new));
                review.verdicts(&pairs, sameness);
                review.scores(old, &pairs);
                // A solver spends what time and memory it may, to better its score.
                if sameness != Sameness::Build && new.goal.is_none() {
                    review.costs(&pairs, sameness);
                }
            }
        }
        review.found
    }
}

impl<'a> Review<'a> {
    fn note(&mut self, case: Option<&CaseResult>, regression: bool, message: impl Into<String>) {
        self.found.changes.push(Change {
            solution: self.new.full_name(),
            case: case.map(|case| case.name.clone()),
            regression,
            message: message.into(),
        });
    }

    /// Pairs the cases that have not changed, and records a change for each other case.
    fn unchanged_cases(&mut self, old: &'a SolutionResult) -> Vec<Pair<'a>> {
        let ran = |case: &&CaseResult| case.verdict != Verdict::Skipped;
        let earlier = old.cases.iter().filter(ran);
        let earlier: HashMap<_, _> = earlier.map(|case| (&case.name, case)).collect();
        let mut pairs = Vec::new();
        for now in self.new.cases.iter().filter(ran) {
            match earlier.get(&now.name) {
                None => self.note(Some(now), false, "new case"),
                Some(&before) if before.hash == now.hash => pairs.push((before, now)),
                Some(_) => self.note(Some(now), false, "the case has changed"),
            }
        }
        pairs
    }

    fn verdicts(&mut self, pairs: &[Pair], sameness: Sameness) {
        for &(before, now) in pairs.iter().filter(|(a, b)| a.verdict != b.verdict) {
            // A pass within noise of the limit may become a permitted TLE with no change in the code.
            let reach = (before.cpu_ms.unwrap_or(0.0) + self.gate.clock_step_ms)
                * (1.0 + self.gate.thresholds.time);
            let is_chance = now.verdict == Verdict::TimeLimit
                && (reach >= self.new.limits.time_ms || sameness == Sameness::Build)
                && self.new.as_expected;
            let is_worse = before.verdict == Verdict::Accepted && !is_chance;
            let message = format!("{} became {}", before.verdict, now.verdict);
            self.note(Some(now), is_worse, message);
        }
    }

    fn scores(&mut self, old: &SolutionResult, pairs: &[Pair]) {
        let new = self.new;
        let same_rules = old.scoring == new.scoring;
        let same_cases = pairs.len() == new.cases.len() && pairs.len() == old.cases.len();
        if let Some(totals) = old.score.zip(new.score) {
            self.score(None, totals, same_rules && same_cases);
        }
        // A shard has no total, and a total over other cases proves nothing.
        if !same_cases || new.score.is_none() {
            for &(before, now) in pairs {
                if let (Some(Award::Points(a)), Some(Award::Points(b)))
                | (Some(Award::Share(a)), Some(Award::Share(b))) = (before.award, now.award)
                {
                    self.score(Some(now), (a, b), same_rules);
                }
            }
        }
    }

    fn score(&mut self, case: Option<&CaseResult>, (before, now): (f64, f64), gates: bool) {
        if (before - now).abs() > SCORE_NOISE {
            let message = format!("score went from {before} to {now}");
            self.note(case, gates && now < before, message);
        }
    }

    fn costs(&mut self, pairs: &[Pair], sameness: Sameness) {
        let Gate {
            thresholds,
            compares_time,
            clock_step_ms,
            ..
        } = *self.gate;
        let instructions = Cost {
            name: "instructions",
            unit: "",
            places: 0,
            threshold: thresholds.instructions,
            noise: 0.0,
            error: 0.0,
            of: |case| case.instructions.map(|count| count as f64),
        };
        let memory = Cost {
            name: "memory",
            unit: " KB",
            places: 0,
            threshold: thresholds.memory,
            noise: MEMORY_NOISE_KB,
            error: 0.0,
            of: |case| case.memory_kb.map(|kb| kb as f64),
        };
        let time = Cost {
            name: "time",
            unit: " ms",
            places: 1,
            threshold: match sameness {
                Sameness::Source => thresholds.time.max(TIME_OF_SAME_SOURCE),
                _ => thresholds.time,
            },
            noise: TIME_NOISE_MS,
            error: clock_step_ms,
            of: |case| case.cpu_ms,
        };
        let passed = |pair: &Pair| [pair.0.verdict, pair.1.verdict] == [Verdict::Accepted; 2];
        let passes: Vec<_> = pairs.iter().copied().filter(passed).collect();
        for &pair in &passes {
            let case = Some(pair.1);
            if let Some((grew, message)) = instructions.drift(&[pair]) {
                self.note(case, grew, message);
            }
            let drifts = [
                time.drift(&[pair]).filter(|_| compares_time),
                memory.drift(&[pair]),
            ];
            for (grew, message) in drifts.into_iter().flatten() {
                // When the same code does better, the baseline was measured in a slow moment.
                if grew || sameness == Sameness::Edited {
                    self.note(case, grew, message);
                }
                self.found.suspects.extend(grew.then_some(pair.1.number));
            }
        }
        self.found.suspects.dedup();

        // Many short cases can each grow by less than the noise.
        let total = Cost {
            name: "total time",
            noise: TIME_NOISE_MS + LAUNCH_NOISE_MS * passes.len() as f64,
            ..time
        };
        if compares_time
            && self.found.suspects.is_empty()
            && let Some((true, message)) = total.drift(&passes)
        {
            self.note(None, true, message);
            self.found.suspects = passes.iter().map(|(_, now)| now.number).collect();
        }
    }
}

impl Cost {
    /// Whether the cost's sum grew, and by how much, if the sum moved past both its threshold and
    /// its noise.
    fn drift(&self, pairs: &[Pair]) -> Option<(bool, String)> {
        let figures = pairs
            .iter()
            .filter_map(|(before, now)| (self.of)(before).zip((self.of)(now)));
        let (before, now) = figures.reduce(|a, b| (a.0 + b.0, a.1 + b.1))?;
        // The errors of several figures partly cancel.
        let error = self.error * (pairs.len() as f64).sqrt();
        let (low, high) = (before.min(now) + error, before.max(now) - error);
        (high > low * (1.0 + self.threshold) && high > low + self.noise).then(|| {
            let (name, unit, places) = (self.name, self.unit, self.places);
            let mut message = format!("{name} went from {before:.places$} to {now:.places$}{unit}");
            if before > ERRORS_FOR_A_SHARE * error {
                message += &format!(" ({:+.1}%)", (now / before - 1.0) * 100.0);
            }
            (now > before, message)
        })
    }
}

#[cfg(test)]
mod tests;
