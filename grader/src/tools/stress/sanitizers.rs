//! What a stress test asks of builds with the sanitizers.

use anyhow::Result;

use super::bounds::hard_inputs;
use super::pace::SURELY_SMALL;
use super::setup::DoesNotCompile;
use super::{Event, Failure, Outcome, Search, Stage, StressSetup};
use crate::base::terms::Verdict;
use crate::engine::{Engine, RunOverrides};
use crate::model::plan::{Plan, Solution};
use crate::tools::inputs::Inputs;

/// Starts a second engine, whose builds have the sanitizers.
pub type Sanitizing<'a> = &'a dyn Fn(Plan) -> Result<Engine<'a>>;

impl StressSetup<'_> {
    /// Runs the hard inputs again.
    pub(super) fn under_sanitizers(
        &self,
        start: Sanitizing,
        search: &Search,
        outcome: &mut Outcome,
    ) -> Result<()> {
        let names = Vec::from_iter(self.variants.iter().map(|own| own.solution.name.clone()));
        let (Some(mut plan), Some(shape)) = (
            self.plan_of(|own| names.contains(&own.name)),
            self.inputs.shape(),
        ) else {
            return Ok(());
        };
        plan.tasks[0].reference = None;
        let engine = start(plan)?;
        let setup = match StressSetup::new(&engine, &names, self.tell) {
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
    pub(super) fn fault_of_reference(
        &self,
        start: Sanitizing,
        failure: &Failure,
    ) -> Result<Option<String>> {
        let is_open =
            failure.verdict() == Verdict::WrongAnswer && failure.origin.size > SURELY_SMALL;
        let is_reference = |own: &Solution| self.task.is_reference(own);
        let Some(plan) = self.plan_of(is_reference).filter(|_| is_open) else {
            return Ok(None);
        };
        let engine = start(plan)?;
        let Ok(Some(reference)) = Inputs::new(&engine, &engine.plan.tasks[0])?.reference() else {
            return Ok(None);
        };
        let (case, usual) = ((&failure.input).into(), RunOverrides::default());
        let finding = engine
            .pool
            .alone(|worker| reference.perform(worker, case, usual))?
            .finding;
        Ok((finding.verdict() == Verdict::RuntimeError).then(|| finding.to_string()))
    }

    /// The task with those of the wanted solutions that the sanitizers could tell more of, if any.
    fn plan_of(&self, is_wanted: impl Fn(&Solution) -> bool) -> Option<Plan> {
        let mut plan = self.engine.plan.clone();
        plan.notices.clear();
        let task = &mut plan.tasks[0];
        task.cases.clear();
        task.solutions.retain(|own| {
            let language = self.engine.builder.language(&own.source);
            is_wanted(own) && language.is_some_and(|own| !own.sanitize_flags.is_empty())
        });
        let is_needed = !task.solutions.is_empty() && !self.engine.options.build.has_checks();
        is_needed.then_some(plan)
    }
}
