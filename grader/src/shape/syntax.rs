//! The parts of a shape.

use std::ops::Range;

use super::expr::{Bounds, Expr, Id, Operator, TotalKind, Values};
use super::long::{LongRange, MINUS};

/// Where something is written in the shape.
pub type TextRange = Range<usize>;

#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "a shape has only a few lines")]
pub enum Line {
    Items {
        /// The forms that the line may take.
        forms: Vec<Vec<Item>>,
        /// The variable that says which form a line has.
        choice: Id,
    },
    Repeat(Repeat),
    Graph(Graph),
    Sum(Sum),
    /// Resolving hands the rule to the variables that must meet it.
    Where(Expr, TextRange),
    /// Resolving puts this before the first line that needs the total.
    Total(Total),
}

#[derive(Debug)]
pub enum Item {
    Literal(String),
    Field(Box<Field>),
}

/// A value, a list or a word. Whatever its notation, each value is held as a whole number.
#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub place: TextRange,
    /// The variable holds a single value, or else the length.
    pub id: Id,
    /// The variable that `i` stands for in a list.
    pub position: Id,
    /// The variable that holds each value in turn. For a single value, it is `id`.
    pub element: Id,
    pub length: Option<Length>,
    /// In a list of words or of long integers, the field that each of them is.
    pub each: Option<Box<Field>>,
    pub bounds: Bounds,
    pub notation: Notation,
    /// A value that the field may not have.
    pub excluded: Option<Expr>,
    /// A value that the field may have beside its range, as in `-1 or 1..n`.
    pub special: Option<Expr>,
    pub matrix: Option<Matrix>,
    pub is_prime: bool,
    /// The letters are brackets, and each is matched.
    pub is_balanced: bool,
    /// For a single value, `is_distinct` and `is_sorted` hold over the repeats of its block.
    pub is_distinct: bool,
    pub is_sorted: bool,
}

#[derive(Clone, Debug)]
pub struct Matrix {
    pub is_symmetric: bool,
    pub diagonal: Option<Expr>,
    /// The variable that counts the rows.
    pub row: Id,
}

/// What `sum(a)`, `min(a)`, `max(a)` or `count(a, x)` stands for.
#[derive(Clone, Debug)]
pub struct Total {
    pub id: Id,
    pub place: TextRange,
    pub kind: TotalKind,
    pub field: Field,
    /// What each of the field's values gives to the total.
    pub term: Expr,
}

#[derive(Clone, Debug)]
pub enum Length {
    Given(Expr),
    /// A length that is not itself written in the input.
    Free(Bounds),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Notation {
    Number {
        places: u32,
    },
    Permutation,
    Words(Vec<String>),
    Letters(Vec<char>),
    /// A time of day in two or three parts, held in units of the last part.
    Clock {
        parts: u32,
    },
    Long(LongRange),
}

#[derive(Debug)]
pub struct Repeat {
    pub count: Expr,
    pub place: TextRange,
    pub position: Id,
    pub body: Vec<Line>,
    pub is_distinct: bool,
}

#[derive(Debug)]
pub struct Graph {
    pub place: TextRange,
    pub vertices: Expr,
    pub edges: Expr,
    pub kind: GraphKind,
    pub position: Id,
    /// What follows the two vertices on each line.
    pub rest: Vec<Item>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct GraphKind {
    pub is_connected: bool,
    /// Directed edges lead from the first vertex to every other.
    pub is_reachable: bool,
    pub is_directed: bool,
    pub is_acyclic: bool,
    pub has_doubles: bool,
    pub has_loops: bool,
    /// Each edge has its lower vertex first.
    pub is_ordered: bool,
    pub first_vertex: i128,
}

#[derive(Clone, Debug)]
pub struct Sum {
    pub place: TextRange,
    pub term: Expr,
    pub bound: Expr,
    /// The variable that holds the total so far.
    pub total: Id,
    /// How many blocks are around the sum. The total starts again with each repeat of those blocks.
    pub depth: usize,
}

pub type Edge = [usize; 2];

impl Total {
    pub fn of(&self, elements: impl Iterator<Item = i128>, values: &mut Values) -> i128 {
        let latest = values[self.field.element];
        let total = self.kind.of(elements.map(|element| {
            values[self.field.element] = element;
            self.term.value(values)
        }));
        values[self.field.element] = latest;
        total
    }
}

impl Field {
    /// Whether the bounds of a list's values depend on their position.
    pub fn varies(&self) -> bool {
        let Bounds { low, high } = &self.bounds;
        self.length.is_some() && (low.mentions(self.position) || high.mentions(self.position))
    }

    pub fn is_ordered(&self) -> bool {
        self.is_distinct || self.is_sorted
    }

    /// The value that a matrix must have in this column of its current row, if that is settled.
    /// `above` gives the value in an earlier row and a column.
    pub fn settled_by_matrix(
        &self,
        column: usize,
        values: &Values,
        above: impl FnOnce(usize, usize) -> Option<i128>,
    ) -> Option<i128> {
        let matrix = self.matrix.as_ref()?;
        let row = values[matrix.row] as usize - 1;
        match &matrix.diagonal {
            Some(diagonal) if column == row => Some(diagonal.value(values)),
            _ if column < row && matrix.is_symmetric => above(column, row),
            _ => None,
        }
    }

    /// The letters of a word have no space between them.
    pub fn write(&self, values: impl IntoIterator<Item = i128>, text: &mut Vec<u8>) {
        let is_word = matches!(self.notation, Notation::Letters(_) | Notation::Long(_));
        for (index, value) in values.into_iter().enumerate() {
            if index == 0 || !is_word {
                separate(text);
            }
            self.notation.write(value, text);
        }
    }
}

impl Notation {
    pub fn write(&self, value: i128, text: &mut Vec<u8>) {
        match self {
            Self::Number { places: 0 } | Self::Permutation => write_number(value, text),
            &Self::Number { places } => {
                let unit = 10_i128.pow(places);
                text.extend((value < 0).then_some(b'-'));
                write_number(value.abs() / unit, text);
                // Adding a unit keeps the fraction's leading zeros, behind a 1 that becomes the point.
                let point = text.len();
                write_number(value.abs() % unit + unit, text);
                text[point] = b'.';
            }
            &Self::Clock { parts } => {
                let part = |index| format!("{:02}", value / 60_i128.pow(index) % 60);
                text.extend(Vec::from_iter((0..parts).rev().map(part)).join(":").bytes());
            }
            Self::Long(_) if value == MINUS => text.push(b'-'),
            Self::Long(_) => text.push(b'0' + value as u8),
            Self::Words(words) => text.extend(words[value as usize].bytes()),
            Self::Letters(letters) => match letters[value as usize] {
                letter if letter.is_ascii() => text.push(letter as u8),
                letter => text.extend(letter.encode_utf8(&mut [0; 4]).bytes()),
            },
        }
    }

    pub fn places(&self) -> u32 {
        match *self {
            Self::Number { places } => places,
            _ => 0,
        }
    }

    /// Whether a value is only an index among words or letters.
    pub fn is_text(&self) -> bool {
        matches!(self, Self::Words(_) | Self::Letters(_))
    }

    pub fn shown(&self, value: i128) -> String {
        let mut text = Vec::new();
        self.write(value, &mut text);
        String::from_utf8_lossy(&text).into_owned()
    }
}

/// Puts a space, unless the line is empty so far.
pub fn separate(text: &mut Vec<u8>) {
    if text.last().is_some_and(|&last| last != b'\n') {
        text.push(b' ');
    }
}

pub fn write_literal(literal: &str, text: &mut Vec<u8>) {
    if !literal.is_empty() {
        separate(text);
        text.extend(literal.bytes());
    }
}

pub fn write_number(value: i128, text: &mut Vec<u8>) {
    if value < 0 {
        text.push(b'-');
    }
    text.extend_from_slice((itoa::Buffer::new().format(value.unsigned_abs() as u64)).as_bytes());
}

pub fn write_edge(mut ends: Edge, kind: GraphKind, text: &mut Vec<u8>) {
    if kind.is_ordered {
        ends.sort_unstable();
    }
    for end in ends {
        separate(text);
        write_number(end as i128 + kind.first_vertex, text);
    }
}

impl GraphKind {
    /// Two edges have the same key if they are doubles of each other.
    pub fn key(self, [from, to]: Edge) -> Edge {
        if self.is_directed {
            [from, to]
        } else {
            [from.min(to), from.max(to)]
        }
    }

    /// Whether there is such a graph.
    pub fn allows(self, vertices: usize, edges: usize) -> bool {
        let fewest = if self.is_connected {
            vertices.saturating_sub(1)
        } else {
            0
        };
        let most = self
            .most_edges(Expr::Number(vertices as i128))
            .value(&Values::default());
        edges >= fewest && edges as i128 <= most
    }

    pub fn most_edges(self, vertices: Expr) -> Expr {
        let others = vertices.clone().plus(-1);
        let pairs = others.clone().with(Operator::Multiply, vertices.clone());
        let without_end = Expr::Number(u64::MAX.into());
        match (self.is_directed, self.is_acyclic) {
            _ if self.has_loops && self.has_doubles => {
                vertices.with(Operator::Multiply, without_end)
            }
            _ if self.has_loops => {
                let loopless = Self {
                    has_loops: false,
                    ..self
                };
                loopless
                    .most_edges(vertices.clone())
                    .with(Operator::Add, vertices)
            }
            _ if self.has_doubles => pairs.with(Operator::Multiply, without_end),
            (true, false) => pairs,
            (false, true) => others.with(Operator::Max, Expr::Number(0)),
            _ => pairs.with(Operator::Divide, Expr::Number(2)),
        }
    }
}
