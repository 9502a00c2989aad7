//! Presses Ctrl-C for one grader, and for nothing else.

use std::process::{Child, Command};

#[cfg(unix)]
pub fn prepare(_: &mut Command) {}

#[cfg(unix)]
pub fn press(grader: &Child) {
    use rustix::process::{Pid, Signal, kill_process};
    kill_process(Pid::from_child(grader), Signal::INT).unwrap();
}

/// The key reaches every process that shares a console, so the grader gets a hidden one of its own.
#[cfg(windows)]
pub fn prepare(command: &mut Command) {
    use std::os::windows::process::CommandExt;
    command.creation_flags(windows_sys::Win32::System::Threading::CREATE_NO_WINDOW);
}

/// Only a process on the grader's console can press the key.
#[cfg(windows)]
pub fn press(grader: &Child) {
    const PRESSER: &str = "#include <stdlib.h>\n#include <windows.h>
        int main(int count, char **words) {
            FreeConsole();
            return !(AttachConsole(atoi(words[1])) && SetConsoleCtrlHandler(0, 1)
                && GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0));
        }";
    let folder = tempfile::tempdir().unwrap();
    let [source, presser] = ["press.c", "press.exe"].map(|name| folder.path().join(name));
    std::fs::write(&source, PRESSER).unwrap();
    let succeeds = |command: &mut Command| command.status().unwrap().success();
    assert!(succeeds(
        Command::new("gcc").arg(source).arg("-o").arg(&presser)
    ));
    assert!(succeeds(Command::new(presser).arg(grader.id().to_string())));
}
