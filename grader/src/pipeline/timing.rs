//! Times the correct variants of a task against each other.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::{Contestant, Entry, Manner, Pipeline};
use crate::judge::statistics::{self, FEWEST_ROUNDS, Ratio};
use crate::plan::{KIB, LimitSettings, MIB};
use crate::report::terminal::Console;
use crate::results::{NOT_RANKED, Timing, Verdict};

/// With fewer, an interval can be tight by luck.
const ROUNDS_BEFORE_STOPPING: usize = 20;
const LIFTED_MEMORY: u64 = 4096 * MIB;

struct Racer<'a> {
    entry: usize,
    contestant: Contestant<'a>,
    memory_lifted: bool,
    /// By case, then by round.
    case_ms: Vec<Vec<f64>>,
    round_ms: Vec<f64>,
    peak: u64,
    /// What put it out of the race.
    failure: Option<String>,
}

impl Pipeline<'_> {
    /// The entries must have been judged. Those that drop out get a note.
    pub fn time_variants(
        &self,
        entries: &mut [Entry],
        budget: Duration,
        console: &Console,
    ) -> Result<Vec<Timing>> {
        let start = Instant::now();
        let mut racers: Vec<_> = entries
            .iter()
            .enumerate()
            .filter_map(|(index, entry)| self.racer(index, entry))
            .collect();
        let round_ms: f64 = racers
            .iter()
            .filter_map(|racer| entries[racer.entry].result.total_ms())
            .sum();
        // Judging has warmed everything up once already, which must do when a round is long.
        let mut is_warm = round_ms > budget.as_secs_f64() * 1000.0 / 10.0;
        while !racers.is_empty() {
            let rounds = racers[0].round_ms.len();
            console.activity(&format!("Timing round {}", rounds + 1));
            let round_start = Instant::now();
            self.race_once(&mut racers, is_warm)?;
            is_warm = true;
            for racer in racers.extract_if(.., |racer| racer.failure.is_some()) {
                entries[racer.entry].result.notes.extend(racer.failure);
            }
            let rounds = racers.first().map_or(0, |racer| racer.round_ms.len());
            let is_spent = start.elapsed() + round_start.elapsed() > budget;
            let is_tight = || ranking(&racers).iter().all(|(_, ratio)| ratio.is_tight());
            if rounds >= FEWEST_ROUNDS && is_spent
                || rounds >= ROUNDS_BEFORE_STOPPING && rounds % 5 == 0 && is_tight()
            {
                break;
            }
        }
        console.end_activity();
        Ok(timings(&racers))
    }

    fn racer<'a>(&self, index: usize, entry: &Entry<'a>) -> Option<Racer<'a>> {
        let verdicts = || entry.result.cases.iter().map(|case| case.verdict);
        if !verdicts().all(|verdict| matches!(verdict, Verdict::Accepted | Verdict::MemoryLimit)) {
            return None;
        }
        let memory_lifted = verdicts().any(|verdict| verdict == Verdict::MemoryLimit);
        let own = entry.task.limits.resolve(1.0);
        let mut limits = entry.task.limits;
        if memory_lifted {
            let memory = LIFTED_MEMORY
                .min(crate::sys::total_memory() / 2)
                .max(own.memory);
            limits.memory = Some(memory);
        } else {
            // One slow moment must not put a narrow pass out of the race.
            limits = LimitSettings {
                time: Some(2 * own.time),
                wall: Some(2 * own.wall),
                ..limits
            };
        }
        Some(Racer {
            entry: index,
            contestant: self.with_limits(entry.contestant.as_ref()?, limits),
            memory_lifted,
            case_ms: vec![Vec::new(); entry.task.cases.len()],
            round_ms: Vec::new(),
            peak: 0,
            failure: None,
        })
    }

    /// Runs every variant on every case, one at a time, in a new order for each case.
    fn race_once(&self, racers: &mut [Racer], counts: bool) -> Result<()> {
        let mut worker = self.worker();
        let mut order: Vec<_> = (0..racers.len()).collect();
        let mut totals = vec![0.0; racers.len()];
        for (number, case) in racers[0].contestant.task.cases.iter().enumerate() {
            fastrand::shuffle(&mut order);
            for &index in &order {
                let racer = &mut racers[index];
                if racer.failure.is_some() {
                    continue;
                }
                let attempt = racer
                    .contestant
                    .attempt(&mut worker, case, Manner::default())?;
                if attempt.finding.verdict != Verdict::Accepted {
                    let lifted = if racer.memory_lifted {
                        " with the memory limit lifted"
                    } else {
                        ""
                    };
                    racer.failure = Some(format!(
                        "{NOT_RANKED}: {} on test {} when timed{lifted}",
                        attempt.finding.verdict, case.name
                    ));
                }
                let ms = attempt.run.cpu.as_nanos() as f64 / 1e6;
                racer.case_ms[number].extend(counts.then_some(ms));
                racer.peak = racer.peak.max(attempt.run.peak_memory);
                totals[index] += ms;
            }
        }
        racers
            .iter_mut()
            .zip(totals)
            .for_each(|(racer, total)| racer.round_ms.extend(counts.then_some(total)));
        Ok(())
    }
}

/// The racers, fastest first, each with its time over the fastest one's.
fn ranking<'r, 'a>(racers: &'r [Racer<'a>]) -> Vec<(&'r Racer<'a>, Ratio)> {
    let series: Vec<&[f64]> = racers.iter().map(|racer| &racer.round_ms[..]).collect();
    let fastest = statistics::fastest(&series);
    let ratios = series.iter().map(|times| Ratio::of(times, series[fastest]));
    let mut ranking: Vec<_> = racers.iter().zip(ratios).collect();
    // Near-ties need not be transitive, so sorting alone could put another ahead of the fastest.
    if !ranking.is_empty() {
        ranking.swap(0, fastest);
        ranking[1..].sort_by(|a, b| a.1.value().total_cmp(&b.1.value()));
    }
    ranking
}

fn timings(racers: &[Racer]) -> Vec<Timing> {
    let ranking = ranking(racers);
    let name = |racer: &Racer| racer.contestant.solution.name.clone();
    let timing = |(place, &(racer, ratio)): (usize, &(&Racer, Ratio))| {
        let (ratio_low, ratio_high) = if place == 0 {
            (1.0, 1.0)
        } else {
            ratio.interval()
        };
        let mut ahead = ranking[..place].iter().map(|&(other, _)| other);
        let tie = ahead.find(|other| !Ratio::of(&racer.round_ms, &other.round_ms).is_distinct());
        Timing {
            name: name(racer),
            ratio: ratio.value().max(1.0),
            ratio_low,
            ratio_high: ratio_high.max(1.0),
            distinct: ratio.is_distinct(),
            tied_with: tie.map(name),
            median_ms: statistics::median(&racer.round_ms),
            memory_kb: racer.peak / KIB,
            memory_lifted: racer.memory_lifted,
            rounds: racer.round_ms.len(),
            case_ms: racer
                .case_ms
                .iter()
                .map(|times| statistics::median(times))
                .collect(),
        }
    };
    ranking.iter().enumerate().map(timing).collect()
}
