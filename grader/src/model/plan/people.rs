//! Whose sources are judged, when they are several people's.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// Each person's name, by the real path of their folder.
#[derive(Clone, Debug, Default)]
pub struct People(pub BTreeMap<PathBuf, String>);

#[derive(Clone, Copy, PartialEq)]
pub struct Owner<'a> {
    pub name: &'a str,
    pub folder: &'a Path,
}

impl People {
    /// The person in whose folder the path lies.
    pub fn owner_of(&self, path: &Path) -> Option<Owner<'_>> {
        let (folder, name) = (path.ancestors()).find_map(|folder| self.0.get_key_value(folder))?;
        Some(Owner { name, folder })
    }
}

/// The rows and the columns of the standings. Saved results hold it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Class {
    pub tasks: Vec<String>,
    pub people: Vec<Entrant>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entrant {
    pub name: String,
    /// The tasks for which the person has a source, whether or not it is judged.
    pub handed_in: Vec<String>,
}
