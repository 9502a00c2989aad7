//! The commands that are clients of the engine.

mod answers;
mod bundle_c;
mod bundle_rust;
mod compare;
mod exec;
mod explain;
mod growth;
mod hard_inputs;
mod honest_passes;
mod only_new;
mod planted_faults;
mod scaffold;
mod scores;
mod shapes;
mod statements;
mod stress;
mod techniques;
mod validation;
mod watch;
