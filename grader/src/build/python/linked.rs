//! A grader in Python imports the solution by the task's name, whatever its file is called.

use std::path::PathBuf;

use super::imports::imports;
use super::{Site, module_in};
use crate::build::recipe::Recipe;
use crate::build::sources::SourceFile;

impl Recipe<'_> {
    /// Gives the solution the name that a linked file imports and nothing else answers to, and
    /// returns that file. If there is none, the linked files are the solution's library.
    pub(in crate::build) fn name_for_importer(
        &mut self,
        linked: &[SourceFile],
        site: &Site,
    ) -> Option<PathBuf> {
        let [solution] = &mut self.files[..] else {
            return None;
        };
        let is_linked = |name: &str| linked.iter().any(|own| has_name(own, name));
        let mut wanted = Vec::new();
        for file in linked {
            let imports = imports(&String::from_utf8_lossy(&file.content)).into_iter();
            let names = imports.filter_map(|own| own.parts.into_iter().next());
            wanted.extend(
                names
                    .filter(|name| !is_linked(name))
                    .map(|name| (name, file)),
            );
        }
        let is_missing = |name: &str| {
            !site.has_compiled(name)
                && (site.installed.iter())
                    .all(|own| module_in(own, name).is_none() && !own.join(name).is_dir())
        };
        // An import that is only tried, such as that of a faster library, tends to come first.
        let missing = || wanted.iter().filter(|(name, _)| is_missing(name));
        let is_own = |(name, _): &&(String, _)| has_name(solution, name);
        let (name, importer) = (missing().find(is_own))
            .or_else(|| missing().next_back())
            .or_else(|| wanted.iter().find(is_own))?;
        solution.place = format!("{name}.py").into();
        Some(importer.place.clone())
    }
}

fn has_name(file: &SourceFile, name: &str) -> bool {
    file.place.file_stem().is_some_and(|own| own == name)
}
