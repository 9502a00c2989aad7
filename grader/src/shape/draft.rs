//! The values that an input should have, as far as its shape allows.
//!
//! Shrinking, mutating and mending a total all make a draft, and need not keep to the shape. The
//! generator then writes the legal input that is nearest to the draft.

use super::expr::{Id, Span};
use super::syntax::Edge;

#[derive(Clone)]
pub struct Draft {
    /// By variable.
    pub runs: Vec<Vec<Run>>,
}

/// The values of one list, or of one column of a block.
#[derive(Clone, Default)]
pub struct Run {
    /// Tells this list, or this pass over a block, from any other.
    serial: usize,
    pub values: Vec<i128>,
    /// The bounds of each value, where a total may have to change the values.
    pub spans: Vec<Span>,
    /// A graph's run has its number of vertices as its one value.
    pub edges: Vec<Edge>,
}

/// How far a variable's runs went at some moment.
pub struct Mark {
    runs: usize,
    values: usize,
}

impl Draft {
    pub fn new(variables: usize) -> Self {
        Self {
            runs: vec![Vec::new(); variables],
        }
    }

    /// The variable's last run, which is a new one unless it has this serial.
    pub fn run(&mut self, id: Id, serial: usize) -> &mut Run {
        let runs = &mut self.runs[id];
        if runs.last().is_none_or(|last| last.serial != serial) {
            runs.push(Run {
                serial,
                ..Run::default()
            });
        }
        let last = runs.len() - 1;
        &mut runs[last]
    }

    /// The run that corresponds to the one that `written` is at, and how many of its values are
    /// written. A draft that is too short starts again.
    pub fn following(&self, written: &Draft, id: Id, serial: usize) -> Option<(&Run, usize)> {
        let done = &written.runs[id];
        let (index, used) = match done.last().filter(|last| last.serial == serial) {
            Some(last) => (done.len() - 1, last.values.len()),
            None => (done.len(), 0),
        };
        Some((
            &self.runs[id][index.checked_rem(self.runs[id].len())?],
            used,
        ))
    }

    /// How often the variable's runs have started again, by the time that `written` gets a new one.
    pub fn copy_at(&self, written: &Draft, id: Id) -> usize {
        written.runs[id].len() / self.runs[id].len().max(1)
    }

    pub fn marks(&self) -> Vec<Mark> {
        let mark = |runs: &Vec<Run>| Mark {
            runs: runs.len(),
            values: runs.last().map_or(0, |last| last.values.len()),
        };
        self.runs.iter().map(mark).collect()
    }

    pub fn go_back(&mut self, marks: &[Mark]) {
        for (runs, mark) in self.runs.iter_mut().zip(marks) {
            runs.truncate(mark.runs);
            if let Some(last) = runs.last_mut() {
                last.values.truncate(mark.values);
                last.spans.truncate(mark.values);
            }
        }
    }
}
