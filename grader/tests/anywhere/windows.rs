//! What is particular to Windows.

use serde_json::json;

use crate::sum_with;
use crate::support::{Project, SUM_C, grader};
use crate::tasks::zip_of;

const NO_SANDBOX: &str = "there is no sandbox, since grader has none for Windows";

#[test]
fn what_it_lacks_is_said() {
    let project = sum_with(
        "[limits]\nstack = '1MB'\nmemory = '64MB'",
        &[("a.c", r#"puts("3");"#), ("b.c", "*(volatile int *)8 = 1;")],
    );
    let outcome = (project.judge(&["--explain", "--sandbox=auto"]))
        .says("its stack limit of 1 MB was not enforced")
        .says("needs tracing");
    assert_eq!(outcome.text.matches(NO_SANDBOX).count(), 1);
    assert_eq!(outcome.json["sandbox"], json!(["job objects"]));
    (project.run(&["--sandbox=require"]).exits(2)).says(NO_SANDBOX);
    (project.run(&["--instructions"]).exits(2)).says("valgrind");
    (project.run(&["doctor"]).exits(0))
        .says(&format!("lacking  {NO_SANDBOX}"))
        .says("on Windows ")
        .says("g++.exe");
}

#[test]
fn a_path_may_have_a_drive_backslashes_and_a_wildcard() {
    let folder = Project::empty();
    let source = format!("#include <three.h>\n{SUM_C}");
    folder
        .write("round/A.c", source)
        .write("round/A.in", "1 2\n")
        .write("round/A.out", "3\n")
        .write("lib/three.h", "");
    let absolute = folder.root.join(r"round\A.c").display().to_string();
    for path in [r".\round\A.c", r"round\*.c", &absolute] {
        let outcome = folder.judge(&[path, r"--flags=-I.\lib"]).exits(0);
        assert!(outcome.text.contains("A.c") && !outcome.text.contains(r"\\?\"));
    }
}

#[test]
fn a_name_that_windows_cannot_hold_is_refused() {
    let project = sum_with("", &[("a.c", r#"puts("3");"#)]);
    project.run(&["new", "con"]).exits(2).says("device");
    for (name, cause) in [
        ("C:1.in", "leads outside"),
        ("1.in:stream", "none of"),
        ("nul.in", "device"),
        ("1.in.", "drops"),
    ] {
        project.write("tests.zip", zip_of(&[(name, "1 2\n")]));
        let outcome = project
            .run(&["import", "tests.zip", "--task=other"])
            .exits(2);
        outcome.says(name).says(cause);
    }
}

#[test]
fn a_missing_dll_is_the_machines_fault() {
    let project = sum_with("", &[("a.c", "return 0xC0000135;")]);
    project.run(&[]).exits(2).says("a DLL that it needs");
}

#[test]
fn a_console_is_asked_to_obey_colours() {
    use std::os::windows::process::CommandExt;
    use std::process::Command;

    const CREATE_NO_WINDOW: u32 = 0x0800_0000;
    // This program starts the grader on a console that does not take escape codes, and exits with
    // that bit of the console's mode.
    let starter = r#"#include <windows.h>
        int main(int count, char **words) {
            SECURITY_ATTRIBUTES shared = {sizeof shared, NULL, TRUE};
            HANDLE console = CreateFileA("CONOUT$", GENERIC_READ | GENERIC_WRITE, 3, &shared, OPEN_EXISTING, 0, NULL);
            STARTUPINFOA start = {.cb = sizeof start, .dwFlags = STARTF_USESTDHANDLES, .hStdOutput = console};
            PROCESS_INFORMATION grader;
            DWORD mode = 3;
            if (!SetConsoleMode(console, mode)) return 1;
            if (!CreateProcessA(words[1], "grader", NULL, NULL, TRUE, 0, NULL, NULL, &start, &grader)) return 2;
            WaitForSingleObject(grader.hProcess, INFINITE);
            GetConsoleMode(console, &mode);
            return mode & 4;
        }"#;
    let folder = Project::empty();
    folder.write("starter.c", starter);
    let status = |command: &mut Command| command.current_dir(&folder.root).status().unwrap();
    assert!(status(Command::new("gcc").args(["starter.c", "-o", "starter.exe"])).success());
    let mut starter = Command::new(folder.root.join("starter.exe"));
    starter.arg(grader()).creation_flags(CREATE_NO_WINDOW);
    assert_eq!(status(&mut starter).code(), Some(4));
}
