//! `grader stress`

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::Args;

use super::flags::Running;
use super::inputs::{InputFlags, random_seed};
use super::keeping::{keep_typed_shape, settle_shape};
use super::outputs::JsonFile;
use super::setup::{Asked, Setup};
use super::{Exit, Shell, statement};
use crate::base::text::units::parse_time;
use crate::problem::Purpose;
use crate::report::terminal::Rerun;
use crate::shape::whole_number;
use crate::tools::inputs::with_brute_force;
use crate::tools::stress::{self, Event, Settings};

const SEARCHING: &str = "Searching";
const SEARCH_TIME: Duration = Duration::from_secs(10);

#[derive(Args)]
pub struct Stress {
    /// A task, task/variant or a source file
    #[arg(value_name = "TASK|FILE")]
    pub filter: String,
    #[command(flatten)]
    pub inputs: InputFlags,
    /// How long to search, beyond the builds and the hard inputs [default: 10s, unless --runs is given]
    #[arg(long = "for", value_name = "T", value_parser = parse_time)]
    pub duration: Option<Duration>,
    #[command(flatten)]
    pub running: Running,
    /// Stop after this many small inputs
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), help_heading = SEARCHING)]
    pub runs: Option<u32>,
    /// The first seed [default: random]
    #[arg(long, value_name = "S", help_heading = SEARCHING)]
    pub seed: Option<u64>,
    /// Try only this size, or climb this range again and again [default: 1..100 for a generator]
    #[arg(long, value_name = "N|MIN..MAX", value_parser = parse_range, help_heading = SEARCHING)]
    pub size: Option<RangeInclusive<u64>>,
    /// How long to go on shrinking
    #[arg(long, value_name = "T", default_value = "5s", value_parser = parse_time, help_heading = SEARCHING)]
    pub budget: Duration,
    /// Save what was found as JSON; - is standard output
    #[arg(long, value_name = "FILE", help_heading = SEARCHING)]
    pub json: Option<PathBuf>,
}

pub fn stress(args: &Stress, shell: &Shell) -> Result<Exit> {
    let asked = Asked {
        purpose: Purpose::Search,
        filters: std::slice::from_ref(&args.filter),
        cases: None,
        running: Some(&args.running),
        inputs: Some(&args.inputs),
    };
    let mut setup = Setup::new(asked, shell)?;
    let json = args.json.as_deref().map(JsonFile::new).transpose()?;
    let mut plan = setup.plan_of_one_task()?;
    if let Some(pasted) = statement::ask_for(&plan.tasks[0], shell)? {
        setup.selection.statement = Some(pasted);
        plan = setup.plan_of_one_task()?;
    }
    let is_kept = settle_shape(&plan.tasks[0], shell)?;
    let settings = Settings {
        first_seed: args.seed.unwrap_or_else(random_seed),
        runs: args.runs.map(|runs| runs as usize),
        time: args.duration.or(args.runs.is_none().then_some(SEARCH_TIME)),
        sizes: args.size.clone(),
        budget: args.budget,
        is_narrow: args.inputs.narrow,
    };
    let console = &shell.console;
    let tell = |event: Event| console.stress_event(event);
    let engine = setup.start(plan)?;
    let task = &with_brute_force(&engine, engine.only_task())?;
    let outcome = stress::stress(&engine, task, &settings, &tell)?;
    let rerun = Rerun {
        flags: &setup.options.flags,
        saves_apart: task.new_cases.is_apart,
        for_gen: &words_for_gen(args, is_kept, shell),
    };
    console.stress_outcome(&outcome, &rerun);
    keep_typed_shape(task, &args.inputs, shell);
    json.map_or(Ok(()), |file| file.write(&outcome, console))?;
    Ok(match outcome.failure {
        None => Exit::Met,
        Some(_) => Exit::Unmet,
    })
}

/// `is_kept` says that the task's own files now hold what the statement gave.
fn words_for_gen(args: &Stress, is_kept: bool, shell: &Shell) -> Vec<String> {
    // With no shape of its own, the command takes the task's.
    let mut words = Vec::from_iter(args.inputs.input.is_none().then(|| args.filter.clone()));
    words.extend(shell.typed.named(&["input", "narrow", "validator"]));
    words.extend(shell.typed.named(if is_kept {
        &["directory"]
    } else {
        &["statement", "directory"]
    }));
    words
}

fn parse_range(text: &str) -> Result<RangeInclusive<u64>, String> {
    let (low, high) = text.split_once("..").unwrap_or((text, text));
    let range = whole_number(low).zip(whole_number(high));
    range
        .filter(|(low, high)| (1..=*high).contains(low))
        .map(|(low, high)| low..=high)
        .ok_or_else(|| "expected a size of 1 or more, or a range such as 1..100".to_owned())
}
