//! The grader files and headers that a task's solutions are built with.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::base::text::{RealPath, suggest};
use crate::model::language::{Language, Languages, is_header};

/// The languages that can be linked, each with the extension that shows a kindred one, such as Clang.
const LINKABLE: [(&str, &str); 4] = [
    ("cpp", "cpp"),
    ("c", "c"),
    ("java", "java"),
    ("python", "py"),
];

/// Absolute paths, by the name of the language that they are for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Links(pub BTreeMap<&'static str, Vec<PathBuf>>);

impl Links {
    /// C++ takes a grader in C too, unless it has one of its own.
    pub fn by_extension(files: Vec<PathBuf>, languages: &Languages) -> Result<Self, String> {
        let own_language = |file: &Path| languages.of_file(file).and_then(|language| kin(language));
        let has_cpp = files.iter().any(|file| own_language(file) == Some("cpp"));
        let mut links = Self::default();
        for file in files {
            let takers = match own_language(&file) {
                _ if is_header_or_object(&file) => vec!["c", "cpp"],
                Some("c") if !has_cpp => vec!["c", "cpp"],
                Some(language) => vec![language],
                None => {
                    let name = file.file_name().unwrap_or_default().display();
                    return Err(format!(
                        "{name} is not a source in C, C++, Java or Python, a header or an object file"
                    ));
                }
            };
            takers
                .into_iter()
                .for_each(|language| links.add(language, file.clone()));
        }
        Ok(links)
    }

    pub fn by_language(
        rows: Vec<(&str, Vec<PathBuf>)>,
        languages: &Languages,
    ) -> Result<Self, String> {
        let (names, mut links) = (LINKABLE.map(|(name, _)| name), Self::default());
        for (name, files) in rows {
            let Some(language) = names.into_iter().find(|known| *known == name) else {
                let advice = suggest(name, names);
                return Err(format!(
                    "`link` is for c, cpp, java and python, not `{name}`{advice}"
                ));
            };
            for file in files {
                if !Self::by_extension(vec![file.clone()], languages)?
                    .0
                    .contains_key(language)
                {
                    let name = file.file_name().unwrap_or_default().display();
                    return Err(format!("{name} cannot be built with {language}"));
                }
                links.add(language, file);
            }
        }
        Ok(links)
    }

    pub fn of(&self, language: &Language) -> Vec<PathBuf> {
        let files = kin(language).and_then(|name| self.0.get(name));
        files.cloned().unwrap_or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, file: &Path) -> bool {
        let mut all = self.0.values().flatten();
        all.any(|linked| {
            linked
                .real_path()
                .is_ok_and(|real| file.real_path().ok() == Some(real))
        })
    }

    fn add(&mut self, language: &'static str, file: PathBuf) {
        let files = self.0.entry(language).or_default();
        if !files.contains(&file) {
            files.push(file);
        }
    }
}

fn kin(language: &Language) -> Option<&'static str> {
    let has = |extension: &str| language.extensions.iter().any(|known| known == extension);
    let found =
        (LINKABLE.into_iter()).find(|&(name, extension)| language.name == name || has(extension));
    let python = language.is_built_in("pypy").then_some("python");
    found.map(|(name, _)| name).or(python)
}

/// Headers and objects serve C and C++ alike.
fn is_header_or_object(file: &Path) -> bool {
    is_header(file)
        || file
            .extension()
            .is_some_and(|extension| extension == "o" || extension == "a")
}
