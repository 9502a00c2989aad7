//! One layer of a task's rules, be it flags, a table of judge.toml, a file of tests or a preset.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;

use super::{Language, Links};
use crate::base::terms::LimitSettings;
use crate::model::plan::{Comparison, Helper, Io, Task, TokenRules};

/// What is left open here is left to a weaker layer.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub limits: LimitSettings,
    /// Whether each language's `time_factor` applies.
    pub extra_time: Option<bool>,
    pub io: Option<Io>,
    pub file: Option<String>,
    pub input_file: Option<String>,
    pub output_file: Option<String>,
    pub comparing: Comparing,
    /// Its cases mean nothing without an interactor.
    pub interactive: Option<bool>,
    pub checker: Option<Helper>,
    pub interactor: Option<Helper>,
    pub data: Vec<PathBuf>,
    pub flags: CompilerFlags,
    pub link: Links,
    pub is_output_only: bool,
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

/// By the name of the language that they are for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CompilerFlags(pub BTreeMap<String, Vec<String>>);

impl Settings {
    /// These settings, with `weaker` filling the gaps. Data files and flags add up.
    pub fn or(self, mut weaker: Self) -> Self {
        if self.file.is_some() {
            (weaker.input_file, weaker.output_file) = (None, None);
        }
        if self.input_file.is_some() || self.output_file.is_some() {
            weaker.io = weaker.io.filter(|&io| io != Io::Stdio);
        }
        let is_replaced =
            |old: &PathBuf| (self.data.iter()).any(|new| new.file_name() == old.file_name());
        weaker.data.retain(|old| !is_replaced(old));
        Self {
            limits: self.limits.or(weaker.limits),
            extra_time: self.extra_time.or(weaker.extra_time),
            io: self.io.or(weaker.io),
            file: self.file.or(weaker.file),
            input_file: self.input_file.or(weaker.input_file),
            output_file: self.output_file.or(weaker.output_file),
            comparing: self.comparing.or(weaker.comparing),
            interactive: self.interactive.or(weaker.interactive),
            checker: self.checker.or(weaker.checker),
            interactor: self.interactor.or(weaker.interactor),
            data: [weaker.data, self.data].concat(),
            flags: self.flags.after(weaker.flags),
            link: self.link.or(weaker.link),
            is_output_only: self.is_output_only || weaker.is_output_only,
        }
    }

    pub fn of_limits(limits: LimitSettings) -> Self {
        Self {
            limits,
            ..Self::default()
        }
    }

    /// Whether a checker or an interactor decides the cases.
    pub fn has_helper(&self) -> bool {
        self.checker.is_some() || self.interactor.is_some()
    }

    /// Gives the task these rules, all but the flags and links, which are its solutions' own.
    pub fn apply_to(&self, task: Task) -> Task {
        let task = Task {
            limits: self.limits,
            ignores_time_factors: self.extra_time == Some(false),
            file: self.file.clone(),
            input_file: self.input_file.clone(),
            output_file: self.output_file.clone(),
            data: self.data.clone(),
            takes_answers: self.is_output_only,
            ..task
        };
        task.with_kinds(
            self.io.unwrap_or_default(),
            self.comparing.comparison(),
            Vec::from_iter(self.checker.clone()),
            self.interactor.clone(),
        )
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

    /// Its mode has no tokens for its other parts to apply to.
    pub fn is_at_odds(self) -> bool {
        self.has_no_tokens() && self.needs_tokens()
    }

    pub fn comparison(self) -> Comparison {
        let tokens = Comparison::Tokens(TokenRules {
            ignore_case: self.ignore_case == Some(true),
            exact_whitespace: false,
            absolute_tolerance: self.tolerance.map(|own| own.absolute),
            relative_tolerance: self.tolerance.map(|own| own.relative),
        });
        match self.mode {
            _ if self.needs_tokens() => tokens,
            Some(Mode::Tokens) => tokens,
            Some(Mode::Exact) => Comparison::Exact,
            Some(Mode::Usaco) => Comparison::Usaco,
            Some(Mode::Lines) | None => Comparison::Lines,
        }
    }

    fn or(self, weaker: Self) -> Self {
        if self.has_no_tokens() {
            return self;
        }
        Self {
            mode: self.mode.or(weaker.mode),
            tolerance: self.tolerance.or(weaker.tolerance),
            ignore_case: self.ignore_case.or(weaker.ignore_case),
        }
    }

    fn has_no_tokens(self) -> bool {
        self.mode.is_some_and(|mode| mode != Mode::Tokens)
    }

    fn needs_tokens(self) -> bool {
        self.tolerance.is_some() || self.ignore_case == Some(true)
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
    /// A `-std=` goes only to the one of the two that it is a standard of.
    pub fn for_c_and_cpp(words: impl IntoIterator<Item = String>) -> Self {
        let mut flags = Self::default();
        for word in words {
            let languages: &[&str] = match word.strip_prefix("-std=") {
                Some(standard) if standard.contains("++") => &["cpp"],
                Some(_) => &["c"],
                None => &["c", "cpp"],
            };
            for &language in languages {
                let own = flags.0.entry(language.to_owned()).or_default();
                own.push(word.clone());
            }
        }
        flags
    }

    /// An added language that takes over `.cpp` or `.c`, such as Clang, takes their flags too.
    pub fn of(&self, language: &Language) -> Vec<String> {
        let claims = |name: &&str| language.extensions.iter().any(|own| own == name);
        let kin = (["cpp", "c"].into_iter().find(claims)).filter(|&kin| kin != language.name);
        let names = kin.into_iter().chain([&*language.name]);
        let lists = names.filter_map(|name| self.0.get(name));
        lists.flatten().cloned().collect()
    }

    /// A compiler heeds the last of two flags that disagree.
    fn after(self, mut weaker: Self) -> Self {
        for (language, words) in self.0 {
            weaker.0.entry(language).or_default().extend(words);
        }
        weaker
    }
}
