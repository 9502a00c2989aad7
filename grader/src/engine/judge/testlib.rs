//! Reads the points that a testlib checker or interactor gave.
//!
//! The points come on standard error, among debugging text and a message that may both quote the
//! solution. So wherever the solution could have written a line, that line can only lower its
//! score.

use super::finding::HelperFault;
use crate::base::terms::{Goal, Objective};

pub const POINTS_CODE: i32 = 7;
/// Wrong, badly formatted, leftover output, early end of file.
const REJECTING_CODES: [i32; 4] = [1, 2, 4, 8];
const JURY_FAULT_CODE: i32 = 3;
const REJECTING_WORDS: [&str; 4] = [
    "wrong answer",
    "wrong output format",
    "unexpected eof",
    "FAIL",
];
const PARTIAL: &str = "partially correct (";
const POINTS: &str = "points ";

#[derive(Debug, PartialEq)]
pub enum Ruling {
    Accepted,
    Rejected,
    Points(f64),
}

/// `solution_said` tells whether the solution may have printed some words.
pub fn ruling(
    code: i32,
    stderr: &str,
    solution_said: &dyn Fn(&str) -> bool,
) -> Result<Ruling, HelperFault> {
    let is_failure = REJECTING_CODES.contains(&code) || code == JURY_FAULT_CODE;
    let mut partial = numbers_after(PARTIAL, stderr);
    // `_pc(n)` exits with n, which may be the code of a failure as well.
    if is_failure {
        let is_rejected = REJECTING_WORDS.iter().any(|words| stderr.contains(words));
        partial.retain(|number| {
            number.points.value() == code as f64
                && !is_rejected
                && !solution_said("partially correct")
        });
    }
    // With `TESTSYS`, testlib exits with 50 + n.
    if code != 0 && !is_failure && solution_said("partially correct") {
        partial.retain(|number| {
            [code, code.wrapping_sub(50)]
                .map(f64::from)
                .contains(&number.points.value())
        });
    }
    let points = match code {
        POINTS_CODE => points(stderr, Goal::Max, solution_said),
        _ => None,
    };
    let partial = choose(partial, Goal::Max, || true);
    let given = points.into_iter().chain(partial).map(Objective::value);
    match (given.reduce(f64::min), code) {
        (Some(points), _) => Ok(Ruling::Points(points)),
        (None, 0) => Ok(Ruling::Accepted),
        (None, POINTS_CODE) => Err(HelperFault::NoPoints),
        (None, JURY_FAULT_CODE) => Err(HelperFault::JuryFault),
        (None, _) if is_failure => Ok(Ruling::Rejected),
        (None, _) => Err(HelperFault::UnknownTestlibCode(code)),
    }
}

/// The points that `quitp` gave, to the last digit.
pub fn points(stderr: &str, goal: Goal, solution_said: &dyn Fn(&str) -> bool) -> Option<Objective> {
    choose(numbers_after(POINTS, stderr), goal, || {
        solution_said(POINTS.trim())
    })
}

struct Number {
    points: Objective,
    starts_line: bool,
}

fn numbers_after(words: &str, text: &str) -> Vec<Number> {
    let number = |(at, _)| {
        let rest: &str = &text[at + words.len()..];
        // `quitpi` puts a prefix before its points.
        let rest = rest
            .trim_start_matches(' ')
            .trim_start_matches("points_info=");
        let word = rest.split(|c: char| c.is_whitespace() || c == ')').next()?;
        Some(Number {
            points: Objective::parse(word)?,
            starts_line: at == 0 || text[..at].ends_with('\n'),
        })
    };
    text.match_indices(words).filter_map(number).collect()
}

/// Debugging text comes before testlib's own line, and may not end with a newline.
fn choose(numbers: Vec<Number>, goal: Goal, may_be_quoted: impl Fn() -> bool) -> Option<Objective> {
    if numbers.len() > 1 && may_be_quoted() {
        let values = numbers.iter().map(|number| number.points);
        return values.min_by(|&a, &b| goal.order(a, b));
    }
    let own_line = numbers.iter().rfind(|number| number.starts_line);
    own_line.or(numbers.first()).map(|number| number.points)
}

#[cfg(test)]
mod tests {
    use super::Ruling::*;
    use super::*;

    #[test]
    fn points_are_found_among_other_text() {
        for (code, stderr, points) in [
            (7, "points 1.0 fine\nfine", 1.0),
            (7, "read 5 numberspoints 0.5 half", 0.5),
            (7, "points 3 are read\npoints 9 of which 2 points 4", 9.0),
            (7, "points points_info=12.5 good", 12.5),
            (1, "partially correct (1) ", 1.0),
            (66, "debug\npartially correct (16) close", 16.0),
        ] {
            assert_eq!(
                ruling(code, stderr, &|_| false),
                Ok(Points(points)),
                "{stderr}"
            );
        }
    }

    #[test]
    fn nothing_that_a_solution_prints_raises_its_verdict() {
        let forgeries = [
            "partially correct (1)",
            "partially correct (2)",
            "partially correct (100)",
            "points 100",
            "ok",
        ];
        for output in forgeries {
            let said = |words: &str| output.contains(words);
            for (code, ruling_line, honest) in [
                (1, "wrong answer", Rejected),
                (1, "", Rejected),
                (2, "", Rejected),
                (7, "points 0", Points(0.0)),
                (0, "partially correct (0)", Points(0.0)),
            ] {
                for stderr in [
                    format!("{ruling_line}\n{output}"),
                    format!("{output}\n{ruling_line}"),
                ] {
                    assert_eq!(
                        ruling(code, &stderr, &said).as_ref(),
                        Ok(&honest),
                        "{stderr}"
                    );
                }
            }
            assert_eq!(ruling(3, output, &said), Err(HelperFault::JuryFault));
        }
    }
}
