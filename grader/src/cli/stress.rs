//! `grader stress`

use anyhow::Result;

use super::args::{Cases, Stress};
use super::inputs::{WholeTask, random_seed, whole_task};
use super::outputs::JsonFile;
use super::setup::Setup;
use super::{Exit, Shell};
use crate::build::BuildKind;
use crate::plan::Solution;
use crate::report::terminal::Rerun;
use crate::stress::{self, Event, Search};

pub fn stress(args: &Stress, shell: &Shell) -> Result<Exit> {
    let filters = std::slice::from_ref(&args.filter);
    let mut setup = Setup::new(filters, &Cases::default(), &args.running, shell)?;
    let json = args.json.as_deref().map(JsonFile::new).transpose()?;
    let WholeTask { mut plan, chosen } = whole_task(&mut setup, &args.inputs)?;
    let search = Search {
        first_seed: args.seed.unwrap_or_else(random_seed),
        runs: args.runs as usize,
        sizes: args.size.clone(),
        budget: args.budget,
    };
    let console = &shell.console;
    let tell = |event: Event| console.stress_event(event);
    let mut outcome = stress::stress(&setup.start(plan.clone())?, &chosen, &search, &tell)?;

    let (task, languages) = (&mut plan.tasks[0], &setup.project.config.languages);
    let reference = task.reference.take();
    let can_be_sanitized = |own: &Solution| {
        let language = languages.of_file(own.source.path());
        chosen.contains(&own.name)
            && reference.as_ref() != Some(&own.name)
            && language.is_some_and(|own| !own.sanitize_flags.is_empty())
    };
    task.solutions.retain(can_be_sanitized);
    if outcome.failure.is_none()
        && outcome.hard_inputs > 0
        && !setup.options.build.has_checks()
        && !task.solutions.is_empty()
    {
        setup.options.build = BuildKind::Sanitized;
        plan.notices.clear();
        match setup
            .start_quietly(plan)
            .and_then(|engine| stress::sanitized(&engine, &chosen, &search, &tell, &mut outcome))
        {
            // What was found stands, even on a machine that has no sanitizers.
            Err(why) if !shell.cancel.is_set() && outcome.sanitized_inputs == 0 => {
                console.notice(&format!("the sanitizers could not be used: {why:#}"))
            }
            done => done?,
        }
    }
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
