//! The start that the judging commands share: from flags to a project and a plan.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};

use super::Shell;
use super::flags::{Cases, Running};
use super::inputs::InputFlags;
use super::statement;
use crate::base::text::{RealPath, typed};
use crate::build::BuildKind;
use crate::engine::{self, Engine, Options, Reporter, Shown, Surroundings};
use crate::model::plan::Plan;
use crate::os;
use crate::problem::{self, Package, Project, Purpose, RootKind, Selection};
use crate::report::terminal::DIM;
use crate::store::{ProblemCache, Workspace};
use crate::tools::prepare::{Demand, prepare};

/// Where a zip of cases goes in the scratch folder.
const UNZIPPED: &str = "zip";

pub struct Setup<'a> {
    pub project: Project,
    pub workspace: Workspace,
    pub selection: Selection,
    pub options: Options,
    pub demand: Demand,
    pub reporter: &'a dyn Reporter,
    shell: &'a Shell,
    /// `--cases` as it was typed.
    typed_cases: Option<PathBuf>,
}

/// What a command's arguments ask for. A command leaves out the groups of flags that it lacks.
#[derive(Default)]
pub struct Asked<'a> {
    pub purpose: Purpose,
    pub filters: &'a [String],
    pub cases: Option<&'a Cases>,
    pub running: Option<&'a Running>,
    pub inputs: Option<&'a InputFlags>,
}

impl<'a> Setup<'a> {
    pub fn new(asked: Asked, shell: &'a Shell) -> Result<Self> {
        let (no_cases, no_running) = (Cases::default(), Running::default());
        let (filters, cases) = (asked.filters, asked.cases.unwrap_or(&no_cases));
        let running = asked.running.unwrap_or(&no_running);
        let problems = Arc::<ProblemCache>::default();
        let package = |path: &Path| Package::at(path, &problems, &shell.cancel);
        let project = match &shell.zip {
            Some(zip) => {
                let neither = || format!("{} is not a folder, or a zip of a package", typed(zip));
                let zipped = package(zip)?.with_context(neither)?;
                Project::of_package(zipped, shell.common.user_folder())?
            }
            None => Project::find(filters, shell.common.user_folder())?,
        };
        shell.console.set_root(&project.root);
        let languages = &project.config.languages;
        let mut settings = running.settings(languages)?;
        let cases_from = match asked.cases {
            Some(Cases { from: None, .. }) => running.rules.cases()?,
            _ => cases.from.clone(),
        };
        let is_one_off = project.kind != RootKind::Folders
            || asked.purpose == Purpose::List
            || cases_from.is_some() && !project.root.join("solutions").is_dir();
        let workspace = Workspace::open((!is_one_off).then_some(&project.root))?;
        let scratch = workspace.new_folder()?;
        let unpacked = |from| match package(from)? {
            Some(package) => Ok(package.path().to_owned()),
            None => unzipped(from, &scratch.join(UNZIPPED), &shell.cancel),
        };
        if let Some(inputs) = asked.inputs {
            settings = inputs.added_to(settings, languages)?;
        }
        let selection = Selection {
            purpose: asked.purpose,
            filters: filters.to_vec(),
            cases_from: cases_from.as_deref().map(unpacked).transpose()?,
            case_patterns: cases.patterns.clone(),
            settings,
            preset: running.rules.preset,
            statement: (asked.inputs.and_then(|inputs| inputs.statement.as_deref()))
                .map(|path| statement::read(path, shell))
                .transpose()?,
            cache: workspace.folder().to_owned(),
            scratch,
            problems,
            cancel: shell.cancel.clone(),
        };

        let build = match (running.debug, running.sanitize) {
            (true, _) => BuildKind::Debug,
            (_, true) => BuildKind::Sanitized,
            _ => BuildKind::Plain,
        };
        let options = Options {
            jobs: running.jobs.map_or_else(engine::cores, usize::from),
            sandbox: running.sandbox,
            time_scale: running.time_scale.unwrap_or(1.0),
            overtime: cases.overtime.unwrap_or(1.0),
            build,
            instructions: cases.instructions,
            cached: false,
            shown: match shell.common.verbose {
                true => Shown::StandardError,
                false => Shown::Failures,
            },
            waives_failures: running.time_scale.is_some_and(|scale| scale != 1.0)
                || build != BuildKind::Plain,
            has_all_cases: cases.patterns.is_empty(),
            flags: [
                shell.typed.named(&["directory", "from"]),
                shell.typed.of_group::<Running>(&["jobs"]),
                shell.typed.named(&["no_user_config"]),
            ]
            .concat(),
        };
        Ok(Self {
            project,
            workspace,
            selection,
            options,
            demand: Demand::default(),
            reporter: &shell.console,
            shell,
            typed_cases: cases_from,
        })
    }

    pub fn plan(&self) -> Result<Plan> {
        let reworded = |text: &str| self.with_cases_as_typed(text);
        let mut plan = problem::plan(&self.project, &self.selection).map_err(|error| match self
            .typed_cases
        {
            Some(_) => anyhow!(reworded(&format!("{error:#}"))),
            None => error,
        })?;
        plan.diagnostics = plan.diagnostics.reworded(reworded);
        plan.found = plan.found.as_deref().map(reworded);
        plan.diagnostics
            .extend(self.project.config.user_file.iter().map(|file| {
                format!(
                    "your own settings in {} apply; --no-user-config turns them off",
                    file.display()
                )
            }));
        Ok(plan)
    }

    /// For a command that works on one task.
    pub fn plan_of_one_task(&self) -> Result<Plan> {
        let plan = self.plan()?;
        match (plan.tasks.len(), &*self.selection.filters.join(" ")) {
            (1, _) => Ok(plan),
            (tasks, "") => bail!("there are {tasks} tasks here; name one"),
            (tasks, filters) => bail!("`{filters}` matches {tasks} tasks; take one at a time"),
        }
    }

    /// For a command that takes one solution.
    pub fn plan_of_one(&self) -> Result<Plan> {
        let plan = self.plan()?;
        let names = plan.tasks.iter().flat_map(|task| {
            (task.solutions.iter()).map(|solution| format!("{}/{}", task.name, solution.name))
        });
        match Vec::from_iter(names) {
            names if names.len() == 1 => Ok(plan),
            names => bail!(
                "`{}` matches {}; name one",
                self.selection.filters.join(" "),
                crate::base::text::a_few(names.into_iter())
            ),
        }
    }

    fn with_cases_as_typed(&self, text: &str) -> String {
        let (Some(real), Some(typed)) = (&self.selection.cases_from, &self.typed_cases) else {
            return text.to_owned();
        };
        let into = self.selection.scratch.join(UNZIPPED);
        if real.starts_with(&into) {
            return problem::cases::as_in_zip(text, &into, typed);
        }
        let typed = typed.components().as_path().to_string_lossy();
        text.replace(&*real.to_string_lossy(), &typed)
    }

    /// Starts the engine, and readies the plan to be judged.
    pub fn start(&self, plan: Plan) -> Result<Engine<'_>> {
        if let Some(found) = plan.found.as_ref().filter(|_| !self.shell.common.quiet) {
            self.shell.console.say(DIM, found);
        }
        self.shell.console.set_task_count(plan.tasks.len());
        let cancel = &self.shell.cancel;
        let platform = os::Native::new(self.options.sandbox, self.workspace.folder(), cancel)?;
        let around = Surroundings {
            root: &self.project.root,
            languages: &self.project.config.languages,
            workspace: &self.workspace,
            cancel,
            reporter: self.reporter,
        };
        let engine = Engine::new(&platform, around, plan, self.options.clone())?;
        prepare(engine, self.demand, &self.selection.problems)
    }
}

fn unzipped(from: &Path, into: &Path, cancel: &os::Cancel) -> Result<PathBuf> {
    let from = from
        .real_path()
        .with_context(|| format!("--cases: cannot find {}", from.display()))?;
    if from.is_dir() || !problem::cases::is_zip(&from) {
        Ok(from)
    } else {
        std::fs::create_dir(into)?;
        problem::cases::unpack(&from, into, cancel)
    }
}
