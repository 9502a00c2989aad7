use super::*;
use crate::problem::cases::tests::{tree, zip_of};
use crate::tools::scaffold::tests::snapshot;

fn import(root: &Path, source: &Path, task: &str, overwrite: bool) -> Result<usize> {
    super::import(
        root,
        source,
        task,
        overwrite,
        &Cancel::default(),
        &mut Default::default(),
    )
}

#[test]
fn a_zip_and_a_folder_import_alike_and_twice() {
    let paths = ["w/I.1", "w/O.1", "w/g/in/2.txt", "w/g/out/2.txt"];
    let (folder, downloads) = (tree(&paths), tree(&[]));
    let zip = downloads.path().join("t.zip");
    fs::write(&zip, zip_of(&paths)).unwrap();
    for source in [folder.path(), &zip] {
        let root = tree(&[]);
        for _ in 0..2 {
            assert_eq!(import(root.path(), source, "t", false).unwrap(), 2);
            assert_eq!(
                snapshot(root.path()).join(" "),
                "cases cases/t cases/t/1.in=w/I.1 cases/t/1.out=w/O.1 \
                 cases/t/g cases/t/g/2.in=w/g/in/2.txt cases/t/g/2.out=w/g/out/2.txt"
            );
        }
    }
}

#[test]
fn only_force_replaces_a_case_whatever_its_files_are_called() {
    let root = tree(&["cases/t/1.in", "cases/t/1.ans", "cases/t/9.in"]);
    let source = tree(&["0.in", "0.out", "1.in", "1.out"]);
    let before = snapshot(root.path());
    let error = import(root.path(), source.path(), "t", false).unwrap_err();
    assert!(error.to_string().contains("t/1.ans; pass --force"));
    assert_eq!(snapshot(root.path()), before);

    import(root.path(), source.path(), "t", true).unwrap();
    assert_eq!(
        snapshot(&root.path().join("cases/t")).join(" "),
        "0.in=0.in 0.out=0.out 1.in=1.in 1.out=1.out 9.in=cases/t/9.in"
    );
}

#[test]
fn a_failure_midway_is_taken_back() {
    let root = tree(&["cases/t/1.in", "cases/t/1.out", "cases/t/z"]);
    let source = tree(&["1.in", "1.out", "g/1.in", "g/1.out", "z/1.in", "z/1.out"]);
    let before = snapshot(root.path());
    let error = import(root.path(), source.path(), "t", true).unwrap_err();
    assert!(error.to_string().starts_with("nothing was imported"));
    assert_eq!(snapshot(root.path()), before);
}

#[test]
fn inputs_stand_alone_only_where_judge_toml_allows() {
    let (root, downloads) = (tree(&[]), tree(&[]));
    let zip = downloads.path().join("t.zip");
    fs::write(&zip, zip_of(&["1.in"])).unwrap();
    let error = import(root.path(), &zip, "t", false).unwrap_err();
    let expected = format!("no answer for {}/1.in;", zip.display());
    assert!(error.to_string().starts_with(&expected), "{error}");
    assert!(snapshot(root.path()).is_empty());

    let settings = b"tasks.t.interactor = { program = 'talk.py', protocol = 'kattis' } # caf\xe9";
    fs::write(root.path().join("judge.toml"), settings).unwrap();
    import(root.path(), &zip, "t", false).unwrap();
    assert_eq!(snapshot(&root.path().join("cases/t")), ["1.in=1.in"]);
}

#[test]
fn a_task_name_is_not_a_path() {
    let (root, source) = (tree(&[]), tree(&["1.in", "1.out"]));
    for task in ["", "..", "../t", "a/b", ".t", "-t", "t*", "a b", "a\\b"] {
        let error = import(root.path(), source.path(), task, false).unwrap_err();
        assert!(error.to_string().contains("cannot name a task"), "{task}");
    }
}
