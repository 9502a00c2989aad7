//! Takes each setting from the strongest layer that states it, and remembers which layer that was.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::base::terms::LimitSettings;
use crate::base::text::units::{show_size, show_time};
use crate::base::text::{a_few, typed};
use crate::model::plan::{
    AppliedRule, AppliedRules, Authority, Helper, Io, Protocol, RuleKey, Source,
};
use crate::problem::config::{
    Comparing, CompilerFlags, Layer, Links, Mode, Reference, Settings, Tolerance, Usable,
};

pub struct Ranked {
    pub settings: Settings,
    pub applied: AppliedRules,
}

struct Ranking<'a> {
    /// The strongest first.
    layers: &'a [Layer],
    applied: Vec<AppliedRule>,
}

/// The layers come with the strongest first.
pub fn rank(mut layers: Vec<Layer>) -> Ranked {
    let is_interactive = (layers.iter()).any(|layer| layer.settings.interactor.is_some());
    let mut rest = &mut layers[..];
    while let Some((stronger, weaker)) = rest.split_first_mut() {
        (weaker.iter_mut()).for_each(|layer| cancel(stronger, layer, is_interactive));
        rest = weaker;
    }
    let mut ranking = Ranking {
        layers: &layers,
        applied: Vec::new(),
    };
    let settings = ranking.settings();
    let applied = AppliedRules(ranking.applied);
    Ranked { settings, applied }
}

/// Drops from a weaker layer what a stronger one makes meaningless under another key.
fn cancel(stronger: &Layer, weaker: &mut Layer, is_interactive: bool) {
    let came_with_problem = matches!(weaker.authority, Authority::Package | Authority::Tests);
    let is_users_choice = matches!(stronger.authority, Authority::Flag | Authority::TaskTable);
    let (strong, weak) = (&stronger.settings, &mut weaker.settings);
    // A package is the whole truth about its judge, and says nothing of a compiler or a shape.
    if stronger.authority == Authority::Package {
        *weak = Settings {
            flags: std::mem::take(&mut weak.flags),
            shape: weak.shape.take(),
            ..Settings::default()
        };
    }
    if strong.goal.is_some() {
        weak.scoring = None;
    }
    if strong.file.is_some() {
        (weak.input_file, weak.output_file) = (None, None);
    }
    if strong.file.is_some() || strong.input_file.is_some() || strong.output_file.is_some() {
        weak.io.take_if(|io| *io == Io::Stdio);
    }
    if strong.comparing.has_no_tokens() {
        weak.comparing = Comparing::default();
    }
    // A checker that the user chose always decides. One that came with the problem gives way.
    let interactor = strong.usable_interactor();
    let judges_outputs = strong.comparing.is_set() || strong.any_answer == Some(true);
    let decides_instead = judges_outputs && !is_interactive
        || interactor.is_some_and(|helper| helper.protocol == Protocol::Kattis);
    if is_users_choice && came_with_problem && decides_instead {
        weak.checkers = None;
    }
    if is_users_choice && strong.comparing.is_set() {
        weak.any_answer = None;
    }
    // A shape that the user gives with a generator is there to check it. Any other shape gives way.
    if strong.generator.is_some()
        && matches!(
            weaker.authority,
            Authority::Statement | Authority::ShapeFile
        )
    {
        weak.shape = None;
    }
    if strong.shape.is_some() {
        weak.generator = None;
    }
    let is_replaced =
        |old: &PathBuf| (strong.data.iter()).any(|new| new.file_name() == old.file_name());
    weak.data.retain(|old| !is_replaced(old));
}

impl Ranking<'_> {
    /// No field has a default here, so a new one does not compile until it has been ranked.
    fn settings(&mut self) -> Settings {
        use RuleKey::*;
        let (time, size) = (|time: &_| show_time(*time), |size: &_| show_size(*size));
        let limits = LimitSettings {
            time: self.first(Time, |layer| &layer.limits.time, time),
            wall: self.first(Wall, |layer| &layer.limits.wall, time),
            memory: self.first(Memory, |layer| &layer.limits.memory, size),
            stack: self.first(Stack, |layer| &layer.limits.stack, size),
            output: self.first(Output, |layer| &layer.limits.output, size),
        };
        let checkers = self.first(
            Checker,
            |layer| &layer.checkers,
            |found| show_helpers(found.as_deref()),
        );
        let interactor = self.first(
            Interactor,
            |layer| &layer.interactor,
            |found: &Usable<_>| show_helpers(found.as_ref().map(std::slice::from_ref)),
        );
        let stacks = match limits.stack {
            Some(_) => None,
            None => self.first(Stack, |layer| &layer.stacks, show_stacks),
        };
        Settings {
            limits,
            stacks,
            // A preset has become a layer of its own by now.
            preset: None,
            comparing: self.comparing(checkers.is_some() || interactor.is_some()),
            checkers,
            interactor,
            any_answer: self.first(AnyAnswer, |layer| &layer.any_answer, bool::to_string),
            interactive: self.first(Interactive, |layer| &layer.interactive, bool::to_string),
            extra_time: self.first(ExtraTime, |layer| &layer.extra_time, bool::to_string),
            extra_memory: self.first(ExtraMemory, |layer| &layer.extra_memory, bool::to_string),
            io: self.first(Io, |layer| &layer.io, ToString::to_string),
            file: self.first(File, |layer| &layer.file, String::clone),
            input_file: self.first(InputFile, |layer| &layer.input_file, String::clone),
            output_file: self.first(OutputFile, |layer| &layer.output_file, String::clone),
            output_only: self.first(OutputOnly, |layer| &layer.output_only, bool::to_string),
            scoring: self.first(
                Groups,
                |layer| &layer.scoring,
                |_| "by groups of cases".to_owned(),
            ),
            goal: self.first(Score, |layer| &layer.goal, ToString::to_string),
            shape: self.first(Input, |layer| &layer.shape, |_| "a shape".to_owned()),
            generator: self.first(Generator, |layer| &layer.generator, show_source),
            validator: self.first(Validator, |layer| &layer.validator, show_source),
            reference: self.first(Reference, |layer| &layer.reference, show_reference),
            data: self.data(),
            flags: self.flags(),
            link: self.link(),
        }
    }

    fn first<T: Clone>(
        &mut self,
        key: RuleKey,
        field: impl Fn(&Settings) -> &Option<T>,
        show: impl Fn(&T) -> String,
    ) -> Option<T> {
        let mut layers = self.layers.iter();
        let (layer, value) =
            layers.find_map(|layer| Some((layer, field(&layer.settings).as_ref()?)))?;
        self.record(key, show(value), layer);
        Some(value.clone())
    }

    fn record(&mut self, key: RuleKey, value: String, layer: &Layer) {
        self.applied.push(AppliedRule {
            key,
            value,
            authority: layer.authority,
            place: layer.place.clone(),
        });
    }

    fn comparing(&mut self, has_helper: bool) -> Comparing {
        use RuleKey::{Compare, IgnoreCase};
        let start = self.applied.len();
        let comparing = Comparing {
            mode: self.first(Compare, |layer| &layer.comparing.mode, Mode::to_string),
            tolerance: self.first(
                RuleKey::Tolerance,
                |layer| &layer.comparing.tolerance,
                show_tolerance,
            ),
            ignore_case: self.first(
                IgnoreCase,
                |layer| &layer.comparing.ignore_case,
                bool::to_string,
            ),
        };
        let is_exact = comparing.mode == Some(Mode::Exact) && !comparing.needs_tokens();
        if has_helper && !is_exact {
            // `exact` still keeps the cases' bytes as they are. Nothing else here reaches a helper.
            self.applied.truncate(start);
        } else if comparing.is_at_odds() {
            // A tolerance or `ignore_case` implies tokens, whatever a weaker layer says.
            let implying = self.applied[start + 1].clone();
            self.applied[start] = AppliedRule {
                key: Compare,
                value: Mode::Tokens.to_string(),
                ..implying
            };
        }
        comparing
    }

    fn data(&mut self) -> Vec<PathBuf> {
        let mut data = Vec::new();
        for layer in self.layers.iter().rev() {
            for path in &layer.settings.data {
                self.record(RuleKey::Data, typed(path), layer);
                data.push(path.clone());
            }
        }
        data
    }

    /// The strongest come last, since a compiler heeds the last of two flags that disagree.
    fn flags(&mut self) -> CompilerFlags {
        let mut flags = CompilerFlags::default();
        for layer in self.layers.iter().rev() {
            for (language, words) in &layer.settings.flags.0 {
                self.record(
                    RuleKey::Flags,
                    format!("{language}: {}", words.join(" ")),
                    layer,
                );
            }
            flags.append(&layer.settings.flags);
        }
        flags
    }

    /// Two graders cannot be in one program, so each language takes the files of one layer.
    fn link(&mut self) -> Links {
        let mut links = Links::default();
        for layer in self.layers {
            for (&language, files) in &layer.settings.link.0 {
                if !links.0.contains_key(language) {
                    let names = a_few(files.iter().map(|file| typed(file)));
                    self.record(RuleKey::Link, format!("{language}: {names}"), layer);
                    links.0.insert(language, files.clone());
                }
            }
        }
        links
    }
}

fn show_helpers(found: Result<&[Helper], &String>) -> String {
    let show = |helper: &Helper| format!("{} ({})", show_source(&helper.source), helper.protocol);
    match found {
        Ok(helpers) => a_few(helpers.iter().map(show)),
        Err(_) => "one that cannot be run".to_owned(),
    }
}

fn show_stacks(stacks: &BTreeMap<String, u64>) -> String {
    let show = |(language, &size)| format!("{language}: {}", show_size(size));
    Vec::from_iter(stacks.iter().map(show)).join(", ")
}

fn show_source(source: &Source) -> String {
    typed(source.path())
}

fn show_reference(reference: &Reference) -> String {
    match reference {
        Reference::Variant(name) => name.clone(),
        Reference::File(path) => typed(path),
    }
}

fn show_tolerance(error: &Tolerance) -> String {
    match (error.absolute, error.relative) {
        (absolute, relative) if absolute == relative => format!("{absolute:e}"),
        (absolute, 0.0) => format!("{absolute:e} absolute"),
        (0.0, relative) => format!("{relative:e} relative"),
        (absolute, relative) => format!("{absolute:e} absolute or {relative:e} relative"),
    }
}
