//! What ends a run: each task's table, the comparison, and what to look into.

use anstyle::Style;

use super::{BAD, BOLD, Console, DIM, GOOD, Verbosity, layout, paint};
use crate::report::figures::tables::{self, Cell, Table};
use crate::report::figures::{rerun_command, wording};
use crate::results::{Report, SolutionResult, Timing};
use crate::text::printable_line;

const LONGEST_BAR: f64 = 40.0;

impl Console {
    pub fn closing(&self, report: &Report) {
        self.end_activity();
        let mut blocks = Vec::new();
        if self.verbosity >= Verbosity::Tables {
            blocks.extend(wording::tasks(report).map(|task| self.task(task)));
        }
        if let Some(timings) = report
            .comparison
            .as_ref()
            .filter(|timings| !timings.is_empty())
        {
            blocks.extend(self.comparison(report, timings));
        }
        if let Some(changes) = &report.baseline {
            let shown = tables::baseline(report).map(|table| self.changes(&table));
            blocks.extend(shown.filter(|_| {
                self.verbosity > Verbosity::Quiet || changes.iter().any(|change| change.regression)
            }));
        }
        for solution in &report.solutions {
            if let Some(trouble) = wording::trouble(solution) {
                let summary = self.paragraph(
                    0,
                    BAD,
                    &format!("{}: {trouble}", printable_line(solution.full_name())),
                );
                blocks.push(format!(
                    "{summary}   {}\n",
                    printable_line(rerun_command(report, solution))
                ));
            }
        }
        // The notices were given at the start.
        let caveats = wording::caveats(report)
            .into_iter()
            .filter(|caveat| !report.notices.contains(caveat));
        let caveats: String = caveats
            .filter(|_| self.verbosity > Verbosity::Quiet)
            .map(|caveat| self.paragraph(0, DIM, &caveat))
            .collect();
        let (is_good, headline) = wording::headline(report);
        blocks.push(
            caveats + &self.paragraph(0, if is_good { GOOD } else { BAD }, &format!("{headline}.")),
        );
        self.print(&blocks.join("\n"));
    }

    fn task(&self, task: &[SolutionResult]) -> String {
        let mut table = tables::summary(task);
        // The verdict's own cell says whether it was expected, which keeps the table to 80 columns.
        table.header.remove(2);
        for (row, solution) in table.rows.iter_mut().zip(task) {
            row.remove(2);
            if solution.as_expected && solution.verdict.is_failure() {
                row[1] = Cell::Text(format!("{} (ok)", solution.verdict));
            }
        }
        let title = format!(
            "{}  {}\n",
            paint(BOLD, printable_line(&task[0].task)),
            paint(DIM, wording::task_limits(&task[0]))
        );
        title + &self.table(&table)
    }

    fn comparison(&self, report: &Report, timings: &[Timing]) -> [String; 3] {
        let mut table = tables::comparison(timings);
        // The findings are too long for a column, and follow the bars.
        table.header.pop();
        table.rows.iter_mut().for_each(|row| _ = row.pop());
        let slowest = timings
            .iter()
            .map(|timing| timing.ratio)
            .fold(1.0, f64::max);
        let bar = |timing: &Timing| {
            let length = (timing.ratio / slowest * LONGEST_BAR).ceil() as usize;
            vec![
                Cell::Name(timing.name.clone()),
                Cell::Text(format!("{} {:.2}×", "█".repeat(length), timing.ratio)),
            ]
        };
        let header = ["Variant", "Time"]
            .map(|title| Cell::Text(title.to_owned()))
            .into();
        let mut bars = self.table(&Table {
            header,
            rows: timings.iter().map(bar).collect(),
            footnote: None,
        });
        let mut remark = |name: &str, text: &str| {
            bars += &self.paragraph(
                0,
                Style::new(),
                &format!("{}: {text}.", printable_line(name)),
            )
        };
        for (place, timing) in timings.iter().enumerate() {
            if place > 0 && !timing.distinct {
                remark(
                    &timing.name,
                    &format!("the data cannot tell it apart from {}", timings[0].name),
                );
            }
            if timing.memory_lifted {
                remark(
                    &timing.name,
                    "over the memory limit, and timed with that limit lifted",
                );
            }
        }
        for solution in report
            .solutions
            .iter()
            .filter(|solution| timings.iter().all(|timing| timing.name != solution.name))
        {
            let note = solution
                .notes
                .iter()
                .find(|note| note.starts_with("not ranked"));
            remark(
                &solution.name,
                note.unwrap_or(&format!("{}, so not ranked", solution.verdict)),
            );
        }
        let growth = self.table(&tables::growth(report, timings));
        [
            paint(BOLD, "Comparison") + "\n" + &self.table(&table),
            bars,
            paint(BOLD, "Median time by case") + "\n" + &growth,
        ]
    }

    /// A change is a sentence, which a table could not wrap.
    fn changes(&self, table: &Table) -> String {
        let line = |row: &Vec<Cell>| {
            let words = row.iter().filter_map(|cell| {
                if let Cell::Name(text) | Cell::Text(text) = cell {
                    Some(printable_line(text))
                } else {
                    None
                }
            });
            let line = words.collect::<Vec<_>>().join(": ");
            self.paragraph(
                3,
                if line.starts_with('✗') {
                    BAD
                } else {
                    Style::new()
                },
                &line,
            )
        };
        let footnote = table
            .footnote
            .iter()
            .map(|footnote| self.paragraph(3, DIM, footnote));
        paint(BOLD, "Against the baseline")
            + "\n"
            + &table
                .rows
                .iter()
                .map(line)
                .chain(footnote)
                .collect::<String>()
    }

    fn table(&self, table: &Table) -> String {
        let footnote = table
            .footnote
            .as_ref()
            .map(|footnote| self.paragraph(0, DIM, footnote));
        layout::table(table, self.width.unwrap_or(usize::MAX)) + &footnote.unwrap_or_default()
    }
}
