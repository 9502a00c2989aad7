//! What kind of input is wanted, and the tries that are made to get one.

use super::{Obstacle, Writer, Written};
use crate::shape::Shape;
use crate::shape::choices::Pinned;
use crate::shape::draft::Draft;
use crate::shape::expr::Id;
use crate::shape::read::read;
use crate::shape::recipe::{InputRecipe, Lengths};
use crate::shape::style::{Random, Style};

/// How often totals are mended and the input written again, while that still gains something.
const MOST_MENDINGS: usize = 40;
const MOST_STALLS: usize = 4;

#[derive(Clone, Copy)]
pub enum Aim {
    Recipe(InputRecipe),
    Corner {
        longest: i128,
        /// How many kinds of corner there are to choose from.
        kinds: usize,
    },
    Small {
        longest: i128,
        is_wide: bool,
    },
    /// An odometer makes each choice, among this many lengths and this many values.
    Counted {
        lengths: i128,
        values: i128,
    },
}

/// Goes through every sequence of choices, where each choice may decide what the later ones are.
#[derive(Default)]
pub struct Odometer {
    wheels: Vec<Wheel>,
    next: usize,
}

struct Wheel {
    chosen: i128,
    options: i128,
}

/// How a try departs from the aim.
#[derive(Clone, Copy, Default)]
pub enum Resort {
    #[default]
    None,
    Style(Style),
    /// Each length is this much more than the aim would have it.
    Longer(i128),
    /// Every length but the size is at its least.
    Lean,
}

/// What stays the same through the tries for one input.
pub struct Request<'a> {
    pub shape: &'a Shape,
    pub aim: Aim,
    pub random: Random,
    pub odometer: Odometer,
    pub pinned: Option<Pinned>,
    /// Counts that proved too high for their distinct lines, each with the highest that did not.
    pub ceilings: Vec<(Id, i128)>,
    /// Two counts that must match can swap places for ever, so one pass moves a count only halfway.
    pub is_halfway: bool,
}

impl Odometer {
    pub fn choose(&mut self, options: i128) -> i128 {
        if self.next == self.wheels.len() {
            self.wheels.push(Wheel { chosen: 0, options });
        }
        self.next += 1;
        self.wheels[self.next - 1].chosen
    }

    /// Returns false after the last sequence.
    pub fn advance(&mut self) -> bool {
        self.wheels.truncate(std::mem::take(&mut self.next));
        while self
            .wheels
            .pop_if(|wheel| wheel.chosen + 1 >= wheel.options)
            .is_some()
        {}
        self.wheels
            .last_mut()
            .map(|wheel| wheel.chosen += 1)
            .is_some()
    }
}

impl<'a> Request<'a> {
    pub fn new(shape: &'a Shape, aim: Aim, seed: u64) -> Self {
        let pinned = match aim {
            Aim::Recipe(recipe) => pinned_size(shape, recipe),
            _ => None,
        };
        Self {
            shape,
            aim,
            random: Random::new(seed),
            odometer: Odometer::default(),
            pinned,
            ceilings: Vec::new(),
            is_halfway: false,
        }
    }

    /// An unlucky choice can make the rest impossible, as when an early test uses up a sum, so
    /// there are several tries.
    pub fn generate(mut self) -> Written<Vec<u8>> {
        let styles = [
            Style::Uniform,
            Style::Ascending,
            Style::Descending,
            Style::Lowest,
        ];
        // Rules on totals may need more elements than were drawn, or an odd or an even number.
        let extras: &[i128] = match self.pinned {
            Some(_) => &[1, 3],
            None => &[1, -1, 3, 7, 15, 31, 63, 127],
        };
        let for_rules = styles
            .map(Resort::Style)
            .into_iter()
            .chain(extras.iter().copied().map(Resort::Longer));
        let resorts = [Resort::None; 2]
            .into_iter()
            .chain(for_rules.filter(|_| self.shape.has_rules))
            .chain([Resort::Lean; 3]);
        let mut written = self.try_once(None, Resort::None);
        for resort in resorts {
            if matches!(written, Err(Obstacle::Impossible(_) | Obstacle::Misfit(_))) {
                written = self.try_once(None, resort);
            }
        }
        written
    }

    pub fn try_once(&mut self, mut draft: Option<Draft>, resort: Resort) -> Written<Vec<u8>> {
        let (mut fewest, mut stalls) = (usize::MAX, 0);
        for pass in 1.. {
            self.is_halfway = pass == 2;
            let outcome = Writer::new(self, draft, resort).write()?;
            let Some(last_mended) = outcome.mended.last() else {
                return self.checked(outcome.text);
            };
            stalls += usize::from(outcome.mended.len() >= fewest);
            if stalls > MOST_STALLS || pass == MOST_MENDINGS {
                return Err(Obstacle::Impossible(last_mended.clone()));
            }
            fewest = fewest.min(outcome.mended.len());
            draft = outcome.record;
        }
        unreachable!("the passes are counted")
    }

    /// The writer meets each rule as it comes, and cannot see one that looks ahead, as `p[p[i]]` does.
    fn checked(&self, text: Vec<u8>) -> Written<Vec<u8>> {
        if !self.shape.has_rules || self.pinned.is_some_and(|pinned| pinned.is_past) {
            return Ok(text);
        }
        let input = read(self.shape, text);
        input.map(|input| input.text).map_err(Obstacle::Misfit)
    }
}

fn pinned_size(shape: &Shape, recipe: InputRecipe) -> Option<Pinned> {
    let is_exact = recipe.lengths != Lengths::Random && recipe.style != Some(Style::ManyTests);
    let size = shape.size.as_ref().filter(|_| is_exact)?;
    let (id, wanted, is_past) = (size.id, recipe.size.into(), recipe.size > *size.range.end());
    let value = if is_past {
        wanted
    } else {
        shape.variables.nearest_possible(id, wanted)?
    };
    Some(Pinned { id, value, is_past })
}
