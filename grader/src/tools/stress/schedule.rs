//! Shares a search's time out among its streams.
//!
//! An input's cost is reckoned from its size, and from its time only when that is long. So the
//! order of the inputs does not depend on the machine or on the number of jobs, unless a program is slow.

use std::time::Duration;

use super::corpus::LONG_RUN;
use super::origin::Stage;
use super::streams::{Slot, Stream};
use crate::base::terms::KIB;

/// The search learns between batches of this many small inputs. There is time for only a few large
/// inputs, so each of those counts for several.
const BATCH: usize = 64;
const WEIGHT_OF_LARGE: usize = 8;
/// A stream gives this many small inputs at a time, so that slow ones run side by side.
const TURN: usize = 4;
/// A tiny input costs 1, and so does each of these.
const BYTES_IN_COST: u64 = 4 * KIB;
const TIME_IN_COST: Duration = Duration::from_millis(2);
/// A stream has run dry after this many useless inputs in a row, and more for each useful one.
const BARREN: u64 = 200;
const BARREN_PER_INPUT: u64 = 3;

pub struct Schedule {
    pub accounts: Vec<Account>,
}

/// What has come of one stream.
pub struct Account {
    pub stream: Stream,
    share: u64,
    /// How many inputs have been taken from it.
    steps: u64,
    cost: u64,
    useful: u64,
    barren: u64,
    /// The reference is not asked about an input of this stream with more bytes.
    pub longest_answerable: u64,
}

impl Schedule {
    pub fn new(streams: Vec<(Stream, u64)>) -> Self {
        let account = |(stream, share)| Account {
            stream,
            share,
            steps: 0,
            cost: 0,
            useful: 0,
            barren: 0,
            longest_answerable: u64::MAX,
        };
        let accounts = streams.into_iter().map(account).collect();
        Self { accounts }
    }

    /// Empty once every stream has run dry.
    pub fn next_batch(&self) -> Vec<Slot> {
        let (mut batch, mut planned) = (Vec::new(), vec![0; self.accounts.len()]);
        let mut weight = 0;
        while weight < BATCH {
            let open = self
                .accounts
                .iter()
                .enumerate()
                .filter(|(_, account)| !account.is_dry());
            let Some((place, account)) =
                open.min_by_key(|&(place, account)| account.load_after(planned[place]))
            else {
                break;
            };
            let is_small = account.stream.stage() == Stage::Small;
            let turn = if is_small { TURN } else { 1 };
            weight += if is_small { TURN } else { WEIGHT_OF_LARGE };
            let steps = account.steps + planned[place]..;
            batch.extend(steps.take(turn).map(|step| Slot { place, step }));
            planned[place] += turn as u64;
        }
        batch
    }
}

impl Account {
    /// `cpu` is what the programs took beyond their start.
    pub fn charge(&mut self, bytes: u64, cpu: Duration, is_useful: bool) {
        let of_time = (cpu.as_micros() / TIME_IN_COST.as_micros()) as u64;
        self.steps += 1;
        let of_work = (bytes / BYTES_IN_COST).max(if cpu < LONG_RUN { 0 } else { of_time });
        // Large inputs all take long, so their streams simply take turns.
        self.cost += self.stream.least_cost()
            + if self.stream.stage() == Stage::Small {
                of_work
            } else {
                0
            };
        self.useful += u64::from(is_useful);
        self.barren = if is_useful {
            0
        } else {
            self.barren + self.stream.least_cost()
        };
    }

    fn is_dry(&self) -> bool {
        self.barren >= BARREN + BARREN_PER_INPUT * self.useful
    }

    /// What the stream will have cost after more inputs, for its share.
    fn load_after(&self, more: u64) -> u64 {
        let expected = self
            .cost
            .checked_div(self.steps)
            .unwrap_or(self.stream.least_cost());
        (self.cost + more * expected) * 1000 / self.share
    }
}
