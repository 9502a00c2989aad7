//! The text of judge.toml, kept so that every error can show its line and a likely remedy.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use serde::de::DeserializeOwned;
use toml::Spanned;

use super::JUDGE_TOML;
use crate::base::terms::MIB;
use crate::base::text;

/// This leaves room for some 20,000 tasks, and the parser can need a hundred times as much memory.
const LARGEST_FILE: u64 = 2 * MIB;

/// Keys that are often put in the wrong table, and where they belong.
const HOMES: [(&str, &str); 3] = [
    ("time wall memory stack output", "[limits] or [tasks.NAME]"),
    (
        "compare tolerance ignore_case extra_time extra_memory preset",
        "[tasks.NAME] or [defaults]",
    ),
    (
        "package io file input_file output_file data link interactive output_only checker interactor input generator validator reference groups expect",
        "[tasks.NAME]",
    ),
];

#[derive(Default)]
pub struct Document {
    /// How errors refer to the file.
    pub name: String,
    pub text: String,
}

impl Document {
    /// Reads the folder's judge.toml, if it has one.
    pub fn read(folder: &Path, name: String) -> Result<Option<Self>> {
        let path = folder.join(JUDGE_TOML);
        let Ok(metadata) = path.symlink_metadata() else {
            for misnamed in ["judge.toml.txt", "Judge.toml", "JUDGE.TOML"] {
                ensure!(
                    !folder.join(misnamed).exists(),
                    "{} is not read; rename it to {JUDGE_TOML}",
                    Path::new(&name).with_file_name(misnamed).display()
                );
            }
            return Ok(None);
        };
        ensure!(
            path.metadata().unwrap_or(metadata).len() <= LARGEST_FILE,
            "{name} is over {} MB",
            LARGEST_FILE / MIB
        );
        let text = text::read_lossy(&path)?;
        Ok(Some(Self { name, text }))
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text).map_err(|error| {
            let span = error.span().unwrap_or_default();
            let is_syntax = self.text.parse::<toml::Table>().is_err();
            let message = if is_syntax {
                mistyping(self.line(&span).1).unwrap_or_else(|| error.message().to_owned())
            } else {
                reword(error.message())
            };
            self.error(span, &message)
        })
    }

    pub fn error(&self, span: Range<usize>, message: &str) -> anyhow::Error {
        let (number, line) = self.line(&span);
        let before = self
            .text
            .get(..span.start)
            .and_then(|text| text.rsplit('\n').next());
        let column = before.map_or(0, |line| line.chars().count()) + 1;
        anyhow!(
            "{}:{number}:{column}: {message}\n{number:>5} | {}",
            self.name,
            text::clipped(line, 200)
        )
    }

    pub fn check_names<'a>(
        &self,
        kind: &str,
        named: impl IntoIterator<Item = &'a Spanned<String>>,
        existing: &BTreeSet<&str>,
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

    fn line(&self, span: &Range<usize>) -> (usize, &str) {
        let index = self
            .text
            .get(..span.start)
            .unwrap_or_default()
            .matches('\n')
            .count();
        (index + 1, self.text.lines().nth(index).unwrap_or_default())
    }
}

/// Why a line is not TOML, for the usual slips. The parser's own words rarely point to them.
fn mistyping(line: &str) -> Option<String> {
    let code = line.split('#').next().unwrap_or(line);
    let (key, value) = code.split_once('=').unwrap_or_default();
    let (key, value) = (key.trim(), value.trim());
    let is_bare = value.starts_with(char::is_alphanumeric) && value.parse::<toml::Value>().is_err();
    Some(if code.contains(['“', '”', '‘', '’']) {
        "use straight quotes, not curly ones".to_owned()
    } else if let Some(blank) = code.chars().find(|&c| c.is_whitespace() && !c.is_ascii()) {
        format!(
            "U+{:04X} only looks like a space; type a plain one",
            blank as u32
        )
    } else if value.contains('\\') && value.contains('"') {
        "`\\` starts an escape between double quotes; write paths with `/`".to_owned()
    } else if is_bare && value.starts_with(char::is_numeric) && value.contains(',') {
        "write a number with a decimal point and no comma".to_owned()
    } else if is_bare && !value.contains(['"', '\'', ';']) {
        format!(
            "the value needs quotes: {key} = \"{}\"",
            value.replace('\\', "/")
        )
    } else {
        return None;
    })
}

/// serde lists every valid name in backticks, after the unknown one. This picks the nearest.
fn reword(message: &str) -> String {
    let mut names = message.split('`').skip(1).step_by(2);
    match (message.split(" `").next(), names.next()) {
        (Some("unknown field"), Some(key)) => {
            let home = HOMES
                .iter()
                .find(|(keys, _)| keys.split(' ').any(|known| known == key));
            let advice = home.map_or_else(
                || text::suggest(key, names),
                |(_, table)| format!(" here; it goes under {table}"),
            );
            format!("unknown key `{key}`{advice}")
        }
        (Some("unknown variant"), Some(value)) => {
            format!("unknown value `{value}`{}", text::suggest(value, names))
        }
        _ => message.replace("expected a map", "expected a table"),
    }
}
