//! Does the arithmetic of reals in whole numbers, so that every machine agrees on it.

use crate::shape::expr::{Expr, Operator};

/// A number in units of its last decimal place.
pub struct Scaled {
    pub expr: Expr,
    pub places: u32,
}

/// Absent if the result would have no fixed number of places.
pub fn combined(operator: Operator, sides: [Scaled; 2]) -> Option<Scaled> {
    let [left, right] = match (operator, sides.each_ref().map(|side| side.places)) {
        (Operator::Multiply, [0, _] | [_, 0])
        | (Operator::Divide, [_, 0])
        | (Operator::Power | Operator::Gcd, [0, 0]) => sides,
        (Operator::Multiply | Operator::Divide | Operator::Power | Operator::Gcd, _) => {
            return None;
        }
        _ => aligned(sides),
    };
    let unit = 10_i128.pow(left.places);
    Some(match (operator, &right.expr, right.places) {
        // `1.5*10^9` is a whole number, as `1.5e9` is.
        (Operator::Multiply, &Expr::Number(factor), 0)
            if matches!(left.expr, Expr::Number(_)) && factor % unit == 0 =>
        {
            Scaled {
                expr: left.expr.with(operator, Expr::Number(factor / unit)),
                places: 0,
            }
        }
        _ => Scaled {
            places: if operator.compares() {
                0
            } else {
                left.places.max(right.places)
            },
            expr: left.expr.with(operator, right.expr),
        },
    })
}

pub fn aligned(sides: [Scaled; 2]) -> [Scaled; 2] {
    let places = sides[0].places.max(sides[1].places);
    sides.map(|side| match places - side.places {
        0 => side,
        more => Scaled {
            expr: (side.expr).with(Operator::Multiply, Expr::Number(10_i128.pow(more))),
            places,
        },
    })
}
