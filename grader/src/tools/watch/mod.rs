//! Judges again on every save, and only the runs that it changes.

mod filter;
mod memory;
mod saves;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use crate::engine::{Assignment, Engine, Request};
use crate::model::plan::{Plan, Source, Task};
use crate::model::results::Report;
pub use filter::{WatchFilter, worth_listing};
use memory::Memory;
pub use saves::Saves;

#[derive(Default)]
pub struct Rounds {
    memory: Memory,
    /// Saves whose effects have not been judged to the end.
    pub unsettled: BTreeSet<PathBuf>,
    /// The last round's time limit for each task, which spares a Kattis package from deriving its
    /// limit again.
    time_limits: HashMap<String, Duration>,
}

pub struct Round {
    /// Absent when the saves change nothing that is judged.
    pub report: Option<Report>,
    pub has_every_solution: bool,
    /// The solutions that were left alone, and missed their expectation when last judged.
    pub still_failing: Vec<String>,
}

impl Rounds {
    /// Gives each task its last derived time limit, unless a saved file could change that limit.
    pub fn keep_time_limits(&self, plan: &mut Plan) {
        let solutions = plan.tasks.iter().flat_map(|task| &task.solutions);
        let has_no_say = |saved: &PathBuf| {
            (solutions.clone()).any(|solution| {
                !solution.sets_time_limit && saved.starts_with(solution.source.path())
            })
        };
        if !self.unsettled.iter().all(has_no_say) {
            return;
        }
        for task in &mut plan.tasks {
            let calibration =
                (plan.calibrations.iter()).position(|calibration| calibration.name == task.name);
            if let Some((calibration, &limit)) = calibration.zip(self.time_limits.get(&task.name)) {
                plan.calibrations.remove(calibration);
                (task.limits.time, task.is_timed_here) = (Some(limit), true);
            }
        }
    }

    /// Takes a request for the whole plan, and judges the part of it that the saves have outdated.
    pub fn judge<'a>(&mut self, engine: &'a Engine, mut request: Request<'a>) -> Result<Round> {
        let limit = |task: &Task| Some((task.name.clone(), task.limits.time?));
        self.time_limits = engine.plan.tasks.iter().filter_map(limit).collect();
        let names = Vec::from_iter(request.assignments.iter().map(Assignment::full_name));
        // A failed build has no key to tell whether it is worth trying again.
        let may_now_compile = |task: &Task| {
            let others = || {
                engine
                    .plan
                    .tasks
                    .iter()
                    .filter(|other| other.name != task.name)
            };
            (self.unsettled.iter()).any(|saved| !others().any(|other| owns(other, saved)))
        };
        (request.assignments).retain(|assignment| {
            !self.memory.did_not_compile(assignment) || may_now_compile(assignment.task)
        });
        engine.build(&request.assignments)?;
        self.memory
            .narrow(engine, &mut request.assignments, &self.unsettled)?;

        let judged = BTreeSet::from_iter(request.assignments.iter().map(Assignment::full_name));
        let report = (!judged.is_empty()).then(|| engine.judge(request));
        let report = report.transpose()?;
        engine.pool.cancel.check()?;
        (report.iter()).for_each(|report| self.memory.remember(report));
        self.unsettled.clear();
        let is_left = |name: &String| !judged.contains(name) && self.memory.is_failing(name);
        Ok(Round {
            report,
            has_every_solution: judged.len() == names.len(),
            still_failing: names.into_iter().filter(is_left).collect(),
        })
    }
}

/// The files of a plan's programs, which are known even if they do not build, and the files that
/// those programs read.
pub fn files_of_plan(plan: &Plan) -> Vec<PathBuf> {
    let mut files = Vec::from_iter(
        plan.case_folders
            .iter()
            .filter(|path| path.is_file())
            .cloned(),
    );
    files.extend_from_slice(&plan.package_files);
    for task in &plan.tasks {
        let data = task.data.iter().flat_map(walkdir::WalkDir::new).flatten();
        files.extend(data.map(|entry| entry.into_path()));
        files.extend(
            task.solutions
                .iter()
                .flat_map(|solution| solution.link.clone()),
        );
        let solutions = task.solutions.iter().map(|solution| &solution.source);
        for source in solutions.chain(task.helpers().map(|helper| &helper.source)) {
            match source {
                Source::Bundle(bundle) => {
                    files.extend(bundle.files.iter().map(|file| file.1.clone()))
                }
                Source::Answers(answers) => files.extend(answers.files.values().cloned()),
                _ => files.push(source.path().to_owned()),
            }
        }
    }
    files
}

fn owns(task: &Task, file: &Path) -> bool {
    (task.solutions.iter()).any(|solution| solution.source.path() == file)
        || (task.cases.iter())
            .any(|case| case.input == file || case.answer.as_deref() == Some(file))
}
