//! What a package gives to check inputs with.

use super::{Case, Protocol, Source};

#[derive(Clone, Debug, Default)]
pub struct Validation {
    /// Every validator must accept every input.
    pub validators: Vec<InputValidator>,
    /// A sentence on each validator that cannot be run.
    pub not_run: Vec<String>,
    /// Some validator must reject each of these.
    pub invalid_inputs: Vec<Case>,
    /// A mistake in the package, which is an error only under `--validate`.
    pub defect: Option<String>,
}

/// A validator gets the input on standard input, and accepts with 0 in testlib's protocol or 42 in Kattis's.
#[derive(Clone, Debug)]
pub struct InputValidator {
    pub source: Source,
    /// The flags for the compiler, which follow those of the language.
    pub flags: Vec<String>,
    pub protocol: Protocol,
}

#[derive(Clone, Debug, Default)]
pub struct ValidatorArgs {
    pub for_all: Vec<String>,
    /// By the name of the validator's file or folder.
    pub by_name: Vec<(String, Vec<String>)>,
}

impl ValidatorArgs {
    pub fn is_empty(&self) -> bool {
        self.for_all.is_empty() && self.by_name.is_empty()
    }

    pub fn of<'a>(&'a self, validator: &'a Source) -> impl Iterator<Item = &'a String> {
        let named = self
            .by_name
            .iter()
            .filter(|(name, _)| validator.is_named(name));
        self.for_all.iter().chain(named.flat_map(|(_, args)| args))
    }
}
