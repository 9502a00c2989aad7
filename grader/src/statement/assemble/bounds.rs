//! Turns comparisons into the bounds of fields. What is no bound is left as a rule.

use crate::statement::layout::Layout;
use crate::statement::math::{Expr, Function, Operator, Span};

/// How many comparisons a bound is followed through, as from `k` to `10^5` in `k ≤ n ≤ 10^5`.
const LONGEST_CHAIN: usize = 6;

/// `small + gap ≤ large`.
struct Step {
    small: Expr,
    large: Expr,
    gap: i128,
    fact: usize,
}

#[derive(Clone, Default, PartialEq)]
pub struct Range {
    pub low: Option<Expr>,
    pub high: Option<Expr>,
    pub excluded: Option<Expr>,
}

pub struct Rule {
    pub expr: Expr,
    pub fact: usize,
}

pub struct Bounds {
    /// For a string, these bound its length.
    pub ranges: Vec<Range>,
    pub rules: Vec<Rule>,
}

struct Solver<'a> {
    layout: &'a Layout,
    steps: Vec<Step>,
}

pub fn solve(layout: &Layout, text_fields: &[bool], rules: Vec<Rule>) -> Bounds {
    let mut solver = Solver {
        layout,
        steps: Vec::new(),
    };
    let mut ranges = vec![Range::default(); layout.fields.len()];
    let mut left_over = Vec::new();
    // The range of a string bounds its length, so `|s|` becomes the field `s`. If the layout
    // already counts the letters or the elements, `|s|` becomes that count.
    let lengths = |part: &Expr| match part {
        Expr::Call(Function::Length, inner) if !text_fields[inner[0].field()?] => {
            layout.fields[inner[0].field()?].count.clone()
        }
        Expr::Call(Function::Abs | Function::Length, inner) => inner[0]
            .field()
            .filter(|&field| text_fields[field])
            .map(|field| {
                layout.fields[field]
                    .count
                    .clone()
                    .filter(|_| layout.fields[field].is_glued)
                    .unwrap_or(Expr::Field(field))
            }),
        _ => None,
    };
    let mut rules = Vec::from_iter(rules.into_iter().map(|rule| Rule {
        expr: rule.expr.replaced(&lengths),
        ..rule
    }));
    for field in (0..ranges.len()).filter(|&field| text_fields[field]) {
        let given = rules.iter().find_map(|rule| match &rule.expr {
            Expr::Binary(Operator::Equal, left, right) => [(left, right), (right, left)]
                .into_iter()
                .find(|(this, other)| this.field() == Some(field) && solver.is_usable(other, field))
                .map(|(_, other)| (**other).clone()),
            _ => None,
        });
        if let Some(length) = given {
            let replace = |part: &Expr| {
                if matches!(
                    part,
                    Expr::Call(Function::Count | Function::CountInBlock, _)
                        | Expr::Binary(Operator::Element, ..)
                ) {
                    Some(part.clone())
                } else {
                    (part.field() == Some(field)).then(|| length.clone())
                }
            };
            rules
                .iter_mut()
                .for_each(|rule| rule.expr = rule.expr.replaced(&replace));
            ranges[field] = Range {
                low: Some(length.clone()),
                high: Some(length),
                excluded: None,
            };
        }
    }
    for Rule { expr, fact } in rules {
        match expr {
            Expr::Binary(Operator::Equal, left, right) if left == right => {}
            Expr::Binary(Operator::Less, small, large) => solver.add(*small, *large, 1, fact),
            Expr::Binary(Operator::AtMost, small, large) => solver.add(*small, *large, 0, fact),
            Expr::Binary(Operator::Equal, left, right)
                if solver.is_bound(&left, &right) || solver.is_bound(&right, &left) =>
            {
                solver.add((*left).clone(), (*right).clone(), 0, fact);
                solver.add(*right, *left, 0, fact);
            }
            Expr::Binary(Operator::Unequal, ref left, ref right) => {
                let sides = [(left, right), (right, left)]
                    .into_iter()
                    .find(|(this, other)| {
                        solver.is_bound(this, other)
                            && !other.parts().contains(&&Expr::Position)
                            && other
                                .fields()
                                .iter()
                                .all(|&field| layout.fields[field].count.is_none())
                    });
                match sides.and_then(|(this, other)| Some((this.field()?, other))) {
                    Some((field, other))
                        if !text_fields[field]
                            && ranges[field]
                                .excluded
                                .as_ref()
                                .is_none_or(|known| *known == **other) =>
                    {
                        ranges[field].excluded = Some((**other).clone())
                    }
                    _ => left_over.push(Rule { expr, fact }),
                }
            }
            expr => left_over.push(Rule { expr, fact }),
        }
    }
    for (field, range) in ranges
        .iter_mut()
        .enumerate()
        .filter(|(_, range)| range.low.is_none())
    {
        range.low = solver.bound(&Expr::Field(field), field, false, LONGEST_CHAIN);
        range.high = solver
            .bound(&Expr::Field(field), field, true, LONGEST_CHAIN)
            .or_else(|| solver.share_of_total(field, &left_over));
        range.low = range.low.take().or_else(|| {
            (range.high.is_some() && solver.is_positive(field)).then_some(Expr::Number(1))
        });
    }
    for step in &solver.steps {
        let is_true = step
            .small
            .constant()
            .zip(step.large.constant())
            .is_some_and(|(small, large)| small < large || small == large && step.gap == 0);
        if !is_true
            && !solver.is_bound(&step.small, &step.large)
            && !solver.is_bound(&step.large, &step.small)
        {
            left_over.push(Rule {
                expr: step.small.clone().with(
                    if step.gap > 0 {
                        Operator::Less
                    } else {
                        Operator::AtMost
                    },
                    step.large.clone(),
                ),
                fact: step.fact,
            });
        }
    }
    Bounds {
        ranges,
        rules: left_over,
    }
}

impl Solver<'_> {
    fn add(&mut self, small: Expr, large: Expr, gap: i128, fact: usize) {
        match (small, large) {
            (small, Expr::Call(Function::Min, all)) => all
                .into_iter()
                .for_each(|large| self.add(small.clone(), large, gap, fact)),
            (Expr::Call(Function::Max, all), large) => all
                .into_iter()
                .for_each(|small| self.add(small, large.clone(), gap, fact)),
            (Expr::Number(0), Expr::Call(Function::Abs, _)) if gap == 0 => {}
            (Expr::Call(Function::Abs, inner), large) if inner[0].field().is_some() => {
                self.add(large.clone().negated(), inner[0].clone(), gap, fact);
                self.add(inner[0].clone(), large, gap, fact);
            }
            (small, large) => self.steps.push(Step {
                small,
                large,
                gap,
                fact,
            }),
        }
    }

    fn is_bound(&self, side: &Expr, bound: &Expr) -> bool {
        side.field()
            .is_some_and(|field| self.is_usable(bound, field))
    }

    /// Whether all that `bound` needs is known where `field` is read.
    fn is_usable(&self, bound: &Expr, field: usize) -> bool {
        let fields = &self.layout.fields;
        let adds_up = bound.parts().iter().any(|part| {
            matches!(
                part,
                Expr::Call(
                    Function::Sum(Span::Unsaid | Span::OneTest) | Function::Count,
                    _
                )
            )
        });
        let is_known = |other: usize| {
            let is_alike = fields[other].count.is_none()
                || fields[other].count == fields[field].count
                    && self.layout.scope(other) == self.layout.scope(field);
            self.layout.is_visible(other, field)
                && if adds_up {
                    fields[other].row < fields[field].row
                        && (fields[other].count.is_some() || self.layout.scope(other).is_empty())
                } else {
                    is_alike
                }
        };
        bound.fields().into_iter().all(is_known)
            && !bound.parts().iter().any(|part| {
                matches!(
                    part,
                    Expr::Binary(Operator::Element, ..)
                        | Expr::Call(Function::Sum(Span::AllTests) | Function::CountInBlock, _)
                )
            })
    }

    /// The tightest bound on `from` that `field` can use.
    fn bound(&self, from: &Expr, field: usize, is_high: bool, depth: usize) -> Option<Expr> {
        let next = self.steps.iter().filter_map(|step| match is_high {
            true => (step.small == *from).then_some((&step.large, -step.gap)),
            false => (step.large == *from).then_some((&step.small, step.gap)),
        });
        let (direct, others): (Vec<_>, Vec<_>) =
            next.partition(|(bound, _)| self.is_usable(bound, field));
        let mut bounds = Vec::from_iter(
            direct
                .into_iter()
                .map(|(bound, gap)| bound.clone().plus(gap)),
        );
        if bounds.is_empty() && depth > 0 {
            let further = others.into_iter().take(2).filter_map(|(other, gap)| {
                Some(self.extreme(other, field, is_high, depth - 1)?.plus(gap))
            });
            bounds.extend(further);
        }
        let (mut constants, mut bounds): (Vec<_>, Vec<_>) = bounds
            .into_iter()
            .partition(|bound| bound.constant().is_some());
        constants.sort_by_key(|bound| {
            bound.constant().map(|number| {
                if is_high {
                    number
                } else {
                    number.saturating_neg()
                }
            })
        });
        bounds.extend(constants.into_iter().take(1));
        bounds.dedup();
        if bounds.len() > 1 {
            Some(Expr::Call(
                if is_high {
                    Function::Min
                } else {
                    Function::Max
                },
                bounds,
            ))
        } else {
            bounds.pop()
        }
    }

    /// As [`Self::bound`], and also term by term, for `a ≤ n - c` where `c` comes after `a`.
    fn extreme(&self, expr: &Expr, field: usize, is_high: bool, depth: usize) -> Option<Expr> {
        if self.is_usable(expr, field) {
            return Some(expr.clone());
        }
        self.bound(expr, field, is_high, depth).or_else(|| {
            let (Expr::Binary(sign @ (Operator::Plus | Operator::Minus), left, right), Some(depth)) =
                (expr, depth.checked_sub(2))
            else {
                return None;
            };
            let left = self.extreme(left, field, is_high, depth)?;
            let right = self.extreme(right, field, is_high == (*sign == Operator::Plus), depth)?;
            Some(match right {
                Expr::Number(number @ 0..10_000) => {
                    left.plus(if *sign == Operator::Plus { number } else { -number })
                }
                right => left.with(*sign, right),
            })
        })
    }

    /// What bounds a sum or a product also bounds each of its parts.
    fn share_of_total(&self, field: usize, rules: &[Rule]) -> Option<Expr> {
        let holds_field = |total: &Expr| {
            // Each line of a block adds at least 1 to a sum over the block.
            let counts_terms = |term: &usize| {
                self.layout
                    .list_block(*term)
                    .is_some_and(|block| self.layout.blocks[block].count == Expr::Field(field))
                    && self.layout.fields[*term].has_text
            };
            let fields = total.fields();
            total.field().is_none()
                && (fields.contains(&field) || fields.iter().any(counts_terms))
                && grows(total)
        };
        let mut totals = self
            .steps
            .iter()
            .map(|step| &step.small)
            .filter(|total| holds_field(total));
        let equal = |rule: &Rule| match &rule.expr {
            Expr::Binary(Operator::Equal, total, bound)
                if holds_field(total) && self.is_usable(bound, field) =>
            {
                Some((**bound).clone())
            }
            _ => None,
        };
        totals
            .find_map(|total| self.bound(total, field, true, LONGEST_CHAIN))
            .or_else(|| rules.iter().find_map(equal))
    }

    /// Whether a field counts lines or elements, is a factor in `1 ≤ n*m`, or bounds a sum as in `sum(a) ≤ k`.
    fn is_positive(&self, field: usize) -> bool {
        let lengths = self
            .layout
            .fields
            .iter()
            .filter_map(|array| array.count.as_ref());
        let mut counts = lengths.chain(self.layout.blocks.iter().map(|block| &block.count));
        counts.any(|count| count.field() == Some(field))
            || self
                .steps
                .iter()
                .any(|step| match (&step.small, &step.large) {
                    (Expr::Number(1..), product @ Expr::Binary(Operator::Times, ..)) => {
                        product.fields().contains(&field)
                    }
                    (total @ Expr::Call(Function::Sum(Span::Unsaid | Span::OneTest), _), bound) => {
                        grows(total) && bound.field() == Some(field)
                    }
                    _ => false,
                })
    }
}

fn grows(expr: &Expr) -> bool {
    expr.parts().iter().all(|part| {
        matches!(
            part,
            Expr::Field(_)
                | Expr::Number(1..)
                | Expr::Binary(Operator::Plus | Operator::Times, ..)
                | Expr::Call(Function::Sum(_), _)
        )
    })
}
