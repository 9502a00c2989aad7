//! Gives each of a task's programs its part in a stress test.

use anyhow::{Result, bail, ensure};

use super::events::{Event, Listener};
use super::failure::Failure;
use super::origin::{Origin, Stage};
use crate::base::streams::Content;
use crate::base::terms::Verdict;
use crate::build::BuildKind;
use crate::engine::{Assignment, CaseRunner, Engine, Start};
use crate::model::plan::{Solution, Task};
use crate::tools::inputs::{FailedCase, Inputs, Standing};

pub struct StressSetup<'a> {
    pub engine: &'a Engine<'a>,
    pub task: &'a Task,
    pub tell: Listener<'a>,
    pub inputs: Inputs<'a>,
    pub reference: Option<CaseRunner<'a>>,
    /// With no reference, the first of these that runs to its end gives the answer.
    pub peers: Vec<CaseRunner<'a>>,
    /// The variants under test.
    pub variants: Vec<CaseRunner<'a>>,
}

impl<'a> StressSetup<'a> {
    pub fn new(
        engine: &'a Engine<'a>,
        task: &'a Task,
        is_narrow: bool,
        tell: Listener<'a>,
    ) -> Result<Self> {
        let inputs = Inputs::new(engine, task, is_narrow)?;
        let is_tested =
            |solution: &Solution| !solution.is_bystander && !task.is_reference(solution);
        let needs_peers =
            task.reference.is_none() && task.interactor().is_none() && !task.takes_any_answer();
        let is_peer = |solution: &Solution| needs_peers && !may_be_wrong(solution);
        let needed = Assignment::of_task(task).filter(|Assignment { solution, .. }| {
            is_tested(solution) || task.is_reference(solution) || is_peer(solution)
        });
        let targets = needed.flat_map(|assignment| match task.is_reference(assignment.solution) {
            true => assignment.targets(BuildKind::Plain),
            false => assignment.targets(engine.options.build),
        });
        engine.build_sources(targets.collect())?;

        let (mut reference, mut variants, mut peers) =
            (inputs.reference()?, Vec::new(), Vec::new());
        for solution in &task.solutions {
            if is_tested(solution) {
                variants.extend(built(engine, task, solution)?);
            }
            if is_peer(solution) {
                peers.extend(engine.runner(task, solution)?);
            }
        }
        ensure!(
            !variants.is_empty(),
            "there is no variant to stress but the reference; `grader new {}/NAME` adds one",
            task.name
        );
        if let Some(reference) = &reference {
            inputs.vouch_for_reference(reference)?;
        }
        let mut peers = trusted(engine, &inputs, peers, tell)?;
        // The variants under test come last, so that another peer gives the answer and they are
        // held to it.
        peers.sort_by_key(|peer| !peer.solution.is_bystander);
        for runner in variants.iter_mut().chain(&mut reference).chain(&mut peers) {
            engine.warm_up(runner, Start::Warm)?;
        }
        Ok(Self {
            engine,
            task,
            tell,
            inputs,
            reference,
            peers,
            variants,
        })
    }

    /// Whether anything can tell that an answer is wrong.
    pub fn checks_answers(&self) -> bool {
        self.has_opponent() || self.task.helpers().next().is_some()
    }

    /// Whether some variant is held to the answers of another program.
    pub fn has_opponent(&self) -> bool {
        let is_another = |peer: &CaseRunner| {
            (self.variants.iter()).any(|variant| variant.solution.name != peer.solution.name)
        };
        self.reference.is_some() || self.peers.iter().any(is_another)
    }

    pub fn failed_case(&self) -> Result<Option<Failure>> {
        for (variant, runner) in self.variants.iter().enumerate() {
            if let Some(FailedCase { case, attempt }) =
                self.inputs
                    .failed_case(runner, self.reference.as_ref(), |_| true)?
            {
                let text = Content::file(&case.input).text_if(true).head(usize::MAX)?;
                return Ok(Some(Failure {
                    origin: Origin::of_case(&case.name),
                    stage: Stage::Case,
                    is_edited: false,
                    input: self.inputs.captured(&text)?,
                    answer: None,
                    variant,
                    attempt,
                }));
            }
        }
        Ok(None)
    }

    /// A sanitized build for each variant of which that would tell more, by the variant's index.
    pub fn sanitized_variants(&self) -> Result<Vec<(usize, CaseRunner<'a>)>> {
        let Self { engine, task, .. } = *self;
        let solutions = self
            .variants
            .iter()
            .map(|variant| variant.solution)
            .enumerate();
        let lacks_checks = !engine.options.build.has_checks();
        let solutions = Vec::from_iter(
            solutions.filter(|(_, solution)| lacks_checks && self.inputs.has_sanitizers(solution)),
        );
        let target = |&(_, solution): &(usize, _)| {
            crate::build::Target::solution(solution, BuildKind::Sanitized)
        };
        engine.build_sources(solutions.iter().map(target).collect())?;
        let mut runners = Vec::new();
        for (index, solution) in solutions {
            match engine.custom_runner(task, solution, task.limits, BuildKind::Sanitized)? {
                Ok(runner) => runners.push((index, runner)),
                // The rest of the search stands, even on a machine that has no sanitizers.
                Err(not_run) => (self.tell)(Event::NoSanitizers(&does_not_compile(
                    task,
                    solution,
                    &not_run.why,
                ))),
            }
        }
        Ok(runners)
    }
}

/// Drops each bystander that fails the task's cases. A variant under test is judged on them anyway.
fn trusted<'a>(
    engine: &Engine,
    inputs: &Inputs,
    peers: Vec<CaseRunner<'a>>,
    tell: Listener,
) -> Result<Vec<CaseRunner<'a>>> {
    let standings = engine
        .pool
        .map(&peers, |worker, peer| match peer.solution.is_bystander {
            true => inputs.standing(worker, peer),
            false => Ok(Standing::Trusted),
        })?;
    let mut trusted = Vec::new();
    for (peer, standing) in peers.into_iter().zip(standings) {
        let name = &peer.solution.name;
        match standing {
            Standing::Trusted => trusted.push(peer),
            Standing::Untried => tell(Event::OpponentDropped {
                name,
                fault: "finished none of the task's cases",
            }),
            Standing::Faulty(fault) => tell(Event::OpponentDropped {
                name,
                fault: &fault,
            }),
        }
    }
    Ok(trusted)
}

/// `None` is a variant that is meant not to compile.
fn built<'a>(
    engine: &'a Engine,
    task: &'a Task,
    solution: &'a Solution,
) -> Result<Option<CaseRunner<'a>>> {
    let is_meant = |verdict| solution.expectation.verdicts().contains(&verdict);
    match engine.runner(task, solution)? {
        Ok(runner) => Ok(Some(runner)),
        Err(not_run) if is_meant(not_run.verdict) => Ok(None),
        Err(not_run) => bail!(does_not_compile(task, solution, &not_run.why)),
    }
}

fn does_not_compile(task: &Task, solution: &Solution, why: &str) -> String {
    format!("{}/{} does not compile:\n{why}", task.name, solution.name)
}

fn may_be_wrong(solution: &Solution) -> bool {
    let mut rules = solution.expectation.rules.iter();
    rules.all(|rule| rule.permitted.contains(&Verdict::WrongAnswer))
}
