//! What a stress test asks of builds with the sanitizers.

use anyhow::Result;

use super::bounds::hard_inputs;
use super::events::Event;
use super::outcome::{Outcome, Stage};
use super::pace::SURELY_SMALL;
use super::round::Failure;
use super::search::Search;
use super::setup::{DoesNotCompile, StressSetup};
use crate::base::terms::Verdict;
use crate::build::BuildKind::Sanitized;
use crate::engine::RunOverrides;
use crate::model::plan::{Solution, Task};

impl StressSetup<'_> {
    /// Runs the hard inputs again.
    pub(super) fn under_sanitizers(&self, search: &Search, outcome: &mut Outcome) -> Result<()> {
        let solutions = self.variants.iter().map(|variant| variant.solution);
        let solutions = solutions.filter(|solution| self.sanitizers_tell_more_of(solution));
        let task = Task {
            solutions: solutions.cloned().collect(),
            reference: None,
            cases: Vec::new(),
            ..self.task.clone()
        };
        let Some(shape) = self.inputs.shape().filter(|_| !task.solutions.is_empty()) else {
            return Ok(());
        };
        let names = Vec::from_iter(task.solutions.iter().map(|solution| solution.name.clone()));
        let setup = match StressSetup::new(self.engine, &task, &names, Sanitized, self.tell) {
            // What was found stands, even on a machine that has no sanitizers.
            Err(why) if why.is::<DoesNotCompile>() => {
                (self.tell)(Event::NoSanitizers(&why.to_string()));
                return Ok(());
            }
            setup => setup?,
        };
        let found = setup.at_bounds(&hard_inputs(shape, search.first_seed))?;
        outcome.sanitized_inputs = found.inputs;
        (found.failure).map_or(Ok(()), |failure| {
            setup.conclude(outcome, failure, Stage::Sanitized, search)
        })
    }

    /// A brute force that is past the size of its arrays often gives a wrong answer, and no crash.
    pub(super) fn fault_of_reference(&self, failure: &Failure) -> Result<Option<String>> {
        let is_open = failure.verdict() == Verdict::WrongAnswer
            && failure.origin.size > SURELY_SMALL
            && (self.reference.as_ref())
                .is_some_and(|reference| self.sanitizers_tell_more_of(reference.solution));
        if !is_open {
            return Ok(None);
        }
        let Ok(Some(reference)) = self.inputs.reference_in(Sanitized) else {
            return Ok(None);
        };
        let (case, usual) = ((&failure.input).into(), RunOverrides::default());
        let attempt = (self.engine.pool).alone(|worker| reference.perform(worker, case, usual))?;
        let finding = attempt.finding;
        Ok((finding.verdict() == Verdict::RuntimeError).then(|| finding.to_string()))
    }

    fn sanitizers_tell_more_of(&self, solution: &Solution) -> bool {
        let language = self.engine.builder.language(&solution.source);
        !self.build.has_checks()
            && language.is_some_and(|language| !language.sanitize_flags.is_empty())
    }
}
