//! Formats results. Everything here renders from a `Report` or its parts.

pub mod figures;
