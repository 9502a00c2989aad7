//! judge.toml: what it sets, and what is said about a mistake in it.

use crate::support::{Project, SUM_C};

fn project() -> Project {
    let project = Project::sum();
    project.write("solutions/sum/a.c", SUM_C);
    project
}

fn limits(project: &Project, args: &[&str]) -> [f64; 5] {
    let outcome = project.judge(args).exits(0);
    ["time_ms", "wall_ms", "memory_kb", "stack_kb", "output_kb"]
        .map(|key| outcome.solution("a.c")["limits"][key].as_f64().unwrap())
}

#[test]
fn flags_beat_the_task_which_beats_limits_which_beat_the_defaults() {
    let project = project();
    assert_eq!(
        limits(&project, &[]),
        [1000.0, 3000.0, 16384.0, 16384.0, 65536.0]
    );
    project.write(
        "judge.toml",
        "[limits]\ntime = 2\nmemory = 32\noutput = \"1 MiB\"\n[tasks.sum]\ntime = \"500ms\"",
    );
    assert_eq!(
        limits(&project, &[]),
        [500.0, 2000.0, 32768.0, 32768.0, 1024.0]
    );
    let flags = ["--time", "3", "--memory", "8192KB"];
    assert_eq!(
        limits(&project, &flags),
        [3000.0, 7000.0, 8192.0, 8192.0, 1024.0]
    );
}

#[test]
fn it_may_be_saved_as_windows_does() {
    let project = project();
    let text = "\u{feff}# café\r\n[limits]\r\ntime = 2\r\n";
    let utf16: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [
        text.as_bytes(),
        &utf16,
        b"# caf\xe9\r\n[limits]\r\ntime = 2",
    ] {
        project.write("judge.toml", saved);
        assert_eq!(limits(&project, &[])[0], 2000.0);
    }
    std::fs::rename(
        project.root.join("judge.toml"),
        project.root.join("judge.toml.txt"),
    )
    .unwrap();
    project.run(&[]).exits(2).says("rename it to judge.toml");
}

#[test]
fn a_mistake_is_shown_with_its_line_and_a_remedy() {
    let project = project();
    for (table, line, remedy) in [
        (
            "[tasks.sum]",
            "checker = { program = 'c.c', protocol = 'testlib', max_points = 0 }",
            "more than 0",
        ),
        ("[limits]", "memroy = 16", "did you mean `memory`?"),
        ("[limits]", "memory = 256 MB", "memory = \"256 MB\""),
        ("[limits]", "time = 1,5", "decimal point"),
        ("[limits]", "time = “2s”", "straight quotes"),
        ("[limits]", "time\u{a0}= 2", "U+00A0"),
        ("[limits]", "time = \"16MB\"", "is not a time"),
        ("[limits]", "io = \"files\"", "goes under [tasks.NAME]"),
        ("", "time = 2", "goes under [limits]"),
        ("", "[tasks.summ]", "did you mean `sum`?"),
        ("[tasks.sum]", "compare = tokens", "compare = \"tokens\""),
        (
            "[tasks.sum]",
            "compare = \"token\"",
            "did you mean `tokens`?",
        ),
        (
            "[tasks.sum]",
            r#"generator = "cases\sum\gen.c""#,
            "paths with `/`",
        ),
        (
            "[tasks.sum]",
            r#"generator = "cases\test.c""#,
            "paths with `/`",
        ),
        ("[tasks.sum]", "generator = \"gen.c\"", "no such file"),
        ("[tasks.sum]", "reference = \"a\"", "did you mean `a.c`?"),
        ("[tasks.sum.expect]", "a.c = \"WA\"", "needs quotes"),
        (
            "[tasks.sum.expect]",
            "\"a.c\" = \"OK\"",
            "not one of AC, WA",
        ),
        ("", "[languages.\"c++\"]", "did you mean `cpp`?"),
        (
            "",
            "languages.java.run = \"java -Xmx{memory}m\"",
            "did you mean `memory_mb`?",
        ),
    ] {
        project.write("judge.toml", format!("{table}\n{line}\n"));
        project
            .run(&[])
            .exits(2)
            .says("judge.toml:2:")
            .says(": error: ")
            .says(line)
            .says(remedy);
    }
}
