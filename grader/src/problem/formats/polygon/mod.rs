//! Reads a Polygon package, standard or full, as one task.

mod groups;
mod programs;
mod solutions;
mod testset;
mod xml;

use std::path::Path;

use anyhow::{Result, ensure};

use super::{Format, OUTPUT_LIMIT, Package, Reading, Tests, file_name};
use crate::base::terms::LimitSettings;
use crate::base::text::units::{parse_size, parse_time};
use crate::base::text::{self, printable_line};
use crate::model::plan::{Comparison, Io, Task, TokenRules, parse_whole_file_name};
use programs::Programs;
use xml::Element;

/// Other judges have a problem.xml too. One that is damaged still counts beside Polygon's folders,
/// so that it gets its error.
pub fn is_package(root: &Path) -> bool {
    let manifest = root.join(Format::Polygon.manifest());
    let is_polygons = |text: String| text.contains("short-name=") || text.contains("<time-limit>");
    let has_folder = || {
        ["files", "solutions"]
            .iter()
            .any(|own| root.join(own).is_dir())
    };
    let is_sound = || Element::read(&manifest).is_ok_and(|own| own.find("problem").is_some());
    manifest.is_file()
        && (text::read_lossy(&manifest).is_ok_and(is_polygons) || has_folder() && !is_sound())
}

pub fn read(root: &Path, reading: Reading) -> Result<Package> {
    let document = Element::read(&root.join(Format::Polygon.manifest()))?;
    let problem = document.require("problem")?;
    let judging = problem.require("judging")?;
    ensure!(
        judging.attribute("run-count").is_none_or(|own| own == "1"),
        judging.error("has a solution run more than once on a test, which is not supported")
    );
    let mut notices = Vec::new();
    let testset = choose_testset(judging, &mut notices)?;
    let programs = Programs::new(root, problem, reading.languages)?;
    let entries = testset::entries(testset, root, reading.keeps_folder_in_names)?;
    notices.extend(testset::unlisted(&entries)?);
    let solutions = solutions::read(&programs, testset, &entries)?;
    let is_percent = judging.attribute("treat-points-from-checker-as-percent") == Some("true");
    let has_main = solutions.main.is_some();
    let test = |entry: &testset::Entry| entry.test(&programs, has_main, is_percent);
    let tests = Tests {
        all: entries.iter().map(test).collect::<Result<_>>()?,
        main: solutions.main,
        resources: programs.resources.clone(),
        ..Tests::default()
    };

    let (replaced, helpers) = (reading.replaced, |kind| {
        programs.helper(kind).map(Vec::from_iter)
    });
    let interactor = replaced.or_interactors(helpers("interactor"))?.pop();
    let checkers = replaced.or_checkers(helpers("checker"), interactor.is_some())?;
    if checkers.is_empty() && interactor.is_none() {
        notices.push("problem.xml names no checker, so outputs are compared by tokens".to_owned());
    }
    let name = problem.attribute("short-name");
    let name = name.and_then(|name| parse_whole_file_name(name).ok());
    let task = Task {
        name: name.unwrap_or_else(|| file_name(root)),
        solutions: solutions.all,
        limits: limits(testset)?,
        ignores_time_factors: true,
        input_file: file(judging, "input-file", "stdin")?,
        output_file: file(judging, "output-file", "stdout")?,
        validation: programs.validation(),
        scoring: groups::read(testset, &entries)?,
        ..Task::default()
    };
    let io = match (&task.input_file, &task.output_file) {
        (None, None) => Io::Stdio,
        (Some(_), Some(_)) => Io::Files,
        _ => Io::Auto,
    };
    let comparison = Comparison::Tokens(TokenRules::default());
    let mut package = Package {
        task: task.with_kinds(io, comparison, checkers, interactor),
        flags_for_graders: vec![programs.include_flag()],
        links: programs.links,
        notices,
        ..Package::default()
    };
    tests.add_to(&mut package, reading)?;
    Ok(package)
}

/// The others, such as `pretests`, are usually a part of it.
fn choose_testset<'a>(judging: &'a Element, notices: &mut Vec<String>) -> Result<&'a Element> {
    let all = judging.all("testset");
    let usual = all
        .iter()
        .find(|own| own.attribute("name") == Some("tests"));
    let chosen = usual.map_or_else(|| judging.require("testset"), |own| Ok(*own))?;
    for other in all.into_iter().filter(|own| !std::ptr::eq(*own, chosen)) {
        let name = printable_line(other.attribute("name").unwrap_or_default());
        notices.push(format!("the package's testset `{name}` is not judged"));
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
