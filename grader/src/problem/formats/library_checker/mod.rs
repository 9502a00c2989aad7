//! Reads a problem in a clone of Library Checker as one task.

mod info;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::reading::{MOST_TESTS, OUTPUT_LIMIT, Reading, inside, usable};
use super::recipe::{PackageTest, PackageTests, TestInput};
use crate::base::terms::{LimitSettings, MIB};
use crate::base::text::units::parse_time;
use crate::base::text::{self, printable_line, typed};
use crate::model::plan::Diagnostics;
use crate::model::plan::{
    Authority, Call, Case, Helper, InputValidator, Io, Outlet, Protocol, Solution, Source,
    Validation,
};
use crate::problem::cases::{self, Answers};
use crate::problem::config::{Comparing, Mode, Settings};
use crate::problem::facts::Problem;
use crate::problem::listing::{entries, name_of};
use crate::problem::markers::Format;
use crate::store::Key;
use info::{Info, SolutionLabel};

/// The judge has the same memory limit for every problem.
const MEMORY: u64 = 1024 * MIB;
const HASHES: &str = "hash.json";
const PARAMS: &str = "params.h";

struct ProblemReader<'a> {
    root: &'a Path,
    info: Info,
    reading: Reading<'a>,
    /// The flags by which the problem's programs find `params.h`, and the headers that all problems share.
    include_flags: Vec<String>,
}

pub fn read(root: &Path, reading: Reading, diagnostics: &mut Diagnostics) -> Result<Problem> {
    let info = Info::read(&root.join(Format::LibraryChecker.manifest()))?;
    let time = parse_time(&format!("{}s", info.timelimit))
        .map_err(|why| anyhow!("info.toml: `timelimit` is wrong: {why}"))?;
    let mut shared = root.ancestors().take(4).map(|folder| folder.join("common"));
    let folders = [params_folder(root, &info, reading)?].into_iter();
    let folders = folders.chain(shared.find(|folder| folder.is_dir()));
    let reader = ProblemReader {
        include_flags: folders
            .map(|folder| format!("-I{}", folder.display()))
            .collect(),
        root,
        info,
        reading,
    };

    let checkers = usable(reader.checker(diagnostics)).map(|found| Ok(vec![found?]));
    let settings = Settings {
        extra_time: Some(false),
        extra_memory: Some(false),
        io: Some(Io::Stdio),
        comparing: if checkers.is_none() {
            Comparing::by(Mode::Tokens)
        } else {
            Comparing::default()
        },
        checkers,
        ..Settings::of_limits(LimitSettings {
            time: Some(time),
            memory: Some(MEMORY),
            output: Some(OUTPUT_LIMIT),
            ..LimitSettings::default()
        })
    };
    let main = reader.main_name()?;
    let problem = Problem {
        name: name_of(root),
        stated: vec![settings.stated_by(Authority::Package, "")],
        solutions: reader.solutions(main.as_deref())?,
        validation: reader.validation()?,
        flags_for_graders: reader.include_flags.clone(),
        files: vec![root.join(HASHES)],
        ..Problem::default()
    };
    if reader.info.tests.is_empty() {
        let cases = reader.ready_cases(diagnostics)?;
        return Ok(Problem { cases, ..problem });
    }
    let mut solutions = problem.solutions.iter();
    let tests = PackageTests {
        main: (solutions.find(|solution| Some(&solution.name) == main.as_ref())).cloned(),
        ..reader.tests(diagnostics)?
    };
    tests.add_to(problem, reading)
}

/// The clone must not change, so params.h is written in the cache. Searching the folder that this
/// returns finds it both as `params.h` and as `../params.h`.
fn params_folder(root: &Path, info: &Info, reading: Reading) -> Result<PathBuf> {
    let (header, left) = (info.header()?, root.join(PARAMS));
    let defines = |text: &str| {
        let names = text.lines().filter_map(|line| line.rsplit_once(' '));
        Vec::from_iter(names.map(|(name, value)| {
            (
                name.to_owned(),
                value.parse::<f64>().map_err(|_| value.to_owned()),
            )
        }))
    };
    // A compiler would find a params.h in the clone before the one in the cache.
    ensure!(
        !left.is_file() || defines(&text::read_lossy(&left)?) == defines(&header),
        "{} was written for an earlier info.toml; delete it",
        typed(&left)
    );
    let place = reading.cache.place(Key::of((PARAMS, &header)))?;
    let folder = place.join("gen");
    (reading.cache).provide(&place, reading.cancel, &|| (), || {
        std::fs::create_dir(&folder)?;
        std::fs::write(folder.join(PARAMS), &header)?;
        Ok(std::fs::write(place.join(PARAMS), &header)?)
    })?;
    Ok(folder)
}

impl ProblemReader<'_> {
    fn tests(&self, diagnostics: &mut Diagnostics) -> Result<PackageTests> {
        let numbers = self.info.tests.iter().map(|generator| generator.number);
        let count = numbers.fold(0, usize::saturating_add);
        ensure!(
            (1..=MOST_TESTS).contains(&count),
            "info.toml has {count} tests, and may have 1 to {MOST_TESTS}"
        );
        let (mut tests, mut names) = (PackageTests::default(), HashSet::new());
        for generator in &self.info.tests {
            let program = self.file("gen", &generator.name)?;
            for index in 0..generator.number {
                let name = format!("{}_{index:02}", name_of(&program.with_extension("")));
                let shown = printable_line(&name);
                ensure!(
                    names.insert(name.clone()),
                    "info.toml has two tests {shown}"
                );
                let input = (self.input(&program, &name, index))
                    .with_context(|| format!("the test {shown} can be neither found nor made"))?;
                tests.all.push(PackageTest {
                    stem: name.clone(),
                    name,
                    input,
                    answer: None,
                    options: None,
                });
            }
        }

        let path = self.root.join(HASHES);
        if !path.exists() {
            diagnostics.note(format!(
                "there is no {HASHES}, so the tests are not checked"
            ));
            return Ok(tests);
        }
        tests.hashes = info::hashes(&path)?;
        let files = HashSet::<_>::from_iter(tests.all.iter().flat_map(PackageTest::file_names));
        let unlisted = files
            .iter()
            .filter(|file| !tests.hashes.contains_key(*file));
        let unmade = tests.hashes.keys().filter(|file| !files.contains(*file));
        if let Some(odd) = unlisted.chain(unmade).min() {
            let odd = printable_line(odd);
            bail!(
                "{} and info.toml list other tests: only one has {odd}",
                typed(&path)
            );
        }
        Ok(tests)
    }

    fn input(&self, generator: &Path, name: &str, index: usize) -> Result<TestInput> {
        if generator
            .extension()
            .is_some_and(|extension| extension == "in")
        {
            let path = generator.with_file_name(format!("{name}.in"));
            return existing(path).map(TestInput::Shipped);
        }
        let call = Call {
            flags: self.flags(generator),
            fed_by: None,
            source: Source::File(existing(generator.to_owned())?),
            args: vec![index.to_string()],
        };
        Ok(TestInput::Generated(call.into(), Outlet::Stdout))
    }

    /// Where info.toml lists no generator, the tests are the files in `in/` and `out/`.
    fn ready_cases(&self, diagnostics: &mut Diagnostics) -> Result<Vec<Case>> {
        let cases = cases::find_in_halves(self.root, Answers::Required, diagnostics)?;
        ensure!(
            !cases.is_empty(),
            "its tests can be neither found nor made: info.toml has no [[tests]], and in/ holds none"
        );
        Ok(cases)
    }

    fn checker(&self, diagnostics: &mut Diagnostics) -> Result<Option<Helper>> {
        let named = self.info.checker.as_deref();
        let path = self.file("", named.unwrap_or("checker.cpp"))?;
        if named.is_none() && !path.exists() {
            diagnostics
                .note("there is no checker.cpp, so outputs are compared by tokens".to_owned());
            return Ok(None);
        }
        Ok(Some(Helper {
            flags: self.flags(&path),
            source: Source::File(existing(path)?),
            protocol: Protocol::Testlib,
            limits: LimitSettings::default(),
            max_points: Some(1.0),
        }))
    }

    fn validation(&self) -> Result<Validation> {
        let path = self.file("", self.info.verifier.as_deref().unwrap_or("verifier.cpp"))?;
        let validator = path.is_file().then(|| InputValidator {
            flags: self.flags(&path),
            source: Source::File(path),
            protocol: Protocol::Testlib,
        });
        Ok(Validation {
            validators: Vec::from_iter(validator),
            ..Validation::default()
        })
    }

    fn main_name(&self) -> Result<Option<String>> {
        let is_main = |path: &Path| {
            path.file_stem().is_some_and(|stem| stem == "correct")
                && self.reading.languages.of_file(path).is_some()
        };
        let files = entries(&self.root.join("sol"))?.into_iter();
        let names = files
            .filter(|(_, path)| is_main(path))
            .map(|(name, _)| name);
        Ok(names.min_by_key(|name| (name != "correct.cpp", name.clone())))
    }

    fn solutions(&self, main: Option<&str>) -> Result<Vec<Solution>> {
        let (main, mut names) = (
            main.map(|name| SolutionLabel::accepted(name.into())),
            HashSet::new(),
        );
        let labels = main.iter().chain(&self.info.solutions);
        let solution = |label: &SolutionLabel| {
            let path = self.file("sol", &label.name)?;
            let grader = self.root.join("grader/grader.cpp");
            Ok(Solution {
                expectation: label.expectation(),
                flags: self.flags(&path),
                link: Vec::from_iter(label.function.then(|| existing(grader)).transpose()?),
                ..Solution::new(label.name.clone(), Source::File(path))
            })
        };
        (labels
            .filter(|label| names.insert(&label.name))
            .map(solution))
        .collect()
    }

    /// The flags with which the problem's own script builds a program.
    fn flags(&self, source: &Path) -> Vec<String> {
        let standard = match source.extension().and_then(|extension| extension.to_str()) {
            Some("cpp") => "-std=c++17",
            Some("c") => "-std=gnu17",
            _ => return Vec::new(),
        };
        [&[standard.to_owned()], &self.include_flags[..]].concat()
    }

    fn file(&self, folder: &str, name: &str) -> Result<PathBuf> {
        inside(&self.root.join(folder), name).context("info.toml")
    }
}

fn existing(path: PathBuf) -> Result<PathBuf> {
    let shown = printable_line(typed(&path));
    ensure!(path.is_file(), "there is no file {shown}");
    Ok(path)
}
