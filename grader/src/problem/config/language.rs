//! The table of languages: the built-in rows, changed or extended by judge.toml.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use serde::Deserialize;
use toml::Spanned;

use super::Document;
use super::values::{Allowance, Factor, Time, Words};
use crate::base::text;
use crate::model::language::{Language, Languages, PackageSettings};

const PLACEHOLDERS: [&str; 10] = [
    "tool",
    "flags",
    "source",
    "entry",
    "binary",
    "dir",
    "deps",
    "class",
    "memory_mb",
    "stack_kb",
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table, [languages.NAME]")]
pub(super) struct Row {
    extensions: Option<Words>,
    tool: Option<String>,
    locate: Option<Words>,
    compile: Option<Words>,
    compile_time: Option<Time>,
    run: Option<Words>,
    flags: Option<Words>,
    sanitize_flags: Option<Words>,
    debug_flags: Option<Words>,
    read: Option<Words>,
    time_factor: Option<Factor>,
    memory_allowance: Option<Allowance>,
    out_of_memory: Option<Vec<String>>,
    stack_overflow: Option<Vec<String>>,
    crash: Option<Vec<String>>,
    echo: Option<String>,
}

impl Row {
    pub(super) fn names_standard(&self) -> bool {
        let mut flags = self.flags.iter().flat_map(|words| &words.0);
        flags.any(|flag| crate::build::names_standard(flag))
    }

    /// Whether the row defines a language by itself, and so takes nothing from the built-in one of
    /// its name. It does not if its commands need the built-in tool or flags.
    fn replaces(&self, built_in: &Language) -> bool {
        let mut commands = self.compile.iter().chain(&self.run).peekable();
        let is_whole = self.extensions.is_some() && commands.peek().is_some();
        let lacks_flags = self.flags.is_none() && !built_in.flags.is_empty();
        let borrows = |word: &String| {
            word.contains("{tool}") && self.tool.is_none()
                || word.contains("{flags}") && lacks_flags
        };
        is_whole && !commands.flat_map(|command| &command.0).any(borrows)
    }
}

impl Language {
    fn new(name: &str, built_in: bool) -> Self {
        let (name, run) = (name.to_owned(), vec!["{binary}".to_owned()]);
        Self {
            name,
            built_in,
            run,
            time_factor: 1.0,
            compile_time: Duration::from_secs(30),
            ..Self::default()
        }
    }

    fn with(self, row: Row) -> Self {
        let words = |new: Option<Words>, old| new.map_or(old, |words| words.0);
        let extensions: Vec<String> = words(row.extensions, self.extensions);
        Self {
            name: self.name,
            built_in: self.built_in,
            from_package: self.from_package,
            extensions: extensions
                .iter()
                .map(|extension| extension.trim_start_matches('.').to_owned())
                .collect(),
            tool: row.tool.unwrap_or(self.tool),
            locate: words(row.locate, self.locate),
            compile: words(row.compile, self.compile),
            compile_time: row.compile_time.map_or(self.compile_time, |time| time.0),
            run: words(row.run, self.run),
            flags: words(row.flags, self.flags),
            sanitize_flags: words(row.sanitize_flags, self.sanitize_flags),
            debug_flags: words(row.debug_flags, self.debug_flags),
            read: words(row.read, self.read),
            time_factor: row.time_factor.map_or(self.time_factor, |factor| factor.0),
            memory_allowance: row
                .memory_allowance
                .map_or(self.memory_allowance, |size| size.0),
            out_of_memory: row.out_of_memory.unwrap_or(self.out_of_memory),
            stack_overflow: row.stack_overflow.unwrap_or(self.stack_overflow),
            crash: row.crash.unwrap_or(self.crash),
            echo: row.echo.unwrap_or(self.echo),
        }
    }

    fn defect(&self) -> Option<String> {
        let words = || self.compile.iter().chain(&self.run);
        let mut placeholders = words().flat_map(|word| placeholders(word));
        if self.extensions.is_empty() {
            Some("a new language needs `extensions`".to_owned())
        } else if self.run.is_empty() || self.is_native() && self.compile.is_empty() {
            Some("a language needs `compile`, `run` or both".to_owned())
        } else if self.tool.is_empty() && words().any(|word| word == "{tool}") {
            Some("`{tool}` is used, but `tool` is not set".to_owned())
        } else {
            let unknown = placeholders.find(|name| !PLACEHOLDERS.contains(name))?;
            Some(format!(
                "unknown placeholder `{unknown}`{}",
                text::suggest(unknown, PLACEHOLDERS)
            ))
        }
    }
}

/// A word with blanks in it is a script, whose braces may be its own.
fn placeholders(word: &str) -> impl Iterator<Item = &str> {
    let is_script = word.contains(char::is_whitespace);
    let names = word
        .split('{')
        .skip(1)
        .filter_map(|rest| Some(rest.split_once('}')?.0));
    names.filter(move |_| !is_script)
}

fn built_in_rows() -> BTreeMap<String, Row> {
    toml::from_str(include_str!("languages.toml")).expect("the built-in table is sound")
}

/// The keys of the built-in rows that differ on this system.
fn system_rows() -> BTreeMap<String, Row> {
    let text = match cfg!(windows) {
        true => include_str!("languages.windows.toml"),
        false => "",
    };
    toml::from_str(text).expect("the built-in table is sound")
}

impl Languages {
    pub(super) fn new(
        changes: BTreeMap<Spanned<String>, Row>,
        document: &Document,
    ) -> Result<Self> {
        let mut differences = system_rows();
        let built_in = |(name, row): (String, Row)| {
            let rows = [row].into_iter().chain(differences.remove(&name));
            rows.fold(Language::new(&name, true), Language::with)
        };
        let mut all = Vec::from_iter(built_in_rows().into_iter().map(built_in));
        for (name, row) in changes {
            let known = all
                .iter()
                .position(|current| current.name == *name.get_ref());
            let known = known.map(|index| all.remove(index));
            let base = known.filter(|built_in| !row.replaces(built_in));
            let base = base.unwrap_or_else(|| Language::new(name.get_ref(), false));
            let language = base.with(row);
            if let Some(mut defect) = language.defect() {
                if language.extensions.is_empty() {
                    // `c++` and `py` are extensions of the rows that were meant.
                    let meant = all
                        .iter()
                        .find(|known| known.extensions.contains(&language.name));
                    let choices = meant.map_or(&all[..], std::slice::from_ref);
                    defect +=
                        &text::suggest(&language.name, choices.iter().map(|known| &*known.name));
                }
                return Err(document.error(name.span(), &defect));
            }
            all.push(language);
        }
        Ok(Self::from_iter(all))
    }

    /// Marks the rows that a package's judge.toml has changed.
    pub(super) fn changed_by(
        &self,
        package: &Arc<PackageSettings>,
        is_changed: impl Fn(&Language) -> bool,
    ) -> Self {
        let marked = self.all().iter().map(|language| Language {
            from_package: is_changed(language).then(|| Arc::clone(package)),
            ..Language::clone(language)
        });
        marked.collect()
    }

    /// For programs that are not the user's, which a flag such as `-DLOCAL` must not change.
    pub fn with_built_in_flags(&self) -> Self {
        let mut rows = built_in_rows();
        let plain = self.all().iter().map(|current| {
            let mut language = Language::clone(current);
            if let Some(row) = rows.remove(&current.name).filter(|_| current.built_in) {
                language.flags = row.flags.map_or_else(Vec::new, |words| words.0);
            }
            language
        });
        plain.collect()
    }
}
