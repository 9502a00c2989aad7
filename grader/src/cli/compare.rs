//! `grader compare`

use anyhow::{Result, ensure};

use super::Exit;
use super::args::{Common, Compare};
use super::setup::Setup;
use crate::pipeline::Share;
use crate::report::terminal::Console;
use crate::results::Report;
use crate::run::Cancel;

pub fn compare(
    args: &Compare,
    common: &Common,
    console: &Console,
    cancel: &Cancel,
) -> Result<Exit> {
    args.outputs.check()?;
    let setup = Setup::new(&filters(args), &args.cases, &args.running, common)?;
    let mut plan = setup.plan()?;
    let pipeline = setup.start(&mut plan, console, cancel)?;
    ensure!(
        plan.tasks.len() == 1,
        "`{}` matches {} tasks; compare one at a time",
        args.task,
        plan.tasks.len()
    );

    let mut entries = pipeline.prepare(&plan, Share::all(&plan), console)?;
    let complete = pipeline.judge(&mut entries, console)?;
    let mut report = Report {
        flags: setup.flags.clone(),
        ..pipeline.report(&plan, complete)
    };
    if complete {
        report.comparison = Some(pipeline.time_variants(&mut entries, args.budget, console)?);
        report.plan_hash = pipeline.add_hashes(&plan, &mut entries)?;
    }
    report.solutions = entries.into_iter().map(|entry| entry.result).collect();
    args.outputs.publish(&report, console)
}

/// Also takes `task/a task/b`, and source files with `--cases`.
fn filters(args: &Compare) -> Vec<String> {
    let task = args.task.trim_end_matches('/');
    let is_file = |word: &str| word.contains('.') && std::path::Path::new(word).is_file();
    if args.variants.is_empty() || is_file(task) || task.contains('/') {
        return [&args.task]
            .into_iter()
            .chain(&args.variants)
            .cloned()
            .collect();
    }
    let filter = |variant: &String| {
        let is_whole = variant.starts_with(&format!("{task}/")) || is_file(variant);
        if is_whole {
            variant.clone()
        } else {
            format!("{task}/{variant}")
        }
    };
    args.variants.iter().map(filter).collect()
}
