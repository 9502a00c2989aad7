//! Cases as they are downloaded: in a task's folder, by `--cases`, and by `import`.

use std::io::{Cursor, Write};

use crate::support::{Project, SUM_C};

/// An input, its answer, and the name of the case.
const LAYOUTS: [(&str, &str, &str); 7] = [
    ("1.in", "1.out", "1"),
    ("1.in", "1.ans", "1"),
    ("I.1", "O.1", "1"),
    ("in/01.txt", "out/01.txt", "01"),
    ("in/random_00.in", "out/random_00.out", "random_00"),
    ("input/input00.txt", "output/output00.txt", "00"),
    ("01", "01.a", "01"),
];

pub fn zip(files: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        let options = zip::write::SimpleFileOptions::default();
        zip.start_file(*name, options).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn project() -> Project {
    let project = Project::empty();
    project
        .write("judge.toml", "")
        .write("solutions/sum/sum.c", SUM_C);
    project
}

#[test]
fn every_layout_is_read_in_every_place() {
    let project = project();
    let remove = |folder| std::fs::remove_dir_all(project.root.join(folder)).unwrap();
    for (input, answer, name) in LAYOUTS {
        for wrapper in ["", "tests/"] {
            let (input, answer) = (format!("{wrapper}{input}"), format!("{wrapper}{answer}"));
            let files = [(&*input, "1 2\n"), (&*answer, "3\n"), (".DS_Store", "")];
            let passes = |args: &[&str]| {
                let outcome = project.judge(args).exits(0);
                let cases = outcome.solution("sum.c")["cases"].as_array().unwrap();
                assert_eq!(cases.len(), 1, "{input}");
                let found = cases[0]["name"].as_str().unwrap();
                assert_eq!(found.trim_start_matches(wrapper), name);
            };
            for (file, content) in files {
                project
                    .write(format!("cases/sum/{file}"), content)
                    .write(format!("download/{file}"), content);
            }
            project.write("download.zip", zip(&files));
            passes(&[]);
            remove("cases");
            for source in ["download", "download.zip"] {
                passes(&["solutions/sum/sum.c", "--cases", source]);
                project.run(&["import", source, "--task", "sum"]).exits(0);
                assert_eq!(project.read(format!("cases/sum/{name}.in")), "1 2\n");
                assert_eq!(project.read(format!("cases/sum/{name}.out")), "3\n");
                remove("cases");
            }
            remove("download");
        }
    }
}

#[test]
fn import_overwrites_only_when_asked_and_never_by_half() {
    let project = project();
    let files = [
        ("0.in", "0"),
        ("0.out", "0"),
        ("1.in", "new"),
        ("1.out", "3"),
    ];
    project
        .case("sum/1", "old", "3")
        .write("new.zip", zip(&files));
    let import = ["import", "new.zip", "--task", "sum", "--force"];
    project
        .run(&import[..4])
        .exits(2)
        .says("1.in")
        .says("--force");
    assert_eq!(project.read("cases/sum/1.in"), "old");
    let left = std::fs::read_dir(project.root.join("cases/sum")).unwrap();
    assert_eq!(left.count(), 2);
    project.run(&import).exits(0);
    assert_eq!(project.read("cases/sum/1.in"), "new");
}

#[test]
fn a_bad_download_is_refused_by_name() {
    let project = project();
    let pair = [("1.in", ""), ("1.out", "")];
    let with = |extra| zip(&[pair[0], pair[1], (extra, "")]);
    for (archive, words) in [
        (with("../2.in"), "../2.in leads outside"),
        (with("1.ans"), "bad.zip/1.ans"),
        (with("2.in"), "no answer for bad.zip/2.in"),
        (zip(&[("notes.md", "")]), "no cases in bad.zip"),
        (zip(&pair)[..40].to_vec(), "cut short"),
    ] {
        project.write("bad.zip", archive);
        project
            .run(&["import", "bad.zip", "--task", "sum"])
            .exits(2)
            .says(words);
        project
            .run(&["solutions/sum/sum.c", "--cases", "bad.zip"])
            .exits(2);
        assert!(!project.root.join("cases").exists());
    }
}
