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
mod rerun;
mod sources;

use anyhow::{Context, Result};

use crate::base::terms::{Reason, Verdict};
use crate::base::text::count;
use crate::engine::Engine;
use crate::model::language::Family;
use crate::model::results::{CaseResult, ExplainedLine, Explanation, SolutionResult};
use crate::os;
use rerun::Inquiry;

const MOST_PASSES_CHECKED: usize = 10;

/// What there is to ask of a failure.
#[derive(Clone, Copy, PartialEq)]
enum Question {
    Crash,
    /// Whether recursion is what used the memory or the stack.
    Memory,
    Time,
    /// Where a program waits that is hardly running.
    Idleness,
    UndefinedBehaviour,
}

/// Why there is no line to show.
#[derive(derive_more::Display)]
enum Nothing {
    #[display("the crash did not happen again")]
    DidNotRepeat,
    #[display("the crash could not be traced to the solution's own source")]
    NoOwnLine,
    #[display("it exits with {_0}, and nothing crashes")]
    Exited(u8),
    #[display("a run with checks found no undefined behaviour or overflow")]
    Clean,
    #[display("checks found no undefined behaviour or overflow in {}", count(*_0, "test"))]
    CleanPasses(usize),
    #[display("a run found no overflow, but this compiler's sanitizers are not installed")]
    CleanWithoutSanitizers,
    #[display("a run with checks broke a limit before it found anything")]
    ChecksOverLimit,
    #[display("no recursion was found that uses up the memory")]
    NoRecursion,
    #[display("none of the time was found in the solution's own lines")]
    NoSamples,
    /// With the compiler's words.
    #[display("the debugging build failed: {}", first_error(_0))]
    NotBuilt(String),
    #[display("{_0} cannot be explained in {_1}")]
    Unsupported(Verdict, String),
    #[display("finding a line in {_0} needs tracing, which only Linux's own back end has")]
    NoTracing(String),
}

type Found = Result<Vec<ExplainedLine>, Nothing>;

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

impl Question {
    fn of(engine: &Engine, solution: &SolutionResult, case: &CaseResult) -> Option<Self> {
        let language = engine.builder.languages.named(&solution.language)?;
        // Python and Java exit with 0 when a thread dies, and leave only its stack as a sign.
        let has_stack = |text: &str| text.contains("\n  File \"") || text.contains("\n\tat ");
        let lost_a_thread = !language.is_native() && has_stack(stderr_of(case));
        let is_idle = case.cpu_ms < case.wall_ms.map(|wall| wall / 2.0);
        Some(match (case.verdict, case.reason) {
            (Verdict::MemoryLimit, _) | (_, Some(Reason::Stack)) => Self::Memory,
            (Verdict::RuntimeError, _) => Self::Crash,
            (Verdict::TimeLimit, Some(Reason::Wall)) if is_idle => Self::Idleness,
            // An endless loop that prints meets either limit first.
            (Verdict::TimeLimit | Verdict::OutputLimit, _) => Self::Time,
            (Verdict::WrongAnswer, _) if lost_a_thread => Self::Crash,
            (Verdict::WrongAnswer | Verdict::Accepted, _) => Self::UndefinedBehaviour,
            _ => return None,
        })
    }

    /// The family of the solution's language, if that family has a way to answer the question.
    fn family_that_tells(self, engine: &Engine, solution: &SolutionResult) -> Option<Family> {
        let language = engine.builder.languages.named(&solution.language)?;
        language.family().filter(|family| match family {
            Family::C | Family::Rust => true,
            Family::Python => self != Self::UndefinedBehaviour,
            Family::Jvm => matches!(self, Self::Crash | Self::Memory),
        })
    }
}

fn can_tell_here(engine: &Engine, family: Family) -> bool {
    engine.machine.can_trace || !matches!(family, Family::C | Family::Rust)
}

fn first_error(complaint: &str) -> &str {
    let error = complaint.lines().find(|line| line.contains("error: "));
    error.or(complaint.lines().next()).unwrap_or_default()
}

fn stderr_of(case: &CaseResult) -> &str {
    let stderr = case
        .details
        .as_ref()
        .and_then(|details| details.stderr.as_deref());
    stderr.unwrap_or_default()
}
