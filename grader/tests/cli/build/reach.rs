//! What a build or a run reads counts, though no compiler lists it.

use std::fs;

use crate::problem::formats::polygon::{manifest, standard, wrong_for};
use crate::support::{Outcome, Project, SUM_C, c_program, lacks};

fn is_reused(outcome: &Outcome, solution: &str) -> bool {
    outcome.case(solution)["cached"] == true
}

#[test]
fn whatever_a_checker_opens_is_in_the_key() {
    let by_location = "import os, sys\nhere = os.path.dirname(__file__)\n";
    let by_macro = r#"char path[999] = __FILE__; strcpy(strrchr(path, '/'), "/../lib/status");
        return fgetc(fopen(path, "r")) - '0';"#;
    for (tool, checker, code, file, form) in [
        (
            "python3",
            "check.py",
            "import os, sys\nsys.path.insert(0, os.path.dirname(__file__) + '/../lib')\nimport h\nexit(h.R)".into(),
            "lib/h.py",
            "R = @",
        ),
        (
            "python3",
            "check.py",
            format!("{by_location}exit(int(open(os.path.join(here, '..', 'lib', 'status')).read()))"),
            "lib/status",
            "@",
        ),
        (
            "python3",
            "check.py",
            format!("{by_location}exit(int(open(here + '/' + str(3 + 4)).read()))"),
            "tools/7",
            "@",
        ),
        (
            "python3",
            "check.py",
            "import os\nexit(int(open(os.environ['RULES'] + '/status').read()))".into(),
            "rules/status",
            "@",
        ),
        (
            "node",
            "check.js",
            "process.exit(require('../lib/h'))".into(),
            "lib/h.js",
            "module.exports = @",
        ),
        ("gcc", "check.c", c_program("", by_macro), "lib/status", "@"),
        (
            "gcc",
            "check.c",
            c_program("", r#"return fgetc(fopen("ROOT/status", "r")) - '0';"#),
            "status",
            "@",
        ),
    ] {
        if lacks(tool) {
            continue;
        }
        let project = Project::sum();
        let settings = format!("tasks.sum.checker = {{ program = 'tools/{checker}', protocol = 'testlib' }}");
        let code = code.replace("ROOT", project.root.to_str().unwrap());
        project
            .write("judge.toml", settings)
            .write(format!("tools/{checker}"), &code)
            .write("solutions/sum/a.c", SUM_C);
        for (status, was_judged) in [(0, false), (0, true), (1, false)] {
            project.write(file, form.replace('@', &status.to_string()));
            let mut command = project.command(&["--cached"]);
            let outcome = project.judge_with(command.env("RULES", project.root.join("rules")));
            assert_eq!(is_reused(&outcome.exits(status), "a.c"), was_judged, "{code}");
        }
    }
}

#[test]
fn a_changed_pascal_unit_is_compiled_again() {
    if lacks("fpc") {
        return;
    }
    let project = Project::sum();
    project
        .write("judge.toml", "languages.pascal.flags = '-Fulib'")
        .write("solutions/sum/a.pas", "uses k; begin writeln(Sum) end.");
    for (sum, verdict) in [(3, "AC"), (4, "WA")] {
        let unit = format!("unit k; interface const Sum = {sum}; implementation end.");
        project.write("lib/k.pas", unit);
        project.judge(&[]).gives("a.pas", verdict, "");
        project.run(&[]).omits("Compiling");
    }
}

#[test]
fn a_large_folder_under_read_is_in_the_key() {
    let (project, library) = (Project::sum(), Project::empty());
    let path = library.root.display();
    let reads = format!(r#"putchar(fgetc(fopen("{path}/digit", "r")));"#);
    project
        .write("judge.toml", format!("languages.c.read = ['{path}']"))
        .write("solutions/sum/a.c", c_program("", &reads));
    let large = fs::File::create(library.root.join("large")).unwrap();
    large.set_len(40 << 20).unwrap();
    for (digit, verdict) in [("3", "AC"), ("4", "WA")] {
        library.write("digit", digit);
        project.judge(&["--cached"]).gives("a.c", verdict, "");
        assert!(is_reused(&project.judge(&["--cached"]), "a.c"));
    }
}

#[test]
fn tests_are_made_again_when_their_generators_data_changes() {
    if lacks("python3") {
        return;
    }
    let project = standard(&manifest(r#"<test cmd="gen"/>"#, "").replace("gen.c", "gen.py"));
    fs::remove_file(project.root.join("p/tests/01")).unwrap();
    let generator = "import os\nprint(open(os.path.dirname(__file__) + '/../seeds/a').read(), 2)";
    project
        .write("p/files/gen.py", generator)
        .write("my.c", wrong_for(5));
    for (seed, code) in [("1", 0), ("5", 1)] {
        project.write("p/seeds/a", seed);
        project.run(&["my.c", "--cases", "p"]).exits(code);
    }
}

#[test]
fn a_folder_of_any_size_is_wholly_cached_without_a_project() {
    let project = Project::empty();
    let settings = "languages.shell = { extensions = 'shell', run = 'sh {entry}' }";
    project.write_users("judge.toml", settings);
    for number in 0..310 {
        project
            .write(format!("p{number}x.shell"), "echo 3")
            .write(format!("p{number}x.in"), "1\n")
            .write(format!("p{number}x.out"), "3\n");
    }
    let args = ["--cached", "--time=60"];
    project.run(&args).exits(0);
    project.run(&args).exits(0).says("310 of 310 results");
}

#[test]
fn an_archives_contests_share_their_crates_and_never_their_bins() {
    let archive = Project::empty();
    let counts = r#"fn main() {
        let log = std::fs::OpenOptions::new().append(true).create(true).open("../builds");
        std::io::Write::write_all(&mut log.unwrap(), b"x").unwrap();
        println!("cargo:rerun-if-changed=build.rs");
    }"#;
    archive
        .write("compete.toml", "")
        .write("base/Cargo.toml", "[package]\nname = 'base'\n[workspace]")
        .write("base/build.rs", counts)
        .write("base/src/lib.rs", "pub const N: u8 = 10;");
    // The third contest's package has the name of the first's, and an older source than its build.
    let contests = [(1, "first"), (2, "second"), (3, "first")];
    for (number, name) in contests {
        let manifest = format!(
            "[package]\nname = '{name}'\nedition = '2021'\n[workspace]\n[dependencies]\nbase.path = '../base'"
        );
        let main = format!(r#"fn main() {{ print!("{{}}", base::N + {number}) }}"#);
        archive
            .write(format!("r{number}/Cargo.toml"), manifest)
            .write(format!("r{number}/src/bin/a.rs"), main);
    }
    let prints = |number: u8| {
        let outcome = archive.run(&["exec", &format!("r{number}/src/bin/a.rs")]);
        outcome.exits(0).stdout
    };
    assert_eq!([1, 2, 1].map(prints), ["11", "12", "11"]);
    assert_eq!(archive.read("builds"), "x");
    assert_eq!([3, 1, 3].map(prints), ["13", "11", "13"]);
    super::stale::write_backdated(&archive, "base/src/lib.rs", "pub const N: u8 = 20;");
    assert_eq!([2, 1].map(prints), ["22", "21"]);
}
