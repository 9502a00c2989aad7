//! Plans a package: its own solutions, or a person's under its rules.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::Planner;
use crate::base::terms::covers;
use crate::base::text::{RealPath, printable_line, typed};
use crate::model::plan::{
    Case, CaseOptions, CheckKind, Comparison, Io, Protocol, Remedies, RunKind, Task,
};
use crate::problem::beside::Tests;
use crate::problem::cases::{self, Answers, Scope};
use crate::problem::config::{CompilerFlags, JUDGE_TOML, Settings};
use crate::problem::filter::Filter;
use crate::problem::formats::{Format, Package, Place, Reading, Replaced};
use crate::problem::{Kind, rules};

impl Planner<'_> {
    /// The package whose own solutions are to be judged, if the run is for those.
    pub(super) fn package_at_hand(&self) -> Result<Option<Place>> {
        let (project, selection) = (self.project, self.selection);
        match (project.kind, &selection.cases_from) {
            // A command that makes inputs must not save them in a package.
            (Kind::Package(format), None)
                if format == Format::Kattis || !selection.makes_inputs() =>
            {
                self.package_at(project.zip.as_ref().unwrap_or(&project.root))
            }
            (Kind::Package(_) | Kind::None, Some(from)) if self.files().is_empty() => {
                self.package_at(from)
            }
            _ => Ok(None),
        }
    }

    /// The package that gives a task its rules: that of `--cases`, or else that of its table.
    pub(super) fn package_of(&self, task: &str) -> Result<Option<Place>> {
        let given = self.selection.cases_from.as_deref();
        if let Some(place) = given.map(|own| self.package_at(own)).transpose()?.flatten() {
            return Ok(Some(place));
        }
        let Some(path) = self.project.config.package_of(task, &self.project.root)? else {
            return Ok(None);
        };
        let manifests = Format::ALL.map(Format::manifest).join(", ");
        self.package_at(&path)?.map(Some).with_context(|| {
            let path = typed(&path);
            format!(
                "{JUDGE_TOML}: {path}, the `package` of {task}, has none of {manifests} at its top"
            )
        })
    }

    pub(super) fn add_package(&mut self, place: &Place) -> Result<()> {
        let (project, flags) = (self.project, &self.selection.settings);
        if project.config.has_task_rules {
            self.plan.notices.push(format!(
                "{} brings its own rules, so judge.toml's [limits] and [tasks] do not apply",
                place.format
            ));
        }
        if place.format == Format::Kattis {
            rules::refuse_other_rules(self.selection)?;
        }
        self.plan.skips_missing_toolchains = true;
        let mut package = self.open(place, false, flags)?;
        let mut task = std::mem::take(&mut package.task);
        self.calibrate(&task, flags)?;
        // A package is one task, so a filter may leave its name out, or give a solution's folder.
        let names = Vec::from_iter(task.solutions.iter().map(|own| &*own.name));
        let any_is = |pattern: &str, prefix: &str| {
            (names.iter()).any(|name| covers(pattern, &format!("{prefix}{name}")))
        };
        for filter in &mut self.filters {
            if let Filter::Name(pattern) = filter
                && !any_is(pattern, &format!("{}/", task.name))
            {
                let folders = ["", "solutions/", "submissions/", "sol/"].into_iter();
                let mut meant = folders.filter_map(|folder| pattern.strip_prefix(folder));
                if let Some(meant) = meant.find(|own| any_is(own, "")) {
                    *pattern = format!("*/{meant}");
                }
            }
        }
        let files = self.files();
        self.choose_solutions(&mut task, &files)?;
        for solution in task.solutions.iter().filter(|own| own.skip.is_none()) {
            ensure!(
                solution.source.path().exists(),
                "{} lists the solution {}, which the package lacks",
                place.format.manifest(),
                printable_line(&solution.name)
            );
        }
        let outsiders = task.solutions.iter_mut().filter(|own| own.filter.is_some());
        place.adopt(outsiders.collect(), &project.config.languages)?;
        self.equip(&mut task, &package, flags)?;
        (self.plan.tasks).extend((!task.solutions.is_empty()).then_some(task));
        Ok(())
    }

    /// Judges a task's solutions by a package's rules, which only its `own` settings overrule.
    pub(super) fn add_on_package(
        &mut self,
        mine: Task,
        place: &Place,
        own: Settings,
    ) -> Result<()> {
        let (project, selection) = (self.project, self.selection);
        let path = place.zip.as_ref().unwrap_or(&place.root);
        let is_given = selection.cases_from.as_ref() == Some(path);
        let mut package = self.open(place, is_given && place.zip.is_none(), &own)?;
        package.task.name.clone_from(&mine.name);
        self.calibrate(&package.task, &Settings::default())?;
        let mut task = Task {
            solutions: mine.solutions,
            shape: mine.shape,
            generator: mine.generator,
            validator: mine.validator,
            reference: mine.reference,
            new_cases: mine.new_cases,
            ..package.task.clone()
        };
        task.takes_answers |= is_given;
        if is_given && place.has_data_in_names()? {
            (task.cases.iter_mut()).for_each(|case| case.name.insert_str(0, "data/"));
        }
        // One of the package's own is built as the package says, and must still be AC.
        for solution in &mut task.solutions {
            let mut theirs = package.task.solutions.iter();
            let same = theirs.find(|own| own.source == solution.source);
            if let Some(same) = same.filter(|_| place.format != Format::Kattis) {
                (solution.flags, solution.link) = (same.flags.clone(), same.link.clone());
            }
        }
        place.adopt(
            task.solutions.iter_mut().collect(),
            &project.config.languages,
        )?;
        let settings = rules::rank(own, &mut Tests::default(), project, selection)?;
        self.equip(&mut task, &package, &settings)?;

        if !is_given {
            self.add_own_cases(&mut task, path, &settings)?;
        }
        if mine.scoring.is_some() && !selection.without_cases {
            task.scoring = mine.scoring;
            self.check_groups(&mut task)?;
        }
        self.plan.tasks.push(task);
        Ok(())
    }

    fn package_at(&self, path: &Path) -> Result<Option<Place>> {
        Place::of(path, &self.selection.problems, &self.selection.cancel)
    }

    /// Reads it, and lets `own` overrule it.
    fn open(&mut self, place: &Place, keeps_folder: bool, own: &Settings) -> Result<Package> {
        let mut package = place.read(Reading {
            languages: &self.project.config.languages,
            cache: &self.selection.problems,
            cancel: &self.selection.cancel,
            keeps_folder_in_names: keeps_folder,
            replaced: Replaced::by(own),
        })?;
        let (plan, task) = (&mut self.plan, &mut package.task);
        for notice in package.notices.drain(..).chain(overrule(task, own)) {
            let is_plain = place.root == self.project.root;
            (plan.notices).push(if is_plain {
                notice
            } else {
                format!("{}: {notice}", task.name)
            });
        }
        plan.case_folders.push(place.root.clone());
        plan.package_files.append(&mut package.files);
        if place.zip.is_none() {
            let files = task
                .cases
                .iter()
                .flat_map(|case| [&case.input].into_iter().chain(&case.answer));
            let shipped = files.filter(|file| file.starts_with(&place.root));
            plan.package_files.extend(shipped.cloned());
        } else {
            plan.package_files
                .retain(|file| !file.starts_with(&place.root));
        }
        Ok(package)
    }

    /// Has the package's own solutions give it a time limit, if it states none.
    fn calibrate(&mut self, task: &Task, flags: &Settings) -> Result<()> {
        let is_needed = task.limits.time.is_none() && !self.selection.is_unjudged;
        if is_needed && task.derived_time.is_some() {
            let mut task = task.clone();
            (task.solutions).retain(|own| own.sets_time_limit && own.skip.is_none());
            rules::equip_solutions(&mut task, flags, &self.project.config.languages)?;
            self.plan.calibrations.push(task);
        }
        Ok(())
    }

    fn equip(&self, task: &mut Task, package: &Package, settings: &Settings) -> Result<()> {
        let languages = &self.project.config.languages;
        let graders = Settings {
            link: package.links.clone(),
            ..Settings::default()
        };
        rules::equip_solutions(task, &settings.clone().or(graders), languages)?;
        let flags = CompilerFlags::for_c_and_cpp(package.flags_for_graders.clone());
        for solution in task.solutions.iter_mut().filter(|own| !own.link.is_empty()) {
            let language = languages.of_source(&solution.source);
            let mut wanted = language.map(|own| flags.of(own)).unwrap_or_default();
            wanted.retain(|flag| !solution.flags.contains(flag));
            solution.flags.append(&mut wanted);
        }
        Ok(())
    }

    /// Those of `--cases` replace the package's, and those of the task's folder follow them.
    fn add_own_cases(
        &mut self,
        task: &mut Task,
        package: &Path,
        settings: &Settings,
    ) -> Result<()> {
        let (selection, folder) = (self.selection, self.project.cases_folder(&task.name));
        let options = task.cases.last().and_then(|case| case.options.clone());
        task.new_case_options = options.map(|own| {
            Arc::new(CaseOptions {
                comparison: own.comparison,
                checker_args: own.checker_args.clone(),
                only_checker: own.only_checker,
                full_points: own.full_points,
                ..CaseOptions::default()
            })
        });
        if selection.cases_from.is_some() || selection.makes_inputs() {
            (task.cases, task.recipe, task.scoring) = (Vec::new(), None, None);
        }
        let is_decided = task.interactor().is_some() || settings.has_helper();
        let answers = match Answers::given(is_decided || selection.without_cases) {
            Answers::Required if !task.checkers().is_empty() => Answers::ForChecker,
            answers => answers,
        };
        let first = task.cases.len();
        if selection.cases_from.is_some() {
            self.find_cases(task, answers, None)?;
        } else if folder
            .real_path()
            .is_ok_and(|own| !package.starts_with(own))
        {
            let scope = Scope {
                named: &selection.case_patterns,
                ..Scope::ALL
            };
            let own = cases::find_in(&folder, answers, &scope, &mut self.plan.notices)?;
            let is_taken = |own: &&Case| task.cases.iter().any(|case| case.name == own.name);
            let taken = own.iter().find(is_taken).map(|own| typed(&own.input));
            ensure!(
                taken.is_none(),
                "{} has the name of a test of the package; rename it",
                taken.unwrap_or_default()
            );
            task.cases.extend(own);
        }
        for case in &mut task.cases[first..] {
            case.options.clone_from(&task.new_case_options);
        }
        Ok(())
    }
}

/// Gives the task what flags and its table say. Returns a notice if that sets its checker aside.
fn overrule(task: &mut Task, own: &Settings) -> Option<String> {
    task.limits = own.limits.or(task.limits);
    task.ignores_time_factors = own.extra_time != Some(true);
    task.remedies = Remedies::None;
    task.takes_answers |= own.is_output_only;
    task.data.extend_from_slice(&own.data);
    task.file.clone_from(&own.file);
    if own.input_file.is_some() || own.output_file.is_some() {
        (task.input_file, task.output_file) = (own.input_file.clone(), own.output_file.clone());
    }
    let names_files = own.input_file.is_some() || own.output_file.is_some() || own.file.is_some();
    if let RunKind::Batch(io) = &mut task.run {
        *io = own.io.unwrap_or(if names_files { Io::Auto } else { *io });
    }
    if own.file.is_some() && own.input_file.is_none() && own.output_file.is_none() {
        (task.input_file, task.output_file) = (None, None);
    }

    let had_checker = !task.checkers().is_empty();
    if let Some(interactor) = &own.interactor {
        task.run = RunKind::Interactive(Box::new(interactor.clone()));
        if interactor.protocol == Protocol::Kattis || !had_checker {
            task.check = CheckKind::Interactor;
        }
    }
    if let Some(checker) = &own.checker {
        task.check = CheckKind::Checkers(vec![checker.clone()]);
        task.cases.iter_mut().for_each(forget_checking);
    } else if own.comparing.is_set() && task.interactor().is_none() {
        let comparison = own.comparing.comparison();
        task.keeps_bytes = comparison == Comparison::Exact;
        task.check = CheckKind::Comparison(comparison);
        task.cases.iter_mut().for_each(forget_checking);
        return had_checker.then(|| {
            "outputs are compared as you say, and not by the package's checker".to_owned()
        });
    }
    None
}

/// Drops what the package tells its own checker of the case.
fn forget_checking(case: &mut Case) {
    if let Some(options) = case.options.as_mut().map(Arc::make_mut) {
        (options.comparison, options.only_checker) = (None, None);
        options.checker_args.clear();
    }
}
