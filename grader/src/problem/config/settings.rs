//! One layer of a task's rules, be it flags, a table of judge.toml, a package or a preset.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Deserialize;

use super::Preset;
use super::links::Links;
use crate::base::terms::{Goal, LimitSettings, Scoring};
use crate::model::language::Language;
use crate::model::plan::{Authority, Comparison, Helper, Io, Source, TokenRules};
use crate::shape::Shape;

/// Settings, and who stated them.
#[derive(Clone, Debug)]
pub struct Layer {
    pub settings: Settings,
    pub authority: Authority,
    /// Where a person can find the settings: a file, a table or a flag.
    pub place: String,
}

/// What is left open here is left to a weaker layer.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub limits: LimitSettings,
    /// The stack limits of some languages, by name, for when `limits` has none.
    pub stacks: Option<BTreeMap<String, u64>>,
    /// Whether each language's `time_factor` applies.
    pub extra_time: Option<bool>,
    /// Whether each language's `memory_allowance` applies.
    pub extra_memory: Option<bool>,
    /// The judge whose usual rules fill this layer's gaps.
    pub preset: Option<Preset>,
    pub io: Option<Io>,
    pub file: Option<String>,
    pub input_file: Option<String>,
    pub output_file: Option<String>,
    pub comparing: Comparing,
    /// Several answers may be right, so only a checker could judge an output.
    pub any_answer: Option<bool>,
    /// The cases mean nothing without an interactor.
    pub interactive: Option<bool>,
    /// Every checker must accept an output.
    pub checkers: Option<Usable<Vec<Helper>>>,
    pub interactor: Option<Usable<Helper>>,
    pub output_only: Option<bool>,
    pub scoring: Option<Scoring>,
    pub goal: Option<Goal>,
    pub data: Vec<PathBuf>,
    pub flags: CompilerFlags,
    pub link: Links,
    pub shape: Option<Arc<Shape>>,
    pub generator: Option<Source>,
    pub validator: Option<Source>,
    pub reference: Option<Reference>,
}

/// A program that a problem calls for, or why the program cannot be run. That is no fault while a
/// stronger layer replaces the program.
pub type Usable<T> = Result<T, String>;

/// The solution whose answers are trusted.
#[derive(Clone, Debug)]
pub enum Reference {
    Variant(String),
    File(PathBuf),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Comparing {
    pub mode: Option<Mode>,
    pub tolerance: Option<Tolerance>,
    pub ignore_case: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, clap::ValueEnum, derive_more::Display)]
#[serde(rename_all = "lowercase")]
#[display(rename_all = "lowercase")]
pub enum Mode {
    Exact,
    Usaco,
    Lines,
    Tokens,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerance {
    pub absolute: f64,
    pub relative: f64,
}

/// A compiler's flags, by the name of their language.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CompilerFlags(pub BTreeMap<String, Vec<String>>);

impl Settings {
    pub fn of_limits(limits: LimitSettings) -> Self {
        Self {
            limits,
            ..Self::default()
        }
    }

    pub fn stated_by(self, authority: Authority, place: impl Into<String>) -> Layer {
        Layer {
            settings: self,
            authority,
            place: place.into(),
        }
    }

    /// Whether a checker or an interactor decides the cases.
    pub fn has_helper(&self) -> bool {
        self.checkers.is_some() || self.interactor.is_some()
    }

    /// Whether there is nothing to judge an output by.
    pub fn takes_any_answer(&self) -> bool {
        self.any_answer == Some(true) && !self.has_helper()
    }

    /// The interactor, if there is one that can be run.
    pub fn usable_interactor(&self) -> Option<&Helper> {
        self.interactor.as_ref()?.as_ref().ok()
    }

    /// The checkers and the interactor that can be run.
    pub fn usable_helpers(&self) -> impl Iterator<Item = &Helper> + Clone {
        self.usable_checkers()
            .iter()
            .chain(self.usable_interactor())
    }

    pub fn usable_checkers(&self) -> &[Helper] {
        match &self.checkers {
            Some(Ok(checkers)) => checkers,
            _ => &[],
        }
    }
}

impl Comparing {
    pub fn by(mode: Mode) -> Self {
        Self {
            mode: Some(mode),
            ..Self::default()
        }
    }

    pub fn is_set(self) -> bool {
        self != Self::default()
    }

    /// Whether a tolerance or `ignore_case` is set beside a mode that has no tokens.
    pub fn is_at_odds(self) -> bool {
        self.has_no_tokens() && self.needs_tokens()
    }

    pub fn comparison(self) -> Comparison {
        let tokens = Comparison::Tokens(TokenRules {
            ignore_case: self.ignore_case == Some(true),
            exact_whitespace: false,
            absolute_tolerance: self.tolerance.map(|error| error.absolute),
            relative_tolerance: self.tolerance.map(|error| error.relative),
            forgives_rounding: self.tolerance.is_some(),
        });
        match self.mode {
            _ if self.needs_tokens() => tokens,
            Some(Mode::Tokens) => tokens,
            Some(Mode::Exact) => Comparison::Exact,
            Some(Mode::Usaco) => Comparison::Usaco,
            Some(Mode::Lines) | None => Comparison::Lines,
        }
    }

    pub fn has_no_tokens(self) -> bool {
        self.mode.is_some_and(|mode| mode != Mode::Tokens)
    }

    pub fn needs_tokens(self) -> bool {
        self.tolerance.is_some() || self.ignore_case == Some(true)
    }
}

impl From<Comparison> for Comparing {
    fn from(comparison: Comparison) -> Self {
        let rules = match comparison {
            Comparison::Exact => return Self::by(Mode::Exact),
            Comparison::Usaco => return Self::by(Mode::Usaco),
            Comparison::Lines => return Self::by(Mode::Lines),
            Comparison::Tokens(rules) => rules,
        };
        let (absolute, relative) = (rules.absolute_tolerance, rules.relative_tolerance);
        Self {
            mode: Some(Mode::Tokens),
            tolerance: absolute.or(relative).map(|_| Tolerance {
                absolute: absolute.unwrap_or(0.0),
                relative: relative.unwrap_or(0.0),
            }),
            ignore_case: rules.ignore_case.then_some(true),
        }
    }
}

impl Tolerance {
    pub fn either(error: f64) -> Self {
        Self {
            absolute: error,
            relative: error,
        }
    }
}

impl CompilerFlags {
    /// A `-std=` goes only to the language that it is a standard of.
    pub fn for_c_and_cpp(words: impl IntoIterator<Item = String>) -> Self {
        let mut flags = Self::default();
        for word in words {
            let languages: &[&str] = match word.strip_prefix("-std=") {
                Some(standard) if standard.contains("++") => &["cpp"],
                Some(_) => &["c"],
                None => &["c", "cpp"],
            };
            for &language in languages {
                let list = flags.0.entry(language.to_owned()).or_default();
                list.push(word.clone());
            }
        }
        flags
    }

    /// An added language that takes over `.cpp` or `.c`, such as Clang, takes their flags too.
    pub fn of(&self, language: &Language) -> Vec<String> {
        let claims = |name: &&str| language.extensions.iter().any(|claimed| claimed == name);
        let kin = (["cpp", "c"].into_iter().find(claims)).filter(|&kin| kin != language.name);
        let names = kin.into_iter().chain([&*language.name]);
        let lists = names.filter_map(|name| self.0.get(name));
        lists.flatten().cloned().collect()
    }

    pub fn append(&mut self, later: &Self) {
        for (language, words) in &later.0 {
            let list = self.0.entry(language.clone()).or_default();
            list.extend_from_slice(words);
        }
    }
}
