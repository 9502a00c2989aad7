//! What holds for every kind of package: generated tests, zips, `package`, and formats without a reader.

use std::fs;
use std::path::PathBuf;

use walkdir::WalkDir;

use crate::background::Background;
use crate::layouts::zip;
use crate::polygon::{GENERATED, GENERATOR, MANUAL, manifest, standard, wrong_for};
use crate::support::{Project, SUM_C, c_program, eventually};

const MAKING: &str = "Making the tests";

fn files_below(folder: PathBuf) -> Vec<PathBuf> {
    let walk = WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .flatten();
    let files = walk.filter(|own| own.file_type().is_file());
    files.map(|own| own.into_path()).collect()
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
    fs::write(made.find(|own| own.ends_with("02.out")).unwrap(), "12\n").unwrap();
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
    let [began, go] = ["began", "go"].map(|name| project.root.join(name));
    let wait = format!(
        r#"printf("%s %s\n", argv[1], argv[2]); if (*argv[1] == '5') return 0;
        fputs("x", fopen({began:?}, "a")); fflush(0); while (access({go:?}, F_OK)) usleep(10000);"#
    );
    project.write("p/files/gen.c", c_program("", &wait));
    let start = |log| Background::logging_to(&project.root.join(log), &project, &["-C", "p"]);
    let runs = || fs::read(&began).unwrap_or_default().len();

    let killed = start("killed.log");
    eventually("the first began", || runs() == 1);
    let mut second = start("second.log");
    second.until("Waiting for another grader");
    drop(killed);
    eventually("the second began", || runs() == 2);
    let mut third = start("third.log");
    third.until("Waiting for another grader");
    project.write("go", "");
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
fn a_package_that_is_read_as_plain_cases_says_what_is_ignored() {
    const IGNORED: &str = "is a Polygon package, and here its limits";
    let project = standard(&manifest(MANUAL, ""));
    project
        .write("p/tests/01.a", "3\n")
        .write("judge.toml", "")
        .write("solutions/sum/a.c", SUM_C);
    project
        .run(&["sum", "--cases", "p/tests"])
        .exits(0)
        .says(IGNORED);
    project
        .run(&["import", "p", "--task", "other"])
        .exits(0)
        .says(IGNORED);
    fs::rename(project.root.join("p"), project.root.join("cases/sum")).unwrap();
    project.run(&["sum"]).exits(0).says(IGNORED).says("16 MB");
    project.write("judge.toml", "tasks.sum.package = 'cases/sum'");
    project.run(&["sum"]).exits(0).omits(IGNORED).says("256 MB");
}

#[test]
fn a_cms_task_is_named_with_the_flags_that_supply_its_rules() {
    let project = Project::empty();
    project
        .write(
            "t/task.yaml",
            "name: sum\ntime_limit: 1.5\nmemory_limit: 64\noutfile: ''\n",
        )
        .write("t/input/input0.txt", "1 2\n")
        .write("t/output/output0.txt", "3\n")
        .write("t/att/sum.input0.txt", "5 2\n")
        .write("t/att/sum.output0.txt", "7\n")
        .write("t/output/output1.txt", "")
        .write("t/gen/hard.in", "")
        .write("t/testo/input.txt", "")
        .write("t/check/checker.cpp", "")
        .write("t/sol/a.c", wrong_for(5));
    let judge = || project.judge(&["t/sol/a.c", "--cases", "t"]);
    let outcome = judge().exits(1).omits("--output-file");
    assert_eq!(outcome.case("a.c")["name"], "att/sum.0");
    let notices = outcome.json["notices"].to_string();
    for words in [
        "--time 1.5s",
        "--memory 64MB",
        "--input-file input.txt",
        "t/check/checker.cpp",
    ] {
        assert!(notices.contains(words), "{notices}");
    }
    project.run(&["-C", "t"]).exits(2).says("task-maker");

    let aliases = (1..40).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1));
    for (text, words) in [
        ("name: [".to_owned(), "task.yaml:2"),
        ("- ".repeat(500_000), "past the limit"),
        (
            format!("a0: &a0 x\n{}", String::from_iter(aliases)),
            "past the limit",
        ),
    ] {
        project.write("t/task.yaml", text);
        let notices = judge().exits(1).json["notices"].to_string();
        assert!(notices.contains(words), "{notices}");
    }
    fs::remove_dir_all(project.root.join("t/output")).unwrap();
    judge().exits(2).says("run task-maker");
    for folder in ["t/input", "t/att"] {
        fs::remove_dir_all(project.root.join(folder)).unwrap();
    }
    judge()
        .exits(2)
        .says("no cases in t; t/task.yaml describes");
}

#[test]
fn a_dmoj_problems_cases_are_those_that_it_lists() {
    let project = Project::empty();
    let init = "archive: data.zip\nchecker: floats\nout: same.txt\ntest_cases:\n\
                - {in: one.txt}\n- batched:\n  - {in: s.2.in, out: s.2.out}\n";
    let files = [
        ("one.txt", "1 2"),
        ("same.txt", "3"),
        ("s.2.in", "5 1"),
        ("s.2.out", "6"),
    ];
    project
        .write("d/init.yml", init)
        .write("d/data.zip", zip(&files))
        .write("a.c", wrong_for(5));
    let outcome = project
        .judge(&["a.c", "--cases", "d"])
        .exits(1)
        .says("DMOJ");
    assert!(
        outcome.json["notices"]
            .to_string()
            .contains("--tolerance 1e-6")
    );
    assert_eq!(outcome.solution("a.c")["cases"][0]["verdict"], "AC");
    assert_eq!(outcome.case("a.c")["name"], "s.2");
    project.write("d/init.yml", init.replace("s.2.out", "s.3.out"));
    project
        .run(&["a.c", "--cases", "d"])
        .exits(2)
        .says("there is no file s.3.out");
}
