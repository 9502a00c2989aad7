//! Builds a loose file or a Kattis program by its language's row in the table.

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::{Context, Result};

use super::cache::{self, Key, Shelf};
use super::program::{Command, Program, fixed_environment};
use super::sources::{self, SourceFile};
use super::toolchain::Toolchain;
use super::{Builder, Built, Role, compiler_limits, includes, jvm};
use crate::config::Language;
use crate::plan::{MIB, Source};
use crate::run::{Execution, Job, Slot, Stop};
use crate::units::{show_size, show_time};

const COMPILER_MEMORY: u64 = 2048 * MIB;
const BINARY: &str = "program.bin";
const DEPENDENCIES: &str = "program.d";
const MESSAGE_LINES: usize = 40;

/// Everything that decides one build.
struct Recipe<'a> {
    source: &'a Source,
    files: Vec<SourceFile>,
    language: Arc<Language>,
    toolchain: Arc<Toolchain>,
    role: Role,
    flags: Vec<String>,
}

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
        if let Some(program) = shelf.fresh(&key).and_then(|folder| recipe.program(&folder)) {
            return Ok(Built::Ready(Arc::new(program)));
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
            .store(&folder, is_unchanged.then_some(&*key), dependencies, began)
            .context("cannot keep a build")?;
        Ok(match recipe.program(&folder) {
            Some(program) => Built::Ready(Arc::new(program)),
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
        let cause = match execution.stopped {
            Some(Stop::Cpu | Stop::Wall) => format!("the compiler ran past its limit of {}", show_time(limits.time)),
            Some(Stop::Memory) => format!("the compiler ran past its memory limit of {}", show_size(limits.memory)),
            Some(_) => format!("the compiler ran past its output limit of {}", show_size(limits.output)),
            None if access.is_some() && words.contains("Permission denied") => {
                "the sandbox lets a build read sources and system headers only; see `read` under [languages]".to_owned()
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

impl Recipe<'_> {
    /// Such a source may include its neighbours. The others are copied and run from the copy.
    fn compiles_in_place(&self) -> bool {
        self.language.is_native() && matches!(self.source, Source::File(_))
    }

    fn key(&self, files: &[SourceFile]) -> String {
        let compiler = self
            .toolchain
            .compiler
            .as_deref()
            .map(|path| (path, cache::stamp(path)));
        let mut key = Key::default();
        key.add((
            env!("CARGO_PKG_VERSION"),
            &self.language.compile,
            &self.flags,
            compiler,
            includes::search_paths(),
        ));
        key.add((self.entry(), self.compiles_in_place(), &self.language.read));
        files
            .iter()
            .for_each(|file| _ = key.add((&file.place, &file.content)));
        key.finish()
    }

    /// The files in the language itself, as against headers and data.
    fn own_files(&self) -> impl Iterator<Item = &Path> {
        let is_own = |place: &&Path| {
            let extension = place
                .extension()
                .and_then(|extension| extension.to_str())
                .unwrap_or_default();
            self.files.len() == 1
                || self
                    .language
                    .extensions
                    .iter()
                    .any(|own| own.eq_ignore_ascii_case(extension))
        };
        self.files
            .iter()
            .map(|file| file.place.as_path())
            .filter(is_own)
    }

    fn entry(&self) -> PathBuf {
        if let Source::Bundle(crate::plan::Bundle {
            entry: Some(entry), ..
        }) = self.source
        {
            return entry.into();
        }
        let is_main = |place: &&Path| {
            place
                .file_stem()
                .is_some_and(|stem| stem.eq_ignore_ascii_case("main") || stem == "__main__")
        };
        let origin = self.source.path().file_name();
        let entry = self
            .own_files()
            .find(is_main)
            .or_else(|| self.own_files().find(|place| place.file_name() == origin));
        entry
            .or_else(|| self.own_files().next())
            .unwrap_or(Path::new(""))
            .to_owned()
    }

    fn command(&self, executable: &Path, template: &[String], folder: &Path) -> Command {
        let one = |path: PathBuf| vec![OsString::from(path)];
        // A trusted script runs where it is, so that it can import its neighbours.
        let runs_in_place = self.role == Role::Helper
            && matches!(self.source, Source::File(_))
            && !self.language.is_jvm();
        let (sources, entry) = if self.compiles_in_place() || runs_in_place {
            (
                one(self.source.path().to_owned()),
                self.source.path().to_owned(),
            )
        } else {
            (
                self.own_files()
                    .map(|place| folder.join(place).into())
                    .collect(),
                folder.join(self.entry()),
            )
        };
        let values = vec![
            ("tool", one(self.toolchain.tool.clone())),
            ("flags", self.flags.iter().map(OsString::from).collect()),
            ("source", sources),
            ("entry", one(entry)),
            ("dir", one(folder.to_owned())),
            ("binary", one(folder.join(BINARY))),
            ("deps", one(folder.join(DEPENDENCIES))),
        ];
        Command {
            executable: executable.to_owned(),
            template: template[1..].to_vec(),
            values,
        }
    }

    fn program(&self, folder: &Path) -> Option<Program> {
        let is_data = |place: &&PathBuf| {
            let is_header = place.extension().is_some_and(|extension| {
                includes::HEADERS.iter().any(|header| extension == *header)
            });
            !is_header && self.own_files().all(|own| own != *place)
        };
        let places = self.files.iter().map(|file| &file.place).filter(is_data);
        let data_files = places
            .map(|place| (place.clone(), folder.join(place)))
            .collect();
        let Some(runtime) = &self.toolchain.runtime else {
            let binary = Some(folder.join(BINARY)).filter(|binary| binary.is_file())?;
            let run = self.command(&binary, &self.language.run, folder);
            let mut program = Program {
                run,
                data_files,
                ..Program::executable(binary, &self.language)
            };
            // A compiler outside /usr keeps its own C++ library beside it.
            program.readable.extend(
                self.toolchain
                    .readable
                    .iter()
                    .filter(|path| path.ends_with("lib"))
                    .cloned(),
            );
            program
                .readable
                .extend(self.toolchain.granted.iter().cloned());
            return Some(program);
        };
        let mut run = self.command(runtime, &self.language.run, folder);
        if self.language.is_jvm() {
            let entry = self.entry();
            let class = jvm::main_class(folder, entry.to_str()?.trim_end_matches(".java"))?;
            run.values.push(("class", vec![class.into()]));
        }
        Some(Program {
            language: Arc::clone(&self.language),
            env: fixed_environment(),
            readable: [folder.to_owned()]
                .into_iter()
                .chain(self.toolchain.readable.iter().cloned())
                .collect(),
            static_data: 0,
            data_files,
            run,
        })
    }
}
