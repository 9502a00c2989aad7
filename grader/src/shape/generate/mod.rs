//! Writes an input from start to end. Each value is the legal one nearest to a wish, which comes
//! from a draft if there is one, and is otherwise drawn for the aim.

mod aim;
mod choose;
mod field;
mod graphs;
mod rewire;
mod totals;
mod wish;

use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::choices::Choices;
use super::draft::Draft;
use super::expr::{Expr, Id, Span};
use super::read::Misfit;
use super::style::{OF_GRAPHS, Style};
use super::syntax::{
    Edge, Field, Graph, Item, Line, Notation, TextRange, write_edge, write_literal,
};
use super::variables::Use;
use super::{LARGEST_INPUT, Shape};
pub use aim::{Aim, Request, Resort};
use field::Column;

/// The last of `n` distinct lines takes about `n` draws to find. This many times more means that
/// there is none left.
const PATIENCE: usize = 24;

pub enum Obstacle {
    TooLarge,
    Impossible(TextRange),
    Misfit(Misfit),
}

type Written<T = ()> = Result<T, Obstacle>;

struct Writer<'a, 'r> {
    shape: &'a Shape,
    request: &'r mut Request<'a>,
    resort: Resort,
    draft: Option<Draft>,
    /// What has been written, if there is a draft to keep in step with or a total to take.
    record: Option<Draft>,
    /// The totals that were changed in the record, and so differ from the text.
    mended: Vec<TextRange>,
    choices: Choices<'a>,
    text: Vec<u8>,
    /// The blocks around here, outermost first.
    blocks: Vec<OpenBlock>,
    /// By variable, for the single values of the current blocks.
    columns: Vec<Option<Column>>,
    last_serial: usize,
    /// How often the current line has come out the same as an earlier one.
    redraws: usize,
    /// The weight that a graph's style wants for the current edge.
    weight: Option<i128>,
    /// The rows so far of the current matrix.
    rows: Vec<Vec<i128>>,
    /// The words so far that later words may repeat.
    words: Vec<(&'a Notation, Vec<i128>)>,
}

struct Outcome {
    text: Vec<u8>,
    record: Option<Draft>,
    mended: Vec<TextRange>,
}

#[derive(Clone, Copy)]
struct OpenBlock {
    index: usize,
    count: usize,
    /// Tells this run of the block from any other.
    serial: usize,
}

impl<'a, 'r> Writer<'a, 'r> {
    fn new(request: &'r mut Request<'a>, draft: Option<Draft>, resort: Resort) -> Self {
        let (shape, all) = (request.shape, &request.shape.variables.all);
        let has_totals = all.iter().any(|variable| variable.purpose == Use::Total);
        let mut choices = Choices::new(&shape.variables);
        choices.pinned = request.pinned;
        Self {
            shape,
            request,
            resort,
            record: (draft.is_some() || has_totals).then(|| Draft::new(all.len())),
            draft,
            mended: Vec::new(),
            choices,
            text: Vec::new(),
            blocks: Vec::new(),
            columns: vec![None; all.len()],
            last_serial: 0,
            redraws: 0,
            weight: None,
            rows: Vec::new(),
            words: Vec::new(),
        }
    }

    fn write(mut self) -> Written<Outcome> {
        match self.lines(&self.shape.lines) {
            // What went wrong may be only that the values were not yet mended.
            Err(Obstacle::Impossible(_)) if !self.mended.is_empty() => {}
            written => written?,
        }
        Ok(Outcome {
            text: self.text,
            record: self.record,
            mended: self.mended,
        })
    }

    fn lines(&mut self, lines: &'a [Line]) -> Written {
        let mut first_runs = Vec::new();
        for line in lines {
            match (line, &self.record) {
                (Line::Sum(sum), _) => self.choices.values[sum.total] = 0,
                (Line::Total(total), Some(record)) => {
                    first_runs.push(record.runs[total.field.id].len())
                }
                _ => {}
            }
        }
        let mut first_runs = first_runs.into_iter();
        for line in lines {
            match line {
                Line::Items { forms, choice } => {
                    let form = if forms.len() > 1 {
                        self.form(*choice, forms.len())
                    } else {
                        0
                    };
                    self.items(&forms[form])?;
                }
                Line::Repeat(repeat) => {
                    let count =
                        self.room_for(repeat.count.value(&self.choices.values), 1, &repeat.place)?;
                    let mut seen = HashSet::default();
                    self.block(repeat.position, count, |writer, _| {
                        match repeat.is_distinct {
                            true => {
                                writer.unseen(&mut seen, &repeat.count, &repeat.place, |writer| {
                                    writer.lines(&repeat.body)
                                })
                            }
                            false => writer.lines(&repeat.body),
                        }
                    })?;
                }
                Line::Graph(graph) => self.graph(graph)?,
                Line::Total(total) => self.total(total, first_runs.next().unwrap_or_default())?,
                Line::Sum(_) | Line::Where(..) => {}
            }
        }
        Ok(())
    }

    fn block(
        &mut self,
        position: Id,
        count: usize,
        mut body: impl FnMut(&mut Self, usize) -> Written,
    ) -> Written {
        let serial = self.new_serial();
        self.choices.values.lists[position..]
            .iter_mut()
            .for_each(Vec::clear);
        for index in 0..count {
            self.choices.values[position] = index as i128 + 1;
            self.blocks.push(OpenBlock {
                index,
                count,
                serial,
            });
            body(self, index)?;
            self.blocks.pop();
        }
        self.choices.values[position] = 1;
        Ok(())
    }

    /// Writes `body` again and again, until its text is none of those `seen`.
    fn unseen(
        &mut self,
        seen: &mut HashSet<u64>,
        count: &Expr,
        place: &TextRange,
        mut body: impl FnMut(&mut Self) -> Written,
    ) -> Written {
        let (start, outer_redraws) = (self.text.len(), self.redraws);
        let numbers = self.choices.values.numbers.clone();
        let list_lengths = Vec::from_iter(self.choices.values.lists.iter().map(Vec::len));
        let marks = self.record.as_ref().map(Draft::marks).unwrap_or_default();
        for _ in 0..PATIENCE * (seen.len() + 10) {
            body(self)?;
            if seen.insert(xxh3_64(self.text[start..].trim_ascii_start())) {
                self.redraws = outer_redraws;
                return Ok(());
            }
            self.redraws += 1;
            self.text.truncate(start);
            self.choices.values.numbers.clone_from(&numbers);
            for (list, &length) in self.choices.values.lists.iter_mut().zip(&list_lengths) {
                list.truncate(length);
            }
            self.record
                .iter_mut()
                .for_each(|record| record.go_back(&marks));
        }
        if let Expr::Variable(id) = *count {
            self.request.ceilings.push((id, seen.len() as i128));
            self.request.pinned.take_if(|pinned| pinned.id == id);
        }
        Err(Obstacle::Impossible(place.clone()))
    }

    fn graph(&mut self, graph: &'a Graph) -> Written {
        let vertices = graph.vertices.value(&self.choices.values);
        let count = graph.edges.value(&self.choices.values);
        let count = self.room_for(count, 2 * width(vertices.to_string().len()), &graph.place)?;
        let vertices = (usize::try_from(vertices).ok())
            .filter(|&vertices| graph.kind.allows(vertices, count))
            .ok_or_else(|| Obstacle::Impossible(graph.place.clone()))?;
        let (serial, mut weights) = (self.new_serial(), None);
        let wished = self
            .wished_edges(graph.position, serial, vertices, count)
            .or_else(|| {
                (self.asked_style() == Some(Style::Relaxing)).then(|| {
                    let (edges, wished_weights) = graphs::relaxing(graph.kind, vertices, count);
                    weights = Some(wished_weights);
                    edges
                })
            });
        let edges = match wished {
            Some(wished) => rewire::rewired(
                graph.kind,
                vertices,
                count,
                &wished,
                &mut self.request.random,
            ),
            None => self.drawn_edges(graph, vertices, count),
        };
        if let Some(record) = &mut self.record {
            let run = record.run(graph.position, serial);
            (run.values, run.edges) = (vec![vertices as i128], edges.clone());
        }
        self.block(graph.position, count, |writer, index| {
            write_edge(edges[index], graph.kind, &mut writer.text);
            // The edges beyond the style's own are too heavy to be shortcuts.
            writer.weight =
                (weights.as_ref()).map(|weights| weights.get(index).copied().unwrap_or(i128::MAX));
            writer.items(&graph.rest)
        })?;
        self.weight = None;
        Ok(())
    }

    fn drawn_edges(&mut self, graph: &Graph, vertices: usize, count: usize) -> Vec<Edge> {
        let style = self.style(&OF_GRAPHS, &[]);
        let is_relabelled = match self.request.aim {
            Aim::Recipe(recipe) if recipe.style.is_some() => {
                style == Style::Uniform || recipe.seed.is_multiple_of(2)
            }
            _ => !self.request.random.one_in(3),
        };
        graphs::edges(
            graph.kind,
            vertices,
            count,
            style,
            is_relabelled,
            &mut self.request.random,
        )
    }

    fn items(&mut self, items: &'a [Item]) -> Written {
        for item in items {
            match item {
                Item::Literal(literal) => write_literal(literal, &mut self.text),
                Item::Field(field) => self.field(field)?,
            }
        }
        self.text.push(b'\n');
        match self.text.len() <= LARGEST_INPUT {
            true => Ok(()),
            false => Err(Obstacle::TooLarge),
        }
    }

    fn new_serial(&mut self) -> usize {
        self.last_serial += 1;
        self.last_serial
    }

    /// The lines outside every block are a block of one repeat.
    fn innermost(&self) -> OpenBlock {
        (self.blocks.last().copied()).unwrap_or(OpenBlock {
            index: 0,
            count: 1,
            serial: 0,
        })
    }

    /// How often this place is still to be reached, now included, in the blocks from `depth` in.
    fn repeats_left(&self, depth: usize) -> i128 {
        (self.blocks.iter().skip(depth)).fold(1, |all, block| {
            all.saturating_mul((block.count - block.index) as i128)
        })
    }

    /// Refuses what would be too large before any of it is made.
    fn room_for(&self, count: i128, width: usize, place: &TextRange) -> Written<usize> {
        let bytes = count
            .saturating_mul(width as i128)
            .saturating_mul(self.repeats_left(0));
        if bytes > LARGEST_INPUT.saturating_sub(self.text.len()) as i128 {
            return Err(Obstacle::TooLarge);
        }
        usize::try_from(count).map_err(|_| Obstacle::Impossible(place.clone()))
    }
}

fn impossible(field: &Field) -> Obstacle {
    Obstacle::Impossible(field.place.clone())
}

/// The bytes that a value takes with the space after it.
fn width(characters: usize) -> usize {
    characters + 1
}

fn value_width(field: &Field, span: Span) -> usize {
    match field.notation {
        Notation::Letters(_) | Notation::Long(_) => 1,
        _ => width(field.notation.shown(span.high.max(0)).len()),
    }
}
