//! Decides which cases a task is judged on, once its rules are known.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use super::draft::Draft;
use super::grouping::ProblemOrigin;
use super::selection::Purpose;
use super::{found, own_outputs};
use crate::base::terms::{KIB, Scoring, covers};
use crate::base::text::{RealPath, a_few, read_lossy_up_to, typed};
use crate::model::plan::{
    Authority, Case, CaseOptions, Diagnostics, RuleKey, Solution, TestRecipe,
};
use crate::problem::beside::{OwnTests, Share};
use crate::problem::cases::{self, Answers, Scope};
use crate::problem::facts::Lack;
use crate::problem::formats::{Package, dmoj};
use crate::problem::solutions::answers;

const LARGEST_DIALOGUE: u64 = 16 * KIB;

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

impl Draft<'_> {
    /// `solutions` may include folders of answers, whose files must not be taken for cases.
    pub fn find_cases(
        &self,
        solutions: &[Solution],
        diagnostics: &mut Diagnostics,
    ) -> Result<TaskCases> {
        let mut found = match (&self.group.origin, &self.package) {
            (_, Some(package)) => self.of_package(package, solutions, diagnostics),
            (ProblemOrigin::Beside(tests), _) => Ok(TaskCases {
                cases: self.beside(tests, solutions, diagnostics)?,
                ..TaskCases::default()
            }),
            (ProblemOrigin::Share(share), _) => self.in_folder(Some(share), solutions, diagnostics),
            _ => self.in_folder(None, solutions, diagnostics),
        }?;
        let samples = self.problem.statement.iter().flat_map(|read| &read.samples);
        found.cases.extend(samples.cloned());
        self.set_dialogues_aside(&mut found.cases, diagnostics)?;
        Ok(found)
    }

    /// An interactive problem's samples, as a downloader saves them, are the two sides of a dialogue.
    /// An interactor could make nothing of them.
    fn set_dialogues_aside(
        &self,
        cases: &mut Vec<Case>,
        diagnostics: &mut Diagnostics,
    ) -> Result<()> {
        if self.rules.settings.interactive != Some(true)
            || self.package.is_some()
            || self.selection.purpose == Purpose::Run
        {
            return Ok(());
        }
        let is_dialogue = |case: &mut Case| {
            let said = case
                .answer
                .as_ref()
                .and_then(|answer| read_lossy_up_to(answer, LARGEST_DIALOGUE).ok());
            said.is_some_and(|said| said.lines().any(|line| line.starts_with(['?', '!'])))
        };
        let dialogues = Vec::from_iter(cases.extract_if(.., is_dialogue));
        if dialogues.is_empty() {
            return Ok(());
        }
        let (task, names) = (
            &self.group.name.full,
            a_few(dialogues.iter().map(|case| case.name.clone())),
        );
        diagnostics.pass_over(dialogues.into_iter().map(|case| case.input).collect(), |_| {
            format!("{task} is not judged on {names}: an answer with queries in it shows the statement's dialogue, which is no input for an interactor")
        });
        ensure!(
            !cases.is_empty() || !self.selection.purpose.needs_cases(),
            Lack::Tests(format!(
                "{task} has no test; add an input as its interactor reads one, or let `grader stress` make them"
            ))
        );
        Ok(())
    }

    /// The task's groups, if they mean something for these cases.
    pub fn scoring(
        &self,
        found: &TaskCases,
        diagnostics: &mut Diagnostics,
    ) -> Result<Option<Scoring>> {
        let scoring = self.rules.settings.scoring.clone();
        if self.rules.applied.authority(RuleKey::Groups) != Authority::TaskTable {
            return Ok(scoring.filter(|_| !found.replace_packages));
        }
        if !self.selection.purpose.needs_cases() {
            return Ok(None);
        }
        match self.project.config.check_groups(self.table, &found.cases) {
            Err(_) if self.selection.cases_from.is_some() => {
                diagnostics
                    .note("these cases lack some of the task's groups, so there is no score");
                Ok(None)
            }
            checked => checked.map(|()| scoring),
        }
    }

    fn answers(&self) -> Answers {
        let settings = &self.rules.settings;
        let has_packages_checker =
            self.rules.applied.authority(RuleKey::Checker) == Authority::Package;
        match self.selection.purpose.needs_cases() {
            false => Answers::Unneeded,
            true if has_packages_checker && settings.interactor.is_none() => Answers::ForChecker,
            true => Answers::given(settings.has_helper() || settings.takes_any_answer()),
        }
    }

    /// A case that `--case` names in full need have no answer.
    fn beside(
        &self,
        tests: &OwnTests,
        solutions: &[Solution],
        diagnostics: &mut Diagnostics,
    ) -> Result<Vec<Case>> {
        let (task, named) = (&self.group.name.full, &self.selection.case_patterns);
        let is_whole = |case: &Case| {
            case.answer.is_some() || !self.answers().are_needed() || named.contains(&case.name)
        };
        let mut all = self.problem.cases.clone();
        own_outputs::disown(&mut all, solutions, diagnostics);
        let (cases, lone): (Vec<_>, Vec<_>) = all.into_iter().partition(is_whole);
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
        let names = a_few(lone.iter().map(|case| case.name.clone()));
        let inputs = Vec::from_iter(lone.into_iter().map(|case| case.input));
        diagnostics.pass_over(inputs, |_| {
            format!("{task} is not judged on {names}: there is no answer")
        });
        Ok(cases)
    }

    /// The cases of `--cases` replace the package's tests, and the cases in the task's folder follow them.
    fn of_package(
        &self,
        package: &Package,
        solutions: &[Solution],
        diagnostics: &mut Diagnostics,
    ) -> Result<TaskCases> {
        let (problem, selection) = (&self.problem, self.selection);
        let is_given = self.is_package_given();
        let are_replaced = selection.cases_from.is_some() && !is_given;
        let new_case_options = problem.cases.last().and_then(checking_of);
        let folder = self.project.cases_folder(&self.group.name.full);
        let has_folder = !is_given
            && matches!(self.group.origin, ProblemOrigin::Folder)
            && folder
                .real_path()
                .is_ok_and(|folder| !package.path().starts_with(folder));
        let mut found = match are_replaced {
            true => self.in_folder(None, solutions, diagnostics)?,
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
    fn in_folder(
        &self,
        share: Option<&Share>,
        solutions: &[Solution],
        diagnostics: &mut Diagnostics,
    ) -> Result<TaskCases> {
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
                left_out: &BTreeSet::from_iter(others.chain(answers::folders(solutions))),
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

/// How a package's case is checked, without the arguments and files that only that case has.
fn checking_of(case: &Case) -> Option<Arc<CaseOptions>> {
    let options = case.options.as_ref()?;
    Some(Arc::new(CaseOptions {
        comparison: options.comparison,
        checker_args: options.checker_args.clone(),
        only_checker: options.only_checker,
        full_points: options.full_points,
        ..CaseOptions::default()
    }))
}
