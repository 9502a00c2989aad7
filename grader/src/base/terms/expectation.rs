//! What a solution is supposed to get. Saved with results, so that merged shards can be held to it.

use serde::{Deserialize, Serialize};

use super::verdict::Verdict;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Expectation {
    /// Every rule must hold.
    pub rules: Vec<Rule>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    /// A glob over cases or groups. Without one, the rule covers the whole solution.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cases: Option<String>,
    /// Every case must get one of these.
    pub permitted: Vec<Verdict>,
    /// Unless the list is empty, some case must get one of these verdicts.
    #[serde(default)]
    pub required: Vec<Verdict>,
    /// The lowest and highest score, inclusive.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub score: Option<(f64, f64)>,
    /// Text that some case's checker message must contain.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub overall: Option<Overall>,
    /// Whether a derived time limit must leave room for the slowest case that the rule covers.
    #[serde(skip)]
    pub bounds_time_limit: bool,
}

/// What the legacy Kattis format asks of the solution's own verdict, as opposed to its cases'.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Overall {
    /// One of the `required` verdicts meets the rule, whatever the other cases get. Such packages
    /// were verified by a judge that stops at the first failure.
    Suffices,
    /// The solution must be AC, and its score must not be `best`.
    Partial { best: Option<f64> },
}

impl Rule {
    /// Whether the case, or a folder above it, matches `cases`.
    pub fn covers(&self, case: &str) -> bool {
        self.cases
            .as_ref()
            .is_none_or(|glob| super::covers(glob, case))
    }
}

impl Expectation {
    /// The meaning of a list in judge.toml: a failure is required unless AC is listed.
    pub fn listed(verdicts: &[Verdict]) -> Self {
        let mut rule = Rule {
            permitted: verdicts.to_vec(),
            ..Rule::default()
        };
        if !verdicts.contains(&Verdict::Accepted) {
            rule.required = verdicts.to_vec();
            rule.permitted.insert(0, Verdict::Accepted);
        }
        Self { rules: vec![rule] }
    }

    /// Whether this verdict on this case breaks the expectation, whatever later cases get.
    pub fn forbids(&self, case: &str, verdict: Verdict) -> bool {
        let is_strict = |rule: &&Rule| rule.overall != Some(Overall::Suffices) && rule.covers(case);
        let is_barred = |rule: &Rule| !rule.permitted.contains(&verdict);
        verdict == Verdict::JudgeError
            || verdict.is_failure() && self.rules.iter().filter(is_strict).any(is_barred)
    }

    /// Whether this failure decides if the expectation is met, whatever the other cases get.
    pub fn is_settled_by(&self, case: &str, verdict: Verdict) -> bool {
        let needs_no_more = |rule: &Rule| {
            let is_given =
                rule.required.is_empty() || rule.covers(case) && rule.required.contains(&verdict);
            // A legacy package is judged by its first failure, unless its scoring may forgive a failure.
            let is_first_that_counts = rule.overall == Some(Overall::Suffices)
                && !rule.required.contains(&Verdict::Accepted)
                && !rule.permitted.contains(&verdict);
            let is_about_points = rule.score.is_some()
                || rule.message.is_some()
                || matches!(rule.overall, Some(Overall::Partial { .. }));
            (is_given || is_first_that_counts) && !is_about_points
        };
        self.forbids(case, verdict) || verdict.is_failure() && self.rules.iter().all(needs_no_more)
    }

    pub fn messages(&self) -> impl Iterator<Item = &str> {
        self.rules.iter().filter_map(|rule| rule.message.as_deref())
    }

    pub fn bounds_time_limit_on(&self, case: &str) -> bool {
        let mut rules = self.rules.iter();
        rules.any(|rule| rule.bounds_time_limit && rule.covers(case))
    }

    /// The verdicts that the solution as a whole may get.
    pub fn verdicts(&self) -> Vec<Verdict> {
        let overall = || self.rules.iter().filter(|rule| rule.cases.is_none());
        if overall().any(|rule| matches!(rule.overall, Some(Overall::Partial { .. }))) {
            return vec![Verdict::Accepted];
        }
        match overall().find(|rule| !rule.required.is_empty()) {
            Some(rule) => rule.required.clone(),
            None => overall().next().map_or_else(Vec::new, |first| {
                let permitted =
                    |verdict: &&Verdict| overall().all(|r| r.permitted.contains(verdict));
                first.permitted.iter().filter(permitted).copied().collect()
            }),
        }
    }
}

impl Default for Expectation {
    fn default() -> Self {
        Self::listed(&[Verdict::Accepted])
    }
}
