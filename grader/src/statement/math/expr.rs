//! An expression of a statement, before and after its names are looked up.

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Name {
    pub base: String,
    pub indices: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Number(i128),
    /// A real number or a quoted word, as a shape has it.
    Literal(String),
    Name(Name),
    /// A name that has been found in the layout.
    Field(usize),
    /// The position in an array or a block, counted from 1.
    Position,
    Dots,
    Tuple(Vec<Expr>),
    Call(Function, Vec<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, derive_more::Display)]
#[display(rename_all = "lowercase")]
pub enum Function {
    Min,
    Max,
    Gcd,
    Abs,
    Length,
    /// How often a letter occurs in one string.
    Count,
    /// How often a letter occurs, or a rule holds, in all the repeats of a block.
    #[display("count")]
    CountInBlock,
    #[display("sum")]
    Sum(Span),
}

/// What a statement says that a sum runs over.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Span {
    #[default]
    Unsaid,
    OneTest,
    AllTests,
}

/// Each is displayed as a shape has it.
#[derive(Clone, Copy, Debug, PartialEq, derive_more::Display)]
pub enum Operator {
    #[display("+")]
    Plus,
    #[display("-")]
    Minus,
    #[display("*")]
    Times,
    #[display("/")]
    Divide,
    #[display("%")]
    Modulo,
    #[display("^")]
    Power,
    #[display("<")]
    Less,
    #[display("<=")]
    AtMost,
    #[display("==")]
    Equal,
    #[display("!=")]
    Unequal,
    #[display("or")]
    Or,
    /// The left side is an array, and the right side a position in it.
    #[display("[]")]
    Element,
}

impl Name {
    /// The index that stands for all that a list such as `a_1, …, a_n` runs over.
    pub const EVERY: &str = "…";

    pub fn plain(base: &str) -> Self {
        Self {
            base: base.to_owned(),
            indices: Vec::new(),
        }
    }

    pub fn is_running(index: &str) -> bool {
        matches!(index, "i" | "j" | "k" | "l" | "q" | Self::EVERY)
    }

    pub fn running(&self) -> Vec<&str> {
        self.indices
            .iter()
            .map(String::as_str)
            .filter(|index| Self::is_running(index))
            .collect()
    }

    /// The indices that are part of the name, as in `x_1`.
    pub fn fixed(&self) -> Vec<&str> {
        self.indices
            .iter()
            .map(String::as_str)
            .filter(|index| !Self::is_running(index))
            .collect()
    }
}

impl Expr {
    pub fn with(self, operator: Operator, other: Self) -> Self {
        Self::Binary(operator, Box::new(self), Box::new(other))
    }

    pub fn plus(self, amount: i128) -> Self {
        match self {
            _ if amount == 0 => self,
            Self::Number(number) if number.unsigned_abs() < 10_000 => Self::Number(number + amount),
            Self::Binary(sign @ (Operator::Plus | Operator::Minus), left, right)
                if matches!(*right, Self::Number(0..10_000)) =>
            {
                let added = right.constant().unwrap_or(0);
                left.plus(
                    amount
                        + if sign == Operator::Plus {
                            added
                        } else {
                            -added
                        },
                )
            }
            _ => self.with(
                if amount > 0 {
                    Operator::Plus
                } else {
                    Operator::Minus
                },
                Self::Number(amount.abs()),
            ),
        }
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Number(number) => Self::Number(-number),
            other => Self::Number(0).with(Operator::Minus, other),
        }
    }

    /// The expression and every expression in it.
    pub fn parts(&self) -> Vec<&Self> {
        let inner = match self {
            Self::Tuple(items) | Self::Call(_, items) => {
                items.iter().flat_map(Self::parts).collect()
            }
            Self::Binary(_, left, right) => [left.parts(), right.parts()].concat(),
            _ => Vec::new(),
        };
        [vec![self], inner].concat()
    }

    pub fn names(&self) -> Vec<&Name> {
        self.parts().into_iter().filter_map(Self::name).collect()
    }

    pub fn fields(&self) -> Vec<usize> {
        self.parts().into_iter().filter_map(Self::field).collect()
    }

    pub fn name(&self) -> Option<&Name> {
        if let Self::Name(name) = self {
            Some(name)
        } else {
            None
        }
    }

    pub fn field(&self) -> Option<usize> {
        if let Self::Field(field) = self {
            Some(*field)
        } else {
            None
        }
    }

    pub fn is_constant(&self) -> bool {
        !self.parts().iter().any(|part| {
            matches!(
                part,
                Self::Name(_) | Self::Field(_) | Self::Position | Self::Dots
            )
        })
    }

    /// A copy with each part that `replace` gives a value for swapped for that value. The parts inside a swapped part are not visited.
    pub fn replaced(&self, replace: &impl Fn(&Self) -> Option<Self>) -> Self {
        let each = |items: &[Self]| items.iter().map(|item| item.replaced(replace)).collect();
        replace(self).unwrap_or_else(|| match self {
            Self::Tuple(items) => Self::Tuple(each(items)),
            Self::Call(function, items) => Self::Call(*function, each(items)),
            Self::Binary(operator, left, right) => left
                .replaced(replace)
                .with(*operator, right.replaced(replace)),
            other => other.clone(),
        })
    }

    pub fn constant(&self) -> Option<i128> {
        self.value(&[])
    }

    pub fn value(&self, fields: &[Option<i128>]) -> Option<i128> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Field(field) => *fields.get(*field)?,
            Self::Binary(operator, left, right) => {
                let (left, right) = (left.value(fields)?, right.value(fields)?);
                match operator {
                    Operator::Plus => left.checked_add(right),
                    Operator::Minus => left.checked_sub(right),
                    Operator::Times => left.checked_mul(right),
                    Operator::Divide => left.checked_div(right),
                    Operator::Power => left.checked_pow(right.try_into().ok()?),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// The expression as a shape has it, with `label` for the text of each field.
    pub fn written(&self, label: &impl Fn(usize) -> String) -> String {
        if let Some(number) = self.constant() {
            let digits = number.to_string();
            let short = digits.trim_end_matches('0');
            if digits.len() - short.len() >= 4 {
                return format!("{short}e{}", digits.len() - short.len());
            }
        }
        let each = |items: &[Self]| {
            Vec::from_iter(items.iter().map(|item| item.written(label))).join(", ")
        };
        match self {
            Self::Number(number) => number.to_string(),
            Self::Literal(text) => text.clone(),
            Self::Field(field) => label(*field),
            Self::Position => "i".to_owned(),
            Self::Name(_) | Self::Dots | Self::Tuple(_) => "?".to_owned(),
            // What adds up an array names the array, and not one of its elements.
            Self::Call(
                function @ (Function::Sum(_) | Function::Count | Function::CountInBlock),
                items,
            ) if items[0].field().is_some() => {
                format!("{function}({})", each(items).replace("[i]", ""))
            }
            Self::Call(function, items) => format!("{function}({})", each(items)),
            Self::Binary(Operator::Element, array, index) => format!(
                "{}[{}]",
                array.written(label).replace("[i]", ""),
                index.written(label)
            ),
            Self::Binary(operator, left, right) if self.binding() == 0 => {
                format!(
                    "{} {operator} {}",
                    left.written(label),
                    right.written(label)
                )
            }
            Self::Binary(operator, left, right) => {
                let side = |side: &Self, least: u8| match side.written(label) {
                    text if side.binding() < least && text.parse::<f64>().is_err()
                        || (text.starts_with('-') && least > 1) =>
                    {
                        format!("({text})")
                    }
                    text => text,
                };
                let right = side(right, self.binding() + 1);
                match (operator, &**left) {
                    (Operator::Minus, Self::Number(0)) => format!("-{right}"),
                    _ => format!(
                        "{}{operator}{right}",
                        side(
                            left,
                            self.binding() + u8::from(*operator == Operator::Power)
                        )
                    ),
                }
            }
        }
    }

    fn binding(&self) -> u8 {
        match self {
            Self::Binary(
                Operator::AtMost
                | Operator::Less
                | Operator::Equal
                | Operator::Unequal
                | Operator::Or,
                ..,
            ) => 0,
            Self::Binary(Operator::Element, ..) => 4,
            Self::Binary(Operator::Plus | Operator::Minus, ..) => 1,
            Self::Binary(Operator::Power, ..) => 3,
            Self::Binary(..) => 2,
            _ => 4,
        }
    }
}
