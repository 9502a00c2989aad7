//! The report as JUnit XML: a suite for each solution, and a test for each case.
//!
//! `quick-junit` is not used: it drops the tabs from a diff, so that `1\t2` reads as `12`.

use std::collections::{HashMap, HashSet};
use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::figures::text_block::TextBlock;
use super::figures::{is_unexpected, rerun_command, wording};
use super::markup::defuse;
use crate::base::terms::Verdict;
use crate::base::text::{printable, printable_line};
use crate::model::results::{CaseResult, Report, SolutionResult};

type Xml = Writer<Vec<u8>>;

struct Suite {
    name: String,
    /// Jenkins takes the part before the last dot for a package, and the rest for a class.
    class: String,
    /// GitLab shows this beside the class, and links to it.
    file: Option<String>,
    tests: Vec<TestCase>,
    log: Vec<String>,
}

struct TestCase {
    name: String,
    ms: f64,
    status: TestStatus,
    /// Jenkins shows the message, and GitLab shows the body.
    message: String,
    body: String,
}

#[derive(Clone, Copy, PartialEq)]
enum TestStatus {
    Passed,
    Failed,
    Error,
    Skipped,
}

impl TestCase {
    fn untimed(name: &str, status: TestStatus, message: &str) -> Self {
        Self {
            name: name.to_owned(),
            ms: 0.0,
            status,
            message: message.to_owned(),
            body: message.to_owned(),
        }
    }
}

pub fn render(report: &Report) -> String {
    let suites = report.solutions.iter().map(|s| solution_suite(report, s));
    let suites: Vec<_> = suites.chain(run_suite(report)).collect();
    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
    write_suites(&mut xml, &suites).expect("writing to memory cannot fail");
    defuse(&String::from_utf8_lossy(&xml.into_inner())) + "\n"
}

fn solution_suite(report: &Report, solution: &SolutionResult) -> Suite {
    let rerun = format!("Rerun: {}", rerun_command(report, solution));
    let told = |text_block: TextBlock| format!("\n\n{}:\n{}", text_block.caption, text_block.text);
    // GitLab refuses large files, so only the first failures are told in full.
    let (detailed, _) = wording::failures(report, solution);
    let test = |case: &CaseResult| {
        let mut test = case_test(solution, case);
        if detailed.iter().any(|other| other.number == case.number) {
            test.body += &format!("\n{}", wording::measurements(case));
            test.body
                .extend(TextBlock::of_case(case).into_iter().map(told));
            if test.status != TestStatus::Passed {
                test.body += &format!("\n\n{rerun}");
            }
        }
        test
    };
    let mut tests: Vec<_> = solution.cases.iter().map(test).collect();

    // One more test tells what no case does, such as a failed build or a missing failure.
    let trouble = wording::trouble(solution);
    let status = match solution.verdict {
        _ if solution.has_judge_error() => TestStatus::Error,
        _ if trouble.is_some() => TestStatus::Failed,
        _ if solution.fails_as_in_baseline() => TestStatus::Skipped,
        Verdict::Skipped => TestStatus::Skipped,
        _ => TestStatus::Passed,
    };
    if solution.why_not_run.is_some() || !tests.iter().any(|test| test.status == status) {
        let message = match &trouble {
            Some(trouble) => trouble.clone(),
            None if solution.as_expected => solution.verdict.to_string(),
            None => wording::outcome(solution),
        };
        let mut whole = TestCase::untimed("(expectation)", status, &message);
        whole
            .body
            .extend(TextBlock::of_solution(solution).map(told));
        whole.body += &format!("\n\n{rerun}");
        tests.push(whole);
    }

    let mut log = vec![wording::task_limits(solution)];
    log.extend(trouble);
    log.extend(wording::remarks(solution));
    if let Some(score) = solution.score {
        log.push(format!(
            "Score: {}",
            wording::score(score, solution.max_score)
        ));
    }
    for group in &solution.groups {
        let score = wording::score(group.score, group.max_score);
        log.push(format!("{}: {score}", group.name));
    }
    Suite {
        name: solution.full_name(),
        class: [&solution.task, &solution.name]
            .map(|name| name.replace('.', "_"))
            .join("."),
        file: Some(printable_line(&solution.source)),
        tests,
        log,
    }
}

fn case_test(solution: &SolutionResult, case: &CaseResult) -> TestCase {
    let (status, message) = match case.verdict {
        Verdict::Accepted if case.instructions.is_some() || case.rerun_alone => {
            (TestStatus::Passed, wording::measurements(case))
        }
        Verdict::Accepted => (TestStatus::Passed, String::new()),
        _ if case.is_unanswered() => (TestStatus::Skipped, wording::failure(case)),
        Verdict::Skipped | Verdict::CompileError => (TestStatus::Skipped, "not run".to_owned()),
        Verdict::JudgeError => (TestStatus::Error, wording::failure(case)),
        _ if case.in_baseline => (
            TestStatus::Skipped,
            format!("as in the baseline, {}", wording::failure(case)),
        ),
        _ if is_unexpected(solution, case) => (TestStatus::Failed, wording::failure(case)),
        _ => (
            TestStatus::Passed,
            format!("as expected, {}", wording::failure(case)),
        ),
    };
    TestCase {
        ms: case.cpu_ms.unwrap_or(0.0),
        ..TestCase::untimed(&case.name, status, &message)
    }
}

/// What belongs to no solution's cases. Only what fails the gate is a test.
fn run_suite(report: &Report) -> Option<Suite> {
    let (mut tests, mut log) = (Vec::new(), wording::caveats(report));
    if report.interrupted {
        let message = "the run was interrupted";
        tests.push(TestCase::untimed("(complete)", TestStatus::Error, message));
    }
    for error in &report.errors {
        let name = format!("(task {})", error.task);
        tests.push(TestCase::untimed(&name, TestStatus::Error, &error.message));
    }
    for change in report.baseline.iter().flatten() {
        let case = change.case.iter().map(|case| format!(", case {case}"));
        let name = format!("baseline of {}", change.solution) + &String::from_iter(case);
        if change.regression {
            tests.push(TestCase::untimed(
                &name,
                TestStatus::Failed,
                &change.message,
            ));
        } else {
            log.push(format!("{name}: {}", change.message));
        }
    }
    log.extend(report.comparison.iter().flatten().map(|timing| {
        let (name, low, high) = (&timing.name, timing.ratio_low, timing.ratio_high);
        format!(
            "{name}: {:.2}× the fastest (95%: {low:.2} to {high:.2})",
            timing.ratio
        )
    }));
    let name = "(run)".to_owned();
    (!tests.is_empty() || !log.is_empty()).then_some(Suite {
        class: name.clone(),
        file: None,
        name,
        tests,
        log,
    })
}

fn write_suites(xml: &mut Xml, suites: &[Suite]) -> io::Result<()> {
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let (mut names, mut classes) = (Names::default(), Names::default());
    let all = suites.iter().flat_map(|suite| &suite.tests);
    totals(xml, "testsuites", "grader", all).write_inner_content(|xml| {
        let write = |suite: &Suite| {
            write_suite(
                xml,
                &names.unique(&suite.name),
                &classes.unique(&suite.class),
                suite,
            )
        };
        suites.iter().try_for_each(write)
    })?;
    Ok(())
}

fn write_suite(xml: &mut Xml, name: &str, class: &str, suite: &Suite) -> io::Result<()> {
    let mut names = Names::default();
    totals(xml, "testsuite", name, suite.tests.iter()).write_inner_content(|xml| {
        for test in &suite.tests {
            let (name, time) = (names.unique(&test.name), time(test.ms));
            let attributes = [("classname", class), ("name", &name), ("time", &time)];
            let element = xml.create_element("testcase").with_attributes(attributes);
            let file = suite.file.as_deref().map(|file| ("file", file));
            write_test(element.with_attributes(file), test)?;
        }
        let log = printable(suite.log.join("\n"));
        xml.create_element("system-out")
            .write_text_content(BytesText::new(&log))?;
        Ok(())
    })?;
    Ok(())
}

fn write_test(element: quick_xml::ElementWriter<Vec<u8>>, test: &TestCase) -> io::Result<()> {
    let tag = match test.status {
        TestStatus::Passed if test.body.is_empty() => return element.write_empty().map(drop),
        TestStatus::Passed => "system-out",
        TestStatus::Failed => "failure",
        TestStatus::Error => "error",
        TestStatus::Skipped => "skipped",
    };
    element.write_inner_content(|xml| {
        let message = printable_line(&test.message);
        let message = (test.status != TestStatus::Passed).then_some(("message", message.as_str()));
        let child = xml.create_element(tag).with_attributes(message);
        child
            .write_text_content(BytesText::new(&printable(&test.body)))
            .map(drop)
    })?;
    Ok(())
}

fn totals<'x, 't>(
    xml: &'x mut Xml,
    tag: &'static str,
    name: &str,
    tests: impl Iterator<Item = &'t TestCase> + Clone,
) -> quick_xml::ElementWriter<'x, Vec<u8>> {
    let with = |status| tests.clone().filter(|t| t.status == status).count();
    let ms = tests.clone().fold(0.0, |sum, test| sum + test.ms);
    xml.create_element(tag).with_attributes([
        ("name", name),
        ("tests", &tests.clone().count().to_string()),
        ("failures", &with(TestStatus::Failed).to_string()),
        ("errors", &with(TestStatus::Error).to_string()),
        ("skipped", &with(TestStatus::Skipped).to_string()),
        ("time", &time(ms)),
    ])
}

/// Seconds, to more places than people are shown: many cases take under a millisecond.
fn time(ms: f64) -> String {
    format!("{:.6}", ms / 1000.0)
}

/// GitLab drops a test whose name it has seen, and two names can look alike once made printable.
#[derive(Default)]
struct Names {
    taken: HashSet<String>,
    repeats: HashMap<String, usize>,
}

impl Names {
    fn unique(&mut self, name: &str) -> String {
        let plain = printable_line(name);
        let mut name = plain.clone();
        while !self.taken.insert(name.clone()) {
            let repeats = self.repeats.entry(plain.clone()).or_insert(1);
            *repeats += 1;
            name = format!("{plain} ({repeats})");
        }
        name
    }
}

#[cfg(test)]
mod tests;
