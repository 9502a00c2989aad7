//! A comparison at rising sizes, with its curves against the limits.

use maud::{Markup, html};

use super::axis::{Axis, Unit, tenth};
use super::plots::{SHAPES, legend_items, marker};
use super::table;
use crate::base::text::{printable_line, thousands};
use crate::model::results::{EffectiveLimits, Growth, Point, Report};
use crate::report::figures::growth::{self, ShownSizes, SizeScale, findings};
use crate::report::figures::{duration, size, wording};

const VIEW: &str = "0 0 540 336";
const LEFT: f64 = 52.0;
const RIGHT: f64 = 530.0;
const TOP: f64 = 6.0;
const BOTTOM: f64 = 310.0;
/// Keeps the first and last marks off the edges.
const INSET: f64 = 22.0;

struct GrowthMeasure {
    title: &'static str,
    unit: Unit,
    of: fn(&Point) -> f64,
    limit: fn(&EffectiveLimits) -> f64,
    projected: fn(&Growth) -> Option<f64>,
}

const MEASURES: [GrowthMeasure; 2] = [
    GrowthMeasure {
        title: "CPU time by size",
        unit: Unit::Milliseconds,
        of: |point| point.cpu_ms,
        limit: |limits| limits.time_ms,
        // A variant that failed has its curve end at the failure.
        projected: |growth| {
            growth
                .projected_ms
                .filter(|_| growth.first_failure().is_none())
        },
    },
    GrowthMeasure {
        title: "Peak memory by size",
        unit: Unit::Kilobytes,
        of: |point| point.memory_kb as f64,
        limit: |limits| limits.memory_kb as f64,
        projected: |_| None,
    },
];

pub fn section(report: &Report, growths: &[Growth]) -> Markup {
    let shown = ShownSizes::new(growths);
    let (Some(first), Some(&low), Some(&largest)) = (
        report.solutions.first(),
        shown.sizes.first(),
        shown.sizes.last(),
    ) else {
        return html! {};
    };
    let is_projected = growths
        .iter()
        .any(|growth| (MEASURES[0].projected)(growth).is_some());
    let bound = report.growth_bound.filter(|_| is_projected);
    let high = largest.max(bound.unwrap_or(0));
    let plot = Plot {
        report,
        shown: &shown,
        sizes: SizeScale { low, high },
    };
    let is_met = report
        .solutions
        .iter()
        .all(|solution| wording::trouble(solution).is_none());
    html! {
        section.met[is_met] {
            h2 { (printable_line(&first.task)) " " small { (wording::task_limits(first)) } }
            @if let Some(closing) = findings::closing(report, growths) { p { b { (printable_line(closing)) } } }
            @for some in growths.chunks(SHAPES.len()).filter(|some| some.iter().flat_map(|growth| &growth.points).count() > 1) {
                .plots { @for measure in &MEASURES { (plot.draw(measure, some)) } }
                ul.legend {
                    (legend_items(some.iter().map(|growth| &*growth.name)))
                    li.quiet {
                        "Hollow marks failed. " (plot.sizes.caption())
                        @if is_projected { " Dotted lines are projections." }
                    }
                }
            }
            h3 { "Growth" }
            (table(&growth::fits(report, growths)))
            @for remark in findings::remarks(report, growths) { p { (printable_line(remark)) } }
            h3 { "Time and memory by size" }
            .matrix { (table(&growth::by_size(growths))) }
        }
    }
}

struct Plot<'a> {
    report: &'a Report,
    shown: &'a ShownSizes,
    sizes: SizeScale,
}

impl Plot<'_> {
    fn x(&self, size: u64) -> f64 {
        tenth(LEFT + INSET + self.sizes.share(size) * (RIGHT - LEFT - 2.0 * INSET))
    }

    fn draw(&self, measure: &GrowthMeasure, growths: &[Growth]) -> Markup {
        let is_drawn = |name: &String| growths.iter().any(|growth| growth.name == *name);
        let drawn = (self.report.solutions.iter()).filter(|solution| is_drawn(&solution.name));
        let mut limits = Vec::from_iter(drawn.map(|solution| (measure.limit)(&solution.limits)));
        limits.sort_by(f64::total_cmp);
        limits.dedup();
        let points = growths.iter().flat_map(|growth| self.shown.points(growth));
        let values = points.map(measure.of).chain(limits.clone());
        let values = values.chain(growths.iter().filter_map(measure.projected));
        let y = Axis::new(measure.unit, values, (BOTTOM, TOP));
        html! {
            figure {
                figcaption { (measure.title) }
                svg viewBox=(VIEW) role="img" aria-label=(measure.title) {
                    rect.area x=(LEFT) y=(TOP) width=(RIGHT - LEFT) height=(BOTTOM - TOP) rx="4" {}
                    (self.rules(&y, &limits))
                    @for (series, growth) in growths.iter().enumerate() { (self.curve(measure, &y, series, growth)) }
                }
            }
        }
    }

    fn rules(&self, y: &Axis, limits: &[f64]) -> Markup {
        let most = if self.sizes.high < 1000 { 11 } else { 7 };
        html! {
            @for tick in self.sizes.ticks(most) {
                @let at = self.x(tick);
                line.grid x1=(at) x2=(at) y1=(TOP) y2=(BOTTOM) {}
                text.middle x=(at) y=(BOTTOM + 16.0) { (thousands(tick)) }
            }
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

    fn curve(&self, measure: &GrowthMeasure, y: &Axis, series: usize, growth: &Growth) -> Markup {
        let points = self.shown.points(growth);
        let place = |point: &Point| (self.x(point.size), y.place((measure.of)(point)));
        let projection = (measure.projected)(growth).zip(self.report.growth_bound);
        html! {
            polyline class={ "curve s" (series) } points={ @for (x, y) in points.clone().map(place) { (x) "," (y) " " } } {}
            @if let Some(((ms, bound), (from_x, from_y))) = projection.zip(points.clone().last().map(place)) {
                polyline class={ "curve projected s" (series) }
                    points={ (from_x) "," (from_y) " " (self.x(bound)) "," (y.place(ms)) } {
                    title { "Projected: " (growth::rough_duration(ms)) }
                }
            }
            @for point in points {
                @let (time, memory) = (duration(point.cpu_ms), size(point.memory_kb));
                @let at = thousands(point.size);
                @let tip = format!("{}, size {at}: {}, {time}, {memory}", growth.name, point.verdict);
                (marker(series, place(point), point.verdict.is_failure(), &tip))
            }
        }
    }
}
