//! What every scheme of scoring shares.

use std::collections::HashMap;

use crate::base::terms::{Reason, Verdict, below_data};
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
pub struct Folders<'a>(HashMap<&'a str, Vec<&'a CaseResult>>);

impl<'a> Folders<'a> {
    pub fn of(cases: &'a [CaseResult]) -> Self {
        let mut folders = HashMap::<_, Vec<_>>::new();
        for case in cases {
            let name = below_data(&case.name);
            for (end, _) in name.match_indices('/') {
                folders.entry(&name[..end]).or_default().push(case);
            }
        }
        Self(folders)
    }

    pub fn cases(&self, folder: &str) -> impl ExactSizeIterator<Item = &'a CaseResult> {
        let cases = self.0.get(folder).map_or(&[][..], Vec::as_slice);
        cases.iter().copied()
    }
}

pub fn blame_checker(case: &mut CaseResult, message: String) {
    case.verdict = Verdict::JudgeError;
    case.reason = Some(Reason::Checker);
    case.message = Some(message);
}
