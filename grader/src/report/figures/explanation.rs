//! The words of an explanation, as every report gives them.

use crate::base::text::LocatedLine;
use crate::model::results::{CaseResult, ExplainedLine, Explanation, SolutionResult};

/// This stands before each quoted line of source.
pub const GUTTER: &str = "      | ";

/// A solution has at most one explained case.
pub fn explained_case(solution: &SolutionResult) -> Option<(&CaseResult, &Explanation)> {
    (solution.cases.iter()).find_map(|case| Some((case, case.explanation.as_ref()?)))
}

/// What follows a location, such as `in main: division by zero`.
pub fn remark(explained: &ExplainedLine) -> String {
    match &explained.location.function {
        Some(function) => format!("in {function}: {}", explained.cause),
        None => explained.cause.clone(),
    }
}

pub fn located<'a>(explained: &'a ExplainedLine, words: &'a str) -> LocatedLine<'a> {
    let location = &explained.location;
    LocatedLine {
        file: &location.file,
        line: location.line.into(),
        column: Some(location.column.into()),
        words,
    }
}

/// The whole explanation as plain text, with paths from the root.
pub fn plain_text(explanation: &Explanation) -> String {
    let show = |line| format!("{}\n{GUTTER}{}", located(line, &remark(line)), line.code);
    match explanation {
        Explanation::Lines(lines) => Vec::from_iter(lines.iter().map(show)).join("\n"),
        Explanation::Nothing(why) => format!("No line found: {why}."),
    }
}
