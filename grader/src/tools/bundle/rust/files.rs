//! Reads one crate into one tree, with its `mod` files and what it `include!`s, and without its tests.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use proc_macro2::Literal;

use super::conditions::{is_never, settle};
use super::tokens::{self, Item, Token, starts_with, text_at};
use crate::base::text::{RealPath, typed};
use crate::build::source_content;
use crate::tools::bundle::bundled::{LARGEST, too_large};

const DEEPEST: usize = 64;

pub struct Loader<'a> {
    features: &'a [String],
    /// What a `cfg` in an exported macro sees: the features of the crate that calls it.
    callers_features: &'a [String],
    /// The value of `CARGO_MANIFEST_DIR`.
    package: Option<&'a Path>,
    depth: usize,
    bytes: u64,
    pub files: BTreeSet<PathBuf>,
}

/// Where some tokens stand.
#[derive(Clone)]
struct Surroundings<'a> {
    file: &'a Path,
    /// The folder that holds the files of the modules declared here.
    modules: PathBuf,
    /// Where a `#[path]` starts.
    paths: PathBuf,
    is_in_macro: bool,
    is_optional: bool,
}

impl<'a> Loader<'a> {
    pub fn new(
        features: &'a [String],
        callers_features: &'a [String],
        package: Option<&'a Path>,
    ) -> Self {
        Self {
            features,
            callers_features,
            package,
            depth: 0,
            bytes: 0,
            files: BTreeSet::new(),
        }
    }

    pub fn root(&mut self, file: &Path) -> Result<Vec<Token>> {
        self.file(file, folder_of(file))
    }

    fn file(&mut self, file: &Path, modules: PathBuf) -> Result<Vec<Token>> {
        ensure!(self.depth < DEEPEST, "{} includes itself", typed(file));
        self.note(file)?;
        let place = Surroundings {
            file,
            modules,
            paths: folder_of(file),
            is_in_macro: false,
            is_optional: false,
        };
        self.depth += 1;
        let tokens = self.block(tokens::read(file)?, &place, true);
        self.depth -= 1;
        tokens
    }

    fn note(&mut self, file: &Path) -> Result<()> {
        const COST_OF_A_FILE: u64 = 100;
        let real = (file.real_path()).with_context(|| format!("cannot find {}", typed(file)))?;
        self.bytes += real.metadata()?.len() + COST_OF_A_FILE;
        ensure!(self.bytes <= LARGEST as u64, too_large());
        self.files.insert(real);
        Ok(())
    }

    fn block(
        &mut self,
        tokens: Vec<Token>,
        place: &Surroundings,
        is_module: bool,
    ) -> Result<Vec<Token>> {
        let mut kept = Vec::new();
        for mut item in tokens::items(settle(tokens, self.features)) {
            let is_off = item.attributes().any(is_never);
            if !item.kind().is_empty()
                && !place.is_in_macro
                && (is_off || item.attribute("test").is_some())
            {
                continue;
            }
            let is_definition = item.kind() == "macro_rules";
            let place = &Surroundings {
                is_in_macro: place.is_in_macro || is_definition,
                is_optional: place.is_optional || item.attribute("cfg").is_some(),
                ..place.clone()
            };
            if item.kind() == "mod" && !place.is_in_macro {
                self.module(&mut item, place)?;
                let inside = item.module().map_or(&[][..], |tokens| tokens);
                if starts_with(inside, &["#", "!", "["]) && is_never(&inside[2].inside) {
                    continue;
                }
            } else if let Some(file) = self.included(&item.tokens, place).filter(|_| is_module)
                && item.tokens[0].text == "include"
            {
                let mut tokens = self.file(&file, folder_of(&file))?;
                tokens[0].before.insert_str(0, &item.tokens[0].before);
                tokens.pop();
                item.tokens = tokens;
            } else {
                let outer_features = self.features;
                if is_definition && item.attribute("macro_export").is_some() {
                    self.features = self.callers_features;
                }
                item.tokens = self.code(item.tokens, place)?;
                self.features = outer_features;
            }
            kept.push(item);
        }
        Ok(tokens::joined(kept))
    }

    fn module(&mut self, item: &mut Item, place: &Surroundings) -> Result<()> {
        let name = item.name().trim_start_matches("r#").to_owned();
        let named = (item.attribute("path"))
            .and_then(|attribute| Some(place.paths.join(attribute.get(2)?.string()?)));
        if let Some(inside) = item.module() {
            let folder = named.unwrap_or_else(|| place.modules.join(&name));
            let place = Surroundings {
                modules: folder.clone(),
                paths: folder,
                ..place.clone()
            };
            *inside = self.block(std::mem::take(inside), &place, true)?;
        } else {
            let folder = place.modules.join(&name);
            let (file, modules) = match named {
                Some(file) => (file.clone(), folder_of(&file)),
                None if folder.join("mod.rs").is_file() => (folder.join("mod.rs"), folder),
                None => (place.modules.join(format!("{name}.rs")), folder),
            };
            if place.is_optional && !file.exists() {
                return Ok(());
            } else if !file.exists() {
                bail!(
                    "{} has `mod {name};`, but there is no {}",
                    typed(place.file),
                    typed(&file)
                );
            }
            item.tokens.pop();
            item.tokens
                .push(Token::group(["{", "}"], self.file(&file, modules)?));
        }
        item.remove_attribute("path");
        Ok(())
    }

    fn code(&mut self, tokens: Vec<Token>, place: &Surroundings) -> Result<Vec<Token>> {
        let mut done: Vec<Token> = Vec::new();
        for mut token in tokens {
            let inside = std::mem::take(&mut token.inside);
            token.inside = match &*token.text {
                "{" => self.block(inside, place, false)?,
                "(" | "[" => self.code(settle(inside, self.features), place)?,
                _ => inside,
            };
            done.push(token);
            let mut start = done.len().saturating_sub(3);
            let Some(file) = self.included(&done[start..], place) else {
                continue;
            };
            let mut value = match text_at(&done, start) {
                "include" => Token::group(["(", ")"], self.file(&file, folder_of(&file))?),
                name => self.literal(&file, name == "include_str")?,
            };
            if text_at(&done, start.wrapping_sub(1)) == "::" {
                start = start.saturating_sub(2);
            }
            value.before = std::mem::take(&mut done[start].before);
            done.splice(start.., [value]);
        }
        Ok(done)
    }

    fn literal(&mut self, file: &Path, is_text: bool) -> Result<Token> {
        self.note(file)?;
        let bytes = source_content(file, false)?;
        let literal = match str::from_utf8(&bytes) {
            Ok(text) if is_text => Literal::string(text),
            _ if is_text => bail!("{} is not UTF-8, as `include_str!` needs", typed(file)),
            _ => Literal::byte_string(&bytes),
        };
        Ok(Token {
            text: literal.to_string(),
            ..Token::default()
        })
    }

    /// The file that the tokens start by including. A missing file is left for the compiler to report.
    fn included(&self, call: &[Token], place: &Surroundings) -> Option<PathBuf> {
        let names = ["include", "include_str", "include_bytes"];
        if !names.contains(&text_at(call, 0)) || text_at(call, 1) != "!" {
            return None;
        }
        let file = folder_of(place.file).join(self.text_of(&call.get(2)?.inside)?);
        file.exists().then_some(file)
    }

    /// The value of a literal, or of a `concat!` of literals and the package's folder.
    fn text_of(&self, argument: &[Token]) -> Option<String> {
        let inside = || Some(&argument.get(2)?.inside);
        match text_at(argument, 0) {
            "concat" => (inside()?.split_inclusive(|token| token.text == ","))
                .filter(|part| part.len() > 1)
                .map(|part| self.text_of(part))
                .collect(),
            "env" if inside()?.first()?.string()? == "CARGO_MANIFEST_DIR" => {
                Some(self.package?.to_str()?.to_owned())
            }
            _ => argument.first()?.string(),
        }
    }
}

fn folder_of(file: &Path) -> PathBuf {
    file.parent().unwrap_or(file).to_owned()
}
