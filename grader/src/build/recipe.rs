//! What goes into the build of a loose file or a Kattis program, and the commands that follow from it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::kind::{BuildKind, NOT_ONLINE_JUDGE};
use super::program::{CommandTemplate, DataFile, Program};
use super::python::{self, Modules};
use super::sources::SourceFile;
use super::toolchain::Toolchain;
use super::{Builder, flags, includes, javascript, jvm};
use crate::base::terms::Role;
use crate::model::language::{Family, Language, is_header};
use crate::model::plan::{Bundle, Source};
use crate::os::{self, PROGRAM_NAME};
use crate::store::Key;

pub const DEPENDENCIES: &str = "program.d";

/// Everything that decides one build.
pub struct Recipe<'a> {
    pub source: &'a Source,
    pub files: Vec<SourceFile>,
    /// The file to start from, if linking or packaging has settled that.
    pub start: Option<PathBuf>,
    pub language: Arc<Language>,
    pub toolchain: Arc<Toolchain>,
    pub role: Role,
    /// The folder of the package that a helper came with, if the helper is confined for that.
    pub package: Option<&'a Path>,
    pub kind: BuildKind,
    pub flags: Vec<String>,
    pub reports_allocations: bool,
    pub modules: Modules,
    /// Files that may well go into the program, though no compiler will list them.
    pub unlisted_files: Vec<PathBuf>,
}

impl Recipe<'_> {
    /// A source that is compiled in place may include its neighbours. Other sources are copied and
    /// run from the copy.
    pub fn compiles_in_place(&self) -> bool {
        // These compilers list no dependencies, so in place a solution would depend on all its
        // neighbours.
        let stands_alone = ["go", "pascal"]
            .iter()
            .any(|name| self.language.is_built_in(name));
        self.language.is_native() && matches!(self.source, Source::File(_)) && !stands_alone
    }

    /// Only the user's own helpers are built with the user's rights.
    pub fn is_confined(&self) -> bool {
        self.role == Role::Solution || self.package.is_some()
    }

    /// A helper's script runs where it is, so that it can import its neighbours.
    pub fn runs_in_place(&self) -> bool {
        self.role == Role::Helper
            && matches!(self.source, Source::File(_))
            && !self.language.is_jvm()
    }

    pub fn lists_dependencies(&self) -> bool {
        (self.language.compile.iter()).any(|word| word.contains("{deps}"))
    }

    /// Whether a C or C++ build has other sources beside it, or may have some among its flags.
    pub fn has_several_c_sources(&self) -> bool {
        let has_linked = || (flags::linked_files(&self.flags).iter()).any(|file| !is_header(file));
        self.language.family() == Some(Family::C)
            && self.lists_dependencies()
            && (self.own_files().count() > 1 || has_linked())
    }

    pub fn find_unlisted_files(&self) -> Vec<PathBuf> {
        let lists_them = self.lists_dependencies();
        let sees_neighbours = self.compiles_in_place() || self.runs_in_place();
        let folder = (self.source.path().parent()).filter(|_| sees_neighbours && !lists_them);
        let around = |folder| includes::sources_around(folder, &self.language);
        // A checker at the root does not depend on the solutions below it.
        let is_solution = |file: &PathBuf| {
            self.role == Role::Helper
                && folder.is_some_and(|folder| file.starts_with(folder.join("solutions")))
        };
        (folder.into_iter().flat_map(around))
            .filter(|file| !is_solution(file))
            .chain(flags::linked_files(&self.flags))
            .collect()
    }

    pub fn key(&self, builder: &Builder) -> Key {
        let Self {
            source: _,
            files,
            start: _,
            language,
            toolchain: _,
            role,
            package,
            // The kind reaches the compiler through the flags.
            kind: _,
            flags,
            reports_allocations,
            modules,
            unlisted_files,
        } = self;
        let portable = |path: &Path| Key::of_path(builder.workspace.portable(path));
        let flags = builder.portable_flags(flags);
        let searched = flags::search_paths()
            .map(|folders| Vec::from_iter(folders.iter().map(|folder| portable(folder))));
        let files = Vec::from_iter(files.iter().chain(&modules.copies).map(SourceFile::key));
        let origins = Vec::from_iter(modules.origins.iter().map(|path| portable(path)));
        let unlisted = unlisted_files.iter();
        let unlisted = unlisted.map(|path| (portable(path), Key::of_files(&[path], false).ok()));
        let programs = self.toolchain.programs.iter().map(|path| portable(path));
        Key::of((
            (
                env!("CARGO_PKG_VERSION"),
                role,
                package.is_some(),
                portable(builder.root),
            ),
            (&language.compile, &language.read, flags, searched),
            (files, Key::of_path(&self.entry()), self.compiles_in_place()),
            (origins, modules.packages, reports_allocations),
            (Vec::from_iter(unlisted), Vec::from_iter(programs)),
            builder.key_of_builds_reach(self),
        ))
    }

    /// Makes the build's folder, with copies of the files that are not compiled where they are.
    pub fn lay_out(&self, folder: &Path) -> std::io::Result<()> {
        std::fs::create_dir_all(folder)?;
        if self.language.is_built_in("javascript") {
            javascript::isolate(folder)?;
        }
        let copied = self.files.iter().filter(|_| !self.compiles_in_place());
        for file in copied.chain(&self.modules.copies) {
            let path = folder.join(&file.place);
            std::fs::create_dir_all(path.parent().unwrap_or(folder))?;
            std::fs::write(&path, &file.content)?;
            os::make_executable(&path)?;
        }
        Ok(())
    }

    /// The user's file, of which the file at `place` in the build's folder is a copy.
    pub fn origin_of(&self, place: &Path) -> Option<&Path> {
        let place: PathBuf = place
            .components()
            .filter(|part| *part != std::path::Component::CurDir)
            .collect();
        match self.source {
            Source::Bundle(bundle) => {
                let mut files = bundle.files.iter();
                Some(&files.find(|(copy, _)| *copy == place)?.1)
            }
            source => (self.files[0].place == place).then(|| source.path()),
        }
    }

    /// The files in the language itself, as against headers and data.
    fn own_files(&self) -> impl Iterator<Item = &Path> {
        let places = self.files.iter().map(|file| file.place.as_path());
        let is_all_code = self.files.len() == 1 || matches!(self.source, Source::File(_));
        // PyPy and Python 2 are given `.py` files, which are not theirs by extension.
        let is_python = |place: &Path| {
            self.toolchain.site.is_some() && place.extension() == Some("py".as_ref())
        };
        places.filter(move |place| is_all_code || self.language.claims(place) || is_python(place))
    }

    pub fn entry(&self) -> PathBuf {
        if let Some(start) = &self.start {
            return start.clone();
        }
        if let Source::Bundle(Bundle {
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

    pub fn command(
        &self,
        executable: &Path,
        template: &[String],
        folder: &Path,
    ) -> CommandTemplate {
        let one = |path: PathBuf| vec![OsString::from(path)];
        let (sources, entry) = if self.compiles_in_place() || self.runs_in_place() {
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
        // That flag has done its work, and most tools do not know it.
        let flags = self.flags.iter().filter(|flag| *flag != NOT_ONLINE_JUDGE);
        let values = vec![
            ("tool", one(self.toolchain.tool.clone())),
            ("flags", flags.map(OsString::from).collect()),
            ("source", sources),
            ("entry", one(entry)),
            ("dir", one(folder.to_owned())),
            ("binary", one(folder.join(PROGRAM_NAME))),
            ("deps", one(folder.join(DEPENDENCIES))),
        ];
        CommandTemplate {
            executable: executable.to_owned(),
            template: template[1..].to_vec(),
            values,
        }
    }

    pub fn program(&self, folder: &Path) -> Option<Program> {
        let is_data =
            |place: &&PathBuf| !is_header(place) && self.own_files().all(|code| code != *place);
        let places = self.files.iter().map(|file| &file.place).filter(is_data);
        let data_files = places.map(|place| DataFile {
            place: place.clone(),
            path: folder.join(place),
        });
        let toolchain = &self.toolchain;
        let mut program = match &toolchain.runtime {
            None => {
                let binary = Some(folder.join(PROGRAM_NAME)).filter(|binary| binary.is_file())?;
                let mut program = Program::executable(binary, &self.language);
                // A compiler outside the system's folders keeps its own C++ library beside it.
                let libraries = toolchain
                    .readable
                    .iter()
                    .filter(|path| path.ends_with("lib"));
                program
                    .readable
                    .extend(libraries.chain(&toolchain.granted).cloned());
                program.env.extend(os::library_search(&toolchain.tool));
                program
            }
            Some(runtime) => Program {
                readable: [
                    &[folder.to_owned(), os::OWN_MEMORY_MAP.into()],
                    &toolchain.readable[..],
                ]
                .concat(),
                static_data: 0,
                ..Program::executable(runtime.clone(), &self.language)
            },
        };
        program.readable.extend_from_slice(&self.modules.readable);
        program.env.extend_from_slice(&self.modules.env);
        program.unlisted_files = self.unlisted_files.clone();
        program.data_files = data_files.collect();
        let template = self.kind.run_template(&self.language, &self.flags);
        program.run = self.command(&program.run.executable, &template, folder);
        if self.language.is_built_in("pypy") {
            program.env.push(python::pypy_nursery());
        }
        if self.language.needs_main_class() {
            let entry = self.entry();
            let preferred = entry.to_str()?.trim_end_matches(".java");
            let class = jvm::main_class(folder, preferred, &self.modules.copies)?;
            program.run.values.push(("class", vec![class.into()]));
        }
        Some(program)
    }
}
