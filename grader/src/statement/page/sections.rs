//! Splits a page at its headings, and takes out the samples.

use super::{Line, Page};
use crate::statement::pattern::{MARKS, pattern, table};
use crate::statement::{Sample, plain};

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
    /// Notes, explanations and scoring.
    pub notes: Vec<Line>,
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
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        for (heading, lines) in parts {
            match heading {
                Heading::Legend => sections.legend.extend(lines),
                Heading::Input => sections.input.extend(lines),
                Heading::Output => sections.output.extend(lines),
                Heading::Constraints => sections.constraints.extend(lines),
                Heading::Interaction => sections.interaction.extend(lines),
                Heading::Note => sections.notes.extend(lines),
                Heading::SampleInput => inputs.push(lines),
                Heading::SampleOutput => outputs.push(lines),
                Heading::Examples => {}
            }
        }
        let (are_paired, wording) = (inputs.len() == outputs.len(), plain(&sections.output));
        let samples = inputs.iter().enumerate().filter_map(|(index, input)| {
            let output = outputs.get(index).filter(|_| are_paired);
            sample(input, output.map(Vec::as_slice), &wording)
        });
        sections.samples = samples.collect();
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
            r"sample interaction.*|sample input .*output.*)$",
        ) => Heading::Note,
    };
    let found = headings.find(|(pattern, _)| pattern.is_match(text))?.1;
    (!next.is_some_and(names_stream)).then_some(found)
}

/// `wording` is the text of the Output section. A sample with no input is not given.
fn sample(input: &[Line], output: Option<&[Line]>, wording: &str) -> Option<Sample> {
    let (mut input, mut output) = (first_block(input), output);
    // A table has both headings in one row, and the input and the output in the next.
    if input.is_empty() {
        let mut blocks = output?
            .split(|line| !line.is_verbatim)
            .filter(|block| !block.is_empty());
        (input, output) = (first_block(blocks.next()?), Some(blocks.next()?));
    }
    (!input.is_empty()).then(|| Sample {
        input: joined(&input),
        output: output.and_then(|lines| whole_output(lines, wording)),
    })
}

fn first_block(lines: &[Line]) -> Vec<&str> {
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
fn whole_output(lines: &[Line], wording: &str) -> Option<String> {
    let texts = first_block(lines);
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
    let caption = pattern!(r"^\W?explanation|^\[?problem credits");
    let prose = pattern!(
        r"(?-i)^[A-Z][a-z]*,? (?:.* )?(?:the|an?|is|are|of|in|to|and|for|we|you|can|this|ha[sv]e?)\b",
        r"(?-i)^(?:The|There|This|We|You|If|In|For|When|Since|Note|Here|Let|As|It|Only|Initially|After|Among)\b,? ",
    );
    // An output may be in words too, but then it has no full stop, or the Output section quotes it.
    let is_quoted = |text: &str| {
        let opening = pattern!(r"^(?:<w> ){2}<w>").find(text);
        opening.is_some_and(|opening| wording.contains(opening.as_str()))
    };
    let has_stop = rest
        .iter()
        .any(|text| pattern!(r"[.:](?: |$)").is_match(text));
    let is_ended = (rest.iter().find(|text| !text.is_empty())).is_none_or(|next| {
        caption.is_match(next) || (prose.is_match(next) && has_stop && !is_quoted(next))
    });
    // A word on a line of its own may be a caption, unless the output starts with such a word too.
    let is_word = |text: &&str| pattern!(r"(?-i)^[A-Z][a-z]+").is_match(text);
    let has_caption = shown.iter().any(is_word) && !shown.first().is_some_and(is_word);
    let is_missing = shown
        .first()
        .is_some_and(|first| caption.is_match(first) || prose.is_match(first));
    // KaTeX gives a formula twice, first with one symbol on each line.
    let is_formula = |last: usize| {
        (last.saturating_sub(LONGEST_FORMULA)..last - 1)
            .any(|first| shown[last].len() > 2 && shown[last] == shown[first..last].concat())
    };
    let has_formula = (2..shown.len()).any(is_formula);
    (is_ended && !has_formula && !has_caption && !is_missing).then(|| joined(shown))
}

fn joined(lines: &[&str]) -> String {
    format!("{}\n", lines.join("\n").trim_end())
}
