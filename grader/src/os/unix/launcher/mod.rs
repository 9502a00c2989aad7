//! What the launchers of both back ends share.
//!
//! Each worker starts programs through a launcher, a small process of its own. A program's peak
//! memory starts at the size of the process that started it, so the large, threaded grader never
//! starts a program itself. A launcher also outlives a killed grader, and cleans up after it.

mod connection;
mod server;
pub mod wire;

pub use connection::LauncherProcess;
pub use server::{Server, Stopwatch};
