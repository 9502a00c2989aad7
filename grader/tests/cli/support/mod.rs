//! A project on disk, and what the grader made of it.

pub mod background;
mod ctrl_c;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

/// Adds two numbers from standard input.
pub const SUM_C: &str = r#"#include <stdio.h>
int main(void) { long a, b; if (scanf("%ld %ld", &a, &b) != 2) return 1; printf("%ld\n", a + b); }
"#;

/// The body of an interactor that sends `1` and wants `2` back, as many times as the case says.
pub const ASKS: &str = r#"
    int rounds, reply;
    fscanf(fopen(argv[1], "r"), "%d", &rounds);
    while (rounds--) {
        puts("1"), fflush(stdout);
        if (scanf("%d", &reply) != 1) return fputs("no reply", stderr), 43;
        if (reply != 2) return fputs("bad reply", stderr), 43;
    }
    return 42;"#;
/// The right solution to that.
pub const ANSWERS: &str =
    r#"for (int n; scanf("%d", &n) == 1;) printf("%d\n", n + 1), fflush(stdout);"#;

const HEADERS: &str = "assert errno fcntl pthread signal stdio stdlib string time unistd sys/mman \
    sys/resource sys/stat sys/syscall sys/wait";

/// A C program with the usual headers. `globals` go before `main`.
pub fn c_program(globals: &str, main: &str) -> String {
    let includes: String = HEADERS
        .split(' ')
        .map(|name| format!("#include <{name}.h>\n"))
        .collect();
    format!(
        "#define _GNU_SOURCE\n{includes}{globals}\nint main(int argc, char **argv) {{\n{main}\n}}\n"
    )
}

/// CI runs a copy as an unprivileged user, who cannot reach the build folder.
pub fn grader() -> PathBuf {
    std::env::var_os("GRADER_UNDER_TEST")
        .map_or_else(|| env!("CARGO_BIN_EXE_grader").into(), PathBuf::from)
}

/// CI repeats tests on the portable back end, which has no sandbox and cannot trace.
pub fn is_portable() -> bool {
    std::env::var_os("GRADER_PORTABLE").is_some_and(|value| value == "1")
}

/// True, and said aloud, on the portable back end. A test that needs the sandbox or tracing starts
/// with this. It is no failure in CI, which also runs the test on Linux's own back end.
pub fn cannot_confine_or_trace() -> bool {
    if is_portable() {
        say_skipped("the portable back end has no sandbox and cannot trace");
    }
    is_portable()
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// True, and said aloud, when an optional tool is missing. In CI that is a failure.
pub fn lacks(tool: &str) -> bool {
    let is_missing = which::which(tool).is_err();
    if is_missing {
        skip(&format!("`{tool}` is not on PATH"));
    }
    is_missing
}

pub fn skip(why: &str) {
    assert!(std::env::var_os("CI").is_none(), "CI must not skip: {why}");
    say_skipped(why);
}

pub fn say_skipped(why: &str) {
    use std::io::Write;
    // `eprintln!` would be captured, and hidden for a passing test.
    let line = format!(
        "skipped {}: {why}\n",
        std::thread::current().name().unwrap_or("a test")
    );
    std::io::stderr().write_all(line.as_bytes()).unwrap();
}

/// Waits for something that must happen, however slow the machine.
#[track_caller]
pub fn eventually(what: &str, mut has_happened: impl FnMut() -> bool) {
    let start = Instant::now();
    while !has_happened() {
        assert!(
            start.elapsed() < Duration::from_secs(120),
            "never happened: {what}"
        );
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub struct Project {
    /// Holds the project, and beside it the user's cache and the saved results.
    outer: TempDir,
    pub root: PathBuf,
}

impl Project {
    pub fn empty() -> Self {
        let outer = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(outer.path()).unwrap().join("project");
        fs::create_dir(&root).unwrap();
        Self { outer, root }
    }

    /// The task `sum`, with one case (`1 2` gives `3`) and no solution.
    pub fn sum() -> Self {
        let project = Self::empty();
        project.case("sum/1", "1 2\n", "3\n");
        project
    }

    /// A copy of a folder of the repository.
    pub fn copy_of(folder: &str) -> Self {
        let project = Self::empty();
        project.copy(folder, "");
        project
    }

    pub fn copy(&self, from_repository: &str, to: &str) -> &Self {
        let from = repository().join(from_repository);
        let is_source = |entry: &walkdir::DirEntry| {
            entry.file_name() != "target" && entry.file_name() != ".grader"
        };
        for entry in walkdir::WalkDir::new(&from)
            .into_iter()
            .filter_entry(is_source)
            .map(Result::unwrap)
        {
            if entry.file_type().is_file() {
                let place: PathBuf = Path::new(to)
                    .join(entry.path().strip_prefix(&from).unwrap())
                    .components()
                    .collect();
                self.write(place, fs::read(entry.path()).unwrap());
            }
        }
        self
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Self {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    /// `name` is `<task>/<case>`.
    pub fn case(&self, name: &str, input: impl AsRef<[u8]>, answer: impl AsRef<[u8]>) -> &Self {
        self.write(format!("cases/{name}.in"), input)
            .write(format!("cases/{name}.out"), answer)
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    /// Writes in the folder of the user's own settings.
    pub fn write_users(&self, path: &str, content: &str) -> &Self {
        self.write(self.outer.path().join("config/grader").join(path), content)
    }

    /// The grader, in the root, with nothing of the surrounding CI service.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(grader());
        command
            .args(args)
            .current_dir(&self.root)
            .stdin(Stdio::null());
        command.env("GRADER_PRECOMPILE", "0");
        command.env("XDG_CACHE_HOME", self.outer.path().join("cache"));
        command.env("XDG_CONFIG_HOME", self.outer.path().join("config"));
        for variable in [
            "GITHUB_ACTIONS",
            "GITHUB_STEP_SUMMARY",
            "GITHUB_WORKSPACE",
            "CLICOLOR_FORCE",
            "NO_COLOR",
        ] {
            command.env_remove(variable);
        }
        command
    }

    pub fn run(&self, args: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(args))
    }

    /// Runs with `--json`, and reads the result.
    pub fn judge(&self, args: &[&str]) -> Outcome {
        self.judge_with(&mut self.command(args))
    }

    pub fn judge_with(&self, command: &mut Command) -> Outcome {
        let folder = tempfile::tempdir_in(self.outer.path()).unwrap();
        let path = folder.path().join("result.json");
        let outcome = Outcome::of(command.arg("--json").arg(&path));
        Outcome {
            json: fs::read(path).map_or(Value::Null, |json| serde_json::from_slice(&json).unwrap()),
            ..outcome
        }
    }
}

pub struct Outcome {
    pub code: i32,
    pub stdout: String,
    /// Standard output, then standard error.
    pub text: String,
    pub json: Value,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let stdout = String::from_utf8(output.stdout).unwrap();
        let text = stdout.clone() + &String::from_utf8(output.stderr).unwrap();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout,
            text,
            json: Value::Null,
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}", self.text);
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.text.contains(words), "no `{words}` in:\n{}", self.text);
        self
    }

    #[track_caller]
    pub fn omits(self, words: &str) -> Self {
        assert!(!self.text.contains(words), "`{words}` in:\n{}", self.text);
        self
    }

    /// `name` is a variant, or `<task>/<variant>`.
    #[track_caller]
    pub fn solution(&self, name: &str) -> &Value {
        let is_it = |solution: &&Value| {
            solution["name"] == name
                || format!(
                    "{}/{}",
                    solution["task"].as_str().unwrap(),
                    solution["name"].as_str().unwrap()
                ) == name
        };
        let found = self.json["solutions"]
            .as_array()
            .and_then(|all| all.iter().find(is_it));
        let Some(found) = found else {
            panic!("no solution {name} in:\n{}", self.text)
        };
        found
    }

    /// The solution's first failing case, or else its first.
    #[track_caller]
    pub fn case(&self, solution: &str) -> &Value {
        let cases = self.solution(solution)["cases"].as_array().unwrap();
        cases
            .iter()
            .find(|case| case["verdict"] != "AC")
            .unwrap_or(&cases[0])
    }

    /// Asserts the solution's verdict, and words in the message of [`Self::case`].
    #[track_caller]
    pub fn gives(self, solution: &str, verdict: &str, words: &str) -> Self {
        assert_eq!(
            self.solution(solution)["verdict"],
            verdict,
            "{solution} in:\n{}",
            self.text
        );
        let message = self.case(solution)["message"].as_str().unwrap_or_default();
        assert!(
            message.contains(words),
            "{solution}: no `{words}` in `{message}`"
        );
        self
    }
}
