//! Published problems.

pub mod kattis;
mod kattis_programs;
mod library_checker;
mod packages;
mod passes;
pub mod polygon;
mod unread;
