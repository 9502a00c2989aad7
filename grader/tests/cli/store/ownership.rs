//! The grader deletes or replaces only what it can show that it made.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use fastrand::Rng;

use crate::support::{Project, SUM_C};

/// Folders, from the project's root, where the grader sweeps or writes.
const FOLDERS: &str = ". cases .grader .grader/tmp .grader/build .grader/cargo .grader/results \
    .grader/written .grader/outputs .grader/outputs/sum .grader/outputs/sum/a.c ../cache/grader/tmp \
    ../cache/grader/build ../cache/grader/results ../cache/grader/outputs ../cache/grader/shared";
/// Names that look like the grader's own.
const NAMES: &str = ".import_notes .import-cache .imported_old thesis a1B2c3 notes-20240101 \
    0123456789abcdef0123456789abcdef .owner record 1.out stress.in -rf é";
const COMMANDS: [&str; 11] = [
    "run",
    "run --cached",
    "run --first-failure --json data.json --markdown README.md",
    "run --junit judge.toml",
    "run --html cases/sum/1.in",
    "-C ../loose A.c --cached",
    "bundle sum/good.c -o mine.c",
    "stress sum/a.c --input a,b:1..9 --seed 1 --runs 5",
    "import ../download --task more",
    "new other --lang c",
    "init",
];

/// Makes a folder with a record in it that shows the folder to be the grader's.
pub fn make_graders_folder(folder: &Path) {
    let checksum = xxhash_rust::xxh3::xxh3_64(b"null").to_le_bytes();
    fs::create_dir_all(folder).unwrap();
    fs::write(folder.join(".owner"), [&checksum[..], b"null"].concat()).unwrap();
}

/// A project, and the files in and around it that are a person's.
struct Home {
    project: Project,
    planted: BTreeMap<PathBuf, String>,
}

impl Home {
    fn new(random: &mut Rng) -> Self {
        let mut home = Self {
            project: Project::empty(),
            planted: BTreeMap::new(),
        };
        let wrong = SUM_C.replace("a + b", "a - b");
        for (path, content) in [
            ("cases/sum/1.in", "1 2\n"),
            ("cases/sum/1.out", "3\n"),
            ("solutions/sum/a.c", &wrong),
            ("solutions/sum/good.c", SUM_C),
            ("../loose/A.c", &wrong),
            ("../loose/A1.in", "1 2\n"),
            ("../loose/A1.out", "3\n"),
            ("../download/1.in", "2 2\n"),
            ("../download/1.out", "4\n"),
        ] {
            home.plant(path, content);
        }
        home.project.write("judge.toml", "# Mine.\n");
        for path in ["README.md", "data.json", "mine.c"] {
            home.plant(format!("{path}.previous"), "an older draft");
            home.project.write(path, format!("my {path}"));
        }
        for (number, folder) in FOLDERS.split(' ').enumerate() {
            let is_new = !home.project.root.join(folder).exists();
            if is_new && random.u8(..4) == 0 {
                home.link(folder, &format!("../elsewhere/{number}"));
            }
            for name in NAMES.split(' ') {
                // In `cases`, any other name would be a broken task.
                if folder == "cases" && !name.starts_with(".import") {
                    continue;
                }
                let path = format!("{folder}/{name}");
                match random.u8(..8) {
                    0 => home.plant(&path, &path),
                    1 | 2 => home.plant(format!("{path}/deep/1.out"), &path),
                    3 => home.link(&path, &format!("../elsewhere/{number}{name}")),
                    _ => {}
                }
            }
        }
        home
    }

    fn plant(&mut self, path: impl AsRef<Path>, content: &str) {
        self.project.write(&path, content);
        self.planted
            .insert(path.as_ref().to_owned(), content.to_owned());
    }

    /// Makes `path` a link to a new folder that holds a file.
    fn link(&mut self, path: &str, target: &str) {
        self.project.write(format!("{target}/2.out"), target);
        let link = self.project.root.join(path);
        fs::create_dir_all(link.parent().unwrap()).unwrap();
        symlink(self.project.root.join(target), link).unwrap();
        self.planted
            .insert(Path::new(path).join("2.out"), target.to_owned());
    }
}

#[test]
fn no_commands_in_any_folder_lose_a_persons_file() {
    for seed in 0..6 {
        let mut random = Rng::with_seed(seed);
        let Home { project, planted } = Home::new(&mut random);
        let mut commands = COMMANDS;
        random.shuffle(&mut commands);
        // The first run shows that the grader works in such a folder, and the last that it tidies.
        project.run(&["sum"]).exits(1).says("WA");
        for command in &commands[..6] {
            project.run(&Vec::from_iter(command.split(' ')));
        }
        let solutions = project.root.join("solutions/sum");
        fs::rename(solutions.join("a.c"), solutions.join("b.c")).unwrap();
        project.run(&["sum"]).exits(1).says("WA");
        fs::rename(solutions.join("b.c"), solutions.join("a.c")).unwrap();

        let read = |path: &Path| fs::read_to_string(project.root.join(path)).ok();
        for (path, content) in &planted {
            assert_eq!(read(path).as_ref(), Some(content), "{path:?}, seed {seed}");
        }
        assert!(project.read("judge.toml").contains("# Mine.\n"));
        for path in ["README.md", "data.json", "mine.c"] {
            let places = [path.to_owned(), format!("{path}.2.previous")];
            let is_there = |place: &String| read(place.as_ref()) == Some(format!("my {path}"));
            assert!(places.iter().any(is_there), "{path}, seed {seed}");
        }
    }
}

fn folder_with_a_source() -> Project {
    let folder = Project::empty();
    folder
        .write("A.c", SUM_C)
        .write("A1.in", "1 2\n")
        .write("A1.out", "3\n");
    folder
}

#[test]
fn a_bundle_replaces_only_an_unedited_bundle() {
    let folder = folder_with_a_source();
    folder.write("real/D.c", "// first");
    symlink("real/D.c", folder.root.join("D.c")).unwrap();
    let bundle = || folder.run(&["bundle", "A.c", "-o", "D.c"]).exits(0);
    bundle().says("kept as D.c.previous");
    folder.write("A.c", format!("{SUM_C}int unused;\n"));
    bundle().omits("kept as");
    let edited = folder.read("D.c") + "// a late fix";
    folder.write("D.c", &edited);
    bundle().says("kept as D.c.2.previous");
    assert_eq!(folder.read("D.c.previous"), "// first");
    assert_eq!(folder.read("D.c.2.previous"), edited);
}

#[test]
fn a_saved_case_that_was_edited_is_left_alone() {
    for edited in ["in", "out"] {
        let folder = folder_with_a_source();
        folder.write("brute.c", SUM_C);
        let save = || {
            let command = "gen A.c --input a,b:1..6 --seed 1 --save --reference brute.c";
            let text = folder
                .run(&Vec::from_iter(command.split(' ')))
                .exits(0)
                .text;
            let input = text.split_whitespace().find(|word| word.ends_with(".in"));
            PathBuf::from(input.unwrap())
        };
        let case = |input: &Path| ["in", "out"].map(|half| folder.read(input.with_extension(half)));
        let first = save();
        assert_eq!(save(), first);
        let as_saved = case(&first);
        // The reference must still pass the case, now that a person stands behind it.
        let half = first.with_extension(edited);
        folder.write(&half, folder.read(&half) + "\n");
        let as_edited = case(&first);
        assert_eq!(case(&save()), as_saved);
        assert_eq!(case(&first), as_edited);
    }
}

#[test]
fn a_report_that_was_edited_is_kept() {
    let folder = folder_with_a_source();
    let report = || folder.run(&["A.c", "--markdown", "notes"]).exits(0);
    report();
    report().omits("is kept as");
    let edited = folder.read("notes") + "Ask about the second case.\n";
    folder.write("notes", &edited);
    report().says("may have been edited");
    assert_eq!(folder.read("notes.previous"), edited);
}

#[test]
fn a_report_keeps_a_file_that_only_looks_like_one() {
    let folder = folder_with_a_source();
    for (flag, file, content) in [
        ("--json", "data.json", "{\n  \"schema\": 1\n}"),
        ("--junit", "pom.xml", "<?xml version=\"1.0\"?><project/>"),
        (
            "--html",
            "statement.html",
            "<!DOCTYPE html><title>A</title>",
        ),
    ] {
        folder.write(file, content).write("plain", content);
        folder
            .run(&["A.c", flag, "plain"])
            .exits(2)
            .says("will not write a report over");
        folder
            .run(&["A.c", flag, file])
            .exits(0)
            .says("was no report");
        folder
            .run(&["A.c", flag, file])
            .exits(0)
            .omits("was no report");
        assert_eq!(folder.read(format!("{file}.previous")), content);
    }
}
