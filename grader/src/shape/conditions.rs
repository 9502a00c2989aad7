//! The rules that a shape states outright.

use super::expr::{Expr, Id, Values};
use super::syntax::TextRange;

#[derive(Clone, Debug)]
pub struct Condition {
    pub test: Expr,
    pub place: TextRange,
    pub has_elements: bool,
    /// The test is made for each element of a list that is already whole.
    pub sweep: Option<Sweep>,
}

#[derive(Clone, Copy, Debug)]
pub struct Sweep {
    pub position: Id,
    pub list: Id,
}

impl Condition {
    pub fn new(test: Expr, place: &TextRange) -> Self {
        Self {
            has_elements: test.has_elements(),
            test,
            place: place.clone(),
            sweep: None,
        }
    }

    pub fn holds(&self, values: &mut Values) -> bool {
        let Some(Sweep { position, list }) = self.sweep else {
            return self.holds_here(values);
        };
        (1..=values.lists[list].len()).all(|index| {
            values[position] = index as i128;
            self.holds_here(values)
        })
    }

    /// A test says nothing where it names an element that is not there, as `a[i-1]` does at first.
    fn holds_here(&self, values: &Values) -> bool {
        let is_absent = |part: &Expr| match part {
            &Expr::Element(id, ref index) => {
                let known = values.lists[id].len() + usize::from(values.open == Some(id));
                !(1..=known as i128).contains(&index.value(values))
            }
            _ => false,
        };
        self.test.value(values) != 0 || self.has_elements && self.test.has(is_absent)
    }
}
