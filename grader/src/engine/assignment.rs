//! Which of a plan's runs to do.

use crate::build::{BuildKind, Target};
use crate::model::plan::{Plan, Solution, Task};
use crate::model::results::{CaseResult, Shard};

/// Some of a solution's cases, by index, in the order to run them.
pub struct Assignment<'a> {
    pub task: &'a Task,
    pub solution: &'a Solution,
    pub cases: Vec<usize>,
    /// Results of the solution's other cases, which count toward its verdict and are not reported
    /// again.
    pub known: Vec<CaseResult>,
}

#[derive(Default)]
pub struct Request<'a> {
    pub assignments: Vec<Assignment<'a>>,
    pub shard: Option<Shard>,
    /// Stop everything at the first unexpected result.
    pub fail_fast: bool,
    /// Stop each solution at its first failing case.
    pub first_failure: bool,
    /// Only a result that is saved or held to a baseline needs hashes, and they cost a read of
    /// every case.
    pub needs_hashes: bool,
    /// Run every solution on a case before any on the next, so that a slow spell of the machine
    /// costs them all alike. The reporter then hears of their runs in that order too.
    pub takes_turns: bool,
}

impl<'a> Assignment<'a> {
    pub fn full_name(&self) -> String {
        format!("{}/{}", self.task.name, self.solution.name)
    }

    pub fn shares_task_with(&self, other: &Self) -> bool {
        self.task.name == other.task.name
    }

    /// The programs that the runs need.
    pub fn targets(&self, kind: BuildKind) -> Vec<Target> {
        let helpers = self.task.helpers();
        let helpers = helpers.map(|helper| Target::helper(&helper.source, &helper.flags));
        let solution =
            (self.solution.skip.is_none()).then(|| Target::solution(self.solution, kind));
        helpers.chain(solution).collect()
    }

    /// Whether `--first-failure` stops at this case. A solution goes on while its other cases could
    /// still decide whether it meets its expectation.
    pub fn ends_at(&self, case: &CaseResult) -> bool {
        !self
            .task
            .scoring
            .as_ref()
            .is_some_and(|scoring| scoring.ignores(&case.name))
            && self
                .solution
                .expectation
                .is_settled_by(&case.name, case.verdict)
    }

    pub fn all(plan: &'a Plan) -> Vec<Self> {
        plan.tasks.iter().flat_map(Self::of_task).collect()
    }

    pub fn of_task(task: &'a Task) -> impl Iterator<Item = Self> {
        (task.solutions.iter()).map(|solution| Self::of_solution(task, solution))
    }

    pub fn of_solution(task: &'a Task, solution: &'a Solution) -> Self {
        Self {
            task,
            solution,
            cases: (0..task.cases.len()).collect(),
            known: Vec::new(),
        }
    }

    /// Shard `index` of `count`, from 1. A shard is an equal, consecutive stretch of all the runs,
    /// so that it needs few builds.
    pub fn of_shard(plan: &'a Plan, index: usize, count: usize) -> Vec<Self> {
        let mut assignments = Self::all(plan);
        let total: usize = assignments
            .iter()
            .map(|assignment| assignment.cases.len())
            .sum();
        let stretch = total * (index - 1) / count..total * index / count;
        let mut places = 0..;
        for assignment in &mut assignments {
            // Cases tend to grow, so a solution that is split is dealt out like cards.
            assignment.cases.sort_by_key(|case| case % count);
            assignment
                .cases
                .retain(|_| places.next().is_some_and(|place| stretch.contains(&place)));
            assignment.cases.sort_unstable();
        }
        assignments.retain(|assignment| !assignment.cases.is_empty());
        assignments
    }
}
