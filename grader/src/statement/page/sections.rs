//! Splits a page at its headings, and takes out the samples.

use super::{Line, Page};
use crate::statement::Sample;
use crate::statement::pattern::{MARKS, pattern, table};

#[derive(Clone, Copy, PartialEq)]
enum Heading {
    Legend,
    Input,
    Output,
    Constraints,
    Interaction,
    Examples,
    SampleInput,
    SampleOutput,
    Note,
}

const LONGEST_HEADING: usize = 90;
const LONGEST_FORMULA: usize = 30;

#[derive(Default)]
pub struct Sections {
    /// All before the first heading, and the story.
    pub legend: Vec<Line>,
    pub input: Vec<Line>,
    pub output: Vec<Line>,
    pub constraints: Vec<Line>,
    pub interaction: Vec<Line>,
    pub samples: Vec<Sample>,
}

impl Sections {
    pub fn split(page: &Page) -> Self {
        let mut parts = vec![(Heading::Legend, Vec::new())];
        let mut sections = Self::default();
        let (mut is_past_story, mut has_output, mut is_in_examples) = (false, false, false);
        for (index, line) in page.lines.iter().enumerate() {
            let mut heading = heading(line, page.lines.get(index + 1));
            let is_sample = is_in_examples || has_output;
            heading = match heading {
                Some(Heading::Input) if is_sample => Some(Heading::SampleInput),
                Some(Heading::Output) if is_sample => Some(Heading::SampleOutput),
                // A story may have an example of its own, before the Input section.
                Some(Heading::Examples | Heading::Note) if !is_past_story => None,
                other => other,
            };
            match (heading, parts.last_mut()) {
                (Some(heading), _) => {
                    has_output |= heading == Heading::Output;
                    is_in_examples |= heading == Heading::Examples;
                    is_past_story |= heading != Heading::Legend;
                    parts.push((heading, Vec::new()));
                }
                (None, Some((_, lines))) => lines.push(line.clone()),
                (None, None) => {}
            }
        }
        let mut outputs = Vec::new();
        for (heading, lines) in parts {
            match heading {
                Heading::Legend => sections.legend.extend(lines),
                Heading::Input => sections.input.extend(lines),
                Heading::Output => sections.output.extend(lines),
                Heading::Constraints => sections.constraints.extend(lines),
                Heading::Interaction => sections.interaction.extend(lines),
                Heading::SampleInput => sections.samples.push(Sample {
                    input: joined(&sample(&lines)),
                    output: None,
                }),
                Heading::SampleOutput => outputs.push(output(&lines)),
                Heading::Examples | Heading::Note => {}
            }
        }
        if outputs.len() == sections.samples.len() {
            sections
                .samples
                .iter_mut()
                .zip(outputs)
                .for_each(|(sample, output)| sample.output = output);
        }
        sections
    }
}

fn heading(line: &Line, next: Option<&Line>) -> Option<Heading> {
    if line.is_verbatim || line.text.len() > LONGEST_HEADING {
        return None;
    }
    let text = line.text.replace(MARKS, "");
    let text = text
        .trim()
        .trim_end_matches("Copy")
        .trim_end()
        .trim_end_matches(':');
    // Over a Codeforces problem, `input` and `output` only say where the data is.
    let names_stream = |next: &Line| {
        pattern!(r"^\s*(?:standard \w+put|std(?:in|out)|\w+\.(?:txt|in|out))\s*$")
            .is_match(&next.text)
    };
    let mut headings = table! { Heading:
        r"^(?:problem )?(?:statement|description)$" => Heading::Legend,
        r"^inputs?(?: format| specification| data)?(?::? \(.*\))?$" => Heading::Input,
        r"^outputs?(?: format| specification| data)?(?::? \(.*\))?$" => Heading::Output,
        r"^(?:constraints?|limits)$" => Heading::Constraints,
        r"^(?:interaction(?: protocol)?|input and output|input/output)$" => Heading::Interaction,
        r"^(?:examples?|samples?|sample tests?(?:\(s\))?)(?: \d+)?$" => Heading::Examples,
        r"^(?:sample|example) input ?#?\d*(?: \(.*\))?$" => Heading::SampleInput,
        r"^(?:sample|example) output ?#?\d*(?: \(.*\))?$" => Heading::SampleOutput,
        concat!(
            r"^(?:notes?|explanation.*|hints?|output details|scoring|subtasks?|partial scores?|problem credits.*|",
            r"sample interaction.*|sample input and output.*)$",
        ) => Heading::Note,
    };
    let found = headings.find(|(pattern, _)| pattern.is_match(text))?.1;
    (!next.is_some_and(names_stream)).then_some(found)
}

fn sample(lines: &[Line]) -> Vec<&str> {
    let has_markup = lines.iter().any(|line| line.is_verbatim);
    let lines = lines
        .iter()
        .skip_while(|line| has_markup && !line.is_verbatim);
    let texts = lines
        .take_while(|line| line.is_verbatim == has_markup)
        .map(|line| line.text.trim_end());
    texts
        .skip_while(|text| text.is_empty() || (!has_markup && *text == "Copy"))
        .collect()
}

/// In copied text the explanation runs on from the output. An output whose end is unsure is not given.
fn output(lines: &[Line]) -> Option<String> {
    let texts = sample(lines);
    if lines.iter().any(|line| line.is_verbatim) {
        return Some(joined(&texts));
    }
    let may_be_prose = pattern!(
        r"[^\x00-\x7f]|(?-i)[A-Za-z][a-z]+,? [A-Za-z][a-z]*\b",
        r"Explanation|\w[.:,]$|^[A-Z][a-z]+ \w+ \w"
    );
    let end = (1..texts.len()).find(|&at| texts[at].is_empty() || may_be_prose.is_match(texts[at]));
    let (shown, rest) = texts.split_at(end.unwrap_or(texts.len()));
    // After an empty line, or a line of words, the output may well go on.
    let explanation = pattern!(
        r"^\W?explanation|^\[?problem credits",
        r"(?-i)^[A-Z][a-z]*,? (?:.* )?(?:the|an?|is|are|of|in|to|and|for|we|you|can|this|ha[sv]e?)\b",
        r"(?-i)^(?:The|There|This|We|You|If|In|For|When|Since|Note|Here|Let|As|It|Only|Initially|After|Among)\b,? ",
    );
    let is_ended =
        (rest.iter().find(|text| !text.is_empty())).is_none_or(|next| explanation.is_match(next));
    // A word on a line of its own may be a caption, unless the output starts with such a word too.
    let is_word = |text: &&str| pattern!(r"(?-i)^[A-Z][a-z]+").is_match(text);
    let has_caption = shown.iter().any(is_word) && !shown.first().is_some_and(is_word);
    let is_missing = shown
        .first()
        .is_some_and(|first| explanation.is_match(first));
    // KaTeX gives a formula twice, first with one symbol on each line.
    let is_formula = |last: usize| {
        (last.saturating_sub(LONGEST_FORMULA)..last - 1)
            .any(|first| shown[last].len() > 2 && shown[last] == shown[first..last].concat())
    };
    let has_formula = (2..shown.len()).any(is_formula);
    (is_ended && !has_formula && !has_caption && !is_missing).then(|| joined(shown))
}

fn joined(lines: &[&str]) -> String {
    format!("{}\n", lines.join("\n").trim_end().replace('\u{a0}', " "))
}
