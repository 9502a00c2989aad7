//! The values in judge.toml that may be written in more than one way.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Deserializer, de::Error};
use toml::Value;

use super::CompilerFlags;
use crate::base::terms::{Expectation, Subtask, SubtaskRule, Verdict};
use crate::base::text::{shell_words, units};

macro_rules! quantity {
    ($name:ident, $type:ty, $parse:path) => {
        #[derive(Clone, Copy, Debug)]
        pub struct $name(pub $type);

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let value = Value::deserialize(deserializer)?;
                let text = value
                    .as_str()
                    .map_or_else(|| value.to_string(), str::to_owned);
                $parse(&text).map(Self).map_err(D::Error::custom)
            }
        }
    };
}

quantity!(Time, Duration, units::parse_time);
quantity!(Size, u64, units::parse_size);
quantity!(Allowance, u64, parse_allowance);
quantity!(Percentage, f64, units::parse_percentage);
quantity!(Factor, f64, units::parse_factor);
quantity!(Amount, f64, parse_amount);

fn parse_allowance(text: &str) -> Result<u64, String> {
    let is_zero = text.trim_end_matches(|c: char| c.is_alphabetic() || c == ' ') == "0";
    if is_zero {
        Ok(0)
    } else {
        units::parse_size(text)
    }
}

pub fn parse_amount(text: &str) -> Result<f64, String> {
    let amount = text
        .trim()
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite() && *number >= 0.0);
    amount.ok_or_else(|| format!("`{text}` is not a number of 0 or more"))
}

/// A list of words, or one string that is split as a shell would.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Value")]
pub struct Words(pub Vec<String>);

impl TryFrom<Value> for Words {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let words = match value {
            Value::String(line) => shell_words(&line),
            list => list.try_into().ok(),
        };
        words
            .map(Self)
            .ok_or("expected a list of strings, such as [\"-O2\", \"-Wall\"]")
    }
}

/// Words for C and C++, or a table of words by language.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Value")]
pub struct Flags(pub CompilerFlags);

impl TryFrom<Value> for Flags {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let Value::Table(table) = value else {
            return Ok(Self(CompilerFlags::for_c_and_cpp(
                Words::try_from(value)?.0,
            )));
        };
        let row = |(language, words)| Ok((language, Words::try_from(words)?.0));
        let rows = table.into_iter().map(row).collect::<Result<_, _>>();
        rows.map(CompilerFlags).map(Self)
    }
}

/// One path, or a list of them.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Value")]
pub struct Paths(pub Vec<String>);

impl TryFrom<Value> for Paths {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let paths = listed(value).into_iter().map(convert);
        paths.collect::<Result<_, _>>().map(Self)
    }
}

/// `30`, or a table such as `{ points = 30, rule = "min" }`. Its key is its name.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Value")]
pub struct Group(pub Subtask);

impl TryFrom<Value> for Group {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Table {
            points: Amount,
            #[serde(default)]
            rule: SubtaskRule,
            cases: Option<Value>,
            depends_on: Option<Value>,
        }
        let table: Table = convert(match value {
            Value::Table(_) => value,
            points => Value::Table([("points".to_owned(), points)].into_iter().collect()),
        })?;
        // Groups and cases are often named by numbers.
        let name = |value| match value {
            Value::Integer(number) => Ok(number.to_string()),
            other => convert(other),
        };
        let names = |list: Option<Value>| -> Result<Vec<String>, String> {
            list.into_iter().flat_map(listed).map(name).collect()
        };
        if table.cases == Some(Value::Array(Vec::new())) {
            return Err("`cases` needs at least one folder, case or glob".to_owned());
        }
        Ok(Self(Subtask {
            points: table.points.0,
            rule: table.rule,
            cases: names(table.cases)?,
            depends_on: names(table.depends_on)?,
            ..Subtask::default()
        }))
    }
}

/// Files, whose extensions tell their languages, or a table of files by language.
#[derive(Clone, Debug, Deserialize)]
#[serde(
    untagged,
    expecting = "expected a list of files, or a table such as { cpp = \"grader.cpp\" }"
)]
pub enum Linked {
    ByExtension(Paths),
    ByLanguage(BTreeMap<String, Paths>),
}

/// `"TLE"`, `["AC", "TLE"]`, or `{ verdict = "TLE", score = 30 }`, where a score may be `[low, high]`.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Value")]
pub struct Expected(pub Expectation);

impl TryFrom<Value> for Expected {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let Value::Table(mut table) = value else {
            return Ok(Self(Expectation::listed(&verdicts(value)?)));
        };
        let (verdict, score) = (table.remove("verdict"), table.remove("score"));
        if let Some(key) = table.keys().next() {
            return Err(format!(
                "unknown key `{key}`: expected `verdict` or `score`. A variant with a dot in its name \
                 needs quotes, as in \"brute.cpp\" = \"TLE\""
            ));
        }
        let verdicts = match (verdict, &score) {
            (Some(verdict), _) => verdicts(verdict)?,
            (None, Some(_)) => Verdict::OF_A_RUN.to_vec(),
            (None, None) => return Err("expected `verdict` or `score`".to_owned()),
        };
        let mut expectation = Expectation::listed(&verdicts);
        expectation.rules[0].score = score.map(score_range).transpose()?;
        Ok(Self(expectation))
    }
}

fn verdicts(value: Value) -> Result<Vec<Verdict>, String> {
    let known = || Verdict::OF_A_RUN.into_iter().chain([Verdict::CompileError]);
    let codes = listed(value);
    if codes.is_empty() {
        return Err("expected at least one verdict".to_owned());
    }
    let verdict = |value: Value| {
        let code: String = convert(value)?;
        known()
            .find(|verdict| verdict.code().eq_ignore_ascii_case(code.trim()))
            .ok_or_else(|| {
                let codes: Vec<_> = known().map(Verdict::code).collect();
                format!("`{code}` is not one of {}", codes.join(", "))
            })
    };
    codes.into_iter().map(verdict).collect()
}

fn score_range(value: Value) -> Result<(f64, f64), String> {
    match listed(value)
        .into_iter()
        .map(convert)
        .collect::<Result<Vec<Amount>, _>>()?[..]
    {
        [score] => Ok((score.0, score.0)),
        [low, high] if low.0 <= high.0 => Ok((low.0, high.0)),
        _ => Err("a score is a number, or [lowest, highest]".to_owned()),
    }
}

fn listed(value: Value) -> Vec<Value> {
    if let Value::Array(values) = value {
        values
    } else {
        vec![value]
    }
}

fn convert<'de, T: Deserialize<'de>>(value: Value) -> Result<T, String> {
    value
        .try_into()
        .map_err(|error: toml::de::Error| error.message().to_owned())
}
