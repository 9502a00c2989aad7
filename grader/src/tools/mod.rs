//! The clients of the engine. Each is the work of one command or flag.

pub mod baseline;
pub mod bundle;
pub mod compare;
pub mod explain;
pub mod growth;
pub mod inputs;
pub mod prepare;
pub mod scaffold;
pub mod stress;
pub mod test_maker;
mod trial;
pub mod watch;
