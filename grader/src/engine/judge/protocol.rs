//! What a checker or an interactor meant, by the protocols of testlib, Kattis, CMS and AtCoder.

use super::ahc;
use super::finding::{Finding, HelperFault, HelperKind};
use super::refusals::with_refusals;
use super::testlib::{self, Ruling};
use crate::base::terms::{Goal, Objective, Verdict};
use crate::model::plan::{Helper, Protocol};
use crate::model::results::Award;
use crate::os::{Execution, Status, Stop};

const RUST_PANIC_CODE: i32 = 101;

type Decision = Result<Decided, HelperFault>;

enum Decided {
    Accepted(Option<Award>),
    Rejected(Option<Award>),
    /// Accepted, with a raw score.
    Scored(Objective),
}

/// The start of a helper's standard output, and the files that a Kattis validator may write.
#[derive(Default)]
pub struct Feedback {
    pub printed: String,
    /// Far more of the same stream, since a scorer's line may come after anything.
    pub long_printed: String,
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
            | (Protocol::Ahc, Status::Exited(0))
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

/// `crash_signs` show an uncaught error, after which a runtime may exit with any of testlib's codes:
/// 0 if only a thread has died. `solution_said` tells whether the solution may have printed some
/// words, which the helper may then be quoting.
pub fn ruling(
    kind: HelperKind,
    helper: &Helper,
    goal: Option<Goal>,
    run: &Execution,
    feedback: &Feedback,
    crash_signs: &[String],
    solution_said: &dyn Fn(&str) -> bool,
) -> Finding {
    let mut said = (feedback.message.clone()).unwrap_or_else(|| run.stderr.last_lines(10));
    let both_streams = || {
        let stderr = String::from_utf8_lossy(&run.stderr.kept()).into_owned();
        format!("{}\n{stderr}", feedback.long_printed)
    };
    // The other protocols have no rejection by exit code 1, and their checkers assert on the jury's data.
    if kind == HelperKind::Checker
        && matches!(helper.protocol, Protocol::Testlib | Protocol::Ahc)
        && matches!(run.status, Status::Exited(0 | 1))
        && helper_fault(run).is_none()
        && let Some(said) = failed_assertion(&said)
    {
        return Finding::Rejected { said, award: None };
    }
    let decision = match (helper_fault(run), run.status) {
        (None, Status::Exited(code)) if helper.protocol == Protocol::Ahc => {
            said = format!("{}\n{said}", feedback.printed).trim().to_owned();
            // A tester's adapter has already told a rejection from a crash, and a dialogue is not kept.
            let is_scorer = kind == HelperKind::Checker;
            let is_quoted = |line: &str| is_scorer && solution_said(&format!("\n{line}"));
            // The contests' own scorers are in Rust, and reject by a panic.
            let has_crashed = is_scorer
                && !matches!(code, 0 | RUST_PANIC_CODE)
                && crash_signs.iter().any(|sign| run.stderr.contains(sign));
            match ahc::ruling(kind, code, &both_streams(), is_quoted) {
                _ if has_crashed => Err(HelperFault::UncaughtError),
                score => score.map(|score| score.map_or(Decided::Rejected(None), Decided::Scored)),
            }
        }
        (None, Status::Exited(code)) => {
            let decision = match helper.protocol {
                Protocol::Cms => by_cms(helper, goal, code, feedback),
                Protocol::Kattis => by_kattis(helper, goal, code, feedback),
                _ => match (code == 0)
                    .then(|| {
                        unheard_rejection(kind, feedback, &said, &both_streams(), solution_said)
                    })
                    .flatten()
                {
                    Some(fault) => Err(fault),
                    None => by_testlib(helper, goal, code, run, solution_said),
                },
            };
            // A rejection stands if the sign may be a quotation. So does Kattis's, since no runtime
            // exits with 43: the validator has caught the error, and has only printed it.
            let is_excused = |sign: &str| {
                matches!(decision, Ok(Decided::Rejected(award)) if
                    helper.protocol == Protocol::Kattis || award.is_none() && solution_said(sign))
            };
            let shows_crash = |sign: &String| run.stderr.contains(sign) && !is_excused(sign);
            match crash_signs.iter().any(shows_crash) {
                true => Err(HelperFault::UncaughtError),
                false => decision,
            }
        }
        (fault, _) => Err(fault.unwrap_or(HelperFault::UncaughtError)),
    };
    match decision {
        Ok(Decided::Accepted(award)) => Finding::Accepted {
            said,
            award,
            objective: None,
        },
        Ok(Decided::Scored(score)) => Finding::Accepted {
            said,
            award: None,
            objective: goal.map(|_| score),
        },
        Ok(Decided::Rejected(award)) if said.is_empty() => Finding::Rejected {
            said: with_refusals(format!("the {kind} rejected it"), run),
            award,
        },
        Ok(Decided::Rejected(award)) => Finding::Rejected {
            said: with_refusals(said, run),
            award,
        },
        Err(fault) => Finding::HelperFailed(kind, fault, with_refusals(said, run)),
    }
}

/// In an optimisation task, a pass must come with a score. `kind` is the helper that spoke last.
pub fn scored(finding: Finding, kind: HelperKind) -> Finding {
    match finding {
        Finding::Accepted {
            said,
            objective: None,
            ..
        } => Finding::HelperFailed(kind, HelperFault::NoObjective, said),
        other => other,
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
    goal: Option<Goal>,
    code: i32,
    run: &Execution,
    solution_said: &dyn Fn(&str) -> bool,
) -> Decision {
    let stderr = (run.stderr.whole()).ok_or(HelperFault::OverLimit("message"))?;
    let stderr = String::from_utf8_lossy(stderr);
    match (testlib::ruling(code, &stderr, solution_said)?, goal) {
        (Ruling::Accepted, _) => Ok(Decided::Accepted(None)),
        (Ruling::Rejected, _) => Ok(Decided::Rejected(None)),
        (Ruling::Points(points), None) => by_points(helper, points),
        (Ruling::Points(_), Some(goal)) if code == testlib::POINTS_CODE => {
            let points = testlib::points(&stderr, goal, solution_said);
            points.map(Decided::Scored).ok_or(HelperFault::NoPoints)
        }
        (Ruling::Points(points), Some(_)) => raw(&points.to_string()).map(Decided::Scored),
    }
}

fn by_cms(helper: &Helper, goal: Option<Goal>, code: i32, feedback: &Feedback) -> Decision {
    let points = feedback.printed.lines().next().unwrap_or_default();
    match code {
        0 if goal.is_none() => by_points(helper, number(points)?),
        // This protocol has no other way to reject.
        0 if number(points)? == 0.0 => Ok(Decided::Rejected(None)),
        0 => raw(points).map(Decided::Scored),
        _ => Err(HelperFault::UnknownCmsCode(code)),
    }
}

/// The helpers of CMS and of AtCoder exit with 0 whatever they find, and so does many a checker that
/// only prints its verdict. testlib's protocol would take that for AC.
fn unheard_rejection(
    kind: HelperKind,
    feedback: &Feedback,
    said: &str,
    both_streams: &str,
    solution_said: &dyn Fn(&str) -> bool,
) -> Option<HelperFault> {
    let first_line = feedback.printed.lines().next().unwrap_or_default();
    let score = number(first_line).ok().filter(|share| *share <= 1.0);
    // An interactor may call a guess wrong, and go on.
    let is_rejection = |line: &str| {
        kind == HelperKind::Checker && words_reject(line) && !solution_said(line.trim())
    };
    // Neither `okay` nor a quoted `"ok"` is testlib's word for a pass.
    let is_pass = |line: &str| line.starts_with("ok") && words_of(line).next() == Some("ok");
    if said.lines().any(is_pass) {
        None
    } else if score.is_some_and(|score| score < 1.0 || !said.is_empty()) {
        Some(HelperFault::ScoreOnStdout)
    } else if ahc::calls_invalid(both_streams) {
        Some(HelperFault::ScoreLine)
    } else if both_streams.lines().any(is_rejection) {
        Some(HelperFault::RejectionInWords)
    } else {
        ahc::usage(both_streams).map(|_| HelperFault::WrongArguments)
    }
}

/// Whether a line opens with a rejection, and is no count such as `wrong: 0`.
fn words_reject(line: &str) -> bool {
    let line = line.to_lowercase();
    let words = Vec::from_iter(words_of(&line).take(2));
    match words[..] {
        ["wa" | "wrong" | "incorrect"] | ["wrong" | "incorrect", "answer"] => true,
        ["wa", next] => next != "0",
        _ => false,
    }
}

fn words_of(line: &str) -> impl Iterator<Item = &str> {
    (line.split(|character: char| !character.is_alphanumeric())).filter(|word| !word.is_empty())
}

fn by_points(helper: &Helper, points: f64) -> Decision {
    Ok(match award(helper, points)? {
        full @ Award::Share(1.0) => Decided::Accepted(Some(full)),
        part => Decided::Rejected(Some(part)),
    })
}

fn by_kattis(helper: &Helper, goal: Option<Goal>, code: i32, feedback: &Feedback) -> Decision {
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
        42 if goal.is_some() => match feedback
            .score
            .as_ref()
            .or(feedback.score_multiplier.as_ref())
        {
            Some(score) => raw(score).map(Decided::Scored),
            None => Ok(Decided::Accepted(None)),
        },
        42 => Ok(Decided::Accepted(kattis_award(helper, feedback)?)),
        // A package's own rules say what a score on a rejected case means.
        43 if helper.max_points.is_none() => Ok(Decided::Rejected(kattis_award(helper, feedback)?)),
        43 => Ok(Decided::Rejected(None)),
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
    raw(text).map(Objective::value)
}

fn raw(text: &str) -> Result<Objective, HelperFault> {
    Objective::parse(text).ok_or_else(|| HelperFault::NotANumber(text.trim().to_owned()))
}
