//! Output validators: the package's own, and the flags of the default one.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

use super::files::{self, EntryKind};
use super::manifest::{Manifest, Version};
use super::programs::{ProgramFinder, ProgramSearch};
use crate::model::plan::Diagnostics;
use crate::model::plan::{Helper, Protocol, TokenRules};

pub const DEFAULT_RULES: TokenRules = TokenRules {
    ignore_case: true,
    exact_whitespace: false,
    absolute_tolerance: None,
    relative_tolerance: None,
    forgives_rounding: false,
};

/// None where the default validator judges, and exactly one for an interactive or multi-pass problem.
pub fn read(programs: &ProgramFinder, diagnostics: &mut Diagnostics) -> Result<Vec<Helper>> {
    let manifest = programs.manifest;
    let dir = manifest.dir.display();
    let paths = paths(manifest)?;
    let has_one = manifest.interactive || manifest.passes.is_some();
    let wanted = manifest.custom_validation || has_one;
    if manifest.version == Version::Legacy && !wanted {
        if !paths.is_empty() {
            let cause = "problem.yaml does not say `validation: custom`";
            diagnostics.note(format!("{dir}: ignored the output validators, as {cause}"));
        }
        return Ok(Vec::new());
    }
    let mut limits = manifest.validator_limits;
    // What an interactor prints is the solution's input, which the format does not limit.
    limits.output.take_if(|_| manifest.interactive);
    let mut validators = Vec::new();
    for path in &paths {
        let source = match programs.validator(path)? {
            ProgramSearch::Program(source) => source,
            ProgramSearch::NoProgram => continue,
            ProgramSearch::Unbuildable(cause) => bail!(
                "cannot build the output validator {}: {cause}",
                path.display()
            ),
        };
        validators.push(Helper {
            flags: programs.codes.validator_flags(&source),
            source,
            protocol: Protocol::Kattis,
            limits,
            max_points: None,
        });
    }
    ensure!(
        !validators.is_empty() || (!wanted && paths.is_empty()),
        "{dir} needs an output validator, and has none in a known language"
    );
    ensure!(
        validators.len() == 1 || !has_one,
        "{dir}: an interactive or multi-pass problem with several output validators is not supported"
    );
    Ok(validators)
}

fn paths(manifest: &Manifest) -> Result<Vec<PathBuf>> {
    let single = manifest.dir.join("output_validator");
    Ok(match &files::list(&single)?[..] {
        [] => {
            let several = files::list(&manifest.dir.join("output_validators"))?;
            several.into_iter().map(|entry| entry.path).collect()
        }
        // Drafts keep the program in a folder of its own, as the legacy format does.
        [only] if only.kind == EntryKind::Folder => vec![only.path.clone()],
        _ => vec![single],
    })
}

pub fn default_rules(flags: &[String], version: Version) -> Result<TokenRules> {
    let mut rules = DEFAULT_RULES;
    let mut flags = flags.iter();
    while let Some(flag) = flags.next() {
        let (absolute, relative) = (&mut rules.absolute_tolerance, &mut rules.relative_tolerance);
        let tolerances = match flag.as_str() {
            "case_sensitive" => {
                rules.ignore_case = false;
                continue;
            }
            "space_change_sensitive" => {
                rules.exact_whitespace = true;
                continue;
            }
            "float_absolute_tolerance" => vec![absolute],
            "float_relative_tolerance" => vec![relative],
            "float_tolerance" => vec![absolute, relative],
            _ => bail!("the default output validator has no flag `{flag}`"),
        };
        let value = flags.next().and_then(|value| value.parse().ok());
        let value = value.filter(|value: &f64| value.is_finite() && *value >= 0.0);
        let value = value.with_context(|| format!("`{flag}` needs a number, such as 1e-6"))?;
        for tolerance in tolerances {
            let repeated = tolerance.replace(value).is_some();
            ensure!(
                !repeated || version != Version::V2025,
                "`{flag}` sets a tolerance that is already set"
            );
        }
    }
    Ok(rules)
}
