//! Divides a plan's runs among machines.

use crate::plan::{Plan, Solution, Task};

/// Some of a solution's cases, by index, in the order to run them.
pub struct Share<'a> {
    pub task: &'a Task,
    pub solution: &'a Solution,
    pub cases: Vec<usize>,
}

impl<'a> Share<'a> {
    pub fn all(plan: &'a Plan) -> Vec<Self> {
        plan.tasks.iter().flat_map(Self::of_task).collect()
    }

    pub fn of_task(task: &'a Task) -> impl Iterator<Item = Self> {
        task.solutions.iter().map(move |solution| Self {
            task,
            solution,
            cases: (0..task.cases.len()).collect(),
        })
    }

    /// Shard `index` of `count`, from 1: an equal, consecutive stretch of all the runs, so that it
    /// needs few builds.
    pub fn of_shard(plan: &'a Plan, index: usize, count: usize) -> Vec<Self> {
        let mut shares = Self::all(plan);
        let total: usize = shares.iter().map(|share| share.cases.len()).sum();
        let stretch = total * (index - 1) / count..total * index / count;
        let mut places = 0..;
        for share in &mut shares {
            // Cases tend to grow, so a solution that is split is dealt out like cards.
            share.cases.sort_by_key(|case| case % count);
            share
                .cases
                .retain(|_| places.next().is_some_and(|place| stretch.contains(&place)));
            share.cases.sort_unstable();
        }
        shares.retain(|share| !share.cases.is_empty());
        shares
    }
}
