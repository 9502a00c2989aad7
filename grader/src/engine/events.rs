//! What the engine tells its reporter.

use crate::model::results::{CaseResult, SolutionResult};

pub enum Event<'a> {
    /// A remark on the whole run. The report will hold the remark too.
    Notice(&'a str),
    /// A notice of what the sandbox lacks. Every round of `--watch` sends the same ones.
    Lack(&'a str),
    Compiling(&'a str),
    BuildingWithCargo(&'a str),
    DerivingTimeLimit,
    /// Another grader is making the tests of this task.
    WaitingForTests(&'a str),
    MakingTests {
        task: &'a str,
        runs: usize,
    },
    /// One of the runs that make tests has ended.
    TestMade,
    TestsMade,
    JudgingBegan {
        solutions: usize,
        runs: usize,
    },
    /// From here to its end, a solution's events come in order, whatever the number of jobs.
    SolutionBegan {
        solution: &'a SolutionResult,
        cases: usize,
    },
    CaseJudged {
        solution: &'a SolutionResult,
        case: &'a CaseResult,
    },
    SolutionEnded(&'a SolutionResult),
    JudgingEnded,
}

pub trait Reporter: Sync {
    fn report(&self, event: Event);
}

/// A reporter that tells nobody.
pub struct Silence;

impl Reporter for Silence {
    fn report(&self, _: Event) {}
}
