//! Decides which cases a task is judged on, once its rules are known.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use super::found;
use super::grouping::{Group, ProblemOrigin};
use super::selection::{Purpose, Selection};
use crate::base::terms::covers;
use crate::base::text::{RealPath, typed};
use crate::model::plan::{
    Authority, Case, CaseOptions, Diagnostics, RuleKey, Solution, TestRecipe,
};
use crate::problem::beside::{OwnTests, Share};
use crate::problem::cases::{self, Answers, Scope};
use crate::problem::facts::{Lack, Problem};
use crate::problem::formats::{Package, dmoj};
use crate::problem::project::Project;
use crate::problem::rules::Rules;
use crate::problem::solutions::answers;

/// What the choice of a task's cases depends on.
pub struct CaseSearch<'a> {
    pub project: &'a Project,
    pub selection: &'a Selection,
    pub group: &'a Group,
    pub problem: &'a Problem,
    /// The package that the problem was read from.
    pub package: Option<&'a Package>,
    pub rules: &'a Rules,
    pub solutions: &'a [Solution],
}

#[derive(Default)]
pub struct TaskCases {
    pub cases: Vec<Case>,
    pub recipe: Option<Arc<TestRecipe>>,
    /// The package's own tests are not all among the cases, so its groups mean nothing.
    pub replace_packages: bool,
    /// What a package says of checking an input that is none of its own.
    pub new_case_options: Option<Arc<CaseOptions>>,
    /// The folders and files that the cases were read from, beyond the problem's own.
    pub places: Vec<PathBuf>,
}

impl CaseSearch<'_> {
    pub fn run(&self, diagnostics: &mut Diagnostics) -> Result<TaskCases> {
        match (&self.group.origin, self.package) {
            (_, Some(package)) => self.of_package(package, diagnostics),
            (ProblemOrigin::Beside(tests), _) => Ok(TaskCases {
                cases: self.beside(tests, diagnostics)?,
                ..TaskCases::default()
            }),
            (ProblemOrigin::Share(share), _) => self.in_folder(Some(share), diagnostics),
            _ => self.in_folder(None, diagnostics),
        }
    }

    fn answers(&self) -> Answers {
        let settings = &self.rules.settings;
        let has_packages_checker =
            self.rules.applied.authority(RuleKey::Checker) == Authority::Package;
        match self.selection.purpose.needs_cases() {
            false => Answers::Unneeded,
            true if has_packages_checker && settings.interactor.is_none() => Answers::ForChecker,
            true => Answers::given(settings.has_helper()),
        }
    }

    /// A case that `--case` names in full need have no answer.
    fn beside(&self, tests: &OwnTests, diagnostics: &mut Diagnostics) -> Result<Vec<Case>> {
        let (task, named) = (&self.group.name.full, &self.selection.case_patterns);
        let is_whole = |case: &Case| {
            case.answer.is_some() || !self.answers().are_needed() || named.contains(&case.name)
        };
        let (cases, lone): (Vec<_>, Vec<_>) =
            self.problem.cases.iter().cloned().partition(is_whole);
        if cases.is_empty() && self.selection.purpose.needs_cases() {
            let places = found::places(tests);
            bail!(Lack::Tests(match lone.is_empty() {
                true => format!(
                    "found no tests for {task} in {places}; add some, or pass --cases DIR_OR_ZIP"
                ),
                false => format!(
                    "no test of {task} in {places} has an answer; add one, or pass --checker or --interactor"
                ),
            }));
        }
        let names = crate::base::text::a_few(lone.iter().map(|case| case.name.clone()));
        let inputs = Vec::from_iter(lone.into_iter().map(|case| case.input));
        diagnostics.pass_over(inputs, |_| {
            format!("{task} is not judged on {names}: there is no answer")
        });
        Ok(cases)
    }

    /// The cases of `--cases` replace the package's tests, and the cases in the task's folder follow them.
    fn of_package(&self, package: &Package, diagnostics: &mut Diagnostics) -> Result<TaskCases> {
        let (problem, selection) = (self.problem, self.selection);
        let is_given = selection.cases_from.as_deref() == Some(package.path());
        let are_replaced = selection.cases_from.is_some() && !is_given;
        let new_case_options = problem
            .cases
            .last()
            .and_then(|case| case.options.as_ref())
            .map(|last| {
                Arc::new(CaseOptions {
                    comparison: last.comparison,
                    checker_args: last.checker_args.clone(),
                    only_checker: last.only_checker,
                    full_points: last.full_points,
                    ..CaseOptions::default()
                })
            });
        let folder = self.project.cases_folder(&self.group.name.full);
        let has_folder = !is_given
            && matches!(self.group.origin, ProblemOrigin::Folder)
            && folder
                .real_path()
                .is_ok_and(|folder| !package.path().starts_with(folder));
        let mut found = match are_replaced {
            true => self.in_folder(None, diagnostics)?,
            false if has_folder => TaskCases {
                cases: cases::find_in(&folder, self.answers(), &self.scope(), diagnostics)?,
                places: vec![folder],
                ..TaskCases::default()
            },
            false => TaskCases::default(),
        };
        (found.cases.iter_mut()).for_each(|case| case.options.clone_from(&new_case_options));
        found.new_case_options = new_case_options;
        found.replace_packages = are_replaced || selection.purpose.makes_inputs();
        if are_replaced {
            return Ok(found);
        }

        let prefixed = |case: &Case| Case {
            name: format!("{}{}", problem.case_prefix, case.name),
            ..case.clone()
        };
        let mut cases = Vec::from_iter(problem.cases.iter().map(prefixed));
        if selection.purpose.makes_inputs() {
            // A search starts with the tests that are at hand, and waits for none to be made.
            cases.retain(|case| {
                case.input.is_file() && case.answer.iter().all(|answer| answer.is_file())
            });
        }
        let taken = HashSet::<_>::from_iter(cases.iter().map(|case| &case.name));
        if let Some(twin) = found.cases.iter().find(|case| taken.contains(&case.name)) {
            bail!(
                "{} has the name of a test of the package; rename it",
                typed(&twin.input)
            );
        }
        cases.append(&mut found.cases);
        // Typed input needs none of a package's tests.
        let runs_a_case = selection.purpose != Purpose::Run || !selection.case_patterns.is_empty();
        let recipe = problem
            .recipe
            .clone()
            .filter(|_| runs_a_case && !selection.purpose.makes_inputs());
        Ok(TaskCases {
            cases,
            recipe,
            ..found
        })
    }

    fn scope(&self) -> Scope<'_> {
        let (selection, named) = (self.selection, &self.selection.case_patterns);
        match selection.purpose.needs_cases() {
            true => Scope {
                named,
                ..Scope::ALL
            },
            false => Scope::LENIENT,
        }
    }

    /// Takes the cases from the task's folder, or from `--cases`.
    fn in_folder(&self, share: Option<&Share>, diagnostics: &mut Diagnostics) -> Result<TaskCases> {
        let (selection, task, answers) = (self.selection, &self.group.name.full, self.answers());
        let from =
            (selection.cases_from.clone()).unwrap_or_else(|| self.project.cases_folder(task));
        let (patterns, mut places) = (&selection.case_patterns, vec![from.clone()]);
        let listed = dmoj::cases(
            &from,
            answers,
            &selection.scratch,
            &selection.cancel,
            diagnostics,
        )?;
        let cases = if let Some(listed) = listed {
            listed
        } else if selection.cases_from.is_some() && !from.is_dir() {
            let case = cases::single(&from, answers, patterns, diagnostics)?;
            places.extend(case.answer.clone());
            vec![case]
        } else if selection.cases_from.is_none() && !selection.purpose.needs_cases() {
            let found = from
                .is_dir()
                .then(|| cases::find_in(&from, answers, &Scope::LENIENT, diagnostics));
            found.transpose()?.unwrap_or_default()
        } else {
            ensure!(
                from.is_dir(),
                "task {task} has no cases: {} is not a folder",
                from.display()
            );
            let is_asked_for = |case: &str, path: &Path| match (&patterns[..], share) {
                ([], Some(share)) => path.ancestors().any(|place| share.owned.contains(place)),
                ([], None) => true,
                _ => patterns.iter().any(|pattern| covers(pattern, case)),
            };
            let others = share.iter().flat_map(|share| share.others.iter().cloned());
            let scope = Scope {
                left_out: &BTreeSet::from_iter(others.chain(answers::folders(self.solutions))),
                is_asked_for: &is_asked_for,
                named: patterns,
            };
            let cases = cases::find_in(&from, answers, &scope, diagnostics)?;
            cases::ensure_some(&cases, &from).map(|()| cases)?
        };
        Ok(TaskCases {
            cases,
            places,
            ..TaskCases::default()
        })
    }
}

/// What `--case` keeps, over all the tasks.
pub struct Narrowing<'a> {
    patterns: &'a [String],
    /// The names of all the cases, whether they are kept or not.
    names: BTreeSet<String>,
}

impl<'a> Narrowing<'a> {
    pub fn new(patterns: &'a [String]) -> Self {
        let names = BTreeSet::new();
        Self { patterns, names }
    }

    /// `None` if there are patterns, and no case is left.
    pub fn apply(&mut self, mut cases: Vec<Case>) -> Option<Vec<Case>> {
        if self.patterns.is_empty() {
            return Some(cases);
        }
        self.names
            .extend(cases.iter().map(|case| case.name.clone()));
        cases.retain(|case| {
            self.patterns
                .iter()
                .any(|pattern| selects(pattern, &case.name))
        });
        (!cases.is_empty()).then_some(cases)
    }

    pub fn check_patterns(&self) -> Result<()> {
        let names = || self.names.iter().map(String::as_str);
        match self
            .patterns
            .iter()
            .find(|pattern| !names().any(|name| selects(pattern, name)))
        {
            Some(idle) => bail!(
                "no case matches `{idle}`{}",
                crate::base::text::suggest(idle, names())
            ),
            None => Ok(()),
        }
    }
}

/// A Kattis package's cases may be given by their path.
fn selects(pattern: &str, case: &str) -> bool {
    covers(pattern, case)
        || pattern
            .strip_prefix("data/")
            .is_some_and(|below| covers(below, case))
}
