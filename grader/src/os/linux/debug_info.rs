//! Turns addresses in an executable into lines of its source.

use std::collections::HashMap;
use std::path::Path;

use addr2line::Context;
use elf::ElfBytes;
use elf::endian::AnyEndian;
use gimli::{AttributeValue, Dwarf, EndianSlice, NativeEndian, UnitOffset, UnitRef};

use crate::os::{Frame, Moment, Stack};

type Bytes<'a> = EndianSlice<'a, NativeEndian>;

/// An inlined copy refers to its definition, and that to its declaration.
const MOST_REFERENCES: usize = 4;

/// A stack has no frame for code that lacks debug information.
pub fn resolve(executable: &Path, stacks: Vec<(Moment, Vec<u32>)>) -> Vec<Stack> {
    if stacks.is_empty() {
        return Vec::new();
    }
    let image = std::fs::read(executable).unwrap_or_default();
    let (context, mut known) = (context(&image), HashMap::new());
    let stacks = stacks.into_iter().map(|(moment, addresses)| {
        let mut all = Vec::new();
        for address in addresses {
            let look_up = || frames(context.as_ref()?, address.into());
            let found = known.entry(address).or_insert_with(look_up);
            all.extend(found.iter().flatten().cloned());
        }
        Stack {
            moment,
            frames: all,
        }
    });
    stacks.collect()
}

fn context(image: &[u8]) -> Option<Context<Bytes<'_>>> {
    let elf = ElfBytes::<AnyEndian>::minimal_parse(image).ok()?;
    let dwarf = Dwarf::load(|section| {
        let header = elf.section_header_by_name(section.name())?;
        let data = header.map(|header| elf.section_data(&header)).transpose()?;
        Ok::<_, elf::ParseError>(Bytes::new(data.unwrap_or_default().0, NativeEndian))
    });
    Context::from_dwarf(dwarf.ok()?).ok()
}

fn frames(context: &Context<Bytes>, address: u64) -> Option<Vec<Frame>> {
    let unit = context.find_dwarf_and_unit(address).skip_all_loads()?;
    let mut inlined = context.find_frames(address).skip_all_loads().ok()?;
    let frames = std::iter::from_fn(|| inlined.next().ok()?).filter_map(|frame| {
        let location = frame.location?;
        Some(Frame {
            file: location.file?.into(),
            line: location.line.unwrap_or(0),
            column: location.column.filter(|&column| column > 0),
            function: (frame.dw_die_offset).and_then(|offset| name(unit, offset, MOST_REFERENCES)),
        })
    });
    Some(frames.collect())
}

/// The name as it is in the source, which needs no demangling.
fn name(unit: UnitRef<Bytes>, offset: UnitOffset, references: usize) -> Option<String> {
    let entry = unit.entry(offset).ok()?;
    if let Some(name) = entry.attr_value(gimli::DW_AT_name) {
        return Some(unit.attr_string(name).ok()?.to_string_lossy().into_owned());
    }
    let references = references.checked_sub(1)?;
    let origin = entry.attr_value(gimli::DW_AT_abstract_origin);
    match origin.or_else(|| entry.attr_value(gimli::DW_AT_specification))? {
        AttributeValue::UnitRef(offset) => name(unit, offset, references),
        AttributeValue::DebugInfoRef(offset) => {
            let mut headers = unit.dwarf.units();
            let (offset, header) = std::iter::from_fn(|| headers.next().ok()?)
                .find_map(|header| Some((offset.to_unit_offset(&header)?, header)))?;
            let other = unit.dwarf.unit(header).ok()?;
            name(other.unit_ref(unit.dwarf), offset, references)
        }
        _ => None,
    }
}
