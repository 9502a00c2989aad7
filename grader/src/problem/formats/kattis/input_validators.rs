//! What `--validate` runs. Nothing here may keep a package from being judged without that flag.

use std::path::Path;

use anyhow::Result;

use super::data;
use super::files::{self, PackageEntry, name_of};
use super::programs::{ProgramFinder, ProgramSearch};
use crate::model::plan::{InputValidator, Protocol, Validation};

const FOLDERS: [&str; 2] = ["input_validators", "input_format_validators"];
const OTHER_KINDS: [(&str, &str); 2] = [("ctd", "Checktestdata"), ("viva", "VIVA")];

/// `defect` is any error that was found in the validators' arguments.
pub fn read(programs: &ProgramFinder, defect: Option<String>) -> Validation {
    let mut validation = Validation::default();
    let failure = add_all(programs, &mut validation).err();
    validation.defect = defect.or(failure.map(|error| format!("{error:#}")));
    validation
}

fn add_all(programs: &ProgramFinder, validation: &mut Validation) -> Result<()> {
    for folder in FOLDERS {
        for PackageEntry { name, path, .. } in files::list(&programs.manifest.dir.join(folder))? {
            let found = match other_kind(&path) {
                Some(kind) => {
                    ProgramSearch::Unbuildable(format!("{kind} scripts are not supported"))
                }
                None => programs.validator(&path)?,
            };
            match found {
                ProgramSearch::Program(source) => validation.validators.push(InputValidator {
                    flags: programs.codes.validator_flags(&source),
                    source,
                    protocol: Protocol::Kattis,
                }),
                ProgramSearch::Unbuildable(cause) => {
                    (validation.not_run).push(format!("{folder}/{name} is not run: {cause}"))
                }
                ProgramSearch::NoProgram => {}
            }
        }
    }
    validation.invalid_inputs = data::invalid_inputs(programs.manifest)?;
    Ok(())
}

/// A script may have a folder to itself.
fn other_kind(path: &Path) -> Option<&'static str> {
    let inside = files::list(path).unwrap_or_default();
    let name = match &inside[..] {
        [only] => only.name.clone(),
        _ => name_of(path),
    };
    let extension = name.rsplit_once('.')?.1;
    (OTHER_KINDS.iter()).find_map(|&(known, kind)| (known == extension).then_some(kind))
}
