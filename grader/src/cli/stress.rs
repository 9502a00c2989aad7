//! `grader stress`

use anyhow::Result;

use super::args::{Cases, Stress};
use super::inputs::{WholeTask, random_seed, whole_task};
use super::outputs::JsonFile;
use super::setup::Setup;
use super::{Exit, Shell};
use crate::build::BuildKind;
use crate::engine::Options;
use crate::report::terminal::Rerun;
use crate::stress::{self, Event, Search};

pub fn stress(args: &Stress, shell: &Shell) -> Result<Exit> {
    let filters = std::slice::from_ref(&args.filter);
    let mut setup = Setup::new(filters, &Cases::default(), &args.running, shell)?;
    let json = args.json.as_deref().map(JsonFile::new).transpose()?;
    let WholeTask { plan, chosen } = whole_task(&mut setup, &args.inputs)?;
    let search = Search {
        first_seed: args.seed.unwrap_or_else(random_seed),
        runs: args.runs as usize,
        sizes: args.size.clone(),
        budget: args.budget,
    };
    let console = &shell.console;
    let tell = |event: Event| console.stress_event(event);
    let sanitizing = |plan| {
        let options = Options {
            build: BuildKind::Sanitized,
            ..setup.options.clone()
        };
        setup.start_with(plan, options)
    };
    let outcome = stress::stress(&setup.start(plan)?, &sanitizing, &chosen, &search, &tell)?;
    let rerun = Rerun {
        filter: &args.filter,
        flags: &setup.options.flags,
        input_flags: &args.inputs.words(),
    };
    console.stress_outcome(&outcome, &rerun);
    json.map_or(Ok(()), |file| file.write(&outcome))?;
    Ok(match outcome.failure {
        None => Exit::Met,
        Some(_) => Exit::Unmet,
    })
}
