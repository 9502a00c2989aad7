use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::Path;

use serde_json::{Value, json};

use super::*;
use crate::problem::cases::{self, Answers, tests::tree};
use crate::tools::scaffold::tests::{lines, read, snapshot, write};

fn problem(changes: Value) -> String {
    let mut problem = json!({
        "name": "A. Bob's Sum", "url": "https://judge.invalid/1/A", "interactive": false,
        "timeLimit": 1500, "memoryLimit": 256, "tests": [{ "input": "1 2\n", "output": "3\n" }],
        "input": { "type": "stdin" }, "output": { "type": "stdout" },
    });
    for (key, value) in changes.as_object().unwrap() {
        problem[key] = value.clone();
    }
    problem.to_string()
}

fn files(input: &str, output: &str) -> Value {
    json!({ "input": { "type": "file", "fileName": input }, "output": { "type": "file", "fileName": output } })
}

/// The task, the steps and the notes.
fn add(root: &Path, changes: Value) -> (String, String, String) {
    let problem = inbox::parse(problem(changes).as_bytes()).unwrap();
    match Inbox::of_project(root).add(&problem).unwrap() {
        Event::Received {
            task, steps, notes, ..
        } => (task, lines(&steps), notes.join("\n")),
        refused => panic!("{refused:?}"),
    }
}

#[test]
fn a_task_is_added_below_the_users_settings() {
    let table = "\n[tasks.a-bobs-sum]\ntime = \"1500ms\"\nmemory = \"256MB\"\n";
    let settings = "[tasks.x] # mine\ntime = 1\n\n[limits]\n# time = 2\n";
    for (bom, newline) in [("", "\n"), ("\u{feff}", "\r\n")] {
        let saved = |end| format!("{bom}{settings}{end}").replace('\n', newline);
        let dir = tree(&[]);
        write(dir.path(), "judge.toml", &saved(""));
        add(dir.path(), json!({}));
        assert_eq!(read(dir.path(), "judge.toml"), saved(table));
        let found = cases::find(
            &dir.path().join("cases/a-bobs-sum"),
            Answers::Required,
            &mut Default::default(),
        )
        .unwrap();
        assert!(found.iter().map(|case| &case.name).eq(["sample-1"]));
    }
}

#[test]
fn a_known_judge_gives_a_task_its_preset() {
    let dir = tree(&[]);
    add(
        dir.path(),
        json!({ "url": "https://atcoder.jp/contests/1" }),
    );
    assert!(read(dir.path(), "judge.toml").ends_with("preset = \"atcoder\"\n"));
}

#[test]
fn any_form_of_the_tasks_table_takes_another() {
    for settings in [
        "tasks = { x = {} }",
        "tasks.x.time = 1",
        "[tasks]\nx = {}",
        "[tasks.x] # end",
    ] {
        let dir = tree(&[]);
        write(dir.path(), "judge.toml", settings);
        add(dir.path(), json!({ "name": "y" }));
        let settings: toml::Table = read(dir.path(), "judge.toml").parse().unwrap();
        assert!(settings["tasks"].as_table().unwrap().keys().eq(["x", "y"]));
    }
}

#[test]
fn file_names_are_set_or_explained() {
    let dir = tree(&[]);
    assert_eq!(
        add(dir.path(), files("clocks.in", "clocks.out")).0,
        "clocks"
    );
    assert!(read(dir.path(), "judge.toml").ends_with("io = \"files\"\nfile = \"clocks\"\n"));
    add(dir.path(), files("input.txt", "output.txt"));
    let whole_names = "io = \"files\"\ninput_file = \"input.txt\"\noutput_file = \"output.txt\"\n";
    assert!(read(dir.path(), "judge.toml").ends_with(whole_names));

    let dir = tree(&[]);
    let (task, _, notes) = add(dir.path(), files("../x.in", "../x.out"));
    assert_eq!(task, "a-bobs-sum");
    assert!(notes.contains("../x.in") && !read(dir.path(), "judge.toml").contains("file"));
}

#[test]
fn an_interactive_problems_samples_are_kept_apart_from_its_cases() {
    let dir = tree(&[]);
    add(dir.path(), json!({ "interactive": true }));
    assert!(read(dir.path(), "cases/a-bobs-sum/dialogue.md").contains("1 2"));
    assert!(!dir.path().join("cases/a-bobs-sum/sample-1.in").exists());
}

#[test]
fn what_is_missing_is_noted() {
    let dir = tree(&[]);
    let gaps = json!({ "interactive": true, "timeLimit": null, "memoryLimit": 0, "tests": [] });
    let (_, _, notes) = add(dir.path(), gaps);
    for part in ["`interactor`", "`time`", "`memory`", "no samples"] {
        assert!(notes.contains(part), "{notes}");
    }
    assert_eq!(
        read(dir.path(), "judge.toml"),
        "[tasks.a-bobs-sum]\ninteractive = true\n"
    );
}

#[test]
fn receiving_again_loses_no_work() {
    let dir = tree(&[]);
    let visit = |login| json!({ "name": "t", "url": format!("https://judge.invalid/usacoprob2?a={login}&S=t") });
    add(dir.path(), visit("monday"));
    write(dir.path(), "cases/t/sample-1.in", "edited");
    write(dir.path(), "judge.toml", "[tasks.t]\ntime = 9");
    let before = snapshot(dir.path());
    let (_, steps, _) = add(dir.path(), visit("tuesday"));
    assert_eq!(
        steps,
        "kept cases/t/origin.txt, kept cases/t/sample-1.in, kept judge.toml"
    );
    assert_eq!(snapshot(dir.path()), before);
}

#[test]
fn namesakes_stay_apart() {
    let dir = tree(&["cases/t/1.in"]);
    for (url, task) in [("one", "t-2"), ("two", "t-3"), ("one", "t-2")] {
        assert_eq!(add(dir.path(), json!({ "name": "T", "url": url })).0, task);
    }
}

#[test]
fn any_title_gives_a_plain_name() {
    let dir = tree(&[]);
    for (title, task) in [
        ("../../up", "up"),
        ("..", "problem"),
        ("x\"]\n[limits\0\x1b", "x-limits"),
        ("Б. Сумма", "б-сумма"),
        (&"я".repeat(999), &"я".repeat(30)),
    ] {
        assert_eq!(add(dir.path(), json!({ "name": title })).0, task);
        crate::tools::scaffold::check_name("task", task).unwrap();
    }
}

/// Runs `client` against a listener of its own, and returns the events.
fn served(root: &Path, client: impl FnOnce(u16) + Send) -> Vec<Event> {
    let listener = Listener::bind(0).unwrap();
    let mut events = Vec::new();
    std::thread::scope(|scope| {
        let client = scope.spawn(|| client(listener.port()));
        (listener.serve(
            &mut Inbox::of_project(root),
            &|| client.is_finished(),
            &mut |event| events.push(event),
        ))
        .unwrap();
    });
    events
}

fn send(port: u16, text: &str) -> TcpStream {
    let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).unwrap();
    stream.write_all(text.as_bytes()).unwrap();
    stream
}

fn status(port: u16, request: &str) -> String {
    let mut reply = String::new();
    send(port, request).read_to_string(&mut reply).unwrap();
    reply.split(' ').nth(1).unwrap().to_owned()
}

fn post(header: &str, body: &str) -> String {
    format!(
        "POST / HTTP/1.1\r\n{header}\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    )
}

#[test]
fn a_contest_arrives_past_stalled_clients() {
    let dir = tree(&[]);
    let big = "7 ".repeat(200_000);
    let headers = [
        "Host: localhost:27121",
        "Origin: chrome-extension://id",
        "origin: moz-extension://id",
    ];
    served(dir.path(), |port| {
        let stall = |_| send(port, "POST / HTTP/1.1\r\nContent-Length: 9\r\n\r\n{");
        let _stalled = Vec::from_iter((0..2 * MAX_CONNECTIONS).map(stall));
        for (name, header) in ["a", "b", "c"].into_iter().zip(headers) {
            let body =
                problem(json!({ "name": name, "tests": [{ "input": big, "output": name }] }));
            assert_eq!(status(port, &post(header, &body)), "200");
        }
    });
    for name in ["a", "b", "c"] {
        assert_eq!(read(dir.path(), &format!("cases/{name}/sample-1.in")), big);
        assert_eq!(
            read(dir.path(), &format!("cases/{name}/sample-1.out")),
            name
        );
    }
}

#[test]
fn other_requests_are_refused_and_write_nothing() {
    let dir = tree(&[]);
    let body = problem(json!({}));
    let samples = vec![json!({ "input": "", "output": "" }); 1001];
    let requests = [
        (post("Origin: https://page.invalid", &body), "403"),
        (post("Origin: http://localhost:8000", &body), "403"),
        (post("Origin: null", &body), "403"),
        (post("Host: localhost.page.invalid:27121", &body), "403"),
        (post("Content-Length: 99999999999999", ""), "413"),
        (post("Content-Length: -1", ""), "411"),
        (post(&format!("Cookie: {}", "x".repeat(200_000)), ""), "431"),
        (post("Host: [::1]", "{}"), "400"),
        (
            post("Host: 127.0.0.1", &problem(json!({ "tests": samples }))),
            "400",
        ),
        ("GET / HTTP/1.1\r\n\r\n".to_owned(), "405"),
        ("json\n{}".to_owned(), "400"),
    ];
    let events = served(dir.path(), |port| {
        for (request, expected) in &requests {
            assert_eq!(status(port, request), *expected, "{request:.80}");
        }
    });
    assert_eq!(events.len(), requests.len());
    assert!(
        events
            .iter()
            .all(|event| matches!(event, Event::Refused(_)))
    );
    assert!(snapshot(dir.path()).is_empty());
}

#[test]
fn a_port_in_use_is_named() {
    let first = Listener::bind(0).unwrap();
    assert!(first.socket.local_addr().unwrap().ip().is_loopback());
    let error = Listener::bind(first.port()).err().unwrap();
    assert!(error.to_string().contains("is in use; pass --port"));
}
