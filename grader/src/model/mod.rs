//! The data that the stages hand to each other: a plan goes into the engine, and results come out.

pub mod language;
pub mod plan;
pub mod results;
