//! A comparison at rising sizes, with its curves drawn in characters.

use anstyle::{AnsiColor, Style};

use super::{BAD, BOLD, Console, DIM, Verbosity, paint};
use crate::base::text::{printable_line, thousands};
use crate::model::results::{Growth, Point, Report};
use crate::report::figures::growth::{self, ShownSizes, SizeScale, findings};
use crate::report::figures::{duration, wording};

const ROWS: usize = 16;
const MOST_COLUMNS: usize = 66;
/// The width of the labels on the left, with the axis.
const GUTTER: usize = 10;
/// More variants than marks get more plots.
const MARKS: [(char, AnsiColor); 6] = [
    ('●', AnsiColor::Blue),
    ('■', AnsiColor::Yellow),
    ('▲', AnsiColor::Green),
    ('◆', AnsiColor::Magenta),
    ('▼', AnsiColor::Cyan),
    ('○', AnsiColor::BrightBlue),
];

impl Console {
    pub(super) fn growth(&self, report: &Report, growths: &[Growth]) -> Vec<String> {
        let shown = ShownSizes::new(growths);
        let (Some(first), Some(_)) = (report.solutions.first(), shown.sizes.first()) else {
            return Vec::new();
        };
        let mut blocks = Vec::new();
        if self.verbosity >= Verbosity::Tables {
            blocks.push(format!(
                "{}  {}\n{}",
                paint(BOLD, printable_line(&first.task)),
                paint(DIM, wording::task_limits(first)),
                self.table(&growth::by_size(growths))
            ));
            let plots = growths
                .chunks(MARKS.len())
                .filter(|_| shown.sizes.len() > 1);
            blocks.extend(plots.map(|some| self.curves(report, some, &shown)));
        }
        let remarks = findings::remarks(report, growths);
        let remarks =
            (remarks.iter()).map(|remark| self.paragraph(0, Style::new(), &printable_line(remark)));
        blocks.push(self.table(&growth::fits(report, growths)));
        blocks.extend(Some(String::from_iter(remarks)).filter(|text| !text.is_empty()));
        blocks
    }

    fn curves(&self, report: &Report, growths: &[Growth], shown: &ShownSizes) -> String {
        let is_drawn = |name: &String| growths.iter().any(|growth| growth.name == *name);
        let drawn = report
            .solutions
            .iter()
            .filter(|solution| is_drawn(&solution.name));
        let limits = Vec::from_iter(drawn.map(|solution| solution.limits.time_ms));
        let points = growths.iter().flat_map(|growth| shown.points(growth));
        let times = points.map(|point| point.cpu_ms).chain(limits.clone());
        let columns = self
            .width()
            .map_or(MOST_COLUMNS, |width| width - GUTTER - 1);
        let mut canvas = Canvas::new(shown, times, columns.min(MOST_COLUMNS));
        limits.iter().for_each(|&limit| canvas.limit(limit));
        let series = || {
            let styled = MARKS.map(|(mark, color)| (mark, color.on_default()));
            growths.iter().zip(styled)
        };
        for (growth, (_, style)) in series() {
            let points = shown.points(growth);
            (points.clone().zip(points.skip(1))).for_each(|(a, b)| canvas.line(a, b, style));
        }
        let mut legend = Vec::new();
        for (growth, (mark, style)) in series() {
            for point in shown.points(growth) {
                canvas.mark(
                    point,
                    if point.verdict.is_failure() {
                        '✗'
                    } else {
                        mark
                    },
                    style,
                );
            }
            legend.push(paint(
                style,
                format!("{mark} {}", printable_line(&growth.name)),
            ));
        }
        let caption = format!("✗ failed. ╌ is the limit. {}", canvas.sizes.caption());
        format!(
            "{}  {}\n{}{}",
            paint(BOLD, "CPU time by size"),
            legend.join("  "),
            canvas.render(),
            self.paragraph(GUTTER, DIM, &caption)
        )
    }
}

struct Canvas {
    /// From the top row down.
    cells: Vec<Vec<(char, Style)>>,
    labels: Vec<String>,
    sizes: SizeScale,
    /// The logarithms of the times at the bottom and the top.
    low: f64,
    high: f64,
}

/// Zero has no logarithm.
fn log(ms: f64) -> f64 {
    ms.clamp(0.01, 1e12).log10()
}

impl Canvas {
    fn new(shown: &ShownSizes, times: impl Iterator<Item = f64>, columns: usize) -> Self {
        let logs = Vec::from_iter(times.map(log));
        let high = logs.iter().copied().fold(0.0, f64::max);
        let mut canvas = Self {
            cells: vec![vec![(' ', Style::new()); columns]; ROWS],
            labels: vec![String::new(); ROWS],
            sizes: SizeScale {
                low: shown.sizes[0],
                high: shown.sizes[shown.sizes.len() - 1],
            },
            low: logs.iter().copied().fold(high - 1.0, f64::min),
            high,
        };
        for power in canvas.low.ceil() as i32..=canvas.high.floor() as i32 {
            let (ms, row) = (10.0_f64.powi(power), canvas.row(power.into()));
            canvas.labels[row] = match power {
                ..3 => format!("{ms:.*} ms", power.min(0).unsigned_abs() as usize),
                _ => format!("{:.0} s", ms / 1000.0),
            };
        }
        canvas
    }

    fn row(&self, log_ms: f64) -> usize {
        ((self.high - log_ms) / (self.high - self.low) * (ROWS - 1) as f64).round() as usize
    }

    fn column(&self, size: u64) -> usize {
        (self.sizes.share(size) * (self.cells[0].len() - 1) as f64).round() as usize
    }

    fn limit(&mut self, ms: f64) {
        let row = self.row(log(ms));
        self.cells[row].fill(('╌', BAD.effects(anstyle::Effects::new())));
        self.labels[row] = duration(ms);
    }

    fn line(&mut self, from: &Point, to: &Point, style: Style) {
        let (left, right) = (self.column(from.size), self.column(to.size));
        for column in left + 1..right {
            let along = (column - left) as f64 / (right - left) as f64;
            let row = self.row(log(from.cpu_ms) * (1.0 - along) + log(to.cpu_ms) * along);
            self.cells[row][column] = ('·', style);
        }
    }

    fn mark(&mut self, point: &Point, mark: char, style: Style) {
        let (row, column) = (self.row(log(point.cpu_ms)), self.column(point.size));
        self.cells[row][column] = (mark, style);
    }

    fn render(&self) -> String {
        let mut text = String::new();
        for (cells, label) in self.cells.iter().zip(&self.labels) {
            let edge = if label.is_empty() { '│' } else { '┤' };
            text += &paint(DIM, format!("{label:>width$} {edge}", width = GUTTER - 2));
            let end = cells.iter().rposition(|&(mark, _)| mark != ' ');
            for run in cells[..end.map_or(0, |last| last + 1)].chunk_by(|a, b| a.1 == b.1) {
                text += &paint(run[0].1, String::from_iter(run.iter().map(|cell| cell.0)));
            }
            text.push('\n');
        }
        let columns = self.cells[0].len();
        let (mut rule, mut sizes) = (vec!['─'; columns], String::new());
        for size in self
            .sizes
            .ticks(columns / (thousands(self.sizes.high).len() + 2))
        {
            let (column, label) = (self.column(size), thousands(size));
            let start = (GUTTER + column - label.len() / 2).min(GUTTER + columns - label.len());
            if start > sizes.len() {
                rule[column] = '┬';
                sizes = format!("{sizes:start$}{label}");
            }
        }
        let rule = format!("{:>GUTTER$}{}", '└', String::from_iter(rule));
        format!("{text}{}\n{}\n", paint(DIM, rule), paint(DIM, sizes))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::terms::Verdict;
    use crate::model::results::sample;

    #[test]
    fn draws_each_curve_against_the_limit() {
        let growths = [
            Growth::sample("linear", &[100, 1000, 10_000, 100_000], |n| n / 2000.0),
            Growth::sample("square", &[100, 1000, 10_000], |n| n * n / 4e5)
                .failing_at(25_000, Verdict::TimeLimit),
        ];
        let solution = sample::solution("task/square", Verdict::Accepted, Vec::new());
        let console = Console {
            size: None,
            ..Console::new(Verbosity::Tables, anstream::ColorChoice::Never, false)
        };
        let report = sample::report(vec![solution]);
        let plot = console.curves(&report, &growths, &ShownSizes::new(&growths));
        insta::assert_snapshot!(anstream::adapter::strip_str(&plot).to_string());
    }
}
