//! Puts a Rust program's modules in its one file, and after them the path crates that it uses.

mod conditions;
mod files;
mod packages;
mod paths;
mod prune;
mod tokens;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::bundled::{Bundled, CargoNeeds, Form};
use crate::base::terms::BUNDLE_MARK;
use crate::base::text::RealPath;
use crate::model::plan::CargoBin;
use files::Loader;
use packages::{CrateDetails, Packages};
use paths::{Extern, ROOT, Rewriter};
use tokens::{Item, Token};

struct Crate {
    details: CrateDetails,
    /// The crate's name as a module of the bundle. It is empty for the program itself.
    name: String,
    tokens: Vec<Token>,
    files: BTreeSet<PathBuf>,
    /// The names that the crate's exported macros have in the bundle's root, by their original names.
    macros: BTreeMap<String, String>,
}

struct Bundler<'a> {
    packages: Packages<'a>,
    /// The libraries, by the indices of their packages. Some may prove to be unused.
    libraries: BTreeMap<usize, Crate>,
    /// The name of the module that holds the libraries.
    holder: String,
    edition: String,
    /// The `extern crate` items that work only in a root, with whether they bring macros.
    for_root: BTreeMap<String, bool>,
}

/// Bundles a file that no package owns.
pub fn bundle_file(source: &Path) -> Result<Bundled> {
    let mut loader = Loader::new(&[], &[], None);
    let code = tokens::print(&loader.root(source)?, Form::Whole);
    let text = [BUNDLE_MARK, &code].concat().into_bytes();
    let files = loader.files;
    Ok(Bundled {
        text,
        files,
        ..Bundled::default()
    })
}

pub fn bundle_bin(bin: &CargoBin, form: Form) -> Result<Bundled> {
    let mut bundler = Bundler {
        packages: Packages::of(bin)?,
        libraries: BTreeMap::new(),
        holder: "bundled".to_owned(),
        edition: String::new(),
        for_root: BTreeMap::new(),
    };
    let program = bundler.load(0, None)?;
    // The paths of the first edition are rewritten as those of the second.
    bundler.edition = program.details.edition.as_str().max("2018").to_owned();
    while words(&program.tokens).contains(&*bundler.holder) {
        bundler.holder.push('_');
    }
    bundler.load_libraries_of(&program)?;
    if matches!(form, Form::Pruned | Form::Marked { .. }) {
        let libraries = bundler.libraries.values_mut();
        let mut roots =
            Vec::from_iter(libraries.map(|library| (&*library.name, &mut library.tokens)));
        prune::prune(&program.tokens, &mut roots, form);
    }
    for library in bundler.libraries.values_mut() {
        let prefix = format!("{}_{}", bundler.holder, library.name);
        library.macros = paths::rename_macros(&mut library.tokens, &prefix);
    }
    bundler.assemble(program, form)
}

fn words(code: &[Token]) -> HashSet<&str> {
    let mut words = HashSet::new();
    tokens::visit(code, &mut |rest| _ = words.insert(&*rest[0].text));
    words
}

impl Bundler<'_> {
    /// Reads a package's library under a `name`, or else its bin.
    fn load(&mut self, package: usize, name: Option<String>) -> Result<Crate> {
        let details = self.packages.details(package, name.is_some())?;
        let (loaded, callers) = (&self.packages.all[package], &self.packages.all[0]);
        let mut loader = Loader::new(
            &loaded.features,
            &callers.features,
            loaded.folder.as_deref(),
        );
        loader.files.extend(
            loaded
                .folder
                .iter()
                .flat_map(|folder| folder.join("Cargo.toml").real_path()),
        );
        Ok(Crate {
            tokens: loader.root(&details.root)?,
            files: loader.files,
            name: name.unwrap_or_default(),
            macros: BTreeMap::new(),
            details,
        })
    }

    fn load_libraries_of(&mut self, program: &Crate) -> Result<()> {
        let named_by = |user: &Crate| {
            let words = words(&user.tokens);
            let externs = user
                .details
                .externs
                .iter()
                .filter(|(name, _)| words.contains(&***name));
            BTreeMap::from_iter(externs.map(|(name, &package)| (package, name.clone())))
        };
        let mut wanted = named_by(program);
        while let Some((place, mut name)) = wanted.pop_first() {
            let package = &self.packages.all[place];
            if package.folder.is_none()
                || package.is_proc_macro
                || self.libraries.contains_key(&place)
            {
                continue;
            }
            while self.libraries.values().any(|library| library.name == name) {
                name.push('_');
            }
            let library = self.load(place, Some(name))?;
            wanted.extend(named_by(&library));
            self.libraries.insert(place, library);
        }
        Ok(())
    }

    fn assemble(mut self, program: Crate, form: Form) -> Result<Bundled> {
        let (mut rewriter, mut root) = (self.rewriter(&program), program.tokens);
        rewriter.rewrite(&mut root);
        let (mut waiting, mut done) = (rewriter.used, BTreeSet::new());
        let (mut modules, mut staying, mut files) = (String::new(), Vec::new(), program.files);
        while let Some(place) = waiting.pop_first() {
            let package = &self.packages.all[place];
            if !done.insert(place) {
                continue;
            } else if package.folder.is_none() {
                staying.push(place);
                continue;
            }
            ensure!(
                !package.is_proc_macro,
                "{} is a procedural macro crate, which cannot be part of one file; write out what its macros make",
                package.name
            );
            let library = &self.libraries[&place];
            let (mut rewriter, mut inside) = (self.rewriter(library), library.tokens.clone());
            files.extend(library.files.clone());
            modules += &format!("pub mod {}", library.name);
            rewriter.rewrite(&mut inside);
            waiting.extend(rewriter.used);
            let inside = self.as_module(inside);
            modules += &(tokens::print(&[Token::group(["{", "}\n"], inside)], form));
        }
        let mut text = self.with_root_items(root);
        if !modules.is_empty() {
            text += &format!(
                "\n#[allow(warnings)]\nmod {} {{\n{modules}}}\n",
                self.holder
            );
        }
        let shown = |&place: &usize| {
            let package = &self.packages.all[place];
            format!("{} {}", package.name, package.version)
        };
        Ok(Bundled {
            text: text.into_bytes(),
            files,
            cargo: Some(CargoNeeds {
                crates: staying.iter().map(shown).collect(),
                dependencies: self.packages.table(staying.into_iter())?,
                edition: self.edition,
            }),
            ..Bundled::default()
        })
    }

    fn path_of(&self, library: &Crate) -> String {
        match &*library.name {
            "" => ROOT.to_owned(),
            name => format!("{ROOT}::{}::{name}", self.holder),
        }
    }

    fn rewriter(&self, rewritten: &Crate) -> Rewriter {
        let other = |(name, &package): (&String, &usize)| {
            let library = self.libraries.get(&package);
            let path = library.map_or(self.packages.all[package].library.clone(), |library| {
                self.path_of(library)
            });
            (
                name.clone(),
                Extern {
                    package,
                    path,
                    is_inlined: library.is_some(),
                },
            )
        };
        let mut externs = HashMap::from_iter(rewritten.details.externs.iter().map(other));
        let mut macros = BTreeMap::new();
        let items = tokens::items(rewritten.tokens.clone());
        for item in items.iter().filter(|item| item.kind() == "crate") {
            let Some(other) = externs.get(item.name()).cloned() else {
                continue;
            };
            if let Some(library) = self.libraries.get(&other.package)
                && let Some(attribute) = item.attribute("macro_use")
            {
                let chosen = words(&attribute[1].inside);
                let offered = self.macros_of(library).into_iter();
                macros.extend(
                    offered.filter(|(name, _)| chosen.is_empty() || chosen.contains(&**name)),
                );
            }
            externs.insert(item.imported_names().concat(), other);
        }
        tokens::visit(&rewritten.tokens, &mut |rest| {
            if tokens::starts_with(rest, &["macro_rules", "!"]) {
                macros.remove(tokens::text_at(rest, 2));
            }
        });
        macros.extend(rewritten.macros.clone());
        let in_root = items
            .iter()
            .filter(|_| rewritten.details.edition == "2015")
            .flat_map(|item| match item.kind() {
                "" | "impl" | "crate" | "macro_rules" => Vec::new(),
                "use" => item.imported_names(),
                _ => vec![item.name()],
            });
        Rewriter {
            root_names: in_root
                .filter(|name| *name != "*")
                .map(str::to_owned)
                .collect(),
            own_path: self.path_of(rewritten),
            externs,
            macros: (macros
                .into_iter()
                .map(|(name, new)| (name, format!("{ROOT}::{new}"))))
            .collect(),
            escapes_gen: *self.edition >= *"2024" && *rewritten.details.edition < *"2024",
            used: BTreeSet::new(),
        }
    }

    /// What `#[macro_use]` takes from a library: its own macros, and those that it re-exports.
    fn macros_of(&self, library: &Crate) -> BTreeMap<String, String> {
        let mut macros = library.macros.clone();
        let items = tokens::items(library.tokens.clone());
        for item in items
            .iter()
            .filter(|item| item.kind() == "use" && item.is_public())
        {
            let other = library.details.externs.get(item.name());
            let names = item.imported_names();
            if let Some(other) = other.and_then(|package| self.libraries.get(package)) {
                let offered = self.macros_of(other).into_iter();
                macros.extend(
                    offered.filter(|(name, _)| names.contains(&"*") || names.contains(&&**name)),
                );
            }
        }
        macros
    }

    /// Takes from a library's root what only a crate's root may have.
    fn as_module(&mut self, root: Vec<Token>) -> Vec<Token> {
        let mut items = tokens::items(root);
        items.retain(|item| !item.is_inner_attribute());
        for item in items.iter_mut().filter(|item| item.kind() == "crate") {
            let has_macros = item.attribute("macro_use").is_some();
            if has_macros || item.name() == "alloc" {
                *self.for_root.entry(item.name().to_owned()).or_default() |= has_macros;
                item.remove_attribute("macro_use");
            }
        }
        tokens::joined(items)
    }

    fn with_root_items(&self, root: Vec<Token>) -> String {
        let items = tokens::items(root);
        let has = |name: &str| {
            items
                .iter()
                .any(|item: &Item| item.kind() == "crate" && item.name() == name)
        };
        let added = self
            .for_root
            .iter()
            .filter_map(|(name, has_macros)| match has_macros {
                true => Some(format!("#[macro_use]\nextern crate {name} as _;\n")),
                false => (!has(name)).then(|| format!("extern crate {name};\n")),
            });
        let added = String::from_iter(added);
        let text = tokens::print(&tokens::joined(items), Form::Whole);
        format!("{BUNDLE_MARK}{}\n{added}", text.trim_end())
    }
}
