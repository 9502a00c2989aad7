//! What a checker or an interactor meant, by testlib's and Kattis's protocols.

use super::Finding;
use crate::plan::{Helper, Protocol};
use crate::results::{Award, Reason, Verdict};
use crate::run::{Execution, Status, Stop};
use crate::sys::describe_signal;

const TESTLIB_POINTS: i32 = 7;

/// An error is the program's own fault, worded to follow its name.
type Decision = Result<(Verdict, Option<Award>), String>;

/// The files that a Kattis validator may write.
#[derive(Default)]
pub struct Feedback {
    pub message: Option<String>,
    pub score: Option<String>,
    pub score_multiplier: Option<String>,
    pub wants_another_pass: bool,
}

pub fn accepts(protocol: Protocol, status: Status) -> bool {
    matches!(
        (protocol, status),
        (Protocol::Testlib, Status::Exited(0 | TESTLIB_POINTS))
            | (Protocol::Kattis, Status::Exited(42))
    )
}

/// How a trusted program failed to reach an exit of its own, to follow its name in a sentence.
pub fn helper_fault(run: &Execution) -> Option<String> {
    match (run.stopped, run.status) {
        (Some(Stop::Cpu | Stop::Wall), _) => Some("ran past its time limit".to_owned()),
        (Some(Stop::Memory), _) => Some("ran past its memory limit".to_owned()),
        (Some(_), _) => Some("ran past its output limit".to_owned()),
        (None, Status::Signalled(signal)) => {
            Some(format!("was killed by {}", describe_signal(signal)))
        }
        (None, Status::Exited(_)) => None,
    }
}

/// `role` is "checker" or "interactor". `crash_signs` tell a runtime's exit code 1 from testlib's.
pub fn ruling(
    role: &str,
    helper: &Helper,
    run: &Execution,
    feedback: &Feedback,
    crash_signs: &[String],
) -> Finding {
    let stderr = || Some(run.stderr.last_lines(10)).filter(|text| !text.is_empty());
    let said = feedback.message.clone().or_else(stderr);
    let has_crashed = || crash_signs.iter().any(|sign| run.stderr.contains(sign));
    let decision = match (helper_fault(run), helper.protocol, run.status) {
        (Some(fault), ..) => Err(fault),
        (None, _, Status::Signalled(_)) => Err("crashed".to_owned()),
        (None, _, Status::Exited(1)) if has_crashed() => Err("crashed".to_owned()),
        (None, Protocol::Testlib, Status::Exited(code)) => {
            by_testlib(helper, code, &run.stderr.last_lines(usize::MAX))
        }
        (None, Protocol::Kattis, Status::Exited(code)) => by_kattis(helper, code, feedback),
    };
    match decision {
        Ok((Verdict::Accepted, award)) => Finding {
            message: said,
            award,
            ..Finding::ACCEPTED
        },
        Ok((verdict, award)) => {
            let message = said.unwrap_or_else(|| format!("the {role} rejected it"));
            Finding {
                award,
                ..Finding::new(verdict, Reason::Checker, message)
            }
        }
        Err(fault) => {
            let said = said.map_or_else(String::new, |said| format!(": {said}"));
            let message = format!("the {role} {fault}{said}");
            Finding::new(Verdict::JudgeError, Reason::Checker, message)
        }
    }
}

/// The order of Kattis's problemtools: the interactor's own fault, its rejection if that came
/// first, the solution's fault, then whatever else the interactor ruled.
pub fn of_dialogue(
    ruling: Finding,
    solution_fault: Option<Finding>,
    interactor_ended_first: bool,
) -> Finding {
    let Some(fault) = solution_fault else {
        return ruling;
    };
    match (ruling.verdict, interactor_ended_first) {
        (Verdict::JudgeError | Verdict::WrongAnswer, true) => ruling,
        // Most likely it could not cope with the end of its input.
        (Verdict::JudgeError, false) => {
            let earlier = format!("\nbefore that, the solution got {}", fault.verdict);
            let message = ruling.message.map(|message| message + &earlier);
            Finding { message, ..ruling }
        }
        _ => fault,
    }
}

fn by_testlib(helper: &Helper, code: i32, stderr: &str) -> Decision {
    // Debugging output may come before testlib's own line.
    let after = |start| {
        stderr
            .lines()
            .rev()
            .find_map(|line| line.strip_prefix(start))
    };
    // `_pc(n)` exits with n or 50 + n, which may be any other verdict's code, even AC's.
    let partial = after("partially correct (").and_then(|rest| rest.split(')').next());
    let points = match (partial, code) {
        (Some(points), _) => points,
        (None, TESTLIB_POINTS) => after("points ")
            .and_then(|rest| rest.split_whitespace().next())
            .ok_or("exited with code 7, but printed no `points N` on standard error")?,
        (None, 0) => return Ok((Verdict::Accepted, None)),
        // Wrong, badly formatted, leftover output, early end of file.
        (None, 1 | 2 | 4 | 8) => return Ok((Verdict::WrongAnswer, None)),
        (None, 3) => return Err("reported a fault of the jury's".to_owned()),
        (None, _) => {
            return Err(format!(
                "exited with code {code}, which testlib's protocol does not have"
            ));
        }
    };
    Ok(match award(helper, points)? {
        full @ Award::Share(1.0) => (Verdict::Accepted, Some(full)),
        part => (Verdict::WrongAnswer, Some(part)),
    })
}

fn by_kattis(helper: &Helper, code: i32, feedback: &Feedback) -> Decision {
    match code {
        42 if feedback.wants_another_pass => {
            Err("asked for a multi-pass run, which is not supported".to_owned())
        }
        42 => Ok((Verdict::Accepted, kattis_award(helper, feedback)?)),
        // A package's own rules say what a score on a rejected case means.
        43 if helper.max_points.is_none() => {
            Ok((Verdict::WrongAnswer, kattis_award(helper, feedback)?))
        }
        43 => Ok((Verdict::WrongAnswer, None)),
        _ => Err(format!(
            "exited with code {code}, where Kattis's protocol wants 42 or 43"
        )),
    }
}

fn kattis_award(helper: &Helper, feedback: &Feedback) -> Result<Option<Award>, String> {
    match (&feedback.score, &feedback.score_multiplier) {
        (Some(_), Some(_)) => Err("wrote both score.txt and score_multiplier.txt".to_owned()),
        (Some(score), None) => award(helper, score).map(Some),
        (None, Some(multiplier)) => share(multiplier, 1.0).map(Some),
        (None, None) => Ok(None),
    }
}

fn award(helper: &Helper, text: &str) -> Result<Award, String> {
    match helper.max_points {
        Some(most) => share(text, most).map_err(|fault| fault + "; `max_points` sets its scale"),
        None => number(text).map(Award::Points),
    }
}

fn share(text: &str, most: f64) -> Result<Award, String> {
    let points = number(text)?;
    let share = points / most;
    (0.0..=1.0)
        .contains(&share)
        .then_some(Award::Share(share))
        .ok_or_else(|| format!("awarded {points}, outside 0 to {most}"))
}

fn number(text: &str) -> Result<f64, String> {
    let number = text
        .trim()
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite());
    number.ok_or_else(|| format!("awarded `{}`, which is not a number", text.trim()))
}
