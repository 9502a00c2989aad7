//! Programs: a file or a folder, its language, and the files that are built with it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::files;
use super::problem::{Problem, Version};
use crate::plan::{Bundle, Source};

/// The format's language codes with their extensions, where a code is not its only extension.
/// Any other extension that the grader knows is its own code.
const EXTENSIONS: [(&str, &[&str]); 16] = [
    ("cpp", &["cpp", "cc", "cxx", "c++", "C"]),
    ("python3", &["py", "py3"]),
    ("python2", &["py2"]),
    ("rust", &["rs"]),
    ("csharp", &["cs"]),
    ("fsharp", &["fs"]),
    ("haskell", &["hs"]),
    ("javascript", &["js"]),
    ("julia", &["jl"]),
    ("kotlin", &["kt"]),
    ("objectivec", &["m"]),
    ("ocaml", &["ml"]),
    ("pascal", &["pas"]),
    ("prolog", &["pl"]),
    ("ruby", &["rb"]),
    ("typescript", &["ts"]),
];

/// Each file's place in the program's folder, and where it comes from.
type Files = BTreeMap<PathBuf, PathBuf>;

pub struct Programs<'a> {
    pub problem: &'a Problem,
    pub knows_language: &'a dyn Fn(&str) -> bool,
}

/// What submissions.yaml may say about a program.
#[derive(Default)]
pub struct Declared {
    pub language: Option<String>,
    pub entry: Option<String>,
}

impl Programs<'_> {
    /// The source, and why it cannot be judged, if so.
    pub fn submission(&self, path: &Path, declared: Declared) -> Result<(Source, Option<String>)> {
        let mut files = own_files(path)?;
        let detected = self.detect(&files);
        let Some(code) = declared.language.as_ref().or(detected.as_ref()) else {
            let cause = "its language is not known".into();
            return Ok((Source::File(path.into()), Some(cause)));
        };
        let allowed = &self.problem.languages;
        let skip = if !allowed.is_empty() && !allowed.contains(code) {
            Some(format!("problem.yaml does not allow the language {code}"))
        } else {
            self.lack(code)
        };

        let sole_file = path.is_file().then(|| files::name_of(path));
        let mut plain = declared.entry.is_none() && Some(code) == detected.as_ref();
        for folder in ["default", code] {
            let included = files::below(&self.problem.dir.join("include").join(folder))?;
            plain &= included.is_empty();
            files.extend(included);
        }
        let entry = declared.entry.or_else(|| entry(code, &files, sole_file));
        Ok((self.source(path, files, plain, Some(code), entry), skip))
    }

    /// `None` for what is not a program, such as a README.
    pub fn validator(&self, path: &Path) -> Result<Option<Source>> {
        let files = own_files(path)?;
        if ["build", "run"]
            .iter()
            .any(|script| path.join(script).is_file())
        {
            return Ok(Some(self.source(path, files, false, None, None)));
        }
        let lack = match self.detect(&files) {
            None if path.is_file() || files.is_empty() => return Ok(None),
            None => "its language is not known".into(),
            Some(code) => match self.lack(&code) {
                Some(lack) => lack,
                None => {
                    let entry = entry(&code, &files, None);
                    return Ok(Some(self.source(path, files, true, Some(&code), entry)));
                }
            },
        };
        bail!(
            "cannot build the output validator {}: {lack}",
            path.display()
        )
    }

    /// A lone file stands for itself if it is `plain`: nothing is added to it or said about it.
    fn source(
        &self,
        path: &Path,
        files: Files,
        plain: bool,
        code: Option<&str>,
        entry: Option<String>,
    ) -> Source {
        let constants = self.problem.constants.clone();
        let known = (self.knows_language)(extension(path));
        if plain && known && path.is_file() && constants.is_empty() {
            return Source::File(path.into());
        }
        let language = code.and_then(|code| match code {
            "c" | "cpp" | "java" | "rust" => Some(code.into()),
            "python3" => Some("python".into()),
            _ => None,
        });
        Source::Bundle(Bundle {
            is_alone: false,
            origin: path.into(),
            files: files.into_iter().collect(),
            language,
            entry,
            constants,
        })
    }

    /// The code of the language that most of the files are in.
    fn detect(&self, files: &Files) -> Option<String> {
        let mut counts = BTreeMap::<_, usize>::new();
        for path in files.values() {
            let extension = extension(path);
            let code = match EXTENSIONS.iter().find(|(_, all)| all.contains(&extension)) {
                _ if extension == "py" && is_python2(path, self.problem.version) => {
                    return Some("python2".into());
                }
                Some(&(code, _)) => code,
                None if (self.knows_language)(extension) => extension,
                None => continue,
            };
            *counts.entry(code).or_default() += 1;
        }
        let most = counts.into_iter().max_by_key(|&(_, count)| count);
        most.map(|(code, _)| code.into())
    }

    /// Why the grader cannot build this language, if it cannot.
    fn lack(&self, code: &str) -> Option<String> {
        let row = EXTENSIONS.iter().find(|&&(name, _)| name == code);
        let known = (self.knows_language)(row.map_or(code, |(_, extensions)| extensions[0]));
        (!known || code == "python2").then(|| format!("the language {code} is not supported"))
    }
}

fn own_files(path: &Path) -> Result<Files> {
    if path.is_dir() {
        return Ok(files::below(path)?.into_iter().collect());
    }
    Ok(Files::from([(files::name_of(path).into(), path.into())]))
}

/// The format's default entry point, which may be an included driver, or else the lone file.
fn entry(code: &str, files: &Files, sole_file: Option<String>) -> Option<String> {
    let has = |name: &&str| files.contains_key(Path::new(name));
    match code {
        "python3" => (["__main__.py", "main.py"].into_iter().find(has))
            .map(Into::into)
            .or(sole_file),
        "java" if has(&"Main.java") => Some("Main".into()),
        _ => None,
    }
}

fn extension(path: &Path) -> &str {
    let extension = path.extension().and_then(|extension| extension.to_str());
    extension.unwrap_or_default()
}

/// Old packages date from when a bare `.py` meant Python 2, so there the code itself must tell.
/// A file that cannot be read is left for the build to report.
fn is_python2(path: &Path, version: Version) -> bool {
    let code = crate::text::read(path).unwrap_or_default();
    let shebang = code.lines().next().filter(|line| line.starts_with("#!"));
    let asks_for = |name| shebang.is_some_and(|line| line.contains(name));
    let is_print_statement = |line: &str| {
        let rest = line.trim_start().strip_prefix("print ");
        rest.is_some_and(|rest| !rest.trim_start().starts_with(['(', '=']))
    };
    // A program that runs in both versions defines the names, or tests for them.
    let needs = |name: &str| {
        let mut uses = code.split(name).skip(1).peekable();
        uses.peek().is_some() && uses.all(|rest| rest.starts_with('('))
    };
    // A docstring may well have a line that starts with "print the".
    let statements = || {
        let outside = code.split("\"\"\"").step_by(2);
        outside
            .flat_map(|part| part.split("'''").step_by(2))
            .flat_map(str::lines)
    };
    let looks_old =
        || statements().any(is_print_statement) || needs("raw_input") || needs("xrange");
    asks_for("python2") || version == Version::Legacy && !asks_for("python3") && looks_old()
}
