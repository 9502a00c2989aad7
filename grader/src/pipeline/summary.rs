//! Assembles the saved result.

use super::Pipeline;
use super::contestant::time_factor;
use crate::plan::{KIB, Plan, Solution, Task};
use crate::results::{EffectiveLimits, Machine, Report, SCHEMA, SolutionResult, Verdict};
use crate::sys;

impl Pipeline<'_> {
    /// All that is known of a solution before it runs.
    pub(super) fn blank_result(&self, task: &Task, solution: &Solution) -> SolutionResult {
        let builder = self.builder();
        let language = builder
            .language(&solution.source)
            .map(|language| &**language);
        let (own, limits) = self.limits(task, language, task.limits);
        SolutionResult {
            task: task.name.clone(),
            name: solution.name.clone(),
            verdict: Verdict::Skipped,
            expected: solution.expectation.verdicts(),
            as_expected: true,
            unmet: None,
            message: None,
            notes: Vec::new(),
            source: self.shown(solution.source.path()),
            filter: self.filter_by_path(task, solution),
            source_hash: String::new(),
            language: language
                .map_or("unknown", |language| &language.name)
                .to_owned(),
            limits: EffectiveLimits {
                time_ms: limits.time.as_nanos() as f64 / 1e6,
                wall_ms: limits.wall.as_nanos() as f64 / 1e6,
                memory_kb: limits.memory / KIB,
                stack_kb: limits.stack / KIB,
                output_kb: limits.output / KIB,
                time_factor: time_factor(task, language),
                memory_allowance_kb: (limits.memory - own.memory) / KIB,
            },
            expectation: solution.expectation.clone(),
            scoring: task.scoring.clone(),
            score: None,
            max_score: None,
            groups: Vec::new(),
            cases: Vec::new(),
        }
    }

    /// A file from outside the task's folder has no name that a filter could give.
    fn filter_by_path(&self, task: &Task, solution: &Solution) -> Option<String> {
        let path = solution.source.path();
        let homes = [
            self.project.solutions_folder(&task.name),
            self.project.root.join("submissions"),
        ];
        let here = std::env::current_dir().unwrap_or_default();
        let is_at_home = self.project.kind != crate::discover::Kind::None
            && homes.iter().any(|home| path.starts_with(home));
        let is_outsider = matches!(solution.source, crate::plan::Source::File(_)) && !is_at_home;
        is_outsider.then(|| {
            path.strip_prefix(here)
                .unwrap_or(path)
                .display()
                .to_string()
        })
    }

    /// The report, as yet without its solutions.
    pub fn report(&self, plan: &Plan, complete: bool) -> Report {
        Report {
            schema: SCHEMA,
            grader_version: env!("CARGO_PKG_VERSION").to_owned(),
            complete,
            interrupted: self.cancel.is_interrupted(),
            machine: Machine {
                os: sys::os_release(),
                arch: std::env::consts::ARCH.to_owned(),
                cpu: sys::cpu_model(),
                cores: std::thread::available_parallelism().map_or(1, usize::from),
                jobs: self.options.jobs,
            },
            sandbox: self.sandbox.names(),
            plan_hash: String::new(),
            flags: Vec::new(),
            failures_waived: self.options.waives_failures || !self.options.has_all_cases,
            all_cases: self.options.has_all_cases,
            shard: None,
            notices: self.notices(plan),
            solutions: Vec::new(),
            comparison: None,
            baseline: None,
        }
    }

    pub fn notices(&self, plan: &Plan) -> Vec<String> {
        [self.sandbox.notices(), plan.notices.clone()].concat()
    }
}
