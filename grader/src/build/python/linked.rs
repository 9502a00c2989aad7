//! A grader in Python imports the solution by the task's name, whatever its file is called.

use std::collections::HashSet;
use std::path::PathBuf;

use super::site::Site;
use crate::build::recipe::Recipe;
use crate::build::scan::python::tokens::is_in_a_name;
use crate::build::scan::python::{Import, definitions, imports};
use crate::build::sources::SourceFile;

struct PythonModule {
    place: PathBuf,
    code: String,
    imports: Vec<Import>,
}

/// A module that a linked file imports, and that the solution might be.
struct Wanted<'a> {
    name: &'a str,
    importer: &'a PythonModule,
    import: &'a Import,
}

impl Recipe<'_> {
    /// Gives the solution the name under which a linked file imports it, and returns that file. The
    /// task's template, if it is linked, makes way. With no such name, the files are a library.
    pub(in crate::build) fn name_for_importer(
        &mut self,
        linked: &mut Vec<SourceFile>,
        site: &Site,
    ) -> Option<PathBuf> {
        let [file] = &mut self.files[..] else {
            return None;
        };
        let (solution, modules) = (
            PythonModule::of(file),
            Vec::from_iter(linked.iter().map(PythonModule::of)),
        );
        let chosen = choose(&solution, &modules, site)?;
        file.place = format!("{}.py", chosen.name).into();
        linked.retain(|other| other.place != file.place);
        Some(chosen.importer.place.clone())
    }
}

fn choose<'a>(
    solution: &PythonModule,
    linked: &'a [PythonModule],
    site: &Site,
) -> Option<Wanted<'a>> {
    let all_wanted = || linked.iter().flat_map(PythonModule::wanted);
    let linked_as = |name: &str| linked.iter().find(|module| module.has_name(name));
    let is_missing = |wanted: &Wanted| linked_as(wanted.name).is_none() && !site.has(wanted.name);
    let missing = || all_wanted().filter(is_missing);
    let has_solutions_name = |wanted: &Wanted| solution.has_name(wanted.name);
    // A template defines what the grader calls, as the solution does.
    let template = || {
        let likeness = |wanted: Wanted<'a>| {
            let template = linked_as(wanted.name).filter(|module| !solution.uses(module))?;
            let count = solution.shared_names(template, wanted.importer);
            (count > 0 && wanted.importer.may_start(solution)).then_some((wanted, count))
        };
        let best = all_wanted()
            .filter_map(likeness)
            .max_by_key(|&(_, count)| count);
        best.map(|(wanted, _)| wanted)
    };
    // A module imported in a `try` is usually a faster library, but a grader may guard the
    // solution's import.
    let guarded = || {
        let is_program = linked.iter().any(|module| solution.uses(module));
        let fitting = missing()
            .filter(|wanted| !is_program && solution.shared_names(solution, wanted.importer) > 0);
        fitting.max_by_key(|wanted| definitions(&solution.code).any(|name| wanted.gives(name)))
    };
    (missing().find(has_solutions_name))
        .or_else(|| missing().rfind(|wanted| !wanted.import.is_tried))
        .or_else(template)
        .or_else(|| all_wanted().find(has_solutions_name))
        .or_else(guarded)
}

impl Wanted<'_> {
    /// Whether the importer plainly takes this name from the wanted module.
    fn gives(&self, name: &str) -> bool {
        (self.import.parts.get(1)).is_some_and(|part| part == name || part == "*")
            || (self.importer.code).contains(&format!("{}.{name}", self.name))
    }
}

impl PythonModule {
    fn of(file: &SourceFile) -> Self {
        let code = String::from_utf8_lossy(&file.content).into_owned();
        Self {
            place: file.place.clone(),
            imports: imports(&code),
            code,
        }
    }

    fn wanted(&self) -> impl DoubleEndedIterator<Item = Wanted<'_>> {
        self.imports.iter().filter_map(|import| {
            Some(Wanted {
                name: import.parts.first()?,
                importer: self,
                import,
            })
        })
    }

    fn has_name(&self, name: &str) -> bool {
        self.place.file_stem().is_some_and(|stem| stem == name)
    }

    fn uses(&self, other: &Self) -> bool {
        self.wanted().any(|wanted| other.has_name(wanted.name))
    }

    /// A grader that the solution imports in turn must guard its own start.
    fn may_start(&self, solution: &Self) -> bool {
        !solution.uses(self) || self.code.contains("__main__")
    }

    /// How many of the names that `user` mentions are defined both here and in `other`.
    fn shared_names(&self, other: &Self, user: &Self) -> usize {
        let defined = HashSet::<_>::from_iter(definitions(&self.code));
        let mentioned = HashSet::<_>::from_iter(user.code.split(|c| !is_in_a_name(c)));
        let shared = definitions(&other.code)
            .filter(|name| defined.contains(name) && mentioned.contains(name));
        shared.count()
    }
}
