//! The default grader of the legacy Kattis format, applied to the tree of groups.

use std::collections::HashMap;

use super::common::{TOLERANCE, Tally, blame_checker};
use crate::base::terms::{LegacyGroup, ScoreMode, Verdict, VerdictMode, below_data};
use crate::model::results::{Award, CaseResult, GroupResult};

const WORST_FIRST: [Verdict; 5] = [
    Verdict::RuntimeError,
    Verdict::MemoryLimit,
    Verdict::TimeLimit,
    Verdict::OutputLimit,
    Verdict::WrongAnswer,
];

#[derive(Clone, Copy)]
struct Grade {
    verdict: Verdict,
    score: f64,
}

struct Tree<'a> {
    groups: HashMap<&'a str, &'a LegacyGroup>,
    results: Vec<GroupResult>,
}

pub fn tally(groups: &[LegacyGroup], scored: bool, cases: &mut [CaseResult]) -> Tally {
    let mut tree = Tree {
        groups: groups.iter().map(|group| (&*group.name, group)).collect(),
        results: Vec::new(),
    };
    let Some(&root) = tree.groups.get("") else {
        return Tally::default();
    };
    let grade = tree.grade(root, cases);
    // No grader flag accepts a solution that was not built or not judged.
    let ran = (cases.iter()).all(|case| Verdict::OF_A_RUN.contains(&case.verdict));
    let verdict = ran.then_some(grade.verdict);
    if !scored {
        return Tally {
            verdict,
            ..Tally::default()
        };
    }
    // Beside its subgroups, a row for `secret` would only repeat the total.
    if (tree.results.iter()).any(|group| group.name.starts_with("secret/")) {
        tree.results.retain(|group| group.name != "secret");
    }
    Tally {
        verdict,
        score: Some(grade.score),
        max_score: root.max_score,
        groups: tree.results,
    }
}

impl<'a> Tree<'a> {
    /// Grades a group from its cases, among which those of each subgroup are consecutive.
    fn grade(&mut self, group: &LegacyGroup, cases: &mut [CaseResult]) -> Grade {
        let mut grades = Vec::new();
        let mut next = 0;
        while let Some(case) = cases.get(next) {
            let (count, grade) = match self.subgroup(group, case) {
                None => (1, grade_case(group, case)),
                Some(subgroup) => {
                    let prefix = format!("{}/", subgroup.name);
                    let inside = |case: &&CaseResult| below_data(&case.name).starts_with(&prefix);
                    let count = cases[next..].iter().take_while(inside).count();
                    let grade = self.grade(subgroup, &mut cases[next..][..count]);
                    self.results.push(GroupResult {
                        name: subgroup.name.clone(),
                        verdict: grade.verdict,
                        score: grade.score,
                        max_score: subgroup.max_score,
                    });
                    if group.ignore_sample && subgroup.name == "sample" {
                        next += count;
                        continue;
                    }
                    (count, grade)
                }
            };
            next += count;
            grades.push(grade);
            if grade.verdict != Verdict::Accepted && !group.continue_on_reject {
                break;
            }
        }
        let grade = combine(group, &grades);
        check_range(group, grade, cases);
        grade
    }

    /// The child of `group` that holds the case, unless `group` holds it directly.
    fn subgroup(&self, group: &LegacyGroup, case: &CaseResult) -> Option<&'a LegacyGroup> {
        let name = below_data(&case.name);
        let mut ends = name.match_indices('/').map(|(end, _)| end);
        let end = ends.find(|&end| end > group.name.len())?;
        self.groups.get(&name[..end]).copied()
    }
}

fn grade_case(group: &LegacyGroup, case: &CaseResult) -> Grade {
    let score = match (case.verdict, case.award) {
        (Verdict::Accepted, Some(Award::Points(points))) => points,
        (Verdict::Accepted, Some(Award::Share(share))) => share * group.accept_score,
        (Verdict::Accepted, None) => group.accept_score,
        _ => group.reject_score,
    };
    Grade {
        verdict: case.verdict,
        score,
    }
}

fn combine(group: &LegacyGroup, grades: &[Grade]) -> Grade {
    let verdicts = || grades.iter().map(|grade| grade.verdict);
    let mut failures = verdicts().filter(|verdict| verdict.is_failure());
    let excused = group.accept_if_any_accepted && verdicts().any(|v| v == Verdict::Accepted);
    let failure = match group.verdict_mode {
        _ if excused => None,
        VerdictMode::AlwaysAccept => None,
        VerdictMode::FirstError => failures.next(),
        VerdictMode::WorstError => {
            failures.min_by_key(|verdict| WORST_FIRST.iter().position(|worst| worst == verdict))
        }
    };
    let scores = grades.iter().map(|grade| grade.score);
    let score = match group.score_mode {
        ScoreMode::Sum => scores.sum(),
        ScoreMode::Avg => scores.sum::<f64>() / grades.len().max(1) as f64,
        ScoreMode::Min => scores.reduce(f64::min).unwrap_or(0.0),
        ScoreMode::Max => scores.reduce(f64::max).unwrap_or(0.0),
    };
    Grade {
        verdict: failure.unwrap_or(Verdict::Accepted),
        score,
    }
}

/// A score outside `range` is the package's fault. The group's first case carries the JE.
fn check_range(group: &LegacyGroup, Grade { verdict, score }: Grade, cases: &mut [CaseResult]) {
    let outside = group.min_score.is_some_and(|min| score < min - TOLERANCE)
        || group.max_score.is_some_and(|max| score > max + TOLERANCE);
    let ran = |case: &CaseResult| Verdict::OF_A_RUN.contains(&case.verdict);
    if outside && verdict == Verdict::Accepted && cases.iter().all(ran) {
        let message = format!("data/{} scored {score}, outside its `range`", group.name);
        blame_checker(&mut cases[0], message);
    }
}
