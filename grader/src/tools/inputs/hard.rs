//! The hard inputs: a fixed set at a shape's bounds, on which any claim of a pass there rests.

use anyhow::Result;

use super::{Inputs, Made, SEED_STEP, Unmakeable};
use crate::base::terms::KIB;
use crate::os::Worker;
use crate::shape::{InputRecipe, Lengths, Shape, Style};

/// Inputs in which each part has a style of its own.
const MIXED_INPUTS: u64 = 6;
/// The styles that are also tried with a small size, and the other lengths at their most.
const LOPSIDED_STYLES: [Style; 3] = [Style::Uniform, Style::Highest, Style::OneLetter];
/// A validator is asked about this many inputs in place of one that it rejects, if they are short
/// and may differ, and otherwise about the fewest.
const MOST_TRIES: u64 = 24;
const FEWEST_TRIES: u64 = 2;
const SHORT_INPUT: u64 = 16 * KIB;

impl Inputs<'_> {
    /// Where a rule or the validator refuses the input, another seed and a size just below stand
    /// in, since the rule may be one on the size itself.
    pub fn make_hard(&self, worker: &mut dyn Worker, recipe: InputRecipe) -> Result<Made> {
        match self.valid_near(worker, recipe) {
            Err(why) if why.is::<Unmakeable>() && recipe.size > 1 => {
                let size = recipe.size - 1;
                self.valid_near(worker, InputRecipe { size, ..recipe })
            }
            made => made,
        }
    }

    fn valid_near(&self, worker: &mut dyn Worker, recipe: InputRecipe) -> Result<Made> {
        let least = self.sizes().map_or(0, |sizes| *sizes.start());
        let least = least.max(recipe.size - recipe.size / 10);
        let recipes = (0..MOST_TRIES).map(|step| InputRecipe {
            seed: recipe.seed.wrapping_add(step * SEED_STEP),
            size: recipe.size.saturating_sub(step).max(least),
            ..recipe
        });
        let varies = matches!(recipe.style, None | Some(Style::Uniform | Style::Full));
        self.first_valid(worker, recipes, |tries, bytes| {
            tries < FEWEST_TRIES || varies && bytes <= SHORT_INPUT
        })
    }
}

pub fn hard_recipes(shape: &Shape, first_seed: u64) -> Vec<InputRecipe> {
    let sizes = shape.sizes().unwrap_or(1..=1);
    let recipe = |step: u64, size: &u64, style| InputRecipe {
        seed: first_seed.wrapping_add(step),
        size: *size,
        has_size: shape.sizes().is_some(),
        style,
        lengths: Lengths::InProportion,
    };
    let mut recipes = Vec::new();
    for style in shape.styles() {
        // The seed's parity says whether a graph is relabelled.
        let steps = 0..1 + u64::from(style.is_of_graphs());
        recipes.extend(steps.map(|step| recipe(step, sizes.end(), Some(style))));
    }
    recipes.extend((0..MIXED_INPUTS).map(|step| recipe(step, sizes.end(), None)));
    if shape.has_other_lengths() {
        recipes.push(InputRecipe {
            lengths: Lengths::Least,
            ..recipe(0, sizes.end(), Some(Style::Uniform))
        });
        // Under a bound on a product, the root of the size gives a square.
        for size in [*sizes.start(), sizes.end().isqrt().max(*sizes.start())] {
            let styles = shape
                .styles()
                .into_iter()
                .filter(|style| LOPSIDED_STYLES.contains(style));
            recipes.extend(styles.map(|style| InputRecipe {
                lengths: Lengths::Most,
                ..recipe(0, &size, Some(style))
            }));
        }
    }
    if sizes.start() < sizes.end() {
        recipes.extend(
            [Style::Lowest, Style::Highest].map(|style| recipe(0, sizes.start(), Some(style))),
        );
    }
    recipes
}
