//! A program's stack is as large as the header that its linker wrote says. Each linker has its own
//! flag for that, and Cargo takes none without hiding the user's, so the header itself is changed.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::files::patiently;
use crate::base::terms::MIB;

/// Microsoft's linker reserves 1 MB, and GNU's 2 MB. Any more is the user's own choice.
const LARGEST_DEFAULT: u64 = 2 * MIB;
/// Every thread reserves as much, and a 32-bit program has only 2 GB of addresses.
const FOR_32_BITS: u64 = 256 * MIB;
const FOR_64_BITS: u64 = 1024 * MIB;

/// The places and values here are those of Microsoft's "PE Format".
const HEADER_POINTER: u64 = 0x3c;
const MAGIC: u64 = 24;
const STACK_RESERVE: u64 = MAGIC + 72;
const SIGNATURE: u64 = u32::from_le_bytes(*b"PE\0\0") as u64;
const MAGIC_OF_64_BITS: u64 = 0x20b;

pub fn largest_stack() -> u64 {
    FOR_64_BITS
}

/// Gives a program that has just been linked room for deep recursion.
pub fn reserve_stack(program: &Path) -> io::Result<()> {
    let mut file = File::open(program)?;
    let header = number(&mut file, HEADER_POINTER, 4)?;
    if number(&mut file, header, 4)? != SIGNATURE {
        return Ok(());
    }
    let (size, width) = match number(&mut file, header + MAGIC, 2)? {
        MAGIC_OF_64_BITS => (FOR_64_BITS, 8),
        _ => (FOR_32_BITS, 4),
    };
    if number(&mut file, header + STACK_RESERVE, width)? <= LARGEST_DEFAULT {
        let mut file = patiently(|| File::options().write(true).open(program))?;
        file.seek(SeekFrom::Start(header + STACK_RESERVE))?;
        file.write_all(&size.to_le_bytes()[..width as usize])?;
    }
    Ok(())
}

/// What lies past the end of the file counts as zero.
fn number(file: &mut File, place: u64, width: u64) -> io::Result<u64> {
    let mut bytes = [0; 8];
    file.seek(SeekFrom::Start(place))?;
    io::copy(&mut file.take(width), &mut &mut bytes[..])?;
    Ok(u64::from_le_bytes(bytes))
}
