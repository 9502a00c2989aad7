//! Parses a shape. Each parser also takes the spaces after what it matches.

mod arithmetic;
mod field;

use winnow::Parser;
use winnow::ascii::{digit1, till_line_ending};
use winnow::combinator::{
    alt, cut_err, eof, fail, not, opt, peek, preceded, repeat, separated, terminated,
};
use winnow::error::{ContextError, ErrMode};
use winnow::stream::{LocatingSlice, Location};
use winnow::token::{one_of, take_till, take_while};

use super::expr::Expr;
use super::mistake::Mistake;
use super::syntax::{Graph, GraphKind, Item, Line, Matrix, Repeat, Sum};
use arithmetic::{expression, test};
use field::fields;

type Text<'a> = LocatingSlice<&'a str>;
/// A parse error, whose context says what was expected.
type Fault = ErrMode<ContextError<&'static str>>;
type Parsed<T> = Result<T, Fault>;

pub fn parse(text: &str) -> Result<Vec<Line>, Mistake> {
    check_visible(text)?;
    let mut shape = terminated(lines, expect(eof, "`,`, `;` or the end"));
    shape.parse(LocatingSlice::new(text)).map_err(|error| {
        let expected = error.inner().context().next().unwrap_or(&"something else");
        let hint = match text[error.offset()..].chars().next() {
            Some('?') => "; this is a draft, so fill in each `?` from the statement".to_owned(),
            Some('<' | '≤') => "; `1 ≤ n ≤ 100` is written `n: 1..100`".to_owned(),
            Some(wide @ '！'..='～') => {
                let plain = char::from((u32::from(wide) - u32::from('！')) as u8 + b'!');
                format!("; `{wide}` is a full-width `{plain}`")
            }
            _ => String::new(),
        };
        Mistake::new(error.offset(), format!("expected {expected}{hint}"))
    })
}

/// Text that is copied from a page brings such characters with it.
fn check_visible(text: &str) -> Result<(), Mistake> {
    let is_invisible = |character| matches!(character, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}');
    match text
        .char_indices()
        .find(|&(_, character)| is_invisible(character))
    {
        Some((at, character)) => Err(Mistake::new(
            at,
            format!(
                "there is an invisible character, U+{:04X}; delete it",
                u32::from(character)
            ),
        )),
        None => Ok(()),
    }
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
        let goes_on = is_ended || is_block || has_where(text);
        if text.is_empty() || text.starts_with('}') || !goes_on {
            return Ok(lines);
        }
    }
}

fn line(text: &mut Text) -> Parsed<Line> {
    let bar = (opt(symbol("\n")), symbol("|"), opt(symbol("\n")));
    let forms = separated(1.., items, bar).map(|forms| Line::Items { forms, choice: 0 });
    alt((rule, sum, block, graph, forms)).parse_next(text)
}

fn rule(text: &mut Text) -> Parsed<Line> {
    let (test, place) = preceded(unreserved("where"), test)
        .with_span()
        .parse_next(text)?;
    Ok(Line::Where(test, place))
}

fn has_where(text: &Text) -> bool {
    unreserved("where").parse_peek(*text).is_ok()
}

/// Whether a word follows that says more about what came before.
fn has_modifier(text: &Text) -> bool {
    text.starts_with(char::is_alphabetic) && !has_where(text)
}

fn block(text: &mut Text) -> Parsed<Line> {
    peek((
        take_till(0.., ['{', '}', ';', ':', '|', '\n', '"', '#']),
        '{',
    ))
    .parse_next(text)?;
    let (count, mut place) = expression.with_span().parse_next(text)?;
    expect(symbol("{"), "`{`").parse_next(text)?;
    let mut body = terminated(lines, expect(symbol("}"), "`,`, `;` or `}`")).parse_next(text)?;
    let mut is_distinct = false;
    let modifier = || alt(["distinct", "symmetric", "diagonal"].map(unreserved));
    while let Some(word) = opt(modifier()).parse_next(text)? {
        if word == "distinct" {
            is_distinct = true;
        } else if let [Line::Items { forms, .. }, rules @ ..] = &mut body[..]
            && rules.iter().all(|line| matches!(line, Line::Where(..)))
            && let [items] = &mut forms[..]
            && let [Item::Field(row)] = &mut items[..]
        {
            let matrix = row.matrix.get_or_insert(Matrix {
                is_symmetric: false,
                diagonal: None,
                row: 0,
            });
            match word {
                "symmetric" => matrix.is_symmetric = true,
                _ => matrix.diagonal = Some(expression(text)?),
            }
            row.place = place.start..text.current_token_start();
        } else {
            return expect(
                fail,
                "a block of one list before this, as in `n { a[n]: 0..9 } symmetric`",
            )
            .parse_next(text);
        }
        place.end = text.current_token_start();
    }
    Ok(Line::Repeat(Repeat {
        count,
        place,
        position: 0,
        body,
        is_distinct,
    }))
}

fn sum(text: &mut Text) -> Parsed<Line> {
    let parts = (
        unreserved("sum"),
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
    while has_modifier(text) {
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
        } else if !is_tree && has("loops")? {
            kind.has_loops = true;
        } else if !is_tree && has("reachable")? {
            (kind.is_connected, kind.is_reachable) = (true, true);
        } else if has("ordered")? {
            kind.is_ordered = true;
        } else if !is_tree && has("directed")? {
            kind.is_directed = true;
        } else {
            let words = match is_tree {
                true => "`ordered`, `from 0`, `,` or `;`",
                false => {
                    "`connected`, `reachable`, `directed`, `acyclic`, `multi`, `loops`, `loopless`, `ordered`, `from 0`, `,` or `;`"
                }
            };
            kind.first_vertex = expect(numbered_from, words).parse_next(text)?;
        }
    }
    kind.is_acyclic |= kind.is_ordered && kind.is_directed;
    // Without directions, a double edge is a cycle.
    kind.has_doubles &= kind.is_directed || !kind.is_acyclic;
    kind.has_loops |= kind.has_doubles && !kind.is_ordered;
    kind.has_loops &= !is_loopless && !kind.is_acyclic;
    kind.is_reachable &= kind.is_directed;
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

/// A keyword that could also be the name with which a line starts.
fn unreserved<'a>(word: &'static str) -> impl Parser<Text<'a>, &'a str, Fault> {
    terminated(keyword(word), not(one_of([':', '[', '{', ','])))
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
