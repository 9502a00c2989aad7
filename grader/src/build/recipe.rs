//! What goes into the build of a loose file or a Kattis program, and the commands that follow from it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::program::{Command, Program, fixed_environment};
use super::sources::SourceFile;
use super::toolchain::Toolchain;
use super::{Role, includes, jvm};
use crate::config::Language;
use crate::fingerprint::{Key, stamp};
use crate::plan::{Bundle, Source};

const BINARY: &str = "program.bin";
pub const DEPENDENCIES: &str = "program.d";

/// Everything that decides one build.
pub struct Recipe<'a> {
    pub source: &'a Source,
    pub files: Vec<SourceFile>,
    pub language: Arc<Language>,
    pub toolchain: Arc<Toolchain>,
    pub role: Role,
    pub flags: Vec<String>,
}

impl Recipe<'_> {
    /// Such a source may include its neighbours. The others are copied and run from the copy.
    pub fn compiles_in_place(&self) -> bool {
        self.language.is_native() && matches!(self.source, Source::File(_))
    }

    pub fn key(&self, files: &[SourceFile]) -> String {
        let compiler = self
            .toolchain
            .compiler
            .as_deref()
            .map(|path| (path, stamp(path)));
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

    pub fn command(&self, executable: &Path, template: &[String], folder: &Path) -> Command {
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

    pub fn program(&self, folder: &Path) -> Option<Program> {
        let is_data = |place: &&PathBuf| {
            !includes::is_header(place) && self.own_files().all(|own| own != *place)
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
            dependencies: Vec::new(),
            run,
        })
    }
}
