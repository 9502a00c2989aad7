use super::*;
use crate::model::results::sample;

fn assert_has(markdown: &str, parts: &[&str]) {
    for part in parts {
        assert!(markdown.contains(part), "no {part:?} in:\n{markdown}");
    }
}

#[test]
fn shows_the_failure_the_tables_and_the_comparison() {
    let parts = [
        "## ✗ 1 of 11 solutions did not meet expectations\n",
        "```sh\ngrader run checker/mirror --case 1\n```",
        "```diff\n  3 │ 4 1 5 2 6 3\n- 4 │ 4\n+ 4 │ 6\n```",
        "| `bfs-bitmask` | ✗ MLE | MLE | 0/10 | 9.00 ms (1%) | 18.6 MB (116%) |",
        "- `bfs-hash`: passed case 10 at 87% of the memory limit",
        "| slower; over the memory limit, and timed with that limit lifted |",
    ];
    assert_has(&render(&sample::realistic()), &parts);
}

#[test]
fn shows_every_optional_part() {
    let parts = [
        "This run is incomplete",
        "| ✗ regression |",
        "| 12.5 / 100 |",
        "| 12.5 / 40 |",
        "| 1,234,567 |",
        "gets 3× the time and 8.0 MB more memory",
        "1 case rerun alone",
    ];
    assert_has(&render(&sample::hostile()), &parts);
}

#[test]
fn hostile_text_stays_text() {
    let markdown = render(&sample::hostile());
    sample::assert_inert(&markdown);
    assert!(!markdown.replace("\\<", "").contains("<script"));
    let lines: Vec<_> = markdown.lines().collect();
    let bars = |line: &str| line.matches('|').count();
    for table in lines.split(|line| !line.starts_with('|')) {
        assert!(
            table.iter().all(|row| bars(row) == bars(table[0])),
            "{table:?}"
        );
    }
    assert_eq!(
        text("1. *a* `b` [c](http://d)"),
        r"1\. \*a\* \`b\` \[c\](http\://d)"
    );
    assert_eq!(code("a|`\n"), r"<code>a&#124;\`</code>");
    assert_eq!(
        preformatted("text", "```\n<"),
        "<pre lang=\"text\">```\n&lt;</pre>\n\n"
    );
}

#[test]
fn a_large_run_is_folded_and_keeps_the_unexpected_failure() {
    let mut report = sample::large();
    let markdown = render(&report);
    assert!(markdown.len() < 20_000, "{}", markdown.len());
    assert_has(
        &markdown,
        &["| `49999` | ✗ WA", "49,900 more failing cases"],
    );
    report.solutions.pop();
    assert_has(&render(&report), &["49,999 cases that no variant failed"]);
}
