//! Finds a header where the compiler would, and tells the user's own from those that a judge has.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::target::Target;
use super::{Builder, flags};
use crate::os;

pub struct HeaderSearch {
    /// The folders in the order that they are searched.
    folders: Vec<PathBuf>,
    /// How many of the first folders are searched only for names in quotes.
    for_quotes: usize,
    /// The folders that the compiler searches unasked.
    system: Vec<PathBuf>,
    /// The task's grader and its headers, which the judge has too.
    linked: Vec<PathBuf>,
    /// The headers that the flags put before the source.
    pub forced: Vec<String>,
}

impl Builder<'_> {
    /// Asks the compiler of a C or C++ source.
    pub fn header_search(&self, target: &Target) -> Result<HeaderSearch> {
        let recipe = self.recipe(target)?.map_err(anyhow::Error::msg)?;
        let language = &recipe.language;
        let is_c =
            language.extensions.iter().any(|extension| extension == "c") && !language.is_cpp();
        let (tool, kind) = (&recipe.toolchain.tool, if is_c { "c" } else { "c++" });
        let mut flags = recipe.flags.clone();
        // The compiler is asked outside the sandbox.
        if let Some(package) = &recipe.toolchain.chosen_by {
            ensure!(
                package.row_that_starts(&language.tool).is_some(),
                "`{}` is named only by a judge.toml inside a package, so it may not run outside the \
                 sandbox; if that file is yours, move its `tool` to your own settings",
                language.tool
            );
            let folders = flags::searched_folders(&flags).into_iter();
            flags = (folders.map(|folder| format!("-I{}", folder.display()))).collect();
        }
        let ask = |flags: &[String], knows_paths: bool| {
            let mut command = Command::new(tool);
            (command.env_clear())
                .envs(os::basic_environment(&std::env::temp_dir()))
                .envs(flags::environment(tool, knows_paths))
                // The standard has no bearing on the search, and an old compiler may not know it.
                .args(
                    flags
                        .iter()
                        .filter(|flag| !flag.starts_with("-std="))
                        .map(|flag| os::ascii_argument(flag.as_ref())),
                )
                .args(["-E", "-v", "-x", kind, "-"]);
            let output = super::question::ask(&mut command)
                .with_context(|| format!("cannot run {}", tool.display()))?;
            let said = String::from_utf8_lossy(&output.stderr);
            let lists = folders_after("#include \"...\"", &said)
                .zip(folders_after("#include <...>", &said));
            lists.with_context(|| {
                let last = said.lines().last().unwrap_or_default();
                format!(
                    "{} does not say where it looks for headers: {last}",
                    tool.display()
                )
            })
        };
        let (quoted, angled) = ask(&flags, true)?;
        let forced = flags::forced_headers(&recipe.flags).into_iter();
        Ok(HeaderSearch {
            for_quotes: quoted.len(),
            folders: [quoted, angled].concat(),
            system: ask(&flags::without_paths(&flags), false)?.1,
            linked: target.link.clone(),
            forced: forced.map(str::to_owned).collect(),
        })
    }
}

fn folders_after(heading: &str, said: &str) -> Option<Vec<PathBuf>> {
    let lines = said.split_once(heading)?.1.lines().skip(1);
    let folders = lines.map_while(|line| line.strip_prefix(' '));
    Some(folders.map(|folder| os::long_path(folder.into())).collect())
}

impl HeaderSearch {
    /// `None` for a header that is missing or is the system's. `includer` is for a name in quotes.
    pub fn find(&self, name: &str, includer: Option<&Path>) -> Option<PathBuf> {
        let beside = includer.and_then(Path::parent);
        let skipped = includer.map_or(self.for_quotes, |_| 0);
        let folders = self.folders[skipped..].iter().map(PathBuf::as_path);
        self.first_own(name, beside.into_iter().chain(folders))
    }

    /// For `#include_next`.
    pub fn find_next(&self, name: &str, includer: &Path) -> Option<PathBuf> {
        let current = (self.folders.iter()).position(|folder| folder.join(name) == includer);
        let folders = &self.folders[current.map_or(0, |place| place + 1)..];
        self.first_own(name, folders.iter().map(PathBuf::as_path))
    }

    fn first_own<'a>(
        &self,
        name: &str,
        mut folders: impl Iterator<Item = &'a Path>,
    ) -> Option<PathBuf> {
        let path =
            folders.find_map(|folder| Some(folder.join(name)).filter(|path| path.is_file()))?;
        let is_atcoders = |below: &Path| below.starts_with("atcoder");
        let mut below_system = self
            .system
            .iter()
            .flat_map(|folder| path.strip_prefix(folder));
        let is_systems = below_system.clone().next().is_some() && !below_system.any(is_atcoders);
        let is_linked = (self.linked.iter()).any(|linked| linked.file_name() == path.file_name());
        // People without GCC keep a copy of `bits/stdc++.h`, which every judge has.
        (!is_systems && !is_linked && name != "bits/stdc++.h").then_some(path)
    }
}
