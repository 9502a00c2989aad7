//! The only place that ranks settings. Every origin of a problem goes through [`Rules::resolve`].

mod ranking;

use std::time::Duration;

use anyhow::{Result, bail, ensure};

use super::config::{Comparing, JUDGE_TOML, Layer, Mode, Preset, Settings};
use super::facts::{Lack, Problem};
use crate::base::terms::{LimitSettings, MIB};
use crate::build::names_standard;
use crate::model::language::Language;
use crate::model::plan::{AppliedRules, Authority, Comparison, Helper, Io, Protocol, RuleKey};
use ranking::{Ranked, rank};

/// USACO's training pages allow this much, and a project starts from their limits.
const TRAINING_MEMORY: u64 = 16 * MIB;
/// Nearly every other judge allows at least this much.
const USUAL_MEMORY: u64 = 256 * MIB;

/// All that bears on a task's rules, beside what its problem states.
pub struct Circumstances<'a> {
    pub flags: &'a Settings,
    pub preset: Option<Preset>,
    pub table: Option<Layer>,
    /// The project's `[limits]` and `[defaults]`, and then the user's.
    pub defaults: &'a [Layer],
    /// The languages to which `[languages]` gives a standard or an edition.
    pub chosen_standards: &'a [String],
    pub is_in_project: bool,
    /// A source has the header that USACO's training pages want.
    pub has_usaco_header: bool,
}

pub struct Rules {
    pub settings: Settings,
    pub applied: AppliedRules,
    /// The parts of the comparison that flags and the task's table state.
    chosen_comparing: Comparing,
    /// What would be in force without the flags that may change a verdict.
    without_flags: Ranked,
    is_in_project: bool,
}

impl Rules {
    pub fn resolve(problem: &Problem, around: Circumstances) -> Self {
        let layers = layers(problem, &around);
        let is_users_choice =
            |layer: &&Layer| matches!(layer.authority, Authority::Flag | Authority::TaskTable);
        let chosen_layers = Vec::from_iter(layers.iter().filter(is_users_choice).cloned());
        // `--file` only says how a program was written, so it stays.
        let only_file = Settings {
            file: around.flags.file.clone(),
            ..Settings::default()
        };
        let without_flags = Circumstances {
            flags: &only_file,
            preset: None,
            ..around
        };
        let Ranked { settings, applied } = rank(layers);
        Self {
            settings,
            applied,
            chosen_comparing: rank(chosen_layers).settings.comparing,
            without_flags: rank(self::layers(problem, &without_flags)),
            is_in_project: around.is_in_project,
        }
    }

    /// The rules that a problem has when the user says nothing.
    pub fn of_problem_alone(problem: &Problem) -> Self {
        let around = Circumstances {
            flags: &Settings::default(),
            preset: None,
            table: None,
            defaults: &[],
            chosen_standards: &[],
            is_in_project: false,
            has_usaco_header: false,
        };
        Self::resolve(problem, around)
    }

    /// Refuses rules by which no output can be judged.
    pub fn check(&self, task: &str, problem: &Problem) -> Result<()> {
        let settings = &self.settings;
        let broken_checker = settings
            .checkers
            .as_ref()
            .and_then(|found| found.as_ref().err());
        let broken_interactor = settings
            .interactor
            .as_ref()
            .and_then(|found| found.as_ref().err());
        if let Some(cause) = broken_interactor {
            bail!("{cause}; --interactor can replace it");
        }
        match (broken_checker, self.applied.authority(RuleKey::Checker)) {
            (None, _) => {}
            (Some(cause), Authority::Tests) => bail!(Lack::Helper(format!(
                "the tests of {task} {cause}; pass --checker FILE, or --compare MODE"
            ))),
            (Some(cause), _) if settings.interactor.is_some() => {
                bail!("{cause}; --checker can replace it")
            }
            (Some(cause), _) => bail!("{cause}; --checker or --compare can replace it"),
        }
        if settings.interactive == Some(true) && settings.interactor.is_none() {
            let key = match self.is_in_project {
                true => format!(", or give it an `interactor` in {JUDGE_TOML}"),
                false => String::new(),
            };
            bail!(Lack::Helper(format!(
                "{task} is interactive, so its samples are not judged as plain cases; pass --interactor FILE{key}"
            )));
        }

        ensure!(
            settings.goal.is_none() || settings.has_helper(),
            Lack::Helper(format!(
                "{task} has no checker or interactor to give its scores; pass --checker FILE, or --protocol ahc beside a contest's tools/"
            ))
        );

        let protocol = settings.usable_interactor().map(|helper| helper.protocol);
        ensure!(
            protocol != Some(Protocol::Kattis) || settings.checkers.is_none(),
            "a Kattis interactor decides alone, with no checker"
        );
        ensure!(
            protocol != Some(Protocol::Cms),
            "the protocol cms is for checkers only; CMS's managers are not supported"
        );
        let first_checker = settings.usable_checkers().first();
        let deciding = protocol.or(first_checker.map(|checker| checker.protocol));
        ensure!(
            problem.most_passes.is_none() || deciding == Some(Protocol::Kattis),
            "{task} is multi-pass, and only a validator in the protocol kattis can give the later passes their inputs"
        );
        Ok(())
    }

    /// The checkers and the interactor that the user has named, as against a package's.
    pub fn users_helpers(&mut self) -> impl Iterator<Item = &mut Helper> {
        let is_users = |key| {
            matches!(
                self.applied.authority(key),
                Authority::Flag | Authority::TaskTable
            )
        };
        let checkers = (self.settings.checkers.as_mut()).filter(|_| is_users(RuleKey::Checker));
        let interactor =
            (self.settings.interactor.as_mut()).filter(|_| is_users(RuleKey::Interactor));
        let checkers = checkers.into_iter().flatten().flatten();
        checkers.chain(interactor.into_iter().flatten())
    }

    /// The comparison for a case that has one of its own, over which flags and the task's table still win.
    pub fn comparison_over(&self, stated: Comparison) -> Comparison {
        if !self.chosen_comparing.is_set() {
            return stated;
        }
        let layer = |comparing| {
            let settings = Settings {
                comparing,
                ..Settings::default()
            };
            settings.stated_by(Authority::Default, "")
        };
        let layers = vec![layer(self.chosen_comparing), layer(stated.into())];
        let mut comparison = rank(layers).settings.comparing.comparison();
        // No key states this rule, so only a mode replaces it.
        if let (Comparison::Tokens(rules), Comparison::Tokens(stated), None) =
            (&mut comparison, stated, self.chosen_comparing.mode)
        {
            rules.exact_whitespace = stated.exact_whitespace;
        }
        comparison
    }

    /// Whether flags have changed how a solution in this language is built or judged. Only then may
    /// a failure that is expected of the solution rightly not happen.
    pub fn are_changed_by_flags(&self, language: Option<&Language>) -> bool {
        let values = |applied: &AppliedRules| {
            let rules = applied.0.iter();
            let for_all = rules.filter(|rule| !matches!(rule.key, RuleKey::Flags | RuleKey::Link));
            Vec::from_iter(for_all.map(|rule| (rule.key, rule.value.clone())))
        };
        let build = |settings: &Settings| {
            language.map(|language| (settings.flags.of(language), settings.link.of(language)))
        };
        values(&self.applied) != values(&self.without_flags.applied)
            || build(&self.settings) != build(&self.without_flags.settings)
    }
}

/// From the strongest layer to the weakest.
fn layers(problem: &Problem, around: &Circumstances) -> Vec<Layer> {
    let mut layers = vec![around.flags.clone().stated_by(Authority::Flag, "a flag")];
    layers.extend(around.table.clone());
    layers.extend_from_slice(&problem.stated);
    let written = layers.len();
    layers.extend_from_slice(around.defaults);
    if let Some(preset) = preset_layer(problem, around) {
        let below = |authority| {
            let found = layers.iter().position(|layer| layer.authority == authority);
            found.map_or(layers.len(), |index| index + 1)
        };
        let place = match preset.authority {
            Authority::PresetFlag | Authority::TaskPreset => written,
            authority => below(authority),
        };
        layers.insert(place, preset);
    }
    layers.extend(around.has_usaco_header.then(|| {
        built_in_limits(TRAINING_MEMORY).stated_by(Authority::UsacoHeader, "the USACO header")
    }));
    let defaults = |memory| Settings {
        extra_time: Some(true),
        extra_memory: Some(true),
        io: Some(Io::Auto),
        comparing: Comparing::by(Mode::Lines),
        ..built_in_limits(memory)
    };
    layers.push(match around.is_in_project {
        true => {
            defaults(TRAINING_MEMORY).stated_by(Authority::ProjectDefault, "a project's default")
        }
        false => defaults(USUAL_MEMORY).stated_by(Authority::Default, "the default"),
    });
    layers
}

/// A task has one judge, so no two presets are mixed. The judge that a problem is known to come from
/// wins over a default for all problems.
fn preset_layer(problem: &Problem, around: &Circumstances) -> Option<Layer> {
    if let Some(preset) = around.preset {
        let place = format!("--preset {preset}");
        return Some(preset.settings().stated_by(Authority::PresetFlag, place));
    }
    // Judges offer several standards, and nobody asked for this preset's.
    let yielding = |preset: Preset| {
        let mut settings = preset.settings();
        for (language, flags) in &mut settings.flags.0 {
            let is_chosen = around.chosen_standards.contains(language);
            flags.retain(|flag| !(is_chosen && names_standard(flag)));
        }
        settings.flags.0.retain(|_, flags| !flags.is_empty());
        settings
    };
    let named_in = |layer: &Layer| {
        let preset = layer.settings.preset?;
        Some((preset, format!("preset {preset} in {}", layer.place)))
    };
    if let Some((preset, place)) = around.table.as_ref().and_then(named_in) {
        return Some(yielding(preset).stated_by(Authority::TaskPreset, place));
    }
    let by_default = around.defaults.iter().find_map(|layer| {
        let (preset, place) = named_in(layer)?;
        Some((preset, preset.settings().stated_by(layer.authority, place)))
    });
    let table = around.table.as_ref().map(|layer| &layer.settings);
    let mut helpers = (table.into_iter().chain([around.flags])).flat_map(Settings::usable_helpers);
    let of_tools =
        (helpers.any(|helper| helper.protocol == Protocol::Ahc)).then_some(Preset::Atcoder);
    match (problem.judge.or(of_tools), by_default) {
        (Some(judge), Some((preset, layer))) if preset == judge => Some(layer),
        (Some(judge), _) => {
            Some(yielding(judge).stated_by(Authority::Judge, format!("{judge}'s usual")))
        }
        (None, by_default) => by_default.map(|(_, layer)| layer),
    }
}

fn built_in_limits(memory: u64) -> Settings {
    Settings::of_limits(LimitSettings {
        time: Some(Duration::from_secs(1)),
        memory: Some(memory),
        ..LimitSettings::default()
    })
}
