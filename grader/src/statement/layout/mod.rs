//! Which values stand on which lines of an input, without their bounds.

mod format;
mod guess;
mod items;
mod mend;
mod observe;
mod prose;
mod wording;

use super::math::{Expr, Name, Operator, Word, expression};
use super::page::Sentence;
pub use guess::guess;
pub use items::number;
pub use observe::{Observed, observe};

/// No real input has more, and a shape could not hold them.
const MOST_FIELDS: usize = 64;
const MOST_ROWS: usize = 64;

#[derive(Clone, Default)]
pub struct Layout {
    pub fields: Vec<Field>,
    pub rows: Vec<Row>,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Default)]
pub struct Field {
    /// The base is empty if the statement gives no name.
    pub name: Name,
    /// The number of elements, if this is an array.
    pub count: Option<Expr>,
    pub first_index: i128,
    /// The elements have no spaces between them.
    pub is_glued: bool,
    /// The samples have more than whole numbers here.
    pub has_text: bool,
    /// The statement leaves open whether this is one value or an array, and how long.
    pub is_vague: bool,
    pub row: usize,
    pub form: usize,
}

/// A line of the input, which has one of these forms.
#[derive(Clone)]
pub struct Row {
    /// The blocks around the line, outermost first.
    pub scope: Vec<usize>,
    pub forms: Vec<Vec<Item>>,
}

#[derive(Clone)]
pub enum Item {
    Field(usize),
    Literal(String),
}

#[derive(Clone)]
pub struct Block {
    pub count: Expr,
    pub first_index: i128,
    pub is_tests: bool,
}

/// What a sentence says beyond the layout.
pub struct Remark {
    pub sentence: usize,
    pub text: String,
    /// The fields that the remark is about if it names none.
    pub topic: Vec<usize>,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// A sentence of its own.
    Sentence,
    /// The adjectives and the noun of some items, such as "distinct positive integers".
    Kind,
    /// Words that say what items stand for, and make no rule unless they show a sign of one.
    Description,
}

/// The plainest layout that an Input section gives and the samples fit, and the rest of what the section says.
pub fn read(sentences: &[Sentence], samples: &[&str]) -> Option<(Layout, Vec<Remark>)> {
    let fitting = |(layout, remarks)| Some((mend::fitted(layout, samples)?, remarks));
    if let Some(drawn) = format::read(sentences) {
        return fitting(drawn);
    }
    let eager = || prose::read(sentences, true).filter(|_| !samples.is_empty());
    (prose::read(sentences, false).and_then(fitting)).or_else(|| eager().and_then(fitting))
}

impl Layout {
    pub fn scope(&self, field: usize) -> &[usize] {
        &self.rows[self.fields[field].row].scope
    }

    /// The innermost block around a field, unless that is the block of tests.
    pub fn list_block(&self, field: usize) -> Option<usize> {
        self.scope(field)
            .last()
            .copied()
            .filter(|&block| !self.blocks[block].is_tests)
    }

    /// Whether a field has many values in one test.
    pub fn is_list(&self, field: usize) -> bool {
        self.fields[field].count.is_some() || self.list_block(field).is_some()
    }

    /// Takes from the samples what a statement may leave unclear.
    pub fn learn(&mut self, observed: &[Observed]) {
        for (field, seen) in self.fields.iter_mut().zip(observed) {
            field.is_glued = seen.is_glued.unwrap_or(field.is_glued);
            field.has_text = seen.has_text();
        }
    }

    pub fn is_in_choice(&self, field: usize) -> bool {
        self.rows[self.fields[field].row].forms.len() > 1
    }

    pub fn fields_of_row(&self, row: usize) -> Vec<usize> {
        (0..self.fields.len())
            .filter(|&field| self.fields[field].row == row)
            .collect()
    }

    /// Whether `earlier` has one known value at the place where `field` is read.
    pub fn is_visible(&self, earlier: usize, field: usize) -> bool {
        let (first, second) = (&self.fields[earlier], &self.fields[field]);
        let is_same_form = first.row == second.row && first.form == second.form;
        earlier < field
            && self.scope(field).starts_with(self.scope(earlier))
            && (is_same_form || !self.is_in_choice(earlier))
    }

    /// The fields that a name may stand for: `A_i` is each of `A_1` and `A_2`, or the array `A`.
    pub fn find(&self, name: &Name) -> Vec<usize> {
        let is_listed = |field: &Field| field.count.is_some() || !field.name.running().is_empty();
        let tests: [&dyn Fn(&Field) -> bool; 4] = [
            &|field| {
                field.name.indices == name.indices
                    && (name.running().is_empty()
                        || self.rows[field.row].scope.is_empty() && field.count.is_none())
            },
            &|field| !name.fixed().is_empty() && field.name.fixed() == name.fixed(),
            &|field| {
                name.fixed().is_empty()
                    && (is_listed(field)
                        || (field.name.indices.is_empty()
                            && !self.rows[field.row].scope.is_empty()))
            },
            &|_| name.fixed().is_empty(),
        ];
        let passing = |test: &dyn Fn(&Field) -> bool| {
            Vec::from_iter((0..self.fields.len()).filter(|&field| {
                self.fields[field].name.base == name.base && test(&self.fields[field])
            }))
        };
        tests
            .into_iter()
            .map(passing)
            .find(|found| !found.is_empty())
            .unwrap_or_default()
    }

    /// Takes `NM` for a product, and also `n_m`, which is how a flat `nm` is read.
    pub fn with_products(&self, expr: &Expr) -> Expr {
        expr.replaced(&|part| {
            let name = part.name().filter(|name| self.find(name).is_empty())?;
            let letters = name.base.clone() + &name.indices.concat();
            let factor = |letter: char| {
                Some(Name::plain(&letter.to_string())).filter(|name| {
                    self.fields
                        .iter()
                        .any(|field| field.name == *name && field.count.is_none())
                })
            };
            let factors: Option<Vec<Name>> = letters.chars().map(factor).collect();
            factors?
                .into_iter()
                .map(Expr::Name)
                .reduce(|left, right| left.with(Operator::Times, right))
        })
    }

    /// Takes back the last row if it has no names, since a later sentence describes it better.
    fn drop_nameless_row(&mut self) -> bool {
        let last = self.fields_of_row(self.rows.len().saturating_sub(1));
        let is_nameless = !last.is_empty()
            && last
                .iter()
                .all(|&field| self.fields[field].name.base.is_empty());
        if is_nameless {
            self.fields.truncate(last[0]);
            self.rows.pop();
        }
        is_nameless
    }

    /// A count, in terms of the latest fields with its names.
    fn count(&self, formula: &str) -> Option<Expr> {
        let latest = |part: &Expr| {
            self.find(part.name()?)
                .into_iter()
                .rfind(|&field| self.fields[field].count.is_none())
                .map(Expr::Field)
        };
        let count = self.with_products(&expression(formula)?).replaced(&latest);
        (count.names().is_empty() && !count.parts().contains(&&Expr::Dots)).then_some(count)
    }

    /// How many indices there are from `first` to `last`, and the first as a number.
    fn span(&self, first: &str, last: &str) -> Option<(Expr, i128)> {
        let first = i128::from(first.parse::<u8>().ok()?);
        Some((self.count(last)?.plus(1 - first), first))
    }

    fn add_block(&mut self, count: Expr, is_tests: bool) -> usize {
        self.blocks.push(Block {
            count,
            first_index: 1,
            is_tests,
        });
        self.blocks.len() - 1
    }

    fn add_row(&mut self, scope: &[usize]) -> Option<()> {
        (self.rows.len() < MOST_ROWS).then(|| {
            self.rows.push(Row {
                scope: scope.to_vec(),
                forms: vec![Vec::new()],
            })
        })
    }

    fn add_item(&mut self, item: Item) -> Option<()> {
        self.rows
            .last_mut()?
            .forms
            .last_mut()
            .filter(|items| items.len() < MOST_FIELDS)?
            .push(item);
        Some(())
    }

    /// Adds a field to the last form of the last row.
    fn add_field(&mut self, field: Field) -> Option<usize> {
        let (row, id) = (self.rows.len().checked_sub(1)?, self.fields.len());
        (id < MOST_FIELDS).then_some(())?;
        self.add_item(Item::Field(id))?;
        self.fields.push(Field {
            row,
            form: self.rows[row].forms.len() - 1,
            ..field
        });
        Some(id)
    }

    /// Adds the words of a line to the last row, with each run such as `A_1 A_2 … A_N` as an array.
    fn add_words(&mut self, mut words: &[Word]) -> Option<()> {
        while let [first, ..] = words {
            let (name, is_of_run) = match first {
                Word::Dots => return None,
                Word::Literal(text) => {
                    self.add_item(Item::Literal(text.clone()))?;
                    words = &words[1..];
                    continue;
                }
                Word::Name { name, .. } => (name, |word: &&Word| {
                    word.name().is_none_or(|other| other.base == name.base)
                        && !matches!(word, Word::Literal(_))
                }),
            };
            let run = &words[..words.iter().take_while(is_of_run).count()];
            let is_glued = matches!(run.get(1), Some(Word::Name { is_glued: true, .. }));
            let (field, used) = if is_glued || run.contains(&Word::Dots) {
                let last = run.last()?.name()?;
                let at = differing_index(name, last)?;
                let (count, first_index) = self.span(&name.indices[at], &last.indices[at])?;
                let mut name = name.clone();
                name.indices[at] = Name::EVERY.to_owned();
                (
                    Field {
                        name,
                        count: Some(count),
                        first_index,
                        is_glued,
                        ..Field::default()
                    },
                    run.len(),
                )
            } else {
                (
                    Field {
                        name: name.clone(),
                        first_index: 1,
                        ..Field::default()
                    },
                    1,
                )
            };
            self.add_field(field)?;
            words = &words[used..];
        }
        Some(())
    }

    /// Adds a row that has each of these forms.
    fn add_forms(&mut self, scope: &[usize], forms: &[Vec<Word>]) -> Option<()> {
        self.add_row(scope)?;
        for (index, form) in forms.iter().enumerate() {
            if index > 0 {
                self.rows.last_mut()?.forms.push(Vec::new());
            }
            self.add_words(form)?;
        }
        Some(())
    }
}

/// The one index in which two names differ.
fn differing_index(first: &Name, last: &Name) -> Option<usize> {
    let mut differing =
        (0..first.indices.len()).filter(|&at| first.indices.get(at) != last.indices.get(at));
    differing
        .next()
        .filter(|_| differing.next().is_none() && first.indices.len() == last.indices.len())
}
