//! What the grader leaves on the disk.

use std::io::Write;

use crate::build::stale::files_named;
use crate::support::background::Background;
use crate::support::{Project, SUM_C, c_program, eventually};

#[test]
fn outputs_are_bounded_and_go_with_the_failure() {
    let project = Project::sum();
    for number in 2..=4 {
        project.case(&format!("sum/{number}"), "1 2\n", "3\n");
    }
    let floods = c_program(
        "char block[1 << 20];",
        "for (int i = 0; i < 30; i++) write(1, block, sizeof block);",
    );
    project
        .write("solutions/sum/a.c", floods)
        .run(&["--time", "60"])
        .exits(1);
    let kept =
        || ["1.out", "2.out", "3.out", "4.out"].map(|name| files_named(&project, name).len());
    assert_eq!(kept(), [1, 1, 0, 0]);
    project.write("solutions/sum/a.c", SUM_C).run(&[]).exits(0);
    assert_eq!(kept(), [0; 4]);
}

#[test]
fn a_source_has_one_build_and_a_renamed_one_leaves_nothing() {
    let project = Project::sum();
    for wrong in ["a - b", "a * b"] {
        project
            .write("solutions/sum/a.c", SUM_C.replace("a + b", wrong))
            .run(&["--cached"])
            .exits(1);
    }
    let counts =
        || ["program.bin", "1.out", ".owner"].map(|name| files_named(&project, name).len());
    assert_eq!(counts(), [1, 1, 3]);
    let solutions = project.root.join("solutions/sum");
    std::fs::rename(solutions.join("a.c"), solutions.join("b.c")).unwrap();
    project.run(&["--cached"]).exits(1);
    assert_eq!(counts(), [1, 1, 3]);
}

#[test]
fn an_import_stops_when_told_and_leaves_no_litter() {
    let project = Project::sum();
    project.write("solutions/sum/a.c", SUM_C);
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let stored =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::STORE);
    for number in 0..60_000 {
        zip.start_file(
            format!("{}.{}", number / 2, ["in", "out"][number % 2]),
            stored,
        )
        .unwrap();
        zip.write_all(b"1\n").unwrap();
    }
    project.write("many.zip", zip.finish().unwrap().into_inner());
    let in_cases = || project.root.join("cases").read_dir().unwrap().count();
    let start = || {
        let import = Background::start(&project, &["import", "many.zip", "--task", "many"]);
        eventually("it begins", || in_cases() > 1);
        import
    };
    start().interrupt();
    assert_eq!(in_cases(), 1);
    // Dropping the import sends it SIGKILL.
    drop(start());
    assert_eq!(in_cases(), 2);
    project.run(&[]).exits(0);
    assert_eq!(in_cases(), 1);
}
