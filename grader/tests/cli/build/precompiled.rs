//! The precompiled `bits/stdc++.h` is used when it is ready, and changes nothing but the wait.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use crate::store::ownership::make_graders_folder;
use crate::support::{Outcome, Project, eventually, lacks};

/// A real compiler behind a script. Its `bits/stdc++.h` is small, and takes no time to precompile.
struct Bench {
    project: Project,
}

const SMALL_HEADER: &str = r#"#ifndef SMALL
#define SMALL
#include <assert.h>
#include <stdio.h>
class Box { private: static const int inside = 3; };
#ifdef _GLIBCXX_DEBUG
const int debugging = 1;
#else
const int debugging = 0;
#endif
#endif
"#;

impl Bench {
    fn new(compiler: &str) -> Self {
        let project = Project::sum();
        let tools = project.root.with_file_name("tools");
        let script = format!(
            "#!/bin/sh\nexec {compiler} \"$@\" -isystem {}/include -H\n",
            tools.display()
        );
        project
            .write("../tools/include/bits/stdc++.h", SMALL_HEADER)
            .write("../tools/bin/cxx", script)
            .write("judge.toml", "[languages.cpp]\ntool = '../tools/bin/cxx'");
        fs::set_permissions(tools.join("bin/cxx"), fs::Permissions::from_mode(0o755)).unwrap();
        Self { project }
    }

    fn judge(&self, above: &str, value: &str, args: &[&str]) -> Outcome {
        let include = "#include <bits/stdc++.h>\n";
        let main = format!("int main() {{ printf(\"%d\\n\", {value}); }}");
        let source = format!("{above}\n{include}{include}{main}");
        let mut command = self
            .project
            .write("solutions/sum/a.cpp", source)
            .command(args);
        (self.project).judge_with(command.env_remove("GRADER_PRECOMPILE"))
    }

    fn shared(&self) -> PathBuf {
        self.project.root.with_file_name("cache/grader/shared")
    }

    /// Waits until that many headers are made, and no process is making another.
    fn headers(&self, count: usize) -> Vec<PathBuf> {
        let made = || {
            let folders = self.shared().read_dir().into_iter().flatten().flatten();
            let folders = folders.map(|folder| folder.path());
            let folders = folders.filter(|folder| folder.join("record").exists());
            Vec::from_iter(folders.map(|folder| folder.join("bits/stdc++.h.gch")))
        };
        eventually("a header is made", || {
            let turn = File::open(self.shared().with_file_name("precompiling"));
            made().len() == count && turn.is_ok_and(|turn| turn.try_lock().is_ok())
        });
        made()
    }

    fn assert_used_to_no_effect(&self) {
        self.judge("", "3", &["--cached"]).exits(0);
        self.headers(1);
        assert!(!self.reads_the_text("// A comment.", &[]));
        // The key is the same, so the verdict from before the header still stands.
        self.judge("", "1 + 2", &[]).exits(0);
        let again = self
            .judge("", "3", &["--cached"])
            .exits(0)
            .says("Compiling");
        assert_eq!(again.case("a.cpp")["cached"], true);

        let sometimes = "#ifdef ONLINE_JUDGE\n#define _GLIBCXX_DEBUG\n#endif";
        self.judge(sometimes, "2 + debugging", &[]).exits(0);
        assert!(self.reads_the_text(sometimes, &[]));
    }

    /// `-H` makes a compiler list the headers that it opens, which a CE then shows.
    fn reads_the_text(&self, above: &str, args: &[&str]) -> bool {
        let outcome = self.judge(above, "oops", args).gives("a.cpp", "CE", "");
        outcome
            .omits("cache/grader/shared")
            .text
            .contains("/stdio.h")
    }
}

#[test]
fn gcc_gets_a_header_for_each_set_of_flags_and_the_same_programs() {
    if lacks("g++") {
        return;
    }
    let bench = Bench::new("g++");
    bench.assert_used_to_no_effect();
    bench
        .judge("#define private public", "Box::inside", &[])
        .exits(0);
    bench
        .judge("#pragma GCC poison inside", "3", &[])
        .gives("a.cpp", "CE", "");

    let always = "#define _GLIBCXX_DEBUG";
    bench.judge(always, "2 + debugging", &[]).exits(0);
    bench.headers(2);
    assert!(!bench.reads_the_text(always, &[]));
    bench.judge(always, "3 * debugging", &[]).exits(0);

    bench.judge("", "3", &["--sanitize"]).exits(0);
    bench.headers(3);
    assert!(!bench.reads_the_text("", &["--sanitize"]));
    let overflows = bench.judge("", "puts(\"\") + 0x7fffffff", &["--sanitize"]);
    overflows.gives("a.cpp", "RE", "overflow");
}

#[test]
fn clang_gets_one_too() {
    if lacks("clang++") {
        return;
    }
    Bench::new("clang++").assert_used_to_no_effect();
}

#[test]
fn clang_with_its_own_library_is_given_the_header_and_precompiles_it() {
    if lacks("clang++") {
        return;
    }
    let bench = Bench::new("clang++ -nostdinc++");
    let library = bench.project.root.with_file_name("tools/include");
    fs::remove_file(library.join("bits/stdc++.h")).unwrap();
    fs::write(library.join("cstdio"), "#pragma once\n#include <stdio.h>\n").unwrap();
    bench.judge("", "3", &[]).exits(0);
    bench.headers(1);
    assert!(!bench.reads_the_text("", &[]));
    bench.judge("", "1 + 2", &[]).exits(0);
}

#[test]
fn a_header_that_is_damaged_stale_or_shadowed_is_not_used() {
    if lacks("g++") {
        return;
    }
    let bench = Bench::new("g++");
    let remade = |value: &str| {
        let record = bench.headers(1)[0]
            .parent()
            .unwrap()
            .with_file_name("record");
        let before = fs::read(&record).unwrap();
        bench.judge("", value, &[]).exits(0);
        eventually("it is made again", || {
            fs::read(&record).is_ok_and(|now| now != before)
        });
        bench.headers(1);
        assert!(!bench.reads_the_text("", &[]));
    };
    bench.judge("", "3", &[]).exits(0);
    let product = File::options().write(true).open(&bench.headers(1)[0]);
    product
        .unwrap()
        .write_all(b"gpch and then nonsense")
        .unwrap();
    remade("1 + 2");

    let newer = format!("{SMALL_HEADER}#define NEW 3\n");
    bench.project.write("../tools/include/bits/stdc++.h", newer);
    remade("NEW");

    let flags = "flags = '-O2 -std=gnu++20 -DONLINE_JUDGE -Imine'";
    let settings = format!("{}\n{flags}", bench.project.read("judge.toml"));
    bench
        .project
        .write("judge.toml", settings)
        .write("mine/debug.h", "");
    assert!(!bench.reads_the_text("", &[]));
    bench.project.write("mine/assert.h", "#define MINE 3");
    bench.judge("", "MINE", &[]).exits(0);
}

#[test]
fn the_real_header_gives_the_same_key() {
    if lacks("g++") {
        return;
    }
    let bench = Bench {
        project: Project::sum(),
    };
    let value = "std::max({1, 2, 3})";
    bench.judge("", value, &["--cached"]).exits(0);
    assert!(bench.headers(1)[0].exists());
    bench.judge("", "std::gcd(6, 9)", &[]).exits(0);
    let again = bench
        .judge("", value, &["--cached"])
        .exits(0)
        .says("Compiling");
    assert_eq!(again.case("a.cpp")["cached"], true);
}

#[test]
fn a_full_cache_makes_room_for_a_header() {
    let bench = Bench::new("g++");
    for number in 0..70 {
        make_graders_folder(&bench.shared().join(number.to_string()));
    }
    bench.judge("", "3", &[]).exits(0);
    assert!(bench.headers(1)[0].exists());
    assert_eq!(bench.shared().read_dir().unwrap().count(), 64);
}
