//! A build finds what the user's shell would find, and still reads no case.

use std::os::unix::fs::symlink;
use std::process::Command;

use crate::support::{Outcome, Project, cannot_confine_or_trace, lacks};

/// A folder that is no project, with one case in `t/`, whose answer is 3.
fn contest() -> Project {
    let project = Project::empty();
    project.write("t/1.in", "1 2\n").write("t/1.out", "3\n");
    project
}

fn printing(before: &str, value: &str) -> String {
    format!("{before}\n#include <stdio.h>\nint main() {{ printf(\"%d\\n\", (int) ({value})); }}\n")
}

fn run_tool(project: &Project, tool: &str, args: &str) -> Outcome {
    let mut command = Command::new(tool);
    command.args(args.split(' ')).current_dir(&project.root);
    Outcome::of(command.env("HOME", project.root.join("home"))).exits(0)
}

#[test]
fn headers_may_lie_anywhere_under_any_name() {
    let project = contest();
    let source = printing(
        "#include \"../../lib/all\"\n#define PICK(name) #name\n#include PICK(by macro)\n\
         int table[] = {\n#include \"primes.txt\"\n};",
        "one() + ZERO + table[0]",
    );
    project
        .write("round/a/main.c", source)
        .write("round/a/by macro", "#define ZERO 0")
        .write("round/a/primes.txt", "2, 3, 5")
        .write("lib/all", "#include \"deep/one.tpp\"")
        .write("lib/deep/one.tpp", "static int one(void) { return 1; }");
    let judge = || {
        let mut command = project.command(&["main.c", "--cases", "../../t"]);
        Outcome::of(command.current_dir(project.root.join("round/a")))
    };
    judge().exits(0);
    judge().exits(0).omits("Compiling");
    project.write("lib/deep/one.tpp", "static int one(void) { return 2; }");
    judge().exits(1).says("got \"4\"");
}

#[test]
fn paths_mean_what_they_do_in_a_shell() {
    let project = Project::sum();
    let includes = "#include <a>\n#include <b>\n#include <c>\n#include <d>\nint e(void);";
    let flags = "flags = '-I${LIBRARY}/two -include stddef.h ~/e.c'";
    project
        .write("judge.toml", format!("[languages.c]\n{flags}"))
        .write(
            "solutions/sum/a.c",
            printing(includes, "A + B + C + D + e()"),
        )
        .write("home/one/a", "#define A 1")
        .write("home/two/b", "#define B 1")
        .write("solutions/lib/c", "#define C 1")
        .write("solutions/d", "#define D 0")
        .write("home/e.c", "int e(void) { return 0; }");
    let judge = || {
        let (mut command, home) = (project.command(&["-I~/one"]), project.root.join("home"));
        command.current_dir(project.root.join("solutions"));
        command.env("HOME", &home).env("LIBRARY", &home);
        Outcome::of(command.env("CPATH", "lib:"))
    };
    judge().exits(0);
    // The compiler's own list is of e.c alone.
    project.write("home/one/a", "#define A 2");
    judge().exits(1).says("got \"4\"");
}

#[test]
fn a_precompiled_header_of_ones_own_is_used_and_followed() {
    let project = contest();
    project.write("a.c", printing("#include \"mine.h\"", "N"));
    let precompile = |value: u8| {
        project.write("source.h", format!("#define N {value}"));
        run_tool(&project, "gcc", "-O2 -std=gnu17 source.h -o mine.h.gch");
        project.run(&["a.c", "--cases", "t"])
    };
    project.write("mine.h", "#define N 9");
    project.run(&["a.c", "--cases", "t"]).says("got \"9\"");
    precompile(3).exits(0);
    precompile(4).exits(1).says("got \"4\"");
}

#[test]
fn a_searched_folder_may_hold_folders_that_are_named_like_headers() {
    let project = contest();
    project
        .write("a.c", printing("#include <mine.h>", "N"))
        .write("stdio.h/notes", "")
        .write("mine.h.gch/notes", "")
        .write("source.h", "#define N 3");
    run_tool(
        &project,
        "gcc",
        "-O2 -std=gnu17 source.h -o mine.h.gch/fast",
    );
    project.run(&["a.c", "--cases", "t", "-I."]).exits(0);
}

#[test]
fn a_build_reads_no_case_and_no_private_file() {
    if cannot_confine_or_trace() {
        return;
    }
    let project = Project::empty();
    let code = "#define SECRET 3\n";
    project
        .write("judge.toml", "[languages.c]\nflags = '-I. -I..'")
        .write("A.in", code)
        .write("A.out", "3\n")
        .write("../other/in1.txt", "2, 3")
        .write("../other/01", "2, 3")
        .write("../other/01.a", "2, 3")
        .write("diary", "3")
        .write("../beside.txt", "3")
        .write(".config/token", code);
    symlink("A.out", project.root.join("link.h")).unwrap();
    let files =
        "A.in A.out other/in1.txt other/01 other/01.a diary beside.txt .config/token link.h";
    for file in files.split(' ') {
        let table = format!("int table[] = {{\n#include <{file}>\n}};");
        project.write("A.c", printing(&table, "3"));
        let judge =
            |sandbox| project.judge(&["A.c", "--cases", ".", "--case", "A", "--sandbox", sandbox]);
        judge("off").gives("A.c", "AC", "");
        let refused = file.replace("link.h", "A.out");
        judge("require")
            .gives("A.c", "CE", "")
            .says(&format!("{refused}; `read` under [languages.c] allows it"));
    }
}

#[test]
fn rust_finds_its_modules() {
    if cannot_confine_or_trace() || lacks("rustc") {
        return;
    }
    let project = contest();
    let main = "mod near; #[path = \"../../lib/far.rs\"] mod far; mod outer { pub mod inner; }\n\
        fn main() { println!(\"{}\", near::below::N + far::N + outer::inner::N + include!(\"table.txt\")[0]); }";
    project
        .write("round/a/main.rs", main)
        .write("round/a/near.rs", "pub mod below;")
        .write("round/a/near/below.rs", "pub const N: u8 = 1;")
        .write("round/a/outer/inner.rs", "pub const N: u8 = 1;")
        .write("round/a/table.txt", "[0, 1]")
        .write("lib/far.rs", "pub const N: u8 = 1;")
        .write(
            "peek.rs",
            "fn main() { print!(include_str!(\"t/1.out\")); }",
        );
    let judge = |file| project.run(&[file, "--cases", "t"]);
    judge("round/a/main.rs").exits(0);
    project.write("lib/far.rs", "pub const N: u8 = 2;");
    judge("round/a/main.rs").exits(1).says("got \"4\"");
    judge("peek.rs").exits(1).says("refused t/1.out");
}

#[test]
fn a_python_module_belongs_to_the_solutions_that_import_it() {
    if lacks("python3") {
        return;
    }
    let project = Project::sum();
    project
        .write("solutions/sum/a.py", "from lib import N\nprint(N)")
        .write("solutions/sum/lib/__init__.py", "from .three import N")
        .write("solutions/sum/lib/three.py", "N = 3")
        .write("solutions/sum/other/__init__.py", "")
        .write("solutions/sum/bisect.py", "print(3)")
        .write(
            "solutions/sum/b.py",
            "import other\nfrom bisect import bisect\nprint(3)",
        );
    project.run(&["--cached"]).exits(0);
    project
        .write("solutions/sum/lib/three.py", "N = 4")
        .write("solutions/sum/bisect.py", "print(1 + 2)");
    let outcome = project
        .judge(&["--cached"])
        .gives("a.py", "WA", "got \"4\"");
    // A clone at another path has the same keys.
    let moved = project.root.with_file_name("moved");
    std::fs::remove_dir_all(project.root.join(".grader/build")).unwrap();
    std::fs::rename(&project.root, &moved).unwrap();
    let again = project.judge_with(project.command(&["--cached"]).current_dir(moved));
    assert_eq!(again.case("b.py")["cached"], true);
    outcome
        .gives("b.py", "AC", "")
        .omits("Compiling solutions/sum/b.py");
}

#[test]
fn python_finds_the_users_modules_and_packages_but_no_case_among_them() {
    if cannot_confine_or_trace() || lacks("python3") {
        return;
    }
    let project = contest();
    let site = run_tool(&project, "python3", "-m site --user-site").stdout;
    let main = "import os, sys\nsys.path.append(os.path.join(os.path.dirname(__file__), '..', 'lib'))\n\
        import near, above, listed, installed\nprint(near.N + above.N + listed.N + installed.N)";
    let installed = format!("{}/installed.py", site.trim());
    let answer = project.root.join("t/1.out");
    project
        .write("round/a.py", main)
        .write("round/near.py", "N = 1")
        .write("lib/above.py", "N = 1")
        .write("listed.py", "N = 1")
        .write(&installed, "N = 0")
        .write("peek.py", format!("print(open({answer:?}).read())"))
        .write(
            "link.py",
            "import answer\nprint(open(answer.__file__).read())",
        );
    symlink(&answer, project.root.join("answer.py")).unwrap();
    let judge = |file| {
        let mut command = project.command(&[file, "--cases", "t", "--cached"]);
        command.env("HOME", project.root.join("home"));
        Outcome::of(command.env("PYTHONPATH", "."))
    };
    judge("round/a.py").exits(0);
    project.write(&installed, "N = 1");
    judge("round/a.py").exits(1).says("got \"4\"");
    judge("peek.py").exits(1).says("PermissionError");
    judge("link.py").exits(1).says("ModuleNotFoundError");
}

#[test]
fn python_takes_no_namesake_for_a_standard_module() {
    if lacks("python3") {
        return;
    }
    let project = contest();
    let start = "import os, sys\nHERE = os.path.dirname(os.path.abspath(__file__))";
    let by_heap = "import heapq\nprint(heapq.heappop([3]))";
    let by_library = "LIB = os.path.join(HERE, '..', 'lib')\nsys.path.insert(0, LIB)\n\
        from numbers_of import N\nprint(N)";
    project
        .write("heapq.py", by_heap)
        .write("lib/numbers_of.py", "N = 3")
        .write("c/numbers_of.py", "N = 4")
        .write("c/a.py", format!("{start}\n{by_library}"))
        .write(
            "c/b.py",
            format!("{start}\nsys.path.insert(0, HERE)\n{by_heap}"),
        )
        .write(
            "c/c.py",
            format!("{start}\nsys.path.insert(0, sys.prefix)\n{by_heap}"),
        )
        .write(
            "d/bisect.py",
            "import random\nprint(random.choices([3], [1])[0])",
        );
    for file in ["c/a.py", "c/b.py", "c/c.py", "heapq.py", "d/bisect.py"] {
        project.run(&[file, "--cases", "t"]).exits(0);
    }
}

#[test]
fn a_virtual_environment_is_used_while_it_is_active() {
    if lacks("python3") {
        return;
    }
    let project = contest();
    run_tool(&project, "python3", "-m venv --without-pip .venv");
    let python = project.root.join(".venv/bin/python3");
    project.write("site.txt", "import site; print(site.getsitepackages()[0])");
    let site = run_tool(&project, python.to_str().unwrap(), "site.txt").stdout;
    let editable = project.root.join("src").display().to_string();
    project
        .write("a.py", "import one, two\nprint(one.N + two.N)")
        .write(format!("{}/one/__init__.py", site.trim()), "N = 1")
        .write(format!("{}/two.pth", site.trim()), editable)
        .write("src/two.py", "N = 2");
    let mut command = project.command(&["a.py", "--cases", "t"]);
    Outcome::of(&mut command)
        .exits(1)
        .says("ModuleNotFoundError");
    Outcome::of(command.env("PATH", python.parent().unwrap())).exits(0);
}
