use quick_xml::{Reader, XmlVersion};

use super::*;
use crate::base::terms::Verdict::*;
use crate::model::results::sample::{self, case, solution};

/// Each test's name and the tag of its outcome, as a parser finds them.
fn outcomes(report: &Report) -> Vec<String> {
    let xml = render(report);
    let mut reader = Reader::from_str(&xml);
    let mut tests: Vec<String> = Vec::new();
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) | Event::Empty(tag) => match tag.name().0 {
                "testcase" => {
                    let name = tag.try_get_attribute("name").unwrap().unwrap();
                    tests.push(
                        name.normalized_value(XmlVersion::Explicit1_0)
                            .unwrap()
                            .into(),
                    );
                }
                "testsuites" | "testsuite" | "system-out" => {}
                outcome => *tests.last_mut().unwrap() += &format!(" {outcome}"),
            },
            Event::Eof => return tests,
            _ => {}
        }
    }
}

fn judged(expected: Verdict, verdicts: &[Verdict]) -> Report {
    let cases = (1..)
        .zip(verdicts)
        .map(|(n, &verdict)| case(n, verdict, 1.0, 1));
    sample::report(vec![solution("t/v", expected, cases.collect())])
}

#[test]
fn a_test_fails_exactly_when_the_gate_does() {
    let of = |expected, verdicts: &[Verdict]| outcomes(&judged(expected, verdicts));
    assert_eq!(of(MemoryLimit, &[Accepted, MemoryLimit]), ["1", "2"]);
    assert_eq!(of(MemoryLimit, &[Accepted]), ["1", "(expectation) failure"]);
    assert_eq!(
        of(MemoryLimit, &[WrongAnswer, MemoryLimit]),
        ["1 failure", "2"]
    );
    assert_eq!(
        of(Accepted, &[JudgeError, Skipped]),
        ["1 error", "2 skipped"]
    );
    assert_eq!(
        of(Accepted, &[CompileError]),
        ["1 skipped", "(expectation) failure"]
    );
    assert_eq!(
        of(CompileError, &[CompileError]),
        ["1 skipped", "(expectation)"]
    );

    let mut report = judged(Accepted, &[Accepted]);
    report.interrupted = true;
    report.baseline = Some(vec![sample::regression("t/v")]);
    let tests = ["1", "(complete) error", "baseline of t/v, case 3 failure"];
    assert_eq!(outcomes(&report), tests);
}

#[test]
fn a_failure_has_its_diff_and_its_rerun() {
    let xml = render(&sample::realistic());
    assert!(xml.contains(r#"name="grader" tests="100" failures="1" errors="0" skipped="0""#));
    assert!(xml.contains(r#"<failure message="WA on case 1: expected 4, got 6">"#));
    assert!(xml.contains("- 4 │ 4\n+ 4 │ 6"));
    assert!(xml.contains("Rerun: grader run checker/mirror --case 1</failure>"));
}

#[test]
fn names_that_print_alike_stay_apart() {
    let mut report = judged(Accepted, &[Accepted; 3]);
    for (case, name) in report.solutions[0]
        .cases
        .iter_mut()
        .zip(["\n", "\\n (2)", "\\n"])
    {
        case.name = name.into();
    }
    assert_eq!(outcomes(&report), ["\\n", "\\n (2)", "\\n (3)"]);
}

#[test]
fn hostile_text_stays_text() {
    let report = sample::hostile();
    sample::assert_inert(&render(&report));
    assert_eq!(
        outcomes(&report)[0],
        printable_line(sample::HOSTILE) + " failure"
    );
}

#[test]
fn a_hundred_thousand_failures_fit_in_what_gitlab_accepts() {
    let mut report = sample::large();
    let wrong = solution("sum/wrong", Accepted, report.solutions[1].cases.clone());
    report.solutions = vec![wrong; 2];
    let xml = render(&report);
    assert_eq!(xml.matches("<failure ").count(), 100_000);
    assert!(xml.len() < 30_000_000, "{}", xml.len());
}
