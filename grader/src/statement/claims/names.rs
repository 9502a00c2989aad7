//! Finds the fields that the names of a rule stand for.

use super::{Claim, Claims};
use crate::statement::math::{self, Expr, Name, Operator};

const MOST_READINGS: usize = 32;

impl Claims<'_> {
    pub(super) fn is_index(&self, name: &Name) -> bool {
        name.indices.iter().all(|index| index.len() == 1)
            && Name::is_running(name.base.trim_end_matches('\''))
            && self.layout.find(name).is_empty()
            && self.alias(name).is_none()
    }

    pub(super) fn is_unknown(&self, name: &Name) -> bool {
        name.indices.is_empty()
            && self
                .fields_in(&self.layout.with_products(&Expr::Name(name.clone())))
                .is_empty()
            && self.alias(name).is_none()
            && self.aliases.len() < MOST_READINGS
    }

    pub(super) fn alias(&self, name: &Name) -> Option<Expr> {
        self.aliases
            .iter()
            .find(|alias| *name == Name::plain(&alias.0))
            .map(|alias| alias.1.clone())
    }

    pub(super) fn fields_in(&self, expr: &Expr) -> Vec<usize> {
        [
            expr.fields(),
            expr.names()
                .into_iter()
                .flat_map(|name| self.fields(name))
                .collect(),
        ]
        .concat()
    }

    /// The fields with a name, kept to the line or the forms that the sentence is about.
    pub(super) fn fields(&self, name: &Name) -> Vec<usize> {
        let all = self.layout.find(name);
        let is_in_form = |field: usize| {
            !self.layout.is_in_choice(field)
                || self.forms.is_empty()
                || self.forms.contains(&self.layout.fields[field].form)
        };
        let is_in_query = |field: usize| {
            !self.forms.is_empty() && self.layout.is_in_choice(field) && is_in_form(field)
        };
        let tests: [&dyn Fn(usize) -> bool; 3] = [
            &|field| self.topic.contains(&field),
            &is_in_query,
            &is_in_form,
        ];
        let mut narrowed = tests
            .iter()
            .map(|test| Vec::from_iter(all.iter().copied().filter(|&field| test(field))));
        narrowed.find(|fields| !fields.is_empty()).unwrap_or(all)
    }

    /// Claims a rule once for each way in which its names stand for fields that go together.
    pub(super) fn rule(&mut self, rule: &Expr) -> Option<()> {
        let rule = self
            .layout
            .with_products(&rule.replaced(&|part| self.alias(part.name()?)))
            .replaced(&|part| self.element(part.name()?));
        let mut names = rule.names();
        names.retain(|name| !self.is_index(name));
        // Two different running indices relate one repeat to another, which no bound can.
        let running = Vec::from_iter(
            names
                .iter()
                .filter(|name| {
                    self.fields(name).iter().any(|&field| {
                        self.layout.fields[field].name != ***name
                            || !self.layout.scope(field).is_empty()
                    })
                })
                .map(|name| name.running())
                .filter(|running| !running.is_empty()),
        );
        let is_odd = |indices: &Vec<&str>| {
            indices.len() > 1 && indices[0] == indices[1] && indices[0] != Name::EVERY
        };
        (!running.iter().any(is_odd)
            && running.windows(2).all(|pair| {
                pair[0].starts_with(&pair[1])
                    || pair[1].starts_with(&pair[0])
                    || pair.concat().contains(&Name::EVERY)
            }))
        .then_some(())?;
        let mut readings: Vec<Vec<usize>> = vec![Vec::new()];
        for (at, name) in names.iter().enumerate() {
            let candidates = self.fields(name);
            let fits = |reading: &[usize], field: usize| {
                reading
                    .iter()
                    .zip(&names[..at])
                    .all(|(&other, other_name)| match other_name == name {
                        true => other == field,
                        false => self.go_together(
                            other,
                            field,
                            candidates.len() > 1 && self.fields(other_name).len() > 1,
                        ),
                    })
            };
            let longer = readings.iter().flat_map(|reading| {
                candidates
                    .iter()
                    .filter(|&&field| fits(reading, field))
                    .map(|&field| [&reading[..], &[field]].concat())
            });
            readings = Some(Vec::from_iter(longer))
                .filter(|readings| (1..=MOST_READINGS).contains(&readings.len()))?;
        }
        for reading in readings {
            let listed = reading.iter().copied().find(|&field| {
                self.layout.fields[field].count.is_some() != self.layout.list_block(field).is_some()
            });
            let found = rule.replaced(&|part| {
                let name = part.name()?;
                match names.iter().position(|known| *known == name) {
                    Some(at) => Some(Expr::Field(reading[at])),
                    None => listed
                        .filter(|_| name.base == "i")
                        .map(|field| Expr::Position.plus(self.first_index(field) - 1)),
                }
            });
            (found.names().is_empty()
                && !found
                    .parts()
                    .iter()
                    .any(|part| matches!(part, Expr::Tuple(_) | Expr::Dots)))
            .then_some(())?;
            self.claim(Claim::Rule(found))?;
        }
        Some(())
    }

    fn first_index(&self, field: usize) -> i128 {
        self.layout
            .list_block(field)
            .map_or(self.layout.fields[field].first_index, |block| {
                self.layout.blocks[block].first_index
            })
    }

    /// `a_1` or `a_n`, where `a` is an array.
    fn element(&self, name: &Name) -> Option<Expr> {
        let ([index], [], &[array]) = (
            &name.indices[..],
            &self.layout.find(name)[..],
            &self.layout.find(&Name::plain(&name.base))[..],
        ) else {
            return None;
        };
        let index = math::expression(index).filter(|index| {
            index
                .names()
                .iter()
                .all(|name| !self.layout.find(name).is_empty() && name.indices.is_empty())
        })?;
        let field = &self.layout.fields[array];
        (field.count.is_some() && !field.is_glued && self.layout.list_block(array).is_none())
            .then(|| Expr::Field(array).with(Operator::Element, index.plus(1 - field.first_index)))
    }

    /// If both names stand for several fields, `x_i` and `y_i` are `x_1` and `y_1`, or on one line.
    fn go_together(&self, first: usize, second: usize, are_paired: bool) -> bool {
        let (one, other) = (&self.layout.fields[first], &self.layout.fields[second]);
        let is_in_reach =
            first == second || self.layout.is_visible(first.min(second), first.max(second));
        is_in_reach
            && (!are_paired
                || (one.name.fixed() == other.name.fixed()
                    && (one.row == other.row || !one.name.fixed().is_empty())))
    }
}
