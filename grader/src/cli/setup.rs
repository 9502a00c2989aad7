//! The start that the judging commands share: from flags to a project and a plan.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};

use super::args::{Cases, Common, Running};
use crate::discover::{self, Kind, Project, Selection};
use crate::pipeline::{Options, Pipeline};
use crate::plan::{LimitSettings, Plan};
use crate::report::terminal::Console;
use crate::run::{Cancel, SandboxMode, Workspace};

pub struct Setup {
    pub project: Project,
    pub workspace: Workspace,
    pub selection: Selection,
    pub options: Options,
    /// What a rerun must repeat.
    pub flags: Vec<String>,
    /// `--cases` as it was typed.
    typed_cases: Option<PathBuf>,
}

impl Setup {
    pub fn new(
        filters: &[String],
        cases: &Cases,
        running: &Running,
        common: &Common,
    ) -> Result<Self> {
        let project = Project::find(filters)?;
        let is_one_off = project.kind == Kind::None
            || cases.from.is_some() && !project.root.join("solutions").is_dir();
        let workspace = Workspace::open((!is_one_off).then_some(&project.root))?;
        let selection = Selection {
            filters: filters.to_vec(),
            cases_from: cases
                .from
                .as_deref()
                .map(|from| folder_of_cases(from, &workspace))
                .transpose()?,
            case_patterns: cases.patterns.clone(),
            file: running.file.clone(),
            limits: LimitSettings {
                time: running.time,
                memory: running.memory,
                ..LimitSettings::default()
            },
            without_cases: false,
            cache: workspace.folder().to_owned(),
        };
        let options = running.options();
        let options = Options {
            // A failure that the task's own cases bring out may not be in these.
            waives_failures: options.waives_failures || cases.from.is_some(),
            instructions: cases.instructions,
            overtime: cases.overtime.unwrap_or(options.overtime),
            has_all_cases: cases.patterns.is_empty(),
            ..options
        };
        Ok(Self {
            project,
            workspace,
            selection,
            options,
            flags: flags(cases, running, common),
            typed_cases: cases.from.clone(),
        })
    }

    pub fn plan(&self) -> Result<Plan> {
        discover::plan(&self.project, &self.selection).map_err(|error| {
            // The user knows a zip's files by their place in it, not by where they were unpacked.
            let Some((real, typed)) = self
                .selection
                .cases_from
                .as_ref()
                .zip(self.typed_cases.as_ref())
            else {
                return error;
            };
            anyhow!(format!("{error:#}").replace(
                &*real.to_string_lossy(),
                &typed.components().as_path().to_string_lossy()
            ))
        })
    }

    /// Starts the workers, and gives the plan its time limit if that must be derived.
    pub fn start(
        &self,
        plan: &mut Plan,
        console: &Console,
        cancel: &Cancel,
    ) -> Result<Pipeline<'_>> {
        let pipeline = Pipeline::new(&self.project, &self.workspace, plan, self.options, cancel)?;
        pipeline.derive_time_limit(plan, console)?;
        pipeline
            .notices(plan)
            .iter()
            .for_each(|notice| console.notice(notice));
        Ok(pipeline)
    }
}

impl Running {
    pub fn options(&self) -> Options {
        Options {
            jobs: self.jobs.map_or_else(
                || std::thread::available_parallelism().map_or(1, usize::from),
                usize::from,
            ),
            sandbox: self.sandbox,
            time_scale: self.time_scale.unwrap_or(1.0),
            overtime: 1.0,
            sanitize: self.sanitize,
            instructions: false,
            fail_fast: false,
            waives_failures: self.time.is_some()
                || self.memory.is_some()
                || self.time_scale.is_some()
                || self.sanitize,
            has_all_cases: true,
        }
    }
}

fn folder_of_cases(from: &Path, workspace: &Workspace) -> Result<PathBuf> {
    let from = from
        .canonicalize()
        .with_context(|| format!("--cases: cannot find {}", from.display()))?;
    if from.is_dir() {
        Ok(from)
    } else {
        discover::cases::unpack(&from, &workspace.new_folder()?)
    }
}

fn flags(cases: &Cases, running: &Running, common: &Common) -> Vec<String> {
    let path = |path: &Option<PathBuf>| path.as_ref().map(|path| path.display().to_string());
    let valued = [
        ("-C", path(&common.directory)),
        ("--cases", path(&cases.from)),
        ("--file", running.file.clone()),
        (
            "--time",
            running.time.map(|time| format!("{}s", time.as_secs_f64())),
        ),
        (
            "--memory",
            running
                .memory
                .map(|bytes| format!("{}MB", bytes as f64 / crate::plan::MIB as f64)),
        ),
        (
            "--time-scale",
            running.time_scale.map(|factor| factor.to_string()),
        ),
        (
            "--sandbox",
            (running.sandbox == SandboxMode::Off).then(|| "off".to_owned()),
        ),
    ];
    let valued = valued
        .into_iter()
        .filter_map(|(flag, value)| Some([flag.to_owned(), value?]))
        .flatten();
    valued
        .chain(running.sanitize.then(|| "--sanitize".to_owned()))
        .collect()
}
