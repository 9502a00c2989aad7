//! Drops items from a list.

use std::ops::Range;

use super::input::{Input, TokenPosition};
use super::lists::{Items, List};

impl Input {
    /// `list` must come from this input, or from one that differs only in having later items.
    pub fn without(&self, list: &List, part: Range<usize>) -> Self {
        let mut input = self.clone();
        if let Some(place) = list.count {
            input.set(place, self.number(place).unwrap_or(0) - part.len() as i128);
        }
        let from = |first: usize| first + part.start..first + part.end;
        match list.items.clone() {
            Items::Lines(first) => input.drop_lines(from(first)),
            Items::Records(starts) => input.drop_lines(starts[part.start]..starts[part.end]),
            Items::Edges { first, vertices } => {
                input.drop_lines(from(first));
                let count = list.count.and_then(|place| input.number(place));
                let edges = count.unwrap_or(0) - i128::from(list.count == Some(vertices));
                input.renumber(first..first + edges as usize, vertices, list.count);
            }
            Items::Square(first) => {
                input.drop_tokens(first..first + self.width(first), from(0));
                input.drop_lines(from(first));
            }
            Items::Tokens { lines, first } => input.drop_tokens(lines, from(first)),
            Items::Characters { lines, token } => {
                for line in lines {
                    input.edit_line(line, |tokens| _ = tokens[token].drain(part.clone()));
                }
            }
        }
        input
    }

    fn drop_lines(&mut self, lines: Range<usize>) {
        self.lines.drain(lines);
    }

    fn drop_tokens(&mut self, lines: Range<usize>, columns: Range<usize>) {
        for line in lines {
            self.edit_line(line, |tokens| _ = tokens.drain(columns.clone()));
        }
    }

    /// Closes the gaps that vertices with no edge leave, and counts those that remain.
    fn renumber(
        &mut self,
        edges: Range<usize>,
        vertices: TokenPosition,
        count: Option<TokenPosition>,
    ) {
        let ends = edges.flat_map(|line| [0, 1].map(|token| TokenPosition { line, token }));
        let ends = Vec::from_iter(ends.filter_map(|place| Some((place, self.number(place)?))));
        let mut labels = Vec::from_iter(ends.iter().map(|&(_, label)| label));
        labels.sort_unstable();
        labels.dedup();
        let base = usize::from(labels.first() != Some(&0));
        for (place, label) in ends {
            self.set(place, base + labels.partition_point(|&other| other < label));
        }
        // A tree's count has been lowered already.
        if count != Some(vertices) {
            self.set(vertices, labels.len().max(1));
        }
    }
}
