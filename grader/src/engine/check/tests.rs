use std::io::{Seek, Write};

use unicode_width::UnicodeWidthStr;

use super::*;
use crate::model::plan::Comparison::{Exact, Lines, Tokens, Usaco};
use crate::model::plan::TokenRules;
use crate::model::results::Side;

const PLAIN: TokenRules = TokenRules {
    ignore_case: false,
    exact_whitespace: false,
    absolute_tolerance: None,
    relative_tolerance: None,
    forgives_rounding: false,
};
const TOKENS: Comparison = Tokens(PLAIN);
const CLOSE: Comparison = within(Some(1e-3), Some(1e-3));

const fn within(absolute_tolerance: Option<f64>, relative_tolerance: Option<f64>) -> Comparison {
    Tokens(TokenRules {
        absolute_tolerance,
        relative_tolerance,
        ..PLAIN
    })
}

pub fn check(
    got: impl AsRef<[u8]>,
    wanted: impl AsRef<[u8]>,
    mode: Comparison,
) -> Option<Mismatch> {
    let mut answer = tempfile::NamedTempFile::new().unwrap();
    answer.write_all(wanted.as_ref()).unwrap();
    compare(
        Content::bytes(got.as_ref()),
        Content::file(answer.path()),
        mode,
    )
    .unwrap()
}

fn diff(got: &str, wanted: &str, mode: Comparison) -> Vec<String> {
    let row = |row: DiffLine| match (row.side, row.line) {
        (Side::Both, Some(line)) => format!(" {line} {}", row.text),
        (Side::Expected, Some(line)) => format!("-{line} {}", row.text),
        (Side::Actual, Some(line)) => format!("+{line} {}", row.text),
        _ => format!("({})", row.text),
    };
    let rows = check(got, wanted, mode).unwrap().diff;
    rows.into_iter().map(row).collect()
}

#[test]
fn each_mode_forgives_more_than_the_last() {
    for (got, strictest) in [
        ("1 2\n3\n", 0),
        ("1 2\r\n3\r\n", 1),
        ("1 2\n3", 1),
        ("1 2 \n3\t\n", 2),
        ("1 2\n3\n\n", 2),
        (" 1 2\n3\n", 3),
        ("1 2\n\n3\n", 3),
        ("1\x0b2\x0c3", 3),
        ("12\n3\n", 4),
        ("\u{feff}1 2\n3\n", 4),
    ] {
        for (rank, mode) in [Exact, Usaco, Lines, TOKENS].into_iter().enumerate() {
            let matches = check(got, "1 2\n3\n", mode).is_none();
            assert_eq!(matches, rank >= strictest, "{got:?} under {mode:?}");
        }
    }
}

#[test]
fn only_exact_sees_how_the_answer_was_saved() {
    for saved in [&b"\xef\xbb\xbf1\r\n"[..], b"\xff\xfe1\0\r\0\n\0"] {
        assert_eq!(check("1\n", saved, Usaco), None);
        assert_eq!(check(saved, saved, Exact), None);
        assert_eq!(check("1\n", saved, Exact).unwrap().hint, None);
    }
}

#[test]
fn a_file_is_read_from_its_start_and_its_cursor_left() {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(&b"12\n".repeat(100_000)).unwrap();
    let output = Content::file(file.path());
    assert_eq!(
        compare(output, Content::file(file.path()), Lines).unwrap(),
        None
    );
    assert!(compare(output, Content::file(&file.path().join("absent")), Lines).is_err());
    assert_eq!(file.stream_position().unwrap(), 300_000);
}

#[test]
fn numbers_compare_within_the_tolerance() {
    for got in [".5", "+0.5004", "5.e-1", "500E-3"] {
        assert_eq!(check(got, "0.5", CLOSE), None, "{got}");
    }
    for got in [
        "nan",
        "inf",
        "-Infinity",
        "1e999",
        "0x.8",
        ".",
        "0.5f",
        "0.502",
    ] {
        assert!(check(got, "0.5", CLOSE).is_some(), "{got}");
    }
    assert_eq!(check("nan inf", "nan inf", CLOSE), None);
    assert!(check("1e999", "inf", CLOSE).is_some());
    assert!(check("1.0", "1", TOKENS).is_some());
    assert_eq!(check("-101", "-100", within(None, Some(0.02))), None);
    assert!(check("-101", "-100", within(Some(0.02), None)).is_some());
    assert!(check("0.01", "0", within(None, Some(0.02))).is_some());
}

#[test]
fn a_number_may_have_any_length() {
    let zeros = "0".repeat(300_000);
    assert_eq!(check(format!("{zeros}1.{zeros}7"), "1", CLOSE), None);
    assert_eq!(check(format!("0.{zeros}2e300001"), "2", CLOSE), None);
    assert_eq!(
        check(format!("1.{zeros}1"), format!("1.{zeros}2"), CLOSE),
        None
    );
    let mismatch = check(format!("7 1.{zeros}x"), "7 1", CLOSE).unwrap();
    assert_eq!(mismatch.column, 3);
}

#[test]
#[rustfmt::skip]
fn messages_say_what_and_where() {
    for (got, wanted, mode, message) in [
        ("1\n10 14\n", "1\n10 13\n", Lines, r#"line 2, column 5: expected "13", got "14""#),
        ("1 \n13", "1\n134", Lines, r#"line 2, column 3: expected "134", got "13""#),
        ("é é", "é è", Lines, r#"line 1, column 3: expected "è", got "é""#),
        ("1 2", "1\n2", Lines, "line 1, column 2: expected a newline, got a space"),
        ("1\u{a0}2", "1 2", Lines, r#"line 1, column 2: expected "1", got "1\u{a0}2""#),
        ("", "7\n", Lines, r#"the output is empty, expected "7""#),
        ("1\n", "1\n2\n", Lines, r#"line 2, column 1: the output ends early, expected "2""#),
        ("1\n\n x", "1", Lines, r#"line 3, column 2: extra text after the answer, got "x""#),
        ("1\n\n", "1\n", Usaco, "line 2, column 1: extra text after the answer, got an empty line"),
        ("1", "1\n", Exact, "line 1, column 2: the output ends early, expected a newline"),
        ("\n\n1 3", "1 2", TOKENS, r#"line 3, column 3: expected "2", got "3""#),
        ("nan", "1", CLOSE, r#"line 1, column 1: expected "1", got "nan", which is not a finite number"#),
        ("54323", "2.0", CLOSE, r#"line 1, column 1: expected "2.0", got "54323" (off by 5.43e4, at most 0.002 allowed)"#),
        ("2.1", "2.0", CLOSE, r#"line 1, column 1: expected "2.0", got "2.1" (off by 0.1, at most 0.002 allowed)"#),
    ] {
        assert_eq!(check(got, wanted, mode).unwrap().message, message);
    }
}

#[test]
fn raw_bytes_are_escaped() {
    let mismatch = check(b"\xff\0\x1b[2J\n", "ok\n", Lines).unwrap();
    assert!(mismatch.message.ends_with(r#"got "\xff\x00\x1b[2J""#));
    assert_eq!(mismatch.diff[1].text, r"\xff\x00\x1b[2J");
}

#[test]
fn hints_are_true_of_the_whole_output() {
    let strict = Tokens(TokenRules {
        exact_whitespace: true,
        ..PLAIN
    });
    for (got, mode, hint) in [
        ("Yes\r\n2\r\n", Exact, r#"`compare = "usaco"`"#),
        ("Yes\r\n2 \r\n", Exact, r#"`compare = "lines"`"#),
        ("Yes \n2\n", Usaco, r#"`compare = "lines"`"#),
        ("Yes 2\n", Lines, r#"`compare = "tokens"`"#),
        ("Yes 2\n", strict, "`space_change_sensitive`"),
        ("YES \n2\n", Lines, "only in letter case"),
        ("YES 2.0", CLOSE, "only in letter case"),
        ("YES 2\n", Lines, "only in whitespace and letter case"),
        ("Yes\n2.0000001\n", Lines, "`tolerance = 1e-6`"),
        ("Yes/n2/n", Lines, r#""/n""#),
    ] {
        let hint_for = |got: &str| check(got, "Yes\n2\n", mode).unwrap().hint;
        let given = hint_for(got)
            .unwrap()
            .words(crate::model::plan::Authority::TaskTable);
        assert!(given.contains(hint), "{given}");
        assert_eq!(hint_for(&got.replace('2', "3")), None);
    }
}

#[test]
fn the_diff_shows_the_first_change() {
    let wanted = "a\nb\nc\nd e\nf\ng\nh\n";
    assert_eq!(
        diff("a\nb\nc\nd\te \nf \ng\nh\n", wanted, Lines).join("|"),
        "(1 line above)| 2 b| 3 c|-4 d·e|+4 d→e·| 5 f | 6 g|\
         (1 more line in the output, 1 in the answer)"
    );
    assert_eq!(diff("a\nc\n", "a\nb\nc\n", Lines), [" 1 a", "-2 b", " 2 c"]);
    assert_eq!(diff("a\n\nb\n", "a\nb\n", Lines), [" 1 a", "+2 ↵", " 3 b"]);
    assert_eq!(diff("a", "a\n", Exact), ["-1 a↵", "+1 a"]);
    assert_eq!(
        diff("3\n2.0\n", "1\n2\n", CLOSE),
        ["-1 1", "+1 3", " 2 2.0"]
    );
}

#[test]
fn many_wrong_lines_are_counted_and_left_out() {
    let right = "1\n".repeat(200_000);
    let (got, wanted) = ("2\n".repeat(100_000), "3\n".repeat(100_001));
    assert_eq!(
        diff(&(right.clone() + &got), &(right + &wanted), Lines).join("|"),
        "(199,998 lines above)| 199999 1| 200000 1|-200001 3|-200002 3|-200003 3|\
         +200001 2|+200002 2|+200003 2|(99,997 more lines in the output, 99,998 in the answer)"
    );
}

#[test]
fn a_long_line_is_cut_around_the_difference() {
    let side = "界".repeat(100_000);
    let (got, wanted) = (format!("{side}X{side}"), format!("{side}Y{side}"));
    for mode in [Exact, Usaco, Lines, TOKENS, CLOSE] {
        let mismatch = check(&got, &wanted, mode).unwrap();
        assert_eq!((mismatch.line, mismatch.column), (1, 100_001));
        assert!(mismatch.message.width() < 130, "{}", mismatch.message);
        let [expected, actual, gap] = &mismatch.diff[..] else {
            panic!("{:?}", mismatch.diff);
        };
        assert_eq!(actual.text, format!("…{}X{}…", &side[..48], &side[..45]));
        assert_eq!(expected.text, actual.text.replace('X', "Y"));
        assert_eq!(
            gap.text,
            "cut at … (output: 600,001 bytes, answer: 600,001)"
        );
    }
}

#[test]
fn a_long_run_of_blanks_counts_only_if_text_follows() {
    let blanks = " ".repeat(300_000);
    assert_eq!(check(format!("1\n2{blanks}\n"), "1\n2\n", Lines), None);
    let mismatch = check(format!("1\n2{blanks}3\n"), "1\n2\n", Lines).unwrap();
    assert_eq!((mismatch.line, mismatch.column), (2, 2));
}
