//! Each verdict and a deep recursion in each language, in the sandbox, on the real toolchain.
//! `.ci/newest` runs these again on the newest toolchains.

use crate::support::{Project, is_portable, lacks};

/// The text of a program for each verdict but AC, which the language's template must get.
struct Programs<'a> {
    wrong: &'a str,
    spins: &'a str,
    hoards: &'a str,
    crashes: &'a str,
    /// It prints 3, after a recursion that the system's usual stack could not hold.
    recurses: &'a str,
}

/// `frame` makes a whole source of the text that replaces its `@`.
fn assert_verdicts(language: &str, extension: &str, frame: &str, programs: Programs) -> Project {
    let project = Project::sum();
    let name = |stem: &str| format!("{stem}.{extension}");
    // Rust's template is a Cargo package, beside which no loose file is judged.
    if language == "rust" {
        project.write(
            "solutions/sum/right.rs",
            frame.replace('@', "println!(\"3\")"),
        );
    } else {
        project
            .run(&["new", "sum/right", "--lang", language])
            .exits(0);
    }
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
    let deep = format!("solutions/sum/{}", name("deep"));
    project.write(&deep, frame.replace('@', programs.recurses));
    let limits = ["--memory", "256", "--time", "10", "--sandbox", sandbox];
    project.run(&[&[&*deep], &limits[..]].concat()).exits(0);
    project
}

const DEPTH_IN_PYTHON: &str =
    "import sys\nsys.setrecursionlimit(10**6)\ndef depth(n): return n and depth(n - 1) + 1\n";

fn in_python(recurses: &str) -> Programs<'_> {
    Programs {
        wrong: "print(4)",
        spins: "while True: pass",
        hoards: "kept = [bytearray(b'x' * 10**6) for _ in range(1000)]",
        crashes: "1 / 0",
        recurses,
    }
}

#[test]
fn c() {
    let programs = Programs {
        wrong: "puts(\"4\");",
        spins: "for (volatile int i = 0;;) i = 1;",
        hoards: "for (;;) *(volatile char *)malloc(4096) = 1;",
        crashes: "abort();",
        recurses: "printf(\"%d\\n\", depth(1000000) - 999997);",
    };
    let frame = "#include <stdio.h>\n#include <stdlib.h>\n\
        int depth(int n) { volatile int one = 1; return n ? depth(n - 1) + one : 0; }\n\
        int main(void) { @ }";
    assert_verdicts("c", "c", frame, programs);
}

#[test]
fn cpp() {
    if lacks("g++") {
        return;
    }
    let programs = Programs {
        wrong: "std::cout << 4;",
        spins: "for (volatile int i = 0;;) i = 1;",
        hoards: "for (;;) *(volatile char *)new char[4096] = 1;",
        crashes: "throw 1;",
        recurses: "std::cout << depth(1000000) - 999997;",
    };
    let frame = "#include <iostream>\n\
        int depth(int n) { volatile int one = 1; return n ? depth(n - 1) + one : 0; }\n\
        int main() { @ }";
    assert_verdicts("cpp", "cpp", frame, programs);
}

#[test]
fn rust() {
    if lacks("rustc") {
        return;
    }
    let programs = Programs {
        wrong: "println!(\"4\")",
        spins: "loop {}",
        hoards: "black_box(vec![1u8; 500_000_000]);",
        crashes: "panic!()",
        recurses: "println!(\"{}\", depth(1_000_000) - 999_997)",
    };
    let frame = "use std::hint::black_box;\n\
        fn depth(n: u32) -> u32 { if n == 0 { 0 } else { black_box(depth(n - 1)) + 1 } }\n\
        fn main() { @ }";
    assert_verdicts("rust", "rs", frame, programs);
}

#[test]
fn python() {
    if lacks("python3") {
        return;
    }
    // The cache recurses in C, to which these two versions set a fixed bound.
    let recurses = format!(
        "import functools\n{DEPTH_IN_PYTHON}\
         if sys.version_info[:2] not in [(3, 12), (3, 13)]: depth = functools.lru_cache(None)(depth)\n\
         print(depth(100000) - 99997)"
    );
    assert_verdicts("python", "py", "@\n", in_python(&recurses));
}

#[test]
fn java() {
    if lacks("javac") {
        return;
    }
    let programs = Programs {
        wrong: "System.out.println(4);",
        spins: "for (;;) {}",
        hoards: "System.out.println(new long[50_000_000].length);",
        crashes: "throw new Error();",
        recurses: "System.out.println(depth(1_000_000) - 999_997);",
    };
    let frame = "public class Main { static int depth(int n) { return n == 0 ? 0 : depth(n - 1) + 1; }\n\
        public static void main(String[] args) { @ } }";
    assert_verdicts("java", "java", frame, programs);
}

#[test]
fn pypy() {
    if lacks("pypy3") {
        return;
    }
    let recurses = format!("{DEPTH_IN_PYTHON}print(depth(100000) - 99997)");
    let project = assert_verdicts("pypy", "pypy", "@\n", in_python(&recurses));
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
        recurses: "fmt.Println(depth(1000000) - 999997)",
    };
    let frame = "package main\nimport \"fmt\"\nfunc depth(n int) int { if n == 0 { return 0 }; return depth(n - 1) + 1 }\n\
        func main() { fmt.Print(); @ }\n";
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
        recurses: "fun depth(n: Int): Int = if (n == 0) 0 else depth(n - 1) + 1\nprintln(depth(1000000) - 999997)",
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
        recurses: "Console.WriteLine(Depth(1000000) - 999997);",
    };
    let frame = "using System; class P { static int Depth(int n) => n == 0 ? 0 : Depth(n - 1) + 1;\n\
        static void Main() { @ } }";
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
        recurses: "const depth = n => n && 1 + depth(n - 1); console.log(depth(1000000) - 999997)",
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
        recurses: "writeln(depth(1000000) - 999997)",
    };
    let frame = "var kept: array of byte;\n\
        function depth(n: longint): longint; begin if n = 0 then depth := 0 else depth := depth(n - 1) + 1 end;\n\
        begin @ end.";
    assert_verdicts("pascal", "pas", frame, programs);
}
