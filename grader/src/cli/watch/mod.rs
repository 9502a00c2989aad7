//! `grader --watch`

mod memory;
mod saves;

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;

use super::Exit;
use super::args::{Common, Run};
use super::setup::Setup;
use crate::discover::Project;
use crate::pipeline::Share;
use crate::report::terminal::{Console, DIM};
use crate::results::Report;
use crate::run::Cancel;
use memory::Memory;
use saves::Saves;

pub fn watch(args: &Run, common: &Common, console: &Console, cancel: &Cancel) -> Result<Exit> {
    args.outputs.check()?;
    let (root, kind) = Project::locate(&args.filters)?;
    let mut saves = Saves::watch(&root, kind, args, cancel)?;
    let mut memory = Memory::default();
    // Saves whose effects have not been judged to the end. `None` stands for everything.
    let mut unsettled: Option<BTreeSet<PathBuf>> = None;
    loop {
        match judge_changes(
            args,
            common,
            console,
            cancel,
            &mut memory,
            unsettled.as_ref(),
        ) {
            _ if cancel.is_set() => console.end_activity(),
            Ok(()) => unsettled = Some(BTreeSet::new()),
            Err(error) => {
                console.error(&error);
                unsettled = None;
            }
        }
        if !cancel.is_set() {
            console.say(DIM, "Watching for saves. Ctrl-C stops.");
        }
        let Some(saved) = saves.next() else {
            return Ok(Exit::Interrupted);
        };
        let names: Vec<_> = saved
            .iter()
            .take(3)
            .map(|path| {
                path.strip_prefix(&root)
                    .unwrap_or(path)
                    .display()
                    .to_string()
            })
            .collect();
        console.say(
            DIM,
            &format!(
                "\nChanged: {}{}",
                names.join(", "),
                if saved.len() > 3 { ", and more" } else { "" }
            ),
        );
        unsettled
            .iter_mut()
            .for_each(|unsettled| unsettled.extend(saved.iter().cloned()));
    }
}

fn judge_changes(
    args: &Run,
    common: &Common,
    console: &Console,
    cancel: &Cancel,
    memory: &mut Memory,
    saved: Option<&BTreeSet<PathBuf>>,
) -> Result<()> {
    let mut setup = Setup::new(&args.filters, &args.cases, &args.running, common)?;
    setup.options.fail_fast = args.fail_fast;
    let (plan, pipeline) = setup.start(console, cancel)?;
    let mut shares = Share::all(&plan);
    if let Some(saved) = saved {
        shares.retain(|share| {
            saved
                .iter()
                .any(|path| Memory::may_affect(&setup.project, path, share))
        });
    }
    let mut entries = pipeline.prepare(&plan, shares, console)?;
    let fingerprints = memory.narrow(&mut entries, saved);
    if entries.is_empty() {
        console.say(DIM, "That changes nothing that is judged.");
        return Ok(());
    }
    let complete = pipeline.judge(&mut entries, console)?;
    cancel.check()?;
    let mut report = Report {
        flags: setup.flags.clone(),
        ..pipeline.report(&plan, complete)
    };
    if args.outputs.json.is_some() {
        report.plan_hash = pipeline.add_hashes(&plan, &mut entries)?;
    }
    memory.remember(&entries, fingerprints);
    report.solutions = entries.into_iter().map(|entry| entry.result).collect();
    args.outputs.publish(&report, console).map(drop)
}
