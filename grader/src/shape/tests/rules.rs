//! Rules beyond a range: what they mean, and that they are met at the full bounds.

use super::*;

pub const SHAPES: [&str; 41] = [
    "n, m, c: 1..1e5; where m*c >= n",
    "n: 2..3000; a[n]: 1..n; where a[i] != i",
    "n: 1..3000; a[n]: 1..1e9; where sum(a) % 2 == 0",
    "n: 1..3000; n { x, y: 1..55 } distinct",
    "n: 1..2000, m: 0..3000; graph(n, m) directed reachable, w: 1..1e9",
    "p: 2..1e9 prime; x: 1..10^100",
    "n: 1..2000; s[2*n]: brackets",
    "n: 1..500; w[n][1..3]: \"a-z\" distinct",
    "h: 1..50, w: 2..50; h { row[w]: \".#SG\" }; where count(row, \"S\") == 1 and count(row, \"G\") == 1",
    "n: 1..40; n { a[n]: 1..9 } symmetric diagonal 0",
    "n: 1..3000; p[n]: -1 or 1..n",
    "n: 1..40, m: 0..2000; graph(n, m) loops",
    "n: 1..500; n { from, to: hh:mm:ss; where from < to }",
    "n: 2..60, m: 0..n(n-1)/2; m { u: 1..n, v: u+1..n } distinct",
    "n: 2..3000; p[n]: permutation; where p[i] != i",
    "n: 1..500; a[n]: 2..1e6 prime distinct",
    "n: 1..3000, s: 1..1e6; a[n]: 1..1000; where sum(a) == s",
    "n: 1..3000; a[n]: 1..1e9; k: min(a)..max(a), j: 1..sum(a)",
    "n: 1..3000, k: 0..1e9; a[n]: -5..5; where count(a[i] > 0) == k",
    "h, w: 1..3000; h { s[w]: \".#\" }; where h*w <= 3000",
    "n: 1..3000; s[n]: \"0-9\"; where s[1] != \"0\" and s[i] != s[i+1]",
    "n: 1..3000; a[n]: 1..1e9; where a[i] < a[i+1]",
    "n: 1..3000; a[n]: 1..9; b[n]: 1..a[i]; x: 1..10; where a[i] != x",
    "t: 1..300; t { n: 2..3000; a[n]: 0..n; where sum(a) % n == 0 and a[1] == 0 }; sum n <= 3000",
    "n: 1..500; n { x, y: -1e9..1e9; where x*x + y*y <= 10^12 and not (x == 0 and y == 0) }",
    "n: 1..1000; n { x: 1..1e9; where abs(x - x[i-1]) <= 3 }",
    "n: 1..100; a[n]: -10^30..10^30-1",
    "n: 1..500, m: 1..2000; n { k: 1..9, a[k]: 0..1 }; where sum(k) == m",
    "n: 1..1000; n { s[1..4]: \"a-f\" } distinct",
    "n: 1..1e9, d: 2..1e9; where n % d == 0",
    "n: 1..500; a[n]: 1..1e9 distinct sorted; where sum(a) <= 1e6",
    "n: 1..500, m: 0..900; graph(n, m) directed acyclic reachable from 0",
    "n: 1..50, m: 0..3000; m { u: 1..n, v: 1..n != u } distinct",
    "n: 1..30; n { s[n]: \"ox\" } diagonal \"-\"",
    "n: 1..500; a[n]: -9..9 != 0; where max(a) - min(a) <= 4",
    "n: 1..500; n { c: (L R), a, b: 1..1e9; where gcd(a, b) == 1 and (c == \"L\" or a > b) }",
    "where: 1..9, prime: 1..where; prime { count: 1..9 } distinct: 1..3; abs, not, brackets: 1..9; or: brackets..9",
    "n: 1..9; s[2..40]: brackets; w[1..(n)][2]: \"ab\"",
    "n: 1..500; n { x: 0.00..1.00, y: 0.0..1.0; where x + y <= 1 }",
    "n: 2..30, m: 0..900; m { u, v: 1..n; where u < v } distinct",
    "n: 1..500, k: 1..30; s[n]: \"a-z\" first k; n { c: \"A-Z\" first k }",
];

#[test]
fn the_largest_inputs_meet_their_rules_in_every_style() {
    for text in SHAPES {
        let shape = Shape::parse(text).unwrap_or_else(|why| panic!("{why}"));
        let size = *shape.sizes().unwrap().end();
        for style in shape.styles() {
            let input = shape.generate(origin(2, size, Some(style)));
            let input = input.unwrap_or_else(|why| panic!("{text}, {style}: {why}"));
            let fitted = shape
                .read(input)
                .unwrap_or_else(|why| panic!("{text}, {style}: {why}"));
            let size_id = shape.size.as_ref().unwrap().id;
            let has_size = |cell: &read::MatchedField| {
                cell.field.id == size_id && cell.values == [size.into()]
            };
            assert!(
                style == Style::ManyTests || fitted.cells.iter().any(has_size),
                "{text}, {style}"
            );
        }
    }
}

#[test]
fn a_rule_admits_what_it_says_and_names_what_breaks_it() {
    for (shape, legal, illegal, fault) in [
        (0, "6 2 3", "7 2 3", "line 1: 3 breaks `where m*c >= n`"),
        (1, "2\n2 1", "2\n2 2", "line 2: 2 breaks `where a[i] != i`"),
        (2, "2\n1 3", "2\n1 2", "a total of 3 breaks"),
        (
            3,
            "2\n1 2\n2 1",
            "2\n1 2\n1  2",
            "line 3: a second such line",
        ),
        (4, "2 1\n1 2 5", "2 1\n2 1 5", "reaches 1 of 2"),
        (5, "7\n123456789012345678901234567890", "9\n1", "9 breaks"),
        (5, "2\n1", "2\n01", "`01` breaks"),
        (
            5,
            &format!("2\n1{:0100}", 0),
            &format!("2\n1{:0100}", 1),
            "breaks `x: 1..10^100`",
        ),
        (6, "2\n(())", "2\n())(", "without its match"),
        (6, "2\n()()", "2\n((()", "without its match"),
        (
            40,
            "1 2\nb\nB",
            "1 2\nc\nB",
            "breaks `s[n]: \"a-z\" first k`",
        ),
        (7, "2\nab a", "2\nab ab", "a second `ab`"),
        (7, "2\nab a", "2\nab", "a length of 1"),
        (8, "2 2\nS.\n#G", "2 2\nS.\nSG", "a total of 2"),
        (9, "2\n0 3\n3 0", "2\n0 3\n4 0", "4 in place of 3"),
        (9, "1\n0", "1\n1", "1 in place of 0"),
        (10, "2\n-1 2", "2\n0 2", "0 breaks"),
        (11, "1 1\n1 1", "2 2\n1 1\n1 1", "a double edge"),
        (
            12,
            "1\n09:59:59 10:00:00",
            "1\n09:60:00 11:00:00",
            "`09:60:00` breaks",
        ),
        (
            12,
            "1\n00:00:00 23:59:59",
            "1\n10:00:00 09:59:59",
            "09:59:59 breaks",
        ),
        (17, "2\n3 5\n5 8", "2\n3 5\n5 9", "outside 1..8"),
        (20, "3\n101", "3\n100", "0 breaks"),
        (22, "2\n1 2\n1 2\n3", "2\n1 2\n1 2\n2", "line 4: 2 breaks"),
        (25, "2\n5\n8", "2\n5\n9", "line 3: 9 breaks"),
        (
            26,
            &format!("2\n-1{:030} 0", 0),
            &format!("1\n1{:030}", 0),
            "breaks",
        ),
        (35, "1\nL 2 3", "1\nR 2 3", "3 breaks"),
    ] {
        let shape = Shape::parse(SHAPES[shape]).unwrap();
        assert_eq!(misfit_of(&shape, legal.into()), None, "{legal}");
        let misfit = misfit_of(&shape, illegal.into()).unwrap_or_default();
        assert!(misfit.contains(fault), "{illegal}: {misfit}");
    }
}

#[test]
fn a_rule_that_cannot_be_met_is_an_error() {
    for text in [
        "n: 1..99; a[n]: 1..9; where a[i] > 9",
        "n: 1..99; a[n]: 1..9; where a[i] % 2 == 0 and sum(a) % 2 == 1",
        "n: 9..99; n { s[1..2]: \"ab\" } distinct",
        "n: 5..99; a[n]: 1..10 prime distinct",
        "a, b, c: 1..1e9; where 2a + 4b == 6c + 1",
    ] {
        let input = Shape::parse(text).and_then(|shape| shape.generate(origin(1, 50, None)));
        assert!(input.unwrap_err().to_string().contains("be met"), "{text}");
    }
}

#[test]
fn rules_survive_shrinking() {
    let smallest = |shape: usize, size| {
        let shape = Shape::parse(SHAPES[shape]).unwrap();
        let input = shape
            .generate(origin(1, size, Some(Style::Uniform)))
            .unwrap();
        shrunk(&shape, input, |_| true)
    };
    assert_eq!(smallest(1, 20), "2\n2 1\n");
    assert_eq!(smallest(2, 20), "1\n2\n");
    assert_eq!(smallest(5, 1000), "2\n1\n");
    assert_eq!(smallest(6, 20), "1\n()\n");
    assert_eq!(smallest(7, 20), "1\na\n");
    assert_eq!(smallest(9, 9), "1\n0\n");
    assert!(["1 2\nSG\n", "1 2\nGS\n"].contains(&&*smallest(8, 9)));
}

#[test]
fn any_dash_makes_a_range_of_letters() {
    assert_eq!(
        made("s[26]: \"a–z\" distinct sorted", origin(1, 1, None)),
        "abcdefghijklmnopqrstuvwxyz\n"
    );
}

#[test]
fn no_seed_or_usual_size_is_too_unlucky_for_a_count() {
    for text in [
        r#"n: 1..99; s[n]: "RG"; where count(s, "R") >= 9 and count(s, "G") >= 9"#,
        r#"n: 1..99; s[n]: "ab"; where count(s, "a") == count(s, "b")"#,
        r#"n: 1..99; s[n]: "ab"; where s[i] != s[i+1]; where count(s, "a") > n/2"#,
        r#"h, w: 1..9; h { s[w]: ".xS" }; where count(s, "S") == 1 and count(s, ".") >= 20 and count(s, "x") >= 20"#,
        r#"t: 1..9; t { n: 1..20; s[n]: "RGB"; where count(s, "R") >= 3 and count(s, "G") >= 3 }"#,
        "q: 1..99; q { 1, x: 1..9 | t: 2..2, y: 1..9 }; where count(t, 2) >= 5",
    ] {
        let shape = Shape::parse(text).unwrap();
        for seed in 0..40 {
            let recipe = InputRecipe {
                lengths: Lengths::Random,
                ..origin(seed, 1 + seed % 9, None)
            };
            let input = shape
                .generate(recipe)
                .unwrap_or_else(|why| panic!("{text}, {recipe}: {why}"));
            assert_eq!(misfit_of(&shape, input), None);
        }
    }
}
