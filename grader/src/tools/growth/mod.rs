//! Runs a task's variants on the same inputs at rising sizes, and fits their growth.

mod climb;
mod dispute;
mod fit;
mod hard;
mod measure;
mod schedule;
mod variant;
mod vote;

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::base::terms::Verdict;
use crate::base::text::thousands;
use crate::engine::{Assignment, Engine, Request};
use crate::model::plan::Task;
use crate::model::results::Report;
use crate::tools::inputs::{Inputs, allow_any_io};
use climb::{Climb, Course};
pub use schedule::Sizes;
use variant::Variant;
use vote::{is_expected, is_reference};

/// A generator states no bound, so a climb ends here at the latest.
const TOP_WITHOUT_BOUND: u64 = 1_000_000;

/// Measures the task's variants. Without `sizes`, it climbs from the least size to the bound.
pub fn measure(
    engine: &Engine,
    inputs: &Inputs,
    sizes: Option<Sizes>,
    budget: Duration,
    on_size: &dyn Fn(u64),
) -> Result<Report> {
    let task = inputs.task;
    let bounds = inputs.sizes();
    ensure!(
        bounds.is_some() || inputs.shape().is_none(),
        "this shape has no size, so its inputs cannot grow"
    );
    let bound = bounds.as_ref().map(|bounds| *bounds.end());
    let least = bounds.as_ref().map_or(1, |bounds| *bounds.start());
    let course = Course {
        is_open_ended: sizes.is_none() && bound.is_none(),
        sizes: sizes.unwrap_or(Sizes::Between(least..=bound.unwrap_or(TOP_WITHOUT_BOUND))),
        least,
        budget,
    };
    ensure!(
        course.sizes.first() >= least,
        "the shape's least size is {}",
        thousands(least)
    );

    let mut report = report_without_cases(engine, task)?;
    let mut runners = Vec::new();
    for solution in &task.solutions {
        runners.extend(engine.runner(task, solution)?);
    }
    let references = runners.iter_mut().filter(|runner| is_reference(runner));
    references.for_each(allow_any_io);
    runners.sort_by_key(|runner| {
        (
            !is_reference(runner),
            is_expected(runner, Verdict::WrongAnswer),
        )
    });
    if let Some(reference) = inputs.reference()? {
        inputs.vouch_for_reference(&reference)?;
    }
    let mut overrun = None;
    let mut climb = loop {
        let mut variants = Vec::from_iter(runners.iter().map(Variant::new));
        hard::hold_to_cases(engine, inputs, &mut variants)?;
        if let Some(reference) = variants
            .iter_mut()
            .find(|variant| is_reference(variant.runner))
        {
            reference.outgrown_at = overrun;
        }
        let mut climb = Climb {
            course: &course,
            inputs,
            on_size,
            variants,
            notices: Vec::new(),
            start: Instant::now(),
            dispute: None,
        };
        if !runners.is_empty() {
            let outcome = engine.pool.alone(|worker| climb.run(worker));
            // An interrupt keeps what was measured before it.
            report.interrupted = engine.pool.cancel.is_interrupted();
            report.complete = !report.interrupted;
            outcome.or_else(|error| report.interrupted.then_some(()).ok_or(error))?;
        }
        // The sanitized reference cannot be built while the climb holds the workers. So the climb
        // starts again, with the reference kept to the sizes below its overrun.
        match &climb.dispute {
            Some(dispute) if report.complete && dispute.is_overrun_of_reference(inputs)? => {
                overrun = Some(dispute.size);
            }
            _ => break climb,
        }
    };
    climb.notices.extend(overrun.map(|size| {
        let (name, size) = (&runners[0].solution.name, thousands(size));
        format!("the reference, {name}, overruns an array at size {size}, and gives no answer from there on")
    }));
    fill_in(&mut report, climb, bound);
    Ok(report)
}

/// Builds the variants, and gives all that is known of them before they run.
fn report_without_cases(engine: &Engine, task: &Task) -> Result<Report> {
    let mut assignments = Vec::from_iter(Assignment::of_task(task));
    assignments
        .iter_mut()
        .for_each(|assignment| assignment.cases.clear());
    let mut report = engine.judge(Request {
        assignments,
        needs_hashes: true,
        ..Request::default()
    })?;
    report.all_cases = false;
    for solution in &mut report.solutions {
        solution.as_expected = solution.verdict != Verdict::CompileError
            || solution.expected.contains(&Verdict::CompileError);
    }
    Ok(report)
}

fn fill_in(report: &mut Report, mut climb: Climb, bound: Option<u64>) {
    let mut growths = Vec::new();
    report.notices.append(&mut climb.notices);
    for result in &mut report.solutions {
        let is_it = |variant: &Variant| variant.growth.name == result.name;
        let Some(place) = climb.variants.iter().position(is_it) else {
            continue;
        };
        let variant = climb.variants.swap_remove(place);
        report.notices.extend(variant.cut_at.map(|size| {
            let (name, size) = (&result.name, thousands(size));
            format!("--budget left no time to run {name} at size {size}")
        }));
        growths.push(variant.finish(result, bound));
    }
    let sizes = growths
        .iter()
        .flat_map(|growth| &growth.points)
        .map(|point| point.size);
    if let Some(bound) = bound.filter(|&bound| sizes.max() > Some(bound)) {
        let notice = format!("sizes past {} are beyond the bound", thousands(bound));
        report.notices.push(notice);
    }
    report.growth = Some(growths);
    report.growth_bound = bound;
}
