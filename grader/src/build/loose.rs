//! Builds a loose file or a Kattis program by its language's row in the table.

use std::sync::Arc;
use std::time::SystemTime;

use anyhow::{Context, Result};
use walkdir::WalkDir;

use super::cache::{self, BuildCache, BuildRecord};
use super::compile::Compiled;
use super::kind::BuildKind;
use super::program::Program;
use super::python::Modules;
use super::recipe::Recipe;
use super::sources::SourceFile;
use super::target::{Built, Target};
use super::{Builder, advice, allocations, flags, jvm, link, sources};
use crate::base::terms::Role;
use crate::model::plan::Source;
use crate::os::{self, Worker};
use crate::store::Snapshot;

impl Builder<'_> {
    /// Calls `on_compile` only if there is no fresh build.
    pub fn build(
        &self,
        target: &Target,
        worker: &mut dyn Worker,
        on_compile: &dyn Fn(),
    ) -> Result<Built> {
        if let Source::Answers(answers) = &target.source {
            return Ok(Built::Ready(Arc::new(super::answers::program(answers))));
        }
        let recipe = match self.recipe(target)? {
            Ok(recipe) => recipe,
            Err(missing) => return Ok(Built::NoToolchain(missing)),
        };
        if let Some(trespass) = self.first_trespass(&recipe, &[]) {
            return Ok(Built::Failed(trespass));
        }
        let cache = target.cache(self);
        let ready = |record: &BuildRecord, is_sure: bool| {
            Some(Built::Ready(Arc::new(Program {
                key: is_sure.then(|| record.key()),
                warnings: record.warnings.clone(),
                dependencies: record.dependencies.paths(self.workspace),
                ..self.confined(recipe.program(&cache.folder.join(&record.name))?, &recipe)
            })))
        };
        // A cache that was restored from an archive may have lost its files' modes.
        let is_intact = |BuildRecord { products, .. }: &BuildRecord| {
            products.is_current(self.workspace)
                && (products.paths(self.workspace).iter())
                    .all(|product| os::make_executable(product).is_ok())
        };
        let record = self.current_record(&cache, &recipe).filter(is_intact);
        if let Some(built) = record.and_then(|record| ready(&record, true)) {
            return Ok(built);
        }

        on_compile();
        let shown = self.shown(target.source.path());
        let emptiness = is_empty(&recipe).then(|| format!("{shown} is empty"));
        let language = Arc::clone(&recipe.language);
        let failed = |words: String| {
            let advised = || advice::added_to(words, target, &language);
            Built::Failed(emptiness.clone().unwrap_or_else(advised))
        };
        let (began, name) = (SystemTime::now(), format!("{:016x}", fastrand::u64(..)));
        let folder = cache.folder.join(&name);
        let key = recipe.key(self);
        (cache.create().and_then(|()| recipe.lay_out(&folder))).context("cannot start a build")?;
        let compiled = self.compile(&recipe, &folder, worker);
        let (mut dependencies, warnings) =
            match compiled.inspect_err(|_| _ = os::remove(&folder))? {
                Compiled::Done {
                    dependencies,
                    warnings,
                } => (dependencies, warnings),
                Compiled::Failed(complaint) => {
                    let proof = (self.prove_toolchain(recipe, &complaint, &folder, worker))
                        .and_then(|()| {
                            self.prove_flags_and_grader(target, &complaint, &folder, worker)
                        });
                    _ = os::remove(&folder);
                    return proof.map(|()| failed(complaint));
                }
                Compiled::Stopped(complaint) => {
                    _ = os::remove(&folder);
                    return Ok(failed(complaint));
                }
            };
        if let Some(trespass) = self.first_trespass(&recipe, &dependencies) {
            _ = os::remove(&folder);
            return Ok(Built::Failed(trespass));
        }
        dependencies.extend_from_slice(&recipe.modules.origins);
        let products = WalkDir::new(&folder).into_iter().flatten();
        let products = products.filter(|entry| entry.file_type().is_file());
        let products = Vec::from_iter(products.map(|entry| entry.into_path()));
        // Where seccomp has no listener, a package's build cannot set a file's mode.
        (products.iter()).try_for_each(|product| os::make_executable(product))?;
        let record = BuildRecord {
            recipe: key,
            dependencies: Snapshot::take(self.workspace, &dependencies),
            tools: cache.tools(&recipe.toolchain.programs),
            namesakes: self.namesakes(&recipe, &dependencies),
            products: Snapshot::take(self.workspace, &products),
            // An empty script is a legal program, so it is judged, and a failure shows this cause.
            warnings: (emptiness.as_ref())
                .map_or(warnings, |words| format!("{shown}:1:1: warning: {words}")),
            name,
        };
        let is_sure = matches!(self.recipe(target), Ok(Ok(again)) if again.key(self) == key)
            && !(dependencies.iter()).any(|path| cache::has_changed_since(began, path));
        if is_sure {
            cache.save(&record);
        }
        let lack = match recipe.language.needs_main_class() {
            true => link::NO_MAIN_CLASS,
            false => "the compiler made no program",
        };
        Ok(ready(&record, is_sure).unwrap_or_else(|| failed(lack.to_owned())))
    }

    pub(super) fn current_record(
        &self,
        cache: &BuildCache,
        recipe: &Recipe,
    ) -> Option<BuildRecord> {
        let record = cache.current(recipe.key(self))?;
        let dependencies = record.dependencies.paths(self.workspace);
        // The build may be from before the sources were known to be several people's.
        let is_own_work = self.first_trespass(recipe, &dependencies).is_none();
        (is_own_work && record.namesakes == self.namesakes(recipe, &dependencies)).then_some(record)
    }

    /// The inner error says what to install.
    pub(super) fn recipe<'s>(&'s self, target: &'s Target) -> Result<Result<Recipe<'s>, String>> {
        let (source, role) = (&target.source, target.role);
        let scripted = super::scripts::language(source).filter(|_| role == Role::Helper);
        let Some(language) = scripted.or_else(|| self.language(source).cloned()) else {
            let source = source.path().display();
            return Ok(Err(format!("{source} is in no known language")));
        };
        let toolchain = match self.toolchains.find(&language) {
            Ok(toolchain) => toolchain,
            Err(missing) => return Ok(Err(missing)),
        };
        let kind = target.kind;
        let flags = kind.flags(&language, [&language.flags[..], &target.flags].concat());
        let mut flags = flags::rooted(&flags, self.root);
        if source.is_alone() {
            flags = flags::as_on_a_judge(&flags);
        } else if language.is_cpp() {
            flags.extend(flags::for_atcoder_library(source.path()));
        }
        let files = sources::read(source, Some(&language))?;
        // A lone file may have been renamed after its public class.
        let is_own = |file: &&SourceFile| {
            matches!(source, Source::File(_))
                || Some(file.place.as_os_str()) == source.path().file_name()
        };
        let loose = files
            .iter()
            .find(is_own)
            .filter(|_| source.path().is_file() && !source.is_alone());
        let loose = loose.map(|file| (source.path(), file));
        let modules = match &toolchain.site {
            Some(site) if role == Role::Solution => {
                self.python_modules(loose, site, &toolchain.granted)
            }
            Some(site) => (self.python_modules(loose, site, &toolchain.granted)).left_in_place(),
            None => (loose.filter(|_| language.needs_main_class()))
                .map_or_else(Modules::default, |(path, file)| {
                    jvm::own_classes(path, file)
                }),
        };
        let mut recipe = Recipe {
            source,
            files,
            start: None,
            // A debugger would step into it.
            reports_allocations: role == Role::Solution
                && kind != BuildKind::Debug
                && !self.machine.can_trace
                && allocations::can_be_reported(&language),
            language,
            toolchain,
            role,
            package: self.package_of(target),
            kind,
            flags,
            modules,
            unlisted_files: Vec::new(),
        };
        recipe.link(&target.link)?;
        recipe.start_as_package();
        let is_free = |copy: &SourceFile| recipe.files.iter().all(|file| file.place != copy.place);
        recipe.modules.copies.retain(is_free);
        recipe.avoid_module_names();
        recipe.unlisted_files = [recipe.find_unlisted_files(), target.link.clone()].concat();
        Ok(Ok(recipe))
    }
}

/// Whether the source holds nothing, as when an editor has not saved it yet.
fn is_empty(recipe: &Recipe) -> bool {
    let is_blank = |file: &SourceFile| {
        let text = String::from_utf8_lossy(&file.content);
        text.trim_start_matches('\u{feff}').trim().is_empty()
    };
    !recipe.files.is_empty() && recipe.files.iter().all(is_blank)
}
