//! Makes a precompiled header, in a process of its own that outlives the grader.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::prelude::HEADER;
use crate::build::scan;
use crate::build::{admission, apple, cache, flags};
use crate::os;
use crate::store::{self, Key, SharedFolder};

const ROLE: &str = "--internal-precompiler";
/// The names in a header's folder.
pub const SOURCE: &str = "precompiled.h";
pub const LISTING: &str = "precompiled.d";
pub const UNFINISHED: &str = "unfinished.gch";
pub const PRODUCT: &str = "bits/stdc++.h.gch";
pub const RECORD: &str = "record";

/// The record is written last, and holds nothing if the header could not be made.
#[derive(Serialize, Deserialize)]
pub struct HeaderRecord(pub Option<MadeHeader>);

#[derive(Serialize, Deserialize)]
pub struct MadeHeader {
    pub is_clangs: bool,
    /// Every header that the compiler searched for.
    pub sought: BTreeSet<PathBuf>,
    /// The product, and all that it was made from.
    files: Vec<PathBuf>,
    stamps: Key,
}

impl MadeHeader {
    pub fn is_intact(&self) -> bool {
        stamps(&self.files) == self.stamps
    }
}

fn stamps(files: &[PathBuf]) -> Key {
    Key::of(Vec::from_iter(files.iter().map(|file| os::stamp(file))))
}

pub struct HeaderOrder {
    pub folder: PathBuf,
    pub command: Vec<OsString>,
}

impl HeaderOrder {
    /// Starts the process that makes the header. If it fails, builds only stay as slow as they were.
    pub fn place(self) {
        let Ok(grader) = std::env::current_exe() else {
            return;
        };
        let maker = Command::new(grader)
            .arg(ROLE)
            .arg(self.folder)
            .args(self.command)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn();
        // A grader that watches lives long enough to have to reap the process.
        _ = maker.map(|mut maker| std::thread::Builder::new().spawn(move || maker.wait()));
    }
}

/// Returns only if this process was not started by [`HeaderOrder::place`].
pub fn serve_if_precompiler() {
    let mut args = std::env::args_os().skip(1);
    if args.next().is_some_and(|role| role == ROLE)
        && let Some(folder) = args.next()
    {
        os::move_to_background();
        serve(folder.as_ref(), &Vec::from_iter(args));
        std::process::exit(0);
    }
}

fn serve(folder: &Path, command: &[OsString]) -> Option<()> {
    // One header is made at a time. A later build will ask again for any other.
    // This lock is not on the shared folder itself, because making room locks that folder.
    let _turn = SharedFolder::claim(&folder.parent()?.with_file_name("precompiling"))?;
    let held = SharedFolder::claim(folder)?;
    store::OwnedFolder::at(folder)?;
    if let Some(HeaderRecord(Some(made))) = store::load(&folder.join(RECORD))
        && made.is_intact()
    {
        return None;
    }
    let empty = || {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        entries.for_each(|entry| _ = os::remove(&entry.path()));
    };
    empty();
    held.make_room();
    let made = make(folder, command).inspect_err(|_| empty()).ok();
    held.make_room();
    store::save(&folder.join(RECORD), &HeaderRecord(made));
    Some(())
}

fn make(folder: &Path, command: &[OsString]) -> Result<MadeHeader> {
    let [source, unfinished, product] = [SOURCE, UNFINISHED, PRODUCT].map(|name| folder.join(name));
    let stand_in = folder.join(HEADER);
    fs::write(&source, format!("#include <{HEADER}>\n"))?;
    // GCC reads this stand-in for a second include, and whenever it turns the precompiled form down.
    store::write_atomically(&stand_in, format!("#include_next <{HEADER}>\n").as_bytes())?;
    let (compiler, args) = command.split_first().context("no command")?;
    let supplied = apple::supply_header(folder)?;
    let began = std::time::SystemTime::now();
    let status = Command::new(compiler)
        .args(args)
        .args(supplied)
        .current_dir(folder)
        .env_clear()
        .envs(os::basic_environment(folder))
        .envs(flags::environment(compiler.as_ref(), false))
        .status()?;
    ensure!(status.success(), "the compiler failed");
    File::options().write(true).open(&unfinished)?.sync_all()?;
    fs::rename(&unfinished, &product)?;

    let mut files = cache::parse_dependencies(&fs::read(folder.join(LISTING))?);
    let has_changed =
        |file: &PathBuf| !file.starts_with(folder) && cache::has_changed_since(began, file);
    ensure!(!files.iter().any(has_changed), "a header has changed");
    let mut sought = BTreeSet::new();
    for text in files.iter().filter_map(|file| admission::text_of(file)) {
        sought.extend(scan::c::headers(&text).map(|header| header.name.into()));
    }
    let is_clangs =
        crate::base::streams::Content::file(&product).head(4)? == admission::CLANG_MAGIC;
    files.extend([stand_in, product]);
    Ok(MadeHeader {
        is_clangs,
        sought,
        stamps: stamps(&files),
        files,
    })
}
