//! One input, from its answer to a verdict for each variant.

use anyhow::{Context, Result, anyhow, bail};

use super::helpers::said;
use super::{Origin, Rig};
use crate::pipeline::{Attempt, Contestant, Manner};
use crate::plan::{Case, Limits};
use crate::results::Verdict;
use crate::run::{Captured, Worker};

/// A smaller input must run this far past the time limit, or the saved case would pass by luck.
const CLEAR_OVERRUN: f64 = 1.5;

pub struct Failure {
    pub origin: Origin,
    /// It was edited after the generator made it.
    pub is_edited: bool,
    pub input: Captured,
    pub answer: Option<Answer>,
    /// An index into [`Rig::variants`].
    pub variant: usize,
    pub attempt: Attempt,
}

pub struct Answer {
    pub output: Captured,
    /// The variant that gave it.
    pub author: String,
}

impl Failure {
    fn is_repeated_by(&self, attempt: &Attempt, author: Option<&str>) -> bool {
        let (first, again) = (&self.attempt.finding, &attempt.finding);
        (first.verdict, first.reason) == (again.verdict, again.reason)
            && match first.verdict {
                Verdict::WrongAnswer => self.answer.as_ref().map(|own| &*own.author) == author,
                Verdict::RuntimeError => self.attempt.run.status == attempt.run.status,
                Verdict::TimeLimit => attempt.run.stopped.is_some(),
                _ => true,
            }
    }
}

impl Rig<'_> {
    /// As [`Self::judge`], for what the generator made, which must be valid.
    pub(super) fn try_generated(
        &self,
        worker: &mut Worker,
        input: Captured,
        origin: Origin,
        like: Option<&Failure>,
    ) -> Result<Option<Failure>> {
        let judged = match self.objection(worker, &input) {
            Ok(None) => self.judge(worker, input, origin, like),
            Ok(Some(objection)) => Err(anyhow!(
                "the validator rejects the generator's input, so one of the two is wrong: it {objection}"
            )),
            Err(error) => Err(error),
        };
        judged.with_context(|| format!("on {origin}"))
    }

    /// Finds a variant that fails in a way that is not expected of it. With `like`, looks only for
    /// that same failure.
    pub(super) fn judge(
        &self,
        worker: &mut Worker,
        mut input: Captured,
        origin: Origin,
        like: Option<&Failure>,
    ) -> Result<Option<Failure>> {
        let mut case = Case {
            name: "stress".to_owned(),
            input: input.own_path()?,
            ..Case::default()
        };
        let mut authors = self.reference.iter().chain(self.peers.iter().copied());
        let mut answer = self.next_answer(worker, &mut case, &mut authors)?;
        loop {
            let author = answer.as_ref().map(|answer| &*answer.author);
            let Some((variant, attempt)) = self.first_to_fail(worker, &case, author, like)? else {
                return Ok(None);
            };
            if attempt.finding.verdict != Verdict::JudgeError {
                return Ok(Some(Failure {
                    origin,
                    is_edited: false,
                    input,
                    answer,
                    variant,
                    attempt,
                }));
            }
            // A checker also gives up when the answer is the one at fault, as a peer's may be.
            answer = self.next_answer(worker, &mut case, &mut authors)?;
            if answer.is_none() {
                bail!("JE: {}", attempt.finding.message.unwrap_or_default());
            }
        }
    }

    /// The output of the next author that runs to its end, which also becomes the case's answer.
    fn next_answer<'c>(
        &self,
        worker: &mut Worker,
        case: &mut Case,
        authors: &mut impl Iterator<Item = &'c Contestant<'c>>,
    ) -> Result<Option<Answer>> {
        case.answer = None;
        for author in authors {
            let attempt = author.perform(worker, case, Manner::default())?;
            let (author, verdict) = (author.solution.name.clone(), attempt.finding.verdict);
            if verdict == Verdict::Accepted {
                let mut output = attempt.run.stdout;
                case.answer = Some(output.own_path()?);
                return Ok(Some(Answer { output, author }));
            } else if self.reference.is_some() {
                let message = attempt.finding.message.unwrap_or_default();
                let remedy = match verdict {
                    Verdict::TimeLimit => "; a smaller --size may suit it",
                    _ => "",
                };
                let said = said(&attempt.run);
                bail!("the reference, {author}, got {verdict}: {message}{remedy}{said}");
            }
        }
        Ok(None)
    }

    /// A JE counts, whatever is expected or sought.
    fn first_to_fail(
        &self,
        worker: &mut Worker,
        case: &Case,
        author: Option<&str>,
        like: Option<&Failure>,
    ) -> Result<Option<(usize, Attempt)>> {
        for (index, variant) in self.variants.iter().enumerate() {
            let agrees_with_itself =
                author == Some(&variant.solution.name) && variant.referees.checkers.is_empty();
            if agrees_with_itself || like.is_some_and(|like| like.variant != index) {
                continue;
            }
            let attempt = variant.attempt(worker, case, manner(variant, like))?;
            let result = attempt.result(case, 1);
            let is_sought = variant.solution.expectation.forbids(&result)
                && like.is_none_or(|like| like.is_repeated_by(&attempt, author));
            if is_sought || result.verdict == Verdict::JudgeError {
                return Ok(Some((index, attempt)));
            }
        }
        Ok(None)
    }
}

fn manner(variant: &Contestant, like: Option<&Failure>) -> Manner<'static> {
    let seeks_overrun = like.is_some_and(|like| like.attempt.finding.verdict == Verdict::TimeLimit);
    Manner {
        stop_at: seeks_overrun.then(|| Limits {
            time: variant.limits.time.mul_f64(CLEAR_OVERRUN),
            ..variant.limits
        }),
        ..Manner::default()
    }
}
