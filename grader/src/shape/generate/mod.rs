//! Writes an input of a given seed, size and style.

mod choose;

use super::expr::{Id, Span};
use super::recipe::{InputRecipe, Lengths};
use super::style::{Drawing, OF_GRAPHS, OF_VALUES, OF_WORDS, Random, Style};
use super::syntax::{
    Field, Graph, Item, Length, Line, Notation, TextRange, separate, write_edge, write_literal,
};
use super::variables::{Choices, Pinned, Use};
use super::{LARGEST_INPUT, Shape, graphs};

/// An unlucky choice can make the rest impossible, as when an early test uses up a sum.
const TRIES: usize = 6;

pub enum Obstacle {
    TooLarge,
    Impossible(TextRange),
}

type Written<T = ()> = Result<T, Obstacle>;

struct Writer<'a> {
    shape: &'a Shape,
    origin: InputRecipe,
    /// Every length but the size is at its least.
    is_lean: bool,
    choices: Choices<'a>,
    random: Random,
    text: Vec<u8>,
    /// The blocks around here, outermost first.
    blocks: Vec<OpenBlock>,
    /// By variable, for the single values of the current blocks.
    columns: Vec<Option<Column>>,
    blocks_begun: usize,
}

#[derive(Clone, Copy)]
struct OpenBlock {
    index: usize,
    count: usize,
    /// Tells this run of the block from any other.
    serial: usize,
}

#[derive(Clone)]
struct Column {
    serial: usize,
    drawing: Drawing,
    /// Distinct or sorted values are drawn all at once.
    drawn: Vec<i128>,
}

pub fn generate(shape: &Shape, origin: InputRecipe) -> Written<Vec<u8>> {
    let mut random = Random::new(origin.seed);
    let is_exact = origin.lengths != Lengths::Random && origin.style != Some(Style::ManyTests);
    let pinned = shape.size.as_ref().filter(|_| is_exact).and_then(|size| {
        let (id, wanted) = (size.id, origin.size.into());
        let is_past = origin.size > *size.range.end();
        let value = if is_past {
            wanted
        } else {
            shape.variables.nearest_possible(id, wanted)?
        };
        Some(Pinned { id, value, is_past })
    });
    let mut tries = 0;
    loop {
        tries += 1;
        let mut writer = Writer {
            shape,
            origin,
            is_lean: tries > TRIES / 2,
            choices: Choices::new(&shape.variables),
            random,
            text: Vec::new(),
            blocks: Vec::new(),
            columns: vec![None; shape.variables.all.len()],
            blocks_begun: 0,
        };
        writer.choices.pinned = pinned;
        match writer.lines(&shape.lines) {
            Err(Obstacle::Impossible(_)) if tries < TRIES => random = writer.random,
            written => return written.map(|()| writer.text),
        }
    }
}

impl Writer<'_> {
    fn lines(&mut self, lines: &[Line]) -> Written {
        for line in lines {
            if let Line::Sum(sum) = line {
                self.choices.values[sum.total] = 0;
            }
        }
        for line in lines {
            match line {
                Line::Items(forms) => {
                    let form = if forms.len() > 1 {
                        self.random.below(forms.len())
                    } else {
                        0
                    };
                    self.items(&forms[form])?;
                }
                Line::Repeat(repeat) => {
                    let count =
                        self.room_for(repeat.count.value(&self.choices.values), 1, &repeat.place)?;
                    self.block(repeat.position, count, |writer, _| {
                        writer.lines(&repeat.body)
                    })?;
                }
                Line::Graph(graph) => self.graph(graph)?,
                Line::Sum(_) => {}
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
        self.blocks_begun += 1;
        let serial = self.blocks_begun;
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

    fn graph(&mut self, graph: &Graph) -> Written {
        let vertices = graph.vertices.value(&self.choices.values);
        let count = graph.edges.value(&self.choices.values);
        let count = self.room_for(count, 2 * width(vertices.to_string().len()), &graph.place)?;
        let vertices = (usize::try_from(vertices).ok())
            .filter(|&vertices| graph.kind.allows(vertices, count))
            .ok_or_else(|| Obstacle::Impossible(graph.place.clone()))?;
        let style = self.style(&OF_GRAPHS);
        let is_relabelled = match self.origin.style {
            Some(_) => style == Style::Uniform || self.origin.seed.is_multiple_of(2),
            None => self.random.below(3) > 0,
        };
        let edges = graphs::edges(
            graph.kind,
            vertices,
            count,
            style,
            is_relabelled,
            &mut self.random,
        );
        self.block(graph.position, count, |writer, index| {
            write_edge(edges[index], graph.kind, &mut writer.text);
            writer.items(&graph.rest)
        })
    }

    fn items(&mut self, items: &[Item]) -> Written {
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

    fn field(&mut self, field: &Field) -> Written {
        let count = match &field.length {
            None => {
                let value = self.single(field)?;
                field.write([value], &mut self.text);
                return Ok(());
            }
            Some(Length::Given(count)) => count.value(&self.choices.values),
            Some(Length::Free(_)) => self.length(field)?,
        };
        let span = field.bounds.span(&self.choices.values);
        let count = self.room_for(count, value_width(field, span), &field.place)?;
        let drawing = self.drawing(field);
        let varies =
            field.bounds.low.mentions(field.position) || field.bounds.high.mentions(field.position);
        let is_ordered = field.is_distinct || field.is_sorted;
        if let Notation::Letters(letters) = &field.notation
            && !is_ordered
            && count > 0
            && letters.iter().all(char::is_ascii)
        {
            let letters = Vec::from_iter(letters.iter().map(|&letter| letter as u8));
            separate(&mut self.text);
            drawing.write_word(&letters, count, &mut self.random, &mut self.text);
            return Ok(());
        } else if is_ordered || matches!(drawing.style, Style::Periodic | Style::Palindrome) {
            let values = self.whole_list(field, drawing, count)?;
            field.write(values, &mut self.text);
            return Ok(());
        }
        let (
            Self {
                choices,
                random,
                text,
                ..
            },
            mut is_possible,
        ) = (self, true);
        let values = (0..count).map_while(|index| {
            choices.values[field.position] = index as i128 + 1;
            let span = if varies {
                field.bounds.span(&choices.values)
            } else {
                span
            };
            is_possible = span.low <= span.high;
            is_possible.then(|| drawing.value(span, index, count, random))
        });
        field.write(values, text);
        choices.values[field.position] = 1;
        is_possible.then_some(()).ok_or_else(|| impossible(field))
    }

    fn whole_list(&mut self, field: &Field, drawing: Drawing, count: usize) -> Written<Vec<i128>> {
        let span = field.bounds.span(&self.choices.values);
        let mut values = match field.is_distinct {
            _ if count == 0 => Vec::new(),
            true if span.count() >= count as i128 => {
                drawing.distinct(span, count, &mut self.random)
            }
            false if span.count() > 0 => drawing.list(span, count, &mut self.random),
            _ => return Err(impossible(field)),
        };
        if field.is_sorted {
            values.sort_unstable();
        }
        Ok(values)
    }

    fn single(&mut self, field: &Field) -> Written<i128> {
        let (id, is_size) = (field.id, self.shape.is_size(field.id));
        let OpenBlock {
            index,
            count,
            serial,
        } = self.blocks.last().copied().unwrap_or(OpenBlock {
            index: 0,
            count: 1,
            serial: 0,
        });
        let is_ordered = field.is_distinct || field.is_sorted;
        if (is_size || self.shape.variables.all[id].purpose == Use::Length) && !is_ordered {
            return self.length(field);
        }
        if self.columns[id]
            .as_ref()
            .is_none_or(|column| column.serial != serial)
        {
            self.room_for(
                1,
                value_width(field, field.bounds.span(&self.choices.values)),
                &field.place,
            )?;
            let drawing = self.drawing(field);
            let drawn = self.whole_list(field, drawing, if is_ordered { count } else { 0 })?;
            self.columns[id] = Some(Column {
                serial,
                drawing,
                drawn,
            });
        }
        let Some(Column { drawing, drawn, .. }) = &self.columns[id] else {
            unreachable!("the column was made above")
        };
        let drawing = *drawing;
        if let Some(&value) = drawn.get(index) {
            return self.settle(field, Span::only(value), value);
        }
        let span = field.bounds.span(&self.choices.values);
        if self.shape.variables.all[id].is_free()
            && field.excluded.is_none()
            && span.low <= span.high
        {
            self.choices.values[id] = drawing.value(span, index, count, &mut self.random);
            return Ok(self.choices.values[id]);
        }
        let span = self.span(field)?;
        let wanted = drawing.value(span, index, count, &mut self.random);
        self.settle(field, span, wanted)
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

    fn drawing(&mut self, field: &Field) -> Drawing {
        let is_word = matches!(field.notation, Notation::Letters(_)) && field.length.is_some();
        let style = match self.origin.style {
            Some(Style::Widest) if self.shape.variables.all[field.id].is_lower_end => Style::Lowest,
            Some(Style::Widest) if field.bounds.low.variables().is_empty() => Style::Uniform,
            Some(Style::Widest) => Style::Widest,
            Some(Style::Highest) => Style::Highest,
            // A window as long as its whole list is as easy as one of a single value.
            Some(Style::Full) if self.shape.is_parameter(field.id) => {
                match field.bounds.high.variables().is_empty() {
                    true => Style::Highest,
                    false => Style::Full,
                }
            }
            _ => self.style(if is_word { &OF_WORDS } else { &OF_VALUES }),
        };
        let reach = self.random.below(10) + 1;
        Drawing {
            style,
            few: self.random.below(reach) as i128 + 1,
        }
    }

    /// When no style was asked for, the choice favours the two styles that give the most variety.
    fn style(&mut self, styles: &[Style]) -> Style {
        match self.origin.style {
            Some(style) if styles.contains(&style) => style,
            Some(_) => Style::Uniform,
            None => match self.random.below(5) {
                0 => Style::Uniform,
                1 | 2 => [Style::Few, Style::TwoLetters]
                    .into_iter()
                    .find(|style| styles.contains(style))
                    .unwrap_or(Style::Uniform),
                _ => styles[self.random.below(styles.len())],
            },
        }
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
        Notation::Letters(_) => 1,
        _ => width(field.notation.shown(span.high.max(0)).len()),
    }
}
