//! Runs the generator and the validator.

use anyhow::{Result, bail};

use super::{Inputs, Maker, Unmakeable};
use crate::base::streams::Captured;
use crate::base::terms::LimitSettings;
use crate::engine::helper_limits;
use crate::engine::judge::{helper_fault, with_refusals};
use crate::os::{Execution, Status, Worker};
use crate::shape::{InputRecipe, TooLarge};

impl Inputs<'_> {
    /// The input as it is made, valid or not.
    pub fn generate(&self, worker: &mut dyn Worker, origin: InputRecipe) -> Result<Captured> {
        let generator = match &self.maker {
            Maker::Shape(shape) => return self.of_shape(shape.generate(origin)),
            Maker::Generator(generator) => generator,
        };
        let limits = helper_limits(LimitSettings::default(), self.engine.options.time_scale);
        let numbers = [origin.seed, origin.size].map(|number| number.to_string());
        let run = worker.run(&generator.helper_job(limits, numbers).reading(None))?;
        if !run.succeeded() {
            bail!("the generator {} on {origin}{}", ending(&run), said(&run));
        } else if run.stdout.len() == 0 {
            bail!("the generator printed nothing on {origin}; the input goes to standard output");
        }
        Ok(run.stdout)
    }

    /// Takes what a shape has made, or its reason for making nothing.
    pub fn of_shape(&self, text: Result<Vec<u8>>) -> Result<Captured> {
        match text {
            Ok(text) => self.captured(&text),
            Err(why) if why.is::<TooLarge>() => Err(why),
            Err(why) => Err(Unmakeable(format!("{why:#}")).into()),
        }
    }

    /// A package's groups may have bounds of their own, and the last group's are the whole problem's.
    pub fn objection(&self, worker: &mut dyn Worker, input: &Captured) -> Result<Option<String>> {
        let mut options = (self.task.cases.iter().rev()).filter_map(|case| case.options.as_deref());
        let options = options.find(|options| !options.validator_args.is_empty());
        self.validators.objection(worker, input.content(), options)
    }
}

pub fn ending(run: &Execution) -> String {
    match (helper_fault(run), run.status) {
        (None, Status::Exited(code)) => format!("exited with code {code}"),
        (fault, _) => fault.map(|fault| fault.to_string()).unwrap_or_default(),
    }
}

/// The end of a run's standard error, to follow a message.
pub fn said(run: &Execution) -> String {
    match with_refusals(run.stderr.last_lines(10), run) {
        said if said.is_empty() => said,
        said => format!("\n{said}"),
    }
}
