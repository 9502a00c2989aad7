//! Parses bounds, lengths and rules, as people type them and as statements print them.

use winnow::Parser;
use winnow::ascii::digit1;
use winnow::combinator::{
    alt, delimited, fail, not, opt, peek, preceded, repeat, separated, terminated,
};
use winnow::token::{one_of, take_while};

use super::{Fault, Parsed, Text, expect, keyword, name, quoted, spaces, symbol};
use crate::shape::expr::{Expr, Operator, TotalKind, Written};

const MOST_PLACES: u32 = 18;
const MINUS: [char; 3] = ['-', '−', '–'];
const TIMES: [char; 4] = ['*', '·', '⋅', '×'];
const SUPERSCRIPTS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];

/// An expression that may also compare, and join comparisons.
pub fn test(text: &mut Text) -> Parsed<Expr> {
    let both = |text: &mut Text| chain(text, negation, keyword("and").value(Operator::And));
    chain(text, both, keyword("or").value(Operator::Or))
}

fn negation(text: &mut Text) -> Parsed<Expr> {
    let starts_value = one_of(|next: char| next.is_alphanumeric() || next == '(');
    let nots: usize = repeat(0.., (keyword("not"), peek(starts_value))).parse_next(text)?;
    Ok((0..nots).fold(comparison(text)?, |test, _| test.negated()))
}

/// `a < b <= c` holds if both of its comparisons do.
fn comparison(text: &mut Text) -> Parsed<Expr> {
    let (mut left, mut all) = (expression(text)?, None::<Expr>);
    let signs = ["==", "!=", "<=", ">=", "=", "≠", "≤", "≥", "<", ">"];
    while let Some(sign) = opt(terminated(alt(signs), spaces)).parse_next(text)? {
        let right = expression(text)?;
        let (operator, sides) = match sign {
            "==" | "=" => (Operator::Equal, [left, right.clone()]),
            "!=" | "≠" => (Operator::Unequal, [left, right.clone()]),
            "<=" | "≤" => (Operator::AtMost, [left, right.clone()]),
            ">=" | "≥" => (Operator::AtMost, [right.clone(), left]),
            "<" => (Operator::Less, [left, right.clone()]),
            _ => (Operator::Less, [right.clone(), left]),
        };
        let link = Expr::Binary(operator, Box::new(sides));
        all = Some(match all {
            Some(earlier) => earlier.with(Operator::And, link),
            None => link,
        });
        left = right;
    }
    Ok(all.unwrap_or(left))
}

pub fn expression(text: &mut Text) -> Parsed<Expr> {
    let sign = alt((
        '+'.value(Operator::Add),
        one_of(MINUS).value(Operator::Subtract),
    ));
    chain(text, product, terminated(sign, spaces))
}

fn product(text: &mut Text) -> Parsed<Expr> {
    // Copying `2·10⁵` from a page gives `2·105`.
    let is_flattened = |digits: &str| matches!(digits.parse(), Ok(102..=109 | 1010..=1018));
    let whole_power = expect(
        not(digit1.verify(is_flattened)),
        "a power such as `10^5`, which loses its `^` when copied; if this number is meant, put it in brackets",
    );
    let sign = alt((
        (one_of(TIMES), spaces, whole_power).value(Operator::Multiply),
        symbol("/").value(Operator::Divide),
        symbol("%").value(Operator::Remainder),
        peek('(').value(Operator::Multiply),
    ));
    chain(text, power, sign)
}

fn chain<'a>(
    text: &mut Text<'a>,
    side: fn(&mut Text) -> Parsed<Expr>,
    mut sign: impl Parser<Text<'a>, Operator, Fault>,
) -> Parsed<Expr> {
    let mut left = side(text)?;
    while let Some(operator) = opt(sign.by_ref()).parse_next(text)? {
        left = left.with(operator, side(text)?);
    }
    Ok(left)
}

fn power(text: &mut Text) -> Parsed<Expr> {
    let (minus, base) = (opt((one_of(MINUS), spaces)), atom).parse_next(text)?;
    let value = raised(base, text)?;
    Ok(match minus {
        Some(_) => Expr::Number(0).with(Operator::Subtract, value),
        None => value,
    })
}

/// `base`, to the power of any exponent that comes next.
fn raised(base: Expr, text: &mut Text) -> Parsed<Expr> {
    let braced = delimited(symbol("{"), expression, expect(symbol("}"), "`}`"));
    let marked = preceded(alt((symbol("^"), symbol("**"))), alt((braced, atom)));
    Ok(match opt(alt((marked, superscript))).parse_next(text)? {
        Some(exponent) => base.with(Operator::Power, exponent),
        None => base,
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
    let bracketed = delimited(symbol("("), test, expect(symbol(")"), "`)`"));
    // `2n` is twice `n`, and `2n^2` is twice `n^2`.
    let factor = |text: &mut Text| raised(named(text)?, text);
    let counted = (number, opt(factor), spaces).map(|(number, name, ())| match name {
        Some(name) => number.with(Operator::Multiply, name),
        None => number,
    });
    let word = quoted.with_span().map(written).map(Expr::Quoted);
    expect(
        alt((counted, call, named, bracketed, word)),
        "a number or an earlier name",
    )
    .parse_next(text)
}

fn call(text: &mut Text) -> Parsed<Expr> {
    let functions = ["min", "max", "sum", "count", "abs", "gcd"];
    let known = name.verify(|name: &str| functions.contains(&name));
    let function = terminated(known, symbol("(")).parse_next(text)?;
    let mut arguments: Vec<Expr> = separated(1.., test, symbol(",")).parse_next(text)?;
    let (first, rest) = (arguments.remove(0), arguments);
    let gathered = |kind, term| Expr::Gathered(kind, Box::new(term));
    let folded = |operator, first: Expr| {
        (rest.iter().cloned()).fold(first, |left, right| left.with(operator, right))
    };
    let is_name = matches!(first, Expr::Name(_) | Expr::Indexed(..));
    let call = match (function, rest.len()) {
        ("min", 0) if is_name => gathered(TotalKind::Min, first),
        ("max", 0) if is_name => gathered(TotalKind::Max, first),
        ("min", _) => folded(Operator::Min, first),
        ("max", _) => folded(Operator::Max, first),
        ("gcd", 1..) => folded(Operator::Gcd, first),
        ("abs", 0) => first.with(Operator::Distance, Expr::Number(0)),
        ("sum", 0) if is_name => gathered(TotalKind::Sum, first),
        ("count", 0) if !is_name => gathered(TotalKind::Count, first),
        ("count", 1) => gathered(TotalKind::Count, folded(Operator::Equal, first)),
        _ => {
            let forms =
                "one of `abs(x)`, `gcd(x, y)`, `sum(a)`, `count(a, 0)` and `count(a[i] > 0)`";
            return expect(fail, forms).parse_next(text);
        }
    };
    expect(symbol(")"), "`)`").value(call).parse_next(text)
}

fn named(text: &mut Text) -> Parsed<Expr> {
    let name = name.with_span().map(written).parse_next(text)?;
    let index = delimited(symbol("["), expression, expect(symbol("]"), "`]`"));
    Ok(match opt(index).parse_next(text)? {
        Some(index) => Expr::Indexed(name, Box::new(index)),
        None => Expr::Name(name),
    })
}

fn written((text, place): (&str, std::ops::Range<usize>)) -> Written {
    Written {
        text: text.to_owned(),
        at: place.start,
    }
}

/// `2.5e5` is a whole number, and `2.0` is not.
fn number(text: &mut Text) -> Parsed<Expr> {
    let whole = grouped_digits(text)?;
    let exponent = preceded(one_of(['e', 'E']), (opt(one_of(['+', '-'])), digit1).take());
    let rest = (opt(preceded('.', digit1)), opt(exponent));
    let number = rest.verify_map(|(fraction, exponent): (Option<&str>, Option<&str>)| {
        let fraction = fraction.unwrap_or_default();
        let digits = [&whole, fraction].concat();
        let shift = exponent.unwrap_or("0").parse::<i32>().ok()?;
        let shift = i128::from(shift) - fraction.len() as i128;
        if shift < 0 {
            let places = u32::try_from(-shift)
                .ok()
                .filter(|&places| places <= MOST_PLACES)?;
            return digits
                .parse()
                .ok()
                .map(|scaled| Expr::Decimal { scaled, places });
        }
        let shifted = |number: Expr, zeros| {
            let power = Expr::Number(10).with(Operator::Power, Expr::Number(zeros));
            number.with(Operator::Multiply, power)
        };
        // The digits go in by pieces, since there may be more than one number can hold.
        let mut number = Expr::Number(0);
        for piece in digits.as_bytes().chunks(36) {
            number = shifted(number, piece.len() as i128)
                .plus(str::from_utf8(piece).ok()?.parse().ok()?);
        }
        Some(shifted(number, shift))
    });
    expect(number, "a number with up to 18 decimals").parse_next(text)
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
