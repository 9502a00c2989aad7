//! Builds a loose file or a Kattis program by its language's row in the table.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::{Context, Result};

use super::cache::{self, Shelf};
use super::recipe::{DEPENDENCIES, Recipe};
use super::{Builder, Built, Program, Role, compiler_limits, includes, sources};
use crate::fingerprint::Key;
use crate::plan::{MIB, Source};
use crate::run::{Execution, Job, Slot, Stop};
use crate::units::{show_size, show_time};

const COMPILER_MEMORY: u64 = 2048 * MIB;
const MESSAGE_LINES: usize = 40;

impl Builder<'_> {
    /// Calls `on_compile` only if there is no fresh build.
    pub fn build(
        &self,
        source: &Source,
        role: Role,
        slot: &mut Slot,
        on_compile: &dyn Fn(),
    ) -> Result<Built> {
        let scripted = super::scripts::language(source).filter(|_| role == Role::Helper);
        let Some(language) = scripted.or_else(|| self.language(source).cloned()) else {
            return Ok(Built::NoToolchain(format!(
                "{} is in no known language",
                source.path().display()
            )));
        };
        let toolchain = match self.toolchains.find(&language) {
            Ok(toolchain) => toolchain,
            Err(missing) => return Ok(Built::NoToolchain(missing)),
        };
        let mut flags: Vec<_> = includes::rooted(&language.flags, self.root);
        if self.sanitize && role == Role::Solution {
            flags.extend_from_slice(&language.sanitize_flags);
        }
        let recipe = Recipe {
            source,
            files: sources::read(source, Some(&language))?,
            language,
            toolchain,
            role,
            flags,
        };

        // A build that could read anything must not stand in for one that could not.
        let identity = Key::default()
            .add((
                source.path(),
                role,
                self.sanitize,
                self.sandbox.layers.landlock,
            ))
            .finish();
        let shelf = Shelf(self.workspace.folder().join("build").join(identity));
        let key = recipe.key(&recipe.files);
        let ready = |(folder, dependencies): (PathBuf, _)| {
            Some(Built::Ready(Arc::new(Program {
                dependencies,
                ..recipe.program(&folder)?
            })))
        };
        if let Some(built) = shelf.fresh(&key).and_then(ready) {
            return Ok(built);
        }

        on_compile();
        let began = SystemTime::now();
        let folder = slot.prepare(None)?.join("build");
        if let Some(complaint) = self.compile(&recipe, &folder, slot)? {
            return Ok(Built::Failed(complaint));
        }
        let mut dependencies =
            cache::parse_dependencies(&fs::read(folder.join(DEPENDENCIES)).unwrap_or_default());
        dependencies.retain(|path| path.is_absolute() && !path.starts_with(&folder));
        let is_unchanged = sources::read(source, Some(&recipe.language))
            .is_ok_and(|files| recipe.key(&files) == key);
        let folder = shelf
            .store(
                &folder,
                is_unchanged.then_some(&*key),
                dependencies.clone(),
                began,
            )
            .context("cannot keep a build")?;
        Ok(match ready((folder, dependencies)) {
            Some(built) => built,
            None if recipe.language.is_jvm() => {
                Built::Failed("no class has a `main` method".to_owned())
            }
            None => Built::Failed("the compiler made no program".to_owned()),
        })
    }

    /// Returns the compiler's complaint, if it has one.
    fn compile(&self, recipe: &Recipe, folder: &Path, slot: &mut Slot) -> Result<Option<String>> {
        fs::create_dir(folder)?;
        for file in recipe.files.iter().filter(|_| !recipe.compiles_in_place()) {
            let path = folder.join(&file.place);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            fs::write(&path, &file.content)?;
            fs::set_permissions(&path, fs::Permissions::from_mode(0o755))?;
        }
        let Some(compiler) = &recipe.toolchain.compiler else {
            return Ok(None);
        };
        let access = match recipe.role {
            Role::Solution => {
                let allowed =
                    includes::readable(recipe.source, &recipe.language, &recipe.flags, self.root);
                self.sandbox.access(
                    allowed
                        .into_iter()
                        .chain(recipe.toolchain.readable.iter().cloned()),
                )
            }
            Role::Helper => None,
        };
        let limits = compiler_limits(recipe.language.compile_time, COMPILER_MEMORY);
        let args = recipe
            .command(compiler, &recipe.language.compile, folder)
            .args();
        let env = includes::environment();
        let execution = slot.run(&Job {
            env: &env,
            access: access.as_ref(),
            ..Job::new(args, limits)
        })?;
        if execution.succeeded() {
            return Ok(None);
        }
        let words = compilers_words(&execution)?;
        let words = [folder, self.root].iter().fold(words, |words, prefix| {
            words.replace(&format!("{}/", prefix.display()), "")
        });
        let past = |limit: String| format!("the compiler ran past its {limit}");
        let cause = match execution.stopped {
            Some(Stop::Cpu | Stop::Wall) => past(format!(
                "limit of {}; `compile_time` under [languages.{}] raises it",
                show_time(limits.time),
                recipe.language.name
            )),
            Some(Stop::Memory) => past(format!("memory limit of {}", show_size(limits.memory))),
            Some(_) => past(format!("output limit of {}", show_size(limits.output))),
            None if access.is_some() && words.contains("Permission denied") => {
                "the sandbox lets a build read sources and system headers only; \
                 see `read` under [languages]"
                    .to_owned()
            }
            None if words.is_empty() => "the compiler failed without a message".to_owned(),
            None => String::new(),
        };
        Ok(Some(format!("{words}\n{cause}").trim().to_owned()))
    }
}

fn compilers_words(execution: &Execution) -> Result<String> {
    let mut stdout = crate::run::Log::default();
    stdout.push(&execution.stdout.head(16 << 10)?);
    Ok([&stdout, &execution.stderr]
        .map(|log| log.first_lines(MESSAGE_LINES))
        .join("\n")
        .trim()
        .to_owned())
}
