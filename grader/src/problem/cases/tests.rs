use std::io::{Cursor, Write};

use tempfile::{TempDir, tempdir};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::*;
use crate::os::fake::symlink;

/// A folder of files, each of which holds its own path.
pub fn tree(paths: &[&str]) -> TempDir {
    let dir = tempdir().unwrap();
    for path in paths {
        let file = dir.path().join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, path).unwrap();
    }
    dir
}

/// As [`tree`], in a zip.
pub fn zip_of(paths: &[&str]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for path in paths {
        zip.start_file(path, SimpleFileOptions::default()).unwrap();
        zip.write_all(path.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn names_in(dir: &Path) -> Vec<String> {
    let cases = find(dir, Answers::Required, &mut Diagnostics::default()).unwrap();
    cases.into_iter().map(|case| case.name).collect()
}

fn error_in(dir: &TempDir) -> String {
    let error = find(dir.path(), Answers::Required, &mut Diagnostics::default()).unwrap_err();
    format!("{error:#}").replace(&format!("{}/", dir.path().display()), "")
}

#[test]
fn every_layout_pairs_up() {
    for (input, answer, name) in [
        ("1.in", "1.out", "1"),
        ("1.IN", "1.Ans", "1"),
        ("a.in", "a.out", "a"),
        ("task.1.in", "task.1.out", "task.1"),
        ("task.in.1a", "task.out.1a", "task.1a"),
        ("I.1", "O.1", "1"),
        ("test/sample-1.in", "test/sample-1.out", "test/sample-1"),
        ("tests/01", "tests/01.a", "tests/01"),
        ("in/01.txt", "out/01.txt", "01"),
        ("in/small", "out/small", "small"),
        ("in/01.in", "out/01.in", "01"),
        ("in/inner.txt", "out/inner.txt", "inner"),
        ("in/random_00.in", "out/random_00.out", "random_00"),
        ("Input/input00.txt", "Output/output00.txt", "00"),
        ("input0.txt", "output0.txt", "0"),
        ("sub1/in/3.txt", "sub1/out/3.txt", "sub1/3"),
        ("in/sub1/3.txt", "out/sub1/3.txt", "sub1/3"),
        ("7/input.txt", "7/output.txt", "7"),
        ("input.txt", "output.txt", "input"),
        ("1.in.txt", "1.out.TXT", "1"),
        ("1 .in", "1. out ", "1"),
        ("1_in.txt", "1,out", "1"),
        ("input_large.txt", "output_large.txt", "large"),
        ("input2a.txt", "output2a.txt", "2a"),
        ("test2_in", "test2_out", "test2"),
        ("sample_input_1.txt", "sample_output_1.txt", "sample_1"),
        ("all_in_input.txt", "all_in_output.txt", "all_in"),
        ("é-input.txt", "é-output.txt", "é"),
    ] {
        let dir = tree(&[input, answer]);
        let found: Vec<_> = (find(dir.path(), Answers::Required, &mut Diagnostics::default())
            .unwrap()
            .into_iter())
        .map(|case| (case.name, case.input, case.answer))
        .collect();
        let (input, answer) = (dir.path().join(input), dir.path().join(answer));
        assert_eq!(found, [(name.to_owned(), input, Some(answer))]);
    }
}

#[test]
fn order_is_natural_and_keeps_groups_together() {
    let names = ["1", "2", "10", "g2/9", "g2/10", "g2-b/1", "g10/1"];
    let paths = names.map(|name| format!("{name}.in"));
    let dir = tree(&paths.each_ref().map(String::as_str));
    let cases = find(dir.path(), Answers::Optional, &mut Diagnostics::default()).unwrap();
    assert!(cases.iter().map(|case| &case.name).eq(names));
    assert!(cases.iter().all(|case| case.answer.is_none()));
}

#[test]
fn what_lives_beside_cases_is_ignored() {
    let paths = "1.in 1.out .DS_Store ._2.in .git/2.in __MACOSX/2.in 2.in~ #2.in# 2.in.bak \
                 1.in:Zone.Identifier README.md statement statement.txt check.cpp gen.py \
                 testlib.h problem.xml sol.cpp sol libm.a in/README.txt out/Main.class info.txt \
                 gen_input make_input2.rb";
    let dir = tree(&Vec::from_iter(paths.split(' ')));
    for program in ["a.out", "brute.out"] {
        fs::write(dir.path().join(program), b"\x7fELF\x02").unwrap();
    }
    symlink("gone", dir.path().join(".#1.in")).unwrap();
    symlink("gone", dir.path().join("old.cpp")).unwrap();
    assert_eq!(names_in(dir.path()), ["1"]);

    fs::write(dir.path().join("a.in"), "").unwrap();
    assert!(error_in(&dir).starts_with("no answer for a.in;"));
}

#[test]
fn faults_name_their_files() {
    let cases: &[(&[&str], &str)] = &[
        (&["1.in", "1.out", "2.in"], "no answer for 2.in;"),
        (&["1.in", "1.out", "a.out"], "no input for a.out;"),
        (&["1.in", "l.out"], "for 1.in, and no input for l.out;"),
        (&["1.in", "1.out", "1.ans"], "one answer: 1.ans, 1.out;"),
        (&["1.in", "I.1", "1.out"], "one input: 1.in, I.1;"),
        (&["1.in", "1.out", "2.in.gz"], "2.in.gz looks like a case"),
        (&["1.in", "1.out", "1.in copy"], "1.in copy looks like"),
        (&["notes.md"], "known layouts are 1.in with 1.out"),
        (&["1", "2", "3", "4", "5", "6"], "1, 2, 3, 4 and 2 more;"),
        (&["\x1b[2J\n.in"], "no answer for \\x1b[2J\\n.in;"),
    ];
    for (paths, message) in cases {
        let error = error_in(&tree(paths));
        assert!(error.contains(message), "{paths:?}: {error}");
    }
}

#[test]
fn links_are_followed_or_named() {
    let shared = tree(&["1.in", "1.out"]);
    let dir = tree(&["2.out"]);
    symlink(shared.path(), dir.path().join("group")).unwrap();
    symlink("group/1.in", dir.path().join("2.in")).unwrap();
    assert_eq!(names_in(dir.path()), ["2", "group/1"]);

    for (link, target, message) in [
        ("again", ".", "again is a symbolic link that makes a loop"),
        ("3.in", "gone", "3.in is a broken symbolic link"),
        ("3.in", "3.in", "3.in is a broken symbolic link"),
        ("sub2", "gone", "sub2 is a broken symbolic link"),
    ] {
        symlink(target, dir.path().join(link)).unwrap();
        assert!(error_in(&dir).starts_with(message), "{}", error_in(&dir));
        fs::remove_file(dir.path().join(link)).unwrap();
    }
}

/// The names of the cases in a zip, or the error and how many files were written before it.
fn unpacked(zip: &[u8]) -> Result<Vec<String>, (String, usize)> {
    let (dir, into) = (tempdir().unwrap(), tempdir().unwrap());
    let path = dir.path().join("cases.zip");
    fs::write(&path, zip).unwrap();
    match unpack(&path, into.path(), &crate::os::Cancel::default()) {
        Ok(folder) => Ok(names_in(&folder)),
        Err(error) => Err((
            format!("{error:#}"),
            into.path().read_dir().unwrap().count(),
        )),
    }
}

#[test]
fn an_archive_loses_one_wrapping_folder() {
    let cases: &[(&str, &[&str])] = &[
        ("1.in 1.out", &["1"]),
        ("./t/I.1 ./t/O.1 __MACOSX/t/._I.1 README.md", &["1"]),
        ("t\\ t\\sub1\\1.in t\\sub1\\1.out", &["sub1/1"]),
        ("t/in/1.txt t/out/1.txt", &["1"]),
        ("1.in 1.out g/1.in g/1.out", &["1", "g/1"]),
        ("g/1.in g/1.out h/1.in h/1.out", &["g/1", "h/1"]),
        ("problem.xml files/tests/01 tests/01 tests/01.a", &["01"]),
    ];
    for (paths, names) in cases {
        let zip = zip_of(&Vec::from_iter(paths.split(' ')));
        assert_eq!(unpacked(&zip).unwrap(), *names, "{paths}");
    }
}

/// Overwrites a field of every entry in the central directory.
fn patched(mut zip: Vec<u8>, offset: usize, value: &[u8]) -> Vec<u8> {
    for header in Vec::from_iter(memchr::memmem::find_iter(&zip, b"PK\x01\x02")) {
        zip[header + offset..][..value.len()].copy_from_slice(value);
    }
    zip
}

const FLAGS: usize = 8;
const METHOD: usize = 10;
const CRC: usize = 16;
const SIZE: usize = 24;

#[test]
fn bad_archives_are_refused_before_anything_is_written() {
    let pair = || zip_of(&["1.in", "1.out"]);
    let mut link = ZipWriter::new(Cursor::new(Vec::new()));
    (link.add_symlink("1.in", "1.out", SimpleFileOptions::default())).unwrap();
    let three_gib = (3u32 << 30).to_le_bytes();
    for (zip, message) in [
        (zip_of(&["1.in", "../1.out"]), "../1.out leads outside"),
        (zip_of(&["1.in", "a\\..\\..\\1.out"]), "leads outside"),
        (zip_of(&[&"a/b".repeat(20)]), "deep"),
        (link.finish().unwrap().into_inner(), "is a symbolic link"),
        (patched(pair(), SIZE, &three_gib), "limit of 4 GiB"),
        (patched(pair(), FLAGS, &[1]), "1.in needs a password"),
        (patched(pair(), METHOD, &[14]), "other than deflate"),
        (b"<html>Please log in</html>".to_vec(), "not a zip archive"),
        (pair()[..60].to_vec(), "cut short"),
    ] {
        let (error, written) = unpacked(&zip).unwrap_err();
        assert!(error.contains(message), "{error}");
        assert_eq!(written, 0, "{error}");
    }
}

#[test]
fn absolute_paths_in_an_archive_are_refused() {
    let outside = tempdir().unwrap();
    let target = outside.path().join("1.in");
    for name in [target.to_str().unwrap(), "C:\\1.in"] {
        let (error, _) = unpacked(&zip_of(&[name])).unwrap_err();
        assert!(error.contains("leads outside"), "{error}");
    }
    assert!(!target.exists());
}

#[test]
fn an_entry_that_is_not_as_declared_is_refused() {
    for field in [SIZE, CRC] {
        let zip = patched(zip_of(&["1.in", "1.out"]), field, &1u32.to_le_bytes());
        let (error, _) = unpacked(&zip).unwrap_err();
        assert!(error.contains("cases.zip: 1.in: "), "{error}");
    }
}
