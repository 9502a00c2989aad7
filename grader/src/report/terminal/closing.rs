//! What ends a run: each task's table, the comparison, and what to look into.

use anstyle::Style;

use super::{BAD, BOLD, Console, DIM, GOOD, Verbosity, layout, paint};
use crate::base::terms::Verdict;
use crate::base::text::printable_line;
use crate::model::plan::TaskError;
use crate::model::results::{Change, Report, ScoreRank, SolutionResult, Timing};
use crate::os::lock;
use crate::report::figures::growth::findings;
use crate::report::figures::standings::{self, Standings};
use crate::report::figures::tables::{self, Cell, Table};
use crate::report::figures::{rerun_command, scores, wording};

const LONGEST_BAR: f64 = 40.0;

impl Console {
    pub fn closing(&self, report: &Report) {
        self.end_activity();
        self.show_new_screen();
        let listing = std::mem::take(&mut *lock(&self.listing));
        if let [solution] = &report.solutions[..]
            && listing.is_alone
            && listing.fold.has_ended
            && report.growth.is_none()
            && report.comparison.is_none()
            && report.score_comparison.is_none()
            && report.baseline.is_none()
            && report.class.is_none()
            && report.shard.is_none()
            && !report.interrupted
            && report.errors.is_empty()
            && (solution.verdict != Verdict::Skipped || solution.has_unanswered_case())
        {
            let rerun = wording::trouble(solution).map(|_| rerun_line(report, solution));
            return self.print(&(rerun.unwrap_or_default() + &self.gaps(report)));
        }
        let mut blocks = Vec::new();
        if let Some(growths) = &report.growth {
            blocks.extend(self.growth(report, growths));
        } else if let Some(problems) = tables::problems(report).filter(|_| self.is_brief()) {
            blocks.push(self.table(&problems));
        } else if self.verbosity >= Verbosity::Tables {
            blocks.extend(wording::tasks(report).map(|task| self.task(report, task)));
        }
        if let Some(timings) = &report.comparison {
            blocks.extend(self.comparison(report, timings));
        }
        if let Some(ranks) = &report.score_comparison {
            blocks.extend(self.score_comparison(report, ranks));
        }
        if self.verbosity > Verbosity::Quiet || report.regressions().next().is_some() {
            blocks.extend(self.changes(report));
        }
        blocks.extend(self.known_failures(report));
        for solution in &report.solutions {
            if let Some(trouble) = wording::trouble(solution) {
                let summary = self.paragraph(
                    0,
                    BAD,
                    &printable_line(format!("{}: {trouble}", solution.full_name())),
                );
                blocks.push(summary + &rerun_line(report, solution));
            }
        }
        blocks.extend((!report.errors.is_empty()).then(|| self.task_errors(&report.errors)));
        let caveats = self.gaps(report);
        let (is_good, headline) = wording::headline(report);
        let headline = self.paragraph(0, if is_good { GOOD } else { BAD }, &format!("{headline}."));
        let finding = (report.growth.as_ref()).and_then(|all| findings::closing(report, all));
        let finding = finding.map(|words| self.paragraph(0, BOLD, &printable_line(words)));
        blocks.push(match finding {
            Some(finding) if is_good => caveats + &finding,
            finding => caveats + &finding.unwrap_or_default() + &headline,
        });
        let ranking = Standings::of(report).filter(|_| self.verbosity > Verbosity::Quiet);
        blocks
            .extend(ranking.map(|ranking| titled(standings::TITLE, self.table(&ranking.table()))));
        self.print(&blocks.join("\n"));
    }

    /// The notices are not repeated here, since they were printed at the start.
    fn gaps(&self, report: &Report) -> String {
        (wording::gaps(report).into_iter())
            .filter(|_| self.verbosity > Verbosity::Quiet)
            .map(|caveat| self.paragraph(0, DIM, &caveat))
            .collect()
    }

    /// Ends a round of `--watch` in which nothing could be judged anew.
    pub fn closing_errors(&self, errors: &[TaskError]) {
        self.show_new_screen();
        self.print(&self.task_errors(errors));
    }

    pub(super) fn task_errors(&self, errors: &[TaskError]) -> String {
        let lines = |error: &TaskError| {
            // Indented, so that no name with a newline in it can pass for a line of the grader's.
            let (first, rest) = error
                .message
                .split_once('\n')
                .unwrap_or((&error.message, ""));
            let first = printable_line(format!("error: {} is not judged: {first}", error.task));
            self.paragraph(0, BAD, &first) + &self.paragraph(2, Style::new(), rest)
        };
        errors.iter().map(lines).collect()
    }

    fn task(&self, report: &Report, task: &[SolutionResult]) -> String {
        let mut table = tables::summary(report, task);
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

    fn comparison(&self, report: &Report, timings: &[Timing]) -> Vec<String> {
        let mut table = tables::comparison(report, timings);
        // The findings are too long for a column, and follow as sentences.
        table.rows.truncate(timings.len());
        table.header.pop();
        table.rows.iter_mut().for_each(|row| _ = row.pop());
        let remarks = timings.iter().flat_map(|timing| {
            wording::timing_remarks(timing).map(|remark| (&*timing.name, remark))
        });
        let findings: String = remarks
            .chain(wording::unranked(report, timings))
            .map(|(name, text)| {
                self.paragraph(0, Style::new(), &printable_line(format!("{name}: {text}.")))
            })
            .collect();
        let mut blocks = vec![titled("Comparison", self.table(&table) + &findings)];
        if !timings.is_empty() {
            blocks.push(self.table(&bars(timings)));
            let medians = self.table(&tables::case_medians(report, timings));
            blocks.push(titled("Median time per case", medians));
        }
        blocks
    }

    fn score_comparison(&self, report: &Report, ranks: &[ScoreRank]) -> Vec<String> {
        let findings = scores::findings(report, ranks).into_iter();
        let findings =
            findings.map(|words| self.paragraph(0, Style::new(), &printable_line(words)));
        let ranking = self.table(&scores::ranking(ranks)) + &String::from_iter(findings);
        let differences = scores::differences(report, ranks)
            .map(|table| titled(scores::DIFFERENCES_TITLE, self.table(&table)));
        let kept = (report.solutions.iter()).map(|solution| self.kept_outputs(0, solution));
        let kept = Some(String::from_iter(kept)).filter(|lines| !lines.is_empty());
        let blocks = [
            Some(titled(scores::RANKING_TITLE, ranking)),
            differences,
            kept,
        ];
        blocks.into_iter().flatten().collect()
    }

    /// A change is a sentence, which a table could not wrap.
    fn changes(&self, report: &Report) -> Option<String> {
        let (changes, footnote) = wording::changes(report)?;
        let line = |change: &Change| {
            let Change {
                solution, message, ..
            } = change;
            let case = change.case.as_ref().map(|case| format!(", test {case}"));
            let (gate, case) = (wording::gate(change), case.unwrap_or_default());
            let text = printable_line(format!("{gate}: {solution}{case}: {message}"));
            self.paragraph(3, if change.regression { BAD } else { Style::new() }, &text)
        };
        let footnote = footnote.map(|footnote| self.paragraph(3, DIM, &footnote));
        let lines = changes.into_iter().map(line).chain(footnote);
        Some(titled("Against the baseline", lines.collect()))
    }

    fn known_failures(&self, report: &Report) -> Option<String> {
        let line = |(solution, failure): (String, String)| {
            self.paragraph(
                3,
                Style::new(),
                &printable_line(format!("{solution}: {failure}")),
            )
        };
        let lines = String::from_iter(wording::known_failures(report).map(line));
        (!lines.is_empty()).then(|| titled(wording::KNOWN_FAILURES, lines))
    }

    pub(super) fn table(&self, table: &Table) -> String {
        let footnote = table
            .footnote
            .as_ref()
            .map(|footnote| self.paragraph(0, DIM, footnote));
        layout::table(table, self.width().unwrap_or(usize::MAX)) + &footnote.unwrap_or_default()
    }
}

/// The command is not wrapped, so that it can be copied.
fn rerun_line(report: &Report, solution: &SolutionResult) -> String {
    format!("   {}\n", printable_line(rerun_command(report, solution)))
}

fn titled(title: &str, body: String) -> String {
    paint(BOLD, title) + "\n" + &body
}

fn bars<'a>(timings: &[Timing]) -> Table<'a> {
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
    Table {
        header: ["Variant", "Time"]
            .map(|title| Cell::Text(title.to_owned()))
            .into(),
        rows: timings.iter().map(bar).collect(),
        footnote: None,
    }
}
