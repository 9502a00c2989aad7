//! Holds a run to an earlier one, and measures again before it blames the code.

mod gate;
mod objective;
mod only_new;

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};

use crate::build::BuildKind;
use crate::engine::{Assignment, CaseRunner, Engine, milliseconds};
use crate::model::plan::Plan;
use crate::model::results::{self, Change, Report, SolutionResult};
use crate::os;
use crate::problem::config::Thresholds;
use gate::Gate;

/// Noise only ever adds time, so the best of several runs is what the code costs. On a shared
/// machine a slow spell lasts for seconds, and the runs must outlast it.
const LEAST_RUNS: u32 = 6;
const LEAST_SPAN: Duration = Duration::from_secs(10);
/// Each pause is this much longer than the last.
const PAUSE_STEP: Duration = Duration::from_millis(50);

pub struct Baseline(Report);

impl Baseline {
    /// Refuses an incomplete result, since all that it lacks would pass as new.
    pub fn load(path: &Path, needs_all_cases: bool) -> Result<Self> {
        let (report, file) = (results::load(path)?, path.display());
        ensure!(
            report.complete && !report.interrupted,
            "{file} is from a run that stopped early; a baseline must be a complete result"
        );
        ensure!(
            report.shard.is_none_or(|shard| shard.count == 1),
            "{file} is one shard; merge them all with `grader report --json`, and use that as the baseline"
        );
        ensure!(
            report.all_cases || !needs_all_cases,
            "{file} is from a run with --case; pass the same here, or make a baseline of all cases"
        );
        Ok(Self(report))
    }

    /// A build with checks costs several times as much, which would hide a regression or invent one.
    pub fn check_build(&self, build: BuildKind) -> Result<()> {
        let flag =
            (self.0.flags.iter()).find(|flag| ["--sanitize", "--debug"].contains(&flag.as_str()));
        match (flag, build.has_checks()) {
            (Some(flag), false) => {
                bail!("the baseline is from a run with {flag}; pass the same here")
            }
            (None, true) => {
                bail!("the baseline is from an ordinary build, so leave out --sanitize and --debug")
            }
            _ => Ok(()),
        }
    }

    /// A forgotten `--score` would let any score pass.
    pub fn check_goals(&self, plan: &Plan) -> Result<()> {
        let had_flag = self.0.flags.iter().any(|flag| flag.starts_with("--score"));
        for task in plan.tasks.iter().filter(|_| had_flag) {
            let old = self.0.solutions.iter().find(|old| old.task == task.name);
            if let Some(goal) = old
                .and_then(|old| old.goal)
                .filter(|&goal| task.goal != Some(goal))
            {
                bail!("the baseline is from a run with --score {goal}; pass the same here");
            }
        }
        Ok(())
    }

    /// What a reader should know about the comparison as a whole.
    pub fn notices(&self, counts_instructions: bool) -> Vec<String> {
        let mut cases = self.0.solutions.iter().flat_map(|solution| &solution.cases);
        let has_counts = cases.any(|case| case.instructions.is_some());
        let counts = match (has_counts, counts_instructions) {
            (false, true) => Some("the baseline has no instruction counts to compare with"),
            (true, false) => {
                Some("the baseline has instruction counts; `--instructions` compares them")
            }
            _ => None,
        };
        let times = (!self.is_from_this_cpu())
            .then_some("the baseline is from another processor, so times are not compared");
        times.into_iter().chain(counts).map(str::to_owned).collect()
    }

    /// The baseline's solutions and cases that are not in the report.
    pub fn departures(&self, report: &Report) -> Vec<Change> {
        let present = Counterparts::new(report);
        let mut changes = Vec::new();
        for old in &self.0.solutions {
            let gone = |case: Option<&String>| Change {
                solution: old.full_name(),
                case: case.cloned(),
                regression: false,
                message: "no longer there".to_owned(),
            };
            let Some(new) = present.of(old) else {
                changes.push(gone(None));
                continue;
            };
            let kept: HashSet<_> = new.cases.iter().map(|case| &case.name).collect();
            let names = old.cases.iter().map(|case| &case.name);
            changes.extend(
                names
                    .filter(|name| !kept.contains(name))
                    .map(Some)
                    .map(gone),
            );
        }
        changes
    }

    pub fn changes(
        &self,
        engine: &Engine,
        thresholds: Thresholds,
        report: &Report,
    ) -> Result<Vec<Change>> {
        let (gate, old) = (self.gate(thresholds), Counterparts::new(&self.0));
        let review = |new: &SolutionResult| gate.differences(old.of(new), new);

        let mut best = report.solutions.clone();
        let mut found: Vec<_> = best.iter().map(review).collect();
        let start = Instant::now();
        for run in (0..).take_while(|&run| run < LEAST_RUNS || start.elapsed() < LEAST_SPAN) {
            if found.iter().all(|found| found.suspects.is_empty()) {
                break;
            }
            engine.pool.cancel.pause(PAUSE_STEP * run)?;
            for (best, found) in best.iter_mut().zip(&mut found) {
                if !found.suspects.is_empty() {
                    measure_again(engine, &found.suspects, best)?;
                    *found = review(best);
                }
            }
        }
        for (new, found) in report.solutions.iter().zip(&mut found) {
            if let Some(old) = old.of(new).filter(|old| old.goal.or(new.goal).is_some()) {
                let runner = runner_of(engine, new)?.filter(|_| !gate.is_same_build(old, new));
                (found.changes).extend(objective::change(engine, runner.as_ref(), old, new)?);
            }
        }
        Ok(found.into_iter().flat_map(|found| found.changes).collect())
    }

    fn gate(&self, thresholds: Thresholds) -> Gate {
        Gate {
            thresholds,
            compares_time: self.is_from_this_cpu(),
            compares_builds: self.0.grader_version == env!("CARGO_PKG_VERSION"),
            clock_step_ms: milliseconds(os::CPU_TIME_STEP),
        }
    }

    fn is_from_this_cpu(&self) -> bool {
        self.0.machine.cpu == os::cpu_model()
    }
}

/// Finds a solution's counterpart in another report. A stored result may call a task by a shorter
/// name, so a loose source is known by its path too.
struct Counterparts<'a> {
    by_name: HashMap<String, &'a SolutionResult>,
    by_source: HashMap<&'a str, &'a SolutionResult>,
}

impl<'a> Counterparts<'a> {
    fn new(report: &'a Report) -> Self {
        let all = || report.solutions.iter();
        let loose = all().filter(|solution| solution.filter.is_some());
        Self {
            by_name: all()
                .map(|solution| (solution.full_name(), solution))
                .collect(),
            by_source: loose
                .map(|solution| (&*solution.source, solution))
                .collect(),
        }
    }

    fn of(&self, solution: &SolutionResult) -> Option<&'a SolutionResult> {
        let by_source = || self.by_source.get(&*solution.source);
        self.by_name
            .get(&solution.full_name())
            .or_else(by_source)
            .copied()
    }
}

fn runner_of<'a>(engine: &'a Engine, result: &SolutionResult) -> Result<Option<CaseRunner<'a>>> {
    let tasks = (engine.plan.tasks.iter()).filter(|task| task.name == result.task);
    let assignment = (tasks.flat_map(Assignment::of_task))
        .find(|assignment| assignment.solution.name == result.name);
    let Assignment { task, solution, .. } =
        assignment.expect("a result is of a solution in the plan");
    Ok(engine.runner(task, solution)?.ok())
}

/// Runs the cases with these numbers one at a time, and keeps the lower figures.
fn measure_again(engine: &Engine, numbers: &[usize], best: &mut SolutionResult) -> Result<()> {
    let Some(runner) = runner_of(engine, best)? else {
        return Ok(());
    };
    for result in (best.cases.iter_mut()).filter(|case| numbers.binary_search(&case.number).is_ok())
    {
        let case = (&runner.task.cases[result.number - 1]).into();
        (engine.pool).alone(|worker| runner.measure_again(worker, case, result))?;
    }
    Ok(())
}
