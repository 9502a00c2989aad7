//! The report as GitHub Flavored Markdown.

use maud::html;

use super::figures::growth::{self, findings};
use super::figures::standings::{self, Standings};
use super::figures::tables::{self, Cell, Table};
use super::figures::text_block::TextBlock;
use super::figures::{rerun_command, scores, wording};
use super::markup::defuse;
use crate::base::text::{printable, printable_line};
use crate::model::results::{Growth, Report, SolutionResult};

pub fn render(report: &Report) -> String {
    blocks(report).concat()
}

/// The report in blocks, the most urgent first. The Markdown is well formed if cut after any block.
pub(super) fn blocks(report: &Report) -> Vec<String> {
    let (well, headline) = wording::headline(report);
    let mut blocks = vec![format!(
        "## {} {headline}\n\n",
        if well { '✓' } else { '✗' }
    )];
    let caveats = wording::caveats(report);
    blocks.extend(caveats.iter().map(|line| format!("> {}\n\n", text(line))));
    for error in &report.errors {
        let (name, cause) = (code(&error.task), preformatted("text", &error.message));
        blocks.push(format!("### ✗ {name} is not judged\n\n{cause}"));
    }
    for solution in &report.solutions {
        if let Some(trouble) = wording::trouble(solution) {
            let name = code(&solution.full_name());
            let rerun = preformatted("sh", &rerun_command(report, solution));
            blocks.push(format!("### ✗ {name}: {}\n\n{rerun}", text(&trouble)));
            blocks.push(evidence(report, solution));
        }
    }
    if let Some(changes) = tables::baseline(report) {
        blocks.push(format!("### Against the baseline\n\n{}", table(&changes)));
    }
    if let Some(known) = tables::known_failures(report) {
        blocks.push(format!(
            "### {}\n\n{}",
            wording::KNOWN_FAILURES,
            table(&known)
        ));
    }
    if let Some(timings) = &report.comparison {
        let ranking = table(&tables::comparison(report, timings));
        blocks.push(format!("### Comparison\n\n{ranking}"));
        if !timings.is_empty() {
            let medians = table(&tables::case_medians(report, timings));
            blocks.push(folded("Median time per case", &medians));
        }
    }
    if let Some(ranks) = &report.score_comparison {
        let ranking = table(&scores::ranking(ranks));
        blocks.push(format!("### {}\n\n{ranking}", scores::RANKING_TITLE));
        let findings = scores::findings(report, ranks).into_iter();
        blocks.extend(findings.map(|finding| text(&finding) + "\n\n"));
        let differences = scores::differences(report, ranks);
        blocks.extend(differences.map(|cases| folded(scores::DIFFERENCES_TITLE, &table(&cases))));
    }
    let problems = tables::problems(report);
    blocks.extend(
        problems
            .iter()
            .map(|problems| format!("### Problems\n\n{}", table(problems))),
    );
    for solutions in wording::tasks(report).filter(|_| problems.is_none()) {
        blocks.extend(match &report.growth {
            Some(growths) => rising_sizes(report, &solutions[0], growths),
            None => task(report, solutions),
        });
    }
    if let Some(ranking) = Standings::of(report) {
        blocks.push(format!(
            "### {}\n\n{}",
            standings::TITLE,
            table(&ranking.table())
        ));
    }
    blocks.push(format!("{}\n\n", text(&wording::provenance(report))));
    blocks
}

fn task(report: &Report, solutions: &[SolutionResult]) -> Vec<String> {
    let mut blocks = vec![format!(
        "### {}\n\n{}. Percentages are shares of a limit.\n\n{}",
        code(&solutions[0].task),
        wording::task_limits(&solutions[0]),
        table(&tables::summary(report, solutions))
    )];
    let mut remarks = String::new();
    for solution in solutions {
        for remark in wording::remarks(solution) {
            remarks += &format!("- {}: {}\n", code(&solution.name), text(&remark));
        }
    }
    blocks.extend((!remarks.is_empty()).then(|| remarks + "\n"));
    blocks.extend(tables::groups(report, solutions).map(|groups| table(&groups)));
    blocks.push(folded("Cases", &table(&tables::matrix(report, solutions))));
    for solution in solutions.iter().filter(|s| wording::trouble(s).is_none()) {
        let evidence = evidence(report, solution);
        if !evidence.is_empty() {
            let title = format!("{}: {}", solution.name, wording::outcome(solution));
            blocks.push(folded(&title, &evidence));
        }
    }
    blocks
}

fn rising_sizes(report: &Report, first: &SolutionResult, growths: &[Growth]) -> Vec<String> {
    let paragraph = |sentence: String| format!("{}\n\n", text(&sentence));
    let (task, limits) = (code(&first.task), wording::task_limits(first));
    let mut blocks = vec![format!("### {task}\n\n{limits}.\n\n")];
    blocks.extend(findings::closing(report, growths).map(paragraph));
    blocks.push(table(&growth::fits(report, growths)));
    blocks.extend(
        findings::remarks(report, growths)
            .into_iter()
            .map(paragraph),
    );
    blocks.push(table(&growth::by_size(growths)));
    blocks
}

fn evidence(report: &Report, solution: &SolutionResult) -> String {
    let text_block = |text_block: TextBlock| {
        let language = if text_block.is_diff { "diff" } else { "text" };
        format!(
            "{}:\n\n{}",
            text_block.caption,
            preformatted(language, &text_block.text)
        )
    };
    let mut shown: String = TextBlock::of_solution(solution)
        .map(text_block)
        .unwrap_or_default();
    let (failures, rest) = wording::failures(report, solution);
    for case in failures {
        let title = wording::failure(case);
        let text_blocks: String = TextBlock::of_case(case)
            .into_iter()
            .map(text_block)
            .collect();
        shown += &folded(
            &title,
            &format!("{}\n\n{text_blocks}", wording::measurements(case)),
        );
    }
    shown.extend(rest.map(|rest| rest + "\n\n"));
    shown
}

fn folded(title: &str, body: &str) -> String {
    // This line is an HTML block, where a backslash escapes nothing.
    let summary = html! { summary { (printable_line(title)) } };
    format!("<details>{}\n\n{body}</details>\n\n", defuse(&summary.0))
}

fn table(table: &Table) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let row = |cells: &Vec<Cell>| line(cells.iter().map(cell).collect());
    let rule = |column| {
        if table.is_numeric(column) {
            "--:"
        } else {
            "---"
        }
        .to_owned()
    };
    let mut shown = String::new();
    if !table.rows.is_empty() {
        shown += &row(&table.header);
        shown += &line((0..table.header.len()).map(rule).collect());
        shown.extend(table.rows.iter().map(row));
        shown.push('\n');
    }
    shown.extend(table.footnote.iter().map(|note| format!("{note}\n\n")));
    shown
}

fn cell(cell: &Cell) -> String {
    let badge = |verdict| format!("{} {verdict}", wording::mark(verdict));
    match cell {
        Cell::Empty => String::new(),
        Cell::Name(name) => code(name),
        Cell::Text(words) => text(words),
        Cell::Figure(figure) => figure.clone(),
        Cell::Share(figure, share) => format!("{figure} ({:.0}%)", share * 100.0),
        Cell::Verdict(verdict) => badge(*verdict),
        Cell::Run(case, narrow) => {
            let narrow = if *narrow { ", near a limit" } else { "" };
            format!(
                "{} {}{narrow}",
                badge(case.verdict),
                wording::measurements(case)
            )
        }
    }
}

/// Anyone's words, on one line, with nothing left that Markdown would act on.
fn text(words: &str) -> String {
    let words = printable_line(words.trim());
    // At the start of a line, `-` and `1.` would begin a list.
    let start = words.find(|c: char| !c.is_ascii_digit());
    let mut shown = String::new();
    for (at, character) in words.char_indices() {
        let special = match character {
            // A backslash before a bar is read differently by different table parsers.
            '|' => {
                shown += "&#124;";
                continue;
            }
            // No escape stops a mention or an email link, but splitting the text does.
            '@' => {
                shown += "<span>@</span>";
                continue;
            }
            '\\' | '`' | '*' | '_' | '~' | '[' | ']' | '<' | '>' | '&' | '#' | '$' => true,
            ':' => !words[at..].starts_with(": "),
            '.' if words[..at].ends_with("www") => true,
            '-' | '+' | '.' | ')' => Some(at) == start,
            _ => false,
        };
        shown.extend(special.then_some('\\'));
        shown.push(character);
    }
    shown
}

/// Nothing can be escaped between backticks, so they are only for plain names.
fn code(name: &str) -> String {
    let plain = |c: char| c.is_alphanumeric() || "-_./+".contains(c);
    if !name.is_empty() && name.chars().all(plain) {
        format!("`{name}`")
    } else {
        format!("<code>{}</code>", text(name))
    }
}

/// Nothing can be escaped in a fence, so text that needs escaping goes in a `pre`.
fn preformatted(language: &str, content: &str) -> String {
    let content = printable(content);
    if content.contains("```") || defuse(&content) != content {
        defuse(&html! { pre lang=(language) { (content) } "\n\n" }.0)
    } else {
        format!("```{language}\n{content}\n```\n\n")
    }
}

#[cfg(test)]
mod tests;
