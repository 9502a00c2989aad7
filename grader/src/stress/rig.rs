//! Gives each of a task's programs its part in a stress test.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use crate::build::Program;
use crate::discover::cases;
use crate::pipeline::{Contestant, Entry, Manner, Pipeline};
use crate::plan::{Case, KIB, LimitSettings, MIB, Task, covers};
use crate::report::terminal::Console;
use crate::results::Verdict;

/// A reference is often a brute force, so it gets more room than the task gives.
const REFERENCE_TIME_FACTOR: u32 = 5;
const REFERENCE_MEMORY: u64 = 1024 * MIB;
/// The reference is checked on this many of the task's cases, of up to this size.
const VOUCHING_CASES: (usize, u64) = (5, KIB);

pub struct Rig<'a> {
    pub pipeline: &'a Pipeline<'a>,
    pub task: &'a Task,
    pub(super) generator: Arc<Program>,
    pub(super) validator: Option<Arc<Program>>,
    pub reference: Option<Contestant<'a>>,
    /// With no reference, the first of these that runs to its end gives the answer.
    pub(super) peers: Vec<&'a Contestant<'a>>,
    /// Those under test.
    pub variants: Vec<&'a Contestant<'a>>,
}

impl<'a> Rig<'a> {
    /// `chosen` names the variants to test. `entries` also holds those that may give the answer.
    pub fn new(
        pipeline: &'a Pipeline<'a>,
        task: &'a Task,
        entries: &'a [Entry<'a>],
        chosen: &[&str],
        console: &Console,
    ) -> Result<Self> {
        let generator = task.generator.as_ref().with_context(|| {
            format!(
                "stress needs a generator: set `generator` under [tasks.{}] in judge.toml to a \
                 program that is run as `gen SEED SIZE`",
                task.name
            )
        })?;
        let build = |source| pipeline.build_helper(source, console);
        let is_reference = |entry: &&Entry| task.reference.as_ref() == Some(&entry.solution.name);
        let is_chosen = |name: &str| chosen.contains(&name);

        let reference = entries.iter().find(is_reference).map(built).transpose()?;
        let variants = (entries.iter())
            .filter(|entry| is_chosen(&entry.solution.name) && !is_reference(entry))
            .filter(|entry| !is_meant_not_to_build(entry))
            .map(built)
            .collect::<Result<Vec<_>>>()?;
        ensure!(
            !variants.is_empty(),
            "there is no variant to stress but the reference; `grader new {}/NAME` adds one",
            task.name
        );

        let needs_peers = reference.is_none() && task.interactor.is_none();
        let mut peers: Vec<_> = (entries.iter())
            .filter(|entry| needs_peers && !may_be_wrong(entry))
            .filter_map(|entry| entry.contestant.as_ref())
            .collect();
        // Those under test come last, so that they are the ones held to an answer.
        peers.sort_by_key(|peer| is_chosen(&peer.solution.name));
        if needs_peers && peers.len() < 2 && task.checkers.is_empty() {
            console.notice(
                "with no reference and no second variant to trust, stress can find only crashes \
                 and broken limits",
            );
        }

        Ok(Self {
            pipeline,
            task,
            generator: build(generator)?,
            validator: task.validator.as_ref().map(build).transpose()?,
            reference: reference.map(|own| pipeline.with_limits(own, reference_limits(task))),
            peers,
            variants,
        })
    }

    /// A reference that fails the task's own small cases cannot convict anyone.
    pub fn vouch_for_reference(&self) -> Result<()> {
        let Some(reference) = &self.reference else {
            return Ok(());
        };
        let (most, largest) = VOUCHING_CASES;
        let folder = self.pipeline.project.cases_folder(&self.task.name);
        let known = cases::find(&folder, cases::Answers::Optional).unwrap_or_default();
        // The answers of saved cases came from a reference, so they prove nothing.
        let suits = |case: &&Case| {
            !covers("stress-*", &case.name)
                && case.answer.is_some()
                && (case.input.metadata()).is_ok_and(|file| file.len() <= largest)
        };
        for case in known.iter().filter(suits).take(most) {
            let attempt =
                reference.attempt(&mut self.pipeline.worker(), case, Manner::default())?;
            match attempt.finding.verdict {
                Verdict::Accepted => {}
                Verdict::WrongAnswer => bail!(
                    "the reference, {}, is itself wrong on case {}: {}",
                    reference.solution.name,
                    case.name,
                    attempt.finding.message.unwrap_or_default()
                ),
                // A short input may still be beyond a brute force.
                _ => break,
            }
        }
        Ok(())
    }
}

fn reference_limits(task: &Task) -> LimitSettings {
    let own = task.limits.resolve(1.0);
    LimitSettings {
        time: Some(own.time * REFERENCE_TIME_FACTOR),
        memory: Some(own.memory.max(REFERENCE_MEMORY)),
        output: task.limits.output,
        ..LimitSettings::default()
    }
}

fn built<'a, 'b>(entry: &'a Entry<'b>) -> Result<&'a Contestant<'b>> {
    entry.contestant.as_ref().with_context(|| {
        let complaint = entry.result.message.as_deref().unwrap_or_default();
        format!(
            "{} does not compile:\n{complaint}",
            entry.result.full_name()
        )
    })
}

fn is_meant_not_to_build(entry: &Entry) -> bool {
    entry.contestant.is_none() && entry.result.expected.contains(&entry.result.verdict)
}

fn may_be_wrong(entry: &Entry) -> bool {
    let mut rules = entry.solution.expectation.rules.iter();
    rules.all(|rule| rule.permitted.contains(&Verdict::WrongAnswer))
}
