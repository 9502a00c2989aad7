//! Text as people write it on the way in, and as they read it on the way out.

mod located;
mod paths;
mod printable;
mod read;
pub mod units;
mod words;

pub use located::LocatedLine;
pub use paths::{
    RealPath, as_typed, shell_line, shell_word, shell_words, slashed, typed, typed_in,
    without_folder,
};
pub use printable::{clipped, printable, printable_line};
pub use read::{decode_lossy, ensure_regular, read, read_lossy, read_lossy_up_to, read_stream};
pub use words::{a_few, count, is_close, suggest, thousands};
