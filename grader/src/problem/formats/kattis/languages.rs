//! The format's languages, and which of the grader's serves for each.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use super::manifest::{Manifest, Version};
use super::python2;
use crate::build::names_standard;
use crate::build::scan::python;
use crate::model::language::{Language, Languages};
use crate::model::plan::Source;
use crate::problem::config::Preset;

/// The format's codes with their extensions, in the order in which problemtools breaks ties. Any
/// other extension that the grader knows is its own code.
const CODES: [(&str, &[&str]); 19] = [
    ("cpp", &["cpp", "cc", "cxx", "c++", "C"]),
    ("c", &["c"]),
    ("python2", &["py2"]),
    ("python3", &["py", "py3"]),
    ("java", &["java"]),
    ("csharp", &["cs"]),
    ("fsharp", &["fs"]),
    ("ruby", &["rb"]),
    ("haskell", &["hs"]),
    ("rust", &["rs"]),
    ("javascript", &["js"]),
    ("go", &["go"]),
    ("ocaml", &["ml"]),
    ("pascal", &["pas"]),
    ("objectivec", &["m"]),
    ("kotlin", &["kt"]),
    ("prolog", &["pl"]),
    ("julia", &["jl"]),
    ("typescript", &["ts"]),
];
const USUAL_STANDARD: &str = "-std=gnu++20";
/// Libraries that are seldom installed for PyPy.
const CPYTHON_LIBRARIES: [&str; 2] = ["numpy", "scipy"];
/// Prints a digit for each file: whether this interpreter can read it.
const SYNTAX_CHECK: &str = "import sys
for path in sys.argv[1:]:
    try: compile(open(path, 'rb').read(), path, 'exec'); print(1)
    except Exception: print(0)";

pub struct LanguageCodes<'a> {
    manifest: &'a Manifest,
    pub languages: &'a Languages,
}

impl<'a> LanguageCodes<'a> {
    pub fn new(manifest: &'a Manifest, languages: &'a Languages) -> Self {
        Self {
            manifest,
            languages,
        }
    }

    /// The code of the language that most of the files are in.
    pub fn detect<'p>(&self, files: impl Iterator<Item = &'p Path>) -> Option<String> {
        let mut counts = BTreeMap::<_, usize>::new();
        for path in files {
            let extension = path
                .extension()
                .unwrap_or_default()
                .to_str()
                .unwrap_or_default();
            let code = match CODES.iter().find(|(_, all)| all.contains(&extension)) {
                Some(&(code, _)) => code,
                None if self.languages.with_extension(extension).is_some() => extension,
                None => continue,
            };
            let is_old = extension == "py" && self.is_python2(path);
            *counts
                .entry(if is_old { "python2" } else { code })
                .or_default() += 1;
        }
        // One file in Python 2 speaks for the modules beside it.
        if counts.contains_key("python2") {
            let modules = counts.remove("python3").unwrap_or(0);
            *counts.entry("python2").or_default() += modules;
        }
        let rank = |code| CODES.iter().take_while(|(known, _)| *known != code).count();
        let most = (counts.into_iter()).max_by_key(|&(code, count)| (count, Reverse(rank(code))));
        most.map(|(code, _)| code.into())
    }

    /// The error says why no language serves for the code.
    pub fn language(&self, code: &str) -> Result<&'a Language, String> {
        let code = if code == "python3numpy" {
            "python3"
        } else {
            code
        };
        let row = CODES.iter().find(|&&(name, _)| name == code);
        let extension = row.map_or(code, |(_, extensions)| extensions[0]);
        let found = (self.languages.with_extension(extension)).or(self.languages.named(code));
        found.map(|language| &**language).ok_or_else(|| {
            format!("the language {code} is not supported; a [languages.{code}] row in judge.toml adds it")
        })
    }

    /// Kattis builds a validator as it does a submission. A standard that was chosen stays.
    pub fn validator_flags(&self, validator: &Source) -> Vec<String> {
        let Some(language) = self.languages.of_source(validator) else {
            return Vec::new();
        };
        let mut flags = Preset::Kattis.settings().flags.of(language);
        if !language.flags.iter().any(|flag| flag == USUAL_STANDARD) {
            flags.retain(|flag| !names_standard(flag));
        }
        flags
    }

    /// For each file, whether PyPy should run it in place of CPython. PyPy is asked only once, since
    /// it is slow to start, and it is often some versions behind.
    pub fn suit_pypy(&self, files: &[&Path]) -> Vec<bool> {
        let is_usual =
            |language: &Language| language.is_built_in("python") && language.tool == "python3";
        // PyPy is asked outside the sandbox, so no file of the package may choose the program.
        let may_be_asked = |pypy: &&Arc<Language>| {
            (pypy.from_package.iter()).all(|package| package.row_that_starts(&pypy.tool).is_some())
        };
        let pypy = (self.languages.named("pypy").filter(may_be_asked))
            .filter(|_| !files.is_empty() && self.language("python3").is_ok_and(is_usual));
        let answer = pypy.and_then(|pypy| {
            let mut command = Command::new(&pypy.tool);
            command.current_dir(self.manifest.dir.parent()?);
            command.args(["-I", "-S", "-c", SYNTAX_CHECK]).args(files);
            crate::build::ask(&mut command).ok()
        });
        let answer = answer.map_or_else(Vec::new, |output| output.stdout);
        let mut digits = answer.into_iter().filter(u8::is_ascii_digit);
        let needs_cpython = |file: &Path| {
            let code = crate::base::text::read_lossy(file).unwrap_or_default();
            let mut packages = python::imports(&code)
                .into_iter()
                .flat_map(|import| import.parts);
            packages.any(|package| CPYTHON_LIBRARIES.contains(&&*package))
        };
        (files.iter())
            .map(|file| digits.next() == Some(b'1') && !needs_cpython(file))
            .collect()
    }

    /// A file that cannot be read is left for the build to report.
    fn is_python2(&self, path: &Path) -> bool {
        let code = crate::base::text::read_lossy(path).unwrap_or_default();
        let allows = |code: &str| {
            self.manifest
                .languages
                .iter()
                .any(|allowed| allowed == code)
        };
        python2::by_shebang(&code).unwrap_or_else(|| {
            allows("python2") && !allows("python3")
                || self.manifest.version != Version::V2025 && python2::by_code(&code)
        })
    }
}
