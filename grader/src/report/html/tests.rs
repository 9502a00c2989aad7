use std::io::Write;
use std::process::Command;

use super::*;
use crate::model::results::sample;

/// The document as Chromium holds it after loading, or `None` where there is no Chromium.
fn in_chromium(report: &Report) -> Option<String> {
    let Ok(chromium) = which::which("chromium") else {
        assert!(
            std::env::var_os("CI").is_none(),
            "CI needs chromium on PATH"
        );
        // Not `eprintln!`, which the test harness would swallow.
        writeln!(
            std::io::stderr(),
            "SKIPPED: no chromium on PATH to load the HTML report"
        )
        .unwrap();
        return None;
    };
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("report.html");
    std::fs::write(&page, render(report)).unwrap();
    let user = Command::new("id").arg("-u").output();
    let is_root = user.is_ok_and(|user| user.stdout == b"0\n");
    let output = Command::new(chromium)
        .args([
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
        ])
        .args([
            "--disable-background-networking",
            "--disable-component-update",
        ])
        .args(["--disable-sync", "--dump-dom"])
        .args(is_root.then_some("--no-sandbox"))
        .arg(format!(
            "--user-data-dir={}",
            folder.path().join("profile").display()
        ))
        .arg(&page)
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Some(String::from_utf8(output.stdout).unwrap())
}

#[test]
fn chromium_finds_every_part_and_hostile_text_as_text() {
    let mut report = sample::hostile();
    report.solutions.extend(sample::realistic().solutions);
    let Some(dom) = in_chromium(&report) else {
        return;
    };
    for element in ["<script", "<img", "<link", "<a "] {
        assert!(!dom.contains(element), "{element}");
    }
    let name = printable_line(sample::HOSTILE);
    let name = name
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;");
    for part in [
        "<title>grader: 2 of 12 solutions did not meet expectations; 1 regression",
        &format!("<td><code>{name}</code></td>"),
        "\n  ::warning::two\n",
        "This run is incomplete",
        "<h2>Against the baseline</h2>",
        "<h3>Groups</h3>",
        "<div class=\"matrix\">",
        "✗ MLE</b> 9.00 ms <small>18.6 MB</small>",
        "<del>- 4 │ 4\n</del><ins>+ 4 │ 6</ins>",
        ">limit 1 s</text>",
        ">limit 16 MB</text>",
        "<title>markers, case 8: AC, 700 ms, 1.9 MB</title>",
        "<title>bfs-hash: AC, 48.0 ms, 13.9 MB</title>",
        "grader run checker/mirror --case 1",
    ] {
        assert!(dom.contains(part), "no {part:?}");
    }
    // The third task has one variant, and so no plot of time against memory.
    assert_eq!(dom.matches("role=\"img\"").count(), 3 + 3 + 2 + 1);
    assert_eq!(dom.matches("class=\"whisker\"").count(), 6);
}

#[test]
fn the_page_is_safe_to_print() {
    sample::assert_inert(&render(&sample::hostile()));
}

#[test]
fn a_large_run_is_folded_and_keeps_its_slowest_case() {
    let mut report = sample::large();
    report.solutions[1].cases[31_415].cpu_ms = Some(900.0);
    let page = render(&report);
    assert!(page.len() < 200_000, "{}", page.len());
    assert!(page.contains("<code>49999</code>") && page.contains("Folded away"));
    assert!(page.contains("wrong, case 31416: WA, 900 ms"));
    assert!(page.contains("highest of 500 cases"));
}

#[test]
fn zeros_and_missing_figures_are_still_drawn_in_place() {
    let zero = vec![sample::case(1, Verdict::Accepted, 0.0, 0)];
    let unrun = vec![CaseResult::not_run("2", 2, Verdict::CompileError)];
    let solutions = [("a/zero", zero), ("a/unrun", unrun), ("b/empty", vec![])];
    let solutions = solutions.map(|(name, cases)| sample::solution(name, Verdict::Accepted, cases));
    let page = render(&sample::report(solutions.into()));
    assert!(page.contains("zero, case 1: AC, 0.00 ms, 0 KB"));
    assert!(!page.contains("NaN") && !page.contains("inf"));
    assert!(render(&sample::report(vec![])).contains("Nothing was judged"));
}

#[test]
fn an_axis_is_logarithmic_with_round_ticks() {
    use axis::{Axis, Unit};
    let axis = |unit, low, high| Axis::new(unit, [low, high].into_iter(), (0.0, 100.0));
    let labels = |axis: Axis| Vec::from_iter(axis.ticks().iter().map(|&t| axis.unit.label(t)));
    let time = axis(Unit::Milliseconds, 1.0, 10_000.0);
    assert_eq!(time.place(100.0), 50.0);
    assert_eq!(labels(time), ["1 ms", "10 ms", "100 ms", "1 s", "10 s"]);
    assert_eq!(
        labels(axis(Unit::Kilobytes, 2000.0, 8192.0)),
        ["2 MB", "4 MB", "8 MB"]
    );
    assert_eq!(labels(axis(Unit::Ratio, 1.0, 1.2)), ["1×", "1.1×", "1.2×"]);
}
