//! `grader init`, `new` and `listen`

use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpStream};

use serde_json::{Value, json};

use crate::support::background::Background;
use crate::support::{Outcome, Project, SUM_C, lacks};

fn started() -> Project {
    let project = Project::empty();
    project.run(&["init"]).exits(0);
    project
}

#[test]
fn init_sets_limits_and_keeps_what_is_there() {
    let project = Project::empty();
    project.run(&["new", "sum"]).exits(2).says("grader init");
    project.run(&["init", "--preset", "usaco"]).exits(0);
    let settings = project.read("judge.toml");
    assert!(settings.contains("\"2s\"") && settings.contains("\"256MB\""));
    project.run(&["init"]).exits(0).says("kept judge.toml");
    assert_eq!(project.read("judge.toml"), settings);
}

#[test]
fn a_new_solution_passes_in_each_language() {
    let project = started();
    let mut added = 0;
    for (language, tool) in [
        ("c", "gcc"),
        ("c++", "g++"),
        ("python", "python3"),
        ("java", "javac"),
        ("rust", "cargo"),
    ] {
        if !lacks(tool) {
            project.run(&["new", "sum", "--lang", language]).exits(0);
            added += 1;
        }
    }
    let judged = project.judge(&["run", "--time", "10"]).exits(0);
    assert_eq!(judged.json["solutions"].as_array().unwrap().len(), added);
}

#[test]
fn new_uses_the_users_template_and_overwrites_nothing() {
    let project = started();
    project.write("templates/c.c", "// {{task}}: {{variant}}\n");
    project.run(&["new", "sum/fast.c"]).exits(0);
    assert_eq!(project.read("solutions/sum/fast.c"), "// sum: fast\n");

    project.write("solutions/sum/fast.c", SUM_C);
    let again = project.run(&["new", "sum/fast"]).exits(0);
    again.says("kept solutions/sum/fast.c");
    assert_eq!(project.read("solutions/sum/fast.c"), SUM_C);

    project.run(&["new", "../out"]).exits(2).says("cannot name");
    let misspelt = project.run(&["new", "sum", "--lang", "pyton"]).exits(2);
    misspelt.says("did you mean `python`");
}

#[test]
fn a_first_solution_is_in_a_language_that_is_installed() {
    let project = started();
    let tools = project.root.join("tools");
    std::fs::create_dir(&tools).unwrap();
    std::os::unix::fs::symlink("/bin/sh", tools.join("python3")).unwrap();
    Outcome::of(project.command(&["new", "sum"]).env("PATH", tools))
        .exits(0)
        .says("created solutions/sum/main.py");
}

#[test]
fn new_tells_of_a_tasks_files() {
    let project = started();
    project.write("judge.toml", "[tasks.gates]\nio = 'files'");
    let new = |task| project.run(&["new", task, "--lang=c"]).exits(0);
    new("gates").says("reads gates.in and writes gates.out");
    new("sum").omits("reads");
}

#[test]
fn init_leaves_a_kattis_package_alone() {
    let project = Project::copy_of("docs/examples/kattis-legacy");
    project.run(&["init"]).exits(2).says("Kattis package");
    assert!(!project.root.join("judge.toml").exists());
}

#[test]
fn init_leaves_a_polygon_package_alone() {
    let project = Project::empty();
    project
        .write("problem.xml", "<problem short-name=\"sum\"/>")
        .write("solutions/main.cpp", "");
    project.run(&["init"]).exits(2).says("Polygon package");
    assert!(!project.root.join("cases").exists());
}

/// The listener, and the port that it says it took.
fn listen(project: &Project) -> (Background, u16) {
    let mut listener = Background::start(project, &["listen", "--port", "0"]);
    listener.until("127.0.0.1:");
    let port = listener.until(".").trim_end_matches('.').parse().unwrap();
    (listener, port)
}

/// Returns the reply's status.
fn send(port: u16, headers: &str, body: &str) -> u16 {
    let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).unwrap();
    let request = format!("POST / HTTP/1.1\r\nHost: localhost:{port}\r\n{headers}\r\n\r\n{body}");
    stream.write_all(request.as_bytes()).unwrap();
    let mut reply = String::new();
    stream.read_to_string(&mut reply).unwrap();
    reply.split(' ').nth(1).unwrap().parse().unwrap()
}

fn post(port: u16, origin: &str, problem: &Value) -> u16 {
    let body = problem.to_string();
    let headers = format!("Origin: {origin}\r\nContent-Length: {}", body.len());
    send(port, &headers, &body)
}

fn problem(name: &str) -> Value {
    json!({
        "name": name, "url": "https://judge.example/1", "timeLimit": 2500, "memoryLimit": 64,
        "tests": [{ "input": "1 2\n", "output": "3\n" }],
        "input": { "type": "stdin" }, "output": { "type": "stdout" },
    })
}

const EXTENSION: &str = "moz-extension://companion";

#[test]
fn a_received_contest_can_be_judged_and_received_again() {
    let project = started();
    let (mut listener, port) = listen(&project);
    let mut with_files = problem("B. Gates");
    with_files["input"] = json!({ "type": "file", "fileName": "gates.in" });
    with_files["output"] = json!({ "type": "file", "fileName": "gates.out" });
    assert_eq!(post(port, EXTENSION, &problem("A. Sum")), 200);
    assert_eq!(post(port, EXTENSION, &with_files), 200);
    listener.until("grader new gates");

    // The second task has no solution yet, which must not stop the first.
    project.run(&["new", "a-sum", "--lang", "c"]).exits(0);
    project.run(&["run"]).exits(0).says("All tests OK");
    project.run(&["new", "gates"]).exits(0);
    project.run(&["run", "gates"]).exits(1);

    project.case("a-sum/sample-1", "2 2\n", "4\n");
    let settings = project.read("judge.toml").replace("2500ms", "3s");
    assert!(settings.contains("# Settings for") && settings.contains("\"3s\""));
    project.write("judge.toml", &settings);
    assert_eq!(post(port, EXTENSION, &problem("A. Sum")), 200);
    assert_eq!(project.read("judge.toml"), settings);
    assert_eq!(project.read("cases/a-sum/sample-1.out"), "4\n");
    listener.interrupt();
}

#[test]
fn listen_refuses_pages_and_large_bodies_and_stays_in_the_project() {
    let project = started();
    let (mut listener, port) = listen(&project);
    assert_eq!(post(port, "https://page.example", &problem("A")), 403);
    assert_eq!(send(port, "Content-Length: 99999999", ""), 413);
    assert_eq!(post(port, EXTENSION, &json!({ "name": "A" })), 400);
    listener.until("not a problem from Competitive Companion");
    assert_eq!(project.root.join("cases").read_dir().unwrap().count(), 0);

    assert_eq!(post(port, EXTENSION, &problem("../../up")), 200);
    assert_eq!(project.read("cases/up/sample-1.in"), "1 2\n");
    assert!(!project.root.with_file_name("up").exists());
}

#[test]
fn listen_makes_a_contest_of_a_folder_with_no_project() {
    let folder = Project::empty();
    folder.write_users("templates/c.c", &format!("// {{{{task}}}}\n{SUM_C}"));
    let (mut listener, port) = listen(&folder);
    assert_eq!(folder.root.read_dir().unwrap().count(), 0);
    let mut contest = ["A. Sum", "Untitled", "Problem C2 - Guess"].map(problem);
    contest[2]["interactive"] = json!(true);
    for problem in &mut contest {
        problem["batch"] = json!({ "id": "round", "size": 3 });
        assert_eq!(post(port, EXTENSION, problem), 200);
    }
    listener.until("Next: `grader C2.c`");
    listener.interrupt();
    assert!(folder.read("B.c").starts_with("// B\n"));
    let outcome = folder.judge(&["A.c"]).exits(0);
    assert_eq!(outcome.solution("A/A.c")["limits"]["time_ms"], 2500.0);
    folder.run(&["C2.c"]).exits(2).says("C2 is interactive");
    folder
        .run(&[])
        .exits(0)
        .says("2 solutions met")
        .says("C2 is interactive");

    folder
        .write("A.in", "1 1\n")
        .run(&["A.c"])
        .exits(0)
        .says("A is not judged on A.in");

    // A second listener goes on in the same way, and keeps another contest's A apart from this
    // contest's.
    folder.write("A.c", "mine");
    let (mut listener, port) = listen(&folder);
    let mut other = problem("A. Other");
    other["tests"][0]["output"] = json!("4\n");
    assert_eq!(
        [&contest[0], &other].map(|body| post(port, EXTENSION, body)),
        [200; 2]
    );
    listener.until("Next: `grader A-2.c`");
    assert_eq!(folder.read("A.c"), "mine");
    folder.judge(&["A-2.c"]).gives("A-2/A-2.c", "WA", "");
}

#[test]
fn python_gets_only_the_time_that_the_problems_judge_gives() {
    if lacks("python3") {
        return;
    }
    for (project, task) in [(started(), "a-sum"), (Project::empty(), "A")] {
        let (_listener, port) = listen(&project);
        for (url, suffix, time) in [
            ("https://codeforces.com/1", "", 2500.0),
            ("https://usaco.org/1", "-2", 5000.0),
        ] {
            let mut problem = problem("A. Sum");
            problem["url"] = json!(url);
            assert_eq!(post(port, EXTENSION, &problem), 200);
            let source = format!("{task}{suffix}.py");
            let outcome = project
                .write(&source, "print(3)")
                .judge(&[&source])
                .exits(0);
            assert_eq!(outcome.solution(&source)["limits"]["time_ms"], time);
        }
        assert_eq!(
            project.root.join(format!("{task}.cpp")).exists(),
            task == "A"
        );
    }
}
