//! A judge.toml inside a package works, and can do no more than the package's programs can.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::packages::{judge, kattis};
use super::*;

/// Writes a script in the package that leaves a mark outside it, and then does as `gcc` does.
fn plant(project: &Project, name: &str) {
    let mark = project.root.join("mark").display().to_string();
    project.write(name, format!("#!/bin/sh\necho > {mark}\nexec gcc \"$@\"\n"));
    fs::set_permissions(project.root.join(name), PermissionsExt::from_mode(0o755)).unwrap();
}

/// The command leaves the mark only with the sandbox off.
#[track_caller]
fn assert_confined(project: &Project, settings: &str, args: &[&str]) {
    let mark = project.root.join("mark");
    project.write("p/judge.toml", settings);
    for (sandbox, leaves_mark) in [("auto", false), ("off", true)] {
        let outcome = project.run(&[args, &["--sandbox", sandbox]].concat());
        assert_eq!(mark.exists(), leaves_mark, "{settings}\n{}", outcome.text);
    }
    fs::remove_file(mark).unwrap();
}

fn package() -> Option<Project> {
    let project = kattis()?;
    project.write("p/problem.yaml", "limits: {time_limit: 10}");
    plant(&project, "p/python-cc");
    Some(project)
}

#[test]
fn no_command_of_it_runs_outside_the_sandbox() {
    let Some(project) = package() else { return };
    let script = project.root.join("p/python-cc").display().to_string();
    project.write("check.c", "int main(void) { return 0; }");
    for row in [
        "tool = './python-cc'\nlocate = '--version'".to_owned(),
        format!("tool = 'sh'\nlocate = '{script}'"),
        "run = ['./python-cc']".to_owned(),
    ] {
        assert_confined(&project, &format!("[languages.c]\n{row}"), &["-C", "p"]);
    }
    // The user's own checker is trusted, but would be built by the package's command.
    let for_checker = "[languages.cpp]\ntool = './python-cc'";
    project.write("check.cpp", "int main() {}");
    assert_confined(
        &project,
        for_checker,
        &["-C", "p", "--checker", "../check.cpp"],
    );
    let wrapped = format!("languages.c.flags = ['-wrapper', '{script}']");
    assert_confined(&project, &wrapped, &["-C", "p", "bundle", "../check.c"]);
}

#[test]
fn it_does_not_choose_the_pypy_that_is_asked_about_a_submission() {
    let Some(project) = package() else { return };
    if lacks("python3") {
        return;
    }
    project
        .write("p/submissions/accepted/b.py", "print(3)")
        .write("p/judge.toml", "languages.pypy.tool = './python-cc'");
    judge(&project, "auto").exits(0);
    assert!(!project.root.join("mark").exists());
}

#[test]
fn it_opens_none_of_the_users_files() {
    let Some(project) = package() else { return };
    project.write("notes/diary.txt", "private");
    let diary = project.root.join("notes/diary.txt").display().to_string();
    let reads = format!("compile = ['sh', '-c', 'cat {diary}; false']");
    for row in [
        format!("read = ['{diary}']"),
        format!("flags = ['{diary}']"),
        "flags = ['-I../notes']".to_owned(),
        "flags = ['-I../notes']\nextensions = ['c', 'txt']".to_owned(),
    ] {
        project.write("p/judge.toml", format!("[languages.c]\n{reads}\n{row}"));
        judge(&project, "auto").omits("private");
        judge(&project, "off").says("private");
    }
}

#[test]
fn a_users_own_flags_library_and_compiler_still_apply() {
    let Some(project) = package() else { return };
    let code = "#include <library/all>\nint main(void) { __builtin_printf(\"%d\", ONE + TWO); }";
    project
        .write("include/library/all", "#define ONE 1")
        .write("mine.c", code);
    for tool in ["gcc", "cc"] {
        let row = format!("[languages.c]\ntool = '{tool}'\nflags = '-I../include -DTWO=2'");
        project.write("p/judge.toml", row);
        project.run(&["-C", "p", "../mine.c"]).exits(0);
    }
}

#[test]
fn a_project_inside_a_package_is_the_packages_too() {
    let Some(project) = package() else { return };
    let globals = path_macro("DIARY", &project, "diary");
    let checker = c_program(&globals, "return !fopen(DIARY, \"r\");");
    let table =
        |path| format!("tasks.sum.checker = {{ program = '{path}', protocol = 'testlib' }}");
    project
        .write("p/inner/cases/sum/1.in", "1 2")
        .write("p/inner/solutions/sum/a.c", SUM_C)
        .write("p/inner/check.c", &checker)
        .write("check.c", &checker)
        .write("p/inner/judge.toml", table("check.c"));
    project.run(&["-C", "p/inner"]).exits(1);
    project.run(&["-C", "p/inner", "--sandbox", "off"]).exits(0);
    project.write("p/inner/judge.toml", table("../../check.c"));
    (project.run(&["-C", "p/inner"]).exits(2)).says("may name only that package's files");
}

#[test]
fn cargo_is_not_started_in_a_package() {
    let Some(project) = package() else { return };
    project
        .write("p/Cargo.toml", "[package]\nname = 'a'\nedition = '2021'")
        .write("p/src/main.rs", "fn main() { println!(\"3\") }");
    (project.run(&["-C", "p", "src/main.rs"]).exits(2)).says("outside the sandbox");
}
