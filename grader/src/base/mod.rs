//! What every stage shares, and what knows nothing of the others.

pub mod streams;
pub mod terms;
pub mod text;
