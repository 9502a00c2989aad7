//! Keeps the launcher's resident size, the floor of every memory figure, below any real program's.
//!
//! A fork does not copy pages that come from files. So the work here is to back most pages by files,
//! and to keep the child from mapping many back in.

use std::ffi::{c_int, c_void};
use std::io::{self, Write};
use std::ops::Range;
use std::os::fd::AsRawFd;

use rustix::param::page_size;

/// An unoptimised build scatters the launcher's code more widely.
const PIECE: usize = if cfg!(debug_assertions) {
    4 << 10
} else {
    16 << 10
};
/// Smaller tables of relocated constants are not worth moving.
const LARGE_TABLE: usize = 256 << 10;

/// The pages that can be dropped at any time, since they come back unchanged from files.
#[derive(Default)]
pub struct Footprint(Vec<Range<usize>>);

impl Footprint {
    /// An unoptimised launcher touches as much code as a small program has memory. So just before
    /// each launch it drops what it has touched, and has the kernel forget its peak.
    pub fn shrink(&self) {
        if cfg!(debug_assertions) {
            for pages in &self.0 {
                // SAFETY: the pages are read-only and come from files, so none of their content is lost.
                unsafe {
                    libc::madvise(pages.start as *mut c_void, pages.len(), libc::MADV_DONTNEED)
                };
            }
            // SAFETY: both strings are constants, and the descriptor is closed once.
            unsafe {
                let file = libc::open(c"/proc/self/clear_refs".as_ptr(), libc::O_WRONLY);
                libc::write(file, c"5".as_ptr().cast(), 1);
                libc::close(file);
            }
        }
    }
}

/// Readies the process to fork a child that has next to nothing resident. The process must have
/// only one thread.
pub fn prepare_for_fork() -> Footprint {
    let mut footprint = Footprint::default();
    // SAFETY: the callback changes how the ranges that it is shown are mapped, not what they hold.
    unsafe { libc::dl_iterate_phdr(Some(lighten), (&raw mut footprint).cast()) };
    footprint
}

unsafe extern "C" fn lighten(
    object: *mut libc::dl_phdr_info,
    _: usize,
    footprint: *mut c_void,
) -> c_int {
    // SAFETY: `prepare_for_fork` passes its `Footprint`, and does not use it meanwhile.
    let Footprint(droppable) = unsafe { &mut *footprint.cast() };
    // SAFETY: the loader passes a valid description, with that many program headers.
    let (base, segments) = unsafe {
        (
            (*object).dlpi_addr as usize,
            std::slice::from_raw_parts((*object).dlpi_phdr, (*object).dlpi_phnum.into()),
        )
    };
    for segment in segments {
        let start = base + segment.p_vaddr as usize;
        let pages = start.next_multiple_of(page_size())
            ..(start + segment.p_memsz as usize) / page_size() * page_size();
        if segment.p_type == libc::PT_GNU_RELRO && pages.len() > LARGE_TABLE {
            droppable.extend(move_to_file(&pages).ok().map(|()| pages.clone()));
            split(pages);
        } else if segment.p_type == libc::PT_LOAD && segment.p_flags & libc::PF_W == 0 {
            droppable.extend((!pages.is_empty()).then(|| pages.clone()));
            split(pages);
        }
    }
    0
}

/// The loader wrote to these pages, so a fork would keep them all, read-only though they now are.
fn move_to_file(pages: &Range<usize>) -> io::Result<()> {
    let mut copy = std::fs::File::from(rustix::fs::memfd_create(
        "constants",
        rustix::fs::MemfdFlags::CLOEXEC,
    )?);
    // SAFETY: the pages are mapped and never change. They are replaced by the same bytes.
    unsafe {
        copy.write_all(std::slice::from_raw_parts(
            pages.start as *const u8,
            pages.len(),
        ))?;
        let flags = libc::MAP_PRIVATE | libc::MAP_FIXED;
        let mapped = libc::mmap(
            pages.start as *mut c_void,
            pages.len(),
            libc::PROT_READ,
            flags,
            copy.as_raw_fd(),
            0,
        );
        if mapped == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
    }
    Ok(())
}

/// One page fault maps in the cached pages around it too, up to 2 MB of them, but never past the
/// end of a mapping. Marking every other piece as not worth dumping cuts one mapping into many.
fn split(pages: Range<usize>) {
    let piece = PIECE.max(page_size());
    for address in (pages.start..pages.end.saturating_sub(piece)).step_by(2 * piece) {
        // SAFETY: the range is mapped, and this advice changes only what a core dump holds.
        unsafe { libc::madvise(address as *mut c_void, piece, libc::MADV_DONTDUMP) };
    }
}
