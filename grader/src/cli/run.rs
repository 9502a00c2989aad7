//! `grader run`

use anyhow::{Result, bail, ensure};

use super::args::Run;
use super::setup::{Asked, Setup};
use super::validate::validate;
use super::{Exit, Shell};
use crate::engine::{Assignment, Request, Shown};
use crate::model::plan::Plan;
use crate::model::results::Shard;
use crate::problem::Purpose;
use crate::report::terminal::DIM;
use crate::tools::baseline::Baseline;
use crate::tools::prepare::Demand;

pub fn run(args: &Run, shell: &Shell) -> Result<Exit> {
    args.outputs.check()?;
    let has_all_cases = args.cases.patterns.is_empty();
    let baseline = (args.baseline.as_deref())
        .map(|path| Baseline::load(path, has_all_cases))
        .transpose()?;
    let mut setup = args.setup(shell)?;
    (baseline.iter()).try_for_each(|baseline| baseline.check_build(setup.options.build))?;
    let plan = setup.plan()?;
    ensure!(
        args.shard.is_none() || plan.calibrations.is_empty(),
        "the package gives no time limit, and each shard would derive its own; pass --time, or give its task a `time`"
    );
    let is_split = args.shard.is_some_and(|(_, count)| count > 1);
    if let Some(baseline) = &baseline {
        baseline.check_goals(&plan)?;
        if let Some(task) = plan
            .tasks
            .iter()
            .find(|task| is_split && task.goal.is_some())
        {
            bail!(
                "{} is held to its baseline by the score on all its cases, so it cannot be sharded; judge that task without --shard",
                task.name
            );
        }
    }
    let is_whole = has_all_cases && !is_split;
    args.outputs
        .check_standings(is_whole && plan.class.is_some())?;
    let solutions = args.request(&plan).assignments.len();
    let explains = args.explain.is_wanted(&setup.options, solutions, shell);
    setup.demand = Demand {
        shard: args.shard,
        spares_reused: !(args.validate || baseline.is_some() || explains),
        first_failure: args.first_failure,
        outlasts_unmade_tests: true,
    };
    let engine = setup.start(plan)?;
    let request = args.request(&engine.plan);
    let omissions = args
        .validate
        .then(|| validate(&engine, &request.assignments, shell));
    let omissions = omissions.transpose()?.unwrap_or_default();
    let mut report = engine.judge(request)?;
    report.notices.extend(omissions);

    if let Some(baseline) = baseline.filter(|_| !shell.cancel.is_set()) {
        let mut changes = baseline.changes(&engine, setup.project.config.thresholds, &report)?;
        if args.filters.is_empty() && args.shard.is_none() && has_all_cases {
            changes.extend(baseline.departures(&report));
        }
        report.baseline = Some(changes);
        if args.only_new {
            baseline.mark_known_failures(&mut report);
        }
        let notices = baseline.notices(args.cases.instructions);
        (notices.iter()).for_each(|notice| shell.console.notice(notice));
        report.notices.extend(notices);
    }
    shell.console.closing(&report);
    if !shell.cancel.is_set() {
        args.explain.apply(&engine, &mut report, shell);
        // The judging was over, so its exit status stands.
        shell.cancel.forget_interrupt();
    }
    (args.outputs).save_sparing(args.baseline.as_deref(), &report, &shell.console)
}

/// `--list`
pub fn list(args: &Run, shell: &Shell) -> Result<Exit> {
    let setup = args.setup(shell)?;
    let plan = setup.plan()?;
    plan.found
        .iter()
        .for_each(|found| shell.console.say(DIM, found));
    shell.console.plan(&plan);
    let is_whole = plan.diagnostics.errors().next().is_none();
    Ok(if is_whole {
        Exit::Met
    } else {
        Exit::CouldNotJudge
    })
}

impl Run {
    pub(super) fn setup<'a>(&self, shell: &'a Shell) -> Result<Setup<'a>> {
        let asked = Asked {
            purpose: if self.list {
                Purpose::List
            } else {
                Purpose::Judge
            },
            filters: &self.filters,
            cases: Some(&self.cases),
            running: Some(&self.running),
            inputs: None,
        };
        let mut setup = Setup::new(asked, shell)?;
        setup.options.cached = self.cached;
        if self.show {
            setup.options.shown = Shown::Everything;
        }
        Ok(setup)
    }

    pub fn request<'a>(&self, plan: &'a Plan) -> Request<'a> {
        let assignments = match self.shard {
            Some((index, count)) => Assignment::of_shard(plan, index, count),
            None => Assignment::all(plan),
        };
        let runs = assignments
            .iter()
            .map(|assignment| assignment.cases.len())
            .sum();
        Request {
            assignments,
            shard: (self.shard).map(|(index, count)| Shard { index, count, runs }),
            fail_fast: self.fail_fast,
            first_failure: self.first_failure,
            needs_hashes: self.outputs.json.is_some() || self.baseline.is_some(),
            takes_turns: false,
        }
    }
}
