//! The subtasks of judge.toml, and of packages that have the like.

use std::collections::HashSet;

use super::common::{Tally, verdict_of};
use crate::base::terms::{CaseNames, Subtask, SubtaskRule, Verdict};
use crate::model::results::{Award, CaseResult, GroupResult};

pub fn tally(subtasks: &[Subtask], cases: &[CaseResult]) -> Tally {
    let names = CaseNames::new(cases.iter().map(|case| case.name.as_str()));
    let result = |subtask: &Subtask| {
        let members = subtask.members(&names);
        let members = Vec::from_iter(members.into_iter().map(|place| &cases[place]));
        GroupResult {
            name: subtask.name.clone(),
            score: subtask.points * earned(subtask, &members),
            verdict: verdict_of(members),
            max_score: Some(subtask.points),
        }
    };
    let mut groups: Vec<_> = subtasks.iter().map(result).collect();
    let mut failed = HashSet::new();
    // Only a result that was edited by hand can have subtasks that depend on each other in a
    // circle.
    for place in Subtask::in_order(subtasks).unwrap_or_default() {
        let (subtask, group) = (&subtasks[place], &mut groups[place]);
        if subtask.depends_on.iter().any(|name| failed.contains(name)) {
            group.score = 0.0;
            if group.verdict == Verdict::Accepted {
                group.verdict = Verdict::Skipped;
            }
        }
        if group.verdict != Verdict::Accepted {
            failed.insert(&subtask.name);
        }
    }
    Tally {
        verdict: None,
        score: Some(groups.iter().map(|group| group.score).sum()),
        max_score: Some(subtasks.iter().map(|subtask| subtask.points).sum()),
        groups,
    }
}

/// The part of a subtask's points that its cases earn, whatever it depends on.
fn earned(subtask: &Subtask, cases: &[&CaseResult]) -> f64 {
    let shares = cases.iter().map(|case| share(case));
    let least = shares.clone().reduce(f64::min).unwrap_or(0.0);
    let weights = (cases.iter()).map(|case| {
        subtask
            .weights
            .get(&case.name)
            .map_or(1.0, |weight| *weight)
    });
    match (subtask.rule, weights.clone().sum::<f64>()) {
        (SubtaskRule::All, _) => least.floor(),
        (SubtaskRule::Sum, whole) if whole > 0.0 => {
            (shares.zip(weights))
                .map(|(share, weight)| share * weight)
                .sum::<f64>()
                / whole
        }
        _ => least,
    }
}

fn share(case: &CaseResult) -> f64 {
    match (case.verdict, case.award) {
        (_, Some(Award::Share(share) | Award::Points(share))) => share,
        (Verdict::Accepted, None) => 1.0,
        _ => 0.0,
    }
}
