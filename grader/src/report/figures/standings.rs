//! Ranks several people by their points on each task.

use std::collections::HashMap;

use super::tables::{Cell, Table};
use super::{points, wording};
use crate::base::terms::Verdict;
use crate::model::plan::Entrant;
use crate::model::results::{BestScores, Report, SolutionResult};

pub const TITLE: &str = "Standings";
pub const MISSING: &str = "missing";
pub const NOT_JUDGED: &str = "not judged";
/// What a task with no points of its own is worth.
const FULL_POINTS: f64 = 100.0;
/// The points of more subtasks than this would crowd a cell.
const MOST_SUBTASKS_SHOWN: usize = 8;

pub struct Standings<'a> {
    pub tasks: &'a [String],
    /// In order of rank.
    pub rows: Vec<Row<'a>>,
}

pub struct Row<'a> {
    /// People with the same total share a rank.
    pub rank: usize,
    pub name: &'a str,
    /// One for each task.
    pub marks: Vec<Mark<'a>>,
    pub total: f64,
}

pub enum Mark<'a> {
    Missing,
    /// There is a source, but the run has not found what it earns.
    NotJudged,
    Judged {
        points: f64,
        best: &'a SolutionResult,
        /// How many sources the person has for the task.
        sources: usize,
    },
}

impl<'a> Standings<'a> {
    /// A shard, or a run of only some cases, ranks nobody.
    pub fn of(report: &'a Report) -> Option<Self> {
        let is_whole = report.all_cases && report.shard.is_none_or(|shard| shard.count == 1);
        let class = report.class.as_ref().filter(|_| is_whole)?;
        let mut submissions = HashMap::<_, Vec<_>>::new();
        for solution in &report.solutions {
            let key = (solution.person.as_deref(), &solution.task);
            submissions.entry(key).or_default().push(solution);
        }
        let best_scores = wording::tasks(report).map(|solutions| {
            let handed_in = solutions
                .iter()
                .filter(|solution| solution.person.is_some());
            (&solutions[0].task, BestScores::among(handed_in))
        });
        let best_scores = HashMap::<_, _>::from_iter(best_scores);
        let row = |person: &'a Entrant| {
            let mark = |task| match submissions.get(&(Some(&*person.name), task)) {
                Some(solutions) => Mark::best_of(solutions, &best_scores[task]),
                None if person.handed_in.contains(task) => Mark::NotJudged,
                None => Mark::Missing,
            };
            let marks = Vec::from_iter(class.tasks.iter().map(mark));
            let total: f64 = marks.iter().filter_map(Mark::points).sum();
            Row {
                rank: 1,
                name: &person.name,
                marks,
                // Totals that are shown alike must rank alike.
                total: points(total).parse().unwrap_or(total),
            }
        };
        let mut rows = Vec::from_iter(class.people.iter().map(row));
        rows.sort_by(|a, b| {
            let by_name =
                || alphanumeric_sort::compare_str(a.name.to_lowercase(), b.name.to_lowercase());
            b.total.total_cmp(&a.total).then_with(by_name)
        });
        for place in 1..rows.len() {
            let is_tied = rows[place].total == rows[place - 1].total;
            rows[place].rank = if is_tied {
                rows[place - 1].rank
            } else {
                place + 1
            };
        }
        Some(Self {
            tasks: &class.tasks,
            rows,
        })
    }

    /// The person comes first, since a terminal repeats that column when a table is too wide.
    pub fn table<'t>(&self) -> Table<'t> {
        let title = |title: &str| Cell::Text(title.to_owned());
        let mut header = vec![title("Person"), title("Rank")];
        header.extend(self.tasks.iter().cloned().map(Cell::Name));
        header.push(title("Total"));
        let cells = |row: &Row| {
            let mut cells = vec![title(row.name), Cell::Figure(row.rank.to_string())];
            cells.extend(row.marks.iter().map(|mark| Cell::Figure(mark.words())));
            cells.push(Cell::Figure(points(row.total)));
            cells
        };
        let mut marks = self.rows.iter().flat_map(|row| &row.marks);
        let has_gaps = marks.any(|mark| matches!(mark, Mark::NotJudged));
        Table {
            header,
            rows: self.rows.iter().map(cells).collect(),
            footnote: has_gaps
                .then(|| "What is not judged adds nothing, so the ranks may change.".to_owned()),
        }
    }
}

impl<'a> Mark<'a> {
    fn best_of(solutions: &[&'a SolutionResult], best_scores: &BestScores) -> Self {
        let judged = solutions
            .iter()
            .filter_map(|&solution| Some((earned(solution, best_scores)?, solution)));
        let best = judged.max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.passes().cmp(&b.1.passes())));
        best.map_or(Self::NotJudged, |(points, best)| Self::Judged {
            points,
            best,
            sources: solutions.len(),
        })
    }

    pub fn points(&self) -> Option<f64> {
        match self {
            Self::Judged { points, .. } => Some(*points),
            Self::Missing | Self::NotJudged => None,
        }
    }

    /// `100`, `WA 30 (30+0)`, or `100 (best of 2)`.
    fn words(&self) -> String {
        let (earned, best, sources) = match *self {
            Self::Missing => return MISSING.to_owned(),
            Self::NotJudged => return NOT_JUDGED.to_owned(),
            Self::Judged {
                points,
                best,
                sources,
            } => (points, best, sources),
        };
        let subtasks = best
            .groups
            .iter()
            .filter(|group| group.max_score != Some(0.0));
        let subtasks = Vec::from_iter(subtasks.map(|group| points(group.score)));
        let is_partial = earned > 0.0 && best.max_score.is_some_and(|most| earned < most);
        let shows_subtasks = is_partial && (2..=MOST_SUBTASKS_SHOWN).contains(&subtasks.len());
        let words = [
            best.verdict.is_failure().then(|| best.verdict.to_string()),
            Some(points(earned)),
            shows_subtasks.then(|| format!("({})", subtasks.join("+"))),
            (sources > 1).then(|| format!("(best of {sources})")),
        ];
        Vec::from_iter(words.into_iter().flatten()).join(" ")
    }
}

/// Absent if a judge's fault or a case that was not run leaves the points unknown.
fn earned(solution: &SolutionResult, best_scores: &BestScores) -> Option<f64> {
    let is_finished = (solution.cases.iter()).all(|case| case.verdict != Verdict::Skipped);
    match (solution.score, solution.verdict) {
        _ if solution.has_judge_error() => None,
        _ if solution.goal.is_some() => is_finished.then(|| {
            let shares = solution.cases.iter().map(|case| best_scores.relative(case));
            FULL_POINTS * shares.sum::<f64>() / solution.cases.len().max(1) as f64
        }),
        (Some(score), _) => Some(score),
        (None, _) if solution.scoring.is_some() && !is_finished => None,
        (None, Verdict::Skipped) => None,
        (None, Verdict::Accepted) => Some(FULL_POINTS),
        (None, _) => Some(0.0),
    }
}
