//! Wires the stages together for the commands: builds, runs, checks and judges on a pool of workers.

mod attempt;
mod baseline;
mod calibrate;
mod contestant;
mod explain;
mod hashes;
mod instructions;
mod judging;
mod prepare;
mod referee;
mod shard;
mod summary;
mod timing;

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, OnceLock};

use anyhow::Result;

use crate::build::{Builder, Toolchains};
use crate::discover::Project;
use crate::plan::Plan;
use crate::run::{Cancel, Sandbox, SandboxMode, Worker, Workspace};
pub use attempt::{Attempt, Manner};
pub use baseline::Baseline;
pub use contestant::Contestant;
pub use judging::Entry;
pub use referee::{Referee, helper_limits};
pub use shard::Share;

/// The flags that change how solutions are run.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub jobs: usize,
    pub sandbox: SandboxMode,
    pub time_scale: f64,
    pub overtime: f64,
    pub sanitize: bool,
    pub instructions: bool,
    pub fail_fast: bool,
    /// No failure is required, because limits were overridden.
    pub waives_failures: bool,
    /// Every case of the tasks is in the run.
    pub has_all_cases: bool,
}

pub struct Pipeline<'a> {
    pub project: &'a Project,
    pub workspace: &'a Workspace,
    pub options: Options,
    pub sandbox: Sandbox,
    pub cancel: Cancel,
    toolchains: Toolchains,
    workers: Vec<Mutex<Worker>>,
    /// The calling thread is the first worker, so a run of one case starts no thread.
    pool: OnceLock<rayon::ThreadPool>,
}

impl<'a> Pipeline<'a> {
    pub fn new(
        project: &'a Project,
        workspace: &'a Workspace,
        plan: &Plan,
        options: Options,
        cancel: &Cancel,
    ) -> Result<Self> {
        let own = [
            project.root.clone(),
            project.root.join("cases"),
            workspace.folder().to_owned(),
        ];
        let sandbox = Sandbox::new(
            options.sandbox,
            workspace.folder(),
            own.into_iter().chain(plan.case_folders.iter().cloned()),
        )?;
        let folder = workspace.new_folder()?;
        let workers = (0..options.jobs)
            .map(|number| Worker::new(&folder, &sandbox, cancel, number).map(Mutex::new));
        let pipeline = Self {
            project,
            workspace,
            options,
            cancel: cancel.clone(),
            toolchains: Toolchains::new(&project.root, workspace.folder()),
            workers: workers.collect::<Result<_>>()?,
            sandbox,
            pool: OnceLock::new(),
        };
        pipeline.worker().solution.warm_up()?;
        Ok(pipeline)
    }

    /// For work that must have the machine to itself.
    pub fn worker(&self) -> MutexGuard<'_, Worker> {
        lock(&self.workers[0])
    }

    /// Does `work` for `0..count` in parallel, and hands the results to `accept` in order as they
    /// come. After a break or an error, no later item is started or accepted.
    pub fn in_order<T: Send>(
        &self,
        count: usize,
        work: impl Fn(&mut Worker, usize) -> Result<T> + Sync,
        accept: impl FnMut(usize, T) -> ControlFlow<()> + Send,
    ) -> Result<()> {
        let next = AtomicUsize::new(0);
        // Whoever finishes the next item in order accepts it, so no thread is woken for that.
        let queue = Mutex::new((BTreeMap::new(), 0, accept, None));
        let serve = |worker: &Mutex<Worker>| {
            let mut worker = lock(worker);
            while let Some(index) = Some(next.fetch_add(1, Relaxed)).filter(|&index| index < count)
            {
                let result = self.cancel.check().and_then(|()| work(&mut worker, index));
                if result.is_err() {
                    next.fetch_max(count, Relaxed);
                }
                let (waiting, due, accept, outcome) = &mut *lock(&queue);
                waiting.insert(index, result);
                while outcome.is_none()
                    && let Some(result) = waiting.remove(due)
                {
                    match result.map(|item| accept(*due, item)) {
                        Ok(ControlFlow::Continue(())) => *due += 1,
                        end => {
                            *outcome = Some(end.map(drop));
                            next.fetch_max(count, Relaxed);
                        }
                    }
                }
            }
        };
        match &self.workers[1..self.workers.len().min(count.max(1))] {
            [] => serve(&self.workers[0]),
            others => self.pool()?.in_place_scope(|scope| {
                others
                    .iter()
                    .for_each(|worker| scope.spawn(|_| serve(worker)));
                serve(&self.workers[0]);
            }),
        }
        lock(&queue).3.take().unwrap_or(Ok(()))
    }

    /// As [`Self::in_order`], gathering every result.
    pub fn map<I: Sync, T: Send>(
        &self,
        items: &[I],
        work: impl Fn(&mut Worker, &I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let mut results = Vec::with_capacity(items.len());
        self.in_order(
            items.len(),
            |worker, index| work(worker, &items[index]),
            |_, result| {
                results.push(result);
                ControlFlow::Continue(())
            },
        )?;
        Ok(results)
    }

    fn pool(&self) -> Result<&rayon::ThreadPool> {
        if let Some(pool) = self.pool.get() {
            return Ok(pool);
        }
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(self.workers.len() - 1)
            .build()?;
        Ok(self.pool.get_or_init(|| pool))
    }

    pub fn builder(&self) -> Builder<'_> {
        Builder {
            root: &self.project.root,
            languages: &self.project.config.languages,
            toolchains: &self.toolchains,
            workspace: self.workspace,
            sandbox: &self.sandbox,
            sanitize: self.options.sanitize,
        }
    }

    /// A path as a person in the root would type it.
    pub fn shown(&self, path: &std::path::Path) -> String {
        path.strip_prefix(&self.project.root)
            .unwrap_or(path)
            .display()
            .to_string()
    }
}

/// A panic in another thread is about to end the program anyway.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex
        .lock()
        .unwrap_or_else(std::sync::PoisonError::into_inner)
}
