//! Tells a source that does not compile from a toolchain, flags or a linked grader that do not work.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::Builder;
use super::compile::Compiled;
use super::kind::BuildKind;
use super::python::Modules;
use super::recipe::Recipe;
use super::sources::SourceFile;
use super::target::Target;
use crate::base::terms::Role;
use crate::model::plan::{Bundle, Source};
use crate::os::Worker;

/// A grader that lacks something fails with any program but a right solution.
const LACKS: [&str; 5] = [
    "undefined reference",
    "undefined symbol",
    "Undefined symbol",
    "cannot find symbol",
    "does not exist",
];

impl Builder<'_> {
    /// Takes a solution whose build failed in `folder`. It is an error if the language's `echo`, with
    /// the same flags and linked files, fails in the very same words.
    pub(super) fn prove_flags_and_grader(
        &self,
        target: &Target,
        complaint: &str,
        folder: &Path,
        worker: &mut dyn Worker,
    ) -> Result<()> {
        // Those who ask for another kind of build cope with a compiler that lacks its flags.
        let plain = Target {
            kind: BuildKind::Plain,
            ..target.clone()
        };
        let Ok(mut recipe) = self.recipe(&plain)? else {
            return Ok(());
        };
        if target.role != Role::Solution
            || recipe.language.echo.is_empty()
            || target.link.is_empty() && points_at(target.source.path(), complaint)
        {
            return Ok(());
        }
        let linked = match target.source {
            Source::File(_) => recipe.files.split_off(1),
            _ => Vec::new(),
        };
        let source = Source::Bundle(Bundle::default());
        let recipe = with_echo(recipe, &source, linked);
        recipe.lay_out(folder)?;
        if let Compiled::Failed(words) = self.compile(&recipe, folder, worker)?
            && complaint.contains(&words)
            && !LACKS.iter().any(|sign| words.contains(sign))
        {
            let (name, linked) = (&recipe.language.name, !target.link.is_empty());
            let cause = if linked {
                "flags and linked files"
            } else {
                "flags"
            };
            bail!("with these {cause}, {name} cannot build even a trivial program:\n{words}");
        }
        Ok(())
    }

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
        if language.echo.is_empty() || points_at(recipe.source.path(), complaint) {
            return Ok(());
        }
        let source = Source::Bundle(Bundle::default());
        let mut recipe = with_echo(recipe, &source, Vec::new());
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

/// A compiler that points at a line of the source has started.
fn points_at(source: &Path, complaint: &str) -> bool {
    let name = source.file_name().unwrap_or_default().display();
    [':', '(']
        .iter()
        .any(|sign| complaint.contains(&format!("{name}{sign}")))
}

/// The recipe with the language's `echo` in place of its source, and with the `linked` files.
fn with_echo<'a>(recipe: Recipe<'a>, source: &'a Source, linked: Vec<SourceFile>) -> Recipe<'a> {
    let echo = SourceFile {
        place: PathBuf::from("Echo").with_extension(&recipe.language.extensions[0]),
        content: recipe.language.echo.clone().into_bytes(),
    };
    Recipe {
        source,
        files: [vec![echo], linked].concat(),
        start: None,
        modules: Modules::default(),
        ..recipe
    }
}
