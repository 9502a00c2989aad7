//! Runs the compiler, in the sandbox if the source is a solution's or a package's.

use std::ffi::OsString;
use std::mem;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};

use super::admission::Admission;
use super::go::{self, GoCache};
use super::includes::{self, Includes};
use super::precompiled::Precompiled;
use super::recipe::{DEPENDENCIES, Recipe};
use super::substitutes::Substitutes;
use super::toolchain::compiler_limits;
use super::{Builder, allocations, apple, cache, diagnostics, flags, python};
use crate::base::streams::Log;
use crate::base::terms::{Limits, MIB, Role};
use crate::base::text::units::{show_size, show_time};
use crate::base::text::{RealPath, without_folder};
use crate::model::language::Family;
use crate::os::{self, Access, Execution, Job, Refusal, Stop, Worker};

const COMPILER_MEMORY: u64 = 2048 * MIB;
const MESSAGE_LINES: usize = 40;
const DENIED: &str = ": Permission denied";
/// Each further try admits one more file that only a macro names.
const MOST_TRIES: usize = 32;

pub enum Compiled {
    Done {
        /// The files outside the build's folder that went into it.
        dependencies: Vec<PathBuf>,
        warnings: String,
    },
    /// Holds the compiler's words.
    Failed(String),
    /// As `Failed`, for a compiler that broke a limit.
    Stopped(String),
}

struct Compilation<'a> {
    builder: &'a Builder<'a>,
    recipe: &'a Recipe<'a>,
    compiler: &'a Path,
    folder: &'a Path,
    limits: Limits,
    /// Absent for a source that is compiled from a copy.
    includes: Option<Includes<'a>>,
    header: Option<Precompiled>,
    go_cache: Option<GoCache>,
    substitutes: Substitutes,
    reports_allocations: bool,
}

impl Builder<'_> {
    pub(super) fn compile(
        &self,
        recipe: &Recipe,
        folder: &Path,
        worker: &mut dyn Worker,
    ) -> Result<Compiled> {
        let Some(compiler) = &recipe.toolchain.compiler else {
            return Ok(Compiled::Done {
                dependencies: Vec::new(),
                warnings: String::new(),
            });
        };
        let follow = || {
            let admission = Admission::new(self, recipe);
            Includes::of(recipe.source.path(), &recipe.flags, admission)
        };
        let lacks_own_cache = recipe.is_confined() && !self.machine.layers.is_empty();
        // What builds share is made outside the sandbox.
        let may_share = recipe.toolchain.chosen_by.is_none();
        let mut compilation = Compilation {
            builder: self,
            recipe,
            compiler,
            folder,
            limits: compiler_limits(recipe.language.compile_time, COMPILER_MEMORY),
            includes: recipe.compiles_in_place().then(follow),
            header: may_share.then(|| self.precompiled(recipe)).flatten(),
            substitutes: Substitutes::new(&recipe.flags, recipe.kind),
            reports_allocations: recipe.reports_allocations,
            go_cache: match may_share && lacks_own_cache && recipe.language.is_built_in("go") {
                true => GoCache::for_build(recipe, worker)?,
                false => None,
            },
        };
        let mut execution = compilation.attempt(worker)?;
        for _ in 1..MOST_TRIES {
            if execution.succeeded() || !compilation.mend(&execution) {
                break;
            }
            execution = compilation.attempt(worker)?;
        }
        let program = folder.join(os::PROGRAM_NAME);
        if matches!(recipe.language.family(), Some(Family::C | Family::Rust)) && program.exists() {
            os::reserve_stack(&program).context("cannot set a program's stack size")?;
        }
        Ok(match execution.succeeded() {
            true => Compiled::Done {
                dependencies: compilation.dependencies(worker)?,
                warnings: compilation.words(&execution)?,
            },
            false if execution.stopped.is_some() => {
                Compiled::Stopped(compilation.complaint(&execution)?)
            }
            false => Compiled::Failed(compilation.complaint(&execution)?),
        })
    }
}

impl Compilation<'_> {
    fn attempt(&self, worker: &mut dyn Worker) -> Result<Execution> {
        let mut args = self.command()?;
        args.extend(self.header.iter().flat_map(|header| header.args.clone()));
        if self.reports_allocations {
            args.extend(allocations::arguments(&self.recipe.language, self.folder)?);
        }
        self.run(args, worker)
    }

    fn command(&self) -> Result<Vec<OsString>> {
        let (recipe, language) = (self.recipe, &self.recipe.language);
        let mut args = (recipe.command(self.compiler, &language.compile, self.folder)).args();
        self.substitutes.apply(&mut args);
        args.extend(apple::arguments(language, &recipe.flags, self.folder)?);
        Ok(args)
    }

    fn run(&self, mut args: Vec<OsString>, worker: &mut dyn Worker) -> Result<Execution> {
        let (recipe, access) = (self.recipe, self.access());
        let mut env = flags::environment(self.compiler, !recipe.source.is_alone());
        if recipe.package.is_some() || recipe.language.is_jvm() {
            env.retain(|&(name, _)| name != "PATH");
            env.extend(self.builder.tool_variables(recipe));
        }
        if recipe.language.needs_main_class() && !recipe.modules.copies.is_empty() {
            env.push(("CLASSPATH", self.folder.into()));
        }
        if recipe.language.is_built_in("pypy") {
            // PyPy would otherwise warn that it cannot read the size of the processor's cache.
            env.push(python::pypy_nursery());
        }
        if recipe.language.family() == Some(Family::C) {
            (args[1..].iter_mut()).for_each(|arg| *arg = os::ascii_argument(arg));
        }
        let is_go = recipe.is_confined() && recipe.language.is_built_in("go");
        if is_go {
            env.extend(go::environment(self.go_cache.as_ref()));
        }
        worker.run(&Job {
            env: &env,
            // Go words its errors from where it starts.
            directory: is_go.then_some(self.folder),
            access: access.as_ref(),
            ..Job::new(Role::Helper, args, self.limits)
        })
    }

    fn access(&self) -> Option<Arc<Access>> {
        let (sandbox, folder) = (&self.builder.sandbox, Some(self.folder.to_owned()));
        match self.recipe.package {
            Some(package) => {
                let paths = [self.readable(), self.builder.tools_for_package(self.recipe)];
                sandbox.package_access(package, paths.concat(), folder)
            }
            None if self.recipe.is_confined() => sandbox.access(self.readable(), folder),
            None => None,
        }
    }

    /// Removes the cause of a failure, if that was the grader's doing and not the source's.
    fn mend(&mut self, failure: &Execution) -> bool {
        let includes = self.includes.as_mut().zip(denied_file(failure));
        includes.is_some_and(|(includes, file)| includes.extend(file))
            || self.substitutes.step_back(failure)
            || (self
                .header
                .take_if(|header| header.may_have_caused(failure)))
            .is_some()
            || compilers_words(failure).is_ok_and(|words| allocations::may_have_caused(&words))
                && mem::take(&mut self.reports_allocations)
    }

    fn header_folder(&self) -> Option<&Path> {
        Some(self.header.as_ref()?.folder.path())
    }

    fn readable(&self) -> Vec<PathBuf> {
        let Self {
            builder, recipe, ..
        } = self;
        let (source, searched) = (recipe.source.path(), flags::searched_folders(&recipe.flags));
        let mut paths = os::BUILD_PATHS.map(PathBuf::from).to_vec();
        paths.push(os::OWN_MEMORY_MAP.into());
        paths.extend_from_slice(&recipe.toolchain.readable);
        // A package's flags open no more than a source could include, and libraries.
        let has_trusted_flags = recipe.toolchain.chosen_by.is_none();
        let linked = flags::linked_files(&recipe.flags).into_iter();
        paths.extend(linked.filter(|file| has_trusted_flags || flags::is_library(file)));
        paths.extend(
            self.includes
                .iter()
                .flat_map(|includes| includes.files.clone()),
        );
        paths.extend(self.header_folder().map(Path::to_owned));
        paths.extend(
            self.go_cache
                .iter()
                .map(|cache| cache.folder.path().to_owned()),
        );
        let (libraries, mut crowded): (Vec<_>, Vec<_>) = (searched.into_iter())
            .partition(|folder| has_trusted_flags && builder.may_open_whole(folder, source));
        paths.extend(libraries);
        // Imports cannot be followed in every language, so such a build may read the code around it.
        if recipe.compiles_in_place() && !recipe.lists_dependencies() {
            let above = [builder.root.join("solutions"), builder.root.to_owned()];
            crowded.extend(source.parent().map(Path::to_owned));
            crowded.extend(
                above
                    .into_iter()
                    .filter(|folder| source.starts_with(folder)),
            );
        } else if recipe.compiles_in_place() {
            crowded.clear();
        }
        for folder in &crowded {
            paths.extend(includes::sources_around(folder, &recipe.language));
        }
        paths.retain(|path| builder.trespass(recipe, path).is_none());
        paths
    }

    /// The compiler's Makefile rules. In a build, each C source's rule replaces the one before, so
    /// for several sources the compiler is asked again, to print the rules and do nothing else.
    fn rules(&self, worker: &mut dyn Worker) -> Result<Vec<u8>> {
        if self.recipe.has_several_c_sources() {
            let (mut words, mut args) = (self.command()?.into_iter(), Vec::new());
            while let Some(word) = words.next() {
                match word.to_str() {
                    Some("-MD" | "-MMD") => {}
                    Some("-MF" | "-o") => _ = words.next(),
                    _ => args.push(word),
                }
            }
            args.extend(["-M", "-w"].map(OsString::from));
            let listing = self.run(args, worker)?;
            if listing.succeeded() {
                return Ok(listing.stdout.content().head(usize::MAX)?);
            }
        }
        Ok(std::fs::read(self.folder.join(DEPENDENCIES)).unwrap_or_default())
    }

    fn dependencies(&self, worker: &mut dyn Worker) -> Result<Vec<PathBuf>> {
        let listed = self.rules(worker)?;
        let listed = cache::parse_dependencies(&listed).into_iter();
        let mut listed = Vec::from_iter(listed.map(os::long_path));
        let ours = Vec::from_iter(self.header_folder().into_iter().chain([self.folder]));
        listed.retain(|path| {
            path.is_absolute() && !ours.iter().any(|folder| path.starts_with(folder))
        });
        // A compiler lists nothing of a precompiled header, and some compilers list nothing at all.
        // On Windows, a name may be in an encoding that leaves us with no such file.
        let is_garbled = listed.iter().any(|path| !path.exists());
        if let Some(includes) = &self.includes
            && (includes.has_precompiled || is_garbled || !listed.contains(&includes.files[0]))
        {
            let unlisted = includes.files.iter().filter(|file| !listed.contains(file));
            listed.extend(Vec::from_iter(unlisted.cloned()));
        }
        Ok(listed)
    }

    /// What the compiler said, about the user's own files rather than their copies.
    fn words(&self, execution: &Execution) -> Result<String> {
        let mut words = compilers_words(execution)?;
        if let Some(folder) = self.header_folder().and_then(Path::to_str) {
            let lines = words.lines().filter(|line| !line.contains(folder));
            words = Vec::from_iter(lines).join("\n");
        }
        let words = diagnostics::plain(&words, |file| {
            let file = os::long_path(self.folder.join(file));
            let place = file.strip_prefix(self.folder).ok();
            let origin = place.and_then(|place| self.recipe.origin_of(place));
            self.builder.shown(origin.unwrap_or(&file))
        });
        let words = without_folder(&words, self.folder);
        let words = without_folder(&words, self.builder.root);
        let words = without_folder(
            &words,
            os::ascii_argument(self.builder.root.as_ref()).as_ref(),
        );
        Ok((words + &self.substitutes.remarks()).trim().to_owned())
    }

    fn complaint(&self, execution: &Execution) -> Result<String> {
        let (limits, name) = (self.limits, &self.recipe.language.name);
        let words = self.words(execution)?;
        let is_confined = self.recipe.is_confined() && self.builder.machine.confines;
        let is_telling =
            |refusal: &Refusal| !refusal.is_routine() && !matches!(refusal, Refusal::Call(_));
        let was_refused = execution.refusals.iter().any(is_telling);
        let past = |limit: String| format!("the compiler ran past its {limit}");
        let trespass =
            denied_file(execution).and_then(|file| self.builder.trespass(self.recipe, &file));
        let cause = match execution.stopped {
            Some(Stop::Cpu | Stop::Wall) => past(format!(
                "limit of {}; `compile_time` under [languages.{name}] raises it",
                show_time(limits.time),
            )),
            Some(Stop::Memory) => past(format!("memory limit of {}", show_size(limits.memory))),
            Some(_) => past(format!("output limit of {}", show_size(limits.output))),
            None if execution.is_of_package && (words.contains(DENIED) || was_refused) => {
                "the sandbox keeps a package's build from your files and the network, and \
                 only `--sandbox off` lifts that"
                    .to_owned()
            }
            None if is_confined && words.contains("Permission denied") => {
                let file = denied_file(execution).and_then(|file| file.real_path().ok());
                let file = file.map_or("a file".to_owned(), |file| self.builder.shown(&file));
                format!(
                    "the sandbox lets a build read code only, and refused {file}; \
                     `read` under [languages.{name}] allows it"
                )
            }
            None if words.is_empty() => "the compiler failed without a message".to_owned(),
            None => String::new(),
        };
        let cause = trespass.unwrap_or(cause);
        Ok(format!("{words}\n{cause}").trim().to_owned())
    }
}

/// The file that the compiler says it could not open. Compilers quote it in various ways.
fn denied_file(execution: &Execution) -> Option<PathBuf> {
    let line = execution.stderr.line_with(&[DENIED])?;
    let before = line
        .split_once(DENIED)?
        .0
        .trim_end_matches(['\'', '`', '"']);
    let endings = before.match_indices('/').map(|(start, _)| &before[start..]);
    endings.map(PathBuf::from).find(|path| path.exists())
}

fn compilers_words(execution: &Execution) -> Result<String> {
    let mut stdout = Log::default();
    stdout.push(&execution.stdout.content().head(16 << 10)?);
    Ok([&stdout, &execution.stderr]
        .map(|log| log.first_lines(MESSAGE_LINES))
        .join("\n")
        .trim()
        .to_owned())
}
