//! Builds a task, once, from its problem, its rules, its solutions and its cases.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::config::{CompilerFlags, Settings};
use super::facts::Problem;
use super::rules::Rules;
use super::solutions::header;
use crate::base::terms::Scoring;
use crate::base::text::typed;
use crate::model::language::Languages;
use crate::model::plan::{
    Authority, BruteForce, Case, CaseHome, CaseOptions, CheckKind, Comparison, Io, Protocol,
    RuleKey, RunKind, Solution, Task, TestRecipe,
};

/// What a task is made of, beside its problem and its rules.
#[derive(Default)]
pub struct Parts {
    pub name: String,
    pub short_name: Option<String>,
    pub solutions: Vec<Solution>,
    /// The name of the solution whose answers are trusted.
    pub reference: Option<String>,
    pub brute_forces: Vec<BruteForce>,
    pub cases: Vec<Case>,
    pub recipe: Option<Arc<TestRecipe>>,
    pub scoring: Option<Scoring>,
    /// Where the cases lie, in words.
    pub case_places: String,
    /// The solution will only be run, so no checker or interactor is built.
    pub is_unjudged: bool,
    pub new_cases: CaseHome,
    pub new_case_options: Option<Arc<CaseOptions>>,
}

pub fn build(parts: Parts, problem: &Problem, rules: &Rules) -> Result<Task> {
    // Every field is named, so that a new one does not compile until it has been given a place.
    // The ignored fields reach the task through `equip`, the parts, or the methods below.
    let Settings {
        limits,
        stacks,
        extra_time,
        extra_memory,
        preset: _,
        io,
        file,
        input_file,
        output_file,
        comparing,
        output_only: _,
        data,
        goal,
        shape,
        generator,
        validator,
        any_answer,
        interactive: _,
        checkers: _,
        interactor: _,
        scoring: _,
        flags: _,
        link: _,
        reference: _,
    } = rules.settings.clone();
    let interactor = rules.settings.usable_interactor().cloned();
    let is_testlibs = (interactor.iter()).any(|helper| helper.protocol == Protocol::Testlib);
    let check = match rules.settings.usable_checkers() {
        _ if parts.is_unjudged => CheckKind::default(),
        [] if is_testlibs && any_answer != Some(true) => CheckKind::InteractorsResult,
        [] if interactor.is_some() => CheckKind::Interactor,
        [] if rules.settings.takes_any_answer() => CheckKind::AnyAnswer,
        [] => CheckKind::Comparison(comparing.comparison()),
        checkers => CheckKind::Checkers(checkers.to_vec()),
    };
    let one_pass = match interactor {
        Some(_) if parts.is_unjudged => RunKind::Batch(Io::Stdio),
        Some(interactor) => RunKind::Interactive(Box::new(interactor)),
        None => RunKind::Batch(io.unwrap_or_default()),
    };
    let case = |case: Case| Case {
        options: under(rules, case.options),
        ..case
    };
    let task = Task {
        name: parts.name,
        short_name: parts.short_name,
        cases: parts.cases.into_iter().map(case).collect(),
        case_places: parts.case_places,
        recipe: parts.recipe,
        solutions: parts.solutions,
        limits,
        derived_time: problem.derived_time,
        is_timed_here: false,
        ignores_time_factors: extra_time == Some(false),
        ignores_memory_allowances: extra_memory == Some(false),
        stacks: stacks.unwrap_or_default(),
        run: match problem.most_passes.filter(|_| !parts.is_unjudged) {
            Some(most) => RunKind::MultiPass {
                each: Box::new(one_pass),
                most,
            },
            None => one_pass,
        },
        rules: problem.run_rules,
        file,
        input_file,
        output_file,
        data,
        check,
        keeps_bytes: comparing.comparison() == Comparison::Exact,
        scoring: parts.scoring,
        goal: goal.filter(|_| !parts.is_unjudged),
        shape,
        shape_file: problem.shape_file.clone(),
        statement: problem.statement.clone(),
        generator,
        validator,
        validation: problem.validation.clone(),
        reference: parts.reference,
        brute_forces: parts.brute_forces,
        new_cases: parts.new_cases,
        new_case_options: under(rules, parts.new_case_options),
        applied: rules.applied.clone(),
    };
    check_file_names(&task).map(|()| task)
}

/// Gives a solution the name of its files, and the flags and links that are for its language.
pub fn equip(
    solution: &mut Solution,
    short_name: &str,
    problem: &Problem,
    settings: &Settings,
    languages: &Languages,
) {
    solution.usaco_name = header::file_name(solution.source.path(), short_name);
    let Some(language) = languages.of_source(&solution.source) else {
        return;
    };
    solution.flags.extend(settings.flags.of(language));
    let link = settings.link.of(language);
    if !link.is_empty() {
        solution.link = link;
    }
    if !solution.link.is_empty() {
        let mut wanted =
            CompilerFlags::for_c_and_cpp(problem.flags_for_graders.clone()).of(language);
        wanted.retain(|flag| !solution.flags.contains(flag));
        solution.flags.append(&mut wanted);
    }
}

/// Puts the task's rules over what a problem says of a single case.
fn under(rules: &Rules, mut options: Option<Arc<CaseOptions>>) -> Option<Arc<CaseOptions>> {
    let stated = options.as_mut()?;
    let comparison = (stated.comparison).map(|comparison| rules.comparison_over(comparison));
    // Many cases share their options, so those are copied only if they change.
    if comparison != stated.comparison {
        Arc::make_mut(stated).comparison = comparison;
    }
    let helper = (rules.applied.get(RuleKey::Checker)).or(rules.applied.get(RuleKey::Interactor));
    let is_replaced = helper.is_none_or(|rule| rule.authority != Authority::Package);
    if is_replaced && (stated.only_checker.is_some() || !stated.checker_args.is_empty()) {
        let changed = Arc::make_mut(stated);
        (changed.only_checker, changed.checker_args) = (None, Vec::new());
    }
    options
}

fn check_file_names(task: &Task) -> Result<()> {
    for solution in &task.solutions {
        let files = task.files(solution.usaco_name.as_deref());
        ensure!(
            files.input != files.output,
            "the input and the output cannot both be {}",
            files.input
        );
        let mut taken = HashSet::from([files.input, files.output]);
        for path in &task.data {
            let name = path.file_name().unwrap_or_default().display().to_string();
            ensure!(
                taken.insert(name.clone()),
                "{} cannot be a data file of {}, whose runs have another {name}",
                typed(path),
                task.name
            );
        }
    }
    Ok(())
}
