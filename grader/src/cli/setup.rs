//! The start that the judging commands share: from flags to a project and a plan.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};

use super::Shell;
use super::args::{Cases, Common, Running};
use crate::base::terms::{LimitSettings, MIB};
use crate::base::text::{RealPath, slashed, typed};
use crate::build::BuildKind;
use crate::engine::{self, Engine, Options, Reporter, Shown, Surroundings};
use crate::model::plan::Plan;
use crate::os::{self, SandboxMode};
use crate::problem::{self, Place, Project, Selection};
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

impl<'a> Setup<'a> {
    pub fn new(
        filters: &[String],
        cases: &Cases,
        running: &Running,
        shell: &'a Shell,
    ) -> Result<Self> {
        let problems = Arc::<ProblemCache>::default();
        let package = |path: &Path| Place::of(path, &problems, &shell.cancel);
        let project = match &shell.zip {
            Some(zip) => {
                let neither = || format!("{} is not a folder, or a zip of a package", typed(zip));
                let place = package(zip)?.with_context(neither)?;
                Project::of_package(place, shell.common.user_folder())?
            }
            None => Project::find(filters, shell.common.user_folder())?,
        };
        shell.console.set_root(&project.root);
        let is_one_off = !project.has_room_for_workspace()
            || cases.from.is_some() && !project.root.join("solutions").is_dir();
        let workspace = Workspace::open((!is_one_off).then_some(&project.root))?;
        let scratch = workspace.new_folder()?;
        let unpacked = |from| match package(from)? {
            Some(place) => Ok(place.zip.unwrap_or(place.root)),
            None => unzipped(from, &scratch.join(UNZIPPED), &shell.cancel),
        };
        let limits = LimitSettings {
            time: running.time,
            memory: running.memory,
            ..LimitSettings::default()
        };
        let selection = Selection {
            filters: filters.to_vec(),
            cases_from: cases.from.as_deref().map(unpacked).transpose()?,
            case_patterns: cases.patterns.clone(),
            settings: running.rules.settings(limits, &project.config.languages)?,
            preset: running.rules.preset,
            are_variants: false,
            without_cases: false,
            is_unjudged: false,
            cache: workspace.folder().to_owned(),
            scratch,
            problems,
            cancel: shell.cancel.clone(),
        };

        let overrides_limits =
            running.time.is_some() || running.memory.is_some() || running.time_scale.is_some();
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
            // A failure that the task's own cases bring out may not be in others.
            waives_failures: overrides_limits
                || build != BuildKind::Plain
                || cases.from.is_some()
                || running.rules.may_change_verdicts(),
            has_all_cases: cases.patterns.is_empty(),
            flags: flags(cases, running, &shell.common),
        };
        Ok(Self {
            project,
            workspace,
            selection,
            options,
            demand: Demand::default(),
            reporter: &shell.console,
            shell,
            typed_cases: cases.from.clone(),
        })
    }

    pub fn plan(&self) -> Result<Plan> {
        let reworded = |text: &str| self.with_cases_as_typed(text);
        let mut plan = problem::plan(&self.project, &self.selection)
            .map_err(|error| anyhow!(reworded(&format!("{error:#}"))))?;
        (plan.notices.iter_mut()).for_each(|notice| *notice = reworded(notice));
        Ok(plan)
    }

    /// For a command that takes one solution.
    pub fn plan_of_one(&self) -> Result<Plan> {
        let plan = self.plan()?;
        let names = plan.tasks.iter().flat_map(|task| {
            (task.solutions.iter()).map(|own| format!("{}/{}", task.name, own.name))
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
    pub fn start(&self, mut plan: Plan) -> Result<Engine<'_>> {
        if let Some(found) = plan.found.as_ref().filter(|_| !self.shell.common.quiet) {
            self.shell.console.say(DIM, found);
        }
        plan.notices
            .extend(self.project.config.user_file.iter().map(|file| {
                format!(
                    "your own settings in {} apply; --no-user-config turns them off",
                    file.display()
                )
            }));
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

fn flags(cases: &Cases, running: &Running, common: &Common) -> Vec<String> {
    let path = |path: &Option<PathBuf>| path.as_ref().map(slashed);
    let time = running.time.map(|time| format!("{}s", time.as_secs_f64()));
    let memory = (running.memory).map(|bytes| format!("{}MB", bytes as f64 / MIB as f64));
    let sandbox = (running.sandbox == SandboxMode::Off).then(|| "off".to_owned());
    let valued = [
        ("-C", path(&common.directory)),
        ("--cases", path(&cases.from)),
        ("--time", time),
        ("--memory", memory),
        ("--time-scale", running.time_scale.map(|x| x.to_string())),
        ("--sandbox", sandbox),
    ];
    let given = (valued.into_iter()).filter_map(|(flag, value)| Some([flag.to_owned(), value?]));
    let switches = [
        ("--sanitize", running.sanitize),
        ("--debug", running.debug),
        ("--no-user-config", common.no_user_config),
    ];
    let switches =
        (switches.into_iter().filter(|&(_, is_on)| is_on)).map(|(flag, _)| flag.to_owned());
    let given = given.flatten().chain(running.rules.words());
    given.chain(switches).collect()
}
