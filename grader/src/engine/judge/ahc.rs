//! What the scorer or the tester of an AtCoder Heuristic Contest meant. Either prints a line
//! `Score = N`, and exits with 0 even for an output that is invalid.

use super::finding::HelperFault;
use crate::base::terms::Objective;

/// The score, or `None` for a rejection. `printed` is both of the program's streams.
pub fn ruling(code: i32, printed: &str) -> Result<Option<Objective>, HelperFault> {
    match scores(printed).last() {
        _ if calls_invalid(printed) => Ok(None),
        Some(score) if code == 0 => Ok(Some(score)),
        Some(_) => Err(HelperFault::UncaughtError),
        None if usage(printed).is_some() => Err(HelperFault::WrongArguments),
        None if printed.trim().is_empty() => Err(HelperFault::NoScoreLine),
        // Some scorers panic on an output that they cannot parse, and some testers only say what
        // was wrong with it.
        None => Ok(None),
    }
}

/// A tester may go on to print a score for the valid part of a dialogue, so any 0 decides.
pub fn calls_invalid(printed: &str) -> bool {
    scores(printed).any(|score| score.value() <= 0.0)
}

/// The line with which a program refuses its arguments.
pub fn usage(printed: &str) -> Option<&str> {
    let first = printed.trim_start().lines().next()?;
    (first.get(.."usage:".len())?.eq_ignore_ascii_case("usage:")).then_some(first)
}

/// Only a whole line counts, since a complaint may quote the solution.
fn scores(printed: &str) -> impl Iterator<Item = Objective> {
    printed.lines().filter_map(|line| {
        let (name, number) = line.split_once('=')?;
        Objective::parse(number).filter(|_| name.trim().eq_ignore_ascii_case("score"))
    })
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
            assert_eq!(ruling(code, printed), meant, "{printed}");
        }
    }
}
