//! The lines that appear as each case is judged, in the style of USACO's training grader.

use anstyle::Style;

use super::{BAD, BOLD, Console, DIM, GOOD, Verbosity, WARNING, paint, verdict_style};
use crate::report::figures::exhibit::Exhibit;
use crate::report::figures::wording;
use crate::report::figures::{near_limit, seconds};
use crate::results::{CaseResult, SolutionResult, Verdict};
use crate::text::{count, printable_line, thousands};

/// With more cases than this, passes are folded away.
const MOST_LISTED: usize = 30;
const MOST_FAILURES_LISTED: usize = 12;

/// What has been shown of the current solution.
#[derive(Default)]
pub struct Fold {
    hides_passes: bool,
    listed: usize,
    hidden_failures: usize,
    has_shown_details: bool,
    /// Printed before the first line about the solution.
    heading: Option<String>,
}

impl Console {
    pub fn begin_judging(&self, runs: usize) {
        self.end_activity();
        self.show_progress(Some(runs), "");
    }

    pub fn advance(&self) {
        if let Some(bar) = self.bar() {
            bar.inc(1);
        }
    }

    pub fn begin_solution(&self, solution: &SolutionResult, cases: usize) {
        let limits = &solution.limits;
        let (time, memory) = (
            limits.time_ms / 1000.0,
            crate::units::show_size(limits.memory_kb << 10),
        );
        let terms = format!(
            "({}, {} s, {memory})",
            solution.language,
            crate::report::figures::points(time)
        );
        let heading = format!(
            "{} {}\n",
            paint(BOLD, printable_line(solution.full_name())),
            paint(DIM, terms)
        );
        let hides_passes = cases > MOST_LISTED && self.verbosity < Verbosity::Verbose;
        if let Ok(mut fold) = self.fold.lock() {
            *fold = Fold {
                hides_passes,
                heading: Some(heading),
                ..Fold::default()
            };
            if self.verbosity >= Verbosity::Normal {
                self.print(&fold.heading.take().unwrap_or_default());
            }
        }
    }

    pub fn case(&self, solution: &SolutionResult, case: &CaseResult) {
        self.advance();
        let Ok(mut fold) = self.fold.lock() else {
            return;
        };
        if matches!(case.verdict, Verdict::CompileError | Verdict::Skipped) {
            return;
        }
        let is_verbose = self.verbosity == Verbosity::Verbose;
        let is_unexpected = solution.expectation.forbids(case);
        let is_plain_pass = case.verdict == Verdict::Accepted
            && !case.rerun_alone
            && near_limit(case, &solution.limits).is_none();
        let is_crowded = fold.listed >= MOST_FAILURES_LISTED
            && !is_verbose
            && (fold.hides_passes || case.verdict.is_failure());
        let wants_details = is_verbose || is_unexpected && !fold.has_shown_details;
        if self.verbosity < Verbosity::Normal && !is_unexpected
            || is_plain_pass && fold.hides_passes
            || is_crowded && !wants_details
        {
            fold.hidden_failures += usize::from(case.verdict.is_failure());
            return;
        }
        fold.listed += usize::from(!is_plain_pass);
        fold.has_shown_details |= is_unexpected;
        let mut text =
            fold.heading.take().unwrap_or_default() + &case_line(solution, case, is_unexpected);
        // An expected failure is explained once.
        if let Some(message) = case.message.as_ref().filter(|_| {
            is_verbose || is_unexpected || fold.listed == 1 && case.verdict.is_failure()
        }) {
            text += &self.paragraph(6, Style::new(), message);
        }
        if wants_details {
            text += &self.details(case);
        }
        self.print(&text);
    }

    pub fn end_solution(&self, solution: &SolutionResult) {
        let Ok(mut fold) = self.fold.lock() else {
            return;
        };
        if self.verbosity < Verbosity::Normal && solution.as_expected {
            return;
        }
        let mut text = fold.heading.take().unwrap_or_default();
        if fold.hidden_failures > 0 {
            text += &self.paragraph(
                3,
                DIM,
                &format!(
                    "{} not listed; -v lists every case.",
                    count(fold.hidden_failures, "more failure")
                ),
            );
        }
        if fold.hides_passes && solution.passes() > 0 {
            text += &self.paragraph(
                3,
                DIM,
                &format!("{} OK; -v lists them.", count(solution.passes(), "test")),
            );
        }
        text.extend(Exhibit::of_solution(solution).map(|exhibit| self.exhibit(3, &exhibit)));
        for group in &solution.groups {
            let style = verdict_style(
                group.verdict,
                solution.as_expected || !group.verdict.is_failure(),
            );
            let (name, score) = (
                printable_line(&group.name),
                wording::score(group.score, group.max_score),
            );
            text += &format!(
                "   Group {name}: {} [{score}]\n",
                paint(style, group.verdict.code())
            );
        }
        text.extend(
            wording::remarks(solution)
                .iter()
                .filter(|_| solution.verdict != Verdict::CompileError)
                .map(|remark| self.paragraph(3, DIM, &format!("Note: {remark}."))),
        );
        let score = solution
            .score
            .map(|score| format!(" Score: {}.", wording::score(score, solution.max_score)));
        let (style, outcome) = match (solution.verdict, wording::trouble(solution)) {
            (Verdict::Accepted, None) => (GOOD, "All tests OK".to_owned()),
            (Verdict::Skipped, None) => (DIM, "SKIP".to_owned()),
            (_, None) => (WARNING, wording::outcome(solution)),
            (_, Some(trouble)) if trouble.starts_with("expected") => {
                (BAD, trouble.replacen('e', "E", 1))
            }
            (_, Some(trouble)) if wording::has_judge_error(solution) => {
                (BAD, format!("JE: {trouble}"))
            }
            (verdict, Some(trouble)) => (BAD, format!("{verdict}: {trouble}")),
        };
        self.print(
            &(text
                + &self.paragraph(
                    0,
                    style,
                    &format!("{outcome}.{}", score.unwrap_or_default()),
                )
                + "\n"),
        );
    }

    /// Renders a saved solution as if it were being judged.
    pub fn replay(&self, solution: &SolutionResult) {
        self.begin_solution(solution, solution.cases.len());
        solution
            .cases
            .iter()
            .for_each(|case| self.case(solution, case));
        self.end_solution(solution);
    }

    pub fn details(&self, case: &CaseResult) -> String {
        let exhibits = Exhibit::of_details(case);
        exhibits
            .iter()
            .map(|exhibit| self.exhibit(6, exhibit))
            .collect()
    }

    /// Preformatted text is never wrapped, and a gutter sets it off from the grader's own words.
    pub fn exhibit(&self, indent: usize, exhibit: &Exhibit) -> String {
        let line = |line: &str| {
            let style = match line.chars().next().filter(|_| exhibit.is_diff) {
                Some('-') => GOOD,
                Some('+') => BAD,
                _ => Style::new(),
            };
            let gutter = if exhibit.is_diff {
                String::new()
            } else {
                paint(DIM, "| ")
            };
            format!("{:indent$}{gutter}{}\n", "", paint(style, line))
        };
        self.paragraph(indent, DIM, &format!("{}:", exhibit.caption))
            + &exhibit.text.lines().map(line).collect::<String>()
    }
}

fn case_line(solution: &SolutionResult, case: &CaseResult, is_unexpected: bool) -> String {
    let (mark, word) = if case.verdict == Verdict::Accepted {
        (' ', "TEST OK")
    } else {
        ('>', case.verdict.code())
    };
    let verdict = paint(verdict_style(case.verdict, !is_unexpected), word);
    let figures = case
        .cpu_ms
        .zip(case.memory_kb)
        .map(|(ms, kb)| format!(" [{} secs, {kb} KB]", seconds(ms)));
    let remarks = [
        case.instructions
            .map(|number| format!(" {} instructions", thousands(number))),
        near_limit(case, &solution.limits).map(|(limit, share)| {
            paint(
                WARNING,
                format!(" ({:.0}% of the {limit} limit)", share * 100.0),
            )
        }),
        case.rerun_alone.then(|| paint(WARNING, " (rerun alone)")),
    ];
    let rest: String = figures
        .into_iter()
        .chain(remarks.into_iter().flatten())
        .collect();
    format!(
        " {mark} Test {}: {verdict}{rest}\n",
        printable_line(&case.name)
    )
}
