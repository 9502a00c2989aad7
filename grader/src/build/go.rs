//! What Go's builds need. To keep Go's standard library compiled, the grader compiles the packages
//! that a solution imports into a shared cache, which the solution's own build can only read.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use anyhow::Result;

use super::flags;
use super::recipe::Recipe;
use super::toolchain::compiler_limits;
use crate::base::terms::{MIB, Role};
use crate::base::text::RealPath;
use crate::os::{self, Job, Worker};
use crate::store::{self, Key, SharedFolder};

/// A solution stands alone: no module around it, no C inside it, and no toolchain to download.
const SETTINGS: [(&str, &str); 4] = [
    ("GO111MODULE", "off"),
    ("CGO_ENABLED", "0"),
    ("GOTOOLCHAIN", "local"),
    ("GOFLAGS", ""),
];
const TIME_LIMIT: Duration = Duration::from_secs(600);

/// Go passes over a file that is named like a test, or whose name starts with a sign.
pub fn file_name(name: &Path) -> Option<PathBuf> {
    let name = name.to_string_lossy();
    let is_plain = name.starts_with(char::is_alphanumeric) && !name.ends_with("_test.go");
    (!is_plain).then(|| "main.go".into())
}

/// The variables that a solution's build gets.
pub fn environment(cache: Option<&GoCache>) -> Vec<(&'static str, OsString)> {
    let mut variables = Vec::from(SETTINGS.map(|(name, value)| (name, value.into())));
    if let Some(folder) = cache.map(|cache| cache.folder.path()) {
        variables.push(("GOCACHE", folder.join("cache").into()));
        variables.push(("XDG_CONFIG_HOME", folder.into()));
    }
    variables
}

pub struct GoCache {
    pub folder: SharedFolder,
}

impl GoCache {
    /// `None` where the user has no cache folder.
    pub fn for_build(recipe: &Recipe, worker: &mut dyn Worker) -> Result<Option<Self>> {
        // Two workers would only compile the same packages.
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = os::lock(&TURN);
        let Some(cache) = Self::open(recipe) else {
            return Ok(None);
        };
        let mark =
            |package: &str| (cache.folder.path()).join(format!("ready/{}", Key::of(package)));
        let mut packages = standard_imports(recipe);
        packages.retain(|package| !mark(package).exists());
        if !packages.is_empty() {
            let mut args = vec![recipe.toolchain.tool.clone().into(), "build".into()];
            args.extend(recipe.flags.iter().chain(&packages).map(OsString::from));
            let job = Job {
                env: &[
                    environment(Some(&cache)),
                    flags::environment(&recipe.toolchain.tool, true),
                ]
                .concat(),
                ..Job::new(Role::Helper, args, compiler_limits(TIME_LIMIT, 8192 * MIB))
            };
            // After a failure, the solution's own build compiles the packages or says what is wrong.
            if worker.run(&job)?.succeeded() {
                (packages.iter()).for_each(|package| store::save(&mark(package), package));
            }
            cache.folder.make_room();
        }
        Ok(Some(cache))
    }

    fn open(recipe: &Recipe) -> Option<Self> {
        let tool = &recipe.toolchain.tool;
        let place = SharedFolder::place(Key::of((tool, os::stamp(tool), &recipe.flags)))?;
        fs::create_dir_all(&place).ok()?;
        let folder = SharedFolder::join(&place)?;
        // Go would fail once a day to trim a cache that it cannot write, so the cache is marked as
        // just trimmed.
        let now = SystemTime::UNIX_EPOCH.elapsed().ok()?.as_secs().to_string();
        for (file, content) in [("cache/trim.txt", &*now), ("go/telemetry/mode", "off")] {
            store::write_atomically(&place.join(file), content.as_bytes()).ok()?;
        }
        Some(Self { folder })
    }
}

/// Only the name of a folder in Go's own sources gets from a solution to the trusted build.
fn standard_imports(recipe: &Recipe) -> Vec<String> {
    let tool = recipe.toolchain.tool.real_path().unwrap_or_default();
    let sources = tool.ancestors().nth(2).unwrap_or(Path::new("")).join("src");
    let is_standard = |name: &&str| {
        name.starts_with(|c: char| c.is_ascii_lowercase())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '/')
            && !name.starts_with("cmd")
            && (sources
                .join(name)
                .read_dir()
                .into_iter()
                .flatten()
                .flatten())
            .any(|entry| recipe.language.claims(&entry.path()))
    };
    let mut packages = vec!["runtime".to_owned()];
    for file in &recipe.files {
        let code = String::from_utf8_lossy(&file.content);
        for declaration in code.split("import").skip(1) {
            let is_group = declaration.trim_start().starts_with('(');
            let list = declaration.split(if is_group { ')' } else { '\n' }).next();
            let names = list
                .unwrap_or_default()
                .split(['"', '`'])
                .skip(1)
                .step_by(2);
            packages.extend(names.filter(is_standard).map(String::from));
        }
    }
    packages
}
