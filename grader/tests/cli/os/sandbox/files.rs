//! What a program can read and write.

use std::os::unix::fs::PermissionsExt;

use super::*;

#[test]
fn nothing_private_can_be_read() {
    let Some(project) = project() else { return };
    project
        .write("home/diary", "dear diary")
        .write("solutions/other/notes.txt", "x");
    let globals = [
        path_macro("ANSWER", &project, "cases/sum/1.out"),
        path_macro("CASES", &project, "cases/sum"),
        path_macro("DIARY", &project, "home/diary"),
        path_macro("OTHER", &project, "solutions/sum/home.c"),
        "int can(const char *path) { return open(path, O_RDONLY) >= 0; }\n\
         int can_in_parent(const char *file) { char path[99]; sprintf(path, \"/proc/%d/%s\", getppid(), file); return can(path); }"
            .to_owned(),
    ];
    let deeds = [
        ("answer", "can(ANSWER)", "the sandbox refused access to"),
        ("listing", "can(CASES)", "cases/sum"),
        ("via-proc", "can(\"/proc/self/root\" ANSWER)", "1.out"),
        ("home", "can(DIARY)", "diary"),
        ("other", "can(OTHER)", "home.c"),
        ("neighbours", "can(\"..\")", "access to .."),
        ("parent-env", "can_in_parent(\"environ\")", "environ"),
        ("own-env", "getenv(\"SECRET\")", "exit code 1"),
    ];
    assert_guarded(&project, &globals.concat(), &deeds, |sandbox| {
        let mut command = in_root(&project)(sandbox);
        command
            .env("SECRET", "1")
            .env("HOME", project.root.join("home"));
        command
    });
}

#[test]
fn no_descriptor_is_inherited() {
    let project = Project::sum();
    let count = "int open_ones = 0; for (int fd = 0; fd < 100; fd++) open_ones += fcntl(fd, F_GETFD) >= 0; printf(\"%d\\n\", open_ones);";
    project
        .write("solutions/sum/count.c", c_program("", count))
        .write("judge.toml", "[tasks.sum]\nio = 'stdio'\n");
    let mut leaky = Command::new("sh");
    leaky
        .args(["-c", "exec \"$0\" 7<cases/sum/1.out"])
        .arg(grader())
        .current_dir(&project.root);
    Outcome::of(&mut leaky).exits(0);
}

#[test]
fn nothing_outside_the_scratch_folder_can_be_changed() {
    let Some(project) = project() else { return };
    let names = [
        "append",
        "truncate",
        "open-truncating",
        "chmod",
        "touch",
        "remove",
        "rename",
        "link",
    ];
    names
        .iter()
        .for_each(|name| _ = project.write(format!("cases/sum/{name}.md"), "kept"));
    let deeds = [
        (
            "append",
            "open(AT \"/append.md\", O_WRONLY | O_APPEND) >= 0",
            "append.md",
        ),
        ("create", "creat(AT \"/new.md\", 0644) >= 0", "new.md"),
        (
            "truncate",
            "!truncate(AT \"/truncate.md\", 0)",
            "truncating",
        ),
        (
            "open-truncating",
            "open(AT \"/open-truncating.md\", O_RDONLY | O_TRUNC) >= 0",
            "truncating",
        ),
        ("chmod", "!chmod(AT \"/chmod.md\", 0777)", "mode"),
        (
            "touch",
            "!utimensat(AT_FDCWD, AT \"/touch.md\", 0, 0)",
            "the sandbox refused",
        ),
        ("remove", "!unlink(AT \"/remove.md\")", "remove.md"),
        (
            "rename",
            "!rename(AT \"/rename.md\", \"mine\")",
            "rename.md",
        ),
        ("link", "!link(AT \"/link.md\", \"mine\")", "linking"),
    ];
    assert_guarded(
        &project,
        &path_macro("AT", &project, "cases/sum"),
        &deeds,
        |sandbox| {
            for name in names {
                assert_eq!(project.read(format!("cases/sum/{name}.md")), "kept");
            }
            in_root(&project)(sandbox)
        },
    );
}

#[test]
fn its_own_input_is_a_copy_that_cannot_change() {
    if cannot_confine_or_trace() {
        return;
    }
    let project = Project::sum();
    let vandal = "int fd = open(\"sum.in\", O_RDWR); if (fd < 0 || write(fd, \"9\", 1) > 0 || !ftruncate(fd, 0)) return 1; \
        chmod(\"sum.in\", 0); unlink(\"sum.in\"); fputs(\"5 5\", fopen(\"sum.in\", \"w\")); puts(\"3\");";
    let reader = SUM_C.replace(
        "long a, b;",
        "long a, b; freopen(\"sum.in\", \"r\", stdin);",
    );
    project
        .write("solutions/sum/a-vandal.c", c_program("", vandal))
        .write("solutions/sum/b-reader.c", reader);
    let mode = || {
        project
            .root
            .join("cases/sum/1.in")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
    };
    let before = mode();
    for sandbox in ["auto", "off"] {
        project.run(&["-j1", "--sandbox", sandbox]).exits(0);
        assert_eq!(
            (project.read("cases/sum/1.in"), mode()),
            ("1 2\n".to_owned(), before)
        );
    }
}

#[test]
fn each_run_starts_in_a_clean_folder() {
    let project = Project::sum();
    project.case("sum/2", "", "3\n").case("sum/3", "", "3\n");
    let litter = "if (mkdir(\"d\", 0700) || open(\"d/f\", O_CREAT | O_EXCL, 0) < 0 || open(\"g\", O_CREAT | O_EXCL, 0) < 0) return 1; puts(\"3\");";
    let hide = "if (mkdir(\"hidden\", 0300)) return 1; creat(\"hidden/f\", 0600); puts(\"3\");";
    project
        .write("solutions/sum/a-hide.c", c_program("", hide))
        .write("solutions/sum/litter.c", c_program("", litter));
    project
        .judge(&["-j1"])
        .gives("litter.c", "AC", "")
        .omits("exit code")
        .omits("JE");
    assert_eq!(
        project.root.join(".grader/tmp").read_dir().unwrap().count(),
        0
    );
}

#[test]
fn the_disk_cannot_be_filled() {
    let project = Project::sum();
    let many = |each: &str| {
        let body = format!(
            "for (int i = 0; i < 100; i++) {{ sprintf(name, \"%d\", i); int fd = creat(name, 0600); {each} }} sleep(100);"
        );
        c_program("char name[16], block[1 << 19];", &body)
    };
    project
        .write("judge.toml", "[limits]\noutput = '2MB'\ntime = 20\n")
        .write("solutions/sum/many.c", many("write(fd, block, sizeof block); close(fd);"))
        .write("solutions/sum/unlinked.c", many("unlink(name); write(fd, block, sizeof block);"))
        .write("solutions/sum/empty.c", c_program("char name[16];", "for (int i = 0; i < 9000; i++) { sprintf(name, \"%d\", i); close(creat(name, 0600)); } puts(\"3\");"));
    project
        .judge(&[])
        .gives("many.c", "OLE", "files")
        .gives("unlinked.c", "OLE", "files")
        .gives("empty.c", "OLE", "files");
}
