//! The one engine: builds, runs, checks and judges a plan on a pool of workers. It tells a
//! [`Reporter`] what happens, and prints nothing.

mod again;
mod answers;
mod assignment;
mod attempt;
mod case_runner;
mod check;
mod data_files;
mod dialogue;
mod events;
mod evidence;
mod failing_test;
mod feedback;
mod helper;
mod instructions;
pub mod judge;
mod judged;
mod judging;
mod keys;
mod limits;
mod live;
mod options;
mod outputs;
mod passes;
mod points;
mod pool;
mod programs;
mod result_cache;
mod reuse;
mod subject;
mod summary;
#[cfg(test)]
mod tests;
mod time_limit;
mod warm;

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use crate::base::text::count;
use crate::build::{BuildKind, Builder, CaseFiles, Listings, Reaches, Toolchains, WantedHeader};
use crate::model::language::Languages;
use crate::model::plan::{Plan, Task};
use crate::os::{Abilities, Cancel, Platform, Sandbox};
use crate::store::Workspace;
pub use assignment::{Assignment, Request};
pub use attempt::{Attempt, CaseData, RunOverrides, Start, milliseconds};
pub use case_runner::{CaseRunner, NotRun};
pub use data_files::{files_of_case, merged};
pub use events::{Event, Reporter, Silence};
pub use helper::TESTER_ADAPTER;
pub use limits::helper_limits;
pub use live::LiveRun;
pub use options::{Options, Shown, cores};
pub use pool::Pool;
use programs::Programs;
pub use result_cache::{ResultCache, RunKeys};

/// Where an engine works, and for whom.
pub struct Surroundings<'a> {
    pub root: &'a Path,
    pub languages: &'a Languages,
    pub workspace: &'a Workspace,
    pub cancel: &'a Cancel,
    pub reporter: &'a dyn Reporter,
}

pub struct Engine<'a> {
    pub plan: Plan,
    pub options: Options,
    pub machine: Abilities,
    pub pool: Arc<Pool>,
    pub builder: Builder<'a>,
    programs: Programs,
    pub reporter: &'a dyn Reporter,
}

impl<'a> Engine<'a> {
    /// Starts the workers, and runs nothing.
    pub fn new(
        platform: &dyn Platform,
        around: Surroundings<'a>,
        mut plan: Plan,
        mut options: Options,
    ) -> Result<Self> {
        let machine = platform.abilities();
        let of_plan = std::mem::take(&mut plan.diagnostics);
        plan.diagnostics.extend(machine.lacks.clone());
        plan.diagnostics.append(of_plan);
        if options.jobs > machine.most_jobs {
            options.jobs = machine.most_jobs;
            let jobs = count(options.jobs, "job");
            plan.diagnostics.note(format!(
                "running {jobs} at a time, since `ulimit -n` or `ulimit -u` allows no more"
            ));
        }
        let folder = around.workspace.new_folder()?;
        let pool = Pool::new(platform, &folder, options.jobs, around.cancel)?;
        let mut engine = Self::on_pool(Arc::new(pool), machine, around, plan, options);
        if engine.machine.confines {
            let solutions = engine.plan.tasks.iter().flat_map(|task| &task.solutions);
            let sources = solutions.map(|solution| solution.source.path());
            let packages = engine.plan.packages.iter().map(|package| &**package);
            let lack = engine.builder.sandbox.lack_at(sources.chain(packages))?;
            engine.plan.diagnostics.extend(lack);
        }
        Ok(engine)
    }

    /// An engine on the same workers, for the programs that make a package's tests. No flag may
    /// change the tests, so it builds plainly in `languages`, and shortens no limit.
    pub fn for_jury<'j>(&'j self, languages: &'j Languages) -> Engine<'j> {
        let around = Surroundings {
            root: self.builder.root,
            languages,
            workspace: self.builder.workspace,
            cancel: &self.pool.cancel,
            reporter: self.reporter,
        };
        let options = Options {
            build: BuildKind::Plain,
            time_scale: self.options.time_scale.max(1.0),
            ..self.options.clone()
        };
        let (pool, machine) = (Arc::clone(&self.pool), self.machine.clone());
        let plan = Plan {
            packages: self.plan.packages.clone(),
            ..Plan::default()
        };
        Engine::on_pool(pool, machine, around, plan, options)
    }

    fn on_pool(
        pool: Arc<Pool>,
        machine: Abilities,
        around: Surroundings<'a>,
        plan: Plan,
        options: Options,
    ) -> Self {
        let (root, workspace) = (around.root, around.workspace);
        let secrets = [
            root.to_owned(),
            root.join("cases"),
            workspace.folder().to_owned(),
        ];
        let secrets = (secrets.into_iter())
            .chain(plan.case_folders.clone())
            .chain(plan.people.0.keys().cloned());
        Self {
            pool,
            builder: Builder {
                root,
                languages: around.languages,
                toolchains: Toolchains::new(root, workspace.folder(), &plan.packages, &machine),
                workspace,
                sandbox: Sandbox::new(options.sandbox, secrets),
                packages: plan.packages.clone(),
                people: plan.people.clone(),
                machine: machine.clone(),
                listings: Listings::default(),
                reaches: Reaches::default(),
                cases: CaseFiles::of(&plan),
                wanted_header: WantedHeader::default(),
            },
            programs: Programs::default(),
            reporter: around.reporter,
            plan,
            options,
            machine,
        }
    }

    /// The task of a command that has made a plan of one task.
    pub fn only_task(&self) -> &Task {
        assert_eq!(self.plan.tasks.len(), 1, "the plan must have one task");
        &self.plan.tasks[0]
    }
}
