//! The scores of an optimisation task, case by case.

use maud::{Markup, html};

use super::axis::tenth;
use super::plots::{SHAPES, legend_items, marker};
use crate::base::terms::{Goal, Objective};
use crate::base::text::{printable_line, thousands};
use crate::model::results::{BestScores, CaseResult, SolutionResult};
use crate::report::figures::wording::clip;
use crate::report::figures::{scores, tables};

const VIEW: &str = "0 0 1080 250";
const LEFT: f64 = 130.0;
const RIGHT: f64 = 1072.0;
const TOP: f64 = 6.0;
const BOTTOM: f64 = 226.0;
/// The strip at the top and at the bottom that is left for failures.
const MARGIN: f64 = 22.0;
const MOST_CASES: usize = 1000;

/// What a plot shows of each case.
struct ScoreMeasure<'a> {
    title: &'a str,
    goal: Goal,
    /// Absent for a failure.
    of: &'a dyn Fn(&CaseResult) -> Option<f64>,
    label: fn(f64) -> String,
}

pub fn task(solutions: &[SolutionResult]) -> Markup {
    let is_scored = |solution: &&SolutionResult| solution.total_earned().is_some();
    let scored = Vec::from_iter(solutions.iter().filter(is_scored));
    let Some(goal) = scored.first().and_then(|solution| solution.goal) else {
        return html! {};
    };
    let cases = Vec::from_iter(tables::case_names(solutions));
    let stride = cases.len().div_ceil(MOST_CASES);
    let cases = Vec::from_iter(cases.into_iter().step_by(stride));
    let best = BestScores::among(solutions);
    let relative = ScoreMeasure {
        title: "Score per case, relative to the best",
        goal: Goal::Max,
        of: &|case| case.earned().map(|_| best.relative(case)),
        label: scores::percent,
    };
    let raw = ScoreMeasure {
        title: match goal {
            Goal::Max => "Score per case, where more is better",
            Goal::Min => "Score per case, where less is better",
        },
        goal,
        of: &|case| case.earned().map(Objective::value),
        label: |score| match score.abs() {
            ..1e3 => Objective::Fractional(score).to_string(),
            ..1e13 => Objective::Whole(score.round() as i128).to_string(),
            _ => format!("{score:.4e}"),
        },
    };
    html! {
        @for variants in scored.chunks(SHAPES.len()) {
            @if scored.len() > 1 { (plot(&relative, variants, &cases)) }
            (plot(&raw, variants, &cases))
            ul.legend {
                (legend_items(variants.iter().map(|variant| &*variant.name)))
                li.quiet {
                    "Hollow marks failed."
                    @if stride > 1 { " One case in " (thousands(stride as u64)) " is shown." }
                }
            }
        }
    }
}

fn plot(measure: &ScoreMeasure, variants: &[&SolutionResult], cases: &[(usize, &str)]) -> Markup {
    let values = (variants.iter().flat_map(|variant| &variant.cases)).filter_map(measure.of);
    let (low, high) = values.fold((f64::MAX, f64::MIN), |(low, high), value| {
        (low.min(value), high.max(value))
    });
    let y = |value: f64| {
        let along = if high > low {
            (value - low) / (high - low)
        } else {
            0.5
        };
        tenth(BOTTOM - MARGIN - along * (BOTTOM - TOP - 2.0 * MARGIN))
    };
    let worst_edge = match measure.goal {
        Goal::Max => BOTTOM - 7.0,
        Goal::Min => TOP + 7.0,
    };
    let width = (RIGHT - LEFT) / cases.len() as f64;
    let x = |slot: usize| LEFT + (slot as f64 + 0.5) * width;
    let mark = |series: usize, case: &CaseResult| {
        let slot = (cases.binary_search_by_key(&case.number, |&(number, _)| number)).ok()?;
        case.objective?;
        // Side by side, so that equal scores do not hide each other.
        let shift = ((series as f64 + 0.5) / variants.len() as f64 - 0.5) * width.min(40.0) * 0.5;
        let value = (measure.of)(case);
        let outcome = (case.earned()).map_or(case.verdict.to_string(), |score| score.to_string());
        let tip = format!("{}, case {}: {outcome}", variants[series].name, case.name);
        let at = (tenth(x(slot) + shift), value.map_or(worst_edge, y));
        Some(marker(series, at, value.is_none(), &tip))
    };
    let ticks =
        (0..=if high > low { 4 } else { 0 }).map(|step| low + (high - low) * f64::from(step) / 4.0);
    html! {
        h3 { (measure.title) }
        .scroll { svg.scores viewBox=(VIEW) role="img" aria-label=(measure.title) {
            rect.area x=(LEFT) y=(TOP) width=(RIGHT - LEFT) height=(BOTTOM - TOP) rx="4" {}
            @for tick in ticks {
                line.grid x1=(LEFT) x2=(RIGHT) y1=(y(tick)) y2=(y(tick)) {}
                text.end x=(LEFT - 6.0) y=(tenth(y(tick) + 4.0)) { ((measure.label)(tick)) }
            }
            @for (slot, (_, name)) in cases.iter().enumerate().step_by(cases.len().div_ceil(10)) {
                text.middle x=(tenth(x(slot))) y=(BOTTOM + 16.0) { (clip(&printable_line(name), 12)) }
            }
            @for (series, variant) in variants.iter().enumerate() {
                @for mark in variant.cases.iter().filter_map(|case| mark(series, case)) { (mark) }
            }
        } }
    }
}
