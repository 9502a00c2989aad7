//! A `[tasks.NAME]` table, and how it shapes a task.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Deserialize;
use toml::Spanned;

use super::values::{Amount, Expected, Group, Size, Time};
use super::{Config, LimitsTable};
use crate::plan::{Comparison, Helper, Io, Protocol, Scoring, Source, Subtask, Task, TokenRules};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table, [tasks.NAME]")]
pub(super) struct TaskTable {
    time: Option<Time>,
    wall: Option<Time>,
    memory: Option<Size>,
    stack: Option<Size>,
    output: Option<Size>,
    io: Option<Spanned<Io>>,
    file: Option<Spanned<String>>,
    compare: Option<Spanned<Compare>>,
    tolerance: Option<Spanned<Amount>>,
    checker: Option<Spanned<HelperTable>>,
    interactor: Option<Spanned<HelperTable>>,
    generator: Option<Spanned<String>>,
    validator: Option<Spanned<String>>,
    reference: Option<Spanned<String>>,
    #[serde(default)]
    groups: BTreeMap<Spanned<String>, Group>,
    #[serde(default)]
    expect: BTreeMap<Spanned<String>, Expected>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Compare {
    Exact,
    Usaco,
    Lines,
    Tokens,
}

#[derive(Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "{ program = \"PATH\", protocol = \"testlib\" or \"kattis\" }"
)]
struct HelperTable {
    program: Spanned<String>,
    protocol: Protocol,
    time: Option<Time>,
    memory: Option<Size>,
    max_points: Option<Spanned<Amount>>,
}

impl Config {
    /// The task's rules, with no cases or solutions yet.
    pub fn task(&self, name: &str, root: &Path) -> Result<Task> {
        let task = Task {
            name: name.to_owned(),
            limits: self.limits,
            ..Task::default()
        };
        let Some(table) = self.tasks.get(name) else {
            return Ok(task);
        };
        if let Some((span, message)) = table.conflict() {
            return Err(self.document.error(span, message));
        }
        let TaskTable {
            time,
            wall,
            memory,
            stack,
            output,
            ..
        } = *table;
        let program = |path: &Option<_>| {
            path.as_ref()
                .map(|path| self.program(path, root))
                .transpose()
        };
        let helper = |helper: &Option<Spanned<_>>| {
            helper
                .as_ref()
                .map(|table| self.helper(table.get_ref(), root))
                .transpose()
        };
        Ok(Task {
            limits: LimitsTable {
                time,
                wall,
                memory,
                stack,
                output,
            }
            .settings()
            .or(self.limits),
            io: table.io.as_ref().map_or(Io::Auto, |io| *io.get_ref()),
            file: table
                .file
                .as_ref()
                .map(|file| self.file_name(file))
                .transpose()?,
            comparison: table.comparison(),
            checkers: helper(&table.checker)?.into_iter().collect(),
            interactor: helper(&table.interactor)?,
            scoring: table.scoring(),
            generator: program(&table.generator)?,
            validator: program(&table.validator)?,
            reference: table.reference.as_ref().map(|name| name.get_ref().clone()),
            ..task
        })
    }

    /// Whether a checker or an interactor decides the task's cases.
    pub fn has_referee(&self, task: &str) -> bool {
        self.tasks.get(task).is_some_and(TaskTable::has_referee)
    }

    /// Call it with all of the task's solutions, before any is filtered out.
    pub fn set_expectations(&self, task: &mut Task) -> Result<()> {
        let Some(table) = self.tasks.get(task.name.as_str()) else {
            return Ok(());
        };
        let variants = task
            .solutions
            .iter()
            .map(|solution| solution.name.as_str())
            .collect();
        self.document.check_names(
            "variant",
            table.expect.keys().chain(&table.reference),
            &variants,
        )?;
        for (name, expected) in &table.expect {
            if table.groups.is_empty() && expected.0.rules.iter().any(|rule| rule.score.is_some()) {
                return Err(self
                    .document
                    .error(name.span(), "a score needs the task to have `groups`"));
            }
        }
        for solution in &mut task.solutions {
            if let Some(expected) = table.expect.get(solution.name.as_str()) {
                solution.expectation = expected.0.clone();
            }
        }
        Ok(())
    }

    /// Call it with all of the task's cases, before any is filtered out.
    pub fn check_groups(&self, task: &Task) -> Result<()> {
        let Some(table) = self.tasks.get(task.name.as_str()) else {
            return Ok(());
        };
        let mut folders = BTreeSet::new();
        for case in &task.cases {
            folders.extend(
                case.name
                    .match_indices('/')
                    .map(|(end, _)| &case.name[..end]),
            );
        }
        self.document
            .check_names("folder of cases named", table.groups.keys(), &folders)
    }

    fn helper(&self, table: &HelperTable, root: &Path) -> Result<Helper> {
        let limits = LimitsTable {
            time: table.time,
            memory: table.memory,
            ..LimitsTable::default()
        };
        let max_points = match &table.max_points {
            Some(points) if points.get_ref().0 == 0.0 => {
                let defect = "`max_points` is a full score, so more than 0";
                return Err(self.document.error(points.span(), defect));
            }
            points => points.as_ref().map_or(1.0, |points| points.get_ref().0),
        };
        Ok(Helper {
            source: self.program(&table.program, root)?,
            protocol: table.protocol,
            limits: limits.settings(),
            max_points: Some(max_points),
        })
    }

    fn program(&self, path: &Spanned<String>, root: &Path) -> Result<Source> {
        let file: PathBuf = root
            .join(path.get_ref().replace('\\', "/"))
            .components()
            .collect();
        let defect = if path.get_ref().contains(char::is_control) && !file.is_file() {
            "`\\` starts an escape between double quotes; write paths with `/`"
        } else if !file.is_file() {
            "there is no such file; paths start at the project's root"
        } else if self.languages.of_file(&file).is_none() {
            "no language has that extension; add one under [languages]"
        } else {
            return Ok(Source::File(file));
        };
        Err(self.document.error(
            path.span(),
            &format!(
                "`{}`: {defect}",
                crate::text::printable_line(path.get_ref())
            ),
        ))
    }

    fn file_name(&self, name: &Spanned<String>) -> Result<String> {
        crate::plan::parse_file_name(name.get_ref())
            .map_err(|defect| self.document.error(name.span(), &defect))
    }
}

impl TaskTable {
    fn has_referee(&self) -> bool {
        self.checker.is_some() || self.interactor.is_some()
    }

    fn comparison(&self) -> Comparison {
        let tolerance = self
            .tolerance
            .as_ref()
            .map(|tolerance| tolerance.get_ref().0);
        match (self.compare.as_ref().map(Spanned::get_ref), tolerance) {
            (Some(Compare::Tokens), _) | (_, Some(_)) => Comparison::Tokens(TokenRules {
                absolute_tolerance: tolerance,
                relative_tolerance: tolerance,
                ..TokenRules::default()
            }),
            (Some(Compare::Exact), _) => Comparison::Exact,
            (Some(Compare::Usaco), _) => Comparison::Usaco,
            (Some(Compare::Lines) | None, _) => Comparison::Lines,
        }
    }

    fn scoring(&self) -> Option<Scoring> {
        let mut groups: Vec<_> = self.groups.iter().collect();
        groups.sort_by_key(|(name, _)| name.span().start);
        let subtask = |(name, group): (&Spanned<String>, &Group)| Subtask {
            name: name.get_ref().clone(),
            points: group.points,
            rule: group.rule,
        };
        (!groups.is_empty()).then(|| Scoring::Subtasks(groups.into_iter().map(subtask).collect()))
    }

    /// A key that another would silently cancel.
    fn conflict(&self) -> Option<(std::ops::Range<usize>, &'static str)> {
        let talks_kattis = self
            .interactor
            .as_ref()
            .is_some_and(|table| table.get_ref().protocol == Protocol::Kattis);
        let other_mode = self
            .compare
            .as_ref()
            .filter(|mode| !matches!(mode.get_ref(), Compare::Tokens));
        let files = self.io.as_ref().filter(|io| *io.get_ref() == Io::Files);
        let conflicts = [
            (
                other_mode.map(Spanned::span),
                self.tolerance.is_some(),
                "`tolerance` needs compare = \"tokens\"",
            ),
            (
                self.tolerance.as_ref().map(Spanned::span),
                self.has_referee(),
                "`tolerance` does not apply to a checker or an interactor",
            ),
            (
                self.checker.as_ref().map(Spanned::span),
                talks_kattis,
                "a Kattis interactor decides alone, with no checker",
            ),
            (
                files.map(Spanned::span),
                self.interactor.is_some(),
                "an interactive task uses stdin and stdout",
            ),
        ];
        conflicts
            .into_iter()
            .find_map(|(span, holds, message)| Some((span.filter(|_| holds)?, message)))
    }
}
