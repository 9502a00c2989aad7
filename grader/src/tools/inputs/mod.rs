//! Makes a task's inputs, from its shape or its generator, gets their answers, and keeps them as cases.

mod answer;
mod brute_force;
mod cases;
mod hard;
mod lapse;
mod programs;
mod saving;
mod validation;
mod validators;

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use crate::base::streams::Captured;
use crate::base::terms::{LimitSettings, MIB};
use crate::build::{BuildKind, Program, Target};
use crate::engine::{CaseRunner, Engine, Event, NotRun};
use crate::model::plan::{Io, Task};
use crate::os::Worker;
use crate::shape::{InputRecipe, LARGEST_INPUT, Lengths, Shape, Style};
use crate::store::Key;
pub use answer::Answer;
pub use brute_force::with_brute_force;
pub use cases::{FailedCase, Standing};
pub use hard::hard_recipes;
pub use lapse::{Lapse, NoAnswer};
pub use programs::{ending, said};
pub use validation::validate;
use validators::Validators;

/// A reference is often a brute force, so it gets more room than the task gives.
const REFERENCE_TIME_FACTOR: u32 = 5;
const REFERENCE_MEMORY: u64 = 1024 * MIB;
/// Up to this size, an input is cheap enough to draw many times for a validator.
const SMALL_SIZE: u64 = 1000;
/// Sets the seeds of further tries far from those of other inputs.
const SEED_STEP: u64 = 1 << 40;

pub struct Inputs<'a> {
    engine: &'a Engine<'a>,
    pub task: &'a Task,
    maker: Maker<'a>,
    validators: Validators<'a>,
    spill_folder: PathBuf,
}

/// A valid input.
pub struct Made {
    pub input: Captured,
    pub recipe: InputRecipe,
    /// How many inputs the validator rejected before this one.
    pub rejections: u64,
}

enum Maker<'a> {
    Shape(&'a Shape),
    Generator(Arc<Program>),
}

#[derive(Debug, derive_more::Display)]
#[display("the validator rejects all {tries} inputs that the shape gave for {origin}: {objection}")]
pub struct AllRejected {
    pub tries: u64,
    origin: InputRecipe,
    objection: String,
    /// The size of the last of them.
    pub bytes: u64,
}

impl std::error::Error for AllRejected {}

/// The shape's rules could not be met for this recipe, though they may be for another.
#[derive(Debug, derive_more::Display)]
pub struct Unmakeable(String);

impl std::error::Error for Unmakeable {}

impl<'a> Inputs<'a> {
    /// `is_narrow` says that the shape allows less than the task's cases need, on purpose.
    pub fn new(engine: &'a Engine<'a>, task: &'a Task, is_narrow: bool) -> Result<Self> {
        if let Some(shape) = &task.shape {
            cases::check_shape(engine, shape, task, is_narrow)?;
        }
        Self::unchecked(engine, task)
    }

    fn unchecked(engine: &'a Engine<'a>, task: &'a Task) -> Result<Self> {
        let build = |source| engine.helper_program(&Target::helper(source, &[]));
        let maker = match (&task.generator, &task.shape) {
            (Some(generator), _) => Maker::Generator(build(generator)?),
            (None, Some(shape)) => Maker::Shape(shape),
            (None, None) => bail!("{} needs a generator or a shape", task.name),
        };
        let mut omissions = Vec::new();
        let validators = Validators::build(engine, task, &mut omissions)?;
        (omissions.iter()).for_each(|omission| engine.reporter.report(Event::Notice(omission)));
        Ok(Self {
            engine,
            task,
            maker,
            validators,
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
        !self.validators.is_empty()
    }

    /// A valid input. Past the shape's bound, the validator is not asked.
    pub fn make(&self, worker: &mut dyn Worker, origin: InputRecipe) -> Result<Captured> {
        if self.shape().is_none() {
            let input = self.generate(worker, origin)?;
            self.vouch_for(worker, &input)
                .with_context(|| format!("on {origin}"))?;
            return Ok(input);
        } else if self.sizes().is_some_and(|sizes| origin.size > *sizes.end()) {
            return self.generate(worker, origin);
        }
        // Random lengths need few tries, since any other input can stand in. So does a style, which
        // mostly gives the same input again.
        let tries = match origin.style {
            _ if origin.lengths == Lengths::Random => 30,
            None | Some(Style::Uniform | Style::Full) if origin.size <= SMALL_SIZE => 200,
            None | Some(Style::Uniform | Style::Full) => 20,
            Some(_) => 3,
        };
        let recipes = (0..tries).map(|step| InputRecipe {
            seed: origin.seed.wrapping_add(step * SEED_STEP),
            ..origin
        });
        Ok(self.first_valid(worker, recipes, |_, _| true)?.input)
    }

    /// `goes_on` is given the count of rejected inputs, and the size in bytes of the last.
    fn first_valid(
        &self,
        worker: &mut dyn Worker,
        recipes: impl Iterator<Item = InputRecipe>,
        goes_on: impl Fn(u64, u64) -> bool,
    ) -> Result<Made> {
        let mut rejected: Option<AllRejected> = None;
        for (recipe, rejections) in recipes.zip(0..) {
            let input = self.generate(worker, recipe)?;
            let Some(objection) = self.objection(worker, &input)? else {
                return Ok(Made {
                    input,
                    recipe,
                    rejections,
                });
            };
            rejected = Some(AllRejected {
                tries: rejections + 1,
                origin: rejected.map_or(recipe, |earlier| earlier.origin),
                objection,
                bytes: input.len(),
            });
            if !goes_on(rejections + 1, input.len()) {
                break;
            }
        }
        Err(rejected.expect("there is at least one recipe").into())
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
                "the validator rejects the generator's input, so one of the two is wrong: {objection}"
            ),
        }
    }

    pub fn captured(&self, text: &[u8]) -> Result<Captured> {
        let mut input = Captured::new(&self.spill_folder);
        input.push(text)?;
        Ok(input)
    }

    /// The reference is built plainly, so that a harmless sanitizer finding costs no answer.
    pub fn reference(&self) -> Result<Option<CaseRunner<'a>>> {
        self.reference_in(BuildKind::Plain)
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
            Ok(mut runner) => {
                allow_any_io(&mut runner);
                Ok(Some(runner))
            }
            Err(NotRun { why, .. }) => {
                bail!("{}/{} does not compile:\n{why}", task.name, solution.name)
            }
        }
    }
}

/// A brute force is never submitted, so it may use the standard streams where the task wants files.
pub fn allow_any_io(reference: &mut CaseRunner) {
    if reference.io == Io::Files {
        reference.io = Io::Auto;
    }
}

pub fn stop_if(is_done: bool) -> ControlFlow<()> {
    match is_done {
        true => ControlFlow::Break(()),
        false => ControlFlow::Continue(()),
    }
}

pub fn digest(input: &Captured) -> Result<Key> {
    Ok(Key::of_contents([input.content()])?)
}
