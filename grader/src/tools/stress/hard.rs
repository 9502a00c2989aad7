//! Holds the variants to the hard inputs: to the limits, then to the sanitizers, then to the answers.

use std::time::Duration;

use anyhow::Result;

use super::events::{Event, HardPass};
use super::failure::Failure;
use super::origin::{Origin, Stage, Technique};
use super::reach::shorter_than;
use super::round::{Demand, Figures};
use super::search::Search;
use super::series::{Draft, Firsts, Judged, Rejection, Tried};
use crate::engine::Start;
use crate::os::Worker;
use crate::shape::{InputRecipe, Lengths, Style};
use crate::tools::inputs::{AllRejected, Made, Unmakeable, digest};

/// A sanitized run takes several times as long as an ordinary one. So it is for inputs whose ordinary
/// runs took this share of the search's time in all, and for these styles, where overflows show most.
const SANITIZED_SHARE: f64 = 0.2;
const ALWAYS_SANITIZED: [Style; 2] = [Style::Uniform, Style::Highest];

/// A hard input that the variants have passed unchecked.
#[derive(Clone)]
pub struct Passed {
    origin: Origin,
    bytes: u64,
    runs: Vec<Figures>,
    is_checked: bool,
}

impl Search<'_> {
    pub fn hold_to_limits(
        &mut self,
        recipes: &[InputRecipe],
        passed: &mut Vec<Passed>,
    ) -> Result<Option<Failure>> {
        let origin = |&recipe| Origin::of_recipe(Technique::Hard, recipe);
        self.hard = recipes.iter().map(origin).collect();
        self.begin(HardPass::Limits, recipes.len());
        let demand = Demand::new(Stage::Hard, None, Start::Cold);
        // Many styles come to the same input when a shape is simple.
        let (firsts, mut next) = (Firsts::default(), 0);
        while next < recipes.len() {
            let try_one = |worker: &mut dyn Worker, index: usize| {
                let Made {
                    input,
                    recipe,
                    rejections,
                } = match self.setup.inputs.make_hard(worker, recipes[next + index]) {
                    Ok(made) => made,
                    Err(why) => return unmade(why),
                };
                let (key, origin) = (digest(&input)?, Origin::of_recipe(Technique::Hard, recipe));
                if firsts.has_earlier(key, next + index) {
                    return Ok(Tried::Repeated);
                }
                let judged = self
                    .setup
                    .judged(worker, Draft { input, origin }, key, demand)?;
                Ok(Tried::Judged(Box::new(Judged {
                    rejections,
                    ..*judged
                })))
            };
            for tried in self.setup.try_series(
                recipes.len() - next,
                try_one,
                |_, _| demand,
                || self.advance(),
            )? {
                next += 1;
                let Some(mut judged) = self.tally.sift_hard(tried) else {
                    continue;
                };
                self.examine(&mut judged)?;
                self.tally.count(&judged);
                let work = self.tally.work_of(&judged.round);
                self.corpus.learn(&mut judged, work);
                let Judged {
                    origin,
                    bytes,
                    round,
                    is_counted,
                    ..
                } = *judged;
                if round.failure.is_some() {
                    return Ok(round.failure);
                } else if round.doubt.is_none() {
                    let (runs, is_checked) = (round.runs, round.is_checked || is_counted);
                    passed.push(Passed {
                        origin,
                        bytes,
                        runs,
                        is_checked,
                    });
                }
            }
        }
        Ok(None)
    }

    pub fn hold_to_sanitizers(&mut self, passed: &[Passed]) -> Result<Option<Failure>> {
        let sanitized = self.setup.sanitized_variants()?;
        if sanitized.is_empty() {
            return Ok(None);
        }
        let time = self.settings.time.map(|time| time.mul_f64(SANITIZED_SHARE));
        let passed = affordable(passed, time.unwrap_or(Duration::MAX));
        self.begin(HardPass::Sanitizers, passed.len());
        let demand = Demand {
            sanitized: &sanitized,
            ..Demand::new(Stage::Sanitized, None, Start::Cold)
        };
        let mut next = 0;
        while next < passed.len() {
            for mut judged in self.try_again(&passed[next..], |_| demand)? {
                next += 1;
                self.examine(&mut judged)?;
                self.tally.counts.sanitized_inputs += 1;
                if judged.round.failure.is_some() {
                    return Ok(judged.round.failure);
                }
            }
        }
        Ok(None)
    }

    /// A brute force is not meant for these sizes, so it is asked only about shorter inputs than one that it could not answer.
    pub fn hold_to_answers(&mut self, mut passed: Vec<Passed>) -> Result<Option<Failure>> {
        let ceiling = self.reach.ceiling.unwrap_or(u64::MAX);
        if self.reach.needs_small_values || !self.setup.checks_answers() {
            return Ok(None);
        } else if self.reach.ceiling.is_none() {
            self.longest_answerable = u64::MAX;
        }
        passed.retain(|input| !input.is_checked && input.origin.recipe.size <= ceiling);
        if !passed.is_empty() {
            self.begin(HardPass::Answers, passed.len());
        }
        let patience = Some(self.setup.variants[0].limits.time);
        while !passed.is_empty() {
            let results = self.try_again(&passed, |input| Demand {
                earlier_runs: &input.runs,
                ..Demand::new(Stage::Hard, patience, Start::Cold)
            })?;
            passed.drain(..results.len());
            for mut judged in results {
                self.examine(&mut judged)?;
                self.tally.count_answer(&judged);
                let Judged { bytes, round, .. } = judged;
                if round.failure.is_some() {
                    return Ok(round.failure);
                }
                self.slowest_hard_answer = self
                    .slowest_hard_answer
                    .max(round.answer_time.unwrap_or_default());
                if round.no_answer.is_some_and(|why| !why.is_crash()) {
                    passed.retain(|input| input.bytes <= shorter_than(bytes));
                    self.longest_answerable = self.longest_answerable.min(shorter_than(bytes));
                }
            }
        }
        Ok(None)
    }

    fn try_again<'p>(
        &self,
        passed: &'p [Passed],
        demand: impl Fn(&'p Passed) -> Demand<'p> + Sync,
    ) -> Result<Vec<Judged>> {
        let try_one = |worker: &mut dyn Worker, index: usize| {
            let origin = passed[index].origin.clone();
            let input = self.setup.inputs.generate(worker, origin.recipe)?;
            let key = digest(&input)?;
            (self
                .setup
                .judged(worker, Draft { input, origin }, key, demand(&passed[index])))
            .map(Tried::Judged)
        };
        let results = self.setup.try_series(
            passed.len(),
            try_one,
            |index, _| demand(&passed[index]),
            || self.advance(),
        )?;
        let judged = |tried| match tried {
            Tried::Judged(judged) => Some(*judged),
            _ => None,
        };
        Ok(results.into_iter().filter_map(judged).collect())
    }

    fn begin(&self, pass: HardPass, inputs: usize) {
        let size = self.setup.inputs.sizes().map(|sizes| *sizes.end());
        (self.setup.tell)(Event::BeganHard { inputs, size, pass });
    }

    /// Returns false, since no time limit ends the hard inputs.
    fn advance(&self) -> bool {
        (self.setup.tell)(Event::HardInputTried);
        false
    }
}

/// The inputs to run under the sanitizers, in their order. The quickest get the time.
fn affordable(passed: &[Passed], mut time: Duration) -> Vec<Passed> {
    let cpu = |input: &Passed| input.runs.iter().map(|run| run.cpu).sum::<Duration>();
    let mut times = Vec::from_iter(passed.iter().map(cpu));
    times.sort();
    let too_slow = times.into_iter().find(|&cpu| {
        time = time.saturating_sub(cpu);
        time.is_zero()
    });
    let is_wanted = |input: &&Passed| {
        let InputRecipe { style, lengths, .. } = input.origin.recipe;
        too_slow.is_none_or(|too_slow| cpu(input) < too_slow)
            || lengths == Lengths::InProportion
                && style.is_some_and(|style| ALWAYS_SANITIZED.contains(&style))
    };
    passed.iter().filter(is_wanted).cloned().collect()
}

fn unmade(why: anyhow::Error) -> Result<Tried> {
    match why.downcast_ref::<AllRejected>() {
        Some(rejected) => Ok(Tried::Rejected(Rejection {
            inputs: rejected.tries,
            bytes: rejected.bytes,
            key: None,
            words: rejected.to_string(),
        })),
        None if why.is::<Unmakeable>() => Ok(Tried::Unmade(why)),
        None => Err(why),
    }
}
