//! Ways to make an input smaller, knowing only that it is lines of tokens.
//!
//! The edits are guesses, and many give an invalid input. The task's validator sorts those out.

mod cut;
mod input;
mod lists;
mod numbers;
#[cfg(test)]
mod tests;

pub use input::{Input, TokenPosition};
pub use lists::List;
pub use numbers::lower_values;
