//! What there is to ask of a failure, and what may come of asking.

use crate::base::terms::{Reason, Verdict};
use crate::base::text::count;
use crate::engine::Engine;
use crate::model::language::Family;
use crate::model::results::{CaseResult, ExplainedLine, SolutionResult};

/// What there is to ask of a failure.
#[derive(Clone, Copy, PartialEq)]
pub enum Question {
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
pub enum Nothing {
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

pub type Found = Result<Vec<ExplainedLine>, Nothing>;

impl Question {
    pub fn of(engine: &Engine, solution: &SolutionResult, case: &CaseResult) -> Option<Self> {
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
    pub fn family_that_tells(self, engine: &Engine, solution: &SolutionResult) -> Option<Family> {
        let language = engine.builder.languages.named(&solution.language)?;
        language.family().filter(|family| match family {
            Family::C | Family::Rust => true,
            Family::Python => self != Self::UndefinedBehaviour,
            Family::Jvm => matches!(self, Self::Crash | Self::Memory),
        })
    }
}

fn first_error(complaint: &str) -> &str {
    let error = complaint.lines().find(|line| line.contains("error: "));
    error.or(complaint.lines().next()).unwrap_or_default()
}

pub fn stderr_of(case: &CaseResult) -> &str {
    let stderr = case
        .details
        .as_ref()
        .and_then(|details| details.stderr.as_deref());
    stderr.unwrap_or_default()
}
