//! XML elements that know where they are, so that an error names the file and the line.
//!
//! `roxmltree` is not used: it takes quadratic time over an element's attributes, and gives no line
//! for a file that was cut short.

use std::path::Path;
use std::rc::Rc;
use std::str::FromStr;

use anyhow::{Error, Result, anyhow, ensure};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::base::terms::MIB;
use crate::base::text::{self, clipped, printable_line};

const LARGEST_FILE: u64 = 16 * MIB;
const MOST_LEVELS: usize = 32;
const MOST_ELEMENTS: usize = 250_000;

pub struct Element {
    name: String,
    attributes: Vec<(String, String)>,
    children: Vec<Element>,
    text: String,
    file: Rc<str>,
    line: usize,
}

impl Element {
    /// Reads the document, whose child is the top element. Entities that the file defines are not expanded.
    pub fn read(path: &Path) -> Result<Self> {
        let text = text::read_lossy_up_to(path, LARGEST_FILE)?;
        let file: Rc<str> = text::typed(path).into();
        let mut reader = Reader::from_str(&text);
        reader.config_mut().expand_empty_elements = true;
        let mut open = vec![Self::new(String::new(), &file, 1)];
        let (mut line, mut counted, mut elements) = (1, 0, 0);
        loop {
            let position = (reader.buffer_position() as usize).min(text.len());
            line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted..position]).count();
            counted = position;
            let here = |defect: &dyn std::fmt::Display| {
                let defect = printable_line(defect.to_string());
                anyhow!("{file}:{line}: {}", clipped(&defect, 200))
            };
            let depth = open.len() - 1;
            let event = reader.read_event().map_err(Error::from);
            match event.map_err(|error| here(&format!("{error:#}")))? {
                Event::Start(tag) => {
                    elements += 1;
                    ensure!(
                        depth < MOST_LEVELS && elements <= MOST_ELEMENTS,
                        here(&format!(
                            "past the limit of {MOST_ELEMENTS} elements, or of {MOST_LEVELS} levels"
                        ))
                    );
                    open.push(Self {
                        attributes: attributes(&tag).map_err(|error| here(&error))?,
                        ..Self::new(tag.name().0.to_owned(), &file, line)
                    });
                }
                Event::End(_) => {
                    let closed = open.split_off(depth.max(1));
                    open[depth.saturating_sub(1)].children.extend(closed);
                }
                Event::Text(words) => open[depth].text.push_str(&words),
                Event::CData(words) => open[depth].text.push_str(&words),
                Event::GeneralRef(name) => open[depth].text += &format!("&{};", &*name),
                Event::Eof if depth == 0 => return Ok(open.swap_remove(0)),
                Event::Eof => return Err(open[depth].error("is never closed")),
                _ => {}
            }
        }
    }

    fn new(name: String, file: &Rc<str>, line: usize) -> Self {
        Self {
            name,
            attributes: Vec::new(),
            children: Vec::new(),
            text: String::new(),
            file: Rc::clone(file),
            line,
        }
    }

    /// The elements at a path such as `tests/test`.
    pub fn all(&self, path: &str) -> Vec<&Self> {
        path.split('/').fold(vec![self], |parents, name| {
            let children = parents.into_iter().flat_map(|parent| &parent.children);
            children.filter(|child| child.name == name).collect()
        })
    }

    pub fn find(&self, path: &str) -> Option<&Self> {
        self.all(path).into_iter().next()
    }

    pub fn require(&self, name: &str) -> Result<&Self> {
        self.find(name).ok_or_else(|| match &*self.name {
            "" => anyhow!("{} has no <{name}>", self.file),
            _ => self.error(format!("has no <{name}>")),
        })
    }

    /// An attribute with an empty value counts as absent.
    pub fn attribute(&self, name: &str) -> Option<&str> {
        let found = self.attributes.iter().find(|(key, _)| key == name);
        found
            .map(|(_, value)| &**value)
            .filter(|value| !value.is_empty())
    }

    pub fn required_attribute(&self, name: &str) -> Result<&str> {
        (self.attribute(name)).ok_or_else(|| self.error(format!("has no `{name}`")))
    }

    pub fn text(&self) -> &str {
        self.text.trim()
    }

    /// Parses `text`, which is one of the element's attributes or its content.
    pub fn number<T: FromStr>(&self, text: &str) -> Result<T> {
        (text.trim().parse()).map_err(|_| self.error(format!("needs a number, not `{text}`")))
    }

    /// The error starts with the element's name, and `message` completes the sentence.
    pub fn error(&self, message: impl std::fmt::Display) -> Error {
        let message = printable_line(format!("<{}> {message}", self.name));
        anyhow!("{}:{}: {}", self.file, self.line, clipped(&message, 400))
    }
}

fn attributes(tag: &BytesStart) -> Result<Vec<(String, String)>> {
    let mut all = Vec::new();
    // The search for a repeated name would take quadratic time.
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute?;
        let value = attribute.normalized_value(XmlVersion::Implicit1_0)?;
        all.push((attribute.key.0.to_owned(), value.into_owned()));
    }
    Ok(all)
}
