//! A shape is a statement's Input section in one line. It makes, checks and shrinks inputs.
//!
//! | File | Job |
//! |---|---|
//! | `grammar`, `resolve` | Text to `syntax`, `variables` and `conditions` |
//! | `generate`, with `choices` and `style` | A seed or a `draft` to an input that fits |
//! | `read` | An input to its parts, or the rule that it breaks |
//! | `edit` | Those parts to the draft of a smaller or a mutated input |
//! | `variety`, `packing` | Corners, the smallest inputs, and many tests in one input |

mod choices;
mod conditions;
mod draft;
mod edit;
mod expr;
mod generate;
mod grammar;
mod long;
mod mistake;
mod packing;
mod primes;
mod read;
mod recipe;
mod resolve;
mod style;
mod syntax;
#[cfg(test)]
mod tests;
mod variables;
mod variety;

use std::ops::RangeInclusive;

use anyhow::{Result, anyhow, ensure};

use generate::{Aim, Obstacle, Request, Resort};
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
    tests: Option<packing::Tests>,
    /// The shape says more than its bounds, its sums and the kinds of its graphs do.
    has_rules: bool,
    /// What the statement says of the input, and the shape may not. An input may break these.
    pub doubts: Vec<String>,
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
                doubts: Vec::new(),
                size: find_size(&variables),
                tests: packing::Tests::of(&lines),
                has_rules: has_distinct_lines(&lines)
                    || (variables.all.iter())
                        .any(|variable| !variable.conditions.is_empty() || variable.is_indexed),
                lines,
                variables,
            })
        });
        parsed.map_err(|mistake| anyhow!(mistake.shown_in(text)))
    }

    pub fn text(&self) -> &str {
        &self.text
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

    pub fn generate(&self, recipe: InputRecipe) -> Result<Vec<u8>> {
        let request = Request::new(self, Aim::Recipe(recipe), recipe.seed);
        (request.generate()).map_err(|obstacle| self.explained(obstacle, recipe.size))
    }

    /// The input that fits the shape and is nearest to the draft.
    fn repaired(&self, draft: draft::Draft, seed: u64) -> Option<Vec<u8>> {
        // What the draft leaves open should add as little as it can.
        let aim = Aim::Small {
            longest: 1,
            is_wide: false,
        };
        Request::new(self, aim, seed)
            .try_once(Some(draft), Resort::None)
            .ok()
    }

    fn explained(&self, obstacle: Obstacle, size: u64) -> anyhow::Error {
        match obstacle {
            Obstacle::TooLarge => TooLarge(size).into(),
            Obstacle::Impossible(place) => {
                anyhow!("{} cannot be met at size {size}", self.quote(&place))
            }
            Obstacle::Misfit(misfit) => anyhow!("a rule cannot be met at size {size}: {misfit}"),
        }
    }

    pub fn read(&self, text: Vec<u8>) -> Result<FittedInput<'_>, Misfit> {
        read::read(self, text)
    }

    /// The styles that make a difference to this shape's inputs.
    pub fn styles(&self) -> Vec<Style> {
        let mut styles = vec![Style::Uniform];
        add_styles(&self.lines, false, &mut styles);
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

    /// The value that is as far towards the variable's greatest as `size` is towards its own.
    fn in_proportion(&self, id: expr::Id, size: u64) -> Option<i128> {
        let most = i128::from(*self.size.as_ref()?.range.end());
        let scaled = self.variables.greatest[id].saturating_mul(size.into());
        scaled.saturating_add(most / 2).checked_div(most)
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
    for (at, bracket) in text.match_indices(['(', '{', '[', ')', '}', ']']) {
        depth = if "({[".contains(bracket) {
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

fn has_distinct_lines(lines: &[Line]) -> bool {
    lines.iter().any(|line| {
        matches!(line, Line::Repeat(repeat) if repeat.is_distinct || has_distinct_lines(&repeat.body))
    })
}

fn add_styles(lines: &[Line], is_repeated: bool, styles: &mut Vec<Style>) {
    let of_items = |items: &[Item], styles: &mut Vec<Style>| {
        for item in items {
            match item {
                Item::Field(field) if matches!(field.notation, Notation::Letters(_)) => {
                    styles.extend(style::OF_WORDS);
                    styles.push(Style::Highest);
                    styles.extend(field.length.as_ref().map(|_| Style::Runs));
                    let are_many = is_repeated && field.length.is_some() || field.each.is_some();
                    styles.extend(are_many.then_some(Style::Repeating));
                }
                Item::Field(_) => styles.extend(style::OF_VALUES),
                Item::Literal(_) => {}
            }
        }
    };
    for line in lines {
        match line {
            Line::Items { forms, .. } => forms.iter().for_each(|items| of_items(items, styles)),
            Line::Repeat(repeat) => add_styles(&repeat.body, true, styles),
            Line::Graph(graph) => {
                styles.extend(style::OF_GRAPHS);
                let is_forest = graph.kind.is_acyclic && !graph.kind.is_directed;
                styles.extend((!is_forest && !graph.rest.is_empty()).then_some(Style::Relaxing));
                of_items(&graph.rest, styles);
            }
            Line::Sum(_) | Line::Where(..) | Line::Total(_) => {}
        }
    }
}
