//! Sums a solution's cases up: its verdict, its score, and whether that is what was expected.

use super::score::{self, TOLERANCE};
use crate::base::terms::{Overall, Rule, Verdict};
use crate::model::results::{CaseResult, Shortfall, SolutionResult};

/// Fills in all that follows from the cases, the expectation and the scoring. Calling it twice does
/// no harm.
///
/// With `waive_required`, doing better than expected is fine. Unless the cases are the `whole`
/// set, there is no score either, and nothing is asked that another case could have supplied.
pub fn conclude(solution: &mut SolutionResult, waive_required: bool, whole: bool) {
    let cases = &mut solution.cases;
    cases.sort_by_key(|case| case.number);
    let finished = !cases.is_empty() && cases.iter().all(|case| case.verdict != Verdict::Skipped);
    let whole = whole && finished;

    let scoring = solution.scoring.as_ref();
    let tally = scoring.map(|scoring| score::tally(scoring, cases, whole));
    let tally = tally.unwrap_or_default();
    let counts = |case: &&CaseResult| {
        case.verdict.is_failure() && !scoring.is_some_and(|scoring| scoring.ignores(&case.name))
    };
    let first_that_counts = cases
        .iter()
        .find(counts)
        .map(|case| case.verdict)
        .filter(|_| scoring.is_some_and(|scoring| scoring.ignores("sample")));
    solution.verdict =
        (tally.verdict.or(first_that_counts)).unwrap_or_else(|| score::verdict_of(&*cases));
    solution.score = tally.score;
    solution.max_score = tally.max_score;
    solution.groups = tally.groups;

    let audit = Audit {
        solution,
        whole,
        requires: whole && !waive_required,
    };
    (solution.unmet, solution.shortfalls) = (audit.unmet(), audit.shortfalls());
    solution.as_expected = solution.unmet.is_none();
    solution.expected = solution.expectation.verdicts();
}

/// Holds a solution to its expectation. Each method gives the way in which the solution falls
/// short, if any.
struct Audit<'a> {
    solution: &'a SolutionResult,
    whole: bool,
    /// Expected failures must really happen.
    requires: bool,
}

impl Audit<'_> {
    fn unmet(&self) -> Option<String> {
        let mut cases = self.solution.cases.iter();
        if let Some(case) = cases.find(|case| case.verdict == Verdict::JudgeError) {
            return Some(format!("test {} could not be judged", case.name));
        }
        let mut rules = self.solution.expectation.rules.iter();
        rules.find_map(|rule| match self.excuses(rule) {
            true => self.wrong_score(rule),
            false => (self.forbidden(rule))
                .or_else(|| self.not_partial(rule))
                .or_else(|| self.missing(rule))
                .or_else(|| self.wrong_score(rule))
                .or_else(|| self.missing_message(rule)),
        })
    }

    fn shortfalls(&self) -> Vec<Shortfall> {
        let mut shortfalls = Vec::new();
        for rule in &self.solution.expectation.rules {
            shortfalls.extend(self.wrong_score(rule).map(|_| Shortfall::Score));
            if !self.excuses(rule) {
                let verdict = self.not_partial(rule).or_else(|| self.missing(rule));
                shortfalls.extend(verdict.map(|_| Shortfall::Verdict));
                shortfalls.extend(self.missing_message(rule).map(|_| Shortfall::Message));
            }
        }
        shortfalls
    }

    fn excuses(&self, rule: &Rule) -> bool {
        let SolutionResult { verdict, cases, .. } = self.solution;
        // The failure that decides may be an earlier case, in another shard. And only all the
        // cases together show whether a package forgives a failure.
        let may_be_forgiven = rule.required.contains(&Verdict::Accepted);
        let first_failure = cases.iter().position(|case| case.verdict.is_failure());
        let undecided = !self.whole
            && *verdict != Verdict::CompileError
            && first_failure
                .is_some_and(|index| may_be_forgiven || cases[index].number > index + 1);
        rule.overall == Some(Overall::Suffices) && (undecided || rule.required.contains(verdict))
    }

    fn cases<'a>(&'a self, rule: &'a Rule) -> impl Iterator<Item = &'a CaseResult> {
        let cases = self.solution.cases.iter();
        cases.filter(|case| case.verdict != Verdict::Skipped && rule.covers(&case.name))
    }

    fn forbidden(&self, rule: &Rule) -> Option<String> {
        let mut cases = self.cases(rule);
        let case = cases.find(|case| !rule.permitted.contains(&case.verdict))?;
        Some(format!("{}, {}", expected(rule), got(case)))
    }

    fn missing(&self, rule: &Rule) -> Option<String> {
        let is_required = |case: &CaseResult| rule.required.contains(&case.verdict);
        if !self.requires || rule.required.is_empty() || self.cases(rule).any(is_required) {
            return None;
        }
        let failure = self.cases(rule).find(|case| case.verdict.is_failure());
        let instead = failure.map_or("but every case passed".into(), got);
        Some(format!("{}, {instead}", expected(rule)))
    }

    fn not_partial(&self, rule: &Rule) -> Option<String> {
        let Some(Overall::Partial { best }) = rule.overall else {
            return None;
        };
        let SolutionResult { verdict, score, .. } = *self.solution;
        if self.whole && verdict != Verdict::Accepted {
            return Some(format!("expected AC with a partial score, got {verdict}"));
        }
        let best = best?;
        (self.requires && (score? - best).abs() <= TOLERANCE)
            .then(|| format!("expected a partial score, got the full {best}"))
    }

    fn wrong_score(&self, rule: &Rule) -> Option<String> {
        let (low, high) = rule.score?;
        let total = self.solution.score?;
        let scores: Vec<_> = match &rule.cases {
            None => vec![("", total)],
            // The score of a Kattis package is that of its `secret` group.
            Some(glob) => (self.solution.groups.iter())
                .map(|group| (group.name.as_str(), group.score))
                .chain([("secret", total)])
                .filter(|(name, _)| fast_glob::glob_match(glob, name))
                .collect(),
        };
        let (name, score) = scores.into_iter().find(|(_, score)| {
            *score < low - TOLERANCE || (self.requires && *score > high + TOLERANCE)
        })?;
        let place = if name.is_empty() { "" } else { " in " };
        Some(if low == high {
            format!("expected a score of {low}{place}{name}, got {score}")
        } else {
            format!("expected a score from {low} to {high}{place}{name}, got {score}")
        })
    }

    fn missing_message(&self, rule: &Rule) -> Option<String> {
        let text = rule.message.as_deref()?;
        let says_it = |case: &CaseResult| match &case.messages_found {
            Some(found) => found.iter().any(|given| given == text),
            None => case
                .message
                .as_ref()
                .is_some_and(|message| message.contains(text)),
        };
        (self.requires && !self.cases(rule).any(says_it))
            .then(|| format!("expected the checker to say \"{text}\"{}", place(rule)))
    }
}

fn expected(rule: &Rule) -> String {
    let verdicts = if rule.required.is_empty() {
        &rule.permitted
    } else {
        &rule.required
    };
    let codes: Vec<_> = verdicts.iter().map(|verdict| verdict.code()).collect();
    format!("expected {}{}", codes.join(" or "), place(rule))
}

fn place(rule: &Rule) -> String {
    let glob = rule.cases.as_ref();
    glob.map_or_else(String::new, |glob| format!(" in {glob}"))
}

fn got(case: &CaseResult) -> String {
    match case.verdict {
        Verdict::CompileError => "got CE".into(),
        verdict => format!("got {verdict} on test {}", case.name),
    }
}

#[cfg(test)]
pub(super) mod tests;
