//! One input, from the generator to a verdict for each variant.

use std::sync::Arc;

use anyhow::{Result, bail};

use crate::build::Program;
use crate::judge::helper_fault;
use crate::pipeline::{Attempt, Contestant, Manner, Pipeline, helper_limits};
use crate::plan::{Case, LimitSettings};
use crate::results::Verdict;
use crate::run::{Captured, Execution, Job, Status, Worker};
use crate::sys;

/// The generator's SEED and SIZE.
pub type Origin = (u64, u64);

pub struct Rig<'a> {
    pub pipeline: &'a Pipeline<'a>,
    pub generator: Arc<Program>,
    pub validator: Option<Arc<Program>>,
    pub reference: Option<Contestant<'a>>,
    /// With no reference, the first of these that runs to its end gives the answer.
    pub peers: Vec<&'a Contestant<'a>>,
    pub variants: Vec<&'a Contestant<'a>>,
}

pub struct Failure {
    pub origin: Origin,
    /// It was edited after the generator made it.
    pub is_edited: bool,
    pub input: Captured,
    /// The answer, and the name of the variant that gave it.
    pub answer: Option<(Captured, String)>,
    /// An index into [`Rig::variants`].
    pub variant: usize,
    pub attempt: Attempt,
}

impl Rig<'_> {
    /// A valid input. Anything else is the generator's fault, or the validator's.
    pub fn generate(&self, worker: &mut Worker, (seed, size): Origin) -> Result<Captured> {
        let run = self.run_helper(worker, &self.generator, &[seed, size], None)?;
        if !run.succeeded() {
            bail!(
                "the generator {} on seed {seed}, size {size}{}",
                mishap(&run),
                said(&run)
            );
        }
        if let Some(complaint) = self.invalid(worker, &run.stdout)? {
            bail!(
                "the validator rejects the generator's input for seed {seed}, size {size}; one of the two is wrong: it {complaint}"
            );
        }
        Ok(run.stdout)
    }

    /// How the validator rejected the input, if it did.
    pub fn invalid(&self, worker: &mut Worker, input: &Captured) -> Result<Option<String>> {
        let Some(validator) = &self.validator else {
            return Ok(None);
        };
        let run = self.run_helper(
            worker,
            validator,
            &[],
            Some(&sys::sealed_copy(input.reader())?),
        )?;
        let is_valid = matches!(run.status, Status::Exited(0 | 42)) && run.stopped.is_none();
        Ok((!is_valid).then(|| mishap(&run) + &said(&run)))
    }

    /// Finds a variant that fails in a way that is not expected of it. With `like`, looks only for
    /// that same failure.
    pub fn judge(
        &self,
        worker: &mut Worker,
        mut input: Captured,
        origin: Origin,
        like: Option<&Failure>,
    ) -> Result<Option<Failure>> {
        let mut case = Case {
            name: "stress".to_owned(),
            input: input.path()?.to_owned(),
            ..Case::default()
        };
        let mut answer = self.answer(worker, &case, origin)?;
        case.answer = answer
            .as_mut()
            .map(|(output, _)| output.path().map(Into::into))
            .transpose()?;
        for (index, variant) in self
            .variants
            .iter()
            .enumerate()
            .filter(|(index, _)| like.is_none_or(|like| like.variant == *index))
        {
            let gave_answer = answer
                .as_ref()
                .is_some_and(|(_, name)| *name == variant.solution.name);
            if gave_answer && variant.referees.checkers.is_empty() {
                continue;
            }
            let attempt = variant.attempt(worker, &case, Manner::default())?;
            let result = attempt.result(&case, 1);
            if result.verdict == Verdict::JudgeError {
                bail!(
                    "JE on seed {}, size {}: {}",
                    origin.0,
                    origin.1,
                    result.message.unwrap_or_default()
                );
            }
            let is_alike = |like: &Failure| {
                (like.attempt.finding.verdict, like.attempt.finding.reason)
                    == (result.verdict, result.reason)
            };
            if variant.solution.expectation.forbids(&result) && like.is_none_or(is_alike) {
                return Ok(Some(Failure {
                    origin,
                    is_edited: false,
                    input,
                    answer,
                    variant: index,
                    attempt,
                }));
            }
        }
        Ok(None)
    }

    fn answer(
        &self,
        worker: &mut Worker,
        case: &Case,
        (seed, size): Origin,
    ) -> Result<Option<(Captured, String)>> {
        for source in self.reference.iter().chain(self.peers.iter().copied()) {
            let attempt = source.perform(worker, case, Manner::default())?;
            let (name, finding) = (&source.solution.name, &attempt.finding);
            if finding.verdict == Verdict::Accepted {
                return Ok(Some((attempt.run.stdout, name.clone())));
            } else if self.reference.is_some() {
                let remedy = if finding.verdict == Verdict::TimeLimit {
                    "; a smaller --size may suit it"
                } else {
                    ""
                };
                let message = finding.message.as_deref().unwrap_or_default();
                bail!(
                    "the reference, {name}, got {} on seed {seed}, size {size}: {message}{remedy}{}",
                    finding.verdict,
                    said(&attempt.run)
                );
            }
        }
        Ok(None)
    }

    fn run_helper(
        &self,
        worker: &mut Worker,
        program: &Program,
        numbers: &[u64],
        stdin: Option<&std::fs::File>,
    ) -> Result<Execution> {
        let limits = helper_limits(LimitSettings::default(), self.pipeline.options.time_scale);
        let mut args = program.args(&limits);
        args.extend(numbers.iter().map(|number| number.to_string().into()));
        worker.helper.prepare(None)?;
        worker.helper.run(&Job {
            env: &program.env,
            stdin,
            ..Job::new(args, limits)
        })
    }
}

fn mishap(run: &Execution) -> String {
    match (helper_fault(run), run.status) {
        (None, Status::Exited(code)) => format!("exited with code {code}"),
        (fault, _) => fault.unwrap_or_default(),
    }
}

fn said(run: &Execution) -> String {
    if run.stderr.len() == 0 {
        String::new()
    } else {
        format!("\n{}", run.stderr.last_lines(10))
    }
}
