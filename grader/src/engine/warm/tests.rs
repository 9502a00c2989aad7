//! These tests run real programs, since all that can go wrong lies in the runtimes.
#![cfg(target_os = "linux")]

use crate::base::streams::Content;
use crate::base::terms::Verdict::{self, *};
use crate::build::BuildKind;
use crate::engine::tests::Fixture;
use crate::engine::{Attempt, CaseData, RunOverrides, Start};
use crate::os::fake::{Fake, printing};
use crate::os::{Cancel, Native, Platform, SandboxMode};

const PYTHONS: [(&str, &str); 2] = [("a.py", "python3"), ("a.pypy", "pypy3")];
const TIGHT_LIMITS: &str = "[limits]\ntime = 1\nwall = 2\nmemory = '128MB'\noutput = '1MB'";

/// A task with one solution.
struct Subject {
    fixture: Fixture,
    build: BuildKind,
}

/// What a person could tell of a run.
#[derive(Debug, PartialEq)]
struct Seen {
    verdict: Verdict,
    output: String,
}

impl Subject {
    fn new(file: &str, code: &str, settings: &str) -> Self {
        let mut fixture = Fixture::new(&[], 1, settings);
        fixture.sandbox = SandboxMode::Auto;
        fixture.write(&format!("solutions/t/{file}"), code);
        let build = BuildKind::Plain;
        Self { fixture, build }
    }

    /// Runs the solution on each word of `inputs` in turn, on one worker.
    fn run(&self, start: Start, inputs: &str) -> Vec<Attempt> {
        let machine = Native::new(
            self.fixture.sandbox,
            self.fixture.folder.path(),
            &Cancel::default(),
        );
        self.run_on(&machine.unwrap(), start, inputs)
    }

    fn run_on(&self, platform: &dyn Platform, start: Start, inputs: &str) -> Vec<Attempt> {
        self.fixture.with_engine(platform, |engine| {
            let task = engine.only_task();
            let runner = engine
                .custom_runner(task, &task.solutions[0], task.limits, self.build)
                .unwrap();
            let mut runner = runner.unwrap_or_else(|not_run| panic!("{}", not_run.why));
            engine.warm_up(&mut runner, start).unwrap();
            let overrides = RunOverrides {
                start,
                ..RunOverrides::default()
            };
            let run = |input: &str| {
                let case = CaseData::of_input(Content::bytes(input.as_bytes()));
                let attempt = engine
                    .pool
                    .alone(|worker| runner.perform(worker, case, overrides));
                let mut attempt = attempt.unwrap();
                // An output that is in a file would go with the engine.
                attempt.run.stdout = printing(&seen(&attempt).output).stdout;
                attempt
            };
            inputs.split(' ').map(run).collect()
        })
    }

    /// Holds warm runs to cold ones, and returns the inputs that got no warm run.
    #[track_caller]
    fn runs_as_cold<'i>(&self, inputs: &'i str) -> Vec<&'i str> {
        let (warm, cold) = (self.run(Start::Warm, inputs), self.run(Start::Cold, inputs));
        assert!(cold.iter().all(|attempt| !attempt.was_warm));
        let mut fell_back = Vec::new();
        for ((warm, cold), input) in warm.iter().zip(&cold).zip(inputs.split(' ')) {
            let said = warm.run.stderr.last_lines(9);
            assert_eq!(seen(warm), seen(cold), "on `{input}`: {said}");
            fell_back.extend((!warm.was_warm).then_some(input));
        }
        fell_back
    }

    /// Each bad input must get its verdict, and the next input a warm run that passes.
    #[track_caller]
    fn recovers_from(&self, faults: &[(&str, Verdict)]) {
        for &(input, verdict) in faults {
            let attempts = self.run(Start::Warm, &format!("fine {input} fine"));
            let verdicts = Vec::from_iter(attempts.iter().map(|attempt| seen(attempt).verdict));
            assert_eq!(verdicts, [Accepted, verdict, Accepted], "on `{input}`");
            assert!(attempts[0].was_warm && attempts[2].was_warm, "on `{input}`");
            assert_eq!(seen(&attempts[2]).output, "fine\n");
        }
    }
}

fn seen(attempt: &Attempt) -> Seen {
    let output = attempt.run.stdout.content().head(1 << 10).unwrap();
    Seen {
        verdict: attempt.finding.verdict(),
        output: String::from_utf8(output).unwrap(),
    }
}

/// True when an optional tool is missing. In CI that is a failure.
fn lacks(tool: &str) -> bool {
    let is_missing = which::which(tool).is_err();
    assert!(
        !is_missing || std::env::var_os("CI").is_none(),
        "CI lacks {tool}"
    );
    is_missing
}

fn pythons() -> impl Iterator<Item = &'static str> {
    let installed = PYTHONS.into_iter().filter(|(_, tool)| !lacks(tool));
    installed.map(|(file, _)| file)
}

#[test]
fn python_starts_afresh_and_ends_as_it_does_cold() {
    let code = r#"
import atexit, collections, os, sys, threading
import counter
size = os.fstat(0).st_size
word = [input, lambda: open(0).read(), lambda: sys.stdin.buffer.read().decode(), lambda: os.read(0, size).decode()][size % 4]()
counter.runs += 1
print(word, counter.runs, hasattr(collections, "mark"), os.listdir(), sys.getrecursionlimit(), __name__, len(sys.argv))
collections.mark = 1
sys.setrecursionlimit(99999)
with open("left", "w"): pass
class Last:
    def __del__(self): print("finalized")
if word == "exit": exit()
if word == "status": sys.exit(3)
if word == "message": sys.exit("bad")
if word == "raise": 1 / 0
if word == "quick": os._exit(0)
if word == "atexit": atexit.register(print, "at exit")
if word == "finalizer": last = Last()
if word == "closed": sys.stdout.close()
if word == "wrapped":
    sys.stdout.flush()
    sys.stdout = open(1, "w", closefd=False)
if word == "thread":
    threading.stack_size(1 << 26)
    threading.Timer(0.05, print, ["in a thread"]).start()
else:
    word == "closed" or print("end")
"#;
    for file in pythons() {
        let subject = Subject::new(file, code, "");
        subject
            .fixture
            .write("solutions/t/counter/__init__.py", "runs = 0");
        let inputs =
            "a bb ccc exit status message raise quick atexit finalizer closed wrapped thread a";
        assert_eq!(subject.runs_as_cold(inputs), [""; 0], "{file}");
    }
}

#[test]
fn python_seeds_each_run_anew() {
    for file in pythons() {
        let subject = Subject::new(file, "import random\nprint(random.getrandbits(99))", "");
        let attempts = subject.run(Start::Warm, "a a");
        assert!(attempts.iter().all(|attempt| attempt.was_warm));
        assert_ne!(seen(&attempts[0]), seen(&attempts[1]));
    }
}

const JAVA: &str = r#"
import java.io.*;
import java.util.*;
public class Main {
    static int runs;
    static final long WIDE = 1L << 40;
    public static void main(String[] args) throws Exception {
        Scanner in = new Scanner(new FileInputStream(FileDescriptor.in));
        String word = in.next();
        in.close();
        System.out.println(word + " " + ++runs + " " + System.getProperty("mark") + " " + Locale.getDefault() + WIDE);
        System.setProperty("mark", "set");
        Locale.setDefault(Locale.GERMANY);
        Runnable late = () -> {
            try { Thread.sleep(30); } catch (InterruptedException error) {}
            System.out.println("late");
        };
        switch (word) {
            case "exit": try { System.exit(0); } finally { System.out.println("finally"); }
            case "status": System.exit(3);
            case "throw": throw new IllegalStateException();
            case "closed": System.out.close(); break;
            case "wrapped": System.setOut(new PrintStream(new ByteArrayOutputStream())); break;
            case "unflushed": System.out.write('x'); return;
            case "direct": new FileOutputStream(FileDescriptor.out).write('x'); break;
            case "thread": new Thread(null, late, "", 1 << 28).start(); return;
            case "joined":
                Thread thread = new Thread(() -> System.exit(0));
                thread.start();
                thread.join();
            case "daemon":
                Thread daemon = new Thread(() -> { while (true) {} });
                daemon.setDaemon(true);
                daemon.start();
                break;
            case "halt": Runtime.getRuntime().halt(0);
        }
        System.out.println("end");
    }
}"#;

#[test]
fn java_starts_afresh_and_ends_as_it_does_cold() {
    if lacks("javac") {
        return;
    }
    let subject = Subject::new("Main.java", JAVA, "time = 20");
    let inputs = "a throw closed wrapped unflushed direct thread exit status a daemon a halt a";
    assert_eq!(subject.runs_as_cold(inputs), ["daemon", "halt"]);
    // On a busy machine the waiting thread may settle too late for the server to be kept.
    subject.runs_as_cold("joined a");

    let hook = r#"public class Main { public static void main(String[] args) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook"))); } }"#;
    subject.fixture.write("solutions/t/Main.java", hook);
    assert_eq!(subject.runs_as_cold("a"), ["a"]);
}

#[test]
fn compiled_programs_start_afresh_and_end_as_they_do_cold() {
    let code = r#"#include <cstdio>
#include <cstdlib>
#include <cstring>
char word[99];
int runs, was_read = scanf("%s", word);
struct Last { ~Last() { puts("destroyed"); } } last;
int main() {
    printf("%s %d %d\n", word, ++runs, fopen("left", "r") != nullptr);
    fopen("left", "w");
    if (!strcmp(word, "abort")) abort();
    if (!strcmp(word, "closed")) fclose(stdin), fclose(stdout);
    return !strcmp(word, "status");
}"#;
    let inputs = "longer a abort closed status a";
    assert_eq!(
        Subject::new("a.cpp", code, "").runs_as_cold(inputs),
        [""; 0]
    );
    let code =
        "fn main() { std::io::copy(&mut std::io::stdin(), &mut std::io::stdout()).unwrap(); }";
    assert_eq!(Subject::new("a.rs", code, "").runs_as_cold("bb a"), [""; 0]);
}

#[test]
fn a_fork_finds_no_zeros_in_an_uninitialised_array() {
    let code = r#"#include <stdio.h>
int main(void) {
    volatile int cells[5000];
    int zeros = 0;
    for (int i = 0; i < 4980; i++) zeros += !cells[i];
    printf("%d", zeros);
}"#;
    for attempt in Subject::new("a.c", code, "").run(Start::Warm, "a b") {
        assert!(attempt.was_warm);
        assert_eq!(seen(&attempt).output, "0");
    }
}

#[test]
fn sanitizers_still_check_a_warm_run() {
    let code = r#"#include <stdio.h>
#include <stdlib.h>
int main(void) {
    char *volatile block = calloc(3, 1);
    printf("%d", block[getchar() - '0']);
}"#;
    let mut subject = Subject::new("a.c", code, "");
    subject.build = BuildKind::Sanitized;
    assert_eq!(subject.runs_as_cold("1 3 2"), [""; 0]);
    assert_eq!(
        seen(&subject.run(Start::Warm, "3")[0]).verdict,
        RuntimeError
    );
}

#[test]
fn a_fork_is_held_to_its_limits_and_its_sandbox() {
    let code = r#"#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
int main(void) {
    char word[99], *volatile block;
    scanf("%s", word);
    if (!strcmp(word, "loop")) for (;;);
    if (!strcmp(word, "sleep")) pause();
    if (!strcmp(word, "hog")) for (int i = 0; i < 999; i++) memset(block = malloc(1 << 20), 1, 1 << 20);
    if (!strcmp(word, "flood")) for (;;) puts(word);
    if (!strcmp(word, "fork") && fork() < 0) return 1;
    if (!strcmp(word, "answer") && !fopen(ANSWER, "r")) return 1;
    puts(word);
}"#;
    let subject = Subject::new("a.c", "", TIGHT_LIMITS);
    let answer = subject.fixture.folder.path().join("cases/t/1.out");
    subject.fixture.write(
        "solutions/t/a.c",
        &code.replace("ANSWER", &format!("{answer:?}")),
    );
    subject.recovers_from(&[
        ("loop", TimeLimit),
        ("sleep", TimeLimit),
        ("hog", MemoryLimit),
        ("flood", OutputLimit),
        ("fork", RuntimeError),
        ("answer", RuntimeError),
    ]);
}

#[test]
fn java_is_held_to_its_limits() {
    let code = r#"public class Main { public static void main(String[] args) {
        String word = new java.util.Scanner(System.in).next();
        while (word.equals("loop")) {}
        if (word.equals("hog")) System.out.println(new long[1 << 25].length);
        System.out.println(word);
    } }"#;
    if !lacks("javac") {
        let subject = Subject::new("Main.java", code, "time = 1.5\nmemory = '128MB'");
        subject.recovers_from(&[("loop", TimeLimit), ("hog", MemoryLimit)]);
    }
}

#[test]
fn named_files_work_and_the_input_cannot_be_changed() {
    let code = r#"
word = open("t.in").read()
if word == "write": open("t.in", "w").write(word)
out = open("t.out", "w")
out.write(word)
"#;
    let subject = Subject::new("a.py", code, "io = 'files'");
    assert_eq!(subject.runs_as_cold("longer a write b"), ["write"]);
    assert_eq!(seen(&subject.run(Start::Warm, "a")[0]).output, "a");
}

#[test]
fn without_a_sandbox_a_run_that_leaves_a_process_ends_its_server() {
    let code =
        "import os, time\nif input() == 'fork' and os.fork() == 0: time.sleep(999)\nprint('end')";
    let mut subject = Subject::new("a.py", code, "");
    subject.fixture.sandbox = SandboxMode::Off;
    assert_eq!(subject.runs_as_cold("a fork a"), ["fork"]);
}

#[test]
fn one_server_makes_the_runs_and_ends_with_the_engine() {
    let subject = Subject::new("a.py", "import os\nprint(os.getppid(), end='')", "");
    let attempts = subject.run(Start::Warm, "a a");
    assert!(attempts.iter().all(|attempt| attempt.was_warm));
    assert_eq!(seen(&attempts[0]), seen(&attempts[1]));
    let server: u32 = seen(&attempts[0]).output.parse().unwrap();
    assert!(!std::fs::exists(format!("/proc/{server}")).unwrap());
}

#[test]
fn a_pass_that_is_near_a_limit_is_left_to_a_cold_run() {
    let code = "import time\nend = int(input()) / 1000\nwhile time.process_time() < end: pass";
    let subject = Subject::new("a.py", code, "time = 1");
    assert_eq!(subject.runs_as_cold("1 1100 1"), ["1100"]);
}

#[test]
fn what_cannot_be_warm_runs_cold() {
    let code = "#include <stdio.h>\nint main(void) { putchar(getchar()); }";
    let linked_statically = Subject::new("a.c", code, "[languages.c]\nflags = ['-static']");
    assert_eq!(
        linked_statically.runs_as_cold("a b c d e"),
        ["a", "b", "c", "d", "e"]
    );

    let other_system = Fake::new(|_, input| Ok(printing(input)));
    let attempts = Subject::new("a.f", "", "").run_on(&other_system, Start::Warm, "a");
    assert!(!attempts[0].was_warm && seen(&attempts[0]).output == "a");
}
