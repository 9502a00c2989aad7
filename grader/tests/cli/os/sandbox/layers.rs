//! What is said, and what still holds, on a machine that lacks part of the sandbox.

use super::*;

/// The grader under a filter of the test's own, which `rule` and `flags` finish.
pub fn under_filter(project: &Project, rule: &str, flags: &str) -> impl Fn(&str) -> Command {
    let globals = format!(
        "#include <linux/filter.h>\n#include <linux/seccomp.h>\n#include <sys/prctl.h>\n\
         struct sock_filter steps[] = {{ BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ, {rule}, 0, 1),\n\
         BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | ENOSYS), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW) }};"
    );
    let body = format!(
        "struct sock_fprog filter = {{ 4, steps }}; prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);\n\
         if (syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, {flags}, &filter) < 0) return 99;\n\
         if (!fork()) execv(argv[1], argv + 1); int status; wait(&status); return WEXITSTATUS(status);"
    );
    project.write("filter.c", c_program(&globals, &body));
    Outcome::of(
        Command::new("gcc")
            .args(["-o", "filter", "filter.c"])
            .current_dir(&project.root),
    )
    .exits(0);
    |sandbox| {
        let mut command = Command::new(project.root.join("filter"));
        command
            .arg(grader())
            .args(["--sandbox", sandbox])
            .current_dir(&project.root);
        command
    }
}

#[test]
fn a_missing_layer_is_said_once_or_refused() {
    let Some(project) = project() else { return };
    project
        .case("sum/2", "2 1\n", "3\n")
        .write("solutions/sum/a.c", SUM_C)
        .write("solutions/sum/b.c", SUM_C);
    assert_eq!(
        project.judge(&[]).omits("missing").json["sandbox"],
        serde_json::json!(["landlock", "seccomp", "rlimits"])
    );
    assert_eq!(
        project.judge(&["--sandbox", "off"]).json["sandbox"],
        serde_json::json!([])
    );
    for (call, lack, left) in [
        (
            "SYS_landlock_create_ruleset",
            "Landlock is missing",
            "seccomp",
        ),
        ("SYS_seccomp", "seccomp is missing", "landlock"),
    ] {
        let command = under_filter(&project, call, "0");
        let outcome = project.judge_with(&mut command("auto")).exits(0);
        assert_eq!(outcome.text.matches(lack).count(), 1, "{}", outcome.text);
        assert_eq!(
            outcome.json["sandbox"],
            serde_json::json!([left, "rlimits"])
        );
        Outcome::of(&mut command("require")).exits(2).says(lack);
    }
}

#[test]
fn without_a_listener_or_landlock_a_program_can_signal_itself_and_no_other() {
    let Some(project) = project() else { return };
    let bystander = Bystander(Command::new("sleep").arg("600").spawn().unwrap());
    let flags = "SECCOMP_FILTER_FLAG_NEW_LISTENER";
    let command = under_filter(&project, "SYS_landlock_create_ruleset", flags);
    let others = format!(
        "int other = {}; if (kill(other, SIGCONT) && syscall(SYS_tkill, other, SIGCONT) \
         && syscall(SYS_tgkill, other, other, SIGCONT) && !kill(getpid(), SIGCONT)) puts(\"3\");",
        bystander.0.id()
    );
    project
        .write("solutions/sum/aborts.c", c_program("", "abort();"))
        .write("solutions/sum/others.c", c_program("", &others));
    let outcome = project.judge_with(&mut command("auto"));
    outcome
        .gives("aborts.c", "RE", "SIGABRT")
        .gives("others.c", "AC", "");
    project
        .judge_with(&mut command("off"))
        .gives("others.c", "WA", "");

    let mut doctor = Command::new(project.root.join("filter"));
    doctor
        .arg(grader())
        .arg("doctor")
        .current_dir(&project.root);
    Outcome::of(doctor.env("PATH", "")).says("lacking  seccomp's one listener is taken");
}

#[test]
fn guards_hold_where_a_container_has_the_only_seccomp_listener() {
    let Some(project) = project() else { return };
    let command = under_filter(&project, "SYS_acct", "SECCOMP_FILTER_FLAG_NEW_LISTENER");
    let threaded = "pthread_t t; if (pthread_create(&t, 0, idle, 0) || pthread_join(t, 0)) return 1; puts(\"3\");";
    project.write(
        "solutions/sum/threaded.c",
        c_program("void *idle(void *p) { return p; }", threaded),
    );
    let globals = "int started(int pid) { if (!pid) _exit(0); return pid > 0; }";
    assert_guarded(
        &project,
        globals,
        &[("fork", "started(fork())", "exit code 1")],
        &command,
    );
    project
        .judge_with(&mut command("auto"))
        .gives("threaded.c", "AC", "");
}
