//! The paths in a compiler's flags and environment. A build runs in a folder of its own, so each is
//! given the meaning that it has in the user's shell.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::base::text::{RealPath, as_typed};
use crate::os;

const SEARCH_VARIABLES: [&str; 4] = [
    "CPATH",
    "C_INCLUDE_PATH",
    "CPLUS_INCLUDE_PATH",
    "LIBRARY_PATH",
];
/// Each flag takes a path, in the same word or the next. A flag must precede any that is its prefix.
const PATH_FLAGS: [&str; 12] = [
    "--include-directory=",
    "--extern",
    "-idirafter",
    "-isystem",
    "-iquote",
    "-imacros",
    "-include-pch",
    "-include",
    "-I",
    "-L",
    "-Fi",
    "-Fu",
];
/// These name a header, which is searched for unless it is found as given.
const HEADER_FLAGS: [&str; 2] = ["-include", "-imacros"];
const JUDGES_MACROS: [&str; 2] = ["ONLINE_JUDGE", "ATCODER"];
/// With these, code compiles or works that would not on a judge.
const DIALECT_FLAGS: [&str; 9] = [
    "-fpermissive",
    "-fwrapv",
    "-funsigned-char",
    "-fno-strict-",
    "-fno-access-control",
    "-fms-extensions",
    "-ffast-math",
    "-Ofast",
    "-ftrivial-auto-var-init",
];

/// A word of the flags that ends in a path.
struct PathWord<'a> {
    flag: &'static str,
    before: &'a str,
    path: &'a str,
}

fn named(flags: &[String], index: usize) -> Option<PathWord<'_>> {
    let word = flags[index].as_str();
    let previous = index.checked_sub(1).map(|index| flags[index].as_str());
    let (flag, path) = match PATH_FLAGS.into_iter().find(|&flag| Some(flag) == previous) {
        Some(flag) => (flag, word),
        None => (PATH_FLAGS.into_iter()).find_map(|flag| Some((flag, word.strip_prefix(flag)?)))?,
    };
    // Before a path, rustc takes a crate's name or a kind of library.
    let path = match (flag, path.rsplit_once('=')) {
        ("--extern", label) => label?.1,
        ("-L", Some((kind, path))) if !kind.contains(std::path::is_separator) => path,
        _ => path,
    };
    let before = &word[..word.len() - path.len()];
    (!path.is_empty()).then_some(PathWord { flag, before, path })
}

/// The flags, with their paths made relative to the root, as all paths in judge.toml are.
pub fn rooted(flags: &[String], root: &Path) -> Vec<String> {
    let rooted = |index: usize| {
        let word = &flags[index];
        let (before, path, must_exist) = match named(flags, index) {
            Some(word) => (word.before, word.path, HEADER_FLAGS.contains(&word.flag)),
            // A source, an object or a library to build with.
            None if !word.starts_with('-') && word.contains('.') => ("", word.as_str(), true),
            None => return word.clone(),
        };
        let path = as_typed(path, root);
        match must_exist && !path.is_file() && !precompiled(&path).exists() {
            true => word.clone(),
            false => format!("{before}{}", path.display()),
        }
    };
    (0..flags.len()).map(rooted).collect()
}

/// The flags that name no file or folder.
pub fn without_paths(flags: &[String]) -> Vec<String> {
    let is_plain = |&index: &usize| {
        let word = flags[index].as_str();
        named(flags, index).is_none()
            && !PATH_FLAGS.contains(&word)
            && !Path::new(word).is_absolute()
    };
    ((0..flags.len()).filter(is_plain))
        .map(|index| flags[index].clone())
        .collect()
}

/// Whether judges define the macro, or Rust's `cfg`.
pub fn is_judges_macro(name: &str) -> bool {
    (JUDGES_MACROS.iter()).any(|known| name.eq_ignore_ascii_case(known))
}

/// The flags that a judge could have too: none that names a file, defines a macro of the user's, or
/// gives code another meaning.
pub fn as_on_a_judge(flags: &[String]) -> Vec<String> {
    let (mut words, mut kept) = (without_paths(flags).into_iter(), Vec::new());
    while let Some(mut word) = words.next() {
        match &*word {
            "-D" | "-U" => word.extend(words.next()),
            "--cfg" => word = format!("--cfg={}", words.next().unwrap_or_default()),
            _ => {}
        }
        let starts = ["-D", "-U", "-Wp,-D", "--cfg="];
        let is_judges = match starts.iter().find_map(|start| word.strip_prefix(start)) {
            // `--sanitize` defines this one.
            Some("_GLIBCXX_ASSERTIONS") => true,
            Some(definition) => definition.split('=').take(1).all(is_judges_macro),
            None => !DIALECT_FLAGS.iter().any(|flag| word.starts_with(flag)),
        };
        kept.extend(is_judges.then_some(word));
    }
    kept
}

/// The flag that finds an AtCoder Library beside the source, since the library's headers name each
/// other from that folder. The folder is searched last, so that a contestant's program called
/// `queue` hides no standard header.
pub fn for_atcoder_library(source: &Path) -> Option<String> {
    let folder = source.parent()?;
    (folder.join("atcoder/all").is_file()).then(|| format!("-idirafter{}", folder.display()))
}

/// Where GCC looks for a header's precompiled form.
pub fn precompiled(header: &Path) -> PathBuf {
    OsString::from_iter([header.as_os_str(), ".gch".as_ref()]).into()
}

/// The entries of a variable such as CPATH. A relative or empty entry starts at the current folder.
pub fn listed_in(variable: &str) -> Vec<PathBuf> {
    let Some(list) = std::env::var_os(variable).filter(|list| !list.is_empty()) else {
        return Vec::new();
    };
    let here = std::env::current_dir().unwrap_or_default();
    let absolute = |entry: PathBuf| match entry.to_str() {
        Some(entry) => as_typed(entry, &here),
        None => here.join(entry),
    };
    std::env::split_paths(&list).map(absolute).collect()
}

/// The folders that each of the search variables lists.
pub fn search_paths() -> [Vec<PathBuf>; 4] {
    SEARCH_VARIABLES.map(listed_in)
}

/// What a compiler keeps of the user's environment, and what it needs to find its own libraries.
pub fn environment(compiler: &Path, has_search_paths: bool) -> Vec<(&'static str, OsString)> {
    let path = os::library_search(compiler).or_else(|| inherited("PATH"));
    let lists = SEARCH_VARIABLES.into_iter().zip(search_paths());
    (lists.filter(|(_, folders)| has_search_paths && !folders.is_empty()))
        .filter_map(|(name, folders)| Some((name, std::env::join_paths(folders).ok()?)))
        .chain(path)
        // Some of conda's compilers are scripts that start from its prefix.
        .chain(inherited("CONDA_PREFIX"))
        .collect()
}

fn inherited(name: &'static str) -> Option<(&'static str, OsString)> {
    Some((name, std::env::var_os(name)?))
}

/// The folders that the flags and the environment tell the compiler to search.
pub fn searched_folders(flags: &[String]) -> Vec<PathBuf> {
    let named = (0..flags.len()).filter_map(|index| named(flags, index));
    let named = named.filter(|word| !HEADER_FLAGS.contains(&word.flag));
    (named.map(|word| PathBuf::from(word.path)))
        .chain(search_paths().into_iter().flatten())
        .collect()
}

/// The headers that the flags put before the source.
pub fn forced_headers(flags: &[String]) -> Vec<&str> {
    let named = (0..flags.len()).filter_map(|index| named(flags, index));
    (named.filter(|word| HEADER_FLAGS.contains(&word.flag)))
        .map(|word| word.path)
        .collect()
}

/// The objects and libraries that the flags name, by path or with `-l`.
pub fn linked_files(flags: &[String]) -> Vec<PathBuf> {
    let folders = searched_folders(flags);
    let named = flags
        .iter()
        .filter_map(|flag| flag.rsplit(['=', ',', '@']).next());
    let mut files = Vec::from_iter(named.map(PathBuf::from).filter(|path| path.is_absolute()));
    for name in flags.iter().filter_map(|flag| flag.strip_prefix("-l")) {
        let libraries =
            |folder: &PathBuf| ["a", "so"].map(|end| folder.join(format!("lib{name}.{end}")));
        files.extend(folders.iter().flat_map(libraries));
    }
    // rustc finds a crate by its name in the folders of `-L`.
    if flags.iter().any(|flag| flag.starts_with("-L")) {
        let entries = folders
            .iter()
            .flat_map(|folder| folder.read_dir())
            .flatten()
            .flatten();
        let crates = entries.map(|entry| entry.path()).filter(|path| {
            path.extension()
                .is_some_and(|extension| extension == "rlib")
        });
        files.extend(BTreeSet::from_iter(crates));
    }
    files.retain(|file| file.is_file());
    files
}

/// A link counts as the file that it points to.
pub fn is_library(file: &Path) -> bool {
    let real = file.real_path().unwrap_or_default();
    let name = real.file_name().unwrap_or_default().to_string_lossy();
    name.contains(".so.")
        || [".a", ".o", ".so", ".rlib"]
            .iter()
            .any(|end| name.ends_with(end))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_paths_are_rooted() {
        let rooted = |flags: &str| {
            let flags = Vec::from_iter(flags.split(' ').map(String::from));
            rooted(&flags, Path::new("/root of/it")).join(" ")
        };
        assert_eq!(
            rooted("-Ia -isystem b -I/c -L native=d --extern e=f.rlib -I$UNSET_HERE/g"),
            "-I/root of/it/a -isystem /root of/it/b -I/c -L native=/root of/it/d \
             --extern e=/root of/it/f.rlib -I/root of/it/$UNSET_HERE/g"
        );
        let plain = "-include cstdio -include bits/stdc++.h -D PI=3.14 --extern proc_macro";
        assert_eq!(rooted(plain), plain);
    }
}
