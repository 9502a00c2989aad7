//! Rewrites what compilers say so that each location is a plain `file:line:column:`.

use crate::base::text::LocatedLine;

/// `shown` turns a file, as the compiler names it, into the user's own path for it.
pub fn plain(words: &str, shown: impl Fn(&str) -> String) -> String {
    let lines = Vec::from_iter(words.lines().filter(|line| !is_include_chain(line)));
    let (mut plain, mut moved) = (Vec::new(), None);
    for (place, &line) in lines.iter().enumerate() {
        if moved == Some(place) {
            continue;
        }
        let after = &lines[place + 1..];
        let arrow = after.first().and_then(|next| arrow_of_rustc(next));
        let located = match arrow.filter(|_| line.starts_with(char::is_alphabetic)) {
            Some(arrow) => {
                moved = Some(place + 1);
                Some(LocatedLine {
                    words: line,
                    ..arrow
                })
            }
            None => LocatedLine::parse(line).or_else(|| arrow_of_rustc(line)),
        };
        let Some(mut located) = located else {
            plain.push(line.to_owned());
            continue;
        };
        // Java and Node show the column only by a caret under the source, and Node's error follows that.
        located.column = located.column.or_else(|| caret(after.get(1)?));
        if located.words.is_empty()
            && let Some(offset) = after.iter().take(4).position(|line| is_nodes_error(line))
        {
            (located.words, moved) = (after[offset], Some(place + 1 + offset));
        }
        let file = &shown(located.file);
        plain.push(LocatedLine { file, ..located }.to_string());
    }
    plain.join("\n")
}

/// These lines name no fault, and editors would stop at each of them.
fn is_include_chain(line: &str) -> bool {
    let file = (line.strip_prefix("In file included from "))
        .or_else(|| line.strip_prefix("                 from "));
    file.is_some_and(|file| file.ends_with([',', ':']))
}

fn arrow_of_rustc(line: &str) -> Option<LocatedLine<'_>> {
    let line = line.trim_start();
    LocatedLine::parse(line.strip_prefix("--> ").or(line.strip_prefix("::: "))?)
}

fn caret(line: &str) -> Option<u64> {
    let mark = line.trim_start();
    mark.starts_with('^')
        .then(|| (line.len() - mark.len() + 1) as u64)
}

fn is_nodes_error(line: &str) -> bool {
    line.starts_with("SyntaxError: ")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_location_joins_its_message() {
        let plain = |words| super::plain(words, |file| format!("src/{file}"));
        assert_eq!(
            plain("error[E1]: no `x`\n --> a.rs:3:5\n  |\n3 | x"),
            "src/a.rs:3:5: error[E1]: no `x`\n  |\n3 | x"
        );
        assert_eq!(
            plain("A.java:2: error: no\n  int x\n      ^"),
            "src/A.java:2:7: error: no\n  int x\n      ^"
        );
        assert_eq!(
            plain("a.js:1\nlet = ;\n      ^\n\nSyntaxError: no"),
            "src/a.js:1:7: SyntaxError: no\nlet = ;\n      ^\n"
        );
        assert_eq!(
            plain("In file included from a.c:1:\nb.h:2:3: error: no"),
            "src/b.h:2:3: error: no"
        );
    }
}
