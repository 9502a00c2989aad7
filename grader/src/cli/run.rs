//! `grader run`

use anyhow::{Result, ensure};

use super::Exit;
use super::args::{Common, Run};
use super::setup::Setup;
use crate::pipeline::{Baseline, Share};
use crate::report::terminal::Console;
use crate::results::{Report, Shard};
use crate::run::Cancel;

pub fn run(args: &Run, common: &Common, console: &Console, cancel: &Cancel) -> Result<Exit> {
    args.outputs.check()?;
    let baseline = (args.baseline.as_deref())
        .map(|path| Baseline::load(path, args.cases.patterns.is_empty()))
        .transpose()?;
    let mut setup = Setup::new(&args.filters, &args.cases, &args.running, common)?;
    setup.options.fail_fast = args.fail_fast;
    let mut plan = setup.plan()?;
    ensure!(
        args.shard.is_none() || plan.calibration.is_none(),
        "the package gives no time limit, and each shard would derive its own; pass --time"
    );
    let pipeline = setup.start(&mut plan, console, cancel)?;

    let shares = args.shard.map_or_else(
        || Share::all(&plan),
        |(index, count)| Share::of_shard(&plan, index, count),
    );
    let runs = shares.iter().map(|share| share.cases.len()).sum();
    let mut entries = pipeline.prepare(&plan, shares, console)?;
    let complete = pipeline.judge(&mut entries, console)?;

    let mut report = Report {
        flags: setup.flags.clone(),
        shard: args
            .shard
            .map(|(index, count)| Shard { index, count, runs }),
        ..pipeline.report(&plan, complete)
    };
    if (args.outputs.json.is_some() || baseline.is_some()) && !cancel.is_set() {
        report.plan_hash = pipeline.add_hashes(&plan, &mut entries)?;
    }
    if let Some(baseline) = baseline.filter(|_| !cancel.is_set()) {
        let mut changes = pipeline.changes(&baseline, &entries)?;
        if args.filters.is_empty() && args.shard.is_none() && setup.options.has_all_cases {
            changes.extend(baseline.departures(&entries));
        }
        report.baseline = Some(changes);
        let notices = baseline.notices(setup.options.instructions);
        notices.iter().for_each(|notice| console.notice(notice));
        report.notices.extend(notices);
    }
    report.solutions = entries.into_iter().map(|entry| entry.result).collect();
    args.outputs.publish(&report, console)
}
