//! Gives each of a task's programs its part in a stress test.

use anyhow::{Result, bail, ensure};

use super::events::Listener;
use super::pace::Pace;
use crate::base::terms::{KIB, Verdict, covers};
use crate::build::BuildKind;
use crate::engine::{Assignment, CaseRunner, Engine, RunOverrides};
use crate::model::plan::{Case, Solution, Task};
use crate::tools::inputs::Inputs;

/// The reference is checked on this many of the task's cases, of up to this size.
const MOST_VOUCHING_CASES: usize = 5;
const LARGEST_VOUCHING_CASE: u64 = KIB;

#[derive(Debug, derive_more::Display)]
pub struct DoesNotCompile(String);

impl std::error::Error for DoesNotCompile {}

pub struct StressSetup<'a> {
    pub engine: &'a Engine<'a>,
    pub task: &'a Task,
    pub build: BuildKind,
    pub tell: Listener<'a>,
    pub inputs: Inputs<'a>,
    pub pace: Pace,
    pub reference: Option<CaseRunner<'a>>,
    /// With no reference, the first of these that runs to its end gives the answer.
    pub peers: Vec<CaseRunner<'a>>,
    /// The variants under test.
    pub variants: Vec<CaseRunner<'a>>,
}

impl<'a> StressSetup<'a> {
    /// `chosen` names the variants under test. The task's other variants may give answers.
    pub fn new(
        engine: &'a Engine<'a>,
        task: &'a Task,
        chosen: &[String],
        build: BuildKind,
        tell: Listener<'a>,
    ) -> Result<Self> {
        let inputs = Inputs::new(engine, task)?;

        let is_chosen = |solution: &Solution| chosen.contains(&solution.name);
        let needs_peers = task.reference.is_none() && task.interactor().is_none();
        let is_peer = |solution: &Solution| needs_peers && !may_be_wrong(solution);
        let needed = Assignment::of_task(task).filter(|Assignment { solution, .. }| {
            is_chosen(solution) || task.is_reference(solution) || is_peer(solution)
        });
        engine.build_sources(
            needed
                .flat_map(|assignment| assignment.targets(build))
                .collect(),
        )?;

        let (reference, mut variants, mut peers) =
            (inputs.reference_in(build)?, Vec::new(), Vec::new());
        for solution in &task.solutions {
            if is_chosen(solution) && !task.is_reference(solution) {
                variants.extend(built(engine, task, solution, build)?);
            }
            if is_peer(solution) {
                peers.extend(engine.custom_runner(task, solution, task.limits, build)?);
            }
        }
        ensure!(
            !variants.is_empty(),
            "there is no variant to stress but the reference; `grader new {}/NAME` adds one",
            task.name
        );

        // The variants under test come last, so that another peer gives the answer and they are
        // held to it.
        peers.sort_by_key(|peer| is_chosen(peer.solution));
        Ok(Self {
            engine,
            task,
            build,
            tell,
            inputs,
            pace: Pace::default(),
            reference,
            peers,
            variants,
        })
    }

    /// Whether anything can tell that an answer is wrong.
    pub fn checks_answers(&self) -> bool {
        self.reference.is_some() || self.peers.len() > 1 || self.task.helpers().next().is_some()
    }

    /// A reference that fails the task's own small cases cannot convict anyone.
    pub fn vouch_for_reference(&self) -> Result<()> {
        let Some(reference) = &self.reference else {
            return Ok(());
        };

        // The answers of saved cases came from a reference, so they prove nothing.
        let suits = |case: &&Case| {
            !["stress-*", "*_stress_*", "generated-*", "*_generated_*"]
                .iter()
                .any(|saved| covers(saved, &case.name))
                && case.answer.is_some()
                && (case.input.metadata()).is_ok_and(|file| file.len() <= LARGEST_VOUCHING_CASE)
        };
        for case in self
            .task
            .cases
            .iter()
            .filter(suits)
            .take(MOST_VOUCHING_CASES)
        {
            let attempt = (self.engine.pool)
                .alone(|worker| reference.attempt(worker, case.into(), RunOverrides::default()))?;
            match attempt.finding.verdict() {
                Verdict::Accepted => {}
                Verdict::WrongAnswer => bail!(
                    "the reference, {}, is itself wrong on case {}: {}",
                    reference.solution.name,
                    case.name,
                    attempt.finding
                ),
                // A short input may still be beyond a brute force.
                _ => break,
            }
        }
        Ok(())
    }
}

/// `None` is a variant that is meant not to compile.
fn built<'a>(
    engine: &'a Engine,
    task: &'a Task,
    solution: &'a Solution,
    build: BuildKind,
) -> Result<Option<CaseRunner<'a>>> {
    let is_meant = |verdict| solution.expectation.verdicts().contains(&verdict);
    match engine.custom_runner(task, solution, task.limits, build)? {
        Ok(runner) => Ok(Some(runner)),
        Err(not_run) if is_meant(not_run.verdict) => Ok(None),
        Err(not_run) => bail!(DoesNotCompile(format!(
            "{}/{} does not compile:\n{}",
            task.name, solution.name, not_run.why
        ))),
    }
}

fn may_be_wrong(solution: &Solution) -> bool {
    let mut rules = solution.expectation.rules.iter();
    rules.all(|rule| rule.permitted.contains(&Verdict::WrongAnswer))
}
