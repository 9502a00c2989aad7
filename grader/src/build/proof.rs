//! Tells a source that does not compile from a toolchain that does not work.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::Builder;
use super::compile::Compiled;
use super::python::Modules;
use super::recipe::Recipe;
use super::sources::SourceFile;
use crate::model::plan::{Bundle, Source};
use crate::os::Worker;

impl Builder<'_> {
    /// Takes the recipe of a build that failed in `folder`. It is an error if the toolchain cannot
    /// build the language's `echo` either, since the source is then not to blame.
    pub(super) fn prove_toolchain(
        &self,
        recipe: Recipe,
        complaint: &str,
        folder: &Path,
        worker: &mut dyn Worker,
    ) -> Result<()> {
        let language = recipe.language.clone();
        // A compiler that points at a line of the source has started.
        let name = recipe.source.path().file_name().unwrap_or_default();
        let points_at = |sign| complaint.contains(&format!("{}{sign}", name.display()));
        if language.echo.is_empty() || points_at(':') || points_at('(') {
            return Ok(());
        }
        let source = Source::Bundle(Bundle::default());
        let echo = SourceFile {
            place: PathBuf::from("Echo").with_extension(&language.extensions[0]),
            content: language.echo.clone().into_bytes(),
        };
        let mut recipe = Recipe {
            source: &source,
            files: vec![echo],
            start: None,
            modules: Modules::default(),
            ..recipe
        };
        recipe.lay_out(folder)?;
        // The tool may need the flags, or the flags may be what is wrong.
        let mut words = String::new();
        for flags in [recipe.flags.clone(), Vec::new()] {
            recipe.flags = flags;
            match self.compile(&recipe, folder, worker)? {
                Compiled::Failed(complaint) => words = complaint,
                Compiled::Done { .. } | Compiled::Stopped(_) => return Ok(()),
            }
        }
        let (name, tool) = (&language.name, &language.tool);
        let advice = match recipe.is_confined() && self.machine.confines {
            true => format!(
                "\nthe sandbox hides your files and variables from it; if it is a wrapper that \
                 works in your shell, set `tool` under [languages.{name}] to the real program"
            ),
            false => String::new(),
        };
        bail!("{name} needs `{tool}`, which cannot build even a trivial program:\n{words}{advice}")
    }
}
