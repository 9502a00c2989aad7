//! The plots, as inline SVG. A variant is known by its shape as well as its colour.

use maud::{Markup, html};

use super::axis::{Axis, Unit, tenth};
use crate::base::text::{count, printable_line};
use crate::model::results::{CaseResult, Report, SolutionResult, Timing};
use crate::report::figures::wording::{self, clip};
use crate::report::figures::{duration, size, tables};

/// A task with more variants than shapes gets more rows of plots.
pub const SHAPES: [&str; 8] = [
    "M-3.6 0a3.6 3.6 0 1 0 7.2 0a3.6 3.6 0 1 0-7.2 0",
    "M-3.2-3.2h6.4v6.4h-6.4z",
    "M0-4.4L4.2 3.2H-4.2z",
    "M0-4.6L4.6 0 0 4.6-4.6 0z",
    "M0 4.4L4.2-3.2H-4.2z",
    "M-1.4-4.2h2.8v2.8h2.8v2.8h-2.8v2.8h-2.8v-2.8h-2.8v-2.8h2.8z",
    "M4.4 0L-3.2 4.2V-4.2z",
    "M-3.8-3.8h7.6L-3.8 3.8h7.6z",
];

/// The plotting area of a task's plots.
const VIEW: &str = "0 0 360 250";
const LEFT: f64 = 52.0;
const RIGHT: f64 = 352.0;
const TOP: f64 = 6.0;
const BOTTOM: f64 = 226.0;

struct CaseMeasure {
    title: &'static str,
    unit: Unit,
    of: fn(&CaseResult) -> Option<f64>,
    limit: fn(&SolutionResult) -> f64,
}

const TIME: CaseMeasure = CaseMeasure {
    title: "CPU time per case",
    unit: Unit::Milliseconds,
    of: |case| case.cpu_ms,
    limit: |solution| solution.limits.time_ms,
};

const MEMORY: CaseMeasure = CaseMeasure {
    title: "Memory per case",
    unit: Unit::Kilobytes,
    of: |case| case.memory_kb.map(|kb| kb as f64),
    limit: |solution| solution.limits.memory_kb as f64,
};

impl CaseMeasure {
    /// The variants' limits, which differ where languages have allowances.
    fn limits(&self, variants: &[&SolutionResult]) -> Vec<f64> {
        let mut limits: Vec<_> = variants.iter().map(|s| (self.limit)(s)).collect();
        limits.sort_by(f64::total_cmp);
        limits.dedup();
        limits
    }

    fn axis(&self, variants: &[&SolutionResult], ends: (f64, f64)) -> Axis {
        let values = variants.iter().flat_map(|s| &s.cases).filter_map(self.of);
        Axis::new(self.unit, values.chain(self.limits(variants)), ends)
    }
}

/// A task's three plots.
pub fn task(report: &Report, solutions: &[SolutionResult]) -> Markup {
    let room = tables::room_for_cases(report);
    let timings = report.comparison.as_deref().unwrap_or_default();
    let cases: Vec<_> = tables::case_names(solutions).into_iter().collect();
    let stride = cases.len().div_ceil(room).max(1);
    let ran: Vec<_> = solutions
        .iter()
        .filter(|s| s.slowest_ms().is_some())
        .collect();
    html! {
        // A single point shows nothing that the tables do not.
        @for variants in ran.chunks(SHAPES.len()).filter(|variants| variants.len() > 1 || cases.len() > 1) {
            .plots {
                @if cases.len() > 1 {
                    (per_case(&TIME, variants, &cases, stride))
                    (per_case(&MEMORY, variants, &cases, stride))
                }
                @if variants.len() > 1 { (time_against_memory(variants, timings)) }
            }
            ul.legend {
                (legend_items(variants.iter().map(|variant| &*variant.name)))
                li.quiet {
                    "Hollow marks failed. Scales are logarithmic."
                    @if stride > 1 { " Each point is the highest of " (count(stride, "case")) "." }
                }
            }
        }
    }
}

fn per_case(
    measure: &CaseMeasure,
    variants: &[&SolutionResult],
    cases: &[(usize, &str)],
    stride: usize,
) -> Markup {
    let y = measure.axis(variants, (BOTTOM, TOP));
    let slots = cases.len().div_ceil(stride);
    let width = (RIGHT - LEFT) / slots as f64;
    let x = |slot: usize| LEFT + (slot as f64 + 0.5) * width;
    let line = |series: usize, variant: &SolutionResult| {
        let mut highest: Vec<Option<(f64, &CaseResult)>> = vec![None; slots];
        for case in &variant.cases {
            let slot = &mut highest[cases.partition_point(|c| c.0 < case.number) / stride];
            if (measure.of)(case) > slot.map(|(value, _)| value) {
                *slot = (measure.of)(case).map(|value| (value, case));
            }
        }
        // Side by side, so that equal figures do not hide each other.
        let shift = ((series as f64 + 0.5) / variants.len() as f64 - 0.5) * width.min(40.0) * 0.5;
        let points = highest.iter().enumerate().filter_map(|(slot, point)| {
            point.map(|(value, case)| ((tenth(x(slot) + shift), y.place(value)), case))
        });
        html! {
            polyline class={ "s" (series) } points={ @for ((x, y), _) in points.clone() { (x) "," (y) " " } } {}
            // On a crowded line, marks are for failures and for telling lines apart.
            @for (place, (at, case)) in points.enumerate() {
                @let failed = case.verdict.is_failure();
                @if failed || place % slots.div_ceil(25) == 0 {
                    @let figures = wording::measurements(case);
                    @let tip = format!("{}, case {}: {}, {figures}", variant.name, case.name, case.verdict);
                    (marker(series, at, failed, &tip))
                }
            }
        }
    };
    // Long names would collide, so they give way to the cases' numbers.
    let short = cases.iter().all(|(_, name)| name.chars().count() <= 3);
    let labels = if short { 12 } else { 6 };
    plot(
        measure.title,
        html! {
            (horizontal_rules(&y, &measure.limits(variants)))
            @for (slot, (number, name)) in cases.iter().step_by(stride).enumerate().step_by(slots.div_ceil(labels)) {
                text.middle x=(tenth(x(slot))) y=(BOTTOM + 16.0) {
                    @if short { (printable_line(name)) } @else { "#" (number) }
                }
            }
            @for (series, variant) in variants.iter().enumerate() { (line(series, variant)) }
        },
    )
}

/// A timed variant's medians are steadier than one run, and show what a variant that was stopped at
/// a limit really needs.
fn cost(variant: &SolutionResult, timings: &[Timing]) -> Option<(f64, u64)> {
    match timings.iter().find(|timing| timing.name == variant.name) {
        Some(timing) => Some((
            timing.case_ms.iter().copied().reduce(f64::max)?,
            timing.memory_kb,
        )),
        None => variant.slowest_ms().zip(variant.peak_kb()),
    }
}

fn time_against_memory(variants: &[&SolutionResult], timings: &[Timing]) -> Markup {
    let (time_limits, memory_limits) = (TIME.limits(variants), MEMORY.limits(variants));
    let costs = || variants.iter().filter_map(|variant| cost(variant, timings));
    let times = costs().map(|(ms, _)| ms).chain(time_limits.clone());
    let sizes = costs()
        .map(|(_, kb)| kb as f64)
        .chain(memory_limits.clone());
    let x = Axis::new(TIME.unit, times, (LEFT, RIGHT));
    let y = Axis::new(MEMORY.unit, sizes, (BOTTOM, TOP));
    plot(
        "Peak memory against slowest time",
        html! {
            (vertical_rules(&x, BOTTOM))
            (horizontal_rules(&y, &memory_limits))
            @for limit in time_limits {
                @let at = x.place(limit);
                line.limit x1=(at) x2=(at) y1=(TOP) y2=(BOTTOM) {}
                text.limit.middle transform={ "translate(" (tenth(at + 13.0)) " " (BOTTOM - 36.0) ")rotate(-90)" } {
                    "limit " (x.unit.label(limit))
                }
            }
            @for (series, variant) in variants.iter().enumerate() {
                @if let Some((ms, kb)) = cost(variant, timings) {
                    @let tip = format!("{}: {}, {}, {}", variant.name, variant.verdict, duration(ms), size(kb));
                    @let at = (x.place(ms), y.place(kb as f64));
                    g.large { (marker(series, at, variant.verdict.is_failure(), &tip)) }
                }
            }
        },
    )
}

/// Each variant's ratio to the fastest, with whiskers for its interval.
pub fn intervals(timings: &[Timing]) -> Markup {
    const ROW: f64 = 24.0;
    let bounds = timings
        .iter()
        .flat_map(|t| [t.ratio_low, t.ratio_high, 1.0]);
    let x = Axis::new(Unit::Ratio, bounds, (200.0, 1010.0));
    let bottom = TOP + ROW * timings.len() as f64;
    html! {
        .scroll { svg.intervals viewBox={ "0 0 1080 " (bottom + 24.0) } role="img" aria-label="Ratios with 95% intervals" {
            (vertical_rules(&x, bottom))
            line.limit x1=(x.place(1.0)) x2=(x.place(1.0)) y1=(TOP) y2=(bottom) {}
            @for (row, timing) in timings.iter().enumerate() {
                @let y = TOP + ROW * (row as f64 + 0.5);
                @let (low, high) = (x.place(timing.ratio_low), x.place(timing.ratio_high));
                text.name.end x="190" y=(y + 4.0) { (clip(&printable_line(&timing.name), 24)) }
                line.grid x1="200" x2=(low) y1=(y) y2=(y) {}
                path.whisker d=(format!("M{low} {}v12m0-6H{high}m0-6v12", y - 6.0)) {}
                (marker(0, (x.place(timing.ratio), y), false, &timing.name))
                text.name x=(tenth(high + 10.0)) y=(y + 4.0) { (format!("{:.2}×", timing.ratio)) }
            }
        } }
    }
}

fn plot(title: &str, content: Markup) -> Markup {
    html! {
        figure {
            figcaption { (title) }
            svg viewBox=(VIEW) role="img" aria-label=(title) {
                rect.area x=(LEFT) y=(TOP) width=(RIGHT - LEFT) height=(BOTTOM - TOP) rx="4" {}
                (content)
            }
        }
    }
}

fn horizontal_rules(y: &Axis, limits: &[f64]) -> Markup {
    html! {
        @for tick in y.ticks() {
            @let at = y.place(tick);
            line.grid x1=(LEFT) x2=(RIGHT) y1=(at) y2=(at) {}
            text.end x=(LEFT - 6.0) y=(tenth(at + 4.0)) { (y.unit.label(tick)) }
        }
        @for &limit in limits {
            @let at = y.place(limit);
            line.limit x1=(LEFT) x2=(RIGHT) y1=(at) y2=(at) {}
            text.limit x=(LEFT + 5.0) y=(tenth(at + 13.0)) { "limit " (y.unit.label(limit)) }
        }
    }
}

fn vertical_rules(x: &Axis, bottom: f64) -> Markup {
    html! {
        @for tick in x.ticks() {
            @let at = x.place(tick);
            line.grid x1=(at) x2=(at) y1=(TOP) y2=(bottom) {}
            text.middle x=(at) y=(bottom + 16.0) { (x.unit.label(tick)) }
        }
    }
}

pub fn marker(series: usize, (x, y): (f64, f64), hollow: bool, tip: &str) -> Markup {
    html! {
        path class={ "mark s" (series) @if hollow { " hollow" } } d=(SHAPES[series])
            transform={ "translate(" (x) " " (y) ")" } { title { (printable_line(tip)) } }
    }
}

/// Each variant's name beside its marker, in the order in which the variants are drawn.
pub fn legend_items<'a>(names: impl Iterator<Item = &'a str>) -> Markup {
    html! {
        @for (series, name) in names.enumerate() {
            li {
                svg viewBox="-6 -6 12 12" { (marker(series, (0.0, 0.0), false, name)) }
                (printable_line(name))
            }
        }
    }
}
