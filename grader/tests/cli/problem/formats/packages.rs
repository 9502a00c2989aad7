//! What holds for every kind of package: generated tests, zips, `package`, and formats without a reader.

use std::fs;
use std::path::PathBuf;

use walkdir::WalkDir;

use crate::problem::formats::polygon::{GENERATED, GENERATOR, manifest, standard, wrong_for};
use crate::problem::layouts::zip;
use crate::support::background::Background;
use crate::support::{Project, SUM_C, c_program, eventually, lacks};

const MAKING: &str = "Making the tests";

fn files_below(folder: PathBuf) -> Vec<PathBuf> {
    let walk = WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .flatten();
    let files = walk.filter(|entry| entry.file_type().is_file());
    files.map(|entry| entry.into_path()).collect()
}

fn cache(project: &Project) -> PathBuf {
    project.root.with_file_name("cache/grader/problems")
}

fn zip_up(project: &Project, folder: &str, wrapper: &str, name: &str) {
    let top = project.root.join(folder);
    let files = Vec::from_iter(files_below(top.clone()).into_iter().map(|path| {
        let place = path.strip_prefix(&top).unwrap().display();
        (
            format!("{wrapper}{place}"),
            fs::read_to_string(&path).unwrap(),
        )
    }));
    let files = Vec::from_iter(files.iter().map(|(name, text)| (&**name, &**text)));
    project.write(name, zip(&files));
}

#[test]
fn tests_are_made_once_outside_the_package_and_again_when_they_must_be() {
    let project = standard(&manifest(GENERATED, ""));
    project.write("p/files/gen.c", format!("#include \"more.h\"\n{GENERATOR}"));
    project.write("p/files/more.h", "");
    let before = files_below(project.root.clone());
    let judge = || project.run(&["-C", "p"]).exits(0);
    judge().says(MAKING);
    judge().omits(MAKING);
    assert_eq!(files_below(project.root.clone()), before);

    let mut made = files_below(cache(&project)).into_iter();
    fs::write(made.find(|file| file.ends_with("02.out")).unwrap(), "12\n").unwrap();
    judge().says(MAKING);
    project.write("p/files/more.h", "int more;");
    judge().says(MAKING);
    project.write("p/solutions/my.c", SUM_C);
    judge().omits(MAKING);
}

#[test]
fn the_cache_is_held_to_its_bound() {
    let project = standard(&manifest(GENERATED, ""));
    let old = cache(&project).join("old/files");
    crate::store::ownership::make_graders_folder(old.parent().unwrap());
    fs::create_dir_all(&old).unwrap();
    let sparse = fs::File::create(old.join("1.in")).unwrap();
    sparse.set_len(9 << 30).unwrap();
    project.run(&["-C", "p"]).exits(0).says(MAKING);
    assert!(!old.exists());
    project.run(&["-C", "p"]).exits(0).omits(MAKING);
}

#[test]
fn exec_makes_tests_only_to_run_one() {
    let project = library();
    project.run(&["exec", "add"]).omits(MAKING);
    assert_eq!(
        project
            .run(&["exec", "add", "--case", "03"])
            .exits(0)
            .stdout,
        "15\n"
    );
}

#[test]
fn a_program_that_fails_to_make_a_test_is_named() {
    let fail = c_program("", "fputs(\"no luck\", stderr); return 4;");
    for (path, words) in [
        ("p/files/gen.c", "`gen.c 5 6` exited with code 4\n  no luck"),
        ("p/solutions/main.c", "main.c got RE on test tests/01"),
    ] {
        let project = standard(&manifest(GENERATED, ""));
        project.write(path, &fail).write("my.c", SUM_C);
        for _ in 0..2 {
            project.run(&["my.c", "--cases", "p"]).exits(2).says(words);
        }
    }
}

#[test]
fn a_second_grader_waits_for_the_first_and_never_uses_what_a_killed_one_left() {
    let project = standard(&manifest(GENERATED, ""));
    // A file that the generator named in full would be part of the key of its tests.
    let (began, pattern) = (project.root.join("began.txt"), project.root.join("%s.txt"));
    let wait = format!(
        r#"printf("%s %s\n", argv[1], argv[2]); if (*argv[1] == '5') return 0;
        char began[4096], go[4096]; sprintf(began, {pattern:?}, "began"); sprintf(go, {pattern:?}, "go");
        fputs("x", fopen(began, "a")); fflush(0); while (access(go, F_OK)) usleep(10000);"#
    );
    project.write("p/files/gen.c", c_program("", &wait));
    // The generator and this test signal to each other through files outside the package.
    let args = ["-C", "p", "--sandbox", "off"];
    let start = |log| Background::logging_to(&project.root.join(log), &project, &args);
    let runs = || fs::read(&began).unwrap_or_default().len();

    let killed = start("killed.log");
    eventually("the first began", || runs() == 1);
    let mut second = start("second.log");
    second.until("Waiting for another grader");
    drop(killed);
    eventually("the second began", || runs() == 2);
    let mut third = start("third.log");
    third.until("Waiting for another grader");
    project.write("go.txt", "");
    second.until("All tests OK");
    assert!(!third.until("All tests OK").contains(MAKING));
    assert_eq!(runs(), 2);
}

#[test]
fn a_zip_is_judged_as_its_folder_is() {
    let project = standard(&manifest(GENERATED, ""));
    project
        .copy("docs/examples/kattis-scoring", "k")
        .copy("docs/examples/kattis-scoring/submissions/accepted", "")
        .write("my.c", wrong_for(7));
    zip_up(&project, "p", "", "sum-7$linux.zip");
    zip_up(&project, "k", "k/", "k.kpp");
    let outcome = project
        .judge(&["my.c", "--cases", "sum-7$linux.zip"])
        .exits(1);
    assert_eq!(outcome.case("my.c")["name"], "03");
    project
        .run(&[
            "-C",
            "sum-7$linux.zip",
            "solutions/main.c",
            "--json",
            "here.json",
        ])
        .exits(0)
        .omits(MAKING);
    project
        .run(&["-C", "sum-7$linux.zip"])
        .exits(0)
        .omits("Compiling");
    assert!(project.root.join("here.json").exists());
    project.run(&["-C", "k.kpp"]).exits(0).says("half.c");
    for package in ["k", "k.kpp"] {
        let outcome = project.judge(&["largest.c", "--cases", package]).exits(0);
        assert_eq!(outcome.solution("largest.c")["score"], 100.0);
        assert_eq!(
            outcome.solution("largest.c")["cases"][0]["name"],
            "data/sample/1"
        );
    }
    project
        .run(&["largest.c", "--cases", "k", "--case", "data/sample"])
        .exits(0);

    project.write("p/problem.xml", "<problem>");
    zip_up(&project, "p", "", "bad.zip");
    project
        .run(&["-C", "bad.zip"])
        .exits(2)
        .says("bad.zip/problem.xml:1");
    project.write("plain.zip", zip(&[("1.in", "")]));
    project
        .run(&["-C", "plain.zip"])
        .exits(2)
        .says("is not a folder, or a zip of a package");
}

fn library() -> Project {
    let project = standard(&manifest(GENERATED, ""));
    let tasks = "[tasks.add]\npackage = 'p'\n[tasks.mean]\npackage = 'k'\n";
    project
        .copy("docs/examples/kattis-legacy", "k")
        .copy(
            "docs/examples/kattis-legacy/submissions/accepted",
            "solutions/mean",
        )
        .write("judge.toml", tasks)
        .write("solutions/add/add.c", SUM_C);
    project
}

#[test]
fn a_task_takes_its_cases_and_rules_from_its_package() {
    let project = library();
    let outcome = project.judge(&[]).exits(0).says("mean: the time limit is");
    assert_eq!(outcome.json["solutions"].as_array().unwrap().len(), 2);
    assert_eq!(outcome.solution("add.c")["limits"]["time_ms"], 2500.0);
    project
        .case("add/mine", "1 1\n", "3\n")
        .case("mean/mine", "1 2\n", "9\n");
    let outcome = project.judge(&[]).exits(1);
    for name in ["add.c", "mean.c"] {
        assert_eq!(outcome.solution(name)["verdict"], "WA");
        assert_eq!(outcome.case(name)["name"], "mine");
    }
    project.write("judge.toml", "[tasks.add]\npackage = 'k/data'");
    project
        .run(&["add"])
        .exits(2)
        .says("has none of problem.yaml");
    project.write("judge.toml", "[tasks.add]\npackage = 'q'");
    project
        .run(&["add"])
        .exits(2)
        .says("`q`: there is no such file");
}

#[test]
fn shards_and_cached_results_make_only_the_tests_that_they_run() {
    let project = library();
    let shard = |part: &str, json| project.run(&["--shard", part, "--json", json, "--cached"]);
    shard("2/2", "2.json").exits(2).says("`time`");
    project.write("judge.toml", project.read("judge.toml") + "time = 5\n");
    shard("2/2", "2.json").exits(0).omits(MAKING);
    shard("1/2", "1.json").exits(0).says(MAKING);
    project.run(&["report", "1.json", "2.json"]).exits(0);

    fs::remove_dir_all(cache(&project)).unwrap();
    project
        .run(&["--cached"])
        .exits(0)
        .says("(cached)")
        .omits(MAKING);
    project.write("p/solutions/main.c", wrong_for(5));
    project.run(&["--cached"]).exits(1).says(MAKING);
}

#[test]
fn a_watch_follows_the_package() {
    const WAITING: &str = "Watching for saves";
    let project = library();
    let mut watch = Background::start(&project, &["run", "--watch"]);
    watch.until(WAITING);
    for (path, content, words) in [
        ("p/tests/01", "4 4\n", "add/add.c"),
        (
            "p/problem.xml",
            &manifest(GENERATED, "").replace("2500", "3500"),
            "3.5 s",
        ),
        ("p/solutions/main.c", &wrong_for(5), "Test 02: WA"),
    ] {
        project.write(".draft", content);
        fs::rename(project.root.join(".draft"), project.root.join(path)).unwrap();
        watch.until(words);
        watch.until(WAITING);
    }
    watch.interrupt();
}

#[test]
fn a_persons_compiler_settings_never_reach_the_tests_of_others() {
    let project = standard(&manifest(GENERATED, ""));
    let noisy = format!("#ifdef LOCAL\n#define MORE 1\n#else\n#define MORE 0\n#endif\n{SUM_C}");
    project
        .write("p/solutions/main.c", noisy.replace("a + b", "a + b + MORE"))
        .write("my.c", SUM_C);
    let judge = |row: &str| {
        project.write("judge.toml", format!("[languages.c]\n{row}"));
        project.run(&["my.c", "--cases", "p"])
    };
    judge("flags = ['-DLOCAL']").exits(0).says(MAKING);
    judge("compile = 'gcc -DLOCAL -o {binary} {source}'")
        .exits(1)
        .says(MAKING);
    judge("").exits(0).omits(MAKING);
}

#[test]
fn tests_are_made_again_when_a_module_of_their_programs_changes() {
    let text = manifest(r#"<test cmd="gen"/>"#, "");
    let project = standard(&text.replace("gen.c", "gen.py").replace("main.c", "main.py"));
    fs::remove_file(project.root.join("p/tests/01")).unwrap();
    project
        .write("p/files/gen.py", "from lib.first import A\nprint(A, 2)")
        .write("p/files/lib/first.py", "from .second import A")
        .write("p/files/lib/second.py", "A = 1")
        .write(
            "p/solutions/main.py",
            "import more\nprint(sum(map(int, input().split())) + more.N)",
        )
        .write("p/solutions/more.py", "N = 0")
        .write("my.c", wrong_for(5));
    let exits = |code| {
        _ = project
            .run(&["my.c", "--cases", "p"])
            .exits(code)
            .says(MAKING)
    };
    exits(0);
    project.write("p/files/lib/second.py", "A = 5");
    exits(1);
    project.write("p/solutions/more.py", "N = 1");
    exits(0);
    if lacks("rustc") {
        return;
    }
    project
        .write("p/problem.xml", text.replace("gen.c", "gen.rs"))
        .write(
            "p/files/gen.rs",
            "mod a; fn main() { println!(\"{} 2\", a::A); }",
        )
        .write("p/files/a.rs", "pub const A: u8 = 1;");
    exits(0);
    project.write("p/files/a.rs", "pub const A: u8 = 5;");
    exits(1);
}

#[test]
fn a_main_solution_that_writes_in_the_wrong_place_gives_no_answers() {
    let text = manifest(GENERATED, "");
    let files = text.replace(
        "-file=\"\" output-file=\"\"",
        "-file=\"a\" output-file=\"b\"",
    );
    let project = standard(&files);
    project.write("idle.c", "int main(void) {}");
    let judge = || project.run(&["idle.c", "--cases", "p"]).exits(2);
    project.write("p/solutions/main.c", c_program("", "puts(\"3\");"));
    judge().says("main.c wrote no file `b`");
    project.write("p/solutions/main.c", c_program("", "fopen(\"b\", \"w\");"));
    judge().says("wrote nothing to b");
    project.write("p/problem.xml", text);
    judge().says("wrote nothing to standard output");
}

#[test]
fn a_zips_only_package_is_found_at_any_depth() {
    let (project, text) = (Project::empty(), manifest("<test/>", ""));
    let text = text
        .replace("<checker", "<!--")
        .replace("</checker>", "-->");
    project.write("my.c", SUM_C);
    for (other, is_package) in [
        ("README.txt", true),
        ("a/problem.pdf", true),
        ("c/problem.xml", false),
    ] {
        let files = [
            ("a/b/problem.xml", &*text),
            ("a/b/tests/01", "1 2"),
            ("a/b/tests/01.a", "3"),
            (other, ""),
        ];
        project.write("p.zip", zip(&files));
        let outcome = project.judge(&["my.c", "--cases", "p.zip"]).exits(0);
        assert_eq!(
            outcome.solution("my.c")["limits"]["time_ms"] == 2500.0,
            is_package
        );
    }
}

/// A project whose task `sum` takes its rules from a Kattis package with this problem.yaml.
fn on_kattis_package(settings: &str) -> Project {
    let project = Project::empty();
    project
        .write("judge.toml", "[tasks.sum]\npackage = 'p'\ntime = 20")
        .write("p/problem.yaml", settings)
        .write("p/data/secret/1.in", "1 2\n")
        .write("p/data/secret/1.ans", "3\n")
        .write("solutions/sum/a.c", SUM_C);
    project
}

#[test]
fn stress_checks_an_output_with_the_packages_flags() {
    let stress = |project: &Project| {
        project.write(
            "brute.c",
            SUM_C.replace(
                r#""%ld\n", a + b"#,
                r#""%ld%s\n", a + b, a + b == 3 ? "" : ".1""#,
            ),
        );
        let flags = [
            "--input",
            "a, b: 1..9",
            "--reference",
            "brute.c",
            "--runs",
            "3",
        ];
        project.run(&[&["stress", "sum"], &flags[..]].concat())
    };
    stress(&on_kattis_package("")).exits(1);
    stress(&on_kattis_package("validator_flags: float_tolerance 0.5")).exits(0);
    let project = on_kattis_package("validation: custom\nvalidator_flags: lenient");
    let needs_flag = r#"return argc > 4 && !strcmp(argv[4], "lenient") ? 42 : 43;"#;
    project.write("p/output_validators/v.c", c_program("", needs_flag));
    stress(&project).exits(0);
}

#[test]
fn an_interactor_replaces_the_packages_comparison_on_other_cases_too() {
    let project = on_kattis_package("");
    let asks =
        r#"puts("1 2"); fflush(stdout); int sum; return scanf("%d", &sum) != 1 || sum != 3;"#;
    project
        .write("ask.c", c_program("", asks))
        .write("more/1.in", "1 2\n")
        .write("more/1.out", "3\n");
    project
        .run(&["sum", "--interactor", "ask.c", "--cases", "more"])
        .exits(0);
}
