//! Finds what may be a path or a variable in a text, whatever its language.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

const QUOTES: [char; 3] = ['"', '\'', '`'];
/// Where a template or a pattern puts something else into a string.
const GAPS: [char; 5] = ['{', '}', '%', '*', '$'];
const LONGEST_NAME: usize = 1000;

/// The absolute paths in one word of a command, such as `-Fu/lib/*` or `-r:/a.dll,/b.dll`.
pub fn in_command(word: &str) -> Vec<PathBuf> {
    let parts = word.split_whitespace().chain([word]);
    let parts = parts.flat_map(|part| part.split(['=', ',', '@', '*', '"', '\'']));
    let path_in = |part: PathBuf| {
        let part = part.to_str()?;
        let count = if part.starts_with('-') { part.len() } else { 1 };
        let mut endings = (0..count).filter_map(|start| part.get(start..).map(Path::new));
        endings.find(|end| end.is_absolute()).map(Path::to_owned)
    };
    (parts.flat_map(std::env::split_paths).filter_map(path_in)).collect()
}

/// The strings in the code, whole and in parts. With `has_bare_paths`, as in a shell script or in
/// Pascal's directives, a path needs no quotes.
pub fn in_code(code: &str, has_bare_paths: bool) -> BTreeSet<&str> {
    let mut names = BTreeSet::new();
    for line in code.lines().filter(|line| !line.starts_with("#!")) {
        // An apostrophe may be no quote, so whatever follows one is taken for a string.
        let strings = line.split(QUOTES).skip(1);
        let words = line.split(|sign: char| sign.is_whitespace() || "\"'`();<>|=,".contains(sign));
        let bare = words.filter(|word| has_bare_paths && word.contains(['/', '.']));
        for name in strings.chain(bare) {
            names.extend(name.split(GAPS).chain([name]));
        }
    }
    // On Windows, asking about such a name would ask the network.
    let is_remote = |name: &str| name.starts_with("//") || name.starts_with(r"\\");
    let has_word = |name: &str| name.contains(char::is_alphanumeric);
    names.retain(|name| name.len() < LONGEST_NAME && has_word(name) && !is_remote(name));
    names
}

/// The variables that are set, and that the code names after `$` or a word such as `getenv`.
pub fn variables_read_by(code: &str) -> BTreeMap<String, OsString> {
    let is_name = |word: &&str| {
        word.starts_with(|letter: char| letter.is_ascii_uppercase())
            && !word.contains(|letter: char| letter.is_ascii_lowercase())
    };
    let is_gap = |sign: char| !sign.is_ascii_alphanumeric() && sign != '_';
    let mut names = Vec::new();
    for (sign, most_words) in [("env", 6), ("Env", 6), ("ENV", 6), ("$", 1), ("${", 1)] {
        let after = |rest: &'_ str| {
            let line = rest.lines().next()?;
            (line.split(is_gap).take(most_words).find(is_name)).map(str::to_owned)
        };
        names.extend(code.split(sign).skip(1).filter_map(after));
    }
    let with_value = |name: String| std::env::var_os(&name).map(|value| (name, value));
    names.into_iter().filter_map(with_value).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_names_its_absolute_paths() {
        let folder = std::env::temp_dir().join("my lib");
        for form in ["@", "-Fu@", "-r:@", "--path=@", "-Fu@*", "-Wl,-rpath,@"] {
            let word = form.replace('@', folder.to_str().unwrap());
            assert!(in_command(&word).contains(&folder), "{word}");
        }
        assert_eq!(in_command("{dir}/bin"), [""; 0].map(PathBuf::from));
    }

    #[test]
    fn code_names_its_strings_and_variables() {
        let names = in_code("# don't\nopen(f\"{here}/data/{n}.txt\")\n. ../lib.sh", true);
        assert!(names.contains("/data/") && names.contains("../lib.sh"));
        for code in [
            "os.environ.get('PATH')",
            "process.env.PATH",
            "std::env::var(\"PATH\")",
            "echo ${PATH}",
        ] {
            assert!(variables_read_by(code).contains_key("PATH"), "{code}");
        }
        assert!(variables_read_by("int PATH; // $ PATH").is_empty());
    }
}
