//! Turns a project and the command line's choices into a plan.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::cargo::Workspaces;
use super::cases::{self, Answers};
use super::filter::{Filter, narrow_cases};
use super::project::{Kind, Project};
use super::{header, kattis, solutions};
use crate::plan::{LimitSettings, Plan, Solution, Source, Task, covers};
use crate::text;

#[derive(Clone, Default)]
pub struct Selection {
    pub filters: Vec<String>,
    /// A folder of cases that replaces the task's own.
    pub cases_from: Option<PathBuf>,
    pub case_patterns: Vec<String>,
    pub file: Option<String>,
    pub limits: LimitSettings,
    /// Stress makes its own inputs.
    pub without_cases: bool,
    /// A folder in which to remember what is slow to find.
    pub cache: PathBuf,
}

pub fn plan(project: &Project, selection: &Selection) -> Result<Plan> {
    let filters = selection
        .filters
        .iter()
        .map(|text| Filter::parse(text, &project.root));
    let mut planner = Planner {
        project,
        selection,
        filters: filters.collect::<Result<_>>()?,
        is_used: vec![false; selection.filters.len()],
        known_names: Vec::new(),
        plan: Plan::default(),
    };
    if project.kind == Kind::KattisPackage && selection.cases_from.is_none() {
        planner.add_package()?;
    } else {
        planner.add_folders()?;
    }
    planner.check_filters()?;
    narrow_cases(&mut planner.plan, &selection.case_patterns)?;
    Ok(planner.plan)
}

struct Planner<'a> {
    project: &'a Project,
    selection: &'a Selection,
    filters: Vec<Filter>,
    is_used: Vec<bool>,
    /// What a filter that matches nothing may have meant.
    known_names: Vec<String>,
    plan: Plan,
}

impl Planner<'_> {
    fn add_package(&mut self) -> Result<()> {
        let languages = &self.project.config.languages;
        let package = kattis::read(&self.project.root, &|extension| {
            languages.with_extension(extension).is_some()
        })?;
        let mut task = package.task;
        self.plan.notices = package.notices;
        if self.project.config.has_task_rules() {
            let notice = "a Kattis package brings its own rules, so judge.toml's [limits] and [tasks] do not apply";
            self.plan.notices.push(notice.to_owned());
        }
        self.plan.skips_missing_toolchains = true;
        if task.derived_time.is_some() && task.limits.time.or(self.selection.limits.time).is_none()
        {
            let bounding = task
                .solutions
                .iter()
                .filter(|solution| solution.sets_time_limit && solution.skip.is_none());
            let solutions = bounding.cloned().collect();
            self.plan.calibration = Some(Task {
                solutions,
                limits: self.selection.limits.or(task.limits),
                ..task.clone()
            });
        }
        for filter in &mut self.filters {
            if let Filter::Name(pattern) = filter
                && !task
                    .solutions
                    .iter()
                    .any(|solution| covers(pattern, &format!("{}/{}", task.name, solution.name)))
                && task
                    .solutions
                    .iter()
                    .any(|solution| covers(pattern, &solution.name))
            {
                *pattern = format!("*/{pattern}");
            }
        }
        let files = self.files();
        self.choose_solutions(&mut task, &files)?;
        self.add(task);
        Ok(())
    }

    fn add_folders(&mut self) -> Result<()> {
        let project = self.project;
        let mut strays = Vec::new();
        let mut names = project.task_names(&mut strays)?;
        if self.filters.is_empty() {
            self.plan.notices = strays;
        }
        self.known_names.clone_from(&names);
        let files = self.files_by_task(&names)?;
        for (name, _) in &files {
            if !names.contains(name) {
                names.push(name.clone());
            }
        }
        project.config.check_task_names(&names)?;

        let mut workspaces = Workspaces::new(&self.selection.cache);
        for name in names {
            let own: Vec<_> = files
                .iter()
                .filter(|(task, _)| *task == name)
                .map(|(_, file)| file.clone())
                .collect();
            if self.filters.is_empty()
                || !own.is_empty()
                || self.filters.iter().any(|filter| filter.may_select(&name))
            {
                self.add_folder(&name, &own, &mut workspaces)?;
            }
        }
        Ok(())
    }

    /// Each source file on the command line, with its task's name.
    fn files_by_task(&self, tasks: &[String]) -> Result<Vec<(String, PathBuf)>> {
        let mut files: Vec<(String, PathBuf)> = Vec::new();
        for file in self.files() {
            let task = match (self.project.task_of(&file, tasks), files.first()) {
                (Some(task), _) => task,
                _ if self.selection.cases_from.is_none() => {
                    return Err(self.project.no_task_for(&file, tasks));
                }
                // Several files on one set of cases are variants of one task.
                (None, Some((first, _))) => first.clone(),
                (None, None) => header::task_name(&file).unwrap_or_else(|| {
                    file.file_stem()
                        .unwrap_or_default()
                        .to_string_lossy()
                        .into_owned()
                }),
            };
            files.push((task, file));
        }
        Ok(files)
    }

    fn add_folder(
        &mut self,
        name: &str,
        files: &[PathBuf],
        workspaces: &mut Workspaces,
    ) -> Result<()> {
        let Self {
            project, selection, ..
        } = *self;
        let config = &project.config;
        let mut task = config.task(name, &project.root)?;
        if project.kind == Kind::Folders {
            let folder = project.solutions_folder(name);
            task.solutions = solutions::find(
                &folder,
                name,
                &config.languages,
                workspaces,
                &mut self.plan.notices,
            )?;
        }
        config.set_expectations(&mut task)?;
        let folder = selection
            .cases_from
            .clone()
            .unwrap_or_else(|| project.cases_folder(name));
        if task.solutions.is_empty() && files.is_empty() && folder.is_dir() {
            let advice = format!("task {name} has no solution; `grader new {name}` starts one");
            ensure!(
                !selection.filters.iter().any(|filter| filter == name),
                advice
            );
            self.plan.notices.push(advice);
        }
        self.choose_solutions(&mut task, files)?;
        if !task.solutions.is_empty() && !selection.without_cases {
            ensure!(
                folder.is_dir(),
                "task {name} has no cases: {} is not a folder",
                folder.display()
            );
            task.cases = cases::find(&folder, Answers::of(name, config))?;
            match config.check_groups(&task) {
                Err(_) if selection.cases_from.is_some() => {
                    task.scoring = None;
                    let notice = "these cases lack some of the task's groups, so there is no score";
                    self.plan.notices.push(notice.to_owned());
                }
                checked => checked?,
            }
        }
        self.plan.case_folders.push(folder);
        self.add(task);
        Ok(())
    }

    fn files(&self) -> Vec<PathBuf> {
        self.filters
            .iter()
            .filter_map(Filter::file)
            .map(Path::to_owned)
            .collect()
    }

    /// Keeps the solutions that a filter selects, and adds the `files` that are none of them.
    fn choose_solutions(&mut self, task: &mut Task, files: &[PathBuf]) -> Result<()> {
        self.known_names.extend(
            task.solutions
                .iter()
                .map(|solution| format!("{}/{}", task.name, solution.name)),
        );
        let is_own = |file: &&PathBuf| {
            task.solutions
                .iter()
                .any(|own| Filter::File((*file).clone()).selects(&task.name, own))
        };
        let outsiders: Vec<_> = files.iter().filter(|file| !is_own(file)).collect();
        if !self.filters.is_empty() {
            task.solutions.retain(|solution| {
                self.filters
                    .iter()
                    .any(|filter| filter.selects(&task.name, solution))
            });
        }
        for file in outsiders {
            if !task
                .solutions
                .iter()
                .any(|chosen| chosen.source.path() == file)
            {
                task.solutions.push(self.outsider(file, task)?);
            }
        }
        for (filter, is_used) in self.filters.iter().zip(&mut self.is_used) {
            *is_used |= task
                .solutions
                .iter()
                .any(|solution| filter.selects(&task.name, solution));
        }
        Ok(())
    }

    fn outsider(&self, file: &Path, task: &Task) -> Result<Solution> {
        let shown = file.display();
        ensure!(
            self.project.config.languages.of_file(file).is_some(),
            "{shown} is in no known language; add one under [languages] in judge.toml"
        );
        let name = file
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        ensure!(
            task.solutions.iter().all(|other| other.name != name),
            "two solutions are named {name}; rename {shown}"
        );
        Ok(Solution::new(name, Source::File(file.to_owned())))
    }

    fn add(&mut self, mut task: Task) {
        if !task.solutions.is_empty() {
            task.limits = self.selection.limits.or(task.limits);
            task.file = self.selection.file.clone().or(task.file);
            self.plan.tasks.push(task);
        }
    }

    fn check_filters(&self) -> Result<()> {
        let has_project = self.project.kind != Kind::None;
        if let Some((filter, _)) = self
            .selection
            .filters
            .iter()
            .zip(&self.is_used)
            .find(|(_, is_used)| !**is_used)
        {
            ensure!(
                has_project,
                "there is no file {filter}, and no project here or above"
            );
            // A variant's name without its task, whose folder was therefore not read.
            let is_variant_of =
                |task: &&String| self.project.solutions_folder(task).join(filter).is_file();
            let advice = self.known_names.iter().find(is_variant_of).map_or_else(
                || text::suggest(filter, self.known_names.iter().map(String::as_str)),
                |task| format!("; did you mean `{task}/{filter}`?"),
            );
            bail!("nothing matches `{filter}`{advice}");
        }
        ensure!(
            has_project || !self.filters.is_empty(),
            "no judge.toml or cases/ here or above; start a project with `grader init`, or judge one file with \
             `grader FILE --cases DIR_OR_ZIP`"
        );
        let notices: String = self
            .plan
            .notices
            .iter()
            .map(|notice| format!("\n{notice}"))
            .collect();
        ensure!(
            !self.plan.tasks.is_empty(),
            "there is no solution to judge; `grader new TASK` starts one{notices}"
        );
        ensure!(
            self.selection.cases_from.is_none() || self.plan.tasks.len() == 1,
            "--cases is for one task; name the task or a source file"
        );
        Ok(())
    }
}
