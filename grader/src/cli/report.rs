//! `grader report`

use anyhow::Result;

use super::Exit;
use super::args::Report;
use crate::engine::judge;
use crate::model::results;
use crate::report::figures::standings::Standings;
use crate::report::figures::wording;
use crate::report::terminal::Console;

pub fn report(args: &Report, console: &Console) -> Result<Exit> {
    args.outputs.check()?;
    let loaded = args
        .results
        .iter()
        .map(|path| Ok((path.clone(), results::load(path)?)))
        .collect::<Result<Vec<_>>>()?;
    let is_sharded = loaded.iter().any(|(_, report)| report.shard.is_some());
    let mut report = results::merge(loaded)?;
    args.outputs
        .check_standings(Standings::of(&report).is_some())?;
    report
        .notices
        .iter()
        .for_each(|notice| console.notice(notice));
    console.set_task_count(wording::tasks(&report).count());
    for solution in &mut report.solutions {
        if is_sharded {
            judge::conclude(
                solution,
                report.failures_waived || solution.failures_waived,
                report.all_cases,
            );
        }
        console.replay(solution);
    }
    console.closing(&report);
    for solution in &report.solutions {
        console.explanation(solution, report.solutions.len() == 1);
    }
    args.outputs.save(&report, console)
}
