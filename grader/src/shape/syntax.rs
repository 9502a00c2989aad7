//! The parts of a shape.

use std::ops::Range;

use super::expr::{Bounds, Expr, Id, Operator};

/// Where something is written in the shape.
pub type TextRange = Range<usize>;

#[derive(Debug)]
pub enum Line {
    /// The forms that the line may take.
    Items(Vec<Vec<Item>>),
    Repeat(Repeat),
    Graph(Graph),
    Sum(Sum),
}

#[derive(Debug)]
pub enum Item {
    Literal(String),
    Field(Box<Field>),
}

/// A value, a list or a word. Whatever its notation, each value is held as a whole number.
#[derive(Debug)]
pub struct Field {
    pub name: String,
    pub place: TextRange,
    /// The variable holds a single value, or else the length.
    pub id: Id,
    /// The variable that `i` stands for in a list.
    pub position: Id,
    pub length: Option<Length>,
    pub bounds: Bounds,
    pub notation: Notation,
    /// A value that the field may not have.
    pub excluded: Option<Expr>,
    /// For a single value, `is_distinct` and `is_sorted` hold over the repeats of its block.
    pub is_distinct: bool,
    pub is_sorted: bool,
}

#[derive(Debug)]
pub enum Length {
    Given(Expr),
    /// A length that is not itself written in the input.
    Free(Bounds),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Notation {
    Number { places: u32 },
    Permutation,
    Words(Vec<String>),
    Letters(Vec<char>),
}

#[derive(Debug)]
pub struct Repeat {
    pub count: Expr,
    pub place: TextRange,
    pub position: Id,
    pub body: Vec<Line>,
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

impl Field {
    /// The letters of a word have no space between them.
    pub fn write(&self, values: impl IntoIterator<Item = i128>, text: &mut Vec<u8>) {
        let is_word = matches!(self.notation, Notation::Letters(_));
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
            Self::Words(words) => text.extend(words[value as usize].bytes()),
            Self::Letters(letters) => match letters[value as usize] {
                letter if letter.is_ascii() => text.push(letter as u8),
                letter => text.extend(letter.encode_utf8(&mut [0; 4]).bytes()),
            },
        }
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

pub fn write_edge(mut ends: [usize; 2], kind: GraphKind, text: &mut Vec<u8>) {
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
    pub fn key(self, [from, to]: [usize; 2]) -> [usize; 2] {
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
        let most = self.most_edges(Expr::Number(vertices as i128)).value(&[]);
        edges >= fewest && edges as i128 <= most
    }

    pub fn most_edges(self, vertices: Expr) -> Expr {
        let others = vertices.clone().plus(-1);
        let pairs = others.clone().with(Operator::Multiply, vertices.clone());
        let without_end = Expr::Number(u64::MAX.into());
        match (self.is_directed, self.is_acyclic) {
            _ if self.has_loops => vertices.with(Operator::Multiply, without_end),
            _ if self.has_doubles => pairs.with(Operator::Multiply, without_end),
            (true, false) => pairs,
            (false, true) => others.with(Operator::Max, Expr::Number(0)),
            _ => pairs.with(Operator::Divide, Expr::Number(2)),
        }
    }
}
