//! `grader bundle` for Rust.

use std::process::Command;

use crate::support::{Outcome, Project};

fn manifest(name: &str, rest: &str) -> String {
    format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2021\"\n{rest}\n")
}

/// Builds and runs a bundle without the grader, in an empty folder.
#[track_caller]
fn output_of(bundle: &str) -> String {
    let alone = Project::empty();
    alone.write("main.rs", bundle);
    let mut rustc = Command::new("rustc");
    Outcome::of(
        rustc
            .args(["--edition=2021", "main.rs"])
            .current_dir(&alone.root),
    )
    .exits(0);
    Outcome::of(&mut Command::new(alone.root.join("main")))
        .exits(0)
        .stdout
}

#[test]
fn modules_and_included_files_are_inlined_and_tests_are_not() {
    let project = Project::empty();
    let main = r#"mod a; #[path = "far/away.rs"] mod b; mod inline { pub mod c; }
        #[cfg(test)] mod missing;
        #[cfg(windows)] mod missing_too;
        // mod commented;
        include!("items.rs");
        fn main() {
            let sum = a::deep::N + b::near::N + inline::c::N + item() + 2 * include!("sum.in");
            println!("{sum} {} {} mod quoted;", include_str!("a/text"), std::include_bytes!("a/text").len());
        }"#;
    for (path, text) in [
        ("main.rs", main),
        (
            "a.rs",
            "\u{feff}//! A.\r\npub mod deep;\r\n#[test]\r\nfn private_test() {}",
        ),
        ("a/deep/mod.rs", "pub const N: u32 = 1; // No newline."),
        ("a/text", "\"é\\"),
        ("far/away.rs", "pub mod near;"),
        ("far/near.rs", "pub const N: u32 = 10 * crate::a::deep::N;"),
        ("inline/c.rs", "pub const N: u32 = 100;"),
        ("items.rs", "fn item() -> u32 { 1000 }"),
        ("sum.in", "5000 + 5000"),
    ] {
        project.write(path, text);
    }
    let outcome = project
        .run(&["bundle", "main.rs"])
        .exits(0)
        .omits("private_test");
    assert_eq!(output_of(&outcome.stdout), "21111 \"é\\ 4 mod quoted;\n");
    project
        .write("a.rs", "mod gone;")
        .run(&["bundle", "main.rs"])
        .exits(2)
        .says("no a/gone.rs");
    project
        .write("a.rs", "#[path = \"a.rs\"] mod a;")
        .run(&["bundle", "main.rs"])
        .exits(2)
        .says("includes itself");
    project
        .write("a.rs", "\nfn f() {")
        .run(&["bundle", "main.rs"])
        .exits(2)
        .says("a.rs:2:");
}

#[test]
fn path_crates_are_inlined_with_their_macros_and_features() {
    let project = Project::empty();
    let dependencies = r#"[dependencies]
        short = { package = "long-name", path = "../long", features = ["on"] }
        base = { path = "../base" }
        unused = { path = "../unused" }"#;
    let main = r#"#[macro_use] extern crate base as renamed;
        use short::{twice, three};
        use contest;
        mod inner {
            mod base { pub const N: u32 = 7; }
            pub fn f() -> u32 { base::N + ::base::one() + one!() + renamed::one() }
        }
        fn main() {
            let unused = short::three!();
            println!("{} {} {} {} {}", twice(2), three!(), inner::f(), contest::own(), unused + short::one!());
        }"#;
    let long = r#"#![no_std] extern crate alloc;
        #[macro_use] mod macros;
        mod work {
            use base::{self, one};
            #[cfg(feature = "on")] pub fn twice(n: u32) -> u32 { alloc::vec![n; 2].iter().sum::<u32>() * one() * base::one!() }
            #[cfg(not(feature = "on"))] pub fn twice() { switched_off }
            pub(crate) fn hidden() -> u32 { three!() }
        }
        pub use crate::work::twice;
        #[cfg(test)] mod tests { use only_for_tests; }"#;
    let macros = "#[macro_export(local_inner_macros)] macro_rules! three { () => { $crate::twice(1) + one!() / 100 } }
        #[rustfmt::skip] #[macro_export] macro_rules! one { () => { 100 } }";
    let base =
        "pub fn one() -> u32 { 1 }\n#[macro_export] macro_rules! one { () => { $crate::one() } }";
    for (path, text) in [
        ("contest/Cargo.toml", &*manifest("contest", dependencies)),
        ("contest/src/bin/a.rs", main),
        (
            "contest/src/lib.rs",
            "pub fn own() -> u32 { short::twice(3) }",
        ),
        ("contest/t/1.in", ""),
        ("contest/t/1.out", "4 3 10 6 103\n"),
        (
            "long/Cargo.toml",
            &manifest(
                "long-name",
                "[features]\non = []\n[dependencies]\nbase = { path = \"../base\" }",
            ),
        ),
        ("long/src/lib.rs", long),
        ("long/src/macros.rs", macros),
        ("base/Cargo.toml", &manifest("base", "")),
        ("base/src/lib.rs", base),
        ("unused/Cargo.toml", &manifest("unused", "")),
        ("unused/src/lib.rs", "pub fn never_called() {}"),
    ] {
        project.write(path, text);
    }
    let args = ["-C", "contest", "bundle", "src/bin/a.rs", "--cases", "t"];
    let outcome = project
        .run(&args)
        .exits(0)
        .says("on 1 test")
        .omits("must have");
    let outcome = outcome
        .omits("never_called")
        .omits("switched_off")
        .omits("only_for_tests");
    assert_eq!(output_of(&outcome.stdout), "4 3 10 6 103\n");
    project
        .run(&[&args[..], &["-o", "../base/src/lib.rs"]].concat())
        .exits(2)
        .says("will not write over");
    project
        .write("contest/src/lib.rs", "pub fn own() -> u32 { 0 }")
        .run(&args)
        .exits(1)
        .says("WA");
}

#[test]
fn a_manifest_with_no_edition_has_the_paths_of_2015() {
    let project = Project::empty();
    project.write(
        "Cargo.toml",
        "[package]\nname = \"old\"\nversion = \"0.1.0\"\n",
    );
    let modules = "mod a { pub fn f() -> u32 { 1 } }\npub mod b { use a::f; use std::cmp; pub fn g() -> u32 { cmp::max(f(), 0) + ::a::f() } }";
    let main = "extern crate old;\nfn main() { print!(\"{}\", old::b::g() + b::g()) }\n";
    project
        .write("src/lib.rs", modules)
        .write("src/main.rs", [main, modules].concat());
    assert_eq!(
        output_of(&project.run(&["bundle", "src/main.rs"]).exits(0).stdout),
        "4"
    );
}

#[test]
fn registry_crates_stay_and_are_named_and_a_proc_macro_is_refused() {
    let project = Project::empty();
    let dependencies = "[dependencies]\nother = { package = \"numbers-rs\", version = \"1\" }\nidle = \"1\"\n\
        derive = { path = \"derive\" }";
    let config =
        "[source.crates-io]\nreplace-with = \"own\"\n[source.own]\ndirectory = \"vendor\"\n";
    project
        .write("Cargo.toml", manifest("a", dependencies))
        .write(".cargo/config.toml", config);
    for (name, library) in [("numbers-rs", "numbers"), ("idle", "idle")] {
        let manifest =
            manifest(name, &format!("[lib]\nname = \"{library}\"")).replace("0.1.0", "1.2.3");
        project.write(format!("vendor/{name}/Cargo.toml"), manifest);
        project.write(
            format!("vendor/{name}/.cargo-checksum.json"),
            "{\"files\":{}}",
        );
        project.write(format!("vendor/{name}/src/lib.rs"), "pub const N: u32 = 3;");
    }
    project
        .write(
            "derive/Cargo.toml",
            manifest("derive", "[lib]\nproc-macro = true"),
        )
        .write("derive/src/lib.rs", "");
    project.write(
        "src/main.rs",
        "#[derive(Clone)] struct S;\nfn main() { println!(\"{}\", other::N) }",
    );
    let outcome = project.run(&["bundle", "src/main.rs"]).exits(0);
    outcome
        .says("these crates: numbers-rs 1.2.3\n")
        .says("numbers::N")
        .omits("const N");
    project.write("src/main.rs", "use derive::*;\nfn main() {}");
    project
        .run(&["bundle", "src/main.rs"])
        .exits(2)
        .says("derive is a procedural macro crate");
}

#[test]
fn a_large_library_loses_its_unused_modules_unless_that_breaks_it() {
    let project = Project::empty();
    project.write("Cargo.toml", manifest("lib", ""));
    let large = format!("pub const LARGE: &str = \"{}\";", "x".repeat(70_000));
    for (path, text) in [
        (
            "src/lib.rs",
            "mod large; pub use large::LARGE; mod small; pub use small::Small; mod more; mod plain;",
        ),
        ("src/large.rs", &large),
        (
            "src/small.rs",
            "pub struct Small; pub trait Plain { fn plain(&self) -> u8; }",
        ),
        (
            "src/more.rs",
            "impl crate::Small { pub fn more(&self) -> u8 { 1 } }",
        ),
        (
            "src/plain.rs",
            "impl From<crate::Small> for u8 { fn from(_: crate::Small) -> u8 { 2 } }",
        ),
        (
            "src/main.rs",
            "fn main() { print!(\"{}\", lib::Small.more()) }",
        ),
    ] {
        project.write(path, text);
    }
    let outcome = project
        .run(&["bundle", "src/main.rs"])
        .exits(0)
        .omits("LARGE");
    assert_eq!(output_of(&outcome.stdout), "1");
    project.write(
        "src/main.rs",
        "fn main() { print!(\"{}\", u8::from(lib::Small)) }",
    );
    assert_eq!(
        output_of(&project.run(&["bundle", "src/main.rs"]).exits(0).stdout),
        "2"
    );
}

#[test]
fn a_module_that_nothing_names_stays_if_it_changes_the_program() {
    let project = Project::empty();
    let shape = "pub struct P; pub trait Get { fn get(&self) -> u8 { 0 } } impl Get for P {}";
    let large = format!("pub const LARGE: &str = \"{}\";", "x".repeat(70_000));
    project
        .write("Cargo.toml", manifest("lib", ""))
        .write("src/lib.rs", "pub mod shape; mod more; pub mod large;")
        .write("src/shape.rs", shape)
        .write("src/large.rs", large)
        .write(
            "src/main.rs",
            "use lib::shape::*; fn main() { print!(\"{}\", P.get()) }",
        );
    for (header, is_pruned) in [
        ("impl crate::shape::P", true),
        ("use crate::shape::P as Other; impl Other", false),
    ] {
        project.write(
            "src/more.rs",
            format!("{header} {{ pub fn get(&self) -> u8 {{ 5 }} }}"),
        );
        let bundle = project.run(&["bundle", "src/main.rs"]).exits(0).stdout;
        assert_eq!(output_of(&bundle), "5");
        assert_eq!(!bundle.contains("LARGE"), is_pruned);
    }
}

#[test]
fn a_loose_bundle_is_built_without_the_users_cfg() {
    let project = Project::empty();
    project
        .write_users("judge.toml", "languages.rust.flags = '--cfg mine'")
        .write("A.rs", "fn main() { println!(\"{}\", cfg!(mine)) }")
        .write("A.in", "\n")
        .write("A.out", "true\n");
    project.run(&["bundle", "A.rs"]).exits(1).says("gets WA");
}

#[test]
fn a_bundle_is_built_without_the_users_rustflags() {
    let project = Project::empty();
    let main = "fn main() { let n = 3; if n > ::a::LEAST && cfg!(mine) { println!(\"{n}\") } }";
    project
        .write("Cargo.toml", manifest("a", ""))
        .write(
            ".cargo/config.toml",
            "[build]\nrustflags = [\"--cfg\", \"mine\"]\n",
        )
        .write("src/lib.rs", "pub const LEAST: u32 = 1;")
        .write("src/bin/b.rs", main)
        .write("t/1.in", "\n")
        .write("t/1.out", "3\n");
    project.run(&["src/bin/b.rs", "--cases", "t"]).exits(0);
    project
        .run(&["bundle", "src/bin/b.rs", "--cases", "t"])
        .exits(1)
        .says("WA");
}
