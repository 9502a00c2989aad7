//! Turns what was found around a source into cases, and the rules that came with them.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::{Store, compete, cph, name_of};
use crate::base::text;
use crate::model::plan::Case;
use crate::os::Cancel;
use crate::problem::cases::{self, Answers, CaseFile, Half, Scope};
use crate::problem::config::{Preset, Settings};

#[derive(Default)]
pub struct Tests {
    /// Some may have no answer.
    pub cases: Vec<Case>,
    pub stated: Settings,
    /// Whose usual limits fill the gaps that all else leaves.
    pub judge: Option<Preset>,
    /// Their tool judges them with a script, which speaks no protocol of ours.
    pub has_foreign_checker: bool,
    /// Answers without an input.
    pub unpaired: Vec<PathBuf>,
    /// The files and folders that were read.
    pub places: Vec<PathBuf>,
}

pub struct Reader<'a> {
    pub tests: Tests,
    pub notices: &'a mut Vec<String>,
    names: HashSet<String>,
    scratch: &'a Path,
}

/// What is not a file of its own yet becomes one in `scratch`.
pub fn read(
    stores: &[Store],
    scratch: &Path,
    cancel: &Cancel,
    notices: &mut Vec<String>,
) -> Result<Tests> {
    let mut reader = Reader {
        tests: Tests::default(),
        names: HashSet::new(),
        notices,
        scratch,
    };
    let mut halves = Vec::new();
    for store in stores {
        reader.tests.places.push(store.path().to_owned());
        match store {
            Store::File(file) => halves.push(file),
            Store::Folder(folder) => reader.add_folder(folder)?,
            Store::Zip(zip) => reader.add_zip(zip, cancel)?,
            Store::Cph(prob) => cph::read(prob, &mut reader)?,
            Store::Compete(suite) => compete::read(suite, &mut reader)?,
        }
    }
    reader.add_halves(&halves)?;
    Ok(reader.tests)
}

impl Reader<'_> {
    /// Gives it a name that no other has, and that is safe as a path.
    pub fn add(&mut self, mut case: Case) {
        let plain = |part: &str| match part {
            "" | "." | ".." => "_".to_owned(),
            part => part.replace(char::is_control, "_"),
        };
        let base = Vec::from_iter(case.name.split('/').map(plain)).join("/");
        case.name.clone_from(&base);
        let mut number = 1;
        while !self.names.insert(case.name.clone()) {
            number += 1;
            case.name = format!("{base}-{number}");
        }
        self.tests.cases.push(case);
    }

    /// An earlier statement stands.
    pub fn state(&mut self, settings: Settings) {
        self.tests.stated = std::mem::take(&mut self.tests.stated).or(settings);
    }

    pub fn write(&self, name: String, input: &str, answer: Option<&str>) -> Result<Case> {
        let file = |text: &str| {
            let path = tempfile::NamedTempFile::new_in(self.scratch)?.keep()?.1;
            // A test that was typed into an editor's box often lacks its last newline.
            let end = if text.is_empty() || text.ends_with('\n') {
                ""
            } else {
                "\n"
            };
            std::fs::write(&path, [text, end].concat())?;
            anyhow::Ok(path)
        };
        Ok(Case {
            name,
            input: file(input)?,
            answer: answer.map(file).transpose()?,
            options: None,
        })
    }

    fn add_folder(&mut self, folder: &Path) -> Result<()> {
        let scope = Scope {
            is_asked_for: &|_, _| false,
            ..Scope::ALL
        };
        let found = cases::find_in(folder, Answers::Optional, &scope, self.notices)?;
        found.into_iter().for_each(|case| self.add(case));
        Ok(())
    }

    /// A zip with a source's name may as well be a copy of that source.
    fn add_zip(&mut self, zip: &Path, cancel: &Cancel) -> Result<()> {
        let into = tempfile::tempdir_in(self.scratch)?.keep();
        match cases::unpack(zip, &into, cancel)? {
            folder if cases::holds_any(&folder) => self.add_folder(&folder),
            _ => Ok(()),
        }
    }

    fn add_halves(&mut self, halves: &[&CaseFile]) -> Result<()> {
        let mut by_name: BTreeMap<&str, [Vec<PathBuf>; 2]> = BTreeMap::new();
        for half in halves {
            by_name.entry(&half.name).or_default()[half.role as usize].push(half.path.clone());
        }
        let mut by_name = Vec::from_iter(by_name);
        by_name.sort_by(|(a, _), (b, _)| alphanumeric_sort::compare_str(a, b));
        for (name, [mut inputs, mut answers]) in by_name {
            // Beside `1.ans`, `1.out` is what a run by hand printed.
            let is_ans =
                |path: &PathBuf| name_of(path).matches("ans").count() > name.matches("ans").count();
            if answers.iter().any(is_ans) {
                answers.retain(is_ans);
            }
            for (half, paths) in [(Half::Input, &inputs), (Half::Answer, &answers)] {
                ensure!(paths.len() < 2, cases::too_many(name, half, paths));
                paths
                    .iter()
                    .try_for_each(|path| text::ensure_regular(path))?;
            }
            match inputs.pop() {
                Some(input) => self.add(Case {
                    name: name.to_owned(),
                    input,
                    answer: answers.pop(),
                    options: None,
                }),
                None => self.tests.unpaired.extend(answers),
            }
        }
        Ok(())
    }
}
