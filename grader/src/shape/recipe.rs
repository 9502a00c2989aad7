//! What a generated input is made from, so that the same input can be made again.

use serde::Serialize;

use super::style::Style;

/// All that decides an input. A generator program gets only the seed and the size.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct InputRecipe {
    pub seed: u64,
    pub size: u64,
    /// False for a shape with no size, to which `size` makes no difference.
    #[serde(skip)]
    pub has_size: bool,
    /// If this is absent, the seed chooses a style for each part.
    pub style: Option<Style>,
    #[serde(skip_serializing_if = "Lengths::are_usual")]
    pub lengths: Lengths,
}

/// What becomes of the lengths other than the size.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Lengths {
    #[value(skip)]
    Random,
    #[value(skip)]
    InProportion,
    Least,
    Most,
}

impl Lengths {
    fn are_usual(&self) -> bool {
        self.word().is_none()
    }

    /// The word that `--lengths` takes for this value.
    pub fn word(self) -> Option<&'static str> {
        match self {
            Self::Random | Self::InProportion => None,
            Self::Least => Some("least"),
            Self::Most => Some("most"),
        }
    }
}

impl std::fmt::Display for InputRecipe {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "seed {}", self.seed)?;
        if self.has_size {
            write!(out, ", size {}", self.size)?;
        }
        if let Some(style) = self.style {
            write!(out, ", style {style}")?;
        }
        (self.lengths.word()).map_or(Ok(()), |word| {
            write!(out, ", other lengths at their {word}")
        })
    }
}
