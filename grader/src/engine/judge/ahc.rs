//! What the scorer or the tester of an AtCoder Heuristic Contest meant. Either prints a line
//! `Score = N`, and exits with 0 even for an output that is invalid.

use super::finding::{HelperFault, HelperKind};
use crate::base::terms::Objective;

/// The score, or `None` for a rejection. `printed` is both of the program's streams, and `is_quoted`
/// tells whether the solution printed one of its lines.
pub fn ruling(
    kind: HelperKind,
    code: i32,
    printed: &str,
    is_quoted: impl Fn(&str) -> bool,
) -> Result<Option<Objective>, HelperFault> {
    if calls_invalid(printed) {
        return Ok(None);
    }
    let mut lines = printed.lines().rev();
    let last = lines.find_map(|line| score_in(line).filter(|_| !is_quoted(line)));
    let is_tester = kind == HelperKind::Interactor;
    match last.map(|score| Objective::parse(score).ok_or(score)) {
        Some(Ok(score)) if code == 0 => Ok(Some(score)),
        Some(Ok(_)) => Err(HelperFault::UncaughtError),
        Some(Err(text)) => Err(HelperFault::NotANumber(text.trim().to_owned())),
        None if usage(printed).is_some() => Err(HelperFault::WrongArguments),
        // Some scorers panic on an output that they cannot parse, and some testers only say what
        // was wrong with it.
        None if !printed.trim().is_empty() && (code != 0 || is_tester) => Ok(None),
        None => Err(HelperFault::NoScoreLine),
    }
}

/// A tester may go on to print a score for the valid part of a dialogue, so any 0 decides.
pub fn calls_invalid(printed: &str) -> bool {
    let mut scores = printed
        .lines()
        .filter_map(score_in)
        .filter_map(Objective::parse);
    scores.any(|score| score.value() <= 0.0)
}

/// The line with which a program refuses its arguments.
pub fn usage(printed: &str) -> Option<&str> {
    let first = printed.trim_start().lines().next()?;
    (first.get(.."usage:".len())?.eq_ignore_ascii_case("usage:")).then_some(first)
}

/// Only a whole line counts, since a complaint may quote the solution.
fn score_in(line: &str) -> Option<&str> {
    let (name, score) = line.split_once('=')?;
    name.trim().eq_ignore_ascii_case("score").then_some(score)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_positive_score_on_a_line_of_its_own_accepts() {
        let score = |whole| Ok(Some(Objective::Whole(whole)));
        for (code, printed, meant) in [
            (0, "Score = 12\r\nRate = 0.5", score(12)),
            (0, "Score = 1\nScore=2", score(2)),
            (0, "Out of range\nScore = 0", Ok(None)),
            (0, "Error\nScore = 0\nScore = 7", Ok(None)),
            (0, "Score = -1", Ok(None)),
            (0, "Invalid query: Score = 99", Ok(None)),
            (101, "thread 'main' panicked", Ok(None)),
            (1, "Score = 5", Err(HelperFault::UncaughtError)),
            (0, "\nUsage: vis <in>", Err(HelperFault::WrongArguments)),
            (0, "\n", Err(HelperFault::NoScoreLine)),
        ] {
            let ruled = ruling(HelperKind::Interactor, code, printed, |_| false);
            assert_eq!(ruled, meant, "{printed}");
        }
    }

    #[test]
    fn a_scorer_that_ends_well_must_give_a_score_of_its_own() {
        let is_quoted = |line: &str| line == "Score = 99";
        let ruled = |printed| ruling(HelperKind::Checker, 0, printed, is_quoted);
        assert_eq!(
            ruled("Score = 5\nScore = 99"),
            Ok(Some(Objective::Whole(5)))
        );
        assert_eq!(ruled("Invalid:\nScore = 99"), Err(HelperFault::NoScoreLine));
        assert_eq!(ruled("score: 5"), Err(HelperFault::NoScoreLine));
        assert_eq!(
            ruled("Score = 1,234"),
            Err(HelperFault::NotANumber("1,234".into()))
        );
    }
}
