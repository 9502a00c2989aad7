//! The files that make up a program.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::{go, jvm};
use crate::base::streams::Content;
use crate::base::terms::MIB;
use crate::model::language::Language;
use crate::model::plan::Source;
use crate::store::Key;

const LARGEST_FILE: u64 = 64 * MIB;

#[derive(Clone)]
pub struct SourceFile {
    /// The file's place in the build's folder.
    pub place: PathBuf,
    pub content: Vec<u8>,
}

impl SourceFile {
    pub fn key(&self) -> Key {
        let parts = [self.place.as_os_str().as_encoded_bytes(), &self.content];
        Key::of_contents(parts.map(Content::bytes)).expect("bytes in memory can be read")
    }
}

/// Reads the files as they will be built.
pub fn read(source: &Source, language: Option<&Language>) -> Result<Vec<SourceFile>> {
    let Source::Bundle(bundle) = source else {
        let path = source.path();
        let mut file = SourceFile {
            place: path.file_name().unwrap_or_default().into(),
            content: content(path, true)?,
        };
        let required = match language {
            Some(language) if language.is_jvm() => jvm::file_name(&file.place, &file.content),
            Some(language) if language.is_built_in("go") => go::file_name(&file.place),
            _ => None,
        };
        file.place = required.unwrap_or(file.place);
        return Ok(vec![file]);
    };
    let read = |(place, path): &(PathBuf, PathBuf)| {
        let mut content = content(path, false)?;
        let is_packages = !bundle.is_guest || *path != bundle.origin;
        for (name, value) in bundle.constants.iter().filter(|_| is_packages) {
            if let Ok(text) = str::from_utf8(&content) {
                content = text.replace(&format!("{{{{{name}}}}}"), value).into_bytes();
            }
        }
        Ok(SourceFile {
            place: place.clone(),
            content,
        })
    };
    bundle.files.iter().map(read).collect()
}

/// Covers the source and the files that it `includes`. It is the same on every machine, for shards
/// and baselines.
pub fn hash_source(source: &Source, includes: &[&Path]) -> Result<Key> {
    if let Source::Answers(answers) = source {
        return super::answers::key(answers);
    }
    let files = read(source, None)?;
    let contents = files.iter().map(|file| Content::bytes(&file.content));
    let included = (includes.iter()).map(|path| Content::file(path).text_if(true));
    Ok(Key::of_contents(contents.chain(included))?)
}

pub fn content(path: &Path, is_text: bool) -> Result<Vec<u8>> {
    let content = Content::file(path).text_if(is_text);
    let content = content.head(LARGEST_FILE as usize + 1)?;
    ensure!(
        content.len() as u64 <= LARGEST_FILE,
        "{} is over {} MB",
        path.display(),
        LARGEST_FILE / MIB
    );
    Ok(content)
}
