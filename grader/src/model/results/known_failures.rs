//! Which failures `--only-new` lets pass. The result holds all that decides this, so that shards come
//! to the same outcome once they are merged.

use super::schema::{CaseResult, Shortfall, SolutionResult};
use crate::base::terms::{Rule, Verdict};

impl SolutionResult {
    /// Whether the solution misses its expectation, and no baseline excuses that.
    pub fn fails_the_gate(&self) -> bool {
        !self.as_expected && !self.fails_as_in_baseline()
    }

    pub fn fails_as_in_baseline(&self) -> bool {
        let are_known =
            |earlier: &Vec<Shortfall>| self.shortfalls.iter().all(|lack| earlier.contains(lack));
        !self.as_expected
            && !self.has_judge_error()
            && self.shortfalls_in_baseline.as_ref().is_some_and(are_known)
            && self.first_new_failure().is_none()
    }

    pub fn first_new_failure(&self) -> Option<&CaseResult> {
        (self.cases.iter()).find(|case| !case.in_baseline && self.is_forbidden(case))
    }

    /// Whether the case failed in a way that the expectation does not permit.
    pub fn is_forbidden(&self, case: &CaseResult) -> bool {
        let forbids =
            |rule: &Rule| !rule.permitted.contains(&case.verdict) && rule.covers(&case.name);
        let is_barred = !self.as_expected && self.expectation.rules.iter().any(forbids);
        case.verdict == Verdict::JudgeError || case.verdict.is_failure() && is_barred
    }
}
