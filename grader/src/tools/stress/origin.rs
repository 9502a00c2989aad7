//! Where an input came from.

use std::fmt;

use serde::Serialize;

use crate::shape::{InputRecipe, Lengths};

/// Any brute force is written for sizes up to here.
pub const SURELY_SMALL: u64 = 10;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Case,
    Small,
    Hard,
    Sanitized,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Technique {
    /// One of the task's own cases.
    Case,
    Random,
    Hard,
    Ties,
    Smallest,
    Corner,
    Mutation,
    Grown,
    Bisection,
    Cost,
    Magnitude,
    Constant,
}

impl Technique {
    /// Whether the input is made by changing another, which then decides how large the input is.
    pub fn is_derived(self) -> bool {
        matches!(
            self,
            Self::Mutation
                | Self::Grown
                | Self::Bisection
                | Self::Cost
                | Self::Magnitude
                | Self::Constant
        )
    }
}

/// This is saved as JSON, so its fields keep their names.
#[derive(Clone, Debug, Serialize)]
pub struct Origin {
    pub technique: Technique,
    /// Unless [`Self::has_recipe`], the size is only the most that any length could be.
    #[serde(flatten)]
    pub recipe: InputRecipe,
    /// The case that the input is, or was made from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub case: Option<String>,
    /// Any brute force is meant for an input of this size.
    #[serde(skip)]
    pub is_tiny: bool,
}

impl Origin {
    pub fn of_recipe(technique: Technique, recipe: InputRecipe) -> Self {
        Self {
            technique,
            recipe,
            case: None,
            is_tiny: recipe.size <= SURELY_SMALL,
        }
    }

    pub fn of_seed(technique: Technique, seed: u64, size: u64) -> Self {
        let recipe = InputRecipe {
            seed,
            size,
            has_size: false,
            style: None,
            lengths: Lengths::Random,
        };
        Self::of_recipe(technique, recipe)
    }

    pub fn of_case(name: &str) -> Self {
        Self {
            case: Some(name.to_owned()),
            ..Self::of_seed(Technique::Case, 0, 0)
        }
    }

    pub fn has_recipe(&self) -> bool {
        matches!(self.technique, Technique::Random | Technique::Hard)
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let parent = self
            .case
            .as_ref()
            .map_or("an earlier input".to_owned(), |case| format!("case {case}"));
        match self.technique {
            Technique::Random | Technique::Hard => self.recipe.fmt(out),
            Technique::Case => out.write_str(&parent),
            Technique::Ties => out.write_str("a small input with ties"),
            Technique::Smallest => out.write_str("one of the smallest inputs"),
            Technique::Corner => out.write_str("a corner of the bounds"),
            Technique::Mutation => write!(out, "a mutation of {parent}"),
            Technique::Grown => write!(out, "an enlargement of {parent}"),
            Technique::Bisection => out.write_str("a point where the answer changes"),
            Technique::Constant => write!(out, "{parent} with a constant from the source"),
            Technique::Cost => out.write_str("a change to the slowest input"),
            Technique::Magnitude => out.write_str("a change to the input with the largest answer"),
        }
    }
}
