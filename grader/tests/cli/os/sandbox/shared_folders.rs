//! A folder that a virtual machine shares with its host, such as WSL's /mnt/c, by way of a mock.

use super::*;
use crate::support::say_skipped;

const WHOLE_DRIVE: &str = "cannot tell one file from another";

/// `keeps_inodes` is `held` or `never`. `None`, said aloud, where nothing can be mounted.
fn judge_on_drive(keeps_inodes: &str, source: &str) -> Option<Outcome> {
    let project = project().filter(|_| !lacks("python3"))?;
    let [script, drive, mount_point] =
        ["mock.py", "drive", "mnt"].map(|name| project.root.join(name));
    let includes = |path: &str| format!("#include \"{path}\"\n{SUM_C}");
    project
        .write(&script, include_str!("shared_folder.py"))
        .write("mnt/.keep", "")
        .write("drive/diary", "dear diary")
        .write("drive/library/a.h", "")
        .write("drive/round/A.c", includes("../library/a.h"))
        .write("drive/round/B.c", includes("../diary"))
        .write("drive/round/1.in", "1 2")
        .write("drive/round/1.out", "3");
    let on_drive = |args: &[&str]| {
        let plain = project.command(&[]);
        let mut command = Command::new("unshare");
        command.args(["--map-root-user", "--mount", "python3"]);
        command
            .args([&script, &drive, &mount_point])
            .arg(keeps_inodes);
        command.envs(
            plain
                .get_envs()
                .filter_map(|(name, value)| Some((name, value?))),
        );
        command.args(args);
        command
    };
    if !on_drive(&["true"])
        .output()
        .is_ok_and(|output| output.status.success())
    {
        say_skipped("this machine does not let a test mount a FUSE file system");
        return None;
    }
    let grader = grader().display().to_string();
    Some(Outcome::of(&mut on_drive(&[
        &grader,
        source,
        "--cases",
        "round/1.in",
    ])))
}

#[test]
fn a_compiler_reads_only_the_code_on_it() {
    let Some(plain) = judge_on_drive("held", "round/A.c") else {
        return;
    };
    plain.exits(0).omits(WHOLE_DRIVE);
    let prying = judge_on_drive("held", "round/B.c").unwrap();
    prying.exits(1).says("the sandbox").omits("dear");
}

#[test]
fn where_no_narrow_rule_works_a_source_is_still_judged() {
    if let Some(outcome) = judge_on_drive("never", "round/A.c") {
        outcome.exits(0).says(WHOLE_DRIVE);
    }
}
