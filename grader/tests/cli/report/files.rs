//! The four reports and the terminal, given hostile names and output.

use crate::support::{Outcome, Project, SUM_C, c_program};

fn hostile() -> Project {
    let text = r#""<script>a|b\0\033[2J\377]]>\n::error::x\n ##[error]y\n```\n""#;
    let main = format!("char s[] = {text}; write(1, s, sizeof s); write(2, s, sizeof s);");
    let name = "::error::<script>|\x1b[2J##[error]\n::error::";
    let project = Project::empty();
    project
        .case(&format!("sum/{name}"), "::error::input\n", "3\n")
        .write(format!("solutions/sum/{name}.c"), c_program("", &main))
        .write(
            "solutions/sum/broken.c",
            "#error ##[error] <script>\n::error::",
        );
    project
}

fn commands(log: &str) -> Vec<&str> {
    let is_command = |line: &&str| line.trim_start().starts_with("::") || line.contains("##[");
    log.lines().filter(is_command).collect()
}

#[test]
fn hostile_text_stays_text_in_every_report() {
    let project = hostile();
    let flags = [
        "--json=json",
        "--junit=junit",
        "--markdown=markdown",
        "--html=html",
    ];
    let run = project.run(&[&["run", "-v"], &flags[..]].concat()).exits(1);
    run.says("\\x1b[2J")
        .omits("\x1b")
        .omits("\0")
        .omits("::error file=");
    for format in ["json", "junit", "markdown", "html"] {
        let saved = project.read(format);
        assert!(
            !saved.contains(['\0', '\x1b']) && commands(&saved).is_empty(),
            "{saved}"
        );
        // A fence in Markdown would be safe too, but this text is put in a `pre`.
        assert!(format == "json" || !saved.contains("<script>"), "{saved}");
        let piped = project.run(&["report", "json", &format!("--{format}=-")]);
        assert_eq!(
            piped.exits(1).says("did not meet expectations.").stdout,
            saved
        );
    }
    let junit = project.read("junit");
    let mut xml = quick_xml::Reader::from_str(&junit);
    while xml.read_event().unwrap() != quick_xml::events::Event::Eof {}
    assert_eq!(junit.matches("<failure").count(), 2);
}

#[test]
fn under_github_actions_the_only_commands_are_the_graders_own() {
    let project = hostile();
    project.write("summary", "earlier\n");
    let mut command = project.command(&["run", "-v"]);
    command
        .env("GITHUB_ACTIONS", "true")
        .env("GITHUB_STEP_SUMMARY", "summary");
    let log = Outcome::of(&mut command).exits(1).text;
    let commands = commands(&log);
    let is_own =
        |line: &&str| line.starts_with("::error file=solutions/sum/") && !line.contains("##[");
    assert!(
        commands.len() == 2 && commands.iter().all(is_own),
        "{commands:?}"
    );
    assert!(
        project
            .read("summary")
            .starts_with("earlier\n## ✗ 2 solutions")
    );
}

#[test]
fn an_annotation_names_its_file_from_the_top_of_the_repository() {
    let project = Project::empty();
    project
        .write("contest/cases/sum/1.in", "1 2")
        .write("contest/cases/sum/1.out", "4")
        .write("contest/solutions/sum/a.c", SUM_C);
    let mut command = project.command(&["-C", "contest"]);
    command
        .env("GITHUB_ACTIONS", "true")
        .env("GITHUB_WORKSPACE", &project.root);
    Outcome::of(&mut command)
        .exits(1)
        .says("::error file=contest/solutions/sum/a.c,");
}

#[test]
fn a_report_destroys_nothing_and_one_failure_spares_the_others() {
    let project = Project::sum();
    project
        .write("solutions/sum/a.c", SUM_C)
        .write("a.go", "package main")
        .write("notes", "mine");
    let outcome = project.run(&["run", "--json=r.json", "--html=cases/sum/1.in/x"]);
    outcome.exits(2).says("cannot write cases/sum/1.in/x");
    for (flags, words) in [
        (
            &["--json=solutions/sum/a.c"][..],
            "will not write a report over",
        ),
        (&["--json=cases/sum/1.out"], "will not write a report over"),
        (&["--junit=a.go"], "will not write a report over"),
        (&["--markdown=notes"], "will not write a report over"),
        (&["--html=r.json"], "will not write a report over"),
        (&["--json=-", "--html=/dev/stdout"], "cannot both go to"),
        (&["--json=x", "--html=./x"], "cannot both go to"),
    ] {
        project
            .run(&[&["run"], flags].concat())
            .exits(2)
            .says(words);
    }
    project.run(&["report", "r.json"]).exits(0);
}

#[test]
fn a_report_replaces_an_earlier_one_and_adds_to_a_log() {
    let project = Project::sum();
    project.write("solutions/sum/a.c", SUM_C).write("j", "");
    for _ in 0..2 {
        let flags = ["--json=j", "--junit=x", "--markdown=m", "--html=h"];
        project.run(&flags).exits(0);
    }
    project.write("log", "earlier\n");
    let log = std::fs::File::options()
        .append(true)
        .open(project.root.join("log"));
    let mut command = project.command(&["--markdown=/dev/stderr"]);
    Outcome::of(command.stderr(log.unwrap())).exits(0);
    let log = project.read("log");
    assert!(
        log.starts_with("earlier\n") && log.contains("## ✓"),
        "{log}"
    );
}
