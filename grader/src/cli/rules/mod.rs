//! The flags that say by which rules a solution is judged, as a task's table otherwise would.

mod contest_tools;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;

use crate::base::terms::{Goal, LimitSettings};
use crate::base::text::{RealPath, shell_words};
use crate::model::language::Languages;
use crate::model::plan::{Helper, Protocol, Source, parse_file_name, parse_whole_file_name};
use crate::problem::config::{
    Comparing, CompilerFlags, Links, Mode, Preset, Settings, Tolerance, parse_amount,
};
use contest_tools::{ContestTools, prints_a_score};

const COMPILING: &str = "Compiling C and C++";

#[derive(Args, Default)]
#[command(next_help_heading = "Rules")]
#[command(group = clap::ArgGroup::new("helper").multiple(true))]
pub struct Rules {
    /// The usual rules of usaco, codeforces, atcoder, cses or kattis
    #[arg(long, value_name = "JUDGE", hide_possible_values = true)]
    pub preset: Option<Preset>,
    /// Compare outputs as exact, usaco, lines or tokens
    #[arg(
        long,
        value_name = "MODE",
        hide_possible_values = true,
        conflicts_with = "helper"
    )]
    compare: Option<Mode>,
    /// The absolute or relative error allowed in numbers
    #[arg(long, value_name = "E", value_parser = parse_amount, conflicts_with = "helper")]
    tolerance: Option<f64>,
    /// Take `Yes` for `YES`
    #[arg(long, conflicts_with = "helper")]
    ignore_case: bool,
    /// Several answers may be right: show each output, and do not judge it
    #[arg(long, conflicts_with_all = ["checker", "compare", "tolerance", "ignore_case"])]
    any_answer: bool,
    /// The source of a program that judges each output
    #[arg(long, value_name = "FILE", group = "helper")]
    checker: Option<PathBuf>,
    /// The source of a program that talks to the solution
    #[arg(long, value_name = "FILE", group = "helper")]
    interactor: Option<PathBuf>,
    /// How those two are called: testlib, kattis, cms or ahc [default: testlib]
    #[arg(long, value_name = "P", hide_possible_values = true)]
    protocol: Option<Protocol>,
    /// Count their points as a score to make as large or as small as can be
    #[arg(long, value_name = "max|min", hide_possible_values = true)]
    score: Option<Goal>,
    /// The solution's files are NAME.in and NAME.out
    #[arg(long, value_name = "NAME", value_parser = parse_file_name)]
    file: Option<String>,
    /// The solution reads this file, such as input.txt
    #[arg(long, value_name = "NAME", value_parser = parse_whole_file_name, conflicts_with = "interactor")]
    input_file: Option<String>,
    /// The solution writes this file, such as output.txt
    #[arg(long, value_name = "NAME", value_parser = parse_whole_file_name, conflicts_with = "interactor")]
    output_file: Option<String>,
    /// Put this file or folder where the solution runs; may be repeated
    #[arg(long, value_name = "PATH")]
    data: Vec<PathBuf>,
    /// Build the solution with this grader or header; may be repeated
    #[arg(long, value_name = "FILE")]
    link: Vec<PathBuf>,
    /// Look for headers here too
    #[arg(short = 'I', value_name = "DIR", help_heading = COMPILING)]
    include: Vec<PathBuf>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]", value_parser = clap::builder::NonEmptyStringValueParser::new(), help_heading = COMPILING)]
    define: Vec<String>,
    /// The standard, such as c++17 or c11
    #[arg(long, value_name = "STD", value_parser = parse_standard, help_heading = COMPILING)]
    std: Option<String>,
    /// More flags for the compiler, such as "-O3 -march=native"
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true, help_heading = COMPILING)]
    flags: Vec<String>,
}

impl Rules {
    /// The paths in the flags start at the current folder, and come out absolute.
    pub fn settings(&self, limits: LimitSettings, languages: &Languages) -> Result<Settings> {
        let comparing = Comparing {
            mode: self.compare,
            tolerance: self.tolerance.map(Tolerance::either),
            ignore_case: self.ignore_case.then_some(true),
        };
        let other = self.tolerance.map_or("--ignore-case", |_| "--tolerance");
        ensure!(!comparing.is_at_odds(), "{other} needs `--compare tokens`");
        let helper = |flag, path: &Option<PathBuf>| {
            (path
                .as_deref()
                .map(|path| self.helper(flag, path, languages)))
            .transpose()
        };
        let (checker, interactor) = match self.takes_contest_tools() {
            true => ContestTools::find().map(|tools| (tools.scorer, tools.tester))?,
            false => (self.checker.clone(), self.interactor.clone()),
        };
        ensure!(
            self.protocol.is_none() || checker.is_some() || interactor.is_some(),
            "--protocol needs --checker or --interactor"
        );
        Ok(Settings {
            limits,
            goal: self.score,
            file: self.file.clone(),
            input_file: self.input_file.clone(),
            output_file: self.output_file.clone(),
            comparing,
            any_answer: self.any_answer.then_some(true),
            checkers: helper("--checker", &checker)?.map(|checker| Ok(vec![checker])),
            interactor: helper("--interactor", &interactor)?.map(Ok),
            data: self
                .data
                .iter()
                .map(|path| data(path))
                .collect::<Result<_>>()?,
            flags: self.compiler_flags()?,
            link: self.links(languages)?,
            ..Settings::default()
        })
    }

    /// The cases that come with the flags, for when `--cases` names none.
    pub fn cases(&self) -> Result<Option<PathBuf>> {
        (self.takes_contest_tools().then(ContestTools::inputs)).transpose()
    }

    fn takes_contest_tools(&self) -> bool {
        self.protocol == Some(Protocol::Ahc) && self.checker.is_none() && self.interactor.is_none()
    }

    fn helper(&self, flag: &str, path: &Path, languages: &Languages) -> Result<Helper> {
        let usual = || match self.score.is_some() && prints_a_score(path) {
            true => Protocol::Ahc,
            false => Protocol::Testlib,
        };
        Ok(Helper {
            source: source_file(flag, path, languages)?,
            flags: Vec::new(),
            protocol: self.protocol.unwrap_or_else(usual),
            limits: LimitSettings::default(),
            max_points: Some(1.0),
        })
    }

    fn links(&self, languages: &Languages) -> Result<Links> {
        let file = |path: &PathBuf| {
            let is_file = existing("--link", path)?.is_file();
            ensure!(is_file, "--link: {} is not a file", path.display());
            Ok(std::path::absolute(path)?)
        };
        let files = self.link.iter().map(file).collect::<Result<_>>()?;
        Links::by_extension(files, languages).map_err(|why| anyhow!("--link: {why}"))
    }

    fn compiler_flags(&self) -> Result<CompilerFlags> {
        let mut words = Vec::new();
        for folder in &self.include {
            // A shell leaves the `~` of `-I~/lib` as it is.
            let typed = folder.to_str().filter(|_| !folder.exists());
            let folder = typed.map_or(folder.clone(), |path| {
                crate::base::text::as_typed(path, Path::new(""))
            });
            words.push(format!("-I{}", existing("-I", &folder)?.display()));
        }
        words.extend(self.define.iter().map(|name| format!("-D{name}")));
        words.extend(self.std.iter().map(|standard| format!("-std={standard}")));
        for line in &self.flags {
            words.extend(
                shell_words(line)
                    .with_context(|| format!("--flags: `{line}` has an open quote"))?,
            );
        }
        Ok(CompilerFlags::for_c_and_cpp(words))
    }
}

pub fn source_file(flag: &str, path: &Path, languages: &Languages) -> Result<Source> {
    let (file, shown) = (existing(flag, path)?, path.display());
    ensure!(
        file.is_file() && languages.of_file(&file).is_some(),
        "{flag}: {shown} is not a source file in a known language"
    );
    Ok(Source::File(file))
}

fn existing(flag: &str, path: &Path) -> Result<PathBuf> {
    (path.real_path()).with_context(|| format!("{flag}: cannot find {}", path.display()))
}

/// A link keeps its own name, which is the one that the solution opens.
fn data(path: &Path) -> Result<PathBuf> {
    let (real, shown) = (existing("--data", path)?, path.display());
    ensure!(
        real.is_file() || real.is_dir(),
        "--data: {shown} is not a regular file or a folder"
    );
    ensure!(
        path.file_name().is_some(),
        "--data: give {shown} by the name that the solution opens"
    );
    Ok(std::path::absolute(path)?)
}

/// A bare year names a standard of C++.
fn parse_standard(text: &str) -> Result<String, String> {
    let text = text.to_lowercase();
    let year = text.trim_start_matches(|c: char| !c.is_ascii_digit());
    let is_year = year.len() == 2 && year.chars().all(|c| c.is_ascii_alphanumeric());
    match &text[..text.len() - year.len()] {
        "" if is_year => Ok(format!("c++{year}")),
        "c" | "gnu" | "c++" | "gnu++" if is_year => Ok(text),
        _ => Err("expected a standard of C or C++, such as c++17, gnu++20 or c11".to_owned()),
    }
}

#[cfg(test)]
mod tests;
