//! info.toml and hash.json.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use serde::Deserialize;
use toml::{Table, Value};

use crate::base::terms::Verdict::{self, *};
use crate::base::terms::{Expectation, MIB, Rule};
use crate::base::text::{self, printable_line, typed};

const LARGEST_INFO: u64 = 2 * MIB;
const LARGEST_HASHES: u64 = 32 * MIB;

#[derive(Deserialize)]
pub struct Info {
    /// In seconds.
    pub timelimit: f64,
    pub checker: Option<String>,
    pub verifier: Option<String>,
    #[serde(default)]
    pub tests: Vec<GeneratorEntry>,
    #[serde(default)]
    pub solutions: Vec<SolutionLabel>,
    #[serde(default)]
    params: Table,
}

#[derive(Deserialize)]
pub struct GeneratorEntry {
    pub name: String,
    pub number: usize,
}

#[derive(Default, Deserialize)]
pub struct SolutionLabel {
    pub name: String,
    /// The solution has no `main`, and is built with the problem's grader.
    #[serde(default)]
    pub function: bool,
    expect: Option<LabelVerdict>,
    /// The old way to expect WA.
    #[serde(default)]
    wrong: bool,
    #[serde(default)]
    allow_wa: bool,
    #[serde(default)]
    allow_re: bool,
    #[serde(default)]
    allow_tle: bool,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum LabelVerdict {
    Ac,
    Wa,
    Re,
    Tle,
}

impl Info {
    pub fn read(path: &Path) -> Result<Self> {
        let text = text::read_lossy_up_to(path, LARGEST_INFO)?;
        toml::from_str(&text).map_err(|error| {
            let before = text.get(..error.span().unwrap_or_default().start);
            let line = before.unwrap_or_default().matches('\n').count() + 1;
            let defect = printable_line(error.message());
            anyhow!("{}:{line}: {}", typed(path), text::clipped(&defect, 200))
        })
    }

    /// What the problem's own script would write in params.h.
    pub fn header(&self) -> Result<String> {
        let define = |(name, value): (&String, &Value)| {
            let value = match value {
                Value::Integer(number) => format!("(long long){number}"),
                Value::Float(number) => format!("{number:?}"),
                Value::String(text) => format!("\"{text}\""),
                _ => bail!(
                    "info.toml: the parameter `{}` is not a number or a string",
                    printable_line(name)
                ),
            };
            Ok(format!("#define {name} {value}\n"))
        };
        self.params.iter().map(define).collect()
    }
}

impl SolutionLabel {
    pub fn accepted(name: String) -> Self {
        Self {
            name,
            ..Self::default()
        }
    }

    pub fn expectation(&self) -> Expectation {
        let expected = self.expect.or(self.wrong.then_some(LabelVerdict::Wa));
        let allowed = [
            (LabelVerdict::Ac, true),
            (LabelVerdict::Wa, self.allow_wa),
            (LabelVerdict::Tle, self.allow_tle),
            (LabelVerdict::Re, self.allow_re),
        ];
        let allowed = (allowed.into_iter())
            .filter(|&(status, is_allowed)| is_allowed || Some(status) == expected);
        let required = expected.filter(|&status| status != LabelVerdict::Ac);
        let rule = Rule {
            permitted: allowed
                .flat_map(|(status, _)| status.verdicts())
                .copied()
                .collect(),
            required: required.map_or(&[][..], LabelVerdict::verdicts).to_vec(),
            ..Rule::default()
        };
        Expectation { rules: vec![rule] }
    }
}

impl LabelVerdict {
    /// The labels are checked by a script that limits neither memory nor output.
    fn verdicts(self) -> &'static [Verdict] {
        match self {
            Self::Ac => &[Accepted],
            Self::Wa => &[WrongAnswer, OutputLimit],
            Self::Re => &[RuntimeError, MemoryLimit],
            Self::Tle => &[TimeLimit],
        }
    }
}

/// The SHA-256 of each file, by its name.
pub fn hashes(path: &Path) -> Result<BTreeMap<String, String>> {
    let text = text::read_lossy_up_to(path, LARGEST_HASHES)?;
    serde_json::from_str(&text).with_context(|| typed(path))
}
