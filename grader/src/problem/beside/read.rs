//! Turns what was found around a source into a problem: cases, and the rules that came with them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::collector::Collector;
use super::store::TestStore;
use super::{atcoder_tools, compete, cph};
use crate::base::text;
use crate::model::plan::{Case, Diagnostics};
use crate::os::Cancel;
use crate::problem::cases::{self, Answers, CaseFile, Half, Scope, role_of};
use crate::problem::facts::Problem;
use crate::problem::listing::name_of;

/// A test that is no file of its own yet becomes one in `scratch`.
pub fn read(
    task: &str,
    stores: &[TestStore],
    scratch: &Path,
    cancel: &Cancel,
    diagnostics: &mut Diagnostics,
) -> Result<Problem> {
    let (mut collector, mut halves) = (Collector::new(scratch, diagnostics), Vec::new());
    let mut written_by_cph = cph::Written::default();
    for store in stores {
        collector.problem.places.push(store.path().to_owned());
        match store {
            TestStore::File(file) => halves.push(file),
            TestStore::Folder(folder) => add_folder(folder, &mut collector)?,
            TestStore::Zip(zip) => add_zip(zip, cancel, &mut collector)?,
            TestStore::Cph(prob) => cph::read(prob, &mut written_by_cph, &mut collector)?,
            TestStore::Compete(suite) => compete::read(suite, &mut collector)?,
            TestStore::AtcoderTools(metadata) => atcoder_tools::read(metadata, &mut collector)?,
            TestStore::Competitest(file) => collector.diagnostics.pass_over(vec![file.clone()], |file| {
                format!("{task} is not judged on {file}: `:CompetiTest convert singlefile_to_files` makes plain files of it")
            }),
        }
    }
    add_halves(&halves, &mut collector)?;
    let Collector {
        problem, unpaired, ..
    } = collector;
    diagnostics.pass_over(unpaired, |files| {
        format!("{task} is not judged on {files}: there is no input")
    });
    Ok(problem)
}

fn add_folder(folder: &Path, collector: &mut Collector) -> Result<()> {
    let found = cases::find_in(
        folder,
        Answers::Unneeded,
        &Scope::LENIENT,
        collector.diagnostics,
    )?;
    found.into_iter().for_each(|case| collector.add(case));
    Ok(())
}

/// A zip with a source's name may as well be a copy of that source.
fn add_zip(zip: &Path, cancel: &Cancel, collector: &mut Collector) -> Result<()> {
    let into = tempfile::tempdir_in(collector.scratch)?.keep();
    match cases::unpack(zip, &into, cancel)? {
        folder if cases::holds_any(&folder) => add_folder(&folder, collector),
        _ => Ok(()),
    }
}

fn add_halves(halves: &[&CaseFile], collector: &mut Collector) -> Result<()> {
    let mut by_case: HashMap<(&str, &Path), [Vec<PathBuf>; 2]> = HashMap::new();
    for file in halves {
        let mut folders = file.path.ancestors().skip(1);
        let folder = folders.find(|folder| role_of(&name_of(folder)).is_none());
        let case = by_case
            .entry((&file.name, folder.unwrap_or(&file.path)))
            .or_default();
        case[file.half as usize].push(file.path.clone());
    }
    let mut by_case = Vec::from_iter(by_case);
    by_case.sort_by(|(a, _), (b, _)| alphanumeric_sort::compare_str(a.0, b.0).then(a.1.cmp(b.1)));
    for ((name, _), [mut inputs, mut answers]) in by_case {
        cases::prefer_ans(name, &mut answers);
        for (half, paths) in [(Half::Input, &inputs), (Half::Answer, &answers)] {
            let shown = || Vec::from_iter(paths.iter().map(|path| text::typed(path).into()));
            ensure!(paths.len() < 2, cases::too_many(name, half, &shown()));
            paths
                .iter()
                .try_for_each(|path| text::ensure_regular(path))?;
        }
        match inputs.pop() {
            Some(input) => collector.add(Case {
                name: name.to_owned(),
                input,
                answer: answers.pop(),
                options: None,
            }),
            None => collector.unpaired.extend(answers),
        }
    }
    Ok(())
}
