//! Parses a formula in the one notation: a value, a list, comparisons, or a line of a format.

use super::{Expr, Function, Name, Operator, Span};
use crate::statement::pattern::pattern;

/// This also bounds how deep the parser goes.
const LONGEST: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Relation {
    Less,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Greater,
    Among,
}

/// Comparisons in a row, such as `1 ≤ u, v ≤ n`. There is a relation between each two groups.
#[derive(Debug, Default)]
pub struct Chain {
    pub groups: Vec<Vec<Expr>>,
    pub relations: Vec<Relation>,
}

/// An item of a line of a format.
#[derive(Clone, Debug, PartialEq)]
pub enum Word {
    Name { name: Name, is_glued: bool },
    Dots,
    Literal(String),
}

impl Word {
    pub fn name(&self) -> Option<&Name> {
        if let Self::Name { name, .. } = self {
            Some(name)
        } else {
            None
        }
    }
}

struct Parser<'a> {
    rest: &'a str,
}

pub fn expression(formula: &str) -> Option<Expr> {
    <[Expr; 1]>::try_from(list(formula)?)
        .ok()
        .map(|[only]| only)
}

pub fn list(formula: &str) -> Option<Vec<Expr>> {
    let mut parser = Parser::new(formula)?;
    parser.list().filter(|_| parser.rest.is_empty())
}

/// The comparisons of a formula, if it consists of comparisons.
pub fn chains(formula: &str) -> Option<Vec<Chain>> {
    // Sets would be taken for pairs, whose order counts.
    (!formula.contains("}≠{")).then_some(())?;
    let mut parser = Parser::new(formula)?;
    let mut all = Vec::new();
    parser.chains(&mut all)?;
    (parser.rest.is_empty() && all.iter().all(|chain| !chain.relations.is_empty())).then_some(all)
}

pub fn words(line: &str) -> Option<Vec<Word>> {
    let (mut parser, mut words) = (Parser::new(line)?, Vec::new());
    while !parser.rest.is_empty() {
        let is_glued = !(parser.eat(" ") | parser.eat(",")) && !words.is_empty();
        words.push(if parser.take(pattern!("^[…:.]+")).is_some() {
            Word::Dots
        } else if let Some(literal) = parser.take(pattern!(r"^(?:-?\d+|[-+?!*])")) {
            Word::Literal(literal.to_owned())
        } else {
            Word::Name {
                name: parser.name()?,
                is_glued,
            }
        });
    }
    words.dedup_by(|second, first| *first == Word::Dots && *second == Word::Dots);
    Some(words)
}

impl<'a> Parser<'a> {
    fn new(formula: &'a str) -> Option<Self> {
        (formula.len() <= LONGEST).then(|| Self {
            rest: formula.trim_matches(['⟦', '⟧', ' ']),
        })
    }

    fn eat(&mut self, sign: &str) -> bool {
        self.rest
            .strip_prefix(sign)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    /// Takes a sign, and the space that may be before it.
    fn sign(&mut self, sign: &str) -> bool {
        self.rest
            .trim_start()
            .strip_prefix(sign)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn take(&mut self, pattern: &regex_lite::Regex) -> Option<&'a str> {
        let (taken, rest) = self.rest.split_at(pattern.find(self.rest)?.end());
        self.rest = rest;
        Some(taken)
    }

    fn chains(&mut self, all: &mut Vec<Chain>) -> Option<()> {
        let mut chain = Chain {
            groups: vec![self.list()?],
            relations: Vec::new(),
        };
        while let Some(relation) = self.relation() {
            if let Some(at) = next_chain_start(&chain, relation) {
                let first = chain.groups.last_mut()?.split_off(at);
                all.push(std::mem::replace(
                    &mut chain,
                    Chain {
                        groups: vec![first],
                        relations: Vec::new(),
                    },
                ));
            }
            chain.relations.push(relation);
            chain.groups.push(self.list()?);
        }
        all.push(chain);
        while self.sign("(") {
            self.chains(all)?;
            self.sign(")").then_some(())?;
        }
        if self.sign(";") || self.sign(",") {
            self.chains(all)
        } else {
            Some(())
        }
    }

    fn relation(&mut self) -> Option<Relation> {
        use Relation::{Among, AtLeast, AtMost, Equal, Greater, Less, Unequal};
        let signs = [
            ("<", Less),
            ("≤", AtMost),
            ("=", Equal),
            ("≠", Unequal),
            ("≥", AtLeast),
            (">", Greater),
            ("∈", Among),
        ];
        signs
            .into_iter()
            .find(|(sign, _)| self.sign(sign))
            .map(|(_, relation)| relation)
    }

    fn list(&mut self) -> Option<Vec<Expr>> {
        let mut items = vec![self.sum()?];
        while !self.is_at_aside(",")
            && (self.sign(",")
                || self.rest.trim_start().starts_with('…')
                || (items.last() == Some(&Expr::Dots) && self.is_at_operand()))
        {
            if self.rest.starts_with(['≤', '<']) {
                break;
            }
            items.push(self.sum()?);
        }
        Some(items)
    }

    fn sum(&mut self) -> Option<Expr> {
        let mut left = if self.sign("-") {
            self.product()?.negated()
        } else {
            self.product()?
        };
        while let Some(operator) = [Operator::Plus, Operator::Minus]
            .into_iter()
            .find(|sign| self.sign(&sign.to_string()))
        {
            left = left.with(operator, self.product()?);
        }
        // `a_1+a_2+…+a_n` is the sum of the list.
        match left.names().first() {
            Some(&first)
                if matches!(left, Expr::Binary(..)) && left.parts().contains(&&Expr::Dots) =>
            {
                let is_sum = left.parts().iter().all(|part| {
                    matches!(
                        part,
                        Expr::Binary(Operator::Plus, ..)
                            | Expr::Dots
                            | Expr::Call(Function::Abs, _)
                    ) || part.name().is_some_and(|name| name.base == first.base)
                });
                let each = Expr::Name(Name {
                    base: first.base.clone(),
                    indices: vec![Name::EVERY.to_owned()],
                });
                let has_bars = left
                    .parts()
                    .iter()
                    .any(|part| matches!(part, Expr::Call(..)));
                is_sum.then(|| {
                    Expr::Call(
                        Function::Sum(Span::Unsaid),
                        vec![if has_bars {
                            Expr::Call(Function::Abs, vec![each])
                        } else {
                            each
                        }],
                    )
                })
            }
            _ => Some(left),
        }
    }

    fn product(&mut self) -> Option<Expr> {
        let mut left = self.power()?;
        loop {
            let operator = if self.sign("/") {
                Operator::Divide
            } else if self.sign("%") {
                Operator::Modulo
            } else if self.sign("*")
                || (left != Expr::Dots && self.is_at_operand() && !self.rest.starts_with(' '))
            {
                Operator::Times
            } else {
                return Some(left);
            };
            left = match (left, self.power()?) {
                (Expr::Literal(digits), right) if operator == Operator::Times => {
                    scaled(&digits, right.constant()?)?
                }
                (left, right) => left.with(operator, right),
            };
        }
    }

    fn is_at_operand(&self) -> bool {
        self.rest
            .trim_start()
            .starts_with(|first: char| first.is_ascii_alphabetic() || first == '(')
            && !self.is_at_aside("")
    }

    /// Whether comparisons in brackets come next, as in `a_i≤9(1≤i≤n)`.
    fn is_at_aside(&self, before: &str) -> bool {
        self.rest
            .trim_start()
            .strip_prefix(before)
            .is_some_and(|rest| pattern!(r"^\([^()]*[≤<=≠]").is_match(rest))
    }

    fn power(&mut self) -> Option<Expr> {
        let base = self.atom()?;
        if !self.sign("^") {
            return Some(base);
        }
        let exponent = match self.take(pattern!("^[a-z]")) {
            Some(letter) => Expr::Name(Name::plain(letter)),
            None => self.atom()?,
        };
        Some(base.with(Operator::Power, exponent))
    }

    fn atom(&mut self) -> Option<Expr> {
        self.eat(" ");
        // The dots of `100.000` group digits. Where the samples have real numbers, no bound is used.
        if let Some(digits) = self.take(pattern!(r"^[1-9]\d{0,2}(?:(?:\.\d{3}){2,}|\.000)\b")) {
            return digits.replace('.', "").parse().ok().map(Expr::Number);
        }
        if let Some(digits) = self.take(pattern!(r"^\d+(?:\.\d+)?")) {
            if let Some(zeros) = self.take(pattern!(r"^e\d\d?\b")) {
                return scaled(digits, 10_i128.checked_pow(zeros[1..].parse().ok()?)?);
            }
            return if digits.contains('.') {
                Some(Expr::Literal(digits.to_owned()))
            } else {
                digits.parse().ok().map(Expr::Number)
            };
        }
        if self.eat("…") {
            return Some(Expr::Dots);
        }
        if self.eat("|") {
            let inner = self.sum()?;
            return self
                .sign("|")
                .then(|| Expr::Call(Function::Abs, vec![inner]));
        }
        if self
            .take(pattern!(r"^∑(?:[_^](?:\{[^{}]*\}|\w))*"))
            .is_some()
        {
            return Some(Expr::Call(
                Function::Sum(Span::Unsaid),
                vec![self.product()?],
            ));
        }
        if let Some(function) = [Function::Min, Function::Max, Function::Gcd]
            .into_iter()
            .find(|function| self.eat(&function.to_string()))
        {
            let Expr::Tuple(items) = self.atom()? else {
                return None;
            };
            return Some(Expr::Call(function, items));
        }
        if let Some((_, close)) = [("(", ")"), ("{", "}")]
            .into_iter()
            .find(|(open, _)| self.eat(open))
        {
            let mut items = self.list()?;
            self.sign(close).then_some(())?;
            return if items.len() == 1 {
                items.pop()
            } else {
                Some(Expr::Tuple(items))
            };
        }
        self.name().map(Expr::Name)
    }

    fn name(&mut self) -> Option<Name> {
        let mut name = Name::plain(self.take(pattern!("^[a-z]+'*"))?);
        if let Some(index) = self.take(pattern!(r"^_(?:\{(?:[^{}]|\{[^{}]*\})*\}|\d+|[a-z])")) {
            let index = index[1..].replace(['{', '}', ' '], "");
            name.indices = match pattern!("(?-i)^ijk?$").is_match(&index) {
                true => index.chars().map(String::from).collect(),
                false => index.split(',').map(str::to_owned).collect(),
            };
        }
        while let Some(index) = self.take(pattern!(r"^\[[^\[\]]*\]")) {
            name.indices
                .extend(index.trim_matches(['[', ']']).split(',').map(str::to_owned));
        }
        name.base += self.take(pattern!("^'+")).unwrap_or_default();
        Some(name)
    }
}

/// `2.5` times `10^5`, if that is a whole number.
fn scaled(digits: &str, factor: i128) -> Option<Expr> {
    let places = digits
        .split_once('.')
        .map_or(0, |(_, fraction)| fraction.len());
    let (product, unit) = (
        digits
            .replace('.', "")
            .parse::<i128>()
            .ok()?
            .checked_mul(factor)?,
        10_i128.checked_pow(places as u32)?,
    );
    (product % unit == 0).then_some(Expr::Number(product / unit))
}

/// A comma lists names in `1≤n,m≤9`, and ends a chain in `1≤n≤9,1≤m≤9`.
fn next_chain_start(chain: &Chain, next: Relation) -> Option<usize> {
    let (group, earlier) = chain.groups.split_last()?;
    let last = *chain.relations.last()?;
    if group.len() < 2 {
        return None;
    }
    let is_order = |relation| {
        !matches!(
            relation,
            Relation::Equal | Relation::Unequal | Relation::Among
        )
    };
    let is_repeat = |item: &Expr| earlier.iter().flatten().any(|known| known == item);
    let is_start = |item: &Expr| {
        item.is_constant()
            || is_repeat(item)
            || (earlier.len() > 1 && item.name().is_none() && *item != Expr::Dots)
    };
    // `a_i≤b_i,c_i≤d_i` is two comparisons on one line of the input.
    let is_element = |item: &Expr| item.name().is_some_and(|name| !name.indices.is_empty());
    let is_pair =
        earlier.len() == 1 && group.len() == 2 && earlier[0].iter().chain(group).all(is_element);
    let is_ended = group[0].is_constant()
        || is_pair
        || !is_order(last)
        || !is_order(next)
        || (earlier.len() > 1 && group[0].name().is_none());
    if is_ended {
        Some(1)
    } else {
        (1..group.len()).find(|&at| is_start(&group[at]))
    }
}
