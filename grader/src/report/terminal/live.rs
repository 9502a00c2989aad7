//! The lines that appear as each case is judged, in the style of USACO's training grader.

use std::collections::HashSet;

use anstyle::Style;

use super::progress::Progress;
use super::{BAD, BOLD, Console, DIM, GOOD, Verbosity, WARNING, paint, verdict_style};
use crate::base::terms::{ANSWERS, Verdict};
use crate::base::text::units::show_size;
use crate::base::text::{count, printable_line, thousands};
use crate::engine::{Event, Reporter};
use crate::model::results::{CaseResult, SolutionResult};
use crate::os::lock;
use crate::report::figures::text_block::TextBlock;
use crate::report::figures::{
    duration, is_unexpected, near_limit, points, scores, seconds, size, wording,
};

/// With more cases than this, passes are folded away.
const MOST_LISTED: usize = 30;
const MOST_FAILURES_LISTED: usize = 12;
/// Left free under a lone solution's evidence: its last words, the rerun, where it failed, and a prompt.
const ROWS_BELOW: usize = 8;
const ROWS_AROUND_ERRORS: usize = 6;

/// What has been shown of the run.
#[derive(Default)]
pub struct Listing {
    /// There is only one solution, whose own lines say all that a closing table would.
    pub is_alone: bool,
    /// The remarks on languages.
    said: HashSet<String>,
    pub fold: Fold,
}

/// What has been shown of the current solution.
#[derive(Default)]
pub struct Fold {
    hides_passes: bool,
    listed: usize,
    hidden_failures: usize,
    hidden_passes: usize,
    has_shown_details: bool,
    /// How many more rows may follow before the evidence leaves the screen.
    rows_left: Option<usize>,
    /// Printed before the first line about the solution.
    heading: Option<String>,
    pub has_ended: bool,
}

impl Reporter for Console {
    fn report(&self, event: Event) {
        match event {
            Event::Notice(text) => self.notice(text),
            Event::Lack(text) => {
                if lock(&self.said_lacks).insert(text.to_owned()) {
                    self.notice(text);
                }
            }
            Event::Compiling(source) => self.step(&format!("Compiling {source}")),
            Event::BuildingWithCargo(folder) => {
                self.activity(&format!("Building {folder} with Cargo"))
            }
            Event::DerivingTimeLimit => {
                self.activity("Timing the submissions that set the time limit")
            }
            Event::WaitingForTests(task) => self.step(&format!(
                "Waiting for another grader to make the tests of {task}"
            )),
            Event::MakingTests { task, runs } => {
                self.step(&format!("Making the tests of {task}"));
                self.begin_judging(runs)
            }
            Event::TestMade => self.advance(),
            Event::JudgingBegan { solutions, runs } => {
                self.show_new_screen();
                *lock(&self.listing) = Listing {
                    is_alone: solutions == 1 && self.verbosity != Verbosity::Tables,
                    ..Listing::default()
                };
                self.begin_judging(runs)
            }
            Event::SolutionBegan { solution, cases } => self.begin_solution(solution, cases),
            Event::CaseJudged { solution, case } => self.case(solution, case),
            Event::SolutionEnded(solution) => self.end_solution(solution),
            Event::TestsMade | Event::JudgingEnded => self.end_activity(),
        }
    }
}

impl Console {
    pub fn begin_judging(&self, runs: usize) {
        self.end_activity();
        self.show_progress(Progress::Bar {
            done: 0,
            total: runs,
        });
    }

    pub fn advance(&self) {
        if let Some(line) = &mut *lock(&self.progress) {
            line.advance();
        }
    }

    fn begin_solution(&self, solution: &SolutionResult, cases: usize) {
        let time = points(solution.limits.time_ms / 1000.0);
        let memory = show_size(solution.limits.memory_kb << 10);
        let name = paint(BOLD, printable_line(solution.full_name()));
        let terms = match &*solution.language {
            ANSWERS => paint(DIM, format!("({ANSWERS})")),
            language => paint(DIM, format!("({language}, {time} s, {memory})")),
        };
        let mut fold = Fold {
            hides_passes: cases > MOST_LISTED,
            heading: Some(format!("{name} {terms}\n")),
            ..Fold::default()
        };
        if !self.is_terse() {
            self.print(&fold.heading.take().unwrap_or_default());
        }
        lock(&self.listing).fold = fold;
        if let Some(warnings) = solution.warnings.as_ref().filter(|_| self.is_verbose()) {
            self.print(
                &self.compilers_block(3, &TextBlock::plain("The compiler warned", warnings)),
            );
        }
    }

    fn is_verbose(&self) -> bool {
        self.verbosity == Verbosity::Verbose
    }

    /// The height of the screen, if a lone solution's evidence should be made to fit it.
    fn rows_to_fit(&self, listing: &Listing) -> Option<usize> {
        let rows = self.size.map(|size| size.rows);
        rows.filter(|&rows| rows > 0 && listing.is_alone && !self.is_verbose())
    }

    fn case(&self, solution: &SolutionResult, case: &CaseResult) {
        self.advance();
        if matches!(case.verdict, Verdict::CompileError | Verdict::Skipped) && !case.is_unanswered()
        {
            return;
        }
        let mut listing = lock(&self.listing);
        let (rows, fold) = (self.rows_to_fit(&listing), &mut listing.fold);
        let is_unexpected = solution.expectation.forbids(&case.name, case.verdict);
        let is_first_unexpected = is_unexpected && !fold.has_shown_details;
        let is_asked_for = self.is_verbose() || self.shows_everything || case.is_unanswered();
        let is_in_full = is_first_unexpected || is_asked_for;

        let mut text = case_line(solution, case, is_unexpected);
        // An expected failure is explained once.
        let needs_message =
            is_asked_for || is_unexpected || fold.listed == 0 && case.verdict.is_failure();
        if let Some(message) = case.message.as_ref().filter(|_| needs_message) {
            text += &self.paragraph(6, Style::new(), message);
        }
        let is_terse = self.is_terse();
        let is_wanted = is_unexpected || !is_terse;
        let is_listed =
            is_in_full || is_wanted && fold.has_room_for(solution, case, || self.rows(&text));
        if !is_listed {
            return fold.hide(case, is_terse);
        }

        fold.listed += usize::from(!is_plain_pass(solution, case));
        if is_first_unexpected {
            fold.has_shown_details = true;
            fold.rows_left = rows
                .filter(|_| !is_asked_for)
                .map(|rows| rows.saturating_sub(rows_around(solution, case)));
            text = self.first_warnings(solution) + &text;
        }
        if let Some(details) = case.details.as_ref().filter(|_| is_in_full) {
            text += &self.details(details, self.rows_after(fold, &text));
        }
        fold.rows_left = self.rows_after(fold, &text);
        self.print(&(fold.heading.take().unwrap_or_default() + &text));
    }

    fn rows_after(&self, fold: &Fold, text: &str) -> Option<usize> {
        fold.rows_left
            .map(|left| left.saturating_sub(self.rows(text)))
    }

    fn first_warnings(&self, solution: &SolutionResult) -> String {
        let warnings = solution.warnings.as_ref().filter(|_| !self.is_verbose());
        warnings
            .map(|warnings| self.brief_warnings(warnings))
            .unwrap_or_default()
    }

    fn end_solution(&self, solution: &SolutionResult) {
        let mut listing = lock(&self.listing);
        let rows = self.rows_to_fit(&listing);
        let Listing {
            is_alone,
            said,
            fold,
        } = &mut *listing;
        fold.has_ended = true;
        if self.is_terse() && solution.as_expected {
            return;
        }
        let mut text = fold.heading.take().unwrap_or_default();
        if self.shows_warnings && !fold.has_shown_details {
            text += &self.first_warnings(solution);
        }
        let unlisted = fold.unlisted(solution, *is_alone);
        text.extend(unlisted.map(|words| self.paragraph(3, DIM, &words)));
        if let Some(block) =
            TextBlock::of_solution(solution).filter(|_| solution.why_not_run.is_some())
        {
            text += &self.compilers_words(
                &block,
                rows.map(|rows| rows.saturating_sub(ROWS_AROUND_ERRORS)),
            );
        }
        for group in &solution.groups {
            let is_expected = solution.as_expected || !group.verdict.is_failure();
            let style = verdict_style(group.verdict, is_expected);
            let verdict = paint(style, group.verdict.code());
            let name = printable_line(&group.name);
            let score = wording::score(group.score, group.max_score);
            // Only a finished run has groups, so this group's own cases were run.
            let cause = match group.verdict {
                Verdict::Skipped => ", as a group that it depends on failed",
                _ => "",
            };
            text += &format!("   Group {name}: {verdict} [{score}]{cause}\n");
        }
        let on_language = wording::on_language(solution).into_iter();
        let on_language = on_language.filter(|remark| said.insert(remark.clone()));
        for remark in wording::remarks(solution).into_iter().chain(on_language) {
            text += &self.paragraph(3, DIM, &printable_line(format!("Note: {remark}.")));
        }
        let score = solution
            .score
            .map(|score| format!(" Score: {}.", wording::score(score, solution.max_score)));
        let score = score.or_else(|| Some(format!(" {}", scores::sentence(solution)?)));
        text += &self.kept_outputs(3, solution);
        let (style, outcome) = outcome(solution, *is_alone);
        let last = printable_line(format!("{outcome}.{}", score.unwrap_or_default()));
        text += &self.paragraph(0, style, &last);
        self.print(&if *is_alone { text } else { text + "\n" });
    }

    pub(super) fn kept_outputs(&self, indent: usize, solution: &SolutionResult) -> String {
        let line = scores::kept_outputs(solution).map(|(words, folder)| {
            self.paragraph(
                indent,
                DIM,
                &printable_line(format!("{words} {}", self.path(&folder))),
            )
        });
        line.unwrap_or_default()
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
}

impl Fold {
    /// `rows` gives the height of the case's lines.
    fn has_room_for(
        &self,
        solution: &SolutionResult,
        case: &CaseResult,
        rows: impl Fn() -> usize,
    ) -> bool {
        let is_folded = self.hides_passes && is_plain_pass(solution, case);
        let is_crowded =
            self.listed >= MOST_FAILURES_LISTED && (self.hides_passes || case.verdict.is_failure());
        !is_folded && !is_crowded && self.rows_left.is_none_or(|left| rows() <= left)
    }

    /// A terse listing does not even count the passes.
    fn hide(&mut self, case: &CaseResult, is_terse: bool) {
        // No later case may take its place on a screen that is being fitted.
        self.rows_left = self.rows_left.map(|_| 0);
        self.hidden_failures += usize::from(case.verdict.is_failure());
        self.hidden_passes += usize::from(case.verdict == Verdict::Accepted && !is_terse);
    }

    /// A sentence on the cases that had no line. With no table to follow, it gives their figures.
    fn unlisted(&self, solution: &SolutionResult, is_alone: bool) -> Option<String> {
        let parts = [
            (self.hidden_failures > 0).then(|| count(self.hidden_failures, "more failure")),
            (self.hidden_passes > 0).then(|| format!("{} OK", count(self.hidden_passes, "test"))),
        ];
        let parts = parts
            .into_iter()
            .flatten()
            .reduce(|first, second| format!("{first} and {second}"))?;
        let worst = solution
            .slowest_ms()
            .zip(solution.peak_kb())
            .filter(|_| is_alone && solution.as_expected);
        let worst = worst.map(|(ms, kb)| format!(", in up to {} and {}", duration(ms), size(kb)));
        Some(format!(
            "{parts}{}; -v lists every case.",
            worst.unwrap_or_default()
        ))
    }
}

/// Whether the case's line would have nothing to remark on.
fn is_plain_pass(solution: &SolutionResult, case: &CaseResult) -> bool {
    case.verdict == Verdict::Accepted
        && !case.rerun_alone
        && near_limit(case, &solution.limits).is_none()
}

fn outcome(solution: &SolutionResult, is_alone: bool) -> (Style, String) {
    let all = count(solution.cases.len(), "test");
    let is_told = is_alone
        && solution.verdict.is_failure()
        && solution.why_not_run.is_none()
        && solution.expected == [Verdict::Accepted]
        && solution
            .cases
            .iter()
            .any(|case| is_unexpected(solution, case));
    match (solution.verdict, wording::trouble(solution)) {
        (Verdict::Accepted, None) if solution.first_failure().is_some() => {
            let passed = solution.passes();
            (
                WARNING,
                format!("AC by the package's rules, with {passed} of {all} OK"),
            )
        }
        (Verdict::Accepted, None) => (GOOD, "All tests OK".to_owned()),
        (Verdict::Skipped, None) if solution.has_unanswered_case() => {
            (WARNING, capitalised(&wording::outcome(solution)))
        }
        (Verdict::Skipped, None) => (DIM, "SKIP".to_owned()),
        (_, None) => (WARNING, wording::outcome(solution)),
        (_, Some(trouble)) if solution.has_judge_error() => (BAD, format!("JE: {trouble}")),
        // The failing case's own line has given the verdict.
        _ if is_told => (BAD, format!("Passed {} of {all}", solution.passes())),
        (_, Some(trouble)) => (BAD, capitalised(&trouble)),
    }
}

/// The rows that a lone solution's heading and last words need, around the evidence of this case.
fn rows_around(solution: &SolutionResult, case: &CaseResult) -> usize {
    let for_a_profile = if case.verdict == Verdict::TimeLimit {
        2
    } else {
        0
    };
    1 + ROWS_BELOW + for_a_profile + wording::on_language(solution).len()
}

fn capitalised(sentence: &str) -> String {
    let mut rest = sentence.chars();
    String::from_iter(rest.next().map(|first| first.to_ascii_uppercase())) + rest.as_str()
}

fn case_line(solution: &SolutionResult, case: &CaseResult, is_unexpected: bool) -> String {
    let (mark, word) = if case.verdict == Verdict::Accepted {
        (' ', "TEST OK")
    } else if case.is_unanswered() {
        ('?', "NO ANSWER")
    } else {
        ('>', case.verdict.code())
    };
    let verdict = paint(verdict_style(case.verdict, !is_unexpected), word);
    let figures = case
        .cpu_ms
        .zip(case.memory_kb)
        .map(|(ms, kb)| format!(" [{} secs, {kb} KB]", seconds(ms)));
    let remarks = [
        case.earned().map(|score| format!(" score {score}")),
        case.instructions
            .map(|number| format!(" {} instructions", thousands(number))),
        near_limit(case, &solution.limits).map(|(limit, share)| {
            paint(
                WARNING,
                format!(" ({:.0}% of the {limit} limit)", share * 100.0),
            )
        }),
        case.rerun_alone.then(|| paint(WARNING, " (rerun alone)")),
        case.cached.then(|| paint(DIM, " (cached)")),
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
