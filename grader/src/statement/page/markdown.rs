//! Markdown, with formulas between dollars and any HTML that it holds.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::Line;
use super::html::Html;
use crate::statement::pattern::pattern;

pub fn read(text: &str) -> Vec<Line> {
    let mut html = Html::default();
    let mut is_quoted = false;
    for event in Parser::new_ext(text, Options::ENABLE_MATH) {
        let writer = &mut html.writer;
        match event {
            Event::Text(text) => html.text(&text),
            Event::Html(text) | Event::InlineHtml(text) => html.feed(&text),
            Event::InlineMath(tex) | Event::DisplayMath(tex) => writer.formula(&tex),
            Event::Code(code) => writer.text(&format!("‹{code}›")),
            Event::Start(Tag::CodeBlock(kind)) => {
                writer.end_line();
                // Some sites have no heading over a sample, and label its fence `input1`.
                if let CodeBlockKind::Fenced(label) = kind
                    && let Some(side) = pattern!("^(?:in|out)put").find(&label)
                {
                    writer.text(&format!("Sample {}", side.as_str()));
                }
                writer.set_verbatim(true);
            }
            Event::End(TagEnd::CodeBlock) => writer.set_verbatim(false),
            Event::Start(Tag::BlockQuote(_)) => is_quoted = true,
            Event::End(TagEnd::BlockQuote(_)) => is_quoted = false,
            Event::SoftBreak if !is_quoted && !writer.line.ends_with(['⟧', ':']) => {
                writer.text(" ")
            }
            Event::SoftBreak
            | Event::HardBreak
            | Event::Start(Tag::Item)
            | Event::End(
                TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::Item | TagEnd::HtmlBlock,
            ) => writer.end_line(),
            _ => {}
        }
    }
    html.writer.finish()
}
