//! Counts what was tried, and keeps the worst figures.

use std::collections::HashSet;
use std::time::Duration;

use serde::Serialize;

use super::origin::{Origin, Stage};
use super::round::{Figures, Round};
use super::series::{Judged, Tried};
use super::setup::StressSetup;
use crate::base::terms::{KIB, Limits};
use crate::shape::Style;
use crate::store::Key;

/// A generator that is exhausted before this many inputs is broken, unless fewer were asked for.
pub const FEWEST_INPUTS: usize = 20;
const NEAR_LIMIT: f64 = 0.25;

/// This is saved as JSON, so its fields keep their names. Each input is counted once.
#[derive(Clone, Default, Serialize)]
pub struct Counts {
    pub cases: usize,
    pub small_inputs: usize,
    pub small_inputs_checked: usize,
    pub hard_inputs: usize,
    pub hard_inputs_checked: usize,
    pub sanitized_inputs: usize,
    pub rejected_inputs: u64,
    pub doubtful_inputs: usize,
    pub largest_size: Option<u64>,
    pub largest_bytes: u64,
}

/// The most that one variant needed in an ordinary run.
#[derive(Clone, Serialize)]
pub struct Worst {
    pub variant: String,
    pub cpu_ms: Peak,
    pub memory_kb: Peak,
}

#[derive(Clone, Serialize)]
pub struct Peak {
    pub value: f64,
    pub limit: f64,
    pub origin: Origin,
}

#[derive(Default)]
pub struct Tally {
    pub counts: Counts,
    /// Every stream has stopped giving new inputs.
    pub has_run_dry: bool,
    pub first_doubt: Option<String>,
    pub fault_of_reference: Option<String>,
    repeats: usize,
    seen: HashSet<Key>,
    seen_hard: HashSet<Key>,
    /// Why an input could not be had: the longest that was rejected, or else any that was not made.
    pub obstacle: Option<(u64, String)>,
    pub variants: Vec<Record>,
}

/// What one variant has done so far.
pub struct Record {
    pub name: String,
    limits: Limits,
    worst: Option<Worst>,
    quickest: Duration,
    /// Up to two different outputs, of which `None` is the empty one.
    pub outputs: HashSet<Option<Key>>,
    /// An input that it ran on, and that can be made again.
    pub example: Option<Origin>,
}

impl Counts {
    pub fn inputs(&self) -> usize {
        self.small_inputs + self.hard_inputs
    }

    pub fn checked(&self) -> usize {
        self.small_inputs_checked + self.hard_inputs_checked
    }
}

impl Tally {
    pub fn new(setup: &StressSetup) -> Self {
        let records = setup.variants.iter().map(|variant| Record {
            name: variant.solution.name.clone(),
            limits: variant.limits,
            worst: None,
            quickest: Duration::MAX,
            outputs: HashSet::new(),
            example: None,
        });
        Self {
            counts: Counts {
                cases: setup.inputs.small_cases().len(),
                ..Counts::default()
            },
            variants: records.collect(),
            ..Self::default()
        }
    }

    pub fn has_seen(&self, key: Key) -> bool {
        self.seen.contains(&key)
    }

    /// A slow generator has no time to run dry, so its repeats count against it too.
    pub fn is_exhausted(&self) -> bool {
        self.has_run_dry || self.repeats > self.counts.inputs()
    }

    /// Counts an input that was not judged. A later input with the same content may have begun
    /// first, and then both were run, so this also drops what it has seen.
    pub fn sift(&mut self, tried: Tried) -> Option<Box<Judged>> {
        match tried {
            Tried::Judged(judged) if self.seen.insert(judged.key) => return Some(judged),
            Tried::Judged(_) | Tried::Repeated => self.repeats += 1,
            Tried::Rejected(rejection)
                if rejection.key.is_some_and(|key| !self.seen.insert(key)) => {}
            Tried::Rejected(rejection) => {
                self.counts.rejected_inputs += rejection.inputs;
                if self
                    .obstacle
                    .as_ref()
                    .is_none_or(|(bytes, _)| rejection.bytes > *bytes)
                {
                    self.obstacle = Some((rejection.bytes, rejection.words));
                }
            }
            Tried::Unmade(why) => _ = self.obstacle.get_or_insert((0, format!("{why:#}"))),
        }
        None
    }

    /// As [`Self::sift`], but a hard input that has been a small one is kept, since it still needs
    /// an ordinary run and the sanitizers.
    pub fn sift_hard(&mut self, tried: Tried) -> Option<Box<Judged>> {
        let Tried::Judged(mut judged) = tried else {
            return self.sift(tried);
        };
        judged.is_counted = !self.seen.insert(judged.key);
        self.seen_hard.insert(judged.key).then_some(judged)
    }

    /// The time that the variants took beyond their start.
    pub fn work_of(&self, round: &Round) -> Duration {
        let runs = round.runs.iter().zip(&self.variants);
        runs.map(|(run, record)| run.cpu.saturating_sub(record.quickest))
            .sum()
    }

    pub fn count(&mut self, judged: &Judged) {
        let Judged {
            origin,
            stage,
            bytes,
            round,
            ..
        } = judged;
        self.counts.rejected_inputs += judged.rejections;
        if round.doubt.is_some() {
            return self.count_doubt(judged);
        }
        let counts = &mut self.counts;
        let (inputs, checked) = match stage {
            Stage::Small => (&mut counts.small_inputs, &mut counts.small_inputs_checked),
            _ => (&mut counts.hard_inputs, &mut counts.hard_inputs_checked),
        };
        *inputs += usize::from(!judged.is_counted);
        *checked += usize::from(!judged.is_counted && round.is_checked);
        counts.largest_bytes = counts.largest_bytes.max(*bytes);
        // That style spends the size on the count of tests.
        if origin.recipe.has_size && origin.recipe.style != Some(Style::ManyTests) {
            counts.largest_size = counts.largest_size.max(Some(origin.recipe.size));
        }
        for (record, run) in self.variants.iter_mut().zip(&round.runs) {
            record.add(run, origin);
        }
    }

    /// For a hard input that has been counted unchecked.
    pub fn count_answer(&mut self, judged: &Judged) {
        self.counts.hard_inputs_checked += usize::from(judged.round.is_checked);
        if judged.round.no_answer.is_none() {
            self.count_doubt(judged);
        }
    }

    fn count_doubt(
        &mut self,
        Judged {
            origin,
            round,
            is_counted,
            ..
        }: &Judged,
    ) {
        if let Some(doubt) = round.doubt.as_ref().filter(|_| !is_counted) {
            let words = format!("on {origin}, {}", doubt.words);
            self.counts.doubtful_inputs += 1;
            if doubt.is_fault_of_reference {
                self.fault_of_reference.get_or_insert(words.clone());
            }
            self.first_doubt.get_or_insert(words);
        }
    }

    pub fn worst(&self) -> Vec<Worst> {
        self.variants
            .iter()
            .filter_map(|record| record.worst.clone())
            .collect()
    }

    /// Whether some run has come so near the time limit that a like input may break it.
    pub fn is_near_time_limit(&self) -> bool {
        (self.worst().iter()).any(|worst| worst.cpu_ms.value > NEAR_LIMIT * worst.cpu_ms.limit)
    }

    /// Whether each variant printed one and the same output for many inputs.
    pub fn has_one_output(&self) -> bool {
        self.counts.inputs() >= FEWEST_INPUTS
            && self.variants.iter().all(|record| record.outputs.len() == 1)
    }
}

impl Record {
    fn add(&mut self, run: &Figures, origin: &Origin) {
        self.quickest = self.quickest.min(run.cpu);
        self.outputs
            .extend(Some(run.output).filter(|_| run.has_passed && self.outputs.len() < 2));
        if origin.has_recipe() {
            self.example.get_or_insert_with(|| origin.clone());
        }
        if !run.is_ordinary {
            return;
        }
        let peak = |value, limit| Peak {
            value,
            limit,
            origin: origin.clone(),
        };
        let milliseconds = |time: Duration| time.as_secs_f64() * 1000.0;
        let latest = Worst {
            variant: self.name.clone(),
            cpu_ms: peak(milliseconds(run.cpu), milliseconds(self.limits.time)),
            memory_kb: peak((run.memory / KIB) as f64, (self.limits.memory / KIB) as f64),
        };
        let worst = self.worst.get_or_insert_with(|| latest.clone());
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
