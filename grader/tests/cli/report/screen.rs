//! What stays on a terminal of 80 columns and 24 rows.

use std::process::Command;

use crate::support::{Project, SUM_C, c_program, eventually, lacks};

/// The grader in a terminal of its own, which stays open after the grader ends.
struct Screen<'a>(&'a Project);

impl<'a> Screen<'a> {
    fn start(project: &'a Project, args: &str) -> Self {
        let (screen, grader) = (Self(project), crate::support::grader());
        let command = format!(
            "'{}' {args} --time 20; echo ended; exec cat",
            grader.display()
        );
        screen.tmux(&["new-session", "-d", "-x80", "-y24", "sh", "-c", &command]);
        screen
    }

    fn tmux(&self, args: &[&str]) -> String {
        let (like, mut command) = (self.0.command(&[]), Command::new("tmux"));
        for (name, value) in like.get_envs() {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command
            .args(["-u", "-f", "/dev/null", "-S"])
            .arg(self.0.root.with_file_name("tmux"));
        let output = command
            .args(args)
            .current_dir(&self.0.root)
            .output()
            .unwrap();
        String::from_utf8(output.stdout).unwrap()
    }

    /// Waits until the words are on the screen, and returns all the text there.
    fn with(&self, words: &str) -> String {
        let mut text = String::new();
        eventually(words, || {
            text = self.tmux(&["capture-pane", "-p"]);
            text.contains(words)
        });
        text
    }
}

impl Drop for Screen<'_> {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]);
    }
}

#[test]
fn one_solution_has_its_verdict_once_and_its_evidence_on_the_screen() {
    if lacks("tmux") {
        return;
    }
    let project = Project::empty();
    let chatters = r#"for (int i = 0; i < 99; i++) fprintf(stderr, "step %d\n", i); puts("3");"#;
    project.write("solutions/sum/a.c", c_program("", chatters));
    project.case("sum/1", "1\n".repeat(15), "4\n");
    for number in 2..=25 {
        project.case(&format!("sum/{number}"), "1 2\n", "3\n");
    }
    let text = Screen::start(&project, "").with("ended");
    assert_eq!(text.matches("WA").count(), 1, "{text}");
    for part in [
        "sum/a.c (c",
        "Test 1: WA",
        "- 1 │ 4",
        "step 98",
        "Passed 24 of 25 tests.",
    ] {
        assert!(text.contains(part), "no {part} in:\n{text}");
    }
}

#[test]
fn a_long_difference_and_long_lines_leave_the_verdict_on_the_screen() {
    if lacks("tmux") {
        return;
    }
    let project = Project::empty();
    let body = r#"for (int i = 0; i < 20; i++) printf("%d\n", i < 9 ? i : 0), fprintf(stderr, "%0300d\n", i);"#;
    let answer = String::from_iter((0..20).map(|number| format!("{number}\n")));
    project.write("A.c", c_program("", body));
    project
        .write("A.in", "1\n".repeat(7))
        .write("A.out", answer);
    let text = Screen::start(&project, "A.c").with("ended");
    for part in ["Test A: WA", "Input:", "- 10 │ 9", "standard error is kept"] {
        assert!(text.contains(part), "no {part} in:\n{text}");
    }
}

#[test]
fn the_first_of_many_errors_stays_on_the_screen() {
    if lacks("tmux") {
        return;
    }
    let project = Project::sum();
    let errors = String::from_iter((1..=20).map(|number| format!("int a{number} = b{number};\n")));
    project.write("solutions/sum/a.c", errors);
    let text = Screen::start(&project, "").with("ended");
    assert!(text.contains("\nsolutions/sum/a.c:1:10: error"), "{text}");
}

#[test]
fn watch_clears_the_screen_only_for_a_new_verdict_and_names_only_real_files() {
    if lacks("tmux") {
        return;
    }
    let project = Project::sum();
    let source = project.root.join("solutions/sum/a.c");
    let save = |content: &str| {
        std::fs::write(source.with_extension("c.tmp.4711"), content).unwrap();
        std::fs::rename(source.with_extension("c.tmp.4711"), &source).unwrap();
    };
    project.write(&source, c_program("", "puts(\"4\");"));
    let screen = Screen::start(&project, "--watch");
    assert!(screen.with("Watching").contains("WA"));
    save(SUM_C);
    let text = screen.with("All tests OK");
    assert!(
        text.starts_with("Changed: solutions/sum/a.c\n") && !text.contains("WA"),
        "{text}"
    );
    screen.with("Watching");
    project.write("unused.h", "");
    assert!(screen.with("That changes nothing").contains("All tests OK"));
}

#[test]
fn the_progress_bar_stays_below_the_cases_and_leaves_no_trace() {
    if lacks("tmux") {
        return;
    }
    let project = Project::sum();
    let waits = r#"if (getchar() == '2') sleep(1000); puts("3");"#;
    project
        .case("sum/2", "2 1\n", "3\n")
        .write("solutions/sum/a.c", c_program("", waits));
    let screen = Screen::start(&project, "-j1");
    let text = screen.with("] 1/2");
    assert!(
        text.contains("Test 1") && text.trim_end().ends_with("] 1/2"),
        "{text}"
    );
    assert_eq!(
        text.matches("[=").count() + text.matches("[>").count(),
        1,
        "{text}"
    );

    let project = Project::sum();
    project.write("solutions/sum/a.c", SUM_C);
    let text = Screen::start(&project, "-j1").with("ended");
    assert!(
        text.contains("All tests OK") && !text.contains("[=") && !text.contains("[>"),
        "{text}"
    );
}
