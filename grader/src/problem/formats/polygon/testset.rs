//! A testset's tests: where their files are, or else how they are made.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::programs::NamedSources;
use crate::base::text::{printable_line, typed};
use crate::model::plan::{CaseOptions, Diagnostics, Outlet, ValidatorArgs, parse_whole_file_name};
use crate::problem::cases::{CaseFile, Half, is_litter};
use crate::problem::formats::reading::{MOST_POINTS, MOST_TESTS, inside};
use crate::problem::formats::recipe::{PackageTest, TestInput};
use crate::problem::listing;
use crate::problem::xml::Element;

/// A test as problem.xml describes it.
pub struct ListedTest<'a> {
    pub name: String,
    pub group: Option<&'a str>,
    pub points: f64,
    testset: &'a str,
    number: usize,
    element: Option<&'a Element>,
    input: PathBuf,
    answer: PathBuf,
}

pub fn entries<'a>(
    testset: &'a Element,
    root: &Path,
    keeps_folder: bool,
) -> Result<Vec<ListedTest<'a>>> {
    let listed = testset.all("tests/test");
    let stated = testset.find("test-count");
    let count = stated.map_or(Ok(listed.len()), |count| count.number(count.text()))?;
    ensure!(
        (1..=MOST_TESTS).contains(&count),
        testset.error(format!("has {count} tests, and may have 1 to {MOST_TESTS}"))
    );
    // Old packages give only the number of tests, and no list.
    ensure!(
        listed.is_empty() || listed.len() == count,
        testset.error(format!("counts {count} tests, and lists {}", listed.len()))
    );
    let inputs = PathPattern::of(testset, "input-path-pattern", "tests/%02d")?;
    let answers = PathPattern::of(testset, "answer-path-pattern", "tests/%02d.a")?;
    let entry = |number: usize| {
        let (element, input) = (listed.get(number - 1).copied(), inputs.path(root, number)?);
        let name = CaseFile::below(root, input.clone()).map(|file| file.name);
        let name = name.unwrap_or_else(|| format!("{number:02}"));
        let short = name.strip_prefix("tests/").filter(|_| !keeps_folder);
        Ok(ListedTest {
            name: short.unwrap_or(&name).to_owned(),
            group: element.and_then(|test| test.attribute("group")),
            points: element.map(points).transpose()?.flatten().unwrap_or(0.0),
            answer: answers.path(root, number)?,
            testset: testset.attribute("name").unwrap_or("tests"),
            number,
            element,
            input,
        })
    };
    (1..=count).map(entry).collect()
}

/// Mentions the inputs in the tests' folder that problem.xml does not list.
pub fn mention_unlisted(tests: &[ListedTest], diagnostics: &mut Diagnostics) -> Result<()> {
    let listed = HashSet::<_>::from_iter(tests.iter().map(|test| &test.input));
    let Some(folder) = tests.first().and_then(|test| test.input.parent()) else {
        return Ok(());
    };
    let files = listing::entries(folder)?.into_iter();
    let files = files.filter(|(name, path)| !is_litter(name) && !listed.contains(path));
    let halves = files.filter_map(|(_, path)| CaseFile::below(folder, path));
    let mut inputs = Vec::from_iter(
        halves
            .filter(|file| file.half == Half::Input)
            .map(|file| file.path),
    );
    inputs.sort();
    diagnostics.pass_over(inputs, |files| {
        format!("not judged, as problem.xml does not list them: {files}")
    });
    Ok(())
}

/// The points of a test or of a group.
pub fn points(element: &Element) -> Result<Option<f64>> {
    let points = element.attribute("points").map(|text| element.number(text));
    let points: Option<f64> = points.transpose()?;
    ensure!(
        points.is_none_or(|points| (0.0..=MOST_POINTS).contains(&points)),
        element.error(format!("needs `points` from 0 to {MOST_POINTS:e}"))
    );
    Ok(points)
}

impl ListedTest<'_> {
    pub fn test(
        &self,
        programs: &NamedSources,
        has_main: bool,
        is_percent: bool,
        tells_checker: bool,
    ) -> Result<PackageTest> {
        let is_shipped = self.input.is_file();
        let input = match is_shipped {
            true => TestInput::Shipped(self.input.clone()),
            false => self.generated(programs).with_context(|| {
                let path = printable_line(typed(&self.input));
                format!("the test {path} can be neither found nor made")
            })?,
        };
        // A generator may behave otherwise here, and its input then needs an answer of its own.
        let has_answer = self.answer.is_file() && (is_shipped || !has_main);
        let group = self.group.into_iter().flat_map(|group| ["--group", group]);
        let words = ["--testset", self.testset].into_iter().chain(group);
        let words = Vec::from_iter(words.map(str::to_owned));
        let options = CaseOptions {
            checker_args: if tells_checker {
                words.clone()
            } else {
                Vec::new()
            },
            validator_args: ValidatorArgs {
                for_all: words,
                by_name: Vec::new(),
            },
            full_points: Some(if is_percent { 100.0 } else { self.points }),
            ..CaseOptions::default()
        };
        Ok(PackageTest {
            name: self.name.clone(),
            stem: format!("{:02}", self.number),
            input,
            answer: has_answer.then(|| self.answer.clone()),
            options: Some(Arc::new(options)),
        })
    }

    fn generated(&self, programs: &NamedSources) -> Result<TestInput> {
        let attribute = |name| self.element?.attribute(name);
        let Some(command) = attribute("cmd") else {
            bail!("problem.xml gives no command for it");
        };
        let outlet = match attribute("from-file") {
            None => Outlet::Stdout,
            // Polygon's own scripts look under these names.
            Some(name) => {
                let name = parse_whole_file_name(name).map_err(anyhow::Error::msg)?;
                Outlet::File(["", "0", "00"].map(|zeros| format!("{zeros}{name}")).into())
            }
        };
        Ok(TestInput::Generated(programs.call(command)?.into(), outlet))
    }
}

/// A path with one `%d`, which may have a width.
struct PathPattern<'a> {
    before: &'a str,
    width: usize,
    after: &'a str,
}

impl<'a> PathPattern<'a> {
    fn of(testset: &'a Element, name: &str, usual: &'a str) -> Result<Self> {
        let element = testset.find(name);
        let text = element.map_or(usual, Element::text);
        let parse = || {
            let (before, rest) = text.split_once('%')?;
            let (width, after) = rest.split_once('d')?;
            let width = match width.strip_prefix('0') {
                Some(digit) if digit.len() == 1 => digit.parse().ok()?,
                _ => width.is_empty().then_some(0)?,
            };
            (text.len() <= 255).then_some(Self {
                before,
                width,
                after,
            })
        };
        let defect = format!("needs a path such as {usual}, not `{text}`");
        parse().ok_or_else(|| element.unwrap_or(testset).error(defect))
    }

    fn path(&self, root: &Path, number: usize) -> Result<PathBuf> {
        let path = format!("{}{number:02$}{}", self.before, self.after, self.width);
        inside(root, &path).context("problem.xml")
    }
}
