//! A built solution, with all that is the same for each of its runs.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use super::{Pipeline, Referee};
use crate::build::Program;
use crate::config::Language;
use crate::discover::header;
use crate::plan::{Io, LimitSettings, Limits, MIB, Solution, Task};
use crate::run::Access;
use crate::units::show_size;

/// What sanitizers cost, in time and in memory.
const SANITIZED_TIME_FACTOR: f64 = 5.0;
const SANITIZED_MEMORY: (u64, u64) = (4, 512 * MIB);

/// A task's checkers and interactor, built.
#[derive(Default)]
pub struct Referees {
    pub checkers: Vec<Referee>,
    pub interactor: Option<Referee>,
}

pub struct Contestant<'a> {
    pub task: &'a Task,
    pub solution: &'a Solution,
    pub program: Arc<Program>,
    pub referees: Arc<Referees>,
    pub limits: Limits,
    pub args: Vec<OsString>,
    pub access: Option<Arc<Access>>,
    pub io: Io,
    /// The `NAME` of `NAME.in` and `NAME.out`.
    pub file: String,
    pub has_usaco_header: bool,
    /// Only the first failures get details, so that a long run stays small.
    pub(super) failures: AtomicUsize,
}

impl Pipeline<'_> {
    pub(super) fn contestant<'a>(
        &self,
        task: &'a Task,
        solution: &'a Solution,
        program: Arc<Program>,
        referees: Arc<Referees>,
        settings: LimitSettings,
    ) -> Contestant<'a> {
        let (own, limits) = self.limits(task, Some(&program.language), settings);
        let header = header::task_name(solution.source.path());
        // A header copied from another task must not rename the files that the code really uses.
        let opens_task_file = || {
            crate::text::read(solution.source.path())
                .is_ok_and(|code| code.contains(&format!("{}.in", task.name)))
        };
        let named = header
            .clone()
            .filter(|name| *name == task.name || !opens_task_file());
        let sanitizers_read = self
            .options
            .sanitize
            .then(|| PathBuf::from(crate::sys::PROCESSES));
        Contestant {
            task,
            solution,
            args: program.args(&own),
            access: self
                .sandbox
                .access(program.readable.iter().cloned().chain(sanitizers_read)),
            program,
            referees,
            limits,
            io: if task.interactor.is_some() {
                Io::Stdio
            } else {
                task.io
            },
            file: task
                .file
                .clone()
                .or(named)
                .unwrap_or_else(|| task.name.clone()),
            has_usaco_header: header.is_some(),
            failures: AtomicUsize::new(0),
        }
    }

    /// The same solution under other limits.
    pub fn with_limits<'a>(
        &self,
        contestant: &Contestant<'a>,
        settings: LimitSettings,
    ) -> Contestant<'a> {
        let Contestant {
            task,
            solution,
            program,
            referees,
            ..
        } = contestant;
        self.contestant(
            task,
            solution,
            Arc::clone(program),
            Arc::clone(referees),
            settings,
        )
    }

    /// The limits without, and with, the language's memory allowance.
    pub(super) fn limits(
        &self,
        task: &Task,
        language: Option<&Language>,
        settings: LimitSettings,
    ) -> (Limits, Limits) {
        let sanitized = self.options.sanitize && language.is_some_and(Language::is_native);
        let slowdown = if sanitized {
            SANITIZED_TIME_FACTOR
        } else {
            1.0
        };
        let mut own =
            settings.resolve(self.options.time_scale * time_factor(task, language) * slowdown);
        if sanitized {
            let (factor, extra) = SANITIZED_MEMORY;
            (own.memory, own.stack) = (own.memory * factor + extra, own.stack * factor + extra);
        }
        let allowance = language.map_or(0, |language| language.memory_allowance);
        let stack = if own.stack >= own.memory {
            own.stack + allowance
        } else {
            own.stack
        };
        (
            own,
            Limits {
                memory: own.memory + allowance,
                stack,
                ..own
            },
        )
    }
}

pub fn time_factor(task: &Task, language: Option<&Language>) -> f64 {
    language
        .filter(|_| !task.ignores_time_factors)
        .map_or(1.0, |language| language.time_factor)
}

impl Contestant<'_> {
    /// What its author should know even though it passed.
    pub(super) fn notes_on_passing(&self, used_stdout: bool) -> impl Iterator<Item = String> {
        let file = &self.file;
        let wants_files = (used_stdout && self.has_usaco_header && self.io == Io::Auto)
            .then(|| format!("it used standard output, but USACO's training grader wants the files {file}.in and {file}.out"));
        let reserves = (self.program.static_data > self.limits.memory).then(|| {
            let size = show_size(self.program.static_data);
            format!("its static data is {size}, mostly untouched; some judges count all of it, and would reject it")
        });
        wants_files.into_iter().chain(reserves)
    }
}
