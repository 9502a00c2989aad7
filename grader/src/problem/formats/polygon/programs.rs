//! The sources that problem.xml names, and how each is built. Its `.exe` files are never run.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use crate::base::terms::LimitSettings;
use crate::base::text;
use crate::model::language::{Family, Languages};
use crate::model::plan::{Bundle, Call, Helper, InputValidator, Protocol, Source, Validation};
use crate::problem::config::Links;
use crate::problem::formats::reading::inside;
use crate::problem::listing::name_of;
use crate::problem::xml::Element;

/// Resources with these extensions serve only to typeset the statement.
const STATEMENT_RESOURCES: [&str; 4] = ["sty", "tex", "ftl", "css"];
const LONGEST_PIPELINE: usize = 16;

pub struct NamedSources<'a> {
    pub root: &'a Path,
    pub problem: &'a Element,
    pub languages: &'a Languages,
    pub resources: Vec<PathBuf>,
    /// The resources that solutions are built with.
    pub links: Links,
    /// The generators, by the name that a test's command uses.
    generators: HashMap<String, &'a Element>,
}

pub struct NamedSource {
    pub source: Source,
    pub flags: Vec<String>,
    /// Why the file cannot be built, if it cannot.
    pub lack: Option<String>,
}

impl<'a> NamedSources<'a> {
    pub fn new(root: &'a Path, problem: &'a Element, languages: &'a Languages) -> Result<Self> {
        let (mut resources, mut graders) = (Vec::new(), Vec::new());
        for file in problem.all("files/resources/file") {
            let path = path_of(root, file)?;
            let extension = path.extension().unwrap_or_default();
            let assets = file.all("assets/asset");
            if (assets.iter()).any(|asset| asset.attribute("name") == Some("solution")) {
                ensure!(path.is_file(), missing(file));
                graders.push(path);
            } else if path.is_file() && STATEMENT_RESOURCES.iter().all(|known| extension != *known)
            {
                resources.push(path);
            }
        }
        let mut generators = HashMap::new();
        for source in problem.all("files/executables/executable/source") {
            let path = path_of(root, source)?;
            generators.insert(name_of(&path.with_extension("")), source);
            generators.insert(name_of(&path), source);
        }
        // A solution in a language that cannot be linked is built without its grader, and fails aloud.
        graders.retain(|grader| Links::by_extension(vec![grader.clone()], languages).is_ok());
        Ok(Self {
            root,
            problem,
            languages,
            resources,
            links: Links::by_extension(graders, languages).map_err(anyhow::Error::msg)?,
            generators,
        })
    }

    /// The checker or the interactor.
    pub fn helper(&self, kind: &str) -> Result<Option<Helper>> {
        let Some(asset) = self.problem.find(&format!("assets/{kind}")) else {
            return Ok(None);
        };
        ensure!(
            asset.attribute("type").is_none_or(|kind| kind == "testlib"),
            asset.error("is not of the type `testlib`, the only one that is supported")
        );
        let source = asset.require("source")?;
        let exists = |file: &&Element| path_of(self.root, file).is_ok_and(|path| path.is_file());
        let found = [source].into_iter().chain(asset.find("copy")).find(exists);
        let NamedSource { source, flags, .. } = self.tool(found.unwrap_or(source))?;
        Ok(Some(Helper {
            source,
            flags,
            protocol: Protocol::Testlib,
            limits: LimitSettings::default(),
            max_points: None,
        }))
    }

    /// A validator that cannot be found is an error only under `--validate`.
    pub fn validation(&self) -> Validation {
        let mut validation = Validation::default();
        let paths = [
            "assets/validators/validator/source",
            "assets/validator/source",
        ];
        for source in paths.iter().flat_map(|path| self.problem.all(path)) {
            match self.tool(source) {
                Ok(NamedSource { source, flags, .. }) => {
                    validation.validators.push(InputValidator {
                        source,
                        flags,
                        protocol: Protocol::Testlib,
                    })
                }
                Err(error) => validation.defect = Some(error.to_string()),
            }
        }
        validation
    }

    /// The error says why a test's command cannot be run.
    pub fn call(&self, command: &str) -> Result<Call> {
        // A bar inside a word, as in the pattern `a|b`, is an argument's own.
        let words = quoted_words(command);
        let stages = Vec::from_iter(
            words
                .split(|word| *word == "|")
                .map(|stage| stage.join(" ")),
        );
        ensure!(
            stages.len() <= LONGEST_PIPELINE,
            "its command has more than the limit of {LONGEST_PIPELINE} generators"
        );
        let first = self.stage(&stages[0], None);
        (stages[1..].iter()).try_fold(first?, |earlier, stage| self.stage(stage, Some(earlier)))
    }

    fn stage(&self, command: &str, fed_by: Option<Call>) -> Result<Call> {
        let mut args = words(command).into_iter();
        let name = args.next().unwrap_or_default();
        let Some(generator) = self.generators.get(&name) else {
            bail!("the package has no generator `{name}`");
        };
        let program = self.tool(generator)?;
        ensure!(program.lack.is_none(), program.lack.unwrap_or_default());
        Ok(Call {
            source: program.source,
            flags: program.flags,
            args: args.collect(),
            fed_by: fed_by.map(Box::new),
        })
    }

    /// Whether the checker takes `--testset` and `--group`. An older testlib would take the first for
    /// the name of its report.
    pub fn checker_takes_group(&self) -> bool {
        let signs = [
            "\"--group\"",
            "\"--testset\"",
            "checker.group(",
            "checker.testset(",
        ];
        let says = |path: &Path, signs: &[&str]| {
            text::read_lossy(path).is_ok_and(|code| signs.iter().any(|sign| code.contains(sign)))
        };
        let Ok(Some(checker)) = self.helper("checker") else {
            return false;
        };
        let testlib = self.root.join("files/testlib.h");
        match testlib.is_file() && says(checker.source.path(), &["testlib.h"]) {
            true => says(&testlib, &["checker.setGroup("]),
            false => says(checker.source.path(), &signs),
        }
    }

    pub fn program(&self, element: &Element) -> Result<NamedSource> {
        let path = path_of(self.root, element)?;
        let (kind, name) = (element.attribute("type").unwrap_or(""), name_of(&path));
        let row = match kind {
            _ if kind.contains("pypy3") && self.is_installed("pypy") => Some("pypy"),
            _ if kind == "python.2" || kind.contains("pypy2") => Some("python2"),
            _ => None,
        };
        let is_known = row.map_or(self.languages.of_file(&path), |row| {
            self.languages.named(row)
        });
        let lack = (is_known.is_none() && path.is_file())
            .then(|| format!("the language of {name}, {kind}, is not supported"));
        let source = match row {
            Some(row) => Source::Bundle(Bundle {
                files: vec![(name.into(), path.clone())],
                origin: path,
                language: Some(row.to_owned()),
                ..Bundle::default()
            }),
            None => Source::File(path),
        };
        let flags = Vec::from_iter(standard(kind).map(|year| format!("-std=gnu++{year}")));
        Ok(NamedSource {
            source,
            flags,
            lack,
        })
    }

    /// Polygon builds each program with the resources beside it.
    pub fn include_flag(&self) -> String {
        format!("-I{}", self.root.join("files").display())
    }

    pub fn is_c_or_cpp(&self, path: &Path) -> bool {
        let language = self.languages.of_file(path);
        language.is_some_and(|language| language.family() == Some(Family::C))
    }

    fn tool(&self, element: &Element) -> Result<NamedSource> {
        let mut program = self.program(element)?;
        let path = program.source.path();
        ensure!(path.is_file(), missing(element));
        if self.is_c_or_cpp(path) && path.parent() != Some(&self.root.join("files")) {
            program.flags.push(self.include_flag());
        }
        Ok(program)
    }

    fn is_installed(&self, language: &str) -> bool {
        (self.languages.named(language))
            .is_some_and(|language| which::which(&language.tool).is_ok())
    }
}

fn path_of(root: &Path, element: &Element) -> Result<PathBuf> {
    inside(root, element.required_attribute("path")?)
        .map_err(|error| element.error(format!("is wrong: {error}")))
}

fn missing(element: &Element) -> anyhow::Error {
    let path = element.attribute("path").unwrap_or_default();
    element.error(format!("names {path}, which the package lacks"))
}

/// The year of C++ in a type such as `cpp.gcc11-64-winlibs-g++20`. A type without a year is old.
fn standard(kind: &str) -> Option<&str> {
    let compiler = kind.strip_prefix("cpp.")?;
    let year = compiler.rsplit_once("++").map_or("", |(_, year)| year);
    Some(match year {
        _ if year.len() == 2 && year.bytes().all(|byte| byte.is_ascii_digit()) => year,
        _ if compiler == "ms2017" => "17",
        _ => "11",
    })
}

/// No shell reads a command, so only double quotes mean anything.
fn quoted_words(command: &str) -> Vec<&str> {
    let mut is_quoted = false;
    let parts = command.split(|character: char| {
        is_quoted ^= character == '"';
        character.is_whitespace() && !is_quoted
    });
    parts.collect()
}

fn words(command: &str) -> Vec<String> {
    let words = quoted_words(command).into_iter();
    let words = words.filter(|word| !word.is_empty());
    words.map(|word| word.replace('"', "")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_type_gives_its_standard() {
        for (kind, year) in [
            ("cpp.g++17", Some("17")),
            ("cpp.gcc14-64-msys2-g++23", Some("23")),
            ("cpp.g++", Some("11")),
            ("cpp.ms2017", Some("17")),
            ("c.gcc", None),
        ] {
            assert_eq!(standard(kind), year, "{kind}");
        }
    }

    #[test]
    fn a_command_is_split_at_blanks_outside_double_quotes() {
        assert_eq!(
            words(r#"gen  -s="a b" '#' \d "" *"#),
            ["gen", "-s=a b", "'#'", r"\d", "", "*"]
        );
    }
}
