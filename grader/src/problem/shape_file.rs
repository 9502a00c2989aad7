//! The file that keeps a task's shape, with its doubts and the rules that its statement gave.
//!
//! ```text
//! #: time = 2 s
//! # doubt: not understood: It is guaranteed that an answer exists.
//! N: 1..2e5; A[N]: 1..1e9
//! ```
//!
//! A statement takes effect by way of this text too, so a later run has the same rules as the first.

use std::sync::Arc;

use anyhow::{Result, anyhow};

use super::config::{Preset, Settings, Tolerance, parse_amount};
use crate::base::terms::{KIB, MIB};
use crate::base::text::printable_line;
use crate::base::text::units::{parse_size, parse_time};
use crate::model::plan::{ReadStatement, parse_whole_file_name};
use crate::shape::Shape;
use crate::statement::{Doubt, Judge, Reading, Statement};

pub const EXTENSION: &str = "shape";
const RULE: &str = "#:";
const DOUBT: &str = "# doubt:";
const KEYS: &str = "judge, time, memory, input_file, output_file, absolute_error, relative_error, \
    ignore_case, any_answer and interactive";

/// The rules that the file states. They do not include its shape, which few commands need.
#[derive(Default)]
pub struct FileRules {
    pub settings: Settings,
    pub judge: Option<Preset>,
}

impl FileRules {
    pub fn parse(text: &str) -> Result<Self> {
        let mut rules = Self::default();
        for (line, number) in text.lines().zip(1..) {
            let Some(rule) = line.trim_start().strip_prefix(RULE) else {
                continue;
            };
            let (key, value) = rule.split_once('=').unwrap_or((rule, ""));
            (rules.set(key.trim(), value.trim()))
                .map_err(|why| anyhow!("line {number}: {}", printable_line(why)))?;
        }
        Ok(rules)
    }

    fn set(&mut self, key: &str, value: &str) -> Result<(), String> {
        let settings = &mut self.settings;
        let truth = || (value.parse().map(Some)).map_err(|_| format!("`{key}` is true or false"));
        let tolerance = settings
            .comparing
            .tolerance
            .unwrap_or(Tolerance::either(0.0));
        match key {
            "judge" => self.judge = Some(clap::ValueEnum::from_str(value, true)?),
            "time" => settings.limits.time = Some(parse_time(value)?),
            "memory" => settings.limits.memory = Some(parse_size(value)?),
            "input_file" => settings.input_file = Some(parse_whole_file_name(value)?),
            "output_file" => settings.output_file = Some(parse_whole_file_name(value)?),
            "absolute_error" => {
                let absolute = parse_amount(value)?;
                settings.comparing.tolerance = Some(Tolerance {
                    absolute,
                    ..tolerance
                });
            }
            "relative_error" => {
                let relative = parse_amount(value)?;
                settings.comparing.tolerance = Some(Tolerance {
                    relative,
                    ..tolerance
                });
            }
            "ignore_case" => settings.comparing.ignore_case = truth()?,
            "any_answer" => settings.any_answer = truth()?,
            "interactive" => settings.interactive = truth()?,
            _ => return Err(format!("there is no rule `{key}`; there are {KEYS}")),
        }
        Ok(())
    }
}

/// The file's shape, if it has one.
pub fn shape(text: &str) -> Result<Option<Arc<Shape>>> {
    let (rest, doubts) = without_doubts(text);
    let bare_lines = rest
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    let bare_text = Vec::from_iter(bare_lines).join("\n");
    if bare_text.is_empty() {
        return Ok(None);
    }
    let mut shape = Shape::parse(&bare_text)?;
    shape.doubts = doubts;
    Ok(Some(Arc::new(shape)))
}

/// The other lines of the file, and its doubts.
pub fn without_doubts(text: &str) -> (String, Vec<String>) {
    let (mut rest, mut doubts) = (String::new(), Vec::new());
    for line in text.lines().map(str::trim) {
        match line.strip_prefix(DOUBT) {
            Some(doubt) => doubts.push(printable_line(doubt.trim())),
            None => rest.extend([line, "\n"]),
        }
    }
    (rest, doubts)
}

/// All but the statement's samples.
pub fn of_statement(statement: &Statement) -> ReadStatement {
    ReadStatement {
        rules: rule_lines(statement),
        shape: statement.shape.as_ref().map(shape_lines),
        is_draft: statement.shape.as_ref().is_some_and(Reading::is_draft),
        samples: Vec::new(),
    }
}

/// A shape with the layout that the inputs share, and a `?` for each bound.
pub fn draft(inputs: &[String]) -> Option<String> {
    let inputs = Vec::from_iter(inputs.iter().map(String::as_str));
    (!inputs.is_empty()).then(|| Some(Reading::from_samples(&inputs)?.text))?
}

fn rule_lines(statement: &Statement) -> String {
    let preset = |judge| match judge {
        Judge::AtCoder => Preset::Atcoder,
        Judge::Codeforces => Preset::Codeforces,
        Judge::Cses => Preset::Cses,
        Judge::Kattis => Preset::Kattis,
        Judge::Usaco => Preset::Usaco,
    };
    let size = |bytes: u64| match bytes % MIB {
        0 => format!("{} MB", bytes / MIB),
        _ => format!("{} KB", bytes / KIB),
    };
    let error = |error: Option<f64>| error.map(|error| format!("{error:e}"));
    let truth = |is_so: bool| is_so.then(|| is_so.to_string());
    let (limits, files, tolerance) = (
        statement.limits,
        statement.files.as_ref(),
        statement.tolerance,
    );
    let rules = [
        (
            "judge",
            statement.judge.map(|judge| preset(judge).to_string()),
        ),
        (
            "time",
            limits.time.map(|time| format!("{} s", time.as_secs_f64())),
        ),
        ("memory", limits.memory.map(size)),
        ("input_file", files.map(|files| files.input.clone())),
        ("output_file", files.map(|files| files.output.clone())),
        (
            "absolute_error",
            error(tolerance.and_then(|tolerance| tolerance.absolute)),
        ),
        (
            "relative_error",
            error(tolerance.and_then(|tolerance| tolerance.relative)),
        ),
        ("ignore_case", truth(statement.ignores_case)),
        ("any_answer", truth(statement.has_many_answers)),
        ("interactive", truth(statement.is_interactive)),
    ];
    let line = |(key, value): (&str, Option<String>)| {
        let line = format!("{RULE} {key} = {}\n", printable_line(value?));
        // A figure that no judge could have stays as a comment, for the user to see.
        Some(match FileRules::parse(&line) {
            Ok(_) => line,
            Err(_) => line.replacen(RULE, "# not used:", 1),
        })
    };
    rules.into_iter().filter_map(line).collect()
}

fn shape_lines(reading: &Reading) -> String {
    let notes = (reading.notes.iter()).map(|note| format!("# {}\n", printable_line(note)));
    let doubts = reading.doubts.iter().map(|doubt| {
        // The shape cannot be used until these are mended, so they cast no doubt on its inputs.
        let is_gap = matches!(doubt, Doubt::Unbounded(_) | Doubt::Refused(_));
        let mark = if is_gap { "#" } else { DOUBT };
        format!("{mark} {}\n", printable_line(doubt.to_string()))
    });
    let shape = (reading.text.lines()).map(|line| format!("{}\n", printable_line(line)));
    notes.chain(doubts).chain(shape).collect()
}
