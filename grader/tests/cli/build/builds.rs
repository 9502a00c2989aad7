//! What is built, when it is built again, and what a failed build costs the others.

use std::fs::File;
use std::time::SystemTime;

use crate::support::{Project, SUM_C, c_program, lacks};

#[test]
fn a_compiler_that_lacks_the_built_in_standard_uses_its_newest() {
    let refusal = "gcc: error: unrecognized command line option '-std=gnu17'";
    let project = with_gcc_that_refuses("*-std=gnu17*", refusal);
    (project.judge(&["-v"]).gives("a.c", "AC", ""))
        .says("lacks -std=gnu17, so -std=gnu11 was used");
    (project
        .judge(&["-v", "--flags=-std=gnu99"])
        .gives("a.c", "AC", ""))
    .omits("gnu11");
}

/// The C compiler fails with these words whenever its arguments match the shell's pattern.
fn with_gcc_that_refuses(pattern: &str, words: &str) -> Project {
    let project = Project::sum();
    let script = format!(
        "#!/bin/sh\ncase \"$*\" in {pattern}) echo \"{words}\" >&2; exit 1;; esac\nexec gcc \"$@\"\n"
    );
    project
        .write("tools/cc", script)
        .write("judge.toml", "[languages.c]\ntool = 'tools/cc'")
        .write("solutions/sum/a.c", SUM_C);
    let mode = std::os::unix::fs::PermissionsExt::from_mode(0o755);
    std::fs::set_permissions(project.root.join("tools/cc"), mode).unwrap();
    project
}

#[test]
fn a_presets_standard_gives_way_to_the_nearest_with_a_note() {
    let project = with_gcc_that_refuses("*-std=c23*", "error: invalid value 'c23' in '-std=c23'");
    for _ in ["built", "cached"] {
        (project
            .judge(&["--preset", "atcoder"])
            .gives("a.c", "AC", ""))
        .says("Note: this compiler lacks -std=c23, so -std=c2x was used");
    }
}

#[test]
fn a_compiler_without_the_sanitizers_traps_instead() {
    let project = with_gcc_that_refuses("*=address*", "ld: library not found for -lasan");
    let overflows = "volatile int most = 2147483647; most += argc; puts(\"3\");";
    project.write("solutions/sum/b.c", c_program("", overflows));
    for flag in ["--debug", "--sanitize"] {
        (project.judge(&[flag]).gives("a.c", "AC", ""))
            .gives("b.c", "RE", "")
            .says("this compiler lacks the sanitizers");
    }
}

#[test]
fn a_loose_file_is_rebuilt_only_when_something_in_its_binary_changed() {
    let project = Project::sum();
    let source = |sum| {
        c_program(
            "#include \"../lib/my n.h\"",
            &format!("printf(\"%d\\n\", {sum});"),
        )
    };
    let header = |n| format!("#ifndef N\n#define N {n}\n#endif\n");
    project
        .write("solutions/sum/a.c", source("N"))
        .write("solutions/lib/my n.h", header(3));
    project.run(&[]).exits(0).says("Compiling");
    project
        .write("solutions/sum/a.c", source("N"))
        .run(&[])
        .exits(0)
        .omits("Compiling");
    project
        .write("solutions/lib/my n.h", header(4))
        .run(&[])
        .exits(1);
    project
        .write("solutions/sum/a.c", source("N - 1"))
        .run(&[])
        .exits(0);
    project
        .write("judge.toml", "[languages.c]\nflags = [\"-DN=9\"]")
        .run(&[])
        .exits(1)
        .says("got \"8\"");
}

#[test]
fn one_that_does_not_compile_fails_alone() {
    let project = Project::sum();
    let guarded =
        "#ifndef ONLINE_JUDGE\nfreopen(\"local.txt\", \"w\", stdout);\n#endif\nputs(\"3\");";
    project
        .write("solutions/sum/bad.c", "int main(void) { return oops; }")
        .write("solutions/sum/guarded.c", c_program("", guarded))
        .write("solutions/sum/\x1b[2J\n.c", SUM_C);
    let outcome = project
        .judge(&[])
        .exits(1)
        .gives("bad.c", "CE", "")
        .gives("guarded.c", "AC", "");
    let outcome = outcome
        .gives("\x1b[2J\n.c", "AC", "")
        .omits("\x1b")
        .omits("2J\n");
    outcome.says("solutions/sum/bad.c:1").says("oops");
}

fn manifest(name: &str) -> String {
    format!("[package]\nname = \"{name}\"\nedition = \"2021\"\n")
}

fn printing(value: &str) -> String {
    format!("fn main() {{ println!(\"{{}}\", {value}); }}")
}

#[test]
fn a_workspace_may_share_a_library_and_a_bin_name_and_hold_a_broken_bin() {
    if lacks("cargo") {
        return;
    }
    let project = Project::empty();
    project
        .write(
            "solutions/Cargo.toml",
            "[workspace]\nresolver = \"2\"\nmembers = [\"a\", \"b\", \"common\"]",
        )
        .write("solutions/common/Cargo.toml", manifest("common"))
        .write("solutions/common/src/lib.rs", "pub const N: u8 = 1;")
        .write("solutions/a/src/bin/a-broken.rs", printing("oops"))
        .write("solutions/a/loose.c", c_program("", "puts(\"1\");"));
    for (task, value, answer) in [("a", "common::N", "1\n"), ("b", "common::N + 1", "2\n")] {
        let dependencies = "[dependencies]\ncommon.path = \"../common\"";
        project
            .write(
                format!("solutions/{task}/Cargo.toml"),
                manifest(task) + dependencies,
            )
            .write(format!("solutions/{task}/src/bin/fast.rs"), printing(value))
            .case(&format!("{task}/1"), "", answer);
    }
    let outcome = project
        .judge(&[])
        .exits(1)
        .gives("a/broken", "CE", "")
        .says("cannot find value `oops`");
    outcome
        .gives("a/fast", "AC", "")
        .gives("b/fast", "AC", "")
        .gives("a/loose.c", "AC", "");
    project.run(&["a/fast"]).exits(0);
    project.run(&["b/fast"]).exits(0);
    project.write("solutions/common/src/lib.rs", "pub const N: u8 = 7;");
    project.judge(&["b"]).gives("fast", "WA", "got \"8\"");
}

#[test]
fn a_package_needs_no_workspace_and_is_rebuilt_for_an_older_file() {
    if lacks("cargo") {
        return;
    }
    let project = Project::sum();
    let main = "solutions/sum/src/main.rs";
    project
        .write("solutions/sum/Cargo.toml", manifest("sum"))
        .write(main, printing("3"));
    project.judge(&[]).exits(0).gives("sum/sum", "AC", "");

    project.write(main, printing("4"));
    File::open(project.root.join(main))
        .unwrap()
        .set_modified(SystemTime::UNIX_EPOCH)
        .unwrap();
    project.judge(&[]).gives("sum/sum", "WA", "got \"4\"");

    project.write("solutions/sum/Cargo.toml", "[package\n");
    project
        .run(&[])
        .exits(2)
        .says("Cargo cannot read")
        .says("solutions/sum/Cargo.toml");
}

#[test]
fn bins_that_come_and_go_are_noticed() {
    let project = Project::sum();
    project
        .write("solutions/sum/Cargo.toml", manifest("sum"))
        .write("solutions/sum/src/bin/a.rs", printing("3"));
    project
        .run(&[])
        .exits(0)
        .says("All tests OK.")
        .omits("solutions met");
    project.write("solutions/sum/src/bin/b/main.rs", printing("4"));
    project.judge(&[]).exits(1).gives("b", "WA", "");
    std::fs::remove_dir_all(project.root.join("solutions/sum/src/bin/b")).unwrap();
    project
        .run(&[])
        .exits(0)
        .says("All tests OK.")
        .omits("solutions met");
    project.write(
        "solutions/sum/Cargo.toml",
        manifest("sum") + "\n[[bin]]\nname = 'c'\npath = 'src/bin/a.rs'\n",
    );
    project.judge(&[]).gives("c", "AC", "");
}

#[test]
fn a_bins_hash_covers_its_library_wherever_the_project_is() {
    let hash = |library: &str| {
        let project = Project::sum();
        project
            .write("solutions/sum/Cargo.toml", manifest("sum"))
            .write("solutions/sum/src/lib.rs", library)
            .write("solutions/sum/src/bin/a.rs", printing("sum::SUM"));
        project.judge(&[]).exits(0).solution("a")["source_hash"].clone()
    };
    let library = "pub const SUM: u8 = 3;";
    let original = hash(library);
    assert_eq!(hash(library), original);
    assert_ne!(hash(&library.replace('3', "1 + 2")), original);
}

#[test]
fn a_program_that_is_no_bin_of_its_package_gets_a_notice() {
    let project = Project::sum();
    let listed = manifest("sum") + "\n[[bin]]\nname = 'a'\npath = 'a.rs'\n";
    project
        .write("solutions/sum/Cargo.toml", listed)
        .write("solutions/sum/a.rs", printing("3"))
        .write("solutions/sum/b.rs", printing("3"))
        .write("solutions/sum/module.rs", "pub fn help() {}");
    let outcome = project.run(&[]).exits(0).says("sum/b.rs is not judged");
    outcome.omits("a.rs is not").omits("module.rs");
}

#[test]
fn an_empty_source_is_said_to_be_empty() {
    let project = Project::sum();
    project
        .write("solutions/sum/a.c", "")
        .write("solutions/sum/b.c", "\u{feff} \r\n\t");
    let outcome = project.judge(&[]).exits(1).omits("--link");
    assert_eq!(outcome.solution("a.c")["verdict"], "CE");
    outcome.says("a.c is empty").says("b.c is empty");
    if !lacks("python3") {
        project.write("solutions/sum/c.py", "\n");
        project
            .judge(&["sum/c.py"])
            .gives("c.py", "WA", "")
            .says("c.py is empty");
    }
}
