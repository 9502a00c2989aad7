//! The report as one HTML file, with no script and nothing to fetch.

mod axis;
mod growth;
mod plots;
mod score_plots;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::figures::standings::{self, Standings};
use super::figures::tables::{self, Cell, Table};
use super::figures::text_block::TextBlock;
use super::figures::{duration, rerun_command, scores, size, wording};
use super::markup::defuse;
use crate::base::terms::Verdict;
use crate::base::text::{count, printable, printable_line, thousands};
use crate::model::results::{CaseResult, Report, SolutionResult};

pub fn render(report: &Report) -> String {
    let (well, headline) = wording::headline(report);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy"
                    content="default-src 'none'; style-src 'unsafe-inline'";
                title { "grader: " (headline) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body { (PreEscaped(defuse(&body(report, well, &headline).0))) }
        }
    };
    page.0 + "\n"
}

fn body(report: &Report, well: bool, headline: &str) -> Markup {
    let runs = report.solutions.iter().map(|s| s.cases.len()).sum();
    html! {
        header {
            h1 { span.seal.good[well].bad[!well] { @if well { "✓" } @else { "✗" } } (headline) }
            p.quiet {
                (count(wording::tasks(report).count(), "task")) " · "
                (count(runs, "run")) " · " (printable_line(wording::provenance(report)))
            }
            @for caveat in wording::caveats(report) { p.caveat { (printable_line(caveat)) } }
        }
        main {
            @for error in &report.errors {
                section.trouble {
                    h2 { (name(&error.task)) " " small { "is not judged" } }
                    (text_block(&TextBlock::plain("The cause", &error.message)))
                }
            }
            @for solution in &report.solutions {
                @if let Some(trouble) = wording::trouble(solution) {
                    section.trouble {
                        h2 { (name(&solution.full_name())) " " small { (printable_line(trouble)) } }
                        (evidence(report, solution, true))
                        p.rerun { "Rerun: " (name(&rerun_command(report, solution))) }
                    }
                }
            }
            @if let Some(changes) = tables::baseline(report) {
                section { h2 { "Against the baseline" } (table(&changes)) }
            }
            @if let Some(known) = tables::known_failures(report) {
                section { h2 { (wording::KNOWN_FAILURES) } (table(&known)) }
            }
            @if let Some(timings) = &report.comparison {
                section {
                    h2 { "Comparison " small { "time over the fastest variant's, with 95% intervals" } }
                    @if timings.len() > 1 { (plots::intervals(timings)) }
                    (table(&tables::comparison(report, timings)))
                    @if !timings.is_empty() {
                        details {
                            summary { "Median time per case" }
                            (table(&tables::case_medians(report, timings)))
                        }
                    }
                }
            }
            @if let Some(ranks) = &report.score_comparison {
                section {
                    h2 { (scores::RANKING_TITLE) }
                    (table(&scores::ranking(ranks)))
                    @for finding in scores::findings(report, ranks) { p { (printable_line(finding)) } }
                    @if let Some(cases) = scores::differences(report, ranks) {
                        h3 { (scores::DIFFERENCES_TITLE) }
                        (table(&cases))
                    }
                }
            }
            @if let Some(growths) = &report.growth {
                (growth::section(report, growths))
            } @else if let Some(problems) = tables::problems(report) {
                section { h2 { "Problems" } (table(&problems)) }
            } @else {
                @for solutions in wording::tasks(report) { (task(report, solutions)) }
            }
            @if let Some(ranking) = Standings::of(report) {
                section { h2 { (standings::TITLE) } (table(&ranking.table())) }
            }
        }
    }
}

fn task(report: &Report, solutions: &[SolutionResult]) -> Markup {
    let first = &solutions[0];
    let unremarkable = |s: &SolutionResult| {
        s.why_not_run.is_none() && s.first_failure().is_none() && !s.has_unanswered_case()
    };
    let is_met = solutions.iter().all(|s| wording::trouble(s).is_none());
    html! {
        section.met[is_met] {
            h2 { (printable_line(&first.task)) " " small { (wording::task_limits(first)) } }
            (table(&tables::summary(report, solutions)))
            @for solution in solutions {
                @for remark in wording::remarks(solution) {
                    p.quiet { (name(&solution.name)) ": " (printable_line(remark)) }
                }
            }
            (score_plots::task(solutions))
            (plots::task(report, solutions))
            @if let Some(groups) = tables::groups(report, solutions) { h3 { "Groups" } (table(&groups)) }
            h3 { "Cases" }
            .matrix { (table(&tables::matrix(report, solutions))) }
            @for solution in solutions {
                @if wording::trouble(solution).is_none() && !unremarkable(solution) {
                    details {
                        summary { (name(&solution.name)) ": " (wording::outcome(solution)) }
                        (evidence(report, solution, false))
                    }
                }
            }
        }
    }
}

fn evidence(report: &Report, solution: &SolutionResult, open_first: bool) -> Markup {
    let (failures, rest) = wording::failures(report, solution);
    html! {
        @if let Some(message) = TextBlock::of_solution(solution) { (text_block(&message)) }
        @for (place, case) in failures.into_iter().enumerate() {
            details open[open_first && place == 0] {
                summary {
                    (printable_line(wording::failure(case))) " "
                    small { (wording::measurements(case)) }
                }
                .exhibits { @for item in TextBlock::of_case(case) { (text_block(&item)) } }
            }
        }
        @if let Some(rest) = rest { p.quiet { (rest) } }
    }
}

fn text_block(text_block: &TextBlock) -> Markup {
    let text = printable(&text_block.text);
    html! {
        figure {
            figcaption { (text_block.caption) }
            pre {
                // A parser drops a newline that comes straight after `<pre>`.
                "\n"
                @for line in text.split_inclusive('\n') {
                    @if text_block.is_diff && line.starts_with('-') { del { (line) } }
                    @else if text_block.is_diff && line.starts_with('+') { ins { (line) } }
                    @else { (line) }
                }
            }
        }
    }
}

fn table(table: &Table) -> Markup {
    let classes = (0..table.header.len()).map(|at| table.is_numeric(at).then_some("number"));
    let classes: Vec<_> = classes.collect();
    html! {
        @if !table.rows.is_empty() {
            .scroll { table {
                thead { tr {
                    @for (title, class) in table.header.iter().zip(&classes) {
                        th scope="col" class=[class] { (cell(title)) }
                    }
                } }
                tbody {
                    @for row in &table.rows {
                        tr { @for (item, class) in row.iter().zip(&classes) { td class=[class] { (cell(item)) } } }
                    }
                }
            } }
        }
        @if let Some(footnote) = &table.footnote { p.quiet { (footnote) } }
    }
}

fn cell(cell: &Cell) -> Markup {
    html! {
        @match cell {
            Cell::Empty => {}
            Cell::Name(text) => (name(text)),
            Cell::Text(text) => span.words { (printable_line(text)) },
            Cell::Figure(figure) => (figure),
            Cell::Share(figure, share) => {
                @let percent = format!("{:.0}%", share * 100.0);
                (figure)
                span.gauge.over[*share > 1.0] { i style={ "width:" (percent) } {} }
                small.share title="of the limit" { (percent) }
            }
            Cell::Verdict(verdict) => (badge(*verdict)),
            Cell::Run(case, narrow) => (run(case, *narrow)),
        }
    }
}

fn run(case: &CaseResult, narrow: bool) -> Markup {
    html! {
        (badge(case.verdict))
        @if let Some(ms) = case.cpu_ms { " " (duration(ms)) }
        @if let Some(kb) = case.memory_kb { " " small { (size(kb)) } }
        @if let Some(score) = case.earned() { small.extra { "score " (score) } }
        @if let Some(count) = case.instructions { small.extra { (thousands(count)) " instructions" } }
        @if narrow { small.extra.warn { "▲ near a limit" } }
        @if case.rerun_alone { small.extra { "rerun alone" } }
    }
}

fn badge(verdict: Verdict) -> Markup {
    let tone = match verdict {
        Verdict::Accepted => "good",
        Verdict::Skipped => "idle",
        _ => "bad",
    };
    html! { b class={ "badge " (tone) } { (wording::mark(verdict)) " " (verdict) } }
}

fn name(text: &str) -> Markup {
    html! { code { (printable_line(text)) } }
}

#[cfg(test)]
mod tests;
