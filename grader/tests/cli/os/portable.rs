//! What is particular to the portable back end. `.ci/run` also repeats the other tests on it.

use std::process::Command;

use serde_json::json;

use crate::os::processes::running_from;
use crate::os::sandbox::under_filter;
use crate::support::{Outcome, Project, SUM_C, c_program, eventually};

const NO_SANDBOX: &str = "there is no sandbox, since";

fn portable(project: &Project, args: &[&str]) -> Command {
    let mut command = project.command(args);
    command.env("GRADER_PORTABLE", "1");
    command
}

#[test]
fn the_lack_of_a_sandbox_is_said_once_or_refused() {
    let project = Project::sum();
    let denied = r#"fputs("open: /some/file: Permission denied\n", stderr); return 1;"#;
    project
        .case("sum/2", "2 1\n", "3\n")
        .write("solutions/sum/a.c", SUM_C)
        .write("solutions/sum/denied.c", c_program("", denied));
    let judge = |mode| project.judge_with(&mut portable(&project, &["--sandbox", mode]));
    let outcome = (judge("auto").gives("a.c", "AC", ""))
        .gives("denied.c", "RE", "exit code 1")
        .omits("the sandbox refused");
    assert_eq!(outcome.text.matches(NO_SANDBOX).count(), 1);
    assert_eq!(outcome.json["sandbox"], json!(["rlimits"]));
    assert!(outcome.json["notices"].to_string().contains(NO_SANDBOX));
    judge("require").exits(2).says(NO_SANDBOX).omits("a.c");
    assert_eq!(judge("off").omits(NO_SANDBOX).json["sandbox"], json!([]));

    Outcome::of(portable(&project, &["doctor"]).env("PATH", ""))
        .says(&format!("lacking  {NO_SANDBOX}"))
        .says("cannot trace")
        .omits("landlock")
        .omits("in the sandbox");
}

#[test]
fn a_command_that_builds_twice_still_says_it_once() {
    let project = Project::sum();
    project
        .write("solutions/sum/a.c", SUM_C)
        .write("solutions/sum/b.c", SUM_C);
    let args = ["stress", "sum", "--input", "a, b: 1..9", "--runs", "2"];
    let outcome = Outcome::of(&mut portable(&project, &args)).says("under the sanitizers");
    assert_eq!(outcome.text.matches(NO_SANDBOX).count(), 1);
}

#[test]
fn it_takes_over_where_the_linux_launcher_cannot_start() {
    let project = Project::sum();
    project.write("solutions/sum/a.c", SUM_C);
    let command = under_filter(&project, "SYS_signalfd4", "0");
    let outcome = (project.judge_with(command("auto").env_remove("GRADER_PORTABLE")))
        .exits(0)
        .says("Linux's own back end does not work here")
        .omits("error:");
    assert_eq!(outcome.json["sandbox"], json!(["rlimits"]));
    (Outcome::of(command("require").env_remove("GRADER_PORTABLE")).exits(2)).says(NO_SANDBOX);
}

/// Without `prctl` a launcher cannot inherit orphans, which is how things always are on macOS.
#[test]
fn children_are_counted_and_killed_where_orphans_cannot_be_inherited() {
    let project = Project::sum();
    let solutions = [
        ("orphan.c", r#"if (!fork()) sleep(200); puts("3");"#),
        ("away.c", "if (!fork()) { setsid(); for (;;); } wait(0);"),
    ];
    for (name, main) in solutions {
        project.write(format!("solutions/sum/{name}"), c_program("", main));
    }
    project.write("judge.toml", "[limits]\ntime = '200ms'\nwall = '60s'\n");
    let command = under_filter(&project, "SYS_prctl", "0");
    let outcome = (project.judge_with(&mut command("auto")).says(NO_SANDBOX))
        .gives("orphan.c", "AC", "")
        .gives("away.c", "TLE", "CPU");
    assert!(outcome.case("away.c")["cpu_ms"].as_f64().unwrap() >= 200.0);
    eventually("the children end", || running_from(&project.root) == 0);
}

#[test]
fn a_process_that_gets_away_with_the_output_does_not_hold_up_the_verdict() {
    let project = Project::sum();
    // The child ends once the grader has closed the pipe, so a grader that waited for it would
    // never end.
    let main = r#"int ready[2]; pipe(ready);
        if (!fork()) { setsid(); close(ready[1]); poll(&(struct pollfd){ 1, 0, 0 }, 1, 100000); return 0; }
        close(ready[1]); read(ready[0], ready, 1); puts("3");"#;
    project.write("solutions/sum/a.c", c_program("#include <poll.h>", main));
    let command = under_filter(&project, "SYS_prctl", "0");
    let start = std::time::Instant::now();
    project.judge_with(&mut command("auto")).exits(0);
    assert!(start.elapsed().as_secs() < 90);
    eventually("it ends", || running_from(&project.root) == 0);
}

#[test]
fn a_program_does_not_outlive_a_killed_launcher() {
    let project = Project::sum();
    let main = "if (!fork()) sleep(200); usleep(500000); kill(getppid(), SIGKILL); sleep(200);";
    project.write("solutions/sum/a.c", c_program("", main));
    let mut command = portable(&project, &["--time=100"]);
    (project.judge_with(&mut command).exits(2)).says("the launcher has died");
    eventually("both end", || running_from(&project.root) == 0);
}

#[test]
fn a_small_program_has_a_small_figure_whatever_came_before() {
    let project = Project::empty();
    let large = r#"volatile char *p = malloc(100 << 20); for (int i = 0; i < 100 << 20; i += 512) p[i] = 1; puts("3");"#;
    project
        .case("sum/1", "1 2\n".repeat(5 << 20), "3\n")
        .write("solutions/sum/a-large.c", c_program("", large))
        .write("solutions/sum/b-small.c", SUM_C);
    let mut command = portable(&project, &["-j1", "--memory=256", "--time=20"]);
    let outcome = project.judge_with(&mut command).exits(0);
    let megabytes = |name| outcome.case(name)["memory_kb"].as_u64().unwrap() >> 10;
    assert!(
        (100..104).contains(&megabytes("a-large.c")),
        "{}",
        outcome.text
    );
    assert!(megabytes("b-small.c") < 4, "{}", outcome.text);
}

#[test]
fn a_run_that_spoils_its_input_spoils_no_other() {
    let project = Project::sum();
    let files = SUM_C.replace("long a, b;", r#"long a, b; freopen("sum.in", "r", stdin);"#);
    let spoiler = r#"chmod("sum.in", 0600); fputs("7 7", fopen("sum.in", "w")); puts("3");"#;
    project
        .write("solutions/sum/a.c", c_program("", spoiler))
        .write("solutions/sum/b.c", files);
    Outcome::of(&mut portable(&project, &["-j1"])).exits(0);
    assert_eq!(project.read("cases/sum/1.in"), "1 2\n");
}

#[test]
fn explain_says_that_it_cannot_trace() {
    let project = Project::sum();
    project.write(
        "solutions/sum/a.c",
        c_program("", "*(volatile int *)0 = 1;"),
    );
    (project.judge_with(&mut portable(&project, &["--explain"])))
        .gives("a.c", "RE", "SIGSEGV")
        .says("needs tracing");
}

#[test]
fn what_reports_a_refused_allocation_is_not_felt_by_a_build() {
    let project = Project::sum();
    let main = r#"void *volatile all = malloc(SIZE); (void)argc, (void)argv; return !all || puts("3") < 0;"#;
    let strict = "'-Wall', '-Wextra', '-Wmissing-prototypes', '-Werror', '-flto', '-Dsize=0', '-include', 'all.h'";
    project
        .write("judge.toml", format!("languages.c.flags = [{strict}]"))
        .write(
            "all.h",
            "#include <stdio.h>\n#include <stdlib.h>\nint defined_once;\n",
        )
        .write(
            "solutions/sum/a.c",
            format!("#include \"size.h\"\nint main(int argc, char **argv) {{ {main} }}"),
        );
    let judge = || project.judge_with(&mut portable(&project, &[]));
    project.write("solutions/sum/size.h", "#define SIZE 1\n");
    judge().gives("a.c", "AC", "");
    project.write("solutions/sum/size.h", "#define SIZE (1L << 45)\n");
    judge().gives("a.c", "MLE", "malloc was refused");

    // A program with its own wrapper cannot be linked with a second one.
    let wrapping = format!("{SUM_C}\nvoid *__wrap_malloc(unsigned long size) {{ return 0; }}\n");
    project
        .write("judge.toml", "")
        .write("solutions/sum/a.c", wrapping);
    judge().gives("a.c", "AC", "");
}
