//! A folder of answers needs no build, but has a key and a language as any program does.

use std::sync::{Arc, LazyLock};

use anyhow::Result;

use super::cache::BuildRecord;
use super::program::Program;
use crate::base::terms::ANSWERS;
use crate::model::language::Language;
use crate::model::plan::Answers;
use crate::store::Key;

pub static LANGUAGE: LazyLock<Arc<Language>> = LazyLock::new(|| {
    Arc::new(Language {
        name: ANSWERS.to_owned(),
        time_factor: 1.0,
        ..Language::default()
    })
});

pub fn key(answers: &Answers) -> Result<Key> {
    let files = Vec::from_iter(answers.files.values().map(|path| path.as_path()));
    let names = Vec::from_iter(answers.files.keys());
    Ok(Key::of((names, Key::of_files(&files, false)?)))
}

pub fn record(answers: &Answers) -> Option<BuildRecord> {
    Some(BuildRecord {
        recipe: key(answers).ok()?,
        ..BuildRecord::default()
    })
}

pub fn program(answers: &Answers) -> Program {
    Program {
        key: record(answers).map(|record| record.key()),
        ..Program::executable(answers.folder.clone(), &LANGUAGE)
    }
}
