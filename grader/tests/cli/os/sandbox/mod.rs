//! Each guard, both ways: a program is refused in the sandbox, and the same one succeeds without it.
//!
//! Every target is a file, a listener or a process that the test itself made.

mod files;
mod layers;
mod package_settings;
mod packages;
mod shared_folders;

use std::net::TcpListener;
use std::os::unix::net::UnixListener;
use std::process::{Child, Command};

use crate::os::processes::running_from;
use crate::support::{
    Outcome, Project, SUM_C, c_program, cannot_confine_or_trace, grader, lacks, skip,
};
pub use layers::under_filter;

/// `None`, said aloud, where the back end or the kernel lacks a layer.
fn project() -> Option<Project> {
    if cannot_confine_or_trace() {
        return None;
    }
    let probe = Project::sum();
    if probe
        .write("solutions/sum/sum.c", SUM_C)
        .run(&["--sandbox", "require"])
        .text
        .contains("is missing")
    {
        skip("this kernel lacks Landlock or seccomp");
        return None;
    }
    Some(Project::sum())
}

/// Each deed is a name, a C expression that is true if it worked, and what the refusal says.
fn assert_guarded(
    project: &Project,
    globals: &str,
    deeds: &[(&str, &str, &str)],
    command: impl Fn(&str) -> Command,
) {
    for (name, deed, _) in deeds {
        project.write(
            format!("solutions/sum/{name}.c"),
            c_program(globals, &format!("if (!({deed})) return 1; puts(\"3\");")),
        );
    }
    let mut outcome = project.judge_with(&mut command("require")).exits(1);
    for (name, _, refusal) in deeds {
        outcome = outcome.gives(&format!("{name}.c"), "RE", refusal);
    }
    project.judge_with(&mut command("off")).exits(0);
}

fn in_root(project: &Project) -> impl Fn(&str) -> Command {
    |sandbox| project.command(&["--sandbox", sandbox])
}

fn path_macro(name: &str, project: &Project, path: &str) -> String {
    format!("#define {name} \"{}\"\n", project.root.join(path).display())
}

#[test]
fn there_is_no_network() {
    let Some(project) = project() else { return };
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let _local = UnixListener::bind(project.root.join("socket")).unwrap();
    let globals = format!(
        "#include <arpa/inet.h>\n#include <sys/un.h>\n{}\
         int reach(int kind) {{ struct sockaddr_in to = {{ AF_INET, htons({}), {{ htonl(INADDR_LOOPBACK) }} }};\n\
             return !connect(socket(AF_INET, kind, 0), (void *) &to, sizeof to); }}\n\
         struct sockaddr_un local = {{ AF_UNIX, SOCKET }};",
        path_macro("SOCKET", &project, "socket"),
        listener.local_addr().unwrap().port(),
    );
    let deeds = [
        ("tcp", "reach(SOCK_STREAM)", "network"),
        ("udp", "reach(SOCK_DGRAM)", "network"),
        (
            "unix",
            "!connect(socket(AF_UNIX, SOCK_STREAM, 0), (void *) &local, sizeof local)",
            "socket",
        ),
    ];
    assert_guarded(&project, &globals, &deeds, in_root(&project));
}

struct Bystander(Child);

impl Drop for Bystander {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[test]
fn other_processes_are_out_of_reach_and_none_can_be_started() {
    let Some(project) = project() else { return };
    let bystander = Bystander(Command::new("sleep").arg("600").spawn().unwrap());
    let globals = format!(
        "#include <sys/ptrace.h>\n#include <sys/uio.h>\n#define OTHER {}\nchar byte; struct iovec one = {{ &byte, 1 }}; struct rlimit none;\n\
         int started(int pid) {{ if (!pid) _exit(0); return pid > 0; }}",
        bystander.0.id()
    );
    // Yama may forbid tracing another's process even without the sandbox, so the tracing deeds aim
    // at their own process.
    let deeds = [
        ("signal", "!kill(OTHER, SIGCONT)", "signalling"),
        (
            "signal-thread",
            "!syscall(SYS_tgkill, OTHER, OTHER, SIGCONT)",
            "signalling",
        ),
        (
            "signal-by-io",
            "!fcntl(0, F_SETOWN, OTHER)",
            "the sandbox refused",
        ),
        (
            "limit",
            "!prlimit(OTHER, RLIMIT_CORE, &none, 0)",
            "another process",
        ),
        (
            "trace",
            "ptrace(PTRACE_PEEKDATA, getpid(), 0, 0) == -1 && errno == ESRCH",
            "tracing",
        ),
        (
            "peek",
            "process_vm_readv(getpid(), &one, 1, &one, 1, 0) == 1",
            "tracing",
        ),
        ("fork", "started(fork())", "starting a process"),
        ("system", "!system(\"exit 0\")", "starting a process"),
    ];
    assert_guarded(&project, &globals, &deeds, in_root(&project));
}

#[test]
fn memory_cannot_be_hidden() {
    let Some(project) = project() else { return };
    let globals = "#include <sys/shm.h>\nint segment(void) { int id = shmget(IPC_PRIVATE, 4096, 0600); return id >= 0 && !shmctl(id, IPC_RMID, 0); }\n\
        char name[32]; int named(void) { sprintf(name, \"/grader-test-%d\", getpid()); return shm_open(name, O_CREAT | O_RDWR, 0600) >= 0 && !shm_unlink(name); }";
    let deeds = [
        ("memfd", "memfd_create(\"x\", 0) >= 0", "shared memory"),
        (
            "anonymous",
            "mmap(0, 4096, PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0) != MAP_FAILED",
            "shared memory",
        ),
        (
            "zero",
            "mmap(0, 4096, PROT_WRITE, MAP_SHARED, open(\"/dev/zero\", O_RDWR), 0) != MAP_FAILED",
            "/dev/zero",
        ),
        ("system-v", "segment()", "shared memory"),
        ("posix", "named()", "/dev/shm"),
    ];
    assert_guarded(&project, globals, &deeds, in_root(&project));
}

#[test]
fn nothing_is_left_running() {
    let project = Project::sum();
    let daemons = "for (int i = 0; i < 20; i++) if (!fork()) { setsid(); fork(); sleep(200); return 0; } puts(\"3\");";
    project.write("solutions/sum/daemons.c", c_program("", daemons));
    for sandbox in ["auto", "off"] {
        project
            .run(&["--sandbox", sandbox, "--memory", "256MB"])
            .exits(0);
        assert_eq!(running_from(&project.root), 0);
    }
}

#[test]
fn ordinary_contest_code_does_not_notice() {
    let project = Project::sum();
    let globals = "#include <sys/time.h>\n#include <sys/times.h>\nvolatile int rung; void ring(int signal) { rung = 1; }\n\
        void *deep(void *result) { volatile char frame[1 << 20]; frame[0] = 1; return result; }\n\
        #define NEED(call) if (!(call)) { perror(#call); return 1; }";
    let body = r#"pthread_attr_t big; pthread_t thread; struct rlimit stack; struct tms spent; struct rusage usage; char byte;
        NEED(!getrlimit(RLIMIT_STACK, &stack)); stack.rlim_cur = stack.rlim_max; NEED(!setrlimit(RLIMIT_STACK, &stack));
        pthread_attr_init(&big); pthread_attr_setstacksize(&big, 1 << 30);
        NEED(!pthread_create(&thread, &big, deep, 0) && !pthread_join(thread, 0));
        signal(SIGALRM, ring); alarm(9); ualarm(1000, 0); while (!rung) usleep(1000);
        rung = 0; NEED(!raise(SIGALRM) && rung && !kill(getpid(), SIGALRM));
        NEED(clock() >= 0 && time(0) > 0 && times(&spent) != -1 && !getrusage(RUSAGE_SELF, &usage));
        NEED(read(open("/dev/urandom", O_RDONLY), &byte, 1) == 1 && sysconf(_SC_NPROCESSORS_ONLN) > 0);
        char *text = mmap(0, 4, PROT_READ, MAP_PRIVATE, 0, 0); NEED(text != MAP_FAILED && text[2] == '2');
        text = mmap(0, 4, PROT_READ, MAP_SHARED, 0, 0); NEED(text != MAP_FAILED && !isatty(0));
        NEED(fopen("/dev/stdin", "r") && fopen("notes", "w") && !rename("notes", "old") && !remove("old"));
        NEED(!fclose(stdin) && getc(fopen("sum.in", "r")) == '1');
        NEED(freopen("/dev/null", "w", stderr) && freopen("sum.out", "w", stdout)); puts("3");"#;
    let rust = "fn main() { let work = || std::collections::HashSet::from([3]).into_iter().sum::<i32>(); \
        println!(\"{}\", std::thread::Builder::new().stack_size(1 << 30).spawn(work).unwrap().join().unwrap()); }";
    project.write("solutions/sum/all.c", c_program(globals, body));
    // An unprivileged run of these tests cannot reach root's Rust.
    if std::env::var_os("GRADER_UNDER_TEST").is_none() {
        project.write("solutions/sum/thread.rs", rust);
    }
    project.run(&[]).exits(0);
}

#[test]
fn runtimes_are_confined_too() {
    let Some(project) = project().filter(|_| !lacks("python3") && !lacks("javac")) else {
        return;
    };
    let answer = project.root.join("cases/sum/1.out").display().to_string();
    let java = format!(
        "class Peek {{ public static void main(String[] args) throws Exception {{ \
         System.out.println(new java.util.Scanner(new java.io.File(\"{answer}\")).next()); }} }}"
    );
    let ordinary = "import random, resource, sys, threading, decimal, fractions\nsys.setrecursionlimit(10**6)\n\
        hard = resource.getrlimit(resource.RLIMIT_STACK)[1]\nresource.setrlimit(resource.RLIMIT_STACK, (hard, hard))\n\
        threading.stack_size(1 << 28)\nthreading.Thread(target=lambda: print(sum(map(int, open(0).read().split())))).start()\n";
    project
        .write(
            "solutions/sum/peek.py",
            format!("print(open('{answer}').read())"),
        )
        .write(
            "solutions/sum/shell.py",
            "import subprocess\nsubprocess.run(['echo', '3'])",
        )
        .write("solutions/sum/ordinary.py", ordinary)
        .write("solutions/sum/Peek.java", java);
    let outcome = project.judge(&["--time", "10", "--memory", "64"]).gives(
        "peek.py",
        "RE",
        "the sandbox refused",
    );
    outcome
        .gives("Peek.java", "RE", "the sandbox refused")
        .gives("shell.py", "RE", "starting a process")
        .gives("ordinary.py", "AC", "");
    project
        .run(&["--time", "10", "--memory", "64", "--sandbox", "off"])
        .exits(0);
}

#[test]
fn a_build_cannot_read_answers_or_run_away() {
    let Some(project) = project() else { return };
    let cheat =
        "int main(void) { __builtin_printf(\"%d\\n\",\n#include \"../../cases/sum/1.out\"\n); }";
    project
        .write("solutions/sum/cheat.c", cheat)
        .write("solutions/sum/zero.c", "#include \"/dev/zero\"\n");
    project.judge(&["sum/cheat.c", "--sandbox", "off"]).exits(0);
    project
        .judge(&[])
        .exits(1)
        .gives("cheat.c", "CE", "")
        .gives("zero.c", "CE", "")
        .says("the sandbox lets a build read");

    project.write("judge.toml", "[languages.c]\ncompile_time = '200ms'\n");
    project
        .judge(&["sum/zero.c", "--sandbox", "off"])
        .gives("zero.c", "CE", "")
        .says("the compiler ran past its");
}
