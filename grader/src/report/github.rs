//! What GitHub Actions reads: workflow commands and the step summary.

use std::collections::HashMap;
use std::path::Path;

use super::figures::explanation::{explained_case, plain_text};
use super::figures::wording::{self, clip};
use super::figures::{rerun_command, text_block::TextBlock};
use super::markdown;
use crate::base::text::{count, printable, printable_line, slashed};
use crate::model::results::{Location, Report};

/// A step keeps this many annotations of a severity, and this many characters of each.
const MOST_ANNOTATIONS: usize = 10;
const LONGEST_MESSAGE: usize = 4096;
/// A summary is dropped whole above 1 MiB. This leaves some for the rest of the step.
const SUMMARY_BYTES: usize = 1_000_000;

/// An `::error` line for each solution that fails the gate and for each regression. GitHub looks
/// for files from the top of the repository, in which the project is at `root`.
pub fn annotations(report: &Report, root: &Path) -> String {
    let file = |source: &str| slashed(root.join(source));
    let troubled = report.solutions.iter().filter_map(|solution| {
        let mut lines = vec![wording::trouble(solution)?];
        let (failures, _) = wording::failures(report, solution);
        lines.extend(failures.first().map(|case| wording::failure(case)));
        let explained = explained_case(solution);
        lines.extend(explained.map(|(_, explanation)| plain_text(explanation)));
        let location = explained.and_then(|(case, _)| case.location.as_ref());
        lines.push(format!("Rerun: {}", rerun_command(report, solution)));
        lines.extend(TextBlock::of_solution(solution).map(|text_block| text_block.text));
        let title = format!("{}: {}", solution.full_name(), solution.verdict);
        Some(error(
            Some(&file(
                location.map_or(&solution.source, |location| &location.file),
            )),
            location,
            &title,
            &lines.join("\n"),
        ))
    });
    let sources = report.solutions.iter();
    let sources: HashMap<_, _> = sources.map(|s| (s.full_name(), file(&s.source))).collect();
    let regressed = report.regressions().map(|change| {
        let message = match &change.case {
            Some(case) => format!("case {case}: {}", change.message),
            None => change.message.clone(),
        };
        let title = format!("{}: regression", change.solution);
        error(
            sources.get(&change.solution).map(String::as_str),
            None,
            &title,
            &message,
        )
    });
    let broken = (report.errors.iter()).map(|broken| {
        error(
            None,
            None,
            &format!("{} is not judged", broken.task),
            &broken.message,
        )
    });
    let mut errors: Vec<_> = broken.chain(troubled).chain(regressed).collect();
    if errors.len() > MOST_ANNOTATIONS {
        let rest = count(errors.drain(MOST_ANNOTATIONS - 1..).count(), "more failure");
        errors.push(error(
            None,
            None,
            "grader",
            &format!("{rest}: see the summary"),
        ));
    }
    errors.concat()
}

fn error(file: Option<&str>, location: Option<&Location>, title: &str, message: &str) -> String {
    // A command has no escape for `##[`, so it is spelled out as a control character would be.
    let data = |text: &str| {
        let text = text.replace("##[", "##\\x5b");
        text.replace('%', "%25").replace('\n', "%0A")
    };
    let property = |text| {
        data(&printable_line(text))
            .replace(':', "%3A")
            .replace(',', "%2C")
    };
    let file = file.map(|file| format!("file={},", property(file)));
    let line = location.map(|location| format!("line={},col={},", location.line, location.column));
    let message = data(&clip(&printable(message), LONGEST_MESSAGE - 1));
    format!(
        "::error {}{}title={}::{message}\n",
        file.unwrap_or_default(),
        line.unwrap_or_default(),
        property(title)
    )
}

/// The Markdown report, ending early if GitHub would drop it for its size.
pub fn step_summary(report: &Report) -> String {
    let notice = "**This summary is cut short.** Use `--markdown` or `--html` for the rest.\n";
    let mut summary = String::new();
    for block in markdown::blocks(report) {
        if summary.len() + block.len() + notice.len() > SUMMARY_BYTES {
            return summary + notice;
        }
        summary += &block;
    }
    summary
}

#[cfg(test)]
mod tests;
