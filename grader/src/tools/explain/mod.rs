//! Runs a failed case again, to find the line of the solution that is to blame.
//!
//! This adds a location and an explanation to a finished report, and changes nothing else in the
//! report.

mod cause;
mod jvm;
mod messages;
mod native;
mod profile;
mod python;
mod question;
mod rerun;
mod sources;

use anyhow::{Context, Result};

use crate::base::terms::Verdict;
use crate::engine::Engine;
use crate::model::language::Family;
use crate::model::results::{CaseResult, Explanation, SolutionResult};
use crate::os;
use question::{Found, Nothing, Question};
use rerun::Inquiry;

const MOST_PASSES_CHECKED: usize = 10;

/// The place among a solution's cases of the failure to explain: its first unexpected crash, or
/// else its first unexpected failure. Unless the user `insists`, the failure must be of a kind that
/// can be explained in the solution's language.
pub fn case_to_explain(engine: &Engine, solution: &SolutionResult, insists: bool) -> Option<usize> {
    let is_worth_asking = |case: &CaseResult| {
        !solution.as_expected
            && case.verdict.is_failure()
            && solution.expectation.forbids(&case.name, case.verdict)
            && Question::of(engine, solution, case).is_some_and(|question| {
                let family = question.family_that_tells(engine, solution);
                insists || family.is_some_and(|family| can_tell_here(engine, family))
            })
    };
    let cases = solution.cases.iter().enumerate();
    let (place, _) = (cases.filter(|(_, case)| is_worth_asking(case)))
        .min_by_key(|(_, case)| case.verdict != Verdict::RuntimeError)?;
    Some(place)
}

/// Explains the case at `place`. An interrupt leaves the case as it was.
pub fn explain(engine: &Engine, solution: &mut SolutionResult, place: usize) {
    let found = find(engine, solution, &solution.cases[place]);
    record(engine, &mut solution.cases[place], found);
}

/// Looks for undefined behaviour that the first cases of a passing solution have let through.
pub fn check_passes(engine: &Engine, solution: &mut SolutionResult) {
    let checked = solution.cases.len().min(MOST_PASSES_CHECKED);
    for place in 0..checked {
        let found = match find(engine, solution, &solution.cases[place]) {
            Ok(Err(Nothing::Unsupported(..))) => return,
            Ok(Err(Nothing::Clean)) if place + 1 < checked => continue,
            Ok(Err(Nothing::Clean)) => Ok(Err(Nothing::CleanPasses(checked))),
            found => found,
        };
        return record(engine, &mut solution.cases[place], found);
    }
}

fn record(engine: &Engine, case: &mut CaseResult, found: Result<Found>) {
    let explanation = match found {
        _ if engine.pool.cancel.is_set() => return,
        Ok(Ok(lines)) => Explanation::Lines(lines),
        Ok(Err(nothing)) => Explanation::Nothing(nothing.to_string()),
        Err(error) => Explanation::Nothing(os::describe_error(&error)),
    };
    case.location = explanation
        .lines()
        .first()
        .map(|line| line.location.clone());
    case.explanation = Some(explanation);
}

fn find(engine: &Engine, solution: &SolutionResult, case: &CaseResult) -> Result<Found> {
    let question = Question::of(engine, solution, case).context("there is nothing to explain")?;
    let Some(family) = question.family_that_tells(engine, solution) else {
        let language = solution.language.clone();
        return Ok(Err(Nothing::Unsupported(case.verdict, language)));
    };
    if !can_tell_here(engine, family) {
        return Ok(Err(Nothing::NoTracing(solution.language.clone())));
    }
    let inquiry = Inquiry::new(engine, solution, case, question, family)?;
    match family {
        Family::C | Family::Rust => native::explain(engine, &inquiry),
        Family::Python => python::explain(engine, &inquiry),
        Family::Jvm => jvm::explain(engine, &inquiry),
    }
}

fn can_tell_here(engine: &Engine, family: Family) -> bool {
    engine.machine.can_trace || !matches!(family, Family::C | Family::Rust)
}
