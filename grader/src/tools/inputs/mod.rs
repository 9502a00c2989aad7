//! Makes a task's inputs, from its shape or its generator, gets their answers, and keeps them as cases.

mod answer;
mod programs;
mod saving;
mod validation;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use crate::base::streams::{Captured, Content};
use crate::base::terms::{LimitSettings, MIB};
use crate::build::{BuildKind, Program, Target};
use crate::engine::{CaseRunner, Engine, NotRun};
use crate::model::plan::Task;
use crate::os::Worker;
use crate::shape::{InputRecipe, LARGEST_INPUT, Lengths, Shape, Style};
use crate::store::Key;
pub use answer::Answer;
pub use programs::{ending, said};
pub use validation::validate;

/// A reference is often a brute force, so it gets more room than the task gives.
const REFERENCE_TIME_FACTOR: u32 = 5;
const REFERENCE_MEMORY: u64 = 1024 * MIB;
/// Larger cases would take seconds to check, and smaller ones show a mistyped shape as well.
const MOST_BYTES_CHECKED: u64 = 32 * MIB;
/// Up to this size, an input is cheap enough to draw many times for a validator.
const SMALL_SIZE: u64 = 1000;
/// Sets the seeds of further tries far from those of other inputs.
const SEED_STEP: u64 = 1 << 40;

pub struct Inputs<'a> {
    engine: &'a Engine<'a>,
    task: &'a Task,
    maker: Maker<'a>,
    validator: Option<Arc<Program>>,
    spill_folder: PathBuf,
}

enum Maker<'a> {
    Shape(&'a Shape),
    Generator(Arc<Program>),
}

#[derive(Debug, derive_more::Display)]
#[display(
    "the validator rejects all {tries} inputs that the shape gave for {origin}: it {objection}"
)]
pub struct AllRejected {
    tries: u64,
    origin: InputRecipe,
    objection: String,
}

impl std::error::Error for AllRejected {}

impl<'a> Inputs<'a> {
    pub fn new(engine: &'a Engine<'a>, task: &'a Task) -> Result<Self> {
        if let Some(shape) = &task.shape {
            check_cases(shape, task)?;
        }
        let build = |source| engine.helper_program(&Target::helper(source, &[]));
        let maker = match (&task.generator, &task.shape) {
            (Some(generator), _) => Maker::Generator(build(generator)?),
            (None, Some(shape)) => Maker::Shape(shape),
            (None, None) => bail!(
                "{} needs a generator or a shape: pass one such as --input 'n: 1..1e5; a[n]: 1..1e9', \
                 or --gen with a program that is run as `gen SEED SIZE`; judge.toml has the keys \
                 `input` and `generator`",
                task.name
            ),
        };
        Ok(Self {
            engine,
            task,
            maker,
            validator: task.validator.as_ref().map(build).transpose()?,
            spill_folder: engine.builder.workspace.new_folder()?,
        })
    }

    /// The shape, if it is what makes the inputs.
    pub fn shape(&self) -> Option<&'a Shape> {
        match self.maker {
            Maker::Shape(shape) => Some(shape),
            Maker::Generator(_) => None,
        }
    }

    pub fn sizes(&self) -> Option<std::ops::RangeInclusive<u64>> {
        self.shape()?.sizes()
    }

    /// A generator is always given a size, but a shape may have none.
    pub fn has_size(&self) -> bool {
        self.shape().is_none_or(|shape| shape.sizes().is_some())
    }

    pub fn has_validator(&self) -> bool {
        self.validator.is_some()
    }

    /// A valid input. Past the shape's bound, the validator is not asked.
    pub fn make(&self, worker: &mut dyn Worker, origin: InputRecipe) -> Result<Captured> {
        let Maker::Shape(shape) = self.maker else {
            let input = self.generate(worker, origin)?;
            return self
                .vouch_for(worker, &input)
                .with_context(|| format!("on {origin}"))
                .map(|()| input);
        };
        let is_past = shape
            .sizes()
            .is_some_and(|sizes| origin.size > *sizes.end());
        // Random lengths need few tries, since any other input can stand in. So does a style, which
        // mostly gives the same input again.
        let tries = match origin.style {
            _ if origin.lengths == Lengths::Random => 30,
            None | Some(Style::Uniform | Style::Full) if origin.size <= SMALL_SIZE => 200,
            None | Some(Style::Uniform | Style::Full) => 20,
            Some(_) => 3,
        };
        let mut objection = String::new();
        for seed in (0..tries).map(|step| origin.seed.wrapping_add(step * SEED_STEP)) {
            let input = self.captured(&shape.generate(InputRecipe { seed, ..origin })?)?;
            match if is_past {
                None
            } else {
                self.objection(worker, &input)?
            } {
                None => return Ok(input),
                Some(words) => objection = words,
            }
        }
        Err(AllRejected {
            tries,
            origin,
            objection,
        }
        .into())
    }

    /// What a generator made must be valid.
    pub fn vouch_for(&self, worker: &mut dyn Worker, input: &Captured) -> Result<()> {
        if let Some(shape) = &self.task.shape {
            let fitted = shape.read(input.content().text_if(true).head(LARGEST_INPUT)?);
            fitted.context(
                "the generator's input does not fit the shape, so one of the two is wrong",
            )?;
        }
        match self.objection(worker, input)? {
            None => Ok(()),
            Some(objection) => bail!(
                "the validator rejects the generator's input, so one of the two is wrong: it {objection}"
            ),
        }
    }

    pub fn captured(&self, text: &[u8]) -> Result<Captured> {
        let mut input = Captured::new(&self.spill_folder);
        input.push(text)?;
        Ok(input)
    }

    pub fn reference(&self) -> Result<Option<CaseRunner<'a>>> {
        self.reference_in(self.engine.options.build)
    }

    pub fn reference_in(&self, build: BuildKind) -> Result<Option<CaseRunner<'a>>> {
        let task = self.task;
        let Some(solution) = task
            .solutions
            .iter()
            .find(|solution| task.is_reference(solution))
        else {
            return Ok(None);
        };
        let of_task = task.limits.resolve(1.0);
        let limits = LimitSettings {
            time: Some(of_task.time * REFERENCE_TIME_FACTOR),
            memory: Some(of_task.memory.max(REFERENCE_MEMORY)),
            output: task.limits.output,
            ..LimitSettings::default()
        };
        match self.engine.custom_runner(task, solution, limits, build)? {
            Ok(runner) => Ok(Some(runner)),
            Err(NotRun { why, .. }) => {
                bail!("{}/{} does not compile:\n{why}", task.name, solution.name)
            }
        }
    }
}

fn check_cases(shape: &Shape, task: &Task) -> Result<()> {
    let size = |path: &PathBuf| path.metadata().map_or(0, |file| file.len());
    let mut cases = Vec::from_iter(&task.cases);
    cases.sort_by_cached_key(|case| size(&case.input));
    let mut total = 0;
    for case in cases {
        total += size(&case.input);
        if total > MOST_BYTES_CHECKED {
            break;
        }
        let text = Content::file(&case.input).text_if(true).head(usize::MAX)?;
        shape.read(text).with_context(|| {
            format!(
                "case {} does not fit the shape, which may be mistyped",
                case.name
            )
        })?;
    }
    Ok(())
}

pub fn digest(input: &Captured) -> Result<Key> {
    Ok(Key::of_contents([input.content()])?)
}
