//! Times the correct variants of a task against each other, or ranks them by score.
//!
//! A round runs every variant on every case, and still checks the answers. The first round is a
//! warm-up. Rounds go on until the budget is spent or every ratio is known closely. Each interval
//! is for one pair of variants, with no correction for multiple comparisons.

mod scores;
mod startup;
mod statistics;

use std::time::{Duration, Instant};

use anyhow::Result;

use crate::base::terms::{ANSWERS, KIB, MIB, Verdict};
use crate::engine::{CaseRunner, Engine, RunOverrides};
use crate::model::plan::{Solution, Task};
use crate::model::results::{CaseResult, Note, SolutionResult, Timing};
use crate::os::{CPU_TIME_STEP, Execution, Worker};
pub use scores::rank_by_score;
pub use startup::is_mostly_startup;
pub use statistics::mean;
use statistics::{FEWEST_ROUNDS, Ratio};

/// With fewer rounds, an interval can be tight by luck.
const ROUNDS_BEFORE_STOPPING: usize = 20;
const LIFTED_MEMORY: u64 = 4096 * MIB;

struct TimedVariant<'a> {
    result: &'a mut SolutionResult,
    runner: CaseRunner<'a>,
    memory_lifted: bool,
    /// By case, then by round.
    case_ms: Vec<Vec<f64>>,
    round_ms: Vec<f64>,
    peak: u64,
    has_failed: bool,
}

/// `results` are those of the task's solutions. Variants that fail when timed get a note, and a wrong
/// answer or a crash also becomes the case's verdict.
pub fn time_variants(
    engine: &Engine,
    task: &Task,
    results: &mut [SolutionResult],
    budget: Duration,
    on_round: &dyn Fn(usize),
) -> Result<Vec<Timing>> {
    let (start, mut variants) = (Instant::now(), Vec::new());
    for (solution, result) in task.solutions.iter().zip(results) {
        variants.extend(TimedVariant::new(engine, task, solution, result)?);
    }
    let round_ms: f64 = variants
        .iter()
        .filter_map(|variant| variant.result.total_ms())
        .sum();
    // Judging has warmed everything up once already. When a round is long, the budget has no room
    // for a second warm-up.
    let mut is_warm = round_ms > budget.as_secs_f64() * 1000.0 / 10.0;
    while !variants.is_empty() {
        on_round(variants[0].round_ms.len() + 1);
        let round_start = Instant::now();
        (engine.pool).alone(|worker| time_round(worker, &mut variants, is_warm))?;
        is_warm = true;
        for failed in variants.extract_if(.., |variant| variant.has_failed) {
            engine.conclude(task, failed.result);
        }
        let rounds = variants.first().map_or(0, |variant| variant.round_ms.len());
        let is_spent = start.elapsed() + round_start.elapsed() > budget;
        let is_tight = || ranking(&variants).iter().all(|(_, ratio)| ratio.is_tight());
        if rounds >= FEWEST_ROUNDS && is_spent
            || rounds >= ROUNDS_BEFORE_STOPPING && rounds % 5 == 0 && is_tight()
        {
            break;
        }
    }
    Ok(timings(&variants))
}

impl<'a> TimedVariant<'a> {
    /// Only a variant that is right, or that fails for memory alone, is timed.
    fn new(
        engine: &'a Engine,
        task: &'a Task,
        solution: &'a Solution,
        result: &'a mut SolutionResult,
    ) -> Result<Option<Self>> {
        let verdicts = || result.cases.iter().map(|case| case.verdict);
        if !verdicts().all(|verdict| matches!(verdict, Verdict::Accepted | Verdict::MemoryLimit)) {
            return Ok(None);
        }
        let memory_lifted = verdicts().any(|verdict| verdict == Verdict::MemoryLimit);
        if result.language == ANSWERS {
            result.notes.push(Note::NothingToTime);
            return Ok(None);
        }
        let (usual, mut limits) = (task.limits.resolve(1.0), task.limits);
        if memory_lifted {
            limits.memory = Some(
                LIFTED_MEMORY
                    .min(engine.machine.memory / 2)
                    .max(usual.memory),
            );
        } else {
            // One slow moment must not put a narrow pass out of the ranking.
            (limits.time, limits.wall) = (Some(2 * usual.time), Some(2 * usual.wall));
        }
        Ok((engine
            .custom_runner(task, solution, limits, engine.options.build)?
            .ok())
        .map(|runner| Self {
            result,
            runner,
            memory_lifted,
            case_ms: vec![Vec::new(); task.cases.len()],
            round_ms: Vec::new(),
            peak: 0,
            has_failed: false,
        }))
    }
}

/// Runs every variant on every case, one at a time, in a new order for each case.
fn time_round(worker: &mut dyn Worker, variants: &mut [TimedVariant], counts: bool) -> Result<()> {
    let mut order: Vec<_> = (0..variants.len()).collect();
    let mut totals = vec![0.0; variants.len()];
    for (number, case) in variants[0].runner.task.cases.iter().enumerate() {
        order.retain(|&index| !variants[index].has_failed);
        fastrand::shuffle(&mut order);
        for &index in &order {
            let variant = &mut variants[index];
            let attempt = (variant.runner).attempt(worker, case.into(), RunOverrides::default())?;
            let verdict = attempt.finding.verdict();
            variant.has_failed = verdict != Verdict::Accepted;
            (variant.result.notes).extend(variant.has_failed.then(|| Note::FailedWhenTimed {
                verdict,
                case: case.name.clone(),
                memory_lifted: variant.memory_lifted,
            }));
            if matches!(verdict, Verdict::WrongAnswer | Verdict::RuntimeError)
                && !variant.memory_lifted
            {
                let judged = &mut variant.result.cases[number];
                *judged = CaseResult {
                    hash: judged.hash.clone(),
                    ..attempt.result(&case.name, judged.number)
                };
            }
            let time = exact_cpu_ms(&attempt.run, CPU_TIME_STEP);
            variant.case_ms[number].extend(counts.then_some(time));
            variant.peak = variant.peak.max(attempt.run.peak_memory);
            totals[index] += time;
        }
    }
    for (variant, total) in variants.iter_mut().zip(totals) {
        variant.round_ms.extend(counts.then_some(total));
    }
    Ok(())
}

/// Where CPU time is counted in steps, a short run is charged nothing or a whole step. The run had
/// the machine to itself, so its elapsed time tells where in that range the truth lies.
fn exact_cpu_ms(run: &Execution, step: Duration) -> f64 {
    let time = run.wall.clamp(run.cpu.saturating_sub(step), run.cpu + step);
    time.as_secs_f64() * 1000.0
}

/// The variants, fastest first, each with its time over the fastest one's.
fn ranking<'r, 'a>(variants: &'r [TimedVariant<'a>]) -> Vec<(&'r TimedVariant<'a>, Ratio)> {
    let series: Vec<&[f64]> = variants
        .iter()
        .map(|variant| &variant.round_ms[..])
        .collect();
    let fastest = statistics::fastest(&series);
    let ratios = series.iter().map(|times| Ratio::of(times, series[fastest]));
    let mut ranking: Vec<_> = variants.iter().zip(ratios).collect();
    // Near-ties need not be transitive, so sorting alone could put another variant ahead of the
    // fastest.
    if !ranking.is_empty() {
        ranking.swap(0, fastest);
        ranking[1..].sort_by(|a, b| a.1.value().total_cmp(&b.1.value()));
    }
    ranking
}

fn timings(variants: &[TimedVariant]) -> Vec<Timing> {
    let ranking = ranking(variants);
    let name = |variant: &TimedVariant| variant.result.name.clone();
    let timing = |(place, &(variant, ratio)): (usize, &(&TimedVariant, Ratio))| {
        let (ratio_low, ratio_high) = if place == 0 {
            (1.0, 1.0)
        } else {
            ratio.interval()
        };
        let mut ahead = ranking[..place].iter().map(|&(other, _)| other);
        let tie = ahead.find(|other| !Ratio::of(&variant.round_ms, &other.round_ms).is_distinct());
        Timing {
            name: name(variant),
            ratio: ratio.value().max(1.0),
            ratio_low,
            ratio_high: ratio_high.max(1.0),
            distinct: ratio.is_distinct(),
            tied_with: tie.map(name),
            median_ms: statistics::median(&variant.round_ms),
            memory_kb: variant.peak / KIB,
            memory_lifted: variant.memory_lifted,
            rounds: variant.round_ms.len(),
            case_ms: variant
                .case_ms
                .iter()
                .map(|times| statistics::median(times))
                .collect(),
        }
    };
    ranking.iter().enumerate().map(timing).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::os::fake::printing;

    #[test]
    fn a_ratio_is_true_where_cpu_time_is_counted_in_steps() {
        let step = Duration::from_micros(15_625);
        let mut rng = fastrand::Rng::with_seed(1);
        let mut rounds = |milliseconds| {
            let wall = Duration::from_millis(milliseconds);
            let time = |_| {
                let ticks = (wall.div_duration_f64(step) + rng.f64()) as u32;
                let run = Execution {
                    cpu: step * ticks,
                    wall,
                    ..printing("")
                };
                exact_cpu_ms(&run, step)
            };
            Vec::from_iter((0..20).map(time))
        };
        assert!((Ratio::of(&rounds(12), &rounds(4)).value() - 3.0).abs() < 1e-9);
    }

    #[test]
    fn elapsed_time_adds_at_most_one_step() {
        let sleeper = Execution {
            cpu: Duration::from_millis(2),
            wall: Duration::from_secs(1),
            ..printing("")
        };
        assert_eq!(exact_cpu_ms(&sleeper, Duration::ZERO), 2.0);
        assert_eq!(exact_cpu_ms(&sleeper, Duration::from_millis(14)), 16.0);
    }
}
