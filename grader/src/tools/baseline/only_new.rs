//! Marks the failures that the baseline already has, for `--only-new`.

use std::collections::{HashMap, HashSet};

use super::{Baseline, Counterparts};
use crate::base::terms::Verdict;
use crate::engine::judge;
use crate::model::results::{CaseResult, Report, SolutionResult};

impl Baseline {
    pub fn mark_known_failures(&self, report: &mut Report) {
        let earlier = Counterparts::new(&self.0);
        for solution in &mut report.solutions {
            if let Some(old) = earlier.of(solution).filter(|old| !old.as_expected) {
                mark(old, solution);
                // An earlier release saved no shortfalls.
                let (mut old, Self(saved)) = (old.clone(), self);
                let is_waived = saved.failures_waived || old.failures_waived;
                judge::conclude(&mut old, is_waived, saved.all_cases);
                solution.shortfalls_in_baseline = Some(old.shortfalls);
            }
        }
    }
}

/// A failure is known if the same verdict was given on the same input and answer. The case may
/// have been renamed, but a copy beside it is a new case.
fn mark(old: &SolutionResult, new: &mut SolutionResult) {
    let mut failures_by_hash = HashMap::<_, Vec<_>>::new();
    for case in old.cases.iter().filter(|case| old.is_forbidden(case)) {
        failures_by_hash.entry(&case.hash).or_default().push(case);
    }
    let names = HashSet::<_>::from_iter(new.cases.iter().map(|case| &case.name));
    let is_known = |case: &CaseResult| match case.verdict {
        Verdict::JudgeError => false,
        // A build that fails does so whatever the cases are.
        Verdict::CompileError => old.verdict == Verdict::CompileError,
        verdict => (failures_by_hash.get(&case.hash).into_iter().flatten()).any(|before| {
            before.verdict == verdict && (before.name == case.name || !names.contains(&before.name))
        }),
    };
    let marks = (new.cases.iter()).map(|case| new.is_forbidden(case) && is_known(case));
    let marks = Vec::from_iter(marks);
    for (case, is_known) in new.cases.iter_mut().zip(marks) {
        case.in_baseline = is_known;
    }
}
