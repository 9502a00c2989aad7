//! Builds Cargo bins in release mode.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::cache;
use super::{Builder, Built, Program, compiler_limits};
use crate::fingerprint::{Key, changed_at};
use crate::plan::{CargoBin, Limits};
use crate::run::{Job, Log, Slot};

const TIME_LIMIT: Duration = Duration::from_secs(3600);

/// A line of `--message-format=json`.
#[derive(Deserialize)]
struct Message {
    reason: String,
    manifest_path: Option<PathBuf>,
    target: Option<Target>,
    executable: Option<PathBuf>,
    message: Option<Diagnostic>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    kind: Vec<String>,
}

#[derive(Deserialize)]
struct Diagnostic {
    level: String,
    rendered: Option<String>,
}

/// Groups bins into as few Cargo commands as is safe. Bins of one name in two packages overwrite
/// each other, and `--bin` applies to every package of a command, so those go in separate ones.
pub fn batches<'a>(bins: &[&'a CargoBin]) -> Vec<Vec<&'a CargoBin>> {
    let mut batches: Vec<Vec<&CargoBin>> = Vec::new();
    for package in bins.chunk_by(|a, b| a.manifest == b.manifest) {
        let fits = |batch: &&mut Vec<&CargoBin>| {
            let clashes = |other: &&CargoBin| {
                package[0]
                    .siblings
                    .iter()
                    .any(|name| other.siblings.contains(name))
            };
            batch[0].workspace == package[0].workspace && !batch.iter().any(clashes)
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
    pub fn build_with_cargo(&self, batch: &[&CargoBin], slot: &mut Slot) -> Result<Vec<Built>> {
        let language = self
            .languages
            .named("rust")
            .context("there is no language `rust`")?;
        let workspace = &batch[0].workspace;
        let target = self
            .workspace
            .folder()
            .join("cargo")
            .join(Key::default().add((workspace, self.sanitize)).finish());
        fs::create_dir_all(&target)?;
        // Held until the bins are linked elsewhere, or another grader's build could replace them.
        let lock = File::open(&target)?;
        while matches!(lock.try_lock(), Err(fs::TryLockError::WouldBlock)) {
            slot.pause()?;
        }

        let release = target.join("release");
        if has_backdated_source(&release, workspace) {
            fs::remove_dir_all(&release)?;
        }

        let cargo = which::which("cargo")
            .context("cannot find `cargo`; install Rust, or put it on PATH")?;
        let mut args: Vec<OsString> = vec![cargo.into()];
        args.extend(
            [
                "build",
                "--release",
                "--keep-going",
                "--message-format=json",
                "--color=never",
            ]
            .map(Into::into),
        );
        args.extend(["--target-dir".into(), target.into()]);
        let packages: BTreeSet<_> = batch
            .iter()
            .map(|bin| format!("--package={}", bin.package))
            .collect();
        args.extend(
            packages
                .into_iter()
                .chain(batch.iter().map(|bin| format!("--bin={}", bin.bin)))
                .map(Into::into),
        );
        let checks = [
            "CARGO_PROFILE_RELEASE_OVERFLOW_CHECKS=true",
            "CARGO_PROFILE_RELEASE_DEBUG_ASSERTIONS=true",
        ];
        let env: Vec<_> = checks
            .into_iter()
            .filter(|_| self.sanitize)
            .map(OsString::from)
            .collect();
        let limits = Limits {
            output: 1 << 36,
            ..compiler_limits(TIME_LIMIT, crate::sys::total_memory())
        };
        slot.prepare(None)?;
        let execution = slot.run(&Job {
            env: &env,
            directory: Some(workspace),
            ..Job::new(args, limits)
        })?;

        let stdout = execution.stdout.head(usize::MAX)?;
        let messages: Vec<Message> = stdout
            .split(|&byte| byte == b'\n')
            .filter_map(|line| serde_json::from_slice(line).ok())
            .collect();
        let complaint = execution.stderr.last_lines(30);
        let began = messages
            .iter()
            .any(|message| message.reason == "build-finished");
        ensure!(
            began,
            "Cargo cannot build {}:\n{complaint}",
            workspace.display()
        );

        let folder = self.workspace.new_folder()?;
        let built = batch.iter().map(|bin| {
            let artifact = messages
                .iter()
                .filter(|message| message.is_about(bin))
                .find_map(|message| message.executable.as_ref());
            let Some(artifact) = artifact else {
                return Ok(Built::Failed(
                    errors(&messages, bin).unwrap_or_else(|| complaint.clone()),
                ));
            };
            let own = folder.join(&bin.bin);
            fs::hard_link(artifact, &own).or_else(|_| fs::copy(artifact, &own).map(drop))?;
            let listed = fs::read(artifact.with_extension("d")).unwrap_or_default();
            Ok(Built::Ready(Arc::new(Program {
                dependencies: cache::parse_dependencies(&listed),
                ..Program::executable(own, language)
            })))
        });
        built.collect()
    }
}

/// Cargo goes by modification times, so it misses a source that `mv`, `cp -p` or `unzip` replaced
/// with an older file.
fn has_backdated_source(release: &Path, workspace: &Path) -> bool {
    let modified_at = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
    let entries = release
        .join("deps")
        .read_dir()
        .into_iter()
        .flatten()
        .flatten();
    let mut lists = entries
        .map(|entry| entry.path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "d"));
    lists.any(|list| {
        let built_at = modified_at(&list);
        let sources = cache::parse_dependencies(&fs::read(&list).unwrap_or_default());
        // The workspace's own files are the ones with relative paths.
        let mut own = sources
            .iter()
            .filter(|path| path.is_relative())
            .map(|path| workspace.join(path));
        own.any(|path| modified_at(&path) < built_at && built_at < changed_at(&path))
    })
}

impl Message {
    fn is_about(&self, bin: &CargoBin) -> bool {
        self.manifest_path.as_ref() == Some(&bin.manifest)
            && self
                .target
                .as_ref()
                .is_some_and(|target| target.name == bin.bin && target.kind == ["bin"])
    }
}

/// The errors in the bin itself, or else in the libraries that it may rest on.
fn errors(messages: &[Message], bin: &CargoBin) -> Option<String> {
    let is_library = |message: &Message| {
        message
            .target
            .as_ref()
            .is_some_and(|target| target.kind != ["bin"])
    };
    let choices: [&dyn Fn(&Message) -> bool; 2] = [&|message| message.is_about(bin), &is_library];
    choices.into_iter().find_map(|is_relevant| {
        let mut log = Log::default();
        let diagnostics = messages
            .iter()
            .filter(|message| is_relevant(message))
            .filter_map(|message| message.message.as_ref());
        for error in diagnostics.filter(|diagnostic| diagnostic.level.starts_with("error")) {
            log.push(error.rendered.as_deref().unwrap_or_default().as_bytes());
        }
        (log.len() > 0).then(|| log.first_lines(40))
    })
}
