//! Scoring in the 2025-09 Kattis format.

use std::collections::{HashMap, HashSet};

use super::common::{Folders, TOLERANCE, Tally, blame_checker, verdict_of};
use crate::base::terms::{ScoredGroup, SubtaskRule, Verdict, below_data};
use crate::model::results::{Award, CaseResult, GroupResult};

pub fn check_awards(secret: &ScoredGroup, groups: &[ScoredGroup], cases: &mut [CaseResult]) {
    let named: HashMap<_, _> = (holders(secret, groups).iter())
        .map(|group| (group.name.as_str(), group))
        .collect();
    for case in cases {
        let name = below_data(&case.name);
        let mut ends = name.match_indices('/');
        if let Some(group) = ends.find_map(|(end, _)| named.get(&name[..end]))
            && let Err(fault) = points(group, case)
        {
            blame_checker(case, format!("the output validator {fault}"));
        }
    }
}

pub fn tally(secret: &ScoredGroup, groups: &[ScoredGroup], cases: &[CaseResult]) -> Tally {
    let folders = Folders::of(cases);
    let mut failed = HashSet::new();
    if verdict_of(folders.cases("sample")).is_failure() {
        failed.insert("sample");
    }
    let mut results = Vec::new();
    for group in holders(secret, groups) {
        let mut required = secret.require_pass.iter().chain(&group.require_pass);
        let barred = required.any(|name| failed.contains(name.as_str()));
        let verdict = match verdict_of(folders.cases(&group.name)) {
            Verdict::Accepted if barred => Verdict::Skipped,
            verdict => verdict,
        };
        let passed = verdict == Verdict::Accepted;
        if !passed {
            failed.insert(&group.name);
        }
        let scores = (folders.cases(&group.name)).map(|case| points(group, case).unwrap_or(0.0));
        results.push(GroupResult {
            name: group.name.clone(),
            verdict,
            score: if barred {
                0.0
            } else {
                aggregate(group, passed, scores)
            },
            max_score: group.max_score,
        });
    }
    let passed = (results.iter()).all(|group| group.verdict == Verdict::Accepted);
    let scores = results.iter().map(|group| group.score);
    Tally {
        verdict: None,
        score: Some(aggregate(secret, passed, scores)),
        max_score: secret.max_score,
        groups: results,
    }
}

/// The groups that hold the cases.
fn holders<'a>(secret: &'a ScoredGroup, groups: &'a [ScoredGroup]) -> &'a [ScoredGroup] {
    match groups {
        [] => std::slice::from_ref(secret),
        groups => groups,
    }
}

fn aggregate(group: &ScoredGroup, passed: bool, scores: impl Iterator<Item = f64>) -> f64 {
    match group.aggregation {
        SubtaskRule::All => group.max_score.filter(|_| passed).unwrap_or(0.0),
        SubtaskRule::Sum => scores.sum(),
        SubtaskRule::Min => scores.reduce(f64::min).unwrap_or(0.0),
    }
}

/// What the case earns, or what the output validator did wrong.
fn points(group: &ScoredGroup, case: &CaseResult) -> Result<f64, String> {
    match (case.verdict, case.award) {
        (Verdict::Accepted, _) => {}
        (Verdict::WrongAnswer, Some(_)) => return Err("scored output that it rejected".into()),
        _ => return Ok(0.0),
    }
    let worth = match group.aggregation {
        SubtaskRule::All if case.award.is_some() => {
            return Err("scored a case in a pass-fail group".into());
        }
        SubtaskRule::Sum => group.max_score.map(|max| max / group.cases as f64),
        SubtaskRule::All | SubtaskRule::Min => group.max_score,
    };
    match (case.award, worth) {
        (None, Some(worth)) => Ok(worth),
        (Some(Award::Share(share)), Some(worth)) if (0.0..=1.0).contains(&share) => {
            Ok(share * worth)
        }
        (Some(Award::Share(share)), Some(_)) => {
            Err(format!("gave a multiplier of {share}, outside 0 to 1"))
        }
        (Some(Award::Points(points)), Some(worth)) if points > worth + TOLERANCE => {
            Err(format!("gave {points} points for a case worth {worth}"))
        }
        (Some(Award::Points(points)), _) if points >= 0.0 && points.is_finite() => Ok(points),
        (Some(Award::Points(points)), _) => Err(format!("gave {points} points")),
        (_, None) => Err("wrote no score.txt in a group with an unbounded score".into()),
    }
}
