//! Special files: sealed inputs, large pipes and ELF headers.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsFd, AsRawFd};
use std::path::Path;

use elf::abi::{PF_W, PT_LOAD};
use rustix::fs::{MemfdFlags, SealFlags};

/// Where a program finds its named input. One symlink to this serves as
/// `<task>.in` for every run, which saves creating a file for each.
pub const NAMED_INPUT: &str = "/proc/self/fd/20";

/// A copy in memory that can be read, sought, mapped and opened again, but never changed.
pub fn sealed_copy(mut content: impl Read) -> io::Result<File> {
    let mut copy = in_memory()?;
    io::copy(&mut content, &mut copy)?;
    rustix::fs::fcntl_add_seals(
        &copy,
        SealFlags::WRITE | SealFlags::GROW | SealFlags::SHRINK,
    )?;
    // Before Linux 6.7, a sealed file takes MAP_SHARED only through a read-only descriptor.
    read_only(&copy)
}

pub fn in_memory() -> io::Result<File> {
    let flags = MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING;
    Ok(rustix::fs::memfd_create("input", flags)?.into())
}

/// Opens a file again, with an offset of its own.
pub fn read_only(file: &File) -> io::Result<File> {
    File::open(format!("/proc/self/fd/{}", file.as_raw_fd()))
}

/// Lets a program that prints much run on while its output is drained. Best effort.
pub fn grow_pipe(pipe: impl AsFd) {
    _ = rustix::pipe::fcntl_setpipe_size(pipe, 1 << 20);
}

/// The bytes that an executable's global variables reserve, touched or not.
pub fn static_data_size(executable: &Path) -> Option<u64> {
    let file = File::open(executable).ok()?;
    let elf = elf::ElfStream::<elf::endian::AnyEndian, _>::open_stream(file).ok()?;
    let writable = elf
        .segments()
        .iter()
        .filter(|s| s.p_type == PT_LOAD && s.p_flags & PF_W != 0);
    Some(writable.map(|segment| segment.p_memsz).sum())
}
