//! Resolves a field: its length, its bounds, and what else is said of its values.

use super::Resolver;
use super::decimals::aligned;
use crate::shape::expr::{Bounds, Expr, Operator};
use crate::shape::long::LongRange;
use crate::shape::mistake::Mistake;
use crate::shape::syntax::{Field, Item, Length, Line, Notation, Repeat};
use crate::shape::variables::Use;

impl Resolver {
    pub(super) fn field(&mut self, field: &mut Field) -> Result<(), Mistake> {
        let place = field.place.clone();
        check_modifiers(field).map_err(|words| Mistake::new(place.start, words))?;
        let count = match &mut field.length {
            None => {
                self.values(field, None)?;
                field.id = field.element;
                self.counts.last().filter(|_| !self.is_in_choice).cloned()
            }
            Some(Length::Given(count)) => {
                self.length(count, &place)?;
                let count = count.clone();
                field.id = self.declare("", Bounds::of_numbers(0, 0), Use::NotANumber);
                self.list(field, &count)?;
                self.table.all[field.id].name.clone_from(&field.name);
                Some(count)
            }
            Some(Length::Free(bounds)) => {
                self.check_not_indexes(&field.name, bounds)?;
                self.length(&mut bounds.low, &place)?;
                self.length(&mut bounds.high, &place)?;
                let bounds = bounds.clone();
                self.require_room(&bounds, &place)?;
                field.id = self.declare(&field.name, bounds, Use::Length);
                let count = Expr::Variable(field.id);
                self.list(field, &count)?;
                Some(count)
            }
        };
        if field.matrix.is_some() {
            self.matrix(field)?;
        }
        if field.each.is_some() {
            return Ok(());
        }
        self.fields.push(field.clone());
        match field.is_ordered() {
            true => self.order(field, count),
            false => Ok(()),
        }
    }

    /// People write `a[1..n]` for a list whose indexes are 1 to `n`.
    fn check_not_indexes(&self, list: &str, bounds: &Bounds) -> Result<(), Mistake> {
        let last = match (&bounds.low, &bounds.high) {
            (Expr::Number(0), Expr::Binary(Operator::Subtract, sides))
                if sides[1] == Expr::Number(1) =>
            {
                &sides[0]
            }
            (Expr::Number(1), last) => last,
            _ => return Ok(()),
        };
        let is_count_beside = |name: &str| {
            self.visible_field(name).is_some_and(|count| {
                count.length.is_none() && self.table.all[count.id].depth == self.counts.len()
            })
        };
        match last {
            Expr::Name(name) if is_count_beside(&name.text) => Err(Mistake::new(
                name.at,
                format!(
                    "a list of {0} values is `{list}[{0}]`; for any length up to {0}, write `{list}[1..({0})]`",
                    name.text
                ),
            )),
            _ => Ok(()),
        }
    }

    fn list(&mut self, field: &mut Field, count: &Expr) -> Result<(), Mistake> {
        if field.is_balanced && field.each.is_none() {
            let is_even = count
                .clone()
                .with(Operator::Remainder, Expr::Number(2))
                .negated();
            self.add_condition(is_even, &field.place)?;
        }
        field.position = self.block(count, |resolver| match &mut field.each {
            Some(each) => resolver.field(each),
            None => resolver.values(field, Some(count)),
        })?;
        Ok(())
    }

    /// Declares the variable that holds each value.
    fn values(&mut self, field: &mut Field, length: Option<&Expr>) -> Result<(), Mistake> {
        let place = &field.place.clone();
        self.bounds(field, length)?;
        for value in [&mut field.excluded, &mut field.special]
            .into_iter()
            .flatten()
        {
            self.whole(value, place)?;
        }
        let range = field.bounds.clone();
        if let Some(special) = &field.special {
            field.bounds = Bounds {
                low: range.low.clone().with(Operator::Min, special.clone()),
                high: range.high.clone().with(Operator::Max, special.clone()),
            };
        }
        if matches!(field.notation, Notation::Number { .. }) {
            self.require_room(&field.bounds, place)?;
        }
        let (name, purpose) = match (length, &field.notation) {
            (Some(_), _) => ("", Use::Element),
            (None, &Notation::Number { places }) => (&*field.name, Use::Value { places }),
            (None, _) => (&*field.name, Use::Coded),
        };
        field.element = self.declare(name, field.bounds.clone(), purpose);
        let value = || Expr::Variable(field.element);
        let tests = [
            (field.excluded.clone()).map(|excluded| value().with(Operator::Unequal, excluded)),
            field
                .is_prime
                .then(|| value().with(Operator::IsPrime, Expr::Number(0))),
            field.special.clone().map(|special| {
                let is_within = (range.low.with(Operator::AtMost, value()))
                    .with(Operator::And, value().with(Operator::AtMost, range.high));
                value()
                    .with(Operator::Equal, special)
                    .with(Operator::Or, is_within)
            }),
        ];
        (tests.into_iter().flatten()).try_for_each(|test| self.add_condition(test, place))
    }

    fn bounds(&mut self, field: &mut Field, length: Option<&Expr>) -> Result<(), Mistake> {
        let Field {
            bounds,
            notation,
            place,
            ..
        } = field;
        match notation {
            Notation::Number { places } => {
                let [low, high] = aligned([
                    self.scaled(&bounds.low, place)?,
                    self.scaled(&bounds.high, place)?,
                ]);
                *places = low.places;
                *bounds = Bounds {
                    low: low.expr,
                    high: high.expr,
                };
                if LongRange::is_needed(bounds) {
                    return Err(Mistake::new(
                        place.start,
                        "its bounds, without their points, do not fit in 64 bits",
                    ));
                }
                for id in bounds.low.variables() {
                    self.table.all[id].is_lower_end = true;
                }
            }
            Notation::Permutation => {
                let count = length.or(self.counts.last()).ok_or_else(|| {
                    Mistake::new(place.start, "a permutation needs a length, as in `p[n]`")
                })?;
                bounds.high = (count.clone()).with(Operator::Add, bounds.low.clone().plus(-1));
            }
            Notation::Letters(_) => {
                self.whole(&mut bounds.high, place)?;
                self.require_room(bounds, place)?;
            }
            _ => {}
        }
        check_modifiers(field).map_err(|words| Mistake::new(field.place.start, words))
    }

    fn order(&mut self, field: &Field, count: Option<Expr>) -> Result<(), Mistake> {
        let mistake = |words: &str| Err(Mistake::new(field.place.start, words));
        let Some(count) = count else {
            return mistake(
                "only a list, or a value on each line of a block, can be distinct or sorted",
            );
        };
        let depth = self.counts.len() - usize::from(field.length.is_none());
        if (field.bounds.variables().iter())
            .any(|&id| self.counts_around[id].len() > depth && !self.is_element(id))
        {
            return mistake("values that are distinct or sorted must all have the same bounds");
        }
        match field.is_distinct && field.notation != Notation::Permutation {
            true => self.require(count, number_within(&field.bounds), &field.place),
            false => Ok(()),
        }
    }

    fn matrix(&mut self, field: &mut Field) -> Result<(), Mistake> {
        let place = &field.place;
        if field.is_ordered() || matches!(field.notation, Notation::Permutation) {
            let words = "the rows of such a matrix cannot also be distinct, sorted or permutations";
            return Err(Mistake::new(place.start, words));
        }
        let is_square = matches!(&field.length, Some(Length::Given(count)) if Some(count) == self.counts.last());
        let (Some(matrix), Some(&row), true) = (
            &mut field.matrix,
            self.positions.last(),
            is_square && field.each.is_none(),
        ) else {
            return Err(Mistake::new(
                place.start,
                "this matrix must be square, as in `n { a[n]: 0..9 }`",
            ));
        };
        matrix.row = row;
        let Some(diagonal) = &mut matrix.diagonal else {
            return Ok(());
        };
        // The diagonal's letter may be found nowhere else, so it is added beyond the bounds.
        if let (Notation::Letters(letters), Expr::Quoted(word)) = (&mut field.notation, &*diagonal)
        {
            letters.extend(
                word.text
                    .chars()
                    .next()
                    .filter(|letter| !letters.contains(letter)),
            );
        }
        *diagonal = match field.notation.is_text() {
            true => self.code(diagonal, &field.notation, place)?,
            false => {
                self.whole(diagonal, place)?;
                let unit = 10_i128.pow(field.notation.places());
                diagonal
                    .clone()
                    .with(Operator::Multiply, Expr::Number(unit))
            }
        };
        Ok(())
    }

    /// A block of distinct lines can have no more repeats than there are lines. Where their number
    /// is not worked out here, the generator finds it by running out.
    pub(super) fn require_variety(&mut self, repeat: &Repeat) -> Result<(), Mistake> {
        let mut fields = Vec::new();
        for line in &repeat.body {
            match line {
                Line::Items { forms, .. } if forms.len() == 1 => {
                    fields.extend(forms[0].iter().filter_map(|item| match item {
                        Item::Field(field) => Some(&**field),
                        Item::Literal(_) => None,
                    }));
                }
                Line::Where(..) => {}
                _ => return Ok(()),
            }
        }
        let (mut variety, mut rest) = (Expr::Number(1), &fields[..]);
        while let [field, later @ ..] = rest {
            let mut choices = number_within(&field.bounds);
            rest = later;
            match (&field.length, later) {
                _ if field.each.is_some() => return Ok(()),
                (Some(Length::Free(_)), _) => return Ok(()),
                (Some(Length::Given(length)), _) => {
                    choices = choices.with(Operator::Power, length.clone())
                }
                // The pairs of `l: 1..n, r: l..n` make a triangle.
                (None, [upper, after @ ..])
                    if upper.length.is_none() && upper.bounds.low.mentions(field.id) =>
                {
                    let mut side = number_within(&upper.bounds);
                    side.replace(field.id, &field.bounds.low);
                    let square = side.clone().with(Operator::Multiply, side.plus(1));
                    let is_step = upper.bounds.low.parts().iter().all(|part| !matches!(part, Expr::Binary(operator, _) if *operator != Operator::Add));
                    if !is_step {
                        return Ok(());
                    }
                    (choices, rest) = (square.with(Operator::Divide, Expr::Number(2)), after);
                }
                (None, _)
                    if field.excluded.as_ref().is_some_and(|excluded| {
                        fields.iter().any(|other| {
                            *excluded == Expr::Variable(other.id)
                                && number_within(&other.bounds) == choices
                        })
                    }) =>
                {
                    choices = choices.plus(-1)
                }
                (None, _) => {}
            }
            variety = variety.with(Operator::Multiply, choices);
        }
        match variety.variables().iter().all(|&id| id < repeat.position) {
            true => self.require(repeat.count.clone(), variety, &repeat.place),
            false => Ok(()),
        }
    }
}

fn number_within(bounds: &Bounds) -> Expr {
    let Bounds { low, high } = bounds.clone();
    high.with(Operator::Subtract, low).plus(1)
}

fn check_modifiers(field: &Field) -> Result<(), &'static str> {
    let is_long = matches!(field.notation, Notation::Long(_));
    let is_whole = field.notation == Notation::Number { places: 0 };
    if !is_whole && (field.excluded.is_some() || field.special.is_some() || field.is_prime) {
        Err("`!=`, `or` and `prime` are for whole numbers of up to 64 bits")
    } else if field.each.is_some() && !is_long && !matches!(field.notation, Notation::Letters(_)) {
        Err("two lengths are for a line of words; a matrix is written `n { a[m]: 0..9 }`")
    } else if field.each.is_some() && field.is_sorted
        || (is_long || field.is_balanced) && field.each.is_none() && field.is_ordered()
    {
        Err("these values cannot be sorted, and only a line or a block of them can be distinct")
    } else if field.is_balanced && field.length.is_none() {
        Err("brackets need a length, as in `s[2*n]`")
    } else {
        Ok(())
    }
}
