//! Reads the values of one field, and holds them to all that the shape says of them.

use std::collections::HashSet;

use super::{ColumnSoFar, MatchedField, Read, Reader, quoted};
use crate::shape::expr::Span;
use crate::shape::long;
use crate::shape::syntax::{Field, Length, Notation};

impl<'a> Reader<'a, '_> {
    pub(super) fn field(&mut self, field: &'a Field) -> Read<()> {
        let given = match &field.length {
            None => Some(1),
            Some(Length::Given(count)) => {
                Some(self.count(count.value(&self.values), &field.place)?)
            }
            Some(Length::Free(bounds)) => {
                (bounds.span(&self.values).contains(0) && self.is_at_end_of_line()).then_some(0)
            }
        };
        let values = self.values_of(field, given)?;
        let length = values.len() as i128;
        let described = || format!("a length of {length}");
        if given.is_some_and(|given| given != values.len()) {
            return Err(self.breaks(described(), &field.place));
        } else if let Some(Length::Free(bounds)) = &field.length
            && !bounds.span(&self.values).contains(length)
        {
            return Err(self.breaks(described(), &field.place));
        }
        if field.length.is_some() {
            self.values[field.id] = length;
            self.check_conditions(field.id, described)?;
        }
        let span = match field.each {
            None => self.check_values(field, &values)?,
            Some(_) => Span::default(),
        };
        for sum in &self.shape.variables.all[field.id].ends_terms {
            let total = self.values[sum.total].saturating_add(sum.term.value(&self.values));
            self.values[sum.total] = total;
            if total > sum.bound.value(&self.values) {
                return Err(self.breaks(format!("a total of {total}"), &sum.place));
            }
        }
        let count = values.len();
        self.cells.push(MatchedField {
            field,
            values,
            span,
        });
        if let Some(each) = &field.each {
            let mut seen = HashSet::new();
            self.block(field.position, count, |reader| {
                if let Some(word) = reader
                    .peek()
                    .filter(|&word| field.is_distinct && !seen.insert(word))
                {
                    return Err(reader.breaks(format!("a second {}", quoted(word)), &field.place));
                }
                reader.field(each)
            })?;
        }
        Ok(())
    }

    /// Without a `given` length, a list takes the rest of the line.
    fn values_of(&mut self, field: &Field, given: Option<usize>) -> Read<Vec<i128>> {
        let mut values = Vec::new();
        match &field.notation {
            _ if given == Some(0) => {}
            _ if field.each.is_some() => {
                self.peek();
                let left = self
                    .words
                    .as_ref()
                    .map_or(0, |words| words.len() - self.used);
                values.extend(0..given.unwrap_or(left).min(left) as i128);
            }
            Notation::Long(range) => {
                let word = self.word(field)?;
                values =
                    long::digits(word).ok_or_else(|| self.breaks(quoted(word), &field.place))?;
                if range.fitted(values.clone()) != values {
                    return Err(self.breaks(quoted(word), &field.place));
                }
            }
            Notation::Letters(letters) => {
                for letter in self.word(field)?.chars() {
                    let index = letters.iter().position(|&known| known == letter);
                    let misfit = || self.breaks(quoted(&letter.to_string()), &field.place);
                    values.push(index.ok_or_else(misfit)? as i128);
                }
            }
            notation => {
                while given.map_or_else(|| self.peek().is_some(), |given| values.len() < given) {
                    let word = self.word(field)?;
                    let misfit = || self.breaks(quoted(word), &field.place);
                    values.push(notation.read(word).ok_or_else(misfit)?);
                }
            }
        }
        Ok(values)
    }

    /// Returns the bounds of the last value.
    fn check_values(&mut self, field: &Field, values: &[i128]) -> Read<Span> {
        let (is_list, element) = (field.length.is_some(), field.element);
        let is_indexed = self.shape.variables.all[element].is_indexed;
        let mut order = match is_list {
            true => ColumnSoFar::default(),
            false => std::mem::take(&mut self.columns[field.id]),
        };
        self.values.open = (!is_list).then_some(element);
        if is_list && is_indexed {
            self.values.lists[element] = values.to_vec();
        }
        let (mut span, mut depth) = (Span::default(), 0);
        for (index, &value) in values.iter().enumerate() {
            if is_list {
                self.values[field.position] = index as i128 + 1;
            }
            span = field.bounds.span(&self.values);
            self.values[element] = value;
            depth += 1 - 2 * value;
            let shown = |value| field.notation.shown(value);
            let settled = field.settled_by_matrix(index, &self.values, |row, column| {
                Some(self.cells[self.cells.len() - column + row].values[column])
            });
            let fault = if let Some(settled) = settled {
                if settled == value {
                    continue;
                }
                format!("{} in place of {}", shown(value), shown(settled))
            } else if !span.contains(value) {
                format!(
                    "{}, outside {}..{},",
                    shown(value),
                    shown(span.low),
                    shown(span.high)
                )
            } else if field.is_distinct && !order.seen.insert(value) {
                format!("a second {}", shown(value))
            } else if let Some(last) = order
                .last
                .replace(value)
                .filter(|&last| field.is_sorted && last > value)
            {
                format!("{} after {}", shown(value), shown(last))
            } else if field.is_balanced && !(0..(values.len() - index) as i128).contains(&depth) {
                "a bracket without its match".to_owned()
            } else {
                self.check_conditions(element, || shown(value))?;
                continue;
            };
            return Err(self.breaks(fault, &field.place));
        }
        if !is_list {
            self.columns[field.id] = order;
            self.values.lists[element].extend(values.iter().filter(|_| is_indexed));
        }
        self.values.open = None;
        Ok(span)
    }
}

impl Notation {
    pub fn read(&self, word: &str) -> Option<i128> {
        let value: i128 = match self {
            Self::Words(words) => words.iter().position(|known| known == word)? as i128,
            Self::Letters(letters) => {
                let letter: char = word.parse().ok()?;
                letters.iter().position(|&known| known == letter)? as i128
            }
            &Self::Clock { parts } => {
                let is_part = |part: &&str| part.len() == 2 && *part < "60";
                let numbers = word
                    .split(':')
                    .map(|part| Some(part).filter(is_part)?.parse::<u8>().ok());
                let numbers = numbers
                    .collect::<Option<Vec<_>>>()
                    .filter(|numbers| numbers.len() == parts as usize)?;
                numbers
                    .into_iter()
                    .fold(0, |all, part| 60 * all + i128::from(part))
            }
            &Self::Number {
                places: places @ 1..,
            } => {
                let (whole, fraction) = word.split_once('.').unwrap_or((word, ""));
                let (fraction, places) = (fraction.trim_end_matches('0'), places as usize);
                (fraction.len() <= places)
                    .then(|| format!("{whole}{fraction:0<places$}"))?
                    .parse()
                    .ok()?
            }
            _ => word.parse().ok()?,
        };
        (value.unsigned_abs() <= u64::MAX.into()).then_some(value)
    }
}
