//! Runs the failed case again, through the engine and in the sandbox.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};

use super::question::{Nothing, Question};
use super::sources::Sources;
use crate::base::terms::{Limits, MIB, Role};
use crate::build::{BuildKind, Program, Target};
use crate::engine::{Assignment, Engine, RunOverrides};
use crate::model::language::Family;
use crate::model::plan::{Case, Solution, Task};
use crate::model::results::{CaseResult, SolutionResult};
use crate::os::{Execution, Tracing};

/// This gives a thousand samples.
const LONGEST_SAMPLING: Duration = Duration::from_secs(4);
/// Reports and samples count as output.
const LEAST_OUTPUT: u64 = 256 * MIB;
/// Every rerun is given `LEAST_TIME`. A rerun that is not sampled also gets `MOST_SLOWNESS` times
/// what the judged run took.
const LEAST_TIME: Duration = Duration::from_secs(2);
const MOST_SLOWNESS: u32 = 20;
/// Calls that the judged build had made into a loop need a stack. Only endless recursion fills this
/// much.
const EXTRA_STACK: u64 = 256 * MIB;
const JVM_EXTRA_MEMORY: u64 = 2048 * MIB;

/// The failure to explain.
pub struct Inquiry<'a> {
    pub question: Question,
    pub family: Family,
    pub judged: &'a CaseResult,
    pub judged_build: BuildKind,
    pub task: &'a Task,
    solution: &'a Solution,
    case: &'a Case,
}

/// What a rerun has that the judged run did not.
#[derive(Default)]
pub struct Instruments {
    pub tracing: Option<Tracing>,
    pub env: Vec<(&'static str, OsString)>,
    pub readable: Vec<PathBuf>,
    /// A file that the rerun leaves in its folder, to be read afterwards.
    pub report: Option<&'static str>,
}

pub struct Rerun {
    pub build: BuildKind,
    pub run: Execution,
    pub sources: Sources,
    /// The end of standard error, with control characters spelled out.
    pub stderr: String,
    pub report: String,
}

impl<'a> Inquiry<'a> {
    pub fn new(
        engine: &'a Engine,
        result: &SolutionResult,
        judged: &'a CaseResult,
        question: Question,
        family: Family,
    ) -> Result<Self> {
        let mut tasks = (engine.plan.tasks.iter()).filter(|task| task.name == result.task);
        let found = tasks.find_map(|task| {
            Some(Self {
                question,
                family,
                judged,
                judged_build: engine.options.build,
                solution: task
                    .solutions
                    .iter()
                    .find(|solution| solution.name == result.name)?,
                case: task.cases.get(judged.number - 1)?,
                task,
            })
        });
        found.context("the case is not in the plan")
    }

    pub fn judged_cpu(&self) -> Duration {
        Duration::from_secs_f64(self.judged.cpu_ms.unwrap_or(0.0) / 1000.0)
    }

    pub fn rerun(
        &self,
        engine: &Engine,
        build: BuildKind,
        equip: impl FnOnce(&Program) -> Instruments,
    ) -> Result<Result<Rerun, Nothing>> {
        let (task, solution) = (self.task, self.solution);
        engine.build_quietly(Assignment::of_solution(task, solution).targets(build))?;
        let runner = match engine.custom_runner(task, solution, task.limits, build)? {
            Ok(runner) => runner,
            Err(not_run) => return Ok(Err(Nothing::NotBuilt(not_run.why))),
        };
        let (builder, program) = (&engine.builder, &runner.program);
        let instruments = equip(program);
        let readable = [&program.readable[..], &instruments.readable].concat();
        let access = builder.sandbox.access(readable, None);
        let overrides = RunOverrides {
            stop_at: Some(self.widened(runner.limits)),
            access: access.as_ref().filter(|_| !instruments.readable.is_empty()),
            env: &instruments.env,
            tracing: instruments.tracing,
            ..RunOverrides::default()
        };
        let (run, report) = engine.pool.alone(|worker| {
            let run = runner.perform(worker, self.case.into(), overrides)?.run;
            let report = (instruments.report).map(|name| worker.take_file(Role::Solution, name));
            anyhow::Ok((run, report.transpose()?.flatten()))
        })?;
        let report = report.map(|file| file.content().head(LEAST_OUTPUT as usize));
        let files = builder.own_files(&Target::solution(solution, build), program)?;
        Ok(Ok(Rerun {
            sources: Sources::new(files, self.solution.source.path(), builder),
            stderr: run.stderr.last_lines(usize::MAX),
            report: String::from_utf8_lossy(&report.transpose()?.unwrap_or_default()).into(),
            build,
            run,
        }))
    }

    /// `limits` already allow for the build's checks.
    fn widened(&self, limits: Limits) -> Limits {
        let cpu = self.judged_cpu();
        let time = match self.question {
            // An endless recursion needs a while to fill the extra stack.
            Question::Time | Question::Idleness => limits.time.clamp(LEAST_TIME, LONGEST_SAMPLING),
            _ => LEAST_TIME + (MOST_SLOWNESS * cpu).min(2 * limits.time),
        };
        let extra_stack = match self.question {
            Question::Time => EXTRA_STACK,
            _ => 0,
        };
        // The JVM needs many times a full stack's size to report it. Its heap has a cap of its own.
        let for_the_jvm = match self.family {
            Family::Jvm => JVM_EXTRA_MEMORY,
            _ => 0,
        };
        Limits {
            time,
            wall: match self.question {
                Question::Idleness => limits.wall.min(Duration::from_secs(1) + 2 * cpu),
                _ => limits.wall + time,
            },
            // The stack must run out before the memory does, or its overflow would not be seen.
            memory: (limits.memory.saturating_mul(2)).saturating_add(extra_stack + for_the_jvm),
            stack: limits.stack.min(limits.memory).saturating_add(extra_stack),
            output: limits.output.max(LEAST_OUTPUT),
        }
    }
}
