//! Reads judge.toml.

mod document;
mod groups;
mod language;
mod links;
mod preset;
mod settings;
mod task;
mod user;
mod values;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use serde::Deserialize;
use toml::Spanned;

use super::markers::Format;
pub use super::markers::JUDGE_TOML;
use crate::base::terms::LimitSettings;
use crate::base::text::RealPath;
use crate::model::language::{Language, Languages, PackageSettings};
use crate::model::plan::Authority;
use document::Document;
pub use links::Links;
pub use preset::{Preset, gives_extra_time};
pub use settings::{Comparing, CompilerFlags, Layer, Mode, Reference, Settings, Tolerance, Usable};
use task::TaskTable;
pub use user::user_folder;
pub use values::parse_amount;
use values::{Amount, Percentage, Size, Time};

pub struct Config {
    /// What holds for every task that says nothing else: the project's layers, and then the user's.
    pub defaults: Vec<Layer>,
    pub languages: Languages,
    /// The languages to which `[languages]` gives a standard or an edition.
    pub chosen_standards: Vec<String>,
    pub thresholds: Thresholds,
    /// The root is a contest's folder, with sources such as `A.cpp` in it.
    pub is_contest: bool,
    /// The person's own folder of settings and templates, unless it is turned off.
    pub user_folder: Option<PathBuf>,
    /// The user's own judge.toml, if one was read.
    pub user_file: Option<PathBuf>,
    /// The project's own file says how tasks are judged.
    pub has_task_rules: bool,
    /// Present if the project's own file lies in a package.
    pub package: Option<Arc<PackageSettings>>,
    tasks: BTreeMap<Spanned<String>, TaskTable>,
    document: Document,
}

/// By what share a cost may grow over `--baseline`.
#[derive(Clone, Copy, Debug)]
pub struct Thresholds {
    pub instructions: f64,
    pub time: f64,
    pub memory: f64,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ConfigFile {
    contest: Option<Spanned<bool>>,
    limits: LimitsTable,
    defaults: Option<DefaultsTable>,
    tasks: BTreeMap<Spanned<String>, TaskTable>,
    languages: BTreeMap<Spanned<String>, language::Row>,
    baseline: BaselineTable,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table, [limits]")]
struct LimitsTable {
    time: Option<Time>,
    wall: Option<Time>,
    memory: Option<Size>,
    stack: Option<Size>,
    output: Option<Size>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table, [defaults]")]
struct DefaultsTable {
    preset: Option<Preset>,
    extra_time: Option<bool>,
    extra_memory: Option<bool>,
    compare: Option<Spanned<Mode>>,
    tolerance: Option<Amount>,
    ignore_case: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table, [baseline]")]
struct BaselineTable {
    instructions: Option<Percentage>,
    time: Option<Percentage>,
    memory: Option<Percentage>,
}

impl Config {
    /// A root with no judge.toml gets the user's settings, or else the built-in ones.
    pub fn load(root: &Path, user_folder: Option<PathBuf>) -> Result<Self> {
        let document = Document::read(root, JUDGE_TOML.to_owned())?.unwrap_or_default();
        let file: ConfigFile = document.parse()?;
        let read_users = |folder: &PathBuf| {
            Document::read(folder, folder.join(JUDGE_TOML).display().to_string()).transpose()
        };
        let users = user_folder.as_ref().and_then(read_users).transpose()?;

        let mut defaults = vec![file.defaults(&document, Authority::ProjectSettings)?];
        let mut chosen_standards = file.chosen_standards();
        let has_task_rules = file.limits.settings() != LimitSettings::default()
            || file.defaults.is_some()
            || !file.tasks.is_empty();
        let mut weaker = BaselineTable::default();
        let named_languages = Vec::from_iter(file.languages.keys().map(Spanned::to_string));
        let mut languages = match &users {
            Some(users) => {
                let user_file: ConfigFile = users.parse()?;
                let task = user_file.tasks.keys().next().map(Spanned::span);
                if let Some(span) = task.or(user_file.contest.as_ref().map(Spanned::span)) {
                    return Err(users.error(span, "this belongs in a project's judge.toml"));
                }
                defaults.push(user_file.defaults(users, Authority::UserSettings)?);
                chosen_standards.extend(user_file.chosen_standards());
                weaker = user_file.baseline;
                user::languages(&document, users)?
            }
            None => Languages::new(file.languages, &document)?,
        };
        let package = package_settings(root, &document, users.as_ref())?;
        if let Some(package) = &package {
            let has_flags = file.tasks.values().any(TaskTable::has_flags);
            let is_changed = |row: &Language| has_flags || named_languages.contains(&row.name);
            languages = languages.changed_by(package, is_changed);
        }
        let share = |stated: Option<Percentage>, weaker, default| {
            stated.or(weaker).map_or(default, |given| given.0)
        };
        Ok(Self {
            defaults,
            chosen_standards,
            languages,
            thresholds: Thresholds {
                instructions: share(file.baseline.instructions, weaker.instructions, 0.02),
                time: share(file.baseline.time, weaker.time, 0.25),
                memory: share(file.baseline.memory, weaker.memory, 0.10),
            },
            is_contest: file.contest.is_some_and(Spanned::into_inner),
            user_file: users.map(|users| users.name.into()),
            user_folder,
            has_task_rules,
            package,
            tasks: file.tasks,
            document,
        })
    }

    /// The names of the `[tasks.NAME]` tables.
    pub fn table_names(&self) -> impl Iterator<Item = &str> {
        self.tasks.keys().map(|name| name.get_ref().as_str())
    }

    pub fn has_table(&self, task: &str) -> bool {
        self.tasks.contains_key(task)
    }

    pub fn check_table_names(&self, existing: &BTreeSet<&str>) -> Result<()> {
        self.document
            .check_names("task", self.tasks.keys(), existing)
    }
}

impl ConfigFile {
    fn chosen_standards(&self) -> Vec<String> {
        let rows = self
            .languages
            .iter()
            .filter(|(_, row)| row.names_standard());
        rows.map(|(name, _)| name.get_ref().clone()).collect()
    }

    fn defaults(&self, document: &Document, authority: Authority) -> Result<Layer> {
        let none = DefaultsTable::default();
        let table = self.defaults.as_ref().unwrap_or(&none);
        let written = Settings {
            limits: self.limits.settings(),
            extra_time: table.extra_time,
            extra_memory: table.extra_memory,
            preset: table.preset,
            comparing: comparing(&table.compare, table.tolerance, table.ignore_case, document)?,
            ..Settings::default()
        };
        Ok(written.stated_by(authority, &document.name))
    }
}

/// `None` unless the project's file lies in a package.
fn package_settings(
    root: &Path,
    project: &Document,
    user: Option<&Document>,
) -> Result<Option<Arc<PackageSettings>>> {
    let has_file = !project.text.is_empty();
    let Some(folder) = has_file.then(|| Format::package_around(root)).flatten() else {
        return Ok(None);
    };
    let empty = Document::default();
    Ok(Some(Arc::new(PackageSettings {
        folder: folder.real_path()?,
        trusted: user::languages(&empty, user.unwrap_or(&empty))?,
    })))
}

/// The three keys that say how outputs are compared.
fn comparing(
    mode: &Option<Spanned<Mode>>,
    tolerance: Option<Amount>,
    ignore_case: Option<bool>,
    document: &Document,
) -> Result<Comparing> {
    let comparing = Comparing {
        mode: mode.as_ref().map(|mode| *mode.get_ref()),
        tolerance: tolerance.map(|error| Tolerance::either(error.0)),
        ignore_case,
    };
    match mode {
        Some(mode) if comparing.is_at_odds() => {
            let key = tolerance.map_or("ignore_case", |_| "tolerance");
            Err(document.error(mode.span(), &format!("`{key}` needs compare = \"tokens\"")))
        }
        _ => Ok(comparing),
    }
}

impl LimitsTable {
    fn settings(&self) -> LimitSettings {
        LimitSettings {
            time: self.time.map(|time| time.0),
            wall: self.wall.map(|time| time.0),
            memory: self.memory.map(|size| size.0),
            stack: self.stack.map(|size| size.0),
            output: self.output.map(|size| size.0),
        }
    }
}
