//! Reads a Polygon package, standard or full, as one task.

mod groups;
mod programs;
mod solutions;
mod testset;

use std::path::Path;

use anyhow::{Result, ensure};

use super::reading::{OUTPUT_LIMIT, Reading, usable};
use super::recipe::PackageTests;
use crate::base::terms::LimitSettings;
use crate::base::text::printable_line;
use crate::base::text::units::{parse_size, parse_time};
use crate::model::plan::Diagnostics;
use crate::model::plan::{Authority, Io, parse_whole_file_name};
use crate::problem::config::{Comparing, Mode, Settings};
use crate::problem::facts::Problem;
use crate::problem::listing::name_of;
use crate::problem::markers::Format;
use crate::problem::xml::Element;
use programs::NamedSources;

pub fn read(root: &Path, reading: Reading, diagnostics: &mut Diagnostics) -> Result<Problem> {
    let document = Element::read(&root.join(Format::Polygon.manifest()))?;
    let problem = document.require("problem")?;
    let judging = problem.require("judging")?;
    ensure!(
        judging
            .attribute("run-count")
            .is_none_or(|count| count == "1"),
        judging.error("has a solution run more than once on a test, which is not supported")
    );
    let testset = choose_testset(judging, diagnostics)?;
    let programs = NamedSources::new(root, problem, reading.languages)?;
    let entries = testset::entries(testset, root, reading.keeps_folder_in_names)?;
    testset::mention_unlisted(&entries, diagnostics)?;
    let solutions = solutions::read(&programs, testset, &entries)?;
    let is_percent = judging.attribute("treat-points-from-checker-as-percent") == Some("true");
    let has_main = solutions.main.is_some();
    let tells_checker = programs.checker_takes_group();
    let test =
        |entry: &testset::ListedTest| entry.test(&programs, has_main, is_percent, tells_checker);
    let tests = PackageTests {
        all: entries.iter().map(test).collect::<Result<_>>()?,
        main: solutions.main,
        resources: programs.resources.clone(),
        ..PackageTests::default()
    };

    let checkers = usable(programs.helper("checker")).map(|found| Ok(vec![found?]));
    let interactor = usable(programs.helper("interactor"));
    let is_compared = checkers.is_none() && interactor.is_none();
    if is_compared {
        diagnostics.note("problem.xml names no checker, so outputs are compared by tokens");
    }
    let input_file = file(judging, "input-file", "stdin")?;
    let output_file = file(judging, "output-file", "stdout")?;
    let settings = Settings {
        extra_time: Some(false),
        extra_memory: Some(false),
        io: Some(match (&input_file, &output_file) {
            (None, None) => Io::Stdio,
            (Some(_), Some(_)) => Io::Files,
            _ => Io::Auto,
        }),
        input_file,
        output_file,
        comparing: if is_compared {
            Comparing::by(Mode::Tokens)
        } else {
            Comparing::default()
        },
        checkers,
        interactor,
        scoring: groups::read(testset, &entries)?,
        link: programs.links.clone(),
        ..Settings::of_limits(limits(testset)?)
    };
    let name = problem.attribute("short-name");
    let name = name.and_then(|name| parse_whole_file_name(name).ok());
    let problem = Problem {
        name: name.unwrap_or_else(|| name_of(root)),
        stated: vec![settings.stated_by(Authority::Package, "")],
        solutions: solutions.all,
        validation: programs.validation(),
        flags_for_graders: vec![programs.include_flag()],
        ..Problem::default()
    };
    tests.add_to(problem, reading)
}

/// Prefers the testset `tests`, since others, such as `pretests`, usually repeat a part of it.
fn choose_testset<'a>(judging: &'a Element, diagnostics: &mut Diagnostics) -> Result<&'a Element> {
    let all = judging.all("testset");
    let usual = all
        .iter()
        .find(|testset| testset.attribute("name") == Some("tests"));
    let chosen = usual.map_or_else(|| judging.require("testset"), |testset| Ok(*testset))?;
    for other in all
        .into_iter()
        .filter(|testset| !std::ptr::eq(*testset, chosen))
    {
        let name = printable_line(other.attribute("name").unwrap_or_default());
        diagnostics.note(format!("the package's testset `{name}` is not judged"));
    }
    Ok(chosen)
}

fn limits(testset: &Element) -> Result<LimitSettings> {
    fn limit<T>(element: &Element, unit: &str, parse: fn(&str) -> Result<T, String>) -> Result<T> {
        let number: u64 = element.number(element.text())?;
        parse(&format!("{number}{unit}")).map_err(|why| element.error(format!("is wrong: {why}")))
    }
    Ok(LimitSettings {
        time: Some(limit(testset.require("time-limit")?, "ms", parse_time)?),
        memory: Some(limit(testset.require("memory-limit")?, "B", parse_size)?),
        output: Some(OUTPUT_LIMIT),
        ..LimitSettings::default()
    })
}

fn file(judging: &Element, attribute: &str, stream: &str) -> Result<Option<String>> {
    let name = judging.attribute(attribute).filter(|&name| name != stream);
    (name.map(parse_whole_file_name).transpose())
        .map_err(|why| judging.error(format!("has a wrong `{attribute}`: {why}")))
}
