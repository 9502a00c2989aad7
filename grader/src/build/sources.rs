//! The files that make up a program.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::jvm;
use crate::config::Language;
use crate::fingerprint::Digest;
use crate::plan::{MIB, Source};

const LARGEST_FILE: u64 = 64 * MIB;

pub struct SourceFile {
    /// Its place in the build's folder.
    pub place: PathBuf,
    pub content: Vec<u8>,
}

/// Reads the files as they will be built.
pub fn read(source: &Source, language: Option<&Language>) -> Result<Vec<SourceFile>> {
    let Source::Bundle(bundle) = source else {
        let path = source.path();
        let mut file = SourceFile {
            place: path.file_name().unwrap_or_default().into(),
            content: content(path, true)?,
        };
        if language.is_some_and(Language::is_jvm)
            && path
                .extension()
                .is_some_and(|extension| extension.eq_ignore_ascii_case("java"))
        {
            let class = jvm::public_class(&String::from_utf8_lossy(&file.content));
            file.place = class
                .map_or(file.place, PathBuf::from)
                .with_extension("java");
        }
        return Ok(vec![file]);
    };
    let read = |(place, path): &(PathBuf, PathBuf)| {
        let mut content = content(path, false)?;
        for (name, value) in &bundle.constants {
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
pub fn hash_source(source: &Source, includes: &[&Path]) -> Result<String> {
    let mut digest = Digest::default();
    for file in read(source, None)? {
        digest.add(&file.content[..])?;
    }
    for path in includes {
        digest.add(&content(path, true)?[..])?;
    }
    Ok(digest.finish())
}

fn content(path: &Path, is_text: bool) -> Result<Vec<u8>> {
    let mut content = Vec::new();
    crate::files::open_case(path, is_text)
        .and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut content))
        .with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(
        content.len() as u64 <= LARGEST_FILE,
        "{} is over {} MB",
        path.display(),
        LARGEST_FILE / MIB
    );
    Ok(content)
}
