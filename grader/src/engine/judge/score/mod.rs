//! Adds cases up to a score, by whichever scheme the task has.

mod kattis;
mod legacy;
mod subtasks;

use std::collections::HashMap;

use crate::base::terms::{Reason, Scoring, Verdict, below_data};
use crate::model::results::{CaseResult, GroupResult};

/// Scores that differ by no more than this are equal.
pub const TOLERANCE: f64 = 1e-6;

#[derive(Default)]
pub struct Tally {
    /// Present where the scheme has its own rule for the solution's verdict.
    pub verdict: Option<Verdict>,
    pub score: Option<f64>,
    pub max_score: Option<f64>,
    pub groups: Vec<GroupResult>,
}

/// Makes a JE of each case with an award that the scheme forbids. Scores only a `whole` set.
pub fn tally(scoring: &Scoring, cases: &mut [CaseResult], whole: bool) -> Tally {
    if let Scoring::Kattis { secret, groups } = scoring {
        kattis::check_awards(secret, groups, cases);
    }
    if !whole {
        return Tally::default();
    }
    let mut tally = match scoring {
        Scoring::Subtasks(subtasks) => subtasks::tally(subtasks, cases),
        Scoring::KattisLegacy { scored, groups } => legacy::tally(groups, *scored, cases),
        Scoring::Kattis { secret, groups } => kattis::tally(secret, groups, cases),
    };
    let group_scores = tally.groups.iter_mut().map(|group| &mut group.score);
    let totals = tally.score.iter_mut().chain(&mut tally.max_score);
    group_scores.chain(totals).for_each(drop_rounding_error);
    tally
}

/// The first failure; failing that, AC only if there are cases and all of them ran.
pub fn verdict_of<'a>(cases: impl IntoIterator<Item = &'a CaseResult>) -> Verdict {
    let mut verdict = None;
    for case in cases {
        match case.verdict {
            Verdict::Accepted => verdict = verdict.or(Some(Verdict::Accepted)),
            Verdict::Skipped => verdict = Some(Verdict::Skipped),
            failure => return failure,
        }
    }
    verdict.unwrap_or(Verdict::Skipped)
}

/// The cases below each folder, at any depth.
struct Folders<'a>(HashMap<&'a str, Vec<&'a CaseResult>>);

impl<'a> Folders<'a> {
    fn of(cases: &'a [CaseResult]) -> Self {
        let mut folders = HashMap::<_, Vec<_>>::new();
        for case in cases {
            let name = below_data(&case.name);
            for (end, _) in name.match_indices('/') {
                folders.entry(&name[..end]).or_default().push(case);
            }
        }
        Self(folders)
    }

    fn cases(&self, folder: &str) -> impl ExactSizeIterator<Item = &'a CaseResult> {
        let cases = self.0.get(folder).map_or(&[][..], Vec::as_slice);
        cases.iter().copied()
    }
}

fn blame_checker(case: &mut CaseResult, message: String) {
    case.verdict = Verdict::JudgeError;
    case.reason = Some(Reason::Checker);
    case.message = Some(message);
}

/// Rounds so that seven sevenths of 100 read as 100. Adding zero turns -0, the empty sum, into 0.
fn drop_rounding_error(score: &mut f64) {
    if score.abs() < 1e6 {
        *score = (*score * 1e9).round() / 1e9 + 0.0;
    }
}

#[cfg(test)]
mod tests;
