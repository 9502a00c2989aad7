//! Makes Apple's tools build what a judge's GCC would. macOS gives a stack past 64 MB only to a
//! program that was linked for one. Apple's `g++` is Clang with its own library, which has no
//! `bits/stdc++.h` on any system.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::model::language::{Family, Language};
use crate::os::HAS_APPLE_TOOLS;

/// 512 MB is the most that the linker allows on Apple's own processors.
const STACK: &str = "-Wl,-stack_size,0x20000000";
const HEADERS: &str = "algorithm any array atomic bit bitset cassert cctype cerrno cfenv cfloat \
    charconv chrono cinttypes climits clocale cmath compare complex concepts condition_variable \
    csetjmp csignal cstdarg cstddef cstdint cstdio cstdlib cstring ctime cwchar cwctype deque \
    exception expected filesystem format forward_list fstream functional future initializer_list \
    iomanip ios iosfwd iostream istream iterator limits list locale map memory mutex new numbers \
    numeric optional ostream print queue random ranges ratio regex scoped_allocator set \
    shared_mutex source_location span sstream stack stdexcept streambuf string string_view \
    system_error thread tuple type_traits typeindex typeinfo unordered_map unordered_set utility \
    valarray variant vector version";

/// The tool to use, given the one that a language's row has found on PATH.
pub fn preferred(found: PathBuf, language: &Language) -> PathBuf {
    let is_apples = HAS_APPLE_TOOLS && language.tool == "g++" && found.starts_with("/usr/bin");
    let path = std::env::var_os("PATH").filter(|_| is_apples);
    (path.and_then(|path| newest_gcc(std::env::split_paths(&path)))).unwrap_or(found)
}

/// Homebrew names GCC `g++-14`, and MacPorts `g++-mp-14`.
fn newest_gcc(folders: impl Iterator<Item = PathBuf>) -> Option<PathBuf> {
    let entries = folders.flat_map(fs::read_dir).flatten().flatten();
    let found = entries.filter_map(|entry| {
        let name = entry.file_name().into_string().ok()?;
        let version = name.strip_prefix("g++-")?.trim_start_matches("mp-");
        Some((version.parse::<u32>().ok()?, entry.path())).filter(|(_, path)| path.is_file())
    });
    Some(found.max()?.1)
}

/// What a compiler's command needs at its end. A header may be written in the build's `folder`.
pub fn arguments(
    language: &Language,
    flags: &[String],
    folder: &Path,
) -> io::Result<Vec<OsString>> {
    let mut arguments = Vec::new();
    let family = language.family();
    if HAS_APPLE_TOOLS && !flags.iter().any(|flag| flag.contains("-stack_size")) {
        match family {
            Some(Family::C) => arguments.push(STACK.into()),
            Some(Family::Rust) => arguments.push(format!("-Clink-arg={STACK}").into()),
            _ => {}
        }
    }
    if family == Some(Family::C) && language.is_cpp() {
        arguments.extend(supply_header(folder)?);
    }
    Ok(arguments)
}

/// This `bits/stdc++.h` is searched for last, so that GCC's or the user's comes first.
pub fn supply_header(folder: &Path) -> io::Result<[OsString; 2]> {
    let include = |name| format!("#if __has_include(<{name}>)\n#include <{name}>\n#endif\n");
    let header = String::from_iter(HEADERS.split(' ').map(include));
    let folder = folder.join(".supplied");
    fs::create_dir_all(folder.join("bits"))?;
    fs::write(folder.join("bits/stdc++.h"), header)?;
    Ok(["-idirafter".into(), folder.into()])
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn the_newest_gcc_is_taken_whoever_installed_it() {
        let folder = tempfile::tempdir().unwrap();
        let newest = || newest_gcc([folder.path().to_owned(), "/nowhere".into()].into_iter());
        for (name, expected) in [
            ("g++", None),
            ("g++-wrapper", None),
            ("g++-9", Some("g++-9")),
            ("g++-mp-13", Some("g++-mp-13")),
            ("g++-14", Some("g++-14")),
            ("gcc-15", Some("g++-14")),
        ] {
            fs::write(folder.path().join(name), "").unwrap();
            assert_eq!(newest(), expected.map(|name| folder.path().join(name)));
        }
    }

    #[test]
    fn the_supplied_header_includes_what_the_library_has() {
        let folder = tempfile::tempdir().unwrap();
        let library = folder.path().join("library");
        fs::create_dir(&library).unwrap();
        for name in ["algorithm", "version"] {
            fs::write(library.join(name), format!("has_{name}\n")).unwrap();
        }
        fs::write(folder.path().join("a.c"), "#include <bits/stdc++.h>\n").unwrap();
        let output = Command::new("cc")
            .args(["-E", "-P", "-nostdinc", "-Ilibrary", "a.c"])
            .args(supply_header(folder.path()).unwrap())
            .current_dir(&folder)
            .output();
        let output = String::from_utf8(output.unwrap().stdout).unwrap();
        let words = Vec::from_iter(output.split_whitespace());
        assert_eq!(words, ["has_algorithm", "has_version"]);
    }
}
