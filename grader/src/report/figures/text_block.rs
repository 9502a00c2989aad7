//! The evidence for a failure, as the saved reports show it.

use super::explanation::plain_text;
use super::wording::{clip, gist};
use crate::base::terms::Verdict;
use crate::base::text::printable_line;
use crate::model::results::{CaseResult, Details, Side, SolutionResult};

/// A report shows no more of any one text than this many characters.
const LONGEST_TEXT: usize = 8000;

/// A captioned block of preformatted text.
pub struct TextBlock {
    pub caption: String,
    pub text: String,
    /// Each line starts with `-`, `+` or a space.
    pub is_diff: bool,
}

impl TextBlock {
    pub fn plain(caption: &str, text: &str) -> Self {
        Self {
            caption: caption.to_owned(),
            text: clip(text.trim_end_matches('\n'), LONGEST_TEXT),
            is_diff: false,
        }
    }

    /// The compiler's errors, its warnings on a solution that fails, or the cause of a SKIP.
    pub fn of_solution(solution: &SolutionResult) -> Option<Self> {
        if let Some(warnings) = solution.warnings.as_ref().filter(|_| !solution.as_expected) {
            return Some(Self::plain("The compiler warned", warnings));
        }
        let caption = match solution.verdict {
            Verdict::CompileError => "The compiler said",
            Verdict::Skipped => "Skipped",
            _ => "Message",
        };
        Some(Self::plain(caption, solution.why_not_run.as_ref()?))
    }

    pub fn of_case(case: &CaseResult) -> Vec<Self> {
        // A short message is all in the case's title.
        let message = case.message.iter().filter(|text| gist(text) != text.trim());
        message
            .map(|text| Self::plain("Message", text))
            .chain(
                (case.explanation.iter())
                    .map(|explanation| Self::plain("Where", &plain_text(explanation))),
            )
            .chain(case.details.iter().flat_map(|details| {
                let kept = kept_files(details).map(|file| Self::plain(file.caption, file.path));
                Self::of_details(details).into_iter().chain(kept)
            }))
            .collect()
    }

    pub fn of_details(details: &Details) -> Vec<Self> {
        let plain = |caption, text: &Option<String>| Some(Self::plain(caption, text.as_ref()?));
        let text_blocks = [
            plain("Input", &details.input),
            plain("Output", &details.output),
            Self::diff(details),
            plain(
                "Dialogue (> from the solution, < to it)",
                &details.transcript,
            ),
            plain("Standard error", &details.stderr),
        ];
        text_blocks.into_iter().flatten().collect()
    }

    fn diff(details: &Details) -> Option<Self> {
        let last = details.diff.iter().map(|line| line.line).max()?;
        let width = last.unwrap_or(0).to_string().len();
        let lines = details.diff.iter().map(|line| {
            let sign = match line.side {
                Side::Expected => '-',
                Side::Actual => '+',
                Side::Both | Side::Gap => ' ',
            };
            let number = line.line.map(|n| n.to_string()).unwrap_or_default();
            format!("{sign} {number:>width$} │ {}\n", printable_line(&line.text))
        });
        let place = details.line.zip(details.column);
        let place = place.map(|(line, column)| format!(" at line {line}, column {column}"));
        let caption = format!(
            "Difference{} (- expected, + got)",
            place.unwrap_or_default()
        );
        Some(Self {
            is_diff: true,
            ..Self::plain(&caption, &lines.collect::<String>())
        })
    }
}

pub struct KeptFile<'a> {
    pub caption: &'static str,
    pub path: &'a str,
    /// About how many bytes of the file the excerpts hold.
    pub bytes_shown: usize,
}

pub fn kept_files(details: &Details) -> impl Iterator<Item = KeptFile<'_>> {
    let own_lines =
        (details.diff.iter()).filter(|line| matches!(line.side, Side::Actual | Side::Both));
    let output = details.output_path.as_ref().map(|path| KeptFile {
        caption: "The whole output is kept in",
        path,
        bytes_shown: own_lines.map(|line| line.text.len() + 1).sum(),
    });
    let stderr = details.stderr_path.as_ref().map(|path| KeptFile {
        caption: "The whole standard error is kept in",
        path,
        bytes_shown: details.stderr.as_ref().map_or(0, |stderr| stderr.len() + 1),
    });
    output.into_iter().chain(stderr)
}
