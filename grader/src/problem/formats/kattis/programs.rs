//! Programs: a file or a folder, its language, and the files that are built with it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::files;
use super::languages::LanguageCodes;
use super::manifest::Manifest;
use crate::base::text::slashed;
use crate::model::language::{Family, Language};
use crate::model::plan::{Bundle, Solution, Source};

/// Each file's place in the program's folder, and where it comes from.
type FilesByPlace = BTreeMap<PathBuf, PathBuf>;

pub struct ProgramFinder<'a> {
    pub manifest: &'a Manifest,
    pub codes: LanguageCodes<'a>,
}

/// What is known of a program beyond its files, mostly from submissions.yaml.
#[derive(Default)]
pub struct Declared {
    pub language: Option<String>,
    pub entry: Option<String>,
    /// The program is a person's own file, and not one of the package's.
    pub is_guest: bool,
}

/// A solution that is yet to be made into a program of the package.
pub struct Submission<'a> {
    pub solution: &'a mut Solution,
    pub declared: Declared,
}

/// What lies at the place of a validator.
pub enum ProgramSearch {
    Program(Source),
    /// A program that cannot be built, and why.
    Unbuildable(String),
    /// Something else, such as a README.
    NoProgram,
}

impl ProgramFinder<'_> {
    /// Gives each submission its language, its flags and the package's included files.
    pub fn equip(&self, submissions: Vec<Submission>) -> Result<()> {
        let mut in_python = Vec::new();
        for Submission { solution, declared } in submissions {
            let wants_numpy = declared.language.as_deref() == Some("python3numpy");
            let Some(bundle) = self.submission(solution, declared)? else {
                continue;
            };
            match bundle.language.as_deref() {
                Some("python") if !wants_numpy => in_python.push((solution, bundle)),
                _ => solution.source = self.simplest(bundle),
            }
        }
        let files = in_python
            .iter()
            .flat_map(|(_, bundle)| python_files(bundle));
        let mut suits = self.codes.suit_pypy(&Vec::from_iter(files)).into_iter();
        for (solution, mut bundle) in in_python {
            let answers = suits.by_ref().take(python_files(&bundle).count());
            let answers = Vec::from_iter(answers);
            if !answers.is_empty() && !answers.contains(&false) {
                bundle.language = Some("pypy".into());
            }
            solution.source = self.simplest(bundle);
        }
        Ok(())
    }

    /// Returns `None` for a submission that is not to be built.
    fn submission(&self, solution: &mut Solution, declared: Declared) -> Result<Option<Bundle>> {
        let Source::File(path) = &solution.source else {
            return Ok(None);
        };
        let mut files = own_files(path)?;
        let Some(code) = declared.language.or_else(|| self.detect(&files)) else {
            if self.manifest.takes_answers && path.is_dir() {
                solution.source = Source::answers(path.clone());
                solution.sets_time_limit = false;
            } else {
                (solution.skip).get_or_insert("its language is not known".into());
            }
            return Ok(None);
        };
        // A person's own file is judged whatever the package allows.
        let allowed = &self.manifest.languages;
        if !allowed.is_empty() && !allowed.contains(&code) && !declared.is_guest {
            solution.skip = Some(format!("problem.yaml does not allow the language {code}"));
        }
        let language = match self.codes.language(&code) {
            Ok(language) => language,
            Err(lack) if declared.is_guest => bail!("{}: {lack}", solution.name),
            Err(lack) => {
                solution.skip.get_or_insert(lack);
                return Ok(None);
            }
        };
        for folder in ["default", &code] {
            let folder = self.manifest.dir.join("include").join(folder);
            files.extend(files::below(&folder)?);
        }
        if let Some(folder) = path.parent().filter(|_| declared.is_guest) {
            let typed = crate::base::text::typed(path);
            ensure!(
                files.values().any(|file| file == path),
                "the package's include/ has a file that would replace {typed}; rename yours"
            );
            // The program is built from a copy, and must still find the headers beside it.
            if files.len() > 1 && language.family() == Some(Family::C) {
                solution.flags.push(format!("-iquote{}", folder.display()));
            }
        }
        let mut bundle = self.bundle(path, files, Some(language), &code);
        bundle.entry = declared.entry.or(bundle.entry);
        bundle.is_guest = declared.is_guest;
        Ok(Some(bundle))
    }

    pub fn validator(&self, path: &Path) -> Result<ProgramSearch> {
        let files = own_files(path)?;
        if (["build", "run"].iter()).any(|script| path.join(script).is_file()) {
            return Ok(ProgramSearch::Program(Source::Bundle(
                self.bundle(path, files, None, ""),
            )));
        }
        let Some(code) = self.detect(&files) else {
            return Ok(match path.is_file() || files.is_empty() {
                true => ProgramSearch::NoProgram,
                false => ProgramSearch::Unbuildable("its language is not known".into()),
            });
        };
        let language = match self.codes.language(&code) {
            Ok(language) => language,
            Err(lack) => return Ok(ProgramSearch::Unbuildable(lack)),
        };
        let bundle = self.bundle(path, files, Some(language), &code);
        Ok(ProgramSearch::Program(self.simplest(bundle)))
    }

    fn detect(&self, files: &FilesByPlace) -> Option<String> {
        self.codes.detect(files.values().map(PathBuf::as_path))
    }

    fn bundle(
        &self,
        path: &Path,
        files: FilesByPlace,
        language: Option<&Language>,
        code: &str,
    ) -> Bundle {
        Bundle {
            origin: path.into(),
            entry: entry(code, &files, path),
            files: files.into_iter().collect(),
            language: language.map(|language| language.name.clone()),
            constants: self.manifest.constants.clone(),
            ..Bundle::default()
        }
    }

    /// A lone file stands for itself if nothing is added to it or said about it.
    fn simplest(&self, bundle: Bundle) -> Source {
        let path = &bundle.origin;
        let is_plain = matches!(&bundle.files[..], [(_, only)] if only == path)
            && self
                .codes
                .languages
                .of_file(path)
                .map(|language| &language.name)
                == bundle.language.as_ref()
            && (bundle.entry.as_ref()).is_none_or(|entry| *entry == files::name_of(path))
            && bundle.constants.is_empty();
        match is_plain {
            true => Source::File(bundle.origin),
            false => Source::Bundle(bundle),
        }
    }
}

fn own_files(path: &Path) -> Result<FilesByPlace> {
    if path.is_dir() {
        return Ok(files::below(path)?.into_iter().collect());
    }
    Ok(FilesByPlace::from([(
        files::name_of(path).into(),
        path.into(),
    )]))
}

fn is_python(place: &Path) -> bool {
    (place.extension())
        .is_some_and(|extension| ["py", "py2", "py3"].iter().any(|known| extension == *known))
}

fn python_files(bundle: &Bundle) -> impl Iterator<Item = &Path> {
    let files = bundle.files.iter().filter(|(place, _)| is_python(place));
    files.map(|(_, path)| path.as_path())
}

/// The format's default entry point, which may be an included driver.
fn entry(code: &str, files: &FilesByPlace, origin: &Path) -> Option<String> {
    let has = |name: &String| files.contains_key(Path::new(name));
    if code == "java" {
        return has(&"Main.java".into()).then(|| "Main".into());
    }
    let usual = ["__main__.py", "main.py", "Main.py"].map(String::from);
    let others = files
        .keys()
        .filter(|place| is_python(place) && !place.ends_with("__init__.py"));
    (usual.into_iter().chain([files::name_of(origin)]))
        .chain(others.map(slashed))
        .find(has)
        .filter(|_| code.starts_with("python"))
}
