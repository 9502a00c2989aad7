//! However the grader ends, no solution outlives it.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use crate::support::{Project, SUM_C, c_program, eventually, is_portable};

/// Starts a silent grader in a process group of its own, as a shell starts a job.
pub fn start_job(project: &Project, args: &[&str]) -> Child {
    let mut command = project.command(args);
    command.stdout(Stdio::null()).stderr(Stdio::null());
    command.process_group(0).spawn().unwrap()
}

/// The processes that are running a program from this project.
pub fn running_from(root: &Path) -> usize {
    let processes = std::fs::read_dir("/proc").unwrap().flatten();
    processes
        .filter(|process| {
            process
                .path()
                .join("exe")
                .read_link()
                .is_ok_and(|program| program.starts_with(root.join(".grader")))
        })
        .count()
}

#[test]
fn no_solution_survives_a_signal() {
    let project = Project::sum();
    project
        .case("sum/2", "", "3\n")
        .write("judge.toml", "[limits]\nwall = '200s'\n");
    let stubborn =
        "signal(SIGINT, SIG_IGN); signal(SIGTERM, SIG_IGN); if (!fork()) setsid(); sleep(200);";
    project.write("solutions/sum/stubborn.c", c_program("", stubborn));
    // The sandbox refuses the fork.
    let confined = if is_portable() { 4 } else { 2 };
    for (sandbox, processes) in [("auto", confined), ("off", 4)] {
        for signal in [Signal::INT, Signal::TERM, Signal::KILL] {
            let mut grader = start_job(
                &project,
                &["-j2", "--sandbox", sandbox, "--json", "cut.json"],
            );
            eventually("the solutions start", || {
                running_from(&project.root) == processes
            });
            // A terminal sends Ctrl-C to the whole group.
            if signal == Signal::TERM {
                kill_process(Pid::from_child(&grader), signal)
            } else {
                kill_process_group(Pid::from_child(&grader), signal)
            }
            .unwrap();
            let status = grader.wait().unwrap();
            if signal != Signal::KILL {
                assert_eq!((status.code(), running_from(&project.root)), (Some(130), 0));
                assert!(project.read("cut.json").contains("\"complete\": false"));
            }
            eventually("the solutions end", || running_from(&project.root) == 0);
        }
    }
    project
        .write("solutions/sum/stubborn.c", c_program("", "puts(\"3\");"))
        .run(&[])
        .exits(0);
    assert_eq!(
        project.root.join(".grader/tmp").read_dir().unwrap().count(),
        0,
        "a killed grader's files are swept up"
    );
}

#[test]
fn a_closed_pipe_changes_nothing() {
    let project = Project::sum();
    project.write("solutions/sum/sum.c", SUM_C);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    project
        .judge_with(project.command(&[]).stdout(writer))
        .exits(0)
        .omits("panic")
        .gives("sum.c", "AC", "");
}

#[test]
fn two_graders_share_a_project() {
    let project = Project::empty();
    for case in 0..100 {
        project.case(
            &format!("sum/{case}"),
            format!("{case} 1\n"),
            format!("{}\n", case + 1),
        );
    }
    let files = SUM_C.replace(
        "long a, b;",
        "long a, b; freopen(\"sum.in\", \"r\", stdin); freopen(\"sum.out\", \"w\", stdout);",
    );
    project
        .write("solutions/sum/files.c", files)
        .write("solutions/sum/wrong.c", SUM_C.replace("a + b", "a - b"));
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| {
                project
                    .judge(&[])
                    .exits(1)
                    .gives("files.c", "AC", "")
                    .gives("wrong.c", "WA", "line 1")
            });
        }
    });
}
