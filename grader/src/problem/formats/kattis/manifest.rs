//! What problem.yaml says.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::files;
use crate::base::terms::{LimitSettings, MIB};
use crate::base::text;
use crate::model::plan::Diagnostics;
use crate::model::plan::{DerivedTime, RunRules};
use crate::problem::yaml::Node;

const KEYS: &str = "problem_format_version type name uuid version author credits source \
    source_url license rights_owner embargo_until limits keywords languages allow_file_writing \
    constants validation validator_flags grading scoring";
const LIMIT_KEYS: &str = "time_limit time_resolution time_multiplier time_multipliers \
    time_safety_margin memory output code compilation_time compilation_memory validation_time \
    validation_memory validation_output validation_passes";
const TYPES: [&str; 5] = [
    "pass-fail",
    "scoring",
    "interactive",
    "multi-pass",
    "submit-answer",
];
/// DOMjudge has added multi-pass to the legacy format.
const VALIDATIONS: [&str; 5] = ["default", "custom", "interactive", "score", "multi-pass"];

/// Above any real limit in seconds or MiB, and too small to overflow.
const LARGEST_LIMIT: f64 = 1e6;

#[derive(Clone, Copy, PartialEq)]
pub enum Version {
    Legacy,
    /// Packages of this time mix the keys and the folders of the other two versions.
    Draft,
    V2025,
}

pub struct Manifest {
    pub dir: PathBuf,
    pub version: Version,
    pub scored: bool,
    pub interactive: bool,
    /// The most passes that a run may have, if the problem is multi-pass.
    pub passes: Option<usize>,
    pub takes_answers: bool,
    pub rules: RunRules,
    /// The manifest says `validation: custom`.
    pub custom_validation: bool,
    pub validator_flags: Node,
    /// The legacy `grading` map.
    pub grading: Node,
    pub limits: LimitSettings,
    pub derived_time: Option<DerivedTime>,
    pub validator_limits: LimitSettings,
    /// The format's codes for the allowed languages. Empty allows all.
    pub languages: Vec<String>,
    pub constants: Vec<(String, String)>,
}

impl Manifest {
    pub fn read(dir: &Path, diagnostics: &mut Diagnostics) -> Result<Self> {
        let yaml = Node::read(&dir.join("problem.yaml"), &[])?;
        let version = yaml.get("problem_format_version").choice(&[
            ("legacy", Version::Legacy),
            ("legacy-icpc", Version::Legacy),
            ("2023-07-draft", Version::Draft),
            ("2023-07", Version::Draft),
            ("2025-09-draft", Version::Draft),
            ("draft", Version::Draft),
            ("2025-09", Version::V2025),
        ])?;
        let version = version.unwrap_or(Version::Legacy);
        let types = traits(&yaml.get("type"), &TYPES)?;
        let validation = traits(&yaml.get("validation"), &VALIDATIONS)?;
        let is = |word| types.contains(&word) || validation.contains(&word);
        if is("submit-answer") && (is("interactive") || is("multi-pass")) {
            let defect = "a submit-answer problem can be neither interactive nor multi-pass";
            return Err(yaml.get("type").error(defect));
        }
        let may_write = yaml.get("allow_file_writing").truth()?;
        let static_validator = dir.join("static_validator");
        ensure!(
            files::list(&static_validator)?.is_empty(),
            "{}: static validation is not supported",
            static_validator.display()
        );

        let limits = yaml.get("limits");
        yaml.note_unknown_keys(KEYS, diagnostics)?;
        limits.note_unknown_keys(LIMIT_KEYS, diagnostics)?;
        let time = match positive(&limits.get("time_limit"))? {
            None => time_limit_beside(dir)?,
            time => time,
        };
        let validation_time = positive(&limits.get("validation_time"))?.unwrap_or(60.0);
        let mut languages = yaml.get("languages").words()?;
        languages.retain(|code| code != "all");
        Ok(Self {
            dir: dir.to_owned(),
            version,
            scored: is("scoring"),
            interactive: is("interactive"),
            passes: (is("multi-pass").then(|| passes(&limits.get("validation_passes"))))
                .transpose()?,
            takes_answers: is("submit-answer"),
            rules: RunRules {
                counts_all_output: version == Version::V2025,
                forbids_writing: !may_write.unwrap_or(version != Version::V2025),
                shows_sources: true,
                is_timed_for_pypy: true,
            },
            custom_validation: is("custom"),
            validator_flags: yaml.get("validator_flags"),
            grading: yaml.get("grading").or(yaml.get("scoring")),
            limits: settings(time, &limits.get("memory"), &limits.get("output"))?,
            derived_time: Some(derived_time(&limits, version)?).filter(|_| time.is_none()),
            validator_limits: settings(
                Some(validation_time),
                &limits.get("validation_memory"),
                &limits.get("validation_output"),
            )?,
            languages,
            constants: constants(&yaml.get("constants"))?,
        })
    }
}

/// The words of the value. Any other than `supported` is refused.
fn traits<'a>(node: &Node, supported: &[&'a str]) -> Result<Vec<&'a str>> {
    let choices: Vec<_> = supported.iter().map(|&word| (word, word)).collect();
    let words = node.words()?;
    words
        .iter()
        .map(|word| node.meaning(word, &choices))
        .collect()
}

fn is_limit(number: &f64) -> bool {
    *number > 0.0 && *number <= LARGEST_LIMIT
}

fn positive(node: &Node) -> Result<Option<f64>> {
    match node.number()? {
        Some(number) if !is_limit(&number) => {
            Err(node.error(format!("must be above 0 and at most {LARGEST_LIMIT}")))
        }
        number => Ok(number),
    }
}

fn passes(node: &Node) -> Result<usize> {
    match positive(node)?.unwrap_or(2.0) {
        passes if passes >= 2.0 && passes.fract() == 0.0 => Ok(passes as usize),
        _ => Err(node.error("expected a whole number, 2 or more")),
    }
}

/// Reads the time limit from the files in which Kattis and DOMjudge keep it.
fn time_limit_beside(dir: &Path) -> Result<Option<f64>> {
    let seconds = |text: &str, path: &Path| {
        let seconds = text
            .trim()
            .trim_matches(['\'', '"'])
            .parse()
            .ok()
            .filter(is_limit);
        let shown = path.display();
        seconds.with_context(|| format!("{shown}: expected a number of seconds, such as 1.5"))
    };
    let (plain, ini) = (dir.join(".timelimit"), dir.join("domjudge-problem.ini"));
    if plain.exists() {
        return seconds(&text::read(&plain)?, &plain).map(Some);
    } else if !ini.exists() {
        return Ok(None);
    }
    let settings = text::read_lossy(&ini)?;
    let mut pairs =
        (settings.lines()).filter_map(|line| line.split([';', '#']).next()?.split_once('='));
    let value = pairs.rfind(|(key, _)| key.trim() == "timelimit");
    value.map(|(_, value)| seconds(value, &ini)).transpose()
}

fn settings(seconds: Option<f64>, memory: &Node, output: &Node) -> Result<LimitSettings> {
    let bytes = |mib: f64| Some((mib * MIB as f64) as u64);
    Ok(LimitSettings {
        time: seconds.map(Duration::from_secs_f64),
        memory: bytes(positive(memory)?.unwrap_or(2048.0)),
        output: bytes(positive(output)?.unwrap_or(8.0)),
        ..LimitSettings::default()
    })
}

fn derived_time(limits: &Node, version: Version) -> Result<DerivedTime> {
    let multiplier = limits.get("time_multipliers").get("ac_to_time_limit");
    let multiplier = positive(&multiplier.or(limits.get("time_multiplier")))?;
    Ok(DerivedTime {
        multiplier: multiplier.unwrap_or(if version == Version::Legacy { 5.0 } else { 2.0 }),
        step_seconds: positive(&limits.get("time_resolution"))?.unwrap_or(1.0),
    })
}

/// Each constant under all its spellings: `name`, `name.value` and `name.variant`.
fn constants(node: &Node) -> Result<Vec<(String, String)>> {
    let mut constants = Vec::new();
    for (name, constant) in node.entries()? {
        let variants = match constant.is_map() {
            true => constant.entries()?,
            false => vec![("value".into(), constant)],
        };
        for (variant, value) in variants {
            let text = value.text()?.ok_or_else(|| value.error("has no value"))?;
            if variant == "value" {
                constants.push((name.clone(), text.clone()));
            }
            constants.push((format!("{name}.{variant}"), text));
        }
    }
    Ok(constants)
}
