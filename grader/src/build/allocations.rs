//! Makes a C or C++ solution say when `malloc` is refused, as other languages' runtimes do. On a back
//! end that cannot trace, the crash that follows would otherwise look like any other.

use std::ffi::OsString;
use std::path::Path;
use std::{fs, io};

use crate::model::language::{Family, Language};
use crate::os::HAS_APPLE_TOOLS;

const SOURCE: &str = include_str!("allocations.c");
const NAME: &str = ".allocations";
const WRAP: &str = "-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc";
/// The 3 marks a system header, about which no flag of the user's brings a warning.
const LINE_MARKER: &str = "# 1 \".allocations\" 3\n";

/// The wrapper needs a command like GCC's, and a linker with `--wrap`, which Apple's lacks.
pub fn can_be_reported(language: &Language) -> bool {
    language.family() == Some(Family::C)
        && language.compile.iter().any(|word| word == "-MF")
        && !HAS_APPLE_TOOLS
}

/// What a compiler's command needs at its end. The wrapper's source goes in the build's `folder`.
pub fn arguments(language: &Language, folder: &Path) -> io::Result<[OsString; 3]> {
    let is_cpp = language.is_cpp() || language.compile.iter().any(|word| word == "c++");
    // These endings mark the wrapper as preprocessed, so the user's macros and forced headers do
    // not reach it, and it does not replace the list of the solution's dependencies.
    let (ending, source) = match is_cpp {
        true => ("ii", format!("extern \"C\" {{\n{SOURCE}}}\n")),
        false => ("i", SOURCE.to_owned()),
    };
    let path = folder.join(format!("{NAME}.{ending}"));
    fs::write(&path, [LINE_MARKER, &source].concat())?;
    Ok(["-xnone".into(), path.into(), WRAP.into()])
}

pub fn may_have_caused(complaint: &str) -> bool {
    [NAME, "-wrap", "__wrap_", "__real_", "but not for C"]
        .iter()
        .any(|sign| complaint.contains(sign))
}
