use super::*;
use crate::base::terms::Verdict;
use crate::model::results::sample;

#[test]
fn only_what_fails_the_gate_is_annotated() {
    let mut report = sample::realistic();
    report.baseline = Some(vec![sample::regression("clocks/linear"); 2]);
    report.baseline.as_mut().unwrap()[1].regression = false;
    assert_eq!(
        annotations(&report, Path::new("")),
        "::error file=solutions/checker/mirror.rs,title=checker/mirror%3A WA::expected AC, got WA\
         %0AWA on case 1: expected 4, got 6%0ARerun: grader run checker/mirror --case 1\n\
         ::error file=solutions/clocks/linear.rs,title=clocks/linear%3A regression::\
         case 3: instructions grew by 9%25\n"
    );
    report.solutions[0].cases[4].verdict = Verdict::JudgeError;
    assert!(annotations(&report, Path::new("")).contains("%0AJE on case 5"));
}

#[test]
fn hostile_text_starts_no_command_of_its_own() {
    let commands = annotations(&sample::hostile(), Path::new(""));
    assert_eq!(commands.lines().count(), 2);
    for command in commands.lines() {
        let rest = command.strip_prefix("::error file=").unwrap();
        sample::assert_inert(rest);
        let (properties, message) = rest.split_once("::").unwrap();
        assert!(properties.ends_with("%3A MLE") || properties.ends_with("%3A regression"));
        assert!(message.contains("##\\x5berror]four %250A"), "{message}");
    }
}

#[test]
fn the_last_annotation_that_github_keeps_counts_the_rest() {
    let mut report = sample::realistic();
    report.baseline = Some(vec![sample::regression("gone/away"); 30]);
    let commands = annotations(&report, Path::new(""));
    assert_eq!(commands.lines().count(), 10);
    assert!(commands.ends_with("::error title=grader::22 more failures: see the summary\n"));
}

#[test]
fn a_summary_is_cut_between_blocks_to_fit() {
    let mut report = sample::realistic();
    assert_eq!(step_summary(&report), markdown::render(&report));
    report.solutions[9].why_not_run = Some("error\n".repeat(1000));
    report.solutions = vec![report.solutions[9].clone(); 200];
    assert!(markdown::render(&report).len() > 1 << 20);
    let summary = step_summary(&report);
    assert!((900_000..1 << 20).contains(&summary.len()));
    assert!(summary.lines().last().unwrap().contains("cut short"));
    assert_eq!(summary.matches("```").count() % 2, 0);
    assert_eq!(
        summary.matches("<details>").count(),
        summary.matches("</details>").count()
    );
}
