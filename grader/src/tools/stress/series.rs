//! Tries a series of inputs in parallel, and takes their rounds in order.

use std::collections::HashMap;
use std::sync::Mutex;

use anyhow::{Context, Result};

use super::failure::Failure;
use super::origin::{Origin, Stage};
use super::round::{Demand, Round};
use super::setup::StressSetup;
use crate::base::streams::Captured;
use crate::base::terms::{MIB, Verdict};
use crate::engine::Start;
use crate::os::{Worker, lock};
use crate::store::Key;
use crate::tools::inputs::{Lapse, stop_if};

/// A longer input would take too long to make more of.
const LONGEST_KEPT: u64 = 8 * MIB;

/// An input that has not been validated.
pub struct Draft {
    pub input: Captured,
    pub origin: Origin,
}

pub enum Tried {
    Judged(Box<Judged>),
    /// There was no new input.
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
    /// The input itself, if it is short enough for the corpus.
    pub text: Option<Vec<u8>>,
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

impl StressSetup<'_> {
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
        (self.engine.pool).in_order_confirmed(count, try_one, is_in_doubt, again, |_, tried| {
            let is_decisive = matches!(&tried, Tried::Judged(judged) if {
                let Round { failure, no_answer, .. } = &judged.round;
                failure.is_some() || no_answer.iter().any(|why| why.kind == Lapse::RanOut)
            });
            results.push(tried);
            stop_if(is_done() || is_decisive)
        })?;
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
        let text = (bytes <= LONGEST_KEPT && demand.stage != Stage::Sanitized)
            .then(|| input.content().head(usize::MAX))
            .transpose()?;
        let round = self.judge(worker, input, &origin, demand);
        let round = round.with_context(|| format!("on {origin}"))?;
        Ok(Box::new(Judged {
            origin,
            stage: demand.stage,
            key,
            bytes,
            text,
            rejections: 0,
            is_counted: false,
            round,
        }))
    }
}
