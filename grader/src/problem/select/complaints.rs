//! What is wrong with a plan as a whole, and which flags have changed nothing in it.

use anyhow::{Result, bail};

use super::selection::Selection;
use crate::base::text::a_few;
use crate::model::plan::{Authority, Diagnostics, Plan, Protocol, RuleKey, Task};
use crate::problem::facts::Lack;
use crate::problem::markers::RootKind;
use crate::problem::project::Project;

/// What was passed over may be just the tests that are said to be missing.
pub fn with_notes_on_tests(error: anyhow::Error, diagnostics: &Diagnostics) -> anyhow::Error {
    match error.downcast_ref() {
        Some(Lack::Tests(lack)) => Lack::Tests(format!("{lack}{}", lines(diagnostics))).into(),
        _ => error,
    }
}

/// A lone error is the message itself, and so is not repeated among the lines.
fn lines(diagnostics: &Diagnostics) -> String {
    let has_several = diagnostics.errors().nth(1).is_some();
    let errors = diagnostics.errors().filter(|_| has_several);
    let errors = errors.map(|error| format!("{}: {}", error.task, error.message));
    let all = errors.chain(diagnostics.notes().map(str::to_owned));
    all.map(|line| format!("\n{line}")).collect()
}

pub fn check_tasks(plan: &Plan, project: &Project, has_sources: bool) -> Result<()> {
    if !plan.tasks.is_empty() {
        return Ok(());
    }
    let said = lines(&plan.diagnostics);
    match project.kind {
        _ if has_sources => bail!("nothing can be judged{said}"),
        RootKind::None => bail!(
            "no judge.toml or cases/ here or above, and no source with tests here or below; \
             start a project with `grader init`, or judge one file with `grader FILE --cases DIR_OR_ZIP`{said}"
        ),
        _ => bail!("there is no solution to judge; `grader new TASK` starts one{said}"),
    }
}

/// A flag that changes nothing must not seem to have been heeded.
pub fn mention_idle_flags(plan: &mut Plan, project: &Project, selection: &Selection) {
    let (flags, tasks) = (&selection.settings, &plan.tasks);
    let solutions = tasks.iter().flat_map(|task| &task.solutions);
    let mut languages =
        solutions.filter_map(|solution| project.config.languages.of_source(&solution.source));
    if !flags.flags.0.is_empty() && languages.all(|language| flags.flags.of(language).is_empty()) {
        (plan.diagnostics)
            .note("-I, -D, --std and --flags are for C and C++, and fit no solution here");
    }
    let names = |is_so: &dyn Fn(&Task) -> bool| {
        let names = Vec::from_iter(
            tasks
                .iter()
                .filter(|task| is_so(task))
                .map(|task| task.name.clone()),
        );
        (!names.is_empty()).then(|| a_few(names.into_iter()))
    };
    let checked = names(&|task| flags.comparing.is_set() && task.helpers().next().is_some());
    plan.diagnostics.extend(checked.map(|tasks| {
        format!("the flags for comparing do not apply to {tasks}, where a checker or an interactor decides")
    }));
    let unscored = names(&|task| {
        task.goal.is_none()
            && task
                .helpers()
                .any(|helper| helper.protocol == Protocol::Ahc)
    });
    plan.diagnostics.extend(unscored.map(|tasks| {
        format!("the scores of {tasks} are not counted; pass --score max or --score min")
    }));
    let is_published = |task: &Task| task.applied.authority(RuleKey::Output) == Authority::Package;
    let published = names(&|task| selection.preset.is_some() && is_published(task));
    plan.diagnostics.extend(published.map(|tasks| {
        format!(
            "--preset gives {tasks} only its compiler flags, since a package brings its own rules"
        )
    }));
}
