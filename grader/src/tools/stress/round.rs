//! One input, from its answer to a verdict for each variant.

use std::time::Duration;

use anyhow::{Result, ensure};

use super::doubt::Doubt;
use super::failure::{Failure, start_of};
use super::origin::{Origin, Stage};
use super::setup::StressSetup;
use crate::base::streams::Captured;
use crate::base::terms::{KIB, Limits, Verdict};
use crate::engine::{Attempt, CaseRunner, RunOverrides, Start};
use crate::os::Worker;
use crate::store::Key;
use crate::tools::inputs::{Answer, NoAnswer, digest};
use crate::tools::trial::Trial;

/// A smaller input must run this far past the time limit, or the saved case would pass by luck.
const CLEAR_OVERRUN: f64 = 1.5;
/// A larger input gains little from a runtime that is already up.
const LARGEST_WARM: u64 = 64 * KIB;
/// A warm run that takes one part in this many of the time limit is measured by an ordinary one.
const NOTABLE_SHARE: u32 = 4;
const OUTPUT_WEIGHED: usize = 256;

/// How one input is judged.
#[derive(Clone, Copy)]
pub struct Demand<'a> {
    pub stage: Stage,
    /// How long to wait for an answer. If this is absent, no answer is asked for.
    pub patience: Option<Duration>,
    /// Builds to run in place of the variants, each with its variant's index.
    pub sanitized: &'a [(usize, CaseRunner<'a>)],
    /// The variants have already run on this input, and a second run is needed only to judge an
    /// output that differs from the answer.
    pub earlier_runs: &'a [Figures],
    /// Only this same failure counts. It is not confirmed, unless the run is cold anyway.
    pub like: Option<&'a Failure>,
    pub start: Start,
}

#[derive(Default)]
pub struct Round {
    /// A wrong output would have been noticed.
    pub is_checked: bool,
    /// The CPU time that the answer took, if there was one.
    pub answer_time: Option<Duration>,
    /// Why the reference gave no answer.
    pub no_answer: Option<NoAnswer>,
    /// Why the input was not held against the variants.
    pub doubt: Option<Doubt>,
    /// For each variant, up to the one that failed.
    pub runs: Vec<Figures>,
    pub failure: Option<Failure>,
}

/// What is kept of a run that is no finding.
#[derive(Clone, Copy)]
pub struct Figures {
    pub cpu: Duration,
    pub memory: u64,
    /// Only the figures of an ordinary run are for reports.
    pub is_ordinary: bool,
    /// False for a run that failed as it is expected to.
    pub has_passed: bool,
    /// The digest of the output, unless the output is empty.
    pub output: Option<Key>,
    /// The size of the largest number near the start of the output.
    pub magnitude: f64,
}

impl Demand<'_> {
    pub fn new(stage: Stage, patience: Option<Duration>, start: Start) -> Self {
        Self {
            stage,
            patience,
            sanitized: &[],
            earlier_runs: &[],
            like: None,
            start,
        }
    }
}

impl Figures {
    fn of(attempt: &Attempt) -> Result<Self> {
        let run = &attempt.run;
        let start = run.stdout.content().head(OUTPUT_WEIGHED)?;
        let words = start.split(u8::is_ascii_whitespace);
        let numbers = words.filter_map(|word| str::from_utf8(word).ok()?.parse().ok());
        Ok(Self {
            magnitude: numbers.map(f64::abs).fold(0.0, f64::max),
            cpu: run.cpu,
            memory: run.peak_memory,
            has_passed: attempt.finding.verdict() == Verdict::Accepted,
            is_ordinary: !attempt.was_warm,
            output: (run.stdout.len() > 0)
                .then(|| digest(&run.stdout))
                .transpose()?,
        })
    }
}

impl StressSetup<'_> {
    /// Runs the variants up to the first that fails. A failure is confirmed by ordinary runs.
    pub fn judge(
        &self,
        worker: &mut dyn Worker,
        input: Captured,
        origin: &Origin,
        mut demand: Demand,
    ) -> Result<Round> {
        if input.len() > LARGEST_WARM {
            demand.start = Start::Cold;
        }
        let mut round = self.judge_once(worker, input, origin, demand)?;
        match round
            .failure
            .take_if(|failure| !failure.is_confirmed() && demand.like.is_none())
        {
            Some(failure) => self.judge_once(
                worker,
                failure.input,
                origin,
                Demand {
                    start: Start::Cold,
                    ..demand
                },
            ),
            None => Ok(round),
        }
    }

    fn judge_once(
        &self,
        worker: &mut dyn Worker,
        input: Captured,
        origin: &Origin,
        demand: Demand,
    ) -> Result<Round> {
        let (mut trial, mut round) = (Trial::new(&input), Round::default());
        let mut authors = self.authors(demand).iter();
        round.no_answer = self.ask_next(worker, &mut trial, &mut authors, demand)?;
        round.answer_time = trial.answer.as_ref().map(|answer| answer.attempt.run.cpu);
        let needs_answer = demand.like.is_some() || !demand.earlier_runs.is_empty();
        let is_doubtful = |why: &NoAnswer| why.is_crash() && demand.stage == Stage::Small;
        if round
            .no_answer
            .as_ref()
            .is_some_and(|why| needs_answer || is_doubtful(why))
        {
            return Ok(round);
        }
        loop {
            round.is_checked = self.can_check(&trial);
            let Some((variant, attempt)) =
                self.first_to_fail(worker, &trial, demand, &mut round)?
            else {
                return Ok(round);
            };
            round.doubt = self.checker_doubts_answer(worker, &trial, &attempt)?;
            if round.doubt.is_some() {
                return Ok(round);
            } else if attempt.finding.verdict() != Verdict::JudgeError {
                round.failure = Some(Failure {
                    origin: origin.clone(),
                    stage: demand.stage,
                    is_edited: false,
                    answer: trial.answer,
                    input,
                    variant,
                    attempt,
                });
                return Ok(round);
            }
            // A checker also gives up when the answer is at fault, as a peer's may be.
            self.ask_next(worker, &mut trial, &mut authors, demand)?;
            ensure!(
                trial.answer.is_some(),
                "JE: {}\nThe input:\n{}",
                attempt.finding,
                start_of(input.content())?
            );
        }
    }

    /// The programs that may give the answer, the most trusted first.
    fn authors(&self, demand: Demand) -> &[CaseRunner<'_>] {
        match &self.reference {
            _ if demand.patience.is_none() || !self.checks_answers() => &[],
            Some(reference) => std::slice::from_ref(reference),
            None => &self.peers,
        }
    }

    /// Gives the trial the output of the next author that runs to its end.
    fn ask_next<'r>(
        &self,
        worker: &mut dyn Worker,
        trial: &mut Trial,
        authors: &mut std::slice::Iter<'r, CaseRunner<'r>>,
        demand: Demand,
    ) -> Result<Option<NoAnswer>> {
        // A peer is a solution too, and its own limits are patience enough.
        let time = demand.patience.filter(|_| self.reference.is_some());
        let failures = trial.ask(worker, authors, time, demand.start)?;
        let failed = self.reference.as_ref().zip(failures.first());
        Ok(failed.map(|(reference, attempt)| NoAnswer::new(reference, attempt)))
    }

    fn can_check(&self, trial: &Trial) -> bool {
        match trial.answer {
            Some(_) => self
                .variants
                .iter()
                .any(|variant| trial.could_fault(variant)),
            None => self.task.interactor().is_some() && self.task.checkers().is_empty(),
        }
    }

    /// The index of the first variant that fails, and its run.
    fn first_to_fail(
        &self,
        worker: &mut dyn Worker,
        trial: &Trial,
        demand: Demand,
        round: &mut Round,
    ) -> Result<Option<(usize, Attempt)>> {
        let runners = match demand.sanitized {
            [] => Vec::from_iter(self.variants.iter().enumerate()),
            sanitized => Vec::from_iter(sanitized.iter().map(|(index, runner)| (*index, runner))),
        };
        let answer = trial.answer.as_ref();
        round.runs.clear();
        for (index, variant) in runners {
            if demand.like.is_some_and(|like| like.variant != index) {
                continue;
            } else if let Some(figures) = self.known_pass(trial, demand, index)? {
                round.runs.push(figures);
                continue;
            }
            let mut overrides = RunOverrides {
                is_unchecked: !round.is_checked,
                start: demand.start,
                ..RunOverrides::default()
            };
            if demand
                .like
                .is_some_and(|like| like.verdict() == Verdict::TimeLimit)
            {
                let time = variant.limits.time.mul_f64(CLEAR_OVERRUN);
                overrides.stop_at = Some(Limits {
                    time,
                    ..variant.limits
                });
            }
            let mut attempt = trial.attempt(worker, variant, overrides)?;
            let is_notable = attempt.run.cpu > variant.limits.time / NOTABLE_SHARE;
            if attempt.was_warm && is_notable && attempt.finding.verdict() == Verdict::Accepted {
                attempt = trial.attempt(
                    worker,
                    variant,
                    RunOverrides {
                        start: Start::Cold,
                        ..overrides
                    },
                )?;
            }
            if is_failure(variant, &attempt, answer, demand) {
                return Ok(Some((index, attempt)));
            }
            round.runs.push(Figures::of(&attempt)?);
        }
        Ok(None)
    }

    /// The figures of a run in which the variant has already printed the answer.
    fn known_pass(&self, trial: &Trial, demand: Demand, index: usize) -> Result<Option<Figures>> {
        let Some(answer) = trial
            .answer
            .as_ref()
            .filter(|_| self.task.helpers().next().is_none())
        else {
            return Ok(None);
        };
        if !trial.could_fault(&self.variants[index]) {
            return Figures::of(&answer.attempt).map(Some);
        }
        let Some(&earlier) = demand.earlier_runs.get(index).filter(|run| run.has_passed) else {
            return Ok(None);
        };
        Ok((earlier.output == Some(digest(answer.output())?)).then_some(earlier))
    }
}

/// A JE counts, whatever is expected or sought.
fn is_failure(
    variant: &CaseRunner,
    attempt: &Attempt,
    answer: Option<&Answer>,
    demand: Demand,
) -> bool {
    let verdict = attempt.finding.verdict();
    // Sanitizers cost time and memory, so under them a broken limit means nothing.
    let is_excused = demand.stage == Stage::Sanitized
        && matches!(verdict, Verdict::TimeLimit | Verdict::MemoryLimit);
    let is_sought = !is_excused
        && demand
            .like
            .is_none_or(|like| like.is_repeated_by(attempt, answer));
    verdict == Verdict::JudgeError
        || is_sought && variant.solution.expectation.forbids("stress", verdict)
}
