//! The flags that say how inputs are made and answered, and the plan of one task that they go with.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use clap::Args;

use super::rules::source_file;
use crate::model::language::Languages;
use crate::problem::config::{Reference, Settings};
use crate::shape::Shape;

#[derive(Args, Default)]
#[command(next_help_heading = None)]
pub struct InputFlags {
    /// The problem's statement, for its shape, limits and samples; - is standard input
    #[arg(long, value_name = "FILE")]
    pub statement: Option<PathBuf>,
    /// The input in one line, such as 'n: 1..2e5; a[n]: 1..1e9'
    #[arg(long, value_name = "SHAPE")]
    pub input: Option<String>,
    /// The shape allows less than the statement on purpose, so the cases need not fit it
    #[arg(long)]
    pub narrow: bool,
    /// The source of a program that prints an input, run as `gen SEED SIZE`
    #[arg(long = "gen", value_name = "FILE")]
    pub generator: Option<PathBuf>,
    /// The source of a solution whose answers are trusted, or a variant's name
    #[arg(long, value_name = "FILE")]
    pub reference: Option<String>,
    /// The source of a program that exits with 0 if an input is legal
    #[arg(long, value_name = "FILE")]
    pub validator: Option<PathBuf>,
}

impl InputFlags {
    /// The settings of the other flags, with those of these flags added.
    pub fn added_to(&self, settings: Settings, languages: &Languages) -> Result<Settings> {
        let source = |flag, path: &Option<PathBuf>| {
            (path.as_ref().map(|path| source_file(flag, path, languages))).transpose()
        };
        let reference = |name: &String| match Path::new(name).is_file() {
            true => source_file("--reference", name.as_ref(), languages)
                .map(|source| Reference::File(source.path().to_owned())),
            false => Ok(Reference::Variant(name.clone())),
        };
        Ok(Settings {
            shape: self
                .input
                .as_deref()
                .map(Shape::parse)
                .transpose()?
                .map(Arc::new),
            generator: source("--gen", &self.generator)?,
            validator: source("--validator", &self.validator)?,
            reference: self.reference.as_ref().map(reference).transpose()?,
            ..settings
        })
    }
}

/// It fits a generator's `int`.
pub fn random_seed() -> u64 {
    fastrand::u64(..1_000_000_000)
}
