//! `--debug`: the program that a person builds on their own machine.

use crate::support::{Project, lacks};

const C: &str = r#"#include <stdio.h>
int main(void) {
#if defined LOCAL && !defined ONLINE_JUDGE
  puts("local");
#elif defined MINE
  puts("mine");
#else
  puts("judge");
#endif
}
"#;
const RUST: &str = r#"fn main() {
    let is_local = cfg!(local) && !cfg!(online_judge) && cfg!(debug_assertions);
    println!("{}", if is_local { "local" } else { "judge" });
}"#;
const JAVA: &str = r#"class A { public static void main(String[] args) {
    boolean asserts = false;
    assert asserts = true;
    boolean isLocal = Boolean.getBoolean("LOCAL") && System.getProperty("ONLINE_JUDGE") == null;
    System.out.println(asserts && isLocal ? "local" : "judge");
} }"#;

#[test]
fn it_defines_local_in_place_of_online_judge() {
    let project = Project::empty();
    project.case("t/1", "", "local\n");
    for (file, source) in [("a.c", C), ("b.rs", RUST), ("A.java", JAVA)] {
        if file == "A.java" && lacks("javac") {
            continue;
        }
        let file = format!("solutions/t/{file}");
        project.write(&file, source);
        project.run(&[&file, "--debug", "--cached"]).exits(0);
        project.run(&[&file, "--cached"]).exits(1);
    }
}

#[test]
fn it_has_the_sanitizers_even_where_the_judge_links_statically() {
    let project = Project::sum();
    project.write("judge.toml", "[languages.c]\nflags = ['-O2', '-static']\n");
    let source = "int puts(const char *); int a[2], n = 2; int main() { puts(\"3\"); a[n] = 1; }";
    project.write("solutions/sum/a.c", source);
    (project.run(&["--debug"]).exits(1)).says("index 2 out of bounds");
}

#[test]
fn it_warns_even_of_a_solution_that_passes() {
    let project = Project::sum();
    let source = "int puts(const char *);\nint main(void) { int idle; puts(\"3\"); }";
    project.write("solutions/sum/a.c", source);
    let warning = "\nsolutions/sum/a.c:2:22: warning: unused variable";
    project.run(&["--debug"]).exits(0).says(warning);
    project.run(&["-v"]).exits(0).omits(warning);
}

#[test]
fn a_person_can_set_its_flags() {
    let project = Project::empty();
    project
        .case("t/1", "", "mine\n")
        .write("solutions/t/a.c", C);
    project.write_users("judge.toml", "[languages.c]\ndebug_flags = ['-DMINE']\n");
    project.run(&["--debug"]).exits(0);
    project.run(&[]).exits(1);
}
