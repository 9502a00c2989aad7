//! The languages that few machines have: each verdict, in the sandbox, on the real toolchain.

use crate::support::{Outcome, Project, SUM_C, cannot_confine_or_trace, is_portable, lacks};

/// The text of a program for each verdict but AC, which the language's template must get.
struct Programs<'a> {
    wrong: &'a str,
    spins: &'a str,
    hoards: &'a str,
    crashes: &'a str,
}

/// `frame` makes a whole source of the text that replaces its `@`.
fn assert_verdicts(language: &str, extension: &str, frame: &str, programs: Programs) -> Project {
    let project = Project::sum();
    let name = |stem: &str| format!("{stem}.{extension}");
    project
        .run(&["new", "sum/right", "--lang", language])
        .exits(0);
    let verdicts = [
        ("wrong", programs.wrong, "WA"),
        ("spins", programs.spins, "TLE"),
        ("hoards", programs.hoards, "MLE"),
        ("crashes", programs.crashes, "RE"),
        ("broken", ")(", "CE"),
    ];
    for (stem, text, _) in verdicts {
        project.write(
            format!("solutions/sum/{}", name(stem)),
            frame.replace('@', text),
        );
    }
    let sandbox = if is_portable() { "auto" } else { "require" };
    let outcome = project.judge(&["--sandbox", sandbox]).exits(1);
    let mut outcome = outcome.gives(&name("right"), "AC", "");
    for (stem, _, verdict) in verdicts {
        outcome = outcome.gives(&name(stem), verdict, "");
    }
    // What a runtime tries as it starts is no cause of these failures.
    outcome.omits("the sandbox").omits(".grader/build");
    project
}

#[test]
fn pypy() {
    if lacks("pypy3") {
        return;
    }
    let programs = Programs {
        wrong: "print(4)",
        spins: "while True: pass",
        hoards: "kept = [bytearray(b'x' * 10**6) for _ in range(1000)]",
        crashes: "1 / 0",
    };
    let project = assert_verdicts("pypy", "pypy", "@\n", programs);
    project
        .write("judge.toml", "languages.pypy.extensions = ['py']")
        .write("solutions/sum/a.py", "import __pypy__, three")
        .write("solutions/sum/three/__init__.py", "print(3)");
    project.run(&["sum/a.py"]).exits(0);
}

#[test]
fn go() {
    if lacks("go") {
        return;
    }
    let programs = Programs {
        wrong: "fmt.Println(4)",
        spins: "for {}",
        hoards: "var kept []int; for { kept = append(kept, 1) }",
        crashes: "var none []int; fmt.Println(none[1])",
    };
    let frame = "package main\nimport \"fmt\"\nfunc main() { fmt.Print(); @ }\n";
    let project = assert_verdicts("go", "go", frame, programs);

    // In the sandbox, a solution's build leaves nothing in the cache that others read.
    let shared = project.root.with_file_name("cache/grader/shared");
    let entries = || walkdir::WalkDir::new(&shared).into_iter().count();
    let before = entries();
    project.write("go.mod", "module around").write(
        "solutions/sum/_a_test.go",
        frame.replace('@', "fmt.Println(3)"),
    );
    project.run(&["sum/_a_test.go"]).exits(0);
    assert!(before > 256 && (entries() == before || is_portable()));
    project.run(&["sum/right.go"]).exits(0).omits("Compiling");
}

#[test]
fn kotlin() {
    if lacks("kotlinc") {
        return;
    }
    let programs = Programs {
        wrong: "println(4)",
        spins: "while (true) {}",
        hoards: "println(LongArray(50_000_000).size)",
        crashes: "error(\"no\")",
    };
    assert_verdicts("kotlin", "kt", "fun main() { @ }", programs);
}

#[test]
fn csharp() {
    if lacks("mcs") {
        return;
    }
    let programs = Programs {
        wrong: "Console.WriteLine(new System.Numerics.BigInteger(4));",
        spins: "for (;;) {}",
        hoards: "var kept = new long[50000000]; for (int i = 0; i < kept.Length; i++) kept[i] = i;",
        crashes: "string none = null; Console.WriteLine(none.Length);",
    };
    let frame = "using System; class P { static void Main() { @ } }";
    assert_verdicts("csharp", "cs", frame, programs);
}

#[test]
fn javascript() {
    if lacks("node") {
        return;
    }
    let programs = Programs {
        wrong: "console.log(4)",
        spins: "for (;;) {}",
        hoards: "const kept = []; for (;;) kept.push(new Array(1000).fill(1))",
        crashes: "null.field",
    };
    let project = assert_verdicts("javascript", "js", "@\n", programs);
    let by_lines = "import { createInterface } from 'readline';\n\
        const depth = n => n && 1 + depth(n - 1);\n\
        for await (const line of createInterface({ input: process.stdin })) console.log(depth(50000) - 49997);";
    project
        .write("package.json", "{\"type\": \"module\"}")
        .write("solutions/sum/lines.mjs", by_lines);
    project.run(&["sum/lines.mjs", "sum/right.js"]).exits(0);
}

#[test]
fn pascal() {
    if lacks("fpc") {
        return;
    }
    let programs = Programs {
        wrong: "writeln(4)",
        spins: "while true do",
        hoards: "setlength(kept, 50000000); fillchar(kept[0], 50000000, 1)",
        crashes: "writeln(1 div length(kept))",
    };
    let frame = "var kept: array of byte; begin @ end.";
    assert_verdicts("pascal", "pas", frame, programs);
}

#[test]
fn a_missing_tool_stops_the_run_in_any_language() {
    let project = Project::sum();
    project.write("solutions/sum/a.c", SUM_C);
    let tools = project.root.with_file_name("bin");
    std::fs::create_dir(&tools).unwrap();
    for tool in ["gcc", "as", "ld"] {
        std::os::unix::fs::symlink(which::which(tool).unwrap(), tools.join(tool)).unwrap();
    }
    let run = |args: &[&str]| Outcome::of(project.command(args).env("PATH", &tools));
    for extension in ["cpp", "py", "java", "pypy", "go", "kt", "cs", "js", "pas"] {
        let source = format!("solutions/sum/b.{extension}");
        project.write(&source, "");
        run(&[]).exits(2).says("which is not on PATH").omits("CE");
        run(&["sum/a.c"]).exits(0);
        std::fs::remove_file(project.root.join(source)).unwrap();
    }
}

#[test]
fn a_row_whose_command_needs_the_built_in_flags_keeps_them() {
    let project = Project::sum();
    let row = "[languages.c]\nextensions = ['c']\ncompile = 'gcc -o {binary} {source} {flags}'";
    let source = format!("#ifdef ONLINE_JUDGE\n{SUM_C}#endif\n");
    project
        .write("judge.toml", row)
        .write("solutions/sum/a.c", source);
    project.run(&[]).exits(0);
}

#[test]
fn a_whole_row_in_judge_toml_takes_nothing_from_the_built_in_one() {
    let project = Project::sum();
    let row = "[languages.javascript]\nextensions = ['js']\nrun = 'sh {entry}'";
    project
        .write("judge.toml", row)
        .write("solutions/sum/a.js", "echo 3");
    let outcome = project.judge(&[]).exits(0);
    let limits = &outcome.solution("a.js")["limits"];
    assert_eq!(limits["time_ms"], 1000.0);
    assert_eq!(limits["memory_kb"], 16 * 1024);

    let row = "[languages.go]\nextensions = ['go']\ntool = 'sh'\nrun = '{tool} {flags} {entry}'";
    project
        .write("judge.toml", row)
        .write("solutions/sum/b.go", "echo 3");
    project.run(&["sum/b.go"]).exits(0);
}

#[test]
fn a_stopped_runtime_is_told_the_path_or_call_and_what_allows_it() {
    if cannot_confine_or_trace() || lacks("python3") {
        return;
    }
    let project = Project::sum();
    let table = project.root.join("table.txt").display().to_string();
    project
        .write("table.txt", "3")
        .write(
            "solutions/sum/reads.py",
            format!("print(open('{table}').read())"),
        )
        .write("solutions/sum/calls.py", "import os\nos.setsid()");
    let refusal = format!("refused access to {table}; `read` under [languages.python] allows");
    let outcome = project.judge(&[]).gives("reads.py", "RE", &refusal);
    outcome.gives(
        "calls.py",
        "RE",
        "the system call setsid; only `--sandbox off`",
    );
    project.write("judge.toml", "languages.python.read = ['table.txt']");
    project.run(&["sum/reads.py"]).exits(0);
}
