//! Finds compilers and interpreters, and gives them and their programs an environment.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// The system's own libraries, and compilers and runtimes, fail in odd ways without these.
const KEPT: [&str; 17] = [
    "APPDATA",
    "ComSpec",
    "INCLUDE",
    "JAVA_HOME",
    "LIB",
    "LOCALAPPDATA",
    "NUMBER_OF_PROCESSORS",
    "PATH",
    "PATHEXT",
    "PROCESSOR_ARCHITECTURE",
    "ProgramData",
    "ProgramFiles",
    "ProgramFiles(x86)",
    "SystemDrive",
    "SystemRoot",
    "USERPROFILE",
    "windir",
];

/// All that a program sees of the environment, if it is not trusted with the user's.
pub fn basic_environment(folder: &Path) -> Vec<(&'static str, OsString)> {
    let kept = (KEPT.into_iter()).filter_map(|name| Some((name, env::var_os(name)?)));
    // GCC may be unable to use a folder whose path is not ASCII, but can use the user's own.
    let temporary = Some(super::short_paths::ascii_argument(folder.as_os_str()))
        .filter(|path| path.is_ascii())
        .unwrap_or_else(|| env::temp_dir().into());
    kept.chain(["TEMP", "TMP"].map(|name| (name, temporary.clone())))
        .collect()
}

/// What a compiler and its products need, to find the libraries that came with it. Git for Windows
/// and many others put a `libstdc++-6.dll` of their own on PATH.
pub fn library_search(compiler: &Path) -> Option<(&'static str, OsString)> {
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = [compiler.parent()?.to_owned()].into_iter();
    let list = env::join_paths(folders.chain(env::split_paths(&path)));
    Some(("PATH", list.ok()?))
}

/// Searches PATH. A relative path starts at `root`.
pub fn find_tool(name: &Path, root: &Path) -> Option<PathBuf> {
    let find = |name: &Path| which::which_in(name, env::var_os("PATH"), root).ok();
    if name != Path::new("python3") {
        return find(name);
    }
    // Python's installer makes no `python3`, and puts only `py` on PATH unless it is asked for more.
    // What is in WindowsApps may be no Python at all, but an advertisement for the Store's.
    let found = ["python", "py", "python3"].map(|name| find(name.as_ref()));
    let is_alias = |path: &PathBuf| {
        path.parent()
            .is_some_and(|folder| folder.ends_with("WindowsApps"))
    };
    found.into_iter().flatten().min_by_key(is_alias)
}

/// Whether the path is the system's own, and so no part of a user's library. A compiler's headers are
/// wherever it was unpacked, but MinGW keeps them below a folder that is named for its target.
pub fn is_system_path(path: &Path) -> bool {
    let is_mingws = (path.parent().into_iter().flatten()).any(|part| {
        let part = part.to_string_lossy().to_lowercase();
        part.ends_with("mingw32") || ["mingw64", "ucrt64", "clang64"].contains(&&*part)
    });
    is_mingws || env::var_os("SystemRoot").is_some_and(|root| path.starts_with(root))
}
