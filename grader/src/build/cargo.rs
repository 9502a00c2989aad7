//! Builds Cargo bins in release mode.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use super::cargo_target::TargetFolder;
use super::kind::BuildKind;
use super::program::Program;
use super::target::Built;
use super::toolchain::compiler_limits;
use super::{Builder, cache, diagnostics};
use crate::base::streams::Log;
use crate::base::terms::{Limits, Role};
use crate::model::plan::CargoBin;
use crate::os::{self, Cancel, Job, Worker};

const TIME_LIMIT: Duration = Duration::from_secs(3600);

/// A line of `--message-format=json`.
#[derive(Deserialize)]
struct CargoMessage {
    reason: String,
    manifest_path: Option<PathBuf>,
    target: Option<CargoTarget>,
    executable: Option<PathBuf>,
    message: Option<RustcDiagnostic>,
}

#[derive(Deserialize)]
struct CargoTarget {
    name: String,
    kind: Vec<String>,
}

#[derive(Deserialize)]
struct RustcDiagnostic {
    level: String,
    message: String,
    rendered: Option<String>,
}

/// Groups bins into as few Cargo commands as is safe. Bins of one name in two packages overwrite
/// each other, and `--bin` applies to every package of a command, so those go in separate ones.
pub fn batches<'a>(bins: &[&'a CargoBin]) -> Vec<Vec<&'a CargoBin>> {
    let mut batches: Vec<Vec<&CargoBin>> = Vec::new();
    for package in bins.chunk_by(|a, b| a.manifest == b.manifest) {
        let first = package[0];
        let clashes = |other: &&CargoBin| {
            first
                .siblings
                .iter()
                .any(|name| other.siblings.contains(name))
        };
        let fits = |batch: &&mut Vec<&CargoBin>| {
            batch[0].workspace == first.workspace && !batch.iter().any(clashes)
        };
        match batches.iter_mut().find(fits) {
            Some(batch) => batch.extend(package),
            None => batches.push(package.to_vec()),
        }
    }
    batches
}

impl Builder<'_> {
    /// Builds one of [`batches`]. A bin that does not compile leaves the others standing.
    pub fn build_with_cargo(
        &self,
        batch: &[&CargoBin],
        kind: BuildKind,
        worker: &mut dyn Worker,
        cancel: &Cancel,
    ) -> Result<Vec<Built>> {
        let language = (self.languages.named("rust")).context("there is no language `rust`")?;
        let workspace = &batch[0].workspace;
        let mut target = TargetFolder::open(self, workspace, kind, cancel)?;
        let began = SystemTime::now();
        let profile = kind.cargo_profile().into_iter();
        let mut env = Vec::from_iter(profile.map(|(name, value)| (name, value.into())));
        // Whatever Cargo's settings say, its records must be where they are looked for.
        env.push(("CARGO_BUILD_BUILD_DIR", target.path().into()));
        env.push(("CARGO_BUILD_DEP_INFO_BASEDIR", workspace.into()));
        env.extend(
            batch[0]
                .is_alone
                .then(|| ("CARGO_ENCODED_RUSTFLAGS", "".into())),
        );
        let limits = Limits {
            output: 1 << 36,
            ..compiler_limits(TIME_LIMIT, 1 << 40)
        };
        let execution = worker.run(&Job {
            env: &env,
            directory: Some(workspace),
            ..Job::new(Role::Helper, command(batch, &target.path())?, limits)
        })?;

        let stdout = execution.stdout.content().head(usize::MAX)?;
        let stdout = String::from_utf8_lossy(&stdout);
        let messages = Vec::from_iter(stdout.lines().flat_map(serde_json::from_str));
        let (complaint, shown) = (execution.stderr.last_lines(30), workspace.display());
        let has_begun =
            (messages.iter()).any(|message: &CargoMessage| message.reason == "build-finished");
        ensure!(has_begun, "Cargo cannot build {shown}:\n{complaint}");

        let folder = self.workspace.new_folder()?;
        let said = |level, is_relevant: &dyn Fn(&CargoMessage) -> bool| {
            let words = of_level(
                level,
                messages.iter().filter(|message| is_relevant(message)),
            )?;
            Some(diagnostics::plain(&words, |file| {
                self.shown(&workspace.join(file))
            }))
        };
        if let Some(words) = said("error", &CargoMessage::lacks_linker) {
            bail!("Cargo cannot build {shown}:\n{words}");
        }
        let built = batch.iter().map(|bin| {
            let mut about = messages.iter().filter(|message| message.is_about(bin));
            let Some(artifact) = about.find_map(|message| message.executable.as_ref()) else {
                let words = said("error", &|message| message.is_about(bin))
                    .or_else(|| said("error", &CargoMessage::is_about_a_library));
                return Ok(Built::Failed(words.unwrap_or_else(|| complaint.clone())));
            };
            os::reserve_stack(artifact).context("cannot set a program's stack size")?;
            let copy = folder.join(bin.bin.clone() + std::env::consts::EXE_SUFFIX);
            fs::hard_link(artifact, &copy).or_else(|_| fs::copy(artifact, &copy).map(drop))?;
            let listed = fs::read(artifact.with_extension("d")).unwrap_or_default();
            let listed = cache::parse_dependencies(&listed).into_iter();
            let dependencies = Vec::from_iter(listed.map(|path| workspace.join(path)));
            target.add_product(artifact);
            os::make_executable(&copy)?;
            let warnings = said("warning", &|message| message.is_about(bin)).unwrap_or_default();
            Ok(Built::Ready(Arc::new(Program {
                key: self.record_bin(bin, kind, &dependencies, &warnings, began),
                warnings,
                dependencies,
                ..Program::executable(copy, language)
            })))
        });
        built.collect()
    }
}

fn command(batch: &[&CargoBin], target: &Path) -> Result<Vec<OsString>> {
    let cargo =
        which::which("cargo").context("cannot find `cargo`; install Rust, or put it on PATH")?;
    let fixed = "build --release --keep-going --message-format=json --color=never --target-dir";
    let mut args = vec![cargo.into()];
    args.extend(fixed.split(' ').map(OsString::from).chain([target.into()]));
    args.extend(["--manifest-path".into(), batch[0].manifest.clone().into()]);
    let packages = batch.iter().map(|bin| format!("--package={}", bin.package));
    let bins = batch.iter().map(|bin| format!("--bin={}", bin.bin));
    args.extend((BTreeSet::from_iter(packages).into_iter().chain(bins)).map(OsString::from));
    Ok(args)
}

impl CargoMessage {
    fn is_about(&self, bin: &CargoBin) -> bool {
        let is_it = |target: &CargoTarget| target.name == bin.bin && target.kind == ["bin"];
        self.manifest_path.as_ref() == Some(&bin.manifest) && self.target.iter().any(is_it)
    }

    fn lacks_linker(&self) -> bool {
        let starts = ["linker `", "could not exec the linker"];
        (self.message.iter()).any(|said| starts.iter().any(|start| said.message.starts_with(start)))
    }

    fn is_about_a_library(&self) -> bool {
        self.target.iter().any(|target| target.kind != ["bin"])
    }
}

fn of_level<'a>(level: &str, messages: impl Iterator<Item = &'a CargoMessage>) -> Option<String> {
    let mut log = Log::default();
    let diagnostics = messages.filter_map(|message| message.message.as_ref());
    for diagnostic in diagnostics.filter(|diagnostic| diagnostic.level.starts_with(level)) {
        log.push(
            diagnostic
                .rendered
                .as_deref()
                .unwrap_or_default()
                .as_bytes(),
        );
    }
    (log.len() > 0).then(|| log.first_lines(40))
}
