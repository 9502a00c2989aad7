//! Runs the generator and the validator.

use anyhow::{Result, bail};

use super::{Inputs, Maker, Unmakeable};
use crate::base::streams::Captured;
use crate::base::terms::LimitSettings;
use crate::build::Program;
use crate::engine::helper_limits;
use crate::engine::judge::{helper_fault, with_refusals};
use crate::os::{Crash, Execution, Status, Worker};
use crate::shape::{InputRecipe, TooLarge};

impl Inputs<'_> {
    /// The input as it is made, valid or not.
    pub fn generate(&self, worker: &mut dyn Worker, origin: InputRecipe) -> Result<Captured> {
        let generator = match &self.maker {
            Maker::Shape(shape) => return self.of_shape(shape.generate(origin)),
            Maker::Generator(generator) => generator,
        };
        let run = self.run_helper(worker, generator, &[origin.seed, origin.size], None)?;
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

    /// How the validator rejected the input, if it did. A failed `assert` is a way to reject, but
    /// any other signal, or a broken limit, is an error.
    pub fn objection(&self, worker: &mut dyn Worker, input: &Captured) -> Result<Option<String>> {
        let Some(validator) = &self.validator else {
            return Ok(None);
        };

        let run = self.run_helper(worker, validator, &[], Some(input))?;
        match (run.stopped, run.status) {
            (None, Status::Exited(0 | 42)) => Ok(None),
            (None, Status::Exited(_) | Status::Crashed(Crash::Abort)) => {
                Ok(Some(ending(&run) + &said(&run)))
            }
            _ => bail!(
                "the validator {}; to reject an input it should exit with a code other than 0 or 42{}",
                ending(&run),
                said(&run)
            ),
        }
    }

    fn run_helper(
        &self,
        worker: &mut dyn Worker,
        program: &Program,
        numbers: &[u64],
        stdin: Option<&Captured>,
    ) -> Result<Execution> {
        let limits = helper_limits(LimitSettings::default(), self.engine.options.time_scale);
        let job = program.helper_job(limits, numbers.iter().map(u64::to_string));
        worker.run(&job.reading(stdin.map(Captured::content)))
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
