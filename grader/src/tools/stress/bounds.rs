//! Runs the hard inputs, at a shape's full bounds.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use anyhow::{Context, Result, bail};
use serde::Serialize;

use super::events::Event;
use super::round::{Failure, Purpose, Round};
use super::series::{Tried, stop_if};
use super::setup::StressSetup;
use crate::base::terms::KIB;
use crate::os::{Worker, lock};
use crate::shape::{InputRecipe, Lengths, Shape, Style};
use crate::store::Key;
use crate::tools::inputs::{AllRejected, digest};

/// Inputs in which each part has a style of its own.
const MIXED_INPUTS: u64 = 6;
/// The styles that are also tried with a small size, and the other lengths at their most.
const LOPSIDED_STYLES: [Style; 3] = [Style::Uniform, Style::Highest, Style::OneLetter];

#[derive(Default)]
pub struct AtBounds {
    pub failure: Option<Failure>,
    pub inputs: usize,
    /// How many of the inputs had an answer to be held to.
    pub checked: usize,
    pub worst: Vec<Worst>,
}

/// The most that one variant needed.
#[derive(Serialize)]
pub struct Worst {
    pub variant: String,
    pub cpu_ms: Peak,
    pub memory_kb: Peak,
    /// The digest of the variant's output, while that has been the same for every input.
    #[serde(skip)]
    only_output: Option<Key>,
}

#[derive(Clone, Copy, Serialize)]
pub struct Peak {
    pub value: f64,
    pub limit: f64,
    pub origin: InputRecipe,
}

pub fn hard_inputs(shape: &Shape, first_seed: u64) -> Vec<InputRecipe> {
    let sizes = shape.sizes().unwrap_or(1..=1);
    let origin = |step: u64, size: &u64, style| InputRecipe {
        seed: first_seed.wrapping_add(step),
        size: *size,
        has_size: shape.sizes().is_some(),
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
        origins.push(InputRecipe {
            lengths: Lengths::Least,
            ..origin(0, sizes.end(), Some(Style::Uniform))
        });
        // Under a bound on a product, the root of the size gives a square.
        for size in [*sizes.start(), sizes.end().isqrt().max(*sizes.start())] {
            let styles = shape
                .styles()
                .into_iter()
                .filter(|style| LOPSIDED_STYLES.contains(style));
            origins.extend(styles.map(|style| InputRecipe {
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
    pub(super) fn at_bounds(&self, origins: &[InputRecipe]) -> Result<AtBounds> {
        let is_sanitized = self.build.has_checks();
        (self.tell)(Event::BeganAtBounds {
            inputs: origins.len(),
            size: self.inputs.sizes().map(|sizes| *sizes.end()),
            is_sanitized,
        });
        // A reference that could not keep up with small inputs is not worth waiting for.
        let wants_answers = &AtomicBool::new(self.pace.has_kept_up());
        let purpose = Purpose::Hard { wants_answers };
        // Many styles come to the same input when a shape is simple.
        let firsts = Mutex::new(HashMap::new());
        let try_one = |worker: &mut dyn Worker, index: usize| {
            let origin = origins[index];
            let input = match self.inputs.make(worker, origin) {
                Err(why) if why.is::<AllRejected>() => return Ok(Tried::PassedOver(why)),
                input => input?,
            };
            let key = digest(&input)?;
            if *lock(&firsts).entry(key).or_insert(index) < index {
                return Ok(Tried::Repeated);
            }
            let round = self.judge(worker, input, origin, purpose);
            Ok(Tried::Judged(
                key,
                Box::new(round.with_context(|| format!("on {origin}"))?),
            ))
        };
        let (mut outcome, mut counted) = (AtBounds::default(), HashSet::new());
        self.try_series(origins.len(), purpose, try_one, |key, round| {
            // A later input with the same content may have begun first, and then both were run.
            if counted.insert(key) {
                self.count(&mut outcome, round);
            }
            stop_if(outcome.failure.is_some())
        })?;
        if outcome.failure.is_none() && outcome.checked == 0 && outcome.inputs > 1 && !is_sanitized
        {
            self.ensure_input_was_read(&outcome)?;
        }
        Ok(outcome)
    }

    /// With no answers, a program that looks for its input in the wrong file would pass everything.
    fn ensure_input_was_read(&self, outcome: &AtBounds) -> Result<()> {
        let unmoved = self
            .variants
            .iter()
            .zip(&outcome.worst)
            .filter(|(_, worst)| worst.only_output.is_some());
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

    fn count(&self, outcome: &mut AtBounds, round: Round) {
        outcome.inputs += 1;
        outcome.checked += usize::from(round.is_checked);
        if round.failure.is_some() {
            outcome.failure = round.failure;
            return;
        }
        for (index, (variant, attempt)) in self.variants.iter().zip(&round.attempts).enumerate() {
            let peak = |value, limit| Peak {
                value,
                limit,
                origin: round.origin,
            };
            let latest = Worst {
                variant: variant.solution.name.clone(),
                only_output: digest(&attempt.run.stdout).ok(),
                cpu_ms: peak(attempt.cpu_ms(), variant.limits.time.as_secs_f64() * 1000.0),
                memory_kb: peak(
                    (attempt.run.peak_memory / KIB) as f64,
                    (variant.limits.memory / KIB) as f64,
                ),
            };
            let Some(worst) = outcome.worst.get_mut(index) else {
                outcome.worst.push(latest);
                continue;
            };
            worst
                .only_output
                .take_if(|old| Some(*old) != latest.only_output);
            for (old, new) in [
                (&mut worst.cpu_ms, latest.cpu_ms),
                (&mut worst.memory_kb, latest.memory_kb),
            ] {
                if new.value > old.value {
                    *old = new;
                }
            }
        }
    }
}
