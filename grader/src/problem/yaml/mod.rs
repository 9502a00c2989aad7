//! YAML values that know where they are, so that an error names the file and the key.

mod bounds;

use crate::model::plan::Diagnostics;
use std::path::Path;

use anyhow::{Error, Result, anyhow, ensure};
use yaml_rust2::parser::{Event, MarkedEventReceiver, Parser};
use yaml_rust2::scanner::{Marker, TScalarStyle};
use yaml_rust2::{Yaml, YamlLoader};

/// A missing key, an empty value and an empty file are all a node that is not set.
#[derive(Clone)]
pub struct Node {
    value: Yaml,
    place: String,
}

/// Whether the file has one of these keys at the start of a line, be it sound YAML or not.
pub fn has_key(path: &Path, keys: &[&str]) -> bool {
    let starts_with_key = |line: &str| {
        let line = line.trim_start_matches(['{', '"', ' ']);
        keys.iter().any(|key| line.starts_with(key))
    };
    path.is_file()
        && crate::base::text::read_lossy(path).is_ok_and(|text| text.lines().any(starts_with_key))
}

impl Node {
    /// Reads a map of settings, with each `{{name}}` replaced. The file need not exist.
    pub fn read(path: &Path, constants: &[(String, String)]) -> Result<Self> {
        let mut text = String::new();
        if path.exists() {
            crate::base::text::ensure_regular(path)?;
            text = crate::base::text::read_stream(path, bounds::LARGEST_FILE)?;
        }
        for (name, value) in constants {
            text = text.replace(&format!("{{{{{name}}}}}"), value);
        }
        let place = path.display().to_string();
        bounds::check(&text, &place)?;
        Self::parse(&text, place)
    }

    /// Keeps `007` and `True` as they are written, for a file whose values are text.
    pub fn read_verbatim(path: &Path) -> Result<Self> {
        let (text, place) = (crate::base::text::read(path)?, path.display().to_string());
        bounds::check(&text, &place)?;
        let mut verbatim = Verbatim::default();
        _ = Parser::new_from_str(&text).load(&mut verbatim, false);
        // A few lines of them can stand for gigabytes.
        ensure!(
            !verbatim.has_alias,
            "{place}: aliases (`*name`) are not supported"
        );
        // Only the usual loader tells of mistakes.
        let mut node = Self::parse(&text, place)?;
        node.value = verbatim
            .loader
            .documents()
            .first()
            .cloned()
            .unwrap_or(Yaml::Null);
        Ok(node)
    }

    fn parse(text: &str, place: String) -> Result<Self> {
        let documents = YamlLoader::load_from_str(text)
            .map_err(|error| anyhow!("{place}:{}: {}", error.marker().line(), error.info()))?;
        let value = documents.into_iter().next().unwrap_or(Yaml::Null);
        let node = Self { value, place };
        node.entries()?;
        Ok(node)
    }

    pub fn is_set(&self) -> bool {
        !self.value.is_null() && !self.value.is_badvalue()
    }

    pub fn is_map(&self) -> bool {
        self.value.is_hash()
    }

    pub fn get(&self, key: &str) -> Self {
        Self {
            value: self.value[key].clone(),
            place: format!("{}: {key}", self.place),
        }
    }

    pub fn or(self, weaker: Self) -> Self {
        if self.is_set() { self } else { weaker }
    }

    pub fn error(&self, message: impl std::fmt::Display) -> Error {
        anyhow!("{}: {message}", self.place)
    }

    pub fn entries(&self) -> Result<Vec<(String, Self)>> {
        let entry = |(key, value): (&Yaml, &Yaml)| match scalar(key) {
            Some(key) if key == "<<" => Err(self.error("merge keys (`<<`) are not supported")),
            Some(key) => {
                let (value, place) = (value.clone(), format!("{}: {key}", self.place));
                Ok((key, Self { value, place }))
            }
            None => Err(self.error("expected a name as a key")),
        };
        match &self.value {
            Yaml::Hash(map) => map.iter().map(entry).collect(),
            _ if self.is_set() => Err(self.error("expected `key: value` lines")),
            _ => Ok(Vec::new()),
        }
    }

    pub fn items(&self) -> Result<Vec<Self>> {
        let item = |(number, value): (usize, &Yaml)| Self {
            value: value.clone(),
            place: format!("{}: item {number}", self.place),
        };
        match &self.value {
            Yaml::Array(items) => Ok((1..).zip(items).map(item).collect()),
            _ if self.is_set() => Err(self.error("expected a list")),
            _ => Ok(Vec::new()),
        }
    }

    /// Mentions each key that is not a word of `known`: it may be a misspelt one that matters.
    pub fn note_unknown_keys(&self, known: &str, diagnostics: &mut Diagnostics) -> Result<()> {
        for (key, _) in self.entries()? {
            if !known.split_whitespace().any(|name| name == key) {
                diagnostics.note(format!("{}: ignored the unknown key `{key}`", self.place));
            }
        }
        Ok(())
    }

    pub fn text(&self) -> Result<Option<String>> {
        let text = || scalar(&self.value).ok_or_else(|| self.error("expected a single value"));
        self.is_set().then(text).transpose()
    }

    /// The items of a list, or the words of a string.
    pub fn words(&self) -> Result<Vec<String>> {
        let words = match &self.value {
            Yaml::Array(items) => items.iter().map(scalar).collect(),
            _ if !self.is_set() => Some(Vec::new()),
            value => scalar(value).map(|text| text.split_whitespace().map(Into::into).collect()),
        };
        words.ok_or_else(|| self.error("expected a string or a list of strings"))
    }

    pub fn number(&self) -> Result<Option<f64>> {
        let parse = |text: String| {
            let number = text.parse().ok().filter(|number: &f64| number.is_finite());
            number.ok_or_else(|| self.error(format!("expected a number, not `{text}`")))
        };
        self.text()?.map(parse).transpose()
    }

    /// The older words of YAML 1.1 count too, as they do for the tools that write such files.
    pub fn truth(&self) -> Result<Option<bool>> {
        let words = [
            ("true", true),
            ("false", false),
            ("yes", true),
            ("no", false),
        ];
        (self
            .text()?
            .map(|word| self.meaning(&word.to_lowercase(), &words)))
        .transpose()
    }

    /// The meaning of the value, which must be one of `choices`.
    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<Option<T>> {
        (self.text()?.map(|word| self.meaning(&word, choices))).transpose()
    }

    /// The meaning of a word of the value, which must be one of `choices`.
    pub fn meaning<T: Copy>(&self, word: &str, choices: &[(&str, T)]) -> Result<T> {
        let found = choices.iter().find(|(name, _)| *name == word);
        found.map(|&(_, meaning)| meaning).ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|&(name, _)| name).collect();
            self.error(format!(
                "`{word}` is not supported; use one of {}",
                names.join(", ")
            ))
        })
    }
}

#[derive(Default)]
struct Verbatim {
    loader: YamlLoader,
    has_alias: bool,
}

impl MarkedEventReceiver for Verbatim {
    fn on_event(&mut self, event: Event, mark: Marker) {
        self.has_alias |= matches!(event, Event::Alias(_));
        match event {
            _ if self.has_alias => {}
            Event::Scalar(text, TScalarStyle::Plain, anchor, tag)
                if !Yaml::from_str(&text).is_null() =>
            {
                let quoted = Event::Scalar(text, TScalarStyle::SingleQuoted, anchor, tag);
                self.loader.on_event(quoted, mark);
            }
            event => self.loader.on_event(event, mark),
        }
    }
}

fn scalar(value: &Yaml) -> Option<String> {
    match value {
        Yaml::String(text) | Yaml::Real(text) => Some(text.clone()),
        Yaml::Integer(number) => Some(number.to_string()),
        Yaml::Boolean(truth) => Some(truth.to_string()),
        _ => None,
    }
}
