//! The bytes that programs read and write, held in bounded memory.

mod captured;
mod content;
mod log;
mod plain;

pub use captured::Captured;
pub use content::Content;
pub use log::Log;
pub use plain::{Newlines, text as plain_text};
