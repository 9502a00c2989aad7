//! Makes one file of a solution and its libraries, and readies that file to be judged alone.

mod bundled;
mod c;
mod likeness;
mod rust;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::base::terms::Expectation;
use crate::base::text::typed;
use crate::build::{BuildKind, Built};
use crate::engine::Engine;
use crate::model::language::Family;
use crate::model::plan::{self, CargoBin, Solution, Source};
use crate::store::{Key, write_atomically};
pub use bundled::Form;
use bundled::{Bundled, CargoNeeds};
pub use likeness::first_difference;

/// The most that Codeforces takes, and the least of any large judge.
pub const CODEFORCES_LIMIT: usize = 64 << 10;
pub const ATCODER_LIMIT: usize = 512 << 10;

/// A bundle that has been through its compiler.
pub struct Candidate {
    pub bundled: Bundled,
    pub form: Form,
    /// The bundle in the source's place, with nothing else in its reach.
    pub solution: Solution,
    pub built: Built,
}

/// Shortens the libraries only when the whole would be too large for a judge.
pub fn make(engine: &Engine, solution: &Solution) -> Result<Candidate> {
    let whole = inline(engine, solution, Form::Whole)?;
    if whole.text.len() <= CODEFORCES_LIMIT {
        return build(engine, solution, whole, Form::Whole);
    }
    let short = inline(engine, solution, Form::Short)?;
    if whole.cargo.is_some() {
        let pruned = inline(engine, solution, Form::Pruned)?;
        if pruned.text != short.text && is_the_same_when_pruned(engine, solution)? {
            let pruned = build(engine, solution, pruned, Form::Pruned)?;
            if matches!(pruned.built, Built::Ready(_)) {
                return Ok(pruned);
            }
        }
    }
    match short.text == whole.text {
        true => build(engine, solution, whole, Form::Whole),
        false => build(engine, solution, short, Form::Short),
    }
}

/// A module that nothing names may still decide which method is called. So the modules go only if
/// the compiler makes the very same executable with them and without them.
fn is_the_same_when_pruned(engine: &Engine, solution: &Solution) -> Result<bool> {
    let executable = |keeps_unused| {
        let form = Form::Marked { keeps_unused };
        let marked = inline(engine, solution, form)?;
        let Source::CargoBin(bin) = lay_out(engine, solution, &marked, form)? else {
            return anyhow::Ok(None);
        };
        let (builder, cancel) = (&engine.builder, &engine.pool.cancel);
        let built = (engine.pool)
            .alone(|worker| builder.build_with_cargo(&[&bin], BuildKind::Plain, worker, cancel))?;
        Ok(match &built[..] {
            [Built::Ready(program)] => program.executables_key(),
            _ => None,
        })
    };
    let pruned = executable(false)?;
    Ok(pruned.is_some() && pruned == executable(true)?)
}

fn inline(engine: &Engine, solution: &Solution, form: Form) -> Result<Bundled> {
    let (builder, path) = (&engine.builder, solution.source.path());
    let language = builder
        .language(&solution.source)
        .context("the source is in no known language")?;
    ensure!(
        !path.is_dir(),
        "{} is a program of several sources",
        typed(path)
    );
    match (&solution.source, language.family()) {
        (Source::CargoBin(bin), _) => rust::bundle_bin(bin, form),
        (_, Some(Family::Rust)) => rust::bundle_file(path),
        (_, Some(Family::C)) => {
            let search = builder.header_search(&engine.target(solution))?;
            let definitions = c::Definitions::of(&language.flags, &solution.flags);
            c::bundle(path, &search, definitions, form)
        }
        _ => bail!(
            "{} is in {}, and only C, C++ and Rust can be bundled",
            typed(path),
            language.name
        ),
    }
}

/// Puts the bundle in a folder with nothing else in its reach.
fn lay_out(engine: &Engine, original: &Solution, bundled: &Bundled, form: Form) -> Result<Source> {
    let (workspace, source) = (engine.builder.workspace, original.source.path());
    // The place is the same each time, so that Cargo does not keep a build for every bundle.
    let purpose = match form {
        Form::Whole => "whole",
        Form::Short => "short",
        Form::Pruned => "pruned",
        Form::Marked { .. } => "marked",
    };
    let name = format!("bundle-{}", Key::of((Key::of_path(source), purpose)));
    let folder = workspace.folder().join("build").join(&name);
    let place = Path::new("bundle").with_extension(source.extension().unwrap_or_default());
    let file = folder.join(&place);
    (workspace.keep_for(source, &folder))
        .and_then(|()| write_atomically(&file, &bundled.text))
        .context("cannot keep the bundle to build it")?;
    Ok(match (&original.source, &bundled.cargo) {
        (Source::CargoBin(bin), Some(needs)) => {
            Source::CargoBin(package(bin, needs, name, file, form)?)
        }
        _ => Source::Bundle(plan::Bundle {
            origin: file.clone(),
            files: vec![(place, file)],
            language: (engine.builder.language(&original.source))
                .map(|language| language.name.clone()),
            is_alone: true,
            ..plan::Bundle::default()
        }),
    })
}

fn build(engine: &Engine, original: &Solution, bundled: Bundled, form: Form) -> Result<Candidate> {
    let solution = Solution {
        source: lay_out(engine, original, &bundled, form)?,
        // No judge knows that the source is expected to fail.
        expectation: Expectation::default(),
        ..original.clone()
    };
    let mut built = engine.built(&engine.target(&solution))?;
    // Cargo's paths start at the bundle's package, but the builder took them to start at the workspace.
    if let (Built::Failed(words), Source::CargoBin(bin)) = (&mut built, &solution.source) {
        let [taken, meant] =
            [&bin.workspace.join("bundle.rs"), &bin.main].map(|path| engine.builder.shown(path));
        *words = words.replace(&taken, &meant);
    }
    Ok(Candidate {
        bundled,
        form,
        solution,
        built,
    })
}

/// Makes a package around `main`. The package is built from the bin's workspace, to use that
/// workspace's toolchain and the registry crates that are built there already.
fn package(
    bin: &CargoBin,
    needs: &CargoNeeds,
    name: String,
    main: PathBuf,
    form: Form,
) -> Result<CargoBin> {
    let (edition, own_name) = (needs.edition.clone(), name.clone());
    let mut table = toml::toml! {
        [package]
        name = "bundle"
        version = "0.0.0"
        edition = edition
        [[bin]]
        name = own_name
        path = "bundle.rs"
        [workspace]
    };
    table.insert("dependencies".into(), needs.dependencies.clone().into());
    if let Form::Marked { .. } = form {
        // Neither names nor the division of the work may then set two executables apart.
        table.extend(toml::toml! {
            [profile.release.package.bundle]
            strip = true
            codegen-units = 1
        });
    }
    let manifest = main.with_file_name("Cargo.toml");
    write_atomically(&manifest, table.to_string().as_bytes())?;
    if let Ok(versions) = std::fs::read(bin.workspace.join("Cargo.lock")) {
        write_atomically(&main.with_file_name("Cargo.lock"), &versions)?;
    }
    Ok(CargoBin {
        workspace: bin.workspace.clone(),
        manifest,
        package: "bundle".to_owned(),
        siblings: vec![name.clone()],
        bin: name,
        main,
        lacks_feature: None,
        is_alone: true,
    })
}
