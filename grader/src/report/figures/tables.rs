//! The tables that Markdown and HTML both show, free of either's syntax.

use std::collections::BTreeMap;

use super::{duration, is_unexpected, near_limit, relative_times, size, wording};
use crate::base::terms::Verdict;
use crate::base::text::{count, thousands};
use crate::model::results::{CaseResult, Change, Report, SolutionResult, Timing};

pub enum Cell<'a> {
    Empty,
    Name(String),
    Text(String),
    Figure(String),
    /// A figure, and its share of a limit.
    Share(String, f64),
    Verdict(Verdict),
    /// A run, and whether it passed narrowly.
    Run(&'a CaseResult, bool),
}

pub struct Table<'a> {
    pub header: Vec<Cell<'a>>,
    pub rows: Vec<Vec<Cell<'a>>>,
    /// Says what was left out of the table, or how to read the table.
    pub footnote: Option<String>,
}

impl<'a> Table<'a> {
    /// Drops the columns that no row fills.
    pub(in crate::report) fn new<const N: usize>(
        titles: [&str; N],
        rows: Vec<[Cell<'a>; N]>,
    ) -> Self {
        let filled = |column: usize| rows.iter().any(|row| !matches!(row[column], Cell::Empty));
        let kept: [bool; N] = std::array::from_fn(filled);
        let keep = |row: [Cell<'a>; N]| {
            let cells = row.into_iter().zip(kept);
            cells
                .filter_map(|(cell, kept)| kept.then_some(cell))
                .collect()
        };
        Self {
            header: keep(titles.map(|title| Cell::Text(title.to_owned()))),
            rows: rows.into_iter().map(keep).collect(),
            footnote: None,
        }
    }

    /// Figures line up on the right.
    pub fn is_numeric(&self, column: usize) -> bool {
        let mut cells = self.rows.iter().map(|row| &row[column]);
        cells.any(|cell| matches!(cell, Cell::Figure(_) | Cell::Share(..)))
    }
}

fn figure<'a>(text: Option<String>) -> Cell<'a> {
    text.map_or(Cell::Empty, Cell::Figure)
}

/// How many of a task's cases get a row, or a point in a plot. Fewer as solutions multiply.
pub fn room_for_cases(report: &Report) -> usize {
    (10_000 / report.solutions.len().max(1)).clamp(10, 100)
}

pub fn summary<'a>(report: &Report, task: &[SolutionResult]) -> Table<'a> {
    let row = |(solution, relative): (&SolutionResult, Option<f64>)| {
        let limits = &solution.limits;
        let time = |ms| Cell::Share(duration(ms), ms / limits.time_ms);
        let memory = |kb| Cell::Share(size(kb), kb as f64 / limits.memory_kb as f64);
        let counts = solution.cases.iter().filter_map(|case| case.instructions);
        let missed = if solution.as_expected {
            ""
        } else {
            " (not met)"
        };
        [
            Cell::Name(solution.name.clone()),
            Cell::Verdict(solution.verdict),
            Cell::Text(wording::expected(solution) + missed),
            Cell::Figure(format!("{}/{}", solution.passes(), solution.cases.len())),
            figure(wording::total_score(solution)),
            solution.slowest_ms().map_or(Cell::Empty, time),
            solution.peak_kb().map_or(Cell::Empty, memory),
            figure(solution.total_ms().map(duration)),
            figure(counts.reduce(u64::saturating_add).map(thousands)),
            // A ratio from one run would only contradict the comparison's.
            figure(
                relative
                    .filter(|_| report.comparison.is_none())
                    .map(|ratio| format!("{ratio:.2}×")),
            ),
        ]
    };
    let titles = [
        "Variant",
        "Verdict",
        "Expected",
        "Passed",
        "Score",
        "Slowest",
        "Peak memory",
        "Total",
        "Instructions",
        "Relative",
    ];
    Table::new(
        titles,
        task.iter().zip(relative_times(task)).map(row).collect(),
    )
}

/// A row for each problem of an archive. `None` where each task is to have its own table.
pub fn problems<'a>(report: &Report) -> Option<Table<'a>> {
    let has_variants = wording::tasks(report).any(|task| task.len() > 1);
    let row = |task: &[SolutionResult]| {
        let troubled = task
            .iter()
            .find(|solution| wording::trouble(solution).is_some());
        let passing = task
            .iter()
            .find(|solution| solution.verdict == Verdict::Accepted);
        let shown = troubled.or(passing).unwrap_or(&task[0]);
        let (met, limits) = (
            task.iter().filter(|solution| solution.as_expected),
            &shown.limits,
        );
        [
            Cell::Name(shown.task.clone()),
            Cell::Verdict(shown.verdict),
            figure(has_variants.then(|| format!("{}/{}", met.count(), task.len()))),
            Cell::Figure(format!("{}/{}", shown.passes(), shown.cases.len())),
            figure(wording::total_score(shown)),
            (shown.slowest_ms()).map_or(Cell::Empty, |ms| {
                Cell::Share(duration(ms), ms / limits.time_ms)
            }),
            (shown.peak_kb()).map_or(Cell::Empty, |kb| {
                Cell::Share(size(kb), kb as f64 / limits.memory_kb as f64)
            }),
        ]
    };
    let titles = [
        "Problem",
        "Verdict",
        "As expected",
        "Passed",
        "Score",
        "Slowest",
        "Peak memory",
    ];
    let footnote = "A row has the figures of the first variant that is not as expected, or else of the first that passes.";
    wording::is_archive(wording::tasks(report).count()).then(|| Table {
        footnote: has_variants.then(|| footnote.to_owned()),
        ..Table::new(titles, wording::tasks(report).map(row).collect())
    })
}

pub fn groups<'a>(report: &Report, task: &[SolutionResult]) -> Option<Table<'a>> {
    let room = room_for_cases(report);
    let rows = task.iter().flat_map(|solution| {
        solution.groups.iter().take(room).map(|group| {
            [
                Cell::Name(solution.name.clone()),
                Cell::Name(group.name.clone()),
                Cell::Verdict(group.verdict),
                Cell::Figure(wording::score(group.score, group.max_score)),
            ]
        })
    });
    let mut table = Table::new(["Variant", "Group", "Verdict", "Score"], rows.collect());
    let cut = task.iter().any(|solution| solution.groups.len() > room);
    table.footnote = cut.then(|| format!("Only the first {room} groups are shown."));
    (!table.rows.is_empty()).then_some(table)
}

/// A task's case names by number. In a shard, no one solution need hold them all.
pub fn case_names(task: &[SolutionResult]) -> BTreeMap<usize, &str> {
    let cases = task.iter().flat_map(|solution| &solution.cases);
    cases
        .map(|case| (case.number, case.name.as_str()))
        .collect()
}

/// A row for each case and a column for each variant. A long table keeps only failures.
pub fn matrix<'a>(report: &Report, task: &'a [SolutionResult]) -> Table<'a> {
    let (names, room) = (case_names(task), room_for_cases(report));
    let mut shown: Vec<usize> = names.keys().copied().collect();
    let mut footnote = None;
    if shown.len() > room {
        let mut failing = BTreeMap::new();
        for solution in task {
            for case in solution.cases.iter().filter(|c| c.verdict.is_failure()) {
                *failing.entry(case.number).or_insert(false) |= is_unexpected(solution, case);
            }
        }
        shown = failing.keys().copied().collect();
        shown.sort_by_cached_key(|number| !failing[number]);
        let cut = shown.drain(room.min(shown.len())..).count();
        shown.sort_unstable();
        let clean = count(names.len() - failing.len(), "case");
        let cut = (cut > 0).then(|| format!(", and {}", count(cut, "more failing case")));
        footnote = Some(format!(
            "Folded away: {clean} that no variant failed{}. The JSON result has them all.",
            cut.unwrap_or_default()
        ));
    }
    let name = |number| Cell::Name(names[number].to_owned());
    let mut rows: Vec<_> = shown.iter().map(|number| vec![name(number)]).collect();
    let mut header = vec![Cell::Text("Case".to_owned())];
    for solution in task {
        header.push(Cell::Name(solution.name.clone()));
        rows.iter_mut().for_each(|row| row.push(Cell::Empty));
        for case in &solution.cases {
            if let Ok(row) = shown.binary_search(&case.number) {
                let narrow = near_limit(case, &solution.limits).is_some();
                rows[row][header.len() - 1] = Cell::Run(case, narrow);
            }
        }
    }
    Table {
        header,
        rows,
        footnote,
    }
}

/// The ranked variants, then those that are not.
pub fn comparison<'a>(report: &Report, timings: &[Timing]) -> Table<'a> {
    let row = |(place, timing): (usize, &Timing)| {
        let rank = (place == 0)
            .then_some("fastest")
            .or(timing.distinct.then_some("slower"));
        let findings = rank
            .map(str::to_owned)
            .into_iter()
            .chain(wording::timing_remarks(timing));
        let interval = || format!("{:.2} to {:.2}", timing.ratio_low, timing.ratio_high);
        [
            Cell::Name(timing.name.clone()),
            Cell::Figure(duration(timing.median_ms)),
            Cell::Figure(format!("{:.2}×", timing.ratio)),
            figure((place > 0).then(interval)),
            Cell::Figure(size(timing.memory_kb)),
            Cell::Figure(timing.rounds.to_string()),
            Cell::Text(findings.collect::<Vec<_>>().join("; ")),
        ]
    };
    let unranked = wording::unranked(report, timings)
        .into_iter()
        .map(|(name, why)| {
            let mut row = std::array::from_fn(|_| Cell::Empty);
            (row[0], row[6]) = (Cell::Name(name.to_owned()), Cell::Text(why));
            row
        });
    let rows = timings.iter().enumerate().map(row).chain(unranked);
    let titles = [
        "Variant",
        "Median",
        "Ratio",
        "95% interval",
        "Memory",
        "Rounds",
        "Finding",
    ];
    let footnote = match timings {
        [] => "No variant is correct, so none was timed.",
        _ => "The median is CPU time for one pass over all the cases.",
    };
    Table {
        footnote: Some(footnote.to_owned()),
        ..Table::new(titles, rows.collect())
    }
}

/// Each compared variant's median time on each case.
pub fn case_medians<'a>(report: &Report, timings: &[Timing]) -> Table<'a> {
    // A comparison is of one task, and its variants all ran the same cases.
    let task = wording::tasks(report).next().unwrap_or_default();
    let (names, room) = (case_names(task), room_for_cases(report));
    let row = |(place, name): (usize, &&str)| {
        let medians = timings
            .iter()
            .map(|timing| timing.case_ms.get(place).copied());
        let medians = medians.map(|ms| figure(ms.map(duration)));
        [Cell::Name(name.to_string())]
            .into_iter()
            .chain(medians)
            .collect()
    };
    let variants = timings.iter().map(|timing| Cell::Name(timing.name.clone()));
    Table {
        header: [Cell::Text("Case".to_owned())]
            .into_iter()
            .chain(variants)
            .collect(),
        rows: names.values().take(room).enumerate().map(row).collect(),
        footnote: (names.len() > room).then(|| format!("Only the first {room} cases are shown.")),
    }
}

pub fn baseline(report: &Report) -> Option<Table<'_>> {
    let (changes, footnote) = wording::changes(report)?;
    let row = |change: &Change| {
        [
            Cell::Text(wording::gate(change).to_owned()),
            Cell::Name(change.solution.clone()),
            change.case.clone().map_or(Cell::Empty, Cell::Name),
            Cell::Text(change.message.clone()),
        ]
    };
    let rows = changes.into_iter().map(row).collect();
    Some(Table {
        footnote,
        ..Table::new(["Gate", "Solution", "Case", "Change"], rows)
    })
}

pub fn known_failures<'a>(report: &Report) -> Option<Table<'a>> {
    let row = |(solution, failure)| [Cell::Name(solution), Cell::Text(failure)];
    let rows = Vec::from_iter(wording::known_failures(report).map(row));
    (!rows.is_empty()).then(|| Table::new(["Solution", "Failure"], rows))
}
