//! HTML, as a judge serves it or as a browser saves it with the formulas drawn.

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

use super::{Line, Writer, without_marks};
use crate::statement::pattern::pattern;

#[derive(Clone, Copy, PartialEq)]
enum Element {
    Block,
    Verbatim,
    Formula,
    /// The TeX that KaTeX and MathJax keep beside what they draw.
    Source,
    Literal,
    Subscript,
    Superscript,
    Hidden,
    Other,
}

/// Deeper elements are read as if they had no tags.
const DEEPEST: usize = 200;

#[derive(Default)]
pub struct Html {
    pub(super) writer: Writer,
    open: Vec<(String, Element)>,
    /// AtCoder's pages hold the Japanese statement too.
    is_translation: bool,
}

pub fn read(text: &str) -> Vec<Line> {
    let mut html = Html::default();
    html.feed(text);
    html.writer.finish()
}

impl Html {
    pub fn feed(&mut self, text: &str) {
        let mut emitter = DefaultEmitter::default();
        emitter.naively_switch_states(true);
        for Ok(token) in Tokenizer::new_with_emitter(text, emitter) {
            match token {
                Token::StartTag(tag) => self.start(&tag),
                Token::EndTag(tag) => self.end(&String::from_utf8_lossy(&tag.name)),
                Token::String(text) => self.text(&String::from_utf8_lossy(&text)),
                _ => {}
            }
        }
    }

    /// Takes text whose entities have been decoded.
    pub fn text(&mut self, text: &str) {
        self.write(&without_marks(text));
    }

    fn write(&mut self, text: &str) {
        if self.is_in(Element::Source) {
            match self.is_in(Element::Formula) {
                true => self.writer.line.push_str(text),
                false => self.writer.formula(text),
            }
        } else if self.is_in(Element::Hidden) {
        } else if self.is_in(Element::Formula) {
            self.writer.text(&text.replace('\n', " "));
        } else {
            self.writer.text(text);
        }
    }

    fn is_in(&self, element: Element) -> bool {
        self.open.iter().any(|open| open.1 == element)
    }

    fn start(&mut self, tag: &StartTag<()>) {
        let name = String::from_utf8_lossy(&tag.name).into_owned();
        let attribute = |key: &str| {
            let value = tag.attributes.get(key.as_bytes());
            value
                .map(|value| String::from_utf8_lossy(value).into_owned())
                .unwrap_or_default()
        };
        let class = attribute("class");
        let has = |wanted: &str| class.split(' ').any(|class| class == wanted);
        let is_hidden =
            pattern!(r"\b(?:lang-ja|katex|(?-i:MathJax)|MJX|btn-copy|input-output-copier)")
                .is_match(&class);
        let element = match name.as_str() {
            "br" | "hr" if self.is_in(Element::Hidden) => return,
            "br" | "hr" => return self.writer.end_line(),
            // A picture may stand for a bound, so its sentence must not seem to be understood.
            "img" if has("tex-formula") => return self.write("⟦?⟧"),
            "img" | "meta" | "link" | "input" => return,
            _ if self.is_translation => Element::Hidden,
            "annotation" => Element::Source,
            "script" if attribute("type").starts_with("math/tex") => Element::Source,
            "script" | "style" | "title" | "button" | "select" | "textarea" | "s" | "del"
            | "strike" => Element::Hidden,
            _ if is_hidden => Element::Hidden,
            _ if self.is_in(Element::Hidden) => Element::Other,
            "sub" => Element::Subscript,
            "sup" => Element::Superscript,
            _ if self.is_in(Element::Formula) => Element::Other,
            _ if name == "var" || has("tex-span") || has("math") => Element::Formula,
            _ if self.is_in(Element::Literal) => Element::Other,
            _ if matches!(&*name, "code" | "tt") || has("tex-font-style-tt") => {
                match self.writer.is_verbatim {
                    true => Element::Other,
                    false => Element::Literal,
                }
            }
            "pre" => Element::Verbatim,
            "p" | "div" | "li" | "ul" | "ol" | "tr" | "td" | "th" | "section" | "blockquote" => {
                Element::Block
            }
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => Element::Block,
            _ => Element::Other,
        };
        if self.open.len() < DEEPEST && !tag.self_closing {
            self.mark(element, true);
            self.open.push((name, element));
            self.is_translation |= has("lang-ja");
        }
    }

    fn end(&mut self, name: &str) {
        let Some(depth) = self.open.iter().rposition(|open| open.0 == name) else {
            return;
        };
        for (_, element) in self.open.split_off(depth).into_iter().rev() {
            self.mark(element, false);
        }
        self.is_translation &= self.is_in(Element::Hidden);
    }

    fn mark(&mut self, element: Element, is_start: bool) {
        let [start, end] = match element {
            Element::Block => return self.writer.end_line(),
            Element::Verbatim => return self.writer.set_verbatim(is_start),
            Element::Formula => ["⟦", "⟧"],
            Element::Literal => ["‹", "›"],
            Element::Subscript => ["_{", "}"],
            Element::Superscript => ["^{", "}"],
            Element::Source | Element::Hidden | Element::Other => return,
        };
        self.writer.text(if is_start { start } else { end });
    }
}
