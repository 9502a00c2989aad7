//! Walks the stack of a stopped thread by the tables that exceptions use, since the system's
//! libraries keep no frame pointers.

use std::collections::HashMap;
use std::fs::File;
use std::io::{Cursor, Read, Seek};
use std::ops::Range;
use std::os::unix::fs::{FileExt, MetadataExt};

use elf::ElfStream;
use elf::endian::AnyEndian;
use elf::segment::ProgramHeader;
use gimli::{
    BaseAddresses, CfaRule, EhFrame, EhFrameHdr, NativeEndian, Register, RegisterRule,
    UnwindContext, UnwindSection,
};

/// Endless recursion shows its cause well within this many frames.
const MOST_FRAMES: usize = 128;
/// This bound also counts the frames of libraries, which are left out of a stack.
const MOST_STEPS: usize = 512;

/// The places of registers among those that the kernel gives, and their numbers in DWARF.
#[cfg(target_arch = "x86_64")]
mod processor {
    use gimli::X86_64;
    pub const PLACES: [usize; 4] = [16, 19, 4, 16];
    pub const NUMBERS: [gimli::Register; 3] = [X86_64::RSP, X86_64::RBP, X86_64::RA];
}
#[cfg(not(target_arch = "x86_64"))]
mod processor {
    use gimli::AArch64;
    pub const PLACES: [usize; 4] = [32, 31, 29, 30];
    pub const NUMBERS: [gimli::Register; 3] = [AArch64::SP, AArch64::X29, AArch64::X30];
}
const STACK: Register = processor::NUMBERS[0];
const FRAME: Register = processor::NUMBERS[1];
const RETURN: Register = processor::NUMBERS[2];
/// ARM may sign a return address in the bits above these.
const ADDRESS_BITS: u64 = (1 << 48) - 1;

#[derive(Clone, Copy)]
pub struct Registers {
    instruction: u64,
    pub stack: u64,
    frame: u64,
    link: u64,
}

impl Registers {
    pub fn new(all: &[u64]) -> Self {
        let [instruction, stack, frame, link] = processor::PLACES.map(|place| all[place]);
        Self {
            instruction,
            stack,
            frame,
            link,
        }
    }
}

/// A line of a process's memory map.
pub struct Mapping {
    pub addresses: Range<u64>,
    pub is_writable: bool,
    offset: u64,
    inode: u64,
    path: String,
}

pub fn mappings(thread: i32) -> Vec<Mapping> {
    let hexadecimal = |text| u64::from_str_radix(text, 16).ok();
    let text = std::fs::read(format!("/proc/{thread}/maps")).unwrap_or_default();
    let text = String::from_utf8_lossy(&text);
    let mappings = text.lines().filter_map(|line| {
        let [addresses, modes, offset, _, inode, path] = Vec::from_iter(line.splitn(6, ' '))[..]
        else {
            return None;
        };
        let (start, end) = addresses.split_once('-')?;
        Some(Mapping {
            addresses: hexadecimal(start)?..hexadecimal(end)?,
            is_writable: modes.contains('w'),
            offset: hexadecimal(offset)?,
            inode: inode.parse().ok()?,
            path: path.trim_start().to_owned(),
        })
    });
    mappings.collect()
}

/// How to get from a frame to its caller's.
#[derive(Clone, Copy)]
struct UnwindStep {
    /// The caller's stack pointer is this register plus `size`.
    base: Register,
    size: i64,
    /// Where the frame pointer and the return address were saved, from the caller's stack pointer.
    frame_at: Option<i64>,
    return_at: Option<i64>,
}

/// What holds at the first instruction of any function, and so in a stub or after a wild call.
const AT_ENTRY: UnwindStep = UnwindStep {
    base: STACK,
    size: if cfg!(target_arch = "x86_64") { 8 } else { 0 },
    frame_at: None,
    return_at: if cfg!(target_arch = "x86_64") {
        Some(-8)
    } else {
        None
    },
};

#[derive(Clone, Copy, Default)]
struct Code {
    /// The address as it was linked, if the code lies in the executable.
    own_address: Option<u32>,
    step: Option<UnwindStep>,
}

#[derive(Default)]
pub struct Unwinder {
    modules: HashMap<String, Option<ElfModule>>,
    known: HashMap<u64, Code>,
}

impl Unwinder {
    /// The addresses in the executable of the instruction in progress and of the calls that led to it.
    pub fn stack(&mut self, thread: i32, mut registers: Registers) -> Vec<u32> {
        let (mut addresses, mut map) = (Vec::new(), None);
        let Ok(memory) = File::open(format!("/proc/{thread}/mem")) else {
            return addresses;
        };
        for depth in 0..MOST_STEPS {
            // A return address may already belong to the next line.
            let address = registers.instruction.wrapping_sub((depth > 0).into());
            let code = self.known.get(&address).copied().unwrap_or_else(|| {
                let map = map.get_or_insert_with(|| mappings(thread));
                let code = self.look_up(thread, &memory, map, address);
                *self
                    .known
                    .entry(address)
                    .or_insert(code.unwrap_or_default())
            });
            addresses.extend(code.own_address);
            let step = code.step.or((depth == 0).then_some(AT_ENTRY));
            match step.and_then(|step| step.take(registers, &memory)) {
                Some(caller)
                    if addresses.len() < MOST_FRAMES
                        && (depth == 0 || caller.stack > registers.stack) =>
                {
                    registers = caller
                }
                _ => break,
            }
        }
        addresses
    }

    fn look_up(&mut self, thread: i32, memory: &File, map: &[Mapping], at: u64) -> Option<Code> {
        let mapping = map.iter().find(|mapping| mapping.addresses.contains(&at))?;
        let executable = File::open(format!("/proc/{thread}/exe")).ok()?;
        let is_own = executable.metadata().ok()?.ino() == mapping.inode;
        let load = || match &*mapping.path {
            _ if is_own => ElfModule::read(executable),
            // The kernel's own code for clocks is in no file.
            "[vdso]" => {
                let Range { start, end } = mapping.addresses;
                let mut image = vec![0; (end - start) as usize];
                memory.read_exact_at(&mut image, start).ok()?;
                ElfModule::read(Cursor::new(image))
            }
            path => ElfModule::read(File::open(path).ok()?),
        };
        let module = self.modules.entry(mapping.path.clone());
        let module = module.or_insert_with(load).as_ref()?;
        let address = module.linked_address(at - mapping.addresses.start + mapping.offset)?;
        Some(Code {
            own_address: address.try_into().ok().filter(|_| is_own),
            step: module.step(address),
        })
    }
}

impl UnwindStep {
    fn take(self, registers: Registers, memory: &File) -> Option<Registers> {
        let base = match self.base {
            STACK => registers.stack,
            FRAME => registers.frame,
            _ => return None,
        };
        let stack = base.checked_add_signed(self.size)?;
        let saved = |offset: Option<i64>, unchanged: u64| {
            let mut word = unchanged.to_ne_bytes();
            if let Some(offset) = offset {
                (memory.read_exact_at(&mut word, stack.checked_add_signed(offset)?)).ok()?;
            }
            Some(u64::from_ne_bytes(word))
        };
        let link = saved(self.return_at, registers.link)? & ADDRESS_BITS;
        Some(Registers {
            instruction: link,
            stack,
            frame: saved(self.frame_at, registers.frame)?,
            link,
        })
    }
}

/// An executable or a library.
struct ElfModule {
    segments: Vec<ProgramHeader>,
    index: Vec<u8>,
    tables: Vec<u8>,
    bases: BaseAddresses,
}

impl ElfModule {
    fn read(file: impl Read + Seek) -> Option<Self> {
        let mut elf = ElfStream::<AnyEndian, _>::open_stream(file).ok()?;
        let mut section = |name| {
            let header = *elf.section_header_by_name(name).ok()??;
            Some((header.sh_addr, elf.section_data(&header).ok()?.0.to_vec()))
        };
        let (index_address, index) = section(".eh_frame_hdr").unwrap_or_default();
        let (tables_address, tables) = section(".eh_frame").unwrap_or_default();
        let bases = BaseAddresses::default().set_eh_frame_hdr(index_address);
        Some(Self {
            segments: elf.segments().clone(),
            index,
            tables,
            bases: bases.set_eh_frame(tables_address),
        })
    }

    fn linked_address(&self, offset: u64) -> Option<u64> {
        let mut loaded =
            (self.segments.iter()).filter(|segment| segment.p_type == elf::abi::PT_LOAD);
        loaded.find_map(|segment| {
            let within = offset.checked_sub(segment.p_offset)?;
            (segment.p_vaddr.checked_add(within)).filter(|_| within < segment.p_filesz)
        })
    }

    fn step(&self, address: u64) -> Option<UnwindStep> {
        let (tables, bases) = (EhFrame::new(&self.tables, NativeEndian), &self.bases);
        let index = EhFrameHdr::new(&self.index, NativeEndian).parse(bases, 8);
        let (mut context, common) = (UnwindContext::new(), EhFrame::cie_from_offset);
        // A static executable may have no index.
        let row = match index.as_ref().ok().and_then(|index| index.table()) {
            Some(all) => all.unwind_info_for_address(&tables, bases, &mut context, address, common),
            None => tables.unwind_info_for_address(bases, &mut context, address, common),
        };
        let row = row.ok()?;
        let &CfaRule::RegisterAndOffset { register, offset } = row.cfa() else {
            return None;
        };
        let saved_at = |register| match row.register(register)? {
            RegisterRule::Offset(offset) => Some(offset),
            _ => None,
        };
        // An undefined return address marks the outermost frame.
        (row.register(RETURN) != Some(RegisterRule::Undefined)).then(|| UnwindStep {
            base: register,
            size: offset,
            frame_at: saved_at(FRAME),
            return_at: saved_at(RETURN),
        })
    }
}
