//! Tries inputs in parallel, and takes their rounds in order.
//!
//! The search learns only between batches, and from rounds in their order. So it finds the same
//! failure with any number of jobs.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::Settings;
use super::doubt::{Lapse, NoAnswer, is_surely_small};
use super::events::Event;
use super::origin::{Origin, Technique};
use super::outcome::Stage;
use super::reach::Reach;
use super::round::{Demand, Failure, Round};
use super::schedule::{Account, Quota, Schedule, Slot};
use super::setup::StressSetup;
use super::streams::{self, Draft, Stream};
use super::tally::Tally;
use crate::base::streams::Captured;
use crate::base::terms::{KIB, Verdict};
use crate::engine::Start;
use crate::os::{Worker, lock};
use crate::shape::{InputRecipe, Style};
use crate::store::Key;
use crate::tools::inputs::{Unmakeable, digest, stop_if};

pub struct Search<'a> {
    pub setup: &'a StressSetup<'a>,
    pub settings: &'a Settings,
    pub reach: Reach,
    pub tally: Tally,
    pub hard: Vec<Origin>,
    /// The reference is not asked about a large input with more bytes.
    pub longest_answerable: u64,
    /// The time that has gone into the streams.
    spent: Duration,
}

pub enum Tried {
    Judged(Box<Judged>),
    /// The input is the same as an earlier one.
    Repeated,
    Rejected(Rejection),
    /// The shape's rules could not be met.
    Unmade(anyhow::Error),
}

pub struct Judged {
    pub origin: Origin,
    pub stage: Stage,
    pub key: Key,
    pub bytes: u64,
    /// How many inputs the validator rejected before this one stood in for them.
    pub rejections: u64,
    /// The input has been counted as a small one, and is run again as a hard one.
    pub is_counted: bool,
    pub round: Round,
}

pub struct Rejection {
    pub inputs: u64,
    pub bytes: u64,
    /// Absent for a hard input, whose recipe is never tried again.
    pub key: Option<Key>,
    pub words: String,
}

/// The least index in a series at which each input has been made.
#[derive(Default)]
pub struct Firsts(Mutex<HashMap<Key, usize>>);

impl Firsts {
    pub fn has_earlier(&self, key: Key, index: usize) -> bool {
        *lock(&self.0).entry(key).or_insert(index) < index
    }
}

impl<'a> Search<'a> {
    pub fn new(setup: &'a StressSetup<'a>, settings: &'a Settings) -> Self {
        Self {
            setup,
            settings,
            reach: Reach::default(),
            tally: Tally::new(setup),
            hard: Vec::new(),
            longest_answerable: u64::MAX,
            spent: Duration::ZERO,
        }
    }

    /// Draws on the streams until something fails, or the quota or the whole search is used up.
    pub fn explore(&mut self, schedule: &mut Schedule, quota: Quota) -> Result<Option<Failure>> {
        let (start, Settings { runs, time, .. }) = (Instant::now(), self.settings);
        let left = time.map(|time| time.saturating_sub(self.spent));
        let deadline = left
            .into_iter()
            .chain(quota.time)
            .min()
            .map(|time| start + time);
        let most = runs
            .iter()
            .copied()
            .chain(quota.inputs)
            .min()
            .unwrap_or(usize::MAX);
        let takes_large = runs.is_none() && quota.inputs.is_none();
        let is_late = || deadline.is_some_and(|deadline| Instant::now() >= deadline);
        let mut failure = None;
        while failure.is_none() && self.tally.counts.small_inputs < most && !is_late() {
            let mut batch = schedule.next_batch(takes_large);
            batch.truncate(most - self.tally.counts.small_inputs);
            if batch.is_empty() {
                self.tally.has_run_dry = true;
                break;
            }
            let inputs = self.tally.counts.inputs();
            (self.setup.tell)(Event::Searching { inputs });
            let firsts = Firsts::default();
            let account = |index: usize| &schedule.accounts[batch[index].place];
            let results = self.try_series(
                batch.len(),
                |worker, index| {
                    self.try_slot(worker, account(index), batch[index], |key| {
                        firsts.has_earlier(key, index)
                    })
                },
                |index, input| self.demand(account(index), input),
                is_late,
            )?;
            for (slot, tried) in batch.iter().zip(results) {
                failure = self.take(&mut schedule.accounts[slot.place], tried)?;
            }
        }
        self.spent += start.elapsed();
        Ok(failure)
    }

    /// The results in order, up to one that may end the search or change its course.
    ///
    /// Judging confirms only a narrow TLE. Here the first TLE that stands is also the last, so
    /// every one is confirmed with the machine to itself.
    pub fn try_series<'d>(
        &self,
        count: usize,
        try_one: impl Fn(&mut dyn Worker, usize) -> Result<Tried> + Sync,
        demand: impl Fn(usize, &Captured) -> Demand<'d> + Sync,
        is_done: impl Fn() -> bool + Sync,
    ) -> Result<Vec<Tried>> {
        let is_slow = |failure: &Failure| failure.verdict() == Verdict::TimeLimit;
        let is_in_doubt = |tried: &Tried| matches!(tried, Tried::Judged(judged) if judged.round.failure.iter().any(is_slow));
        let again = |worker: &mut dyn Worker, index, mut tried| {
            if let Tried::Judged(judged) = &mut tried
                && let Some(Failure { input, origin, .. }) = judged.round.failure.take()
            {
                let demand = Demand {
                    start: Start::Cold,
                    ..demand(index, &input)
                };
                judged.round = self
                    .judged(worker, Draft { input, origin }, judged.key, demand)?
                    .round;
            }
            Ok(tried)
        };
        let mut results = Vec::new();
        (self.setup.engine.pool).in_order_confirmed(
            count,
            try_one,
            is_in_doubt,
            again,
            |_, tried| {
                let is_decisive = matches!(&tried, Tried::Judged(judged) if {
                    let Round { failure, no_answer, .. } = &judged.round;
                    failure.is_some() || no_answer.iter().any(|why| why.kind == Lapse::RanOut)
                });
                results.push(tried);
                stop_if(is_done() || is_decisive)
            },
        )?;
        Ok(results)
    }

    pub fn judged(
        &self,
        worker: &mut dyn Worker,
        Draft { input, origin }: Draft,
        key: Key,
        demand: Demand,
    ) -> Result<Box<Judged>> {
        let bytes = input.len();
        let round = self.setup.judge(worker, input, &origin, demand);
        let round = round.with_context(|| format!("on {origin}"))?;
        Ok(Box::new(Judged {
            origin,
            stage: demand.stage,
            key,
            bytes,
            rejections: 0,
            is_counted: false,
            round,
        }))
    }

    fn try_slot(
        &self,
        worker: &mut dyn Worker,
        account: &Account,
        slot: Slot,
        has_earlier: impl Fn(Key) -> bool,
    ) -> Result<Tried> {
        let inputs = &self.setup.inputs;
        let draft = match account.stream.draft(self, worker, slot.place, slot.step) {
            Err(why) if why.is::<Unmakeable>() => return Ok(Tried::Unmade(why)),
            draft => draft?,
        };
        let (key, origin) = (digest(&draft.input)?, &draft.origin);
        if self.tally.has_seen(key) || has_earlier(key) {
            return Ok(Tried::Repeated);
        } else if inputs.shape().is_none() {
            (inputs.vouch_for(worker, &draft.input)).with_context(|| format!("on {origin}"))?;
        } else if let Some(objection) = inputs.objection(worker, &draft.input)? {
            return Ok(Tried::Rejected(Rejection {
                inputs: 1,
                bytes: draft.input.len(),
                key: Some(key),
                words: format!("on {origin}, the validator {objection}"),
            }));
        }
        let demand = self.demand(account, &draft.input);
        self.judged(worker, draft, key, demand).map(Tried::Judged)
    }

    fn demand(&self, account: &Account, input: &Captured) -> Demand<'a> {
        let patience = match self.reach.patience() {
            // A size that the user asked for is given up only if there is no answer at it.
            _ if self.settings.sizes.is_some() => Duration::MAX,
            Some(patience) => patience,
            None if self.reach.needs_small_values || self.setup.inputs.shape().is_none() => {
                Duration::MAX
            }
            None => self.setup.variants[0].limits.time,
        };
        let (stage, mut longest) = (account.stream.stage(), account.longest_answerable);
        if stage == Stage::Hard {
            longest = longest.min(self.longest_answerable);
        }
        Demand::new(
            stage,
            (input.len() <= longest).then_some(patience),
            Start::Warm,
        )
    }

    /// Learns from one input of a stream. Returns its failure, if that stands.
    fn take(&mut self, account: &mut Account, tried: Tried) -> Result<Option<Failure>> {
        let Some(mut judged) = self.tally.sift(tried) else {
            account.charge(0, Duration::ZERO, false);
            return Ok(None);
        };
        self.examine(&mut judged)?;
        let (Judged { origin, bytes, .. }, round) = (&*judged, &judged.round);
        let is_sized = origin.technique == Technique::Random;
        let mut cpu = self.tally.work_of(round);
        if let Some(time) = round.answer_time.filter(|_| round.no_answer.is_none()) {
            self.reach.note_time(time);
            self.reach
                .note_answer(if is_sized { origin.recipe.size } else { 0 });
            cpu += time - self.reach.quickest();
        }
        match &round.no_answer {
            Some(why) if why.is_crash() => {
                self.reach
                    .note_crash(if is_sized { origin.recipe.size } else { 0 }, why);
            }
            Some(why) => {
                cpu += self.reach.patience().unwrap_or_default();
                match is_sized {
                    true => self.give_way(account.stream, origin, why)?,
                    false => account.longest_answerable = shorter_than(*bytes),
                }
            }
            None => {}
        }
        account.charge(*bytes, cpu, round.doubt.is_none());
        self.tally.count(&judged);
        Ok(judged.round.failure)
    }

    /// Takes back a failure that is not the solution's fault, and marks a doubtful input.
    pub fn examine(&self, judged: &mut Judged) -> Result<()> {
        let Judged {
            origin,
            stage,
            bytes,
            round,
            ..
        } = judged;
        if let Some(failure) = &round.failure {
            let patience = self
                .reach
                .patience()
                .unwrap_or(self.setup.variants[0].limits.time);
            round.doubt = (self.setup.engine.pool).alone(|worker| {
                self.setup
                    .assertion_of_reference(worker, failure, &self.hard, patience)
            })?;
            if let Some(overrun) = self.setup.overrun_of_reference(failure)? {
                round.doubt = Some(overrun.doubt(origin, *bytes));
                round.no_answer = Some(overrun);
            }
        } else if let Some(why) = round.no_answer.as_ref().filter(|why| why.is_crash()) {
            // A reference that crashes on a large input is most likely just not meant for it.
            round.doubt = (*stage == Stage::Small).then(|| why.doubt(origin, *bytes));
        }
        if round.doubt.is_some() {
            (round.failure, round.is_checked) = (None, false);
        }
        Ok(())
    }

    /// Lowers the size or the values, after a random input that was too much for the reference.
    fn give_way(&mut self, stream: Stream, origin: &Origin, why: &NoAnswer) -> Result<()> {
        let is_least = origin.recipe.size <= *streams::sizes(self).start();
        let may_be_values = why.kind == Lapse::RanOut
            && self.setup.inputs.shape().is_some()
            && !self.reach.needs_small_values
            && (is_least || is_surely_small(origin, 0));
        let is_values =
            may_be_values && (is_least || self.answers_with_small_values(stream, origin)?);
        if is_values {
            self.reach.needs_small_values = true;
        } else if !is_least {
            self.reach.note_beyond(origin.recipe.size, why);
        } else if self.reach.patience().is_none() {
            anyhow::bail!("on {origin}: {}", why.words);
        }
        Ok(())
    }

    fn answers_with_small_values(&self, stream: Stream, origin: &Origin) -> Result<bool> {
        let recipe = InputRecipe {
            style: Some(Style::Few),
            ..origin.recipe
        };
        let demand = Demand::new(stream.stage(), self.reach.patience(), Start::Warm);
        self.setup.engine.pool.alone(|worker| {
            let Ok(input) = self.setup.inputs.make(worker, recipe) else {
                return Ok(false);
            };
            Ok(self
                .setup
                .judge(worker, input, origin, demand)?
                .answer_time
                .is_some())
        })
    }

    pub fn tell_of_reach(&self) {
        if self.reach.needs_small_values {
            (self.setup.tell)(Event::ValuesLowered);
        }
        if let Some(size) = self.reach.ceiling {
            (self.setup.tell)(Event::SizeLowered {
                size: size.max(*streams::sizes(self).start()),
                fault: self.reach.fault.as_deref(),
            });
        }
    }
}

/// The longest input that is worth asking the reference about, after one of `bytes` was too much.
pub fn shorter_than(bytes: u64) -> u64 {
    match bytes > KIB {
        true => bytes / 8,
        false => bytes - bytes.div_ceil(4),
    }
}
