//! Resolves `where` and the totals. A rule is handed to the last of its variables to get a value,
//! which must then meet it.

use super::Resolver;
use super::decimals::Scaled;
use crate::shape::conditions::{Condition, Sweep};
use crate::shape::expr::{Bounds, Expr, Id, Operator, TotalKind};
use crate::shape::mistake::Mistake;
use crate::shape::syntax::{Field, Notation, TextRange, Total};
use crate::shape::variables::Use;

impl Resolver {
    pub(super) fn rule(&mut self, test: &Expr, place: &TextRange) -> Result<(), Mistake> {
        match test {
            Expr::Binary(Operator::And, sides) => {
                return sides.iter().try_for_each(|side| self.rule(side, place));
            }
            Expr::Binary(operator, _) if operator.compares() || *operator == Operator::Or => {}
            _ => {
                return Err(Mistake::new(
                    place.start,
                    "a rule is a comparison, as in `where a < b`",
                ));
            }
        }
        // What `i` counts is known only once the rule's last variable is.
        let outer = self.visible.len();
        let position = self.position(&Expr::Number(1));
        let mut test = self.scaled(test, place)?.expr;
        self.visible.truncate(outer);

        // A rule about `x[i+1]` is met one repeat later, as a rule about `x[i]`.
        let ahead = self.furthest(&test, |id| !self.is_element(id));
        test.replace(
            position,
            &Expr::Variable(position).plus(-ahead.unwrap_or_default().max(0)),
        );
        let Some(owner) = self.owner(&test).filter(|_| test.mentions(position)) else {
            return self.add_condition(test, place);
        };
        let list = self
            .fields
            .iter()
            .find(|field| field.element == owner && field.length.is_some());
        let depth = self.table.all[owner].depth;
        let beside = |&id: &Id| self.is_element(id) && self.table.all[id].depth > depth;
        if let Some(list) = list {
            let ahead = self.furthest(&test, |id| id == owner).unwrap_or_default();
            test.replace(position, &Expr::Variable(list.position).plus(-ahead));
        } else if let Some(list) = test.variables().into_iter().find(beside) {
            let sweep = Some(Sweep { position, list });
            self.table.all[owner].conditions.push(Condition {
                sweep,
                ..Condition::new(test, place)
            });
            return Ok(());
        } else if let Some(&block) = self.positions.last().filter(|&&block| block < owner) {
            test.replace(position, &Expr::Variable(block));
        } else {
            return Err(Mistake::new(
                place.start,
                "`i` counts nothing here; it needs a list, as in `a[i]`, or a value of this block",
            ));
        }
        self.add_condition(test, place)
    }

    /// The greatest offset from the position at which one of these variables is indexed.
    fn furthest(&self, test: &Expr, is_wanted: impl Fn(Id) -> bool) -> Option<i128> {
        let offsets = test.parts().into_iter().filter_map(|part| match part {
            Expr::Element(id, index) if is_wanted(*id) => self.offset(index),
            _ => None,
        });
        offsets.map(|offset| offset.max(-i128::MAX)).max()
    }

    /// A value of an earlier repeat cannot be changed, so it owns a rule only if nothing else can.
    fn owner(&self, test: &Expr) -> Option<Id> {
        let candidates = test.parts().into_iter().filter_map(|part| match *part {
            Expr::Variable(id) if self.table.all[id].purpose != Use::Position => Some((true, id)),
            Expr::Element(id, ref index) => {
                let is_open =
                    self.is_element(id) || self.offset(index).is_none_or(|offset| offset >= 0);
                Some((is_open, id))
            }
            _ => None,
        });
        let key = |&(is_open, id): &(bool, Id)| {
            let depth = self.table.all[id].depth - usize::from(self.is_element(id));
            (depth, is_open, self.table.turn(id))
        };
        candidates.max_by_key(key).map(|(_, id)| id)
    }

    pub(super) fn add_condition(&mut self, test: Expr, place: &TextRange) -> Result<(), Mistake> {
        let Some(owner) = self.owner(&test) else {
            return match test.constant() {
                Some(1..) => Ok(()),
                Some(_) => Err(Mistake::new(place.start, "this can never be met")),
                None => Err(Mistake::new(
                    place.start,
                    "a rule must speak of a value of the input",
                )),
            };
        };
        let ids = test.variables();
        self.table.all[owner]
            .conditions
            .push(Condition::new(test.clone(), place));
        // A comparison that changes its answer only once also narrows the range that is drawn from.
        let wavers = test.has(|part| match part {
            Expr::Binary(
                Operator::Add
                | Operator::Subtract
                | Operator::Multiply
                | Operator::Min
                | Operator::Max,
                _,
            ) => false,
            Expr::Binary(Operator::Divide, sides) => sides[1].mentions(owner),
            Expr::Binary(..) => !std::ptr::eq(part, &test) && part.mentions(owner),
            _ => false,
        });
        if let Expr::Binary(operator, sides) = &test
            && !wavers
            && ids.iter().filter(|&&id| id == owner).count() == 1
        {
            let [left, right] = (**sides).clone();
            let ranges = match operator {
                Operator::Less => vec![[left.plus(1), right]],
                Operator::AtMost => vec![[left, right]],
                Operator::Equal => vec![[left.clone(), right.clone()], [right, left]],
                _ => Vec::new(),
            };
            for [low, high] in ranges {
                self.require_room(&Bounds { low, high }, place)?;
            }
        }
        match self.are_chosen(&ids) {
            true => self.check_possible(&ids, place),
            false => Ok(()),
        }
    }

    /// A total is over every value that its field has had in the innermost block around them both.
    pub(super) fn total(
        &mut self,
        kind: TotalKind,
        term: &Expr,
        place: &TextRange,
    ) -> Result<Scaled, Mistake> {
        let mistake = |words| Err(Mistake::new(place.start, words));
        let field = term.parts().into_iter().find_map(|part| match part {
            Expr::Name(name) | Expr::Indexed(name, _) => self.field_of_many(&name.text),
            _ => None,
        });
        let Some(field) = field.filter(|_| self.gathered.is_none()).cloned() else {
            let single = self.scaled(term, place)?;
            return match kind {
                TotalKind::Min | TotalKind::Max => Ok(single),
                _ => mistake("a total is over a list, or over a name of a block that has ended"),
            };
        };
        if matches!(field.notation, Notation::Long(_)) {
            return mistake("a total is over numbers of up to 64 bits");
        }
        self.gathered = Some(field.clone());
        let term = self.scaled(term, place);
        self.gathered = None;
        let Scaled { expr: term, places } = term?;
        if kind == TotalKind::Count
            && !matches!(term, Expr::Binary(operator, _) if operator.compares() || matches!(operator, Operator::And | Operator::Or))
        {
            return mistake(
                "`count` takes a list and a value, or a comparison, as in `count(a[i] > 0)`",
            );
        }
        let index = self
            .scopes
            .iter()
            .rposition(|scope| scope.first_variable <= field.id)
            .unwrap_or_default();
        let scope = &self.scopes[index];
        if term.variables().iter().any(|&id| id >= scope.first_of_line) {
            return mistake(
                "a total can use only names from the lines before it, outside this block",
            );
        }
        let is_same = |total: &&Total| total.kind == kind && total.term == term;
        if let Some(total) = scope.totals.iter().find(is_same) {
            return Ok(Scaled {
                expr: Expr::Variable(total.id),
                places,
            });
        }
        let (depth, before) = (scope.depth, scope.first_of_line);
        let id = self.declare("", self.bounds_of_total(kind, &field, depth), Use::Total);
        self.visible.pop();
        self.counts_around[id].truncate(depth);
        (self.table.all[id].depth, self.table.all[id].known_before) = (depth, Some(before));
        self.table.all[field.element].terms.push(term.clone());
        self.scopes[index].totals.push(Total {
            id,
            place: place.clone(),
            kind,
            field,
            term,
        });
        Ok(Scaled {
            expr: Expr::Variable(id),
            places,
        })
    }

    /// A list, or a field of a block that has ended.
    fn field_of_many(&self, name: &str) -> Option<&Field> {
        match self.visible_field(name) {
            Some(field) => field.length.is_some().then_some(field),
            None => self.fields.iter().rfind(|field| field.name == name),
        }
    }

    /// These bounds let the variables before a total leave it possible. They may be too wide.
    fn bounds_of_total(&self, kind: TotalKind, field: &Field, depth: usize) -> Bounds {
        let Self {
            table,
            counts_around,
            ..
        } = self;
        let outside = |expr: &Expr, otherwise: i128| match expr
            .variables()
            .iter()
            .all(|&id| counts_around[id].len() <= depth)
        {
            true => expr.clone(),
            false => Expr::Number(otherwise),
        };
        let counts = &counts_around[field.element][depth..];
        let [fewest, most] = [i128::min, i128::max].map(|end| {
            counts.iter().fold(Expr::Number(1), |all, count| {
                let extreme = end(count.value(&table.least), count.value(&table.greatest));
                all.with(Operator::Multiply, outside(count, extreme.max(0)))
            })
        });
        let low = outside(&field.bounds.low, table.least[field.element]);
        let high = outside(&field.bounds.high, table.greatest[field.element]);
        // Distinct values cannot all be at one end.
        let crowding = match field.is_distinct && counts.len() == 1 {
            true => (fewest
                .clone()
                .with(Operator::Multiply, fewest.clone().plus(-1)))
            .with(Operator::Divide, Expr::Number(2)),
            false => Expr::Number(0),
        };
        let summed = |end: Expr, extreme| {
            let of_fewest = fewest.clone().with(Operator::Multiply, end.clone());
            of_fewest.with(extreme, most.clone().with(Operator::Multiply, end))
        };
        match kind {
            TotalKind::Min | TotalKind::Max => Bounds { low, high },
            TotalKind::Count => Bounds {
                low: Expr::Number(0),
                high: most,
            },
            TotalKind::Sum => Bounds {
                low: summed(low, Operator::Min).with(Operator::Add, crowding.clone()),
                high: summed(high, Operator::Max).with(Operator::Subtract, crowding),
            },
        }
    }
}
