//! `grader compare`

use std::time::Duration;

use anyhow::{Result, ensure};

use super::args::Compare;
use super::inputs::InputFlags;
use super::keeping::{keep_typed_shape, settle_shape};
use crate::problem::Purpose;
use crate::tools::inputs::Inputs;

use super::setup::{Asked, Setup};
use super::{Exit, Shell};
use crate::base::terms::Goal;
use crate::base::text::{shell_line, slashed, thousands};
use crate::engine::{Assignment, Engine, Event, Reporter, Request};
use crate::model::plan::Task;
use crate::report::terminal::Console;
use crate::tools::compare::{is_mostly_startup, rank_by_score, time_variants};
use crate::tools::growth;

const BUDGET: Duration = Duration::from_secs(10);
/// Each variant may run into its time limit on the way up.
const GROWTH_BUDGET: Duration = Duration::from_secs(30);

pub fn compare(args: &Compare, shell: &Shell) -> Result<Exit> {
    args.outputs.check()?;
    args.outputs.check_standings(false)?;
    let grows = args.grow || args.size.is_some();
    let input_flags = shell.typed.of_group::<InputFlags>(&[]);
    ensure!(
        grows || input_flags.is_empty(),
        "--statement, --input, --narrow, --gen, --reference and --validator are for --grow or --size"
    );
    let asked = Asked {
        purpose: if grows {
            Purpose::Grow
        } else {
            Purpose::Compare
        },
        filters: &filters(args),
        cases: Some(&args.cases),
        running: Some(&args.running),
        inputs: Some(&args.inputs),
    };
    let progress = ProgressOnly(&shell.console);
    let mut setup = Setup::new(asked, shell)?;
    setup.options.flags.extend(input_flags);
    let plan = setup.plan_of_one_task()?;
    if grows {
        settle_shape(&plan.tasks[0], shell)?;
    }
    let goal = plan.tasks[0].goal.filter(|_| !grows);
    if goal.is_some() {
        setup.reporter = &progress;
    }
    let engine = setup.start(plan)?;
    match goal {
        Some(goal) => by_score(args, goal, &engine, shell),
        None if grows => at_rising_sizes(args, &engine, shell),
        None => on_cases(args, &engine, shell),
    }
}

/// For variants that take turns, whose lines would be mixed if they were shown as they come.
struct ProgressOnly<'a>(&'a Console);

impl Reporter for ProgressOnly<'_> {
    fn report(&self, event: Event) {
        match event {
            Event::SolutionBegan { .. } | Event::SolutionEnded(_) => {}
            Event::CaseJudged { .. } => self.0.advance(),
            other => self.0.report(other),
        }
    }
}

fn by_score(args: &Compare, goal: Goal, engine: &Engine, shell: &Shell) -> Result<Exit> {
    ensure!(
        args.budget.is_none(),
        "--budget is for timing; a comparison by score runs each variant once on each case"
    );
    let mut report = engine.judge(Request {
        assignments: Assignment::all(&engine.plan),
        needs_hashes: true,
        takes_turns: true,
        ..Request::default()
    })?;
    (report.solutions.iter()).for_each(|solution| shell.console.replay(solution));
    report.score_comparison = (report.complete).then(|| rank_by_score(goal, &report.solutions));
    args.outputs.publish(&report, &shell.console)
}

fn on_cases(args: &Compare, engine: &Engine, shell: &Shell) -> Result<Exit> {
    let mut report = engine.judge(Request {
        assignments: Assignment::all(&engine.plan),
        needs_hashes: true,
        ..Request::default()
    })?;
    let (task, mut warning) = (engine.only_task(), None);
    if report.complete {
        let on_round = |round| shell.console.activity(&format!("Timing round {round}"));
        let budget = args.budget.unwrap_or(BUDGET);
        let timings = time_variants(engine, task, &mut report.solutions, budget, &on_round)?;
        // A shape with no size has no larger inputs to warn of.
        let shape = task.shape.as_ref();
        let can_grow = shape.is_none_or(|shape| shape.sizes().is_some());
        let is_due = can_grow && is_mostly_startup(engine, task, &timings)?;
        warning = is_due.then(|| startup_warning(args, task));
        report.notices.extend(warning.clone());
        report.comparison = Some(timings);
    }
    shell.console.closing(&report);
    warning.inspect(|warning| shell.console.notice(warning));
    args.outputs.save(&report, &shell.console)
}

fn startup_warning(args: &Compare, task: &Task) -> String {
    let has_inputs = task.generator.is_some() || task.shape.is_some();
    let mut words = vec![&*args.task];
    words.extend(args.variants.iter().map(String::as_str));
    format!(
        "the top of this ranking is mostly start-up time, and may change on larger inputs; \
         `grader compare {} --grow{}` runs those",
        shell_line(words),
        if has_inputs { "" } else { " --input SHAPE" }
    )
}

fn at_rising_sizes(args: &Compare, engine: &Engine, shell: &Shell) -> Result<Exit> {
    let console = &shell.console;
    let on_size = |size| console.activity(&format!("Running size {}", thousands(size)));
    let budget = args.budget.unwrap_or(GROWTH_BUDGET);
    let inputs = Inputs::new(engine, engine.only_task(), args.inputs.narrow)?;
    let report = growth::measure(engine, &inputs, args.size.clone(), budget, &on_size)?;
    console.end_activity();
    // The plan's own notices were given at the start.
    let notices = report
        .notices
        .iter()
        .skip(engine.plan.diagnostics.notes().count());
    notices.for_each(|notice| console.notice(notice));
    (report.solutions.iter()).for_each(|solution| console.replay(solution));
    let exit = args.outputs.publish(&report, console)?;
    if matches!(exit, Exit::Unmet) {
        console.caution(inputs.task.doubts());
    }
    keep_typed_shape(inputs.task, &args.inputs, shell);
    Ok(exit)
}

/// Also takes `task/a task/b`, and source files.
fn filters(args: &Compare) -> Vec<String> {
    let task = slashed(&args.task);
    let task = task.trim_end_matches('/');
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
