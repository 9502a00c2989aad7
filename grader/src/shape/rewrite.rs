//! Writes an edited input, and brings all that depends on the edit back within the shape as far as
//! it can. The result is read again, so a failure here costs only a missed edit.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::edits::Cut;
use super::expr::{Expr, Id};
use super::graphs::Edge;
use super::read::{EdgeRow, FittedInput, MatchedField, MatchedLine};
use super::syntax::{Field, Graph, Item, Length, Line, Notation, write_edge, write_literal};
use super::variables::{Use, Variables};

struct Rewriter<'a> {
    variables: &'a Variables,
    cells: Vec<MatchedField<'a>>,
    cut: Option<&'a Cut>,
    /// The variable that is cut, while its value holds.
    shortened: Option<Shortened>,
    values: Vec<i128>,
    /// By variable, the cell that gave its value.
    sources: Vec<usize>,
    /// A graph has lost edges, and their count was already written.
    is_outdated: bool,
    text: Vec<u8>,
}

#[derive(Clone, Copy)]
struct Shortened {
    id: Id,
    old: usize,
}

pub fn rewrite<'a>(
    input: &'a FittedInput,
    cells: Vec<MatchedField<'a>>,
    cut: Option<&'a Cut>,
) -> Option<Vec<u8>> {
    let variables = &input.shape.variables;
    let mut rewriter = Rewriter {
        variables,
        cells,
        cut,
        shortened: None,
        values: variables.least.clone(),
        sources: vec![0; variables.all.len()],
        is_outdated: false,
        text: Vec::new(),
    };
    rewriter.lines(&input.shape.lines, &input.entries)?;
    if rewriter.is_outdated {
        (rewriter.text, rewriter.shortened) = (Vec::new(), None);
        rewriter.lines(&input.shape.lines, &input.entries)?;
    }
    Some(rewriter.text)
}

impl Rewriter<'_> {
    fn lines(&mut self, lines: &[Line], entries: &[MatchedLine]) -> Option<()> {
        for pair in lines.iter().zip(entries) {
            match pair {
                (Line::Items(forms), MatchedLine::Row(row)) => {
                    self.items(&forms[row.form], row.first_cell)?
                }
                (Line::Repeat(repeat), MatchedLine::Repeats(repeats)) => {
                    for (index, entries) in
                        self.kept(repeats, &repeat.count)?.into_iter().enumerate()
                    {
                        self.values[repeat.position] = index as i128 + 1;
                        self.lines(&repeat.body, entries)?;
                    }
                }
                (Line::Graph(graph), MatchedLine::Edges { vertices, edges }) => {
                    self.graph(graph, *vertices, edges)?
                }
                _ => {}
            }
        }
        Some(())
    }

    fn items(&mut self, items: &[Item], first_cell: usize) -> Option<()> {
        let mut cells = first_cell..;
        for item in items {
            match item {
                Item::Literal(literal) => write_literal(literal, &mut self.text),
                Item::Field(field) => self.field(field, cells.next()?)?,
            }
        }
        self.text.push(b'\n');
        Some(())
    }

    fn field(&mut self, field: &Field, cell: usize) -> Option<()> {
        let (id, mut values) = (field.id, self.cells[cell].values.clone());
        self.sources[id] = cell;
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
        match &field.length {
            Some(Length::Given(count)) => {
                values = self.kept(&values, count)?.into_iter().copied().collect()
            }
            Some(Length::Free(bounds)) => {
                values.truncate(bounds.span(&self.values).high.try_into().ok()?)
            }
            None => {}
        }
        self.values[id] = values.len() as i128;
        if field.notation == Notation::Permutation && field.length.is_some() {
            let mut sorted = values.clone();
            sorted.sort_unstable();
            let first = field.bounds.low.value(&self.values);
            values.iter_mut().for_each(|value| {
                *value = first + sorted.partition_point(|other| other < value) as i128
            });
        } else {
            let is_position = self.holds_positions(field);
            for (index, value) in values.iter_mut().enumerate() {
                if field.length.is_some() {
                    self.values[field.position] = index as i128 + 1;
                }
                let span = field.bounds.span(&self.values);
                if let Some(cut) = self.cut.filter(|_| is_position) {
                    let first = i128::from(span.low != 0);
                    *value = usize::try_from(*value - first).map_or(*value, |position| {
                        renumbered(position, &cut.positions) as i128 + first
                    });
                }
                *value = span.nearest(*value);
            }
        }
        if field.is_sorted {
            values.sort_unstable();
        }
        if field.length.is_none() {
            self.values[id] = values[0];
        }
        field.write(values, &mut self.text);
        Some(())
    }

    fn holds_positions(&self, field: &Field) -> bool {
        let follows = |id: Id, other: Id| {
            let variable = &self.variables.all[other];
            other == id || variable.purpose == Use::Position && variable.bounds.high.mentions(id)
        };
        let is_length =
            field.length.is_none() && self.variables.all[field.id].purpose == Use::Length;
        let shortened = self
            .shortened
            .filter(|_| !is_length && self.cut.is_some_and(|cut| cut.renumbers));
        shortened.is_some_and(|cut| {
            field
                .bounds
                .high
                .variables()
                .into_iter()
                .any(|other| follows(cut.id, other))
        })
    }

    /// The positions that go from something that was `old` long. `None` if it has grown.
    fn dropped(&self, old: usize, count: &Expr) -> Option<Range<usize>> {
        let new = usize::try_from(count.value(&self.values))
            .ok()
            .filter(|&new| new <= old)?;
        let start = match self
            .cut
            .zip(self.shortened)
            .filter(|(_, shortened)| count.mentions(shortened.id))
        {
            // A list of `n - 1` has nothing for the first position.
            Some((cut, shortened)) => cut
                .positions
                .start
                .saturating_sub(shortened.old.saturating_sub(old))
                .min(new),
            None => new,
        };
        Some(start..start + old - new)
    }

    fn kept<'t, T>(&self, old: &'t [T], count: &Expr) -> Option<Vec<&'t T>> {
        let dropped = self.dropped(old.len(), count)?;
        Some(
            old[..dropped.start]
                .iter()
                .chain(&old[dropped.end..])
                .collect(),
        )
    }

    fn graph(&mut self, graph: &Graph, vertices: usize, old: &[EdgeRow]) -> Option<()> {
        let dropped = self.dropped(vertices, &graph.vertices)?;
        let mut edges = Vec::new();
        if dropped.is_empty() {
            edges.extend(
                self.kept(old, &graph.edges)?
                    .into_iter()
                    .map(|row| (row.ends, row)),
            );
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
            if let Expr::Variable(id) = graph.edges {
                self.cells[self.sources[id]].values = vec![edges.len() as i128];
                self.is_outdated = true;
            }
        }
        for (index, (ends, row)) in edges.into_iter().enumerate() {
            self.values[graph.position] = index as i128 + 1;
            write_edge(ends, graph.kind, &mut self.text);
            self.items(&graph.rest, row.first_cell)?;
        }
        Some(())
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
