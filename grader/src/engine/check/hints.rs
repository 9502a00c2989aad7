//! Likely causes of a mismatch. A cause is proved by comparing the whole output again while
//! forgiving that cause.

use std::io::{self, BufReader, Read};

use super::excerpt::Excerpt;
use super::modes::first_difference;
use super::stream::Stream;
use crate::base::streams::{Content, Newlines};
use crate::model::plan::{Authority, Comparison, TokenRules};

/// The error that most problems with real numbers allow.
const USUAL_TOLERANCE: f64 = 1e-6;

/// All that is wrong with an output that is nearly right.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    SlashN,
    /// The mode with this name would forgive the difference.
    Whitespace(&'static str),
    WhitespaceForKattis,
    LetterCase {
        with_whitespace: bool,
    },
    Rounding,
}

impl Cause {
    /// The advice is a flag or a key, by who stated the comparison that is in force.
    pub fn words(self, stated_by: Authority) -> String {
        let (what, key, value) = match self {
            Self::SlashN => return r#"the output has "/n" where "\n" was meant"#.to_owned(),
            Self::WhitespaceForKattis => {
                return "the output differs only in whitespace, which counts under `space_change_sensitive`".to_owned();
            }
            Self::Whitespace(mode) => ("whitespace", "compare", Some(mode.to_owned())),
            Self::LetterCase {
                with_whitespace: false,
            } => ("letter case", "ignore_case", None),
            Self::LetterCase { .. } => ("whitespace and letter case", "ignore_case", None),
            Self::Rounding => (
                "the digits of numbers",
                "tolerance",
                Some(format!("{USUAL_TOLERANCE:e}")),
            ),
        };
        let flag = key.replace('_', "-");
        let is_in_project = matches!(
            stated_by,
            Authority::TaskTable | Authority::ProjectSettings | Authority::ProjectDefault
        );
        let remedy = match value {
            // A package's rules are the real judge's, so forgiving the output would mislead.
            _ if stated_by == Authority::Package => {
                return format!("the output differs only in {what}");
            }
            None if is_in_project => format!("{key} = true"),
            Some(value) if is_in_project && self == Self::Rounding => format!("{key} = {value}"),
            Some(value) if is_in_project => format!("{key} = \"{value}\""),
            None => format!("--{flag}"),
            Some(value) => format!("--{flag} {value}"),
        };
        format!("the output differs only in {what}, which `{remedy}` would forgive")
    }
}

/// Whether the streams agree from here on, whitespace and letter case aside. This spares a plainly
/// wrong output the passes from the start that [`find`] would make.
pub fn rest_is_close(
    output: &mut Stream,
    answer: &mut Stream,
    comparison: Comparison,
) -> io::Result<bool> {
    Ok(first_difference(output, answer, loosest(comparison))?.is_none())
}

pub fn find(
    output: Content,
    answer: Content,
    comparison: Comparison,
    got: &Excerpt,
    rest_is_close: bool,
) -> io::Result<Option<Cause>> {
    let output = || output.open();
    let answer = |comparison| answer.text_if(comparison != Comparison::Exact).open();

    if memchr::memmem::find(&got.text, b"/n").is_some() {
        let mended = Box::new(Newlines {
            text: BufReader::new(output()?),
            spelling: *b"/n",
        });
        if same(mended, answer(comparison)?, comparison)? {
            return Ok(Some(Cause::SlashN));
        }
    }
    if !rest_is_close {
        let mode = tolerant(comparison).filter(|_| got.text.contains(&b'.'));
        let Some(mode) = mode else { return Ok(None) };
        return Ok(same(output()?, answer(mode)?, mode)?.then_some(Cause::Rounding));
    }
    for (mode, cause) in whitespace_modes(comparison) {
        if same(output()?, answer(mode)?, mode)? {
            return Ok(Some(cause));
        }
    }
    let lowercase = |reader| Box::new(Lowercase(reader));
    for (mode, with_whitespace) in [(comparison, false), (loosest(comparison), true)] {
        if same(lowercase(output()?), lowercase(answer(mode)?), mode)? {
            return Ok(Some(Cause::LetterCase { with_whitespace }));
        }
    }
    Ok(None)
}

fn same(
    output: Box<dyn Read + '_>,
    answer: Box<dyn Read + '_>,
    comparison: Comparison,
) -> io::Result<bool> {
    let (mut output, mut answer) = (Stream::new(output), Stream::new(answer));
    Ok(first_difference(&mut output, &mut answer, comparison)?.is_none())
}

/// The modes that forgive more whitespace than `comparison` does, strictest first.
fn whitespace_modes(comparison: Comparison) -> Vec<(Comparison, Cause)> {
    let named = [
        (Comparison::Usaco, "usaco"),
        (Comparison::Lines, "lines"),
        (Comparison::Tokens(TokenRules::default()), "tokens"),
    ];
    let looser = match comparison {
        Comparison::Exact => &named[..],
        Comparison::Usaco => &named[1..],
        Comparison::Lines => &named[2..],
        Comparison::Tokens(mut rules) if rules.exact_whitespace => {
            rules.exact_whitespace = false;
            return vec![(Comparison::Tokens(rules), Cause::WhitespaceForKattis)];
        }
        Comparison::Tokens(_) => &[],
    };
    looser
        .iter()
        .map(|&(mode, name)| (mode, Cause::Whitespace(name)))
        .collect()
}

/// The comparison with the usual tolerance, unless someone has chosen one already.
fn tolerant(comparison: Comparison) -> Option<Comparison> {
    let rules = token_rules(comparison);
    let has_none = rules
        .absolute_tolerance
        .or(rules.relative_tolerance)
        .is_none();
    has_none.then_some(Comparison::Tokens(TokenRules {
        absolute_tolerance: Some(USUAL_TOLERANCE),
        relative_tolerance: Some(USUAL_TOLERANCE),
        forgives_rounding: true,
        ..rules
    }))
}

fn token_rules(comparison: Comparison) -> TokenRules {
    match comparison {
        Comparison::Tokens(rules) => rules,
        _ => TokenRules::default(),
    }
}

fn loosest(comparison: Comparison) -> Comparison {
    Comparison::Tokens(TokenRules {
        ignore_case: true,
        exact_whitespace: false,
        ..token_rules(comparison)
    })
}

struct Lowercase<R>(R);

impl<R: Read> Read for Lowercase<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        buffer[..count].make_ascii_lowercase();
        Ok(count)
    }
}
