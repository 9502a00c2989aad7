//! The commands other than plain judging, and what is left when the grader ends.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::time::Duration;

use serde_json::json;

use crate::sum_with;
use crate::support::background::Background;
use crate::support::{Outcome, Project, SUM_C, eventually};

#[test]
fn stress_finds_a_bug_and_saves_its_smallest_case() {
    let folder = Project::empty();
    let wrong = SUM_C.replace("a + b", "a + b + (a > 6)");
    folder.write("A.c", wrong).write("brute.c", SUM_C);
    let args = [
        "stress",
        "A.c",
        "--reference",
        "brute.c",
        "--input",
        "a, b: 1..9",
    ];
    folder.run(&args).exits(1).says("7 1");
    folder.judge(&["A.c"]).gives("A.c", "WA", "");
}

#[test]
fn a_saved_result_becomes_each_report() {
    let project = sum_with("", &[("wrong.c", r#"puts("4");"#)]);
    let run = ["run", "--cached", "--json", "out/result.json"];
    project.run(&run).exits(1);
    assert!(
        project
            .read("out/result.json")
            .contains(r#""solutions/sum/wrong.c""#)
    );
    let reports = [
        "report",
        "out/result.json",
        "--html=a.html",
        "--junit=a.xml",
    ];
    project.run(&reports).exits(1);
    assert!(project.read("a.html").contains("wrong.c"));
    assert!(project.read("a.xml").contains("<failure"));
    project.run(&["--color=always"]).says("\x1b[");
}

#[test]
fn exec_runs_on_the_graders_own_input_and_bundle_makes_one_file() {
    let folder = Project::empty();
    let source = format!(
        "#include \"lib/add.h\"\n{}",
        SUM_C.replace("a + b", "add(a, b)")
    );
    folder
        .write("A.c", source)
        .write("lib/add.h", "#define add(a, b) (a + b)\n")
        .write("typed", "20 22\n");
    let typed = File::open(folder.root.join("typed")).unwrap();
    let (piped, mut writer) = std::io::pipe().unwrap();
    writer.write_all(b"20 22\n").unwrap();
    drop(writer);
    for input in [std::process::Stdio::from(typed), piped.into()] {
        let outcome = Outcome::of(folder.command(&["exec", "A.c"]).stdin(input)).exits(0);
        assert_eq!(outcome.stdout, "42\n");
    }
    let bundled = folder.run(&["bundle", "A.c"]).exits(0).stdout;
    assert!(bundled.contains("#define add") && bundled.contains("#include <stdio.h>"));
}

#[test]
fn a_save_is_judged_and_a_received_problem_is_saved() {
    let project = sum_with("", &[("a.c", r#"puts("3");"#)]);
    let mut watch = Background::start(&project, &["run", "--watch"]);
    assert!(watch.until("Watching for saves").contains("OK"));
    project.write("cases/sum/1.out", "4\n");
    watch.until("WA");
    watch.interrupt();

    let mut listener = Background::start(&project, &["listen", "--port", "0"]);
    listener.until("127.0.0.1:");
    let port: u16 = listener.until(".").trim_end_matches('.').parse().unwrap();
    let problem =
        json!({ "name": "Aux", "url": "", "tests": [{ "input": "5\n", "output": "6\n" }] });
    let (body, mut reply) = (problem.to_string(), String::new());
    let head = format!(
        "POST / HTTP/1.1\r\nHost: localhost:{port}\r\nContent-Length: {}",
        body.len()
    );
    let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).unwrap();
    write!(stream, "{head}\r\n\r\n{body}").unwrap();
    stream.read_to_string(&mut reply).unwrap();
    assert!(reply.contains(" 200 "), "{reply}");
    let task = if cfg!(windows) { "aux-2" } else { "aux" };
    assert_eq!(project.read(format!("cases/{task}/sample-1.in")), "5\n");
}

#[test]
fn a_solutions_child_ends_with_a_tle_with_ctrl_c_and_with_a_killed_grader() {
    let project = sum_with("", &[]);
    let beats = project.root.with_file_name("beats");
    let main = format!(
        r#"char line[999];
        sprintf(line, "\"%s\" child", argv[0]);
        if (argc == 1) return system(line);
        for (;; usleep(20000)) {{ FILE *file = fopen({beats:?}, "a"); fputs(".", file); fclose(file); }}"#
    );
    project.write("solutions/sum/a.c", crate::in_c("", &main));
    let start = |time| {
        _ = fs::remove_file(&beats);
        let grader = Background::start(&project, &["run", "--sandbox=off", "--memory=256", time]);
        eventually("the child starts", || beats.exists());
        grader
    };
    let has_stopped = || {
        let before = fs::read(&beats).unwrap();
        std::thread::sleep(Duration::from_secs(1));
        fs::read(&beats).unwrap() == before
    };
    let mut grader = start("--time=2");
    grader.until("TLE");
    assert!(has_stopped());
    start("--time=600").interrupt();
    assert!(has_stopped());
    drop(start("--time=600"));
    eventually("the child ends", has_stopped);
}
