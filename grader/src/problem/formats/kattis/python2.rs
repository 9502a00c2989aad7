//! Tells Python 2 from Python 3, in packages from the time when both were called `.py`.

use crate::build::scan::python::tokens::Token::{self, *};
use crate::build::scan::python::tokens::lines;

/// These exist only in Python 2, unless the program defines them.
const OLD_FUNCTIONS: [&str; 4] = ["raw_input", "xrange", "unichr", "execfile"];
const OLD_ATTRIBUTES: [&str; 5] = ["iteritems", "iterkeys", "itervalues", "has_key", "maxint"];
const OLD_IMPORTS: [&str; 6] = [
    "cStringIO",
    "cPickle",
    "izip",
    "imap",
    "ifilter",
    "izip_longest",
];
/// A program with one of these finds out for itself which version runs it.
const GUARDS: [&str; 5] = ["version_info", "version", "NameError", "ImportError", "six"];
/// These may follow a name in an expression.
const OPERATOR_WORDS: [&str; 7] = ["if", "else", "in", "is", "and", "or", "for"];

/// Whether the `#!` line names a version, and if so, whether that is 2.
pub fn by_shebang(code: &str) -> Option<bool> {
    let line = code.lines().next().filter(|line| line.starts_with("#!"))?;
    let names = |version: u8| ["python", "pypy"].map(|name| format!("{name}{version}"));
    let found =
        ([2, 3].into_iter()).find(|&version| names(version).iter().any(|name| line.contains(name)));
    found.map(|version| version == 2)
}

/// Whether the code has something that cannot work in Python 3.
pub fn by_code(code: &str) -> bool {
    let ended = lines(code)
        .into_iter()
        .flat_map(|line| line.tokens.into_iter().chain([End]));
    let tokens = Vec::from_iter([End].into_iter().chain(ended));
    let statements = || tokens.split(|token| matches!(token, End | Sign(':', 0)));
    let is_guarded = GUARDS.iter().any(|name| tokens.contains(&Word(name)));
    statements().any(has_old_syntax) || !is_guarded && has_old_names(&tokens)
}

fn has_old_syntax(statement: &[Token]) -> bool {
    let has_old_start = match statement {
        [Word("print" | "exec"), Word(next), ..] => !OPERATOR_WORDS.contains(next),
        [Word("print" | "exec"), Number(_) | Text(_), ..] => true,
        [Word("print"), Sign('>' | '-' | '[' | '{', _), ..] => true,
        [Word("except" | "raise"), rest @ ..] => rest.contains(&Sign(',', 0)),
        _ => false,
    };
    let is_old = |token: &Token| match token {
        Number(digits) => {
            let is_octal = digits.starts_with('0')
                && digits.bytes().all(|digit| digit.is_ascii_digit())
                && digits.bytes().any(|digit| digit != b'0');
            is_octal || digits.ends_with(['L', 'l'])
        }
        token => matches!(token, Sign('`', _)),
    };
    let is_old_pair =
        |pair: &[Token]| matches!(pair, [Sign('<', _), Sign('>', _)] | [Word("ur"), Text(_)]);
    has_old_start || statement.iter().any(is_old) || statement.windows(2).any(is_old_pair)
}

fn has_old_names(tokens: &[Token]) -> bool {
    // A name that is only ever used in one way is not one that the program defines.
    let is_only = |name: &str, is_use: fn(&[Token]) -> bool| {
        let mut places = (tokens.windows(3))
            .filter(|around| around[1] == Word(name))
            .peekable();
        places.peek().is_some() && places.all(is_use)
    };
    let is_call = |around: &[Token]| match around {
        [Word("def") | Sign('.', _), ..] => false,
        [_, _, Sign('(', _)] | [Sign('=', 0), _, End] => true,
        _ => false,
    };
    let is_read =
        |around: &[Token]| matches!(around, [Sign('.', _), _, next] if *next != Sign('=', 0));
    let imports_old = |line: &[Token]| {
        matches!(line, [Word("import" | "from"), Word("Queue"), ..])
            || matches!(line, [Word("import" | "from"), ..])
                && !line.contains(&Word("as"))
                && OLD_IMPORTS.iter().any(|name| line.contains(&Word(name)))
    };
    OLD_FUNCTIONS.iter().any(|name| is_only(name, is_call))
        || OLD_ATTRIBUTES.iter().any(|name| is_only(name, is_read))
        || tokens.split(|token| *token == End).any(imports_old)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_cannot_work_in_python_3_counts() {
        for old in [
            "print\"3\"",
            "print\t3",
            "if a: print -1",
            "x = 1; print x",
            "print >>sys.stderr, 1",
            "try: pass\nexcept E, e: pass",
            "x = 10L + 1",
            "mode = 0777",
            "x = `1`",
            "print(a <> b)",
            "print(raw_input())",
            "input = raw_input",
            "for k in d.iteritems(): pass",
            "from itertools import izip",
            "import Queue",
        ] {
            assert!(by_code(old), "{old}");
        }
        for new in [
            "print (3)\nprint = 3",
            "'''\nprint the `sum`\n''' # print it\nx = 'a\\'; print 1'",
            "f(a,\nprint if b else c)\ng = lambda: print if b else c",
            "try: pass\nexcept (A, B): raise C(1, 2)",
            "x = 00 + 1.05 + .05 + 1e-09 + 0x07",
            "xrange = range\nprint(xrange(3))",
            "def raw_input(): pass\nraw_input()",
            "try: input = raw_input\nexcept NameError: pass",
            "self.maxint = 3\nprint(self.maxint)",
            "from queue import Queue",
            "print('é', end=f'{x}')",
        ] {
            assert!(!by_code(new), "{new}");
        }
    }
}
