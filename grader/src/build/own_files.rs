//! The files of a program that are its author's, as against its compiler's and the system's.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Builder;
use super::program::Program;
use super::target::Target;
use crate::base::text::RealPath;
use crate::model::plan::Source;
use crate::os;

pub struct OwnFile {
    /// The real path of what was compiled or is run, which may be a copy.
    pub built: PathBuf,
    /// The file that a person edits.
    pub original: PathBuf,
}

impl Builder<'_> {
    pub fn own_files(&self, target: &Target, program: &Program) -> Result<Vec<OwnFile>> {
        let (source, mut files) = (target.source.path(), Vec::new());
        let mut add = |built: &Path, original: &Path| {
            files.extend(built.real_path().map(|built| OwnFile {
                built,
                original: original.to_owned(),
            }))
        };
        add(source, source);
        let toolchain = self.toolchains.find(&program.language).ok();
        let installed = (toolchain.iter())
            .flat_map(|toolchain| {
                toolchain
                    .readable
                    .iter()
                    .filter(|path| !toolchain.granted.contains(path))
            })
            .filter(|folder| !source.starts_with(folder));
        let is_installed = |file: &Path| installed.clone().any(|folder| file.starts_with(folder));
        let listed = program.dependencies.iter().flat_map(RealPath::real_path);
        let listed =
            Vec::from_iter(listed.filter(|file| !os::is_system_path(file) && !is_installed(file)));
        listed.iter().for_each(|file| add(file, file));

        let folder = match program.language.is_native() {
            true => program.readable[0].parent().unwrap_or(source),
            false => &program.readable[0],
        };
        if let Source::Bundle(bundle) = &target.source {
            (bundle.files.iter()).for_each(|(place, file)| add(&folder.join(place), file));
        } else if let (Source::File(_), Ok(recipe)) = (&target.source, self.recipe(target)?) {
            add(&folder.join(&recipe.files[0].place), source);
            for place in recipe.modules.copies.iter().map(|copy| &copy.place) {
                if let Some(file) = listed.iter().find(|file| file.ends_with(place)) {
                    add(&folder.join(place), file);
                }
            }
        }
        Ok(files)
    }
}
