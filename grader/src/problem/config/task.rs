//! A `[tasks.NAME]` table, and what it says of a task.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use serde::Deserialize;
use toml::Spanned;

use super::groups::Groups;
use super::values::{Amount, Expected, Flags, Linked, Paths, Size, Time};
use super::{
    CompilerFlags, Config, Layer, LimitsTable, Links, Mode, Preset, Reference, Settings, comparing,
};
use crate::base::terms::Goal;
use crate::base::text::{printable_line, suggest};
use crate::model::plan::{
    Authority, Case, Helper, Io, Protocol, Solution, Source, parse_file_name, parse_whole_file_name,
};
use crate::shape::Shape;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table, [tasks.NAME]")]
pub(super) struct TaskTable {
    package: Option<Spanned<String>>,
    time: Option<Time>,
    wall: Option<Time>,
    memory: Option<Size>,
    stack: Option<Size>,
    output: Option<Size>,
    preset: Option<Preset>,
    extra_time: Option<bool>,
    extra_memory: Option<bool>,
    io: Option<Spanned<Io>>,
    file: Option<Spanned<String>>,
    input_file: Option<Spanned<String>>,
    output_file: Option<Spanned<String>>,
    data: Option<Spanned<Paths>>,
    flags: Option<Spanned<Flags>>,
    link: Option<Spanned<Linked>>,
    compare: Option<Spanned<Mode>>,
    tolerance: Option<Spanned<Amount>>,
    ignore_case: Option<Spanned<bool>>,
    any_answer: Option<bool>,
    interactive: Option<bool>,
    output_only: Option<Spanned<bool>>,
    checker: Option<Spanned<HelperTable>>,
    interactor: Option<Spanned<HelperTable>>,
    score: Option<Spanned<Goal>>,
    input: Option<Spanned<String>>,
    generator: Option<Spanned<String>>,
    validator: Option<Spanned<String>>,
    reference: Option<Spanned<String>>,
    #[serde(default)]
    groups: Groups,
    #[serde(default)]
    expect: BTreeMap<Spanned<String>, Expected>,
}

#[derive(Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "{ program = \"PATH\", protocol = \"testlib\", \"kattis\", \"cms\" or \"ahc\" }"
)]
struct HelperTable {
    program: Spanned<String>,
    protocol: Protocol,
    time: Option<Time>,
    memory: Option<Size>,
    max_points: Option<Spanned<Amount>>,
}

impl Config {
    /// The layer that the task's table is, if it has one.
    pub fn table(&self, task: &str, root: &Path) -> Result<Option<Layer>> {
        let Some(table) = self.tasks.get(task) else {
            return Ok(None);
        };
        let program = |path: &Spanned<String>| self.program(path, root);
        let shape = |text: &Spanned<String>| {
            Shape::parse(text.get_ref())
                .map(Arc::new)
                .map_err(|why| self.document.error(text.span(), &why.to_string()))
        };
        let tolerance = table.tolerance.as_ref().map(|value| *value.get_ref());
        let ignore_case = table.ignore_case.as_ref().map(|value| *value.get_ref());
        let comparing = comparing(&table.compare, tolerance, ignore_case, &self.document)?;
        if let Some((span, message)) = table.conflict() {
            return Err(self.document.error(span, message));
        }
        let helper = |table: &Spanned<HelperTable>| self.helper(table.get_ref(), root);
        let name = |name: &Option<Spanned<String>>, parse: fn(&str) -> Result<String, String>| {
            let parsed = name.as_ref().map(|name| {
                parse(name.get_ref()).map_err(|why| self.document.error(name.span(), &why))
            });
            parsed.transpose()
        };
        let limits = LimitsTable {
            time: table.time,
            wall: table.wall,
            memory: table.memory,
            stack: table.stack,
            output: table.output,
        };
        let data = table.data.as_ref().map(|paths| self.data(paths, root));
        let flags = table.flags.as_ref().map(|flags| self.flags(flags));
        let link = table.link.as_ref().map(|linked| self.links(linked, root));
        let checker = table.checker.as_ref().map(helper).transpose()?;
        let reference = table.reference.as_ref().map(|name| name.get_ref().clone());
        let settings = Settings {
            link: link.transpose()?.unwrap_or_default(),
            limits: limits.settings(),
            stacks: None,
            preset: table.preset,
            extra_time: table.extra_time,
            extra_memory: table.extra_memory,
            io: table.io.as_ref().map(|io| *io.get_ref()),
            file: name(&table.file, parse_file_name)?,
            input_file: name(&table.input_file, parse_whole_file_name)?,
            output_file: name(&table.output_file, parse_whole_file_name)?,
            comparing,
            any_answer: table.any_answer,
            interactive: table.interactive,
            output_only: table.output_only().map(|_| true),
            checkers: checker.map(|checker| Ok(vec![checker])),
            interactor: table.interactor.as_ref().map(helper).transpose()?.map(Ok),
            scoring: table.groups.scoring(&self.document)?,
            goal: table.score.as_ref().map(|goal| *goal.get_ref()),
            shape: table.input.as_ref().map(shape).transpose()?,
            generator: table.generator.as_ref().map(program).transpose()?,
            validator: table.validator.as_ref().map(program).transpose()?,
            reference: reference.map(Reference::Variant),
            data: data.transpose()?.unwrap_or_default(),
            flags: flags.transpose()?.unwrap_or_default(),
        };
        let place = format!("[tasks.{task}] in {}", self.document.name);
        Ok(Some(settings.stated_by(Authority::TaskTable, place)))
    }

    pub fn tasks_with_packages(&self) -> impl Iterator<Item = &str> {
        let tables = self
            .tasks
            .iter()
            .filter(|(_, table)| table.package.is_some());
        tables.map(|(name, _)| name.get_ref().as_str())
    }

    pub fn has_package(&self, task: &str) -> bool {
        (self.tasks.get(task)).is_some_and(|table| table.package.is_some())
    }

    pub fn package_of(&self, task: &str, root: &Path) -> Result<Option<PathBuf>> {
        let Some(typed) = self
            .tasks
            .get(task)
            .and_then(|table| table.package.as_ref())
        else {
            return Ok(None);
        };
        let path = self.rooted(typed.get_ref(), typed.span(), root)?;
        if !path.exists() {
            return Err(self.no_such_file(typed.get_ref(), typed.span()));
        }
        Ok(Some(path))
    }

    /// Whether a checker or an interactor decides the task's cases.
    pub fn has_helper(&self, task: &str) -> bool {
        self.tasks.get(task).is_some_and(TaskTable::has_helper)
    }

    /// This must be called before any solution is filtered out. If the task has no other solutions,
    /// the table may name no others.
    pub fn set_expectations(
        &self,
        task: &str,
        solutions: &mut [Solution],
        are_all: bool,
    ) -> Result<()> {
        let Some(table) = self.tasks.get(task) else {
            return Ok(());
        };
        let variants = solutions.iter().map(|solution| &*solution.name).collect();
        let named = table
            .expect
            .keys()
            .chain(&table.reference)
            .filter(|_| are_all);
        self.document.check_names("variant", named, &variants)?;
        for (name, expected) in &table.expect {
            let has_score = !table.groups.is_empty() || table.package.is_some();
            if !has_score && expected.0.rules.iter().any(|rule| rule.score.is_some()) {
                let defect = "a score needs the task to have `groups`";
                return Err(self.document.error(name.span(), defect));
            }
        }
        for solution in solutions {
            if let Some(expected) = table.expect.get(solution.name.as_str()) {
                solution.expectation = expected.0.clone();
            }
        }
        Ok(())
    }

    /// This must be given all of the task's cases, before any is filtered out.
    pub fn check_groups(&self, task: &str, cases: &[Case]) -> Result<()> {
        let table = self.tasks.get(task);
        table.map_or(Ok(()), |table| table.groups.check(cases, &self.document))
    }

    fn links(&self, linked: &Spanned<Linked>, root: &Path) -> Result<Links> {
        let files = |paths: &Paths| self.data(&Spanned::new(linked.span(), paths.clone()), root);
        let links = match linked.get_ref() {
            Linked::ByExtension(paths) => Links::by_extension(files(paths)?, &self.languages),
            Linked::ByLanguage(rows) => {
                let rows = rows
                    .iter()
                    .map(|(name, paths)| Ok((&**name, files(paths)?)));
                Links::by_language(rows.collect::<Result<_>>()?, &self.languages)
            }
        };
        links.map_err(|why| self.document.error(linked.span(), &printable_line(why)))
    }

    fn data(&self, paths: &Spanned<Paths>, root: &Path) -> Result<Vec<PathBuf>> {
        let find = |typed: &String| {
            let path = self.rooted(typed, paths.span(), root)?;
            if path.file_name().is_some() && (path.is_file() || path.is_dir()) {
                return Ok(path);
            }
            Err(self.no_such_file(typed, paths.span()))
        };
        paths.get_ref().0.iter().map(find).collect()
    }

    fn no_such_file(&self, typed: &str, span: std::ops::Range<usize>) -> anyhow::Error {
        let typed = printable_line(typed);
        let defect = format!("`{typed}`: there is no such file; paths start at the project's root");
        self.document.error(span, &defect)
    }

    fn flags(&self, flags: &Spanned<Flags>) -> Result<CompilerFlags> {
        let Flags(by_language) = flags.get_ref();
        let is_unknown = |name: &&String| self.languages.named(name).is_none();
        let Some(unknown) = by_language.0.keys().find(is_unknown) else {
            return Ok(by_language.clone());
        };
        let known = self.languages.all().iter().map(|language| &*language.name);
        let defect = format!(
            "there is no language `{unknown}`{}",
            suggest(unknown, known)
        );
        Err(self.document.error(flags.span(), &defect))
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
            flags: Vec::new(),
            protocol: table.protocol,
            limits: limits.settings(),
            max_points: Some(max_points),
        })
    }

    fn program(&self, path: &Spanned<String>, root: &Path) -> Result<Source> {
        let file = self.rooted(path.get_ref(), path.span(), root)?;
        let defect = if path.get_ref().contains(char::is_control) && !file.is_file() {
            "`\\` starts an escape between double quotes; write paths with `/`"
        } else if !file.is_file() {
            "there is no such file; paths start at the project's root"
        } else if self.languages.of_file(&file).is_none() {
            "no language has that extension; add one under [languages]"
        } else {
            return Ok(Source::File(file));
        };
        let message = format!("`{}`: {defect}", printable_line(path.get_ref()));
        Err(self.document.error(path.span(), &message))
    }

    fn rooted(&self, typed: &str, span: std::ops::Range<usize>, root: &Path) -> Result<PathBuf> {
        let path = PathBuf::from_iter(root.join(typed.replace('\\', "/")).components());
        match &self.package {
            Some(package) if path.exists() && !package.holds(&path) => {
                let typed = printable_line(typed);
                let defect = format!(
                    "`{typed}`: a judge.toml inside a package may name only that package's files"
                );
                Err(self.document.error(span, &defect))
            }
            _ => Ok(path),
        }
    }
}

impl TaskTable {
    pub(super) fn has_flags(&self) -> bool {
        self.flags.is_some()
    }

    fn has_helper(&self) -> bool {
        self.checker.is_some() || self.interactor.is_some()
    }

    fn output_only(&self) -> Option<&Spanned<bool>> {
        self.output_only.as_ref().filter(|value| *value.get_ref())
    }

    /// A key that another would silently cancel.
    fn conflict(&self) -> Option<(std::ops::Range<usize>, &'static str)> {
        let protocol = self
            .interactor
            .as_ref()
            .map(|helper| helper.get_ref().protocol);
        let ignore_case = self.ignore_case.as_ref().filter(|value| *value.get_ref());
        let named_file = self.input_file.as_ref().or(self.output_file.as_ref());
        let is_stdio = self
            .io
            .as_ref()
            .is_some_and(|io| *io.get_ref() == Io::Stdio);
        if let Some(tolerance) = self.tolerance.as_ref().filter(|_| self.has_helper()) {
            let defect = "`tolerance` does not apply to a checker or an interactor";
            Some((tolerance.span(), defect))
        } else if let Some(ignore_case) = ignore_case.filter(|_| self.has_helper()) {
            let defect = "`ignore_case` does not apply to a checker or an interactor";
            Some((ignore_case.span(), defect))
        } else if let Some(file) = named_file.filter(|_| is_stdio || protocol.is_some()) {
            Some((file.span(), "this task uses stdin and stdout, and no files"))
        } else if let Some(goal) = self.score.as_ref().filter(|_| !self.groups.is_empty()) {
            Some((
                goal.span(),
                "a task is scored by `score` or by `groups`, not both",
            ))
        } else if let Some(key) = protocol.and(self.output_only()) {
            Some((key.span(), "an interactive task cannot be output-only"))
        } else if let (Some(checker), Some(Protocol::Kattis)) = (&self.checker, protocol) {
            let defect = "a Kattis interactor decides alone, with no checker";
            Some((checker.span(), defect))
        } else {
            let files = self.io.as_ref().filter(|io| *io.get_ref() == Io::Files);
            protocol
                .and(files)
                .map(|io| (io.span(), "an interactive task uses stdin and stdout"))
        }
    }
}
