//! A shape is a statement's Input section in one line. It makes, checks and shrinks inputs.
//!
//! | File | Job |
//! |---|---|
//! | `grammar`, `resolve`, with `decimals` | Text to `syntax` and `variables` |
//! | `generate`, with `style` and `graphs` | A seed to an input |
//! | `read` | An input to its parts, or the rule that it breaks |
//! | `edits`, `rewrite` | Those parts to smaller inputs |

mod decimals;
mod edits;
mod expr;
mod generate;
mod grammar;
mod graphs;
mod mistake;
mod read;
mod recipe;
mod resolve;
mod rewrite;
mod style;
mod syntax;
#[cfg(test)]
mod tests;
mod variables;

use std::ops::RangeInclusive;

use anyhow::{Result, anyhow, ensure};

use generate::Obstacle;
use mistake::Mistake;
pub use read::{FittedInput, Misfit};
pub use recipe::{InputRecipe, Lengths};
pub use style::Style;
use syntax::{Item, Line, Notation, TextRange};
use variables::{Use, Variables};

pub const LARGEST_INPUT: usize = 256 << 20;
const LONGEST_SHAPE: usize = 2000;
const DEEPEST_BRACKETS: usize = 12;

#[derive(Debug)]
pub struct Shape {
    text: String,
    lines: Vec<Line>,
    variables: Variables,
    size: Option<SizeVariable>,
}

#[derive(Debug)]
struct SizeVariable {
    id: expr::Id,
    range: RangeInclusive<u64>,
}

#[derive(Debug, derive_more::Display)]
#[display("at size {_0} the input would pass {} MB; is a bound mistyped, or a `sum` left out?", LARGEST_INPUT >> 20)]
pub struct TooLarge(u64);

impl std::error::Error for TooLarge {}

impl Shape {
    pub fn parse(text: &str) -> Result<Self> {
        ensure!(
            text.len() <= LONGEST_SHAPE,
            "a shape may have up to {LONGEST_SHAPE} characters"
        );
        let parsed = check_depth(text).and_then(|()| {
            let mut lines = grammar::parse(text)?;
            let variables = resolve::resolve(&mut lines)?;
            Ok(Self {
                text: text.to_owned(),
                size: find_size(&variables),
                lines,
                variables,
            })
        });
        parsed.map_err(|mistake| anyhow!(mistake.shown_in(text)))
    }

    pub fn sizes(&self) -> Option<RangeInclusive<u64>> {
        self.size.as_ref().map(|size| size.range.clone())
    }

    /// Whether the size is the length of anything.
    pub fn grows(&self) -> bool {
        self.size
            .as_ref()
            .is_some_and(|size| self.variables.all[size.id].purpose == Use::Length)
    }

    pub fn generate(&self, origin: InputRecipe) -> Result<Vec<u8>> {
        generate::generate(self, origin).map_err(|stop| match stop {
            Obstacle::TooLarge => TooLarge(origin.size).into(),
            Obstacle::Impossible(place) => anyhow!(
                "{} cannot be met at size {}",
                self.quote(&place),
                origin.size
            ),
        })
    }

    pub fn read(&self, text: Vec<u8>) -> Result<FittedInput<'_>, Misfit> {
        read::read(self, text)
    }

    /// The styles that make a difference to this shape's inputs.
    pub fn styles(&self) -> Vec<Style> {
        let mut styles = vec![Style::Uniform];
        add_styles(&self.lines, &mut styles);
        let all = &self.variables.all;
        styles.extend(
            all.iter()
                .any(|variable| variable.is_lower_end && variable.purpose != Use::Length)
                .then_some(Style::Widest),
        );

        let has_tests = all
            .iter()
            .enumerate()
            .any(|(id, variable)| variable.counts_tests && !self.is_size(id));
        styles.extend(has_tests.then_some(Style::ManyTests));
        styles.extend(
            (0..all.len())
                .any(|id| self.is_parameter(id))
                .then_some(Style::Full),
        );
        styles.sort_by_key(|&style| style as usize);
        styles.dedup();
        styles
    }

    /// Whether anything but the size and the number of tests decides how long an input is.
    pub fn has_other_lengths(&self) -> bool {
        let mut all = self.variables.all.iter().enumerate();
        all.any(|(id, variable)| {
            variable.purpose == Use::Length && !variable.counts_tests && !self.is_size(id)
        })
    }

    fn is_size(&self, id: expr::Id) -> bool {
        self.size.as_ref().is_some_and(|size| size.id == id)
    }

    /// A number that is given once beside the size, as a knapsack's capacity is.
    fn is_parameter(&self, id: expr::Id) -> bool {
        let all = &self.variables.all;
        let is_beside = |size: &SizeVariable| size.id != id && all[size.id].depth == all[id].depth;
        all[id].purpose == Use::Value { places: 0 } && self.size.as_ref().is_some_and(is_beside)
    }

    fn quote(&self, place: &TextRange) -> String {
        format!("`{}`", self.text[place.clone()].trim())
    }
}

/// A number as a shape would have it, such as `2e5` or `10^5`.
pub fn whole_number(text: &str) -> Option<u64> {
    check_depth(text)
        .ok()
        .filter(|()| text.len() <= LONGEST_SHAPE)?;
    match grammar::number(text)? {
        expr::Expr::Number(number) => number.try_into().ok(),
        _ => None,
    }
}

/// The parser goes a level deeper for each bracket.
fn check_depth(text: &str) -> Result<(), Mistake> {
    let mut depth = 0_usize;
    for (at, bracket) in text.match_indices(['(', '{', ')', '}']) {
        depth = if "({".contains(bracket) {
            depth + 1
        } else {
            depth.saturating_sub(1)
        };
        if depth > DEEPEST_BRACKETS {
            return Err(Mistake::new(
                at,
                format!("brackets may go {DEEPEST_BRACKETS} deep"),
            ));
        }
    }
    Ok(())
}

/// The variable named `n`, or else the first that is not the count of a sum's tests.
fn find_size(variables: &Variables) -> Option<SizeVariable> {
    let whole = variables.all.iter().enumerate().filter(|&(id, variable)| {
        matches!(variable.purpose, Use::Length | Use::Value { places: 0 })
            && variables.greatest[id] > 0
    });
    let (id, _) = whole.min_by_key(|(_, variable)| {
        (
            !variable.name.eq_ignore_ascii_case("n"),
            variable.counts_tests,
        )
    })?;
    let [least, most] = [0, i128::MAX].map(|end| variables.nearest_possible(id, end));
    Some(SizeVariable {
        id,
        range: least?.max(0) as u64..=most?.max(0) as u64,
    })
}

fn add_styles(lines: &[Line], styles: &mut Vec<Style>) {
    let of_items = |items: &[Item], styles: &mut Vec<Style>| {
        for item in items {
            match item {
                Item::Field(field) if matches!(field.notation, Notation::Letters(_)) => {
                    styles.extend(style::OF_WORDS);
                    styles.push(Style::Highest);
                }
                Item::Field(_) => styles.extend(style::OF_VALUES),
                Item::Literal(_) => {}
            }
        }
    };
    for line in lines {
        match line {
            Line::Items(forms) => forms.iter().for_each(|items| of_items(items, styles)),
            Line::Repeat(repeat) => add_styles(&repeat.body, styles),
            Line::Graph(graph) => {
                styles.extend(style::OF_GRAPHS);
                of_items(&graph.rest, styles);
            }
            Line::Sum(_) => {}
        }
    }
}
