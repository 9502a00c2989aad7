//! Parses bounds and lengths, as people type them and as statements print them.

use winnow::Parser;
use winnow::ascii::digit1;
use winnow::combinator::{
    alt, delimited, fail, not, opt, peek, preceded, repeat, separated, terminated,
};
use winnow::token::{one_of, take_while};

use super::{Parsed, Text, expect, keyword, name, spaces, symbol};
use crate::shape::expr::{Expr, Operator};

const MOST_PLACES: u32 = 18;
const MINUS: [char; 3] = ['-', '−', '–'];
const TIMES: [char; 4] = ['*', '·', '⋅', '×'];
const SUPERSCRIPTS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];

pub fn expression(text: &mut Text) -> Parsed<Expr> {
    chain(
        text,
        product,
        [(&['+'], Operator::Add), (&MINUS, Operator::Subtract)],
    )
}

fn product(text: &mut Text) -> Parsed<Expr> {
    chain(
        text,
        power,
        [(&TIMES, Operator::Multiply), (&['/'], Operator::Divide)],
    )
}

fn chain(
    text: &mut Text,
    side: fn(&mut Text) -> Parsed<Expr>,
    operators: [(&'static [char], Operator); 2],
) -> Parsed<Expr> {
    let mut left = side(text)?;
    let operators =
        || alt(operators.map(|(signs, operator)| (one_of(signs), spaces).value(operator)));
    while let Some(operator) = opt(operators()).parse_next(text)? {
        left = left.with(operator, side(text)?);
    }
    Ok(left)
}

fn power(text: &mut Text) -> Parsed<Expr> {
    let (minus, mut value) = (opt((one_of(MINUS), spaces)), atom).parse_next(text)?;
    let braced = delimited(symbol("{"), expression, expect(symbol("}"), "`}`"));
    let raised = preceded(alt((symbol("^"), symbol("**"))), alt((braced, atom)));
    if let Some(exponent) = opt(alt((raised, superscript))).parse_next(text)? {
        value = value.with(Operator::Power, exponent);
    }
    Ok(match minus {
        Some(_) => Expr::Number(0).with(Operator::Subtract, value),
        None => value,
    })
}

fn superscript(text: &mut Text) -> Parsed<Expr> {
    let raised = terminated(take_while(1..=2, SUPERSCRIPTS), spaces).parse_next(text)?;
    let digits = (raised.chars())
        .filter_map(|character| SUPERSCRIPTS.iter().position(|&digit| digit == character));
    Ok(Expr::Number(
        digits.fold(0, |all, digit| 10 * all + digit as i128),
    ))
}

fn atom(text: &mut Text) -> Parsed<Expr> {
    let close = || expect(symbol(")"), "`)`");
    let which = alt((
        keyword("min").value(Operator::Min),
        keyword("max").value(Operator::Max),
    ));
    let sides = terminated(separated(1.., expression, symbol(",")), close());
    let extreme =
        (which, symbol("("), sides).verify_map(|(operator, _, sides): (_, _, Vec<Expr>)| {
            sides
                .into_iter()
                .reduce(|left, right| left.with(operator, right))
        });
    let bracketed = preceded(symbol("("), terminated(expression, close()));
    // `2n` is twice `n`.
    let counted = (number, opt(named), spaces).map(|(number, name, ())| match name {
        Some(name) => number.with(Operator::Multiply, name),
        None => number,
    });
    expect(
        alt((counted, extreme, named, bracketed)),
        "a number or an earlier name",
    )
    .parse_next(text)
}

fn named(text: &mut Text) -> Parsed<Expr> {
    let no_index = expect(
        not('['),
        "a single number; a validator can state rules about a list's values",
    );
    let (name, place) = terminated(name, no_index).with_span().parse_next(text)?;
    Ok(Expr::Name {
        text: name.to_owned(),
        at: place.start,
    })
}

/// `2.5e5` is a whole number, and `2.0` is not.
fn number(text: &mut Text) -> Parsed<Expr> {
    let whole = grouped_digits(text)?;
    let exponent = preceded(one_of(['e', 'E']), (opt(one_of(['+', '-'])), digit1).take());
    let rest = (opt(preceded('.', digit1)), opt(exponent));
    let number = rest.verify_map(|(fraction, exponent): (Option<&str>, Option<&str>)| {
        let fraction = fraction.unwrap_or_default();
        let scaled: i128 = [&whole, fraction].concat().parse().ok()?;
        let shift = i32::from(exponent.unwrap_or("0").parse::<i16>().ok()?) - fraction.len() as i32;
        match shift.unsigned_abs() {
            places if shift < 0 => {
                (places <= MOST_PLACES).then_some(Expr::Decimal { scaled, places })
            }
            zeros => Some(Expr::Number(
                scaled.checked_mul(10_i128.checked_pow(zeros)?)?,
            )),
        }
    });
    expect(number, "a number of 64 bits, with up to 18 decimals").parse_next(text)
}

/// A comma also separates the items on a line, so `5,100` could be two items. `200,000` could not.
fn grouped_digits(text: &mut Text) -> Parsed<String> {
    let group = || {
        (
            one_of([',', '_']),
            digit1.verify(|digits: &str| digits.len() == 3),
        )
            .take()
    };
    let first = digit1(text)?;
    let groups: Vec<&str> = peek(repeat(0.., group())).parse_next(text)?;
    if let [only] = groups[..]
        && only.starts_with(',')
        && !only.starts_with(",0")
    {
        return expect(
            fail,
            "this number without its comma, or a space after the comma",
        )
        .parse_next(text);
    }
    repeat::<_, _, (), _, _>(groups.len(), group()).parse_next(text)?;
    Ok(String::from_iter(
        [first]
            .into_iter()
            .chain(groups.iter().map(|group| &group[1..])),
    ))
}
