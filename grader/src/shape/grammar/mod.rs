//! Parses a shape. Each parser also takes the spaces after what it matches.

mod arithmetic;

use winnow::Parser;
use winnow::ascii::{digit1, till_line_ending};
use winnow::combinator::{
    alt, cut_err, eof, not, opt, peek, preceded, repeat, separated, terminated,
};
use winnow::error::{ContextError, ErrMode};
use winnow::stream::{LocatingSlice, Location};
use winnow::token::{one_of, take_till, take_while};

use super::expr::{Bounds, Expr};
use super::mistake::Mistake;
use super::syntax::{Field, Graph, GraphKind, Item, Length, Line, Notation, Repeat, Sum};
use arithmetic::expression;

type Text<'a> = LocatingSlice<&'a str>;
/// A parse error, whose context says what was expected.
type Fault = ErrMode<ContextError<&'static str>>;
type Parsed<T> = Result<T, Fault>;

pub fn parse(text: &str) -> Result<Vec<Line>, Mistake> {
    let mut shape = terminated(lines, expect(eof, "`,`, `;` or the end"));
    shape.parse(LocatingSlice::new(text)).map_err(|error| {
        let expected = error.inner().context().next().unwrap_or(&"something else");
        let hint = match text[error.offset()..].starts_with(['<', '≤']) {
            true => "; `1 ≤ n ≤ 100` is written `n: 1..100`",
            false => "",
        };
        Mistake::new(error.offset(), format!("expected {expected}{hint}"))
    })
}

pub fn number(text: &str) -> Option<Expr> {
    expression.parse(LocatingSlice::new(text.trim())).ok()
}

fn lines(text: &mut Text) -> Parsed<Vec<Line>> {
    let ends = || repeat::<_, _, (), _, _>(1.., alt((symbol(";"), symbol("\n"))));
    (spaces, opt(ends())).parse_next(text)?;
    let mut lines = Vec::new();
    loop {
        lines.push(line(text)?);
        let is_ended = opt(ends()).parse_next(text)?.is_some();
        let is_block = matches!(lines.last(), Some(Line::Repeat(_)));
        if text.is_empty() || text.starts_with('}') || !(is_ended || is_block) {
            return Ok(lines);
        }
    }
}

fn line(text: &mut Text) -> Parsed<Line> {
    let bar = (opt(symbol("\n")), symbol("|"), opt(symbol("\n")));
    let forms = separated(1.., items, bar).map(Line::Items);
    alt((sum, block, graph, forms)).parse_next(text)
}

fn block(text: &mut Text) -> Parsed<Line> {
    peek((
        take_till(0.., ['{', '}', ';', ':', '|', '\n', '"', '#']),
        '{',
    ))
    .parse_next(text)?;
    let (count, place) = expression.with_span().parse_next(text)?;
    expect(symbol("{"), "`{`").parse_next(text)?;
    let body = terminated(lines, expect(symbol("}"), "`,`, `;` or `}`")).parse_next(text)?;
    Ok(Line::Repeat(Repeat {
        count,
        place,
        position: 0,
        body,
    }))
}

fn sum(text: &mut Text) -> Parsed<Line> {
    let start = (keyword("sum"), not(one_of([':', '[', '{', ','])));
    let parts = (
        start,
        expression,
        expect(alt((symbol("<="), symbol("≤"))), "`<=`"),
        expression,
    );
    let ((_, term, _, bound), place) = parts.with_span().parse_next(text)?;
    Ok(Line::Sum(Sum {
        place,
        term,
        bound,
        total: 0,
        depth: 0,
    }))
}

fn graph(text: &mut Text) -> Parsed<Line> {
    let start = text.current_token_start();
    let which = alt((keyword("tree").value(true), keyword("graph").value(false)));
    let is_tree = terminated(which, symbol("(")).parse_next(text)?;
    let vertices = expression(text)?;
    let edges = match is_tree {
        true => vertices.clone().plus(-1),
        false => preceded(
            expect(symbol(","), "`,` and the number of edges"),
            expression,
        )
        .parse_next(text)?,
    };
    expect(symbol(")"), "`)`").parse_next(text)?;
    let mut kind = GraphKind {
        is_connected: is_tree,
        is_acyclic: is_tree,
        first_vertex: 1,
        ..GraphKind::default()
    };
    let mut is_loopless = false;
    while text.starts_with(char::is_alphabetic) {
        let mut has = |word| {
            opt(keyword(word))
                .parse_next(text)
                .map(|found| found.is_some())
        };
        if !is_tree && has("connected")? {
            kind.is_connected = true;
        } else if !is_tree && has("acyclic")? {
            kind.is_acyclic = true;
        } else if !is_tree && has("multi")? {
            kind.has_doubles = true;
        } else if !is_tree && has("loopless")? {
            is_loopless = true;
        } else if has("ordered")? {
            kind.is_ordered = true;
        } else if !is_tree && has("directed")? {
            kind.is_directed = true;
        } else {
            let words = match is_tree {
                true => "`ordered`, `from 0`, `,` or `;`",
                false => {
                    "`connected`, `directed`, `acyclic`, `multi`, `loopless`, `ordered`, `from 0`, `,` or `;`"
                }
            };
            kind.first_vertex = expect(numbered_from, words).parse_next(text)?;
        }
    }
    kind.is_acyclic |= kind.is_ordered && kind.is_directed;
    // Without directions, a double edge is a cycle.
    kind.has_doubles &= kind.is_directed || !kind.is_acyclic;
    kind.has_loops = kind.has_doubles && !is_loopless && !kind.is_acyclic && !kind.is_ordered;
    let place = start..text.current_token_start();
    let rest = opt(preceded(symbol(","), items))
        .parse_next(text)?
        .unwrap_or_default();
    Ok(Line::Graph(Graph {
        place,
        vertices,
        edges,
        kind,
        position: 0,
        rest,
    }))
}

fn numbered_from(text: &mut Text) -> Parsed<i128> {
    let first = alt((symbol("0").value(0), symbol("1").value(1)));
    preceded(keyword("from"), expect(first, "0 or 1")).parse_next(text)
}

fn items(text: &mut Text) -> Parsed<Vec<Item>> {
    let number = terminated((opt('-'), digit1, opt(('.', digit1))).take(), spaces);
    let literal = alt((number, quoted)).map(|word: &str| vec![Item::Literal(word.to_owned())]);
    let item = expect(alt((literal, fields)), "a name, as in `n: 1..100`");
    let items: Vec<_> = separated(1.., item, (symbol(","), opt(symbol("\n")))).parse_next(text)?;
    Ok(items.into_iter().flatten().collect())
}

/// Several names may share their values, as in `n, m: 1..100`.
fn fields(text: &mut Text) -> Parsed<Vec<Item>> {
    let start = text.current_token_start();
    let head = (name, opt(preceded(symbol("["), length)));
    let heads: Vec<_> = separated(1.., head, symbol(",")).parse_next(text)?;
    expect(symbol(":"), "`:` and its values, as in `: 1..100`").parse_next(text)?;
    let mut is_distinct = false;
    let (bounds, mut notation) = if let Some(letters) = opt(letters).parse_next(text)? {
        (
            Bounds::of_numbers(0, letters.len() as i128 - 1),
            Notation::Letters(letters),
        )
    } else if let Some(words) = opt(words).parse_next(text)? {
        (
            Bounds::of_numbers(0, words.len() as i128 - 1),
            Notation::Words(words),
        )
    } else if opt(keyword("permutation")).parse_next(text)?.is_some() {
        let first = opt(numbered_from).parse_next(text)?.unwrap_or(1);
        is_distinct = true;
        (Bounds::of_numbers(first, first), Notation::Permutation)
    } else {
        let low = terminated(
            expression,
            expect(symbol(".."), "`..` and the highest value"),
        )
        .parse_next(text)?;
        (
            Bounds {
                low,
                high: expression(text)?,
            },
            Notation::Number { places: 0 },
        )
    };
    let excluded = opt(preceded(symbol("!="), expression)).parse_next(text)?;
    let mut is_sorted = false;
    while text.starts_with(char::is_alphabetic) {
        let word = alt((keyword("distinct"), keyword("sorted")));
        match expect(word, "`distinct`, `sorted`, `,` or `;`").parse_next(text)? {
            "distinct" => is_distinct = true,
            _ => is_sorted = true,
        }
    }
    if let (true, Notation::Letters(letters)) = (is_sorted, &mut notation) {
        letters.sort_unstable();
    }
    let place = start..text.current_token_start();
    let field = |(name, length): (&str, _)| {
        Item::Field(Box::new(Field {
            name: name.to_owned(),
            place: place.clone(),
            id: 0,
            position: 0,
            length,
            bounds: bounds.clone(),
            notation: notation.clone(),
            excluded: excluded.clone(),
            is_distinct,
            is_sorted,
        }))
    };
    Ok(heads.into_iter().map(field).collect())
}

fn length(text: &mut Text) -> Parsed<Length> {
    let (low, high) = (expression, opt(preceded(symbol(".."), expression))).parse_next(text)?;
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
            [_, '-', last, ..] if classes.iter().any(|is| is(&first) && is(&last)) => (last, 3),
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
    preceded(symbol("("), terminated(words, end)).parse_next(text)
}

fn quoted<'a>(text: &mut Text<'a>) -> Parsed<&'a str> {
    let quote = match one_of(['"', '\'', '“', '‘']).parse_next(text)? {
        '“' => '”',
        '‘' => '’',
        same => same,
    };
    let end = (expect(quote, "the closing quote"), spaces);
    terminated(take_till(0.., [quote, '\n']), end).parse_next(text)
}

fn name<'a>(text: &mut Text<'a>) -> Parsed<&'a str> {
    let rest = take_while(0.., |character: char| {
        character.is_alphabetic() || character.is_ascii_digit() || character == '_'
    });
    let first = one_of(|character: char| character.is_alphabetic() || character == '_');
    terminated((first, rest).take(), spaces).parse_next(text)
}

fn keyword<'a>(word: &'static str) -> impl Parser<Text<'a>, &'a str, Fault> {
    name.verify(move |found: &str| found == word)
}

fn symbol<'a>(symbol: &'static str) -> impl Parser<Text<'a>, &'a str, Fault> {
    terminated(symbol, spaces)
}

fn expect<'a, T>(
    parser: impl Parser<Text<'a>, T, Fault>,
    what: &'static str,
) -> impl Parser<Text<'a>, T, Fault> {
    cut_err(parser).context(what)
}

fn spaces(text: &mut Text) -> Parsed<()> {
    let blank = take_while(0.., |character: char| {
        character.is_whitespace() && character != '\n'
    });
    (blank, opt(('#', till_line_ending, opt('\r'))))
        .void()
        .parse_next(text)
}
