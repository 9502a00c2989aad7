//! The user's own classes that a Java source names. Their sources are copied beside its copy, where
//! javac finds those that it needs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{TYPE_WORDS, code_of, has_main};
use crate::base::text::RealPath;
use crate::build::flags;
use crate::build::python::Modules;
use crate::build::sources::{self, SourceFile};

/// Looks where javac would if it were run in the folder above the source's package.
pub fn own_classes(path: &Path, entry: &SourceFile) -> Modules {
    let code = code_of(&String::from_utf8_lossy(&entry.content), true);
    let depth = package_of(&code).iter().count();
    let mut roots = Vec::from_iter(path.ancestors().nth(depth + 1).map(Path::to_owned));
    roots.extend(flags::listed_in("CLASSPATH"));
    let (mut modules, mut unread) = (Modules::default(), vec![code]);
    let mut seen = BTreeSet::from([entry.place.clone()]);
    while let Some(code) = unread.pop() {
        for (place, is_neighbour) in places_named(&code) {
            let mut files = roots.iter().map(|root| root.join(&place));
            // A link could lead to an answer.
            let is_java = |real: PathBuf| real.extension() == Some("java".as_ref());
            let Some(file) = files.find(|file| file.real_path().is_ok_and(is_java)) else {
                continue;
            };
            if file == path || !seen.insert(place.clone()) {
                continue;
            }
            let Ok(content) = sources::content(&file, true) else {
                continue;
            };
            // The solution to a problem called Queue must not stand in for java.util.Queue.
            if !(is_neighbour && has_main(&content)) {
                unread.push(code_of(&String::from_utf8_lossy(&content), true));
                modules.copies.push(SourceFile { place, content });
                modules.origins.push(file);
            }
        }
    }
    modules
}

/// The names in the code, each whole with its dots and with any `*` that ends it.
fn names(code: &str) -> impl Iterator<Item = &str> + Clone {
    code.split(|c: char| !c.is_alphanumeric() && !"_$.*".contains(c))
        .flat_map(|name| match name.ends_with(".*") {
            true => vec![name],
            false => name.split('*').collect(),
        })
        .map(|name| name.trim_matches('.'))
        .filter(|name| !name.is_empty())
}

fn package_of(code: &str) -> PathBuf {
    let mut names = names(code);
    let package = names.next().filter(|&word| word == "package");
    PathBuf::from_iter(package.and(names.next()).unwrap_or_default().split('.'))
}

/// Each file that could hold a class that the code uses, and whether that is in the code's package.
fn places_named(code: &str) -> BTreeSet<(PathBuf, bool)> {
    let pairs = names(code).zip(names(code).skip(1));
    let declared = pairs.filter(|(word, _)| TYPE_WORDS.contains(word));
    let declared = BTreeSet::from_iter(declared.map(|(_, name)| name));
    let opened = names(code).filter_map(|name| name.strip_suffix(".*"));
    let opened = Vec::from_iter(opened.map(|package| PathBuf::from_iter(package.split('.'))));
    let (package, mut places) = (package_of(code), BTreeSet::new());
    for name in BTreeSet::from_iter(names(code)) {
        let parts = Vec::from_iter(name.split('.'));
        if declared.contains(parts[0]) {
            continue;
        }
        places.insert((package.join(parts[0]).with_extension("java"), true));
        let imported = opened.iter().map(|package| package.join(parts[0]));
        let qualified = (2..=parts.len()).map(|length| PathBuf::from_iter(&parts[..length]));
        let others = imported.chain(qualified);
        places.extend(others.map(|class| (class.with_extension("java"), false)));
    }
    places
}
