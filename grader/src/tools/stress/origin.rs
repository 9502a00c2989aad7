//! Where an input came from.

use std::fmt;

use serde::Serialize;

use crate::shape::{InputRecipe, Lengths};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Technique {
    /// One of the task's own cases.
    Case,
    Random,
    Hard,
}

/// This is saved as JSON, so its fields keep their names.
#[derive(Clone, Debug, Serialize)]
pub struct Origin {
    pub technique: Technique,
    /// It says all that made the input only if [`Self::has_recipe`].
    #[serde(flatten)]
    pub recipe: InputRecipe,
    /// The case that the input is, or was made from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub case: Option<String>,
}

impl Origin {
    pub fn of_recipe(technique: Technique, recipe: InputRecipe) -> Self {
        Self {
            technique,
            recipe,
            case: None,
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
        let case = self.case.as_deref().unwrap_or_default();
        match self.technique {
            Technique::Random | Technique::Hard => self.recipe.fmt(out),
            Technique::Case => write!(out, "case {case}"),
        }
    }
}
