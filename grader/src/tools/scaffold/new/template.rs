//! Chooses the text that a new solution starts from.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use walkdir::WalkDir;

use crate::base::text;
use crate::model::language::Language;
use crate::problem::cases::list;
use crate::problem::config::Config;
use crate::tools::scaffold::check_name;

const FOLDER: &str = "templates";

pub struct BuiltIn {
    language: &'static str,
    tool: &'static str,
    /// The first extension is the usual one.
    extensions: &'static [&'static str],
    text: &'static str,
}

const BUILT_IN: [BuiltIn; 11] = [
    BuiltIn {
        language: "rust",
        tool: "cargo",
        extensions: &["rs"],
        text: include_str!("../templates/rust.template"),
    },
    BuiltIn {
        language: "cpp",
        tool: "g++",
        extensions: &["cpp", "cc", "cxx"],
        text: include_str!("../templates/cpp.template"),
    },
    BuiltIn {
        language: "c",
        tool: "gcc",
        extensions: &["c"],
        text: include_str!("../templates/c.template"),
    },
    BuiltIn {
        language: "java",
        tool: "javac",
        extensions: &["java"],
        text: include_str!("../templates/java.template"),
    },
    BuiltIn {
        language: "python",
        tool: "python3",
        extensions: &["py"],
        text: include_str!("../templates/python.template"),
    },
    BuiltIn {
        language: "pypy",
        tool: "pypy3",
        extensions: &["pypy"],
        text: include_str!("../templates/python.template"),
    },
    BuiltIn {
        language: "go",
        tool: "go",
        extensions: &["go"],
        text: include_str!("../templates/go.template"),
    },
    BuiltIn {
        language: "kotlin",
        tool: "kotlinc",
        extensions: &["kt"],
        text: include_str!("../templates/kotlin.template"),
    },
    BuiltIn {
        language: "csharp",
        tool: "mcs",
        extensions: &["cs"],
        text: include_str!("../templates/csharp.template"),
    },
    BuiltIn {
        language: "javascript",
        tool: "node",
        extensions: &["js"],
        text: include_str!("../templates/javascript.template"),
    },
    BuiltIn {
        language: "pascal",
        tool: "fpc",
        extensions: &["pas"],
        text: include_str!("../templates/pascal.template"),
    },
];

pub fn built_in(extension: &str) -> Option<&'static BuiltIn> {
    (BUILT_IN.iter()).find(|template| template.extensions.contains(&extension))
}

/// The text that a new source starts from.
pub struct Template {
    pub language: String,
    pub extension: String,
    /// The template's path, if it is in the user's own folder of templates.
    pub users_file: Option<PathBuf>,
    text: String,
}

impl Template {
    /// `language` is a name and an extension. If it is absent, the languages that the task and the
    /// project use decide.
    pub fn for_task(
        root: &Path,
        config: &Config,
        task: &str,
        language: Option<(&str, &str)>,
    ) -> Result<Self> {
        check_name("task", task)?;
        let solutions = root.join("solutions");
        let language = language
            .or_else(|| most_used_language(&solutions.join(task), usize::MAX))
            .or_else(|| most_used_language(&solutions, usize::MAX))
            .or_else(|| templated_language(root, config))
            .unwrap_or_else(|| installed_language());
        Self::find(root, config, language)
    }

    pub fn for_contest(root: &Path, config: &Config, language: Option<&Language>) -> Result<Self> {
        let language = (language.map(|language| (&*language.name, &*language.extensions[0])))
            .or_else(|| templated_language(root, config))
            .or_else(|| most_used_language(root, 1))
            .unwrap_or(("cpp", "cpp"));
        Self::find(root, config, language)
    }

    pub fn fill(&self, task: &str, variant: &str) -> String {
        (self.text.replace("{{task}}", task)).replace("{{variant}}", variant)
    }

    /// The project's template for the language, or else the user's, or else the built-in one.
    fn find(root: &Path, config: &Config, (language, extension): (&str, &str)) -> Result<Self> {
        check_name("file extension", extension)?;
        let name = format!("{language}.{extension}");
        let template = |text, users_file| Self {
            language: language.to_owned(),
            extension: extension.to_owned(),
            users_file,
            text,
        };
        for folder in folders(root, config) {
            let named = folder.join(&name);
            let path = match &files_with_extension(&folder, extension)[..] {
                _ if named.exists() => named,
                [] => continue,
                [only] => only.clone(),
                several => bail!(
                    "more than one template fits: {}; rename the one to use to {}",
                    list(several),
                    named.strip_prefix(root).unwrap_or(&named).display()
                ),
            };
            let text = text::read(&path)?;
            return Ok(template(
                text,
                (folder != root.join(FOLDER)).then_some(path),
            ));
        }
        match built_in(extension) {
            Some(built_in) => Ok(template(built_in.text.to_owned(), None)),
            None => bail!("there is no template for {language}; write one in {FOLDER}/{name}"),
        }
    }
}

/// The project's folder of templates, and then the user's.
fn folders(root: &Path, config: &Config) -> Vec<PathBuf> {
    let homes = [root].into_iter().chain(config.user_folder.as_deref());
    homes.map(|home| home.join(FOLDER)).collect()
}

/// Whoever has written a template means to use its language. Of several, C++ is the likeliest.
fn templated_language<'a>(root: &Path, config: &'a Config) -> Option<(&'a str, &'a str)> {
    folders(root, config).iter().find_map(|folder| {
        let extensions = (config.languages.all().iter()).flat_map(|language| &language.extensions);
        let written =
            extensions.filter(|extension| !files_with_extension(folder, extension).is_empty());
        let languages = written.filter_map(|extension| {
            Some((
                &*config.languages.with_extension(extension)?.name,
                &**extension,
            ))
        });
        languages.min_by_key(|&(name, _)| name != "cpp")
    })
}

/// The visible files directly in `dir`, in order; none if it is missing.
pub fn files_with_extension(dir: &Path, extension: &str) -> Vec<PathBuf> {
    let walk = WalkDir::new(dir).min_depth(1).max_depth(1);
    (walk.sort_by_file_name().into_iter().flatten())
        .filter(|entry| !entry.is_hidden())
        .map(|entry| entry.into_path())
        .filter(|path| path.extension().is_some_and(|found| found == extension))
        .collect()
}

/// The name and extension of the built-in language with the most files up to `depth` below `dir`.
fn most_used_language(dir: &Path, depth: usize) -> Option<(&'static str, &'static str)> {
    let used: Vec<&str> = (WalkDir::new(dir).max_depth(depth).into_iter())
        .filter_entry(|entry| !entry.is_hidden() && entry.file_name() != "target")
        .flatten()
        .filter_map(|entry| Some(built_in(entry.path().extension()?.to_str()?)?.language))
        .collect();
    let count = |template: &&BuiltIn| used.iter().filter(|&&l| l == template.language).count();
    // Reversed, so that a tie goes to the earlier row.
    let best = BUILT_IN.iter().rev().max_by_key(count)?;
    (!used.is_empty()).then_some((best.language, best.extensions[0]))
}

/// The name and extension of the first built-in language that is installed, or else of Rust.
fn installed_language() -> (&'static str, &'static str) {
    let installed = BUILT_IN
        .iter()
        .find(|built_in| which::which(built_in.tool).is_ok());
    let first = installed.unwrap_or(&BUILT_IN[0]);
    (first.language, first.extensions[0])
}
