//! A grader in Python imports the solution by the task's name, whatever its file is called.

use std::collections::HashSet;
use std::path::PathBuf;

use super::Site;
use crate::build::recipe::Recipe;
use crate::build::scan::python::tokens::is_in_a_name;
use crate::build::scan::python::{Import, definitions, imports, module_in};
use crate::build::sources::SourceFile;

struct Module {
    place: PathBuf,
    code: String,
    imports: Vec<Import>,
}

/// A module that a linked file imports, and that the solution might be.
struct Wanted<'a> {
    name: &'a str,
    importer: &'a Module,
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
            Module::of(file),
            Vec::from_iter(linked.iter().map(Module::of)),
        );
        let chosen = choose(&solution, &modules, site)?;
        file.place = format!("{}.py", chosen.name).into();
        linked.retain(|own| own.place != file.place);
        Some(chosen.importer.place.clone())
    }
}

fn choose<'a>(solution: &Module, linked: &'a [Module], site: &Site) -> Option<Wanted<'a>> {
    let wanted = || linked.iter().flat_map(Module::wanted);
    let linked_as = |name: &str| linked.iter().find(|own| own.has_name(name));
    let is_missing = |own: &Wanted| {
        let lacks = |at: &PathBuf| module_in(at, own.name).is_none() && !at.join(own.name).is_dir();
        linked_as(own.name).is_none()
            && !site.has_compiled(own.name)
            && site.installed.iter().all(lacks)
    };
    let missing = || wanted().filter(is_missing);
    let is_own = |own: &Wanted| solution.has_name(own.name);
    // A template defines what the grader calls, as the solution does.
    let template = || {
        let likeness = |own: Wanted<'a>| {
            let template = linked_as(own.name).filter(|it| !solution.uses(it))?;
            let count = solution.shared_names(template, own.importer);
            (count > 0 && own.importer.may_start(solution)).then_some((own, count))
        };
        let best = wanted()
            .filter_map(likeness)
            .max_by_key(|&(_, count)| count);
        best.map(|(own, _)| own)
    };
    // What is only tried is usually a faster library, but a grader may guard the solution's import.
    let guarded = || {
        let is_program = linked.iter().any(|own| solution.uses(own));
        let fitting = missing()
            .filter(|own| !is_program && solution.shared_names(solution, own.importer) > 0);
        fitting.max_by_key(|own| definitions(&solution.code).any(|name| own.gives(name)))
    };
    (missing().find(is_own))
        .or_else(|| missing().rfind(|own| !own.import.is_tried))
        .or_else(template)
        .or_else(|| wanted().find(is_own))
        .or_else(guarded)
}

impl Wanted<'_> {
    /// Whether the importer plainly takes this name from it.
    fn gives(&self, name: &str) -> bool {
        (self.import.parts.get(1)).is_some_and(|own| own == name || own == "*")
            || (self.importer.code).contains(&format!("{}.{name}", self.name))
    }
}

impl Module {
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
        self.place.file_stem().is_some_and(|own| own == name)
    }

    fn uses(&self, other: &Self) -> bool {
        self.wanted().any(|own| other.has_name(own.name))
    }

    /// A grader that the solution imports in turn must guard its own start.
    fn may_start(&self, solution: &Self) -> bool {
        !solution.uses(self) || self.code.contains("__main__")
    }

    /// How many of the names that `user` mentions are defined both here and in `other`.
    fn shared_names(&self, other: &Self, user: &Self) -> usize {
        let own = HashSet::<_>::from_iter(definitions(&self.code));
        let mentioned = HashSet::<_>::from_iter(user.code.split(|c| !is_in_a_name(c)));
        let shared =
            definitions(&other.code).filter(|it| own.contains(it) && mentioned.contains(it));
        shared.count()
    }
}
