//! Decides from a source's first lines whether a precompiled `bits/stdc++.h` means the same to it.
//!
//! GCC checks some of the conditions itself, but not a macro that is named after a keyword, as in
//! `#define private public`. So only what is known to be safe may stand above the include.

use crate::build::scan::c::{self, Directive};

pub const HEADER: &str = "bits/stdc++.h";
/// The standard library never mentions these.
const UNSEEN_MACROS: [&str; 5] = [
    "PROBLEM",
    "LOCAL",
    "DEBUG",
    "_USE_MATH_DEFINES",
    "_CRT_SECURE_NO_WARNINGS",
];
/// These change the library, and GCC notices when they differ from a header's own.
const SETTINGS: [&str; 4] = [
    "NDEBUG",
    "_GLIBCXX_DEBUG",
    "_GLIBCXX_DEBUG_PEDANTIC",
    "_GLIBCXX_ASSERTIONS",
];

#[derive(Debug, PartialEq)]
pub struct Prelude {
    /// Flags that make the settings which the source makes.
    pub settings: Vec<String>,
    /// Nothing but comments stands above the include.
    pub is_empty: bool,
}

pub fn read(source: &str) -> Option<Prelude> {
    let lines = c::lines(source.as_bytes()).filter(|line| !line.code.is_empty());
    let (mut settings, mut depth) = (Vec::new(), 0);
    for (index, line) in lines.enumerate() {
        let Directive { name, operand } = line.directive()?;
        match &*name {
            "include" if c::header_name(&operand) == Some(HEADER) => {
                let is_empty = index == 0;
                return Some(Prelude { settings, is_empty });
            }
            // After any other header, GCC takes no precompiled one.
            "include" if depth > 0 => {}
            "if" | "ifdef" | "ifndef" if !operand.contains(c::HAS_INCLUDE) => depth += 1,
            "else" => {}
            "endif" => depth -= 1,
            "define" => match operand.split_once([' ', '\t']).unwrap_or((&operand, "")) {
                (name, _) if UNSEEN_MACROS.contains(&name) => {}
                (name, value @ ("" | "1")) if SETTINGS.contains(&name) => {
                    settings.extend((depth == 0).then(|| format!("-D{name}={value}")));
                }
                _ => return None,
            },
            _ => return None,
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_safe_may_stand_above_the_include() {
        let read = |above: &str| read(&format!("{above}\n#include <bits/stdc++.h>\nint x;"));
        assert!(read("/* A\n */ // B").unwrap().is_empty);
        let prelude = read("#define _GLIBCXX_DEBUG\n#ifdef X\n#define NDEBUG\n#endif").unwrap();
        assert_eq!(prelude.settings, ["-D_GLIBCXX_DEBUG="]);
        assert!(!prelude.is_empty);
        for above in [
            "#define private public",
            "#pragma GCC optimize(\"O3\")",
            "#include <vector>",
            "#undef ONLINE_JUDGE",
            "int y;",
            "// \\",
            "/*",
        ] {
            assert_eq!(read(above), None, "{above}");
        }
    }
}
