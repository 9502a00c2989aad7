//! What a search asks of a shape.

use std::collections::HashSet;

use super::*;

fn shown(text: Vec<u8>) -> String {
    String::from_utf8(text).unwrap()
}

#[test]
fn corners_of_different_numbers_meet() {
    let shape = Shape::parse("n: 1..500, k: 1..n, x: 1..10^12; a[n]: 0..1").unwrap();
    let firsts =
        Vec::from_iter((0..200).map(|seed| numbers(&shown(shape.corner(seed, u64::MAX).unwrap()))));
    assert!(firsts.iter().any(|first| first[..2] == [500, 1]));
    assert!(firsts.iter().any(|first| first[2] == 999_999_999_999));
}

#[test]
fn the_smallest_inputs_all_come_and_each_once() {
    let shape = Shape::parse("n: 1..3; s[n]: \"ab\"").unwrap();
    let inputs = Vec::from_iter(shape.smallest().map(shown));
    assert_eq!(inputs[..3], ["1\na\n", "1\nb\n", "2\naa\n"]);
    assert_eq!(inputs.len(), 2 + 4 + 8);
    assert_eq!(
        Shape::parse("n: 1..4; p[n]: permutation")
            .unwrap()
            .smallest()
            .count(),
        1 + 2 + 6 + 24
    );
    for text in all_shapes() {
        let shape = Shape::parse(text).unwrap();
        let inputs = Vec::from_iter(shape.smallest().take(8));
        assert_eq!(HashSet::<_>::from_iter(&inputs).len(), 8, "{text}");
        assert!(
            inputs.into_iter().all(|input| shape.read(input).is_ok()),
            "{text}"
        );
    }
}

#[test]
fn repair_leaves_a_legal_input_as_it_is_and_mutation_does_not() {
    for text in all_shapes() {
        let shape = Shape::parse(text).unwrap();
        for seed in 0..4 {
            let input = shape.read(shape.small(seed, 6, true).unwrap()).unwrap();
            if let Some(number) = input.numbers().first() {
                let same = input.with_number(number, number.value).map(shown);
                assert_eq!(same, Some(shown(input.text.clone())), "{text}");
            }
            let mutant = (0..5).find_map(|seed| input.mutated(seed, 9));
            assert!(mutant.is_some_and(|mutant| mutant != input.text), "{text}");
        }
    }
}

#[test]
fn an_input_grows_by_repeating_itself() {
    let grown = |shape: &str, text: &str, size| {
        shown(
            Shape::parse(shape)
                .unwrap()
                .read(text.into())
                .unwrap()
                .grown(size)
                .unwrap(),
        )
    };
    assert_eq!(grown("n: 1..5; a[n]: 1..9", "2\n7 3", 99), "4\n7 3 7 3\n");
    assert_eq!(
        grown("n: 1..9; n { s[1..3]: \"ab\" }", "2\nab\nb", 4),
        "4\nab\nb\nab\nb\n"
    );
    assert_eq!(
        grown("n: 1..9; n { s[1..3]: \"a-z\" }", "2\nab\nab", 5),
        "4\nab\nab\nbb\nbb\n"
    );
    assert_eq!(
        grown("n, m: 1..9; graph(n, m)", "3 2\n1 2\n1 3", 7),
        "6 4\n1 2\n1 3\n4 5\n4 6\n"
    );
    assert_eq!(grown("n: 1..9; tree(n)", "2\n2 1", 4), "4\n2 1\n4 3\n2 3\n");
}

#[test]
fn setting_a_number_repairs_what_depends_on_it() {
    let shape = Shape::parse("x: 1..1e18; a[2]: 1..x").unwrap();
    let input = shape.read("9\n8 2".into()).unwrap();
    let [number] = &input.numbers()[..] else {
        panic!()
    };
    assert_eq!((number.value, &number.range), (9, &(1..=10_i128.pow(18))));
    assert_eq!(shown(input.with_number(number, 5).unwrap()), "5\n5 2\n");
}

#[test]
fn tests_are_packed_within_their_sum_and_split_again() {
    let shape = Shape::parse("t: 1..9; t { n: 1..5; a[n]: 1..9 }; sum n <= 5").unwrap();
    let inputs = ["1\n2\n3 4\n", "1\n1\n5\n", "1\n2\n6 7\n", "1\n1\n8\n"].map(Vec::from);
    assert_eq!(shape.most_tests(), Some(5));
    let packed = shape.packed(&inputs).unwrap();
    assert_eq!(packed.count, 3);
    assert_eq!(
        Vec::from_iter(shape.read(packed.text).unwrap().tests()),
        inputs[..3]
    );
    assert_eq!(
        Shape::parse("n: 1..9; n { x: 1..9 }").unwrap().most_tests(),
        None
    );
}

#[test]
fn a_relaxing_graph_is_quadratic_for_a_search_that_revisits_vertices() {
    let shape = "n: 1..400, m: 1..800; graph(n, m) directed reachable, w: 1..1e9";
    let edges = Vec::from_iter(
        made(shape, origin(1, 400, Some(Style::Relaxing)))
            .lines()
            .skip(1)
            .map(numbers),
    );
    let (mut distances, mut steps) = (vec![i64::MAX; 401], 0);
    let mut queue = std::collections::BTreeSet::from([(0, 1)]);
    distances[1] = 0;
    while let Some((_, vertex)) = queue.pop_first() {
        for edge in edges.iter().filter(|edge| edge[0] == vertex) {
            let distance = distances[vertex as usize] + edge[2];
            steps += 1;
            if distance < distances[edge[1] as usize] {
                distances[edge[1] as usize] = distance;
                queue.insert((distance, edge[1]));
            }
        }
    }
    assert!(steps > 400 * 400 / 5, "{steps}");
}
