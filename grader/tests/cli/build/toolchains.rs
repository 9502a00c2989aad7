//! What works in the user's shell works in the grader, and a CE that has another cause says so.

use std::ffi::OsString;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::support::{Outcome, Project, SUM_C, cannot_confine_or_trace, lacks};

const THREE_IN_JAVA: &str =
    "public class A { public static void main(String[] args) { System.out.println(3); } }";

/// Writes a script in `bin/` below a folder that lies beside the project.
fn install(project: &Project, folder: &str, name: &str, script: &str) {
    let path = project.root.with_file_name(folder).join("bin").join(name);
    project.write(&path, format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
}

fn path_with(project: &Project, folder: &str) -> OsString {
    let mut path = OsString::from(project.root.with_file_name(folder).join("bin"));
    path.extend([":".into(), std::env::var_os("PATH").unwrap()]);
    path
}

#[test]
fn java_is_found_behind_a_shim_that_needs_the_users_files_and_variables() {
    if lacks("javac") {
        return;
    }
    let project = Project::sum();
    project.write("solutions/sum/A.java", THREE_IN_JAVA);
    let java = dunce::canonicalize(which::which("javac").unwrap()).unwrap();
    let home = java.ancestors().nth(2).unwrap();
    let manager = project.root.with_file_name("manager").join("bin/run");
    let starts = "tool=$1; shift; exec \"${JAVA_HOME:?no Java here}/bin/$tool\" \"$@\"";
    install(&project, "manager", "run", starts);
    for tool in ["java", "javac"] {
        let shim = format!("exec {} {tool} \"$@\"", manager.display());
        install(&project, "shims", tool, &shim);
    }
    let run = |home: &Path| {
        let mut command = project.command(&[]);
        command.env("PATH", path_with(&project, "shims"));
        Outcome::of(command.env("JAVA_HOME", home))
    };
    run(home).exits(0);
    run(Path::new("")).exits(2).says("no Java here").omits("CE");
}

#[test]
fn a_compiler_that_cannot_start_is_an_error_and_no_verdict() {
    let project = Project::sum();
    project.write("solutions/sum/a.c", SUM_C);
    install(
        &project,
        "broken",
        "gcc",
        "echo no version is set >&2; exit 1",
    );
    let outcome = Outcome::of(
        project
            .command(&[])
            .env("PATH", path_with(&project, "broken")),
    );
    outcome.exits(2).says("no version is set").omits("CE");
}

#[test]
fn cargo_without_a_linker_is_an_error_and_no_verdict() {
    if lacks("cargo") {
        return;
    }
    let project = Project::sum();
    let manifest = "[package]\nname = 'sum'\nedition = '2021'\n[workspace]";
    project
        .write("solutions/sum/Cargo.toml", manifest)
        .write("solutions/sum/src/main.rs", "fn main() {}");
    let mut command = project.command(&[]);
    command.env("CARGO_ENCODED_RUSTFLAGS", "-Clinker=no-such-linker");
    let outcome = Outcome::of(&mut command).exits(2);
    outcome.says("`no-such-linker` not found").omits("CE");
}

#[test]
fn a_wrapper_that_only_the_sandbox_stops_is_told_so() {
    if cannot_confine_or_trace() {
        return;
    }
    let project = Project::sum();
    project.write("solutions/sum/a.c", SUM_C);
    let gcc = which::which("gcc").unwrap();
    let wrapper = format!("[ \"$XDG_CACHE_HOME\" ] && exec {} \"$@\"", gcc.display());
    install(&project, "wrapped", "gcc", &wrapper);
    let path = path_with(&project, "wrapped");
    let run = |sandbox| Outcome::of(project.command(&["--sandbox", sandbox]).env("PATH", &path));
    run("auto").exits(2).says("the sandbox hides").omits("CE");
    run("off").exits(0);
}

#[test]
fn rust_links_with_a_cc_of_another_installation() {
    if lacks("rustc") {
        return;
    }
    let project = Project::sum();
    project.write("solutions/sum/a.rs", "fn main() { println!(\"3\"); }");
    let used = project.root.with_file_name("other").join("libexec/driver");
    let gcc = which::which("gcc").unwrap();
    project.write(&used, format!("exec {} \"$@\"", gcc.display()));
    install(&project, "other", "cc", &format!(". {}", used.display()));
    // The C library passes over a `cc` that it may not start, so no other must be there.
    let mut command = project.command(&[]);
    let rustc = which::which("rustc").unwrap();
    let tools = project.root.with_file_name("other").join("bin");
    for tool in [rustc, which::which("ld").unwrap()] {
        std::os::unix::fs::symlink(&tool, tools.join(tool.file_name().unwrap())).unwrap();
    }
    Outcome::of(command.env("PATH", tools)).exits(0);
}

#[test]
fn java_uses_the_users_own_classes_as_they_are_now() {
    if lacks("javac") {
        return;
    }
    let project = Project::empty();
    let solution = "import tools.*; import java.util.*;\n\
        class Solver { public static void main(String[] args) {\n\
        Queue<Integer> numbers = new ArrayDeque<>(List.of(Adder.add(1, Two.VALUE)));\n\
        System.out.println(numbers.peek()); } }";
    let adder = "package tools; public class Adder { public static void main(String[] args) {}\n\
        public static int add(int a, int b) { return a + b + Error.SIZE; } }";
    let error = |size| format!("package tools; class Error {{ static int SIZE = {size}; }}");
    project
        .write("b.java", solution)
        .write("b.in", "")
        .write("b.out", "3")
        .write("Two.java", "class Two { static int VALUE = 2; }")
        .write(
            "Queue.java",
            "class Queue { public static void main(String[] args) {} }",
        )
        .write("tools/Adder.java", adder)
        .write("tools/Error.java", error(0));
    project.run(&["b.java"]).exits(0);
    project.write("tools/Error.java", error(1));
    project.judge(&["b.java"]).gives("b.java", "WA", "4");
    project.write(
        "b.java",
        solution.replace("class Solver", "public class Main"),
    );
    project.judge(&["b.java"]).gives("b.java", "WA", "4");
}

#[test]
fn numbers_have_a_decimal_point_in_any_region() {
    if lacks("javac") || lacks("mcs") || lacks("node") {
        return;
    }
    let project = Project::empty();
    let java = THREE_IN_JAVA.replace("println(3)", "printf(\"%.1f%n\", 0.5)");
    let csharp = "class P { static void Main() { System.Console.WriteLine(0.5); } }";
    project
        .case("half/1", "", "0.5")
        .write("solutions/half/A.java", java)
        .write("solutions/half/b.cs", csharp)
        .write("solutions/half/c.js", "console.log((0.5).toLocaleString())");
    let mut command = project.command(&["--sandbox", "off"]);
    command.envs([("LANG", "de_DE.UTF-8"), ("LC_ALL", "de_DE.UTF-8")]);
    command.env("JAVA_TOOL_OPTIONS", "-Duser.language=de -Duser.country=DE");
    Outcome::of(&mut command).exits(0).says("3 solutions");
}

#[test]
fn a_library_in_a_folder_above_is_named() {
    let project = Project::empty();
    project
        .write("ac-library/atcoder/all", "#define THREE 3")
        .write("r1/a/main.c", format!("#include <atcoder/all>\n{SUM_C}"))
        .write("r1/a/test/1.in", "1 2")
        .write("r1/a/test/1.out", "3");
    project
        .run(&["r1/a/main.c"])
        .exits(1)
        .says("`CPATH=ac-library`");
    Outcome::of(project.command(&["r1/a/main.c"]).env("CPATH", "ac-library")).exits(0);
}

#[test]
fn the_atcoder_library_is_found_beside_the_source() {
    if lacks("g++") {
        return;
    }
    let source = "#include <queue>\n#include <cstdio>\n#include <atcoder/all>\n\
        int main() { std::printf(\"%d\", ANSWER); }";
    let project = Project::empty();
    project
        .write("a/atcoder/all", "#include \"atcoder/answer.hpp\"\n")
        .write("a/atcoder/answer.hpp", "#define ANSWER 3\n")
        .write("a/queue", "#error a file of the contestant's\n")
        .write("a/main.cpp", source)
        .write("a/test/1.in", "1 2")
        .write("a/test/1.out", "3");
    project.run(&["a/main.cpp"]).exits(0);
    let bundled = project.run(&["bundle", "a/main.cpp"]).exits(0);
    bundled.says("#define ANSWER 3").says("#include <queue>");
    project.write("a/atcoder/answer.hpp", "#define ANSWER 4\n");
    project.run(&["a/main.cpp"]).exits(1).says("got \"4\"");
}

#[test]
fn mono_is_said_to_lack_local_functions() {
    if lacks("mcs") {
        return;
    }
    let code = "class P { static void Main() {\n\
        int Add(int a, int b) { return a + b; }\nSystem.Console.WriteLine(Add(1, 2)); } }";
    let project = Project::sum();
    project.write("solutions/sum/a.cs", code);
    project.run(&[]).exits(1).says("lacks local functions");
}

#[test]
fn a_runtime_reads_its_own_memory_map_and_no_other_process() {
    if cannot_confine_or_trace() || lacks("python3") {
        return;
    }
    let project = Project::sum();
    let reads = |file: &str| format!("open('/proc/{file}').read()\nprint(3)");
    let of_test = format!("{}/cmdline", std::process::id());
    project
        .case("sum/2", "2 1", "3")
        .write("solutions/sum/itself.py", reads("self/maps"))
        .write("solutions/sum/other.py", reads(&of_test));
    let outcome = project.judge(&["-j1"]).gives("itself.py", "AC", "");
    outcome.gives("other.py", "RE", "the sandbox refused");
    project.run(&["--sandbox", "off"]).exits(0);
}
