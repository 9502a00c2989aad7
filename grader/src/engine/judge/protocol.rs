//! What a checker or an interactor meant, by the protocols of testlib, Kattis and CMS.

use super::finding::{Finding, HelperFault, HelperKind};
use super::refusals::with_refusals;
use super::testlib::{self, Ruling};
use crate::base::terms::Verdict;
use crate::model::plan::{Helper, Protocol};
use crate::model::results::Award;
use crate::os::{Execution, Status, Stop};

type Decision = Result<(Verdict, Option<Award>), HelperFault>;

/// The start of a helper's standard output, and the files that a Kattis validator may write.
#[derive(Default)]
pub struct Feedback {
    pub printed: String,
    pub message: Option<String>,
    pub score: Option<String>,
    pub score_multiplier: Option<String>,
    pub next_pass: Option<NextPass>,
}

/// A pass that a validator asks for.
#[derive(Clone, Copy)]
pub struct NextPass {
    pub number: usize,
    /// Absent unless the task is multi-pass.
    pub most: Option<usize>,
}

pub fn accepts(protocol: Protocol, status: Status) -> bool {
    matches!(
        (protocol, status),
        (Protocol::Testlib, Status::Exited(0 | testlib::POINTS_CODE))
            | (Protocol::Kattis, Status::Exited(42))
    )
}

/// How a helper failed to reach an exit of its own.
pub fn helper_fault(run: &Execution) -> Option<HelperFault> {
    match (run.stopped, run.status) {
        (Some(Stop::Cpu | Stop::Wall), _) => Some(HelperFault::OverLimit("time")),
        (Some(Stop::Memory), _) => Some(HelperFault::OverLimit("memory")),
        (Some(_), _) => Some(HelperFault::OverLimit("output")),
        (None, Status::Crashed(crash)) => Some(HelperFault::Crash(crash)),
        (None, Status::Exited(_)) => None,
    }
}

/// `crash_signs` tell a runtime's exit code 1 from testlib's. `solution_said` tells whether the
/// solution may have printed some words, which the helper may then be quoting.
pub fn ruling(
    kind: HelperKind,
    helper: &Helper,
    run: &Execution,
    feedback: &Feedback,
    crash_signs: &[String],
    solution_said: &dyn Fn(&str) -> bool,
) -> Finding {
    let said = (feedback.message.clone()).unwrap_or_else(|| run.stderr.last_lines(10));
    let has_crashed = || {
        crash_signs
            .iter()
            .any(|sign| run.stderr.contains(sign) && !solution_said(sign))
    };
    // The other protocols have no rejection by exit code 1, and their checkers assert on the jury's data.
    if (kind, helper.protocol, run.status)
        == (HelperKind::Checker, Protocol::Testlib, Status::Exited(1))
        && helper_fault(run).is_none()
        && let Some(said) = failed_assertion(&said)
    {
        return Finding::Rejected { said, award: None };
    }
    let decision = match (helper_fault(run), run.status) {
        (None, Status::Exited(code)) if code != 1 || !has_crashed() => match helper.protocol {
            Protocol::Cms => by_cms(helper, code, feedback),
            Protocol::Testlib if code == 0 && speaks_as_cms(feedback, &said) => {
                Err(HelperFault::ScoreOnStdout)
            }
            Protocol::Testlib => by_testlib(helper, code, run, solution_said),
            Protocol::Kattis => by_kattis(helper, code, feedback),
        },
        (fault, _) => Err(fault.unwrap_or(HelperFault::UncaughtError)),
    };
    match decision {
        Ok((Verdict::Accepted, award)) => Finding::Accepted { said, award },
        Ok((_, award)) if said.is_empty() => Finding::Rejected {
            said: with_refusals(format!("the {kind} rejected it"), run),
            award,
        },
        Ok((_, award)) => Finding::Rejected {
            said: with_refusals(said, run),
            award,
        },
        Err(fault) => Finding::HelperFailed(kind, fault, with_refusals(said, run)),
    }
}

/// The order of Kattis's problemtools: the interactor's own fault, its rejection if that came
/// first, the solution's fault, then whatever else the interactor ruled.
pub fn of_dialogue(ruling: Finding, fault: Option<Finding>, ruled_first: bool) -> Finding {
    match (ruling.verdict(), fault) {
        (Verdict::JudgeError | Verdict::WrongAnswer, _) if ruled_first => ruling,
        (Verdict::JudgeError, Some(fault)) => Finding::BothFailed(ruling.into(), fault.verdict()),
        (_, fault) => fault.unwrap_or(ruling),
    }
}

/// Words for the `assert` that ended a Python program, if its traceback shows that one did.
fn failed_assertion(traceback: &str) -> Option<String> {
    let (_, last_frame) = traceback.rsplit_once("  File \"")?;
    let (place, rest) = last_frame.split_once('\n')?;
    let line = place.split_once("\", line ")?.1.split(',').next()?;
    let error = rest.lines().find(|line| !line.starts_with(' '))?;
    let message = error.strip_prefix("AssertionError")?;
    let code = rest.lines().next().filter(|code| code.starts_with(' '));
    let code = code.map_or("assert", str::trim);
    Some(format!(
        "line {line} of the checker, `{code}`, failed{message}"
    ))
}

fn by_testlib(
    helper: &Helper,
    code: i32,
    run: &Execution,
    solution_said: &dyn Fn(&str) -> bool,
) -> Decision {
    let stderr = (run.stderr.whole()).ok_or(HelperFault::OverLimit("message"))?;
    Ok(
        match testlib::ruling(code, &String::from_utf8_lossy(stderr), solution_said)? {
            Ruling::Accepted => (Verdict::Accepted, None),
            Ruling::Rejected => (Verdict::WrongAnswer, None),
            Ruling::Points(points) => by_points(helper, points)?,
        },
    )
}

fn by_cms(helper: &Helper, code: i32, feedback: &Feedback) -> Decision {
    match code {
        0 => by_points(
            helper,
            number(feedback.printed.lines().next().unwrap_or_default())?,
        ),
        _ => Err(HelperFault::UnknownCmsCode(code)),
    }
}

/// A checker for CMS exits with 0 whatever it finds, which testlib's protocol would take for AC.
fn speaks_as_cms(feedback: &Feedback, said: &str) -> bool {
    let score = number(&feedback.printed)
        .ok()
        .filter(|share| (0.0..=1.0).contains(share));
    let says_ok = said.lines().any(|line| line.starts_with("ok"));
    score.is_some_and(|score| !says_ok && (score < 1.0 || !said.is_empty()))
}

fn by_points(helper: &Helper, points: f64) -> Decision {
    Ok(match award(helper, points)? {
        full @ Award::Share(1.0) => (Verdict::Accepted, Some(full)),
        part => (Verdict::WrongAnswer, Some(part)),
    })
}

fn by_kattis(helper: &Helper, code: i32, feedback: &Feedback) -> Decision {
    match (
        code,
        feedback.next_pass.map(|pass| (pass.number, pass.most)),
    ) {
        (42, Some((_, None))) => return Err(HelperFault::NotMultiPass),
        (42, Some((number, Some(most)))) if number > most => {
            return Err(HelperFault::TooManyPasses(most));
        }
        (43, Some((_, Some(_)))) => return Err(HelperFault::PassAfterRejection),
        _ => {}
    }
    match code {
        42 => Ok((Verdict::Accepted, kattis_award(helper, feedback)?)),
        // A package's own rules say what a score on a rejected case means.
        43 if helper.max_points.is_none() => {
            Ok((Verdict::WrongAnswer, kattis_award(helper, feedback)?))
        }
        43 => Ok((Verdict::WrongAnswer, None)),
        _ => Err(HelperFault::UnknownKattisCode(code)),
    }
}

fn kattis_award(helper: &Helper, feedback: &Feedback) -> Result<Option<Award>, HelperFault> {
    match (&feedback.score, &feedback.score_multiplier) {
        (Some(_), Some(_)) => Err(HelperFault::TwoScores),
        (Some(score), None) => award(helper, number(score)?).map(Some),
        (None, Some(multiplier)) => match number(multiplier)? {
            share @ 0.0..=1.0 => Ok(Some(Award::Share(share))),
            other => Err(HelperFault::MultiplierOutOfRange(other)),
        },
        (None, None) => Ok(None),
    }
}

fn award(helper: &Helper, points: f64) -> Result<Award, HelperFault> {
    match helper.max_points {
        None => Ok(Award::Points(points)),
        Some(most) if (0.0..=most).contains(&points) => Ok(Award::Share(points / most)),
        Some(most) => Err(HelperFault::PointsOutOfRange { points, most }),
    }
}

fn number(text: &str) -> Result<f64, HelperFault> {
    let number = (text.trim().parse().ok()).filter(|number: &f64| number.is_finite());
    number.ok_or_else(|| HelperFault::NotANumber(text.trim().to_owned()))
}
