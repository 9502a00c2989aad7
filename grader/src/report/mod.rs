//! Formats results. Everything here renders from a `Report` or its parts.

pub mod csv;
pub mod figures;
pub mod github;
pub mod html;
pub mod json;
pub mod junit;
pub mod markdown;
mod markup;
pub mod terminal;
