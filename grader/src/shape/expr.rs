//! The arithmetic of bounds, lengths and rules.

use std::ops::{Index, IndexMut};

use super::primes::{gcd, is_prime};

/// An index into a shape's variables, and into the values that they have at some moment.
pub type Id = usize;

/// When a shape is resolved, the first five kinds give way to the others, and decimals to whole
/// numbers of their last place. A test is 1 where it holds, and 0 elsewhere.
#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Decimal {
        scaled: i128,
        places: u32,
    },
    Name(Written),
    Quoted(Written),
    Indexed(Written, Box<Expr>),
    Gathered(TotalKind, Box<Expr>),
    Number(i128),
    Variable(Id),
    /// One of the values that a variable has had in its list or block, counted from 1.
    Element(Id, Box<Expr>),
    Binary(Operator, Box<[Expr; 2]>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Written {
    pub text: String,
    pub at: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TotalKind {
    Sum,
    Min,
    Max,
    Count,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    Min,
    Max,
    Distance,
    Gcd,
    Equal,
    Unequal,
    Less,
    AtMost,
    And,
    Or,
    /// Only the left side is looked at.
    IsPrime,
}

/// What the variables hold, part of the way through an input.
#[derive(Clone, Debug, Default)]
pub struct Values {
    pub numbers: Vec<i128>,
    /// For each variable that is ever indexed, its values so far.
    pub lists: Vec<Vec<i128>>,
    /// The variable whose number is about to join its list.
    pub open: Option<Id>,
}

impl Index<Id> for Values {
    type Output = i128;

    fn index(&self, id: Id) -> &i128 {
        &self.numbers[id]
    }
}

impl IndexMut<Id> for Values {
    fn index_mut(&mut self, id: Id) -> &mut i128 {
        &mut self.numbers[id]
    }
}

impl TotalKind {
    /// The total of no terms is 0.
    pub fn of(self, terms: impl Iterator<Item = i128>) -> i128 {
        match self {
            Self::Sum | Self::Count => terms.sum(),
            Self::Min => terms.min().unwrap_or_default(),
            Self::Max => terms.max().unwrap_or_default(),
        }
    }
}

impl Operator {
    /// A result that overflows stays at the largest value, where any bound will refuse it.
    fn apply(self, left: i128, right: i128) -> i128 {
        match self {
            Self::Add => left.saturating_add(right),
            Self::Subtract => left.saturating_sub(right),
            Self::Multiply => left.saturating_mul(right),
            Self::Divide => left.checked_div_euclid(right).unwrap_or(i128::MAX),
            Self::Remainder => left.checked_rem_euclid(right).unwrap_or(i128::MAX),
            Self::Power => left.saturating_pow(right.clamp(0, 128) as u32),
            Self::Min => left.min(right),
            Self::Max => left.max(right),
            Self::Distance => left.saturating_sub(right).saturating_abs(),
            Self::Gcd => gcd(left.saturating_abs(), right.saturating_abs()),
            Self::Equal => (left == right).into(),
            Self::Unequal => (left != right).into(),
            Self::Less => (left < right).into(),
            Self::AtMost => (left <= right).into(),
            Self::And => (left != 0 && right != 0).into(),
            Self::Or => (left != 0 || right != 0).into(),
            Self::IsPrime => u64::try_from(left).is_ok_and(is_prime).into(),
        }
    }

    pub fn compares(self) -> bool {
        matches!(
            self,
            Self::Equal | Self::Unequal | Self::Less | Self::AtMost
        )
    }
}

impl Expr {
    /// Constants are folded, unless they overflow, since they may be the bounds of a long integer.
    /// A negative power is kept too, to be refused.
    pub fn with(self, operator: Operator, right: Expr) -> Expr {
        if let (&Self::Number(left), &Self::Number(right)) = (&self, &right)
            && (operator != Operator::Power || right >= 0)
            && let folded = operator.apply(left, right)
            && folded.unsigned_abs() < i128::MAX as u128
        {
            return Self::Number(folded);
        }
        Self::Binary(operator, Box::new([self, right]))
    }

    pub fn plus(self, number: i128) -> Expr {
        self.with(Operator::Add, Self::Number(number))
    }

    pub fn negated(self) -> Expr {
        self.with(Operator::Equal, Self::Number(0))
    }

    /// An element outside its list stands for the variable's latest value.
    pub fn value(&self, values: &Values) -> i128 {
        match self {
            Self::Number(number) => *number,
            Self::Variable(id) => values[*id],
            Self::Element(id, index) => usize::try_from(index.value(values).saturating_sub(1))
                .ok()
                .and_then(|index| values.lists[*id].get(index).copied())
                .unwrap_or(values[*id]),
            Self::Binary(operator, sides) => {
                operator.apply(sides[0].value(values), sides[1].value(values))
            }
            _ => unreachable!("the shape is resolved"),
        }
    }

    pub fn constant(&self) -> Option<i128> {
        let varies = self.has(|part| !matches!(part, Self::Number(_) | Self::Binary(..)));
        (!varies).then(|| self.value(&Values::default()))
    }

    /// Whether the expression, or any part of it, is as `is_wanted` asks. Parts come left to right.
    pub fn has<'a>(&'a self, mut is_wanted: impl FnMut(&'a Expr) -> bool) -> bool {
        self.search(&mut is_wanted)
    }

    fn search<'a>(&'a self, is_wanted: &mut impl FnMut(&'a Expr) -> bool) -> bool {
        is_wanted(self)
            || match self {
                Self::Element(_, index) => index.search(is_wanted),
                Self::Binary(_, sides) => sides.iter().any(|side| side.search(is_wanted)),
                _ => false,
            }
    }

    pub fn parts(&self) -> Vec<&Expr> {
        let mut parts = Vec::new();
        self.has(|part| {
            parts.push(part);
            false
        });
        parts
    }

    fn variable(&self) -> Option<Id> {
        match *self {
            Self::Variable(id) | Self::Element(id, _) => Some(id),
            _ => None,
        }
    }

    pub fn mentions(&self, id: Id) -> bool {
        self.has(|part| part.variable() == Some(id))
    }

    pub fn variables(&self) -> Vec<Id> {
        self.parts()
            .into_iter()
            .filter_map(Self::variable)
            .collect()
    }

    pub fn has_elements(&self) -> bool {
        self.has(|part| matches!(part, Self::Element(..)))
    }

    pub fn replace(&mut self, id: Id, new: &Expr) {
        match self {
            Self::Variable(old) if *old == id => *self = new.clone(),
            Self::Element(_, index) => index.replace(id, new),
            Self::Binary(_, sides) => sides.iter_mut().for_each(|side| side.replace(id, new)),
            _ => {}
        }
    }
}

/// Both ends are included.
#[derive(Clone, Debug)]
pub struct Bounds {
    pub low: Expr,
    pub high: Expr,
}

impl Bounds {
    pub fn of_numbers(low: i128, high: i128) -> Self {
        Self {
            low: Expr::Number(low),
            high: Expr::Number(high),
        }
    }

    pub fn span(&self, values: &Values) -> Span {
        Span {
            low: self.low.value(values).max(i64::MIN.into()),
            high: self.high.value(values).min(u64::MAX.into()),
        }
    }

    pub fn variables(&self) -> Vec<Id> {
        [self.low.variables(), self.high.variables()].concat()
    }
}

/// The values of a pair of [`Bounds`] at some point in an input.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Span {
    pub low: i128,
    pub high: i128,
}

impl Span {
    pub fn only(value: i128) -> Self {
        Self {
            low: value,
            high: value,
        }
    }

    /// The part that is within `reach` of the value nearest to `middle`.
    pub fn around(self, middle: i128, reach: i128) -> Self {
        let middle = self.nearest(middle);
        Self {
            low: self.low.max(middle.saturating_sub(reach)),
            high: self.high.min(middle.saturating_add(reach)),
        }
    }

    pub fn count(self) -> i128 {
        self.high.saturating_sub(self.low).saturating_add(1).max(0)
    }

    pub fn contains(self, value: i128) -> bool {
        (self.low..=self.high).contains(&value)
    }

    pub fn nearest(self, value: i128) -> i128 {
        value.min(self.high).max(self.low)
    }
}
