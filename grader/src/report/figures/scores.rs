//! The words and tables on the scores of an optimisation task.

use std::path::Path;

use super::tables::{Cell, Table};
use crate::base::terms::{Objective, Verdict};
use crate::base::text::{count, slashed, thousands};
use crate::model::results::{BestScores, Report, ScoreRank, SolutionResult};

const MOST_DIFFERENT: usize = 5;
pub const RANKING_TITLE: &str = "Comparison by score";
pub const DIFFERENCES_TITLE: &str = "The cases that differ most";

/// `Score: 1,200 in all, 400 on average.`
pub fn sentence(solution: &SolutionResult) -> Option<String> {
    let (total, passes) = (solution.total_earned()?, solution.passes());
    let mean = match total.value() / passes as f64 {
        mean if mean.abs() >= 1000.0 => Objective::Whole(mean.round() as i128),
        mean => Objective::Fractional(mean),
    };
    let scope = match passes == solution.cases.len() {
        true => "in all".to_owned(),
        false => format!("on the {} that passed", count(passes, "test")),
    };
    Some(match solution.cases.len() {
        1 => format!("Score: {total}."),
        _ => format!("Score: {total} {scope}, {mean} on average."),
    })
}

/// The folder that has the outputs for the visualiser, from the root, and words that lead up to it.
pub fn kept_outputs(solution: &SolutionResult) -> Option<(String, String)> {
    solution.goal?;
    let mut kept = solution.cases.iter().filter_map(|case| {
        let path = Path::new(case.details.as_ref()?.output_path.as_ref()?);
        path.ancestors().nth(case.name.split('/').count())
    });
    let (folder, outputs) = (kept.next()?, 1 + kept.count());
    let words = match outputs == solution.cases.len() {
        true => "The outputs are kept in".to_owned(),
        false => format!("{} of the outputs are kept in", thousands(outputs as u64)),
    };
    Some((words, slashed(folder)))
}

pub fn percent(share: f64) -> String {
    format!("{:.2}%", share * 100.0)
}

pub fn ranking<'a>(ranks: &[ScoreRank]) -> Table<'a> {
    let has_failures = ranks.iter().any(|rank| rank.failures > 0);
    let figure = |text: Option<String>| text.map_or(Cell::Empty, Cell::Figure);
    let row = |(place, rank): (usize, &ScoreRank)| {
        let against_leader = |number: usize| (place > 0).then(|| thousands(number as u64));
        let interval =
            |(low, high): (f64, f64)| format!("{:+.2}% to {:+.2}%", low * 100.0, high * 100.0);
        [
            Cell::Name(rank.name.clone()),
            Cell::Figure(rank.total.to_string()),
            figure(has_failures.then(|| thousands(rank.failures as u64))),
            Cell::Figure(percent(rank.relative)),
            figure(against_leader(rank.wins)),
            figure(against_leader(rank.losses)),
            figure(rank.interval.map(interval)),
        ]
    };
    let titles = [
        "Variant",
        "Total",
        "Failed",
        "Relative",
        "Wins",
        "Losses",
        "99% interval",
    ];
    let footnote = match ranks {
        [] => "No variant was scored on every case.",
        _ => {
            "Relative is the mean share of the best score on each case, and a failure has none. \
             Wins, losses and the interval of the difference are against the first variant."
        }
    };
    Table {
        footnote: Some(footnote.to_owned()),
        ..Table::new(titles, ranks.iter().enumerate().map(row).collect())
    }
}

/// A sentence on each variant but the leader.
pub fn findings(report: &Report, ranks: &[ScoreRank]) -> Vec<String> {
    let of_ranked = ranks.iter().skip(1).map(|rank| {
        let (name, leader) = (&rank.name, &ranks[0].name);
        match rank.interval {
            _ if rank.wins + rank.losses == 0 => format!("{name}: the same scores as {leader}."),
            _ if rank.distinct => format!("{name}: worse than {leader}, by more than chance."),
            Some(_) => format!("{name}: the data cannot tell it apart from {leader}."),
            None => format!("{name}: too few cases to tell it apart from {leader}."),
        }
    });
    let is_unranked =
        |solution: &&SolutionResult| ranks.iter().all(|rank| rank.name != solution.name);
    let of_unranked = report.solutions.iter().filter(is_unranked).map(|solution| {
        let verdict = match solution.has_judge_error() {
            true => Verdict::JudgeError,
            false => solution.verdict,
        };
        format!("{}: {verdict}, so not ranked.", solution.name)
    });
    of_ranked.chain(of_unranked).collect()
}

/// The cases with the widest gap between the best relative score and the worst.
pub fn differences<'a>(report: &Report, ranks: &[ScoreRank]) -> Option<Table<'a>> {
    let result =
        |rank: &ScoreRank| (report.solutions.iter()).find(|result| result.name == rank.name);
    let mut variants = Vec::from_iter(ranks.iter().filter_map(result));
    // A variant that fails everywhere would give every case the same gap.
    variants.retain(|variant| variant.passes() > 0);
    let best = BestScores::among(variants.iter().copied());
    let cases_at = |place: usize| {
        variants
            .iter()
            .filter_map(move |variant| variant.cases.get(place))
    };
    let gap = |place| {
        let relatives = cases_at(place).map(|case| best.relative(case));
        relatives.clone().fold(0.0, f64::max) - relatives.fold(1.0, f64::min)
    };
    let cases = variants.first()?.cases.iter().enumerate();
    let mut gaps = Vec::from_iter(cases.map(|(place, case)| (gap(place), place, &case.name)));
    gaps.retain(|&(gap, ..)| gap > 0.0);
    gaps.sort_by(|a, b| b.0.total_cmp(&a.0));
    let row = |&(gap, place, name): &(f64, usize, &String)| {
        let scores = cases_at(place).map(|case| match case.earned() {
            Some(score) => Cell::Figure(score.to_string()),
            None => Cell::Verdict(case.verdict),
        });
        let lead = [Cell::Name(name.clone()), Cell::Figure(percent(gap))];
        lead.into_iter().chain(scores).collect()
    };
    let titles = ["Case", "Gap"].map(|title| Cell::Text(title.to_owned()));
    let names = variants
        .iter()
        .map(|variant| Cell::Name(variant.name.clone()));
    (!gaps.is_empty()).then(|| Table {
        header: titles.into_iter().chain(names).collect(),
        rows: gaps.iter().take(MOST_DIFFERENT).map(row).collect(),
        footnote: None,
    })
}
