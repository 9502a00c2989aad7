//! `grader --watch`

use std::path::Path;

use anyhow::Result;

use super::args::Run;

use super::{Exit, Shell};
use crate::base::text::{RealPath, a_few, slashed};
use crate::problem::{Project, RootKind};
use crate::report::terminal::{DIM, WARNING};
use crate::tools::watch::{Rounds, Saves, WatchFilter, files_of_plan, worth_listing};

pub fn watch(args: &Run, shell: &Shell) -> Result<Exit> {
    args.outputs.check()?;
    let (root, kind) = Project::locate(&args.filters)?;
    let named = (args.filters.iter().map(Path::new)).chain(args.cases.from.as_deref());
    let named = named.chain(shell.zip.as_deref());
    let filter = WatchFilter::new(&root, named, args.outputs.paths());
    let mut saves = Saves::watch(filter, kind != RootKind::None, &shell.cancel)?;
    if kind == RootKind::None {
        // Tests may yet appear for a source that has none.
        let files = args.filters.iter().flat_map(RealPath::real_path);
        let folders = files.filter_map(|file| Some(file.parent()?.to_owned()));
        saves.follow_folders(folders.chain([root.clone()]).collect());
    }
    let (mut rounds, console) = (Rounds::default(), &shell.console);
    loop {
        let outcome = judge_round(&mut rounds, &mut saves, args, shell);
        console.end_activity();
        if !shell.cancel.is_set() {
            let is_as_before = outcome.unwrap_or_else(|error| {
                console.error(&error);
                false
            });
            if !is_as_before {
                console.say(DIM, "Watching for saves. Ctrl-C stops.");
            }
        }
        let Some(saved) = saves.next() else {
            return Ok(Exit::Interrupted);
        };
        console.begin_screen();
        let names = worth_listing(&saved).map(|path| path.strip_prefix(&root).unwrap_or(path));
        let names = a_few(Vec::from_iter(names.map(slashed)).into_iter());
        if !names.is_empty() {
            console.say(DIM, &format!("Changed: {names}"));
        }
        rounds.unsettled.extend(saved);
    }
}

/// Says whether the last round's report is still on the screen, and still holds.
fn judge_round(rounds: &mut Rounds, saves: &mut Saves, args: &Run, shell: &Shell) -> Result<bool> {
    let setup = args.setup(shell)?;
    let mut plan = setup.plan()?;
    rounds.keep_time_limits(&mut plan);
    saves.follow(files_of_plan(&plan));
    saves.follow_folders(plan.searched_folders.clone());
    let engine = setup.start(plan)?;
    let round = rounds.judge(&engine, args.request(&engine.plan));
    saves.follow(engine.files_of_programs());
    let round = round?;
    let errors = Vec::from_iter(engine.plan.diagnostics.errors());
    match round.report {
        Some(mut report) => {
            report.class.take_if(|_| !round.has_every_solution);
            shell.console.closing(&report);
            args.explain.apply(&engine, &mut report, shell);
            // A result that lacks some solutions must not pass as a baseline.
            report.complete &= round.has_every_solution;
            args.outputs.save(&report, &shell.console)?;
        }
        None if !errors.is_empty() => shell.console.closing_errors(&errors),
        None => {
            let is_as_before = shell.console.keep_last_screen();
            (shell.console).say(DIM, "That changes nothing that is judged.");
            if is_as_before {
                return Ok(true);
            }
        }
    }
    // A clean round must not read as a clean project.
    if !round.still_failing.is_empty() {
        let names = a_few(round.still_failing.into_iter());
        (shell.console).say(WARNING, &format!("Still failing: {names}"));
    }
    Ok(false)
}
