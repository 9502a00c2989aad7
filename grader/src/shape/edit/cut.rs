//! Makes a draft of an input, and takes the same positions out of all that a cut length counts.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::shape::draft::Draft;
use crate::shape::expr::{Expr, Id, Values};
use crate::shape::read::{EdgeRow, FittedInput, MatchedField, MatchedLine};
use crate::shape::syntax::{Edge, Field, Graph, Item, Length, Line, Notation};
use crate::shape::variables::Use;

/// Lowers a length by taking the same positions out of all that it counts.
#[derive(Clone)]
pub struct Cut {
    pub cell: usize,
    pub positions: Range<usize>,
    /// Values that the length bounds are taken for positions, and are renumbered with the cut. A
    /// vertex that is cut merges into a neighbour, so that its edges stay.
    pub renumbers: bool,
}

struct Drafter<'a> {
    input: &'a FittedInput<'a>,
    cells: &'a [MatchedField<'a>],
    cut: Option<&'a Cut>,
    /// The variable that is cut, while its value holds.
    shortened: Option<Shortened>,
    values: Values,
    draft: Draft,
    last_serial: usize,
}

#[derive(Clone, Copy)]
struct Shortened {
    id: Id,
    old: usize,
}

/// `cells` stand in for the input's own.
pub fn drafted<'a>(
    input: &'a FittedInput,
    cells: &'a [MatchedField],
    cut: Option<&'a Cut>,
) -> Draft {
    let variables = &input.shape.variables;
    let mut drafter = Drafter {
        input,
        cells,
        cut,
        shortened: None,
        values: variables.least.clone(),
        draft: Draft::new(variables.all.len()),
        last_serial: 0,
    };
    drafter.lines(&input.shape.lines, &input.entries, 0);
    drafter.draft
}

impl Drafter<'_> {
    fn lines(&mut self, lines: &[Line], entries: &[MatchedLine], serial: usize) {
        for pair in lines.iter().zip(entries) {
            match pair {
                (Line::Items { forms, choice }, MatchedLine::Row(row)) => {
                    if forms.len() > 1 {
                        self.draft
                            .run(*choice, serial)
                            .values
                            .push(row.form as i128);
                    }
                    self.items(&forms[row.form], row.first_cell, serial);
                }
                (Line::Repeat(repeat), MatchedLine::Repeats(repeats)) => {
                    let serial = self.new_serial();
                    for (index, entries) in self.kept(repeats, &repeat.count).enumerate() {
                        self.values[repeat.position] = index as i128 + 1;
                        self.lines(&repeat.body, entries, serial);
                    }
                }
                (Line::Graph(graph), MatchedLine::Edges { vertices, edges }) => {
                    self.graph(graph, *vertices, edges)
                }
                _ => {}
            }
        }
    }

    fn items(&mut self, items: &[Item], mut cell: usize, serial: usize) {
        for item in items {
            if let Item::Field(field) = item {
                self.field(field, cell, serial);
                let words = field
                    .each
                    .as_ref()
                    .map_or(0, |_| self.input.cells[cell].values.len());
                cell += 1 + words;
            }
        }
    }

    fn field(&mut self, field: &Field, cell: usize, serial: usize) {
        let (id, mut values) = (field.id, self.cells[cell].values.clone());
        self.shortened.take_if(|shortened| shortened.id == id);
        if let Some(cut) = self.cut.filter(|cut| cut.cell == cell) {
            let old = if field.length.is_some() {
                values.len()
            } else {
                values[0] as usize
            };
            self.shortened = Some(Shortened { id, old });
            match field.length {
                Some(_) => drop(values.drain(cut.positions.clone())),
                None => values[0] -= cut.positions.len() as i128,
            }
        }
        if let Some(Length::Given(count)) = &field.length {
            values = self.kept(&values, count).copied().collect();
        }
        if let Some(each) = &field.each {
            values
                .iter()
                .for_each(|&word| self.field(each, cell + 1 + word as usize, serial));
        } else if let Some(cut) = self.cut.filter(|_| self.holds_positions(field)) {
            let first = i128::from(self.cells[cell].span.low != 0);
            for value in &mut values {
                if let Ok(position) = usize::try_from(*value - first) {
                    *value = renumbered(position, &cut.positions) as i128 + first;
                }
            }
        }
        let serial = match field.length {
            Some(_) => self.new_serial(),
            None => serial,
        };
        self.values[id] = field
            .length
            .as_ref()
            .map_or_else(|| values[0], |_| values.len() as i128);
        self.draft.run(id, serial).values.extend(values);
    }

    fn holds_positions(&self, field: &Field) -> bool {
        let all = &self.input.shape.variables.all;
        let follows = |id: Id, other: Id| {
            other == id
                || all[other].purpose == Use::Position && all[other].bounds.high.mentions(id)
        };
        let is_length = field.length.is_none() && all[field.id].purpose == Use::Length;
        // A permutation keeps its order without any help.
        let renumbers = !is_length
            && field.notation != Notation::Permutation
            && self.cut.is_some_and(|cut| cut.renumbers);
        (self.shortened.filter(|_| renumbers)).is_some_and(|cut| {
            (field.bounds.high.variables().into_iter()).any(|other| follows(cut.id, other))
        })
    }

    /// The positions that the cut takes from something that was `old` long.
    fn dropped(&self, old: usize, count: &Expr) -> Range<usize> {
        let (Some(cut), Some(shortened)) = (
            self.cut,
            self.shortened
                .filter(|shortened| count.mentions(shortened.id)),
        ) else {
            return 0..0;
        };
        let new = count.value(&self.values).clamp(0, old as i128) as usize;
        // A list of `n - 1` has nothing for the first position.
        let start = (cut
            .positions
            .start
            .saturating_sub(shortened.old.saturating_sub(old)))
        .min(new);
        start..start + old - new
    }

    fn kept<'t, T>(&self, old: &'t [T], count: &Expr) -> impl Iterator<Item = &'t T> + use<'t, T> {
        let dropped = self.dropped(old.len(), count);
        old[..dropped.start].iter().chain(&old[dropped.end..])
    }

    fn graph(&mut self, graph: &Graph, vertices: usize, old: &[EdgeRow]) {
        let dropped = self.dropped(vertices, &graph.vertices);
        let mut edges = Vec::new();
        if dropped.is_empty() {
            edges.extend(self.kept(old, &graph.edges).map(|row| (row.ends, row)));
        } else {
            let merges = self.cut.is_some_and(|cut| cut.renumbers);
            let merged = merged_vertices(if merges { old } else { &[] }, &dropped);
            let mut seen = HashSet::new();
            for row in old {
                let ends: Edge = row.ends.map(|end| merged.get(&end).copied().unwrap_or(end));
                let is_gone = ends.iter().any(|end| dropped.contains(end))
                    || ends[0] == ends[1] && row.ends[0] != row.ends[1];
                if !is_gone && (graph.kind.has_doubles || seen.insert(graph.kind.key(ends))) {
                    edges.push((ends.map(|end| renumbered(end, &dropped)), row));
                }
            }
            if let Expr::Variable(id) = graph.edges
                && let Some(count) = self.draft.runs[id]
                    .last_mut()
                    .and_then(|run| run.values.last_mut())
                && !graph.vertices.mentions(id)
            {
                *count = edges.len() as i128;
            }
        }
        let serial = self.new_serial();
        let run = self.draft.run(graph.position, serial);
        run.values = vec![(vertices - dropped.len()) as i128];
        run.edges = edges.iter().map(|&(ends, _)| ends).collect();
        for (index, (_, row)) in edges.into_iter().enumerate() {
            self.values[graph.position] = index as i128 + 1;
            self.items(&graph.rest, row.first_cell, serial);
        }
    }

    fn new_serial(&mut self) -> usize {
        self.last_serial += 1;
        self.last_serial
    }
}

/// Maps each dropped vertex to the nearest vertex that stays, if it can reach any.
fn merged_vertices(edges: &[EdgeRow], dropped: &Range<usize>) -> HashMap<usize, usize> {
    let (mut neighbours, mut merged) = (HashMap::<_, Vec<_>>::new(), HashMap::new());
    let mut open = std::collections::VecDeque::new();
    for [from, to] in edges
        .iter()
        .flat_map(|row| [row.ends, [row.ends[1], row.ends[0]]])
        .filter(|[_, to]| dropped.contains(to))
    {
        match dropped.contains(&from) {
            true => neighbours.entry(from).or_default().push(to),
            false => open.push_back([to, from]),
        }
    }
    while let Some([vertex, into]) = open.pop_front() {
        merged.entry(vertex).or_insert(into);
        open.extend(
            neighbours
                .remove(&vertex)
                .into_iter()
                .flatten()
                .map(|next| [next, into]),
        );
    }
    merged
}

/// A position that was dropped becomes the position before it.
fn renumbered(position: usize, dropped: &Range<usize>) -> usize {
    match position {
        _ if position >= dropped.end => position - dropped.len(),
        _ if position >= dropped.start => dropped.start.saturating_sub(1),
        _ => position,
    }
}
