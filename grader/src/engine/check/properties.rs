//! The streaming comparers against plain models that hold everything in memory.

use std::io::{self, Read};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use unicode_width::UnicodeWidthStr;

use super::difference::Difference;
use super::modes::first_difference;
use super::number::{self, Number};
use super::stream::Stream;
use super::tests::check;
use crate::model::plan::{Comparison, TokenRules};

const SPACES: [char; 6] = [' ', '\t', '\n', '\x0b', '\x0c', '\r'];

/// Gives at most so many bytes a read, which puts the edges of windows everywhere.
struct Trickle<'a>(&'a [u8], usize);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&mut self.0).take(self.1 as u64).read(buffer)
    }
}

fn find(got: &str, wanted: &str, mode: Comparison, steps: [usize; 2]) -> Option<Difference> {
    let mut got = Stream::new(Box::new(Trickle(got.as_bytes(), steps[0])));
    let mut wanted = Stream::new(Box::new(Trickle(wanted.as_bytes(), steps[1])));
    first_difference(&mut got, &mut wanted, mode).unwrap()
}

fn model(got: &str, wanted: &str, mode: Comparison) -> bool {
    match mode {
        Comparison::Exact => got == wanted,
        Comparison::Usaco => {
            let lines = |text: &str| -> Vec<String> {
                let mut lines: Vec<_> = text.split_inclusive('\n').map(String::from).collect();
                lines.resize(lines.len().max(1), String::new());
                lines
            };
            pairwise(&lines(got), &lines(wanted), |got, wanted| {
                let ending = got.strip_prefix(wanted.trim_end_matches('\n'));
                matches!(ending, Some("" | "\n" | "\r\n"))
            })
        }
        Comparison::Lines => {
            let [got, wanted] = [got, wanted].map(|text| text.trim_end_matches(SPACES));
            let [got, wanted] = [got, wanted].map(|text| Vec::from_iter(text.split('\n')));
            pairwise(&got, &wanted, |got, wanted| {
                got.trim_end_matches(SPACES) == wanted.trim_end_matches(SPACES)
            })
        }
        Comparison::Tokens(rules) => {
            // The empty tokens between neighbouring spaces pin each space to its place.
            let [got_tokens, wanted_tokens] = [got, wanted].map(|text| {
                let tokens = text.split(SPACES);
                Vec::from_iter(tokens.filter(|token| rules.exact_whitespace || !token.is_empty()))
            });
            (!rules.exact_whitespace || got.matches(SPACES).eq(wanted.matches(SPACES)))
                && pairwise(&got_tokens, &wanted_tokens, |a, b| token_model(a, b, rules))
        }
    }
}

fn token_model(got: &str, wanted: &str, rules: TokenRules) -> bool {
    let number = |token: &str| token.parse().ok().filter(|x: &f64| x.is_finite());
    let (absolute, relative) = (rules.absolute_tolerance, rules.relative_tolerance);
    match number(wanted) {
        Some(a) if absolute.or(relative).is_some() => number(got).is_some_and(|s| {
            absolute.is_some_and(|limit| (s - a).abs() <= limit)
                || relative.is_some_and(|limit| (s - a).abs() <= limit * a.abs())
        }),
        _ if rules.ignore_case => got.eq_ignore_ascii_case(wanted),
        _ => got == wanted,
    }
}

fn pairwise<T>(left: &[T], right: &[T], agree: impl Fn(&T, &T) -> bool) -> bool {
    left.len() == right.len() && left.iter().zip(right).all(|(a, b)| agree(a, b))
}

fn modes() -> impl Strategy<Value = Comparison> {
    let tolerance = || select(&[None, None, Some(0.25)][..]);
    let rules = (any::<[bool; 2]>(), tolerance(), tolerance());
    prop_oneof![
        select(&[Comparison::Exact, Comparison::Usaco, Comparison::Lines][..]),
        rules.prop_map(|(flags, absolute_tolerance, relative_tolerance)| {
            Comparison::Tokens(TokenRules {
                ignore_case: flags[0],
                exact_whitespace: flags[1],
                absolute_tolerance,
                relative_tolerance,
                forgives_rounding: false,
            })
        }),
    ]
}

/// Two texts that are equal but for one kind of slip, made often, and rarely any other.
fn texts() -> impl Strategy<Value = (String, String)> {
    const PIECES: &[&str] = &[
        "",
        " ",
        " ",
        "\n",
        "\n",
        "\r",
        "\t",
        "\x0b",
        "1",
        "20",
        ".",
        "-",
        "e",
        "a",
        "A",
        "é",
        "è",
        "\x1b",
        "nan",
        "/n",
        "0123456789012345678901234567890123456789",
    ];
    const SLIPS: &[[&str; 2]] = &[
        ["\r\n", "\n"],
        [" \n", "\n"],
        ["\n", "\t \n"],
        ["\n\n", "\n"],
        [" ", "\n"],
        [" ", "  "],
        ["Yes", "yES"],
        [" 1.1 ", " 1 "],
        ["", "\n"],
        ["\n", ""],
    ];
    let pairs = select(SLIPS).prop_flat_map(|slip| {
        let pair = prop_oneof![
            30 => select(PIECES).prop_map(|piece| [piece; 2]),
            6 => Just(slip),
            1 => [select(PIECES), select(PIECES)],
        ];
        prop_oneof![vec(pair.clone(), 0..5), vec(pair, 0..60)]
    });
    pairs.prop_map(|pairs| pairs.into_iter().map(|[a, b]| (a, b)).unzip())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 4000,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn modes_match_their_models_wherever_windows_end(
        (got, wanted) in texts(),
        mode in modes(),
        steps in [1..50_usize, 1..50],
    ) {
        let found = find(&got, &wanted, mode, [usize::MAX; 2]);
        prop_assert_eq!(found.is_none(), model(&got, &wanted, mode));
        prop_assert_eq!(find(&got, &wanted, mode, [1, 1]), found);
        prop_assert_eq!(find(&got, &wanted, mode, steps), found);
    }

    #[test]
    fn explanations_are_placed_bounded_and_safe((got, saved) in texts(), mode in modes()) {
        let plain = saved.replace("\r\n", "\n");
        let wanted = if mode == Comparison::Exact { &saved } else { &plain };
        let mismatch = check(&got, &saved, mode);
        prop_assert_eq!(mismatch.is_none(), model(&got, wanted, mode));
        let Some(mismatch) = mismatch else { return Ok(()) };

        let offset = find(&got, wanted, mode, [1, 1]).unwrap().output as usize;
        let offset = (0..=offset).rfind(|&at| got.is_char_boundary(at)).unwrap();
        let lines = Vec::from_iter(got[..offset].split('\n'));
        let column = lines[lines.len() - 1].chars().count() + 1;
        prop_assert_eq!((mismatch.line, mismatch.column), (lines.len() as u64, column as u64));

        prop_assert!(!mismatch.message.contains(char::is_control));
        prop_assert!((1..=13).contains(&mismatch.diff.len()));
        for row in mismatch.diff {
            prop_assert!(row.text.width() <= 66 && !row.text.contains(char::is_control));
        }
        if !matches!(mode, Comparison::Tokens(_)) {
            let hinted = matches!(mismatch.hint, Some(super::hints::Cause::Whitespace(_)));
            let tokens = Comparison::Tokens(TokenRules::default());
            prop_assert_eq!(hinted, model(&got, &plain, tokens));
        }
    }

    #[test]
    fn a_number_in_pieces_is_the_number_whole(
        parts in vec(select(&["-", "+", ".", "e", "E", "0", "00", "7", "31", "inf"][..]), 0..8),
    ) {
        let mut pieces = Number::default();
        parts.iter().for_each(|part| pieces.push(part.as_bytes()));
        prop_assert_eq!(pieces.value(), number::parse(parts.concat().as_bytes()));
    }
}
