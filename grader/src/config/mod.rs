//! Reads judge.toml.

mod language;
mod task;
mod values;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use serde::Deserialize;
use toml::Spanned;

use crate::plan::{LimitSettings, MIB};
use crate::text;
pub use language::{Language, Languages};
use task::TaskTable;
use values::{Percentage, Size, Time};

pub const FILE_NAME: &str = "judge.toml";
const LARGEST_FILE: u64 = 16 * MIB;

pub struct Config {
    pub limits: LimitSettings,
    pub languages: Languages,
    pub thresholds: Thresholds,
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
struct File {
    limits: LimitsTable,
    tasks: BTreeMap<Spanned<String>, TaskTable>,
    languages: BTreeMap<Spanned<String>, language::Row>,
    baseline: BaselineTable,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct LimitsTable {
    time: Option<Time>,
    wall: Option<Time>,
    memory: Option<Size>,
    stack: Option<Size>,
    output: Option<Size>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct BaselineTable {
    instructions: Option<Percentage>,
    time: Option<Percentage>,
    memory: Option<Percentage>,
}

impl Config {
    /// A root with no judge.toml gets the defaults.
    pub fn load(root: &Path) -> Result<Self> {
        let path = root.join(FILE_NAME);
        let Ok(metadata) = path.symlink_metadata() else {
            for misnamed in ["judge.toml.txt", "Judge.toml", "JUDGE.TOML"] {
                ensure!(
                    !root.join(misnamed).exists(),
                    "{misnamed} is not read; rename it to {FILE_NAME}"
                );
            }
            return Self::parse(String::new());
        };
        ensure!(
            metadata.len() <= LARGEST_FILE,
            "{FILE_NAME} is over {} MB",
            LARGEST_FILE / MIB
        );
        Self::parse(text::read(&path)?)
    }

    fn parse(text: String) -> Result<Self> {
        let document = Document(text);
        let file: File = toml::from_str(&document.0).map_err(|error| {
            document.error(error.span().unwrap_or_default(), &reword(error.message()))
        })?;
        let share =
            |percentage: Option<Percentage>, default| percentage.map_or(default, |given| given.0);
        Ok(Self {
            limits: file.limits.settings(),
            languages: Languages::new(file.languages, &document)?,
            thresholds: Thresholds {
                instructions: share(file.baseline.instructions, 0.02),
                time: share(file.baseline.time, 0.25),
                memory: share(file.baseline.memory, 0.10),
            },
            tasks: file.tasks,
            document,
        })
    }

    pub fn check_task_names(&self, existing: &[String]) -> Result<()> {
        self.document.check_names(
            "task",
            self.tasks.keys(),
            &existing.iter().map(String::as_str).collect(),
        )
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

/// The file's text, kept so that any later error can show its line.
struct Document(String);

impl Document {
    fn error(&self, span: Range<usize>, message: &str) -> anyhow::Error {
        let before = self.0.get(..span.start).unwrap_or_default();
        let number = before.matches('\n').count() + 1;
        let line = self.0.lines().nth(number - 1).unwrap_or_default();
        let hint = if line.contains(['“', '”', '‘', '’']) {
            "; use straight quotes, not curly ones"
        } else {
            ""
        };
        anyhow!(
            "{FILE_NAME}:{number}: {message}{hint}\n{number:>5} | {}",
            text::clipped(line, 200)
        )
    }

    fn check_names<'a>(
        &self,
        kind: &str,
        named: impl IntoIterator<Item = &'a Spanned<String>>,
        existing: &std::collections::BTreeSet<&str>,
    ) -> Result<()> {
        let Some(unknown) = named
            .into_iter()
            .find(|name| !existing.contains(name.get_ref().as_str()))
        else {
            return Ok(());
        };
        let suggestion = text::suggest(unknown.get_ref(), existing.iter().copied());
        Err(self.error(
            unknown.span(),
            &format!("there is no {kind} `{unknown}`{suggestion}"),
        ))
    }
}

/// serde lists every valid name in backticks, after the unknown one. This picks the nearest.
fn reword(message: &str) -> String {
    let mut names = message.split('`').skip(1).step_by(2);
    match (message.split(" `").next(), names.next()) {
        (Some("unknown field"), Some(key)) => {
            format!("unknown key `{key}`{}", text::suggest(key, names))
        }
        (Some("unknown variant"), Some(value)) => {
            let valid: Vec<_> = names.collect();
            format!(
                "`{value}` is not one of {}{}",
                valid.join(", "),
                text::suggest(value, valid.clone())
            )
        }
        _ => message.to_owned(),
    }
}
