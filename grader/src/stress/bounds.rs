//! Runs the hard inputs, at a shape's full bounds.

use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, bail};
use serde::Serialize;

use super::trial::Answer;
use super::{Event, Failure, StressSetup, stop_if};
use crate::engine::{Attempt, CaseData, CaseRunner, RunOverrides};
use crate::inputs::{AllRejected, digest};
use crate::os::{Worker, lock};
use crate::shape::{Lengths, Origin, Shape, Style};
use crate::store::Key;
use crate::streams::Captured;
use crate::terms::{KIB, Limits, Verdict};
use std::collections::{HashMap, HashSet};
use std::sync::Mutex;

/// Inputs in which each part has a style of its own.
const MIXED_INPUTS: u64 = 6;
/// Those that are also tried with a small size, and the other lengths at their most.
const LOPSIDED_STYLES: [Style; 3] = [Style::Uniform, Style::Highest, Style::OneLetter];

#[derive(Default)]
pub struct AtBounds {
    pub failure: Option<Failure>,
    pub inputs: usize,
    /// How many of them had an answer to be held to.
    pub checked: usize,
    pub worst: Vec<Worst>,
}

/// The most that one variant needed.
#[derive(Serialize)]
pub struct Worst {
    pub variant: String,
    pub cpu_ms: Peak,
    pub memory_kb: Peak,
    /// Its output, while that has been the same for every input.
    #[serde(skip)]
    only_output: Option<Key>,
}

#[derive(Clone, Copy, Serialize)]
pub struct Peak {
    pub value: f64,
    pub limit: f64,
    pub origin: Origin,
}

/// One input, on each variant up to the first that fails.
struct Round {
    origin: Origin,
    input: Captured,
    answer: Option<Answer>,
    attempts: Vec<Attempt>,
}

enum Made {
    New(Key, Box<Round>),
    Repeated,
    Rejected(anyhow::Error),
}

pub fn hard_inputs(shape: &Shape, first_seed: u64) -> Vec<Origin> {
    let sizes = shape.sizes().unwrap_or(1..=1);
    let origin = |step: u64, size: &u64, style| Origin {
        seed: first_seed.wrapping_add(step),
        size: *size,
        style,
        lengths: Lengths::InProportion,
    };
    let mut origins = Vec::new();
    for style in shape.styles() {
        // The seed's parity says whether a graph is relabelled.
        let steps = 0..1 + u64::from(style.is_of_graphs());
        origins.extend(steps.map(|step| origin(step, sizes.end(), Some(style))));
    }
    origins.extend((0..MIXED_INPUTS).map(|step| origin(step, sizes.end(), None)));
    if shape.has_other_lengths() {
        origins.push(Origin {
            lengths: Lengths::Least,
            ..origin(0, sizes.end(), Some(Style::Uniform))
        });
        // Under a bound on a product, the root of the size gives a square.
        for size in [*sizes.start(), sizes.end().isqrt().max(*sizes.start())] {
            let styles = shape
                .styles()
                .into_iter()
                .filter(|own| LOPSIDED_STYLES.contains(own));
            origins.extend(styles.map(|style| Origin {
                lengths: Lengths::Most,
                ..origin(0, &size, Some(style))
            }));
        }
    }
    if sizes.start() < sizes.end() {
        origins.extend(
            [Style::Lowest, Style::Highest].map(|style| origin(0, sizes.start(), Some(style))),
        );
    }
    origins
}

impl StressSetup<'_> {
    pub(super) fn at_bounds(&self, origins: &[Origin]) -> Result<AtBounds> {
        let is_sanitized = self.engine.options.build.has_checks();
        (self.tell)(Event::BeganAtBounds {
            inputs: origins.len(),
            size: self.inputs.sizes().map(|sizes| *sizes.end()),
            is_sanitized,
        });
        // A reference that could not keep up with small inputs is not worth waiting for.
        let wants_answers = AtomicBool::new(self.pace.has_kept_up());
        let (mut outcome, mut excuse) = (AtBounds::default(), None);
        // Many styles come to the same input when a shape is simple.
        let (mut next, firsts) = (0, Mutex::new(HashMap::new()));
        let round_at = |worker: &mut dyn Worker, index: usize| {
            let input = match self.inputs.make(worker, origins[index]) {
                Err(why) if why.is::<AllRejected>() => return Ok(Made::Rejected(why)),
                input => input?,
            };
            let key = digest(&input)?;
            if *lock(&firsts).entry(key).or_insert(index) < index {
                return Ok(Made::Repeated);
            }
            let round = self.round(worker, origins[index], input, &wants_answers)?;
            Ok(Made::New(key, Box::new(round)))
        };
        let mut counted = HashSet::new();
        while outcome.failure.is_none() && next < origins.len() {
            let (mut failed, start) = (None, next);
            let work = |worker: &mut dyn Worker, index| round_at(worker, start + index);
            self.engine
                .pool
                .in_order(origins.len() - start, work, |_, made| {
                    (self.tell)(Event::InputTried);
                    next += 1;
                    match made {
                        Made::New(key, _) if !counted.insert(key) => {}
                        Made::New(_, round) if self.failed_variant(&round).is_some() => {
                            failed = Some(*round)
                        }
                        Made::New(_, round) => self.count(&mut outcome, *round),
                        Made::Rejected(why) => excuse = Some(why),
                        Made::Repeated => {}
                    }
                    stop_if(failed.is_some())
                })?;
            if let Some(mut round) = failed {
                // Jobs slow each other, so only a run that had the machine to itself is too slow.
                let is_slow = round
                    .attempts
                    .iter()
                    .any(|own| own.finding.verdict() == Verdict::TimeLimit);
                if is_slow && self.engine.options.jobs > 1 {
                    let Round { origin, input, .. } = round;
                    round = self
                        .engine
                        .pool
                        .alone(|worker| self.round(worker, origin, input, &wants_answers))?;
                }
                self.count(&mut outcome, round);
            }
        }
        if outcome.failure.is_none() && outcome.checked == 0 && outcome.inputs > 1 && !is_sanitized
        {
            self.ensure_input_was_read(&outcome)?;
        }
        excuse
            .filter(|_| outcome.inputs == 0)
            .map_or(Ok(outcome), Err)
    }

    /// With no answers, a program that looks for its input in the wrong file would pass everything.
    fn ensure_input_was_read(&self, outcome: &AtBounds) -> Result<()> {
        let unmoved = self
            .variants
            .iter()
            .zip(&outcome.worst)
            .filter(|(_, own)| own.only_output.is_some());
        for (variant, worst) in unmoved {
            let hint = self.engine.pool.alone(|worker| {
                let input = self.inputs.make(worker, worst.cpu_ms.origin)?;
                variant.wrong_files(worker, (&input).into())
            })?;
            if let Some(hint) = hint {
                bail!(
                    "{} printed the same for every input; {hint}",
                    variant.solution.name
                );
            }
        }
        Ok(())
    }

    fn round(
        &self,
        worker: &mut dyn Worker,
        origin: Origin,
        input: Captured,
        wants_answers: &AtomicBool,
    ) -> Result<Round> {
        let mut answer = None;
        if let Some(author) = self
            .reference
            .iter()
            .chain(self.peers.iter().filter(|_| self.peers.len() > 1))
            .next()
            && wants_answers.load(Ordering::Relaxed)
        {
            answer = self.quick_answer(worker, author, &input)?;
            wants_answers.fetch_and(answer.is_some(), Ordering::Relaxed);
        }
        let mut round = Round {
            origin,
            input,
            answer,
            attempts: Vec::new(),
        };
        for variant in &self.variants {
            let case = CaseData {
                answer: round.answer.as_ref().map(|own| own.output.content()),
                ..(&round.input).into()
            };
            let overrides = RunOverrides {
                is_unchecked: !self.can_check(&round),
                ..RunOverrides::default()
            };
            let attempt = variant
                .attempt(worker, case, overrides)
                .with_context(|| format!("on {origin}"))?;
            if attempt.finding.verdict() == Verdict::JudgeError {
                bail!("on {origin}: JE: {}", attempt.finding);
            }
            round.attempts.push(attempt);
            if self.failed_variant(&round).is_some() {
                break;
            }
        }
        Ok(round)
    }

    /// A brute force is not meant for these sizes, so no failure of its own is an error.
    fn quick_answer(
        &self,
        worker: &mut dyn Worker,
        author: &CaseRunner,
        input: &Captured,
    ) -> Result<Option<Answer>> {
        let time = self.variants[0].limits.time;
        let overrides = RunOverrides {
            stop_at: Some(Limits {
                time,
                ..author.limits
            }),
            ..RunOverrides::default()
        };
        let Attempt { run, finding, .. } = author.perform(worker, input.into(), overrides)?;
        let has_ended = finding.verdict() == Verdict::Accepted && run.stopped.is_none();
        Ok(has_ended.then(|| Answer {
            output: run.stdout,
            author: author.solution.name.clone(),
            cpu: run.cpu,
        }))
    }

    fn can_check(&self, round: &Round) -> bool {
        round.answer.is_some()
            || self.task.interactor().is_some() && self.task.checkers().is_empty()
    }

    fn failed_variant(&self, round: &Round) -> Option<usize> {
        let is_failure = |(variant, attempt): (&CaseRunner, &Attempt)| {
            let verdict = attempt.finding.verdict();
            // Sanitizers cost time and memory, so under them only a crash means anything.
            let counts = !self.engine.options.build.has_checks()
                || !matches!(verdict, Verdict::TimeLimit | Verdict::MemoryLimit);
            counts && variant.solution.expectation.forbids("stress", verdict)
        };
        self.variants
            .iter()
            .zip(&round.attempts)
            .position(is_failure)
    }

    fn count(&self, outcome: &mut AtBounds, mut round: Round) {
        outcome.inputs += 1;
        outcome.checked += usize::from(self.can_check(&round));
        if let Some(variant) = self.failed_variant(&round) {
            let (
                attempt,
                Round {
                    origin,
                    input,
                    answer,
                    ..
                },
            ) = (round.attempts.swap_remove(variant), round);
            outcome.failure = Some(Failure {
                origin,
                is_edited: false,
                input,
                answer,
                variant,
                attempt,
            });
            return;
        }
        for (index, (variant, attempt)) in self.variants.iter().zip(&round.attempts).enumerate() {
            let peak = |value, limit| Peak {
                value,
                limit,
                origin: round.origin,
            };
            let own = Worst {
                variant: variant.solution.name.clone(),
                only_output: digest(&attempt.run.stdout).ok(),
                cpu_ms: peak(attempt.cpu_ms(), variant.limits.time.as_secs_f64() * 1000.0),
                memory_kb: peak(
                    (attempt.run.peak_memory / KIB) as f64,
                    (variant.limits.memory / KIB) as f64,
                ),
            };
            let Some(worst) = outcome.worst.get_mut(index) else {
                outcome.worst.push(own);
                continue;
            };
            worst
                .only_output
                .take_if(|old| Some(*old) != own.only_output);
            for (old, new) in [
                (&mut worst.cpu_ms, own.cpu_ms),
                (&mut worst.memory_kb, own.memory_kb),
            ] {
                if new.value > old.value {
                    *old = new;
                }
            }
        }
    }
}
