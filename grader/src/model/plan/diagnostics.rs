//! What the readers and the planner have to tell the user.

use std::collections::HashSet;
use std::path::PathBuf;

use crate::base::text::{a_few, printable_line, typed};

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub message: String,
    /// The task that cannot be judged, when this is an error. Any other diagnostic is a note.
    pub broken_task: Option<String>,
    /// All the files that are passed over. The message names only the first few.
    pub files: Vec<PathBuf>,
}

/// In the order in which they arose, and each only once.
#[derive(Clone, Debug, Default)]
pub struct Diagnostics {
    all: Vec<Diagnostic>,
    said: HashSet<String>,
}

impl Diagnostics {
    pub fn note(&mut self, message: impl Into<String>) {
        self.add(Diagnostic {
            message: message.into(),
            broken_task: None,
            files: Vec::new(),
        });
    }

    /// Mentions the files that are not judged, if there are any. `words` is given a list of them.
    pub fn pass_over(&mut self, files: Vec<PathBuf>, words: impl FnOnce(&str) -> String) {
        if !files.is_empty() {
            let listed = a_few(files.iter().map(|file| printable_line(typed(file))));
            self.add(Diagnostic {
                message: words(&listed),
                broken_task: None,
                files,
            });
        }
    }

    /// Records why a task is left out of the plan. The other tasks are judged, and the run fails.
    pub fn fail(&mut self, task: &str, error: &anyhow::Error) {
        self.all.push(Diagnostic {
            message: format!("{error:#}"),
            broken_task: Some(task.to_owned()),
            files: Vec::new(),
        });
    }

    pub fn append(&mut self, others: Self) {
        for diagnostic in others.all {
            match diagnostic.broken_task {
                Some(_) => self.all.push(diagnostic),
                None => self.add(diagnostic),
            }
        }
    }

    pub fn reworded(mut self, reword: impl Fn(&str) -> String) -> Self {
        for diagnostic in &mut self.all {
            diagnostic.message = reword(&diagnostic.message);
        }
        self
    }

    pub fn all(&self) -> &[Diagnostic] {
        &self.all
    }

    pub fn notes(&self) -> impl Iterator<Item = &str> {
        let notes = (self.all.iter()).filter(|diagnostic| diagnostic.broken_task.is_none());
        notes.map(|note| &*note.message)
    }

    pub fn errors(&self) -> impl Iterator<Item = TaskError> {
        self.all.iter().filter_map(|diagnostic| {
            Some(TaskError {
                task: diagnostic.broken_task.clone()?,
                message: diagnostic.message.clone(),
            })
        })
    }

    fn add(&mut self, note: Diagnostic) {
        if self.said.insert(note.message.clone()) {
            self.all.push(note);
        }
    }
}

impl Extend<String> for Diagnostics {
    fn extend<I: IntoIterator<Item = String>>(&mut self, notes: I) {
        notes.into_iter().for_each(|note| self.note(note));
    }
}

/// Why a task could not be judged at all. Saved results hold it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct TaskError {
    pub task: String,
    pub message: String,
}
