//! The machine's faults are not the solution's.

use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use super::processes::start_job;
use crate::support::{
    Outcome, Project, SUM_C, c_program, cannot_confine_or_trace, eventually, grader, lacks,
};

fn under_limit(project: &Project, limit: &str, args: &[&str]) -> Outcome {
    let mut command = Command::new("prlimit");
    command.arg(limit).arg(grader()).args(args);
    let usual = project.command(&[]);
    for (name, value) in usual.get_envs() {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    Outcome::of(command.current_dir(&project.root))
}

/// The id and the state of the process that runs a program from this project.
fn solution_of(project: &Project) -> Option<(Pid, char)> {
    std::fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .find_map(|process| {
            let program = process.path().join("exe").read_link().ok()?;
            program
                .starts_with(project.root.join(".grader"))
                .then_some(())?;
            let stat = std::fs::read_to_string(process.path().join("stat")).ok()?;
            let pid = Pid::from_raw(process.file_name().to_str()?.parse().ok()?)?;
            Some((pid, stat.rsplit_once(") ")?.1.chars().next()?))
        })
}

#[test]
fn few_descriptors_mean_fewer_jobs() {
    if lacks("prlimit") {
        return;
    }
    let project = Project::sum();
    for number in 2..=100 {
        project.case(&format!("sum/{number}"), "", "3\n");
    }
    project.write(
        "solutions/sum/a.c",
        c_program("", r#"usleep(100000); puts("3");"#),
    );
    under_limit(&project, "--nofile=400", &["-j128", "--time=20"])
        .exits(0)
        .says("running 12 jobs at a time");
}

#[test]
fn a_limit_of_the_users_is_named_and_is_no_verdict() {
    if lacks("prlimit") {
        return;
    }
    let project = Project::sum();
    project.write("solutions/sum/a.c", SUM_C);
    under_limit(&project, "--fsize=4096", &[])
        .exits(2)
        .says("`ulimit -f`")
        .omits("CE");
    // Root is not held to a number of processes.
    if !rustix::process::geteuid().is_root() {
        for limit in ["--nproc=1", "--nproc=7"] {
            under_limit(&project, limit, &[])
                .exits(2)
                .says("`ulimit -u`")
                .omits("panic");
        }
    }
    for (main, limit, name) in [
        (
            r#"fprintf(fopen("sum.out", "w"), "3%2000000s", "");"#,
            "--fsize=1000000",
            "`ulimit -f`",
        ),
        (
            r#"while (clock() < 3 * CLOCKS_PER_SEC); puts("3");"#,
            "--cpu=1",
            "`ulimit -t`",
        ),
        (
            r#"*(volatile char *)malloc(3000L << 20) = 1; puts("3");"#,
            "--as=2000000000",
            "`ulimit -v`",
        ),
    ] {
        let args = ["--time=20", "--memory=4000", "-j1"];
        project.write("solutions/sum/a.c", c_program("", main));
        under_limit(&project, limit, &args)
            .exits(2)
            .says("Test 1: JE")
            .says(name);
    }
}

#[test]
fn a_kill_from_outside_is_not_a_crash_but_its_own_is() {
    if cannot_confine_or_trace() {
        return;
    }
    let project = Project::sum();
    project.write("solutions/sum/a.c", c_program("", "raise(SIGKILL);"));
    project.judge(&[]).gives("a.c", "RE", "SIGKILL");
    // The grader answers each of these calls, and none of them is a kill.
    let calls =
        r#"syscall(SYS_clone3, 0, 0); raise(SIGURG); fclose(fopen("ready", "w")); pause();"#;
    project.write("solutions/sum/a.c", c_program("", calls));
    let is_ready = |(pid, _): (Pid, char)| {
        std::path::Path::new(&format!("/proc/{}/cwd/ready", pid.as_raw_pid())).exists()
    };
    std::thread::scope(|scope| {
        scope.spawn(|| {
            eventually("it starts", || solution_of(&project).is_some_and(is_ready));
            kill_process(solution_of(&project).unwrap().0, Signal::KILL).unwrap();
        });
        project
            .judge(&["--time=600"])
            .exits(2)
            .gives("a.c", "JE", "killed from outside");
    });
}

#[test]
fn ctrl_z_stops_the_solution_too_and_is_not_its_time() {
    let project = Project::sum();
    let naps = c_program(
        "",
        r#"for (int i = 0; i < 15; i++) usleep(100000); puts("3");"#,
    );
    project
        .write("solutions/sum/a.c", naps)
        .write("judge.toml", "limits.wall = 4");
    let mut grader = start_job(&project, &["--json=result.json"]);
    eventually("it starts", || solution_of(&project).is_some());
    kill_process_group(Pid::from_child(&grader), Signal::TSTP).unwrap();
    eventually("it stops", || solution_of(&project).unwrap().1 == 'T');
    std::thread::sleep(Duration::from_secs(6));
    assert_eq!(solution_of(&project).unwrap().1, 'T');
    kill_process_group(Pid::from_child(&grader), Signal::CONT).unwrap();
    assert!(grader.wait().unwrap().success());
    let outcome = project.judge(&["report", "result.json"]);
    assert!(outcome.case("a.c")["wall_ms"].as_f64().unwrap() < 6000.0);
}

#[test]
fn a_stop_at_any_moment_of_the_start_is_resumed() {
    let project = Project::sum();
    project
        .case("sum/2", "1 2\n", "3\n")
        .write("solutions/sum/a.c", SUM_C)
        .run(&[])
        .exits(0);
    for step in 0..150 {
        let mut command = project.command(&["-j2"]);
        let mut grader = command
            .stdout(Stdio::piped())
            .process_group(0)
            .spawn()
            .unwrap();
        for (delay, signal) in [(step * 200, Signal::TSTP), (step % 3 * 1000, Signal::CONT)] {
            std::thread::sleep(Duration::from_micros(delay));
            kill_process_group(Pid::from_child(&grader), signal).unwrap();
        }
        eventually("it ends", || grader.try_wait().unwrap().is_some());
        let output = grader.wait_with_output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
}
