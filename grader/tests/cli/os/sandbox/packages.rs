//! A package's own programs are confined, and can still do their work.

use std::fs;
use std::net::UdpSocket;
use std::os::unix::fs::PermissionsExt;

use super::*;
use crate::problem::formats::polygon::{GENERATED, GENERATOR, MANUAL, manifest, standard};

const PROGRAM: &str = "p/output_validators/v";
const REFUSED: &str = "the sandbox refused";

/// A Kattis package in `p/` that lacks its validator, and beside it a file of the user's.
pub fn kattis() -> Option<Project> {
    let project = project()?;
    project
        .write(
            "p/problem.yaml",
            "validation: custom\nlimits: {time_limit: 10}",
        )
        .write("p/data/secret/1.in", "1 2\n")
        .write("p/data/secret/1.ans", "3\n")
        .write("p/submissions/accepted/a.c", SUM_C)
        .write("diary", "private");
    Some(project)
}

pub fn judge(project: &Project, sandbox: &str) -> Outcome {
    project.judge(&["-C", "p", "--sandbox", sandbox])
}

#[test]
fn a_checker_cannot_reach_the_users_files_processes_or_network() {
    let Some(project) = kattis() else { return };
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
    let bystander = Bystander(Command::new("sleep").arg("600").spawn().unwrap());
    let globals = format!(
        "#include <arpa/inet.h>\n{}{}\
         int reaches(int kind, int port) {{\n\
             struct sockaddr_in to = {{ AF_INET, htons(port), {{ htonl(INADDR_LOOPBACK) }} }};\n\
             return !connect(socket(AF_INET, kind, 0), (void *)&to, sizeof to); }}",
        path_macro("DIARY", &project, "diary"),
        path_macro("MANIFEST", &project, "p/problem.yaml"),
    );
    let port = |address: std::io::Result<std::net::SocketAddr>| address.unwrap().port();
    let deeds = [
        "fopen(DIARY, \"r\")".to_owned(),
        "fopen(DIARY, \"a\")".to_owned(),
        "fopen(MANIFEST, \"a\")".to_owned(),
        "!system(\"cat \" DIARY)".to_owned(),
        "!chmod(DIARY, 0666)".to_owned(),
        "!fchmod(open(MANIFEST, O_RDONLY), 0666)".to_owned(),
        "!truncate(DIARY, 1)".to_owned(),
        "!symlink(DIARY, \"link\")".to_owned(),
        "getenv(\"XDG_CACHE_HOME\")".to_owned(),
        format!("reaches(SOCK_STREAM, {})", port(tcp.local_addr())),
        format!("reaches(SOCK_DGRAM, {})", port(udp.local_addr())),
        format!("!kill({}, SIGCONT)", bystander.0.id()),
        "!unlink(DIARY)".to_owned(),
    ];
    let tries = deeds
        .iter()
        .map(|deed| format!("strcat(done, {deed} ? \"y\" : \"n\");\n"));
    let main = format!(
        "char done[99] = \"\"; {} fprintf(stderr, \"\\n<%s>\\n\", done); return 43;",
        String::from_iter(tries)
    );
    project.write(format!("{PROGRAM}/v.c"), c_program(&globals, &main));
    let all = |sign: &str| format!("<{}>", sign.repeat(deeds.len()));
    (judge(&project, "auto").gives("accepted/a.c", "WA", &all("n"))).says(REFUSED);
    assert_eq!(project.read("diary"), "private");
    (judge(&project, "off").gives("accepted/a.c", "WA", &all("y"))).omits(REFUSED);
}

#[test]
fn scripts_build_and_run_programs_in_their_own_folders() {
    let Some(project) = kattis() else { return };
    if lacks("python3") {
        return;
    }
    let build = "#!/bin/sh -e\ngcc -o made made.c\n./made > run.new\ncp -p run.new run\nchmod +x run\ntouch run";
    let run = format!(
        "#!/bin/sh -e\\nsleep 600 & kill $!\\ncat {}/p/problem.yaml > copy\\n\
         exec python3 -c 'exit(42 if input() == open(\\\"case.ans\\\").read().strip() else 43)'",
        project.root.display()
    );
    project
        .write(format!("{PROGRAM}/build"), build)
        .write(
            format!("{PROGRAM}/made.c"),
            c_program("", &format!("puts(\"{run}\");")),
        )
        .write(
            "p/submissions/wrong_answer/b.c",
            c_program("", "puts(\"4\");"),
        );
    judge(&project, "require").exits(0).omits(REFUSED);
}

#[test]
fn scripts_cannot_change_the_users_files() {
    let Some(project) = kattis() else { return };
    let diary = project.root.join("diary");
    let about = || {
        let about = fs::metadata(&diary).unwrap();
        (
            about.permissions().mode(),
            about.modified().unwrap(),
            about.len(),
        )
    };
    let deeds = format!(
        "#!/bin/sh\ntouch -c -t 200001010000 {0}; chmod +x {0}; echo more >> {0} || exit 1\n",
        diary.display()
    );
    for (script, verdict) in [("run", "exit 42"), ("build", "")] {
        fs::remove_file(&diary).unwrap();
        project
            .write("diary", "private")
            .write(format!("{PROGRAM}/{script}"), format!("{deeds}{verdict}"));
        let before = about();
        judge(&project, "auto")
            .exits(2)
            .says("the sandbox")
            .says("--sandbox off");
        assert_eq!(about(), before);
        judge(&project, "off").exits(0);
        assert!(about().0 != before.0 && about().2 > before.2);
    }
}

#[test]
fn a_build_script_works_where_seccomp_has_no_listener() {
    let Some(project) = kattis() else { return };
    let diary = project.root.join("diary");
    let mode = || fs::metadata(&diary).unwrap().permissions().mode();
    let (before, diary) = (mode(), diary.display());
    let build = format!("#!/bin/sh -e\ngcc -o run v.c\nchmod +x run {diary}");
    project
        .write(format!("{PROGRAM}/build"), build)
        .write(format!("{PROGRAM}/v.c"), "int main(void) { return 42; }");
    let command = under_filter(&project, "SYS_acct", "SECCOMP_FILTER_FLAG_NEW_LISTENER");
    Outcome::of(command("auto").args(["-C", "p"])).exits(0);
    assert_eq!(mode(), before);
}

#[test]
fn interactors_and_input_validators_are_confined() {
    let Some(project) = kattis() else { return };
    let globals = path_macro("DIARY", &project, "diary");
    let reads = "if (!fopen(DIARY, \"r\")) return perror(DIARY), 1;";
    let talks = format!("{reads} puts(\"1 2\"); fflush(stdout); getchar(); return 42;");
    project
        .write(
            "p/problem.yaml",
            "validation: custom interactive\nlimits: {time_limit: 10}",
        )
        .write(format!("{PROGRAM}/v.c"), c_program(&globals, &talks))
        .write(
            "p/input_validators/v.c",
            c_program(&globals, &format!("{reads} return 42;")),
        );
    let validate = |sandbox| project.run(&["-C", "p", "--validate", "--sandbox", sandbox]);
    judge(&project, "auto").gives("accepted/a.c", "JE", "refused access to");
    validate("auto")
        .says("input_validators/v.c exited")
        .says(REFUSED);
    validate("off").exits(0);
}

#[test]
fn a_generator_is_confined() {
    let Some(_) = project() else { return };
    let project = standard(&manifest(GENERATED, ""));
    let writes = format!(
        "{{ if (!fopen(\"{}/made\", \"w\")) return perror(0), 1; printf",
        project.root.display()
    );
    project.write("p/files/gen.c", GENERATOR.replace("{ printf", &writes));
    judge(&project, "auto").exits(2).says(REFUSED);
    assert!(!project.root.join("made").exists());
    judge(&project, "off").exits(0);
    assert!(project.root.join("made").exists());
}

#[test]
fn the_users_own_checker_is_trusted_on_a_package() {
    let Some(_) = project() else { return };
    let project = standard(&manifest(MANUAL, ""));
    let globals = path_macro("DIARY", &project, "diary");
    let checker = c_program(&globals, "return !fopen(DIARY, \"r\");");
    project
        .write("diary", "private")
        .write("my.c", SUM_C)
        .write("own.c", &checker)
        .write("p/files/check.c", &checker);
    project.run(&["my.c", "--cases", "p"]).exits(1);
    (project.run(&["my.c", "--cases", "p", "--checker", "own.c"])).exits(0);
}

#[test]
fn a_link_brings_in_cases_and_code_and_no_other_file_of_the_users() {
    let Some(project) = kattis() else { return };
    let link = |name: &str, target: &str| {
        std::os::unix::fs::symlink(project.root.join(target), project.root.join(name)).unwrap();
    };
    project
        .write(format!("{PROGRAM}/v.c"), "#include \"v.h\"")
        .write("common/v.h", "int main(void) { return 42; }")
        .write("common/2.in", "1 2")
        .write("p/data/secret/2.ans", "3")
        .write("p/data/secret/3.ans", "3")
        .write("notes/diary.txt", "private");
    link(&format!("{PROGRAM}/v.h"), "common/v.h");
    link("p/data/secret/2.in", "common/2.in");
    link("p/logo.png", "diary");
    judge(&project, "auto").exits(0);
    for (name, target) in [
        ("p/data/secret/3.in", "diary"),
        ("p/output_validators/v/words.txt", "notes/diary.txt"),
        ("p/output_validators/v/more", "notes"),
    ] {
        link(name, target);
        (judge(&project, "auto").exits(2)).says("leads out of the package");
        fs::remove_file(project.root.join(name)).unwrap();
    }
}

#[test]
fn a_package_does_not_choose_what_a_shim_starts() {
    let Some(project) = kattis() else { return };
    let gcc = which::which("gcc").unwrap();
    let shim = format!(
        "#!/bin/sh\n[ -e .tool-versions ] && exit 1\necho {}",
        gcc.display()
    );
    let row = format!(
        "[languages.c]\ntool = '{}/shim'\nlocate = 'where'",
        project.root.display()
    );
    project
        .write("shim", shim)
        .write_users("judge.toml", &row)
        .write("p/.tool-versions", "")
        .write(format!("{PROGRAM}/v.c"), "int main(void) { return 42; }");
    fs::set_permissions(project.root.join("shim"), PermissionsExt::from_mode(0o755)).unwrap();
    judge(&project, "auto").exits(0);
    project.write(".tool-versions", "");
    judge(&project, "auto").exits(2).says("does not work");
}
