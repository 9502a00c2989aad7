//! Resolves the names in an expression.

use super::Resolver;
use super::decimals::{Scaled, combined};
use crate::shape::expr::{Expr, Id, Operator, Written};
use crate::shape::mistake::Mistake;
use crate::shape::syntax::{Field, Notation, TextRange};
use crate::shape::variables::Use;

impl Resolver {
    pub(super) fn whole(&mut self, expr: &mut Expr, place: &TextRange) -> Result<(), Mistake> {
        let scaled = self.scaled(expr, place)?;
        *expr = scaled.expr;
        match scaled.places {
            0 => Ok(()),
            _ => Err(Mistake::new(
                place.start,
                "a length or a sum must be a whole number",
            )),
        }
    }

    pub(super) fn scaled(&mut self, expr: &Expr, place: &TextRange) -> Result<Scaled, Mistake> {
        let whole = |expr| Ok(Scaled { expr, places: 0 });
        match expr {
            &Expr::Decimal { scaled, places } => Ok(Scaled {
                expr: Expr::Number(scaled),
                places,
            }),
            Expr::Name(name) | Expr::Indexed(name, _) if self.text_notation(expr).is_some() => {
                Err(Mistake::new(
                    name.at,
                    format!(
                        "`{}` is a word, and no number; it can be compared with a word in quotes",
                        name.text
                    ),
                ))
            }
            Expr::Name(name) => self.look_up(name),
            Expr::Indexed(name, index) => self.element(name, index, place),
            Expr::Quoted(word) => Err(Mistake::new(
                word.at,
                "expected a number; a word can be compared only with a single word or letter, as in `s[1] != \"0\"`",
            )),
            Expr::Gathered(kind, term) => self.total(*kind, term, place),
            Expr::Binary(operator, sides) => {
                if let Some(test) = self.compared_words(*operator, sides, place)? {
                    return whole(test);
                }
                let sides = [
                    self.scaled(&sides[0], place)?,
                    self.scaled(&sides[1], place)?,
                ];
                if *operator == Operator::Power
                    && sides[1].expr.constant().is_some_and(i128::is_negative)
                {
                    let words =
                        "a negative power is no whole number; write its digits, as in `0.000001`";
                    return Err(Mistake::new(place.start, words));
                }
                let words = "a real can only be added, or multiplied or divided by a whole number";
                combined(*operator, sides).ok_or_else(|| Mistake::new(place.start, words))
            }
            Expr::Number(_) | Expr::Variable(_) | Expr::Element(..) => whole(expr.clone()),
        }
    }

    /// Absent unless this is a comparison of words or letters.
    fn compared_words(
        &mut self,
        operator: Operator,
        sides: &[Expr; 2],
        place: &TextRange,
    ) -> Result<Option<Expr>, Mistake> {
        let is_about_order = matches!(operator, Operator::Less | Operator::AtMost);
        let mistake = |words| Err(Mistake::new(place.start, words));
        let is_list = |side: &Expr| matches!(side, Expr::Name(name) if self.visible_field(&name.text).is_some_and(|field| field.length.is_some()));
        if operator.compares() && !is_about_order && sides.iter().all(is_list) {
            return mistake(
                "whole lists and strings cannot be compared; compare their elements, as in `s[1] != t[1]`",
            );
        }
        let notation = sides.iter().find_map(|side| self.text_notation(side));
        let Some(notation) = notation.filter(|_| operator.compares()) else {
            return Ok(None);
        };
        if is_about_order && !matches!(&notation, Notation::Letters(letters) if letters.is_sorted())
        {
            return mistake("only letters that are listed in order can be compared by order");
        }
        let left = self.code(&sides[0], &notation, place)?;
        Ok(Some(
            left.with(operator, self.code(&sides[1], &notation, place)?),
        ))
    }

    /// The notation of a single word or letter.
    fn text_notation(&self, expr: &Expr) -> Option<Notation> {
        let (Expr::Name(name) | Expr::Indexed(name, _)) = expr else {
            return None;
        };
        let is_single =
            |field: &&Field| field.length.is_none() || matches!(expr, Expr::Indexed(..));
        let field = (self.gathered_field(name))
            .or_else(|| self.visible_field(&name.text).filter(is_single))?;
        field.notation.is_text().then(|| field.notation.clone())
    }

    /// A word or a letter, as its index in the notation.
    pub(super) fn code(
        &mut self,
        expr: &Expr,
        notation: &Notation,
        place: &TextRange,
    ) -> Result<Expr, Mistake> {
        let is_alike = self.text_notation(expr).as_ref() == Some(notation);
        let code = match expr {
            Expr::Name(name) if is_alike => return Ok(self.look_up(name)?.expr),
            Expr::Indexed(name, index) if is_alike => {
                return Ok(self.element(name, index, place)?.expr);
            }
            Expr::Quoted(word) => notation.read(&word.text),
            Expr::Number(number) => notation.read(&number.to_string()),
            _ => None,
        };
        let words = "expected one of the field's own words or letters, in quotes, or a field that has the same ones";
        code.map(Expr::Number)
            .ok_or_else(|| Mistake::new(place.start, words))
    }

    fn gathered_field(&self, name: &Written) -> Option<&Field> {
        self.gathered
            .as_ref()
            .filter(|field| field.name == name.text)
    }

    pub(super) fn visible_field(&self, name: &str) -> Option<&Field> {
        let id = self.visible_variable(name)?;
        self.fields.iter().find(|field| field.id == id)
    }

    pub(super) fn is_element(&self, id: Id) -> bool {
        self.table.all[id].purpose == Use::Element
    }

    /// A name of the user's own comes before the position, `i`.
    fn visible_variable(&self, name: &str) -> Option<Id> {
        let all = &self.table.all;
        let named = self
            .visible
            .iter()
            .copied()
            .filter(|&id| all[id].name == name);
        named.max_by_key(|&id| all[id].purpose != Use::Position)
    }

    fn look_up(&self, written: &Written) -> Result<Scaled, Mistake> {
        if let Some(field) = self.gathered_field(written) {
            return Ok(Scaled {
                expr: Expr::Variable(field.element),
                places: field.notation.places(),
            });
        }
        let (all, name) = (&self.table.all, &written.text);
        let mistake = |words| Err(Mistake::new(written.at, words));
        let Some(id) = self.visible_variable(name) else {
            return mistake(
                match all
                    .iter()
                    .any(|variable| variable.name == *name && variable.purpose != Use::Position)
                {
                    true => format!("`{name}` is known only inside its own block"),
                    false if name == "i" => "a list takes its length, as in `a[n]`".to_owned(),
                    false => {
                        format!("expected an earlier name, and there is no `{name}` before this")
                    }
                },
            );
        };
        if (self.visible_field(name))
            .is_some_and(|field| matches!(field.notation, Notation::Long(_)))
        {
            return mistake(format!(
                "`{name}` does not fit in 64 bits, so nothing else can depend on it"
            ));
        }
        let places = match all[id].purpose {
            Use::NotANumber => {
                return mistake(format!(
                    "`{name}` is a list or a word, and no single number; a `where` can speak of `{name}[i]` or `sum({name})`"
                ));
            }
            Use::Value { places } => places,
            _ => 0,
        };
        Ok(Scaled {
            expr: Expr::Variable(id),
            places,
        })
    }

    fn element(
        &mut self,
        name: &Written,
        index: &Expr,
        place: &TextRange,
    ) -> Result<Scaled, Mistake> {
        let mistake = |words: &str| Err(Mistake::new(name.at, words));
        if self.gathered_field(name).is_some() {
            return match index {
                Expr::Name(position) if position.text == "i" => self.look_up(name),
                _ => mistake("a total looks at one element at a time, as in `count(a[i] > 0)`"),
            };
        }
        let Some(field) = self.visible_field(&name.text) else {
            self.look_up(name)?;
            return mistake("this has no elements that a rule can name");
        };
        let (id, places, is_list) = (
            field.element,
            field.notation.places(),
            field.length.is_some(),
        );
        if matches!(field.notation, Notation::Long(_)) {
            return self.look_up(name);
        }
        let mut index = index.clone();
        self.whole(&mut index, place)?;
        let is_near = index == Expr::Number(1) || self.offset(&index).is_some();
        if !is_list && (self.table.all[id].depth == 0 || !is_near) {
            return mistake(
                "this is no list; in a block, `x[i-1]` is the `x` of the repeat before",
            );
        }
        self.table.all[id].is_indexed = true;
        Ok(Scaled {
            expr: Expr::Element(id, Box::new(index)),
            places,
        })
    }

    /// How far an index such as `i+1` is from the position.
    pub(super) fn offset(&self, index: &Expr) -> Option<i128> {
        match index {
            &Expr::Variable(id) => (self.table.all[id].purpose == Use::Position).then_some(0),
            Expr::Binary(Operator::Add, sides) => {
                self.offset(&sides[0])?.checked_add(sides[1].constant()?)
            }
            Expr::Binary(Operator::Subtract, sides) => {
                self.offset(&sides[0])?.checked_sub(sides[1].constant()?)
            }
            _ => None,
        }
    }
}
