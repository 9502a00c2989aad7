//! Rules that stand beside a permission, a denial or a condition, or outside the Input section.

use super::wordings::{CANALS, KITES};
use super::*;

const PAIR: &str = r"The first line contains two integers $n$ and $k$ ($1 \le n, k \le 100$).";

fn array(rule: &str) -> String {
    let prices = r"The second line contains $n$ integers $a_i$ ($1 \le a_i \le 50$).";
    prose(&format!("{KITES} {prices} {rule}"), "2;1 2")
}

fn graph(rule: &str) -> String {
    prose(&format!("{CANALS} {rule}"), "3 2;1 2;2 3")
}

fn pair(rule: &str) -> String {
    prose(&format!("{PAIR} {rule}"), "4 2")
}

#[track_caller]
fn assert_one_doubt(text: &str, shape: &str) {
    let reading = reading(text);
    assert_eq!(reading.text, shape);
    assert!(
        matches!(reading.doubts[..], [Doubt::Sentence(_)]),
        "{reading:?}"
    );
}

#[test]
fn a_rule_beside_a_permission_is_read() {
    for [rule, kind] in [
        [
            "The numbers are given in non-decreasing order, and some of them may coincide.",
            " sorted",
        ],
        [
            "The numbers are distinct and given in arbitrary order.",
            " distinct",
        ],
        ["The numbers may coincide.", ""],
    ] {
        assert_complete(&array(rule), &format!("n: 2..9; a[n]: 1..50{kind}"));
    }
    for [rule, edges] in [
        [
            "The graph is connected and may contain multiple edges.",
            "graph(n, m) connected multi",
        ],
        [
            "There may be multiple edges, but the graph is connected.",
            "graph(n, m) connected multi",
        ],
        [
            "The graph may contain loops and multiple edges.",
            "m { u, v: 1..n }",
        ],
    ] {
        assert_complete(&graph(rule), &format!("n, m: 2..9; {edges}"));
    }
    for [rule, wheres] in [
        [
            "$n$ and $k$ are even and may coincide.",
            "where n%2 == 0; where k%2 == 0",
        ],
        ["$k$ may be small, but is even.", "where k%2 == 0"],
    ] {
        assert_complete(&pair(rule), &format!("n, k: 1..100; {wheres}"));
    }
}

#[test]
fn a_rule_beside_a_permission_is_a_doubt_if_it_is_not_read() {
    for rule in [
        "The array is sorted and may contain duplicates.",
        "The sorted array may contain duplicates.",
        "The numbers may repeat and sum to a square.",
    ] {
        assert_one_doubt(&array(rule), "n: 2..9; a[n]: 1..50");
    }
    for rule in [
        "The graph may contain cycles, but not loops.",
        "It is not guaranteed that the graph is planar and has no loops.",
    ] {
        assert_one_doubt(&graph(rule), "n, m: 2..9; m { u, v: 1..n }");
    }
}

#[test]
fn a_trait_that_the_story_leaves_open_is_no_rule() {
    for kind in [
        "an undirected, not necessarily connected",
        "a not necessarily simple undirected",
        "a not necessarily simple or connected",
        "some canals. It is not guaranteed that this is a connected",
    ] {
        let text = format!("You are given {kind} graph.\n{}", graph(""));
        assert_complete(&text, "n, m: 2..9; m { u, v: 1..n }");
    }
}

#[test]
fn a_rule_in_the_story_or_a_note_is_a_doubt_unless_the_shape_has_it() {
    for [story, note] in [
        [r"Ann picks $k$ ($k \le n$) of the $n$ kites.", ""],
        [r"Ann picks $k$ of the $n$ kites, where $k \le n$.", ""],
        ["", "Note\nIt is guaranteed that $k \\le n$ in all tests."],
        ["", "Scoring\nIt is guaranteed that $k \\le n$."],
    ] {
        let text = |rule| format!("{story}\n{}{note}", pair(rule));
        assert_one_doubt(&text(""), "n, k: 1..100");
        assert!(reading(&text("$k < n$.")).is_complete(), "{story}{note}");
    }
}

#[test]
fn a_guarantee_holds_though_it_mentions_hacks() {
    let rule = r"It is guaranteed that $k \le n$ in tests and hacks.";
    assert_one_doubt(&pair(rule), "n: 1..100, k: 1..min(n, 100)");
    assert_complete(&pair("Hacks are disabled."), "n, k: 1..100");
}

#[test]
fn the_bound_of_a_subtask_is_not_that_of_the_input() {
    for rule in [
        r"In some tests ($n \le 10$) it may be easy.",
        r"$n \le 10$ for 30% of the tests.",
        r"$2 \le k$ in the last group.",
    ] {
        assert_one_doubt(&pair(rule), "n, k: 1..100");
    }
}

#[test]
fn a_sum_is_over_one_test_case_if_the_statement_says_so() {
    let tests = r"The first line contains an integer $t$ ($1 \le t \le 9$) — the number of test cases.
        The first line of each test case contains an integer $n$ ($1 \le n \le 9$).
        Each of the next $n$ lines contains an integer $k$ ($1 \le k \le 50$).";
    for [span, end] in [
        ["in each test case", "; sum k <= 50 }"],
        ["over all test cases", " }; sum k <= 50"],
    ] {
        let input = format!("{tests} The sum of $k$ {span} does not exceed $50$.");
        let shape = format!("t: 1..9; t {{ n: 1..9; n {{ k: 1..50 }}{end}");
        assert_complete(&prose(&input, "1;2;1;2"), &shape);
    }
}

#[test]
fn a_dot_may_group_digits_or_multiply() {
    for [bound, read] in [
        ["100.000", "1e5"],
        ["1.000.000", "1e6"],
        ["2.10^5", "2e5"],
        [r"1.125 \cdot 10^3", "1125"],
    ] {
        let input = format!(r"The only line contains an integer $n$ ($1 \le n \le {bound}$).");
        assert_complete(&prose(&input, "2"), &format!("n: 1..{read}"));
    }
}
