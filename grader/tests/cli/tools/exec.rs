//! `grader exec`, with files, pipes and a terminal.

use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::support::{
    Outcome, Project, SUM_C, c_program, cannot_confine_or_trace, eventually, grader, is_portable,
    lacks,
};

const ASKER: &str = r#"int n; while (printf("n? "), scanf("%d", &n) == 1) printf("twice %d\n", 2 * n); puts("bye");"#;

/// A process to talk to.
struct Session {
    child: Child,
    heard: Arc<Mutex<Vec<u8>>>,
}

impl Session {
    fn of(mut command: Command) -> Self {
        let mut child = (command.stdin(Stdio::piped()).stdout(Stdio::piped()))
            .spawn()
            .unwrap();
        let (mut output, heard) = (
            child.stdout.take().unwrap(),
            Arc::<Mutex<Vec<u8>>>::default(),
        );
        let (shared, mut buffer) = (Arc::clone(&heard), [0; 4096]);
        std::thread::spawn(move || {
            while let Ok(length @ 1..) = output.read(&mut buffer) {
                shared.lock().unwrap().extend(&buffer[..length]);
            }
        });
        Self { child, heard }
    }

    /// A shell with job control, on a terminal.
    fn at_a_prompt(project: &Project) -> Self {
        let (mut script, usual) = (Command::new("script"), project.command(&[]));
        script
            .args(["-qec", "bash --norc --noediting", "/dev/null"])
            .current_dir(&project.root);
        script.envs(
            usual
                .get_envs()
                .filter_map(|(name, value)| Some((name, value?))),
        );
        script
            .env("GRADER", grader())
            .env("NO_COLOR", "1")
            .env("TERM", "dumb")
            .env("HISTFILE", "");
        Self::of(script)
    }

    fn types(&mut self, keys: &str) -> &mut Self {
        self.child
            .stdin
            .as_mut()
            .unwrap()
            .write_all(keys.as_bytes())
            .unwrap();
        self
    }

    /// Waits for the words, and forgets all up to their end.
    #[track_caller]
    fn sees(&mut self, words: &str) -> &mut Self {
        eventually(words, || {
            let mut heard = self.heard.lock().unwrap();
            let place = heard
                .windows(words.len())
                .position(|window| window == words.as_bytes());
            place
                .map(|place| drop(heard.drain(..place + words.len())))
                .is_some()
        });
        self
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!(
                "{}",
                String::from_utf8_lossy(
                    &self
                        .heard
                        .lock()
                        .unwrap_or_else(|poisoned| poisoned.into_inner())
                )
            );
        }
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn piped(project: &Project, args: &[&str], input: &str) -> Outcome {
    let (reader, mut writer) = std::io::pipe().unwrap();
    writer.write_all(input.as_bytes()).unwrap();
    drop(writer);
    Outcome::of(project.command(args).stdin(reader))
}

#[test]
fn it_takes_a_file_or_a_pipe_with_no_cases_and_keeps_its_words_off_stdout() {
    let project = Project::empty();
    let echo = r#"FILE *in = fopen("/dev/stdin", "r"); for (int c; (c = getc(in)) >= 0;) putchar(c); fputs("said", stderr);"#;
    project
        .write("a.c", c_program("", echo))
        .write("input", "\u{feff}1\r\n2");
    let file = std::fs::File::open(project.root.join("input")).unwrap();
    let from_file = Outcome::of(project.command(&["exec", "a.c"]).stdin(file)).says("Compiling");
    let from_pipe = piped(&project, &["exec", "a.c"], "\u{feff}1\r\n2").omits("Compiling");
    for outcome in [from_file, from_pipe] {
        assert_eq!(
            outcome
                .exits(0)
                .says("said\nFinished [")
                .says(" KB]")
                .omits("AC")
                .stdout,
            "1\n2"
        );
    }
}

#[test]
fn output_that_cannot_be_saved_is_an_error() {
    let project = Project::sum();
    project.write("solutions/sum/a.c", SUM_C);
    let full = std::fs::File::create("/dev/full").unwrap();
    let mut command = project.command(&["exec", "sum", "--case", "1"]);
    Outcome::of(command.stdout(full))
        .exits(2)
        .says("No space left");
}

#[test]
fn a_case_is_its_input_and_the_tasks_limits_and_the_sandbox_hold() {
    let project = Project::sum();
    project
        .write("cases/sum/lone.in", "5 6\n")
        .write("solutions/sum/good.c", SUM_C);
    project.write(
        "judge.toml",
        "[tasks.sum]\ntime = \"0.2s\"\nmemory = \"40MB\"\n",
    );
    assert_eq!(
        project
            .run(&["exec", "sum", "--case", "lone"])
            .exits(0)
            .stdout,
        "11\n"
    );
    project
        .run(&["exec", "sum", "--case", "*"])
        .exits(2)
        .says("name one");
    let refused = [
        ("return !fopen(\"/etc/passwd\", \"r\");", "RE ["),
        ("return fork() < 0;", "starting a process"),
    ];
    for (main, words) in [
        ("for (;;);", "CPU time limit of 0.2 s"),
        ("for (;;) *(volatile char *)malloc(4000) = 1;", "40 MB"),
        ("for (;;) pause();", "wall time limit"),
        ("return 3;", "RE ["),
        ("nonsense", "CE"),
    ]
    .into_iter()
    .chain(refused.into_iter().filter(|_| !is_portable()))
    {
        project.write("solutions/sum/bad.c", c_program("", main));
        piped(&project, &["exec", "solutions/sum/bad.c"], "")
            .exits(1)
            .says(words);
    }
    project.run(&["exec", "sum"]).exits(2).says("name one");
}

#[test]
fn a_task_with_files_gets_its_input_there_and_shows_its_output() {
    let project = Project::sum();
    let opening = r#"freopen("sum.in", "r", stdin); freopen("sum.out", "w", stdout); long"#;
    project.write("solutions/sum/a.c", SUM_C.replace("long", opening));
    for settings in ["", "[tasks.sum]\nio = \"files\"\n"] {
        project.write("judge.toml", settings);
        assert_eq!(
            piped(&project, &["exec", "sum"], "4 5\n")
                .exits(0)
                .says("sum.out")
                .stdout,
            "9\n"
        );
        assert_eq!(
            project.run(&["exec", "sum", "--case", "1"]).exits(0).stdout,
            "3\n"
        );
    }
}

#[test]
fn another_program_can_play_the_interactor_and_take_its_time() {
    let project = Project::sum();
    project.write(
        "judge.toml",
        "[tasks.sum]\ninteractor = { program = \"judge.c\", protocol = \"testlib\" }\nwall = \"0.2s\"\n",
    );
    project.write("judge.c", "not even C");
    project.write(
        "solutions/sum/a.c",
        c_program("", &format!("setbuf(stdout, 0); {ASKER}")),
    );
    let mut session = Session::of(project.command(&["exec", "sum", "-q"]));
    session.sees("n? ");
    std::thread::sleep(Duration::from_millis(600));
    session
        .types("4\n")
        .sees("twice 8")
        .types("end\n")
        .sees("bye");
    assert_eq!(session.child.wait().unwrap().code(), Some(0));
    project
        .run(&["exec", "sum", "--case", "1"])
        .exits(2)
        .says("interactor's input");
}

#[test]
fn a_person_sees_prompts_at_once_and_has_the_usual_keys() {
    if lacks("script") {
        return;
    }
    let project = Project::empty();
    project.write("a.c", c_program("", ASKER));
    let exec = "\"$GRADER\" exec a.c --time 0.1s";
    let mut shell = Session::at_a_prompt(&project);
    shell.types(&format!("{exec}\n")).sees("n? ");
    std::thread::sleep(Duration::from_millis(1600));
    shell
        .types("19\x7f1\n")
        .sees("twice 22")
        .types("\x1a")
        .sees("Stopped");
    shell
        .types("fg; echo status $?\n")
        .sees("a.c")
        .types("3\n")
        .sees("twice 6");
    shell
        .types("\x04")
        .sees("bye")
        .sees("Finished [")
        .sees("status 0");
    shell
        .types(&format!("{exec}; echo status $?\n"))
        .sees("n? ")
        .types("\x03")
        .sees("status 130");
}

#[test]
fn node_reads_its_terminal_by_name_and_ends_well() {
    if lacks("script") || lacks("node") {
        return;
    }
    let project = Project::empty();
    project.write(
        "a.js",
        "console.log('read', require('fs').readFileSync('/dev/stdin').length)",
    );
    let mut shell = Session::at_a_prompt(&project);
    shell
        .types("\"$GRADER\" exec a.js\n")
        .sees("Ctrl-D")
        .types("abc\n\x04")
        .sees("read 4")
        .sees("Finished");
}

#[test]
fn a_solution_cannot_type_at_the_terminal() {
    if cannot_confine_or_trace() || lacks("script") {
        return;
    }
    let project = Project::empty();
    let main = r#"int pushed = 0; for (int fd = 0; fd < 3; fd++) pushed += ioctl(fd, TIOCSTI, "x") == 0;
        printf("pushed %d, opened %d \033[6n", pushed, open("/dev/tty", O_RDWR));"#;
    project.write("a.c", c_program("#include <sys/ioctl.h>", main));
    let mut shell = Session::at_a_prompt(&project);
    shell
        .types("\"$GRADER\" exec a.c\n")
        .sees("pushed 0, opened -1 \\x1b[6n\r\nFinished");
}

#[test]
fn gdb_stops_at_the_fault_in_the_debugging_build_and_ctrl_c_reaches_it() {
    if lacks("script") || lacks("gdb") {
        return;
    }
    let project = Project::sum();
    let main = "int first, zero = 0; scanf(\"%d\", &first); while (first == 7) puts(\"spinning\"), sleep(1);\n\
        #ifdef LOCAL\nreturn first / zero;\n#endif";
    project
        .write("solutions/sum/a b.c", c_program("", main))
        .write("cases/sum/spin.in", "7\n");
    let mut shell = Session::at_a_prompt(&project);
    shell
        .types("\"$GRADER\" exec sum --gdb --case 1; echo status $?\n")
        .sees("(gdb) ");
    shell
        .types("run\n")
        .sees("SIGABRT")
        .sees("(gdb) ")
        .types("frame function main\n")
        .sees("first / zero");
    shell
        .types("print first\n")
        .sees("$1 = 1")
        .types("quit\n")
        .sees("(y or n)")
        .types("y\n")
        .sees("status 0");
    shell
        .types("\"$GRADER\" exec sum --gdb --case spin; echo ended $?\n")
        .sees("(gdb) ");
    shell
        .types("run\n")
        .sees("spinning")
        .types("\x03")
        .sees("SIGINT")
        .sees("(gdb) ");
    shell
        .types("quit\n")
        .sees("(y or n)")
        .types("y\n")
        .sees("ended 0");
    project
        .write("a.py", "")
        .run(&["exec", "a.py", "--gdb"])
        .exits(2)
        .says("cannot debug python");
}

#[test]
fn a_program_that_leaves_its_input_waiting_is_not_waiting_for_a_person() {
    let project = Project::empty();
    project.write("a.c", c_program("", "pause();"));
    let mut command = project.command(&["exec", "a.c", "--time", "0.2s"]);
    let mut child = (command.stdin(Stdio::piped()).stderr(Stdio::null()))
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    std::thread::spawn(move || while input.write_all(b"1 2 3 4 5 6 7 8 9\n").is_ok() {});
    eventually("the wall limit", || child.try_wait().unwrap().is_some());
    assert_eq!(child.wait().unwrap().code(), Some(1));
}
