//! The arithmetic of bounds and lengths.

/// An index into a shape's variables, and into the values that they have at some moment.
pub type Id = usize;

/// Names give way to variables, and decimals to whole numbers of their last place, when a shape is
/// resolved.
#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Number(i128),
    Decimal { scaled: i128, places: u32 },
    Name { text: String, at: usize },
    Variable(Id),
    Binary(Operator, Box<[Expr; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Min,
    Max,
}

impl Operator {
    /// A result that overflows stays at the largest value, where any bound will refuse it.
    fn apply(self, left: i128, right: i128) -> i128 {
        match self {
            Self::Add => left.saturating_add(right),
            Self::Subtract => left.saturating_sub(right),
            Self::Multiply => left.saturating_mul(right),
            Self::Divide => left.checked_div_euclid(right).unwrap_or(i128::MAX),
            Self::Power => left.saturating_pow(right.clamp(0, 128) as u32),
            Self::Min => left.min(right),
            Self::Max => left.max(right),
        }
    }
}

impl Expr {
    pub fn with(self, operator: Operator, right: Expr) -> Expr {
        match (&self, &right) {
            (&Self::Number(left), &Self::Number(right)) => {
                Self::Number(operator.apply(left, right))
            }
            _ => Self::Binary(operator, Box::new([self, right])),
        }
    }

    pub fn plus(self, number: i128) -> Expr {
        self.with(Operator::Add, Self::Number(number))
    }

    pub fn value(&self, values: &[i128]) -> i128 {
        match self {
            Self::Number(number) => *number,
            Self::Variable(id) => values[*id],
            Self::Binary(operator, sides) => {
                operator.apply(sides[0].value(values), sides[1].value(values))
            }
            Self::Decimal { .. } | Self::Name { .. } => unreachable!("the shape is resolved"),
        }
    }

    pub fn mentions(&self, id: Id) -> bool {
        match self {
            Self::Variable(variable) => *variable == id,
            Self::Binary(_, sides) => sides.iter().any(|side| side.mentions(id)),
            _ => false,
        }
    }

    pub fn variables(&self) -> Vec<Id> {
        match self {
            Self::Variable(id) => vec![*id],
            Self::Binary(_, sides) => sides.iter().flat_map(Self::variables).collect(),
            _ => Vec::new(),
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

    pub fn span(&self, values: &[i128]) -> Span {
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
