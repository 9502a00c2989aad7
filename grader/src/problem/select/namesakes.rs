//! `r1-a/main.cpp` and `r1/a/main.cpp` come to one name, and only a number tells them apart. The number
//! is worked out from the disk, so that it is the same whichever sources a command names.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::naming::TaskName;
use crate::problem::beside::{Finder, OwnTests, without_variant};
use crate::problem::listing::{entries, name_of, stem_of};
use crate::problem::project::Project;

/// A folder's sources, by the last part of the name that their problem may have. All are under the
/// empty name too, which stands for the folder's own problem.
type SourcesByName = HashMap<String, Vec<PathBuf>>;

pub struct Namesakes<'a> {
    project: &'a Project,
    listings: HashMap<PathBuf, SourcesByName>,
}

impl<'a> Namesakes<'a> {
    pub fn new(project: &'a Project) -> Self {
        let listings = HashMap::new();
        Self { project, listings }
    }

    /// How many folders that sort before this problem's hold a problem of the same name.
    pub fn count_before(&mut self, tests: &OwnTests, name: &str, finder: &mut Finder) -> usize {
        let root = &self.project.root;
        if !tests.key.folder.starts_with(root) {
            return 0;
        }
        let mut homes = homes_of(name, root);
        homes.extend((name_of(root) == name).then(|| (root.clone(), "")));
        let mut has_the_name = |source: &PathBuf| {
            let other = finder.find(source, false);
            !other.stores.is_empty() && TaskName::of_problem(&other, root).full == name
        };
        let mut count = 0;
        for (home, rest) in homes {
            let folders = [home.clone(), home.join("src"), home.join("src/bin")];
            for folder in folders
                .into_iter()
                .filter(|folder| *folder < tests.key.folder)
            {
                let mut sources = self.listing(folder).get(rest).into_iter().flatten();
                count += usize::from(sources.any(&mut has_the_name));
            }
        }
        count
    }

    fn listing(&mut self, folder: PathBuf) -> &SourcesByName {
        let languages = &self.project.config.languages;
        self.listings.entry(folder).or_insert_with_key(|folder| {
            let mut sources = SourcesByName::new();
            for (name, path) in entries(folder).unwrap_or_default() {
                if languages.of_file(&path).is_some() {
                    let stem = stem_of(&path);
                    for key in BTreeSet::from(["", &name, &stem, without_variant(&stem)]) {
                        sources
                            .entry(key.to_owned())
                            .or_default()
                            .push(path.clone());
                    }
                }
            }
            sources
        })
    }
}

/// `folder`, and each folder below it whose path spells the start of the name, with the rest of the name.
fn homes_of<'a>(name: &'a str, folder: &Path) -> Vec<(PathBuf, &'a str)> {
    let mut homes = vec![(folder.to_owned(), name)];
    for end in name
        .match_indices('-')
        .map(|(end, _)| end)
        .chain([name.len()])
    {
        let (start, rest) = (&name[..end], name.get(end + 1..).unwrap_or_default());
        if !["", ".", ".."].contains(&start) && folder.join(start).is_dir() {
            homes.extend(homes_of(rest, &folder.join(start)));
        }
    }
    homes
}
