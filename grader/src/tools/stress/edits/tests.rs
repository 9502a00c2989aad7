use proptest::prelude::*;

use super::*;

#[test]
fn a_count_follows_what_it_describes() {
    for (shape, from, to) in [
        ("an array", "4 9\n5 6 7 8\n", "2 9\n7 8\n"),
        ("a count on the same line", "3 5 6 7\n", "2 5 6\n"),
        ("one to a line", "3\n10\n20\n30\n", "2\n10\n30\n"),
        ("edges", "9 2\n1 2\n3 4\n", "9 1\n3 4\n"),
        ("renumbered edges", "9 2\n1 2\n7 4\n", "2 1\n2 1\n"),
        ("a tree", "4\n4 2\n1 2\n3 4\n", "3\n3 1\n2 3\n"),
        ("parallel arrays", "3\n1 2 3\n4 5 6\n", "2\n1 3\n4 6\n"),
        ("a square matrix", "2\n1 2\n3 4\n", "1\n4\n"),
        ("a string", "4\nabcd\n", "2\ncd\n"),
        ("a binary string", "4\n0110\n", "2\n01\n"),
        ("a grid", "2 3\n.#.\n##.\n", "2 2\n.#\n##\n"),
        ("queries", "7 3\n1 5\n2\n1 6\n", "7 2\n1 5\n1 6\n"),
        ("tests", "2\n1\n7\n2\n8 9\n", "1\n2\n8 9\n"),
        (
            "uneven tests",
            "2\n5 1\n1 2\n5 2\n3 4\n4 5\n",
            "1\n5 2\n3 4\n4 5\n",
        ),
    ] {
        let input = Input::parse(from);
        let offers = |list: &List| {
            let mut parts = [2, 4].into_iter().flat_map(|parts| list.parts(parts));
            parts.any(|part| input.without(list, part).text() == to)
        };
        assert!(input.lists().iter().any(offers), "{shape}");
    }
}

#[test]
fn a_long_line_is_not_searched_for_counts() {
    let is_counted = |word: &str| {
        let lists = Input::parse(&format!("{word} 3\n7\n8\n9\n")).lists();
        (lists.iter()).any(|list| list.length == 3 && list.count.is_some())
    };
    assert!(is_counted("ab") && !is_counted(&"ab".repeat(1000)));
}

#[test]
fn numbers_move_toward_zero_and_equal_ones_together() {
    let values = lower_values(-970);
    assert!([0, -97, -969].iter().all(|value| values.contains(value)));
    assert!(values.is_sorted_by_key(|value| value.abs()) && !values.contains(&-970));

    let input = Input::parse("7 x\n7 0 7\n");
    let groups = input.number_groups();
    assert_eq!(groups.len(), 4);
    assert_eq!(input.with_number(&groups[0], 1).text(), "7 x\n1 0 1\n");
}

proptest! {
    /// This is why shrinking ends, whichever cuts it keeps.
    #[test]
    fn every_cut_shortens_any_input(
        text in "(([0-4]|[0-4]|[0-4]|ab|é|-1|10)( [0-4]| ab){0,3} ?\n|\n){0,7}",
        parts in 1..5usize,
        kept: u8,
    ) {
        let whole = Input::parse(&text);
        for list in whole.lists() {
            let mut input = whole.clone();
            for (index, part) in list.parts(parts).into_iter().enumerate() {
                let cut = input.without(&list, part);
                prop_assert!(cut.text().len() < input.text().len(), "{list:?}");
                if kept >> index & 1 == 1 {
                    input = cut;
                }
            }
        }
    }
}
