//! No verdict comes from a program that is not what its sources would now build.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use crate::support::background::Background;
use crate::support::lacks;
use crate::support::{Outcome, Project, SUM_C, c_program};

pub fn files_named(project: &Project, name: &str) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(project.root.join(".grader"))
        .into_iter()
        .flatten();
    let named = entries.filter(|entry| entry.file_name() == name && entry.file_type().is_file());
    named.map(|entry| entry.into_path()).collect()
}

pub fn write_backdated(project: &Project, path: &str, content: &str) {
    project.write(path, content);
    let file = File::options().write(true).open(project.root.join(path));
    file.unwrap()
        .set_modified(SystemTime::now() - Duration::from_secs(86_400))
        .unwrap();
}

#[test]
fn an_older_source_is_built_however_cargo_is_configured() {
    let host =
        Outcome::of(std::process::Command::new("rustc").args(["--print", "host-tuple"])).stdout;
    let project = Project::sum();
    let main = "solutions/sum/src/main.rs";
    project
        .write(".cargo/config.toml", format!("[build]\ntarget = '{}'\nbuild-dir = 'elsewhere'\ndep-info-basedir = '/'", host.trim()))
        .write("solutions/sum/Cargo.toml", "[package]\nname = 'sum'\nedition = '2021'\n[workspace]\n[dependencies]\nown.path = '../../own'")
        .write(main, r#"fn main() { println!("{}", own::SUM); }"#)
        .write("own/Cargo.toml", "[package]\nname = 'own'\n[workspace]")
        .write("own/src/lib.rs", "pub const SUM: u8 = 3;");
    project.judge(&["--cached"]).gives("sum", "AC", "");
    assert_eq!(project.judge(&["--cached"]).case("sum")["cached"], true);
    write_backdated(&project, "own/src/lib.rs", "pub const SUM: u8 = 4;");
    project.judge(&["--cached"]).gives("sum", "WA", "got \"4\"");
    write_backdated(&project, main, r#"fn main() { println!("5"); }"#);
    project.judge(&[]).gives("sum", "WA", "got \"5\"");

    for bin in files_named(&project, "sum") {
        fs::write(bin, "").unwrap();
    }
    project.judge(&[]).gives("sum", "WA", "got \"5\"");
}

#[test]
fn a_damaged_build_is_made_again() {
    let project = Project::sum();
    project.write("solutions/sum/a.c", SUM_C).run(&[]).exits(0);
    let [program] = &files_named(&project, "program.bin")[..] else {
        panic!("there is not one build");
    };
    File::options()
        .write(true)
        .open(program)
        .unwrap()
        .set_len(4000)
        .unwrap();
    project.run(&[]).exits(0).says("Compiling");
    project.run(&[]).exits(0).omits("Compiling");
}

#[test]
fn a_new_header_that_hides_another_is_noticed() {
    let project = Project::sum();
    let asks = "#include \"sum.h\"\n#if __has_include(\"more.h\")\n#include \"more.h\"\n#endif";
    project
        .write("judge.toml", "languages.c.flags = '-Iinclude'")
        .write("include/sum.h", "#define SUM 3")
        .write(
            "solutions/sum/a.c",
            c_program(asks, r#"printf("%d\n", SUM);"#),
        );
    project.judge(&[]).gives("a.c", "AC", "");
    project.write("solutions/sum/unrelated.h", "");
    project.run(&[]).omits("Compiling");
    project.write("solutions/sum/sum.h", "#define SUM 4");
    project.judge(&[]).gives("a.c", "WA", "got \"4\"");
    project.write("solutions/sum/more.h", "#undef SUM\n#define SUM 5");
    project.judge(&[]).gives("a.c", "WA", "got \"5\"");
}

#[test]
fn a_changed_library_is_linked_again() {
    let project = Project::sum();
    project
        .write("judge.toml", "languages.c.flags = '-Llib -lown'")
        .write(
            "solutions/sum/a.c",
            c_program("int sum(void);", r#"printf("%d\n", sum());"#),
        );
    for (sum, verdict) in [(3, "AC"), (4, "WA")] {
        project.write("lib/own.c", format!("int sum(void) {{ return {sum}; }}"));
        let mut archive = std::process::Command::new("sh");
        archive.args(["-c", "gcc -c own.c && ar rc libown.a own.o"]);
        Outcome::of(archive.current_dir(project.root.join("lib"))).exits(0);
        project.judge(&[]).gives("a.c", verdict, "");
    }
}

#[test]
fn watch_follows_a_cases_files_and_a_checker_in_any_language() {
    let package = Project::empty();
    package
        .write(
            "problem.yaml",
            "problem_format_version: 2025-09\nlimits: {time_limit: 20}",
        )
        .write("data/secret/1.in", "")
        .write("data/secret/1.ans", "3\n")
        .write("data/secret/1.files/digit", "3")
        .write(
            "submissions/accepted/a.c",
            c_program("", r#"putchar(fgetc(fopen("digit", "r")));"#),
        );
    let project = Project::sum();
    let settings = "languages.shell = { extensions = 'shell', run = 'sh {entry}' }
        tasks.sum.checker = { program = 'tools/check.shell', protocol = 'testlib' }";
    project
        .write("judge.toml", settings)
        .write("tools/check.shell", "exit 0")
        .write("solutions/sum/a.c", SUM_C);

    for (project, file, wrong) in [
        (package, "data/secret/1.files/digit", "4"),
        (project, "tools/check.shell", "exit 1"),
    ] {
        let mut watch = Background::start(&project, &["run", "--watch"]);
        assert!(watch.until("Watching for saves").contains("All tests OK"));
        project.write(file, wrong);
        watch.until("WA");
    }
}

#[test]
fn a_new_file_beside_a_header_is_noticed() {
    let project = Project::sum();
    let header = "#include \"sum.h\"\n#if __has_include(\"more.h\")\n#include \"more.h\"\n#endif";
    project
        .write("judge.toml", "languages.c.flags = '-Iinclude'")
        .write("include/sum.h", "#define SUM 3")
        .write("lib/all.h", header)
        .write(
            "solutions/sum/a.c",
            c_program("#include \"../../lib/all.h\"", r#"printf("%d\n", SUM);"#),
        );
    project.judge(&[]).gives("a.c", "AC", "");
    project.write("lib/sum.h", "#define SUM 4");
    project.judge(&[]).gives("a.c", "WA", "got \"4\"");
    project.write("lib/more.h", "#undef SUM\n#define SUM 5");
    project.judge(&[]).gives("a.c", "WA", "got \"5\"");
}

#[test]
fn a_changed_crate_on_the_library_path_is_linked_again() {
    let project = Project::sum();
    project
        .write(
            "judge.toml",
            "languages.rust.flags = '--edition=2021 -Llib'",
        )
        .write(
            "solutions/sum/a.rs",
            r#"extern crate own; fn main() { println!("{}", own::SUM); }"#,
        );
    for (sum, verdict) in [(3, "AC"), (4, "WA")] {
        project.write("lib/own.rs", format!("pub const SUM: u8 = {sum};"));
        let mut rustc = std::process::Command::new("rustc");
        Outcome::of(
            rustc
                .args(["--crate-type=rlib", "own.rs"])
                .current_dir(project.root.join("lib")),
        )
        .exits(0);
        project.judge(&[]).gives("a.rs", verdict, "");
    }
}

#[test]
fn a_changed_class_on_the_source_path_is_compiled_again() {
    if lacks("javac") {
        return;
    }
    let (project, library) = (Project::sum(), Project::empty());
    let main = "public class Main { public static void main(String[] args) { System.out.println(Own.SUM); } }";
    let path = library.root.display();
    project
.write("judge.toml", format!("limits.time = 20\n[languages.java]\nflags = ['-sourcepath', '{path}']\nread = ['/etc/java*', '{path}']"))
.write("solutions/sum/Main.java", main);
    for (sum, verdict) in [(3, "AC"), (4, "WA")] {
        library.write(
            "Own.java",
            format!("class Own {{ static int SUM = {sum}; }}"),
        );
        project.judge(&["--cached"]).gives("Main.java", verdict, "");
    }
}
