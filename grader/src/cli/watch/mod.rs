//! `grader --watch`

mod affects;
mod memory;
mod saves;
mod sieve;

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::Exit;
use super::args::{Common, Run};
use super::setup::Setup;
use crate::discover::Project;
use crate::pipeline::Share;
use crate::plan::Plan;
use crate::report::terminal::{Console, DIM, WARNING};
use crate::results::Report;
use crate::run::Cancel;
use crate::text::a_few;
use affects::{may_affect, spares_time_limit};
use memory::Memory;
use saves::Saves;

struct Session<'a> {
    args: &'a Run,
    common: &'a Common,
    console: &'a Console,
    cancel: &'a Cancel,
    memory: Memory,
    /// Saves whose effects have not been judged to the end.
    unsettled: BTreeSet<PathBuf>,
    /// Until one round has run to its end, every task is judged.
    has_settled: bool,
    /// That of the last round, which spares a Kattis package from deriving it again.
    time_limit: Option<Duration>,
}

pub fn watch(args: &Run, common: &Common, console: &Console, cancel: &Cancel) -> Result<Exit> {
    args.outputs.check()?;
    let (root, kind) = Project::locate(&args.filters)?;
    let mut saves = Saves::watch(&root, kind, args, cancel)?;
    let mut session = Session {
        args,
        common,
        console,
        cancel,
        memory: Memory::default(),
        unsettled: BTreeSet::new(),
        has_settled: false,
        time_limit: None,
    };
    loop {
        let outcome = session.judge_changes();
        console.end_activity();
        if !cancel.is_set() {
            match outcome {
                Ok(()) => (session.unsettled, session.has_settled) = (BTreeSet::new(), true),
                Err(error) => console.error(&error),
            }
            console.say(DIM, "Watching for saves. Ctrl-C stops.");
        }
        let Some(saved) = saves.next() else {
            return Ok(Exit::Interrupted);
        };
        let shown = |path: &Path| {
            path.strip_prefix(&root)
                .unwrap_or(path)
                .display()
                .to_string()
        };
        let names = a_few(saved.iter().map(|path| shown(path)));
        console.say(DIM, &format!("\nChanged: {names}"));
        session.unsettled.extend(saved);
    }
}

impl Session<'_> {
    fn judge_changes(&mut self) -> Result<()> {
        let Self { args, console, .. } = *self;
        let mut setup = Setup::new(&args.filters, &args.cases, &args.running, self.common)?;
        setup.options.fail_fast = args.fail_fast;
        let mut plan = setup.plan()?;
        self.keep_time_limit(&mut plan);
        let pipeline = setup.start(&mut plan, console, self.cancel)?;
        self.time_limit = plan.tasks[0].limits.time;
        let mut shares = Share::all(&plan);
        shares.retain(|share| {
            let affects = |saved: &PathBuf| may_affect(&setup.project, saved, share.task);
            !self.has_settled || args.cases.from.is_some() || self.unsettled.iter().any(affects)
        });
        let mut entries = pipeline.prepare(&plan, shares, console)?;
        self.memory.narrow(&mut entries, &self.unsettled);
        let judged = entries
            .iter()
            .map(|entry| entry.result.full_name())
            .collect();
        if entries.is_empty() {
            console.say(DIM, "That changes nothing that is judged.");
        } else {
            let complete = pipeline.judge(&mut entries, console)?;
            self.cancel.check()?;
            let mut report = Report {
                flags: setup.flags.clone(),
                ..pipeline.report(&plan, complete)
            };
            if args.outputs.json.is_some() {
                report.plan_hash = pipeline.add_hashes(&plan, &mut entries)?;
            }
            self.memory.remember(&entries);
            report.solutions = entries.into_iter().map(|entry| entry.result).collect();
            args.outputs.publish(&report, console)?;
        }
        self.recall_failures(&plan, &judged);
        Ok(())
    }

    fn keep_time_limit(&self, plan: &mut Plan) {
        let task = &mut plan.tasks[0];
        let stands = (self.unsettled.iter()).all(|saved| spares_time_limit(saved, task));
        if stands && self.time_limit.is_some() && plan.calibration.take().is_some() {
            task.limits.time = self.time_limit;
        }
    }

    /// A clean round must not read as a clean project.
    fn recall_failures(&self, plan: &Plan, judged: &HashSet<String>) {
        let failing: Vec<_> = (Share::all(plan).iter())
            .map(|share| format!("{}/{}", share.task.name, share.solution.name))
            .filter(|name| !judged.contains(name) && self.memory.is_failing(name))
            .collect();
        if !failing.is_empty() {
            (self.console).say(
                WARNING,
                &format!("Still failing: {}", a_few(failing.into_iter())),
            );
        }
    }
}
