//! The programs under `submissions/`, each with what is expected of it.

use anyhow::Result;

use super::expectations::Expectations;
use super::files::{self, EntryKind};
use super::programs::{ProgramFinder, Submission};
use crate::base::terms::Scoring;
use crate::model::plan::Diagnostics;
use crate::model::plan::{Case, Solution, Source};

pub fn read(
    programs: &ProgramFinder,
    cases: &[Case],
    scoring: Option<&Scoring>,
    diagnostics: &mut Diagnostics,
) -> Result<Vec<Solution>> {
    let dir = programs.manifest.dir.join("submissions");
    let mut expectations = Expectations::read(programs.manifest, cases, scoring)?;
    let (mut solutions, mut declarations) = (Vec::new(), Vec::new());
    for folder in files::list(&dir)? {
        let entries = files::list(&folder.path)?;
        if !entries.is_empty() && !expectations.defines(&folder.name) {
            let path = folder.path.display();
            diagnostics.note(format!(
                "ignored {path}, which is not a folder of the legacy format"
            ));
            continue;
        }
        for entry in entries {
            let name = format!("{}/{}", folder.name, entry.name);
            let expected = expectations.of(&folder.name, &name)?;
            declarations.push(expected.declared);
            let broken =
                (entry.kind == EntryKind::BrokenLink).then(|| "it is a link to nothing".into());
            solutions.push(Solution {
                expectation: expected.expectation,
                sets_time_limit: expected.sets_time_limit,
                skip: broken,
                ..Solution::new(name, Source::File(entry.path))
            });
        }
    }
    diagnostics.extend(expectations.unmatched());
    let pairs = solutions.iter_mut().zip(declarations);
    programs.equip(Vec::from_iter(
        pairs.map(|(solution, declared)| Submission { solution, declared }),
    ))?;
    Ok(solutions)
}
