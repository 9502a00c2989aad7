//! Keeps `bits/stdc++.h` precompiled for each compiler and set of flags. A build uses it if it is
//! there, and comes to the same program and the same key if it is not.

mod maker;
mod prelude;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use super::program::CommandTemplate;
use super::recipe::Recipe;
use super::{Builder, flags};
use crate::os::{self, Execution};
use crate::store::{self, Key, SharedFolder};
pub use maker::serve_if_precompiler;
use maker::{HeaderOrder, HeaderRecord};
use prelude::HEADER;

const SWITCH: &str = "GRADER_PRECOMPILE";
/// The cause of a failure, such as a full disk, may be gone by then.
const RETRY_AFTER: Duration = Duration::from_secs(3600);

/// The first header that a build went without. It is made once the judging is over, so that it
/// neither delays a verdict nor disturbs a measurement.
#[derive(Default)]
pub struct WantedHeader(OnceLock<HeaderOrder>);

impl Drop for WantedHeader {
    fn drop(&mut self) {
        if let Some(order) = self.0.take() {
            order.place();
        }
    }
}

pub struct Precompiled {
    pub folder: SharedFolder,
    /// The arguments that make the compiler use the header.
    pub args: Vec<OsString>,
}

impl Precompiled {
    /// Only a plain error shows that a failure is the source's own.
    pub fn may_have_caused(&self, failure: &Execution) -> bool {
        let signs = [
            "PCH",
            "precompiled header",
            "AST file",
            "internal compiler error",
        ];
        let said = |sign| failure.stderr.contains(sign);
        failure.stopped.is_none() && (!said(": error: ") || signs.into_iter().any(said))
    }
}

impl Builder<'_> {
    pub(super) fn precompiled(&self, recipe: &Recipe) -> Option<Precompiled> {
        let is_off = std::env::var_os(SWITCH).is_some_and(|value| value == "0");
        let template = header_template(recipe).filter(|_| !is_off)?;
        let [file] = &recipe.files[..] else {
            return None;
        };
        let prelude = prelude::read(&String::from_utf8_lossy(&file.content))?;
        let searched = flags::searched_folders(&recipe.flags);
        let has_own = |folder: &Path| {
            folder.join(HEADER).exists() || flags::precompiled(&folder.join(HEADER)).exists()
        };
        if has_own(recipe.source.path().parent()?) || searched.iter().any(|folder| has_own(folder))
        {
            return None;
        }
        let flags = [header_flags(&recipe.flags)?, prelude.settings].concat();
        let compiler = recipe.toolchain.compiler.as_ref()?;
        let key = Key::of((compiler, os::stamp(compiler), &template, &flags));
        let place = SharedFolder::place(key)?;

        let (folder, record) = (SharedFolder::join(&place), place.join(maker::RECORD));
        let is_recent = |stamp: os::Stamp| {
            stamp
                .changed_at()
                .elapsed()
                .is_ok_and(|age| age < RETRY_AFTER)
        };
        let made = match store::load(&record) {
            Some(HeaderRecord(Some(made))) if made.is_intact() => made,
            Some(HeaderRecord(None)) if os::stamp(&record).is_some_and(is_recent) => return None,
            _ => {
                _ = (self.wanted_header.0).set(order(compiler, template, flags, place));
                return None;
            }
        };
        // The header was made without the user's folders, so that one header serves every project.
        let is_shadowed =
            |name: &PathBuf| searched.iter().any(|folder| folder.join(name).is_file());
        // Clang puts the header before the source's first line, and GCC puts it where the include is.
        if made.sought.iter().any(is_shadowed) || made.is_clangs && !prelude.is_empty {
            return None;
        }
        let args = match made.is_clangs {
            true => vec!["-include-pch".into(), place.join(maker::PRODUCT).into()],
            false => vec!["-fpch-deps".into(), "-isystem".into(), place.into()],
        };
        folder.map(|folder| Precompiled { folder, args })
    }
}

/// The language's command, changed to compile a header. The command must be shaped like the
/// built-in one.
fn header_template(recipe: &Recipe) -> Option<Vec<String>> {
    let mut template = recipe.language.compile.get(1..)?.to_vec();
    let index = template.windows(2).position(|pair| pair == ["-x", "c++"])?;
    template[index + 1].push_str("-header");
    let is_plain =
        template.iter().any(|word| word == "-MD") && header_flags(&template)? == template;
    template.push("-c".to_owned());
    (is_plain && recipe.lists_dependencies()).then_some(template)
}

/// The flags that bear on the header, unless some of them bring in other code.
fn header_flags(all: &[String]) -> Option<Vec<String>> {
    let is_code = |word: &String| {
        let is_file = Path::new(word).is_absolute() && Path::new(word).is_file();
        let is_library = [".a", ".so", ".o"].iter().any(|end| word.ends_with(end));
        word.starts_with('@') || word.starts_with("-include") || is_file && !is_library
    };
    let is_alone = flags::forced_headers(all).is_empty() && !all.iter().any(is_code);
    let mut kept = flags::without_paths(all);
    kept.retain(|word| !word.starts_with("-l") && !word.starts_with("-Wl,"));
    is_alone.then_some(kept)
}

fn order(
    compiler: &Path,
    template: Vec<String>,
    flags: Vec<String>,
    folder: PathBuf,
) -> HeaderOrder {
    let file = |name: &str| vec![OsString::from(folder.join(name))];
    let command = CommandTemplate {
        executable: compiler.to_owned(),
        template,
        values: vec![
            ("flags", flags.into_iter().map(OsString::from).collect()),
            ("source", file(maker::SOURCE)),
            ("entry", file(maker::SOURCE)),
            ("binary", file(maker::UNFINISHED)),
            ("deps", file(maker::LISTING)),
        ],
    };
    let command = command.args();
    HeaderOrder { folder, command }
}
