//! `grader stress`

use anyhow::{Result, bail};

use super::Exit;
use super::args::{Cases, Common, Stress};
use super::setup::Setup;
use crate::pipeline::Share;
use crate::report::terminal::Console;
use crate::run::Cancel;
use crate::stress::{Rig, Search, shrink};

/// Random seeds stay below this, so that they fit a generator's `int`.
const SEED_BOUND: u64 = 1_000_000_000;

pub fn stress(args: &Stress, common: &Common, console: &Console, cancel: &Cancel) -> Result<Exit> {
    let filters = std::slice::from_ref(&args.filter);
    let mut setup = Setup::new(filters, &Cases::default(), &args.running, common)?;
    setup.project.require_folders()?;
    setup.selection.without_cases = true;
    let matched = setup.plan()?.tasks;
    let [matched] = &matched[..] else {
        let (filter, tasks) = (&args.filter, matched.len());
        bail!("`{filter}` matches {tasks} tasks; stress one at a time")
    };
    let chosen = Vec::from_iter(matched.solutions.iter().map(|solution| &*solution.name));

    // The answer comes from the task's other variants: the reference, or else any.
    setup.selection.filters.push(matched.name.clone());
    let mut plan = setup.plan()?;
    let pipeline = setup.start(&mut plan, console, cancel)?;
    let task = &plan.tasks[0];
    let needed = Share::of_task(task).filter(|share| {
        let name = &*share.solution.name;
        chosen.contains(&name)
            || task
                .reference
                .as_ref()
                .is_none_or(|trusted| trusted == name)
    });
    let entries = pipeline.prepare(&plan, needed.collect(), console)?;
    let rig = Rig::new(&pipeline, task, &entries, &chosen, console)?;

    let search = Search {
        first_seed: args.seed.unwrap_or_else(|| fastrand::u64(..SEED_BOUND)),
        runs: args.runs as usize,
        sizes: args.size.clone(),
    };
    console.stress_began(&search);
    let (failure, tried) = search.run(&rig, console)?;
    let Some(failure) = failure else {
        console.stress_passed(&rig, tried);
        return Ok(Exit::Met);
    };
    rig.vouch_for_reference()?;
    console.stress_failed(&rig, &failure, tried);
    let failure = shrink(&rig, failure, &search, args.budget, console)?;
    // Shown first, so that a folder that cannot be written does not cost the finding.
    console.shrunk(&rig, &failure)?;
    console.kept(&rig, &failure, &rig.keep(&failure)?, &setup.flags)?;
    Ok(Exit::Unmet)
}
