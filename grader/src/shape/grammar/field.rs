//! Parses a name, its length and its values.

use winnow::Parser;
use winnow::combinator::{alt, fail, not, opt, peek, preceded, repeat, separated, terminated};
use winnow::stream::Location;
use winnow::token::{one_of, take_till};

use super::arithmetic::expression;
use super::{
    Parsed, Text, expect, has_modifier, keyword, name, numbered_from, quoted, spaces, symbol,
};
use crate::shape::expr::{Bounds, Expr, Operator};
use crate::shape::long::{LongRange, MINUS};
use crate::shape::syntax::{Field, Item, Length, Notation};

/// Several names may share their values, as in `n, m: 1..100`.
pub fn fields(text: &mut Text) -> Parsed<Vec<Item>> {
    let start = text.current_token_start();
    let head = (name, opt(length), opt(length));
    let heads: Vec<_> = separated(1.., head, symbol(",")).parse_next(text)?;
    expect(symbol(":"), "`:` and its values, as in `: 1..100`").parse_next(text)?;
    let mut shared = values(text)?;
    shared.excluded = opt(preceded(symbol("!="), expression)).parse_next(text)?;
    while has_modifier(text) {
        let word = alt(["distinct", "sorted", "prime"].map(keyword));
        match expect(word, "`distinct`, `sorted`, `prime`, `,` or `;`").parse_next(text)? {
            "distinct" => shared.is_distinct = true,
            "sorted" => shared.is_sorted = true,
            _ => shared.is_prime = true,
        }
    }
    match &mut shared.notation {
        Notation::Letters(letters) if shared.is_sorted => letters.sort_unstable(),
        Notation::Words(words) if shared.is_sorted => {
            words.sort_by_cached_key(|word| (word.parse::<i128>().ok(), word.clone()));
        }
        _ => {}
    }
    shared.place = start..text.current_token_start();
    let field = |(name, length, inner_length): (&str, Option<Length>, Option<Length>)| {
        let named = |length| Field {
            name: name.to_owned(),
            length,
            ..shared.clone()
        };
        let inner_length = match &shared.notation {
            Notation::Long(range) => Some(Length::Free(range.lengths())),
            _ => inner_length,
        };
        Item::Field(Box::new(match (length, inner_length) {
            (length @ Some(_), inner_length @ Some(_)) => Field {
                each: Some(Box::new(Field {
                    is_distinct: false,
                    ..named(inner_length)
                })),
                ..named(length)
            },
            (length, inner_length) => named(length.or(inner_length)),
        }))
    };
    Ok(heads.into_iter().map(field).collect())
}

/// A field that has its values, and as yet no name.
fn values(text: &mut Text) -> Parsed<Field> {
    let among =
        |count: usize, notation| unnamed(Bounds::of_numbers(0, count as i128 - 1), notation);
    let no_operator = not(one_of(['.', '+', '-', '*', '/', '^']));
    let clock = alt((
        alt((symbol("hh:mm:ss"), symbol("HH:MM:SS"))).value(3),
        alt((symbol("hh:mm"), symbol("HH:MM"))).value(2),
    ));
    if let Some(letters) = opt(letters).parse_next(text)? {
        let mut field = among(letters.len(), Notation::Letters(letters));
        if let Some(count) = opt(preceded(keyword("first"), expression)).parse_next(text)? {
            field.bounds.high = count.plus(-1).with(Operator::Min, field.bounds.high);
        }
        Ok(field)
    } else if let Some(words) = opt(words).parse_next(text)? {
        Ok(among(words.len(), Notation::Words(words)))
    } else if let Some(parts) = opt(clock).parse_next(text)? {
        Ok(among(
            24 * 60_usize.pow(parts - 1),
            Notation::Clock { parts },
        ))
    } else if opt((keyword("brackets"), no_operator))
        .parse_next(text)?
        .is_some()
    {
        Ok(Field {
            is_balanced: true,
            ..among(2, Notation::Letters(vec!['(', ')']))
        })
    } else if opt(keyword("permutation")).parse_next(text)?.is_some() {
        let first = opt(numbered_from).parse_next(text)?.unwrap_or(1);
        Ok(Field {
            is_distinct: true,
            ..unnamed(Bounds::of_numbers(first, first), Notation::Permutation)
        })
    } else {
        numbers(text)
    }
}

fn numbers(text: &mut Text) -> Parsed<Field> {
    let start = *text;
    let or = || opt(preceded(keyword("or"), expression));
    let (low, mut special) = match (expression, or()).parse_next(text)? {
        (special, Some(low)) => (low, Some(special)),
        (low, None) => (low, None),
    };
    expect(symbol(".."), "`..` and the highest value").parse_next(text)?;
    let bounds = Bounds {
        low,
        high: expression(text)?,
    };
    if special.is_none() {
        special = or().parse_next(text)?;
    }
    if !LongRange::is_needed(&bounds) {
        return Ok(Field {
            special,
            ..unnamed(bounds, Notation::Number { places: 0 })
        });
    }
    let Some(range) = LongRange::new(&bounds) else {
        *text = start;
        let words =
            "bounds of 64 bits, or else two whole constants in order, of up to a million digits";
        return expect(fail, words).parse_next(text);
    };
    let digits = Bounds::of_numbers(if range.has_negatives() { MINUS } else { 0 }, 9);
    Ok(Field {
        special,
        ..unnamed(digits, Notation::Long(range))
    })
}

fn unnamed(bounds: Bounds, notation: Notation) -> Field {
    Field {
        name: String::new(),
        place: 0..0,
        id: 0,
        position: 0,
        element: 0,
        length: None,
        each: None,
        bounds,
        notation,
        excluded: None,
        special: None,
        matrix: None,
        is_prime: false,
        is_balanced: false,
        is_distinct: false,
        is_sorted: false,
    }
}

fn length(text: &mut Text) -> Parsed<Length> {
    let low = preceded(symbol("["), expression).parse_next(text)?;
    let high = (opt(peek('(')), expression).map(|(bracket, high)| match bracket {
        // Brackets say that `a[1..(n)]` is no list of indexes, so they must leave a trace.
        Some(_) => high.with(Operator::Multiply, Expr::Number(1)),
        None => high,
    });
    let high = opt(preceded(symbol(".."), high)).parse_next(text)?;
    expect(symbol("]"), "`]`").parse_next(text)?;
    Ok(match high {
        Some(high) => Length::Free(Bounds { low, high }),
        None => Length::Given(low),
    })
}

/// A dash is a range only between two letters of one case, or two digits.
fn letters(text: &mut Text) -> Parsed<Vec<char>> {
    peek(quoted).parse_next(text)?;
    let is_word = |word: &str| !word.is_empty() && !word.contains(char::is_whitespace);
    expect(
        peek(quoted.verify(is_word)),
        "the characters of a word, with no spaces",
    )
    .parse_next(text)?;
    let written = expect(
        quoted.verify(|word: &str| !has_other_notation(word)),
        "the characters alone, as in \"a-z\" or \"RGB\"",
    )
    .parse_next(text)?;
    let classes = [
        char::is_ascii_lowercase,
        char::is_ascii_uppercase,
        char::is_ascii_digit,
    ];
    let written = Vec::from_iter(written.chars());
    let (mut rest, mut letters) = (&written[..], Vec::new());
    while let [first, ..] = *rest {
        let (last, used) = match *rest {
            [_, '-' | '‐'..='―' | '−' | '－', last, ..]
                if classes.iter().any(|is| is(&first) && is(&last)) =>
            {
                (last, 3)
            }
            _ => (first, 1),
        };
        for letter in first.min(last)..=first.max(last) {
            if !letters.contains(&letter) {
                letters.push(letter);
            }
        }
        rest = &rest[used..];
    }
    Ok(letters)
}

/// In `[a-z]`, `a..z` and `R,G,B`, the signs are not meant as characters of the word.
fn has_other_notation(letters: &str) -> bool {
    let inner = letters
        .strip_prefix('[')
        .and_then(|rest| rest.strip_suffix(']'));
    let are_single =
        |sign| letters.contains(sign) && letters.split(sign).all(|part| part.chars().count() == 1);
    inner.is_some_and(|inside| inside.contains(char::is_alphanumeric))
        || letters.contains("..")
        || are_single(',')
}

/// Brackets that an operator follows are the start of a bound instead.
fn words(text: &mut Text) -> Parsed<Vec<String>> {
    let is_end = |character: char| character.is_whitespace() || "(),\"".contains(character);
    let one_word =
        quoted.verify(|word: &str| !word.is_empty() && !word.contains(char::is_whitespace));
    let word = alt((one_word, terminated(take_till(1.., is_end), spaces)));
    let words = repeat(1.., terminated(word.map(str::to_owned), opt(symbol(","))));
    let end = (symbol(")"), not(one_of(['.', '+', '-', '*', '/', '^'])));
    let mut list = preceded(symbol("("), terminated(words, end));
    let words: Vec<String> = peek(list.by_ref()).parse_next(text)?;
    let is_range = |word: &String, sign| {
        let ends = word.split_once(sign);
        ends.is_some_and(|(low, high)| {
            low.ends_with(char::is_alphanumeric) && high.contains(char::is_alphanumeric)
        })
    };
    let has_range = match &words[..] {
        [only] if is_range(only, "-") => true,
        [_, sign, _] if sign == ".." => true,
        _ => words.iter().any(|word| is_range(word, "..")),
    };
    if has_range && !text.starts_with("(\"") {
        return expect(
            fail,
            "a range without brackets, as in `1..9`, or words, as in `(YES NO)`",
        )
        .parse_next(text);
    }
    list.parse_next(text)
}
