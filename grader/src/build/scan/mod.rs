//! One lexical scanner for each language, and what it tells of the files that a source names.
//!
//! Nothing is built or run. So a scan takes every branch of a condition, and misses a file that
//! only a macro names.

pub mod c;
pub mod python;
pub mod rust;
