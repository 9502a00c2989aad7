//! Draws inputs from the streams, and learns from what comes of them.
//!
//! The search learns only between batches, and from rounds in their order. So it finds the same
//! failure with any number of jobs.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use super::Settings;
use super::corpus::Corpus;
use super::doubt::{Doubt, is_surely_small};
use super::events::Event;
use super::failure::Failure;
use super::origin::{Origin, Stage, Technique};
use super::reach::{Reach, shorter_than};
use super::round::Demand;
use super::schedule::{Account, Schedule};
use super::series::{Firsts, Judged, Rejection, Tried};
use super::setup::StressSetup;
use super::streams::{Drafter, Slot, Smallest};
use super::tally::Tally;
use crate::base::streams::Captured;
use crate::base::terms::{KIB, Verdict};
use crate::engine::Start;
use crate::os::Worker;
use crate::shape::{InputRecipe, Shape, Style};
use crate::store::Key;
use crate::tools::inputs::{Lapse, NoAnswer, Unmakeable, digest};

/// When a stretch of the search ends, if the whole search has not ended before.
#[derive(Clone, Copy, Default)]
pub struct Quota {
    /// How many small inputs will have run by then.
    pub inputs: Option<usize>,
    pub time: Option<Duration>,
}

pub struct Search<'a> {
    pub setup: &'a StressSetup<'a>,
    pub settings: &'a Settings,
    pub reach: Reach,
    pub tally: Tally,
    pub corpus: Corpus,
    pub smallest: Smallest<'a>,
    pub hard: Vec<Origin>,
    /// A large input with more bytes gets no answer. None does until the hard inputs have had theirs.
    pub longest_answerable: u64,
    pub slowest_hard_answer: Duration,
    /// The longest input on which the variants have agreed with an answer.
    longest_agreed: u64,
    /// The sanitizers found something in the reference on the input of a failure that stands.
    pub is_reference_suspect: bool,
    /// The time that has gone into the streams.
    pub spent: Duration,
}

impl Quota {
    pub fn of(time: Duration) -> Self {
        Self {
            inputs: None,
            time: Some(time),
        }
    }
}

impl<'a> Search<'a> {
    pub fn new(setup: &'a StressSetup<'a>, settings: &'a Settings) -> Result<Self> {
        Ok(Self {
            corpus: Corpus::new(setup)?,
            smallest: Smallest::of(setup.inputs.shape()),
            setup,
            settings,
            reach: Reach::default(),
            tally: Tally::new(setup),
            hard: Vec::new(),
            longest_answerable: 0,
            slowest_hard_answer: Duration::ZERO,
            longest_agreed: 0,
            is_reference_suspect: false,
            spent: Duration::ZERO,
        })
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
        let is_late = || deadline.is_some_and(|deadline| Instant::now() >= deadline);
        let mut failure = None;
        while failure.is_none() && self.tally.counts.small_inputs < most && !is_late() {
            let mut batch = schedule.next_batch();
            batch.truncate(most - self.tally.counts.small_inputs);
            if batch.is_empty() {
                self.tally.has_run_dry = true;
                break;
            }
            let inputs = self.tally.counts.inputs();
            (self.setup.tell)(Event::Searching { inputs });
            let firsts = Firsts::default();
            let account = |index: usize| &schedule.accounts[batch[index].place];
            let results = self.setup.try_series(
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

    fn drafter(&self) -> Drafter<'_, 'a> {
        Drafter {
            setup: self.setup,
            settings: self.settings,
            reach: &self.reach,
            corpus: &self.corpus,
            smallest: &self.smallest,
        }
    }

    fn try_slot(
        &self,
        worker: &mut dyn Worker,
        account: &Account,
        slot: Slot,
        has_earlier: impl Fn(Key) -> bool,
    ) -> Result<Tried> {
        let inputs = &self.setup.inputs;
        let draft = match self.drafter().draft(worker, account.stream, slot) {
            Err(why) if why.is::<Unmakeable>() => return Ok(Tried::Unmade(why)),
            draft => draft?,
        };
        let Some(draft) = draft else {
            return Ok(Tried::Repeated);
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
                words: format!("on {origin}, the validator rejects the input: {objection}"),
            }));
        }
        let demand = self.demand(account, &draft.input);
        self.setup
            .judged(worker, draft, key, demand)
            .map(Tried::Judged)
    }

    fn demand(&self, account: &Account, input: &Captured) -> Demand<'a> {
        let stage = account.stream.stage();
        let patience = match self.reach.patience() {
            // A size that the user asked for is given up only if there is no answer at it.
            _ if self.settings.sizes.is_some() => Duration::MAX,
            Some(patience) if stage == Stage::Hard => patience + self.slowest_hard_answer,
            Some(patience) => patience,
            None if self.reach.needs_small_values || self.setup.inputs.shape().is_none() => {
                Duration::MAX
            }
            None => self.setup.variants[0].limits.time,
        };
        let longest = match stage {
            Stage::Small => account.longest_answerable,
            _ => self.longest_answerable,
        };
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
        let work = self.tally.work_of(round);
        let mut cpu = work;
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
                let is_of_size = self.setup.inputs.shape().is_some_and(Shape::grows)
                    && !self.reach.needs_small_values;
                if is_sized {
                    self.give_way(origin, why)?;
                } else if judged.stage != Stage::Small {
                    self.longest_answerable = shorter_than(*bytes);
                } else if is_of_size && !origin.is_tiny && !origin.technique.is_derived() {
                    self.reach.note_beyond(origin.recipe.size, why);
                } else {
                    account.longest_answerable = shorter_than(*bytes);
                }
            }
            None => {}
        }
        account.charge(*bytes, cpu, round.doubt.is_none());
        self.tally.count(&judged);
        self.corpus.learn(&mut judged, work);
        Ok(judged.round.failure)
    }

    /// Takes back a failure that is not the solution's fault, and marks a doubtful input.
    pub fn examine(&mut self, judged: &mut Judged) -> Result<()> {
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
            if let Some(overrun) = self.overrun_of_reference(failure)? {
                round.doubt = Some(Doubt::of_reference(&overrun, origin, *bytes));
                round.no_answer = Some(overrun);
            }
        } else if let Some(why) = round.no_answer.as_ref().filter(|why| why.is_crash()) {
            // A reference that crashes on a large input is most likely just not meant for it.
            round.doubt =
                (*stage == Stage::Small).then(|| Doubt::of_reference(why, origin, *bytes));
        }
        if round.doubt.is_some() {
            (round.failure, round.is_checked) = (None, false);
        } else if round.failure.is_none() && round.answer_time.is_some() {
            self.longest_agreed = self.longest_agreed.max(*bytes);
        }
        Ok(())
    }

    /// A brute force that is past the size of its arrays often gives a wrong answer, and no crash.
    /// No other sanitizer finding takes a disagreement back, since the finding may be harmless.
    fn overrun_of_reference(&mut self, failure: &Failure) -> Result<Option<NoAnswer>> {
        let bytes = failure.input.len();
        if failure.verdict() != Verdict::WrongAnswer || is_surely_small(&failure.origin, bytes) {
            return Ok(None);
        }
        let Some(finding) = self
            .setup
            .inputs
            .finding_in_reference((&failure.input).into())?
        else {
            return Ok(None);
        };
        // The length of a short input depends more on its values than on its size.
        let is_of_size = finding.kind == Lapse::Overrun
            && self.longest_agreed < bytes.max(KIB)
            && !self.setup.inputs.reference_always_overruns()?;
        self.is_reference_suspect = !is_of_size;
        Ok(is_of_size.then_some(finding))
    }

    /// Lowers the size or the values, after a random input that was too much for the reference.
    fn give_way(&mut self, origin: &Origin, why: &NoAnswer) -> Result<()> {
        let is_least = origin.recipe.size <= *self.drafter().sizes().start();
        let may_be_values = why.kind == Lapse::RanOut
            && self.setup.inputs.shape().is_some()
            && !self.reach.needs_small_values
            && (is_least || origin.is_tiny);
        let is_values = may_be_values && (is_least || self.answers_with_small_values(origin)?);
        if is_values {
            self.reach.needs_small_values = true;
        } else if !is_least {
            self.reach.note_beyond(origin.recipe.size, why);
        } else if self.reach.patience().is_none() {
            bail!("on {origin}: {}", why.words);
        }
        Ok(())
    }

    fn answers_with_small_values(&self, origin: &Origin) -> Result<bool> {
        let recipe = InputRecipe {
            style: Some(Style::Few),
            ..origin.recipe
        };
        let demand = Demand::new(Stage::Small, self.reach.patience(), Start::Warm);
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
                size: size.max(*self.drafter().sizes().start()),
                fault: self.reach.fault.as_deref(),
            });
        }
    }
}
